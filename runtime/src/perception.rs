//! Sight, and the memory of what was seen.

use glam::Vec3;
use serde::Serialize;

use crate::logic::{Blackboard, Clock, Compiler, EntityId, Key, Target};
use crate::math::Pose;
use crate::nav::{AreaRule, DEFAULT_SIGHT_LAYER, Filter, NavSettings};
use crate::sparse::sparse_struct;

sparse_struct! {
    /// How an agent sees.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Sight {
        /// Entities with any of these tags are targets.
        pub target_tags: Vec<String> = vec!["player".to_owned()],
        /// Metres within which a target is noticed.
        pub range: f32 = 12.0,
        /// Metres out to which a target that is seen stays seen. Never less than the range.
        pub lose_range: f32 = 15.0,
        /// The full angle of the view cone, in degrees. 360 is all round.
        pub angle: f32 = 120.0,
        /// Metres from the agent's feet to its eyes.
        pub eye_height: f32 = 1.6,
        /// Metres from a target's feet to the point that must be in view.
        pub target_height: f32 = 1.2,
        /// The sight layers that it cannot see through.
        pub blocked_by: Vec<String> = vec![DEFAULT_SIGHT_LAYER.to_owned()],
        /// Seconds between checks.
        pub interval: f32 = 0.1,
        /// Seconds for which a target that is out of sight is remembered.
        pub memory: f32 = 4.0,
    }
}

impl Sight {
    /// Whether a target's feet are in range and in the cone, with a clear line from the eyes.
    pub fn sees(&self, pose: &Pose, target: Vec3, seen_before: bool, is_clear: impl Fn(Vec3, Vec3) -> bool) -> bool {
        let range = if seen_before { self.lose_range.max(self.range) } else { self.range };
        pose.position.distance_squared(target) <= range * range
            && (self.angle >= 360.0 || pose.degrees_to(target) <= self.angle / 2.0)
            && is_clear(pose.position + Vec3::Y * self.eye_height, target + Vec3::Y * self.target_height)
    }
}

/// Reports costs that make no sense.
pub(crate) fn check_filter(filter: &Filter, compiler: &mut Compiler) {
    compiler.in_field("filter", |compiler| {
        for (area, rule) in &filter.areas {
            if let AreaRule::Cost(cost) = rule
                && !AreaRule::COSTS.contains(cost)
            {
                let (least, most) = AreaRule::COSTS.into_inner();
                compiler.error(format!("The cost of `{area}` is {cost}, but must be from {least} to {most}."));
            }
        }
    });
}

/// Reports settings that make no sense, for an entity or an archetype.
pub(crate) fn check_body(movement: Option<&NavSettings>, sight: Option<&Sight>, compiler: &mut Compiler) {
    if let Some(movement) = movement {
        compiler.in_field("movement", |compiler| {
            compiler.require("speed", movement.speed, 0.0..=1000.0);
            compiler.require("acceleration", movement.acceleration, 0.01..=1e6);
            compiler.require("turn_speed", movement.turn_speed, 0.0..=1e6);
            compiler.require("stopping_distance", movement.stopping_distance, 0.0..=1000.0);
            compiler.require("radius", movement.radius, 0.0..=1000.0);
            compiler.require("capsule_height", movement.height(), 0.01..=1000.0);
            compiler.require("feet_offset", movement.feet_offset.unwrap_or(0.0), -1000.0..=1000.0);
            compiler.require("avoidance_weight", movement.avoidance_weight, 0.01..=1000.0);
            check_filter(&movement.filter, compiler);
            compiler.require("repath_interval", movement.repath_interval, 0.0..=1000.0);
        });
    }
    if let Some(sight) = sight {
        compiler.in_field("sight", |compiler| {
            compiler.require("range", sight.range, 0.0..=1e6);
            compiler.require("lose_range", sight.lose_range, 0.0..=1e6);
            compiler.require("angle", sight.angle, 0.0..=360.0);
            compiler.require("eye_height", sight.eye_height, 0.0..=1000.0);
            compiler.require("target_height", sight.target_height, 0.0..=1000.0);
            compiler.require("interval", sight.interval, 0.0..=1000.0);
            compiler.require("memory", sight.memory, 0.0..=1e6);
        });
    }
}

