//! Writes edited documents to their files.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Component, Path};
use std::sync::Arc;

use prowl_base::files::real_path;
use prowl_core::logic::AssetPath;
use prowl_core::project::{Asset, Finding, Storage};

use super::disk::{OnDisk, Stamp};
use super::{Documents, are_one_file, repoint};
use crate::files::external_files::external_path;
use crate::files::{
    WriteError, prepare_project_folder, remove_unless_read_only, rename_unless_read_only, write_atomically,
};

/// The limit for each file.
const MAX_REPLACED_TEXTS: usize = 16;

fn not_saved(path: &AssetPath, why: impl std::fmt::Display) -> Finding {
    Finding::error(path, format!("This file was not saved. {why}"))
}

impl Documents {
    /// Writes every edited file that can be written, and no other. Returns why each of the rest could not be; those
    /// are still marked as edited.
    pub fn save(&mut self) -> Vec<Finding> {
        // If the project's folder was deleted, write all files again.
        if self.rescan().is_err() && self.storage.root().is_some_and(|root| !root.exists()) {
            let texts =
                std::mem::take(&mut self.on_disk).into_iter().filter_map(|(path, file)| Some((path, file.text?)));
            self.deleted_texts.extend(texts);
            self.note_change();
        }
        let (written, mut deleted): (Vec<_>, Vec<_>) =
            self.edited().iter().cloned().partition(|path| self.assets.get(path).is_some());
        let mut failures = Vec::new();
        for path in &written {
            let saved = self.rename_in_place(path, &mut deleted).and_then(|()| self.save_one(path));
            if let Err(why) = saved {
                failures.push(not_saved(path, why));
            }
        }
        // Delete last, so that a renamed file is never removed before its new copy is on disk.
        if failures.is_empty() {
            for path in &deleted {
                if let Err(why) = self.save_one(path) {
                    failures.push(not_saved(path, why));
                }
            }
        }
        self.note_change();
        failures
    }

    /// Renames one of the `deleted` files to `path`, where writing a copy would be wrong: a symbolic link must stay a
    /// link, and if two names differ only in case, deleting the old file could delete the new one.
    fn rename_in_place(&mut self, path: &AssetPath, deleted: &mut Vec<AssetPath>) -> Result<(), Box<dyn Error>> {
        if self.on_disk.contains_key(path) {
            return Ok(());
        }
        let Some(file) = self.storage.disk_path(path) else {
            return Ok(());
        };
        let is_its_link = |old: &AssetPath| {
            let is_renamed = self.names_of(path).any(|name| name == old) || self.names_of(old).any(|name| name == path);
            is_renamed && self.storage.disk_path(old).is_some_and(|old| old.is_symlink())
        };
        let Some(index) = deleted.iter().position(|old| are_one_file(old, path) || is_its_link(old)) else {
            return Ok(());
        };
        let old = deleted.remove(index);
        self.check_may_change(&old)?;
        rename_unless_read_only(&self.storage.disk_path(&old).unwrap_or_default(), &file)?;
        if let Some(moved) = self.on_disk.remove(&old) {
            self.on_disk.insert(path.clone(), moved);
        }
        Ok(())
    }

