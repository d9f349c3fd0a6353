//! Short-term memories that expire.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Stopwatch;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held<T> {
    pub(crate) value: T,
    pub(crate) age: Stopwatch,
    pub(crate) seconds: f32,
}

impl<T> Held<T> {
    fn new(value: T, seconds: f32) -> Option<Self> {
        (seconds > 0.0).then_some(Self { value, age: Stopwatch::default(), seconds })
    }

    fn older(mut self, dt: f32) -> Option<Self> {
        self.age.add(dt);
        (!self.age.has_reached(self.seconds)).then_some(self)
    }

    fn time_left(self) -> f32 {
        self.seconds - self.age.seconds()
    }
}

/// Remembers a point to investigate, for a limited time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AlertMemory(pub(crate) Option<Held<Vec3>>);

impl AlertMemory {
    /// Remembers a point for `seconds`. Replaces any earlier point, and restarts the timer.
    pub fn raise(&mut self, point: Vec3, seconds: f32) {
        self.0 = Held::new(point, seconds);
    }

    /// Advances the timer by `dt` seconds.
    pub fn update(&mut self, dt: f32) {
        self.0 = self.0.and_then(|held| held.older(dt));
    }

    /// The point, if it has not expired.
    pub fn point(&self) -> Option<Vec3> {
        self.0.map(|held| held.value)
    }

    /// Seconds until the point expires, or 0.
    pub fn time_left(&self) -> f32 {
        self.0.map_or(0.0, Held::time_left)
    }

    /// Forgets the point.
    pub fn clear(&mut self) {
        self.0 = None;
    }
}

/// Remembers the last attacker for a limited time, as a target when sight and hearing find none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PainMemory<Id: Copy>(pub(crate) Option<Held<Id>>);

impl<Id: Copy> Default for PainMemory<Id> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Id: Copy> PainMemory<Id> {
    /// Remembers an attacker for `seconds`. Replaces any earlier attacker.
    pub fn record(&mut self, attacker: Id, seconds: f32) {
        self.0 = Held::new(attacker, seconds);
    }

    /// Advances the timer by `dt` seconds.
    pub fn update(&mut self, dt: f32) {
        self.0 = self.0.and_then(|held| held.older(dt));
    }

    /// The attacker, if the memory has not expired.
    pub fn attacker(&self) -> Option<Id> {
        self.0.map(|held| held.value)
    }

    /// Seconds until the memory expires, or 0.
    pub fn time_left(&self) -> f32 {
        self.0.map_or(0.0, Held::time_left)
    }

    /// Forgets the attacker.
    pub fn clear(&mut self) {
        self.0 = None;
    }
}
