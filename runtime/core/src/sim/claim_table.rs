//! The cover points and slots of a world, and the agents that hold them.

use std::collections::BTreeMap;

use glam::Vec3;
use prowl_base::math::Pose;

use super::View;
use super::generated_cover::GeneratedCover;
use crate::logic::EntityId;
use crate::places::{Claim, CoverId, CoverPoint, Slot};
use crate::tactics::SurroundRing;

#[derive(Clone, Default)]
pub struct ClaimTable {
    pub(crate) generated_cover: GeneratedCover,
    /// The holder of each claim, except ring slots.
    pub holders: BTreeMap<Claim, EntityId>,
    /// The rings around each target, while any agent holds one of their slots.
    pub rings: BTreeMap<EntityId, SurroundRing<EntityId>>,
}

impl View {
    pub fn is_free_for(&self, claim: Claim, agent: EntityId) -> bool {
        self.claim_table.holders.get(&claim).is_none_or(|holder| *holder == agent)
    }

    /// Whether the thing to claim exists.
    pub fn has_claimable(&self, claim: Claim) -> bool {
        match claim {
            Claim::Cover(id) => self.cover(id).is_some(),
            Claim::Slot(object, index) => self.slot(object, index).is_some(),
            Claim::Ring(entity) | Claim::Partner(entity) => self.entity(entity).is_some(),
            Claim::Point(_) | Claim::SearchPlace(_) => true,
            Claim::Token(squad, index) => {
                self.squads.get(squad as usize).is_some_and(|squad| index < squad.settings.tokens)
            }
        }
    }

    /// Whether another agent has claimed a query's answer within a radius of a point.
    pub fn is_near_claimed_point(&self, point: Vec3, radius: f32, agent: EntityId) -> bool {
        let mut points = self.claim_table.holders.range(Claim::Point([i32::MIN; 3])..=Claim::Point([i32::MAX; 3]));
        // A claim is rounded to centimeters.
        let is_near = |claimed: Vec3| claimed.distance(point) < radius.max(0.01);
        points.any(|(claim, &holder)| holder != agent && claim.point().is_some_and(is_near))
    }

    pub fn cover(&self, id: CoverId) -> Option<CoverPoint> {
        match id {
            CoverId::Generated(number) => self.claim_table.generated_cover.get(number),
            CoverId::Placed(entity) => {
                let object = self.object(entity)?;
                Some(CoverPoint {
                    position: object.pose.position,
                    facing: object.pose.forward(),
                    height: object.parts.cover?,
                })
            }
        }
    }

    /// The placed cover points, and then the generated ones.
    pub fn cover_points(&self) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        let placed = self.objects.iter().map(|object| CoverId::Placed(object.id));
        let generated = self.claim_table.generated_cover.ids().map(CoverId::Generated);
        placed.chain(generated).filter_map(|id| Some((id, self.cover(id)?)))
    }

    /// The cover points within a radius that no other agent holds.
    pub fn free_cover(
        &self,
        agent: EntityId,
        center: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        let placed = self.members_within(Some(&self.directory.objects), center, radius);
        let generated = self.claim_table.generated_cover.ids_near(center, radius);
        let near = placed.map(|object| CoverId::Placed(object.id)).chain(generated.into_iter().map(CoverId::Generated));
        near.filter_map(|id| Some((id, self.cover(id)?))).filter(move |(id, point)| {
            point.position.distance(center) <= radius && self.is_free_for(Claim::Cover(*id), agent)
        })
    }

    pub fn slot(&self, object: EntityId, index: u32) -> Option<(Pose, &Slot)> {
        let object = self.object(object)?;
        let slot = object.parts.object.as_ref()?.slots.get(index as usize)?;
        Some((slot.pose(&object.pose), slot))
    }

    /// The smart object slots within a radius that no other agent holds. An empty tag matches every object.
    pub fn free_slots(
        &self,
        agent: EntityId,
        tag: &str,
        center: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (Claim, Vec3)> + '_ {
        let group = if tag.is_empty() { Some(&self.directory.objects) } else { self.group_of_tag(tag) };
        let near = self.members_within(group, center, (radius + self.farthest_slot) * 1.001);
        let objects = near.filter_map(|entity| self.object(entity.id));
        let slots = objects.flat_map(|object| {
            let slots = object.parts.object.iter().flat_map(|smart_object| &smart_object.slots).zip(0..);
            slots.map(|(slot, index)| (Claim::Slot(object.id, index), slot.pose(&object.pose).position))
        });
        slots.filter(move |(claim, position)| position.distance(center) <= radius && self.is_free_for(*claim, agent))
    }
}
