//! A level as the editor edits it.

use std::collections::BTreeMap;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use prowl_nav::{BakeSettings, Collider, Filter, Link, Traits, Transform, Volume};
use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::Entity;
use super::locate::{items_in, step_into};
use crate::logic::{AssetFormat, AssetPath, FormatVersion, Step, read_ron, write_ron};
use crate::places::CoverSettings;
use crate::spawn::LevelOfDetail;

sparse_struct! {
    /// A `.level.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Level {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// How its main navmesh is baked.
        pub bake: BakeSettings = BakeSettings::default(),
        /// Further navmeshes, for agents of other sizes.
        pub profiles: Vec<Profile> = Vec::new(),
        /// With no fresh navmesh saved beside it, one is baked when the level is loaded. Otherwise that is an error.
        pub bake_on_load: bool = true,
        /// What blocks walking and sight.
        pub geometry: Vec<Piece> = Vec::new(),
        /// Volumes that give the floor an area type. Where they overlap, the last one counts.
        pub areas: Vec<AreaVolume> = Vec::new(),
        /// What areas cost, for every agent whose own filter does not say.
        pub filter: Filter = Filter::default(),
        /// Jumps, drops, ladders and teleports.
        pub links: Vec<Link> = Vec::new(),
        /// What is carved out of the navmeshes while the world runs.
        pub obstacles: Vec<Obstacle> = Vec::new(),
        /// How cover points are generated along its walls. With none, it has only those that are placed.
        pub cover: Option<CoverSettings> = None,
        /// How often brains think when they are far from the viewer.
        pub detail: LevelOfDetail = LevelOfDetail::default(),
        /// Who is in it at the start.
        pub entities: Vec<Entity> = Vec::new(),
        /// Silences the warnings about all but its entities, which each have their own switch.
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
                    entity.keep_spelled_defaults(text);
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
        for piece in &mut self.geometry {
            if let Shape::Mesh(mesh) = &mut piece.shape {
                visit(mesh);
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
    /// The mesh file of each piece that has one.
    pub fn mesh_files(&self) -> impl Iterator<Item = &AssetPath> {
        self.geometry.iter().filter_map(|piece| piece.shape.collider().err())
    }

    /// The settings of each navmesh with the name of its profile, starting with the main one, which has none.
    pub fn bakes(&self) -> impl Iterator<Item = (Option<&str>, &BakeSettings)> {
        std::iter::once((None, &self.bake))
            .chain(self.profiles.iter().map(|profile| (Some(profile.name.as_str()), &profile.bake)))
    }

    /// Where a navmesh of the level at `path` is saved.
    pub fn navmesh_path(path: &AssetPath, profile: Option<&str>) -> AssetPath {
        // The checker refuses such a name, and this keeps it from leading out of the folder even so.
        let safe = |name: &str| format!(".{}", name.replace(|letter| !Profile::allows(letter), "_"));
        AssetPath::new(&format!("{}{}.navmesh", path.stem(), profile.map(safe).unwrap_or_default()))
    }
}

sparse_struct! {
    /// A navmesh for agents of one size.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Profile {
        /// What an agent's movement refers to it by. It is part of a file's name too.
        pub name: String = String::new() => always,
        /// How it is baked.
        pub bake: BakeSettings = BakeSettings::default(),
    }
}

impl Profile {
    /// Whether a name may have this character.
    pub(super) fn allows(letter: char) -> bool {
        letter.is_alphanumeric() || " -_".contains(letter)
    }
}

sparse_struct! {
    /// Gives the floor inside it an area type.
    #[derive(Clone, Debug, PartialEq)]
    pub struct AreaVolume {
        /// Such as `mud`. A filter gives it a cost, or forbids it.
        pub area: String = String::new() => always,
        /// Where.
        pub volume: Volume = Volume::default() => always,
    }
}

sparse_struct! {
    /// A door, a crate, or anything else that blocks the way for a time.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Obstacle {
        /// What the game refers to it by. Unique within the level.
        pub name: String = String::new() => always,
        /// Where.
        pub volume: Volume = Volume::default() => always,
        /// Whether it blocks the way at the start.
        pub enabled: bool = true,
    }
}

/// What a piece of geometry is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A solid box of this size in metres, centred on the piece's position.
    Box(f32, f32, f32),
    /// A solid slope that fits a box of this size, and rises towards -Z.
    Ramp(f32, f32, f32),
    /// A solid sphere of this radius.
    Sphere(f32),
    /// A solid upright capsule, by its radius and its height from tip to tip.
    Capsule(f32, f32),
    /// An OBJ, glTF, GLB or FBX file. It is linked, not copied, and may lie outside the project.
    Mesh(AssetPath),
}

impl Shape {
    /// The solid that it is, or else the file that it links to.
    pub(super) fn collider(&self) -> Result<Collider, &AssetPath> {
        match *self {
            Self::Box(x, y, z) => Ok(Collider::Box(Vec3::new(x, y, z))),
            Self::Ramp(x, y, z) => Ok(Collider::Ramp(Vec3::new(x, y, z))),
            Self::Sphere(radius) => Ok(Collider::Sphere(radius)),
            Self::Capsule(radius, height) => Ok(Collider::Capsule { radius, height }),
            Self::Mesh(ref path) => Err(path),
        }
    }
}

sparse_struct! {
    /// A mesh or a collider, placed in a level.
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
        /// A face of its mesh is a floor whichever way it is wound. A closed shape gains no floor inside it.
        pub double_sided: bool = false,
        /// Whether it moves, its tags, its sight layers and its area type.
        pub traits: Traits = Traits::default(),
        /// The same for the nodes, objects or groups of a mesh file, by name, over what the file says.
        pub parts: BTreeMap<String, Traits> = BTreeMap::new(),
    }
}

impl Piece {
    /// Its placement.
    pub fn transform(&self) -> Transform {
        Transform { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}
