//! An immutable picture of a world, which is all that a debugger's panels ever read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use prowl_base::math::Pose;
use prowl_core::brains::BrainReport;
use prowl_core::brains::tree::NodeId;
use prowl_core::draw::{Ink, Shape};
use prowl_core::logic::{AssetPath, Clock, Ending, EntityId, Target, Value};
use prowl_core::places::Claim;
use prowl_core::sim::QueryReport;
use prowl_core::tactics::{TensionPhase, TrackerState};
use prowl_nav::{NavStatus, Volume};

use super::{Part, Profile, Timeline};

/// A world at one tick.
#[derive(Clone, Debug, PartialEq)]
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
    /// What has been recorded.
    pub timeline: Timeline,
    /// In a what-if, the agents as the old run had them at this tick.
    pub ghosts: Vec<AgentSummary>,
    /// Where the time goes, while that is measured.
    pub profile: Option<Profile>,
}

/// How a spawner stands.
#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TensionPlot {
    /// The seconds since the world began, the level and the phase, oldest first.
    pub samples: VecDeque<(f32, f32, TensionPhase)>,
}

/// What is needed to draw an entity.
#[derive(Clone, Debug, PartialEq)]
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
    /// Its states, its behaviours and its running task. Each is empty for none.
    pub doing: [Arc<str>; 3],
    /// What seems to be wrong with it: "is stuck".
    pub symptom: Option<Arc<str>>,
}

/// How a node last ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeMark {
    /// How.
    pub ending: Ending,
    /// When.
    pub tick: u64,
}

/// All about one agent.
#[derive(Clone, Debug, PartialEq)]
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
    /// The last seconds of its behaviours' utilities: each sample's time, and a value for each behaviour of `brain`.
    pub scores: Vec<(f32, Vec<f32>)>,
}
