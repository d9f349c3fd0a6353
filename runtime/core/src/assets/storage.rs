//! Where a project's files come from.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use prowl_base::files::real_path;

use super::{Finding, ProjectError};
use crate::logic::{AssetKind, AssetPath, FindingCode};

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// The source of a project's files: a folder, or files in memory. The default has no files.
#[derive(Clone, Debug, Default)]
#[doc(alias = "FileSystem", alias = "AssetSource")]
pub struct Storage {
    folder: Option<PathBuf>,
    memory: Arc<BTreeMap<AssetPath, Cow<'static, [u8]>>>,
}

impl Storage {
    /// The files under a folder.
    pub fn folder(folder: impl AsRef<Path>) -> Self {
        Self { folder: Some(folder.as_ref().to_owned()), memory: Arc::default() }
    }

    /// Files in memory, by their paths within the project. A mesh with an absolute path is still read from the disk.
    #[doc(alias = "embedded")]
    pub fn memory(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Cow<'static, [u8]>>)>) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (AssetPath::new(path.as_ref()), bytes.into()));
        Self { folder: None, memory: Arc::new(files.collect()) }
    }

    /// The project's folder, unless it is in memory.
    #[doc(hidden)]
    pub fn root(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Where a file is on the disk, unless it is in memory.
    #[doc(hidden)]
    pub fn disk_path(&self, path: &AssetPath) -> Option<PathBuf> {
        let path = Path::new(path.as_str());
        self.root().map(|root| root.join(path)).or_else(|| path.is_absolute().then(|| path.to_owned()))
    }

    /// The paths of the text assets, sorted. Symbolic links to folders are followed. Hidden files, hidden folders and
    /// nested projects are skipped.
    #[doc(hidden)]
    pub fn list(&self) -> Result<Vec<AssetPath>, ProjectError> {
        let Some(root) = self.root() else {
            return Ok(self.memory.keys().filter(|path| path.kind().is_some()).cloned().collect());
        };
        let error_with = |message: String| {
            Finding::error(&AssetPath::new(&root.to_string_lossy()), message).with_code(FindingCode::FileUnreadable)
        };
        if !Self::is_project(root) {
            return Err(error_with(match fs::read_dir(root) {
                Ok(_) => "This folder has no prowl.ron, so it is not a project. Make one with `prowl new`.".to_owned(),
                Err(error) => format!("Cannot open the project's folder: {}.", cause(&error)),
            })
            .into());
        }
        let mut paths = Vec::new();
        let listed = list_assets(root, &mut paths);
        listed.map_err(|error| error_with(format!("Cannot list the project's files: {error}.")))?;
        paths.sort();
        Ok(paths)
    }

    /// Whether this file is inside the project's folder, after symbolic links are resolved.
    #[doc(hidden)]
    pub fn holds(&self, file: &Path) -> bool {
        let root = self.root().and_then(|root| real_path(root).ok());
        root.is_some_and(|root| real_path(file).is_ok_and(|file| file.starts_with(root)))
    }

    /// Whether a folder holds a `prowl.ron`, in any letter case.
    #[doc(hidden)]
    pub fn is_project(folder: &Path) -> bool {
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().eq_ignore_ascii_case(AssetKind::Settings.suffix()))
    }

