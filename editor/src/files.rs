//! Writing files so that a crash or a full disk never leaves half of one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use prowl_samples::Sample;

/// Bakes and the recordings of failed scenarios can be made again, and would conflict in every merge.
const GITIGNORE: &str = "*.navmesh\n/failures/\n";

/// A file or folder that could not be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("{}: Cannot write it: {}.", .0.display(), cause(.1))]
    Io(PathBuf, io::Error),
    #[error("{}: This folder already holds files. Pick a new or an empty one.", .0.display())]
    NotEmpty(PathBuf),
}

fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        io::ErrorKind::AlreadyExists => "a file is in the way".to_owned(),
        other => other.to_string(),
    }
}

/// Replaces a file whole, or leaves it as it was. Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // An ordinary open gives the usual permissions, where a temporary file's own are private.
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(existing) = fs::metadata(path) {
            if existing.permissions().readonly() || !existing.is_file() {
                return Err(if existing.is_dir() {
                    io::ErrorKind::IsADirectory
                } else {
                    io::ErrorKind::PermissionDenied
                }
                .into());
            }
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| WriteError::Io(path.to_owned(), error))
}

/// The file system would allow that, but version control marks what is not to be touched this way.
pub fn remove_unless_read_only(path: &Path) -> Result<(), WriteError> {
    let is_read_only = fs::metadata(path).is_ok_and(|about| about.permissions().readonly());
    let removed = if is_read_only { Err(io::ErrorKind::PermissionDenied.into()) } else { fs::remove_file(path) };
    removed.map_err(|error| WriteError::Io(path.to_owned(), error))
}

/// Makes a folder ready to hold a project. It must be new or empty.
pub fn prepare_project_folder(folder: &Path) -> Result<(), WriteError> {
    let failed = |error| WriteError::Io(folder.to_owned(), error);
    fs::create_dir_all(folder).map_err(failed)?;
    if fs::read_dir(folder).map_err(failed)?.next().is_some() {
        return Err(WriteError::NotEmpty(folder.to_owned()));
    }
    write_atomically(&folder.join(".gitignore"), GITIGNORE.as_bytes())
}

/// Writes a sample into a new or empty folder.
pub fn write_sample(sample: &Sample, folder: &Path) -> Result<(), WriteError> {
    prepare_project_folder(folder)?;
    sample.files().into_iter().try_for_each(|(path, bytes)| write_atomically(&folder.join(path), bytes))
}
