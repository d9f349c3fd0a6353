//! The only way in which anything outside changes a world.

use std::collections::BTreeMap;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{Mover, Volume};
use serde::{Deserialize, Serialize};

use super::{NavOrder, World};
use crate::logic::{AssetKind, AssetPath, EntityId, Value};
use crate::perception::Noise;
use crate::project::{Assets, Entity, MAX_AGENTS, Project};
use crate::sim::{RequestId, Stage};
use crate::spawn::{LevelOfDetail, SpawnerOrder};

/// A change to a world. One that names an entity, an obstacle or a link that is not there does nothing.
// Saved games and recordings store the variants by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// Adds an entity. Its id comes with an [`EventKind::Spawned`](crate::EventKind::Spawned), where
    /// [`World::spawn`] gives it at once.
    Spawn(Box<Entity>),
    /// Removes an entity.
    Despawn(EntityId),
    /// Puts an entity somewhere, as a game does for those that it moves itself.
    Place(EntityId, Pose),
    /// Gives an order to an entity's nav agent.
    Order(EntityId, NavOrder),
    /// Makes an entity's present order slower or faster than its speed, by a factor.
    SetPace(EntityId, f32),
    /// Says who moves an entity. A game that does so reads its desired velocity, and answers with [`Input::Place`].
    SetMover(EntityId, Mover),
    /// Moves an entity along the mesh at this velocity, until told otherwise. Zero hands it back to its nav agent.
    Drive(EntityId, Vec3),
    /// Writes one of an entity's keys, or with `None` unsets it.
    SetKey(EntityId, String, Option<Value>),
    /// Fires a state machine event on an entity.
    FireEvent(EntityId, String),
    /// Lets an entity's brain think, or aborts what it is doing and stops it.
    EnableBrain(EntityId, bool),
    /// Aborts what an entity's brain is doing, so that it starts afresh. Its blackboard and its cooldowns stay.
    RestartBrain(EntityId),
    /// Aborts what an entity's brain is doing, and gives it other logic or none.
    SetLogic(EntityId, Option<AssetPath>),
    /// Makes an entity change to the state with this name in its next think.
    ForceState(EntityId, String),
    /// Makes an entity start the behaviour with this name and hold it until it ends, or with `None` let it go.
    ForceBehavior(EntityId, Option<String>),
    /// Sends a message to an entity's script, as if from itself.
    Message(EntityId, String, Option<Value>),
    /// Makes a noise, which is heard in that tick.
    MakeNoise(Noise),
    /// Hurts an entity in that tick.
    Damage {
        /// Who is hurt.
        victim: EntityId,
        /// Who did it. The victim is aware of this one at once.
        attacker: Option<EntityId>,
        /// It is added to the attacker's aggro, and taken from the project's damage key.
        amount: f32,
    },
    /// Sets how quickly an entity is noticed by those who have a notice time. 1 is usual, and at 0 it never is.
    SetVisibility(EntityId, f32),
    /// Gives an order to a spawner.
    OrderSpawner(EntityId, SpawnerOrder),
    /// Feeds a threat from 0 to 1 to a tension director that watches nobody, until it is given another.
    SetThreat(EntityId, f32),
    /// Puts a tension director back to rest.
    ResetTension(EntityId),
    /// Keeps every brain from thinking, or lets them go on where they were. Nothing is aborted.
    FreezeBrains(bool),
    /// Replaces the level's level of detail.
    SetLevelOfDetail(LevelOfDetail),
    /// Names the entity or the position that level of detail measures from. With `None` it is the first player.
    SetViewer(Option<Value>),
    /// Says whether the game answers requests. Until it says so, an animation takes the time that its node gives.
    ExpectAnswers(bool),
    /// Reports that what an entity asked for is over, and whether it went well.
    Answer(EntityId, RequestId, bool),
    /// Adds or moves the obstacle with this name, or with `None` removes it.
    SetObstacle(String, Option<Volume>),
    /// Makes the obstacle with this name block the way or not, as a door shuts or opens.
    EnableObstacle(String, bool),
    /// Switches the link with this name on or off.
    EnableLink(String, bool),
    /// Sets the most path searches in a tick, or with 0 lifts the limit.
    SetPathBudget(u32),
    /// Replaces the geometry and the navmeshes, as after a bake at run time. Obstacles and switched links carry over.
    SetStage(Stage),
    /// Replaces the project's assets. Agents keep their blackboards, timers and cooldowns, and abort only what was
    /// removed, moved or changed in kind. If the level or any running logic has errors, the world keeps its old assets.
    Reload(Assets),
}

/// Why an input was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// It holds NaN or an infinite number.
    #[error("The input holds a number that is not finite.")]
    NotFinite,
    /// It holds a reach, an amount, a distance or a time that is below 0.
    #[error("The input holds a negative number where none makes sense.")]
    Negative,
    /// Its tick has already run.
    #[error("The input is stamped with a tick that has already run.")]
    InThePast,
    /// The obstacle has no size, or is too far away.
    #[error("An obstacle needs a size above 0, and numbers within ten million.")]
    UnsoundObstacle,
    /// The entity to spawn makes no sense, or there is no room for it.
    #[error("{0}")]
    CannotSpawn(String),
}

