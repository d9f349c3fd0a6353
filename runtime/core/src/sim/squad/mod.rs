//! The state of a squad.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Agent, Body, EntitySnapshot, EventKind, View};
use crate::logic::{Blackboard, Clock, EntityId, Sense};
use crate::places::Squad;

#[derive(Clone)]
pub(crate) struct SquadState {
    pub settings: Squad,
    pub blackboard: Blackboard,
    /// In the order of their ids.
    pub members: Vec<EntityId>,
    /// The targets that any member sees.
    pub sightings: Vec<Sighting>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub entity: EntityId,
    pub position: Vec3,
    /// When a member last checked that it sees the target.
    pub tick: u64,
}

impl SquadState {
    pub fn new(settings: Squad, blackboard: Blackboard) -> Self {
        Self { settings, blackboard, members: Vec::new(), sightings: Vec::new() }
    }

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

/// What agents do together, apart from the state of each squad.
#[derive(Clone, Default)]
pub struct Teamwork {}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedTeamwork {}

impl Teamwork {
    /// Removes an entity that has left the world.
    pub(crate) fn forget(&mut self, _: EntityId) {}
}

impl SavedTeamwork {
    pub fn of(_: &View) -> Self {
        Self {}
    }

    /// The view has its squads and its stage. Returns false if the saved data is damaged.
    pub fn load_into(self, _: &mut View) -> bool {
        true
    }
}

impl Body {
    /// Takes in the sightings that its squad has shared.
    pub(crate) fn learn_from_squad(&mut self, view: &View, clock: Clock) {
        let Some(squad) = self.squad.and_then(|squad| view.squads.get(squad as usize)) else { return };
        let Some(senses) = &mut self.senses else { return };
        for &Sighting { entity, position, tick } in squad.sightings.iter().filter(|it| it.entity != self.id) {
            // The squad also reports the agent's own sighting, which must not count as new after it has lost sight.
            let is_news = senses.awareness.of(entity).is_none_or(|known| known.sensed_at < tick);
            let is_remembered = !clock.has_passed(senses.memory(), tick);
            if is_news && is_remembered && senses.awareness.sense(entity, position, Sense::Squad, tick) {
                self.outbox.push(EventKind::TargetPerceived(entity));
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
