//! The runtime, tested through its public interface.

mod areas;
mod assets;
mod bake;
mod checker;
mod crowd;
mod game_nodes;
mod import;
mod levels;
mod links;
mod machine;
mod nav_agent;
mod probe;
mod query;
mod sandbox;
mod scripts;
mod steering;
mod tree;
mod tree_model;
mod tree_nodes;
mod utility;
mod world;
mod world_navigation;
mod world_nodes;
