//! An agent's side of doors: it walks up to one that is shut, and waits there until someone has opened it.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::{NavAgent, NavEvent};
use crate::mesh::{Barriers, Leaf, SILL_HEIGHT};
use crate::{Crossing, KeyRing, NavMesh, Path, PathStatus, Query};

/// An agent stops with this many meters between its body and the leaf.
const CLEARANCE: f32 = 0.05;
/// An agent that is within this many meters of there reaches for the door.
const ARM_LENGTH: f32 = 0.25;
/// A path may run along the border of a sill. It enters only if it is this many meters inside.
const GRAZE: f32 = 0.01;
/// A driven agent opens a door if the cosine between its direction and the door's normal is above this.
const HEAD_ON: f32 = 0.3;

/// The first door on an agent's path that is not open.
#[derive(Clone, Copy)]
pub(super) struct DoorAhead {
    number: usize,
    /// The meters to where the agent stops.
    pub distance: f32,
}

impl NavAgent {
    /// Navmesh queries with the agent's filter, and with its keys to a world's doors.
    pub fn query<'a>(&self, mesh: &'a NavMesh) -> Query<'a> {
        mesh.query(&self.settings.filter).with_keys(self.keys)
    }

    /// The number of the door at which the agent waits. Whoever owns the doors should open it.
    #[doc(hidden)]
    #[inline]
    pub fn door_at_hand(&self) -> Option<usize> {
        self.acting().door_at_hand.map(usize::from)
    }

    /// Ends the agent's order as failed, because the door at hand will not open.
    #[doc(hidden)]
    pub fn give_up_at_door(&mut self) -> Option<NavEvent> {
        self.door_at_hand()?;
        self.door_at_hand = None;
        self.leave_traffic();
        self.destination()?;
        Some(self.finish(false))
    }

    /// What the agent's path cannot lead through. Unlike its steps, its path passes the doors that it can open.
    #[inline]
    pub(super) fn path_barriers(&self) -> Barriers {
        Barriers { areas: self.route.forbidden, keys: self.keys }
    }

    /// Looks as far as the agent needs to brake. If it would arrive within that distance, it looks to the end of its path,
    /// because it is not near a goal that is behind a shut door.
    #[inline]
    pub(super) fn door_ahead(&self, mesh: &NavMesh, here: Vec3, distance_left: f32, dt: f32) -> Option<DoorAhead> {
        if !mesh.doors.stops_bodies() {
            return None;
        }
        let braking = self.speed * self.speed / (2.0 * self.settings.acceleration.max(0.1)) + self.top_speed() * dt;
        let range = braking + self.settings.radius + 1.0;
        let range = if distance_left < range { self.route.remaining(here) } else { range };
        let mut first = self.door_on_next_link(mesh, here, range);
        for_each_shut_near(mesh, here, range, |leaf| {
            let Some(to_sill) = self.distance_to_sill(mesh, leaf, here, range) else { return };
            let distance = (to_sill - (self.settings.radius - mesh.sill_depth()).max(0.0) - CLEARANCE).max(0.0);
            if first.is_none_or(|first| (distance, leaf.number) < (first.distance, first.number)) {
                first = Some(DoorAhead { number: leaf.number, distance });
            }
        });
        first
    }

    /// The agent opens such a door from the start of the link.
    fn door_on_next_link(&self, mesh: &NavMesh, here: Vec3, range: f32) -> Option<DoorAhead> {
        let &(corner, crossing) = self.route.path.crossings().iter().find(|(corner, _)| *corner >= self.route.next)?;
        let mut distance = 0.0;
        let mut from = here;
        for point in self.route.path.points.get(self.route.next..=corner)? {
            distance += ground(point.position - from).length();
            from = point.position;
            if distance > range {
                return None;
            }
        }
        Some(DoorAhead { number: shut_door_on(mesh, &crossing)?, distance })
    }

    /// Along the path, up to its next link.
    fn distance_to_sill(&self, mesh: &NavMesh, leaf: Leaf, here: Vec3, range: f32) -> Option<f32> {
        let [left, right] = mesh.sill_ends(leaf);
        let half_size = Vec2::new((right - left) / 2.0, mesh.sill_depth()) - GRAZE;
        let to_local = |point: Vec3| leaf.to_local(point) - Vec2::X * left.midpoint(right);
        let mut walked = 0.0;
        let mut from = to_local(here);
        for (corner, point) in self.route.path.points.iter().enumerate().skip(self.route.next) {
            let to = to_local(point.position);
            let length = from.distance(to);
            if let Some(share) = entry_into_sill(from, to, half_size) {
                return Some(walked + share * length).filter(|&distance| distance <= range);
            }
            walked += length;
            from = to;
            if walked > range || self.route.path.has_link_at(corner) {
                break;
            }
        }
        None
    }

    /// Brakes for a door, and reaches for it when it is near. Returns the stride that is left.
    pub(super) fn approach_door(&mut self, mesh: &NavMesh, door: DoorAhead, stride: f32, dt: f32) -> f32 {
        if door.distance <= ARM_LENGTH && !mesh.doors.bars(door.number, self.keys) {
            self.door_at_hand = Some(door.number as u16);
        }
        self.speed = self.speed.min((2.0 * self.settings.acceleration * door.distance).sqrt());
        stride.min(self.speed * dt).min(door.distance)
    }

    /// A driven agent reaches for the door that it walks into.
    pub(super) fn reach_for_door(&mut self, mesh: &NavMesh, here: Vec3, velocity: Vec2) {
        let Some(direction) = velocity.try_normalize().filter(|_| mesh.doors.stops_bodies()) else { return };
        let reach = self.settings.radius.max(mesh.sill_depth()) + CLEARANCE + ARM_LENGTH;
        let waist = here + Vec3::Y * SILL_HEIGHT / 2.0;
        for_each_shut_near(mesh, here, reach, |leaf| {
            let head_on = direction.dot(leaf.normal()).abs();
            if head_on > HEAD_ON
                && leaf.is_between(waist, waist + from_ground(direction * reach / head_on))
                && !mesh.doors.bars(leaf.number, self.keys)
            {
                self.door_at_hand = Some(leaf.number as u16);
            }
        });
    }
}

