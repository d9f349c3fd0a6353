//! An immutable picture of a world, which is all that a debugger's panels ever read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Ink, Shape};
use crate::brain::BrainReport;
use crate::logic::{AssetPath, Clock, Ending, EntityId, Value};
use crate::math::Pose;
use crate::nav::{NavStatus, Volume};
use crate::tree::NodeId;
use crate::world::{EntityRef, World};

/// In a world of more agents, only the watched one gets a label and overlays.
const MAX_ANNOTATED: usize = 64;

/// A world at one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The time.
    pub clock: Clock,
    /// Every entity.
    pub agents: Vec<AgentSummary>,
    /// Paths, view cones and remembered positions.
    pub shapes: Vec<(Shape, Ink)>,
    /// Each obstacle by name, with whether it blocks the way.
    pub obstacles: BTreeMap<String, (Volume, bool)>,
    /// The named links that are switched off.
    pub closed_links: Vec<String>,
    /// All about the watched agent.
    pub detail: Option<AgentDetail>,
}

/// What is needed to draw an entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentSummary {
    /// Its id.
    pub id: EntityId,
    /// Its name.
    pub name: Arc<str>,
    /// Where it stands.
    pub pose: Pose,
    /// The radius of its body, if it moves.
    pub radius: Option<f32>,
    /// Its speed setting, if it moves.
    pub speed: Option<f32>,
    /// Which side it is on.
    pub team: u32,
    /// Whether the user may take it over.
    pub is_player: bool,
    /// Whether it has a brain that is enabled.
    pub is_thinking: bool,
    /// Its behaviour and state. `None` where there are too many agents to label.
    pub activity: Option<String>,
}

/// How a node last ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeMark {
    /// How.
    pub ending: Ending,
    /// When.
    pub tick: u64,
}

/// All about one agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentDetail {
    /// Whom it is about.
    pub id: EntityId,
    /// What its brain is doing.
    pub brain: BrainReport,
    /// How each node of each tree last ended, since the agent has been watched.
    pub marks: BTreeMap<AssetPath, BTreeMap<NodeId, NodeMark>>,
    /// Each key that is set, with its value and the tick on which that was seen to change.
    pub blackboard: BTreeMap<String, (Value, Option<u64>)>,
    /// The fields of its script that hold plain values.
    pub fields: Vec<(String, Value)>,
    /// Its nav agent's status, and the metres still to go.
    pub nav: Option<(NavStatus, f32)>,
}

/// Follows one agent from step to step, and makes frames.
#[derive(Default)]
pub struct Observer {
    watched: Option<EntityId>,
    marks: BTreeMap<AssetPath, BTreeMap<NodeId, NodeMark>>,
    blackboard: BTreeMap<String, (Value, Option<u64>)>,
}

impl Observer {
    /// Picks the agent that frames have detail for.
    pub fn watch(&mut self, world: &mut World, agent: Option<EntityId>) {
        if self.watched != agent {
            let keys = agent.and_then(|id| world.entity(id)).into_iter().flat_map(EntityRef::keys);
            let blackboard = keys.map(|(name, value)| (name.to_owned(), (value.clone(), None))).collect();
            *self = Self { watched: agent, marks: BTreeMap::new(), blackboard };
            world.watch(agent.as_slice());
        }
    }

    /// Takes note of the step that has just run. Call it after each one.
    pub fn after_step(&mut self, world: &World) {
        let tick = world.clock().tick;
        for (_, change) in world.node_changes() {
            if let Some(ending) = change.ending {
                self.marks.entry(change.tree.clone()).or_default().insert(change.node, NodeMark { ending, tick });
            }
        }
        let Some(agent) = self.watched.and_then(|id| world.entity(id)) else { return };
        self.blackboard.retain(|name, (value, _)| agent.key(name) == Some(value));
        for (name, value) in agent.keys() {
            if !self.blackboard.contains_key(name) {
                self.blackboard.insert(name.to_owned(), (value.clone(), Some(tick)));
            }
        }
    }

    /// A picture of the world as it is now.
    pub fn frame(&self, world: &World) -> Frame {
        let is_small = world.entities().nth(MAX_ANNOTATED).is_none();
        let mut shapes = Vec::new();
        let summarize = |agent: EntityRef| {
            let is_annotated = is_small || self.watched == Some(agent.id());
            if is_annotated {
                world.draw_agent(agent, &mut shapes);
            }
            AgentSummary {
                id: agent.id(),
                name: agent.name().clone(),
                pose: agent.feet(),
                radius: agent.nav().map(|nav| nav.settings.radius),
                speed: agent.nav().map(|nav| nav.settings.speed),
                team: agent.team(),
                is_player: agent.is_player(),
                is_thinking: agent.is_thinking(),
                activity: is_annotated.then(|| agent.report().activity()),
            }
        };
        let agents = world.entities().map(summarize).collect();
        let detail = self.watched.and_then(|id| world.entity(id)).map(|agent| AgentDetail {
            id: agent.id(),
            brain: agent.report(),
            marks: self.marks.clone(),
            blackboard: self.blackboard.clone(),
            fields: agent.fields().map(|(name, value)| (name.to_owned(), value)).collect(),
            nav: agent.nav().map(|nav| (nav.status(), nav.remaining_distance(agent.pose().position))),
        });
        let obstacles = world.obstacles().map(|(name, volume, enabled)| (name.to_owned(), (volume, enabled))).collect();
        let links = world.stage().mesh(None).into_iter().flat_map(|mesh| mesh.links());
        let closed_links = links.filter(|(link, _)| !link.enabled).map(|(link, _)| link.name.clone()).collect();
        Frame { clock: world.clock(), agents, shapes, obstacles, closed_links, detail }
    }
}
