//! Selects the level to play, and reports changes to it.

use bevy_asset::Handle;
use bevy_ecs::prelude::*;
use prowl_runtime::Seed;
use prowl_runtime::logic::AssetPath;
use prowl_runtime::project::Finding;

use crate::components::Refused;
use crate::error::Errors;
use crate::staging::Staging;
use crate::{ProwlError, ProwlProject, ProwlWorld, departure};

/// The level to play. Once it has been loaded and baked there is a [`ProwlWorld`], and `Time<Fixed>` is set to the
/// project's tick rate.
///
/// Removing this resource ends the world. Inserting or changing it starts a new world. The entities that the plugin
/// spawned are despawned with their world. Those that the game spawned stay, and join the next world.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct ProwlLevel {
    /// The project that contains the level.
    pub project: Handle<ProwlProject>,
    /// The level's name or path in the project. `None` is the project's start level.
    pub name: Option<String>,
    /// The seed for every random choice.
    pub seed: Seed,
}

impl ProwlLevel {
    /// A project's start level, with a seed of 0.
    pub fn new(project: Handle<ProwlProject>) -> Self {
        Self { project, name: None, seed: Seed::default() }
    }

    /// Selects the level with this name or path.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }
}

/// A change to the world as a whole, written after the tick in which it took effect.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelEvent {
    /// The level has started, and its entities exist.
    Started,
    /// The world has reloaded the project's edited files.
    Reloaded,
    /// The world has new geometry and navmeshes.
    Rebaked,
}

/// Ends the world when the game selects another level or none, and starts to load the selected level.
pub(crate) fn follow_selected_level(
    level: Option<Res<ProwlLevel>>,
    staging: Option<Res<Staging>>,
    world: Option<Res<ProwlWorld>>,
    mut commands: Commands,
) {
    let is_world_lost = world.is_none() && staging.as_ref().is_some_and(|staging| staging.has_started());
    if level.as_ref().map_or(staging.is_some(), |level| level.is_changed() || is_world_lost) {
        commands.queue(departure::end_world);
        match level {
            Some(level) => commands.insert_resource(Staging::new(level.clone())),
            None => commands.remove_resource::<Staging>(),
        }
    }
}

/// Writes a [`LevelEvent`] for each change that the step applied.
pub(crate) fn announce(
    mut world: ResMut<ProwlWorld>,
    refused: Query<Entity, With<Refused>>,
    mut messages: MessageWriter<LevelEvent>,
    mut errors: Errors,
    mut commands: Commands,
) {
    messages.write_batch(world.pending_events.drain(..));
    match world.reloading.take() {
        Some(project) if world.runs(&project) => {
            messages.write(LevelEvent::Reloaded);
            for entity in refused.iter() {
                commands.entity(entity).try_remove::<Refused>();
            }
        }
        Some(_) => {
            let message = "The edit takes away a prefab or logic that is in use, so the world keeps its old files. \
                           Put it back, or start the level again.";
            errors.report(ProwlError::Project(Finding::error(&AssetPath::new("prowl.ron"), message).into()));
        }
        None => {}
    }
}
