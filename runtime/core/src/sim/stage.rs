//! A level's geometry and navmeshes.

use std::sync::Arc;

use prowl_nav::{Geometry, NavMesh, RayCaster};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_bytes::ByteBuf;

/// A level's geometry and its navmeshes. Cloning one is cheap.
#[derive(Clone)]
#[doc(alias = "Scene", alias = "LevelGeometry", alias = "NavWorld")]
pub struct Stage {
    rays: Arc<RayCaster>,
    /// By profile. The main one has no name.
    pub(crate) meshes: Vec<(Option<String>, Arc<NavMesh>)>,
}

impl Stage {
    /// Geometry with no navmesh, on which agents walk straight at their goals.
    pub fn new(geometry: Geometry) -> Self {
        Self { rays: Arc::new(RayCaster::new(Arc::new(geometry))), meshes: Vec::new() }
    }

    /// A copy of the stage with this navmesh for an agent profile. With `None` it is the main navmesh.
    pub fn with_mesh(&self, profile: Option<&str>, mesh: Arc<NavMesh>) -> Self {
        let mut stage = self.clone();
        stage.meshes.retain(|(name, _)| name.as_deref() != profile);
        stage.meshes.push((profile.map(str::to_owned), Arc::new(mesh.with_geometry(self.rays.clone()))));
        stage.meshes.sort_by(|a, b| a.0.cmp(&b.0));
        stage
    }

    /// The triangles.
    pub fn geometry(&self) -> &Arc<Geometry> {
        self.rays.geometry()
    }

    /// Raycasts against the triangles.
    pub fn rays(&self) -> &RayCaster {
        &self.rays
    }

    /// The navmesh of a profile. For `None`, or a profile that the level does not have, it is the main one.
    pub fn mesh(&self, profile: Option<&str>) -> Option<&NavMesh> {
        let wanted = self.meshes.iter().rev().find(|(name, _)| name.is_none() || name.as_deref() == profile);
        wanted.map(|(_, mesh)| &**mesh)
    }

    /// The names of the off-mesh links. A name can repeat.
    pub(crate) fn link_names(&self) -> impl Iterator<Item = &str> {
        let baked = self.meshes.iter().flat_map(|(_, mesh)| mesh.links()).map(|(link, _)| link);
        self.geometry().links().iter().chain(baked).map(|link| link.name.as_str())
    }

    pub(crate) fn has_link(&self, name: &str) -> bool {
        self.meshes.iter().any(|(_, mesh)| mesh.has_link_named(name)) || self.link_names().any(|known| known == name)
    }

    /// A number for each profile that changes whenever its navmesh does.
    #[doc(hidden)]
    pub fn revisions(&self) -> impl Iterator<Item = (Option<&str>, u64)> {
        self.meshes.iter().map(|(name, mesh)| (name.as_deref(), mesh.revision))
    }
}

impl PartialEq for Stage {
    fn eq(&self, other: &Self) -> bool {
        self.revisions().eq(other.revisions()) && self.geometry() == other.geometry()
    }
}

impl std::fmt::Debug for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Stage({} triangles, {} navmeshes)", self.geometry().triangles().len(), self.meshes.len())
    }
}

/// A stage can be an input, and inputs are recorded.
impl Serialize for Stage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let meshes: Option<Vec<_>> =
            self.meshes.iter().map(|(name, mesh)| Some((name, ByteBuf::from(mesh.to_bytes()?)))).collect();
        let meshes = meshes.ok_or_else(|| ser::Error::custom("a navmesh that was not baked cannot be saved"))?;
        (self.geometry().saved(), meshes).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (saved, meshes): (_, Vec<(Option<String>, ByteBuf)>) = Deserialize::deserialize(deserializer)?;
        let stage = Self::new(Geometry::restore(saved).map_err(de::Error::custom)?);
        meshes.into_iter().try_fold(stage, |stage, (name, bytes)| {
            Ok(stage.with_mesh(name.as_deref(), Arc::new(NavMesh::from_bytes(&bytes).map_err(de::Error::custom)?)))
        })
    }
}
