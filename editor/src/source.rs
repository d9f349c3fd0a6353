//! Finds the project that a path or a sample's name means.

use std::path::{Path, PathBuf};

use prowl_runtime::logic::{AssetKind, AssetPath};
use prowl_runtime::project::{Finding, Storage};
use prowl_samples::Sample;
use serde::{Deserialize, Serialize};

/// Which project it is, in a form that lasts from one run of the editor to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Folder(PathBuf),
    /// By its name.
    Sample(String),
}

impl Origin {
    pub fn folder(folder: &Path) -> Self {
        Self::Folder(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()))
    }

    pub fn source(&self) -> Result<Source, String> {
        match self {
            Self::Folder(folder) => Source::at(folder).map_err(|fault| fault.to_string()),
            Self::Sample(name) => Sample::named(name).map(Source::sample).ok_or(format!("There is no sample {name}.")),
        }
    }

    /// What the window and the start page call it.
    pub fn name(&self) -> String {
        match self {
            Self::Folder(folder) => folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned(),
            Self::Sample(name) => format!("{name} sample"),
        }
    }
}

/// A project, and the asset in it that was named, if one was.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) storage: Storage,
    pub(crate) origin: Origin,
    pub(crate) asset: Option<AssetPath>,
}

impl Source {
    /// A built-in sample.
    pub fn sample(sample: &Sample) -> Self {
        Self { storage: Storage::memory(sample.files()), origin: Origin::Sample(sample.name.to_owned()), asset: None }
    }

    /// A project's folder, or any asset in it. An asset belongs to the nearest folder above it with a `prowl.ron`.
    pub fn at(path: &Path) -> Result<Self, Finding> {
        let fault = |message: &str| Finding::error(&loose_path(path), message);
        if path.is_dir() {
            return Ok(Self { storage: Storage::folder(path), origin: Origin::folder(path), asset: None });
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = folder.canonicalize().ok().zip(path.file_name()).map(|(folder, name)| folder.join(name));
        let file = file.filter(|file| file.exists()).ok_or_else(|| fault("There is no such file or folder."))?;
        let kind = file.file_name().and_then(|name| AssetKind::of_file(&name.to_string_lossy()));
        let kind = kind.ok_or_else(|| fault("This is neither a project's folder nor one of its .ron assets."))?;
        let root = file.ancestors().skip(1).find(|folder| Storage::is_project(folder));
        let root = root.ok_or_else(|| fault("This file is not in a project: no folder above it has a prowl.ron."))?;
        let asset = (kind != AssetKind::Settings).then(|| loose_path(file.strip_prefix(root).unwrap_or(&file)));
        Ok(Self { storage: Storage::folder(root), origin: Origin::folder(root), asset })
    }
}

/// A path of the file system in the form that findings and storage take.
pub fn loose_path(path: &Path) -> AssetPath {
    AssetPath::new(&path.to_string_lossy())
}

/// Reads files that belong to no project, by paths from the working directory.
pub fn loose_files() -> Storage {
    Storage::folder("")
}
