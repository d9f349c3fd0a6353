//! The runtime, tested through its public interface.

mod areas;
mod assets;
mod bake;
mod crowd;
mod import;
mod levels;
mod links;
mod machine;
mod nav_agent;
mod probe;
mod query;
mod steering;
mod tree;
mod utility;
mod world;
mod world_navigation;
