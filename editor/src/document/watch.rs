//! Notices when files change on the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{Config, DebounceEventResult, Debouncer, RecommendedCache, new_debouncer_opt};
use prowl_base::files::is_draft;

use super::recordings::is_recording;
use crate::workers::background::Waker;

/// Long enough for an editor's save, or a branch switch, to settle.
const DEBOUNCE_TIME: Duration = Duration::from_millis(150);

/// What has happened on the disk.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// This file or folder changed. The path has its links resolved.
    At(PathBuf),
    /// Some changes may have been missed.
    Unknown,
}

/// Watches folders and not files, because a save by rename replaces the file.
pub struct Watcher {
    debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    changes: Receiver<Change>,
    root: Option<PathBuf>,
    others: BTreeSet<PathBuf>,
}

impl Watcher {
    /// Watches everything under a project's folder, if it has one.
    pub fn new(root: Option<&Path>, wake: Waker) -> notify::Result<Self> {
        let (sender, changes) = channel();
        let root = root.map(Path::canonicalize).transpose()?;
        // Git writes there all the time.
        let git = root.as_ref().map(|root| root.join(".git"));
        let is_relevant =
            move |file: &PathBuf| !is_output(file) && git.as_ref().is_none_or(|git| !file.starts_with(git));
        let report = move |events: DebounceEventResult| {
            let mut found = Vec::new();
            match events {
                Ok(events) => {
                    // Our own reads are reported too.
                    for event in events.iter().filter(|event| !event.kind.is_access()) {
                        if event.need_rescan() {
                            found.push(Change::Unknown);
                        }
                        found.extend(event.paths.iter().filter(|file| is_relevant(file)).cloned().map(Change::At));
                    }
                }
                Err(_) => found.push(Change::Unknown),
            }
            if !found.is_empty() {
                for change in found {
                    let _ = sender.send(change);
                }
                wake();
            }
        };
        // Do not follow symbolic links, which could lead to a whole disk. Linked folders with assets are added one by
        // one.
        let config = Config::default()
            .with_timeout(DEBOUNCE_TIME)
            .with_notify_config(notify::Config::default().with_follow_symlinks(false));
        let mut debouncer = new_debouncer_opt(config, report, RecommendedCache::new())?;
        if let Some(root) = &root {
            debouncer.watch(root, RecursiveMode::Recursive)?;
        }
        Ok(Self { debouncer, changes, root, others: BTreeSet::new() })
    }

    /// Also watches the folder that a file really is in. One that is missing is reported where the file is read.
    pub fn include(&mut self, file: &Path) {
        let real = prowl_base::files::real_path(file).ok();
        let Some(folder) = real.as_deref().and_then(Path::parent).filter(|folder| folder.is_dir()) else { return };
        if !self.root.as_ref().is_some_and(|root| folder.starts_with(root)) && self.others.insert(folder.to_owned()) {
            let _ = self.debouncer.watch(folder, RecursiveMode::NonRecursive);
        }
    }

    /// What has changed since this was last asked.
    pub fn take_changes(&self) -> BTreeSet<Change> {
        self.changes.try_iter().collect()
    }
}

/// What Prowl writes and never reloads.
fn is_output(file: &Path) -> bool {
    is_draft(file) || is_recording(file) || file.extension().is_some_and(|extension| extension == "navmesh")
}
