//! The plugin, and the order of its systems.

use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetEvent, AssetEventSystems, AssetServer};
use bevy_ecs::prelude::*;
use bevy_mesh::Mesh;
use bevy_transform::TransformSystems;
use prowl_runtime::logic::Registry;
use prowl_runtime::sim::Sim;

use crate::loader::ProjectLoader;
use crate::staging::{Setup, Staging};
use crate::{LevelEvent, ProwlError, ProwlEvent, ProwlProject, ProwlWorld};
use crate::{arrival, departure, event, extras, level, movement, scene, staging, world};

/// Runs Prowl in an app. Nothing plays until there is a [`ProwlLevel`](crate::ProwlLevel).
///
/// It needs Bevy's `TaskPoolPlugin`, `TimePlugin`, `TransformPlugin` and `AssetPlugin`, which are all in
/// `DefaultPlugins`. Add it after them.
#[derive(Clone)]
pub struct ProwlPlugin {
    registry: Arc<Registry<Sim>>,
    expects_answers: bool,
}

impl Default for ProwlPlugin {
    /// Uses only the built-in kinds of node.
    fn default() -> Self {
        Self::new(Registry::standard())
    }
}

impl ProwlPlugin {
    /// Loads projects with these kinds of node: [`Registry::standard`], and whatever the game has added to it.
    pub fn new(registry: Registry<Sim>) -> Self {
        Self { registry: Arc::new(registry), expects_answers: false }
    }

    /// Makes an agent that requests an animation wait for an [`Input::Answer`](prowl_runtime::Input::Answer). Otherwise
    /// the animation takes the time that is set in its node.
    #[must_use]
    pub fn expect_answers(self) -> Self {
        Self { expects_answers: true, ..self }
    }
}

/// The systems that run one tick of the world, in [`FixedUpdate`]. Changes made before this set apply in the same tick.
/// Systems after it see that tick's transforms and events.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProwlSystems;

impl Plugin for ProwlPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<ProwlEvent>().add_message::<LevelEvent>().add_message::<ProwlError>();
        let Some(server) = app.world().get_resource::<AssetServer>().cloned() else {
            tracing::error!("Prowl will not run. Add ProwlPlugin after AssetPlugin, which is in DefaultPlugins.");
            return;
        };
        app.init_asset::<ProwlProject>()
            .register_asset_loader(ProjectLoader::new(server, self.registry.clone()))
            // A server may have no meshes at all.
            .add_message::<AssetEvent<Mesh>>()
            .insert_resource(Setup { expects_answers: self.expects_answers })
            .add_observer(departure::leave_with_component)
            // After state transitions, so that entities spawned for a new level never join the old one.
            .add_systems(
                RunFixedMainLoop,
                level::follow_selected_level.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(
                PostUpdate,
                (staging::watch_project, extras::read, scene::watch, staging::finish_bake, staging::begin_bake)
                    .chain()
                    .run_if(resource_exists::<Staging>)
                    .after(AssetEventSystems)
                    .after(TransformSystems::Propagate),
            )
            .add_systems(
                FixedUpdate,
                (
                    // First remove the entities that a restored snapshot lacks, before their ids are reused.
                    departure::despawn_departed,
                    arrival::claim_named,
                    arrival::send_spawns,
                    movement::read_transforms,
                    world::step,
                    arrival::pair_new_entities,
                    movement::write_transforms,
                    level::announce,
                    event::publish,
                    departure::despawn_departed,
                )
                    .chain()
                    // Checked for each system, because an observer can remove the world between them.
                    .distributive_run_if(resource_exists::<ProwlWorld>)
                    .in_set(ProwlSystems),
            );
    }
}
