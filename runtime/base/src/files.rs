//! The one way in which Prowl writes a file: whole or not at all, and through any symbolic link.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::TempPath;

/// A file has a name that starts with this until it takes its place. It is hidden, so it is no part of a project.
const DRAFT_PREFIX: &str = ".prowl-draft-";
/// Linux follows no more than this, and so a longer chain is a loop.
const MAX_LINKS: usize = 40;

/// Replaces a file whole, or leaves it as it was. Missing folders are made.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = DraftFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// A file that is being written. What it will replace stays as it is until [`commit`](Self::commit), and a draft that
/// is dropped before that is deleted.
pub struct DraftFile {
    file: File,
    /// `None` once it has taken its place.
    draft: Option<TempPath>,
    target: PathBuf,
}

impl DraftFile {
    /// Starts an empty file that will be at `path`, or behind the link there. It has the permissions of the file that it
    /// replaces. Missing folders are made.
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = real_path(path)?;
        let existing = fs::metadata(&target).ok();
        match &existing {
            Some(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // The file system would allow a rename, but version control marks files read-only to protect them.
            Some(existing) if existing.permissions().readonly() || !existing.is_file() => {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            _ => {}
        }
        // An ordinary open gives the usual permissions, where a temporary file's own are private.
        let (file, draft) =
            draft_builder().make_in(make_folder_of(&target)?, |path| File::create_new(path))?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, draft: Some(draft), target })
    }

    /// Starts a file that only this user can read. It replaces a link at `path`, and does not follow it.
    pub fn create_private(path: &Path) -> io::Result<Self> {
        let (file, draft) = draft_builder().tempfile_in(make_folder_of(path)?)?.into_parts();
        Ok(Self { file, draft: Some(draft), target: path.to_owned() })
    }

    /// Puts the file in its place. What is written after this is added to it there.
    pub fn commit(&mut self) -> io::Result<()> {
        self.file.sync_all()?;
        match self.draft.take() {
            Some(draft) => draft.persist(&self.target).map_err(|failure| failure.error),
            None => Ok(()),
        }
    }

    /// Whether it has taken its place.
    pub fn is_committed(&self) -> bool {
        self.draft.is_none()
    }
}

impl Write for DraftFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for DraftFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

fn draft_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX);
    builder
}

fn make_folder_of(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    Ok(folder)
}

/// Whether this is the name of a [`DraftFile`] that has not yet taken its place.
pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()))
}

/// Whether Windows reserves this name for a device, as it does `con` and `NUL.tree.ron`.
pub fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_one_digit = |number: &str| number.chars().count() == 1 && "0123456789¹²³".contains(number);
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str()) || number.is_some_and(is_one_digit)
}

/// Where a write to `path` would go: an absolute path with no link, `.` or `..` in it. The file, its folders and what
/// a link points to need not exist.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut links_left = MAX_LINKS;
    resolve(&std::path::absolute(path)?, &mut links_left)
}

fn resolve(path: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Ok(real);
    }
    let (Some(folder), Some(last)) = (path.parent(), path.components().next_back()) else { return Ok(path.to_owned()) };
    let mut real = resolve(folder, links_left)?;
    if last == Component::ParentDir {
        real.pop();
        return Ok(real);
    }
    match fs::read_link(real.join(last)) {
        Ok(target) => {
            *links_left = links_left.checked_sub(1).ok_or_else(|| io::Error::other("its links form a loop"))?;
            resolve(&real.join(target), links_left)
        }
        Err(_) => Ok(real.join(last)),
    }
}
