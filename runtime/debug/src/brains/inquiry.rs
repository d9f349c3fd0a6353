//! Why an agent did or did not do something, in sentences. The past is run again with its values traced.

use prowl_core::brains::Brain;
use prowl_core::logic::{EntityId, LogicId, TraceOptions, Traced};
use prowl_core::world::{EntityRef, Watch, World};
use prowl_nav::NavAgent;

use super::Subject;
use crate::reasons::Reason;
use crate::{Recording, RecordingError, seconds};

/// How many steps of single entities a question may run again, so that a large world is answered in seconds.
const BUDGET: usize = 1_000_000;

/// An agent just after a step that was replayed.
pub(super) struct Step<'a> {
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
    /// Why, at a tick, an agent is or is not running a part of its logic, with the values of that moment.
    #[doc(hidden)]
    pub fn why(&self, tick: u64, agent: EntityId, subject: &Subject) -> Result<String, RecordingError> {
        let world = self.world_at(tick)?;
        let Some(agent) = world.entity(agent) else {
            return Ok("That agent is not in the world at this time.".to_owned());
        };
        let name = agent.name();
        let Some(brain) = agent.brain() else { return Ok(format!("{name} has no brain.")) };
        let is_asleep = || {
            world.viewer().is_some_and(|viewer| {
                world.level_of_detail().interval_at(viewer.distance(agent.pose().position)).is_none()
            })
        };
        let halt = match brain.last_think() {
            _ if !agent.is_thinking() => return Ok(format!("{name} does not think, for its brain is switched off.")),
            _ if world.are_brains_frozen() => "All brains are frozen. ".to_owned(),
            _ if is_asleep() => format!("{name} is too far from the viewer to think. "),
            None => return Ok(format!("{name} has yet to think for the first time.")),
            Some(_) => String::new(),
        };
        let answer = subject.explain(&Inquiry { recording: self, agent, brain });
        Ok(halt + answer.unwrap_or_else(|| format!("That is no part of what {name} can run at this time.")).as_str())
    }
}

impl Inquiry<'_> {
    pub fn world(&self) -> &World {
        self.agent.world
    }

    /// What is running, from its logic down.
    pub fn active_logic(&self) -> impl Iterator<Item = LogicId> + '_ {
        let (runs, library) = (self.brain.runs(), self.world().library());
        let below = move |&logic: &LogicId| runs.iter().find(|run| run.logic == logic)?.active_choice(library)?.body;
        std::iter::successors(runs.first().map(|run| run.logic), below)
    }

    /// Why the state or the behaviour that would run some logic does not. `None` if the logic is running.
    pub fn of_holder(&self, logic: LogicId, what: &str) -> Option<String> {
        let (library, active) = (self.world().library(), Vec::from_iter(self.active_logic()));
        if active.contains(&logic) {
            return None;
        }
        let holders = self.brain.runs().iter().filter_map(|run| {
            let choice = library.program(run.logic)?.choices().into_iter().find(|choice| choice.body == Some(logic))?;
            let is_inactive = !active.contains(&run.logic);
            Some((is_inactive, Subject::of_choice(library.path(run.logic), choice.name)?))
        });
        // A choice of a program that is running explains more than one of a program that is not.
        let (_, holder) = holders.min()?;
        let label = holder.label(&self.world().assets, &self.world().logic.registry)?;
        Some(format!("{what} runs only in {label}. {}", holder.explain(self)?))
    }

    /// Runs the past again, a stretch at a time from the latest back, until what `note` has made of it `is_enough`.
    /// Gives that oldest first.
    pub fn look_back<T>(&self, note: impl Fn(&Step, &mut Vec<T>), is_enough: impl Fn(&[T]) -> bool) -> Vec<T> {
        let (mut found, mut end, mut spent) = (Vec::new(), self.world().clock().tick, 0);
        let (id, scrutiny) = (self.agent.id(), TraceOptions { of_values: true, of_time: false });
        for segment in self.recording.segments.range(..=self.recording.place_of(end.saturating_sub(1))).rev() {
            let Some(mut world) = segment.world().ok().filter(|_| spent < BUDGET && !is_enough(&found)) else { break };
            world.set_watch(Watch { agents: vec![id], is_of_all: false, scrutiny });
            let mut earlier = Vec::new();
            for _ in segment.tick..end {
                let nav_before = world.entity(id).and_then(|agent| agent.nav().cloned());
                self.recording.replay_step(&mut world);
                let traced = Vec::from_iter(world.sightings.traced.iter().map(|(_, entry)| entry));
                world.entity(id).inspect(|&agent| note(&Step { agent, traced, nav_before }, &mut earlier));
            }
            spent += world.entities().count() * end.saturating_sub(segment.tick) as usize;
            earlier.append(&mut found);
            (found, end) = (earlier, segment.tick);
        }
        found
    }

    /// A reason that was noted at a tick. Unless that was just now, it says that its values are old.
    pub fn as_of(&self, tick: u64, mut reason: Reason) -> Reason {
        if let Some(first) = reason.causes.first_mut().filter(|_| self.world().clock().has_passed(1.0, tick)) {
            first.insert_str(0, "As of then: ");
        }
        reason
    }

    /// Of the step that led to a tick, as the log has it.
    pub fn time(&self, tick: u64) -> String {
        seconds(tick.saturating_sub(1), self.world())
    }
}