    fn check_may_change(&self, path: &AssetPath) -> Result<(), &'static str> {
        if self.conflicts.contains(path) {
            return Err("It has changed on the disk. Choose which version to keep, and save again.");
        }
        if self.on_disk.get(path).is_some_and(|file| file.fault.is_some()) {
            return Err(
                "The file on disk cannot be read, and saving would overwrite it. Fix, move or delete it first.",
            );
        }
        Ok(())
    }

    fn save_one(&mut self, path: &AssetPath) -> Result<(), Box<dyn Error>> {
        self.check_may_change(path)?;
        let file = self.storage.disk_path(path).ok_or("The project has no folder.")?;
        if let Some(asset) = self.assets.get(path) {
            // For example, a file in a folder that the project ignores, or one that a second symbolic link leads to.
            if !self.on_disk.contains_key(path) && file.exists() {
                return Err("A file that is not part of the project already has this name. Rename the asset.".into());
            }
            let text = self.text_to_save(path, asset)?;
            write_atomically(&file, text.as_bytes())?;
            let saved = OnDisk { text: Some(text), last_good: Some(asset.clone()), fault: None };
            if let Some(OnDisk { text: Some(text), last_good: Some(old), .. }) =
                self.on_disk.insert(path.clone(), saved)
            {
                let texts = self.replaced_texts.entry(path.clone()).or_default();
                texts.retain(|(asset, _)| *asset != old);
                texts.push((old, text));
                texts.drain(..texts.len().saturating_sub(MAX_REPLACED_TEXTS));
            }
        } else {
            remove_unless_read_only(&file)?;
            let text = self.on_disk.remove(path).and_then(|file| file.text);
            if let Some(text) = text {
                self.deleted_texts.insert(path.clone(), text);
            }
        }
        self.own_writes.insert(real_path(&file)?, Stamp::of(&file));
        Ok(())
    }

    /// An asset's path, and then those that it had before, the latest first.
    fn names_of<'a>(&'a self, path: &'a AssetPath) -> impl Iterator<Item = &'a AssetPath> {
        let mut seen = BTreeSet::new();
        std::iter::successors(Some(path), |name| self.earlier_names.get(name))
            .take_while(move |name| seen.insert(*name))
    }

    /// The asset as text, with the comments and formatting that its file has or last had.
    fn text_to_save(&self, path: &AssetPath, asset: &Arc<Asset>) -> Result<String, ron::Error> {
        let mut replaced = self.replaced_texts.get(path).into_iter().flatten();
        if let Some((_, text)) = replaced.find(|(earlier, _)| earlier == asset) {
            return Ok(text.clone());
        }
        // Skip an earlier name that another asset now uses.
        let names = || self.names_of(path).filter(|name| *name == path || self.assets.get(name).is_none());
        let on_disk = names().find_map(|name| self.saved_text(name));
        match on_disk.or_else(|| names().find_map(|name| self.deleted_texts.get(name)).map(String::as_str)) {
            Some(text) => asset.to_ron_over(path, text),
            None => asset.to_ron(),
        }
    }

    /// Writes the whole project to a new or empty folder, which becomes its home. Meshes stay where they are.
    pub fn save_as(&mut self, folder: &Path) -> Result<(), Box<dyn Error>> {
        // A recording or a game may have sent any path.
        let is_inside =
            |path: &AssetPath| Path::new(path.as_str()).components().all(|it| matches!(it, Component::Normal(_)));
        if let Some(path) = self.assets.paths().find(|path| !is_inside(path)) {
            return Err(format!("The path {path} leads out of the project. Rename that asset first.").into());
        }
        prepare_project_folder(folder)?;
        let home = Storage::folder(folder.canonicalize().map_err(|error| WriteError::Io(folder.to_owned(), error))?);
        let mut assets = self.assets.clone();
        repoint(&mut assets, |path| {
            if path.kind().is_some() {
                return None;
            }
            Some(link_to(&home, &self.storage.disk_path(path)?))
        });
        for (path, asset) in assets.iter() {
            write_atomically(&folder.join(path.as_str()), self.text_to_save(path, asset)?.as_bytes())?;
        }
        // Copy unreadable files unchanged, unless the user has edited them.
        for path in self.faults().map(|fault| &fault.file).filter(|path| !self.is_edited(path)) {
            write_atomically(&folder.join(path.as_str()), &self.storage.read(path)?)?;
        }
        // The geometry of a recording or a game is in memory only.
        let meshes = assets.paths().filter_map(|path| assets.level(path)).flat_map(|level| level.linked_files());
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
    external_path(&root.and_then(|root| pathdiff::diff_paths(&file, root)).unwrap_or(file))
}
