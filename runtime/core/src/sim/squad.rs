//! A squad at work.

use glam::Vec3;

use super::{Agent, Body, EntitySnapshot};
use crate::logic::{Blackboard, EntityId};
use crate::places::Squad;

#[derive(Clone)]
pub struct SquadState {
    pub settings: Squad,
    pub blackboard: Blackboard,
    /// In the order of their ids.
    pub members: Vec<EntityId>,
    /// Whom any of them sees, with where and on which tick that was last checked.
    pub sightings: Vec<(EntityId, Vec3, u64)>,
}

impl SquadState {
    pub fn enlist(&mut self, body: &Body) {
        self.members.push(body.id);
        for seen in body.targets().iter().filter(|target| target.visible && self.settings.shares_sightings) {
            let sighting = (seen.entity, seen.position, seen.sensed_at);
            match self.sightings.iter_mut().find(|known| known.0 == seen.entity) {
                Some(known) if known.2 < seen.sensed_at => *known = sighting,
                Some(_) => {}
                None => self.sightings.push(sighting),
            }
        }
    }
}

impl Agent<'_> {
    /// The others of its squad.
    pub(crate) fn squadmates(&self) -> impl Iterator<Item = &EntitySnapshot> + Clone {
        let members = self
            .body
            .squad
            .and_then(|squad| self.view.squads.get(squad as usize))
            .into_iter()
            .flat_map(|it| &it.members);
        members.filter(|&&member| member != self.id()).filter_map(|&member| self.view.member(member))
    }

    /// Metres to the middle of those, or 0 with none.
    pub(crate) fn distance_to_squad(&self) -> f32 {
        let (sum, count) =
            self.squadmates().fold((Vec3::ZERO, 0.0), |(sum, count), mate| (sum + mate.pose.position, count + 1.0));
        if count > 0.0 { self.pose().position.distance(sum / count) } else { 0.0 }
    }
}
