//! Steering behaviors, for movement without the navmesh. Each returns a velocity on the ground plane, or in three
//! dimensions if its name ends in `_3d`. You can add them up.
//!
//! See also [`yaw_of`](crate::math::yaw_of) and [`turn_toward`](crate::math::turn_toward).

pub use prowl_core::steering::{
    arrive, arrive_3d, avoid, avoid_3d, evade, evade_3d, flee, flee_3d, pursue, pursue_3d, seek, seek_3d, separation,
    separation_3d, wander, wander_3d,
};
