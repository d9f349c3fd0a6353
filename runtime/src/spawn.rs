//! Spawners, the tension director that paces them, and the level of detail (LOD) for brains.

pub use prowl_core::spawn::{Director, LevelOfDetail, Nearby, Spawner, SpawnerOrder, SpawnerRun};
