//! Positions, headings and random numbers that are the same on every machine.

pub use prowl_base::math::{Pose, Random, turn_toward, yaw_of};
