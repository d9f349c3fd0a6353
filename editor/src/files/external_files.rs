//! Files that belong to no project.

use std::path::Path;

use prowl_core::logic::AssetPath;
use prowl_core::project::Storage;

/// A path of the file system in the form that findings and storage take.
pub fn external_path(path: &Path) -> AssetPath {
    AssetPath::new(&path.to_string_lossy())
}

/// Reads them by paths from the working directory.
pub fn external_storage() -> Storage {
    Storage::folder("")
}
