//! An agent that plans paths and follows them. This file has its state and its getters.

mod arrival;
mod crossing;
mod doors;
mod excursion;
mod footing;
mod gathering;
mod idle;
mod intent;
mod keep_right;
mod long_search;
mod make_way;
mod motion;
mod orders;
mod pace;
mod planning;
mod presence;
mod probe;
mod queue_place;
mod queueing;
mod refuge;
mod right_of_way;
mod route;
mod route_watch;
mod saved;
mod settings;
mod shared_goal;
mod steering;
mod step;
mod stuck_detector;
mod travel;
mod turn;
mod waiting;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::avoid::CrowdPressure;
use super::crowd::CrowdSlot;
use super::{Crossing, KeyRing, Location, NavMesh, PathStatus};
use crate::mesh::SharedMesh;
use excursion::Excursion;
use footing::Trap;
use idle::Place;
use intent::Intent;
use long_search::LongSearch;
pub use orders::OrderId;
use pace::Gait;
use prowl_base::math::Pose;
use queueing::Queueing;
use right_of_way::RightOfWay;
use route::Route;
pub use saved::{PathState, SavedNavAgent};
pub use settings::NavSettings;
use shared_goal::Rest;
use stuck_detector::StuckDetector;
use travel::Travel;
pub use waiting::{Wait, WaitReason};

/// The status of an agent's latest order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavStatus {
    /// There is no order.
    #[default]
    Idle,
    /// The agent is waiting for a path.
    Pending,
    /// The agent is moving toward its goal.
    Moving,
    /// The agent has arrived. An agent that follows or wanders will start moving again.
    Arrived,
    /// The agent is off the navmesh, is stuck, or is as close as it can get to an unreachable goal.
    Failed,
}

/// An event that an agent reports. An update produces at most one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavEvent {
    /// The agent arrived at its goal.
    DestinationReached,
    /// The agent gave up on its goal.
    PathFailed,
    /// The agent entered an off-mesh link.
    LinkEntered(Crossing),
    /// The agent left an off-mesh link.
    LinkLeft(Crossing),
    /// An obstacle covers the agent, and there is no way out. See [`NavAgent::is_trapped`].
    Trapped,
}

/// Who changes an agent's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mover {
    /// The agent moves itself, and stays on the navmesh.
    #[default]
    Itself,
    /// The game's character controller moves the agent, using [`NavAgent::desired_velocity`].
    Game,
}

/// Moves a [`Pose`] to a goal along a path. Use [`update`](Self::update) for a single agent, and a
/// [`Crowd`](super::Crowd) for agents that avoid each other.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[doc(alias("dtCrowdAgent", "NavMeshAgent"))]
pub struct NavAgent {
    /// How the agent moves. This can be changed at any time. A new filter applies from the next path search.
    pub settings: NavSettings,
    /// Who moves the agent. This can be changed at any time.
    pub mover: Mover,
    /// The locked doors that the agent can open. A world keeps this up to date.
    #[serde(default)]
    #[doc(hidden)]
    pub keys: KeyRing,
    /// The door at which the agent waited in its last update.
    #[serde(default)]
    door_at_hand: Option<u16>,
    status: NavStatus,
    order: OrderId,
    intent: Intent,
    goal: Vec3,
    within: f32,
    /// The speed factor of the current order.
    pace: f32,
    route: Route,
    #[serde(default)]
    search: Option<Box<LongSearch>>,
    #[serde(rename = "headway")]
    stuck_detector: StuckDetector,
    /// The link that the agent is crossing, and the seconds spent on it. Few agents are on one, so it is boxed.
    crossing: Option<Box<(Crossing, f32)>>,
    feet: Option<Location>,
    /// The revision of the navmesh that `feet` is on.
    revision: u64,
    /// The agent radius of that navmesh.
    #[serde(default)]
    wall_distance: f32,
    /// The position at the end of the last update.
    position: Option<Vec3>,
    /// The speed that the agent has accelerated to. Avoidance may make it move slower.
    speed: f32,
    /// The velocity that the agent would have if it were alone.
    #[serde(rename = "wish")]
    preferred_velocity: Vec2,
    #[serde(rename = "strain")]
    pressure: CrowdPressure,
    #[serde(default)]
    gait: Gait,
    #[serde(default)]
    trap: Trap,
    /// The navmesh of the last update, on which the remaining distance is measured.
    #[serde(skip)]
    mesh: SharedMesh,
    #[serde(default)]
    pub(super) queueing: Queueing,
    #[serde(default)]
    pub(super) right_of_way: RightOfWay,
    /// Where an idle agent goes back to after making way.
    #[serde(default)]
    place: Option<Place>,
    #[serde(default)]
    excursion: Option<Box<Excursion>>,
    #[serde(default)]
    travel: Option<Box<Travel>>,
    #[serde(default)]
    rest: Option<Rest>,
    #[serde(default)]
    waiting: Option<Wait>,
    #[serde(default)]
    is_held_on_link: bool,
    /// The game has moved the agent while it held it on a link.
    #[serde(default)]
    was_moved_on_link: bool,
    desired: Vec3,
    velocity: Vec3,
    #[serde(rename = "seat")]
    pub(super) crowd_slot: CrowdSlot,
    /// Set when a number that is not finite was rejected. The world warns about it when a game's node returns.
    #[serde(skip)]
    #[doc(hidden)]
    pub has_refused: bool,
}

