//! The floor under a door. It is cut once, when the door is placed, so that opening or locking the door changes no polygon.
//!
//! A sill is the floor on which an agent's body would touch the leaf. Each side of the leaf is a zone of its own. So an
//! agent that finds itself on the sill of a shut door can step back, but not through.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::cutter::Cutter;
use super::door_table::Leaf;
use super::{Aperture, Barriers, DoorTable, NavMesh, Rectangle};
use crate::{LinkKind, Location, Volume};

/// A sill reaches this many meters less far than the agent's radius. The navmesh's edge along the door's wall is not
/// exact, and agents that only walk along that wall must not touch the sill.
const EDGE_ERROR: f32 = 0.06;
const LEAST_DEPTH: f32 = 0.05;
/// A door covers the floors that are within this many meters above or below its threshold.
pub(crate) const SILL_HEIGHT: f32 = 1.0;

/// Names one side of one door's sill, or none. It is two bytes with no alignment, to fit into an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sill([u8; 2]);

impl Sill {
    pub const NONE: Self = Self([0; 2]);

    fn new(door: usize, is_in_front: bool) -> Self {
        Self((2 * (door as u16 + 1) + u16::from(is_in_front)).to_le_bytes())
    }

    #[inline(always)]
    pub fn bits(self) -> u16 {
        u16::from_le_bytes(self.0)
    }

    /// The door's number.
    #[inline(always)]
    pub fn door(self) -> Option<usize> {
        usize::from(self.bits() / 2).checked_sub(1)
    }

    /// Whether it is on the side of the door's own Z.
    fn is_in_front(self) -> bool {
        self.bits() % 2 == 1
    }
}

/// The order in which the parts of sills are cut. The floor right at a leaf comes last, so that the sill of a door
/// beside it, as in a double door, does not take that floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SillKey {
    is_at_leaf: bool,
    door: usize,
    is_in_front: bool,
}

#[derive(Clone, Debug)]
pub(super) struct SillPart {
    pub sill: Sill,
    pub volume: Volume,
    pub cutter: Arc<Cutter>,
}

impl NavMesh {
    /// Gives the navmesh its doors, in place of those that it had. Tiles are built again only under the doors that have
    /// come, gone, moved or got another number. A new status or key ring costs nothing.
    #[doc(hidden)]
    pub fn set_doors(&mut self, doors: &DoorTable) {
        let before = std::mem::replace(&mut self.doors, doors.clone());
        if before.layout.hash == doors.layout.hash {
            return;
        }
        let mut changed = Vec::new();
        for number in 0..before.layout.doors.len().max(doors.layout.doors.len()) {
            let [old, new] = [&before, doors].map(|table| {
                table.layout.doors.get(number).map(|door| (door.position, door.yaw, door.width, door.height))
            });
            if old == new {
                continue;
            }
            for [is_at_leaf, is_in_front] in [[false, false], [false, true], [true, false], [true, true]] {
                let key = SillKey { is_at_leaf, door: number, is_in_front };
                changed.extend(self.sills.remove(&key).map(|part| part.cutter.rectangle()));
                if new.is_some() {
                    let part = self.sill_part(doors.leaf(number), key);
                    let place = part.cutter.rectangle();
                    changed.push(place);
                    self.sills.insert(key, part, vec![place]);
                }
            }
        }
        if !changed.is_empty() {
            self.change(|changes| changes.follow_doors(changed));
        }
    }

    /// Whether [`set_doors`](Self::set_doors) would change nothing.
    #[doc(hidden)]
    pub fn has_doors(&self, doors: &DoorTable) -> bool {
        self.doors.is_clone_of(doors) || (self.doors.is_empty() && doors.is_empty())
    }

