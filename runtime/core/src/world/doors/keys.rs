//! Keeps each nav agent's key ring in step with its team and its tags.

use std::sync::Arc;

use prowl_nav::{DoorTable, KeyRing};

use crate::logic::EntityId;
use crate::sim::doors::{key_of_tag, key_of_team};
use crate::sim::{Body, Tag, View};
use crate::world::World;

/// The ring that an entity should have, if it has another.
pub(in crate::world) fn stale_keys(body: &Body, view: &View, doors: &mut DoorTable) -> Option<(EntityId, KeyRing)> {
    let nav = body.nav.as_ref()?;
    let mut ring = KeyRing::EMPTY;
    if doors.has_keys() {
        let of_tags = body.tags.iter().map(|&Tag(tag)| key_of_tag(view.tags.name(tag)));
        ring = doors.key_ring(of_tags.chain([key_of_team(body.team)]));
    }
    (nav.keys != ring).then_some((body.id, ring))
}

impl World {
    pub(super) fn hand_out_all_keys(&mut self) {
        let stale =
            self.store.iter().filter_map(|data| stale_keys(&data.body, &self.view, &mut self.nav_overrides.doors));
        let stale = stale.collect();
        self.hand_out_keys(stale);
    }

    pub(in crate::world) fn hand_out_keys(&mut self, rings: Vec<(EntityId, KeyRing)>) {
        for (id, ring) in rings {
            if let Some(nav) = self.store.get_quietly(id).and_then(|data| data.body.nav.as_mut()) {
                nav.keys = ring;
            }
        }
        self.nav_overrides.apply_doors_to(&mut Arc::make_mut(&mut self.view).stage);
    }
}