impl NavAgent {
    /// An agent with no order.
    pub fn new(settings: NavSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// The id of the latest order. It changes with each new order and with each stop.
    pub fn order(&self) -> OrderId {
        self.order
    }

    /// The status of the latest order. An agent that has arrived at a moving goal may still be walking on with it.
    pub fn status(&self) -> NavStatus {
        if self.gait.keeping_pace_for.is_some() { NavStatus::Arrived } else { self.status }
    }

    /// Whether an obstacle covers the agent, and it has no way out. It stays where it is and its orders fail, until
    /// the obstacle goes or a way opens.
    pub fn is_trapped(&self) -> bool {
        self.trap != Trap::Free
    }

    /// The velocity on the ground plane during the last update, in meters per second. If the game moves the agent,
    /// it is smoothed over the last few reports, so that it is steady at any frame rate.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The velocity that the agent wants after avoidance. Without an order it is zero, except while the agent steps out
    /// of the way of another and back.
    pub fn desired_velocity(&self) -> Vec3 {
        self.desired
    }

    /// The agent's goal, while it is moving or waiting for a path.
    pub fn destination(&self) -> Option<Vec3> {
        matches!(self.status, NavStatus::Pending | NavStatus::Moving).then_some(self.goal)
    }

    /// The goal of the latest order, even if that order has ended.
    #[doc(hidden)]
    pub fn last_goal(&self) -> Vec3 {
        self.goal
    }

    /// The speed setting multiplied by the current order's pace.
    #[doc(hidden)]
    pub fn top_speed(&self) -> f32 {
        self.settings.speed * self.pace
    }

    /// Whether the agent has a path.
    pub fn has_path(&self) -> bool {
        self.route.path.status() != PathStatus::None
    }

    /// Whether the agent's path ends before the goal.
    pub fn is_path_partial(&self) -> bool {
        self.route.path.status() == PathStatus::Partial
    }

    /// The off-mesh link that the agent is crossing, if any.
    pub fn crossing(&self) -> Option<Crossing> {
        self.crossing.as_deref().map(|&(crossing, _)| crossing)
    }

    /// The agent that this one is waiting for, or making way for. An agent that waits is not stuck, and does not give up.
    #[doc(alias("queue", "blocked"))]
    pub fn waiting_for(&self) -> Option<Wait> {
        self.waiting
    }

    /// The corners that are still ahead.
    pub fn remaining_corners(&self) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.route.corners_ahead()
    }

    /// The distance in meters along the path from `position` to the path's end, along the ground. It is measured on
    /// each call.
    pub fn remaining_distance(&self, position: Vec3) -> f32 {
        self.route.remaining_along_ground(self.mesh.get(), position, self.crossing.is_some())
    }

    /// Sets the navmesh that the remaining distance is measured on. An update does this too.
    #[doc(hidden)]
    pub fn measure_on(&mut self, mesh: &NavMesh) {
        self.mesh.set(mesh);
        self.route.path.measure_on(mesh);
        if let Some(excursion) = &mut self.excursion {
            excursion.stand_in.measure_on(mesh);
        }
    }

    /// The position of the agent's feet when it has this pose.
    pub fn feet_of(&self, pose: &Pose) -> Vec3 {
        pose.position - Vec3::Y * self.settings.effective_feet_offset()
    }

    /// Gives up the agent's turn, its lane and its place.
    fn leave_traffic(&mut self) {
        self.queueing = Queueing::default();
        self.right_of_way = RightOfWay::default();
        self.place = None;
        self.excursion = None;
        self.rest = None;
        self.waiting = None;
    }
}
