//! Atomic file writes that follow symbolic links. Prowl writes every file through this module.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::TempPath;

/// The name of an uncommitted file starts with this. The file is hidden, so it is not loaded as part of a project.
const DRAFT_PREFIX: &str = ".prowl-draft-";
/// Linux follows at most this many symbolic links, so a longer chain is treated as a loop.
const MAX_LINKS: usize = 40;

/// Replaces a file atomically: on an error, the old file is unchanged. Creates missing folders.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = DraftFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// A temporary file that replaces its target on [`commit`](Self::commit). If it is dropped before that, it is
/// deleted and the target is unchanged.
pub struct DraftFile {
    file: File,
    /// `None` after the commit.
    draft: Option<TempPath>,
    target: PathBuf,
}

impl DraftFile {
    /// Creates an empty draft for `path`, or for the target of the symbolic link at `path`. The draft gets the
    /// permissions of the file that it replaces. Creates missing folders.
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
        // `File::create_new` gives the default permissions. A normal temporary file could be read only by its
        // owner.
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

    /// Renames the draft to its target. Later writes go to the renamed file.
    pub fn commit(&mut self) -> io::Result<()> {
        self.file.sync_all()?;
        match self.draft.take() {
            Some(draft) => draft.persist(&self.target).map_err(|failure| failure.error),
            None => Ok(()),
        }
    }

    /// Whether [`commit`](Self::commit) has been called.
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

/// Whether this is the name of an uncommitted [`DraftFile`].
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
