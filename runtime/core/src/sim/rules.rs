//! The version of the simulation's rules, and the saved data that depends on it.

use prowl_nav::PathState;
use serde::{Deserialize, Serialize};

/// Goes up whenever the same project, seed and inputs give another run or another hash, and whenever the layout of
/// [`PathState`] changes. `tests/golden-hashes.txt` holds the hashes for this number. Format 1 counts as 0.
pub const RULES_VERSION: u32 = 4;

/// Paths and avoidance state in a file. Under other rules they are not read, and agents plan again.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedPaths {
    rules: u32,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl SavedPaths {
    pub fn new(paths: &[PathState]) -> Self {
        Self { rules: RULES_VERSION, bytes: prowl_base::hash::bytes_of(&paths) }
    }

    /// Empty if they were saved under other rules.
    pub fn read(&self) -> Vec<PathState> {
        if self.rules != RULES_VERSION {
            return Vec::new();
        }
        postcard::from_bytes(&self.bytes).unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}
