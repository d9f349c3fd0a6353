//! The places of a world, and who holds which.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;

use super::{Tag, View, WorldObjectParts};
use crate::logic::EntityId;
use crate::places::{Claim, CoverId, CoverPoint, Slot};
use crate::tactics::SurroundRing;

#[derive(Clone, Default)]
pub struct ClaimTable {
    pub generated_cover: Arc<[CoverPoint]>,
    /// Of all but ring slots.
    pub holders: BTreeMap<Claim, EntityId>,
    /// By target, for as long as anyone holds a slot.
    pub rings: BTreeMap<EntityId, SurroundRing<EntityId>>,
}

impl View {
    pub fn fixture(&self, entity: EntityId) -> Option<&(EntityId, Pose, WorldObjectParts)> {
        self.fixtures.binary_search_by_key(&entity, |(id, ..)| *id).ok().map(|place| &self.fixtures[place])
    }

    pub fn is_free_for(&self, claim: Claim, asker: EntityId) -> bool {
        self.claim_table.holders.get(&claim).is_none_or(|holder| *holder == asker)
    }

    /// Whether there is such a thing to hold.
    pub fn offers(&self, claim: Claim) -> bool {
        match claim {
            Claim::Cover(id) => self.cover(id).is_some(),
            Claim::Slot(object, number) => self.slot(object, number).is_some(),
            Claim::Ring(target) => self.member(target).is_some(),
            Claim::Token(squad, number) => {
                self.squads.get(squad as usize).is_some_and(|it| number < it.settings.tokens)
            }
        }
    }

    pub fn cover(&self, id: CoverId) -> Option<CoverPoint> {
        match id {
            CoverId::Generated(place) => self.claim_table.generated_cover.get(place as usize).copied(),
            CoverId::Placed(entity) => {
                let (_, pose, fixture) = self.fixture(entity)?;
                Some(CoverPoint { position: pose.position, facing: pose.forward(), height: fixture.cover? })
            }
        }
    }

    /// Those that were placed, and then those that were generated.
    pub fn cover_points(&self) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        let placed = self.fixtures.iter().map(|(entity, ..)| CoverId::Placed(*entity));
        let generated = (0..self.claim_table.generated_cover.len() as u32).map(CoverId::Generated);
        placed.chain(generated).filter_map(|id| Some((id, self.cover(id)?)))
    }

    /// Those within a radius that nobody else holds.
    pub fn free_cover(
        &self,
        asker: EntityId,
        centre: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        self.cover_points().filter(move |(id, point)| {
            point.position.distance(centre) <= radius && self.is_free_for(Claim::Cover(*id), asker)
        })
    }

    pub fn slot(&self, object: EntityId, number: u32) -> Option<(Pose, &Slot)> {
        let (_, pose, fixture) = self.fixture(object)?;
        fixture.object.as_ref()?.slots.get(number as usize).map(|slot| (slot.pose(pose), slot))
    }

    /// Those within a radius that nobody else holds, of the objects with a tag, or with an empty one of all.
    pub fn free_slots(
        &self,
        asker: EntityId,
        tag: &str,
        centre: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (Claim, Vec3)> + '_ {
        let tagged = (!tag.is_empty()).then(|| self.tags.find(tag).map_or(&[][..], |tag| self.tagged(Tag(tag))));
        let objects =
            self.fixtures.iter().filter(move |(id, ..)| tagged.is_none_or(|all| all.binary_search(id).is_ok()));
        let slots = objects.flat_map(|(id, pose, fixture)| {
            let slots = fixture.object.iter().flat_map(|object| &object.slots).zip(0..);
            slots.map(|(slot, number)| (Claim::Slot(*id, number), slot.pose(pose).position))
        });
        slots.filter(move |(claim, at)| at.distance(centre) <= radius && self.is_free_for(*claim, asker))
    }
}
