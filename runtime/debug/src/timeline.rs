//! A recording as a debugger's timeline and plots show it.

use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_core::logic::{Clock, EntityId};
use prowl_core::sim::TraceEvent;
use serde::{Deserialize, Serialize};

use super::notes::{Lane, TimelineEvent};
use super::symptoms::REMINDER;
use super::{Recording, TensionPlot};

/// Seconds of the past that plots show.
const SCORE_SPAN: f32 = 20.0;
const TENSION_SPAN: f32 = 60.0;
/// The most symptoms of all agents that a timeline lists.
const MOST_SYMPTOMS: usize = 200;

/// What has been recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The first tick that can be gone back to.
    pub start: u64,
    /// The latest.
    pub end: u64,
    /// The watched agent's lanes, oldest first.
    pub marks: Arc<Vec<Mark>>,
    /// Of all agents, each time that a symptom began, oldest first.
    pub symptoms: Arc<Vec<(EntityId, Mark)>>,
    /// How this run stands to the one that it replaced.
    pub what_if: Option<WhatIf>,
}

/// A change in a lane, or an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The first tick that shows it.
    pub tick: u64,
    /// Where it belongs.
    pub lane: Lane,
    /// The state, behaviour or task from then on, which is empty for none. Or else what happened.
    pub text: Arc<str>,
}

/// A change that was made in the past.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    /// The tick that it was made at.
    pub since: u64,
    /// The first tick at which anyone stands or acts otherwise than in the old run, with who that is.
    pub parted: Option<(u64, Arc<str>)>,
}

/// Keeps a timeline up with a recording that grows.
#[derive(Default)]
pub(super) struct TimelineBuilder {
    timeline: Timeline,
    watched: Option<EntityId>,
    /// The tick up to which notes have been taken in.
    read: Option<u64>,
    /// When each agent was last flagged.
    flagged: BTreeMap<EntityId, u64>,
}

impl TimelineBuilder {
    pub fn timeline(&mut self, recording: &Recording, watched: Option<EntityId>, rate: u32) -> Timeline {
        let (start, end) = recording.ticks().into_inner();
        if self.watched != watched || self.read.is_none_or(|read| read > end) {
            *self = Self { watched, ..Self::default() };
            let first = watched.filter(|_| start > 0).and_then(|id| Some((id, recording.world_at(start).ok()?)));
            if let Some(agent) = first.as_ref().and_then(|(id, world)| world.entity(*id)) {
                let lanes = [Lane::State, Lane::Behavior, Lane::Task];
                self.timeline.marks = Arc::new(
                    lanes.map(|lane| Mark { tick: start, lane, text: crate::notes::lane_text(agent, lane) }).into(),
                );
            }
        }
        for note in recording.notes(self.read.replace(end).map_or(start, |read| read + 1)..=end) {
            let (tick, is_watched) = (note.tick, Some(note.agent) == watched);
            let mark = match &note.what {
                TimelineEvent::Lane(lane, text) if is_watched || *lane == Lane::Symptom => {
                    Mark { tick, lane: *lane, text: text.clone() }
                }
                TimelineEvent::Event(TraceEvent::State | TraceEvent::Behavior, ..) => continue,
                TimelineEvent::Event(event, _, name) if is_watched => {
                    Mark { tick, lane: Lane::Event, text: event.phrase(name).into() }
                }
                _ => continue,
            };
            let has_lapsed = |before| Clock { tick, rate }.has_passed(3.0 * REMINDER, before);
            if mark.lane == Lane::Symptom && self.flagged.insert(note.agent, tick).is_none_or(has_lapsed) {
                let symptoms = Arc::make_mut(&mut self.timeline.symptoms);
                symptoms.drain(..(symptoms.len() + 1).saturating_sub(MOST_SYMPTOMS));
                symptoms.push((note.agent, mark.clone()));
            }
            if is_watched {
                Arc::make_mut(&mut self.timeline.marks).push(mark);
            }
        }
        Timeline { start, end, ..self.timeline.clone() }
    }
}

impl Recording {
    fn notes_of_last(&self, seconds: f32, clock: Clock) -> impl Iterator<Item = (f32, EntityId, &TimelineEvent)> {
        let notes = self.notes(clock.tick.saturating_sub(clock.ticks_in(seconds))..=clock.tick);
        notes.map(move |note| (Clock { tick: note.tick, ..clock }.seconds() as f32, note.agent, &note.what))
    }

    pub(super) fn symptoms_at(&self, clock: Clock) -> BTreeMap<EntityId, Arc<str>> {
        let notes = self.notes_of_last(2.0 * REMINDER, clock);
        notes
            .filter_map(|(_, agent, what)| {
                if let TimelineEvent::Lane(Lane::Symptom, text) = what { Some((agent, text.clone())) } else { None }
            })
            .collect()
    }

    pub(super) fn scores_at(&self, agent: EntityId, clock: Clock) -> Vec<(f32, Vec<f32>)> {
        let samples = self.notes_of_last(SCORE_SPAN, clock).filter_map(|(time, of, what)| match what {
            TimelineEvent::Scores(scores) if of == agent => {
                Some((time, scores.iter().map(|&score| f32::from(score) / 255.0).collect()))
            }
            _ => None,
        });
        samples.collect()
    }

    pub(super) fn tension_at(&self, clock: Clock) -> BTreeMap<EntityId, TensionPlot> {
        let mut plots = BTreeMap::<_, TensionPlot>::new();
        for (time, director, what) in self.notes_of_last(TENSION_SPAN, clock) {
            if let &TimelineEvent::Tension(level, phase) = what {
                plots.entry(director).or_default().samples.push_back((time, level, phase));
            }
        }
        plots
    }
}
