//! The Prowl editor and command line. The program `prowl` is [`cli::main`]; [`Editor`] is the same editor with no
//! window of its own, for tests.

mod app;
mod background;
mod baker;
mod btcpp;
pub mod cli;
mod commands;
mod document;
mod export;
mod file_names;
mod files;
mod fonts;
mod history;
mod loose;
mod outputs;
mod panels;
mod recordings;
mod sandbox;
mod scout;
mod session;
mod source;
mod suite;
mod survey;
mod svg;
mod text;
mod theme;
mod viewport;
mod widgets;
mod xml;

pub use app::Editor;
pub use sandbox::Pacing;
pub use source::Source;

/// Asks the window to draw again, from any thread.
type Waker = std::sync::Arc<dyn Fn() + Send + Sync>;
