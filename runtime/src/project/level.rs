//! A level as the editor edits it.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, FormatVersion, Value};
use crate::math::Pose;
use crate::nav::{BakeSettings, NavSettings, Transform};
use crate::perception::Sight;
use crate::sim::Waypoint;
use crate::sparse::sparse_struct;

sparse_struct! {
    /// A `.level.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Level {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// How its navmesh is baked.
        pub bake: BakeSettings = BakeSettings::default(),
        /// With no fresh navmesh saved beside it, one is baked when the level is loaded. Otherwise that is an error.
        pub bake_on_load: bool = true,
        /// What blocks walking and sight.
        pub geometry: Vec<Piece> = Vec::new(),
        /// Who is in it at the start.
        pub entities: Vec<Entity> = Vec::new(),
    }
}

impl Level {
    /// The mesh file of each piece that has one.
    pub fn mesh_files(&self) -> impl Iterator<Item = &AssetPath> {
        self.geometry.iter().filter_map(|piece| if let Shape::Mesh(path) = &piece.shape { Some(path) } else { None })
    }

    /// Where the navmesh of the level at `path` is saved.
    pub fn navmesh_path(path: &AssetPath) -> AssetPath {
        AssetPath::new(&format!("{}.navmesh", path.stem()))
    }
}

/// What a piece of geometry is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A solid box of this size in metres, centred on the piece's position.
    Box(f32, f32, f32),
    /// An OBJ, glTF or GLB file. It is linked, not copied, and may lie outside the project.
    Mesh(AssetPath),
}

sparse_struct! {
    /// A mesh or a box, placed in a level.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Piece {
        /// What the editor and errors call it.
        pub name: String = String::new() => always,
        /// What it is.
        pub shape: Shape = Shape::Box(1.0, 1.0, 1.0) => always,
        /// Metres.
        pub position: Vec3 = Vec3::ZERO,
        /// Degrees about each axis, applied in the order Z, X, Y.
        pub rotation: Vec3 = Vec3::ZERO,
        /// A factor for each axis.
        pub scale: Vec3 = Vec3::ONE,
    }
}

impl Piece {
    /// Its placement.
    pub fn transform(&self) -> Transform {
        Transform { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}

sparse_struct! {
    /// How an entity thinks.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Controller {
        /// A tree, a machine or an archetype. With none, the entity has only a blackboard.
        pub logic: Option<AssetPath> = None,
        /// Seconds between thinks. `None` is the project's interval, and 0 is every tick.
        pub think_interval: Option<f32> = None,
        /// Whether it thinks from the start.
        pub enabled: bool = true,
        /// Values that its blackboard starts with.
        pub blackboard: BTreeMap<String, Value> = BTreeMap::new(),
    }
}

sparse_struct! {
    /// An agent, or anything else with a position.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Entity {
        /// Unique within the level.
        pub name: String = String::new() => always,
        /// Where its feet are.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Degrees about +Y. Zero faces -Z.
        pub yaw: f32 = 0.0,
        /// What others' sight looks for.
        pub tags: Vec<String> = Vec::new(),
        /// Which side it is on.
        pub team: u32 = 0,
        /// The user can take it over while playing in the editor.
        pub player: bool = false,
        /// How it thinks.
        pub brain: Option<Controller> = None,
        /// How it moves. `None` is its archetype's, or else not at all.
        pub movement: Option<NavSettings> = None,
        /// How it sees. `None` is its archetype's, or else not at all.
        pub sight: Option<Sight> = None,
        /// What Patrol walks.
        pub route: Vec<Waypoint> = Vec::new(),
    }
}

impl Entity {
    /// Where it starts.
    pub fn pose(&self) -> Pose {
        Pose { position: self.position, yaw: self.yaw.to_radians() }
    }

    /// The asset that its brain runs.
    pub fn logic(&self) -> Option<&AssetPath> {
        self.brain.as_ref()?.logic.as_ref()
    }
}
