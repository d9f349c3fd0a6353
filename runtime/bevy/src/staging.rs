//! Takes a level from its files to a running world, and keeps that up to date with the files and the scene.

use std::sync::Arc;

use bevy_asset::{AssetEvent, AssetLoadError, AssetServer, Assets, LoadState};
use bevy_ecs::prelude::*;
use bevy_mesh::Mesh;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool};
use bevy_time::{Fixed, Time};
use prowl_runtime::nav::BakeProgress;
use prowl_runtime::{Input, Project};

use crate::bake::{Bake, Baked, Staged};
use crate::error::Errors;
use crate::scene::{self, Instance};
use crate::{LevelEvent, ProwlError, ProwlLevel, ProwlProject, ProwlWorld};

/// The plugin's settings for every world.
#[derive(Resource)]
pub(crate) struct Setup {
    pub expects_answers: bool,
}

/// The loading state of the selected level. It is replaced when the game selects another level.
#[derive(Resource)]
pub(crate) struct Staging {
    level: ProwlLevel,
    has_read_project: bool,
    /// The last load error that was reported.
    load_error: Option<Arc<AssetLoadError>>,
    /// The latest version with no errors, until the world has it.
    offered: Option<Project>,
    running: Option<Staged>,
    pub scene: Vec<Instance>,
    /// The project or the scene has changed since the latest bake began.
    pub is_stale: bool,
    /// One bake runs at a time and is never interrupted, so a scene that keeps changing still gets navmeshes.
    job: Option<Job>,
}

struct Job {
    task: Task<(Option<Baked>, Vec<ProwlError>)>,
    progress: Arc<BakeProgress>,
    /// No later version has been offered since it began.
    has_latest: bool,
}

impl Drop for Job {
    // Dropping a task does not stop one that is already running.
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Staging {
    pub fn new(level: ProwlLevel) -> Self {
        Self {
            level,
            has_read_project: false,
            load_error: None,
            offered: None,
            running: None,
            scene: Vec::new(),
            is_stale: false,
            job: None,
        }
    }

    pub fn has_started(&self) -> bool {
        self.running.is_some()
    }
}

/// Offers each version of the project that has no errors, and reports the others.
pub(crate) fn watch_project(
    projects: Res<Assets<ProwlProject>>,
    server: Res<AssetServer>,
    mut edits: MessageReader<AssetEvent<ProwlProject>>,
    mut staging: ResMut<Staging>,
    mut errors: Errors,
) {
    let id = staging.level.project.id();
    if let LoadState::Failed(error) = server.load_state(id)
        && staging.load_error.replace(error.clone()).is_none_or(|known| !Arc::ptr_eq(&known, &error))
    {
        errors.report(ProwlError::Load(error));
    }

    let is_edited = edits.read().filter(|edit| edit.is_modified(id)).count() > 0;
    if staging.has_read_project && !is_edited {
        return;
    }
    let Some(asset) = projects.get(id) else { return };
    staging.has_read_project = true;
    match asset.get() {
        Ok(project) => {
            for warning in project.findings() {
                tracing::warn!("{warning}");
            }
            staging.offered = Some(project.clone());
            staging.is_stale = true;
            if let Some(job) = &mut staging.job {
                job.has_latest = false;
            }
        }
        Err(error) => errors.report(ProwlError::Project(error.clone())),
    }
}

pub(crate) fn begin_bake(mut staging: ResMut<Staging>, meshes: Option<Res<Assets<Mesh>>>) {
    let has_project = staging.offered.is_some() || staging.running.is_some();
    if !staging.is_stale || !has_project || staging.job.is_some() || staging.scene.iter().any(Instance::is_loading) {
        return;
    }
    let progress = Arc::new(BakeProgress::default());
    let bake = Bake {
        level: staging.level.name.clone(),
        seed: staging.level.seed,
        offered: staging.offered.clone(),
        running: staging.running.clone(),
        scene: scene::copy(&staging.scene, meshes.as_deref()),
        progress: progress.clone(),
    };
    let task = AsyncComputeTaskPool::get_or_init(TaskPool::default).spawn(async move { bake.run() });
    staging.job = Some(Job { task, progress, has_latest: true });
    staging.is_stale = false;
}

/// Starts the world with a finished bake, or sends the changes to the running world.
pub(crate) fn finish_bake(
    mut staging: ResMut<Staging>,
    running: Option<ResMut<ProwlWorld>>,
    setup: Res<Setup>,
    time: Option<ResMut<Time<Fixed>>>,
    mut errors: Errors,
    mut commands: Commands,
) {
    let Some((baked, faults)) = staging.job.as_mut().and_then(|job| check_ready(&mut job.task)) else { return };
    let had_latest = staging.job.take().is_some_and(|job| job.has_latest);
    for fault in faults {
        errors.report(fault);
    }
    let Some(Baked { staged, level, world, is_project_new, is_stage_new }) = baked else { return };

    if let Some(world) = world {
        let mut world = ProwlWorld::new(world);
        world.send_or_log(Input::ExpectAnswers(setup.expects_answers));
        match time {
            Some(mut time) => time.set_timestep_hz(f64::from(world.clock().rate)),
            None => tracing::error!("Prowl's world will stand still. Add TimePlugin, which is in DefaultPlugins."),
        }
        commands.insert_resource(world);
    } else if let Some(mut world) = running {
        if is_stage_new {
            world.send_or_log(Input::SetStage(staged.stage.clone()));
            world.pending_events.push(LevelEvent::Rebaked);
        }
        if is_project_new {
            world.reload(&staged.project);
            world.reloading = Some(staged.project.clone());
        }
    }
    if is_project_new && had_latest {
        staging.offered = None;
    }
    // Keep this level from now on, even if an edit changes the project's start level.
    staging.level.name = Some(level);
    staging.running = Some(staged);
}
