//! The saved form of what an entity sees, hears and remembers.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::tactics::SavedAlert;
use crate::logic::{EntityId, Sense, Target};
use crate::perception::{Attention, Awareness, Hearing, SenseRecords, Sight, Suspicion};
use crate::sim::{Senses, Tag};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedSenses {
    sight: Option<Arc<Sight>>,
    hearing: Option<Box<Hearing>>,
    target_tags: Vec<u32>,
    targets: Vec<SavedTarget>,
    suspicions: Vec<SavedSuspicion>,
    chosen_target: Option<EntityId>,
    preferred_target: Option<EntityId>,
    last_noise: Option<SavedAlert>,
    attention: Attention,
    sense_records: Option<Box<SenseRecords>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedTarget {
    entity: EntityId,
    position: Vec3,
    visible: bool,
    sensed_at: u64,
    sense: Sense,
    distance: f32,
    angle: f32,
    confidence: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedSuspicion {
    entity: EntityId,
    position: Vec3,
    level: f32,
}

impl From<&Senses> for SavedSenses {
    fn from(Senses { sight, hearing, target_tags, awareness, last_noise, blank_at: _ }: &Senses) -> Self {
        let Awareness { targets, suspicions, chosen, preferred, attention, sense_records } = awareness;
        let targets = targets.iter().map(
            |&Target { entity, position, visible, sensed_at, sense, distance, angle, confidence }| SavedTarget {
                entity,
                position,
                visible,
                sensed_at,
                sense,
                distance,
                angle,
                confidence,
            },
        );
        let suspicions =
            suspicions.iter().map(|&Suspicion { entity, position, level }| SavedSuspicion { entity, position, level });
        Self {
            sight: sight.clone(),
            hearing: hearing.clone(),
            target_tags: target_tags.iter().map(|tag| tag.0).collect(),
            targets: targets.collect(),
            suspicions: suspicions.collect(),
            chosen_target: *chosen,
            preferred_target: *preferred,
            attention: *attention,
            sense_records: sense_records.clone(),
            last_noise: SavedAlert::of(last_noise),
        }
    }
}

impl From<SavedSenses> for Senses {
    fn from(saved: SavedSenses) -> Self {
        let targets = saved.targets.into_iter().map(
            |SavedTarget { entity, position, visible, sensed_at, sense, distance, angle, confidence }| Target {
                entity,
                position,
                visible,
                sensed_at,
                sense,
                distance,
                angle,
                confidence,
            },
        );
        let suspicions = saved.suspicions.into_iter().map(|SavedSuspicion { entity, position, level }| Suspicion {
            entity,
            position,
            level,
        });
        Self {
            sight: saved.sight,
            hearing: saved.hearing,
            target_tags: saved.target_tags.into_iter().map(Tag).collect(),
            awareness: Awareness {
                targets: targets.collect(),
                suspicions: suspicions.collect(),
                chosen: saved.chosen_target,
                preferred: saved.preferred_target,
                attention: saved.attention,
                sense_records: saved.sense_records,
            },
            last_noise: SavedAlert::load(saved.last_noise),
            blank_at: None,
        }
    }
}