    /// The contents of a file.
    #[doc(hidden)]
    pub fn read(&self, path: &AssetPath) -> Result<Cow<'_, [u8]>, Finding> {
        self.read_up_to(path, u64::MAX)
    }

    /// The text of an asset: UTF-8, or whatever its byte order mark says.
    #[doc(hidden)]
    pub fn read_text(&self, path: &AssetPath) -> Result<String, Finding> {
        let bytes = self.read_up_to(path, MAX_TEXT_BYTES)?;
        let (text, _, had_errors) = encoding_rs::UTF_8.decode(&bytes);
        if had_errors {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).map(|line| line + 1);
            return Err(Finding::error(path, "This is not UTF-8 text. Save the file as UTF-8.")
                .with_code(FindingCode::FileUnreadable)
                .on_line(line));
        }
        Ok(text.into_owned())
    }

    /// A file that is read in parts.
    pub(crate) fn open(&self, path: &AssetPath) -> Result<Box<dyn FileReader>, Finding> {
        if self.memory.contains_key(path) {
            return Ok(Box::new(io::Cursor::new(FileInMemory { storage: self.clone(), path: path.clone() })));
        }
        let (file, _) = self.ordinary_file(path)?;
        Ok(Box::new(fs::File::open(file).map_err(|error| unreadable(path, &error))?))
    }

    fn read_up_to(&self, path: &AssetPath, limit: u64) -> Result<Cow<'_, [u8]>, Finding> {
        let within_limit = |size: u64| match size <= limit {
            true => Ok(()),
            false => Err(Finding::error(path, "The file is over 64 MiB, which is the limit for a text asset.")
                .with_code(FindingCode::OverLimit)),
        };
        if let Some(bytes) = self.memory.get(path) {
            return within_limit(bytes.len() as u64).map(|()| Cow::Borrowed(&bytes[..]));
        }
        let (file, size) = self.ordinary_file(path)?;
        within_limit(size)?;
        fs::read(file).map(Cow::Owned).map_err(|error| unreadable(path, &error))
    }

    /// Where a file is on the disk, and its size.
    fn ordinary_file(&self, path: &AssetPath) -> Result<(PathBuf, u64), Finding> {
        let file = self.disk_path(path).ok_or_else(|| unreadable(path, &io::ErrorKind::NotFound.into()))?;
        let metadata = fs::metadata(&file).map_err(|error| unreadable(path, &error))?;
        // Reading a pipe or a device may never end.
        if !metadata.is_file() {
            return Err(Finding::error(path, "This is not an ordinary file.").with_code(FindingCode::FileUnreadable));
        }
        Ok((file, metadata.len()))
    }
}

/// A file on the disk or in memory.
pub(crate) trait FileReader: io::Read + io::Seek + Send {}

impl<T: io::Read + io::Seek + Send> FileReader for T {}

struct FileInMemory {
    storage: Storage,
    path: AssetPath,
}

impl AsRef<[u8]> for FileInMemory {
    fn as_ref(&self) -> &[u8] {
        self.storage.memory.get(&self.path).map_or(&[], |bytes| bytes)
    }
}

fn unreadable(path: &AssetPath, error: &io::Error) -> Finding {
    Finding::error(path, format!("Cannot read the file: {}.", cause(error))).with_code(FindingCode::FileUnreadable)
}

/// Each folder is listed once, however many links lead to it. A folder inside the project is listed under its real
/// name.
fn list_assets(root: &Path, paths: &mut Vec<AssetPath>) -> io::Result<()> {
    let real_root = root.canonicalize()?;
    let mut listed = BTreeSet::new();
    let mut pending = VecDeque::from([PathBuf::new()]);
    while let Some(folder) = pending.pop_front() {
        let on_disk = root.join(&folder);
        let real = on_disk.canonicalize()?;
        // A link to a folder above the project would pull in everything next to the project.
        let is_root = folder.as_os_str().is_empty();
        if !is_root && (real_root.starts_with(&real) || Storage::is_project(&real)) {
            continue;
        }
        if !listed.insert(real) {
            continue;
        }
        let with_name = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", on_disk.display()));
        let mut entries =
            fs::read_dir(&on_disk).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(with_name)?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let relative = folder.join(entry.file_name());
            let kind = entry.file_type()?;
            if kind.is_dir() {
                pending.push_front(relative);
            } else if kind.is_symlink() && entry.path().is_dir() {
                pending.push_back(relative);
            } else {
                let path = AssetPath::new(&relative.to_string_lossy());
                if path.kind().is_some() {
                    paths.push(path);
                }
            }
        }
    }
    Ok(())
}

fn cause(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound { "it does not exist".to_owned() } else { error.kind().to_string() }
}
