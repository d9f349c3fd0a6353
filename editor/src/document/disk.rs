//! Keeps documents in sync with their files, without losing changes on either side.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use prowl_core::logic::AssetPath;
use prowl_core::project::{Asset, Assets, Finding, ProjectError};

use super::watch::Change;
use super::{Documents, Shared, are_same};
use crate::text::count;

/// A file as it was last seen.
#[derive(Default)]
pub(super) struct OnDisk {
    pub text: Option<String>,
    pub last_good: Option<Arc<Asset>>,
    pub fault: Option<Finding>,
}

/// The size and the time of a file.
#[derive(PartialEq)]
pub(super) struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

fn revert_to_disk(assets: &mut Assets, path: &AssetPath, on_disk: &BTreeMap<AssetPath, OnDisk>) {
    match on_disk.get(path).and_then(|file| file.last_good.clone()) {
        Some(asset) => assets.insert(path.clone(), asset),
        None => drop(assets.remove(path)),
    }
}

impl Documents {
    /// Reloads the files that have changed on disk, and returns their paths.
    pub fn rescan(&mut self) -> Result<Vec<AssetPath>, ProjectError> {
        let present: BTreeSet<AssetPath> = self.storage.list()?.into_iter().collect();
        let known: BTreeSet<AssetPath> = self.on_disk.keys().cloned().collect();
        let mut reloaded = Vec::new();
        let mut has_changed = false;
        for path in present.union(&known) {
            let text = if present.contains(path) { Some(self.storage.read_text(path)) } else { None };
            let was_edited = self.is_edited(path);
            let file = self.on_disk.entry(path.clone()).or_default();
            if matches!(&text, Some(Ok(text)) if file.text.as_ref() == Some(text)) {
                continue;
            }
            self.replaced_texts.remove(path);
            let old_text = std::mem::replace(&mut file.text, text.clone().and_then(Result::ok));
            if let (Some(old_text), None) = (old_text, &text) {
                self.deleted_texts.insert(path.clone(), old_text);
            }
            let letters = path.as_str().chars().chain(file.text.iter().flat_map(|text| text.chars()));
            self.letters.extend(letters.filter(|letter| !letter.is_ascii()));
            has_changed = true;
            match text.map(|text| Asset::parse(path, &text?)).transpose() {
                Err(fault) => file.fault = Some(fault),
                Ok(asset) if asset.as_ref() == file.last_good.as_deref() => file.fault = None,
                Ok(asset) => {
                    file.last_good = asset.map(Arc::new);
                    file.fault = None;
                    if !was_edited {
                        reloaded.push(path.clone());
                    } else if self.differs_from_disk(path) {
                        self.conflicts.insert(path.clone());
                    } else {
                        self.conflicts.remove(path);
                    }
                }
            }
        }
        self.on_disk.retain(|path, _| present.contains(path));
        self.reload(&reloaded);
        if has_changed {
            self.note_change();
        }
        Ok(reloaded)
    }

    /// Undo does not normally revert a reload. But if the history has earlier edits of the same file, the reload
    /// becomes an undo step, so that those edits can still be reached.
    fn reload(&mut self, paths: &[AssetPath]) {
        let has_earlier_edits = |path: &&AssetPath| {
            let present = self.assets.get(path).map(|asset| Shared((path, asset)));
            self.history.past().any(|past| past.get(path).map(|asset| Shared((path, asset))) != present)
        };
        let (edited, untouched): (Vec<_>, Vec<_>) = paths.iter().partition(has_earlier_edits);
        let on_disk = &self.on_disk;
        if !untouched.is_empty() {
            let reload = |assets: &mut Assets| untouched.iter().for_each(|path| revert_to_disk(assets, path, on_disk));
            self.history.rewrite(&mut self.assets, reload, are_same);
        }
        let name = match edited[..] {
            [] => return,
            [only] => format!("Reload {only}"),
            _ => format!("Reload {}", count(edited.len(), "file")),
        };
        let reload = |assets: &mut Assets| edited.iter().for_each(|path| revert_to_disk(assets, path, on_disk));
        self.history.insert_step(&name, &mut self.assets, reload, are_same);
    }

    /// A file that changed on the disk while it had unsaved edits, and whether it is still there.
    pub fn next_conflict(&self) -> Option<(&AssetPath, bool)> {
        self.conflicts.first().map(|path| (path, self.on_disk.contains_key(path)))
    }

    /// Resolves a conflict. Taking the disk's version can be undone.
    pub fn resolve(&mut self, path: &AssetPath, keep_mine: bool) {
        if self.conflicts.remove(path) && !keep_mine {
            let mut assets = self.assets.clone();
            revert_to_disk(&mut assets, path, &self.on_disk);
            self.replace_all(&format!("Take the disk's version of {path}"), assets);
        }
    }

    /// A file's text when it was last read or written, even if that text could not be parsed.
    pub fn saved_text(&self, path: &AssetPath) -> Option<&str> {
        self.on_disk.get(path)?.text.as_deref()
    }

    /// Where each file of the project is.
    pub fn files_on_disk(&self) -> impl Iterator<Item = PathBuf> {
        self.on_disk.keys().filter_map(|path| self.storage.disk_path(path))
    }

    /// Whether the editor's own save caused a change, so that no rescan is needed.
    pub fn is_own_write(&self, change: &Change) -> bool {
        match change {
            Change::At(file) => self.own_writes.get(file).is_some_and(|left| *left == Stamp::of(file)),
            Change::Unknown => false,
        }
    }
}
