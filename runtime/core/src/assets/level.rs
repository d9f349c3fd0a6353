//! The definition of a level, as its file has it.

use std::collections::BTreeMap;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use prowl_nav::{BakeSettings, Collider, DEFAULT_SIGHT_LAYER, Filter, Link, Traits, Transform, Volume};
use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::locate::{items_in, step_into};
use super::{Entity, Streaming};
use crate::logic::{AssetFormat, AssetPath, FormatVersion, Step, read_ron, write_ron};
use crate::perception::Shadow;
use crate::places::{CoverSettings, Door, Route};
use crate::spawn::LevelOfDetail;

sparse_struct! {
    /// A `.level.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Level {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// How its main navmesh is baked.
        pub bake: BakeSettings = BakeSettings::default(),
        /// Extra navmeshes, for agents of other sizes.
        pub profiles: Vec<Profile> = Vec::new(),
        /// Whether to bake the navmesh on load if no up-to-date one is saved. If this is false, a missing or stale
        /// navmesh is an error.
        pub bake_on_load: bool = true,
        /// With `Some`, only the tiles near players and other streaming sources are loaded.
        pub streaming: Option<Streaming> = None,
        /// The meshes, heightmaps and colliders, which agents walk on and which block sight.
        pub geometry: Vec<Piece> = Vec::new(),
        /// Volumes that give the floor an area type. Where they overlap, the last one counts.
        pub areas: Vec<AreaVolume> = Vec::new(),
        /// Area types that only a script or the game adds while the world runs. A filter can then have rules for them.
        pub added_area_types: Vec<String> = Vec::new(),
        /// The default cost of each area type. An agent's own filter overrides it.
        pub filter: Filter = Filter::default(),
        /// Off-mesh links: jumps, drops, ladders and teleports.
        pub links: Vec<Link> = Vec::new(),
        /// Dynamic obstacles, which are carved out of the navmeshes while the world runs.
        pub obstacles: Vec<Obstacle> = Vec::new(),
        /// Doors, which agents open on their way.
        pub doors: Vec<Door> = Vec::new(),
        /// Patrol routes that agents share.
        pub routes: Vec<Route> = Vec::new(),
        /// Volumes of shadow or foliage.
        pub shadows: Vec<Shadow> = Vec::new(),
        /// How cover points are generated along its walls. With `None`, it has only the cover points that were placed
        /// by hand.
        pub cover: Option<CoverSettings> = None,
        /// The AI level of detail (LOD): how often brains think when they are far from the viewer.
        pub detail: LevelOfDetail = LevelOfDetail::default(),
        /// The entities that it starts with.
        pub entities: Vec<Entity> = Vec::new(),
        /// Silences the checker's warnings about the level, except those about entities. Each entity has its own
        /// `quiet`.
        pub quiet: bool = false,
    }
}

impl AssetFormat for Level {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        let mut level: Self = read_ron(text)?;
        if level.entities.iter().any(|entity| entity.prefab.is_some()) {
            let entity_texts = step_into(text, Step::Field("entities")).map(items_in).unwrap_or_default();
            for (entity, text) in level.entities.iter_mut().zip(entity_texts) {
                if entity.prefab.is_some() {
                    entity.keep_explicit_defaults(text);
                }
            }
        }
        Ok(level)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        for entity in &mut self.entities {
            entity.for_each_reference(visit);
        }
        for waypoint in self.routes.iter_mut().flat_map(|route| &mut route.waypoints) {
            waypoint.tree.iter_mut().for_each(&mut *visit);
        }
        for piece in &mut self.geometry {
            if let Shape::Mesh(file) | Shape::Heightmap { file, .. } = &mut piece.shape {
                visit(file);
            }
        }
    }

    fn is_quiet_at(&self, place: &[Step]) -> bool {
        match *place {
            [Step::Field("entities"), Step::Item(index), ..] => self.entities.get(index).is_some_and(|it| it.quiet),
            _ => self.quiet,
        }
    }
}

impl Level {
    /// The mesh or heightmap file of each piece that has one.
    pub fn linked_files(&self) -> impl Iterator<Item = &AssetPath> {
        self.geometry.iter().filter_map(|piece| piece.shape.file())
    }

    /// The profile name and the bake settings of each navmesh. The main navmesh comes first, and has no name.
    pub fn bakes(&self) -> impl Iterator<Item = (Option<&str>, &BakeSettings)> {
        std::iter::once((None, &self.bake))
            .chain(self.profiles.iter().map(|profile| (Some(profile.name.as_str()), &profile.bake)))
    }

