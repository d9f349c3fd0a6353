//! Whose thinking is traced, and what the phases of a tick cost. None of it changes a run.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::World;
use crate::brains::NodeChange;
use crate::logic::{EntityId, TraceOptions, Traced};

/// A part of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    /// What was sent to the world, reloads too.
    Inputs,
    /// Scripts' callbacks and `on_update`.
    Scripts,
    /// Sight, hearing and damage.
    Perception,
    /// Trees, machines and utility.
    Brains,
    /// What agents ask of the world: claims, environment queries, obstacles.
    Requests,
    /// Spawners and tension directors.
    Spawners,
    /// Paths, avoidance and walking.
    Movement,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Default)]
pub struct Watch {
    pub agents: Vec<EntityId>,
    pub is_of_all: bool,
    pub scrutiny: TraceOptions,
}

impl Watch {
    pub(crate) fn of(&self, agent: EntityId) -> Option<TraceOptions> {
        (self.is_of_all || self.agents.contains(&agent)).then_some(self.scrutiny)
    }
}

/// What was noted in the last step.
#[derive(Clone, Default)]
pub struct StepTrace {
    pub traced: Vec<(EntityId, Traced)>,
    pub phases: Vec<(Phase, Duration)>,
    lap_began: Option<Instant>,
}

impl StepTrace {
    pub(super) fn begin(&mut self, watch: &Watch) {
        self.traced.clear();
        self.phases.clear();
        self.lap_began = watch.scrutiny.of_time.then(Instant::now);
    }

    /// Counts the time since the last call for a phase.
    pub(super) fn lap(&mut self, phase: Phase) {
        if let Some(began) = &mut self.lap_began {
            self.phases.push((phase, began.elapsed()));
            *began = Instant::now();
        }
    }
}

impl World {
    /// Picks the agents whose nodes are traced. This never changes a run.
    #[doc(hidden)]
    pub fn watch(&mut self, agents: &[EntityId]) {
        self.set_watch(Watch { agents: agents.to_vec(), ..Watch::default() });
    }

    #[doc(hidden)]
    pub fn set_watch(&mut self, watch: Watch) {
        for data in self.slots.iter_mut().filter_map(|slot| slot.data.as_mut()) {
            data.mind.iter_mut().for_each(|mind| mind.brain.set_trace_options(watch.of(data.body.id)));
        }
        self.watch = watch;
    }

    /// The nodes of watched agents that were entered or ended in the last step.
    #[doc(hidden)]
    pub fn node_changes(&self) -> impl Iterator<Item = (EntityId, NodeChange)> + '_ {
        self.sightings.traced.iter().filter_map(|(agent, entry)| Some((*agent, self.logic.library.node_change(entry)?)))
    }

    pub(super) fn collect_traces(&mut self) {
        if self.watch.is_of_all || !self.watch.agents.is_empty() {
            for data in self.slots.iter_mut().filter_map(|slot| slot.data.as_mut()) {
                let entries = data.mind.iter_mut().flat_map(|mind| mind.brain.take_trace());
                self.sightings.traced.extend(entries.map(|entry| (data.body.id, entry)));
            }
        }
    }
}