    fn sill_part(&self, leaf: Leaf, key: SillKey) -> SillPart {
        let half_size = self.sill_half_size(leaf);
        let width = if key.is_at_leaf { leaf.door.width } else { 2.0 * half_size.x };
        let [from, to] = if key.is_in_front { [0.0, half_size.y] } else { [-half_size.y, 0.0] };
        let volume = leaf.slab(width, from, to);
        let heights = volume.position.y - SILL_HEIGHT..volume.position.y + SILL_HEIGHT.min(leaf.door.height);
        let cutter = Arc::new(Cutter::new(&volume.footprint(0.0), heights));
        SillPart { sill: Sill::new(key.door, key.is_in_front), volume, cutter }
    }

    /// How far a sill reaches out from its leaf, in meters.
    #[inline]
    pub(crate) fn sill_depth(&self) -> f32 {
        (self.agent_dimensions().radius - EDGE_ERROR).max(LEAST_DEPTH)
    }

    pub(crate) fn sill_half_size(&self, leaf: Leaf) -> Vec2 {
        Vec2::new(leaf.door.width / 2.0, 0.0) + self.sill_depth()
    }

    /// Where a sill ends along its door's own X. It stops at the leaf of a door beside it.
    pub(crate) fn sill_ends(&self, leaf: Leaf) -> [f32; 2] {
        let (half_width, depth) = (leaf.door.width / 2.0, self.sill_depth());
        let mut ends = [-half_width - depth, half_width + depth];
        self.doors.for_each_near(ground(leaf.door.position), half_width + depth, |other| {
            let middle = leaf.to_local(other.door.position);
            let gap = middle.x.abs() - other.door.width / 2.0 - half_width;
            let is_in_line = middle.y.abs() < depth
                && leaf.normal().dot(other.normal()).abs() > 0.9
                && (other.door.position.y - leaf.door.position.y).abs() < SILL_HEIGHT;
            if is_in_line && middle.x.abs() > half_width && gap < depth {
                ends[usize::from(middle.x > 0.0)] = (half_width + gap.max(0.0)).copysign(middle.x);
            }
        });
        ends
    }

    /// The numbers of the doors that an agent passes through on a link, in rising order.
    pub(crate) fn doors_on_way(&self, kind: LinkKind, [from, to]: [Vec3; 2]) -> Vec<usize> {
        let mut doors = Vec::new();
        self.doors.for_each_near(ground(from.midpoint(to)), ground(to - from).length() / 2.0, |leaf| {
            if kind.way_of_knees(from, to).any(|[start, end]| leaf.is_between(start, end)) {
                doors.push(leaf.number);
            }
        });
        doors.sort_unstable();
        doors
    }

    /// Whether a door that is less than half open is on a line.
    pub(crate) fn has_shut_door_between(&self, from: Vec3, to: Vec3) -> bool {
        let mut has_door = false;
        if self.doors.stops_bodies() {
            let Rectangle { min, max } = Rectangle::around(&[from, to], 0.0);
            self.doors.for_each_near(min.midpoint(max).as_vec2(), ground(to - from).length() / 2.0, |leaf| {
                has_door |= self.doors.status(leaf.number).aperture == Aperture::Shut && leaf.is_between(from, to);
            });
        }
        has_door
    }

    /// Moves a location off the sill of a door that is not open, to its own side. So a goal at a shut door is like a goal
    /// at a wall, and nobody opens a door only to stand in front of it.
    #[inline]
    pub(crate) fn clear_of_shut_door(&self, location: Location) -> Location {
        if !self.doors.stops_bodies() {
            return location;
        }
        let sill = self.polygon(location.polygon).sill;
        let Some(door) = sill.door().filter(|&door| self.doors.status(door).stops_bodies()) else { return location };
        let leaf = self.doors.leaf(door);
        let outside = (self.sill_depth() + 0.02) * if sill.is_in_front() { 1.0 } else { -1.0 };
        let step = leaf.normal() * (outside - leaf.to_local(location.position).y);
        self.slide(&location, location.position + from_ground(step), Barriers::SHUT_DOORS)
    }
}