impl World {
    /// Sends an input for the next step.
    pub fn send(&mut self, input: Input) -> Result<(), InputError> {
        self.send_at(self.clock.tick, input)
    }

    /// Sends an input for the step with this tick. Those of one tick are applied in the order they were sent.
    pub fn send_at(&mut self, tick: u64, input: Input) -> Result<(), InputError> {
        self.check_input(&input)?;
        if tick < self.clock.tick {
            return Err(InputError::InThePast);
        }
        self.inputs.entry(tick).or_default().push(input);
        Ok(())
    }

    /// Spawns a prefab, by its name or its path, in the next step. Inputs for the new id can be sent at once.
    pub fn spawn(&mut self, prefab: &str, position: Vec3) -> Result<EntityId, InputError> {
        let prefab = self.assets.find(AssetKind::Prefab, prefab).map_err(InputError::CannotSpawn)?;
        self.spawn_entity(Entity::of_prefab(prefab.as_str(), position))
    }

    /// The same for an entity with parts of its own.
    pub fn spawn_entity(&mut self, entity: Entity) -> Result<EntityId, InputError> {
        self.check_spawn(&entity).map_err(InputError::CannotSpawn)?;
        let id = self.coming_id(self.promised);
        self.inputs.entry(self.clock.tick).or_default().insert(self.promised, Input::Spawn(Box::new(entity)));
        self.promised += 1;
        Ok(id)
    }

    /// Takes on a project's assets in the next step, as [`Input::Reload`] says. [`runs`](Self::runs) then tells if it did.
    pub fn reload(&mut self, project: &Project) {
        self.inputs.entry(self.clock.tick).or_default().push(Input::Reload(project.assets.clone()));
    }

    #[doc(hidden)]
    pub fn take_inputs(&mut self) -> BTreeMap<u64, Vec<Input>> {
        self.promised = 0;
        std::mem::take(&mut self.inputs)
    }

    #[doc(hidden)]
    pub fn check_input(&self, input: &Input) -> Result<(), InputError> {
        let is_finite = match input {
            Input::Place(_, pose) => pose.position.is_finite() && pose.yaw.is_finite(),
            Input::Order(_, order) => order.is_finite(),
            Input::SetObstacle(_, Some(volume)) if !volume.is_valid() => return Err(InputError::UnsoundObstacle),
            Input::Drive(_, point) => point.length_squared().is_finite(),
            &Input::MakeNoise(Noise { reach: number, .. })
            | &Input::Damage { amount: number, .. }
            | &Input::SetPace(_, number)
            | &Input::SetVisibility(_, number)
            | &Input::SetThreat(_, number)
                if number < 0.0 =>
            {
                return Err(InputError::Negative);
            }
            Input::MakeNoise(noise) => (noise.position.length_squared() + noise.reach).is_finite(),
            Input::Damage { amount: number, .. }
            | Input::SetPace(_, number)
            | Input::SetVisibility(_, number)
            | Input::SetThreat(_, number) => number.is_finite(),
            Input::SetLevelOfDetail(detail) if detail.numbers().iter().any(|number| *number < 0.0) => {
                return Err(InputError::Negative);
            }
            Input::SetLevelOfDetail(detail) => detail.numbers().iter().all(|number| number.is_finite()),
            Input::OrderSpawner(_, SpawnerOrder::SetPrefab(prefab)) => {
                self.check_prefab(prefab).map(|()| true).map_err(InputError::CannotSpawn)?
            }
            Input::SetKey(_, _, value) | Input::Message(_, _, value) | Input::SetViewer(value) => {
                value.as_ref().is_none_or(Value::is_finite)
            }
            Input::Spawn(entity) => self.check_spawn(entity).map(|()| true).map_err(InputError::CannotSpawn)?,
            _ => true,
        };
        if is_finite { Ok(()) } else { Err(InputError::NotFinite) }
    }

    pub(super) fn check_prefab(&self, prefab: &AssetPath) -> Result<(), String> {
        self.check_spawn(&Entity { prefab: Some(prefab.clone()), ..Entity::default() })
    }

    pub(super) fn check_spawn(&self, entity: &Entity) -> Result<(), String> {
        if self.population() + self.promised >= MAX_AGENTS {
            return Err("The world has 1,000,000 agents, which is the limit.".to_owned());
        }
        if let Some(prefab) = entity.prefab.as_ref().filter(|prefab| !self.logic.is_valid_prefab(&self.assets, prefab))
        {
            return Err(format!("`{prefab}` is not a prefab without errors."));
        }
        let entity = self.assets.resolve_entity(entity);
        if let Some(squad) =
            entity.squad.as_ref().filter(|&name| self.view.squads.iter().all(|it| it.settings.name != *name))
        {
            return Err(format!("The project has no squad `{squad}`."));
        }
        if let Some(logic) = entity.logic().filter(|l| self.logic.library.runnable(l).is_none()) {
            return Err(format!("`{logic}` is not a tree, machine or archetype that can run."));
        }
        if let Some(used) = entity.script.as_ref().filter(|used| !self.logic.scripts.contains_key(&used.file)) {
            return Err(format!("`{}` is not a script that can run.", used.file));
        }
        let mut compiler = self.compiler();
        entity.check_numbers(&mut compiler);
        compiler.problems.pop().map_or(Ok(()), |problem| Err(problem.message))
    }
}
