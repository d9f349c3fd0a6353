//! Where a world keeps its entities.
//!
//! An id leads to a slot, and a slot to a row. What a phase reads of *every* entity is in small columns, indexed by row,
//! so it touches the entities themselves only if they have work. Rows are sorted by position now and then, so that an
//! agent finds its neighbors and its part of the navmesh in the CPU's cache. The order of rows never affects a result.

use prowl_base::memory::grow_gently;
use prowl_nav::{Crowd, Presence};

use super::columns::{Row, Schedule};
use super::departures::{DepartureLog, Departures, EntityFilter};
use super::entities::EntityData;
use crate::logic::{Clock, EntityId};
use crate::project::MAX_AGENTS;
use crate::sim::Motion;

/// A world with fewer entities fits in the CPU's cache in any order.
const FEWEST_TO_SORT: usize = 512;
const TICKS_BETWEEN_SORTS: u64 = 64;
/// Rows go through the level in bands that are this many meters wide.
const BAND_WIDTH: f32 = 32.0;

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub generation: u32,
    row: u32,
}

/// The slots of the entities that were changed outside the parallel phases. Each list has its own reader.
#[derive(Clone, Default)]
struct Changed {
    for_columns: Vec<u32>,
    for_view: Vec<u32>,
    for_outboxes: Vec<u32>,
}

