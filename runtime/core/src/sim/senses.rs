//! Runs one agent's sight and hearing.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::math::{Pose, ground};
use prowl_nav::DEFAULT_SIGHT_LAYER;
use smallvec::SmallVec;

use super::body::Tags;
use super::{Agent, Body, EventKind, Tag, View};
use crate::logic::{Blackboard, Clock, EntityId, Key, Sense, Target, Value};
use crate::perception::{Awareness, DEFAULT_MEMORY, Hearing, Noise, Sight};
use crate::places::{BODY_HEIGHT, EYE_HEIGHT};
use crate::tactics::AlertMemory;

/// Seconds for which a target counts as in contact after it was heard, dealt damage, or was reported by the squad.
const CONTACT_SECONDS: f32 = 0.5;

/// Up to this many targets or noises, testing each is faster than building a grid.
pub(super) const MAX_WITHOUT_GRID: usize = 24;
/// In meters.
pub(super) const GRID_CELL_SIZE: f32 = 12.0;

pub(super) static DEFAULT_LAYERS: std::sync::LazyLock<[String; 1]> =
    std::sync::LazyLock::new(|| [DEFAULT_SIGHT_LAYER.to_owned()]);

/// An agent with neither sight nor hearing still learns of targets from damage and from its squad.
#[derive(Clone, Default)]
pub struct Senses {
    pub sight: Option<Arc<Sight>>,
    pub hearing: Option<Box<Hearing>>,
    pub target_tags: Tags,
    pub awareness: Awareness,
    pub last_noise: AlertMemory,
    /// The blackboard's revision when its keys last said that nothing is known.
    pub blank_at: Option<u64>,
}

/// The noises of one tick.
pub struct NoiseIndex {
    pub all: Vec<Noise>,
    /// The grid, and the longest reach of any noise. `None` if there are few noises.
    grid: Option<(Grid, f32)>,
}

impl NoiseIndex {
    pub fn of(all: Vec<Noise>) -> Self {
        if all.len() <= MAX_WITHOUT_GRID {
            return Self { all, grid: None };
        }
        let mut grid = Grid::default();
        grid.fill(all.iter().map(|noise| ground(noise.position)).zip(0..), all.len(), GRID_CELL_SIZE);
        let longest_reach = all.iter().map(|noise| noise.reach).fold(0.0, f32::max);
        Self { all, grid: Some((grid, longest_reach)) }
    }

    /// The noises within a range, and possibly others, in the order in which they were made.
    fn near(&self, position: Vec3, range: f32) -> impl Iterator<Item = &Noise> {
        let mut indices = SmallVec::<[u32; MAX_WITHOUT_GRID]>::new();
        match &self.grid {
            Some((grid, reach)) => {
                grid.for_each_within(ground(position), range.min(*reach), |index| indices.push(index))
            }
            None => indices.extend(0..self.all.len() as u32),
        }
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.all[index as usize])
    }
}

impl Senses {
    fn has_any_tag(tags: &[Tag], entity: EntityId, view: &View) -> bool {
        tags.iter().any(|&tag| view.has_tag(entity, tag))
    }

    /// One sight check, which counts as `dt` seconds of looking.
    pub fn look(&mut self, id: EntityId, feet: Pose, dt: f32, view: &View, clock: Clock, outbox: &mut Vec<EventKind>) {
        let Self { sight, target_tags, awareness, .. } = self;
        // The loop below skips a target that has lost its tag, so that target must not stay visible.
        awareness.stop_looking_for_others(|entity| sight.is_some() && Self::has_any_tag(target_tags, entity, view));
        let Some(sight) = sight else { return };
        for (index, &tag) in target_tags.iter().enumerate() {
            // Known targets and suspects are checked at any distance.
            let visible = awareness.targets().iter().filter(|target| target.visible).map(|target| target.entity);
            let known = visible.chain(awareness.suspicions().iter().map(|suspicion| suspicion.entity));
            let mut candidates: SmallVec<[EntityId; 64]> =
                known.filter(|&entity| Self::has_any_tag(&[tag], entity, view)).collect();
            if let Some(group) = view.tagged(tag) {
                group.for_each_near(&view.entities, feet.position, sight.range, |other| candidates.push(other.id));
            }
            candidates.sort_unstable();
            candidates.dedup();
            for other in candidates.iter().filter_map(|&other| view.entity(other)) {
                let was_checked = Self::has_any_tag(&target_tags[..index], other.id, view);
                if other.id == id || was_checked {
                    continue;
                }
                let known = awareness.of(other.id);
                let position = other.pose.position;
                let is_clear = |from, to| view.is_clear(from, to, &sight.blocked_by);
                let sees = sight.sees(&feet, position, known.is_some_and(|target| target.visible), is_clear);
                let gain = if sees && known.is_none() {
                    sight.notice_rate(&feet, position, other.visibility) * dt
                } else {
                    0.0
                };
                let is_noticed = if gain > 0.0 {
                    awareness.glimpse(other.id, position, gain, clock)
                } else if known.is_some() {
                    awareness.observe(other.id, sees.then_some(position), clock)
                } else {
                    awareness.calm(other.id, dt / sight.calm_time);
                    false
                };
                if is_noticed {
                    outbox.push(EventKind::TargetPerceived(other.id));
                }
            }
        }
    }

