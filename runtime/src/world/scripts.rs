//! The scripts' phase of a tick, and the changes that scripts ask for.

use std::sync::Arc;

use glam::Vec3;

use super::{Input, World};
use crate::logic::EntityId;
use crate::nav::{BakeProgress, Geometry, NavMesh, Transform, TriangleMesh};
use crate::sim::{Agent, Command, Expect, Field, Loan, Stage};

/// An entity gets no more callbacks than this in a tick, so messages that breed more messages cannot swamp the world.
const MAX_CALLBACKS: usize = 64;

impl World {
    /// Calls each script's callbacks and then its `on_update`, one entity after another in the order of their ids. What
    /// one asks of the world is done before the next has its turn.
    pub(super) fn run_callbacks(&mut self) {
        if self.logic.scripts.is_empty() {
            return;
        }
        self.freeze();
        self.freeze_keys();
        let update = ("on_update", vec![Field::Number(1.0 / f64::from(self.clock.rate))]);
        for index in 0..self.slots.len() {
            let Some(resident) = &mut self.slots[index].resident else { continue };
            let Some((scripted, mind)) = resident.body.script.as_mut().zip(resident.mind.as_mut()) else { continue };
            let (script, due) = (scripted.script.clone(), std::mem::take(&mut scripted.inbox));
            let mut agent = Agent { body: &mut resident.body, view: &self.view };
            if due.len() > MAX_CALLBACKS {
                agent.warn_once("Its script had over 64 callbacks due in one tick. The rest were dropped.");
            }
            for (function, arguments) in due.iter().take(MAX_CALLBACKS).chain(script.has(update.0).then_some(&update)) {
                let (blackboard, random) = mind.brain.parts_for_script();
                script.call(
                    Loan { agent: &mut agent, blackboard, random, clock: self.clock },
                    function,
                    arguments,
                    Expect::Anything,
                );
            }
            self.obey(index);
        }
        self.collect_outboxes();
    }

    /// Does what scripts asked for while the brains thought.
    pub(super) fn obey_scripts(&mut self) {
        if !self.logic.scripts.is_empty() {
            (0..self.slots.len()).for_each(|index| self.obey(index));
            self.terrain.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        }
    }

    fn obey(&mut self, index: usize) {
        let Some(body) = self.slots[index].resident.as_mut().map(|resident| &mut resident.body) else { return };
        let asker = body.id;
        for command in std::mem::take(&mut body.commands) {
            let input = match command {
                Command::SetKey(id, name, value) => Input::SetKey(id, name, value),
                Command::FireEvent(id, name) => Input::FireEvent(id, name),
                Command::EnableBrain(id, enabled) => Input::EnableBrain(id, enabled),
                Command::RestartBrain(id) => Input::RestartBrain(id),
                Command::SetLogic(id, logic) => Input::SetLogic(id, logic),
                Command::ForceState(id, name) => Input::ForceState(id, name),
                Command::ForceBehavior(id, name) => Input::ForceBehavior(id, name),
                Command::Despawn(id) => Input::Despawn(id),
                Command::SetObstacle(name, volume) => Input::SetObstacle(name, volume),
                Command::EnableObstacle(name, enabled) => Input::EnableObstacle(name, enabled),
                Command::EnableLink(name, enabled) => Input::EnableLink(name, enabled),
                Command::SetPathBudget(budget) => Input::SetPathBudget(budget),
                Command::Bake(vertices, triangles) => {
                    self.bake_for(asker, vertices, triangles);
                    continue;
                }
            };
            let unknown = match &input {
                Input::EnableObstacle(name, _) => {
                    Some(("obstacle", name)).filter(|_| !self.terrain.obstacles.contains_key(name))
                }
                Input::EnableLink(name, _) => Some(("link", name))
                    .filter(|_| self.view.stage.geometry().links.iter().all(|link| link.name != *name)),
                _ => None,
            };
            match unknown {
                Some((what, name)) => {
                    self.warn_once(asker, &format!("Its script switched the {what} `{name}`, but there is none."))
                }
                None => _ = self.apply(input),
            }
        }
    }

    fn bake_for(&mut self, asker: EntityId, vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) {
        let bake = || -> Result<Stage, Box<dyn std::error::Error>> {
            let mut geometry = Geometry::clone(&self.terrain.plain);
            geometry.add_mesh(
                "the script's triangles",
                &TriangleMesh::new(vertices, triangles)?,
                &Transform::default(),
            );
            let mut stage = Stage::new(geometry);
            for (profile, settings) in self.assets.level(&self.level).into_iter().flat_map(|level| level.bakes()) {
                let none = NavMesh::default();
                let mesh = self.terrain.baked.mesh(profile).unwrap_or(&none).rebake(
                    stage.geometry(),
                    settings,
                    &BakeProgress::default(),
                )?;
                stage = stage.with_mesh(profile, Arc::new(mesh));
            }
            Ok(stage)
        };
        match bake() {
            Ok(stage) => self.terrain.replace_stage(stage),
            Err(fault) => self.warn_once(asker, &format!("Its script's bake failed. {fault}")),
        }
    }
}
