//! Ways to watch a world without changing it.

mod draw;
mod echoes;
mod frame;
mod part;
mod trace;

pub use draw::{Draw, Ink, Shape, draw_cover, draw_sight, draw_slots, draw_spawner};
pub use frame::{AgentDetail, AgentSummary, Frame, NodeMark, Observer, SpawnerSummary, TensionPlot};
pub use part::Part;
pub use trace::{TraceEvent, TraceLine};
