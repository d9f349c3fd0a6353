//! Patrol routes.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::logic::AssetPath;

sparse_struct! {
    /// A patrol route that agents share.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias = "PatrolPath")]
    pub struct Route {
        /// The name that entities, nodes and inputs refer to it by. It is unique within the level.
        pub name: String = String::new() => always,
        /// Its points, in the order in which they are walked.
        pub waypoints: Vec<Waypoint> = Vec::new(),
    }
}

sparse_struct! {
    /// One point of a patrol route. An agent that arrives turns, waits, and then runs the tree.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Waypoint {
        /// The point's position.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Seconds to wait at the point.
        pub wait: f32 = 0.0,
        /// The direction to face there, in degrees about +Y. Zero faces -Z. With `None` the agent does not turn.
        pub facing: Option<f32> = None,
        /// The full angle that the agent looks across while it waits, in degrees.
        pub sweep: f32 = 0.0,
        /// The animation that the game is asked to play while the agent waits.
        pub animation: Option<String> = None,
        /// The behavior tree to run there.
        pub tree: Option<AssetPath> = None,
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

/// Which route an agent follows, and what it is doing at a waypoint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PatrolState {
    /// The shared route that the entity's definition names.
    pub defined: Option<Arc<str>>,
    /// The shared route that an input or a node has switched it to.
    pub switched: Option<Arc<str>>,
    /// The route has been switched since Patrol last started a leg.
    pub is_route_new: bool,
    pub visit: Option<WaypointVisit>,
}

/// A stop at a waypoint that has more than a wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WaypointVisit {
    /// The yaw that the agent faces, and sweeps around.
    pub yaw: f32,
    pub arrived_at: u64,
    /// The tick on which it had turned, and began to wait.
    pub waits_since: Option<u64>,
    /// The bits of the request for the animation.
    pub animation: Option<[u64; 2]>,
    pub is_in_tree: bool,
    /// The stamp of the point that the agent turns toward.
    pub turning_stamp: u64,
}
