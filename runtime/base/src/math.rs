//! Positions, headings and random numbers that are the same on every machine.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::RngCore;
use serde::{Deserialize, Serialize};

/// A position and a facing direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The position of the feet.
    pub position: Vec3,
    /// The rotation about +Y, in radians. Zero faces -Z.
    pub yaw: f32,
}

impl Pose {
    /// The facing direction, as a unit vector on the ground plane.
    pub fn forward(&self) -> Vec3 {
        let (sin, cos) = libm::sincosf(self.yaw);
        Vec3::new(-sin, 0.0, -cos)
    }

    /// The angle in degrees, 0 to 180, between the facing and a point, as seen from above.
    pub fn degrees_to(&self, point: Vec3) -> f32 {
        wrap_angle(yaw_of(point - self.position, self.yaw) - self.yaw).abs().to_degrees()
    }
}

/// The yaw that faces along `direction`, or `fallback` if it has no length on the ground plane.
pub fn yaw_of(direction: Vec3, fallback: f32) -> f32 {
    if ground(direction).length_squared() < 1e-12 { fallback } else { libm::atan2f(-direction.x, -direction.z) }
}

/// Turns `yaw` toward `goal` by at most `step` radians, in the shorter direction.
pub fn turn_toward(yaw: f32, goal: f32, step: f32) -> f32 {
    wrap_angle(yaw + wrap_angle(goal - yaw).min(step).max(-step))
}

/// The same angle, in the range from -π to π.
pub fn wrap_angle(angle: f32) -> f32 {
    angle - TAU * libm::floorf((angle + PI) / TAU)
}

/// Projects a point onto the ground plane, as (x, z).
pub fn ground(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

/// The reverse of [`ground`], at a height of 0.
#[inline]
pub fn from_ground(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

/// The edges of a closed polygon: each corner paired with the next, and the last with the first.
#[inline]
pub fn sides_of<T>(ring: &[T]) -> impl Iterator<Item = (&T, &T)> {
    ring.iter().zip(ring.iter().cycle().skip(1))
}

/// A seeded random number generator. Every agent has its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[doc(alias = "rng")]
pub struct Random(Pcg32);

impl Random {
    /// A generator for one `stream` of a seed. Different streams are independent.
    pub fn new(seed: u64, stream: u64) -> Self {
        // PCG streams that start from the same state are correlated, so the stream number is mixed into the state
        // too.
        Self(Pcg32::new(xxhash_rust::xxh3::xxh3_64_with_seed(&stream.to_le_bytes(), seed), stream))
    }

    /// A number from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f32 {
        (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// An index below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// An offset on the ground plane, uniformly distributed over a disk.
    #[doc(hidden)]
    pub fn in_disc(&mut self, radius: f32) -> Vec3 {
        Pose { position: Vec3::ZERO, yaw: self.between(0.0, TAU) }.forward() * radius * self.unit().sqrt()
    }
}
