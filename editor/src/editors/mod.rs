//! One editor for each kind of asset.

pub mod game_nodes;
pub mod level;
pub mod prefab;
pub mod query;
pub mod scenario;
pub mod script;
pub mod settings;
pub mod shared;
pub mod state_machine;
pub mod tree;
pub mod utility;
