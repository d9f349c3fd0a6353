//! Headless apps that use the plugin as a game does.

mod entities;
mod events;
mod game;
mod levels;
#[cfg(feature = "link")]
mod link;
mod meshes;
mod movement;
mod reload;
