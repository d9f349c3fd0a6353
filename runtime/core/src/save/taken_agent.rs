//! The bytes of an agent that was taken from its world.

use prowl_base::file_header::{FileHeader, HeaderError};

use super::{SnapshotError, encoding};
use crate::sim::TakenAgent;

const HEADER: FileHeader = FileHeader { signature: b"PROWLAGT", version: 1 };

impl TakenAgent {
    /// The agent as bytes, for a game's own save file. Every later release can read them.
    pub fn to_bytes(&self) -> Vec<u8> {
        HEADER.around(&encoding::pack(self).expect("all state can be serialized"))
    }

    /// The reverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let (_, body) = HEADER.open(bytes).map_err(|error| match error {
            HeaderError::Foreign => SnapshotError::NotASnapshot,
            HeaderError::Newer(version) => SnapshotError::Newer(version),
            HeaderError::Damaged => SnapshotError::Damaged,
        })?;
        encoding::unpack(body).ok_or(SnapshotError::Damaged)
    }
}
