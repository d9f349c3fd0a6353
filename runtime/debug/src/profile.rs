//! The profiler, which times the phases of a tick and the nodes of trees.

use std::collections::BTreeMap;
use std::time::Duration;

use prowl_core::brains::tree::{NodeId, Origin};
use prowl_core::logic::{AssetPath, Traced};
use prowl_core::world::{Phase, World};

/// A profile is the mean over this many seconds of a run.
const WINDOW: f32 = 2.0;

/// Mean microseconds per tick, summed over all agents. Timing a node slows it down, so use the figures only to compare.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// The time of each phase.
    pub phases: BTreeMap<Phase, f32>,
    /// The cost of each node that ran, by its file: a tree, or a machine or a behavior that lists tasks.
    pub nodes: BTreeMap<AssetPath, BTreeMap<NodeId, NodeCost>>,
}

/// What one node costs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeCost {
    /// Its kind, in words.
    pub title: String,
    /// How many times per second it is ticked.
    pub calls: f32,
    /// Its time without its children.
    pub own: f32,
    /// Its time with its children.
    pub total: f32,
}

#[derive(Default)]
pub(super) struct Profiler {
    sums: Profile,
    ticks: u64,
    finished: Option<Profile>,
}

impl Profiler {
    pub fn after_step(&mut self, world: &World) {
        let micros = |time: &Duration| time.as_secs_f32() * 1e6;
        for (phase, time) in &world.step_trace.phases {
            *self.sums.phases.entry(*phase).or_default() += micros(time);
        }
        for (_, entry) in &world.step_trace.traced {
            let &Traced::Cost((tree, node), ref time) = entry else { continue };
            let Some((file, origin)) = world.library().origin((tree, node)) else { continue };
            let cost = self.cost_of(file, origin);
            cost.calls += 1.0;
            cost.own += micros(time);
            cost.total += micros(time);
            // The parent's time includes this node's, which is not the parent's own.
            if let Some((file, parent)) = origin.parent.and_then(|parent| world.library().origin((tree, parent))) {
                self.cost_of(file, parent).own -= micros(time);
            }
        }
        self.ticks += 1;
        if self.ticks >= world.clock().ticks_in(WINDOW) {
            *self = Self { finished: Some(self.mean(world.clock().rate)), ..Self::default() };
        }
    }

    fn cost_of(&mut self, file: &AssetPath, node: &Origin) -> &mut NodeCost {
        let costs = self.sums.nodes.entry(file.clone()).or_default();
        costs.entry(node.id).or_insert_with(|| NodeCost { title: node.title.to_string(), ..NodeCost::default() })
    }

    pub fn profile(&self, rate: u32) -> Profile {
        self.finished.clone().unwrap_or_else(|| self.mean(rate))
    }

    fn mean(&self, rate: u32) -> Profile {
        let mut mean = self.sums.clone();
        let ticks = self.ticks.max(1) as f32;
        for time in mean.phases.values_mut() {
            *time /= ticks;
        }
        for cost in mean.nodes.values_mut().flat_map(BTreeMap::values_mut) {
            cost.calls = cost.calls * rate as f32 / ticks;
            cost.own = cost.own.max(0.0) / ticks;
            cost.total /= ticks;
        }
        mean
    }
}
