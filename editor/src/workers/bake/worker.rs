//! What the baker's thread does with a job.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use prowl_core::logic::{AssetPath, FindingCode};
use prowl_core::project::{Finding, GeometryFile, Level, Storage, TileOrigin};
use prowl_core::sim::Stage;
use prowl_nav::{BakeError, BakeProgress, BakeSettings, Geometry, NavMesh, TileBaker};

use super::saving::save_navmesh;
use super::{BakeGoal, Baked, Staged, have_same_bake_inputs, have_same_geometry};

pub struct Job {
    pub path: AssetPath,
    pub level: Level,
    pub storage: Storage,
    pub goal: BakeGoal,
    /// The number of the latest request for a bake that saves.
    pub request: u64,
    /// One for each of the level's bakes.
    pub progress: Arc<[BakeProgress]>,
}

/// How long a re-exported mesh file must stay unchanged before it is read. A half-written OBJ file is still valid.
const SETTLE_TIME: Duration = Duration::from_millis(500);

/// The size and time of a mesh's files, which change when it is exported again.
pub type Stamp = BTreeSet<(u64, SystemTime)>;

pub fn stamp(storage: &Storage, path: &AssetPath) -> Stamp {
    let Some(file) = storage.disk_path(path) else { return Stamp::new() };
    let has_extension = |file: &Path, wanted| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    // A .gltf file keeps its vertices in .bin files beside it.
    let folder =
        if has_extension(&file, "gltf") { file.parent().and_then(|folder| folder.read_dir().ok()) } else { None };
    let buffers = folder.into_iter().flatten().flatten().map(|it| it.path()).filter(|it| has_extension(it, "bin"));
    let metadata = buffers.chain([file]).filter_map(|file| file.metadata().ok());
    metadata.filter_map(|it| Some((it.len(), it.modified().ok()?))).collect()
}

#[derive(Default)]
pub struct Worker {
    staged: Staged,
    stamps: BTreeMap<GeometryFile, Stamp>,
    /// The level of the last job.
    level: Level,
    /// Why the last bakes failed, until the level changes.
    failures: Vec<Finding>,
    /// Why the last bakes were not saved, and which tiles of the saved ones are damaged.
    file_problems: Vec<Finding>,
    /// The warnings about floors that face down, once the navmesh has been checked for them.
    downward_floors: Option<Vec<Finding>>,
    /// Why the file of a streamed navmesh is not up to date.
    stale_file: Option<Finding>,
    /// The file of each streamed navmesh that was baked, but is not on the disk.
    unsaved_files: BTreeMap<AssetPath, Storage>,
    /// The latest request whose bakes have all ended.
    finished_request: u64,
    was_canceled: bool,
}

impl Worker {
    /// `early` gets the geometry, before any bake begins.
    pub fn work(&mut self, mut job: Job, early: &dyn Fn(Staged)) -> Staged {
        // A job takes over the goal of the one that it replaces, and only this thread knows if that one had finished.
        if job.goal.saves() && job.request == self.finished_request {
            job.goal = BakeGoal::Ready;
        }
        self.was_canceled = false;
        let staged = self.stage(&job, early);
        if job.goal.saves() && !self.was_canceled {
            self.finished_request = job.request;
        }
        staged
    }

