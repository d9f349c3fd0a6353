//! Moves the entities that fly or swim.
//!
//! The nav agent still keeps the order, and tells when it has ended. It has no navmesh, so it heads straight for the goal.
//! This file turns that into a velocity that respects the acceleration, goes around what is near, and stops at walls.

use std::f32::consts::{FRAC_PI_4, FRAC_PI_6};

use glam::Vec3;
use prowl_base::math::{turn_toward, yaw_of};
use prowl_nav::{Mover, NavAgent};

use super::orders::update_tracked_goal;
use crate::logic::Clock;
use crate::sim::{Body, EventKind, View};

/// In meters. Even an entity with no radius keeps this far from walls, so that rounding never puts it behind one.
const MIN_RADIUS: f32 = 0.02;
/// In meters, beyond the distance that the entity needs to stop.
const LOOK_AHEAD: f32 = 1.5;
/// How much a way around is favored for continuing the present course. Without this, an entity would dither before a wall.
const PERSISTENCE: f32 = 1.2;

/// One tick of movement, for an entity that flies.
pub(super) fn fly(body: &mut Body, view: &View, clock: Clock) {
    update_tracked_goal(body, view);
    let dt = 1.0 / clock.rate as f32;
    let (Some(nav), Some(velocity)) = (&mut body.nav, &mut body.flight) else { return };
    let radius = nav.settings.radius.max(MIN_RADIUS);
    let feet = nav.feet_of(&body.pose);
    let sphere = Sphere { center: feet + Vec3::Y * radius, radius, view };
    if body.driven.is_some() {
        nav.stop();
    }
    let mut pilot = body.pose;
    body.outbox.extend(nav.update(None, &mut pilot, dt).map(EventKind::Nav));
    if nav.mover == Mover::Game {
        *velocity = nav.velocity();
    } else {
        let wanted = match body.driven {
            Some(driven) => driven.clamp_length_max(nav.settings.speed),
            None => wanted_velocity(nav, &sphere, (pilot.position - body.pose.position) / dt, *velocity),
        };
        let step = sphere.slide(velocity.move_towards(wanted, nav.settings.acceleration * dt) * dt);
        *velocity = step / dt;
        body.pose.position += step;
    }

    let looks_at = body.turning_to.as_ref().or(body.focus.as_ref()).and_then(|wanted| view.position_of(wanted));
    let direction = match looks_at {
        Some(point) => point - body.pose.position,
        // The level part of a steep climb is mostly noise.
        None if nav.settings.face_movement && velocity.with_y(0.0).length() > 0.1 * velocity.length() => *velocity,
        None => return,
    };
    let yaw = body.pose.yaw;
    body.pose.yaw = turn_toward(yaw, yaw_of(direction, yaw), nav.settings.turn_speed.to_radians() * dt);
}

/// `straight` is the velocity with which the nav agent heads for its goal.
fn wanted_velocity(nav: &NavAgent, sphere: &Sphere, straight: Vec3, velocity: Vec3) -> Vec3 {
    let Some(goal) = nav.destination() else { return straight };
    let to_goal = goal + Vec3::Y * sphere.radius - sphere.center;
    let Some(heading) = to_goal.try_normalize() else { return straight };
    let acceleration = nav.settings.acceleration;
    // The nav agent keeps only the level part of its speed when it plans again, so alone it would climb too slowly.
    let can_stop_from = (2.0 * acceleration * (to_goal.length() - nav.arrival_distance()).max(0.0)).sqrt();
    let speed = straight.length().max(can_stop_from.min(nav.top_speed()));
    let braking_distance = nav.top_speed() * nav.top_speed() / (2.0 * acceleration);
    let reach = (sphere.radius + braking_distance + LOOK_AHEAD).min(to_goal.length());
    sphere.clear_direction(heading, velocity.normalize_or_zero(), reach) * speed
}

/// The body of an entity that flies. Its lowest point is at the entity's feet.
struct Sphere<'a> {
    center: Vec3,
    radius: f32,
    view: &'a View,
}

impl Sphere<'_> {
    /// Whether it can go this far in a direction.
    fn is_clear(&self, direction: Vec3, distance: f32) -> bool {
        let (side, up) = direction.any_orthonormal_pair();
        let offsets = [Vec3::ZERO, side, -side, up, -up].map(|offset| offset * (0.9 * self.radius));
        offsets.into_iter().all(|offset| {
            let start = self.center + offset;
            self.view.surroundings().first_solid(start, start + direction * distance).is_none()
        })
    }

    /// `heading` if that is clear. Otherwise, the clear direction that best fits both `heading` and `course`.
    fn clear_direction(&self, heading: Vec3, course: Vec3, distance: f32) -> Vec3 {
        if self.is_clear(heading, distance) {
            return heading;
        }
        let side = heading.cross(Vec3::Y).normalize_or(Vec3::X);
        let up = side.cross(heading);
        let mut directions: [Vec3; 40] = std::array::from_fn(|index| {
            let (away, ahead) = libm::sincosf(FRAC_PI_6 * (index / 8 + 1) as f32);
            let (upward, sideways) = libm::sincosf(FRAC_PI_4 * (index % 8) as f32);
            heading * ahead + (side * sideways + up * upward) * away
        });
        let fit = |direction: &Vec3| direction.dot(heading + course * PERSISTENCE);
        directions.sort_by(|a, b| fit(b).total_cmp(&fit(a)));
        directions.into_iter().find(|&direction| self.is_clear(direction, distance)).unwrap_or(heading)
    }

    /// The part of a step that it can make. The rest would lead into a surface.
    fn slide(&self, mut step: Vec3) -> Vec3 {
        let Some(ahead) = step.try_normalize() else { return Vec3::ZERO };
        // Along one of the axes, any plane is at most √3 times as far as its nearest point.
        let reach = 1.75 * (self.radius + step.length());
        for feeler in [ahead, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let Some((point, normal)) = self.view.surroundings().first_solid(self.center, self.center + feeler * reach)
            else {
                continue;
            };
            let outward = if normal.dot(feeler) > 0.0 { -normal } else { normal };
            let room = ((self.center - point).dot(outward) - self.radius).max(0.0);
            step += outward * (-step.dot(outward) - room).max(0.0);
        }
        // In a sharp corner, sliding along one wall can lead into another.
        let end = self.center + step + step.normalize_or_zero() * (self.radius / 2.0);
        if step == Vec3::ZERO || self.view.surroundings().first_solid(self.center, end).is_some() {
            Vec3::ZERO
        } else {
            step
        }
    }
}
