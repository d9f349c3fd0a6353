//! The saved forms of the parts of an agent. Saved games hold them, and so does the journal of a game's nodes.
//!
//! The rules for changing them are in [`crate::save`].

mod claims;
mod script;
mod senses;
mod tactics;

pub(crate) use claims::{SavedClaim, SavedRings};
pub(crate) use script::SavedScript;
pub(crate) use senses::SavedSenses;
pub(crate) use tactics::SavedTactics;
