//! Keeps documents and their files in step, without ever losing either side's work.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use prowl_runtime::logic::{AssetKind, AssetPath};
use prowl_runtime::project::{Asset, Assets, Finding, ProjectError, Storage};

use super::{Documents, are_same, repoint};
use crate::files::{WriteError, prepare_project_folder, remove_unless_read_only, write_atomically};
use crate::loose::loose_path;

/// A file as it was last seen.
#[derive(Default)]
pub(super) struct OnDisk {
    text: Option<String>,
    pub last_good: Option<Arc<Asset>>,
    pub fault: Option<Finding>,
}

fn as_on_disk(assets: &mut Assets, path: &AssetPath, on_disk: &BTreeMap<AssetPath, OnDisk>) {
    match on_disk.get(path).and_then(|file| file.last_good.clone()) {
        Some(asset) => assets.insert(path.clone(), asset),
        None => drop(assets.remove(path)),
    }
}

fn not_saved(path: &AssetPath, why: impl std::fmt::Display) -> Finding {
    Finding::error(path, format!("This file was not saved. {why}"))
}

impl Documents {
    /// Takes in what has changed on the disk, and returns those files. That is no edit of the user's, so undo leaves it.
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
            file.text = text.clone().and_then(Result::ok);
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
        if !reloaded.is_empty() {
            let reload = |assets: &mut Assets| reloaded.iter().for_each(|path| as_on_disk(assets, path, &self.on_disk));
            self.history.rewrite(&mut self.assets, reload, are_same);
        }
        if has_changed {
            self.note_change();
        }
        Ok(reloaded)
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

    /// The files whose comments a save would drop.
    pub fn comments_at_risk(&self) -> Vec<AssetPath> {
        let has_comments = |path: &&AssetPath| self.saved_text(path).is_some_and(has_comment);
        // A script is saved as it is written.
        self.edited()
            .iter()
            .filter(|path| path.kind() != Some(AssetKind::Script))
            .filter(has_comments)
            .cloned()
            .collect()
    }

    /// Writes every edited file that can be written, and no other. Returns why each of the rest could not be; those
    /// are still marked as edited.
    pub fn save(&mut self) -> Vec<Finding> {
        // A project whose folder has gone is written afresh.
        if self.rescan().is_err() && self.storage.root().is_some_and(|root| !root.exists()) {
            self.on_disk.clear();
            self.note_change();
        }
        let (written, deleted): (Vec<_>, Vec<_>) =
            self.edited().iter().cloned().partition(|path| self.assets.get(path).is_some());
        let mut save_all = |paths: &[AssetPath]| -> Vec<Finding> {
            paths.iter().filter_map(|path| self.save_one(path).err().map(|why| not_saved(path, why))).collect()
        };
        let failures = save_all(&written);
        // Only now, so that a renamed file is never gone before its new copy is safe.
        let failures = if failures.is_empty() { save_all(&deleted) } else { failures };
        self.note_change();
        failures
    }

    fn save_one(&mut self, path: &AssetPath) -> Result<(), Box<dyn Error>> {
        if self.conflicts.contains(path) {
            return Err("It has changed on the disk. Choose which version to keep, and save again.".into());
        }
        if self.on_disk.get(path).is_some_and(|file| file.fault.is_some()) {
            return Err("What is on the disk cannot be read, and would be lost. Mend, move or delete it first.".into());
        }
        let file = self.storage.disk_path(path).ok_or("The project has no folder.")?;
        let Some(asset) = self.assets.get(path) else {
            remove_unless_read_only(&file)?;
            self.on_disk.remove(path);
            return Ok(());
        };
        let text = asset.to_ron()?;
        write_atomically(&file, text.as_bytes())?;
        self.on_disk.insert(path.clone(), OnDisk { text: Some(text), last_good: Some(asset.clone()), fault: None });
        Ok(())
    }

    /// Writes the whole project to a new or empty folder, which becomes its home. Meshes stay where they are.
    pub fn save_as(&mut self, folder: &Path) -> Result<(), Box<dyn Error>> {
        prepare_project_folder(folder)?;
        let home = Storage::folder(folder.canonicalize().map_err(|error| WriteError::Io(folder.to_owned(), error))?);
        let mut assets = self.assets.clone();
        repoint(&mut assets, |path| {
            Some(link_to(&home, &self.storage.disk_path(path).filter(|_| path.kind().is_none())?))
        });
        for (path, asset) in assets.iter() {
            // An untouched file keeps its comments and its layout.
            let saved =
                self.on_disk.get(path).filter(|file| file.fault.is_none() && file.last_good.as_ref() == Some(asset));
            let text = saved.and_then(|file| file.text.clone()).map_or_else(|| asset.to_ron(), Ok);
            write_atomically(&folder.join(path.as_str()), text?.as_bytes())?;
        }
        // What cannot be read goes along as it is, unless the user has a newer version of their own.
        for path in self.faults().map(|fault| &fault.file).filter(|path| !self.is_edited(path)) {
            write_atomically(&folder.join(path.as_str()), &self.storage.read(path)?)?;
        }
        // The geometry of a recording or a game is in memory only.
        let meshes = assets.paths().filter_map(|path| assets.level(path)).flat_map(|level| level.mesh_files());
        for path in meshes.filter(|path| self.storage.disk_path(path).is_none() && !path.as_str().contains(['/', ':']))
        {
            if let Ok(bytes) = self.storage.read(path) {
                write_atomically(&folder.join(path.as_str()), &bytes)?;
            }
        }
        let moved = Self::open(home)?;
        *self = Self { revision: self.revision + 1, history: std::mem::take(&mut self.history), ..moved };
        Ok(())
    }

    /// How a level of this project refers to a mesh file.
    pub fn link_to(&self, file: &Path) -> AssetPath {
        link_to(&self.storage, file)
    }
}

/// A path from the project's folder, or an absolute one while it has none.
fn link_to(storage: &Storage, file: &Path) -> AssetPath {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let root = storage.root().and_then(|root| root.canonicalize().ok());
    loose_path(&root.and_then(|root| pathdiff::diff_paths(&file, root)).unwrap_or(file))
}

/// Whether RON text has `//` or `/*` outside its strings.
fn has_comment(text: &str) -> bool {
    let (mut letters, mut in_string) = (text.chars(), false);
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '"' => in_string = !in_string,
            '/' if !in_string => return true,
            _ => {}
        }
    }
    false
}
