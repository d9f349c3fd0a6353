//! A recording as a debugger's timeline and plots show it.

use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_core::logic::{Clock, EntityId};
use prowl_core::sim::TraceEvent;

use super::notes::{Lane, TimelineEvent};
use super::symptoms::REMINDER;
use super::{Recording, TensionPlot};

/// Seconds of the past that plots show.
const SCORE_SPAN: f32 = 20.0;
const TENSION_SPAN: f32 = 60.0;
/// A timeline lists at most this many symptoms, over all agents.
const MAX_SYMPTOMS: usize = 200;

/// What has been recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    /// The earliest tick that the debugger can rewind to.
    pub start: u64,
    /// The latest tick.
    pub end: u64,
    /// The marks in the watched agent's lanes, oldest first.
    pub marks: Arc<Vec<Mark>>,
    /// The start of each symptom of any agent, oldest first.
    pub symptoms: Arc<Vec<(EntityId, Mark)>>,
    /// During a what-if, how this run differs from the old one.
    pub what_if: Option<WhatIf>,
    /// Whether the tick that is shown may differ from the recorded run. See [`Recording::is_exact_at`].
    pub is_approximate: bool,
}

/// A change in a lane, or an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// The first tick that shows it.
    pub tick: u64,
    /// The row of the timeline that it is in.
    pub lane: Lane,
    /// The name of the state, behavior or task from that tick on, which is empty for none. In the other lanes it says
    /// what happened.
    pub text: Arc<str>,
}

/// A change that was made in the past.
#[derive(Clone, Debug, PartialEq)]
pub struct WhatIf {
    /// The tick that it was made at.
    pub since: u64,
    /// The first tick on which an entity's pose or events differ from the old run, and that entity's name.
    pub first_difference: Option<(u64, Arc<str>)>,
}

/// Updates a timeline as its recording grows.
#[derive(Default)]
pub(super) struct TimelineBuilder {
    timeline: Timeline,
    watched: Option<EntityId>,
    /// The last tick whose notes have been added.
    read: Option<u64>,
    /// When each agent was last flagged.
    flagged: BTreeMap<EntityId, u64>,
}

impl TimelineBuilder {
    pub fn timeline(&mut self, recording: &Recording, watched: Option<EntityId>, rate: u32) -> Timeline {
        let (start, end) = recording.ticks().into_inner();
        if self.watched != watched || self.read.is_none_or(|read| read > end) {
            *self = Self { watched, ..Self::default() };
            // The start of the run has been dropped, and with it the notes that say what the agent was doing.
            if start > 0
                && let Some(id) = watched
                && let Ok(world) = recording.world_at(start)
                && let Some(agent) = world.entity(id)
            {
                let lanes = [Lane::State, Lane::Behavior, Lane::Task];
                self.timeline.marks = Arc::new(
                    lanes.map(|lane| Mark { tick: start, lane, text: crate::notes::lane_text(agent, lane) }).into(),
                );
            }
        }
        let first_unread = self.read.map_or(start, |read| read + 1);
        self.read = Some(end);
        for note in recording.notes(first_unread..=end) {
            let tick = note.tick;
            let is_watched = Some(note.agent) == watched;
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
            if mark.lane == Lane::Symptom {
                let last_flagged = self.flagged.insert(note.agent, tick);
                let is_new = last_flagged.is_none_or(|last| Clock { tick, rate }.has_passed(3.0 * REMINDER, last));
                if is_new {
                    let symptoms = Arc::make_mut(&mut self.timeline.symptoms);
                    symptoms.drain(..(symptoms.len() + 1).saturating_sub(MAX_SYMPTOMS));
                    symptoms.push((note.agent, mark.clone()));
                }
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
