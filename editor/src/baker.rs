//! Loads a level's meshes and bakes it, on a thread of its own.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use prowl_runtime::logic::AssetPath;
use prowl_runtime::nav::{BakeError, BakeProgress, Bounds, NavMesh, Surface, TriangleMesh};
use prowl_runtime::project::{Finding, Level, Storage};
use prowl_runtime::sim::Stage;

use crate::Waker;

/// How far a job goes after loading the geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// Uses a navmesh only if a fresh one is at hand.
    Look,
    /// Bakes the tiles that have changed, if none is.
    Ready,
    /// Bakes in any case, and saves the result beside the level.
    Bake,
}

/// A navmesh, ready to draw.
pub struct Baked {
    pub mesh: Arc<NavMesh>,
    pub surface: Surface,
    /// `None` if it was read from its file.
    pub took: Option<Duration>,
}

/// All that is known of the level's geometry and navmesh.
#[derive(Clone, Default)]
pub struct Staged {
    pub stage: Option<Stage>,
    pub baked: Option<Arc<Baked>>,
    /// The navmesh was baked from this very geometry, with the present settings.
    pub is_fresh: bool,
    pub findings: Vec<Finding>,
}

impl Staged {
    /// The box around the level's geometry.
    pub fn bounds(&self) -> Option<Bounds> {
        self.stage.as_ref()?.geometry().bounds()
    }
}

struct Job {
    number: u64,
    path: AssetPath,
    level: Level,
    storage: Storage,
    goal: Goal,
    progress: Arc<BakeProgress>,
}

/// The state after a job, or after the geometry of one that goes on to bake.
struct Reply {
    number: u64,
    staged: Staged,
    is_last: bool,
}

pub struct Baker {
    jobs: Sender<Job>,
    replies: Receiver<Reply>,
    latest_job: u64,
    running: Option<(Goal, Arc<BakeProgress>)>,
    pub staged: Staged,
}

impl Baker {
    pub fn new(wake: Waker) -> Self {
        let ((jobs, inbox), (outbox, replies)) = (channel::<Job>(), channel());
        std::thread::spawn(move || {
            let mut worker = Worker::default();
            while let Ok(job) = inbox.recv() {
                let job = inbox.try_iter().last().unwrap_or(job);
                worker.work(&job, |staged, is_last| {
                    let _ = outbox.send(Reply { number: job.number, staged: staged.clone(), is_last });
                    wake();
                });
            }
        });
        Self { jobs, replies, latest_job: 0, running: None, staged: Staged::default() }
    }

    /// Replaces the job in hand, and takes over its goal if that went further.
    pub fn start(&mut self, path: &AssetPath, level: &Level, storage: &Storage, goal: Goal) {
        let goal = self.running.as_ref().map_or(goal, |(earlier, _)| goal.max(*earlier));
        self.cancel();
        let progress = Arc::<BakeProgress>::default();
        self.latest_job += 1;
        self.running = Some((goal, progress.clone()));
        let _ = self.jobs.send(Job {
            number: self.latest_job,
            path: path.clone(),
            level: level.clone(),
            storage: storage.clone(),
            goal,
            progress,
        });
    }

    pub fn cancel(&self) {
        self.running.iter().for_each(|(_, progress)| progress.cancel());
    }

    /// The goal of the job in hand, and how much of its bake is done.
    pub fn progress(&self) -> Option<(Goal, f32)> {
        self.running.as_ref().map(|(goal, progress)| (*goal, progress.fraction()))
    }

    /// Takes in the worker's replies. With `block`, that includes the last.
    pub fn poll(&mut self, block: bool) {
        while self.running.is_some() {
            let Some(reply) = (if block { self.replies.recv().ok() } else { self.replies.try_recv().ok() }) else {
                return;
            };
            self.staged = reply.staged;
            self.running.take_if(|_| reply.is_last && reply.number == self.latest_job);
        }
    }
}

