//! The part of Prowl that ships in a game: navmeshes, behavior trees, state machines and utility AI, and a small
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
//! | To | See | Example |
//! | --- | --- | --- |
//! | Run a level's agents, and save them | [`Project`], [`World`], [`Input`], [`Event`] | `game` |
//! | Add the game's own nodes | [`logic::Registry`], [`sim::Agent`] | `game` |
//! | Do pathfinding without brains | [`nav`] | `navmesh` |
//! | Run logic without a world | [`brain`], [`tree`] | `tree` |
//! | Use perception, steering or tactics alone | [`perception`], [`steering`], [`tactics`] | |
//! | Record a run | [`debug`] | |
//! | Let the editor attach | `link` | `attachable` |
//!
//! Units are meters and seconds, Y is up, and forward is -Z.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! | --- | --- | --- |
//! | `import` | on | Reading OBJ, glTF and GLB files, with or without Draco compression. |
//! | `fbx` | off | Reading FBX files. It needs a C compiler. |
//! | `meshopt` | off | Reading glTF and GLB files with meshopt compression. It needs a C++ compiler. |
//! | `scripts` | on | Rhai scripts. |
//! | `threads` | on | Baking and stepping on all cores, with the same results. |
//! | `link` | off | A port for the editor to attach to. |
//!
//! Later releases will add fields to settings structs. So create one with `default()`, and then set the fields that you need.

pub mod brain;
pub mod debug;
pub mod doors;
#[cfg(feature = "link")]
pub mod link;
pub mod logic;
pub mod math;
pub mod nav;
pub mod perception;
pub mod places;
pub mod project;
pub mod sim;
pub mod spawn;
pub mod steering;
pub mod tactics;
pub mod tree;
pub mod world;

#[doc(no_inline)]
pub use project::Project;
pub use prowl_base::codes::ErrorCode;
pub use prowl_core::Vec3;
#[doc(no_inline)]
pub use sim::{Event, EventKind};
#[doc(no_inline)]
pub use world::{Input, NavOrder, Seed, World};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "link"))]
#[doc = concat!(include_str!("../../docs/embedding.md"), include_str!("../../docs/attaching.md"))]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/levels-in-code.md")]
#[doc = include_str!("../../docs/large-worlds.md")]
struct LevelsInCode;

#[cfg(doctest)]
#[doc = include_str!("../../docs/detour.md")]
struct ComingFromDetour;
