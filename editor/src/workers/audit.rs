//! Looks for near misses in the navmesh that is shown, on a thread of its own, so that Play never waits for it.

use std::sync::Arc;

use prowl_nav::{BakeProgress, Geometry, NearMiss};

use super::background::{Background, Waker};
use super::bake::Baked;

/// A navmesh, and the geometry that it was baked from.
#[derive(Clone)]
pub struct AuditInput {
    pub baked: Arc<Baked>,
    pub geometry: Arc<Geometry>,
}

struct Job {
    input: AuditInput,
    progress: Arc<BakeProgress>,
}

pub struct Auditor {
    thread: Background<Job, Option<Arc<[NearMiss]>>>,
    /// The bake that the latest job is for.
    audited: Option<Arc<Baked>>,
    progress: Arc<BakeProgress>,
    /// `None` while the audit runs, and while there is no up-to-date navmesh.
    pub near_misses: Option<Arc<[NearMiss]>>,
    /// The index of the near miss that the user went to last.
    pub selected: Option<usize>,
}

impl Auditor {
    pub fn new(wake: Waker) -> Self {
        let thread = Background::new(wake, |Job { input: AuditInput { baked, geometry }, progress }, _| {
            baked.mesh.near_misses_with_progress(&geometry, &baked.settings, &progress).ok().map(Arc::from)
        });
        Self { thread, audited: None, progress: Arc::default(), near_misses: None, selected: None }
    }

    /// Starts again if the bake has changed, and receives the result. With `block`, waits for the result.
    pub fn update(&mut self, input: Option<AuditInput>, block: bool) {
        if input.as_ref().map(|input| Arc::as_ptr(&input.baked)) != self.audited.as_ref().map(Arc::as_ptr) {
            self.progress.cancel();
            self.progress = Arc::default();
            self.near_misses = None;
            self.selected = None;
            self.audited = input.as_ref().map(|input| input.baked.clone());
            if let Some(input) = input {
                self.thread.start(Job { input, progress: self.progress.clone() });
            }
        }
        if let Some(found) = self.thread.poll(block)
            && self.thread.has_answered()
            && self.audited.is_some()
        {
            self.near_misses = found;
        }
    }

    pub fn is_busy(&self) -> bool {
        self.audited.is_some() && self.thread.is_busy()
    }
}

impl Drop for Auditor {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
