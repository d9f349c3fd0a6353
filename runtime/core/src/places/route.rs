//! Patrol routes.

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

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

/// The leg that a patrol was on when it was interrupted.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InterruptedLeg {
    /// The index of the waypoint that the agent came from. On a first leg to the first waypoint, it is `to`.
    pub from: u32,
    pub to: u32,
    /// Whether the agent was walking the route from its end to its start.
    pub is_backward: bool,
    /// Where the agent was.
    pub left_at: Vec3,
}
