//! An immutable picture of a world, which is all that a debugger's panels ever read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::echoes::Echoes;
use super::{Ink, Part, Shape};
use crate::brain::BrainReport;
use crate::logic::{AssetPath, Clock, Ending, EntityId, Target, Value};
use crate::math::Pose;
use crate::nav::{NavStatus, Volume};
use crate::places::Claim;
use crate::sim::QueryReport;
use crate::tactics::{TensionPhase, TrackerState};
use crate::tree::NodeId;
use crate::world::{EntityRef, World};

/// In a world of more agents, only the watched one gets a label and overlays.
const MAX_ANNOTATED: usize = 64;
/// With more who can see, cones would hide the level, so only the watched one's senses are drawn.
const MAX_CONES: usize = 3;
/// Seconds between the samples of a tension plot, and how many of those it keeps.
const PLOT_STEP: f32 = 0.25;
const PLOT_SAMPLES: usize = 240;

/// A world at one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The time.
    pub clock: Clock,
    /// Every entity.
    pub agents: Vec<AgentSummary>,
    /// Paths, senses, noises, places and claims.
    pub shapes: Vec<(Shape, Ink)>,
    /// Each obstacle by name, with whether it blocks the way.
    pub obstacles: BTreeMap<String, (Volume, bool)>,
    /// The named links that are switched off.
    pub closed_links: Vec<String>,
    /// Every spawner.
    pub spawners: Vec<SpawnerSummary>,
    /// For every tension director.
    pub tension: BTreeMap<EntityId, TensionPlot>,
    /// Whether all brains are kept from thinking.
    pub are_brains_frozen: bool,
    /// All about the watched agent.
    pub detail: Option<AgentDetail>,
}

/// How a spawner stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpawnerSummary {
    /// Which it is.
    pub id: EntityId,
    /// Whether it has waves still to make.
    pub is_running: bool,
    /// Whether its last spawn is gone.
    pub is_finished: bool,
    /// How many of its spawns are in the world.
    pub living: usize,
    /// How many it has made.
    pub total: u32,
}

/// A director's last minute.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TensionPlot {
    /// The seconds since the world began, the level and the phase, oldest first.
    pub samples: VecDeque<(f32, f32, TensionPhase)>,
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
    /// The colour that its definition gives it.
    pub color: Option<[u8; 3]>,
    /// What it is there for, if it is no agent.
    pub part: Option<Part>,
    /// Its lost-target tracker's state, once that has been engaged.
    pub tracker: Option<TrackerState>,
    /// How near it is to noticing someone, while it has no target.
    pub suspicion: Option<f32>,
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
    /// Those whom it senses or remembers.
    pub targets: Vec<Target>,
    /// Its aggro table.
    pub aggro: Vec<(EntityId, f32)>,
    /// Whom that is focused on.
    pub aggro_focus: Option<EntityId>,
    /// What it holds.
    pub claims: Vec<Claim>,
    /// The name of its squad.
    pub squad: Option<String>,
    /// What its latest environment query found.
    pub query: Option<QueryReport>,
}

/// Follows one agent from step to step, and makes frames.
#[derive(Default)]
pub struct Observer {
    watched: Option<EntityId>,
    marks: BTreeMap<AssetPath, BTreeMap<NodeId, NodeMark>>,
    blackboard: BTreeMap<String, (Value, Option<u64>)>,
    echoes: Echoes,
    tension: BTreeMap<EntityId, TensionPlot>,
}

impl Observer {
    /// Picks the agent that frames have detail for.
    pub fn watch(&mut self, world: &mut World, agent: Option<EntityId>) {
        if self.watched != agent {
            let keys = agent.and_then(|id| world.entity(id)).into_iter().flat_map(EntityRef::keys);
            let blackboard = keys.map(|(name, value)| (name.to_owned(), (value.clone(), None))).collect();
            (self.watched, self.marks, self.blackboard) = (agent, BTreeMap::new(), blackboard);
            world.watch(agent.as_slice());
        }
    }

    /// Takes note of the step that has just run. Call it after each one.
    pub fn after_step(&mut self, world: &World) {
        let tick = world.clock().tick;
        self.echoes.after_step(world);
        if tick.saturating_sub(1).is_multiple_of(world.clock().ticks_in(PLOT_STEP)) {
            self.sample_tension(world);
        }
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

    fn sample_tension(&mut self, world: &World) {
        self.tension.retain(|id, _| world.entity(*id).is_some());
        for (id, director) in world.entities().filter_map(|entity| Some((entity.id(), entity.tension()?))) {
            let samples = &mut self.tension.entry(id).or_default().samples;
            samples.push_back((world.clock().seconds() as f32, director.level(), director.phase()));
            samples.drain(..samples.len().saturating_sub(PLOT_SAMPLES));
        }
    }

    /// A picture of the world as it is now.
    pub fn frame(&self, world: &World) -> Frame {
        let is_small = world.agents().nth(MAX_ANNOTATED).is_none();
        let has_few_cones = world.entities().filter(|entity| entity.sight().is_some()).nth(MAX_CONES).is_none();
        let mut shapes = Vec::new();
        world.draw_places(&mut shapes);
        self.echoes.draw(world, &mut shapes);
        let summarize = |agent: EntityRef| {
            let is_annotated = is_small || self.watched == Some(agent.id());
            if (is_small && has_few_cones) || self.watched == Some(agent.id()) {
                world.draw_senses(agent, &mut shapes);
            }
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
                color: agent.color(),
                part: Part::of_living(agent),
                tracker: agent.tracker().map(|tracker| tracker.state()),
                suspicion: agent
                    .awareness()
                    .filter(|it| it.targets().is_empty())
                    .and_then(|it| Some(it.suspect()?.level)),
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
            targets: agent.awareness().map_or(Vec::new(), |awareness| awareness.targets().to_vec()),
            aggro: agent.aggro().into_iter().flat_map(|table| table.iter()).collect(),
            aggro_focus: agent.aggro().and_then(|table| table.focus()),
            claims: agent.claims().map(|(claim, _)| claim).collect(),
            squad: agent.squad().map(str::to_owned),
            query: agent.last_query().cloned(),
        });
        let obstacles = world.obstacles().map(|(name, volume, enabled)| (name.to_owned(), (volume, enabled))).collect();
        let links = world.stage().mesh(None).into_iter().flat_map(|mesh| mesh.links());
        let closed_links = links.filter(|(link, _)| !link.enabled).map(|(link, _)| link.name.clone()).collect();
        let spawners = world.entities().filter_map(|entity| {
            let (id, run) = (entity.id(), entity.spawner()?);
            let (is_running, is_finished) = (run.is_running(), run.is_finished());
            Some(SpawnerSummary { id, is_running, is_finished, living: run.living().len(), total: run.total() })
        });
        let (spawners, tension, are_brains_frozen) =
            (spawners.collect(), self.tension.clone(), world.are_brains_frozen());
        Frame {
            clock: world.clock(),
            agents,
            shapes,
            obstacles,
            closed_links,
            spawners,
            tension,
            are_brains_frozen,
            detail,
        }
    }
}
