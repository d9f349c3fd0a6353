//! Drafts: backups of unsaved edits, kept outside the project for recovery after a crash.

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

/// The pause between two writes, so that a drag does not keep the disk busy.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);
/// The version of the draft format. Drafts from earlier releases must still load, so keep the names of the fields.
const VERSION: u32 = 1;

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

/// An editor owns a draft for as long as it holds the lock file beside it.
struct Lock(File);

fn lock(draft: &Path) -> Option<Lock> {
    let file = File::create(draft.with_extension("lock")).ok()?;
    file.try_lock().ok()?;
    Some(Lock(file))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is just starting has a copy of the handle.
        let _ = self.0.unlock();
    }
}

fn remove(draft: &Path) {
    let _ = fs::remove_file(draft);
    let _ = fs::remove_file(draft.with_extension("lock"));
}

/// The unsaved edits of an editor that is no longer running.
pub struct RecoveredEdits {
    file: PathBuf,
    record: Record<String>,
    _lock: Lock,
}

impl RecoveredEdits {
    /// The newest draft in `folder` that no running editor owns and that `is_wanted` accepts.
    pub fn find(folder: &Path, is_wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        let mut files: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ron"));
        files.sort_by_key(|file| std::cmp::Reverse(file.metadata().and_then(|metadata| metadata.modified()).ok()));
        files.into_iter().find_map(|file| {
            let record: Record<String> = ron::from_str(&fs::read_to_string(&file).ok()?).ok()?;
            let found = Self { _lock: lock(&file)?, file, record };
            if found.record.version == VERSION && is_wanted(&found) { Some(found) } else { None }
        })
    }

    pub fn origin(&self) -> &Origin {
        &self.record.origin
    }

    /// Whether the edits belong to this project, which may have moved since they were made.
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

/// This editor's draft. The file stays after the editor ends, unless a save or [`discard`](Self::discard) removes it.
pub struct Draft {
    writer: Background<Option<Record<Arc<Asset>>>, Result<(), String>>,
    revision: u64,
}

impl Draft {
    /// Nothing is written to `folder` until there are edits.
    pub fn new(folder: &Path, wake: Waker) -> Self {
        let file = folder.join(format!("{:016x}.ron", fastrand::u64(..)));
        let mut held_lock = None;
        let write = move |record: Option<Record<Arc<Asset>>>, _: &dyn Fn(_)| {
            let Some(Record { version, origin, files }) = record else {
                if let Some(_lock) = held_lock.take() {
                    remove(&file);
                }
                return Ok(());
            };
            let as_text = |(path, Change { saved, edited }): (_, Change<Arc<Asset>>)| {
                Ok((path, Change { saved, edited: edited.map(|asset| asset.to_ron()).transpose()? }))
            };
            let files = files.into_iter().map(as_text).collect::<Result<_, ron::Error>>();
            let text = files
                .and_then(|files| ron::ser::to_string_pretty(&Record { version, origin, files }, Default::default()));
            if held_lock.is_none()
                && let Some(folder) = file.parent()
                && fs::create_dir_all(folder).is_ok()
            {
                held_lock = lock(&file);
            }
            let written = write_atomically(&file, text.map_err(|error| error.to_string())?.as_bytes());
            std::thread::sleep(WRITE_INTERVAL);
            written.map_err(|error| error.to_string())
        };
        Self { writer: Background::new(wake, write), revision: u64::MAX }
    }

    /// Writes the draft if the documents have changed. Returns the result of the latest write, if one has finished.
    pub fn update(&mut self, docs: &Documents, origin: &Origin, block: bool) -> Option<Result<(), String>> {
        if self.revision != docs.revision() {
            self.revision = docs.revision();
            let change = |path: &AssetPath| {
                let saved = docs.saved_text(path).map(str::to_owned);
                (path.clone(), Change { saved, edited: docs.assets().get(path).cloned() })
            };
            let files: BTreeMap<_, _> = docs.edited().iter().map(change).collect();
            if files.is_empty() {
                self.writer.start(None);
            } else {
                self.writer.start(Some(Record { version: VERSION, origin: origin.clone(), files }));
            }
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
