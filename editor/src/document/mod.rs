//! A project's assets while they are being edited. Nothing here knows of the window.

mod disk;
pub mod history;
pub mod recordings;
mod recovery;
mod saving;
pub mod scenario_references;
pub mod source;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Asset, Assets, Finding, ProjectError, Storage};

use crate::files::names::check_name;
use disk::{OnDisk, Stamp};
use history::History;
pub use recovery::{Draft, RecoveredEdits};
pub use watch::Watcher;

/// The edited assets, their state on disk, and the undo history.
#[derive(Default)]
pub struct Documents {
    storage: Storage,
    assets: Assets,
    on_disk: BTreeMap<AssetPath, OnDisk>,
    /// Files that changed on the disk while they had unsaved edits.
    conflicts: BTreeSet<AssetPath>,
    history: History<Assets>,
    revision: u64,
    /// Every file that saving would write or delete.
    edited: BTreeSet<AssetPath>,
    /// The letters beyond ASCII in the files that have been read.
    letters: BTreeSet<char>,
    /// The previous path of each renamed file, so that the file's comments survive the rename.
    earlier_names: BTreeMap<AssetPath, AssetPath>,
    /// The last text of each file that has gone from the disk, for when undo brings it back.
    deleted_texts: BTreeMap<AssetPath, String>,
    /// The latest texts that saving has replaced, with the assets in them, so that undoing an edit gives the old bytes.
    replaced_texts: BTreeMap<AssetPath, Vec<(Arc<Asset>, String)>>,
    /// What saving left at each real path: a file, or nothing.
    own_writes: BTreeMap<PathBuf, Option<Stamp>>,
}

impl Documents {
    /// Fails only if there is no project there. Files that cannot be read become [`faults`](Self::faults).
    pub fn open(storage: Storage) -> Result<Self, ProjectError> {
        let mut documents = Self { storage, ..Self::default() };
        documents.rescan()?;
        Ok(documents)
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The assets, with each file that has never been readable marked as such.
    pub fn for_checking(&self) -> Assets {
        let mut assets = self.assets.clone();
        for fault in self.faults() {
            if self.assets.get(&fault.file).is_none() {
                assets.mark_unreadable(fault.clone());
            }
        }
        assets
    }

    /// Changes whenever the assets, the faults or the files on the disk do.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Why each unreadable file cannot be read. Its last good version, if it had one, is still among the assets.
    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.on_disk.values().filter_map(|file| file.fault.as_ref())
    }

    pub fn history(&self) -> &History<Assets> {
        &self.history
    }

    /// Makes a named, undoable change. One that changes nothing leaves no step.
    pub fn edit(&mut self, name: &str, change: impl FnOnce(&mut Assets)) {
        let before = self.assets.clone();
        change(&mut self.assets);
        scenario_references::follow_renames(&before, &mut self.assets);
        if !are_same(&self.assets, &before) {
            self.history.record(name, before);
            self.note_change();
        }
    }

    /// An undo step of its own, which joins no gesture.
    fn replace_all(&mut self, name: &str, assets: Assets) {
        self.end_gesture();
        self.edit(name, |all| *all = assets);
        self.end_gesture();
    }

    fn note_change(&mut self) {
        self.revision += 1;
        let paths = self.assets.paths().chain(self.on_disk.keys().filter(|path| self.assets.get(path).is_none()));
        self.edited = paths.filter(|path| self.differs_from_disk(path)).cloned().collect();
    }

    /// Replaces or adds one asset.
    pub fn set(&mut self, name: &str, path: &AssetPath, asset: Asset) {
        self.edit(name, |assets| assets.insert(path.clone(), asset));
    }

    /// The next edit starts a new undo step.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub fn undo(&mut self) {
        self.history.undo(&mut self.assets);
        self.note_change();
    }

    pub fn redo(&mut self) {
        self.history.redo(&mut self.assets);
        self.note_change();
    }

    fn differs_from_disk(&self, path: &AssetPath) -> bool {
        let saved = self.on_disk.get(path).and_then(|file| file.last_good.as_ref());
        self.assets.get(path).map(|asset| Shared((path, asset))) != saved.map(|asset| Shared((path, asset)))
    }

    /// Whether saving would write or delete this file.
    pub fn is_edited(&self, path: &AssetPath) -> bool {
        self.edited.contains(path)
    }

    /// Every file that saving would write or delete.
    pub fn edited(&self) -> &BTreeSet<AssetPath> {
        &self.edited
    }

    /// The letters beyond ASCII in the files that have been read.
    pub fn letters(&self) -> &BTreeSet<char> {
        &self.letters
    }

    /// The path for a new asset called `name`, or why that name is invalid.
    pub fn path_for(&self, name: &str, kind: AssetKind) -> Result<AssetPath, String> {
        self.free_path(name, kind, None)
    }

    /// The path for a renamed asset. The new name may differ from the old one only in letter case.
    pub fn new_path_of(&self, asset: &AssetPath, name: &str) -> Result<AssetPath, String> {
        self.free_path(name, asset.kind().ok_or("This file is not an asset.")?, Some(asset))
    }

    fn free_path(&self, name: &str, kind: AssetKind, own: Option<&AssetPath>) -> Result<AssetPath, String> {
        let typed = AssetPath::new(name.trim());
        let stem = if typed.kind() == Some(kind) { typed.stem() } else { typed.as_str() };
        let path = AssetPath::new(&format!("{stem}{}", kind.suffix()));
        path.as_str().split('/').try_for_each(check_name)?;
        let mut taken = self.assets.paths().chain(self.faults().map(|fault| &fault.file));
        match taken.find(|other| Some(*other) != own && are_one_file(other, &path)) {
            Some(other) => Err(format!("The project already has {other}.")),
            None => Ok(path),
        }
    }

    /// Moves an asset, and updates everything that refers to it.
    pub fn rename(&mut self, from: &AssetPath, to: &AssetPath) {
        self.earlier_names.insert(to.clone(), from.clone());
        self.edit(&format!("Rename {}", from.name()), |assets| {
            if let Some(asset) = assets.remove(from) {
                assets.insert(to.clone(), asset);
            }
            repoint(assets, |reference| (reference == from).then(|| to.clone()));
        });
    }
}

/// Changes each reference for which `new_path` gives a new one.
fn repoint(assets: &mut Assets, new_path: impl Fn(&AssetPath) -> Option<AssetPath>) {
    for (path, original) in assets.clone().iter() {
        let mut asset = Asset::clone(original);
        asset.for_each_reference(|reference| *reference = new_path(reference).unwrap_or_else(|| reference.clone()));
        if asset != **original {
            assets.insert(path.clone(), asset);
        }
    }
}

/// Names that differ only in letter case are one file on Windows and macOS.
fn are_one_file(a: &AssetPath, b: &AssetPath) -> bool {
    a.as_str().to_lowercase() == b.as_str().to_lowercase()
}

fn are_same(a: &Assets, b: &Assets) -> bool {
    a.iter().map(Shared).eq(b.iter().map(Shared))
}

/// Compares by identity first, which is quick, and which keeps a file that holds NaN equal to itself.
struct Shared<'a>((&'a AssetPath, &'a Arc<Asset>));

impl PartialEq for Shared<'_> {
    fn eq(&self, Self((other_path, other)): &Self) -> bool {
        let (path, asset) = self.0;
        path == *other_path && (Arc::ptr_eq(asset, other) || asset == *other)
    }
}
