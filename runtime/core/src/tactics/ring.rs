//! Slots around a target, so that attackers surround it and do not queue.

use std::f32::consts::TAU;

use glam::Vec3;
use prowl_base::math::wrap_angle;
use serde::{Deserialize, Serialize};

/// One circle of evenly spaced slots. The first is at a bearing of 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ring {
    /// Meters from the target.
    pub radius: f32,
    /// The number of slots.
    pub slots: u32,
}

impl Ring {
    pub(crate) const MAX_SLOTS: u32 = 64;

    /// The default rings: melee, mid range and standby.
    pub const USUAL: [Self; 3] =
        [Self { radius: 1.5, slots: 6 }, Self { radius: 4.5, slots: 8 }, Self { radius: 8.0, slots: 12 }];
}

/// A request for a slot in a [`SurroundRing`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RingRequest {
    /// The priority. In a full ring, the request replaces the holder with the lowest weight below this.
    pub weight: f32,
    /// The preferred distance in meters. The ring with the nearest radius is used.
    pub range: f32,
    /// Whether to use the inner ring, and ignore `range`.
    pub melee: bool,
    /// The preferred direction, in radians from +X toward +Z. The nearest free slot is used.
    pub bearing: f32,
}

/// The side of a target on which an agent wants its slot, in degrees clockwise as seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RingBearing {
    /// From where the target faces: 0 is in front of it, 90 on its right, and 180 behind it.
    Target(f32),
    /// From the world's -Z: 90 is toward +X.
    World(f32),
}

impl RingBearing {
    /// The value for [`RingRequest::bearing`]. `target_yaw` is in radians, as in a pose.
    pub fn to_radians(self, target_yaw: f32) -> f32 {
        let (degrees, yaw) = match self {
            Self::Target(degrees) => (degrees, target_yaw),
            Self::World(degrees) => (degrees, 0.0),
        };
        wrap_angle((degrees - 90.0).to_radians() - yaw)
    }
}

/// A position on a ring around a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RingSlot {
    /// Radians from +X toward +Z.
    pub bearing: f32,
    /// Meters from the target.
    pub radius: f32,
    /// Whether the slot is on a farther ring than requested, because no nearer slot was free.
    pub standby: bool,
}

impl RingSlot {
    /// The slot's position in the world, given the target's position.
    pub fn position(&self, target: Vec3) -> Vec3 {
        let (sin, cos) = libm::sincosf(self.bearing);
        target + Vec3::new(cos, 0.0, sin) * self.radius
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Holder<Id> {
    pub(crate) id: Id,
    pub(crate) weight: f32,
    pub(crate) wanted_ring: usize,
    pub(crate) ring: usize,
    pub(crate) slot: u32,
}

/// Assigns attackers to separate slots on rings around one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias("AttackSlots", "KungFuCircle"))]
pub struct SurroundRing<Id> {
    /// From the inside out.
    pub(crate) rings: Vec<Ring>,
    pub(crate) holders: Vec<Holder<Id>>,
}

impl<Id: Copy + Ord> Default for SurroundRing<Id> {
    fn default() -> Self {
        Self::new(&Ring::USUAL)
    }
}

impl<Id: Copy + Ord> SurroundRing<Id> {
    /// Creates the rings. They can be given in any order.
    pub fn new(rings: &[Ring]) -> Self {
        let mut rings = rings.to_vec();
        rings.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        Self { rings, holders: Vec::new() }
    }

    /// Assigns a slot to `id`. Later calls return the same slot, unless they ask for another ring or a request with a
    /// higher weight has taken it. Returns `None` if the requested ring and all rings outside it are full.
    pub fn assign(&mut self, id: Id, request: RingRequest) -> Option<RingSlot> {
        self.assign_where(id, request, |_| true)
    }

    /// Like [`assign`](Self::assign), but skips the slots that are not `usable`.
    pub fn assign_where(
        &mut self,
        id: Id,
        request: RingRequest,
        usable: impl Fn(&RingSlot) -> bool,
    ) -> Option<RingSlot> {
        let wanted_ring = self.wanted_ring(&request)?;
        let held = self.holders.extract_if(.., |holder| holder.id == id).next();
        let kept = held.filter(|held| held.wanted_ring == wanted_ring && usable(&self.slot(held)));
        let holder = kept.or_else(|| self.find(id, &request, wanted_ring, &usable))?;
        self.holders.retain(|other| (other.ring, other.slot) != (holder.ring, holder.slot));
        self.holders.push(Holder { weight: request.weight, ..holder });
        Some(self.slot(&holder))
    }

    /// Whether a holder on standby would get a nearer slot if it released its slot and asked again.
    pub fn has_room_further_in(&self, id: Id, request: RingRequest, usable: impl Fn(&RingSlot) -> bool) -> bool {
        self.holders.iter().find(|held| held.id == id && held.ring > held.wanted_ring).is_some_and(|held| {
            self.find(id, &request, held.wanted_ring, &usable).is_some_and(|better| better.ring < held.ring)
        })
    }

    /// Whether a holder would get a slot that is clearly nearer to a bearing, if it released its slot and asked again.
    /// The bearing is that of a [`RingRequest`].
    pub fn has_slot_nearer_to(&self, id: Id, bearing: f32, usable: impl Fn(&RingSlot) -> bool) -> bool {
        /// In radians. Without it, a bearing between two slots would send the holder to and fro.
        const MARGIN: f32 = 0.25;
        let Some(held) = self.holders.iter().find(|held| held.id == id) else { return false };
        let turn = |slot: &RingSlot| wrap_angle(slot.bearing - bearing).abs();
        let is_free = |slot: &u32| self.holders.iter().all(|other| (other.ring, other.slot) != (held.ring, *slot));
        let mut free =
            (0..self.rings[held.ring].slots).filter(is_free).map(|slot| self.slot(&Holder { slot, ..*held }));
        free.any(|slot| turn(&slot) + MARGIN < turn(&self.slot(held)) && usable(&slot))
    }

    /// Frees the slot that `id` holds. Returns false if it held none.
    pub fn release(&mut self, id: Id) -> bool {
        self.holders.extract_if(.., |holder| holder.id == id).count() > 0
    }

    /// The slot that `id` holds.
    pub fn slot_of(&self, id: Id) -> Option<RingSlot> {
        self.holders().find(|(holder, _)| *holder == id).map(|(_, slot)| slot)
    }

    /// Each holder with its slot.
    pub fn holders(&self) -> impl Iterator<Item = (Id, RingSlot)> + '_ {
        self.holders.iter().map(|holder| (holder.id, self.slot(holder)))
    }

    /// Every slot, held or not.
    pub fn slots(&self) -> impl Iterator<Item = RingSlot> + '_ {
        self.rings.iter().flat_map(|ring| (0..ring.slots).map(|slot| slot_on(ring, slot, false)))
    }

