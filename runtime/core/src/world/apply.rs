//! Applies inputs, from the game and from agents.

use std::sync::Arc;

use glam::Vec3;

use super::entities::EntityData;
use super::stimuli::Hit;
use super::{Input, InputError, World};
use crate::logic::{EntityId, Value};
use crate::sim::{Event, EventKind, GameData, Sim, Warning, WarningCode};
use crate::tactics::TensionPhase;

/// Who sent an input.
#[derive(Clone, Copy)]
pub(super) enum Sender {
    Game,
    /// A node or the script of this agent.
    Agent(EntityId),
}

impl Sender {
    pub fn agent(self) -> Option<EntityId> {
        match self {
            Self::Game => None,
            Self::Agent(id) => Some(id),
        }
    }
}

impl World {
    /// Applies the inputs that agents have sent, in the order of the agents' ids.
    pub(super) fn apply_agent_inputs(&mut self, lent: GameData) {
        if std::mem::take(&mut self.pending.commands) {
            let mut senders = std::mem::take(&mut self.rosters.with_commands);
            senders.sort_unstable();
            for sender in senders {
                self.apply_commands_of(sender, lent);
            }
            self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        }
    }

    pub(super) fn apply_commands_of(&mut self, id: EntityId, lent: GameData) {
        let Some(EntityData { body, .. }) = self.store.get_quietly(id) else { return };
        let sender = Sender::Agent(id);
        for input in std::mem::take(&mut body.commands) {
            match self.check_input(&input) {
                Ok(()) => self.apply_input(input, sender, lent),
                Err(error) => self.warn(sender, None, Warning::of_rejected_input(&error)),
            }
        }
    }

    /// Applies an input that has passed [`check_input`](Self::check_input), or raises a warning.
    pub(super) fn apply_input(&mut self, input: Input, sender: Sender, lent: GameData) {
        let entity = input.entity();
        if let Err(warning) = self.check_names(&input).and_then(|()| self.apply_unchecked(input, sender, lent)) {
            self.warn(sender, entity, warning);
        }
    }

    /// An agent raises each warning once. The game gets one for every input, so that a bad input leaves no mark on the
    /// world's state.
    pub(super) fn warn(&mut self, sender: Sender, about: Option<EntityId>, warning: Warning) {
        match sender {
            Sender::Agent(id) => {
                if let Some(data) = self.store.get_mut(id) {
                    data.body.warn_once(warning);
                }
            }
            Sender::Game => {
                let agent = about.filter(|&id| self.entity(id).is_some()).unwrap_or(EntityId::NONE);
                let kind = EventKind::UnsentWarning { code: warning.code, message: warning.message.into_owned() };
                self.events.push(Event::new(self.clock.tick, agent, kind));
            }
        }
    }