/// The number of a door on a link that is not fully open.
pub(super) fn shut_door_on(mesh: &NavMesh, crossing: &Crossing) -> Option<usize> {
    let doors = mesh.doors_on_way(crossing.kind, [crossing.from, crossing.to]);
    doors.into_iter().find(|&door| mesh.doors.status(door).stops_bodies())
}

/// The doors that are not open, and that are on the story of a point.
fn for_each_shut_near<'a>(mesh: &'a NavMesh, here: Vec3, range: f32, mut visit: impl FnMut(Leaf<'a>)) {
    mesh.doors.for_each_near(ground(here), range + 2.0 * mesh.sill_depth(), |leaf| {
        // Stairs may lead up to the door.
        let rise =
            (SILL_HEIGHT + leaf.to_local(here).y.abs() / 2.0).min(mesh.agent_dimensions().height.max(SILL_HEIGHT));
        if mesh.doors.status(leaf.number).stops_bodies() && (here.y - leaf.door.position.y).abs() <= rise {
            visit(leaf);
        }
    });
}

/// The share of a leg that is before a sill, in the door's own axes. From the sill itself, only the way through the
/// leaf counts.
fn entry_into_sill(from: Vec2, to: Vec2, half_size: Vec2) -> Option<f32> {
    if from.abs().cmplt(half_size).all() {
        return (from.y * to.y < 0.0 || from.y.abs() < GRAZE).then_some(0.0);
    }
    let mut enters = 0.0_f32;
    let mut leaves = 1.0_f32;
    for axis in 0..2 {
        let (start, step, half) = (from[axis], to[axis] - from[axis], half_size[axis]);
        if step == 0.0 {
            if start.abs() >= half {
                return None;
            }
            continue;
        }
        let [first, second] = [(-half - start) / step, (half - start) / step];
        enters = enters.max(first.min(second));
        leaves = leaves.min(first.max(second));
    }
    (enters < leaves).then_some(enters)
}

/// Tells when a path is out of date because a door has been locked or unlocked, or the agent's keys have changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LockWatch {
    /// Only a door that is within `length` of both ends together can be on the path, or on a shorter one.
    ends: [Vec2; 2],
    length: f32,
    /// A hash of those of them that were locked against the agent.
    locked: u64,
    lock_revision: u64,
    pub has_changed: bool,
}

impl LockWatch {
    /// `None` on a navmesh without doors.
    pub fn new(query: &Query, path: &Path) -> Option<Box<Self>> {
        if query.mesh.doors.is_empty() {
            return None;
        }
        let ends = [path.points.first()?, path.points.last()?].map(|end| ground(end.position));
        let legs = path.points.windows(2).map(|leg| ground(leg[1].position - leg[0].position).length());
        let length = if path.status() == PathStatus::Complete { legs.sum() } else { f32::MAX };
        let keys = query.forbidden.keys;
        let mut watch =
            Self { ends, length, locked: 0, lock_revision: query.mesh.doors.lock_revision(keys), has_changed: false };
        watch.locked = watch.hash_locked(query.mesh, keys);
        Some(Box::new(watch))
    }

    /// Returns whether the path is out of date. It never gets better again.
    #[inline]
    pub fn check(&mut self, mesh: &NavMesh, keys: KeyRing) -> bool {
        let revision = mesh.doors.lock_revision(keys);
        if std::mem::replace(&mut self.lock_revision, revision) != revision {
            self.has_changed |= self.hash_locked(mesh, keys) != self.locked;
        }
        self.has_changed
    }

    fn hash_locked(&self, mesh: &NavMesh, keys: KeyRing) -> u64 {
        let is_near = |leaf: &Leaf| {
            let by_door: f32 = self.ends.iter().map(|end| end.distance(ground(leaf.door.position))).sum();
            by_door - 2.0 * mesh.sill_half_size(*leaf).length() <= self.length
        };
        let near = mesh.doors.locked_against(keys).filter(is_near);
        near.fold(0, |hash, leaf| hash ^ prowl_base::hash::of(&(leaf.number as u64)))
    }
}
