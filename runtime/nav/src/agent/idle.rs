//! An agent without an order: it steps out of the way of others, and then goes back to its place.

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, from_ground, ground, turn_toward, wrap_angle};
use serde::{Deserialize, Serialize};

use super::excursion::Purpose;
use super::footing::Footing;
use super::make_way::{CLEARANCE, Stance};
use super::queue_place::SIDESTEP_PACE;
use super::queueing::Queueing;
use super::right_of_way::RightOfWay;
use super::step::ROUNDING;
use super::{Mover, NavAgent};
use crate::Crowd;
use crate::avoid::{Avoidance, Body, CrowdPressure, Homing, MIN_SEPARATION, Motion, Neighbor};

/// The seconds for which the way must have been free before the agent goes back.
const RETURN_AFTER: f32 = 1.0;
/// An agent that gets no nearer to its place for this many seconds stays where it is.
const GIVE_UP_AFTER: f32 = 4.0;

/// An agent waits at most this many seconds for others to go back first.
const LONGEST_WAIT_FOR_OTHERS: f32 = 6.0;

/// The fraction of its speed at which an agent goes back.
pub(super) const RETURN_PACE: f32 = 0.6;
/// Within this many radii of its place, an agent goes straight back, and needs no path and no turn.
const FEW_STEPS: f32 = 4.0;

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
    /// The agent has tried to get there along a path.
    has_walked: bool,
    pub may_ask_for_room: bool,
    /// The agent that it has come out of a narrow place for, until that one has passed the place.
    pub left_for: Option<Asker>,
    /// An obstacle or a link has put the agent here, perhaps on top of another.
    pub is_shoved: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Asker {
    pub number: u32,
    pub goal: Vec3,
}

impl Asker {
    pub fn has_yet_to_pass(&self, place: Vec3, crowd: &Crowd) -> bool {
        let Some(body) = crowd.bodies.get(self.number as usize) else { return false };
        let has_same_goal = body.goal.is_some_and(|goal| goal.distance(self.goal) < body.radius);
        has_same_goal && body.heading != Vec2::ZERO && body.to_goal > place.distance(self.goal)
    }
}

impl Place {
    fn new(feet: Vec3) -> Self {
        Self {
            feet,
            yaw: None,
            undisturbed_for: 0.0,
            nearest: f32::MAX,
            delayed_for: 0.0,
            has_walked: false,
            may_ask_for_room: true,
            left_for: None,
            is_shoved: false,
        }
    }

    pub fn after_shove(feet: Vec3) -> Self {
        Self { is_shoved: true, ..Self::new(feet) }
    }

    /// The same place, with the way back not yet begun.
    fn disturbed(self) -> Self {
        Self { yaw: self.yaw, may_ask_for_room: self.may_ask_for_room, left_for: self.left_for, ..Self::new(self.feet) }
    }

    fn is_within_steps(&self, footing: Footing, agent: &NavAgent) -> bool {
        footing.position().distance(self.feet) < FEW_STEPS * agent.settings.radius
            && footing.sees(self.feet, agent.route.barriers())
    }
}

