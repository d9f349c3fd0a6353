//! Answers why an agent did or did not do something, by replaying the recording with values traced.

use prowl_core::brains::Brain;
use prowl_core::logic::{EntityId, LogicId, TraceOptions, Traced};
use prowl_core::world::{EntityRef, Watch, World};
use prowl_nav::NavAgent;

use super::Subject;
use crate::reasons::{NOT_IN_WORLD, Reason};
use crate::{Recording, RecordingError, seconds};

/// One question may replay at most this many ticks times entities, so that a large world is answered in seconds.
const BUDGET: usize = 1_000_000;

/// An agent just after a step that was replayed.
pub(super) struct ReplayedStep<'a> {
    pub agent: EntityRef<'a>,
    pub traced: Vec<&'a Traced>,
    /// Its nav agent before the step, which is what its brain saw.
    pub nav_before: Option<NavAgent>,
}

/// One question about one agent.
pub(super) struct Inquiry<'a> {
    pub recording: &'a Recording,
    /// The agent at the tick that is asked about.
    pub agent: EntityRef<'a>,
    pub brain: &'a Brain,
}

impl Recording {
    /// Explains why an agent is or is not running a subject at a tick, with the values of that moment.
    #[doc(hidden)]
    pub fn why(&self, tick: u64, agent: EntityId, subject: &Subject) -> Result<String, RecordingError> {
        let world = self.world_at(tick)?;
        let Some(agent) = world.entity(agent) else {
            return Ok(NOT_IN_WORLD.to_owned());
        };
        let name = agent.name();
        let Some(brain) = agent.brain() else { return Ok(format!("{name} has no brain.")) };
        let is_asleep = || {
            world.viewer().is_some_and(|viewer| {
                world.level_of_detail().interval_at(viewer.distance(agent.pose().position)).is_none()
            })
        };
        let pause_note = match brain.last_think() {
            _ if !agent.is_thinking() => {
                return Ok(format!("{name} does not think, because its brain is switched off."));
            }
            _ if world.are_brains_frozen() => "All brains are frozen. ".to_owned(),
            _ if is_asleep() => format!("{name} is too far from the viewer to think. "),
            None => return Ok(format!("{name} has not thought yet.")),
            Some(_) => String::new(),
        };
        let answer = subject.explain(&Inquiry { recording: self, agent, brain });
        Ok(pause_note
            + answer.unwrap_or_else(|| format!("That is not part of what {name} can run at this time.")).as_str())
    }
}

impl Inquiry<'_> {
    pub fn world(&self) -> &World {
        self.agent.world
    }

    /// The programs that are running, outermost first.
    pub fn active_logic(&self) -> impl Iterator<Item = LogicId> + '_ {
        let runs = self.brain.runs();
        let library = self.world().library();
        let below = move |&logic: &LogicId| runs.iter().find(|run| run.logic == logic)?.active_choice(library)?.body;
        std::iter::successors(runs.first().map(|run| run.logic), below)
    }

    /// If `logic` is not running, explains why the state or the behavior that would run it is not active.
    pub fn explain_inactive_parent(&self, logic: LogicId, what: &str) -> Option<String> {
        let library = self.world().library();
        let active = Vec::from_iter(self.active_logic());
        if active.contains(&logic) {
            return None;
        }
        let parents = self.brain.runs().iter().filter_map(|run| {
            let choice = library.program(run.logic)?.choices().into_iter().find(|choice| choice.body == Some(logic))?;
            let is_inactive = !active.contains(&run.logic);
            Some((is_inactive, Subject::of_choice(&self.agent.world.assets, library.path(run.logic), choice.name)?))
        });
        // A choice of a program that is running explains more than one of a program that is not.
        let (_, parent) = parents.min()?;
        let label = parent.label(&self.world().assets, &self.world().logic.registry)?;
        Some(format!("{what} runs only in {label}. {}", parent.explain(self)?))
    }

    /// Replays the recording one segment at a time, from the latest back, and calls `collect` after each step. It stops
    /// when what has been collected `is_enough`, and returns that oldest first.
    pub fn look_back<T>(
        &self,
        collect: impl Fn(&ReplayedStep, &mut Vec<T>),
        is_enough: impl Fn(&[T]) -> bool,
    ) -> Vec<T> {
        let mut found = Vec::new();
        let mut end = self.world().clock().tick;
        let mut spent = 0;
        let id = self.agent.id();
        let trace_options = TraceOptions { records_values: true, records_time: false };
        for segment in self.recording.segments.range(..=self.recording.segment_index(end.saturating_sub(1))).rev() {
            if spent >= BUDGET || is_enough(&found) {
                break;
            }
            let Ok(mut world) = segment.world() else { break };
            world.set_watch(Watch { agents: vec![id], is_of_all: false, trace_options });
            let mut earlier = Vec::new();
            for _ in segment.tick..end {
                let nav_before = world.entity(id).and_then(|agent| agent.nav().cloned());
                self.recording.replay_step(&mut world);
                let traced = Vec::from_iter(world.step_trace.traced.iter().map(|(_, entry)| entry));
                if let Some(agent) = world.entity(id) {
                    collect(&ReplayedStep { agent, traced, nav_before }, &mut earlier);
                }
            }
            spent += world.entities().count() * end.saturating_sub(segment.tick) as usize;
            earlier.append(&mut found);
            found = earlier;
            end = segment.tick;
        }
        found
    }

    /// Marks the causes of a reason as old, if the reason is from more than a second ago.
    pub fn as_of(&self, tick: u64, mut reason: Reason) -> Reason {
        if let Some(first) = reason.causes.first_mut()
            && self.world().clock().has_passed(1.0, tick)
        {
            first.insert_str(0, "At that time: ");
        }
        reason
    }

    /// The time of the step that ended at a tick, as the log shows it.
    pub fn time(&self, tick: u64) -> String {
        seconds(tick.saturating_sub(1), self.world())
    }
}
