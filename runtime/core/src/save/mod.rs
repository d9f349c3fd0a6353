//! Saved games, and the hash of a world's state.
//!
//! A saved game is made of the `Saved…` types, never of the live ones, so the live ones can change freely. It may also
//! hold public value types (ids, inputs, events) and the types of asset files, since their names are frozen anyway.
//! Fields are stored by name. So a saved field keeps its name, and a new one needs a default that is right for old saves.
//!
//! Each conversion names every field of its live type, so that a new live field does not compile until it is saved or
//! left out on purpose.

pub mod encoding;
mod entity;
mod file;
pub mod format1;
mod object_parts;
pub mod schema;
mod snapshot;
mod state_hash;
mod taken_agent;
mod world;

pub use file::{SavedGameFile, SnapshotError};
pub use snapshot::Snapshot;