impl Changed {
    fn add(&mut self, slot: u32) {
        for list in [&mut self.for_columns, &mut self.for_view, &mut self.for_outboxes] {
            if list.last() != Some(&slot) {
                list.push(slot);
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    slots: Vec<Slot>,
    /// The empty slots. The last is the next to be used.
    pub free: Vec<u32>,
    rows: Vec<Row>,
    /// What the view shows of each row from the end of this tick.
    motions: Vec<Motion>,
    /// What each row shows to the crowd in the next movement phase.
    presences: Vec<Presence>,
    changed: Changed,
    departure_log: DepartureLog,
    added_since_sort: usize,
}

/// All the rows, for a parallel phase.
pub(super) struct Columns<'a> {
    pub rows: &'a mut [Row],
    pub motions: &'a mut [Motion],
    pub presences: &'a mut [Presence],
    pub departures: Departures<'a>,
}

impl Store {
    pub fn new(clock: Clock) -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            rows: Vec::new(),
            motions: Vec::new(),
            presences: Vec::new(),
            changed: Changed::default(),
            departure_log: DepartureLog::new(clock),
            added_since_sort: 0,
        }
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn population(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub(super) fn departures(&self) -> Departures<'_> {
        Departures { slots: &self.slots, log: self.departure_log }
    }

    /// The id that an entity gets, if this many others are added before it and none leaves.
    pub fn future_id(&self, others: usize) -> EntityId {
        let reused = self.free.iter().rev().nth(others).copied();
        let index = reused.unwrap_or_else(|| (self.slots.len() + others - self.free.len()) as u32);
        EntityId { index, generation: self.slots.get(index as usize).map_or(0, |slot| slot.generation) }
    }

    /// Adds an entity that has the [next id](Self::future_id). Returns false if the world is full.
    pub fn insert(&mut self, data: EntityData) -> bool {
        if self.free.pop().is_none() {
            if self.slots.len() >= MAX_AGENTS {
                return false;
            }
            self.push_slot(0);
        }
        self.put(Box::new(data));
        true
    }

    /// Adds an empty slot that is not on the free list.
    pub fn push_slot(&mut self, generation: u32) {
        let index = self.slots.len() as u32;
        grow_gently(&mut self.rows);
        grow_gently(&mut self.motions);
        grow_gently(&mut self.presences);
        self.slots.push(Slot { generation, row: index });
        self.rows.push(Row::empty(index));
        self.motions.push(Motion::default());
        self.presences.push(Presence::ABSENT);
    }

    /// Puts an entity into the slot that its id names.
    pub fn put(&mut self, mut data: Box<EntityData>) {
        let slot = data.body.id.index;
        data.body.departures_seen = self.departure_log.count;
        self.rows[self.slots[slot as usize].row as usize].data = Some(data);
        self.changed.add(slot);
        self.added_since_sort += 1;
    }

    /// Takes an entity out, until [`put`](Self::put) returns it.
    pub fn take(&mut self, id: EntityId) -> Option<Box<EntityData>> {
        self.get_mut(id)?;
        self.rows[self.slots[id.index as usize].row as usize].data.take()
    }

    /// Other entities forget this one when they are next accessed, so its cost does not depend on their number.
    pub fn remove(&mut self, id: EntityId, clock: Clock) -> Option<Box<EntityData>> {
        let data = self.take(id)?;
        let slot = &mut self.slots[id.index as usize];
        slot.generation = id.generation.wrapping_add(1);
        self.rows[slot.row as usize] = Row::empty(id.index);
        self.presences[slot.row as usize] = Presence::ABSENT;
        self.free.push(id.index);
        self.departure_log.add(id, clock);
        Some(data)
    }

    /// Call this after a phase that has visited every entity.
    pub(super) fn note_departures_forgotten(&mut self) {
        self.departure_log.recent = EntityFilter::EMPTY;
    }

    #[inline]
    pub fn in_slot(&self, slot: u32) -> Option<&EntityData> {
        self.rows[self.slots.get(slot as usize)?.row as usize].data.as_deref()
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&EntityData> {
        self.in_slot(id.index).filter(|data| data.body.id == id)
    }

    /// The columns, the view and the events will all take account of the change.
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut EntityData> {
        self.get(id)?;
        self.changed.add(id.index);
        self.get_quietly(id)
    }

    /// For reading, and for changes that raise no event and that neither the columns nor the view show.
    pub fn get_quietly(&mut self, id: EntityId) -> Option<&mut EntityData> {
        let row = self.slots.get(id.index as usize)?.row;
        let Row { data, schedule } = &mut self.rows[row as usize];
        let data = data.as_deref_mut().filter(|data| data.body.id == id)?;
        schedule.references = EntityFilter::ALL;
        if data.body.departures_seen != self.departure_log.count {
            data.forget(Departures { slots: &self.slots, log: self.departure_log });
            self.changed.add(id.index);
        }
        Some(data)
    }

    /// Each slot's generation and entity.
    pub fn slots(&self) -> impl Iterator<Item = (u32, Option<&EntityData>)> {
        self.slots.iter().map(|slot| (slot.generation, self.rows[slot.row as usize].data.as_deref()))
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &EntityData> {
        self.slots().filter_map(|(_, data)| data)
    }

    pub fn ids(&self) -> Vec<EntityId> {
        self.iter().map(|data| data.body.id).collect()
    }

    #[inline]
    pub(super) fn motion_in_slot(&self, slot: usize) -> &Motion {
        &self.motions[self.slots[slot].row as usize]
    }

    /// Adds the slots whose outboxes may have been filled outside a parallel phase.
    pub(super) fn take_changes_for_outboxes(&mut self, slots: &mut Vec<u32>) {
        slots.append(&mut self.changed.for_outboxes);
    }

    /// Calls `publish` once for each entity that has changed, in the order of their ids.
    pub(super) fn take_changes_for_view(&mut self, mut publish: impl FnMut(&EntityData)) {
        self.changed.for_view.sort_unstable();
        self.changed.for_view.dedup();
        for data in self.changed.for_view.iter().filter_map(|&slot| self.in_slot(slot)) {
            publish(data);
        }
        self.changed.for_view.clear();
    }

    /// Brings the columns up to date.
    pub(super) fn columns(&mut self, clock: Clock) -> Columns<'_> {
        for slot in self.changed.for_columns.drain(..) {
            let row = self.slots[slot as usize].row as usize;
            let Row { data: Some(data), schedule } = &mut self.rows[row] else { continue };
            *schedule = Schedule::of(data, clock);
            self.motions[row] = Motion::of(&data.body);
            self.presences[row] = data.body.presence();
        }
        Columns {
            rows: &mut self.rows,
            motions: &mut self.motions,
            presences: &mut self.presences,
            departures: Departures { slots: &self.slots, log: self.departure_log },
        }
    }

    /// Shows all agents to the crowd. The movement phase must follow, since it writes each row's next presence.
    pub(super) fn gather(&mut self, crowd: &mut Crowd, clock: Clock) {
        self.columns(clock);
        let mut presences = std::mem::take(&mut self.presences);
        crowd.gather_presences(&mut presences, self, |store, slot| {
            let body = &mut store.rows[store.slots[slot as usize].row as usize].data.as_mut()?.body;
            Some((body.nav.as_mut()?, &body.pose))
        });
        self.presences = presences;
        self.presences.reserve_exact(self.rows.len().saturating_sub(self.presences.len()));
        self.presences.resize(self.rows.len(), Presence::ABSENT);

        let is_time = clock.tick.is_multiple_of(TICKS_BETWEEN_SORTS) || self.added_since_sort > self.rows.len() / 8;
        if is_time && self.rows.len() >= FEWEST_TO_SORT {
            self.sort_rows();
        }
        for &slot in &self.free {
            self.presences[self.slots[slot as usize].row as usize] = Presence::ABSENT;
        }
    }

    fn sort_rows(&mut self) {
        let key_of = |row: &Row| {
            let position = row.schedule.position;
            let band = ((position.z / BAND_WIDTH + 2048.0) as u32).min((1 << 12) - 1);
            let meters = ((position.x + 524_288.0) as u32).min((1 << 20) - 1);
            u64::from(band << 20 | meters)
        };
        let mut order = Vec::from_iter(self.rows.iter().zip(0..).map(|(row, index)| key_of(row) << 32 | index));
        order.sort_unstable();
        let old_rows = || order.iter().map(|&key| key as u32 as usize);
        self.motions = old_rows().map(|old| self.motions[old]).collect();
        self.rows = old_rows().map(|old| std::mem::replace(&mut self.rows[old], Row::empty(0))).collect();
        for (row, index) in self.rows.iter().zip(0..) {
            self.slots[row.schedule.slot as usize].row = index;
        }
        self.added_since_sort = 0;
    }
}