impl NavAgent {
    /// Returns the new position of the feet, if the agent moves itself.
    pub(super) fn update_idle(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> Option<Vec3> {
        self.speed = 0.0;
        if let Some(rest) = &mut self.rest {
            rest.insists_for = (rest.insists_for - dt).max(0.0);
        }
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
            self.route.forbidden = mesh.forbidden_by(&self.settings.filter);
        }
        let here = footing.position();
        let mut place = self.place.unwrap_or(Place::new(here));
        let way_off_lane = self.make_way(footing, crowd, Stance::Idle { place: place.feet }, dt);
        if way_off_lane.is_none() {
            self.right_of_way.lane = None;
            if !crowd.is_anyone_pushing && self.place.is_none() {
                self.pressure = CrowdPressure::default();
                return None;
            }
        }

        let mut avoidance = Avoidance::new(crowd, &mut self.crowd_slot, Vec2::ZERO, dt);
        avoidance.update_pressure(&mut self.pressure, self.settings.speed);
        let stands_firm = self.insists_on_place() && self.right_of_way.has_no_open_place;
        let pushed = if stands_firm { Vec2::ZERO } else { self.pressure.velocity(self.settings.speed) };
        let neighbors = avoidance.neighbors();
        let away = |other: Neighbor| -other.direction;
        let apart = if place.is_shoved {
            neighbors.picked(neighbors.within(MIN_SEPARATION)).map(away).sum()
        } else {
            Vec2::ZERO
        };
        // In the frame of the shove, the crowd still has the agent where it stood before.
        let was_just_shoved =
            place.is_shoved && self.mover == Mover::Itself && avoidance.own().at.distance(ground(here)) > ROUNDING;
        let velocity = if apart != Vec2::ZERO || was_just_shoved {
            self.place = Some(Place::after_shove(here));
            let wanted = apart.normalize_or_zero() * SIDESTEP_PACE * self.settings.speed;
            avoidance.step_aside(wanted, |avoidance| self.add_nearby_walls(footing, avoidance, dt))
        } else if way_off_lane.is_some() || pushed != Vec2::ZERO {
            if let Some(wait) = self.waiting
                && way_off_lane.is_some()
            {
                let asker = &crowd.bodies[wait.agent];
                place.may_ask_for_room = asker.homing == Homing::No;
                if self.is_on_excursion() {
                    place.left_for = asker.goal.map(|goal| Asker { number: wait.agent as u32, goal });
                }
            }
            self.place = Some(place.disturbed());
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

    /// Whether the agent is told again and again to stand at its place.
    pub(super) fn insists_on_place(&self) -> bool {
        self.destination().is_some() || self.rest.is_some_and(|rest| rest.insists_for > 0.0)
    }

    /// The velocity toward the agent's place, if it is time to go there.
    fn go_back(&mut self, footing: Footing, crowd: &Crowd, dt: f32) -> Option<Vec2> {
        let number = self.crowd_slot.number;
        let own = &crowd.bodies[number as usize];
        let mut place = Place { is_shoved: false, ..self.place.take()? };
        place.left_for = place.left_for.filter(|asker| asker.has_yet_to_pass(place.feet, crowd));
        let mut is_needed = place.left_for.is_some();
        crowd.lanes.for_each_near(ground(place.feet), CLEARANCE * 2.0 * own.radius, |point| {
            let asker = &crowd.bodies[point.lane.agent as usize];
            let lead = own.feet().distance(place.feet) - asker.feet().distance(place.feet);
            let can_follow = asker.homing != Homing::No && lead > FEW_STEPS * own.radius;
            let is_level = (point.position().y - place.feet.y).abs() < own.height;
            is_needed |= point.lane.agent != number && is_level && !can_follow;
        });
        if is_needed {
            place = place.disturbed();
        }
        place.undisturbed_for += dt;
        let has_started = place.nearest < f32::MAX || place.has_walked;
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
            self.place = Some(place.disturbed());
            return None;
        }
        let is_on_mesh = matches!(footing, Footing::Mesh(..));
        if is_on_mesh && !place.has_walked && !place.is_within_steps(footing, self) {
            self.place = Some(Place { has_walked: true, ..place });
            self.start_excursion(place.feet, Purpose::Return, 0);
            return None;
        }
        let way = ground(place.feet - footing.position());
        let distance = way.length();
        if is_on_mesh && distance > own.radius && !footing.sees(place.feet, self.route.barriers()) {
            return None;
        }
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
        let faster = own.velocity.length() + 0.1 * self.settings.speed + self.settings.acceleration * dt;
        let speed = (RETURN_PACE * self.settings.speed).min(faster).min(self.following_speed(distance, 0.0, dt));
        self.preferred_velocity = (way / dt).clamp_length_max(speed);
        let mut avoidance = Avoidance::new(crowd, &mut self.crowd_slot, self.preferred_velocity, dt);
        let around = self.avoid(footing, &mut avoidance, distance, dt);
        Some(around.unwrap_or(self.preferred_velocity))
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
    crowd.bodies.for_each_within(own.at, 10.0 * own.radius, |other| {
        let Some(theirs) = other.place else { return };
        let is_beyond = |from: Vec3| from.distance(theirs) > from.distance(place) + 0.8 * place.distance(theirs);
        let is_ahead = other.feet().distance(theirs) < own.feet().distance(theirs) - 3.0 * own.radius;
        is_any |= is_beyond(own.feet()) && is_beyond(other.feet()) && !is_ahead;
    });
    is_any
}
