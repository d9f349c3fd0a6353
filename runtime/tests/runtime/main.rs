//! The runtime, tested through its public interface.

mod assets;
mod bake;
mod import;
mod levels;
mod machine;
mod nav_agent;
mod probe;
mod query;
mod tree;
mod utility;
mod world;
