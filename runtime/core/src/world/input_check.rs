//! The checks that every input passes, whether the game, a node or a script sent it.
//!
//! Numbers and prefabs are checked when an input is sent, and give an error. Names can only be checked when the input is
//! applied, because an earlier input may add them, so they give a warning.

use prowl_nav::ChangeError;

use super::entities::EntityData;
use super::{Input, InputError, NavOrder, World};
use crate::logic::{AssetPath, Compiler, EntityId, EventHandle, KeyHandle, Value, did_you_mean};
use crate::project::{AreaVolume, Entity, MAX_AGENTS};
use crate::sim::{Warning, WarningCode};
use crate::spawn::{Spawner, SpawnerOrder};

/// The warning for a name that nothing has.
fn unknown(code: WarningCode, what: &str, name: &str, hint: Option<String>) -> Warning {
    Warning::new(code, format!("There is no {what} `{name}`.{}", hint.unwrap_or_default())).about(name)
}

impl World {
    /// Whether [`send`](Self::send) would accept an input.
    #[doc(hidden)]
    pub fn check_input(&self, input: &Input) -> Result<(), InputError> {
        input.check_numbers()?;
        let spawn = match input {
            Input::Spawn(entity) => self.check_spawn(entity),
            Input::PutAgent(agent, pose) => {
                self.check_spawn(&Entity { position: pose.position, ..agent.definition.clone() })
            }
            Input::OrderSpawner(_, SpawnerOrder::SetPrefab(prefab)) => self.check_prefab(prefab),
            Input::SpawnBatch(batch) if batch.count > Spawner::MAX_WAVE => {
                Err(format!("A batch can have at most {} entities.", Spawner::MAX_WAVE))
            }
            Input::SpawnBatch(batch) => self.check_prefab(&batch.prefab),
            _ => Ok(()),
        };
        spawn.map_err(InputError::CannotSpawn)
    }

    pub(super) fn check_prefab(&self, prefab: &AssetPath) -> Result<(), String> {
        self.check_spawn(&Entity { prefab: Some(prefab.clone()), ..Entity::default() })
    }

    fn check_logic(&self, logic: &AssetPath) -> Result<(), String> {
        match self.library().runnable(logic) {
            Some(_) => Ok(()),
            None => Err(format!("`{logic}` is not a tree, state machine or archetype that can run.")),
        }
    }

    pub(super) fn check_spawn(&self, entity: &Entity) -> Result<(), String> {
        if self.population() + self.promised.len() >= MAX_AGENTS {
            return Err("The world has 1,000,000 agents, which is the limit.".to_owned());
        }
        if let Some(prefab) = &entity.prefab
            && !self.logic.is_valid_prefab(&self.assets, prefab)
        {
            return Err(format!("The prefab `{prefab}` is missing or has errors."));
        }
        let entity = self.assets.resolve_entity(entity);
        if let Some(squad) = &entity.squad
            && self.view.squads.iter().all(|known| known.settings.name != *squad)
        {
            return Err(format!("The project has no squad `{squad}`."));
        }
        if let Some(logic) = entity.logic() {
            self.check_logic(logic)?;
        }
        if let Some(script) = &entity.script
            && !self.logic.scripts.contains_key(&script.file)
        {
            return Err(format!("`{}` is not a script that can run.", script.file));
        }
        let mut compiler = Compiler::default();
        entity.check_numbers(&mut compiler);
        compiler.problems.pop().map_or(Ok(()), |problem| Err(problem.message))
    }

    /// Whether everything that an input names exists. An input for an entity that has left the world passes, because
    /// its sender may not know that yet.
    pub(super) fn check_names(&self, input: &Input) -> Result<(), Warning> {
        if let Some(other) = other_entity(input) {
            self.check_has_existed(other)?;
        }
        let Some(id) = input.entity() else { return self.check_level_names(input) };
        let Some(entity) = self.entity(id) else { return self.check_has_existed(id) };
        check_components(input, entity.data)?;
        self.check_brain_names(input, entity.data)
    }

    fn check_has_existed(&self, id: EntityId) -> Result<(), Warning> {
        if self.store.departures().include(id) || self.entity(id).is_some() {
            return Ok(());
        }
        let message = "An input names an entity that this world has never had. Is the id from another world?";
        Err(Warning::new(WarningCode::UnknownEntity, message))
    }

    fn check_level_names(&self, input: &Input) -> Result<(), Warning> {
        let edits = &self.nav_overrides.edits;
        let obstacles = edits.obstacles();
        match input {
            Input::EnableObstacle(name, _) | Input::SetObstacle(name, None) | Input::SetObstacleLayers(name, _)
                if !obstacles.contains_key(name) =>
            {
                let hint = did_you_mean(name, obstacles.keys().map(String::as_str));
                Err(unknown(WarningCode::UnknownObstacle, "obstacle", name, hint))
            }
            Input::EnableLink(name, _) | Input::RemoveLink(name) if !self.nav_overrides.has_link(name) => Err(unknown(
                WarningCode::UnknownLink,
                "link",
                name,
                did_you_mean(name, self.nav_overrides.link_names()),
            )),
            Input::SetArea(name, None) if !edits.areas().contains_key(name) => {
                let hint = did_you_mean(name, edits.areas().keys().map(String::as_str));
                Err(unknown(WarningCode::UnknownArea, "added area", name, hint))
            }
            Input::SetArea(_, Some(AreaVolume { area, .. }))
                if !self.stage().meshes.iter().all(|(_, mesh)| edits.has_room_for(area, mesh)) =>
            {
                let error = ChangeError::TooManyAreaTypes(area.clone());
                Err(Warning::new(WarningCode::InvalidInput, error.to_string()).about(area))
            }
            Input::SetViewer(Some(viewer)) if !matches!(viewer, Value::Entity(_) | Value::Vec3(_)) => {
                Err(Warning::new(WarningCode::WrongType, "The viewer must be an entity or a position."))
            }
            _ => Ok(()),
        }
    }

