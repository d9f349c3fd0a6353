//! Noises and hits, which wait for their phase of a tick.

use super::World;
use crate::logic::{EntityId, Sense, Value};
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
    pub fn forget(&mut self, entity: EntityId) {
        self.hits.retain(|hit| hit.victim != entity);
        let makers = self.made.iter_mut().chain(&mut self.heard).map(|noise| &mut noise.instigator);
        let attackers = self.hits.iter_mut().map(|hit| &mut hit.attacker);
        makers.chain(attackers).for_each(|who| _ = who.take_if(|who| *who == entity));
    }
}

impl World {
    /// The noises that sounded in the last step, whether or not anyone heard them.
    #[doc(hidden)]
    pub fn noises(&self) -> &[Noise] {
        &self.stimuli.heard
    }

    /// Lands every hit, and gives the noises.
    pub(super) fn deliver_stimuli(&mut self) -> Vec<Noise> {
        if !self.stimuli.hits.is_empty() {
            let settings = self.assets.settings();
            let rules = (self.view.names.find_key(&settings.damage_key), settings.pain_memory);
            std::mem::take(&mut self.stimuli.hits).into_iter().for_each(|hit| _ = self.land(hit, rules));
        }
        let mut noises = std::mem::take(&mut self.stimuli.made);
        noises
            .iter_mut()
            .for_each(|noise| _ = noise.instigator.take_if(|&mut maker| self.view.member(maker).is_none()));
        noises
    }

    fn land(
        &mut self,
        Hit { victim, attacker, amount }: Hit,
        (key, pain): (Option<crate::logic::Key>, f32),
    ) -> Option<()> {
        let data = Self::data_mut(&mut self.slots, victim)?;
        let (body, attacker) = (&mut data.body, attacker.and_then(|attacker| self.view.member(attacker)));
        body.outbox.push(EventKind::Damaged { attacker: attacker.map(|attacker| attacker.id), amount });
        if let Some(attacker) = attacker.filter(|attacker| attacker.id != victim) {
            let awareness = &mut body.senses.get_or_insert_default().awareness;
            if awareness.sense(attacker.id, attacker.pose.position, Sense::Damage, self.clock.tick) {
                body.outbox.push(EventKind::TargetPerceived(attacker.id));
            }
            body.tools().aggro.add(attacker.id, amount);
            body.tools().pain.record(attacker.id, pain);
        }
        let blackboard = &mut data.mind.as_mut()?.brain.blackboard;
        let left = match *blackboard.value(key?)? {
            Value::Float(health) => Value::Float((health - amount).max(0.0).min(health)),
            Value::Int(health) => Value::Int(health.saturating_sub(amount.round() as i64).max(0).min(health)),
            _ => return None,
        };
        blackboard.set(key?, left).then_some(())
    }
}
