//! The bytes of a saved game.

use std::collections::BTreeMap;

use prowl_base::file_header::{FileHeader, HeaderError};
use prowl_nav::Geometry;
use serde::{Deserialize, Serialize};

use super::world::{SavedWorld, WorldState};
use super::{encoding, format1};
use crate::logic::AssetPath;
use crate::project::{Entity, Obstacle};
use crate::sim::{AddedGeometry, SavedPaths};
use crate::world::{Input, InputError, World};

const VERSION: u32 = 2;
const HEADER: FileHeader = FileHeader { signature: b"PROWLSAV", version: VERSION };

/// Why a snapshot cannot be restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// It is some other kind of data.
    #[error("This is not a snapshot of a Prowl world.")]
    NotASnapshot,
    /// A later release wrote it, in this format version.
    #[error("This snapshot has format version {0}, but this Prowl reads version {VERSION}. Update Prowl.")]
    Newer(u32),
    /// It is cut short or corrupt.
    #[error("This snapshot is cut short or corrupt.")]
    Damaged,
    /// It was saved on this other level.
    #[error("This snapshot is of the level `{0}`. Restore it into a world on that level.")]
    OtherLevel(AssetPath),
    /// It was saved with [unsaved](AddedGeometry::unsaved) geometry of this name, which the game has not given back.
    #[error("This snapshot needs the geometry `{0}`, which it does not hold. Give it back with `World::restore_with`.")]
    MissingGeometry(String),
    /// The geometry that the game has given back for this name is not what the snapshot was saved with.
    #[error("This snapshot was saved with other geometry named `{0}`. Give back exactly the geometry that was added.")]
    WrongGeometry(String),
    /// Its geometry cannot be baked into the level as the level is now, for this reason.
    #[error("This snapshot's geometry cannot be baked. {0}")]
    BakeFailed(String),
}

/// All that follows the header of a saved game.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedGameFile<'a> {
    /// Tells whether the project has changed since.
    assets_hash: u64,
    /// The world's hash, as the release that saved it computed it.
    hash: u64,
    world: SavedWorld<'a>,
    paths: SavedPaths,
    /// The obstacles as the level defined them, to tell what a patch has changed from what the game has changed.
    level_obstacles: Option<Vec<Obstacle>>,
    /// Inputs that were sent but not yet applied, by their tick.
    inputs: BTreeMap<u64, Vec<Input>>,
    /// The next tick's inputs start with this many spawns whose ids the game already has.
    promised_spawns: usize,
    /// The geometry that inputs have added, unless it is unsaved. The world refers to it by hash.
    geometry: Vec<AddedGeometry>,
}

impl<'a> SavedGameFile<'a> {
    pub(super) fn new(mut state: WorldState<'a>) -> Self {
        let hash = state.hash();
        let WorldState { assets_hash, world, paths } = state;
        Self { assets_hash, hash, world, paths: SavedPaths::new(&paths), ..Self::default() }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        HEADER.around(&encoding::pack(self).expect("all state can be serialized"))
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<SavedGameFile<'static>, SnapshotError> {
        let (version, body) = HEADER.open(bytes).map_err(|error| match error {
            HeaderError::Foreign => SnapshotError::NotASnapshot,
            HeaderError::Newer(version) => SnapshotError::Newer(version),
            HeaderError::Damaged => SnapshotError::Damaged,
        })?;
        let mut body = encoding::decompress(body).ok_or(SnapshotError::Damaged)?;
        if version == 1 {
            body = format1::convert_saved_game(&body).ok_or(SnapshotError::Damaged)?;
        }
        encoding::decode(&body).ok_or(SnapshotError::Damaged)
    }

    pub(super) fn stored_hash(&self) -> u64 {
        self.hash
    }
}

pub(super) fn by_hash<'a>(geometry: impl Iterator<Item = &'a AddedGeometry>) -> BTreeMap<u64, AddedGeometry> {
    geometry.map(|geometry| (geometry.hash(), geometry.clone())).collect()
}

/// Looks among the `known` geometry first.
pub(super) fn geometry_finder(
    known: BTreeMap<u64, AddedGeometry>,
    mut give_back: impl FnMut(&str, u64) -> Option<Geometry>,
) -> impl FnMut(&str, u64) -> Result<AddedGeometry, SnapshotError> {
    move |name, hash| {
        if let Some(geometry) = known.get(&hash) {
            return Ok(geometry.clone());
        }
        let given = give_back(name, hash).ok_or_else(|| SnapshotError::MissingGeometry(name.to_owned()))?;
        let given = AddedGeometry::unsaved(given);
        if given.hash() == hash { Ok(given) } else { Err(SnapshotError::WrongGeometry(name.to_owned())) }
    }
}

