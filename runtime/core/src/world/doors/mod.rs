//! Opens and shuts doors.

use std::sync::Arc;

use super::World;
use super::apply::Sender;
use crate::logic::EntityId;
use crate::places::DoorOrder;
use crate::sim::doors::DoorState;
use crate::sim::{Event, EventKind, Warning};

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
        let Some(door) = Arc::make_mut(&mut self.view).doors.named_mut(name) else { return Ok(()) };
        let event = match order {
            DoorOrder::Open if !door.is_open() => {
                door.openness = 1.0;
                door.opened_by = sender.agent();
                EventKind::DoorOpened(door.name().clone())
            }
            DoorOrder::Shut if door.is_open() => {
                door.openness = 0.0;
                EventKind::DoorClosed(door.name().clone())
            }
            DoorOrder::Lock | DoorOrder::Unlock => {
                door.is_locked = order == DoorOrder::Lock;
                return Ok(());
            }
            DoorOrder::Open | DoorOrder::Shut => return Ok(()),
        };
        self.events.push(Event::new(self.clock.tick, sender.agent().unwrap_or(EntityId::NONE), event));
        Ok(())
    }

    pub(super) fn use_door(&mut self, _: EntityId) {}
}