/// The targets that one agent senses or remembers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Awareness {
    /// In the order of their ids.
    targets: Vec<Target>,
    /// Picked by a utility behaviour, over the usual choice.
    chosen: Option<EntityId>,
}

impl Awareness {
    /// Everyone who is sensed or remembered.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// What is known of one entity.
    pub fn of(&self, entity: EntityId) -> Option<&Target> {
        self.targets.iter().find(|target| target.entity == entity)
    }

    /// The nearest visible target, or else the most recently sensed.
    pub fn current(&self) -> Option<&Target> {
        let usual = || {
            self.targets.iter().min_by(|a, b| {
                let recency = (b.visible, b.sensed_at).cmp(&(a.visible, a.sensed_at));
                recency.then(a.distance.total_cmp(&b.distance))
            })
        };
        self.chosen.and_then(|entity| self.of(entity)).or_else(usual)
    }

    /// Records one sight check of one entity: where it was seen, if it was. True if it has just become a target.
    pub fn observe(&mut self, entity: EntityId, seen_at: Option<Vec3>, clock: Clock) -> bool {
        match (self.targets.binary_search_by_key(&entity, |target| target.entity), seen_at) {
            (Ok(known), Some(position)) => self.targets[known] = Target::seen(entity, position, clock.tick),
            (Ok(known), None) => self.targets[known].visible = false,
            (Err(place), Some(position)) => {
                self.targets.insert(place, Target::seen(entity, position, clock.tick));
                return true;
            }
            (Err(_), None) => {}
        }
        false
    }

    /// Ages what is remembered, and calls `lost` for each target that is forgotten.
    pub fn update(&mut self, pose: &Pose, memory: f32, clock: Clock, mut lost: impl FnMut(EntityId)) {
        self.targets.retain_mut(|target| {
            if !target.visible && clock.has_passed(memory, target.sensed_at) {
                lost(target.entity);
                return false;
            }
            target.confidence = if target.visible { 1.0 } else { 1.0 - clock.seconds_since(target.sensed_at) / memory };
            (target.distance, target.angle) =
                (pose.position.distance(target.position), pose.degrees_to(target.position));
            true
        });
    }

    /// Drops an entity at once. True if it was a target.
    pub fn forget(&mut self, entity: EntityId) -> bool {
        self.chosen.take_if(|chosen| *chosen == entity);
        self.targets.extract_if(.., |target| target.entity == entity).count() > 0
    }

    pub(crate) fn choose(&mut self, target: Option<EntityId>) {
        self.chosen = target;
    }

    /// Writes the keys that describe the current target.
    pub fn write_keys(&self, blackboard: &mut Blackboard, clock: Clock) {
        let target = self.current();
        match target {
            Some(target) => {
                _ = blackboard.set(Key::TARGET, target.entity) && blackboard.set(Key::TARGET_POSITION, target.position)
            }
            None => _ = (blackboard.remove(Key::TARGET), blackboard.remove(Key::TARGET_POSITION)),
        }
        blackboard.set(Key::HAS_TARGET, target.is_some());
        blackboard.set(Key::TARGET_VISIBLE, target.is_some_and(|target| target.visible));
        blackboard.set(Key::TARGET_CONFIDENCE, target.map_or(0.0, |target| target.confidence));
        // With no target these are huge, so that "nearer than" and "fresher than" are false.
        blackboard.set(Key::TARGET_DISTANCE, target.map_or(f32::MAX, |target| target.distance));
        let age = |target: &Target| if target.visible { 0.0 } else { clock.seconds_since(target.sensed_at) };
        blackboard.set(Key::TARGET_AGE, target.map_or(f32::MAX, age));
    }
}
