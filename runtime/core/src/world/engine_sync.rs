//! What an engine needs to know to keep its own entities and assets in sync with a world.

use super::{InputError, World};
use crate::logic::{AssetKind, AssetPath};
use crate::project::Project;

impl World {
    /// The path of the prefab with this name or path, as [`spawn`](Self::spawn) finds it.
    pub fn find_prefab(&self, name: &str) -> Result<&AssetPath, InputError> {
        self.assets.find(AssetKind::Prefab, name).map_err(InputError::CannotSpawn)
    }

    /// Whether the world runs this project's assets. After the step that follows a reload, this tells whether the reload
    /// was accepted.
    pub fn runs(&self, project: &Project) -> bool {
        self.assets.without_scenarios() == project.assets.without_scenarios()
    }
}
