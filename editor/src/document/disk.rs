//! Keeps documents and their files in step, without ever losing either side's work.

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
pub(super) struct Stamp(u64, SystemTime);

impl Stamp {
    pub fn of(file: &Path) -> Option<Self> {
        let about = file.metadata().ok()?;
        Some(Self(about.len(), about.modified().ok()?))
    }
}

fn as_on_disk(assets: &mut Assets, path: &AssetPath, on_disk: &BTreeMap<AssetPath, OnDisk>) {
    match on_disk.get(path).and_then(|file| file.last_good.clone()) {
        Some(asset) => assets.insert(path.clone(), asset),
        None => drop(assets.remove(path)),
    }
}

impl Documents {
    /// Takes in what has changed on the disk, and returns those files.
    pub fn rescan(&mut self) -> Result<Vec<AssetPath>, ProjectError> {
        let present: BTreeSet<AssetPath> = self.storage.list()?.into_iter().collect();
        let known: BTreeSet<AssetPath> = self.on_disk.keys().cloned().collect();
        let (mut reloaded, mut has_changed) = (Vec::new(), false);
        for path in present.union(&known) {
            let text = present.contains(path).then(|| self.storage.read_text(path));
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
                    (file.last_good, file.fault) = (asset.map(Arc::new), None);
                    match (was_edited, self.differs_from_disk(path)) {
                        (false, _) => reloaded.push(path.clone()),
                        (true, true) => _ = self.conflicts.insert(path.clone()),
                        (true, false) => _ = self.conflicts.remove(path),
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

    /// A reload is no edit of the user's, so undo leaves it alone. But the way back to earlier edits of the same file leads
    /// through it, and so there it is a step.
    fn reload(&mut self, paths: &[AssetPath]) {
        let has_earlier_edits = |path: &&AssetPath| {
            let present = self.assets.get(path).map(|asset| Shared((path, asset)));
            self.history.past().any(|past| past.get(path).map(|asset| Shared((path, asset))) != present)
        };
        let (edited, untouched): (Vec<_>, Vec<_>) = paths.iter().partition(has_earlier_edits);
        let on_disk = &self.on_disk;
        if !untouched.is_empty() {
            let reload = |assets: &mut Assets| untouched.iter().for_each(|path| as_on_disk(assets, path, on_disk));
            self.history.rewrite(&mut self.assets, reload, are_same);
        }
        let name = match edited[..] {
            [] => return,
            [only] => format!("Reload {only}"),
            _ => format!("Reload {}", count(edited.len(), "file")),
        };
        let reload = |assets: &mut Assets| edited.iter().for_each(|path| as_on_disk(assets, path, on_disk));
        self.history.insert_step(&name, &mut self.assets, reload, are_same);
    }

    /// A file that changed on the disk while it had unsaved edits, and whether it is still there.
    pub fn next_conflict(&self) -> Option<(&AssetPath, bool)> {
        self.conflicts.first().map(|path| (path, self.on_disk.contains_key(path)))
    }

    /// Settles a conflict. Taking the disk's version can be undone.
    pub fn resolve(&mut self, path: &AssetPath, keep_mine: bool) {
        if self.conflicts.remove(path) && !keep_mine {
            let mut assets = self.assets.clone();
            as_on_disk(&mut assets, path, &self.on_disk);
            self.replace_all(&format!("Take the disk's version of {path}"), assets);
        }
    }

    /// What a file held when it was last read or written, whether or not that made sense.
    pub fn saved_text(&self, path: &AssetPath) -> Option<&str> {
        self.on_disk.get(path)?.text.as_deref()
    }

    /// Where each file of the project is.
    pub fn files_on_disk(&self) -> impl Iterator<Item = PathBuf> {
        self.on_disk.keys().filter_map(|path| self.storage.disk_path(path))
    }

    /// Whether a change is only the trace of a save, and so needs no rescan.
    pub fn is_own_write(&self, change: &Change) -> bool {
        match change {
            Change::At(file) => self.own_writes.get(file).is_some_and(|left| *left == Stamp::of(file)),
            Change::Unknown => false,
        }
    }
}