    /// Validates loaded data: each ring is within the slot limit, and each holder's slot exists.
    pub(crate) fn is_valid(&self) -> bool {
        self.rings.iter().all(|ring| ring.slots <= Ring::MAX_SLOTS)
            && self.holders.iter().all(|held| self.rings.get(held.ring).is_some_and(|ring| held.slot < ring.slots))
    }

    pub(crate) fn matches_request(&self, id: Id, request: &RingRequest) -> bool {
        let wanted = self.wanted_ring(request);
        self.holders
            .iter()
            .any(|held| held.id == id && Some(held.wanted_ring) == wanted && held.weight == request.weight)
    }

    fn wanted_ring(&self, request: &RingRequest) -> Option<usize> {
        let miss = |ring: usize| if request.melee { 0.0 } else { (self.rings[ring].radius - request.range).abs() };
        (0..self.rings.len()).min_by(|&a, &b| miss(a).total_cmp(&miss(b)))
    }

    fn slot(&self, holder: &Holder<Id>) -> RingSlot {
        slot_on(&self.rings[holder.ring], holder.slot, holder.ring > holder.wanted_ring)
    }

    fn find(
        &self,
        id: Id,
        request: &RingRequest,
        wanted_ring: usize,
        usable: &impl Fn(&RingSlot) -> bool,
    ) -> Option<Holder<Id>> {
        (wanted_ring..self.rings.len()).find_map(|ring| {
            let at = |slot| Holder { id, weight: request.weight, wanted_ring, ring, slot };
            let others = || self.holders.iter().filter(move |holder| holder.ring == ring);
            let turn = |holder: &Holder<Id>| wrap_angle(self.slot(holder).bearing - request.bearing).abs();
            let free = (0..self.rings[ring].slots).filter(|&slot| others().all(|other| other.slot != slot)).map(at);
            let nearest = free.filter(|free| usable(&self.slot(free))).min_by(|a, b| turn(a).total_cmp(&turn(b)));
            nearest.or_else(|| {
                let lighter = others().filter(|other| other.weight < request.weight && usable(&self.slot(other)));
                lighter.min_by(|a, b| a.weight.total_cmp(&b.weight).then(b.id.cmp(&a.id))).map(|other| at(other.slot))
            })
        })
    }
}

fn slot_on(ring: &Ring, slot: u32, standby: bool) -> RingSlot {
    RingSlot { bearing: TAU * slot as f32 / ring.slots as f32, radius: ring.radius, standby }
}
