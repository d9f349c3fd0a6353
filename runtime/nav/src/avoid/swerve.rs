//! How an agent turns aside from the neighbors that it would meet soon.

use glam::{Vec2, Vec4};

use super::{Avoidance, Four, Neighbor, TIME_HORIZON, Vectors};

// These were fitted together, for headway and smoothness among 1,000 crossing agents, 200 on a circle and 100 at a door.

/// An agent swerves as fast as it closes in on a neighbor when they would touch in this many seconds.
const URGENT_TIME: f32 = 0.4;
/// The sharpest swerve, as a multiple of the agent's speed.
const MAX_SWERVE: f32 = 2.3;
/// How much of the preferred velocity goes into predicting collisions. The rest is the actual velocity.
const INTENT: f32 = 0.35;
/// Moving agents drift apart within this multiple of the sum of their radii.
const PERSONAL_SPACE: f32 = 1.2;
/// How much more an agent swerves if the other does not.
const SWERVE_ALONE: f32 = 1.5;

impl Avoidance<'_> {
    #[inline]
    pub(super) fn wanted_swerve(&self, speed: f32, distance_left: f32) -> Vec2 {
        let horizon = (distance_left / speed).min(TIME_HORIZON.max(2.0 * self.dt));
        let velocity = self.own.velocity.lerp(self.preferred_velocity, INTENT);
        let mut swerve = Vec2::ZERO;
        let neighbors = &self.neighbors;
        let too_near = neighbors.within(PERSONAL_SPACE) & neighbors.avoiding & !neighbors.behind;
        let on_course = neighbors.pick(|four| would_collide(four, velocity)) & !neighbors.behind;
        let share = |other: &Neighbor| {
            if other.body.weight.is_some() && !other.is_ahead {
                2.0 * self.responsibility(other.body)
            } else {
                SWERVE_ALONE
            }
        };
        for other in neighbors.picked(too_near) {
            let intrusion = PERSONAL_SPACE - other.distance / other.radii;
            swerve -= other.direction * (share(&other) * intrusion * speed.min(distance_left / TIME_HORIZON));
        }
        for other in neighbors.picked(on_course) {
            let Encounter { offset, relative, approach, radii, discriminant } = Encounter::new(&other, velocity);
            let root = discriminant.sqrt();
            let time_to_collision = (approach - root) / relative.length_squared();
            // Two that meet exactly head on both go right.
            let right = relative.normalize().perp();
            let side = (0.05 * radii - right.dot(offset)).signum();
            let closing_speed = root / radii;
            let urgency = if time_to_collision > horizon { 0.0 } else { URGENT_TIME / (time_to_collision + 0.02) };
            swerve += right * (side * share(&other) * closing_speed * urgency);
        }
        swerve.clamp_length_max(MAX_SWERVE * speed)
    }
}

/// How an agent and a neighbor would pass each other if both kept their velocities.
struct Encounter {
    offset: Vec2,
    relative: Vec2,
    approach: f32,
    radii: f32,
    /// Of the quadratic equation for the time at which they touch.
    discriminant: f32,
}

impl Encounter {
    #[inline]
    fn new(other: &Neighbor, velocity: Vec2) -> Self {
        let offset = other.direction * other.distance;
        let relative = velocity - other.body.velocity;
        let approach = offset.dot(relative);
        let radii = other.radii.min(0.99 * other.distance);
        let discriminant =
            approach * approach - relative.length_squared() * (other.distance * other.distance - radii * radii);
        Self { offset, relative, approach, radii, discriminant }
    }
}

/// One bit for each [`Encounter`] that is a collision.
#[inline(always)]
fn would_collide(four: &Four, velocity: Vec2) -> u32 {
    let relative = Vectors::splat(velocity).minus(four.velocity);
    let approach = four.direction.times(four.distance).dot(relative);
    let radii = four.radii.min(0.99 * four.distance);
    let discriminant =
        approach * approach - relative.length_squared() * (four.distance * four.distance - radii * radii);
    (approach.cmpgt(Vec4::ZERO) & discriminant.cmpgt(Vec4::ZERO)).bitmask()
}