    /// Where a navmesh of the level at `path` is saved.
    pub fn navmesh_path(path: &AssetPath, profile: Option<&str>) -> AssetPath {
        // The checker rejects other characters. Replace them anyway, so that a name cannot lead out of the folder.
        let safe = |name: &str| format!(".{}", name.replace(|letter| !Profile::allows(letter), "_"));
        AssetPath::new(&format!("{}{}.navmesh", path.stem(), profile.map(safe).unwrap_or_default()))
    }
}

sparse_struct! {
    /// A navmesh for agents of one size.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Profile {
        /// The name that an agent's movement settings refer to. It is also part of the navmesh's file name.
        pub name: String = String::new() => always,
        /// How it is baked.
        pub bake: BakeSettings = BakeSettings::default(),
    }
}

impl Profile {
    /// Whether a profile's name may contain this character.
    pub(crate) fn allows(letter: char) -> bool {
        letter.is_alphanumeric() || " -_".contains(letter)
    }
}

sparse_struct! {
    /// A volume that gives the floor inside it an area type.
    #[derive(Clone, Debug, PartialEq)]
    pub struct AreaVolume {
        /// The area type, such as `mud`. A filter gives it a cost, or forbids it.
        pub area: String = String::new() => always,
        /// Its shape and position.
        pub volume: Volume = Volume::default() => always,
    }
}

sparse_struct! {
    /// A crate, a gate, or anything else that blocks the way for a time.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Obstacle {
        /// The name that the game refers to it by. It is unique within the level.
        pub name: String = String::new() => always,
        /// Its shape and position.
        pub volume: Volume = Volume::default() => always,
        /// Whether it blocks the way at the start.
        pub enabled: bool = true,
        /// It blocks the sight of agents that use one of these layers. With none it is glass.
        pub sight_layers: Vec<String> = vec![DEFAULT_SIGHT_LAYER.to_owned()],
    }
}

/// The shape of a piece of level geometry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Shape {
    /// A solid box of this size in meters, centered on the piece's position.
    Box(f32, f32, f32),
    /// A solid slope that fits a box of this size, and rises toward -Z.
    Ramp(f32, f32, f32),
    /// A solid sphere of this radius.
    Sphere(f32),
    /// A solid upright capsule, by its radius and its height from tip to tip.
    Capsule(f32, f32),
    /// An OBJ, glTF, GLB or FBX file. It is linked, not copied, and may lie outside the project.
    Mesh(AssetPath),
    /// Terrain from a grid of heights. It is centered on the piece's position, and a height of 0 is level with that.
    Heightmap {
        /// A PNG or RAW file. It is linked, as a mesh is.
        file: AssetPath,
        /// Its width, the height of the highest possible sample, and its depth, in meters.
        size: Vec3,
        /// The number of samples in a row, for a RAW file that is not square.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        width: Option<u32>,
    },
}

impl Shape {
    /// The shape as a collider, unless it is read from a file.
    pub(crate) fn collider(&self) -> Option<Collider> {
        match *self {
            Self::Box(x, y, z) => Some(Collider::Box(Vec3::new(x, y, z))),
            Self::Ramp(x, y, z) => Some(Collider::Ramp(Vec3::new(x, y, z))),
            Self::Sphere(radius) => Some(Collider::Sphere(radius)),
            Self::Capsule(radius, height) => Some(Collider::Capsule { radius, height }),
            Self::Mesh(_) | Self::Heightmap { .. } => None,
        }
    }

    /// The file of a mesh or a heightmap.
    pub fn file(&self) -> Option<&AssetPath> {
        match self {
            Self::Mesh(file) | Self::Heightmap { file, .. } => Some(file),
            Self::Box(..) | Self::Ramp(..) | Self::Sphere(_) | Self::Capsule(..) => None,
        }
    }
}

sparse_struct! {
    /// A mesh, a heightmap or a collider, placed in a level.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Piece {
        /// The name that the editor and error messages show.
        pub name: String = String::new() => always,
        /// Its collider, mesh or heightmap.
        pub shape: Shape = Shape::Box(1.0, 1.0, 1.0) => always,
        /// Its position in meters.
        pub position: Vec3 = Vec3::ZERO,
        /// Degrees about each axis, applied in the order Z, X, Y.
        pub rotation: Vec3 = Vec3::ZERO,
        /// A factor for each axis.
        pub scale: Vec3 = Vec3::ONE,
        /// Makes a face of its mesh walkable whichever way it is wound. A closed shape still gets no floor inside it.
        pub double_sided: bool = false,
        /// Whether it moves, its tags, its sight layers and its area type.
        pub traits: Traits = Traits::default(),
        /// Traits for the nodes, objects or groups of a mesh file, by name. They override what the file says.
        pub parts: BTreeMap<String, Traits> = BTreeMap::new(),
    }
}

impl Piece {
    /// Its position, rotation and scale.
    pub fn transform(&self) -> Transform {
        Transform { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}
