//! The doors of a running world, as agents see them.

mod hands;
mod state;
mod swing;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::hash::{self, ByName};
use prowl_base::math::ground;
use prowl_nav::{DoorKey, DoorTable, MAX_DOORS, NavDoor};
use smallvec::SmallVec;

use super::{Warning, WarningCode};
use crate::logic::{EntityId, did_you_mean};
use crate::places::Door;
pub use state::DoorState;
pub(crate) use swing::{AwaitedOpening, Closer, Swing};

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
        for door in definitions.iter().take(MAX_DOORS) {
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

    /// The nearest door within `radius` of a point for which `accept` returns true.
    pub fn nearest(&self, point: Vec3, radius: f32, accept: impl Fn(&DoorState) -> bool) -> Option<&DoorState> {
        self.near(point, radius)
            .filter(|door| accept(door))
            .min_by(|a, b| a.distance_to(point).total_cmp(&b.distance_to(point)))
    }

    /// A door's index in [`all`](Self::all), which is also its number in the navmeshes.
    pub(crate) fn number_of(&self, name: &str) -> Result<usize, Warning> {
        self.index.by_name.get(name).copied().ok_or_else(|| {
            let hint = did_you_mean(name, self.list.iter().map(|door| &*door.name)).unwrap_or_default();
            Warning::new(WarningCode::UnknownDoor, format!("There is no door `{name}`.{hint}")).about(name)
        })
    }

    pub(crate) fn get_mut(&mut self, number: usize) -> &mut DoorState {
        &mut self.list[number]
    }

    /// Removes every reference to an entity that has left the world.
    pub(crate) fn forget(&mut self, entity: EntityId) {
        for door in &mut self.list {
            door.swing.forget(entity);
        }
    }

    /// The doors as the navmeshes need them.
    pub(crate) fn table(&self) -> DoorTable {
        let doors = self.list.iter().map(DoorState::definition).map(|door| {
            let of_teams = door.key_teams.iter().map(|&team| key_of_team(team));
            let keys = of_teams.chain(door.key_tags.iter().map(|tag| key_of_tag(tag))).collect();
            let Door { position, yaw, width, height, cost, .. } = *door;
            NavDoor { position, yaw, width, height, cost, keys }
        });
        let mut table = DoorTable::new(doors.collect());
        for (number, door) in self.list.iter().enumerate() {
            table.set_status(number, door.status());
        }
        table
    }

    /// Gives each door the state of the one that had its name before an edit, but for the `open` and the `locked` that were edited.
    pub(crate) fn carry_over(&mut self, before: &Self, tick: u64) {
        for door in &mut self.list {
            if door.definition.open {
                door.swing.opened_at = tick;
            }
            let Some(old) = before.named(&door.name) else { continue };
            if old.definition.open == door.definition.open {
                door.swing = old.swing;
            } else if door.definition.open {
                door.swing.opened_by = old.swing.opened_by;
            } else {
                // Not even an edit shuts a door on someone.
                door.swing = old.swing;
                door.swing.shut(None);
            }
            let is_lock_edited = old.definition.locked != door.definition.locked;
            door.swing.is_locked = if is_lock_edited { door.definition.locked } else { old.swing.is_locked };
        }
    }

    /// Only the doors that have changed since the level began, so that a patch of the level applies to the others.
    pub(crate) fn save(&self) -> BTreeMap<Arc<str>, Swing> {
        let changed = self.list.iter().filter(|door| door.swing != Swing::at_start_of(&door.definition));
        changed.map(|door| (door.name.clone(), door.swing)).collect()
    }

    /// A saved door that the level no longer has is left out.
    pub(crate) fn restore(&mut self, saved: BTreeMap<Arc<str>, Swing>) {
        for (name, swing) in saved {
            if let Some(&number) = self.index.by_name.get(&name) {
                self.list[number].swing = swing;
            }
        }
    }
}

pub(crate) fn key_of_team(team: u32) -> DoorKey {
    DoorKey(hash::of(&("team", team)))
}

pub(crate) fn key_of_tag(tag: &str) -> DoorKey {
    DoorKey(hash::of(&("tag", tag)))
}
