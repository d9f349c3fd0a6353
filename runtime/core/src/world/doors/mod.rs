//! Opens and shuts doors.

use super::World;
use super::apply::Sender;
use crate::logic::EntityId;
use crate::places::DoorOrder;
use crate::sim::Warning;

impl World {
    pub(super) fn order_door(&mut self, _: &str, _: DoorOrder, _: Sender) -> Result<(), Warning> {
        Ok(())
    }

    pub(super) fn use_door(&mut self, _: EntityId) {}
}
