//! Takes an agent from one world, and puts it into another.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;

use super::entities::EntityData;
use super::{Defined, Input, InputError, World};
use crate::logic::{EntityId, Key, Value};
use crate::project::{Controller, Entity, ScriptUse};
use crate::sim::{Event, EventKind, Field, GameData, SavedSettings, Sim, TakenAgent};

impl World {
    /// Takes an agent out of the world, with its blackboard, its cooldowns, its script's fields and the changes that inputs
    /// have made to it. It leaves in the next step, as with [`Input::Despawn`]. `None` if the world has no such entity.
    ///
    /// The copy is of the agent after its brain was aborted, so the `exit` of a running node is called for both.
    pub fn take_agent(&mut self, id: EntityId) -> Option<TakenAgent> {
        let mut data = self.store.get(id)?.clone();
        self.inputs.entry(self.clock.tick).or_default().push(Input::Despawn(id));
        data.run_brain(&self.view, &(), |brain, agent| brain.abort::<Sim>(self.library(), agent, self.clock));

        let body = &data.body;
        let is_start_due = body.outbox.contains(&EventKind::Spawned);
        let mut taken = TakenAgent {
            definition: self.definition_to_take(&data),
            level: self.level.clone(),
            id: Some(id),
            tick_rate: self.clock.rate,
            settings: Defined::current(&data, &self.view.tags).into(),
            defined: Defined::clone(&data.defined).into(),
            is_sight_off: body.cold.disabled_sight.is_some(),
            is_hearing_off: body.cold.disabled_hearing.is_some(),
            visibility: if body.visibility == body.defined_visibility { None } else { Some(body.visibility) },
            mover: body.nav.as_ref().map(|nav| nav.mover).unwrap_or_default(),
            is_crouching: body.is_crouching,
            route: body.cold.patrol.switched.clone(),
            ..TakenAgent::default()
        };
        if let Some(script) = &body.script {
            taken.has_started = !is_start_due && script.inbox.iter().all(|(function, _)| function != "on_start");
            taken.initial_fields = script.initial.clone();
            taken.fields = script.fields.clone();
        }
        if let Some(controller) = &data.controller {
            let (brain, names) = (&controller.brain, &self.view.names);
            taken.is_brain_off = !controller.enabled;
            taken.is_logic_swapped = controller.is_swapped;
            taken.logic = brain.logic(self.library()).cloned();
            taken.cooldowns = brain.cooldowns_left(self.library(), self.clock);
            for (key, value) in brain.blackboard.iter() {
                if !matches!(*value, Value::Entity(other) if other != id) {
                    taken.keys.insert(names.key_name(key).to_owned(), value.clone());
                }
            }
            let resolved = self.assets.resolve_entity(&taken.definition);
            let own = resolved.brain.iter().flat_map(|brain| brain.blackboard.keys().map(String::as_str));
            let initial = self.library().defaults.iter().map(|(key, _)| names.key_name(key)).chain(own);
            let mut unset = Vec::from_iter(initial.filter(|name| !taken.keys.contains_key(*name)).map(str::to_owned));
            unset.sort_unstable();
            taken.unset_keys = unset;
        }
        Some(taken)
    }

    /// Puts an agent that was [taken](Self::take_agent) from any world of the project into this one, in the next step.
    /// `pose` is where its feet go. You can send inputs for the new id at once.
    pub fn put_agent(&mut self, agent: TakenAgent, pose: Pose) -> Result<EntityId, InputError> {
        let input = Input::PutAgent(Box::new(agent), pose);
        self.check_input(&input)?;
        let id = self.store.future_id(self.promised.len());
        self.promised.push(input);
        Ok(id)
    }

    fn definition_to_take(&self, data: &EntityData) -> Entity {
        let name = &*data.body.name;
        let known = data.spawned_as.as_deref().or_else(|| self.placed_entity(name));
        let definition = known.cloned().unwrap_or_else(|| self.definition_from_parts(data));
        Entity { name: name.to_owned(), ..unplaced(definition) }
    }

    fn placed_entity(&self, name: &str) -> Option<&Entity> {
        self.assets.level(&self.level)?.entities.get(*self.placed.get(name)?)
    }

