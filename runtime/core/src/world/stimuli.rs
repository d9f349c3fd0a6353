//! Noises and damage, which wait for their phase of a tick.

use super::World;
use crate::logic::{EntityId, Key, Sense, Value};
use crate::perception::Noise;
use crate::sim::EventKind;

#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub victim: EntityId,
    pub attacker: Option<EntityId>,
    pub amount: f32,
}

#[derive(Clone, Default)]
pub(crate) struct Stimuli {
    pub made: Vec<Noise>,
    pub hits: Vec<Hit>,
    /// The noises of the last step.
    pub heard: Vec<Noise>,
}

impl Stimuli {
    pub fn forget(&mut self, has_left: impl Fn(EntityId) -> bool) {
        self.hits.retain(|hit| !has_left(hit.victim));
        let instigators = self.made.iter_mut().chain(&mut self.heard).map(|noise| &mut noise.instigator);
        let attackers = self.hits.iter_mut().map(|hit| &mut hit.attacker);
        for source in instigators.chain(attackers) {
            if source.is_some_and(&has_left) {
                *source = None;
            }
        }
    }
}

impl World {
    /// The noises of the last step, whether or not any agent heard them.
    #[doc(hidden)]
    pub fn noises(&self) -> &[Noise] {
        &self.stimuli.heard
    }

    /// Applies all damage, and returns the noises of this tick.
    pub(super) fn deliver_stimuli(&mut self) -> Vec<Noise> {
        if !self.stimuli.hits.is_empty() {
            let settings = self.assets.settings();
            let damage_key = self.view.names.find_key(&settings.damage_key);
            let pain_memory = settings.pain_memory;
            for hit in std::mem::take(&mut self.stimuli.hits) {
                self.apply_hit(hit, damage_key, pain_memory);
            }
        }
        let mut noises = std::mem::take(&mut self.stimuli.made);
        for noise in &mut noises {
            if noise.instigator.is_some_and(|instigator| self.view.entity(instigator).is_none()) {
                noise.instigator = None;
            }
        }
        noises
    }

    fn apply_hit(&mut self, Hit { victim, attacker, amount }: Hit, damage_key: Option<Key>, pain_memory: f32) {
        let Some(data) = self.store.get_mut(victim) else { return };
        let body = &mut data.body;
        let attacker = attacker.and_then(|attacker| self.view.entity(attacker));
        body.outbox.push(EventKind::Damaged { attacker: attacker.map(|attacker| attacker.id), amount });
        if let Some(attacker) = attacker.filter(|attacker| attacker.id != victim) {
            let awareness = &mut body.senses.get_or_insert_default().awareness;
            if awareness.sense(attacker.id, attacker.pose.position, Sense::Damage, self.clock.tick) {
                body.outbox.push(EventKind::TargetPerceived(attacker.id));
            }
            body.tactics().aggro.add(attacker.id, amount);
            body.tactics().pain.record(attacker.id, pain_memory);
        }
        let (Some(controller), Some(key)) = (&mut data.controller, damage_key) else { return };
        let blackboard = &mut controller.brain.blackboard;
        let remaining = match blackboard.value(key) {
            Some(&Value::Float(health)) => Value::Float((health - amount).max(0.0).min(health)),
            Some(&Value::Int(health)) => Value::Int(health.saturating_sub(amount.round() as i64).max(0).min(health)),
            _ => return,
        };
        blackboard.set(key, remaining);
    }
}
