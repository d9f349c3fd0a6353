//! The only way in which anything outside changes a world.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{NavOrder, World};
use crate::brain::{Brain, Library};
use crate::logic::{AssetPath, Clock, EntityId, Value};
use crate::math::Pose;
use crate::nav::{Mover, Volume};
use crate::project::{Assets, Entity, MAX_AGENTS};
use crate::sim::{Agent, EventKind, RequestId};
use crate::sim::{Sim, Stage};

/// A change to a world. One that names an entity which has gone does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// Adds an entity. Its id comes with an [`EventKind::Spawned`](crate::EventKind::Spawned).
    Spawn(Box<Entity>),
    /// Removes an entity.
    Despawn(EntityId),
    /// Puts an entity somewhere, as a game does for those that it moves itself.
    Place(EntityId, Pose),
    /// Gives an order to an entity's nav agent.
    Order(EntityId, NavOrder),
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
    /// Replaces the project's assets. Agents keep their blackboards, and carry on where they are if only parameters
    /// changed. If the level or any running logic has errors, the world keeps its old assets.
    Reload(Assets),
}

/// Why an input was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// It holds NaN or an infinite number.
    #[error("The input holds a number that is not finite.")]
    NotFinite,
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
        let is_finite = match &input {
            Input::Place(_, pose) => pose.position.is_finite() && pose.yaw.is_finite(),
            Input::Order(_, order) => order.is_finite(),
            Input::SetObstacle(_, Some(volume)) if !volume.is_sound() => return Err(InputError::UnsoundObstacle),
            Input::Drive(_, point) => point.length_squared().is_finite(),
            Input::SetKey(_, _, value) | Input::Message(_, _, value) => value.as_ref().is_none_or(Value::is_finite),
            Input::Spawn(entity) => self.check_spawn(entity).map(|()| true).map_err(InputError::CannotSpawn)?,
            _ => true,
        };
        if !is_finite {
            return Err(InputError::NotFinite);
        }
        if tick < self.clock.tick {
            return Err(InputError::InThePast);
        }
        self.inputs.entry(tick).or_default().push(input);
        Ok(())
    }

    fn check_spawn(&self, entity: &Entity) -> Result<(), String> {
        if self.slots.len() - self.free.len() >= MAX_AGENTS {
            return Err("The world has 1,000,000 agents, which is the limit.".to_owned());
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

    pub(super) fn apply(&mut self, input: Input) -> Option<()> {
        let slots = &mut self.slots;
        match input {
            Input::Spawn(entity) => _ = self.spawn(&entity, &self.compiler()),
            Input::Despawn(id) => self.despawn(id),
            Input::Reload(assets) => self.reload(assets),
            Input::Place(id, pose) => Self::resident_mut(slots, id)?.body.pose = pose,
            Input::Drive(id, velocity) => {
                Self::resident_mut(slots, id)?.body.driven = (velocity != Vec3::ZERO).then_some(velocity);
            }
            Input::Order(id, order) => self.give_order(id, order)?,
            Input::SetMover(id, mover) => Self::resident_mut(slots, id)?.body.nav.as_mut()?.mover = mover,
            Input::SetObstacle(name, volume) => self.terrain.set_obstacle(&name, volume.map(|volume| (volume, true))),
            Input::EnableObstacle(name, enabled) => {
                self.terrain.set_obstacle(&name, Some((self.terrain.obstacles.get(&name)?.0, enabled)));
            }
            Input::EnableLink(name, enabled) => self.terrain.switch_link(name, enabled),
            Input::SetPathBudget(budget) => self.crowd.path_budget = budget as usize,
            Input::SetStage(stage) => {
                self.terrain.plain = stage.geometry().clone();
                self.terrain.replace_stage(stage);
            }
            Input::RestartBrain(id) => {
                self.change_brain(id, |brain, library, agent, clock| brain.abort::<Sim>(library, agent, clock))?
            }
            Input::SetLogic(id, Some(logic)) if self.logic.library.runnable(&logic).is_none() => {
                self.warn_once(
                    id,
                    &format!("It cannot run `{logic}`, for that is no tree, machine or archetype without errors."),
                );
            }
            Input::SetLogic(id, logic) => self.change_brain(id, |brain, library, agent, clock| {
                _ = brain.set_logic::<Sim>(library, logic.as_ref(), agent, clock)
            })?,
            Input::ForceState(id, name) | Input::ForceBehavior(id, Some(name))
                if !Self::resident_mut(slots, id)?.mind.as_ref()?.brain.knows(&self.logic.library, &name) =>
            {
                self.warn_once(id, &format!("It has no state or behaviour named `{name}` to be forced into."));
            }
            Input::ForceState(id, name) => Self::resident_mut(slots, id)?.mind.as_mut()?.brain.force_state(&name),
            Input::ForceBehavior(id, name) => {
                Self::resident_mut(slots, id)?.mind.as_mut()?.brain.force_behavior(name.as_deref())
            }
            Input::Message(to, name, value) => {
                Self::resident_mut(slots, to)?.body.outbox.push(EventKind::Message { to, name: name.into(), value })
            }
            Input::ExpectAnswers(does) => Arc::make_mut(&mut self.view).game_answers = does,
            Input::Answer(id, request, went_well) => {
                Self::resident_mut(slots, id)?
                    .body
                    .awaited
                    .iter_mut()
                    .find(|(awaited, _)| *awaited == request)?
                    .1
                    .get_or_insert(went_well);
            }
            Input::SetKey(id, name, value) => {
                let blackboard = &mut Self::resident_mut(slots, id)?.mind.as_mut()?.brain.blackboard;
                match value {
                    Some(value) => {
                        let key = Arc::make_mut(&mut self.view).names.key(&name);
                        blackboard.set(key, self.view.names.typed_for(key, value));
                    }
                    None => _ = blackboard.remove(self.view.names.find_key(&name)?),
                }
            }
            Input::FireEvent(id, name) => {
                let mind = Self::resident_mut(slots, id)?.mind.as_mut().filter(|mind| mind.enabled)?;
                mind.brain.fire(self.view.names.find_event(&name)?);
            }
            Input::EnableBrain(id, enabled) => {
                Self::resident_mut(slots, id)?.mind.as_mut().filter(|mind| mind.enabled != enabled)?.enabled = enabled;
                self.apply(Input::RestartBrain(id));
            }
        }
        Some(())
    }

    pub(super) fn warn_once(&mut self, id: EntityId, message: &str) {
        if let Some(resident) = Self::resident_mut(&mut self.slots, id) {
            Agent { body: &mut resident.body, view: &self.view }.warn_once(message);
        }
    }

    /// The brain then thinks on the next tick, whatever its turn.
    fn change_brain(
        &mut self,
        id: EntityId,
        change: impl for<'a> FnOnce(&'a mut Brain, &Library<Sim>, Agent<'a>, Clock),
    ) -> Option<()> {
        let resident = Self::resident_mut(&mut self.slots, id)?;
        resident.mind.as_mut()?.is_new = true;
        resident.with_brain(&self.view, |brain, agent| change(brain, &self.logic.library, agent, self.clock));
        Some(())
    }
}
