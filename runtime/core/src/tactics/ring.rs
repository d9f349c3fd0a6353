//! Slots around a target, so that attackers surround it and do not queue.

use std::f32::consts::TAU;

use glam::Vec3;
use prowl_base::math::wrap_angle;
use serde::{Deserialize, Serialize};

/// One circle of evenly spaced slots. The first is at a bearing of 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ring {
    /// Metres from the target.
    pub radius: f32,
    /// How many can stand on it.
    pub slots: u32,
}

impl Ring {
    pub(crate) const MAX_SLOTS: u32 = 64;

    /// Melee, mid and standby.
    pub const USUAL: [Self; 3] =
        [Self { radius: 1.5, slots: 6 }, Self { radius: 4.5, slots: 8 }, Self { radius: 8.0, slots: 12 }];
}

/// What someone asks of a [`SurroundRing`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RingRequest {
    /// In a full ring, it takes the slot of the lightest holder that is lighter.
    pub weight: f32,
    /// It wants the ring whose radius is nearest to this many metres.
    pub range: f32,
    /// It wants the inner ring, whatever its range.
    pub melee: bool,
    /// Radians from +X toward +Z. It gets the free slot that is nearest to this.
    pub bearing: f32,
}

/// A place to stand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RingSlot {
    /// Radians from +X toward +Z.
    pub bearing: f32,
    /// Metres from the target.
    pub radius: f32,
    /// It is further out than was asked for, because no nearer slot was free.
    pub standby: bool,
}

impl RingSlot {
    /// Where it is, for a target that stands here.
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

/// Hands out distinct slots on rings around one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// With these rings, in any order.
    pub fn new(rings: &[Ring]) -> Self {
        let mut rings = rings.to_vec();
        rings.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        Self { rings, holders: Vec::new() }
    }

    /// Gives someone a slot: the same on every call, for as long as it asks for the same ring and nobody heavier has
    /// taken it. `None` if that ring and all beyond it are full.
    pub fn assign(&mut self, id: Id, request: RingRequest) -> Option<RingSlot> {
        self.assign_where(id, request, |_| true)
    }

    /// The same, skipping the slots that are not `usable`.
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

    /// Whether one that is on standby would get a nearer slot if it let go of its own and asked again.
    pub fn has_room_further_in(&self, id: Id, request: RingRequest, usable: impl Fn(&RingSlot) -> bool) -> bool {
        self.holders.iter().find(|held| held.id == id && held.ring > held.wanted_ring).is_some_and(|held| {
            self.find(id, &request, held.wanted_ring, &usable).is_some_and(|better| better.ring < held.ring)
        })
    }

    /// Frees someone's slot. False if it had none.
    pub fn release(&mut self, id: Id) -> bool {
        self.holders.extract_if(.., |holder| holder.id == id).count() > 0
    }

    /// The slot that someone holds.
    pub fn slot_of(&self, id: Id) -> Option<RingSlot> {
        self.holders().find(|(holder, _)| *holder == id).map(|(_, slot)| slot)
    }

    /// Everyone who holds a slot.
    pub fn holders(&self) -> impl Iterator<Item = (Id, RingSlot)> + '_ {
        self.holders.iter().map(|holder| (holder.id, self.slot(holder)))
    }

    /// Every slot, held or not.
    pub fn slots(&self) -> impl Iterator<Item = RingSlot> + '_ {
        self.rings.iter().flat_map(|ring| (0..ring.slots).map(|slot| slot_on(ring, slot, false)))
    }

    /// Whether one that was read from bytes has rings within the limit, and holders on slots that are there.
    pub(crate) fn is_valid(&self) -> bool {
        self.rings.iter().all(|ring| ring.slots <= Ring::MAX_SLOTS)
            && self.holders.iter().all(|held| self.rings.get(held.ring).is_some_and(|ring| held.slot < ring.slots))
    }

    pub(crate) fn is_as_asked(&self, id: Id, request: &RingRequest) -> bool {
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
