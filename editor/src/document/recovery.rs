//! A copy of the unsaved edits, kept outside the project, for when the editor does not live to save them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use prowl_core::logic::AssetPath;
use prowl_core::project::{Asset, Finding};
use serde::{Deserialize, Serialize};

use super::Documents;
use super::source::Origin;
use crate::files::write_atomically;
use crate::workers::background::Background;
use crate::workers::background::Waker;

/// Between two writes, so that a drag does not keep the disk busy.
const PAUSE: Duration = Duration::from_millis(200);

/// One edited file. Either side is `None` where there is no such file.
#[derive(Serialize, Deserialize)]
struct Change<T> {
    saved: Option<String>,
    edited: Option<T>,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    version: u32,
    origin: Origin,
    files: BTreeMap<AssetPath, Change<T>>,
}

/// For as long as an editor holds the lock beside a draft, that draft is its own.
struct Lock(File);

fn lock(draft: &Path) -> Option<Lock> {
    File::create(draft.with_extension("lock")).ok().filter(|file| file.try_lock().is_ok()).map(Lock)
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is just starting has a copy of the handle.
        let _ = self.0.unlock();
    }
}

fn remove(draft: &Path) {
    [draft, &draft.with_extension("lock")].into_iter().for_each(|file| _ = fs::remove_file(file));
}

/// The unsaved edits of an editor that is no longer running.
pub struct RecoveredEdits {
    file: PathBuf,
    record: Record<String>,
    _lock: Lock,
}

impl RecoveredEdits {
    /// The newest in a folder that `is_wanted`.
    pub fn find(folder: &Path, is_wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        let mut files: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ron"));
        files.sort_by_key(|file| std::cmp::Reverse(file.metadata().and_then(|about| about.modified()).ok()));
        files.into_iter().find_map(|file| {
            let record: Record<String> = ron::from_str(&fs::read_to_string(&file).ok()?).ok()?;
            Some(Self { _lock: lock(&file)?, file, record }).filter(|it| it.record.version == 1 && is_wanted(it))
        })
    }

    pub fn origin(&self) -> &Origin {
        &self.record.origin
    }

    /// Whether it is of this project, which may have been moved here since.
    pub fn is_of(&self, origin: &Origin, docs: &Documents) -> bool {
        let is_gone = matches!(self.origin(), Origin::Folder(folder) if !folder.exists());
        let is_here = |(path, change): (_, &Change<_>)| docs.saved_text(path) == change.saved.as_deref();
        let has_moved_here = is_gone && matches!(origin, Origin::Folder(_)) && self.record.files.iter().all(is_here);
        self.origin() == origin || has_moved_here
    }

    pub fn files(&self) -> impl Iterator<Item = &AssetPath> {
        self.record.files.keys()
    }

    pub fn discard(&self) {
        remove(&self.file);
    }
}

impl Documents {
    /// Makes the recovered edits as one undo step. A file that has changed on the disk since becomes a conflict.
    pub fn restore(&mut self, recovered: &RecoveredEdits) -> Result<(), Finding> {
        let mut assets = self.assets.clone();
        for (path, change) in &recovered.record.files {
            match &change.edited {
                Some(text) => assets.insert(path.clone(), Asset::parse(path, text)?),
                None => drop(assets.remove(path)),
            }
        }
        self.replace_all("Bring back unsaved edits", assets);
        for (path, change) in &recovered.record.files {
            if self.is_edited(path) && self.saved_text(path) != change.saved.as_deref() {
                self.conflicts.insert(path.clone());
            }
        }
        Ok(())
    }
}

/// This editor's own draft. It outlives the editor unless it is emptied, by a save or by [`discard`](Self::discard).
pub struct Draft {
    writer: Background<Option<Record<Arc<Asset>>>, Result<(), String>>,
    revision: u64,
}

impl Draft {
    /// Nothing is written to `folder` until there are edits.
    pub fn new(folder: &Path, wake: Waker) -> Self {
        let (file, mut held) = (folder.join(format!("{:016x}.ron", fastrand::u64(..))), None);
        let write = move |record: Option<Record<Arc<Asset>>>, _: &dyn Fn(_)| {
            let Some(Record { version, origin, files }) = record else {
                held.take().inspect(|_| remove(&file));
                return Ok(());
            };
            let as_text = |(path, Change { saved, edited }): (_, Change<Arc<Asset>>)| {
                Ok((path, Change { saved, edited: edited.map(|asset| asset.to_ron()).transpose()? }))
            };
            let files = files.into_iter().map(as_text).collect::<Result<_, ron::Error>>();
            let text = files
                .and_then(|files| ron::ser::to_string_pretty(&Record { version, origin, files }, Default::default()));
            held = held.take().or_else(|| fs::create_dir_all(file.parent()?).ok().and_then(|()| lock(&file)));
            let written = write_atomically(&file, text.map_err(|error| error.to_string())?.as_bytes());
            std::thread::sleep(PAUSE);
            written.map_err(|error| error.to_string())
        };
        Self { writer: Background::new(wake, write), revision: u64::MAX }
    }

    /// Catches up with the documents. Gives how the latest write went, if one has ended.
    pub fn update(&mut self, docs: &Documents, origin: &Origin, block: bool) -> Option<Result<(), String>> {
        if std::mem::replace(&mut self.revision, docs.revision()) != docs.revision() {
            let change = |path: &AssetPath| {
                let saved = docs.saved_text(path).map(str::to_owned);
                (path.clone(), Change { saved, edited: docs.assets().get(path).cloned() })
            };
            let files: BTreeMap<_, _> = docs.edited().iter().map(change).collect();
            self.writer.start((!files.is_empty()).then(|| Record { version: 1, origin: origin.clone(), files }));
        }
        self.writer.poll(block)
    }

    pub fn discard(mut self) {
        self.writer.start(None);
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // The writer holds the lock until its thread ends.
        self.writer.join();
    }
}
