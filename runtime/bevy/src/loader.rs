//! Reads a project through the asset server.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use async_lock::Mutex;
use bevy_asset::io::{AssetReaderError, ErasedAssetReader, Reader};
use bevy_asset::{Asset, AssetLoader, AssetServer, AssetServerMode, LoadContext, ReadAssetBytesError};
use bevy_ecs::error::BevyError;
use bevy_reflect::TypePath;
use bevy_tasks::futures_lite::StreamExt;
use prowl_runtime::Project;
use prowl_runtime::logic::{AssetPath, Registry};
use prowl_runtime::project::{Finding, ProjectError, Storage};
use prowl_runtime::sim::Sim;
use serde::{Deserialize, Serialize};

/// Deeper than any real project. It stops a symbolic link to a parent folder from being followed forever.
const MAX_DEPTH: usize = 32;

/// A project, loaded by the path of its settings file: `asset_server.load("ai/prowl.ron")`. Every file that it reads is
/// a dependency, so a change to any of them reloads the project.
///
/// A project with errors still counts as loaded, because Bevy watches only the files of loaded assets.
#[derive(Asset, TypePath, Clone)]
pub struct ProwlProject(Result<Project, ProjectError>);

impl ProwlProject {
    /// The project, or the error in its current files.
    pub fn get(&self) -> Result<&Project, &ProjectError> {
        self.0.as_ref()
    }
}

/// Wraps a project that the game loaded itself, with its own registry.
impl From<Project> for ProwlProject {
    fn from(project: Project) -> Self {
        Self(Ok(project))
    }
}

/// The settings of the loader of a [`ProwlProject`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ProwlProjectSettings {
    /// The paths of the project's `.ron` and `.rhai` files, from its folder, for a source that cannot list a folder,
    /// such as a web server. If this is empty, the folder is listed.
    pub files: Vec<String>,
}

/// Claims no file extension, because a game has other `.ron` files. Bevy picks this loader by the handle's type.
#[derive(TypePath)]
pub(crate) struct ProjectLoader {
    /// A `LoadContext` cannot list a folder.
    server: AssetServer,
    registry: Arc<Registry<Sim>>,
    /// Loads run one at a time. Otherwise an earlier load could finish last and undo a later edit.
    turn: Mutex<()>,
}

impl ProjectLoader {
    pub fn new(server: AssetServer, registry: Arc<Registry<Sim>>) -> Self {
        Self { server, registry, turn: Mutex::new(()) }
    }
}

impl AssetLoader for ProjectLoader {
    type Asset = ProwlProject;
    type Settings = ProwlProjectSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &ProwlProjectSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<ProwlProject, BevyError> {
        let own = context.path().path().to_owned();
        let (Some(folder), Some(name), true) = (own.parent(), own.file_name(), is_settings(&own)) else {
            return Err(io::Error::other("A project is loaded by the path of its prowl.ron.").into());
        };
        let _turn = self.turn.lock().await;
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut files = vec![(AssetPath::new(&name.to_string_lossy()), bytes)];

        let mut paths: Vec<_> = settings.files.iter().map(|path| AssetPath::new(path)).collect();
        if paths.is_empty() {
            let source = self.server.get_source(context.path().source())?;
            paths = match self.server.mode() {
                AssetServerMode::Unprocessed => list(source.reader(), folder).await?,
                AssetServerMode::Processed => list(source.processed_reader()?, folder).await?,
            };
        }
        // A game does not run scenarios, and an outdated one must not stop the game from starting.
        paths.retain(|path| path.is_for_play() && !is_settings(Path::new(path.as_str())));

        // Read every file even after an error, so that every file is watched.
        let mut fault = None;
        for path in paths {
            match read(context, folder, &path).await {
                Ok(Some(bytes)) => files.push((path, bytes)),
                Ok(None) => fault = Some(Finding::error(&path, "Cannot read the file: it does not exist.")),
                Err(finding) => fault = Some(finding),
            }
        }
        // A navmesh need not have been saved, and a missing mesh is an error only for the level that needs it.
        for path in Storage::memory(files.iter().map(|(path, bytes)| (path.as_str(), bytes.clone()))).stage_files() {
            match read(context, folder, &path).await {
                Ok(bytes) => files.extend(bytes.map(|bytes| (path, bytes))),
                Err(finding) => fault = Some(finding),
            }
        }

        let storage = Storage::memory(files.iter_mut().map(|(path, bytes)| (path.as_str(), std::mem::take(bytes))));
        Ok(ProwlProject(match fault {
            Some(finding) => Err(finding.into()),
            None => Project::from_storage(storage, Registry::clone(&self.registry)),
        }))
    }
}

fn is_settings(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("prowl.ron"))
}

/// The files under a project's folder. As on a disk, hidden files and nested projects are skipped.
async fn list(reader: &dyn ErasedAssetReader, root: &Path) -> Result<Vec<AssetPath>, AssetReaderError> {
    let (mut files, mut folders) = (Vec::new(), vec![(root.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        let entries: Vec<PathBuf> = reader.read_directory(&folder).await?.collect().await;
        if depth > 0 && entries.iter().any(|entry| is_settings(entry)) {
            continue;
        }
        for entry in entries {
            if entry.file_name().is_none_or(|name| name.as_encoded_bytes().starts_with(b".")) {
                continue;
            }
            // An editor's temporary file may already be gone. That is not an error.
            if !reader.is_directory(&entry).await.unwrap_or(false) {
                files.extend(entry.strip_prefix(root).map(|path| AssetPath::new(&path.to_string_lossy())));
            } else if depth < MAX_DEPTH {
                folders.push((entry, depth + 1));
            }
        }
    }
    Ok(files)
}

/// Reads one of the project's files, and makes it a dependency. `None` if it does not exist.
async fn read(context: &mut LoadContext<'_>, folder: &Path, path: &AssetPath) -> Result<Option<Vec<u8>>, Finding> {
    // The file watcher needs a path with no `..` in it.
    let mut whole = PathBuf::new();
    for part in folder.join(path.as_str()).components() {
        match part {
            Component::Normal(name) => whole.push(name),
            Component::CurDir => {}
            Component::ParentDir if whole.file_name().is_some() => _ = whole.pop(),
            outward => whole.push(outward),
        }
    }
    let whole = bevy_asset::AssetPath::from_path_buf(whole).with_source(context.path().source().clone_owned());
    // The game may load a project from outside its assets, but a project's file must not refer to a path outside.
    if whole.is_unapproved() && !context.path().is_unapproved() {
        return Err(Finding::error(path, "This file is outside the game's assets. Move it in among them."));
    }
    match context.read_asset_bytes(whole).await {
        Ok(bytes) => Ok(Some(bytes)),
        Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => Ok(None),
        Err(error) => Err(Finding::error(path, format!("Cannot read the file: {error}."))),
    }
}
