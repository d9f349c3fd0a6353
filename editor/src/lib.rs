//! The Prowl editor and command line. The program `prowl` is [`cli::main`]; [`Editor`] is the same editor with no
//! window of its own, for tests.
//!
//! The modules below are in order: each imports only from those above it. `tests/layering.rs` fails on a circle.

// Numbers and lists in words.
mod text;

// Writing and naming files.
mod files;

// A tree as XML or SVG.
mod export;

// The threads that bake, simulate and run scenarios.
mod workers;

// The assets while they are edited: undo, saving and recovery.
mod document;

// One open project. Nothing up to here uses egui.
mod session;

// Colors, sizes and icons.
mod theme;

// Forms, rows, pickers and graphs.
mod widgets;

// Commands, menus, and the state of the window that they change.
mod commands;

// One editor for each kind of asset.
mod editors;

// The 3D view of the level.
mod viewport;

// The docked panels.
mod panels;

// The window, its layout and its dialogs.
mod app;

// The command line.
pub mod cli;

pub use app::Editor;
pub use document::source::Source;
pub use workers::simulation::Pacing;