    /// The world keeps no definition for an entity that was spawned without a prefab.
    fn definition_from_parts(&self, data: &EntityData) -> Entity {
        let (body, defined) = (&data.body, &data.defined);
        let parts = body.object_parts.as_deref().cloned().unwrap_or_default();
        let brain = data.controller.as_ref().map(|controller| Controller {
            logic: controller.brain.logic(self.library()).cloned(),
            think_interval: Some(defined.think_interval as f32 / self.clock.rate as f32),
            ..Controller::default()
        });
        let script = body.script.as_ref().map(|script| {
            let fields = script.initial.iter().filter_map(|(name, field)| Some((name.to_string(), field.to_value()?)));
            ScriptUse { file: script.file.clone(), fields: fields.collect(), ..ScriptUse::default() }
        });
        Entity {
            tags: defined.tags.clone(),
            team: defined.team,
            squad: body.squad.and_then(|squad| Some(self.view.squads.get(squad as usize)?.settings.name.clone())),
            color: data.color,
            threat: body.threat,
            visibility: body.defined_visibility,
            player: body.is_player,
            brain: if body.is_agent { brain } else { None },
            script,
            movement: defined.movement.clone(),
            flies: body.flight.is_some(),
            sight: defined.sight.as_deref().cloned(),
            hearing: defined.hearing.clone(),
            footsteps: body.footsteps.map(|(footsteps, _)| footsteps),
            cover: parts.cover,
            smart_object: parts.object.as_deref().cloned(),
            spawner: parts.spawner.map(|spawner| spawner.settings.clone()),
            director: parts.director.map(|director| director.settings.clone()),
            route: body.cold.route.clone(),
            shared_route: body.cold.patrol.defined.as_deref().map(str::to_owned),
            ..Entity::default()
        }
    }

    pub(super) fn insert_taken(&mut self, mut taken: TakenAgent, pose: Pose, lent: GameData) {
        let mut definition = std::mem::take(&mut taken.definition);
        // An agent that is back in the level that places it follows that level's edits again.
        let own = self.placed_entity(&definition.name).map(|own| unplaced(own.clone()));
        let own = own.filter(|own| Entity { route: definition.route.clone(), ..own.clone() } == definition);
        let is_placed_here = own.is_some();
        if let Some(own) = own {
            definition = own;
        } else if taken.level != self.level {
            // Its waypoints are places in the other level.
            definition.route.clear();
        }
        let placed = Entity { position: pose.position, yaw: pose.yaw.to_degrees(), ..definition.clone() };
        let Some(mut data) = self.insert_entity(&placed).and_then(|id| self.store.take(id)) else { return };
        data.body.pose.yaw = pose.yaw;
        if !is_placed_here {
            data.spawned_as = Some(Arc::new(definition));
        }
        self.restore_settings(&mut data, &taken);
        self.restore_brain(&mut data, &taken, lent);
        self.restore_script(&mut data, taken);
        self.store.put(data);
    }

    /// A time in the ticks of the world that an agent was taken from, in the ticks of this one.
    fn ticks_here(&self, ticks: u64, taken: &TakenAgent) -> u64 {
        ticks.saturating_mul(self.clock.rate.into()).div_ceil(taken.tick_rate.max(1).into())
    }

    fn restore_settings(&mut self, data: &mut EntityData, taken: &TakenAgent) {
        let convert = |saved: &SavedSettings| Defined {
            think_interval: self.ticks_here(saved.think_interval, taken),
            ..saved.clone().into()
        };
        let mut settings = convert(&taken.settings).with_edits(&convert(&taken.defined), &data.defined);
        if taken.settings.think_interval != taken.defined.think_interval {
            // At another tick rate, rounding alone can look like an edit.
            settings.think_interval = self.ticks_here(taken.settings.think_interval, taken);
        }
        self.apply_settings(data, settings);
        let body = &mut data.body;
        body.enable_sight(!taken.is_sight_off);
        body.enable_hearing(!taken.is_hearing_off);
        body.visibility = taken.visibility.unwrap_or(body.visibility);
        body.is_crouching = taken.is_crouching;
        if let Some(route) = taken.route.as_ref().filter(|&route| self.view.routes.contains_key(route)) {
            body.cold.patrol.switched = Some(route.clone());
        }
        if let Some(nav) = &mut body.nav {
            nav.mover = taken.mover;
        }
    }

