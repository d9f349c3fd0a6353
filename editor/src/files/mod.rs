//! Writing, deleting and naming files, with errors that say which file and why.

pub mod external_files;
pub mod names;
pub mod outputs;

use std::path::{Path, PathBuf};
use std::{fs, io};

use prowl_base::files::{real_path, write_file};
use prowl_samples::Sample;

/// Bakes and the recordings of failed scenarios can be made again, and would conflict in every merge.
const GITIGNORE: &str = "*.navmesh\n/failures/\n";
/// What Windows adds to folders by itself, and hides by an attribute and not by a dot.
const HIDDEN_ON_WINDOWS: [&str; 2] = ["desktop.ini", "Thumbs.db"];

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
        io::ErrorKind::Other => error.to_string(),
        other => other.to_string(),
    }
}

/// Replaces a file whole, or leaves it as it was. Missing folders are made, and a symbolic link is followed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    write_file(path, bytes).map_err(|error| WriteError::Io(path.to_owned(), error))
}

/// Deletes a file, unless it is read-only. Version control systems mark locked files that way.
pub fn remove_unless_read_only(path: &Path) -> Result<(), WriteError> {
    let removed = if is_read_only(path) { Err(io::ErrorKind::PermissionDenied.into()) } else { fs::remove_file(path) };
    removed.map_err(|error| WriteError::Io(path.to_owned(), error))
}

/// Gives a file or a link another name, which no other file may have.
pub fn rename_unless_read_only(from: &Path, to: &Path) -> Result<(), WriteError> {
    let rename = || {
        if is_read_only(from) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        // Where letter case does not count, the new name finds the file itself.
        if to.exists() && to.canonicalize()? != from.canonicalize()? {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        if from.is_symlink() && from.parent() != to.parent() { move_link(from, to) } else { fs::rename(from, to) }
    };
    rename().map_err(|error| WriteError::Io(from.to_owned(), error))
}

/// Moves a symbolic link. A relative target is rewritten for the new folder.
fn move_link(from: &Path, to: &Path) -> io::Result<()> {
    let mut target = fs::read_link(from)?;
    if target.is_relative() {
        let real = real_path(from)?;
        target = pathdiff::diff_paths(&real, real_path(to.parent().unwrap_or(to))?).unwrap_or(real);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, to)?;
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, to)?;
    fs::remove_file(from)
}

fn is_read_only(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.permissions().readonly())
}

/// Makes a folder ready to hold a project. It may hold only hidden files, such as a new repository has, and they stay as
/// they are.
pub fn prepare_project_folder(folder: &Path) -> Result<(), WriteError> {
    let failed = |error| WriteError::Io(folder.to_owned(), error);
    fs::create_dir_all(folder).map_err(failed)?;
    for entry in fs::read_dir(folder).map_err(failed)? {
        let name = entry.map_err(failed)?.file_name();
        let is_hidden = name.as_encoded_bytes().starts_with(b".")
            || HIDDEN_ON_WINDOWS.iter().any(|hidden| name.eq_ignore_ascii_case(hidden));
        if !is_hidden {
            return Err(WriteError::NotEmpty(folder.to_owned()));
        }
    }
    let gitignore = folder.join(".gitignore");
    if gitignore.symlink_metadata().is_ok() {
        return Ok(());
    }
    write_atomically(&gitignore, GITIGNORE.as_bytes())
}

/// Writes a sample into a new or empty folder.
pub fn write_sample(sample: &Sample, folder: &Path) -> Result<(), WriteError> {
    prepare_project_folder(folder)?;
    sample.files().into_iter().try_for_each(|(path, bytes)| write_atomically(&folder.join(path), bytes))
}
