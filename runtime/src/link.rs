//! Lets the editor attach to a running game. It needs the feature `link`.
//!
//! ```no_run
//! use prowl_runtime::link::{DEFAULT_PORT, DebugLink};
//! use prowl_runtime::{Project, Seed, World};
//!
//! let mut world = World::new(&Project::load("ai")?, "courtyard", Seed(7))?;
//! let mut link = DebugLink::listen(DEFAULT_PORT)?;
//! loop {
//!     link.step(&mut world); // In place of `world.step()`.
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The game records its world and streams the recording. The editor replays that, and sends edits back as inputs. So
//! rewinding, breakpoints and "why" cost the game nothing, and the game never waits for the editor.

pub use prowl_debug::link::{DEFAULT_PORT, DebugLink, LinkError};
