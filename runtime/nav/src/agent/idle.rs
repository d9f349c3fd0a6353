//! An agent without an order: it steps out of the way of others, and then goes back to its place.

use std::cell::RefCell;

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, from_ground, ground, turn_toward, wrap_angle};
use serde::{Deserialize, Serialize};

use super::footing::Footing;
use super::queueing::Queueing;
use super::right_of_way::{CLEARANCE, RightOfWay, Stance};
use super::{Mover, NavAgent};
use crate::avoid::{Avoidance, Body, CrowdPressure, MIN_SEPARATION, Motion};
use crate::{Crowd, Path, PathStatus};

/// The seconds for which the way must have been free before the agent goes back.
const RETURN_AFTER: f32 = 1.0;
/// An agent that gets no nearer to its place for this many seconds stays where it is.
const GIVE_UP_AFTER: f32 = 4.0;

/// An agent waits at most this many seconds for others to go back first.
const LONGEST_WAIT_FOR_OTHERS: f32 = 6.0;

thread_local! {
    static WAY_BACK: RefCell<Path> = RefCell::default();
}

/// Where an idle agent stood before it made way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Place {
    pub feet: Vec3,
    /// `Some` if the agent has turned since.
    yaw: Option<f32>,
    /// The seconds since the agent last had to move.
    undisturbed_for: f32,
    /// The least distance so far on the way back, and the seconds since then.
    nearest: f32,
    delayed_for: f32,
}

impl Place {
    fn new(feet: Vec3, yaw: Option<f32>) -> Self {
        Self { feet, yaw, undisturbed_for: 0.0, nearest: f32::MAX, delayed_for: 0.0 }
    }
}

