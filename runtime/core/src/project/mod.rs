//! A project: a folder with `prowl.ron` and one file for each asset.

mod check;
mod geometry_files;
mod staging;
mod starting_navmesh;
mod streamed_stage;
mod without_world;

use std::path::Path;
use std::sync::Arc;

pub use check::Checked;
pub use check::scenario::MAX_SEEDS;
pub use check::scripts::{ScriptOutline, script_functions};
pub(crate) use check::{MAX_AGENTS, check};
pub use geometry_files::{FileGeometry, GeometryFile, GeometryFiles};
pub use staging::SavedNavMesh;
pub use streamed_stage::OpenedStage;

pub use crate::assets::*;
use crate::logic::{AssetKind, AssetPath, FindingCode, GAME_NAMESPACE, Registry, Severity, Step};
use crate::sim::Sim;

/// A project's assets, checked and compiled. Any number of worlds can be made from one.
#[derive(Clone)]
pub struct Project {
    pub(crate) assets: Assets,
    pub(crate) registry: Arc<Registry<Sim>>,
    pub(crate) checked: Arc<Checked<Sim>>,
    storage: Storage,
}

impl Project {
    /// Loads the project in a folder, with the built-in kinds of node. It fails if the project has any error.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, ProjectError> {
        Self::from_storage(Storage::folder(folder), Registry::standard())
    }

    /// Like [`load`](Self::load), but from a folder or from memory, and with a registry that can have a game's own
    /// kinds of node.
    pub fn from_storage(storage: Storage, registry: Registry<Sim>) -> Result<Self, ProjectError> {
        let project = Self::open(storage, Arc::new(registry))?;
        project.require_no_errors(|_| true)?;
        Ok(project)
    }

    /// Loads all that can be loaded, and lists the rest under [`findings`](Self::findings). It fails only if there is
    /// no project there.
    #[doc(hidden)]
    pub fn open(storage: Storage, registry: Arc<Registry<Sim>>) -> Result<Self, ProjectError> {
        let assets = Assets::read(&storage)?;
        let mut checked = check(&assets, &registry, registry.names.clone());
        locate::add_positions(&mut checked.findings, &storage);
        Ok(Self { assets, registry, checked: Arc::new(checked), storage })
    }

    /// Checks and compiles assets that are already in memory. Meshes are still read from `storage`.
    #[doc(hidden)]
    pub fn from_assets(assets: Assets, storage: Storage, registry: Arc<Registry<Sim>>) -> Self {
        Self { checked: Arc::new(check(&assets, &registry, registry.names.clone())), assets, registry, storage }
    }

    /// Its assets, as their files define them.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The registry that it was opened with, and a stand-in for each other kind of node that the project declares.
    #[doc(hidden)]
    pub fn registry(&self) -> &Arc<Registry<Sim>> {
        &self.checked.registry
    }

    /// The names of the kinds of node that the project declares and the game has not registered. A stand-in (a stub)
    /// runs in place of each.
    #[doc(alias = "stubs")]
    pub fn stand_ins(&self) -> impl Iterator<Item = &str> {
        let names = self.assets.declared_kinds().map(|kind| kind.name.as_str());
        names.filter(|name| self.registry.declaration(&format!("{GAME_NAMESPACE}{name}")).is_none())
    }

    /// Where its files are.
    #[doc(hidden)]
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The errors and warnings in its text assets, errors first.
    #[doc(alias = "diagnostics", alias = "warnings")]
    pub fn findings(&self) -> &[Finding] {
        &self.checked.findings
    }

    /// Finds a level by its path or its name. With no name, it gives the project's start level, or else the first
    /// level.
    pub fn find_level(&self, name: Option<&str>) -> Result<AssetPath, ProjectError> {
        let settings = self.assets.settings();
        let error_with = |message: &str| {
            ProjectError::from(Finding::error(&Settings::path(), message).with_code(FindingCode::MissingAsset))
        };
        let Some(name) = name.or(settings.start_level.as_ref().map(AssetPath::as_str)) else {
            let first = self.assets.paths().find(|path| path.kind() == Some(AssetKind::Level));
            return first.cloned().ok_or_else(|| error_with("The project has no level. Add one in the editor."));
        };
        let message = match self.assets.find(AssetKind::Level, name) {
            Ok(level) => return Ok(level.clone()),
            Err(message) => message,
        };
        if let Some(other) = self.assets.paths().find(|path| path.as_str() == name)
            && let Some(kind) = other.kind()
        {
            return Err(Finding::error(other, format!("This is a {kind}, where a level or a project is needed."))
                .with_code(FindingCode::WrongAssetKind)
                .into());
        }
        Err(error_with(&message))
    }

    /// Returns the level, or the errors that stop it from playing: its own, and those of the prefabs and the logic that
    /// it uses.
    #[doc(hidden)]
    pub fn require_playable(&self, level: &AssetPath) -> Result<&Level, ProjectError> {
        let needed = self.assets.needs_of(level, &self.checked.library).files;
        self.require_no_errors(|file| file == level || file.is_project_wide() || needed.contains(file))?;
        self.require_geometry(level)
    }

    /// Returns the level, or the errors that stop it from being baked. Errors in its entities do not count.
    #[doc(hidden)]
    pub fn require_geometry(&self, level: &AssetPath) -> Result<&Level, ProjectError> {
        let blocks_bake = |finding: &&Finding| {
            finding.severity == Severity::Error
                && finding.file == *level
                && !matches!(finding.place.first(), Some(Step::Field("entities" | "cover" | "detail")))
        };
        ProjectError::unless_empty(self.findings().iter().filter(blocks_bake))?;
        self.assets.level(level).ok_or_else(|| {
            Finding::error(level, "The project has no such level.").with_code(FindingCode::MissingAsset).into()
        })
    }

    /// Fails with the errors in the files for which `matters` is true.
    fn require_no_errors(&self, matters: impl Fn(&AssetPath) -> bool) -> Result<(), ProjectError> {
        ProjectError::unless_empty(self.findings().iter().filter(|f| f.severity == Severity::Error && matters(&f.file)))
    }
}
