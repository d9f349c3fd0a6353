//! Loads a level's meshes and bakes it, on a thread of its own.

mod saving;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use prowl_core::logic::AssetPath;
use prowl_core::project::{Finding, GeometryFiles, Level, Storage};
use prowl_core::sim::Stage;
use prowl_nav::{BakeProgress, BakeSettings, Bounds, NavMesh};

use super::background::{Background, Waker};
pub use saving::check_link_target;
use worker::{Job, Stamp, Worker, stamp};

/// How far a job goes after loading the geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BakeGoal {
    /// Does not bake. Uses an existing navmesh if it is up to date.
    LoadOnly,
    /// Bakes the changed tiles, if no navmesh is up to date.
    Ready,
    /// Always bakes, and saves the result beside the level. The editor starts this by itself, so it does not write
    /// through a symbolic link that leaves the project.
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
    /// `None` if it was read from its file, or is streamed.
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
    /// The last good version of each mesh and heightmap file.
    pub files: GeometryFiles,
    pub findings: Vec<Finding>,
    /// The warning that the bake is out of date. It is separate, because the Navigation panel shows it on its own line.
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
    (&a.geometry, &a.areas, &a.links) == (&b.geometry, &b.areas, &b.links) && a.door_leaves() == b.door_leaves()
}

/// Whether two levels make the same navmeshes.
pub fn have_same_bake_inputs(a: &Level, b: &Level) -> bool {
    let origin = |level: &Level| level.streaming.as_ref().map(|streaming| streaming.tiles);
    have_same_geometry(a, b) && a.bakes().eq(b.bakes()) && origin(a) == origin(b)
}

pub struct Baker {
    thread: Background<Job, Staged>,
    running: Option<(BakeGoal, Arc<[BakeProgress]>)>,
    pub staged: Staged,
    /// The level's own data, while `staged` holds an attached game's.
    own_staged: Option<Staged>,
    /// How many bakes that save have been asked for.
    requests: u64,
    /// The level's mesh files, as they were when the last job was started.
    stamps: Vec<Stamp>,
}

impl Baker {
    pub fn new(wake: Waker) -> Self {
        let mut worker = Worker::default();
        let thread = Background::new(wake, move |job, early| worker.work(job, early));
        Self { thread, running: None, staged: Staged::default(), own_staged: None, requests: 0, stamps: Vec::new() }
    }

    /// Replaces the running job. The new job inherits the old job's goal, if that goal was higher.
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

    /// Shows a game's geometry and navmeshes instead of the level's, because a game can bake its own.
    pub fn show_game_stage(&mut self, stage: Stage, level: &Level) {
        if self.is_showing_game() && self.staged.stage.as_ref() == Some(&stage) {
            return;
        }
        let bakes = level.bakes().filter_map(|(profile, settings)| {
            let baked = Baked { mesh: Arc::new(stage.mesh(profile)?.clone()), settings: settings.clone(), took: None };
            Some((profile.map(str::to_owned), Arc::new(baked)))
        });
        let bakes = bakes.collect();
        let ready = Some(Arc::new(stage.clone()));
        let before =
            std::mem::replace(&mut self.staged, Staged { stage: Some(stage), bakes, ready, ..Staged::default() });
        self.own_staged.get_or_insert(before);
    }

    pub fn is_showing_game(&self) -> bool {
        self.own_staged.is_some()
    }

    pub fn show_level_stage(&mut self) {
        if let Some(own) = self.own_staged.take() {
            self.staged = own;
        }
    }

    pub fn cancel(&self) {
        if let Some((_, progress)) = &self.running {
            for profile_progress in progress.iter() {
                profile_progress.cancel();
            }
        }
    }

    /// The goal of the running job, and its progress from 0 to 1.
    pub fn progress(&self) -> Option<(BakeGoal, f32)> {
        let (goal, progress) = self.running.as_ref()?;
        Some((*goal, progress.iter().map(BakeProgress::fraction).sum::<f32>() / progress.len() as f32))
    }

    /// Whether the latest job's geometry has been received. `progress` cannot tell, because it runs ahead of `poll`.
    pub fn has_latest_geometry(&self) -> bool {
        self.thread.has_answered()
    }

    /// Receives the worker's results. With `block`, waits for the last one.
    pub fn poll(&mut self, block: bool) {
        if let Some(staged) = self.thread.poll(block) {
            *self.own_staged.as_mut().unwrap_or(&mut self.staged) = staged;
        }
        if !self.thread.is_busy() {
            self.running = None;
        }
    }
}

fn stamps(level: &Level, storage: &Storage) -> Vec<Stamp> {
    BTreeSet::from_iter(level.linked_files()).into_iter().map(|file| stamp(storage, file)).collect()
}

impl Drop for Baker {
    fn drop(&mut self) {
        self.cancel();
    }
}
