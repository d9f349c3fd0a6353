//! Runs one agent's sight.

use smallvec::SmallVec;

use super::{Perceiver, Senses, SightRay};
use crate::logic::EntityId;
use crate::perception::{Awareness, Look, Sight, SightZone};
use crate::sim::{EntitySnapshot, EventKind};

impl Senses {
    /// One sight check, which counts as `dt` seconds of looking.
    pub fn look(&mut self, looker: &Perceiver, dt: f32, outbox: &mut Vec<EventKind>) {
        let Self { sight, target_tags, awareness, .. } = self;
        let view = looker.view;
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
                let range = sight.longest_range();
                group.for_each_near(&view.entities, looker.feet.position, range, |other| candidates.push(other.id));
            }
            candidates.sort_unstable();
            candidates.dedup();
            for other in candidates.iter().filter_map(|&other| view.entity(other)) {
                let was_checked = Self::has_any_tag(&target_tags[..index], other.id, view);
                if other.id != looker.id && !was_checked && looker.look_at(other, sight, dt, awareness) {
                    outbox.push(EventKind::TargetPerceived(other.id));
                }
            }
        }
        looker.notice_things(sight, target_tags, awareness, outbox);
    }
}

impl Perceiver<'_> {
    /// Returns true if the entity has become a target.
    #[inline]
    fn look_at(&self, other: &EntitySnapshot, sight: &Sight, dt: f32, awareness: &mut Awareness) -> bool {
        let position = other.pose.position;
        let is_visible = awareness.of(other.id).map(|target| target.visible);
        if is_visible.is_some() || sight.notice_time <= 0.0 {
            let sees = self.sees_at_once(other, sight, is_visible == Some(true));
            if sees || is_visible.is_some() {
                return awareness.observe(other.id, sees.then_some(position), self.clock);
            }
        } else if sight.zone_of(&self.feet, position, false).is_some() {
            let shadow = self.view.shadow_at(position).map_or(1.0, |shadow| shadow.visibility);
            let share = sight.share_shown(&self.look_toward(other), |from, to| self.is_clear([from, to], other, sight));
            let gain = sight.notice_rate(&self.feet, position, other.visibility * shadow) * share * dt;
            if gain > 0.0 {
                return awareness.glimpse(other.id, position, gain, self.clock);
            }
        }
        awareness.calm(other.id, dt / sight.calm_time);
        false
    }

    /// Whether an entity is seen, where there is no meter to fill. A shadow cannot slow that down, so it shortens the
    /// range instead. It does not hide one who is being watched, unless it is wholly dark.
    #[inline]
    pub(super) fn sees_at_once(&self, other: &EntitySnapshot, sight: &Sight, is_watched: bool) -> bool {
        let position = other.pose.position;
        let Some(zone) = sight.zone_of(&self.feet, position, is_watched) else { return false };
        if zone != SightZone::Near
            && let Some(shadow) = self.view.shadow_at(position)
            && !(is_watched && shadow.visibility > 0.0)
            && !sight.is_near_enough_in_shadow(&self.feet, position, shadow.visibility)
        {
            return false;
        }
        sight.lines(&self.look_toward(other)).any(|line| self.is_clear(line, other, sight))
    }

    #[inline]
    fn look_toward(&self, other: &EntitySnapshot) -> Look {
        Look {
            pose: self.feet,
            target: other.pose.position,
            own_height_scale: self.height_scale,
            target_height_scale: other.height_scale,
        }
    }

    #[inline]
    fn is_clear(&self, [from, to]: [glam::Vec3; 2], other: &EntitySnapshot, sight: &Sight) -> bool {
        self.view.is_clear(&SightRay { from, to, layers: &sight.blocked_by, looker: self.id, target: Some(other.id) })
    }
}
