//! The part of Prowl that ships in a game: navmeshes, behaviour trees, state machines and utility, and a small
//! deterministic world that runs them together. It has no window and no global state.
//!
//! ```no_run
//! use prowl_runtime::{EventKind, Project, Seed, World};
//!
//! let project = Project::load("ai")?;
//! let mut world = World::new(&project, "courtyard", Seed(7))?;
//!
//! world.step();
//! for event in world.events() {
//!     if let EventKind::TargetPerceived(_) = event.kind {
//!         // Play the bark.
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The parts work alone too: see [`nav`] for a navmesh with no brains, and [`brain`] for logic with no world.
//!
//! Units are metres and seconds, Y is up, and forward is -Z.

// Each group imports only from the groups above it.
mod hash;
pub mod math;
mod parallel;
mod sealed;
mod sparse;

pub mod logic;
pub mod nav;
pub mod steering;
pub mod tactics;

pub mod perception;

pub mod machine;
pub mod utility;

pub mod places;
pub mod spawn;
pub mod tree;

pub mod brain;

pub mod sim;

mod nodes;
#[cfg(feature = "scripts")]
mod script;

pub mod project;

pub mod world;

pub mod debug;

#[cfg(feature = "link")]
pub mod link;
pub mod scenario;

pub use glam::Vec3;
pub use project::Project;
pub use sim::{Event, EventKind};
pub use world::{Input, NavOrder, Seed, World};
