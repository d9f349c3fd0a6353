//! The fixed part of a world.

use std::sync::Arc;

use crate::nav::{Geometry, NavMesh, RayCaster};

/// A level's geometry and its navmesh. Cloning one is cheap.
#[derive(Clone)]
pub struct Stage {
    rays: Arc<RayCaster>,
    mesh: Option<Arc<NavMesh>>,
}

impl Stage {
    /// Geometry with no navmesh, on which agents walk straight at their goals.
    pub fn new(geometry: Geometry) -> Self {
        Self { rays: Arc::new(RayCaster::new(Arc::new(geometry))), mesh: None }
    }

    /// The same geometry with this navmesh.
    pub fn with_mesh(&self, mesh: Arc<NavMesh>) -> Self {
        Self { rays: self.rays.clone(), mesh: Some(mesh) }
    }

    /// The triangles.
    pub fn geometry(&self) -> &Arc<Geometry> {
        self.rays.geometry()
    }

    /// Ray casts against the triangles.
    pub fn rays(&self) -> &RayCaster {
        &self.rays
    }

    /// The navmesh.
    pub fn mesh(&self) -> Option<&NavMesh> {
        self.mesh.as_deref()
    }
}
