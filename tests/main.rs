//! Tests of the whole product: the command line, and the editor by clicks and keys.

mod brains;
mod command_line;
mod driver;
mod editing;
mod fights;
mod formats;
mod navigation;
mod program;
mod public_data;
mod real_window;
mod reference;
mod saving;
