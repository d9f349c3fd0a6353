//! An immutable copy of what a debugger shows of a world. Panels read only this.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use prowl_base::math::Pose;
use prowl_core::brains::BrainReport;
use prowl_core::brains::tree::NodeId;
use prowl_core::draw::{Ink, Shape};
use prowl_core::logic::{AssetPath, Clock, Ending, EntityId, Target, Value};
use prowl_core::perception::Noise;
use prowl_core::places::Claim;
use prowl_core::sim::{QueryReport, Stage, WaitingFor};
use prowl_core::tactics::{TensionPhase, TrackerState};
use prowl_nav::{NavStatus, TilePosition, Volume};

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
    /// The latest noise that is not a footstep, for a moment after it was made.
    pub loud_noise: Option<Noise>,
    /// Each obstacle by name, with whether it blocks the way.
    pub obstacles: BTreeMap<String, (Volume, bool)>,
    /// Each door by name.
    pub doors: BTreeMap<Arc<str>, DoorSummary>,
    /// The named links that are switched off.
    pub closed_links: Vec<String>,
    /// The geometry and the navmeshes.
    pub stage: Stage,
    /// Whether inputs have changed the geometry.
    pub has_added_geometry: bool,
    /// The tiles that are on their way, by profile.
    pub pending_tiles: BTreeMap<Option<String>, Vec<TilePosition>>,
    /// Every spawner.
    pub spawners: Vec<SpawnerSummary>,
    /// The recent tension of each tension director.
    pub tension: BTreeMap<EntityId, TensionPlot>,
    /// Whether all brains are paused.
    pub are_brains_frozen: bool,
    /// The details of the watched agent.
    pub detail: Option<AgentDetail>,
    /// What has been recorded.
    pub timeline: Timeline,
    /// During a what-if, the agents of the old run at this tick.
    pub ghosts: Vec<AgentSummary>,
    /// The profile, while profiling is on.
    pub profile: Option<Profile>,
}

/// The state of a door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DoorSummary {
    /// From 0 for shut to 1 for wide open.
    pub openness: f32,
    /// Whether it needs a key.
    pub is_locked: bool,
}

/// The status of a spawner.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnerSummary {
    /// The spawner's entity.
    pub id: EntityId,
    /// Whether it has more waves to spawn.
    pub is_running: bool,
    /// Whether it has finished spawning, and all its spawns are gone.
    pub is_finished: bool,
    /// How many of its spawns are in the world.
    pub living: usize,
    /// How many entities it has spawned.
    pub total: u32,
}

/// The tension of one director over the last minute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TensionPlot {
    /// Each sample's time in seconds since the world began, its tension level and its phase. The oldest is first.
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
    /// The number of its team.
    pub team: u32,
    /// The color that its definition gives it.
    pub color: Option<[u8; 3]>,
    /// Its role, if it is not an agent.
    pub part: Option<Part>,
    /// Its lost-target tracker's state, once that has been engaged.
    pub tracker: Option<TrackerState>,
    /// Its progress toward noticing a target, from 0 to 1, while it has no target.
    pub suspicion: Option<f32>,
    /// Whether the user can control it.
    pub is_player: bool,
    /// Whether it crouches.
    pub is_crouching: bool,
    /// Whether it has a brain that is enabled.
    pub is_thinking: bool,
    /// A label with its behavior and its state. It is `None` if there are too many agents to label.
    pub activity: Option<String>,
    /// Whether it has a sighting that its squad has yet to be told of. It is false if there are too many agents to label.
    pub is_reporting: bool,
    /// Its active states, its running behaviors and its running task, in that order. A text is empty if there is none.
    pub doing: [Arc<str>; 3],
    /// The entity that it is waiting for, or is making way for.
    pub waiting_for: Option<WaitingFor>,
    /// What seems to be wrong with it: "is stuck".
    pub symptom: Option<Arc<str>>,
}

/// How a node last ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeMark {
    /// Its result.
    pub ending: Ending,
    /// The tick on which it ended.
    pub tick: u64,
}

/// The details of one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentDetail {
    /// The agent.
    pub id: EntityId,
    /// What its brain is doing.
    pub brain: BrainReport,
    /// How each node of each tree last ended, since the agent has been watched.
    pub marks: BTreeMap<AssetPath, BTreeMap<NodeId, NodeMark>>,
    /// Each key that is set, with its value and the tick on which that was seen to change.
    pub blackboard: BTreeMap<String, (Value, Option<u64>)>,
    /// The fields of its script that hold plain values.
    pub fields: Vec<(String, Value)>,
    /// Its nav agent's status, and the meters still to go.
    pub nav: Option<(NavStatus, f32)>,
    /// Whether an obstacle covers it, and it has no way out.
    pub is_trapped: bool,
    /// Whether its tile is not loaded, so that it is dormant or travels on the coarse graph.
    pub is_unloaded: bool,
    /// Whether it is crossing an off-mesh link.
    pub is_on_link: bool,
    /// Whether the game holds it on its link, or will hold it on the next one.
    pub is_held_on_link: bool,
    /// The targets that it senses or remembers.
    pub targets: Vec<Target>,
    /// What it has lately noticed and heard, oldest first, since it has been watched.
    pub sensed: Vec<Sensed>,
    /// Its aggro table.
    pub aggro: Vec<(EntityId, f32)>,
    /// The entity that its aggro table is focused on.
    pub aggro_focus: Option<EntityId>,
    /// The cover points, slots and tokens that it has claimed.
    pub claims: Vec<Claim>,
    /// The name of its squad.
    pub squad: Option<String>,
    /// What its latest environment query found.
    pub query: Option<QueryReport>,
    /// Its recent utility scores: each sample's time, and a score for each behavior in `brain`.
    pub scores: Vec<(f32, Vec<f32>)>,
}

/// Something that an agent has noticed or heard.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensed {
    /// The tick on which it did so.
    pub tick: u64,
    /// What it was.
    pub what: SensedThing,
}

/// What an agent can notice or hear, other than a target.
#[derive(Clone, Debug, PartialEq)]
pub enum SensedThing {
    /// A noise, and how many meters farther than the agent it carried.
    Noise(Noise, f32),
    /// An entity, such as a body, by its name.
    Thing(Arc<str>),
    /// A door that stood open, by its name.
    OpenDoor(Arc<str>),
}
