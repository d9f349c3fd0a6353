//! Opens and shuts doors.

mod keys;
mod traffic;
mod turning;

use std::sync::Arc;

use super::apply::Sender;
use super::{EntityRef, World};
use crate::logic::EntityId;
use crate::places::DoorOrder;
use crate::sim::doors::{DoorState, Doors, Swing};
use crate::sim::{RequestKind, Warning};
pub(super) use keys::stale_keys;

impl World {
    /// Every door, in the order of the level.
    pub fn doors(&self) -> impl ExactSizeIterator<Item = &DoorState> {
        self.view.doors.all().iter()
    }

    /// The door with this name.
    pub fn door(&self, name: &str) -> Option<&DoorState> {
        self.view.doors.named(name)
    }

    pub(super) fn order_door(&mut self, name: &str, order: DoorOrder, sender: Sender) -> Result<(), Warning> {
        self.follow_edited_doors();
        let number = self.view.doors.number_of(name)?;
        if matches!(order, DoorOrder::Open | DoorOrder::Shut) {
            self.stop_awaiting_game(number);
        }
        self.change_door(number, |swing| match order {
            DoorOrder::Open => swing.open(sender.agent()),
            DoorOrder::Shut => swing.shut(sender.agent()),
            DoorOrder::Lock => swing.is_locked = true,
            DoorOrder::Unlock => swing.is_locked = false,
        });
        Ok(())
    }

    pub(super) fn use_door(&mut self, id: EntityId) {
        self.follow_edited_doors();
        let Some(data) = self.store.get_mut(id) else { return };
        let Some(door) = data.body.nearest_door_in_reach(&self.view) else { return };
        let stays_open = door.swing.is_opening && !door.swing.must_shut;
        data.body.request(if stays_open { RequestKind::ShutDoor } else { RequestKind::OpenDoor }, door.name().clone());
    }

    /// Every change of a door goes through here, so that the navmeshes get it with their next update.
    fn change_door(&mut self, number: usize, change: impl FnOnce(&mut Swing)) {
        let door = Arc::make_mut(&mut self.view).doors.get_mut(number);
        change(&mut door.swing);
        self.nav_overrides.doors.set_status(number, door.status());
    }

    /// Takes the level's doors, if they have been edited. A door keeps its state unless the edit was to that state.
    pub(super) fn follow_edited_doors(&mut self) {
        if !std::mem::take(&mut self.nav_overrides.are_doors_edited) {
            return;
        }
        for number in 0..self.view.doors.all().len() {
            self.stop_awaiting_game(number);
        }
        let mut doors = self.doors_of_level();
        doors.carry_over(&self.view.doors, self.clock.tick);
        self.replace_doors(doors);
    }

    pub(crate) fn doors_of_level(&self) -> Doors {
        Doors::new(self.assets.level(&self.level).map_or(&[], |level| &level.doors))
    }

    pub(crate) fn replace_doors(&mut self, doors: Doors) {
        self.nav_overrides.are_doors_edited = false;
        self.nav_overrides.doors = doors.table();
        Arc::make_mut(&mut self.view).doors = doors;
        self.hand_out_all_keys();
    }
}

impl<'a> EntityRef<'a> {
    /// The door at which the entity waits, while that door opens.
    pub fn waiting_at_door(self) -> Option<&'a DoorState> {
        self.world.view.doors.all().get(self.nav()?.door_at_hand()?)
    }

    /// Whether the entity's team or one of its tags unlocks the door with this name.
    pub fn has_key_to(self, door: &str) -> bool {
        let view = &self.world.view;
        view.doors.named(door).is_some_and(|door| self.data.body.has_key_to(door, view))
    }
}