    fn check_brain_names(&self, input: &Input, data: &EntityData) -> Result<(), Warning> {
        let Some(controller) = &data.controller else { return Ok(()) };
        let (library, names) = (self.library(), &self.view.project_names);
        match input {
            Input::SetKey(_, name, value) => {
                // An entity that the game spawns can bring keys of its own.
                let is_set = || self.view.names.find_key(name).is_some_and(|key| controller.brain.blackboard.has(key));
                if names.key(KeyHandle::of(name)).is_none() && !names.has_computed_keys && !is_set() {
                    let hint = names.suggest_key(name).or(Some(" Declare it in the project settings.".to_owned()));
                    return Err(unknown(WarningCode::UnknownKey, "key", name, hint));
                }
                value.as_ref().map_or(Ok(()), |value| self.view.check_key_type(name, value))
            }
            Input::FireEvent(_, name) if names.event(EventHandle::of(name)).is_none() => {
                let hint = names.suggest_event(name).or(Some(" Declare it in the project settings.".to_owned()));
                Err(unknown(WarningCode::UnknownEvent, "event", name, hint))
            }
            Input::SetLogic(_, Some(logic)) => {
                self.check_logic(logic).map_err(|message| Warning::new(WarningCode::UnknownLogic, message).about(logic))
            }
            Input::ForceState(_, name) if !controller.brain.can_force(library, name) => {
                let message = format!("{} has no state `{name}`.", data.body.name);
                Err(Warning::new(WarningCode::UnknownState, message).about(name))
            }
            Input::ForceBehavior(_, Some(name)) if !controller.brain.can_force(library, name) => {
                let message = format!("{} has no behavior `{name}`.", data.body.name);
                Err(Warning::new(WarningCode::UnknownBehavior, message).about(name))
            }
            _ => Ok(()),
        }
    }
}

/// The entity that an input mentions, apart from the one that it is for.
fn other_entity(input: &Input) -> Option<EntityId> {
    match input {
        Input::Order(_, NavOrder::GoToEntity(other, _) | NavOrder::Follow(other, _) | NavOrder::Flee(other, _))
        | Input::SetKey(_, _, Some(Value::Entity(other)))
        | Input::Message(_, _, Some(Value::Entity(other)))
        | Input::SetFocus(_, Some(Value::Entity(other)))
        | Input::SetViewer(Some(Value::Entity(other))) => Some(*other),
        Input::Damage { attacker, .. } => attacker.filter(|&attacker| attacker != EntityId::NONE),
        Input::MakeNoise(noise) => noise.instigator,
        _ => None,
    }
}

/// Whether the entity has the component that the input changes. Inputs that only turn a component off always pass.
fn check_components(input: &Input, data: &EntityData) -> Result<(), Warning> {
    let body = &data.body;
    let object_parts = body.object_parts.as_deref();
    let can_receive = || body.script.as_ref().is_some_and(|script| script.has("on_message"));
    let (code, problem) = match input {
        Input::SetKey(..)
        | Input::FireEvent(..)
        | Input::EnableBrain(_, true)
        | Input::RestartBrain(_)
        | Input::SetLogic(..)
        | Input::SetThinkInterval(..)
        | Input::ForceState(..)
        | Input::ForceBehavior(..)
            if data.controller.is_none() =>
        {
            (WarningCode::NoBrain, "has no brain or blackboard. Turn on Brain for it in the level")
        }
        Input::Order(..)
        | Input::SetPace(..)
        | Input::Drive(..)
        | Input::HoldOnLink(_, true)
        | Input::SetSpeed(..)
        | Input::SetStoppingDistance(..)
        | Input::SetFilter(..)
            if body.nav.is_none() =>
        {
            (WarningCode::NoMovement, "has no movement. Turn on Movement for it in the level")
        }
        Input::SetFocus(_, Some(focus)) if !matches!(focus, Value::Entity(_) | Value::Vec3(_)) => {
            (WarningCode::WrongType, "can only look at an entity or a position")
        }
        Input::Message(..) if !can_receive() => {
            (WarningCode::NoMessageReceiver, "has no script with an `on_message` function")
        }
        Input::OrderSpawner(..) if object_parts.is_none_or(|parts| parts.spawner.is_none()) => {
            (WarningCode::NotASpawner, "is not a spawner")
        }
        Input::SetThreat(..) | Input::ResetTension(_) if object_parts.is_none_or(|parts| parts.director.is_none()) => {
            (WarningCode::NotADirector, "is not a tension director")
        }
        _ => return Ok(()),
    };
    Err(Warning::new(code, format!("An input was ignored, because {} {problem}.", body.name)).about(body.id))
}
