//! The editor of levels. The viewport draws the level, and edits it through these modules.

pub mod bake_fields;
pub mod edits;
pub mod level_fields;
pub mod navigation_fields;
pub mod piece_fields;
pub mod placement;
