//! Patrol routes.

use glam::Vec3;
use prowl_base::sparse::sparse_struct;

sparse_struct! {
    /// One point of a patrol route.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Waypoint {
        /// The point's position.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Seconds to wait at the point.
        pub wait: f32 = 0.0,
    }
}