impl Drop for Baker {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// A file's size and time, which change when it is exported again.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(storage: &Storage, path: &AssetPath) -> Stamp {
    let metadata = storage.disk_path(path)?.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

#[derive(Default)]
struct Worker {
    staged: Staged,
    /// The last good version of each mesh file.
    meshes: BTreeMap<AssetPath, (Stamp, Arc<TriangleMesh>)>,
    /// What `staged.stage` was built from.
    built_from: Vec<prowl_runtime::project::Piece>,
    /// Why the last bake failed, until the level changes.
    failure: Option<(prowl_runtime::nav::BakeSettings, Finding)>,
}

impl Worker {
    fn work(&mut self, job: &Job, reply: impl Fn(&Staged, bool)) {
        self.staged.findings.clear();
        let was_exported_again = self.load_geometry(job);
        self.staged.is_fresh = false;
        if let Some(stage) =
            self.staged.stage.clone().filter(|_| !job.level.geometry.is_empty() || job.goal == Goal::Bake)
        {
            let geometry = stage.geometry();
            self.staged.findings.extend(geometry.unit_hint().map(|hint| Finding::warning(&job.path, hint)));
            self.staged.is_fresh =
                self.staged.baked.as_ref().is_some_and(|baked| baked.mesh.is_bake_of(geometry, &job.level.bake));
            if !self.staged.is_fresh
                && let Ok(saved) = job.storage.read_navmesh(&job.path, &job.level, geometry)
            {
                self.adopt(saved, None);
            }
            if job.goal == Goal::Bake || (!self.staged.is_fresh && (job.goal == Goal::Ready || was_exported_again)) {
                reply(&self.staged, false);
                self.bake(job, &stage);
            }
        } else {
            self.staged.baked = None;
        }
        self.failure.take_if(|(settings, _)| *settings != job.level.bake);
        self.staged.findings.extend(self.failure.iter().map(|(_, finding)| finding.clone()));
        reply(&self.staged, true);
    }

    /// True if a mesh that had been read before has changed.
    fn load_geometry(&mut self, job: &Job) -> bool {
        let (mut has_new_mesh, mut was_exported_again) = (false, false);
        let paths: std::collections::BTreeSet<_> = job.level.mesh_files().collect();
        self.meshes.retain(|path, _| paths.contains(path));
        for path in paths {
            let stamp = stamp(&job.storage, path);
            if self.meshes.get(path).is_none_or(|(known, _)| *known != stamp) {
                match job.storage.read_mesh(path) {
                    Ok(mesh) => {
                        was_exported_again |= self.meshes.insert(path.clone(), (stamp, Arc::new(mesh))).is_some();
                        has_new_mesh = true;
                    }
                    Err(fault) => self.staged.findings.push(fault),
                }
            }
        }
        if has_new_mesh || self.staged.stage.is_none() || self.built_from != job.level.geometry {
            let geometry = job
                .level
                .build_geometry(|path| Ok(self.meshes.get(path).map(|(_, mesh)| mesh.clone()).unwrap_or_default()));
            let geometry = geometry.map_err(|fault| self.staged.findings.push(fault)).ok();
            (self.staged.stage, self.built_from, self.failure) =
                (geometry.map(Stage::new), job.level.geometry.clone(), None);
        }
        was_exported_again
    }

    fn bake(&mut self, job: &Job, stage: &Stage) {
        // A bake with a mesh left out would only add a misleading error to the one about that mesh.
        if job.level.mesh_files().any(|path| !self.meshes.contains_key(path)) {
            return;
        }
        let started = Instant::now();
        let (geometry, settings) = (stage.geometry(), &job.level.bake);
        let result = match &self.staged.baked {
            Some(earlier) if job.goal != Goal::Bake => earlier.mesh.rebake(geometry, settings, &job.progress),
            _ => NavMesh::bake_with_progress(geometry, settings, &job.progress),
        };
        match result {
            Err(BakeError::Cancelled) => {}
            Err(error) => self.failure = Some((job.level.bake, Finding::error(&job.path, error))),
            Ok(mesh) => {
                let (took, file) = (started.elapsed(), Level::navmesh_path(&job.path));
                if let Some((disk, bytes)) =
                    job.storage.disk_path(&file).filter(|_| job.goal == Goal::Bake).zip(mesh.to_bytes())
                    && let Err(error) = crate::files::write_atomically(&disk, &bytes)
                {
                    self.staged.findings.push(Finding::warning(&file, error));
                }
                self.adopt(mesh, Some(took));
            }
        }
    }

    fn adopt(&mut self, mesh: NavMesh, took: Option<Duration>) {
        self.staged.baked = Some(Arc::new(Baked { surface: mesh.surface(), mesh: Arc::new(mesh), took }));
        (self.staged.is_fresh, self.failure) = (true, None);
    }
}
