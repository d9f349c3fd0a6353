//! The runtime, tested through its public interface.

mod areas;
mod assets;
mod bake;
mod checker;
#[path = "../../../tests/comments.rs"]
mod comments;
mod crowd;
mod debug_link;
mod debugger;
mod double_sided;
mod embedding;
mod exports;
mod fighting;
mod game_nodes;
mod game_numbers;
mod gltf_builder;
mod gltf_files;
mod import;
mod journal;
mod levels;
mod limits;
mod links;
mod machine;
#[path = "../../../tests/mutate.rs"]
mod mutate;
mod mutations;
mod nav_agent;

mod perception;
mod places;
mod prefabs;
mod probe;
mod query;
mod readers;
mod recording;
mod reload;
mod rewriting;
mod samples;
mod sandbox;
mod scenarios;
mod script_checks;
mod scripts;
mod snapshots;
mod spawning;
mod steering;
mod tactics;
mod throng;
mod tree;
mod tree_model;
mod tree_nodes;
mod utility;
mod watchdog;
mod why;
mod world;
mod world_navigation;
mod world_nodes;
