//! An agent that plans paths and follows them. This file has its orders and its getters.

mod arrival;
mod crossing;
mod excursion;
mod footing;
mod idle;
mod intent;
mod keep_right;
mod motion;
mod pace;
mod probe;
mod queue_place;
mod queueing;
mod refuge;
mod right_of_way;
mod route;
mod saved;
mod settings;
mod shared_goal;
mod steering;
mod step;
mod stuck_detector;
mod turn;
mod waiting;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::avoid::{Body, CrowdPressure, Homing, Motion};
use super::crowd::CrowdSlot;
use super::{Crossing, DEFAULT_SNAP_RANGE, Location, NavMesh, PathStatus};
use crate::mesh::SharedMesh;
use excursion::Excursion;
use footing::Trap;
use idle::Place;
use intent::Intent;
use pace::Gait;
use prowl_base::math::{Pose, Random, from_ground, ground};
use queueing::Queueing;
use right_of_way::RightOfWay;
use route::Route;
pub use saved::{PathState, SavedNavAgent};
pub use settings::NavSettings;
use stuck_detector::StuckDetector;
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

/// Identifies an order, so that the code that gave it can tell whether it has been replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct OrderId(u32);

impl OrderId {
    /// The id as 64 bits, for other languages. It is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.0) + 1
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        u32::try_from(bits.checked_sub(1)?).ok().map(Self)
    }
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
    status: NavStatus,
    order: OrderId,
    intent: Intent,
    goal: Vec3,
    within: f32,
    /// The speed factor of the current order.
    pace: f32,
    route: Route,
    #[serde(rename = "headway")]
    stuck_detector: StuckDetector,
    /// The link that the agent is crossing, and the seconds spent on it.
    crossing: Option<(Crossing, f32)>,
    feet: Option<Location>,
    /// The revision of the navmesh that `feet` is on.
    revision: u64,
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
    /// The end of the last path, from the agent's arrival until it walks again.
    #[serde(default)]
    rests_at: Option<Vec3>,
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

    /// Orders the agent to a point. It arrives when the rest of its path is shorter than `within` meters, or than
    /// its stopping distance if that is larger, and no wall is between. If the point has no place on the floor, as on
    /// top of a crate, the distance is measured in a straight line. If other agents stand on the point, it arrives as close as it can
    /// get.
    ///
    /// This order and all others fail at once if an argument is not finite.
    #[doc(alias("requestMoveTarget", "SetDestination", "move_to"))]
    pub fn go_to(&mut self, goal: Vec3, within: f32) -> OrderId {
        self.begin(Intent::Reach, goal, within)
    }

    /// Like [`go_to`](Self::go_to), but the agent starts moving again whenever [`move_goal`](Self::move_goal) moves
    /// the goal away. It matches the pace of a goal that keeps moving.
    pub fn follow(&mut self, target: Vec3, within: f32) -> OrderId {
        self.begin(Intent::Follow, target, within)
    }

    /// Orders the agent to one random point after another within `radius` of `center`. It pauses for about `pause`
    /// seconds at each.
    pub fn wander(&mut self, center: Vec3, radius: f32, pause: f32, seed: u64) -> OrderId {
        let intent = Intent::Wander { center, radius, pause, rest: 0.0, random: Random::new(seed, 0) };
        self.begin(intent, if (radius + pause).is_finite() { center } else { Vec3::NAN }, 0.0)
    }

    /// Orders the agent to get `distance` meters away from a threat. Use [`move_goal`](Self::move_goal) to update
    /// the threat's position. The order fails if the agent is cornered.
    pub fn flee(&mut self, threat: Vec3, distance: f32) -> OrderId {
        self.begin(Intent::Flee { threat, distance }, if distance.is_finite() { threat } else { Vec3::NAN }, 0.0)
    }

    fn begin(&mut self, intent: Intent, goal: Vec3, within: f32) -> OrderId {
        // An agent that gets a new order every frame must not lose its place in the path queue.
        let waited = self.crowd_slot.waited;
        // Nor may an agent that is chasing a goal stand still until its turn comes.
        let is_chasing = matches!(intent, Intent::Reach | Intent::Follow) && self.is_next_position_of_goal(goal);
        let route = if is_chasing { Some(self.route.clone()) } else { None };
        let velocities = [self.preferred_velocity, ground(self.desired)];
        self.stop();
        if goal.is_finite() && within.is_finite() {
            self.intent = intent;
            self.goal = goal;
            self.within = within;
            self.pace = 1.0;
            self.crowd_slot.waited = waited;
            self.start_moving();
            if let Some(route) = route {
                self.route = route;
                self.status = NavStatus::Moving;
                self.preferred_velocity = velocities[0];
                self.desired = from_ground(velocities[1]);
            }
        } else {
            self.status = NavStatus::Failed;
            self.has_refused = true;
        }
        self.order
    }

    fn start_moving(&mut self) {
        self.status = NavStatus::Pending;
        self.stuck_detector = StuckDetector::default();
        self.crowd_slot.request_path();
    }

    /// Multiplies the agent's speed by a factor, for the current order only. A factor that is not finite is
    /// ignored.
    pub fn set_pace(&mut self, factor: f32) {
        if factor.is_finite() {
            self.pace = factor.max(0.0);
        } else {
            self.has_refused = true;
        }
    }

    /// Moves the current order's goal, target or threat. The path is updated at the repath interval.
    pub fn move_goal(&mut self, point: Vec3) {
        match &mut self.intent {
            _ if !point.is_finite() => self.has_refused = true,
            Intent::Reach | Intent::Follow => self.goal = point,
            Intent::Flee { threat, .. } => *threat = point,
            Intent::Wander { .. } => {}
        }
    }

    /// Cancels the current order. An agent on an off-mesh link finishes crossing it first.
    pub fn stop(&mut self) {
        self.order.0 = self.order.0.wrapping_add(1);
        self.intent = Intent::Reach;
        self.halt(NavStatus::Idle);
    }

    fn halt(&mut self, status: NavStatus) {
        self.status = status;
        self.gait.keeping_pace_for = None;
        self.crowd_slot.waited = None;
        self.preferred_velocity = Vec2::ZERO;
        self.desired = Vec3::ZERO;
        self.route.clear();
    }

    /// Cancels the current order and teleports the agent to the navmesh near a point. If there is no navmesh near
    /// the point, changes nothing and returns false.
    #[doc(alias = "teleport")]
    pub fn warp(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, point: Vec3) -> bool {
        self.has_refused |= !point.is_finite();
        let snapped = |mesh: &NavMesh| Some(mesh.closest_point(point, DEFAULT_SNAP_RANGE).ok()??.position);
        let Some(feet) = mesh.map_or(point.is_finite().then_some(point), snapped) else { return false };
        self.stop();
        self.leave_traffic();
        self.position = None;
        self.feet = None;
        self.trap = Trap::Free;
        self.velocity = Vec3::ZERO;
        self.speed = 0.0;
        pose.position = feet + Vec3::Y * self.settings.effective_feet_offset();
        true
    }

    /// Resets and stops the agent if settings that were not finite have made its motion state not finite.
    #[doc(hidden)]
    pub fn recover_from_bad_settings(&mut self) {
        let motion = self.desired
            + self.velocity
            + self.position.unwrap_or_default()
            + self.preferred_velocity.extend(self.speed);
        if !motion.is_finite() {
            let settings = std::mem::take(&mut self.settings);
            *self = Self { mover: self.mover, order: self.order, ..Self::new(settings) };
            self.stop();
        }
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
        self.crossing.map(|(crossing, _)| crossing)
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
    }

    /// The position of the agent's feet when it has this pose.
    pub fn feet_of(&self, pose: &Pose) -> Vec3 {
        pose.position - Vec3::Y * self.settings.effective_feet_offset()
    }

    /// The state that other agents use to avoid this one.
    pub(super) fn body(&self, pose: &Pose) -> Body {
        let feet = self.feet_of(pose);
        let motion = self.motion(feet);
        let is_walking = motion == Motion::Walking;
        let push = match motion {
            Motion::Walking => self.preferred_velocity * self.stuck_detector.blockage(),
            // An agent that is only going back to its place pushes nobody off theirs.
            Motion::MakingWay if !self.right_of_way.is_making_way => Vec2::ZERO,
            Motion::MakingWay | Motion::Waiting => self.preferred_velocity,
            Motion::Standing | Motion::OnLink => Vec2::ZERO,
        };
        let is_stuck = is_walking
            && self.stuck_detector.is_impatient()
            && self.right_of_way.lane.as_ref().is_some_and(|lane| lane.is_urgent);
        Body {
            at: ground(feet),
            floor: feet.y,
            height: self.settings.height(),
            radius: self.settings.radius,
            velocity: ground(self.velocity),
            preferred_velocity: self.preferred_velocity,
            weight: (is_walking && self.settings.avoidance).then_some(self.settings.avoidance_weight.max(1e-3)),
            right_bias: self.pressure.right_bias,
            motion,
            is_urgent: is_stuck || self.place.is_some_and(|place| place.is_shoved),
            place: self.place.map(|place| place.feet),
            homing: Homing::No,
            heading: if self.status == NavStatus::Moving { self.right_of_way.heading } else { Vec2::ZERO },
            push: self.pressure.pushed + push,
            goal: if self.status == NavStatus::Moving { Some(self.end_of_way()) } else { self.rests_at },
            to_goal: self.queueing.left,
            queue: None,
            to_entry: self.queueing.to_entry().unwrap_or(0.0),
            is_in_file: self.queueing.is_in_file(),
            waited: self.crowd_slot.waited.unwrap_or(0),
        }
    }

    #[inline]
    fn motion(&self, feet: Vec3) -> Motion {
        if self.crossing.is_some() {
            Motion::OnLink
        } else if self.right_of_way.is_making_way
            || self.place.is_some_and(|place| place.feet.distance(feet) > self.settings.radius)
        {
            Motion::MakingWay
        } else if self.status != NavStatus::Moving || self.place.is_some() || self.top_speed() <= 0.0 {
            Motion::Standing
        } else if self.queueing.is_waiting {
            Motion::Waiting
        } else {
            Motion::Walking
        }
    }

    /// Gives up the agent's turn, its lane and its place.
    fn leave_traffic(&mut self) {
        self.queueing = Queueing::default();
        self.right_of_way = RightOfWay::default();
        self.place = None;
        self.excursion = None;
        self.rests_at = None;
        self.waiting = None;
    }
}
