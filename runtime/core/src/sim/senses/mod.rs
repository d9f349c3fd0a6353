//! Runs one agent's sight and hearing.

mod footprints;
mod listening;
mod looking;
mod noticing;
mod openings;
mod sound;
mod surroundings;
mod volumes;

use std::sync::Arc;

pub use footprints::{NoiseCarry, NoiseSample, VisibleLevels, VisibleZone};
use glam::Vec3;
pub(crate) use listening::NoiseIndex;
use prowl_base::math::Pose;
use prowl_nav::{DEFAULT_SIGHT_LAYER, NavSettings};
pub use surroundings::{Blocked, Blocker, Medium, SightRay, SightTest, Surroundings};
pub(crate) use volumes::Volumes;

use super::body::Tags;
use super::{Agent, Body, Tag, View};
use crate::logic::{Blackboard, Clock, EntityId, Key, Sense, SenseKey, SenseKeys, Target, Value};
use crate::perception::{Awareness, DEFAULT_MEMORY, Hearing, Look, NoticedThing, SenseRecords, Sight};
use crate::places::{BODY_HEIGHT, EYE_HEIGHT};
use crate::tactics::AlertMemory;

/// How tall a crouching entity is, as a factor of its height.
pub const CROUCHED_HEIGHT_SCALE: f32 = 0.55;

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
#[doc(hidden)]
pub struct Senses {
    pub sight: Option<Arc<Sight>>,
    pub hearing: Option<Box<Hearing>>,
    pub target_tags: Tags,
    pub awareness: Awareness,
    pub last_noise: AlertMemory,
    /// The blackboard's revision when its keys last said that nothing is known.
    pub blank_at: Option<u64>,
}

/// The agent whose senses are running.
#[doc(hidden)]
pub struct Perceiver<'a> {
    pub id: EntityId,
    pub feet: Pose,
    /// The factor for the height of its eyes.
    pub height_scale: f32,
    pub view: &'a View,
    pub clock: Clock,
}

impl Senses {
    fn has_any_tag(tags: &[Tag], entity: EntityId, view: &View) -> bool {
        tags.iter().any(|&tag| view.has_tag(entity, tag))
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
            && self.awareness.sense_records.as_ref().is_none_or(|sense_records| sense_records.fresh.is_none())
    }

    /// Whether nothing is sensed, and the keys already say so.
    #[inline]
    pub fn is_at_rest(&self, blackboard: &Blackboard) -> bool {
        self.is_blank() && self.blank_at == Some(blackboard.revision())
    }

    /// Skips the writes while nothing is sensed and the keys already say so, which is most of the time for most agents.
    pub fn keep_keys_written(&mut self, blackboard: &mut Blackboard, view: &View, clock: Clock) {
        if !self.is_at_rest(blackboard) {
            self.write_keys(blackboard, clock);
            let memory = self.memory();
            if let Some(sense_records) = &mut self.awareness.sense_records {
                sense_records.fresh.take_if(|noticed| clock.has_passed(memory, noticed.tick));
                write_impressions(sense_records, &view.project_names.sense_keys, blackboard);
            }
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

fn write_impressions(SenseRecords { heard, fresh, .. }: &SenseRecords, keys: &SenseKeys, blackboard: &mut Blackboard) {
    let (heard, fresh) = (heard.as_ref(), fresh.as_ref());
    let (entity, door) = match fresh.map(|noticed| &noticed.thing) {
        Some(NoticedThing::Entity(entity)) => (Some(Value::Entity(*entity)), None),
        Some(NoticedThing::Door(name)) => (None, Some(Value::Text(name.clone()))),
        None => (None, None),
    };
    for (which, value) in [
        (SenseKey::NoiseKind, heard.and_then(|heard| heard.noise.kind.clone()).map(Value::Text)),
        (SenseKey::NoiseLoudness, heard.map(|heard| Value::Float(heard.loudness))),
        (SenseKey::NoiseMaker, heard.and_then(|heard| heard.noise.instigator).map(Value::Entity)),
        (SenseKey::NoticedPosition, fresh.map(|noticed| Value::Vec3(noticed.position))),
        (SenseKey::NoticedEntity, entity),
        (SenseKey::NoticedDoor, door),
    ] {
        if let Some(key) = keys.get(which) {
            blackboard.put(key, value);
        }
    }
}

/// Whether a target is in sight, or was sensed in another way within `dt` or [`CONTACT_SECONDS`].
pub(crate) fn is_in_contact(target: &Target, dt: f32, clock: Clock) -> bool {
    target.visible || (target.sense != Sense::Sight && !clock.has_passed(dt.max(CONTACT_SECONDS), target.sensed_at))
}

impl Body {
    /// The factor for the height of the entity's eyes.
    #[inline]
    pub fn eye_height_scale(&self) -> f32 {
        if self.is_crouching { CROUCHED_HEIGHT_SCALE } else { 1.0 }
    }

    /// How tall the entity is, as a factor of a standing person.
    pub fn height_scale(&self) -> f32 {
        let height = self.nav.as_ref().and_then(|nav| nav.settings.capsule_height);
        self.eye_height_scale() * height.map_or(1.0, |height| height / NavSettings::default().height())
    }

    pub(crate) fn sight(&self) -> Option<&Sight> {
        self.senses.as_ref()?.sight.as_deref()
    }

    fn is_clear_to(&self, view: &View, [from, to]: [Vec3; 2], target: Option<EntityId>) -> bool {
        let layers = self.sight().map_or(&DEFAULT_LAYERS[..], |sight| &sight.blocked_by);
        view.is_clear(&SightRay { from, to, layers, looker: self.id, target })
    }

    /// Whether nothing that blocks the entity's sight is between two points.
    pub fn is_clear(&self, view: &View, from: Vec3, to: Vec3) -> bool {
        self.is_clear_to(view, [from, to], None)
    }

    /// Whether nothing blocks the line from the entity's eyes to the chest of a standing character whose feet are at this
    /// position.
    pub fn has_line_of_sight(&self, view: &View, feet: Vec3) -> bool {
        self.has_line_to(view, &Look::between_standing(self.feet(), feet), None)
    }

    /// Works like [`has_line_of_sight`](Self::has_line_of_sight), for a position or for an entity as tall as it is now.
    pub fn has_line_of_sight_to(&self, view: &View, place: &Value) -> bool {
        match *place {
            Value::Vec3(feet) => self.has_line_of_sight(view, feet),
            Value::Entity(entity) => view.entity(entity).is_some_and(|other| {
                let standing = Look::between_standing(self.feet(), other.pose.position);
                self.has_line_to(view, &Look { target_height_scale: other.height_scale, ..standing }, Some(entity))
            }),
            _ => false,
        }
    }

    fn has_line_to(&self, view: &View, look: &Look, target: Option<EntityId>) -> bool {
        let (eye, chest) =
            self.sight().map_or((EYE_HEIGHT, BODY_HEIGHT), |sight| (sight.eye_height, sight.target_height));
        let eye = look.pose.position + Vec3::Y * (eye * self.eye_height_scale());
        self.is_clear_to(view, [eye, look.target + Vec3::Y * (chest * look.target_height_scale)], target)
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
