#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! | To | Use |
//! | --- | --- |
//! | Set up, and add the game's own nodes | [`ProwlPlugin`], [`ProwlSystems`] |
//! | Load a project and play a level | [`ProwlProject`], [`ProwlLevel`], [`LevelEvent`] |
//! | Put an entity in the world | [`ProwlEntity`], [`ProwlId`] |
//! | Move it with a character controller | [`MovedByGame`], [`DesiredVelocity`] |
//! | Bake the scene's meshes | [`NavGeometry`] |
//! | Receive events, read agents, send inputs | [`ProwlEvent`], [`ProwlWorld`] |
//! | Receive errors | [`ProwlError`] |

mod arrival;
mod bake;
mod components;
mod departure;
mod error;
mod event;
mod extras;
mod level;
#[cfg(feature = "link")]
mod link;
mod loader;
mod movement;
mod plugin;
mod scene;
mod staging;
mod world;

pub use components::{DesiredVelocity, MovedByGame, ProwlEntity, ProwlId};
pub use error::ProwlError;
pub use event::ProwlEvent;
pub use level::{LevelEvent, ProwlLevel};
#[cfg(feature = "link")]
pub use link::ProwlLink;
pub use loader::{ProwlProject, ProwlProjectSettings};
pub use plugin::{ProwlPlugin, ProwlSystems};
/// The runtime, in the version that this crate is built on.
pub use prowl_runtime as runtime;
pub use scene::NavGeometry;
pub use world::ProwlWorld;

/// The items that most games use. None of them clashes with Bevy's prelude.
pub mod prelude {
    pub use prowl_runtime::{EventKind, Input, NavOrder, Seed};

    pub use crate::{
        DesiredVelocity, LevelEvent, MovedByGame, NavGeometry, ProwlEntity, ProwlError, ProwlEvent, ProwlId,
        ProwlLevel, ProwlPlugin, ProwlProject, ProwlSystems, ProwlWorld,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
