//! A small deterministic world: the same project, seed and inputs give the same state, bit for bit.

pub use prowl_core::save::SnapshotError;
pub use prowl_core::world::{
    BackgroundJob, EntityRef, Input, InputError, NavOrder, OpenRequest, Seed, SpawnBatch, TakenAgent, Threads,
    TileTiming, WaitingFor, World,
};
