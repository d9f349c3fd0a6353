//! Loads a level's meshes and bakes it, on a thread of its own.

mod saving;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use prowl_core::logic::AssetPath;
use prowl_core::project::{Finding, Level, Storage};
use prowl_core::sim::Stage;
use prowl_nav::{BakeProgress, BakeSettings, Bounds, NavMesh, TriangleMesh};

use super::background::{Background, Waker};
pub use saving::check_link_target;
use worker::{Job, Stamp, Worker, stamp};

/// How far a job goes after loading the geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BakeGoal {
    /// Uses a navmesh only if a fresh one is at hand.
    Look,
    /// Bakes the tiles that have changed, if none is.
    Ready,
    /// Bakes in any case, and saves the result beside the level. It starts by itself, so it follows no link out of the
    /// project.
    BakeInside,
    /// The same, at the user's request.
    Bake,
}

impl BakeGoal {
    fn saves(self) -> bool {
        self >= Self::BakeInside
    }
}

/// The navmesh of one profile.
pub struct Baked {
    pub mesh: Arc<NavMesh>,
    pub settings: BakeSettings,
    /// `None` if it was read from its file.
    pub took: Option<Duration>,
}

/// All that is known of the level's geometry and navmeshes.
#[derive(Clone, Default)]
pub struct Staged {
    /// The geometry alone.
    pub stage: Option<Stage>,
    /// By profile. The main one has no name.
    pub bakes: BTreeMap<Option<String>, Arc<Baked>>,
    /// The geometry with its navmeshes, if each was baked from it with the present settings.
    pub ready: Option<Arc<Stage>>,
    /// The last good version of each mesh file.
    pub meshes: BTreeMap<AssetPath, Arc<TriangleMesh>>,
    pub findings: Vec<Finding>,
    /// That a bake is out of date. It is kept apart, for the Navigation panel has its own line for that.
    pub staleness: Option<Finding>,
}

impl Staged {
    /// The box around the level's geometry.
    pub fn bounds(&self) -> Option<Bounds> {
        self.stage.as_ref()?.geometry().bounds()
    }

    pub fn bake_of(&self, profile: Option<&str>) -> Option<&Arc<Baked>> {
        self.bakes.get(&profile.map(str::to_owned))
    }
}

/// Whether two levels make the same geometry.
fn have_same_geometry(a: &Level, b: &Level) -> bool {
    (&a.geometry, &a.areas, &a.links) == (&b.geometry, &b.areas, &b.links)
}

/// Whether two levels make the same navmeshes.
pub fn bake_alike(a: &Level, b: &Level) -> bool {
    have_same_geometry(a, b) && a.bakes().eq(b.bakes())
}

pub struct Baker {
    thread: Background<Job, Staged>,
    running: Option<(BakeGoal, Arc<[BakeProgress]>)>,
    pub staged: Staged,
    /// The level's own, while `staged` is a game's.
    set_aside: Option<Staged>,
    /// How many bakes that save have been asked for.
    requests: u64,
    /// The level's mesh files, as they were when the last job was started.
    stamps: Vec<Stamp>,
}

impl Baker {
    pub fn new(wake: Waker) -> Self {
        let mut worker = Worker::default();
        let thread = Background::new(wake, move |job, early| worker.work(job, early));
        Self { thread, running: None, staged: Staged::default(), set_aside: None, requests: 0, stamps: Vec::new() }
    }

    /// Replaces the job in hand, and takes over its goal if that went further.
    pub fn start(&mut self, path: &AssetPath, level: &Level, storage: &Storage, goal: BakeGoal) {
        if goal.saves() {
            self.requests += 1;
        }
        self.stamps = stamps(level, storage);
        let goal = self.running.as_ref().map_or(goal, |(earlier, _)| goal.max(*earlier));
        self.cancel();
        let progress: Arc<[_]> = level.bakes().map(|_| BakeProgress::default()).collect();
        self.running = Some((goal, progress.clone()));
        let request = self.requests;
        self.thread.start(Job {
            path: path.clone(),
            level: level.clone(),
            storage: storage.clone(),
            goal,
            request,
            progress,
        });
    }

    /// Whether any of the level's mesh files has changed on the disk since the last job was started.
    pub fn have_meshes_changed(&self, level: &Level, storage: &Storage) -> bool {
        self.stamps != stamps(level, storage)
    }

    /// Shows a game's geometry and navmeshes in place of the level's, for a game may make its own.
    pub fn show_games(&mut self, stage: Stage, level: &Level) {
        if self.is_games() && self.staged.stage.as_ref() == Some(&stage) {
            return;
        }
        let bakes = level.bakes().filter_map(|(profile, settings)| {
            let baked = Baked { mesh: Arc::new(stage.mesh(profile)?.clone()), settings: settings.clone(), took: None };
            Some((profile.map(str::to_owned), Arc::new(baked)))
        });
        let (bakes, ready) = (bakes.collect(), Some(Arc::new(stage.clone())));
        let before =
            std::mem::replace(&mut self.staged, Staged { stage: Some(stage), bakes, ready, ..Staged::default() });
        self.set_aside.get_or_insert(before);
    }

    pub fn is_games(&self) -> bool {
        self.set_aside.is_some()
    }

    pub fn show_own(&mut self) {
        if let Some(own) = self.set_aside.take() {
            self.staged = own;
        }
    }

    pub fn cancel(&self) {
        self.running.iter().flat_map(|(_, progress)| progress.iter()).for_each(BakeProgress::cancel);
    }

    /// The goal of the job in hand, and how much of its baking is done.
    pub fn progress(&self) -> Option<(BakeGoal, f32)> {
        let (goal, progress) = self.running.as_ref()?;
        Some((*goal, progress.iter().map(BakeProgress::fraction).sum::<f32>() / progress.len() as f32))
    }

    /// Whether the geometry of the latest job has been taken in. `progress` cannot tell, for it runs ahead of `poll`.
    pub fn has_latest_geometry(&self) -> bool {
        self.thread.has_answered()
    }

    /// Takes in the worker's replies. With `block`, that includes the last.
    pub fn poll(&mut self, block: bool) {
        if let Some(staged) = self.thread.poll(block) {
            *self.set_aside.as_mut().unwrap_or(&mut self.staged) = staged;
        }
        self.running.take_if(|_| !self.thread.is_busy());
    }
}

fn stamps(level: &Level, storage: &Storage) -> Vec<Stamp> {
    BTreeSet::from_iter(level.mesh_files()).into_iter().map(|file| stamp(storage, file)).collect()
}

impl Drop for Baker {
    fn drop(&mut self) {
        self.cancel();
    }
}
