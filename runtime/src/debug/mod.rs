//! Ways to draw a world's thinking, and to record it for the editor to rewind.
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
mod rays;
mod recording;
mod recording_file;
mod run;
mod stream;
mod subject;
mod symptoms;
mod timeline;
mod trace;
mod why;

#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use breakpoint::{Breakpoint, Hit, Moment, Trigger};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use debugger::Debugger;
pub use draw::{Draw, Ink, Shape};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use draw::{draw_cover, draw_sight, draw_slots, draw_spawner};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use frame::{AgentDetail, AgentSummary, Frame, NodeMark, SpawnerSummary, TensionPlot};

#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use notes::Lane;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use part::Part;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use profile::{NodeCost, Profile};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use recording::Bookmark;
pub use recording::{Recording, RecordingError};
pub use recording_file::{RecordingFile, RecordingWriter};
#[cfg(feature = "link")]
pub(crate) use stream::{Assembler, Chunk, Cursor, Piece};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use subject::Subject;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use timeline::{Mark, Timeline, WhatIf};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use trace::TraceLine;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use why::for_quoting;
pub(crate) use why::{seconds, shown};

#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use crate::sim::TraceEvent;
