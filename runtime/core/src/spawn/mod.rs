//! Spawners, the director that paces them, and the level of detail at which brains think.

mod detail;
mod director;
mod spawner;

pub use detail::LevelOfDetail;
pub use director::Director;
pub(crate) use director::DirectorState;
pub use spawner::{Nearby, Spawner, SpawnerOrder, SpawnerRun};
