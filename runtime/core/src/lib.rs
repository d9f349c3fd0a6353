//! Prowl's brains, projects and simulation. Games use `prowl-runtime`, whose API is stable; this one is not.

// Each group imports only from the groups above it.
mod asset_table;

pub mod logic;
pub mod steering;
pub mod tactics;

pub mod perception;

pub mod brains;

pub mod places;
pub mod spawn;

mod assets;

pub mod sim;

mod nodes;
#[cfg(feature = "scripts")]
mod script;

pub mod project;

pub mod world;

pub mod draw;
mod error_codes;
pub mod save;
pub mod trace;

pub use glam::Vec3;
pub use project::Project;
pub use sim::{Event, EventKind};
pub use world::{Input, NavOrder, Seed, World};
