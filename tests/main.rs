//! Tests of the whole product: the command line, and the editor by clicks and keys.

mod attaching;
mod authoring;
mod bad_input;
mod baking;
mod brains;
mod btcpp_export;
mod btcpp_files;
mod btcpp_loader;
mod btcpp_meaning;
mod command_line;
mod comments;
mod debugging;
mod driver;
mod editing;
mod exporting;
mod fights;
mod formats;
mod game_view;
mod layering;
mod level_editing;
mod mutate;
mod navigation;
mod path_command;
mod program;
mod public_data;
mod random_edits;
mod real_window;
mod recovery;
mod reference;
mod renaming;
mod replay_and_test;
mod saving;
mod tuning;
mod window;
#[cfg(unix)]
mod written_files;