    fn restore_brain(&mut self, data: &mut EntityData, taken: &TakenAgent, lent: GameData) {
        let library = &self.logic.library;
        if taken.is_logic_swapped {
            let mut is_swapped = false;
            data.run_brain(&self.view, lent, |brain, agent| {
                is_swapped = brain.set_logic::<Sim>(library, taken.logic.as_ref(), agent, self.clock);
            });
            if let Some(controller) = &mut data.controller {
                controller.is_swapped = is_swapped;
            }
        }
        let Some(controller) = &mut data.controller else { return };
        controller.enabled = !taken.is_brain_off;
        let ends_at = |left| self.clock.tick.saturating_add(self.ticks_here(left, taken));
        controller.brain.set_cooldowns(taken.cooldowns.iter().map(|&(timer, left)| (timer, ends_at(left))).collect());

        let blackboard = &mut controller.brain.blackboard;
        let view = Arc::make_mut(&mut self.view);
        let unset = taken.unset_keys.iter().map(|name| (name, None));
        for (name, value) in unset.chain(taken.keys.iter().map(|(name, value)| (name, Some(value)))) {
            let key = view.names.key(name);
            // Any other value would count as a write, and replace the squad's own.
            let is_of_squad = data.body.squad.is_some() && self.logic.squad_keys.contains(&key);
            if is_of_squad || key == Key::SELF || (key == Key::HOME && taken.level != self.level) {
                continue;
            }
            match value {
                Some(Value::Entity(_)) => _ = blackboard.set(key, data.body.id),
                Some(value) if view.check_key_type(name, value).is_ok() => {
                    blackboard.set(key, view.names.typed_for(key, value.clone()));
                }
                Some(_) => {}
                None => _ = blackboard.remove(key),
            }
        }
        if blackboard.has(Key::HAS_TARGET) {
            // What it sensed was in the other world.
            let senses = data.body.senses.get_or_insert_default();
            senses.write_keys(blackboard, self.clock);
            // With these, perception also clears the keys for noises and for what was noticed.
            senses.awareness.sense_records.get_or_insert_default();
        }
    }

    fn restore_script(&mut self, data: &mut EntityData, taken: TakenAgent) {
        let id = data.body.id;
        let Some(script) = &mut data.body.script else { return };
        for (name, mut field) in taken.fields {
            // As in a reload, a field whose initial value was edited starts again.
            if script.initial.contains_key(&name) && script.initial.get(&name) == taken.initial_fields.get(&name) {
                replace_entities(&mut field, taken.id, id);
                script.fields.insert(name, field);
            }
        }
        if taken.has_started {
            // From the outbox, this event would run `on_start` again, which may undo what the agent has brought.
            data.body.outbox.retain(|event| *event != EventKind::Spawned);
            self.events.push(Event::new(self.clock.tick, id, EventKind::Spawned));
        }
    }
}

fn unplaced(entity: Entity) -> Entity {
    let mut unplaced = Entity { position: Vec3::ZERO, yaw: 0.0, scatter: 0.0, ..entity };
    // A prefab must not scatter it either.
    unplaced.resets.insert("scatter".to_owned());
    unplaced
}

/// The agent's own id becomes its new one. Every other entity was left behind.
fn replace_entities(field: &mut Field, old_id: Option<EntityId>, new_id: EntityId) {
    match field {
        Field::Value(Value::Entity(entity)) if Some(*entity) == old_id => *entity = new_id,
        Field::Value(Value::Entity(_)) => *field = Field::Nothing,
        Field::List(items) => items.iter_mut().for_each(|item| replace_entities(item, old_id, new_id)),
        Field::Map(items) => items.values_mut().for_each(|item| replace_entities(item, old_id, new_id)),
        Field::Nothing | Field::Number(_) | Field::Value(_) => {}
    }
}