    pub fn listen(
        &mut self,
        id: EntityId,
        feet: Pose,
        noises: &NoiseIndex,
        view: &View,
        clock: Clock,
        outbox: &mut Vec<EventKind>,
    ) {
        self.last_noise.update(1.0 / clock.rate as f32);
        let Some(hearing) = &self.hearing else { return };
        let near = noises.near(feet.position, hearing.range);
        for noise in near.filter(|noise| noise.instigator != Some(id) && hearing.hears(feet.position, noise)) {
            self.last_noise.raise(noise.position, hearing.linger);
            outbox.push(EventKind::NoiseHeard(noise.clone()));
            if let Some(instigator) = noise.instigator
                && Self::has_any_tag(&self.target_tags, instigator, view)
            {
                let is_new_target = self.awareness.sense(instigator, noise.position, Sense::Hearing, clock.tick);
                if is_new_target {
                    outbox.push(EventKind::TargetPerceived(instigator));
                }
            }
        }
    }

    /// Seconds for which the agent remembers a target.
    pub fn memory(&self) -> f32 {
        self.sight
            .as_ref()
            .map(|sight| sight.memory)
            .or(self.hearing.as_ref().map(|it| it.memory))
            .unwrap_or(DEFAULT_MEMORY)
    }

    #[inline]
    fn is_blank(&self) -> bool {
        self.awareness.targets().is_empty()
            && self.awareness.suspicions().is_empty()
            && self.last_noise.point().is_none()
    }

    /// Whether nothing is sensed, and the keys already say so.
    #[inline]
    pub fn is_at_rest(&self, blackboard: &Blackboard) -> bool {
        self.is_blank() && self.blank_at == Some(blackboard.revision())
    }

    /// Skips the writes while nothing is sensed and the keys already say so, which is most of the time for most agents.
    pub fn keep_keys_written(&mut self, blackboard: &mut Blackboard, clock: Clock) {
        if !self.is_at_rest(blackboard) {
            self.write_keys(blackboard, clock);
            self.blank_at = self.is_blank().then_some(blackboard.revision());
        }
    }

    pub fn write_keys(&self, blackboard: &mut Blackboard, clock: Clock) {
        self.awareness.write_keys(blackboard, clock);
        if self.hearing.is_some() || blackboard.has(Key::HEARD_NOISE) {
            blackboard.set(Key::HEARD_NOISE, self.last_noise.point().is_some());
            blackboard.put(Key::NOISE_POSITION, self.last_noise.point());
        }
    }
}

/// Whether a target is in sight, or was sensed in another way within `dt` or [`CONTACT_SECONDS`].
pub(crate) fn is_in_contact(target: &Target, dt: f32, clock: Clock) -> bool {
    target.visible || (target.sense != Sense::Sight && !clock.has_passed(dt.max(CONTACT_SECONDS), target.sensed_at))
}

impl Body {
    /// Whether nothing that blocks the entity's sight is between two points.
    pub fn is_clear(&self, view: &View, from: Vec3, to: Vec3) -> bool {
        let sight = self.senses.as_ref().and_then(|senses| senses.sight.as_ref());
        view.is_clear(from, to, sight.map_or(&DEFAULT_LAYERS[..], |sight| &sight.blocked_by))
    }

    /// Whether nothing blocks the line from the entity's eyes to a character whose feet are at this position.
    pub fn has_line_of_sight(&self, view: &View, feet: Vec3) -> bool {
        let sight = self.senses.as_ref().and_then(|senses| senses.sight.as_ref());
        let (eye, target) = sight.map_or((EYE_HEIGHT, BODY_HEIGHT), |sight| (sight.eye_height, sight.target_height));
        self.is_clear(view, self.feet().position + Vec3::Y * eye, feet + Vec3::Y * target)
    }

    /// The position in a value, or of the entity in it. For a target that is out of sight, it is the last known position.
    pub fn known_position(&self, view: &View, value: &Value) -> Option<Vec3> {
        let hidden = self.targets().iter().find(|target| !target.visible && *value == Value::Entity(target.entity));
        hidden.map(|target| target.position).or_else(|| view.position_of(value))
    }
}

/// The agent's senses.
impl Agent<'_> {
    /// The targets that the agent senses or remembers, in the order of their ids.
    pub fn targets(&self) -> &[Target] {
        self.body.targets()
    }

    /// The agent's targets and suspicions, and its current target.
    pub fn awareness(&self) -> Option<&Awareness> {
        Some(&self.body.senses.as_ref()?.awareness)
    }

    /// Whether nothing blocks the line from the agent's eyes to a character whose feet are at this position. The range
    /// and the cone of the agent's sight are ignored.
    pub fn has_line_of_sight(&self, feet: Vec3) -> bool {
        self.body.has_line_of_sight(self.view, feet)
    }

    /// Whether nothing that blocks the agent's sight is between two points. It uses the game's raycast, if there is one.
    pub fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.body.is_clear(self.view, from, to)
    }
}
