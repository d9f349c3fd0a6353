//! A project: a folder with `prowl.ron` and one RON file an asset.

mod asset;
mod assets;
mod check;
mod entity;
mod finding;
mod formats;
mod level;
mod locate;
mod needs;
mod prefab;
mod rewrite;
mod scenario;
mod settings;
mod staging;
mod starting_navmesh;
mod storage;

use std::path::Path;
use std::sync::Arc;

pub use asset::{Asset, AssetType};
pub use assets::Assets;
pub use check::Checked;
pub use check::scenario::MAX_SEEDS;
pub use check::scripts::{ScriptOutline, script_functions};
pub(crate) use check::{MAX_AGENTS, check};
pub use entity::{Controller, Entity, ScriptUse};
pub use finding::{Finding, ProjectError};
pub use level::{AreaVolume, Level, Obstacle, Piece, Profile, Shape};
pub use prefab::Prefab;
pub use scenario::{Action, Expectation, Fact, MAX_SCENARIO_SECONDS, Rule, Scenario, Spot, TimedAction, is_named};
pub use settings::Settings;
pub use storage::Storage;

use crate::logic::{AssetKind, AssetPath, GAME_NAMESPACE, Registry, Severity, Step};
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
    /// Loads the project in a folder, with the built-in kinds of node. Any error in it is an error here.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, ProjectError> {
        Self::from_storage(Storage::folder(folder), Registry::standard())
    }

    /// The same from a folder or from bytes, and with a game's own kinds of node.
    pub fn from_storage(storage: Storage, registry: Registry<Sim>) -> Result<Self, ProjectError> {
        let project = Self::open(storage, Arc::new(registry))?;
        project.require_sound(|_| true)?;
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

    /// The kinds that it was opened with, and a stand-in for each further one that it declares.
    #[doc(hidden)]
    pub fn registry(&self) -> &Arc<Registry<Sim>> {
        &self.checked.registry
    }

    /// The names of the kinds that it declares and the game has not registered. Their stand-ins run in their place.
    pub fn stand_ins(&self) -> impl Iterator<Item = &str> {
        let names = self.assets.declared_kinds().map(|kind| kind.name.as_str());
        names.filter(|name| self.registry.declaration(&format!("{GAME_NAMESPACE}{name}")).is_none())
    }

    /// Where its files are.
    #[doc(hidden)]
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Everything that is wrong in its text assets, errors first.
    pub fn findings(&self) -> &[Finding] {
        &self.checked.findings
    }

    /// The level with this path or this name. With no name, the project's start level, or else its first.
    pub fn find_level(&self, name: Option<&str>) -> Result<AssetPath, ProjectError> {
        let settings = self.assets.settings();
        let fault = |message: &str| ProjectError::from(Finding::error(&Settings::path(), message));
        let Some(name) = name.or(settings.start_level.as_ref().map(AssetPath::as_str)) else {
            let first = self.assets.paths().find(|path| path.kind() == Some(AssetKind::Level));
            return first.cloned().ok_or_else(|| fault("The project has no level. Add one in the editor."));
        };
        self.assets.find(AssetKind::Level, name).cloned().map_err(|message| {
            let other = self.assets.paths().find(|path| path.as_str() == name);
            other.and_then(|other| Some((other, other.kind()?))).map_or_else(
                || fault(&message),
                |(other, kind)| {
                    Finding::error(other, format!("This is a {kind}, where a level or a project is needed.")).into()
                },
            )
        })
    }

    /// The errors that keep a level from playing: its own, and those of the prefabs and the logic that it uses.
    #[doc(hidden)]
    pub fn require_playable(&self, level: &AssetPath) -> Result<&Level, ProjectError> {
        let needed = self.assets.needs_of(level, &self.checked.library).files;
        self.require_sound(|file| file == level || file.is_project_wide() || needed.contains(file))?;
        self.require_geometry(level)
    }

    /// The errors that keep a level from being baked. What is wrong with its entities does not.
    #[doc(hidden)]
    pub fn require_geometry(&self, level: &AssetPath) -> Result<&Level, ProjectError> {
        let is_in_the_way = |finding: &&Finding| {
            finding.severity == Severity::Error
                && finding.file == *level
                && !matches!(finding.place.first(), Some(Step::Field("entities" | "cover" | "detail")))
        };
        ProjectError::unless_empty(self.findings().iter().filter(is_in_the_way))?;
        self.assets.level(level).ok_or_else(|| Finding::error(level, "The project has no such level.").into())
    }

    /// The errors in those files that `matters` picks.
    fn require_sound(&self, matters: impl Fn(&AssetPath) -> bool) -> Result<(), ProjectError> {
        ProjectError::unless_empty(self.findings().iter().filter(|f| f.severity == Severity::Error && matters(&f.file)))
    }
}
