//! What agents do together: squads and their radio, search maps, and meetings.

mod choice;
mod floor;
mod looking;
mod map;
mod maps;
mod meeting;
mod radio;
mod saved;
mod searcher;

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Agent, Body, EntitySnapshot};
use crate::logic::{Blackboard, EntityId};
use crate::places::Squad;
pub(crate) use choice::Choice;
pub(crate) use map::{Lead, OccupancyMap};
pub use map::{SearchCell, SearchMap};
pub(crate) use maps::SearchMaps;
pub(crate) use meeting::MeetingStage;
pub use meeting::{AgentMeeting, MeetingFailure, MeetingOptions, MeetingState};
pub use radio::Report;
pub(crate) use radio::{Delivery, SHOUT, Sighting};
pub(crate) use saved::SavedTeamwork;
pub use searcher::{SearchFailure, SearchOptions};
pub(crate) use searcher::{SearchStage, Searcher};

#[derive(Clone)]
pub(crate) struct SquadState {
    pub settings: Squad,
    pub blackboard: Blackboard,
    /// In the order of their ids.
    pub members: Vec<EntityId>,
    /// What the members tell each other in this tick.
    pub sightings: Vec<Sighting>,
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

    /// Whether all members know at once what one of them sees.
    pub fn shares_at_once(&self) -> bool {
        self.settings.shares_sightings && self.settings.radio_delay <= 0.0 && self.settings.shout_reach.is_none()
    }
}

/// What agents do together, apart from the state of each squad.
#[derive(Clone, Default)]
pub struct Teamwork {
    /// By the member who saw, and then by the target.
    pub(crate) reports: BTreeMap<(EntityId, EntityId), Report>,
    pub(crate) search: SearchMaps,
}

impl Teamwork {
    /// Removes an entity that has left the world.
    pub(crate) fn forget(&mut self, entity: EntityId) {
        self.reports.retain(|&(reporter, target), _| reporter != entity && target != entity);
        self.search.forget(entity);
    }
}

/// One agent's part in a search and in a meeting. Saved games hold it as it is, so never rename a field.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AgentTeamwork {
    pub searcher: Option<Searcher>,
    /// With the tick on which the search failed.
    pub failed_search: Option<(u64, SearchFailure)>,
    pub meeting: Option<AgentMeeting>,
    /// With the tick on which the meeting failed.
    pub failed_meeting: Option<(u64, AgentMeeting)>,
    /// The agent has just completed a meeting with this one, whom the world has not told yet.
    pub completed_with: Option<EntityId>,
}

impl Body {
    pub(crate) fn teamwork(&self) -> Option<&AgentTeamwork> {
        self.tactics.as_ref()?.teamwork.as_deref()
    }

    pub(crate) fn teamwork_mut(&mut self) -> &mut AgentTeamwork {
        self.tactics().teamwork.get_or_insert_default()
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
