//! Ways to watch a world without changing it.

mod draw;
mod frame;
mod trace;

pub use draw::{Draw, Ink, Shape, draw_sight};
pub use frame::{AgentDetail, AgentSummary, Frame, NodeMark, Observer};
pub use trace::{TraceEvent, TraceLine};
