//! What an agent's squad has not told it yet, and why a search or a meeting fails.

use prowl_core::logic::EntityId;
use prowl_core::world::EntityRef;

/// Why the agent has not learned of an entity that another member of its squad has seen.
pub(crate) fn of_unreported(_: EntityRef, _: EntityId) -> Option<String> {
    None
}
