//! Spawners, the director that paces them, and the level of detail at which brains think.

mod detail;
mod director;
mod spawner;

pub use detail::LevelOfDetail;
pub(crate) use director::Directing;
pub use director::Director;
pub use spawner::{Nearby, Spawner, SpawnerOrder, SpawnerRun};
