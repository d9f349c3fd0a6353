//! Sends the game's inputs to a world.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Input, InputError, World};
use crate::logic::EntityId;
use crate::project::{Entity, Project};

impl World {
    /// Sends an input for the next step.
    ///
    /// It returns an error for a bad number or a prefab that cannot spawn. Other names are checked in that step, and raise
    /// an [`EventKind::Warning`](crate::EventKind::Warning).
    pub fn send(&mut self, input: Input) -> Result<(), InputError> {
        self.send_at(self.clock.tick, input)
    }

    /// Sends an input for the step with this tick. The inputs of one tick are applied in the order they were sent.
    pub fn send_at(&mut self, tick: u64, input: Input) -> Result<(), InputError> {
        self.check_input(&input)?;
        if tick < self.clock.tick {
            return Err(InputError::InThePast);
        }
        self.inputs.entry(tick).or_default().push(input);
        Ok(())
    }

    /// Spawns a prefab, by its name or its path, in the next step. You can send inputs for the new id at once.
    #[doc(alias = "instantiate")]
    pub fn spawn(&mut self, prefab: &str, position: Vec3) -> Result<EntityId, InputError> {
        self.spawn_entity(Entity::of_prefab(self.find_prefab(prefab)?.as_str(), position))
    }

    /// Works like [`spawn`](Self::spawn), for an entity that you define.
    pub fn spawn_entity(&mut self, entity: Entity) -> Result<EntityId, InputError> {
        self.check_spawn(&entity).map_err(InputError::CannotSpawn)?;
        let id = self.store.future_id(self.promised.len());
        self.promised.push(Input::Spawn(Box::new(entity)));
        Ok(id)
    }

    /// Hot reloads a project's assets in the next step: see [`Input::Reload`]. After that step, [`runs`](Self::runs) tells
    /// whether the reload was accepted.
    pub fn reload(&mut self, project: &Project) {
        self.inputs.entry(self.clock.tick).or_default().push(Input::Reload(project.assets.clone()));
    }

    /// Removes the inputs that have not been applied yet, and returns them by tick.
    #[doc(hidden)]
    pub fn take_inputs(&mut self) -> BTreeMap<u64, Vec<Input>> {
        if !self.promised.is_empty() {
            self.inputs.entry(self.clock.tick).or_default().splice(..0, self.promised.drain(..));
        }
        std::mem::take(&mut self.inputs)
    }

    /// The inputs of the next step, in the order in which it applies them.
    #[doc(hidden)]
    pub fn next_inputs(&self) -> impl Iterator<Item = &Input> + Clone {
        self.promised.iter().chain(self.inputs.get(&self.clock.tick).into_iter().flatten())
    }
}
