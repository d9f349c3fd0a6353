//! Where an agent stands and how fast it walks while it queues for a bottleneck.

use glam::Vec2;
use prowl_base::math::ground;

use super::footing::Footing;
use super::queueing::WAITING_DISTANCE;
use super::{NavAgent, Wait, WaitReason};
use crate::Crowd;
use crate::avoid::{Avoidance, Motion, Neighbor};
use crate::traffic::{LANE_WIDTH, RefusalReason, Verdict};

// Lengths are in agent radii.

/// The distance between agents in a queue, from center to center.
const SPACING: f32 = 2.3;
/// In single file, an agent stops this far behind the one ahead, and keeps this many seconds of its speed beyond that.
const LEAST_LEAD: f32 = 1.4;
const HEADWAY_IN_FILE: f32 = 0.15;
/// Those who wait leave an aisle this long in front of the mouth.
const AISLE_LENGTH: f32 = 20.0;

/// The fraction of its speed at which an agent steps aside, and the seconds in which it covers the last of the way.
pub(super) const SIDESTEP_PACE: f32 = 0.7;
const SIDESTEP_TIME: f32 = 0.15;

/// What the queue allows an agent to do in this step.
#[derive(Clone, Copy)]
pub(super) struct QueueLimit {
    pub speed: f32,
    /// The velocity with which the agent must get away from the mouth.
    pub retreat: Vec2,
    pub cause: Wait,
}

impl NavAgent {
    /// How the turn, the agent ahead in the queue and any others in front limit the agent.
    pub(super) fn queue_limit(
        &self,
        verdict: Verdict,
        crowd: &Crowd,
        avoidance: &Avoidance,
        heading: Vec2,
        dt: f32,
    ) -> Option<QueueLimit> {
        let bottleneck = self.queueing.bottleneck()?;
        let own = avoidance.own();
        let to_entry = self.queueing.left - bottleneck.entry_left;
        let to_line = to_entry - WAITING_DISTANCE * own.radius;
        let outward = (own.at - ground(bottleneck.entry)).normalize_or(-heading);
        let retreat = |meters: f32| outward * sidestep_speed(meters, self.settings.speed);
        let mut limit = None;
        if let Some(refusal) = verdict.refusal {
            let reason = match refusal.reason {
                RefusalReason::Oncoming | RefusalReason::Reserved => WaitReason::Oncoming,
                RefusalReason::NoRoom | RefusalReason::Deference => WaitReason::Queue,
            };
            let is_too_near = to_entry > 0.0 && to_line < -0.5 * own.radius;
            limit = Some(QueueLimit {
                speed: self.following_speed(to_line, 0.0, dt),
                retreat: if is_too_near { retreat(-to_line) } else { Vec2::ZERO },
                cause: Wait::new(refusal.agent, reason),
            });
        } else if let Some(other) = verdict.ahead
            && to_entry > 0.0
        {
            let ahead = &crowd.bodies[other as usize];
            let lanes = if verdict.is_shared {
                (bottleneck.mouth_width / (2.0 * LANE_WIDTH * own.radius) + 0.5).floor().max(1.0)
            } else {
                1.0
            };
            // An agent that is inside may have planned again, and then measures from where it stood.
            let lead = if ahead.to_entry <= 0.0 {
                (own.to_entry - ahead.to_entry).max(own.at.distance(ahead.at))
            } else {
                own.to_entry - ahead.to_entry
            };
            let gap = lead - SPACING * own.radius.midpoint(ahead.radius) / lanes;
            let ahead_speed = if ahead.motion == Motion::Walking { ahead.velocity.length() } else { 0.0 };
            // Two that reach the mouth together would wedge each other.
            let is_wedging = to_line < -own.radius && gap < -0.5 * own.radius && ahead_speed < 0.3 * self.top_speed();
            // The agent ahead has no place in the line of approach once it is on a link.
            if ahead.motion != Motion::OnLink {
                limit = Some(QueueLimit {
                    speed: self.following_speed(to_line, 0.0, dt).max(self.following_speed(gap, ahead_speed, dt)),
                    retreat: if is_wedging { retreat(-gap) } else { Vec2::ZERO },
                    cause: Wait::new(other, WaitReason::Queue),
                });
            }
        }
        let neighbors = avoidance.neighbors();
        for other in neighbors.picked(neighbors.ahead).filter(|other| other.body.is_in_line_with(own)) {
            let speed = if own.is_in_file && other.body.is_in_file {
                speed_in_file(&other, heading)
            } else {
                self.speed_behind(&other, heading, dt)
            };
            let Some(speed) = speed else { continue };
            let limit = limit.get_or_insert(QueueLimit {
                speed,
                retreat: Vec2::ZERO,
                cause: Wait::new(other.number, WaitReason::Queue),
            });
            if speed < limit.speed {
                limit.speed = speed;
                if verdict.refusal.is_none() {
                    limit.cause = Wait::new(other.number, WaitReason::Queue);
                }
            }
        }
        limit
    }

