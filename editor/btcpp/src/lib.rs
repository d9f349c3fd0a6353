//! Imports and exports Prowl's behavior trees as BehaviorTree.CPP and Groot2 XML. It has no GUI and writes no file.
//!
//! The program `prowl` uses this crate. Its API is not stable.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use prowl_btcpp::OnClash;
//! use prowl_core::logic::Registry;
//! use prowl_core::project::{Assets, Storage};
//!
//! let mut assets = Assets::default();
//! let import = prowl_btcpp::import(Path::new("patrol.xml"), &assets, &Storage::default(), OnClash::KeepBoth)?;
//! import.apply_to(&mut assets);
//!
//! // An import lists subtrees before their callers, but an export takes the main tree first.
//! let trees = import.trees.iter().rev().filter_map(|path| Some((path.clone(), assets.tree(path)?)));
//! let export = prowl_btcpp::export(&Vec::from_iter(trees), &assets, &Registry::standard())?;
//! println!("{}", export.root.to_document()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// In this crate, "the library" is BehaviorTree.CPP, and a "built-in" node is one of Prowl's own.
//
// An import has three steps. `document` reads the file and its includes. `reader` converts elements to nodes, while
// `catalog` declares the game's node kinds. `link` resolves subtree calls and picks file names.
//
// `library`, `ports`, `notes`, `hidden` and `renames` each hold both directions of one conversion, so that the two
// directions stay in step. `rules` says what the library accepts.

mod catalog;
mod document;
mod export;
mod hidden;
mod import;
mod library;
mod link;
mod model;
mod names;
mod notes;
mod ports;
mod reader;
mod renames;
mod rules;
pub mod xml;

use std::path::Path;

pub use export::{Export, export};
pub use import::{Import, OnClash, import};
pub use names::tree_id;

/// The file extensions that can be imported.
pub const EXTENSIONS: &[&str] = &["xml", "btproj"];

/// The project folder that imported assets are saved in.
const FOLDER: &str = "imported";
/// The menu group of imported node kinds. A later import may change only the kinds in this group.
const GROUP: &str = "BehaviorTree.CPP";
/// The ID prefix for built-in nodes that have no library equivalent. It keeps them apart from the game's nodes.
const BUILT_IN_PREFIX: &str = "Prowl_";
/// In XML, a condition cannot have a child. So the export puts both inside a control node with this ID.
const GATE: &str = "Prowl_Gate";

/// Whether a file has one of the [`EXTENSIONS`].
pub fn is_importable(file: &Path) -> bool {
    file.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
