//! Where the time of a tick goes.

use std::collections::BTreeMap;
use std::time::Duration;

use prowl_core::brains::tree::NodeId;
use prowl_core::logic::{AssetPath, Traced};
use prowl_core::world::{Phase, World};
use serde::{Deserialize, Serialize};

/// Seconds of a run that one profile is the mean of.
const WINDOW: f32 = 2.0;

/// Mean microseconds a tick, over all agents. Timing a node slows it, so the figures are for comparing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// For each phase.
    pub phases: BTreeMap<Phase, f32>,
    /// For each node that ran, by its file: a tree, or a machine or a behaviour that lists tasks.
    pub nodes: BTreeMap<AssetPath, BTreeMap<NodeId, NodeCost>>,
}

/// What one node costs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeCost {
    /// Its kind, in words.
    pub title: String,
    /// How often it is ticked in a second.
    pub calls: f32,
    /// Without its children.
    pub own: f32,
    /// With them.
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
        for (phase, time) in &world.sightings.phases {
            *self.sums.phases.entry(*phase).or_default() += micros(time);
        }
        for (_, entry) in &world.sightings.traced {
            let &Traced::Cost((tree, node), ref time) = entry else { continue };
            let mut add = |node, calls: f32, own: f32| {
                let (file, origin) = world.library().origin((tree, node))?;
                let costs = self.sums.nodes.entry(file.clone()).or_default();
                let cost = costs
                    .entry(origin.id)
                    .or_insert_with(|| NodeCost { title: origin.title.to_string(), ..NodeCost::default() });
                (cost.calls, cost.own, cost.total) = (cost.calls + calls, cost.own + own, cost.total + own * calls);
                origin.parent
            };
            add(node, 1.0, micros(time)).and_then(|parent| add(parent, 0.0, -micros(time)));
        }
        self.ticks += 1;
        if self.ticks >= world.clock().ticks_in(WINDOW) {
            *self = Self { finished: Some(self.mean(world.clock().rate)), ..Self::default() };
        }
    }

    pub fn profile(&self, rate: u32) -> Profile {
        self.finished.clone().unwrap_or_else(|| self.mean(rate))
    }

    fn mean(&self, rate: u32) -> Profile {
        let (mut mean, ticks) = (self.sums.clone(), self.ticks.max(1) as f32);
        mean.phases.values_mut().for_each(|time| *time /= ticks);
        for cost in mean.nodes.values_mut().flat_map(BTreeMap::values_mut) {
            (cost.calls, cost.own, cost.total) =
                (cost.calls * rate as f32 / ticks, cost.own.max(0.0) / ticks, cost.total / ticks);
        }
        mean
    }
}
