//! The doors of a running world, as agents see them.

mod state;

use std::sync::Arc;

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::hash::ByName;
use prowl_base::math::ground;
use smallvec::SmallVec;

use crate::logic::EntityId;
use crate::places::Door;
pub use state::DoorState;

/// A world's doors, in the order of its level.
#[derive(Clone, Default)]
pub struct Doors {
    list: Vec<DoorState>,
    index: Arc<Index>,
}

#[derive(Default)]
struct Index {
    by_name: ByName<usize>,
    /// The middle of each door.
    grid: Grid,
    /// No part of a door is farther than this from its middle, as seen from above.
    reach: f32,
}

impl Doors {
    /// The doors as a level begins. The checker reports those that are left out: invalid ones, and repeated names.
    pub fn new(definitions: &[Door]) -> Self {
        let (mut list, mut index) = (Vec::new(), Index::default());
        for door in definitions {
            if door.is_valid() && index.by_name.get(&door.name).is_none() {
                index.by_name.insert(door.name.as_str(), list.len());
                index.reach = index.reach.max(door.width / 2.0 + 0.05);
                list.push(DoorState::new(door));
            }
        }
        index.grid.fill(list.iter().map(|door| ground(door.definition.position)).zip(0..), list.len(), 6.0);
        Self { list, index: Arc::new(index) }
    }

    /// Whether the level has no doors.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Every door.
    pub fn all(&self) -> &[DoorState] {
        &self.list
    }

    /// The door with this name.
    pub fn named(&self, name: &str) -> Option<&DoorState> {
        Some(&self.list[*self.index.by_name.get(name)?])
    }

    /// The first door on a segment that is not open, and for which `accept` returns true.
    #[inline]
    pub fn shut_between(&self, from: Vec3, to: Vec3, accept: impl Fn(&Door) -> bool) -> Option<&DoorState> {
        self.first_between(from, to, |door| !door.is_open() && accept(&door.definition))
    }

    /// The first door whose doorway a segment passes through, and for which `accept` returns true.
    pub fn first_between(&self, from: Vec3, to: Vec3, accept: impl Fn(&DoorState) -> bool) -> Option<&DoorState> {
        if self.is_empty() {
            return None;
        }
        let (start, end, reach) = (ground(from), ground(to), self.index.reach);
        let corners = [start.min(end) - reach, start.max(end) + reach];
        let mut first: Option<(f32, u32)> = None;
        self.index.grid.visit_within_rectangle(
            start.midpoint(end),
            start.distance(end) / 2.0 + reach,
            corners,
            |number| {
                let door = &self.list[number as usize];
                if let Some(fraction) = door.crossing(from, to)
                    && first.is_none_or(|first| (fraction, number) < first)
                    && accept(door)
                {
                    first = Some((fraction, number));
                }
            },
        );
        first.map(|(_, number)| &self.list[number as usize])
    }

    /// The doors whose leaves are within `radius` of a point, in the order of the level.
    pub fn near(&self, point: Vec3, radius: f32) -> impl Iterator<Item = &DoorState> {
        self.numbers_near(point, radius).into_iter().map(|number| &self.list[number])
    }

    fn numbers_near(&self, point: Vec3, radius: f32) -> SmallVec<[usize; 8]> {
        let mut numbers = SmallVec::new();
        if !self.is_empty() {
            self.index.grid.for_each_within(ground(point), radius + self.index.reach, |number| {
                if self.list[number as usize].distance_to(point) <= radius {
                    numbers.push(number as usize);
                }
            });
            numbers.sort_unstable();
        }
        numbers
    }

    pub(crate) fn named_mut(&mut self, name: &str) -> Option<&mut DoorState> {
        Some(&mut self.list[*self.index.by_name.get(name)?])
    }

    /// Removes every reference to an entity that has left the world.
    pub(crate) fn forget(&mut self, entity: EntityId) {
        for door in self.list.iter_mut().filter(|door| door.opened_by == Some(entity)) {
            door.opened_by = None;
        }
    }
}
