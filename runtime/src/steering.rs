//! Desired velocities on the ground plane, for things that do not walk the mesh. Add them up to combine them.
//!
//! See also [`yaw_of`](crate::math::yaw_of) and [`turn_toward`](crate::math::turn_toward).

pub use prowl_core::steering::{arrive, avoid, evade, flee, pursue, seek, separation, wander};