impl World {
    /// A hash of the world's state. Two runs that have the same hash are in the same state.
    ///
    /// It leaves out the assets, the inputs that are not yet applied, and the wording of warnings.
    pub fn hash(&self) -> u64 {
        WorldState::of(self).hash()
    }

    /// Saves the world's state, with the inputs that were sent but not yet applied. Every later release can restore it.
    ///
    /// It holds the geometry that inputs have added. It holds no assets and none of the level's geometry, so it leaves out
    /// a waiting [`Input::Reload`] or [`Input::SetStage`].
    #[doc(alias = "save")]
    pub fn snapshot(&self) -> Vec<u8> {
        let mut file = SavedGameFile::new(WorldState::of(self));
        if !self.promised.is_empty() {
            file.inputs.insert(self.clock.tick, self.promised.clone());
        }
        for (&tick, inputs) in &self.inputs {
            let kept = inputs.iter().filter(|input| !matches!(input, Input::Reload(_) | Input::SetStage(_)));
            file.inputs.entry(tick).or_default().extend(kept.cloned());
        }
        file.promised_spawns = self.promised.len();
        file.level_obstacles = self.assets.level(&self.level).map(|level| level.obstacles.clone());
        file.geometry = by_hash(self.added_geometry().filter(|geometry| geometry.is_saved())).into_values().collect();
        file.to_bytes()
    }

    /// Loads a snapshot of a world on the same level. The inputs that were waiting when it was saved replace those that
    /// are waiting now. After an error, nothing has changed.
    ///
    /// In the release that saved it, the run goes on bit for bit. In a later release, agents keep their orders but may
    /// plan their paths again. If the assets have changed, running nodes are matched by id and states by name, as in a
    /// reload.
    #[doc(alias = "load")]
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), SnapshotError> {
        self.restore_with(snapshot, |_, _| None)
    }

    /// Like [`restore`](Self::restore), for a snapshot with [unsaved](AddedGeometry::unsaved) geometry. `give_back` gets
    /// the name and the [hash](AddedGeometry::hash) of each one that the world does not have now, and returns it.
    ///
    /// While tiles are baked again, a snapshot also needs the geometry that was just replaced or removed.
    pub fn restore_with(
        &mut self,
        snapshot: &[u8],
        give_back: impl FnMut(&str, u64) -> Option<Geometry>,
    ) -> Result<(), SnapshotError> {
        self.restore_saved_game(snapshot, &[], give_back)
    }

    pub(super) fn restore_saved_game(
        &mut self,
        snapshot: &[u8],
        geometry: &[AddedGeometry],
        give_back: impl FnMut(&str, u64) -> Option<Geometry>,
    ) -> Result<(), SnapshotError> {
        let file = SavedGameFile::from_bytes(snapshot)?;
        let mut find =
            geometry_finder(by_hash(file.geometry.iter().chain(geometry).chain(self.added_geometry())), give_back);
        let state = WorldState { assets_hash: file.assets_hash, world: file.world, paths: file.paths.read() };
        let mut restored = state.load_into(self, &mut find)?;
        if let Some(obstacles) = file.level_obstacles {
            restored.follow_patched_obstacles(obstacles);
        }
        restored.resend(file.inputs, file.promised_spawns)?;
        *self = restored;
        Ok(())
    }

    /// Sends saved inputs again, so that they pass the same check as new ones.
    fn resend(&mut self, inputs: BTreeMap<u64, Vec<Input>>, promised_spawns: usize) -> Result<(), SnapshotError> {
        for (tick, inputs) in inputs {
            for (position, input) in inputs.into_iter().enumerate() {
                let result = match input {
                    spawn if tick == self.clock().tick && position < promised_spawns => {
                        self.resend_promised_spawn(spawn)
                    }
                    other => self.send_at(tick, other),
                };
                match result {
                    // The project may have lost a prefab since.
                    Ok(()) | Err(InputError::CannotSpawn(_)) => {}
                    Err(_) => return Err(SnapshotError::Damaged),
                }
            }
        }
        Ok(())
    }

    /// If the entity can no longer be spawned, an empty one comes and goes in its place. So the spawns after it still
    /// get the ids that the game has for them.
    fn resend_promised_spawn(&mut self, spawn: Input) -> Result<(), InputError> {
        let id = match spawn {
            Input::Spawn(entity) => self.spawn_entity(*entity),
            Input::PutAgent(agent, pose) => self.put_agent(*agent, pose),
            other => return self.send(other),
        };
        if id.is_ok() {
            return Ok(());
        }
        let placeholder = self.spawn_entity(Entity::default())?;
        self.send(Input::Despawn(placeholder))
    }
}