    /// The speed at which the agent keeps its distance behind another. `None` if the other is not in front.
    pub(super) fn speed_behind(&self, other: &Neighbor, heading: Vec2, dt: f32) -> Option<f32> {
        let along = other.direction.dot(heading) * other.distance;
        let beside = other.direction.perp_dot(heading) * other.distance;
        if along <= 0.0 || beside.abs() >= other.radii || other.body.motion == Motion::OnLink {
            return None;
        }
        let spacing = SPACING * other.radii / 2.0;
        let gap = along - (spacing * spacing - beside * beside).sqrt();
        Some(self.following_speed(gap, other.body.velocity.dot(heading).max(0.0), dt))
    }

    /// The speed from which the agent can still brake within `gap` meters to the speed of what is ahead.
    pub(super) fn following_speed(&self, gap: f32, speed_ahead: f32, dt: f32) -> f32 {
        if gap < 0.0 {
            return (speed_ahead + gap / 0.1).max(0.0);
        }
        (speed_ahead * speed_ahead + 2.0 * self.settings.acceleration * gap).sqrt().min(speed_ahead + gap / dt)
    }

    /// Changes the velocity of a waiting agent so that it leaves an aisle for those who come out of the mouth.
    pub(super) fn keep_aisle_clear(&self, footing: Footing, velocity: Vec2) -> Vec2 {
        let Some(bottleneck) = self.queueing.bottleneck() else { return velocity };
        let radius = self.settings.radius;
        let right = bottleneck.inward.perp();
        let here = ground(footing.position());
        let offset = here - ground(bottleneck.entry);
        let before = -offset.dot(bottleneck.inward);
        // In a place with several lanes, the others come out of its left half.
        let half = if self.queueing.is_at_wide_place { bottleneck.mouth_width / 2.0 } else { 0.0 };
        let shift = if self.queueing.is_at_wide_place { (half + LANE_WIDTH * radius / 2.0) / 2.0 } else { 0.0 };
        let beside = offset.dot(right) + shift;
        let width =
            if self.queueing.is_at_wide_place { shift + LANE_WIDTH * radius / 2.0 } else { LANE_WIDTH * radius };
        let is_outside = self.queueing.left > bottleneck.entry_left;
        if !is_outside || !(radius..AISLE_LENGTH * radius).contains(&before) || beside.abs() > width + radius {
            return velocity;
        }
        let forbidden = self.route.barriers();
        let Some(middle) = footing.reach(here - right * beside, forbidden) else { return velocity };
        if !middle.sees(bottleneck.entry, self.path_barriers()) {
            return velocity;
        }
        // Where only one side can be left free, all keep to the right.
        let room_on_left = middle.room(-right, width, forbidden);
        let room_on_right = middle.room(right, width, forbidden);
        let is_left =
            room_on_left > 0.99 * width && beside < -shift - 0.1 * radius || room_on_left > room_on_right + radius;
        let (outward, room, so_far) =
            if is_left { (-right, room_on_left, -beside) } else { (right, room_on_right, beside) };
        with_sidestep(velocity, outward, room - so_far, self.settings.speed)
    }
}

/// The speed at which an agent follows another in single file. It does not draw level with the other where it could,
/// because two abreast would wedge each other at the next jamb.
pub(super) fn speed_in_file(other: &Neighbor, heading: Vec2) -> Option<f32> {
    if other.direction.dot(heading) < -0.3 || other.body.motion == Motion::OnLink || other.distance > 2.0 * other.radii
    {
        return None;
    }
    let along = other.distance * other.direction.dot((heading + other.body.heading).try_normalize()?);
    // On a bend, the way between them is longer than the line.
    let way = along * (1.0 + 0.3 * (1.0 - heading.dot(other.body.heading)));
    Some((way - LEAST_LEAD * other.radii / 2.0).max(0.0) / HEADWAY_IN_FILE)
}

/// The speed at which an agent covers a few meters to the side or backward, and stops there.
fn sidestep_speed(meters: f32, top_speed: f32) -> f32 {
    (meters / SIDESTEP_TIME).min(SIDESTEP_PACE * top_speed)
}

/// Adds to a velocity whatever it lacks to take the agent `meters` in a direction. If `meters` is negative, the agent
/// has that much to spare, and is only kept from using more.
pub(super) fn with_sidestep(velocity: Vec2, direction: Vec2, meters: f32, top_speed: f32) -> Vec2 {
    velocity + direction * (sidestep_speed(meters, top_speed) - velocity.dot(direction)).max(0.0)
}
