//! Fields and widgets that several editors use.

pub mod asset_fields;
pub mod body_fields;
pub mod commands;
pub mod entity_fields;
pub mod filter_fields;
pub mod list_and_graph;
pub mod lists;
pub mod marks;
pub mod place_fields;
pub mod spawner_fields;
pub mod task_fields;
