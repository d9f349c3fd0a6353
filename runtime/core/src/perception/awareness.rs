//! The memory of what was sensed.

use glam::Vec3;
use prowl_base::math::{Pose, rough_yaw_of, wrap_angle};
use serde::{Deserialize, Serialize};

use super::{Attention, HeardNoise, Noticed, SenseRecords};
use crate::logic::{Blackboard, Clock, EntityId, Key, Sense, Target};

/// An entity that the agent has glimpsed, but that is not yet a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suspicion {
    /// The suspected entity.
    pub entity: EntityId,
    /// Where it was last glimpsed.
    pub position: Vec3,
    /// From 0 to 1. At 1, the entity becomes a target.
    pub level: f32,
}

/// The targets that one agent senses or remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[doc(alias = "PerceptionMemory")]
pub struct Awareness {
    /// Sorted by entity id.
    pub(crate) targets: Vec<Target>,
    pub(crate) suspicions: Vec<Suspicion>,
    /// The target that a utility behavior picked. It has the highest priority.
    pub(crate) chosen: Option<EntityId>,
    /// The target that aggro picked. It overrides the default choice.
    pub(crate) preferred: Option<EntityId>,
    #[serde(default)]
    pub(crate) attention: Attention,
    #[doc(hidden)]
    #[serde(default)]
    pub sense_records: Option<Box<SenseRecords>>,
}

impl Awareness {
    /// All targets that the agent senses or remembers.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// The target for this entity, if the agent knows of it.
    pub fn of(&self, entity: EntityId) -> Option<&Target> {
        self.targets.iter().find(|target| target.entity == entity)
    }

    /// The entities that the agent has glimpsed but not yet noticed.
    pub fn suspicions(&self) -> &[Suspicion] {
        &self.suspicions
    }

    /// The last noise that the agent heard, for as long as that lingers.
    pub fn last_noise(&self) -> Option<&HeardNoise> {
        self.sense_records.as_ref()?.heard.as_ref()
    }

    /// The things that the agent has noticed and that are still out of place, oldest first.
    pub fn noticed(&self) -> &[Noticed] {
        self.sense_records.as_ref().map_or(&[], |sense_records| &sense_records.noticed)
    }

    /// How aware the agent is of an entity: from 0 if unknown to 1 for a target.
    pub fn level_of(&self, entity: EntityId) -> f32 {
        let suspicion = self.suspicions.iter().find(|suspicion| suspicion.entity == entity);
        self.of(entity).map_or(suspicion.map_or(0.0, |suspicion| suspicion.level), |_| 1.0)
    }

    /// The strongest suspicion.
    pub fn suspect(&self) -> Option<&Suspicion> {
        self.suspicions.iter().max_by(|a, b| a.level.total_cmp(&b.level))
    }

    /// The target that a behavior or aggro picked, or else the nearest visible one, or else the most recently sensed.
    /// It changes for a nearer one only after that has been clearly nearer for a moment.
    pub fn current(&self) -> Option<&Target> {
        let usual = || self.attention.current(&self.targets);
        [self.chosen, self.preferred].into_iter().find_map(|picked| self.of(picked?)).or_else(usual)
    }

    /// Records one sight check. `seen_at` is `None` if the entity was not seen. Returns true if it became a target.
    pub fn observe(&mut self, entity: EntityId, seen_at: Option<Vec3>, clock: Clock) -> bool {
        match (self.targets.binary_search_by_key(&entity, |target| target.entity), seen_at) {
            (Ok(known), Some(position)) => self.targets[known] = Target::seen(entity, position, clock.tick),
            (Ok(known), None) => self.targets[known].visible = false,
            (Err(place), Some(position)) => {
                self.add(place, Target::seen(entity, position, clock.tick));
                return true;
            }
            (Err(_), None) => {}
        }
        false
    }

    /// Raises the suspicion of an entity that is in view. Returns true if it became a target.
    pub fn glimpse(&mut self, entity: EntityId, position: Vec3, gain: f32, clock: Clock) -> bool {
        let level = self.level_of(entity) + gain;
        if level >= 1.0 {
            return self.observe(entity, Some(position), clock);
        }
        self.suspicions.retain(|suspicion| suspicion.entity != entity);
        if level > 0.0 {
            self.suspicions.push(Suspicion { entity, position, level });
        }
        false
    }

    /// Lowers the suspicion of an entity that is not in view.
    pub fn calm(&mut self, entity: EntityId, loss: f32) {
        self.suspicions.retain_mut(|suspicion| {
            suspicion.level -= if suspicion.entity == entity { loss } else { 0.0 };
            suspicion.level > 0.0
        });
    }

