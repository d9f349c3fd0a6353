//! How entities forget those that have left the world, at a cost that does not depend on their number.
//!
//! Each entity has a filter of the others that it refers to. After a despawn, only the few whose filter matches look through
//! their brain and their senses.

use super::store::Slot;
use crate::logic::{Clock, EntityId};

/// A Bloom filter of entities: it holds all that were added, and may seem to hold others.
#[derive(Clone, Copy, Default)]
pub(super) struct EntityFilter(u32);

impl EntityFilter {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    #[inline]
    pub fn with(self, id: EntityId) -> Self {
        Self(self.0 | 1 << (id.index % u32::BITS))
    }
}

/// Tells which entities have left the world.
#[derive(Clone, Copy)]
pub(super) struct Departures<'a> {
    pub slots: &'a [Slot],
    pub log: DepartureLog,
}

#[derive(Clone, Copy)]
pub(super) struct DepartureLog {
    /// It wraps around.
    pub count: u32,
    /// When the last entity left.
    pub clock: Clock,
    /// Those that some entity may not have forgotten yet.
    pub recent: EntityFilter,
}

impl DepartureLog {
    pub fn new(clock: Clock) -> Self {
        Self { count: 0, clock, recent: EntityFilter::EMPTY }
    }

    pub fn add(&mut self, id: EntityId, clock: Clock) {
        *self = Self { count: self.count.wrapping_add(1), clock, recent: self.recent.with(id) };
    }
}

impl Departures<'_> {
    #[inline]
    pub fn include(self, id: EntityId) -> bool {
        self.slots.get(id.index as usize).is_some_and(|slot| id.generation < slot.generation)
    }

    /// Whether an entity with these references may have something to forget.
    #[inline]
    pub fn concern(self, references: EntityFilter) -> bool {
        references.0 & self.log.recent.0 != 0
    }

    /// Adds an entity to another's references. If it has left already, any despawn makes the other look for it.
    #[inline]
    pub fn add_reference(self, references: EntityFilter, id: EntityId) -> EntityFilter {
        if self.include(id) { EntityFilter::ALL } else { references.with(id) }
    }
}