    fn stage(&mut self, job: &Job, early: &dyn Fn(Staged)) -> Staged {
        self.staged.findings.clear();
        self.staged.staleness = None;
        let (has_new_mesh, was_exported_again) = self.read_meshes(job);
        if has_new_mesh || self.staged.stage.is_none() || !have_same_geometry(&self.level, &job.level) {
            let geometry = job.level.build_geometry(&self.staged.files);
            self.staged.stage = match geometry {
                Ok(geometry) => Some(Stage::new(geometry)),
                Err(fault) => {
                    self.staged.findings.push(fault);
                    None
                }
            };
        }
        if has_new_mesh || job.goal.saves() || !have_same_bake_inputs(&self.level, &job.level) {
            self.staged.ready = None;
            self.failures.clear();
            self.file_problems.clear();
            self.downward_floors = None;
            self.stale_file = None;
        }
        self.level = job.level.clone();
        self.staged.bakes.retain(|known, _| job.level.bakes().any(|(profile, _)| profile == known.as_deref()));

        let stage = match self.staged.stage.clone() {
            Some(stage) if !job.level.geometry.is_empty() || job.goal.saves() => stage,
            nothing_to_bake => {
                self.staged.bakes.clear();
                self.staged.ready = nothing_to_bake.map(Arc::new);
                return self.staged.clone();
            }
        };
        self.staged.findings.extend(
            stage
                .geometry()
                .unit_hint()
                .map(|hint| Finding::warning(&job.path, hint).with_code(FindingCode::SuspectGeometry)),
        );
        if self.staged.ready.is_none() && job.level.streaming.is_some() {
            self.prepare_streamed(job, stage, early);
        } else if self.staged.ready.is_none() {
            self.prepare_navmeshes(job, &stage, job.goal > BakeGoal::LoadOnly || was_exported_again, early);
        }
        if job.goal > BakeGoal::LoadOnly && !self.was_canceled {
            self.bake_missing_graphs(job);
        }
        if self.downward_floors.is_none()
            && job.level.streaming.is_none()
            && let Some(ready) = &self.staged.ready
        {
            // This can take as long as the bake, so the navmesh is shown first.
            early(self.staged.clone());
            self.downward_floors =
                job.level.check_downward_floors(&job.path, ready, &self.staged.files, &job.progress[0]).ok();
        }

        if self.staged.ready.is_none() && !self.staged.bakes.is_empty() && self.failures.is_empty() {
            self.staged.staleness = Some(
                Finding::warning(&job.path, "The level has changed since it was baked. Press Bake.")
                    .with_code(FindingCode::NavMeshNotBaked),
            );
        }
        if self.stale_file.is_some() {
            self.staged.staleness.clone_from(&self.stale_file);
        }
        self.staged.findings.extend_from_slice(&self.failures);
        self.staged.findings.extend_from_slice(&self.file_problems);
        if !job.level.quiet {
            self.staged.findings.extend(self.downward_floors.iter().flatten().cloned());
        }
        self.staged.clone()
    }

    /// Whether any mesh or heightmap was read, and whether one of those had been read before.
    fn read_meshes(&mut self, job: &Job) -> (bool, bool) {
        let mut has_new_mesh = false;
        let mut was_exported_again = false;
        let files: BTreeSet<_> = job.level.geometry_files().collect();
        self.staged.files.0.retain(|file, _| files.contains(file));
        self.stamps.retain(|file, _| files.contains(file));
        for file in &files {
            let path = file.path();
            let mut stamp = stamp(&job.storage, path);
            let mut earlier = self.stamps.get(file).cloned();
            while earlier.is_some_and(|earlier| earlier != stamp) {
                std::thread::sleep(SETTLE_TIME);
                earlier = Some(std::mem::replace(&mut stamp, self::stamp(&job.storage, path)));
            }
            if self.stamps.get(file) != Some(&stamp) {
                match job.storage.read_geometry_file(file) {
                    Ok(contents) => {
                        self.stamps.insert(file.clone(), stamp);
                        was_exported_again |= self.staged.files.0.insert(file.clone(), contents).is_some();
                        has_new_mesh = true;
                    }
                    Err(fault) => self.staged.findings.push(fault),
                }
            }
        }
        (has_new_mesh, was_exported_again)
    }

    fn prepare_navmeshes(&mut self, job: &Job, stage: &Stage, may_bake: bool, early: &dyn Fn(Staged)) {
        // A bake with a mesh left out would only add a misleading error to the one about that mesh.
        let may_bake = may_bake && job.level.geometry_files().all(|file| self.staged.files.0.contains_key(&file));
        if may_bake {
            self.failures.clear();
        }
        let mut ready = Some(stage.clone());
        for ((profile, settings), progress) in job.level.bakes().zip(job.progress.iter()) {
            let bake = Bake { job, profile, settings, geometry: stage.geometry() };
            let mut mesh = if job.goal.saves() { None } else { self.find_up_to_date(&bake) };
            if mesh.is_none() && may_bake {
                early(self.staged.clone());
                mesh = self.bake(&bake, progress);
            }
            ready = ready.zip(mesh).map(|(stage, mesh)| stage.with_mesh(profile, mesh));
        }
        self.staged.ready = ready.map(Arc::new);
    }

    /// A streamed level is ready at once. Only a job that saves bakes its file.
    fn prepare_streamed(&mut self, job: &Job, mut stage: Stage, early: &dyn Fn(Staged)) {
        if !job.level.geometry_files().all(|file| self.staged.files.0.contains_key(&file)) {
            return;
        }
        self.failures.clear();
        let geometry = stage.geometry().clone();
        for ((profile, settings), progress) in job.level.bakes().zip(job.progress.iter()) {
            let bake = Bake { job, profile, settings, geometry: &geometry };
            if job.goal.saves() {
                early(self.staged.clone());
                self.bake_streamed_file(&bake, progress);
            }
            let storage = self.unsaved_files.get(&bake.file()).unwrap_or(&job.storage);
            let opened = match storage.stream_navmesh(&stage, &job.path, &job.level, (profile, settings)) {
                Ok(opened) => opened,
                Err(failure) => {
                    self.failures = vec![failure];
                    return;
                }
            };
            stage = opened.stage;
            self.stale_file = self.stale_file.take().or(opened.problem.map(Finding::into_warning));
            self.store_bake(&bake, stage.mesh(profile).cloned().unwrap_or_default(), None);
        }
        self.staged.ready = Some(Arc::new(stage));
    }

