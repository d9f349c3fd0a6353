//! Brings a level's geometry and navmesh into memory.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::Vec3;

use super::{Finding, Level, Project, ProjectError, Shape, Storage};
use crate::logic::AssetPath;
use crate::nav::geometry::MAX_TRIANGLES;
use crate::nav::{Geometry, MeshError, NavMesh, TriangleMesh};
use crate::sim::Stage;

impl Storage {
    /// Reads an OBJ, glTF or GLB file.
    pub fn read_mesh(&self, path: &AssetPath) -> Result<TriangleMesh, Finding> {
        #[cfg(feature = "import")]
        {
            let file = self.disk_path(path).unwrap_or_else(|| path.as_str().into());
            TriangleMesh::decode(&file, &self.read(path)?).map_err(|error| Finding::in_mesh(path, error))
        }
        #[cfg(not(feature = "import"))]
        Err(Finding::error(path, "This build reads no mesh files. Turn on the `import` feature of prowl-runtime."))
    }

    /// The navmesh saved beside the level at `path`, or why it cannot be used: it is missing, damaged or stale.
    pub fn read_navmesh(&self, path: &AssetPath, level: &Level, geometry: &Geometry) -> Result<NavMesh, Finding> {
        let file = Level::navmesh_path(path);
        let mesh = NavMesh::from_bytes(&self.read(&file)?).map_err(|error| Finding::error(&file, error))?;
        if !mesh.is_bake_of(geometry, &level.bake) {
            return Err(Finding::error(&file, "The level has changed since this was baked. Bake it again."));
        }
        Ok(mesh)
    }
}

impl Level {
    /// Its pieces in world space, in order. `read_mesh` is called once for each file.
    pub fn build_geometry(
        &self,
        mut read_mesh: impl FnMut(&AssetPath) -> Result<Arc<TriangleMesh>, Finding>,
    ) -> Result<Geometry, Finding> {
        let (mut geometry, mut meshes) = (Geometry::default(), BTreeMap::new());
        for piece in &self.geometry {
            match &piece.shape {
                &Shape::Box(x, y, z) => geometry.add_box(&piece.name, Vec3::new(x, y, z), &piece.transform()),
                Shape::Mesh(path) => {
                    let mesh = match meshes.entry(path) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(read_mesh(path)?),
                    };
                    if geometry.triangles().len() + mesh.triangle_count() > MAX_TRIANGLES {
                        return Err(Finding::in_mesh(path, MeshError::too_many_triangles()));
                    }
                    geometry.add_mesh(path.as_str(), mesh, &piece.transform());
                }
            }
        }
        Ok(geometry)
    }
}

impl Project {
    /// A level's geometry, with its saved navmesh if that is fresh, and otherwise a new bake. A level with no geometry
    /// has no navmesh. The second value says whether it had to bake.
    pub fn load_stage(&self, path: &AssetPath) -> Result<(Stage, bool), ProjectError> {
        let level = self.require_playable(path)?;
        let stage = Stage::new(level.build_geometry(|mesh| self.storage.read_mesh(mesh).map(Arc::new))?);
        if level.geometry.is_empty() {
            return Ok((stage, false));
        }
        let (mesh, baked) = match self.storage.read_navmesh(path, level, stage.geometry()) {
            Ok(saved) => (saved, false),
            Err(fault) if !level.bake_on_load => return Err(fault.into()),
            Err(_) => {
                (NavMesh::bake(stage.geometry(), &level.bake).map_err(|error| Finding::error(path, error))?, true)
            }
        };
        Ok((stage.with_mesh(Arc::new(mesh)), baked))
    }
}
