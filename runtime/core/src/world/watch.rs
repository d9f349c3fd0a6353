//! Traces agents' brains, and times the phases of a tick. Neither changes a run.

use std::time::{Duration, Instant};

use super::World;
use crate::brains::NodeChange;
use crate::logic::{EntityId, TraceOptions, Traced};

/// A part of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The game's inputs, including reloads.
    Inputs,
    /// Scripts' callbacks and `on_update`.
    Scripts,
    /// Sight, hearing and damage.
    Perception,
    /// Trees, machines and utility.
    Brains,
    /// Agents' claims, environment queries and inputs.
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

/// Which agents are traced, and in how much detail.
#[derive(Clone, Default)]
pub struct Watch {
    /// The agents to trace.
    pub agents: Vec<EntityId>,
    /// Trace every agent.
    pub is_of_all: bool,
    /// What a trace includes.
    pub trace_options: TraceOptions,
}

impl Watch {
    pub(crate) fn of(&self, agent: EntityId) -> Option<TraceOptions> {
        (self.is_of_all || self.agents.contains(&agent)).then_some(self.trace_options)
    }
}

/// The traces and the timings of the last step.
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
        self.lap_began = watch.trace_options.records_time.then(Instant::now);
    }

    /// Adds the time since the last call to a phase.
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

    /// Works like [`watch`](Self::watch), with options.
    #[doc(hidden)]
    pub fn set_watch(&mut self, watch: Watch) {
        let before = std::mem::replace(&mut self.watch, watch);
        for id in [self.watched_by(&before), self.watched_by(&self.watch)].concat() {
            if let Some(controller) = self.store.get_quietly(id).and_then(|data| data.controller.as_mut()) {
                controller.brain.set_trace_options(self.watch.of(id));
            }
        }
    }

    /// In the order of their ids.
    fn watched_by(&self, watch: &Watch) -> Vec<EntityId> {
        if watch.is_of_all {
            return self.store.ids();
        }
        let mut agents = watch.agents.clone();
        agents.sort_unstable();
        agents
    }

    /// The nodes of watched agents that were entered or ended in the last step.
    #[doc(hidden)]
    pub fn node_changes(&self) -> impl Iterator<Item = (EntityId, NodeChange)> + '_ {
        self.step_trace
            .traced
            .iter()
            .filter_map(|(agent, entry)| Some((*agent, self.logic.library.node_change(entry)?)))
    }

    pub(super) fn collect_traces(&mut self) {
        for id in self.watched_by(&self.watch) {
            if let Some(controller) = self.store.get_quietly(id).and_then(|data| data.controller.as_mut()) {
                self.step_trace.traced.extend(controller.brain.take_trace().map(|entry| (id, entry)));
            }
        }
    }
}
