//! Loads and bakes a level, off the main thread.

use std::sync::Arc;

use prowl_runtime::nav::{BakeProgress, Geometry};
use prowl_runtime::project::ProjectError;
use prowl_runtime::sim::Stage;
use prowl_runtime::{Project, Seed, World};

use crate::ProwlError;
use crate::scene::{Instance, Shape};

/// A version of a project, with the stage that was made from it.
#[derive(Clone)]
pub(crate) struct Staged {
    pub project: Project,
    pub stage: Stage,
}

pub(crate) struct Bake {
    pub level: Option<String>,
    pub seed: Seed,
    /// A version of the project that the world does not have yet.
    pub offered: Option<Project>,
    /// The version that the world is running, if there is a world.
    pub running: Option<Staged>,
    pub scene: Vec<(Instance, Shape)>,
    pub progress: Arc<BakeProgress>,
}

pub(crate) struct Baked {
    pub staged: Staged,
    /// The level's path in the project.
    pub level: String,
    /// The new world, if none was running.
    pub world: Option<World>,
    pub is_project_new: bool,
    pub is_stage_new: bool,
}

impl Bake {
    /// If the new version fails, bakes the running version instead, so that changes to the scene still apply.
    pub fn run(self) -> (Option<Baked>, Vec<ProwlError>) {
        let (mut errors, mut left_out) = (Vec::new(), Vec::new());
        let running = self.running.as_ref().map(|running| &running.project);
        let mut versions = self.offered.iter().map(|it| (it, true)).chain(running.map(|it| (it, false)));
        let baked = versions.find_map(|(project, is_new)| {
            self.stage(project, is_new, &mut left_out).map_err(|error| errors.push(ProwlError::Project(error))).ok()
        });
        left_out.extend(errors);
        (baked, left_out)
    }

    fn stage(&self, project: &Project, is_new: bool, left_out: &mut Vec<ProwlError>) -> Result<Baked, ProjectError> {
        let add_scene = |geometry: &mut Geometry| {
            let faults = self.scene.iter().filter_map(|(instance, shape)| {
                let cause = instance.add_to(geometry, shape).err()?;
                Some(ProwlError::Entity { entity: instance.entity, message: format!("Its mesh is not baked. {cause}") })
            });
            *left_out = faults.collect();
        };
        let level = project.find_level(self.level.as_deref())?;
        let earlier = self.running.as_ref().map(|running| &running.stage);
        let stage = project.load_stage_with(&level, add_scene, earlier, &self.progress)?;
        let world =
            if earlier.is_none() { Some(World::on_stage(project, &level, stage.clone(), self.seed)?) } else { None };
        Ok(Baked {
            level: level.to_string(),
            world,
            is_project_new: is_new,
            is_stage_new: earlier != Some(&stage),
            staged: Staged { project: project.clone(), stage },
        })
    }
}
