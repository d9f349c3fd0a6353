//! Errors, and how the game receives them.

use std::sync::Arc;

use bevy_asset::AssetLoadError;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use prowl_runtime::ErrorCode;
use prowl_runtime::project::ProjectError;

/// An error from the plugin. It is also logged, and a running world keeps running.
#[derive(Message, Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProwlError {
    /// The asset server could not load the project's `prowl.ron`.
    #[error("{0}")]
    Load(Arc<AssetLoadError>),
    /// The project has errors, lacks the level, or cannot be baked.
    #[error("{0}")]
    Project(ProjectError),
    /// An entity cannot join the world, or its mesh was left out of the bake.
    #[error("Entity {entity}: {message}")]
    #[non_exhaustive]
    Entity {
        /// The Bevy entity.
        entity: Entity,
        /// The cause.
        message: String,
    },
}

impl ProwlError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Load(_) => ErrorCode::AssetNotLoaded,
            Self::Project(error) => error.code(),
            Self::Entity { .. } => ErrorCode::InvalidEngineEntity,
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Errors<'w>(MessageWriter<'w, ProwlError>);

impl Errors<'_> {
    pub fn report(&mut self, error: ProwlError) {
        tracing::error!("{error}");
        self.0.write(error);
    }

    pub fn report_entity(&mut self, entity: Entity, cause: impl ToString) {
        self.report(ProwlError::Entity { entity, message: cause.to_string() });
    }
}
