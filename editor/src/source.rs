//! Finds the project that a path or a sample's name means.

use std::path::Path;

use prowl_runtime::logic::{AssetKind, AssetPath};
use prowl_runtime::project::{Finding, Storage};
use prowl_samples::Sample;

/// A project, and the asset in it that was named, if one was.
#[derive(Clone, Debug)]
pub struct Source {
    /// The project's files.
    pub storage: Storage,
    /// The asset that was named.
    pub asset: Option<AssetPath>,
}

impl Source {
    /// A built-in sample.
    pub fn sample(sample: &Sample) -> Self {
        Self { storage: Storage::memory(sample.files()), asset: None }
    }

    /// A project's folder, or any asset in it. An asset belongs to the nearest folder above it with a `prowl.ron`.
    pub fn at(path: &Path) -> Result<Self, Finding> {
        let fault = |message: &str| Finding::error(&loose_path(path), message);
        if path.is_dir() {
            return Ok(Self { storage: Storage::folder(path), asset: None });
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = folder.canonicalize().ok().zip(path.file_name()).map(|(folder, name)| folder.join(name));
        let file = file.filter(|file| file.exists()).ok_or_else(|| fault("There is no such file or folder."))?;
        let kind = file.file_name().and_then(|name| AssetKind::of_file(&name.to_string_lossy()));
        let kind = kind.ok_or_else(|| fault("This is neither a project's folder nor one of its .ron assets."))?;
        let root = file.ancestors().skip(1).find(|folder| Storage::is_project(folder));
        let root = root.ok_or_else(|| fault("This file is not in a project: no folder above it has a prowl.ron."))?;
        let asset = (kind != AssetKind::Settings).then(|| loose_path(file.strip_prefix(root).unwrap_or(&file)));
        Ok(Self { storage: Storage::folder(root), asset })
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