impl NavAgent {
    /// Returns the new position of the feet, if the agent moves itself.
    pub(super) fn update_idle(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> Option<Vec3> {
        self.speed = 0.0;
        self.right_of_way.seniority = 0;
        self.queueing = Queueing::default();
        self.preferred_velocity = Vec2::ZERO;
        self.desired = Vec3::ZERO;
        let is_needed = |crowd: &&Crowd| crowd.is_anyone_pushing || !crowd.lanes.is_empty() || self.place.is_some();
        let Some(crowd) = crowd.filter(is_needed).filter(|_| self.settings.avoidance) else {
            self.pressure = CrowdPressure::default();
            self.right_of_way = RightOfWay::default();
            self.place = None;
            return None;
        };
        if let Footing::Mesh(mesh, _) = footing
            && !self.settings.filter.areas.is_empty()
        {
            self.route.forbidden = mesh.query(&self.settings.filter).forbidden;
        }
        let here = footing.position();
        let place = self.place.map_or(here, |place| place.feet);
        let way_off_lane = self.make_way(footing, crowd, Stance::Idle { place }, dt);
        if way_off_lane.is_none() {
            self.right_of_way.lane = None;
            if !crowd.is_anyone_pushing && self.place.is_none() {
                self.pressure = CrowdPressure::default();
                return None;
            }
        }

        let mut avoidance = Avoidance::new(crowd, &self.crowd_slot, Vec2::ZERO, dt);
        avoidance.update_pressure(&mut self.pressure, self.settings.speed);
        let pushed = self.pressure.velocity(self.settings.speed);
        let velocity = if way_off_lane.is_some() || pushed != Vec2::ZERO {
            self.place = Some(Place::new(place, self.place.and_then(|place| place.yaw)));
            self.preferred_velocity = way_off_lane.unwrap_or_default();
            let wanted = if self.preferred_velocity == Vec2::ZERO { pushed } else { self.preferred_velocity };
            avoidance.step_aside(wanted, |avoidance| self.add_nearby_walls(footing, avoidance, dt))
        } else {
            self.go_back(footing, crowd, dt)?
        };
        let velocity = self.limit_on_slope(footing, velocity, self.settings.speed);
        self.desired = from_ground(velocity);
        if self.mover == Mover::Game || velocity == Vec2::ZERO {
            return None;
        }
        Some(self.slide_by(footing, velocity * dt))
    }

    /// The velocity toward the agent's place, if it is time to go there.
    fn go_back(&mut self, footing: Footing, crowd: &Crowd, dt: f32) -> Option<Vec2> {
        let number = self.crowd_slot.number;
        let own = &crowd.bodies[number as usize];
        let mut place = self.place.take()?;
        let mut is_needed = false;
        crowd.lanes.for_each_near(ground(place.feet), CLEARANCE * 2.0 * own.radius, |point| {
            is_needed |= point.lane.agent != number && (point.position().y - place.feet.y).abs() < own.height;
        });
        if is_needed {
            place = Place::new(place.feet, place.yaw);
        }
        place.undisturbed_for += dt;
        let has_started = place.nearest < f32::MAX;
        let lets_other_in = || {
            !has_started
                && place.undisturbed_for < LONGEST_WAIT_FOR_OTHERS
                && belongs_farther_in(crowd, own, place.feet)
        };
        if place.undisturbed_for < RETURN_AFTER || lets_other_in() {
            self.place = Some(place);
            return None;
        }

        let occupant = crowd.overlapping(number, place.feet, MIN_SEPARATION).map(|other| &crowd.bodies[other as usize]);
        let is_taken = occupant.is_some_and(|other| other.motion == Motion::Standing && other.place.is_none());
        if occupant.is_some_and(|other| matches!(other.motion, Motion::Walking | Motion::Waiting)) {
            self.place = Some(Place::new(place.feet, place.yaw));
            return None;
        }
        let (corner, distance) = self.way_back(footing, place.feet)?;
        place.delayed_for += dt;
        if distance < place.nearest - 0.1 * own.radius {
            place.nearest = distance;
            place.delayed_for = 0.0;
        }
        let is_as_near_as_possible = is_taken && distance < 3.0 * own.radius;
        let has_arrived = distance < if self.mover == Mover::Game { 0.1 } else { 0.02 } || is_as_near_as_possible;
        if place.delayed_for > GIVE_UP_AFTER || (has_arrived && place.yaw.is_none()) {
            return None;
        }
        self.place = Some(place);
        if has_arrived {
            return None;
        }
        let way = corner - own.at;
        let faster = own.velocity.length() + 0.1 * self.settings.speed + self.settings.acceleration * dt;
        let speed = (0.6 * self.settings.speed).min(faster).min(self.following_speed(distance, 0.0, dt));
        self.preferred_velocity = (way / dt).clamp_length_max(speed);
        let mut avoidance = Avoidance::new(crowd, &self.crowd_slot, self.preferred_velocity, dt);
        let around = self.avoid(footing, &mut avoidance, distance, dt);
        Some(around.unwrap_or(self.preferred_velocity))
    }

    /// The next corner on the way to a point, and the whole distance. `None` if the agent cannot walk there.
    fn way_back(&self, footing: Footing, goal: Vec3) -> Option<(Vec2, f32)> {
        let here = ground(footing.position());
        let Footing::Mesh(mesh, feet) = footing else { return Some((ground(goal), here.distance(ground(goal)))) };
        WAY_BACK.with_borrow_mut(|path| {
            mesh.query(&self.settings.filter).path_from(feet, goal, path);
            if path.status() != PathStatus::Complete || !path.crossings().is_empty() {
                return None;
            }
            let corners = || path.corners().map(ground);
            let distance = corners().zip(corners().skip(1)).map(|(from, to)| from.distance(to)).sum();
            Some((corners().find(|corner| corner.distance(here) > 1e-3).unwrap_or(here), distance))
        })
    }

    /// An agent faces its way for a longer retreat, and turns as it stood when it is back. A sidestep needs no turn.
    pub(super) fn face_while_displaced(&mut self, pose: &mut Pose, dt: f32) {
        let feet = self.feet_of(pose);
        let Some(mut place) = self.place else { return };
        if !self.settings.face_movement {
            return;
        }
        if place.feet.distance(feet) > 3.0 * self.settings.radius && self.desired != Vec3::ZERO {
            place.yaw.get_or_insert(pose.yaw);
            self.face(self.desired, pose, dt);
        } else if let Some(yaw) = place.yaw
            && place.undisturbed_for >= RETURN_AFTER
        {
            let step = self.settings.turn_speed.to_radians() * dt;
            if wrap_angle(yaw - pose.yaw).abs() <= step {
                place.yaw = None;
            }
            pose.yaw = turn_toward(pose.yaw, yaw, step);
        }
        self.place = Some(place);
    }
}

/// Whether another agent nearby has yet to pass `place` on the way to its own. In a passage, it must go in first.
fn belongs_farther_in(crowd: &Crowd, own: &Body, place: Vec3) -> bool {
    let mut is_any = false;
    crowd.grid.for_each_within(own.at, 10.0 * own.radius, |number| {
        let other = &crowd.bodies[number as usize];
        let Some(theirs) = other.place else { return };
        let is_beyond = |from: Vec3| from.distance(theirs) > from.distance(place) + 0.8 * place.distance(theirs);
        let is_ahead = other.feet().distance(theirs) < own.feet().distance(theirs) - 3.0 * own.radius;
        is_any |= is_beyond(own.feet()) && is_beyond(other.feet()) && !is_ahead;
    });
    is_any
}
