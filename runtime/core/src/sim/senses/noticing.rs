//! Notices things that are out of place: a body, or a door that stands open and should not.

use glam::Vec3;

use super::{Perceiver, Senses, SightRay};
use crate::perception::{Awareness, Look, Noticed, NoticedThing, Sight};
use crate::sim::doors::DoorState;
use crate::sim::{EventKind, Tag};

/// An open door is not out of place while the agent that opened it is within this many meters, and is no target.
const IN_USE: f32 = 2.5;

impl Perceiver<'_> {
    /// One look notices at most one thing, so that the keys show each.
    #[inline]
    pub(super) fn notice_things(
        &self,
        sight: &Sight,
        target_tags: &[Tag],
        awareness: &mut Awareness,
        outbox: &mut Vec<EventKind>,
    ) {
        if let Some(sense_records) = &mut awareness.sense_records {
            sense_records.noticed.retain(|noticed| self.is_still_out_of_place(noticed, sight));
        }
        let is_new = |thing: &NoticedThing| awareness.noticed().iter().all(|noticed| noticed.thing != *thing);
        let found = self.first_entity(sight, is_new).or_else(|| self.first_door(sight, target_tags, is_new));
        let Some((thing, position)) = found else { return };
        outbox.push(match &thing {
            NoticedThing::Entity(entity) => EventKind::Noticed(*entity),
            NoticedThing::Door(name) => EventKind::NoticedDoor(name.clone()),
        });
        let noticed = Noticed { thing, position, tick: self.clock.tick };
        let sense_records = awareness.sense_records.get_or_insert_default();
        sense_records.noticed.push(noticed.clone());
        sense_records.fresh = Some(noticed);
    }

    /// A door that has been shut is noticed again when it is next found open.
    fn is_still_out_of_place(&self, noticed: &Noticed, sight: &Sight) -> bool {
        match &noticed.thing {
            NoticedThing::Entity(entity) => self.noticed_tags(sight).any(|tag| self.view.has_tag(*entity, tag)),
            NoticedThing::Door(name) => self.view.doors.named(name).is_some_and(DoorState::is_open),
        }
    }

    fn noticed_tags(&self, sight: &Sight) -> impl Iterator<Item = Tag> {
        sight.notices.iter().filter_map(|name| self.view.tags.find(name).map(Tag))
    }

    #[inline]
    fn first_entity(&self, sight: &Sight, is_new: impl Fn(&NoticedThing) -> bool) -> Option<(NoticedThing, Vec3)> {
        let near = |tag| self.view.with_tag_within(tag, self.feet.position, sight.longest_range());
        let mut others = sight.notices.iter().flat_map(|tag| near(tag)).filter(|other| other.id != self.id);
        let found = others.find(|it| is_new(&NoticedThing::Entity(it.id)) && self.sees_at_once(it, sight, false))?;
        Some((NoticedThing::Entity(found.id), found.pose.position))
    }

    #[inline]
    fn first_door(
        &self,
        sight: &Sight,
        target_tags: &[Tag],
        is_new: impl Fn(&NoticedThing) -> bool,
    ) -> Option<(NoticedThing, Vec3)> {
        if !sight.notices_doors || self.view.doors.is_empty() {
            return None;
        }
        self.view.doors.near(self.feet.position, sight.longest_range()).find_map(|state| {
            let door = state.definition();
            if !door.should_be_shut || !state.is_open() || state.opened_by() == Some(self.id) {
                return None;
            }
            let thing = NoticedThing::Door(state.name().clone());
            let look = Look { own_height_scale: self.height_scale, ..Look::between_standing(self.feet, door.position) };
            let is_clear = |[from, to]: [Vec3; 2]| {
                self.view.is_clear(&SightRay { from, to, layers: &sight.blocked_by, looker: self.id, target: None })
            };
            let is_in_use = || {
                let mut near = self.view.members_within(self.view.team(None), door.position, IN_USE);
                near.any(|it| Some(it.id) == state.opened_by() && !Senses::has_any_tag(target_tags, it.id, self.view))
            };
            let is_noticed = is_new(&thing)
                && sight.zone_of(&self.feet, door.position, false).is_some()
                && sight.lines(&look).any(is_clear)
                && !is_in_use();
            is_noticed.then_some((thing, door.position))
        })
    }
}
