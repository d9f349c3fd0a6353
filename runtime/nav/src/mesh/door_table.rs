//! The doors that navmeshes are told of: where they are, whether they are open, and who can unlock them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use prowl_base::grid::Grid;
use prowl_base::hash;
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use crate::{Volume, VolumeShape};

/// The most doors in a navmesh.
pub const MAX_DOORS: usize = 32_000;

/// Where a door is, and what it takes to pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NavDoor {
    /// The middle of its threshold.
    pub position: Vec3,
    /// Degrees about +Y.
    pub yaw: f32,
    /// Along its own X, in meters.
    pub width: f32,
    /// In meters.
    pub height: f32,
    /// What it adds to a path while it is shut, in meters.
    pub cost: f32,
    /// Each of these unlocks it.
    pub keys: Vec<DoorKey>,
}

/// Stands for something that can unlock doors, such as a team or a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct DoorKey(pub u64);

/// Names the keys that one agent has. It is a hash of them, so it is the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KeyRing(u64);

impl KeyRing {
    /// Opens only the doors that are not locked.
    pub const EMPTY: Self = Self(0);
    /// Opens every door.
    pub const MASTER: Self = Self(1);
    /// Opens nothing, and passes the doors that are fully open, as a step does.
    pub const STEP: Self = Self(2);
}

/// How far open a door is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Aperture {
    /// Less than half open. It stops everything.
    Shut,
    /// At least half open, but swinging. It stops only bodies.
    Ajar,
    /// Agents can pass.
    #[default]
    Open,
}

/// What can change of a door without a change to any polygon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct DoorStatus {
    /// How far open it is.
    pub aperture: Aperture,
    /// Whether it needs a key unless it is open.
    pub is_locked: bool,
}

impl DoorStatus {
    pub(crate) fn stops_bodies(self) -> bool {
        self.aperture != Aperture::Open
    }

    pub(crate) fn needs_key(self) -> bool {
        self.is_locked && self.stops_bodies()
    }
}

/// Doors for [`NavMesh::set_doors`](crate::NavMesh::set_doors), numbered from 0. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct DoorTable {
    pub(super) layout: Arc<Layout>,
    statuses: Arc<Statuses>,
    /// The sorted keys on each ring that has been made.
    rings: Arc<BTreeMap<KeyRing, Vec<DoorKey>>>,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub doors: Vec<NavDoor>,
    pub hash: u64,
    /// The unit vector along each door's width.
    across: Vec<Vec2>,
    grid: Grid,
    /// Half the width of the widest door.
    reach: f32,
    /// Every key of any door, sorted.
    keys: Vec<DoorKey>,
}

#[derive(Clone, Debug, Default)]
struct Statuses {
    of_door: Vec<DoorStatus>,
    stopping_count: usize,
    /// The doors that need a key now, sorted, and a hash of that list.
    needing_key: Vec<usize>,
    lock_hash: u64,
}

impl DoorTable {
    /// All doors begin open. Their numbers must be finite, and their sizes positive. Those beyond [`MAX_DOORS`] are left out.
    pub fn new(mut doors: Vec<NavDoor>) -> Self {
        doors.truncate(MAX_DOORS);
        if doors.is_empty() {
            return Self::default();
        }
        let mut keys = Vec::from_iter(doors.iter().flat_map(|door| door.keys.iter().copied()));
        keys.sort_unstable();
        keys.dedup();
        let mut grid = Grid::default();
        grid.fill(doors.iter().map(|door| ground(door.position)).zip(0..), doors.len(), 6.0);
        let across_of = |door: &NavDoor| {
            let (sin, cos) = libm::sincosf(door.yaw.to_radians());
            Vec2::new(cos, -sin)
        };
        let statuses = Statuses { of_door: vec![DoorStatus::default(); doors.len()], ..Statuses::default() };
        let layout = Layout {
            hash: hash::of(&doors),
            across: doors.iter().map(across_of).collect(),
            grid,
            reach: doors.iter().map(|door| door.width / 2.0).fold(0.0, f32::max),
            keys,
            doors,
        };
        Self { layout: Arc::new(layout), statuses: Arc::new(statuses), rings: Arc::default() }
    }

    /// Opens, shuts, locks or unlocks a door.
    pub fn set_status(&mut self, door: usize, status: DoorStatus) {
        let Some(&before) = self.statuses.of_door.get(door).filter(|&&before| before != status) else { return };
        let statuses = Arc::make_mut(&mut self.statuses);
        statuses.of_door[door] = status;
        statuses.stopping_count += usize::from(status.stops_bodies());
        statuses.stopping_count -= usize::from(before.stops_bodies());
        if status.needs_key() != before.needs_key() {
            statuses.lock_hash ^= hash::of(&(door as u64));
            match statuses.needing_key.binary_search(&door) {
                Ok(index) => _ = statuses.needing_key.remove(index),
                Err(index) => statuses.needing_key.insert(index, door),
            }
        }
    }

