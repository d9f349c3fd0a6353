//! How fast an agent walks when nobody is in its way: along the ground, and at the pace of a goal that moves.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::footing::Footing;
use super::intent::Intent;
use super::motion::MotionEstimate;
use super::{Mover, NavAgent};

/// After this many meters at one height, an agent is on level floor and does not measure the slope.
const LEVEL_RUN: f32 = 0.6;
/// A measured slope is used again until the agent has moved this many meters, or has turned by this cosine.
const SLOPE_REUSE_DISTANCE: f32 = 0.2;
const SLOPE_REUSE_TURN: f32 = 0.98;
/// A goal that moves away at less than this many meters per second is treated as standing.
const SLOWEST_GOAL: f32 = 0.05;
/// The fraction of the error in its distance from a moving goal that an agent makes up per second.
const CLOSING_RATE: f32 = 3.0;
/// An agent holds this many meters inside its arrival distance from a moving goal, so that it does arrive.
const HOLD_INSIDE: f32 = 0.1;

/// The slope at a point, in one direction.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Slope {
    at: Vec3,
    direction: Vec2,
    cosine: f32,
}

/// What an agent remembers in order to choose its speed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Gait {
    /// Where the height of the feet last changed.
    last_climb: Vec3,
    last_slope: Slope,
    /// How the game moves the agent.
    own_motion: MotionEstimate,
    /// How the goal moves. It outlasts an order, because a brain may give a new order on every think.
    pub goal_motion: MotionEstimate,
    /// The seconds since the agent arrived at a moving goal, while it walks on with that goal.
    pub keeping_pace_for: Option<f32>,
}

impl NavAgent {
    /// Accelerates or brakes. Returns the meters to move in this step, as seen from above.
    #[inline(always)]
    pub(super) fn choose_stride(&mut self, footing: Footing, heading: Vec3, distance_left: f32, dt: f32) -> f32 {
        let acceleration = self.settings.acceleration;
        let cosine = self.slope_cosine(footing, ground(heading));
        let goal_speed = self.speed_of_goal_away(footing);
        let mut limit = distance_left;
        let wanted = if goal_speed > 0.0 {
            limit = self.distance_to_end(footing);
            let motion = &self.gait.goal_motion;
            // The goal has moved on since it was reported. The agent must not catch up with the report between two
            // of them, or it would have to stop.
            let hold = (self.arrival_distance() - HOLD_INSIDE).max(goal_speed * motion.interval());
            let error = (limit + goal_speed * motion.age()) / cosine - hold;
            let error = if distance_left > HOLD_INSIDE { error.max(distance_left) } else { error };
            let closing = (CLOSING_RATE * error).min((2.0 * acceleration * error.abs()).sqrt());
            (goal_speed / cosine + closing).max(0.0)
        } else if matches!(self.intent, Intent::Flee { .. }) {
            f32::INFINITY
        } else {
            (2.0 * acceleration * distance_left).sqrt()
        };
        self.speed = (self.speed + acceleration * dt).min(self.top_speed()).min(wanted);
        (self.speed * cosine * dt).min(limit)
    }

    /// How fast the goal moves on in the direction in which the path ends. It is 0 if it stands or comes nearer.
    #[inline]
    pub(super) fn speed_of_goal_away(&self, footing: Footing) -> f32 {
        let velocity = self.gait.goal_motion.confirmed_velocity();
        if velocity == Vec2::ZERO || !matches!(self.intent, Intent::Reach | Intent::Follow) {
            return 0.0;
        }
        let direction = match footing {
            Footing::Open(here) => ground(self.goal - here),
            Footing::Mesh(..) if !self.route.ends_at_goal() || self.route.has_link_ahead() => return 0.0,
            Footing::Mesh(_, feet) => self.route.last_leg(feet.position),
        };
        let speed = velocity.dot(direction.normalize_or_zero());
        if speed < SLOWEST_GOAL { 0.0 } else { speed }
    }

    /// Slows a horizontal velocity, so that it is no more than `speed` along the ground.
    #[inline(always)]
    pub(super) fn limit_on_slope(&mut self, footing: Footing, velocity: Vec2, speed: f32) -> Vec2 {
        let cosine = self.slope_cosine(footing, velocity);
        if cosine < 1.0 { velocity.clamp_length_max(speed * cosine) } else { velocity }
    }

    /// The horizontal meters in one meter along the ground.
    #[inline]
    fn slope_cosine(&mut self, footing: Footing, direction: Vec2) -> f32 {
        let Footing::Mesh(mesh, feet) = footing else { return 1.0 };
        if mesh.is_level(feet.polygon) {
            return 1.0;
        }
        if feet.position.y != self.gait.last_climb.y {
            self.gait.last_climb = feet.position;
        }
        if feet.position.distance_squared(self.gait.last_climb) > LEVEL_RUN * LEVEL_RUN {
            return 1.0;
        }
        let Some(direction) = direction.try_normalize() else { return 1.0 };
        let at = feet.position;
        let known = &mut self.gait.last_slope;
        let is_current = known.at.distance_squared(at) < SLOPE_REUSE_DISTANCE * SLOPE_REUSE_DISTANCE
            && known.direction.dot(direction) > SLOPE_REUSE_TURN;
        if !is_current {
            *known = Slope { at, direction, cosine: mesh.slope_cosine(&feet, direction) };
        }
        known.cosine
    }

    /// After a new path, keeps only the part of the speed that points in the new direction.
    pub(super) fn keep_speed_toward(&mut self, footing: Footing, heading: Vec2) {
        let velocity = ground(self.velocity);
        let kept = match self.mover {
            Mover::Itself => velocity.dot(heading) / self.slope_cosine(footing, heading),
            // The measured velocity is smoothed, so it lags while the agent accelerates.
            Mover::Game => self.speed * velocity.normalize_or_zero().dot(heading),
        };
        self.speed = self.speed.min(kept.max(0.0));
    }

    /// Measures the velocity of an agent that the game moves.
    pub(super) fn measure_velocity(&mut self, position: Vec3, dt: f32) {
        if self.position.is_none() {
            self.gait.own_motion = MotionEstimate::default();
        }
        self.gait.own_motion.update(position, dt);
        self.velocity = from_ground(self.gait.own_motion.velocity());
    }
}
