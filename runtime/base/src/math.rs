//! Positions, headings and random numbers that are the same on every machine.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::hint::select_unpredictable;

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
#[inline]
pub fn yaw_of(direction: Vec3, fallback: f32) -> f32 {
    if ground(direction).length_squared() < 1e-12 { fallback } else { libm::atan2f(-direction.x, -direction.z) }
}

/// Works like [`yaw_of`], and is within a millionth of a radian of it. It is faster, because it has no branches that
/// depend on the direction.
#[inline]
#[doc(hidden)]
pub fn rough_yaw_of(direction: Vec3, fallback: f32) -> f32 {
    /// The arctangent from 0 to 1 is `x` times a polynomial in `x²` (Abramowitz and Stegun, 4.4.49).
    const TERMS: [f32; 9] = [
        1.0,
        -0.333_331_45,
        0.199_935_51,
        -0.142_089,
        0.106_562_64,
        -0.075_289_64,
        0.042_909_614,
        -0.016_165_737,
        0.002_866_225_7,
    ];
    if ground(direction).length_squared() < 1e-12 {
        return fallback;
    }
    let (across, along) = (direction.x.abs(), direction.z.abs());
    let ratio = across.min(along) / across.max(along);
    let square = ratio * ratio;
    let fourth = square * square;
    let pair = |index: usize| TERMS[index] + TERMS[index + 1] * square;
    let sum = (pair(0) + pair(2) * fourth) + (pair(4) + (pair(6) + TERMS[8] * fourth) * fourth) * (fourth * fourth);
    let from_axis = ratio * sum;
    let from_z = select_unpredictable(across > along, FRAC_PI_2 - from_axis, from_axis);
    select_unpredictable(direction.z > 0.0, PI - from_z, from_z).copysign(-direction.x)
}

/// Turns `yaw` toward `goal` by at most `step` radians, in the shorter direction.
#[inline]
pub fn turn_toward(yaw: f32, goal: f32, step: f32) -> f32 {
    wrap_angle(yaw + wrap_angle(goal - yaw).min(step).max(-step))
}

/// The same angle, in the range from -π to π.
#[inline]
pub fn wrap_angle(angle: f32) -> f32 {
    let turns = (angle + PI) / TAU;
    // `floorf` is slow, and nearly all angles are within a turn of the range.
    let whole_turns = if (-1.0..2.0).contains(&turns) {
        f32::from(turns >= 1.0) - f32::from(turns < 0.0)
    } else {
        libm::floorf(turns)
    };
    angle - TAU * whole_turns
}

/// Projects a point onto the ground plane, as (x, z).
#[inline]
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_yaw_is_within_a_millionth_of_a_radian() {
        let mut random = Random::new(0, 0);
        let axes = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::ONE];
        for direction in (0..10_000).map(|_| random.in_disc(50.0)).chain(axes) {
            assert!((rough_yaw_of(direction, 0.0) - yaw_of(direction, 0.0)).abs() < 1e-6, "{direction}");
        }
    }
}
