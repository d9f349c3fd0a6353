//! Fields and widgets that several editors use.

pub mod body_fields;
pub mod entity_fields;
pub mod filter_fields;
pub mod logic_view;
pub mod marks;
pub mod place_fields;
pub mod spawner_fields;
pub mod task_fields;
