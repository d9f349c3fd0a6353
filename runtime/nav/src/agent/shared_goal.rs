//! Agents that have the same goal. The nearest takes it, and the others come to rest around it.

use glam::Vec3;
use prowl_base::math::ground;

use super::NavAgent;
use super::footing::Footing;
use crate::Crowd;
use crate::avoid::{Avoidance, Motion, Neighbor};

/// An agent stops at this multiple of the sum of the radii from the agent that has its goal.
const RESTING_DISTANCE: f32 = 1.05;
/// It joins a resting group when it is within this multiple of the sum of the radii from a member.
const JOINING_DISTANCE: f32 = 1.2;
/// A loosely packed disk holds this many agents for each squared agent radius of its own squared radius.
const PACKING: f32 = 0.45;

impl NavAgent {
    /// The meters that the agent can still walk before it is as near to a shared goal as it will get.
    #[inline]
    pub(super) fn distance_to_rest(&self, footing: Footing, crowd: &Crowd, avoidance: &Avoidance) -> f32 {
        let end = self.end_of_way();
        let to_end = self.queueing.left;
        let own = avoidance.own();
        if avoidance.neighbors().is_empty() || self.route.has_link_ahead() {
            return f32::MAX;
        }
        let was_resting = self.rests_at.is_some_and(|goal| goal.distance(end) < own.radius);
        let mut distance = f32::MAX;
        let mut touches_group = false;
        for other in avoidance.neighbors() {
            let body = other.body;
            let has_same_goal = body.goal.is_some_and(|goal| goal.distance_squared(end) < own.radius * own.radius);
            let resting_distance = RESTING_DISTANCE * other.radii;
            if body.motion == Motion::Walking && has_same_goal && other.is_ahead {
                distance = distance.min(to_end - resting_distance);
            }
            if body.motion != Motion::Standing {
                continue;
            }
            let from_goal = body.feet().distance(end);
            // One that stands a little off the goal is first asked to step aside.
            if from_goal < body.radius || (from_goal < other.radii && self.stuck_detector.has_retried()) {
                let to_touch = (other.distance - resting_distance).max(to_end - resting_distance - from_goal);
                distance = distance.min(if was_resting { to_touch - own.radius } else { to_touch });
            } else if has_same_goal && from_goal < to_end && self.is_beside(footing, other, was_resting) {
                touches_group = true;
            }
        }
        if touches_group && (was_resting || self.is_group_full(crowd, avoidance, end, to_end)) { 0.0 } else { distance }
    }

    fn is_beside(&self, footing: Footing, other: &Neighbor, was_resting: bool) -> bool {
        (was_resting || other.distance < JOINING_DISTANCE * other.radii)
            && footing.sees(other.body.feet(), self.route.forbidden)
    }

    /// Whether so many rest between the agent and the goal that it is not worth walking around them.
    fn is_group_full(&self, crowd: &Crowd, avoidance: &Avoidance, end: Vec3, to_end: f32) -> bool {
        // Counting a large group is expensive.
        if !self.courtesy.seniority.is_multiple_of(4) {
            return false;
        }
        let radius = avoidance.own().radius;
        let mut resting = 0.0;
        crowd.grid.for_each_within(ground(end), to_end, |number| {
            let body = &crowd.bodies[number as usize];
            if body.motion == Motion::Standing && body.goal.is_some_and(|goal| goal.distance(end) < radius) {
                resting += 1.0;
            }
        });
        if self.stuck_detector.is_blocked() || self.stuck_detector.is_impatient() {
            // In a passage, the group is a single line.
            return resting >= (to_end - self.within) / (3.0 * radius);
        }
        let outer = to_end / radius - 1.0;
        let hollow = (self.within / radius - 1.0).max(0.0);
        resting >= PACKING * (outer * outer - hollow * hollow)
    }
}
