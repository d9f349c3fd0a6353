//! A level's geometry and navmeshes.

use std::sync::Arc;

use prowl_nav::{BakeSettings, Geometry, NavMesh, RayCaster};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_bytes::ByteBuf;

use super::{StreamedMesh, TileCache, Volumes};
use crate::assets::Finding;

/// A level's geometry and its navmeshes. Cloning one is cheap.
#[derive(Clone)]
#[doc(alias = "Scene", alias = "LevelGeometry", alias = "NavWorld")]
pub struct Stage {
    rays: Arc<RayCaster>,
    /// By profile. The main one has no name.
    pub(crate) meshes: Vec<(Option<String>, Arc<NavMesh>)>,
    /// Where the tiles of each navmesh come from. Empty unless the stage is streamed.
    pub(crate) streamed: Vec<StreamedMesh>,
    pub(crate) tile_cache: Arc<TileCache>,
    /// What was wrong with its files. A world reports these in its first step on the stage.
    pub(crate) warnings: Arc<[Finding]>,
    /// The obstacles that are enabled, each with its sight layers. A world sets them.
    pub(crate) obstacles: Volumes<Vec<String>>,
}

impl Stage {
    /// Geometry with no navmesh, on which agents walk straight at their goals.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            rays: Arc::new(RayCaster::new(Arc::new(geometry))),
            meshes: Vec::new(),
            streamed: Vec::new(),
            tile_cache: Arc::default(),
            warnings: Arc::default(),
            obstacles: Volumes::default(),
        }
    }

    /// A copy of the stage with this navmesh for an agent profile. With `None` it is the main navmesh.
    pub fn with_mesh(&self, profile: Option<&str>, mesh: Arc<NavMesh>) -> Self {
        let mut stage = self.clone();
        stage.meshes.retain(|(name, _)| name.as_deref() != profile);
        stage.meshes.push((profile.map(str::to_owned), Arc::new(mesh.with_geometry(self.rays.clone()))));
        stage.meshes.sort_by(|a, b| a.0.cmp(&b.0));
        stage
    }

    /// A copy of the stage in which a level's obstacles block sight and sound, as they do when the level begins.
    #[doc(hidden)]
    pub fn with_obstacles_of(&self, level: &crate::assets::Level) -> Self {
        let mut obstacles = Volumes::default();
        for obstacle in level.obstacles.iter().filter(|obstacle| obstacle.enabled) {
            obstacles.set(&obstacle.name, Some((obstacle.volume, obstacle.sight_layers.clone())));
        }
        Self { obstacles, ..self.clone() }
    }

    /// `mesh` has no tiles. The main navmesh must be added first.
    pub(crate) fn with_streamed_mesh(&self, streamed: StreamedMesh, mesh: NavMesh) -> Self {
        let mut stage = self.with_mesh(streamed.profile.as_deref(), Arc::new(mesh));
        stage.streamed.push(streamed);
        stage
    }

    pub(crate) fn with_warnings(mut self, warnings: Vec<Finding>) -> Self {
        self.warnings = self.warnings.iter().cloned().chain(warnings).collect();
        self
    }

    /// Whether it is the stage of a streamed level, whose navmeshes have only the tiles that a world has loaded.
    pub fn is_streamed(&self) -> bool {
        !self.streamed.is_empty()
    }

    pub(crate) fn streamed_mesh(&self, profile: Option<&str>) -> Option<&StreamedMesh> {
        self.streamed.iter().find(|mesh| mesh.profile.as_deref() == profile)
    }

    fn streamed_bakes(&self) -> impl Iterator<Item = (&Option<String>, &BakeSettings)> {
        self.streamed.iter().map(|mesh| (&mesh.profile, &mesh.settings))
    }

    /// Only the navmesh of exactly this profile.
    pub(crate) fn own_mesh(&self, profile: Option<&str>) -> Option<&Arc<NavMesh>> {
        self.meshes.iter().find(|(name, _)| name.as_deref() == profile).map(|(_, mesh)| mesh)
    }

    pub(crate) fn own_mesh_mut(&mut self, profile: Option<&str>) -> Option<&mut Arc<NavMesh>> {
        self.meshes.iter_mut().find(|(name, _)| name.as_deref() == profile).map(|(_, mesh)| mesh)
    }

    /// Changes what blocks sight, and leaves the polygons as they are.
    pub(crate) fn set_geometry(&mut self, geometry: Arc<Geometry>) {
        if Arc::ptr_eq(&geometry, self.geometry()) {
            return;
        }
        self.rays = Arc::new(RayCaster::new(geometry));
        for (_, mesh) in &mut self.meshes {
            *mesh = Arc::new(mesh.with_geometry(self.rays.clone()));
        }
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
        self.revisions().eq(other.revisions())
            && self.streamed_bakes().eq(other.streamed_bakes())
            && self.geometry() == other.geometry()
    }
}

impl std::fmt::Debug for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Stage({} triangles, {} navmeshes)", self.geometry().triangles().len(), self.meshes.len())
    }
}

/// The geometry, the file of each navmesh, and the bake settings of each navmesh if the stage is streamed.
#[derive(Deserialize)]
struct RecordedStage<G>(G, Vec<(Option<String>, ByteBuf)>, #[serde(default)] Vec<(Option<String>, BakeSettings)>);

/// A stage can be an input, and inputs are recorded. A streamed one is recorded without its tiles, and a replay bakes them.
impl Serialize for Stage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let meshes: Option<Vec<_>> =
            self.meshes.iter().map(|(name, mesh)| Some((name, ByteBuf::from(mesh.to_bytes()?)))).collect();
        let meshes = meshes.ok_or_else(|| ser::Error::custom("a navmesh that was not baked cannot be saved"))?;
        (self.geometry().saved(), meshes, Vec::from_iter(self.streamed_bakes())).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let RecordedStage(saved, meshes, streamed) = RecordedStage::deserialize(deserializer)?;
        let mut stage = Self::new(Geometry::restore(saved).map_err(de::Error::custom)?);
        stage.streamed.extend(streamed.into_iter().map(|(profile, settings)| StreamedMesh {
            profile,
            settings,
            file: None,
        }));
        meshes.into_iter().try_fold(stage, |stage, (name, bytes)| {
            Ok(stage.with_mesh(name.as_deref(), Arc::new(NavMesh::from_bytes(&bytes).map_err(de::Error::custom)?)))
        })
    }
}
