//! The orders that a game gives an agent.

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, Random, from_ground, ground};
use serde::{Deserialize, Serialize};

use super::footing::Trap;
use super::intent::{Intent, SAME_GOAL_DISTANCE};
use super::stuck_detector::StuckDetector;
use super::{NavAgent, NavStatus};
use crate::{DEFAULT_SNAP_RANGE, NavMesh};

/// A repeated order counts for this many seconds after the agent has arrived.
const INSISTING_TIME: f32 = 1.0;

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

impl NavAgent {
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
        // Nor may its long search begin again each time.
        let is_repeated = std::mem::discriminant(&intent) == std::mem::discriminant(&self.intent)
            && matches!(intent, Intent::Reach | Intent::Follow)
            && goal.distance(self.goal) < SAME_GOAL_DISTANCE;
        let search = if is_repeated { self.search.take() } else { None };
        let velocities = [self.preferred_velocity, ground(self.desired)];
        self.stop();
        if goal.is_finite() && within.is_finite() {
            self.intent = intent;
            self.goal = goal;
            self.within = within;
            self.pace = 1.0;
            self.crowd_slot.waited = waited;
            self.search = search;
            self.start_moving();
            if !self.is_ordered_away()
                && let Some(rest) = &mut self.rest
            {
                rest.insists_for = INSISTING_TIME;
            }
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

    pub(super) fn start_moving(&mut self) {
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

    pub(super) fn halt(&mut self, status: NavStatus) {
        self.status = status;
        self.gait.keeping_pace_for = None;
        self.crowd_slot.waited = None;
        self.search = None;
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
            *self = Self { mover: self.mover, keys: self.keys, order: self.order, ..Self::new(settings) };
            self.stop();
        }
    }
}
