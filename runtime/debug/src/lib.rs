//! Recordings of a Prowl world, and the tools built on them: the debugger, Why, scenarios and the debug link. Games use
//! `prowl-runtime`, whose API is stable; this one is not.

mod bits;
mod brains;
mod breakpoint;
mod debugger;
mod error_codes;
mod frame;
mod framing;
#[cfg(feature = "link")]
pub mod link;
mod moves;
mod notes;
mod observer;
mod part;
mod profile;
mod rays;
mod reasons;
mod recent_stimuli;
mod recording;
mod recording_file;
mod run;
pub mod scenario;
mod stream;
mod symptoms;
mod timeline;

pub use breakpoint::{Breakpoint, Hit, Moment, Trigger};
pub use debugger::Debugger;
pub use frame::{
    AgentDetail, AgentSummary, DoorSummary, Frame, NodeMark, Sensed, SensedThing, SpawnerSummary, TensionPlot,
};

pub use brains::{Subject, subjects_of};
pub use notes::Lane;
pub use observer::{MAX_STEALTH_CONES, is_stealth_level};
pub use part::Part;
pub use profile::{NodeCost, Profile};
pub use reasons::words::for_quoting;
pub(crate) use reasons::words::{seconds, shown};
pub use recording::{Bookmark, Recording, RecordingError};
pub use recording_file::{RecordingFile, RecordingWriter};
pub use stream::Chunk;
#[cfg(feature = "link")]
pub(crate) use stream::{Assembler, Cursor, RecordingUpdate};
pub use timeline::{Mark, Timeline, WhatIf};
