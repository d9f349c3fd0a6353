//! Ways to watch a world without changing it, to record and rewind it, and to ask why.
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

mod breakpoint;
mod debugger;
mod draw;
mod echoes;
mod frame;
mod notes;
mod observer;
mod part;
mod profile;
mod recording;
mod recording_file;
mod run;
mod stream;
mod subject;
mod symptoms;
mod timeline;
mod trace;
mod why;

pub use breakpoint::{Breakpoint, Hit, Moment, Trigger};
pub use debugger::Debugger;
pub use draw::{Draw, Ink, Shape, draw_cover, draw_sight, draw_slots, draw_spawner};
pub use frame::{AgentDetail, AgentSummary, Frame, NodeMark, SpawnerSummary, TensionPlot};

pub use notes::Lane;
pub use part::Part;
pub use profile::{NodeCost, Profile};
pub use recording::{Bookmark, Recording, RecordingError};
pub use recording_file::RecordingWriter;
#[cfg(feature = "link")]
pub(crate) use stream::{Assembler, Chunk, Cursor, Piece};
pub use subject::Subject;
pub use timeline::{Mark, Timeline, WhatIf};
pub use trace::TraceLine;
pub(crate) use why::{seconds, shown};

pub use crate::sim::TraceEvent;
