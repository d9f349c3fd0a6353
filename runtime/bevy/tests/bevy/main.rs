//! Headless apps that use the plugin as a game does.

mod entities;
mod events;
mod game;
mod levels;
mod meshes;
mod movement;
mod reload;