    /// Records an entity's position from a sense other than sight. Returns true if it became a target.
    pub fn sense(&mut self, entity: EntityId, position: Vec3, sense: Sense, tick: u64) -> bool {
        let sensed = Target { visible: false, sense, ..Target::seen(entity, position, tick) };
        match self.targets.binary_search_by_key(&entity, |target| target.entity) {
            Ok(known) if self.targets[known].visible || self.targets[known].sensed_at > tick => {}
            Ok(known) => self.targets[known] = sensed,
            Err(place) => {
                self.add(place, sensed);
                return true;
            }
        }
        false
    }

    fn add(&mut self, place: usize, target: Target) {
        self.suspicions.retain(|suspicion| suspicion.entity != target.entity);
        // Most agents know of one target, and a vector would make room for four.
        if self.targets.capacity() == 0 {
            self.targets.reserve_exact(1);
        }
        self.targets.insert(place, target);
    }

    /// Clears the visibility and the suspicion of entities that the agent no longer looks for.
    pub(crate) fn stop_looking_for_others(&mut self, is_wanted: impl Fn(EntityId) -> bool) {
        self.suspicions.retain(|suspicion| is_wanted(suspicion.entity));
        for target in &mut self.targets {
            target.visible = target.visible && is_wanted(target.entity);
        }
    }

    /// Updates each target's confidence, distance and angle. Forgets a target `memory` seconds after it was last
    /// sensed, and calls `lost` for it.
    pub fn update(&mut self, pose: &Pose, memory: f32, clock: Clock, mut lost: impl FnMut(EntityId)) {
        self.targets.retain_mut(|target| {
            if !target.visible && clock.has_passed(memory, target.sensed_at) {
                lost(target.entity);
                return false;
            }
            target.confidence = if target.visible { 1.0 } else { 1.0 - clock.seconds_since(target.sensed_at) / memory };
            target.distance = pose.position.distance(target.position);
            target.angle =
                wrap_angle(rough_yaw_of(target.position - pose.position, pose.yaw) - pose.yaw).abs().to_degrees();
            true
        });
        self.attention.update(&self.targets, clock);
    }

    /// Every entity that is named here. One may come several times.
    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityId> {
        let suspects = self.suspicions.iter().map(|suspicion| suspicion.entity);
        let others = self.sense_records.iter().flat_map(|sense_records| sense_records.entities());
        let targets = self.targets.iter().map(|target| target.entity);
        targets.chain(suspects).chain(self.chosen).chain(self.preferred).chain(others)
    }

    /// Forgets an entity at once. Returns true if it was a target.
    pub fn forget(&mut self, entity: EntityId) -> bool {
        self.chosen.take_if(|chosen| *chosen == entity);
        self.preferred.take_if(|preferred| *preferred == entity);
        if let Some(sense_records) = &mut self.sense_records {
            sense_records.forget(entity);
        }
        self.suspicions.retain(|suspicion| suspicion.entity != entity);
        self.targets.extract_if(.., |target| target.entity == entity).count() > 0
    }

    pub(crate) fn choose(&mut self, target: Option<EntityId>) {
        self.chosen = target;
    }

    /// Writes the keys that describe the current target.
    pub fn write_keys(&self, blackboard: &mut Blackboard, clock: Clock) {
        let target = self.current();
        blackboard.put(Key::TARGET, target.map(|target| target.entity));
        blackboard.put(Key::TARGET_POSITION, target.map(|target| target.position));
        blackboard.set(Key::HAS_TARGET, target.is_some());
        blackboard.set(Key::TARGET_VISIBLE, target.is_some_and(|target| target.visible));
        blackboard.set(Key::TARGET_CONFIDENCE, target.map_or(0.0, |target| target.confidence));
        let suspicion = || self.suspect().map_or(0.0, |suspicion| suspicion.level);
        blackboard.set(Key::TARGET_AWARENESS, target.map_or_else(suspicion, |_| 1.0));
        // With no target these are huge, so that "nearer than" and "fresher than" are false.
        blackboard.set(Key::TARGET_DISTANCE, target.map_or(f32::MAX, |target| target.distance));
        let age = |target: &Target| if target.visible { 0.0 } else { clock.seconds_since(target.sensed_at) };
        blackboard.set(Key::TARGET_AGE, target.map_or(f32::MAX, age));
    }
}