    fn apply_unchecked(&mut self, input: Input, sender: Sender, lent: GameData) -> Result<(), Warning> {
        match input {
            Input::Spawn(entity) => {
                self.spawn_new(*entity);
            }
            Input::SpawnBatch(batch) => {
                self.spawn_batch(sender, &batch, &[], None);
            }
            Input::PutAgent(agent, pose) => self.insert_taken(*agent, pose, lent),
            Input::SetFocus(id, focus) => {
                let focus = self.without_missing_entity(focus);
                if let Some(data) = self.store.get_mut(id) {
                    data.body.focus = focus;
                }
            }
            Input::Despawn(id) => self.despawn(id, lent),
            Input::Reload(assets) => {
                let before = self.assets.clone();
                self.apply_reload(assets, lent);
                self.follow_reload(&before)?;
            }
            Input::Order(id, order) => self.give_order(id, order)?,
            Input::SetKey(id, name, value) => self.write_key(id, &name, value),
            Input::SetTeam(id, team) => self.set_team(id, team),
            Input::SetTags(id, tags) => self.set_tags(id, &tags)?,
            Input::AddTag(id, tag) => self.set_tag(id, tag, true)?,
            Input::RemoveTag(id, tag) => self.set_tag(id, tag, false)?,
            Input::SetSpeed(id, _) | Input::SetStoppingDistance(id, _) | Input::SetFilter(id, _) => {
                self.change_movement(id, input);
            }
            Input::SetSight(id, _)
            | Input::SetHearing(id, _)
            | Input::ChangeSight(id, ..)
            | Input::ChangeHearing(id, ..)
            | Input::EnableSight(id, _)
            | Input::EnableHearing(id, _) => self.change_senses(id, input)?,
            Input::MakeNoise(noise) => self.stimuli.made.push(noise),
            Input::Damage { victim, attacker, amount } => {
                let attacker = attacker.or(sender.agent()).filter(|&attacker| attacker != EntityId::NONE);
                self.stimuli.hits.push(Hit { victim, attacker, amount });
            }
            Input::SetObstacle(name, volume) => {
                self.nav_overrides.edits.set_obstacle(&name, volume.map(|volume| (volume, true)));
            }
            Input::EnableObstacle(name, enabled) => self.nav_overrides.edits.enable_obstacle(&name, enabled),
            Input::EnableLink(name, enabled) => self.nav_overrides.edits.enable_link(&name, enabled),
            Input::SetArea(name, area) => self.nav_overrides.edits.set_area(&name, area),
            Input::SetLink(link) => self.nav_overrides.edits.set_link(&link.name.clone(), Some(*link), false),
            Input::RemoveLink(name) => {
                let is_in_level = self.nav_overrides.baked.has_link(&name);
                self.nav_overrides.edits.set_link(&name, None, is_in_level);
            }
            Input::OrderDoor(name, order) => self.order_door(&name, order, sender)?,
            Input::UseDoor(id) => self.use_door(id),
            Input::SetObstacleLayers(name, layers) => self.nav_overrides.edits.set_obstacle_layers(&name, layers),
            Input::SetRoute(id, route) => {
                if let Some(data) = self.store.get_mut(id) {
                    data.body.switch_route(&self.view, route.as_deref())?;
                }
            }
            Input::SetPathBudget(budget) => self.crowd.path_budget = budget as usize,
            Input::SetStage(stage) => self.set_stage(stage)?,
            Input::Bake { vertices, triangles } => self.bake_with(vertices, triangles)?,
            Input::SetGeometry(name, geometry) => self.set_geometry(name, geometry)?,
            Input::SetStreamingSource(id, is_source) if self.entity(id).is_some() => {
                self.tiles.sources.set(id, is_source)
            }
            Input::TileArrived { profile, position } => self.note_arrival(profile.as_deref(), position),
            Input::FreezeBrains(is_frozen) => self.think_settings.is_frozen = is_frozen,
            Input::SetLevelOfDetail(detail) => self.think_settings.detail = detail,
            Input::SetViewer(viewer) => self.think_settings.viewer = self.without_missing_entity(viewer),
            Input::ExpectAnswers(game_answers) => Arc::make_mut(&mut self.view).game_answers = game_answers,
            _ => self.apply_to_entity(input, lent),
        }
        Ok(())
    }

