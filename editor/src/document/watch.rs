//! Notices when files change on the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use crate::Waker;

/// Long enough for an editor's save, or a branch switch, to settle.
const SETTLE: Duration = Duration::from_millis(150);

/// Watches folders and not files, because a save by rename replaces the file.
pub struct Watcher {
    debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    has_changed: Arc<AtomicBool>,
    root: Option<PathBuf>,
    others: BTreeSet<PathBuf>,
}

impl Watcher {
    /// Watches everything under a project's folder, if it has one.
    pub fn new(root: Option<&Path>, wake: Waker) -> notify::Result<Self> {
        let has_changed = Arc::new(AtomicBool::new(false));
        let flag = has_changed.clone();
        let root = root.map(Path::canonicalize).transpose()?;
        // Git writes there all the time.
        let git = root.as_ref().map(|root| root.join(".git"));
        let matters = move |file: &PathBuf| git.as_ref().is_none_or(|git| !file.starts_with(git));
        let is_news = move |event: &notify::Event| {
            !event.kind.is_access() && (event.need_rescan() || event.paths.iter().any(&matters))
        };
        let mut debouncer = new_debouncer(SETTLE, None, move |events: DebounceEventResult| {
            // Our own reads are reported too. After an error, anything may have been missed.
            if events.map_or(true, |events| events.iter().any(|event| is_news(event))) {
                flag.store(true, Ordering::Relaxed);
                wake();
            }
        })?;
        root.iter().try_for_each(|root| debouncer.watch(root, RecursiveMode::Recursive))?;
        Ok(Self { debouncer, has_changed, root, others: BTreeSet::new() })
    }

    /// Also watches the folder of a linked file. One that is missing is reported where the file is read.
    pub fn include(&mut self, file: &Path) {
        let Some(folder) = file.parent().and_then(|folder| folder.canonicalize().ok()) else { return };
        if !self.root.as_ref().is_some_and(|root| folder.starts_with(root)) && self.others.insert(folder.clone()) {
            let _ = self.debouncer.watch(folder, RecursiveMode::NonRecursive);
        }
    }

    /// Whether anything has changed since this was last asked.
    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }
}