    /// Whether any door has a key.
    #[inline]
    pub fn has_keys(&self) -> bool {
        !self.layout.keys.is_empty()
    }

    /// The ring with these keys. A navmesh knows a new ring once it has been given the table again.
    pub fn key_ring(&mut self, keys: impl Iterator<Item = DoorKey>) -> KeyRing {
        let mut keys = Vec::from_iter(keys.filter(|key| self.layout.keys.binary_search(key).is_ok()));
        if keys.is_empty() {
            return KeyRing::EMPTY;
        }
        keys.sort_unstable();
        keys.dedup();
        // The high bit keeps it apart from the constants.
        let ring = KeyRing(hash::of(&keys) | 1 << 63);
        if !self.rings.contains_key(&ring) {
            Arc::make_mut(&mut self.rings).insert(ring, keys);
        }
        ring
    }

    /// Whether one is an unchanged clone of the other.
    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.statuses, &other.statuses) && Arc::ptr_eq(&self.rings, &other.rings)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.layout.doors.is_empty()
    }

    /// A door that the table does not have counts as open.
    #[inline]
    pub(crate) fn status(&self, door: usize) -> DoorStatus {
        self.statuses.of_door.get(door).copied().unwrap_or_default()
    }

    /// Whether any door is not fully open.
    #[inline]
    pub(crate) fn stops_bodies(&self) -> bool {
        self.statuses.stopping_count > 0
    }

    /// Whether a door is a wall to the holder of a ring.
    pub(crate) fn bars(&self, door: usize, ring: KeyRing) -> bool {
        let status = self.status(door);
        match ring {
            KeyRing::MASTER => false,
            KeyRing::STEP => status.stops_bodies(),
            _ => {
                let fits = |held: &Vec<DoorKey>| {
                    self.layout.doors[door].keys.iter().any(|key| held.binary_search(key).is_ok())
                };
                status.needs_key() && !self.rings.get(&ring).is_some_and(fits)
            }
        }
    }

    /// False if no door is a wall to the holder of a ring.
    #[inline]
    pub(crate) fn may_bar(&self, ring: KeyRing) -> bool {
        match ring {
            KeyRing::MASTER => false,
            KeyRing::STEP => self.stops_bodies(),
            _ => !self.statuses.needing_key.is_empty(),
        }
    }

    /// The doors that are locked against the holder of a ring.
    pub(crate) fn locked_against(&self, ring: KeyRing) -> impl Iterator<Item = Leaf<'_>> {
        self.statuses.needing_key.iter().filter(move |&&door| self.bars(door, ring)).map(|&door| self.leaf(door))
    }

    /// Changes whenever the doors that are locked against the holder of a ring may have.
    #[inline]
    pub(crate) fn lock_revision(&self, ring: KeyRing) -> u64 {
        self.layout.hash ^ self.statuses.lock_hash ^ ring.0
    }

    #[inline]
    pub(crate) fn leaf(&self, number: usize) -> Leaf<'_> {
        Leaf { number, door: &self.layout.doors[number], across: self.layout.across[number] }
    }

    /// Visits the doors within `range` of a point as seen from above, and some that are farther.
    #[inline]
    pub(crate) fn for_each_near<'a>(&'a self, point: Vec2, range: f32, mut visit: impl FnMut(Leaf<'a>)) {
        if !self.is_empty() {
            self.layout
                .grid
                .for_each_within(point, range + self.layout.reach, |number| visit(self.leaf(number as usize)));
        }
    }
}

/// A door's leaf, where it is when the door is shut.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub number: usize,
    pub door: &'a NavDoor,
    across: Vec2,
}

impl Leaf<'_> {
    /// The door's own Z, as seen from above.
    pub fn normal(&self) -> Vec2 {
        self.across.perp()
    }

    /// A point along the door's width and out of its plane.
    pub fn to_local(self, point: Vec3) -> Vec2 {
        let offset = ground(point - self.door.position);
        Vec2::new(offset.dot(self.across), offset.dot(self.normal()))
    }

    /// Whether a segment passes through the leaf.
    pub fn is_between(&self, from: Vec3, to: Vec3) -> bool {
        let [start, end] = [from, to].map(|point| self.to_local(point));
        if (start.y < 0.0) == (end.y < 0.0) {
            return false;
        }
        let share = start.y / (start.y - end.y);
        let height = from.lerp(to, share).y - self.door.position.y;
        start.lerp(end, share).x.abs() <= self.door.width / 2.0 + 0.02 && (0.0..=self.door.height).contains(&height)
    }

    /// A box on the threshold, between two distances from the door's plane.
    pub(super) fn slab(&self, width: f32, from: f32, to: f32) -> Volume {
        let offset = self.normal() * from.midpoint(to);
        Volume {
            shape: VolumeShape::Box(width, self.door.height, to - from),
            position: self.door.position + Vec3::new(offset.x, 0.0, offset.y),
            yaw: self.door.yaw,
            ..Volume::default()
        }
    }
}
