//! The runtime, tested through its public interface.

mod added_geometry;
mod assets;
mod beyond_tiles;
mod changing_agents;
mod checker;
#[path = "../../../tests/comments.rs"]
mod comments;
mod debug_link;
mod debugger;
mod doors;
mod downward_floors;
mod embedding;
mod fighting;
mod frontier;
mod game_node_api;
mod game_nodes;
mod game_numbers;
mod hearing;
mod heist;
mod ids_and_codes;
mod inputs;
mod journal;
mod large_crowd;
#[path = "../../nav/tests/nav/level_pieces.rs"]
mod levels;
mod limits;
mod machine;
mod many_agents;
mod mesh_edits;
#[path = "../../../tests/mutate.rs"]
mod mutate;
mod mutations;
mod open_field;
mod perception;
mod places;
mod posed;
mod prefabs;
mod probe;
#[path = "../../nav/tests/nav/quads.rs"]
mod quads;
mod queues;
mod readers;
mod recording;
mod reload;
mod remembering;
mod rewriting;
mod routes;
mod samples;
mod sandbox;
mod saved_data;
mod saved_games;
mod scenarios;
mod schema_tracer;
mod script_checks;
mod scripts;
mod sight;
mod snapshots;
mod spawning;
mod spelling;
#[path = "../../nav/tests/nav/square_gltf.rs"]
mod square_gltf;
mod steering;
mod streaming;
mod tactics;
mod teamwork;
mod tree;
mod tree_model;
mod tree_nodes;
mod utility;
mod walls_between;
mod watchdog;
mod why;
mod world;
mod world_navigation;
mod world_nodes;
