//! Changes an entity's sight and hearing, and turns them off and on.

use std::sync::Arc;

use super::{Agent, Body, EventKind, Tag};
use crate::logic::{EntityId, Interner};
use crate::perception::{Hearing, Sight};
use crate::tactics::AlertMemory;

impl Body {
    /// The settings of its sight, even while that is turned off.
    pub fn sight_settings(&self) -> Option<&Arc<Sight>> {
        self.senses.as_ref()?.sight.as_ref().or_else(|| self.cold.disabled_sight.as_ref())
    }

    /// The settings of its hearing, even while that is turned off.
    pub fn hearing_settings(&self) -> Option<&Hearing> {
        self.senses.as_ref()?.hearing.as_deref().or_else(|| self.cold.disabled_hearing.as_deref())
    }

    /// Whether its senses have all been turned off. It then learns nothing from its squad either.
    pub fn is_senseless(&self) -> bool {
        self.senses.as_ref().is_some_and(|senses| senses.sight.is_none() && senses.hearing.is_none())
            && (self.cold.disabled_sight.is_some() || self.cold.disabled_hearing.is_some())
    }

    /// Sight that is turned off stays off.
    pub fn set_sight_settings(&mut self, sight: Option<Arc<Sight>>) {
        if self.cold.disabled_sight.is_some() {
            self.cold.disabled_sight = sight;
        } else if sight.is_some() || self.senses.is_some() {
            self.senses.get_or_insert_default().sight = sight;
        }
    }

    /// Hearing that is turned off stays off.
    pub fn set_hearing_settings(&mut self, hearing: Option<Box<Hearing>>) {
        if self.cold.disabled_hearing.is_some() {
            self.cold.disabled_hearing = hearing;
        } else if hearing.is_some() || self.senses.is_some() {
            self.senses.get_or_insert_default().hearing = hearing;
        }
    }

    pub fn enable_sight(&mut self, is_on: bool) {
        let Some(senses) = &mut self.senses else { return };
        if is_on && self.cold.disabled_sight.is_some() {
            senses.sight = self.cold.disabled_sight.take();
        } else if !is_on && senses.sight.is_some() {
            self.cold.disabled_sight = senses.sight.take();
        }
    }

    pub fn enable_hearing(&mut self, is_on: bool) {
        let Some(senses) = &mut self.senses else { return };
        if is_on && self.cold.disabled_hearing.is_some() {
            senses.hearing = self.cold.disabled_hearing.take();
        } else if !is_on && senses.hearing.is_some() {
            self.cold.disabled_hearing = senses.hearing.take();
        }
    }

    /// Call this after the settings of a sense have changed.
    pub fn refresh_senses(&mut self, tags: &mut Interner) {
        let of_sight = self.sight_settings().map(|sight| &sight.target_tags);
        let names = of_sight.or(self.hearing_settings().map(|hearing| &hearing.target_tags));
        let target_tags = names.into_iter().flatten().map(|name| Tag(tags.number(name))).collect();
        if let Some(senses) = &mut self.senses {
            senses.target_tags = target_tags;
            senses.blank_at = None;
        }
    }

    /// Forgets every target, suspect and noise.
    pub fn forget_all_sensed(&mut self) {
        let Some(senses) = &mut self.senses else { return };
        let awareness = &mut senses.awareness;
        let suspects = awareness.suspicions().iter().map(|suspicion| suspicion.entity);
        for entity in Vec::from_iter(awareness.targets().iter().map(|target| target.entity).chain(suspects)) {
            if awareness.forget(entity) {
                self.outbox.push(EventKind::TargetLost(entity));
            }
        }
        if let Some(sense_records) = &mut awareness.sense_records {
            sense_records.heard = None;
            sense_records.fresh = None;
        }
        senses.last_noise = AlertMemory::default();
    }
}

/// The settings that inputs can change.
impl Agent<'_> {
    /// Whether an entity has a tag.
    pub fn has_tag(&self, entity: EntityId, tag: &str) -> bool {
        self.view.tags.find(tag).is_some_and(|tag| self.view.has_tag(entity, Tag(tag)))
    }

    /// The settings of the agent's sight, unless that is turned off.
    pub fn sight(&self) -> Option<&Sight> {
        self.body.sight()
    }

    /// The settings of the agent's hearing, unless that is turned off.
    pub fn hearing(&self) -> Option<&Hearing> {
        self.body.senses.as_ref()?.hearing.as_deref()
    }
}
