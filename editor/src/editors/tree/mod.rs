//! The editor of behavior trees.

pub mod edits;
pub mod structure;
pub mod view;
