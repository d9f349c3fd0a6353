//! What each input does.

use std::sync::Arc;

use glam::Vec3;

use super::stimuli::Hit;
use super::{Input, World};
use crate::brains::{Brain, Library};
use crate::logic::{Clock, EntityId, Value};
use crate::sim::{Agent, EventKind, Sim};
use crate::tactics::TensionPhase;

impl World {
    pub(super) fn apply(&mut self, input: Input) -> Option<()> {
        let slots = &mut self.slots;
        match input {
            Input::Spawn(entity) => _ = self.spawn_new(*entity, &self.compiler()),
            Input::Despawn(id) => self.despawn(id),
            Input::Reload(assets) => self.take_in_edit(assets),
            Input::Place(id, pose) => Self::data_mut(slots, id)?.body.pose = pose,
            Input::Drive(id, velocity) => {
                Self::data_mut(slots, id)?.body.driven = (velocity != Vec3::ZERO).then_some(velocity);
            }
            Input::Order(id, order) => self.give_order(id, order)?,
            Input::SetPace(id, factor) => Self::data_mut(slots, id)?.body.nav.as_mut()?.set_pace(factor.min(100.0)),
            Input::SetMover(id, mover) => Self::data_mut(slots, id)?.body.nav.as_mut()?.mover = mover,
            Input::SetObstacle(name, volume) => {
                self.nav_overrides.set_obstacle(&name, volume.map(|volume| (volume, true)))
            }
            Input::EnableObstacle(name, enabled) => {
                self.nav_overrides.set_obstacle(&name, Some((self.nav_overrides.obstacles.get(&name)?.0, enabled)));
            }
            Input::EnableLink(name, enabled) => self.nav_overrides.switch_link(name, enabled),
            Input::SetPathBudget(budget) => self.crowd.path_budget = budget as usize,
            Input::SetStage(stage) => {
                self.nav_overrides.plain = stage.clone();
                self.nav_overrides.replace_stage(stage, None);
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
            Input::SetLogic(id, logic) => {
                Self::data_mut(slots, id)?.mind.as_mut()?.is_swapped = true;
                self.change_brain(id, |brain, library, agent, clock| {
                    _ = brain.set_logic::<Sim>(library, logic.as_ref(), agent, clock)
                })?
            }
            Input::ForceState(id, name) | Input::ForceBehavior(id, Some(name))
                if !Self::data_mut(slots, id)?.mind.as_ref()?.brain.can_force(&self.logic.library, &name) =>
            {
                self.warn_once(id, &format!("It has no state or behaviour named `{name}` to be forced into."));
            }
            Input::ForceState(id, name) => Self::data_mut(slots, id)?.mind.as_mut()?.brain.force_state(&name),
            Input::ForceBehavior(id, name) => {
                Self::data_mut(slots, id)?.mind.as_mut()?.brain.force_behavior(name.as_deref())
            }
            Input::Message(to, name, value) => {
                Self::data_mut(slots, to)?.body.outbox.push(EventKind::Message { to, name: name.into(), value })
            }
            Input::MakeNoise(noise) => self.stimuli.made.push(noise),
            Input::Damage { victim, attacker, amount } => self.stimuli.hits.push(Hit { victim, attacker, amount }),
            Input::SetVisibility(id, visibility) => Self::data_mut(slots, id)?.body.visibility = visibility,
            Input::OrderSpawner(id, order) => Self::data_mut(slots, id)?.body.spawner_mut()?.obey(order),
            Input::SetThreat(id, threat) => Self::data_mut(slots, id)?.body.director_mut()?.threat = threat,
            Input::ResetTension(id) => {
                let body = &mut Self::data_mut(slots, id)?.body;
                let tension = &mut body.director_mut()?.tension;
                let was_resting = tension.phase() == TensionPhase::Rest;
                tension.reset();
                body.outbox.extend((!was_resting).then_some(EventKind::TensionChanged(TensionPhase::Rest)));
            }
            Input::FreezeBrains(is_frozen) => self.think_settings.is_frozen = is_frozen,
            Input::SetLevelOfDetail(detail) => self.think_settings.detail = detail,
            Input::SetViewer(viewer) => {
                self.think_settings.viewer = Some(viewer).filter(|viewer| self.is_present(viewer)).flatten()
            }
            Input::ExpectAnswers(does) => Arc::make_mut(&mut self.view).game_answers = does,
            Input::Answer(id, request, went_well) => {
                Self::data_mut(slots, id)?
                    .body
                    .awaited
                    .iter_mut()
                    .find(|(awaited, _)| *awaited == request)?
                    .1
                    .get_or_insert(went_well);
            }
            Input::SetKey(id, name, value) => {
                let value = Some(value).filter(|value| self.is_present(value)).flatten();
                let blackboard = &mut Self::data_mut(&mut self.slots, id)?.mind.as_mut()?.brain.blackboard;
                match value {
                    Some(value) => {
                        let key = Arc::make_mut(&mut self.view).names.key(&name);
                        blackboard.set(key, self.view.names.typed_for(key, value));
                    }
                    None => _ = blackboard.remove(self.view.names.find_key(&name)?),
                }
            }
            Input::FireEvent(id, name) => {
                let mind = Self::data_mut(slots, id)?.mind.as_mut().filter(|mind| mind.enabled)?;
                mind.brain.fire(self.view.names.find_event(&name)?);
            }
            Input::EnableBrain(id, enabled) => {
                Self::data_mut(slots, id)?.mind.as_mut().filter(|mind| mind.enabled != enabled)?.enabled = enabled;
                self.apply(Input::RestartBrain(id));
            }
        }
        Some(())
    }

    /// False for an entity that has left the world.
    fn is_present(&self, value: &Option<Value>) -> bool {
        !matches!(value, &Some(Value::Entity(entity)) if self.entity(entity).is_none())
    }

    pub(super) fn warn_once(&mut self, id: EntityId, message: &str) {
        if let Some(data) = Self::data_mut(&mut self.slots, id) {
            Agent { body: &mut data.body, view: &self.view }.warn_once(message);
        }
    }

    /// The brain then thinks on the next tick, whatever its turn.
    fn change_brain(
        &mut self,
        id: EntityId,
        change: impl for<'a> FnOnce(&'a mut Brain, &Library<Sim>, Agent<'a>, Clock),
    ) -> Option<()> {
        let data = Self::data_mut(&mut self.slots, id)?;
        data.mind.as_mut()?.is_new = true;
        data.with_brain(&self.view, |brain, agent| change(brain, &self.logic.library, agent, self.clock));
        Some(())
    }
}
