//! An agent that plans paths and walks them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_SNAP_RANGE, Location, NavMesh, Path, PathStatus};
use crate::math::{Pose, ground, turn_toward, yaw_of};
use crate::sparse::sparse_struct;

/// Metres that a followed goal must move before planning again is worth it.
const GOAL_MOVED: f32 = 0.05;
/// Metres that are put down to rounding.
const ROUNDING: f32 = 1e-3;

sparse_struct! {
    /// How an agent moves.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct NavSettings {
        /// Metres a second.
        pub speed: f32 = 3.5,
        /// Metres a second, each second.
        pub acceleration: f32 = 12.0,
        /// Degrees a second.
        pub turn_speed: f32 = 540.0,
        /// Metres from the goal at which it has arrived.
        pub stopping_distance: f32 = 0.1,
        /// The radius of its body, in metres.
        pub radius: f32 = 0.4,
        /// Whether it turns to face the way it walks.
        pub face_movement: bool = true,
        /// Seconds between plans while it follows something that moves.
        pub repath_interval: f32 = 0.25,
    }
}

/// How the latest order stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum NavStatus {
    /// There is no order.
    #[default]
    Idle,
    /// It waits for a path.
    Pending,
    /// It is on its way.
    Moving,
    /// It got there.
    Arrived,
    /// It is off the mesh, or has come as near as it can to a goal that it cannot reach.
    Failed,
}

/// How an order ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NavEvent {
    /// The agent arrived.
    DestinationReached,
    /// The agent gave up.
    PathFailed,
}

/// Names an order, so that whoever gave it can tell whether it still stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct OrderId(u32);

/// Walks a [`Pose`] to a goal, with its feet on the mesh.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NavAgent {
    /// May be changed at any time.
    pub settings: NavSettings,
    status: NavStatus,
    order: OrderId,
    goal: Vec3,
    within: f32,
    /// The share of its speed that this order asks for.
    pace: f32,
    planned_goal: Vec3,
    planned_on_revision: u64,
    seconds_since_plan: f32,
    path: Path,
    next_corner: usize,
    feet: Option<Location>,
    velocity: Vec3,
}

impl NavAgent {
    /// An agent with no order.
    pub fn new(settings: NavSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Orders it to a point. It arrives `within` that many metres of walking, or its stopping distance if that is
    /// more. A goal that is not finite fails at once.
    pub fn go_to(&mut self, goal: Vec3, within: f32) -> OrderId {
        self.stop();
        if goal.is_finite() {
            (self.status, self.goal, self.within, self.pace) = (NavStatus::Pending, goal, within, 1.0);
        } else {
            self.status = NavStatus::Failed;
        }
        self.order
    }

    /// Makes the present order slower or faster than the agent's speed, by a factor.
    pub fn set_pace(&mut self, factor: f32) {
        self.pace = factor.max(0.0);
    }

    /// Moves the goal of the present order. The path follows at the re-path interval.
    pub fn move_goal(&mut self, goal: Vec3) {
        if goal.is_finite() {
            self.goal = goal;
        }
    }

    /// Ends the present order, whoever gave it.
    pub fn stop(&mut self) {
        self.order.0 = self.order.0.wrapping_add(1);
        self.status = NavStatus::Idle;
        self.path.clear();
    }

    /// The latest order. Giving another, or stopping, changes it.
    pub fn order(&self) -> OrderId {
        self.order
    }

    /// How the latest order stands.
    pub fn status(&self) -> NavStatus {
        self.status
    }

    /// Metres a second on the ground plane.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Where it is going, while it is.
    pub fn destination(&self) -> Option<Vec3> {
        matches!(self.status, NavStatus::Pending | NavStatus::Moving).then_some(self.goal)
    }

    /// Whether its path ends short of the goal.
    pub fn is_path_partial(&self) -> bool {
        self.path.status() == PathStatus::Partial
    }

    /// The corners that are still ahead.
    pub fn remaining_corners(&self) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.path.corners().skip(self.next_corner)
    }

    /// Metres along the path from `position` to its end, as seen from above.
    pub fn remaining_distance(&self, position: Vec3) -> f32 {
        let legs = std::iter::once(position).chain(self.remaining_corners()).zip(self.remaining_corners());
        legs.fold(0.0, |sum, (from, to)| sum + ground(to - from).length())
    }

