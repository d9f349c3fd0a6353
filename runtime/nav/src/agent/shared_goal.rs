//! Agents that have the same goal. The nearest takes it, and the others come to rest around it.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::NavAgent;
use super::footing::Footing;
use super::gathering::Approach;
use crate::Crowd;
use crate::avoid::{Avoidance, MIN_SEPARATION, Motion, Neighbor};

/// An agent stops at this multiple of the sum of the radii from the agent that has its goal.
const RESTING_DISTANCE: f32 = 1.05;
/// It joins a resting group when it is within this multiple of the sum of the radii from a member.
const JOINING_DISTANCE: f32 = 1.2;
/// A loosely packed disk holds this many agents for each squared agent radius of its own squared radius.
const PACKING: f32 = 0.45;

/// Counting a large group is expensive, so an agent does it only once in this many frames.
pub(super) const COUNT_INTERVAL: u32 = 4;

/// Nobody rests within this many radii after a narrow place, because that would shut the others out.
const DOORWAY: f32 = 4.0;

/// What an agent remembers from its arrival until it walks again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Rest {
    /// The end of the last path.
    pub goal: Vec3,
    pub closes_doorway: bool,
    /// The seconds for which the agent still counts as ordered to stay, because the order was repeated.
    pub insists_for: f32,
}

impl NavAgent {
    /// Whether the agent's path ends where its last one did, and it has not walked since.
    pub(super) fn has_rested_at_goal(&self) -> bool {
        self.rest.is_some_and(|rest| rest.goal.distance(self.end_of_way()) < self.settings.radius)
    }

    /// Whether the agent would close a narrow place by resting here, or would be shut out by it.
    pub(super) fn is_at_doorway(&self, here: Vec3) -> bool {
        let radius = self.settings.radius;
        let is_before = self.queueing.to_exit().is_some() && !self.queueing.ends_inside(radius);
        is_before || self.is_just_after_door(ground(here))
    }

    pub(super) fn is_just_after_door(&self, point: Vec2) -> bool {
        self.queueing.last_exit.is_some_and(|exit| exit.distance(point) < DOORWAY * self.settings.radius)
    }

    /// The meters that the agent can still walk before it is as near to a shared goal as it will get.
    #[inline]
    pub(super) fn distance_to_rest(&self, footing: Footing, crowd: &Crowd, avoidance: &Avoidance) -> f32 {
        let end = self.end_of_way();
        let to_end = self.queueing.left;
        let own = avoidance.own();
        if (avoidance.neighbors().is_empty() && self.rest.is_none()) || self.route.has_link_ahead() {
            return f32::MAX;
        }
        // Two that would have to change places at the end of a dead end stay as they are.
        if self.queueing.has_claimed_way_out() && self.queueing.ends_inside(own.radius) && to_end < 4.0 * own.radius {
            return 0.0;
        }
        let approach = self.right_of_way.gathering.approach;
        if matches!(approach, Approach::Around { .. }) {
            return f32::MAX;
        }
        let is_at_edge = matches!(approach, Approach::Straight { edge } if to_end < edge + 2.0 * own.radius);
        let was_resting = self.has_rested_at_goal();
        let is_nearer = |other: &Neighbor| (other.body.to_goal, other.number) < (own.to_goal, self.crowd_slot.number);
        let has_waited_for_room =
            self.stuck_detector.is_desperate() || (self.stuck_detector.is_impatient() && self.queueing.is_inside());
        let mut distance = f32::MAX;
        let mut touches_group = false;
        let mut is_room_full = approach == Approach::NoRoom;
        let neighbors = avoidance.neighbors();
        for other in neighbors.picked(neighbors.halted | neighbors.with_goal_near(end)) {
            let body = other.body;
            let between_goals = body.goal.map_or(f32::MAX, |goal| goal.distance(end));
            let has_same_goal = between_goals < own.radius;
            let resting_distance = RESTING_DISTANCE * other.radii;
            // Goals that are too near each other for two bodies are shared as well.
            if between_goals < MIN_SEPARATION * other.radii && body.motion == Motion::Walking && is_nearer(&other) {
                distance = distance.min(to_end - resting_distance + between_goals);
            }
            // One that has backed out of this agent's way as far as it can has the goal too.
            let is_cornered = body.place.is_some() && has_waited_for_room;
            if !(body.is_at_rest() && (has_same_goal || body.motion == Motion::Standing)) && !is_cornered {
                continue;
            }
            let from_goal = body.feet().distance(end);
            // One that stands a little off the goal is first asked to step aside.
            if (from_goal < body.radius && body.motion == Motion::Standing)
                || (from_goal < other.radii && (self.stuck_detector.has_retried() || is_cornered))
            {
                let to_touch = (other.distance - resting_distance).max(to_end - resting_distance - from_goal);
                distance = distance.min(if was_resting { to_touch - own.radius } else { to_touch });
            } else if has_same_goal && from_goal < to_end && self.is_beside(footing, &other, was_resting) {
                touches_group = true;
                is_room_full |= body.closes_doorway;
            }
        }
        let is_at_doorway = !was_resting && (touches_group || distance < f32::MAX) && self.is_at_doorway(own.feet());
        if is_at_doorway && !is_room_full && !is_at_edge && !self.stuck_detector.has_asked_in_vain() {
            return f32::MAX;
        }
        let is_blocked = self.queueing.is_inside() || self.stuck_detector.is_impeded();
        let is_at_rest = if was_resting {
            touches_group
                || self.resting_within(crowd, end, to_end)
                    >= self.disk_of_agents(to_end).min(4.0 * self.line_of_agents(to_end)).max(2.0)
        } else if touches_group && (is_room_full || is_at_edge) {
            true
        } else if !touches_group || !self.right_of_way.seniority.is_multiple_of(COUNT_INTERVAL) {
            false
        } else {
            let has_no_way_around = self.queueing.is_near_walls() || self.stuck_detector.is_impatient();
            let enough = match (is_blocked, has_no_way_around) {
                (false, _) => self.disk_of_agents(to_end),
                (true, false) => self.disk_of_agents(to_end) / 2.0,
                (true, true) => self.line_of_agents(to_end),
            };
            self.resting_within(crowd, end, to_end) >= enough
        };
        if is_at_rest { 0.0 } else { distance }
    }

    fn is_beside(&self, footing: Footing, other: &Neighbor, was_resting: bool) -> bool {
        (was_resting || other.distance < JOINING_DISTANCE * other.radii)
            && footing.sees(other.body.feet(), self.route.barriers())
    }

    /// How many rest at the agent's goal, nearer to it than the agent is.
    fn resting_within(&self, crowd: &Crowd, end: Vec3, to_end: f32) -> f32 {
        let mut resting = 0.0;
        crowd.bodies.for_each_within(ground(end), to_end, |body| {
            let has_same_goal = body.goal.is_some_and(|goal| goal.distance(end) < self.settings.radius);
            if body.number != self.crowd_slot.number && body.is_at_rest() && has_same_goal {
                resting += 1.0;
            }
        });
        resting
    }

    /// How many fill the way to the goal in a passage.
    fn line_of_agents(&self, to_end: f32) -> f32 {
        (to_end - self.within) / (3.0 * self.settings.radius)
    }

    /// How many fill it on open floor, so that it is not worth walking around them.
    fn disk_of_agents(&self, to_end: f32) -> f32 {
        let outer = to_end / self.settings.radius - 1.0;
        let hollow = (self.within / self.settings.radius - 1.0).max(0.0);
        PACKING * (outer * outer - hollow * hollow)
    }
}
