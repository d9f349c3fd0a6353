//! BehaviorTree.CPP and Groot2 XML, in and out. Nothing here knows of the window or writes a file.
//!
//! An import goes [`document`] (the file and its includes), [`reader`] (elements to nodes, with [`catalog`] declaring
//! the game's kinds), and [`link`] (subtree calls and file names). [`library`], [`ports`] and [`remarks`] hold both
//! directions of each translation, so that the two stay each other's reverse. So do [`hidden`] and [`renames`], for
//! what an [`export`](mod@export) changes to meet the library's [`rules`].

mod catalog;
mod document;
mod export;
mod hidden;
mod import;
mod library;
mod link;
mod model;
mod names;
mod ports;
mod reader;
mod remarks;
mod renames;
mod rules;

use std::path::Path;

pub use export::export;
pub use import::{OnClash, import};
pub use names::tree_id;

/// How the files that can be imported end.
pub const EXTENSIONS: &[&str] = &["xml", "btproj"];

/// Where in a project imports go.
const FOLDER: &str = "imported";
/// The heading that imported kinds are listed under. A later import may change only the kinds that have it.
const GROUP: &str = "BehaviorTree.CPP";
/// Starts the ID of a built-in kind that the library has no twin for, so that no game's node is taken for it.
const BUILT_IN_PREFIX: &str = "Prowl_";
/// A condition with a child, which the format cannot have, is this control around the two.
const GATE: &str = "Prowl_Gate";

/// Whether a file is named as one that can be imported.
pub fn is_importable(file: &Path) -> bool {
    file.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
