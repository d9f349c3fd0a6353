//! Steering behaviors, for movement without the navmesh. Each returns a velocity on the ground plane, and you can add them
//! up.
//!
//! See also [`yaw_of`](crate::math::yaw_of) and [`turn_toward`](crate::math::turn_toward).

pub use prowl_core::steering::{arrive, avoid, evade, flee, pursue, seek, separation, wander};
