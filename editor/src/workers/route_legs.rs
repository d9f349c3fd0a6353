//! Finds the path of each leg of a patrol route.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{Filter, NavMesh, Path, PathStatus, Volume};

pub struct RouteRequest {
    /// A leg leads from each point to the next.
    pub points: Vec<Vec3>,
    /// Without one, the legs are straight.
    pub mesh: Option<Arc<NavMesh>>,
    /// What is carved out of the navmesh first.
    pub walls: Vec<Volume>,
    pub filter: Filter,
}

/// The way from one waypoint to the next.
pub struct Leg {
    pub corners: Vec<Vec3>,
    /// The waypoint that it leads to, if the corners stop short of that.
    pub unreached: Option<Vec3>,
}

impl RouteRequest {
    pub fn legs(&self) -> Vec<Leg> {
        let mesh = if self.points.len() > 1 { self.mesh.as_ref() } else { None };
        let Some(mesh) = mesh.map(|mesh| mesh.carve(self.walls.iter().copied())) else {
            return self.points.windows(2).map(|ends| Leg { corners: ends.to_vec(), unreached: None }).collect();
        };
        let query = mesh.query(&self.filter);
        let mut path = Path::default();
        let leg = |ends: &[Vec3]| {
            if query.find_path(ends[0], ends[1], &mut path).is_err() || path.corners().len() == 0 {
                return Leg { corners: vec![ends[0]], unreached: Some(ends[1]) };
            }
            Leg {
                corners: path.corners().collect(),
                unreached: (path.status() != PathStatus::Complete).then_some(ends[1]),
            }
        };
        self.points.windows(2).map(leg).collect()
    }
}
