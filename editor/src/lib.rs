//! The Prowl editor and command line. The program `prowl` is [`cli::main`]; [`Editor`] is the same editor with no
//! window of its own, for tests.

mod app;
pub mod cli;
mod commands;
mod document;
mod editors;
mod export;
mod file_names;
mod files;
mod loose;
mod panels;
mod session;
mod text;
mod theme;
mod viewport;
mod widgets;
mod workers;

pub use app::Editor;
pub use document::source::Source;
pub use workers::simulation::Pacing;

/// Asks the window to draw again, from any thread.
type Waker = std::sync::Arc<dyn Fn() + Send + Sync>;
