//! What spreads through a dense crowd from agent to agent: pushes, and the habit of keeping right.

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::{Avoidance, Four, Motion, Neighbor, TOUCH_DISTANCE, Vectors};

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

impl Avoidance<'_> {
    /// Updates the push and the right bias from the neighbors. `top_speed` limits the push.
    #[inline(always)]
    pub fn update_pressure(&self, CrowdPressure { pushed, right_bias, .. }: &mut CrowdPressure, top_speed: f32) {
        let push_from = |other: Neighbor| {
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
        let neighbors = &self.neighbors;
        let touching = neighbors.within(TOUCH_DISTANCE);
        let strongest = neighbors.greatest(|four| {
            Vec4::select(four.distance.cmplt(TOUCH_DISTANCE * four.radii), four.push.length_squared(), Vec4::ZERO)
        });
        let pushers = touching & neighbors.pick(|four| four.push.dot(four.direction).cmplt(Vec4::ZERO).bitmask());
        let total = neighbors.picked(pushers).filter(|other| !is_joining(other)).map(push_from).sum::<Vec2>();
        let limit = (MAX_PUSH_TRANSFER * strongest.sqrt()).min(3.0 * top_speed);
        let mut wanted = (total * PUSH_TRANSFER).clamp_length_max(limit);
        if self.own.motion != Motion::Walking {
            // Two that are each clear of an agent's lane may still pinch it between them.
            for other in neighbors.picked(touching).filter(|other| other.body.is_urgent && !is_joining(other)) {
                wanted -= other.direction * (top_speed / 2.0);
            }
        }
        *pushed = pushed.lerp(wanted, (self.dt / PUSH_TIME).min(1.0));
        if pushed.length_squared() < 1e-4 {
            *pushed = Vec2::ZERO;
        }

        let heading = self.preferred_velocity.normalize_or_zero();
        let headings = Vectors::splat(heading);
        let is_oncoming = |four: &Four| four.preferred_velocity.dot(headings).cmplt(Vec4::ZERO);
        let in_the_way = neighbors.pick(|four| {
            let is_in_line = (four.direction.perp_dot(headings) * four.distance).abs().cmplt(four.radii);
            (is_oncoming(four) & is_in_line & four.direction.dot(headings).cmpgt(Vec4::ZERO)).bitmask()
        });
        let inherited = neighbors.greatest(|four| {
            let leads = !is_oncoming(four) & four.direction.dot(headings).cmpgt(Vec4::splat(0.3));
            Vec4::select(leads, four.right_bias * RIGHT_BIAS_TRANSFER, Vec4::ZERO)
        });
        let mut oncoming = 0.0;
        for other in neighbors.picked(in_the_way & neighbors.avoiding) {
            let nearness = other.radii / other.distance.max(other.radii);
            oncoming += 2.0 * self.responsibility(other.body) * other.direction.dot(heading) * nearness;
        }
        *right_bias = (oncoming * MAX_RIGHT_BIAS).max(inherited).min(MAX_RIGHT_BIAS);
    }
}
