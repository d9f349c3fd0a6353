//! The project's files on the disk: reloading those that change, and why others could not be saved.

use std::path::PathBuf;

use prowl_core::project::Finding;

use super::Log;
use crate::document::{Documents, Watcher};
use crate::workers::background::Waker;

#[derive(Default)]
pub struct ProjectFiles {
    watcher: Option<Watcher>,
    /// Why files were not saved, for as long as they stay unsaved.
    save_failures: Vec<Finding>,
}

impl ProjectFiles {
    pub fn save_failures(&self) -> &[Finding] {
        &self.save_failures
    }

    /// Saves every edited document. Returns whether all of them were saved.
    pub fn save(&mut self, docs: &mut Documents) -> bool {
        self.save_failures = docs.save();
        self.save_failures.is_empty()
    }

    /// Starts watching the project's folder.
    pub(super) fn watch(&mut self, docs: &Documents, wake: Waker, log: &mut Log) {
        self.watcher = match Watcher::new(docs.storage().root(), wake) {
            Ok(watcher) => Some(watcher),
            Err(error) => {
                log.warn(format!("Changed files will not reload automatically: {error}"));
                None
            }
        };
        self.also_watch(docs.files_on_disk());
    }

    /// Watches files that may be outside the project's folder, such as linked assets and meshes.
    pub(super) fn also_watch(&mut self, files: impl Iterator<Item = PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        for file in files {
            watcher.include(&file);
        }
    }

    /// Reloads the documents that have changed on the disk. Returns whether any watched file has changed.
    pub(super) fn update(&mut self, docs: &mut Documents, log: &mut Log) -> bool {
        let changes = self.watcher.as_ref().map(Watcher::take_changes).unwrap_or_default();
        let has_changed = changes.iter().any(|change| !docs.is_own_write(change));
        if has_changed {
            match docs.rescan() {
                Ok(reloaded) => {
                    for path in reloaded {
                        log.note(format!("Reloaded {path}."));
                    }
                }
                Err(error) => log.warn(error.to_string()),
            }
            self.also_watch(docs.files_on_disk());
        }
        self.save_failures.retain(|failure| docs.is_edited(&failure.file));
        has_changed
    }
}
