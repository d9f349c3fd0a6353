//! Finds the path of each leg of some patrol routes.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{Filter, NavMesh, Path, PathStatus, Volume};

use super::background::{Background, Waker};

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

/// `K` names a route.
pub struct RouteLegs<K> {
    legs: Vec<(K, Vec<Leg>)>,
    /// What the latest requests were made from: the documents' revision, the selected route, and the shown navmesh.
    source: Option<(u64, Option<K>, Option<Arc<NavMesh>>)>,
    worker: Background<Vec<(K, RouteRequest)>, Vec<(K, Vec<Leg>)>>,
}

impl<K: PartialEq + Send + 'static> RouteLegs<K> {
    pub fn new(wake: Waker) -> Self {
        let worker = Background::new(wake, |requests: Vec<(K, RouteRequest)>, _| {
            requests.into_iter().map(|(route, request)| (route, request.legs())).collect()
        });
        Self { legs: Vec::new(), source: None, worker }
    }

    /// Whether any of these has changed since the last call.
    pub fn is_outdated(&mut self, revision: u64, selected: Option<K>, mesh: Option<Arc<NavMesh>>) -> bool {
        let is_same = self.source.as_ref().is_some_and(|(old_revision, old_selected, old_mesh)| {
            (*old_revision, old_selected) == (revision, &selected)
                && old_mesh.as_ref().map(Arc::as_ptr) == mesh.as_ref().map(Arc::as_ptr)
        });
        self.source = Some((revision, selected, mesh));
        !is_same
    }

    pub fn start(&mut self, requests: Vec<(K, RouteRequest)>) {
        if !requests.is_empty() || !self.legs.is_empty() || self.worker.is_busy() {
            self.worker.start(requests);
        }
    }

    pub fn poll(&mut self, block: bool) {
        if let Some(legs) = self.worker.poll(block) {
            self.legs = legs;
        }
    }

    pub fn of(&self, route: &K) -> &[Leg] {
        self.legs.iter().find(|(other, _)| other == route).map_or(&[], |(_, legs)| legs)
    }
}

impl RouteRequest {
    fn legs(&self) -> Vec<Leg> {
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
