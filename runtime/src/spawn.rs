//! Spawners, the director that paces them, and the level of detail at which brains think.

pub use prowl_core::spawn::{Director, LevelOfDetail, Nearby, Spawner, SpawnerOrder, SpawnerRun};