    /// A streamed level needs a coarse graph to play, even if it has never been baked.
    fn bake_missing_graphs(&mut self, job: &Job) {
        let Some(mut stage) = self.staged.ready.as_deref().cloned() else { return };
        let geometry = stage.geometry().clone();
        let bake = Bake { job, profile: None, settings: &job.level.bake, geometry: &geometry };
        if self.note_failure(&bake, stage.bake_missing_graphs(&job.progress[0])) == Some(true) {
            self.staged.ready = Some(Arc::new(stage));
        }
    }

    fn bake_streamed_file(&mut self, bake: &Bake, progress: &BakeProgress) {
        let Bake { job, geometry, settings, .. } = *bake;
        let result = if job.level.streaming.as_ref().is_some_and(|streaming| streaming.tiles == TileOrigin::Bake) {
            TileBaker::new(geometry, settings).and_then(|baker| baker.bake_file_without_tiles(progress))
        } else {
            let mesh = NavMesh::bake_with_progress(geometry, settings, progress);
            mesh.and_then(|mesh| job.level.navmesh_bytes(&mesh, geometry, settings, progress))
        };
        let Some(bytes) = self.note_failure(bake, result) else { return };
        if self.save(bake, &bytes) {
            self.unsaved_files.remove(&bake.file());
        } else {
            self.unsaved_files.insert(bake.file(), Storage::memory([(bake.file().as_str(), bytes)]));
        }
    }

    fn find_up_to_date(&mut self, bake: &Bake) -> Option<Arc<NavMesh>> {
        let known =
            self.staged.bake_of(bake.profile).filter(|known| known.mesh.is_bake_of(bake.geometry, bake.settings));
        if let Some(known) = known {
            return Some(known.mesh.clone());
        }
        let saved = bake.job.storage.read_navmesh(&bake.file(), bake.geometry, bake.settings).ok()?;
        self.file_problems.extend(saved.damage);
        Some(self.store_bake(bake, saved.mesh, None))
    }

    fn bake(&mut self, bake: &Bake, progress: &BakeProgress) -> Option<Arc<NavMesh>> {
        let job = bake.job;
        let started = Instant::now();
        let result = match self.staged.bake_of(bake.profile) {
            Some(earlier) if !job.goal.saves() => earlier.mesh.rebake(bake.geometry, bake.settings, progress),
            _ => NavMesh::bake_with_progress(bake.geometry, bake.settings, progress),
        };
        let took = started.elapsed();
        let mesh = self.note_failure(bake, result)?;
        if job.goal.saves() {
            self.save(bake, &mesh.to_bytes()?);
        }
        Some(self.store_bake(bake, mesh, Some(took)))
    }

    fn note_failure<T>(&mut self, bake: &Bake, result: Result<T, BakeError>) -> Option<T> {
        match result {
            Ok(baked) => return Some(baked),
            Err(BakeError::Cancelled) => self.was_canceled = true,
            Err(error) => self.failures.push(Level::bake_error(&bake.job.path, bake.profile, &error)),
        }
        None
    }

    /// Returns whether the file is on the disk now.
    fn save(&mut self, bake: &Bake, bytes: &[u8]) -> bool {
        let job = bake.job;
        let Some(disk) = job.storage.disk_path(&bake.file()) else { return false };
        let Err(error) = save_navmesh(&disk, bytes, &job.storage, job.goal) else { return true };
        self.file_problems.push(Finding::warning(&bake.file(), error).with_code(FindingCode::FileUnwritable));
        false
    }

    fn store_bake(&mut self, bake: &Bake, mesh: NavMesh, took: Option<Duration>) -> Arc<NavMesh> {
        let mesh = Arc::new(mesh);
        let baked = Baked { mesh: mesh.clone(), settings: bake.settings.clone(), took };
        self.staged.bakes.insert(bake.profile.map(str::to_owned), Arc::new(baked));
        mesh
    }
}

/// One profile's part of a job.
struct Bake<'a> {
    job: &'a Job,
    profile: Option<&'a str>,
    settings: &'a BakeSettings,
    geometry: &'a Geometry,
}

impl Bake<'_> {
    fn file(&self) -> AssetPath {
        Level::navmesh_path(&self.job.path, self.profile)
    }
}