    /// Plans if it must, and walks for `dt` seconds. With no mesh it walks straight at its goal.
    pub fn update(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        if self.destination().is_none() {
            self.velocity = Vec3::ZERO;
            return None;
        }
        let start = pose.position;
        let outcome = match mesh {
            Some(mesh) => self.walk_mesh(mesh, pose, dt),
            None => self.walk_straight(pose, dt),
        };
        self.velocity = ((pose.position - start) / dt).with_y(0.0).clamp_length_max(self.settings.speed * self.pace);
        self.face_movement(pose, dt);
        self.status = match outcome {
            None => NavStatus::Moving,
            Some(NavEvent::DestinationReached) => NavStatus::Arrived,
            Some(NavEvent::PathFailed) => NavStatus::Failed,
        };
        if outcome.is_some() {
            self.path.clear();
        }
        outcome
    }

    /// Drops any order and moves by hand for `dt` seconds, sliding along walls, as a player does.
    pub fn drive(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, velocity: Vec3, dt: f32) {
        self.stop();
        let goal = pose.position + velocity.with_y(0.0) * dt;
        self.feet = mesh.and_then(|mesh| Some(mesh.slide(&self.find_feet(mesh, pose.position)?, goal)));
        pose.position = self.feet.map_or(goal, |feet| feet.position);
        self.velocity = velocity.with_y(0.0);
        self.face_movement(pose, dt);
    }

    fn face_movement(&self, pose: &mut Pose, dt: f32) {
        if self.settings.face_movement {
            pose.yaw =
                turn_toward(pose.yaw, yaw_of(self.velocity, pose.yaw), self.settings.turn_speed.to_radians() * dt);
        }
    }

    fn find_feet(&self, mesh: &NavMesh, position: Vec3) -> Option<Location> {
        let known = self.feet.filter(|feet| feet.position == position && mesh.holds(feet));
        known.or_else(|| mesh.closest_point(position, DEFAULT_SNAP_RANGE).ok()?)
    }

    /// The distance to walk in this step, and whether that ends the walk.
    fn stride(&self, remaining: f32, stop_at: f32, dt: f32) -> (f32, bool) {
        let NavSettings { speed, acceleration, .. } = self.settings;
        let to_go = (remaining - stop_at).max(0.0);
        let can_still_stop = (2.0 * acceleration * to_go).sqrt();
        let stride = (self.velocity.length() + acceleration * dt).min(speed * self.pace).min(can_still_stop) * dt;
        (stride.min(to_go), to_go - stride <= ROUNDING)
    }

    fn walk_straight(&self, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        let stop_at = self.within.max(self.settings.stopping_distance);
        let (stride, ends) = self.stride(pose.position.distance(self.goal), stop_at, dt);
        pose.position = pose.position.move_towards(self.goal, stride);
        ends.then_some(NavEvent::DestinationReached)
    }

    fn walk_mesh(&mut self, mesh: &NavMesh, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        let Some(mut feet) = self.find_feet(mesh, pose.position) else { return Some(NavEvent::PathFailed) };
        self.seconds_since_plan += dt;
        let stop_at = self.within.max(self.settings.stopping_distance);
        // A moved goal is also planned for just before arriving, so that it never arrives where the goal used to be.
        let is_due = self.seconds_since_plan >= self.settings.repath_interval
            || self.stride(self.remaining_distance(feet.position), stop_at, dt).1;
        let goal_moved = self.goal.distance(self.planned_goal) > GOAL_MOVED;
        let is_stale = self.feet != Some(feet) || self.planned_on_revision != mesh.revision;
        if self.status == NavStatus::Pending || is_stale || (goal_moved && is_due) {
            self.planned_on_revision = mesh.revision;
            mesh.path_from(feet, self.goal, DEFAULT_SNAP_RANGE, &mut self.path);
            (self.planned_goal, self.seconds_since_plan, self.next_corner) = (self.goal, 0.0, 1);
        }

        let stop_at = if self.is_path_partial() { 0.0 } else { stop_at };
        let (mut stride, ends) = self.stride(self.remaining_distance(feet.position), stop_at, dt);
        while let Some(corner) = self.path.points.get(self.next_corner) {
            let leg = (corner.position - feet.position).with_y(0.0);
            if leg.length() > stride {
                feet = mesh.slide(&feet, feet.position + leg * (stride / leg.length()));
                break;
            }
            (feet, stride, self.next_corner) = (*corner, stride - leg.length(), self.next_corner + 1);
        }
        (self.feet, pose.position) = (Some(feet), feet.position);

        let is_near_enough = !self.is_path_partial() || feet.position.distance(self.goal) <= self.within;
        ends.then_some(if is_near_enough { NavEvent::DestinationReached } else { NavEvent::PathFailed })
    }
}
