//! The state of a squad.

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
    /// The targets that any member sees.
    pub sightings: Vec<Sighting>,
}

#[derive(Clone, Copy)]
pub struct Sighting {
    pub entity: EntityId,
    pub position: Vec3,
    /// When a member last checked that it sees the target.
    pub tick: u64,
}

impl SquadState {
    pub fn set_member(&mut self, id: EntityId, is_member: bool) {
        match self.members.binary_search(&id) {
            Err(place) if is_member => self.members.insert(place, id),
            Ok(place) if !is_member => _ = self.members.remove(place),
            _ => {}
        }
    }

    pub fn add_sightings_of(&mut self, body: &Body) {
        for target in body.targets().iter().filter(|target| target.visible) {
            let sighting = Sighting { entity: target.entity, position: target.position, tick: target.sensed_at };
            match self.sightings.iter_mut().find(|known| known.entity == target.entity) {
                Some(known) if known.tick < sighting.tick => *known = sighting,
                Some(_) => {}
                None => self.sightings.push(sighting),
            }
        }
    }
}

/// The agent's squad.
impl Agent<'_> {
    /// The name of the agent's squad.
    pub fn squad(&self) -> Option<&str> {
        Some(&self.squad_state()?.settings.name)
    }

    /// The other members of the agent's squad.
    pub fn squadmates(&self) -> impl Iterator<Item = &EntitySnapshot> + Clone {
        let members = self.squad_state().map_or(&[][..], |squad| &squad.members);
        members.iter().filter(|&&member| member != self.id()).filter_map(|&member| self.view.entity(member))
    }

    /// Meters to the average position of the other members, or 0 if there are none.
    pub(crate) fn distance_to_squad(&self) -> f32 {
        let mut sum = Vec3::ZERO;
        let mut count = 0.0;
        for mate in self.squadmates() {
            sum += mate.pose.position;
            count += 1.0;
        }
        if count > 0.0 { self.pose().position.distance(sum / count) } else { 0.0 }
    }

    pub(super) fn squad_state(&self) -> Option<&SquadState> {
        self.view.squads.get(self.body.squad? as usize)
    }
}
