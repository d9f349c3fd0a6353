//! What spreads through a dense crowd from agent to agent: pushes, and the habit of keeping right.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Avoidance, Motion, Neighbor, Picked, TOUCH_DISTANCE};

/// The fraction of a push that an agent passes on.
const PUSH_TRANSFER: f32 = 0.5;
/// An agent passes on at most this fraction of the strongest push on it, so that pushes die out in a ring of
/// agents.
const MAX_PUSH_TRANSFER: f32 = 0.75;
/// How far a push moves an agent sideways, for each meter that it moves the agent away.
const SIDEWAYS_PUSH: f32 = 0.3;
/// Seconds over which pushes are averaged.
const PUSH_TIME: f32 = 0.15;

/// The right bias of an agent that is face to face with another.
const MAX_RIGHT_BIAS: f32 = 1.1;
/// The fraction of an agent's right bias that the agent behind it copies, so that a queue moves over together.
const RIGHT_BIAS_TRANSFER: f32 = 0.93;

/// The recent effect of a dense crowd on an agent. It spreads from agent to agent.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CrowdPressure {
    /// How other agents push this one, in meters per second.
    pub pushed: Vec2,
    /// The right bias: the tangent of the angle by which the agent turns right if oncoming agents block it.
    #[serde(rename = "lean")]
    pub right_bias: f32,
    /// What the agent adds to its preferred velocity to get around others.
    #[serde(default)]
    pub swerve: Vec2,
}

impl CrowdPressure {
    /// The velocity with which a standing agent gives in to pushes. It ignores light ones.
    pub fn velocity(&self, top_speed: f32) -> Vec2 {
        let velocity = (self.pushed / 2.0).clamp_length_max(top_speed / 2.0);
        if velocity.length() > 0.1 { velocity } else { Vec2::ZERO }
    }
}

impl<'a> Avoidance<'a> {
    fn touching(&self) -> impl Iterator<Item = &Neighbor<'a>> {
        self.neighbors.iter().filter(|other| other.distance < TOUCH_DISTANCE * other.radii)
    }

    /// Updates the push and the right bias from the neighbors. `top_speed` limits the push.
    pub fn update_pressure(&self, CrowdPressure { pushed, right_bias, .. }: &mut CrowdPressure, top_speed: f32) {
        let push_from = |other: &Neighbor| {
            let push = other.body.push;
            // Push sideways as well as away, so that the agent is not driven along in front of the pusher.
            let aside = push.perp().normalize_or_zero() * -push.perp_dot(other.direction).signum();
            (SIDEWAYS_PUSH * aside - other.direction)
                * (-push.dot(other.direction)).max(0.0)
                * 2.0
                * self.responsibility(other.body)
        };
        // One that is coming to this agent, or to the same goal, has no reason to get past.
        let is_joining = |other: &Neighbor| {
            let is_its_goal = other.body.goal.is_some_and(|goal| goal.distance(self.own.feet()) < self.own.radius);
            self.own.motion == Motion::Standing && (is_its_goal || other.body.has_goal_of(self.own))
        };
        let mut strongest = 0.0f32;
        let mut pushers = Picked::default();
        for (index, other) in self.neighbors.iter().enumerate() {
            let is_touching = other.distance < TOUCH_DISTANCE * other.radii;
            strongest = strongest.max(if is_touching { other.body.push.length_squared() } else { 0.0 });
            pushers.add(index, is_touching & (other.body.push.dot(other.direction) < 0.0));
        }
        let pushers = pushers.map(|index| &self.neighbors[index]).filter(|other| !is_joining(other));
        let total = pushers.map(push_from).sum::<Vec2>();
        let limit = (MAX_PUSH_TRANSFER * strongest.sqrt()).min(3.0 * top_speed);
        let mut wanted = (total * PUSH_TRANSFER).clamp_length_max(limit);
        if self.own.motion != Motion::Walking {
            // Two that are each clear of an agent's lane may still pinch it between them.
            for other in self.touching().filter(|other| other.body.is_urgent && !is_joining(other)) {
                wanted -= other.direction * (top_speed / 2.0);
            }
        }
        *pushed = pushed.lerp(wanted, (self.dt / PUSH_TIME).min(1.0));
        if pushed.length_squared() < 1e-4 {
            *pushed = Vec2::ZERO;
        }

        let heading = self.preferred_velocity.normalize_or_zero();
        let mut in_the_way = Picked::default();
        let mut inherited = 0.0f32;
        for (index, other) in self.neighbors.iter().enumerate() {
            let is_avoiding = other.body.weight.is_some();
            let ahead = other.direction.dot(heading);
            let is_oncoming = other.body.preferred_velocity.dot(heading) < 0.0;
            let is_in_line = (other.direction.perp_dot(heading) * other.distance).abs() < other.radii;
            in_the_way.add(index, is_avoiding & is_oncoming & is_in_line & (ahead > 0.0));
            let leads = is_avoiding & !is_oncoming & (ahead > 0.3);
            inherited = inherited.max(other.body.right_bias * RIGHT_BIAS_TRANSFER * f32::from(leads));
        }
        let mut oncoming = 0.0;
        for other in in_the_way.map(|index| &self.neighbors[index]) {
            let nearness = other.radii / other.distance.max(other.radii);
            oncoming += 2.0 * self.responsibility(other.body) * other.direction.dot(heading) * nearness;
        }
        *right_bias = (oncoming * MAX_RIGHT_BIAS).max(inherited).min(MAX_RIGHT_BIAS);
    }
}
