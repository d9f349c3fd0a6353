//! Debug drawing, and recordings that the editor can rewind.
//!
//! ```no_run
//! use prowl_runtime::debug::Recording;
//! use prowl_runtime::{Project, Seed, World};
//!
//! let mut world = World::new(&Project::load("ai")?, "courtyard", Seed(7))?;
//! let mut recording = Recording::new(&world);
//! for _ in 0..600 {
//!     recording.step(&mut world);
//! }
//! let five_seconds_ago = recording.world_at(300)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use prowl_core::draw::{Draw, Ink, Shape};
pub use prowl_debug::{Recording, RecordingError, RecordingFile, RecordingWriter};
