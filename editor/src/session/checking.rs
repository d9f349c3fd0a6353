//! Checks and compiles the documents on a thread of its own, so that a large project never holds up a frame.

use std::sync::Arc;

use prowl_core::Project;
use prowl_core::logic::Registry;
use prowl_core::project::{Assets, Storage};

use crate::document::Documents;
use crate::workers::background::{Background, Waker};

pub struct Checker {
    thread: Background<(u64, Assets, Storage), (u64, Project)>,
    /// The revisions of the documents that were last sent to the thread, and last checked.
    asked: u64,
    pub answered: u64,
}

impl Checker {
    /// Checks the documents once on this thread, and also returns that project.
    pub fn new(docs: &Documents, wake: Waker) -> (Self, Project) {
        let registry = Arc::new(Registry::standard());
        let check = move |assets, storage| Project::from_assets(assets, storage, registry.clone());
        let project = check(docs.for_checking(), docs.storage().clone());
        let thread = Background::new(wake, move |(revision, assets, storage), _| (revision, check(assets, storage)));
        (Self { thread, asked: docs.revision(), answered: docs.revision() }, project)
    }

    /// Starts a check if the documents have changed.
    pub fn ask(&mut self, docs: &Documents) {
        if self.asked != docs.revision() {
            self.asked = docs.revision();
            self.thread.start((docs.revision(), docs.for_checking(), docs.storage().clone()));
        }
    }

    /// A newer project, if one has come in. With `block`, it waits for the newest.
    pub fn answer(&mut self, block: bool) -> Option<Project> {
        let (revision, project) = self.thread.poll(block)?;
        self.answered = revision;
        Some(project)
    }
}
