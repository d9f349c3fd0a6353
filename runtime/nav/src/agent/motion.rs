//! A steady velocity for a point whose position is reported at another rate than the agent's updates.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

/// The time constant of each of the two smoothing stages, in seconds.
const SMOOTHING_TIME: f32 = 0.1;
/// Reports that are more than this many seconds apart are separate moves.
const MAX_INTERVAL: f32 = 1.1;
/// The time that the first move after a rest is assumed to have taken at most, in seconds.
const FIRST_INTERVAL: f32 = 0.1;
/// A move at more than this many meters per second is a teleport.
const TELEPORT_SPEED: f32 = 100.0;
/// The smoothing starts again after a turn with a smaller cosine than this.
const SHARP_TURN: f32 = 0.5;
/// A move at less than this fraction of the present speed is the tremble of a body that has stopped.
const TREMBLE: f32 = 0.05;

/// Displacement and time are smoothed alike and then divided, so a report that comes early or late adds no bias.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sum {
    moved: Vec2,
    seconds: f32,
}

impl Sum {
    fn add(&mut self, decay: f32, other: Self) {
        self.moved = self.moved * decay + other.moved;
        self.seconds = self.seconds * decay + other.seconds;
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct MotionEstimate {
    last: Option<Vec2>,
    /// The seconds since the point last moved.
    age: f32,
    /// The longest recent time between two moves.
    interval: f32,
    stages: [Sum; 2],
    velocity: Vec2,
    /// Whether there have been at least two moves in a row.
    is_confirmed: bool,
}

impl MotionEstimate {
    /// Takes the point's position after `dt` more seconds.
    #[inline]
    pub fn update(&mut self, position: Vec3, dt: f32) {
        let position = ground(position);
        let moved = position - *self.last.get_or_insert(position);
        let was_at_rest = self.age > self.patience(dt) || self.interval == 0.0;
        self.age = (self.age + dt).min(2.0 * MAX_INTERVAL);
        if moved.length_squared() > (self.velocity * (TREMBLE * self.age)).length_squared() {
            self.last = Some(position);
            self.add_move(moved, was_at_rest);
            self.age = 0.0;
        } else if self.age > self.patience(dt) {
            self.last = Some(position);
            self.velocity = Vec2::ZERO;
            self.is_confirmed = false;
        }
    }

    /// The seconds without a move after which the point has stopped.
    fn patience(&self, dt: f32) -> f32 {
        (1.5 * self.interval + 1.5 * dt).max(0.055)
    }

    fn add_move(&mut self, moved: Vec2, was_at_rest: bool) {
        if moved.length() > TELEPORT_SPEED * self.age.min(FIRST_INTERVAL) {
            *self = Self { last: self.last, ..Self::default() };
            return;
        }
        if was_at_rest {
            // How long this move took is unknown. If the next one comes as late, that is the rate of the reports.
            self.interval = if self.age <= MAX_INTERVAL { self.age.max(FIRST_INTERVAL / 2.0) } else { FIRST_INTERVAL };
            self.stages = Default::default();
            self.velocity = moved / self.age.clamp(FIRST_INTERVAL / 2.0, self.interval);
            return;
        }
        let fading = if self.is_confirmed { 1.0 - self.age.min(0.2) } else { 0.0 };
        self.interval = self.age.max(self.interval * fading);
        if moved.dot(self.velocity) < SHARP_TURN * moved.length() * self.velocity.length() {
            self.stages = Default::default();
        }
        let decay = SMOOTHING_TIME / (SMOOTHING_TIME + self.interval);
        let [first, second] = &mut self.stages;
        first.add(decay, Sum { moved, seconds: self.age });
        second.add(decay, *first);
        self.velocity = second.moved / second.seconds;
        self.is_confirmed = true;
    }

    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// The velocity, or zero after a single move. A goal that is put elsewhere once is not moving.
    pub fn confirmed_velocity(&self) -> Vec2 {
        if self.is_confirmed { self.velocity } else { Vec2::ZERO }
    }

    /// The seconds since the point last moved.
    pub fn age(&self) -> f32 {
        self.age
    }

    /// The seconds between reports.
    pub fn interval(&self) -> f32 {
        self.interval
    }
}
