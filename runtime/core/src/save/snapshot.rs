//! The snapshots that a recording rewinds to.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::file::{by_hash, geometry_finder};
use super::world::WorldState;
use super::{SavedGameFile, SnapshotError, encoding};
use crate::sim::AddedGeometry;
use crate::world::World;

/// A world's state at one tick, without the inputs that wait, since a recording logs those. Cloning one is cheap.
///
/// It is serialized as a saved game without its added geometry, since many snapshots share that.
#[derive(Clone)]
pub struct Snapshot {
    form: Form,
    bytes: Arc<[u8]>,
    /// What inputs have added to the level.
    pub geometry: Arc<[AddedGeometry]>,
}

#[derive(Clone, Copy)]
enum Form {
    /// Without field names, which is quicker and smaller. It never leaves this process.
    InMemory,
    /// As it came from a file or from a game, in any format version.
    SavedGame,
}

impl Snapshot {
    /// The state of a world as it is now.
    pub fn of(world: &World) -> Self {
        let bytes = encoding::compress(&prowl_base::hash::bytes_of(&WorldState::of(world)));
        Self {
            form: Form::InMemory,
            bytes: bytes.into(),
            geometry: by_hash(world.added_geometry()).into_values().collect(),
        }
    }

    fn state_in_memory(&self) -> Result<WorldState<'static>, SnapshotError> {
        let state = encoding::decompress(&self.bytes).and_then(|bytes| postcard::from_bytes(&bytes).ok());
        state.ok_or(SnapshotError::Damaged)
    }

    /// Puts a world in this state. After an error, nothing has changed.
    pub fn restore(&self, world: &mut World) -> Result<(), SnapshotError> {
        match self.form {
            Form::InMemory => {
                let mut find = geometry_finder(by_hash(self.geometry.iter()), |_, _| None);
                *world = self.state_in_memory()?.load_into(world, &mut find)?;
            }
            Form::SavedGame => world.restore_saved_game(&self.bytes, &self.geometry, |_, _| None)?,
        }
        Ok(())
    }

    /// The hash that the world had, in the release that made the snapshot.
    pub fn hash(&self) -> Result<u64, SnapshotError> {
        match self.form {
            Form::InMemory => Ok(self.state_in_memory()?.hash()),
            Form::SavedGame => Ok(SavedGameFile::from_bytes(&self.bytes)?.stored_hash()),
        }
    }

    /// Whether a world is in this state.
    pub fn matches(&self, world: &World) -> bool {
        match self.form {
            Form::InMemory => self.bytes == Self::of(world).bytes,
            Form::SavedGame => self.hash() == Ok(world.hash()),
        }
    }

    /// Whether one is a clone of the other.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes)
    }

    /// The bytes of memory that it takes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.form {
            Form::InMemory => {
                let state = self.state_in_memory().map_err(ser::Error::custom)?;
                serializer.serialize_bytes(&SavedGameFile::new(state).to_bytes())
            }
            Form::SavedGame => serializer.serialize_bytes(&self.bytes),
        }
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        Ok(Self { form: Form::SavedGame, bytes: bytes.into_vec().into(), geometry: Arc::default() })
    }
}