    /// The inputs that change nothing but their own entity.
    fn apply_to_entity(&mut self, input: Input, lent: GameData) {
        let Some(data) = input.entity().and_then(|id| self.store.get_mut(id)) else { return };
        let (library, clock) = (&*self.logic.library, self.clock);
        let body = &mut data.body;
        match (input, &mut body.nav, &mut data.controller) {
            (Input::Place(_, pose), ..) => {
                body.is_moved_by_game |= !body.is_agent && pose.position != body.pose.position;
                body.pose = pose;
            }
            (Input::SetVisibility(_, visibility), ..) => body.visibility = visibility,
            (Input::Crouch(_, is_crouching), ..) => body.is_crouching = is_crouching,
            (Input::RaiseAlert(_, point, seconds), ..) => body.tactics().alert.raise(point, seconds),
            (Input::ClearAlert(_), ..) => body.tactics().alert.clear(),
            (Input::Drive(_, Vec3::ZERO), ..) => body.driven = None,
            (Input::Drive(_, velocity), ..) => body.driven = Some(velocity),
            (Input::SetPace(_, factor), Some(nav), _) => nav.set_pace(factor.min(100.0)),
            (Input::SetMover(_, mover), Some(nav), _) => nav.mover = mover,
            (Input::HoldOnLink(_, is_held), Some(nav), _) => nav.hold_on_link(is_held),
            (Input::Message(to, name, value), ..) => {
                body.outbox.push(EventKind::Message { to, name: name.into(), value });
            }
            (Input::Answer(_, request, has_succeeded), ..) => {
                if let Some((_, answer)) = body.cold.awaited.iter_mut().find(|(awaited, _)| *awaited == request) {
                    answer.get_or_insert(has_succeeded);
                }
            }
            (Input::OrderSpawner(_, order), ..) => {
                if let Some(spawner) = body.spawner_mut() {
                    spawner.apply_order(order);
                }
            }
            (Input::SetThreat(_, threat), ..) => {
                if let Some(director) = body.director_mut() {
                    director.threat = threat;
                }
            }
            (Input::ResetTension(_), ..) => {
                let Some(director) = body.director_mut() else { return };
                let was_resting = director.tension.phase() == TensionPhase::Rest;
                director.tension.reset();
                if !was_resting {
                    body.outbox.push(EventKind::TensionChanged(TensionPhase::Rest));
                }
            }
            (Input::FireEvent(_, name), _, Some(controller)) if controller.enabled => {
                if let Some(event) = self.view.names.find_event(&name) {
                    controller.brain.fire_at(event, self.clock.tick);
                }
            }
            (Input::SetThinkInterval(_, seconds), _, Some(controller)) => controller.interval = clock.ticks_in(seconds),
            (Input::ForceState(_, name), _, Some(controller)) => controller.brain.force_state(&name),
            (Input::ForceBehavior(_, name), _, Some(controller)) => controller.brain.force_behavior(name.as_deref()),
            (Input::EnableBrain(_, enabled), _, Some(controller)) if controller.enabled != enabled => {
                controller.enabled = enabled;
                controller.is_new = true;
                data.run_brain(&self.view, lent, |brain, agent| brain.abort::<Sim>(library, agent, clock));
            }
            (Input::RestartBrain(_), _, Some(controller)) => {
                controller.is_new = true;
                data.run_brain(&self.view, lent, |brain, agent| brain.abort::<Sim>(library, agent, clock));
            }
            (Input::SetLogic(_, logic), _, Some(controller)) => {
                controller.is_swapped = true;
                controller.is_new = true;
                data.run_brain(&self.view, lent, |brain, agent| {
                    brain.set_logic::<Sim>(library, logic.as_ref(), agent, clock);
                });
            }
            _ => {}
        }
    }

    fn write_key(&mut self, id: EntityId, name: &str, value: Option<Value>) {
        let value = self.without_missing_entity(value);
        let Some(EntityData { controller: Some(controller), .. }) = self.store.get_mut(id) else { return };
        let blackboard = &mut controller.brain.blackboard;
        if let Some(value) = value {
            let key = Arc::make_mut(&mut self.view).names.key(name);
            blackboard.set(key, self.view.names.typed_for(key, value));
        } else if let Some(key) = self.view.names.find_key(name) {
            blackboard.remove(key);
        }
    }

    /// `None` in place of an entity that has left the world.
    fn without_missing_entity(&self, value: Option<Value>) -> Option<Value> {
        match value {
            Some(Value::Entity(entity)) if self.entity(entity).is_none() => None,
            other => other,
        }
    }
}

impl Warning {
    /// For an input from a node or a script, which cannot be given the error itself.
    pub(crate) fn of_rejected_input(error: &InputError) -> Self {
        match error {
            InputError::CannotSpawn(cause) => Self::new(WarningCode::CannotSpawn, format!("It cannot spawn. {cause}")),
            _ => Self::new(WarningCode::InvalidInput, format!("It sent an input that was rejected. {error}"))
                .about(error.code().number()),
        }
    }
}
