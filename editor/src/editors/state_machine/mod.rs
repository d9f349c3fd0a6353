//! The editor of state machines.

pub mod edits;
pub mod fields;
pub mod structure;
pub mod view;
