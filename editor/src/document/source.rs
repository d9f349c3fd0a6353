//! Finds the project that a path or a sample's name means.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Asset, Finding, Storage};
use prowl_debug::Recording;
use prowl_debug::link::Attachment;
use prowl_samples::Sample;
use serde::{Deserialize, Serialize};

use super::recordings;
use crate::files::external_files::external_path;

/// Identifies a project across runs of the editor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Folder(PathBuf),
    /// By its name.
    Sample(String),
    /// The project that this file holds.
    Recording(PathBuf),
    /// The project that the game at this address runs.
    Game(String),
}

impl Origin {
    pub fn folder(folder: &Path) -> Self {
        Self::Folder(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()))
    }

    pub fn source(&self) -> Result<Source, String> {
        match self {
            Self::Folder(path) | Self::Recording(path) => Source::at(path).map_err(|fault| fault.to_string()),
            Self::Game(address) => Source::of_game(address, ""),
            Self::Sample(name) => Sample::named(name).map(Source::sample).ok_or(format!("There is no sample {name}.")),
        }
    }

    /// What the window and the start page call it.
    pub fn name(&self) -> String {
        match self {
            Self::Folder(path) | Self::Recording(path) => {
                path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
            }
            Self::Sample(name) => format!("{name} sample"),
            Self::Game(address) => format!("Game at {address}"),
        }
    }
}

/// A project, and the asset in it that was named, if one was.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) storage: Storage,
    pub(crate) origin: Origin,
    pub(crate) asset: Option<AssetPath>,
    /// A run to show, with whether its file was finished.
    pub(crate) recording: Option<Arc<(Recording, bool)>>,
    /// The attached game, if `recording` is the start of its run.
    pub(crate) game: Option<Game>,
}

/// A link to a game, until a session takes it.
#[derive(Clone)]
pub(crate) struct Game(Arc<Mutex<Option<Attachment>>>);

impl Game {
    pub fn take(&self) -> Option<Attachment> {
        self.0.lock().ok()?.take()
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Game")
    }
}

impl Source {
    fn new(storage: Storage, origin: Origin) -> Self {
        Self { storage, origin, asset: None, recording: None, game: None }
    }

    /// A built-in sample.
    pub fn sample(sample: &Sample) -> Self {
        Self::new(Storage::memory(sample.files()), Origin::Sample(sample.name.to_owned()))
    }

    /// Attaches to a running game, which may take some seconds. The project is the one that the game sends.
    pub fn of_game(address: &str, token: &str) -> Result<Self, String> {
        let (link, recording) = Attachment::connect(address, token).map_err(|error| error.to_string())?;
        let project = Self::new(recordings::project_in(&recording), Origin::Game(link.address().to_string()));
        let game = Some(Game(Arc::new(Mutex::new(Some(link)))));
        Ok(Self { recording: Some(Arc::new((recording, true))), game, ..project })
    }

    /// The same game, with this project's files to edit.
    pub(crate) fn in_project(self, project: Self) -> Result<Self, String> {
        let level = self.recording.as_ref().map(|it| it.0.level());
        if let Some(level) = level.filter(|level| project.storage.read(level).is_err()) {
            return Err(format!("The game plays {level}, which the project {} does not have.", project.origin.name()));
        }
        Ok(Self { recording: self.recording, game: self.game, ..project })
    }

    /// A project's folder, any asset in it, or a recording. An asset belongs to the nearest folder above it with a `prowl.ron`.
    pub fn at(path: &Path) -> Result<Self, Finding> {
        let fault = |message: &str| Finding::error(&external_path(path), message);
        if path.is_dir() {
            return Ok(Self::new(Storage::folder(path), Origin::folder(path)));
        }
        if recordings::is_recording(path) {
            return Self::of_recording(path);
        }
        if !path.exists() {
            return Err(fault("There is no such file or folder."));
        }
        let kind = path.file_name().and_then(|name| AssetKind::of_file(&name.to_string_lossy()));
        let kind = kind.ok_or_else(|| fault("This is neither a project's folder nor one of its .ron assets."))?;
        // Try the path as typed first, so that a file in a linked folder belongs to the project that links it.
        let typed = std::path::absolute(path).ok();
        let real = typed.as_ref().and_then(|typed| Some(typed.parent()?.canonicalize().ok()?.join(typed.file_name()?)));
        let (root, inside) = (typed.iter().chain(&real))
            .find_map(|file| project_above(file))
            .ok_or_else(|| fault("This file is not in a project: no folder above it has a prowl.ron."))?;
        let asset = if kind == AssetKind::Settings { None } else { Some(external_path(inside)) };
        Ok(Self { asset, ..Self::new(Storage::folder(&root), Origin::folder(&root)) })
    }

    /// Opens a recording in the project around its file, if that project still has the level. Otherwise uses the
    /// project that the recording contains.
    pub(crate) fn of_recording(path: &Path) -> Result<Self, Finding> {
        let recording = Arc::new(recordings::read(path)?);
        let file = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let still_fits = |root: &&Path| {
            let level = recording.0.level();
            let found = Storage::folder(root).read_text(level).and_then(|text| Asset::parse(level, &text));
            matches!(found, Ok(Asset::Level(level)) if recordings::fits(&recording.0, Some(&level)))
        };
        let (storage, origin) =
            match file.ancestors().skip(1).find(|folder| Storage::is_project(folder)).filter(still_fits) {
                Some(root) => (Storage::folder(root), Origin::folder(root)),
                None => (recordings::project_in(&recording.0), Origin::Recording(file)),
            };
        Ok(Self { recording: Some(recording), ..Self::new(storage, origin) })
    }
}

/// The real path of the nearest project that holds a file, and the file's path from there.
fn project_above(file: &Path) -> Option<(PathBuf, &Path)> {
    let root = file.ancestors().skip(1).find(|folder| Storage::is_project(folder))?;
    let inside = file.strip_prefix(root).ok()?;
    if inside.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    Some((root.canonicalize().ok()?, inside))
}
