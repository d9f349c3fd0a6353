//! The occupancy maps of a world, and which agent is on which.
//!
//! Agents share a map only if they all know what it started from. So a map never gives away a sighting that has not been
//! reported.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Lead, OccupancyMap, SquadState};
use crate::logic::{AssetPath, Clock, EntityId};
use crate::sim::Body;

#[derive(Clone, Default)]
pub(crate) struct SearchMaps {
    pub maps: BTreeMap<u64, OccupancyMap>,
    /// The key in `maps` for each of their searchers.
    map_of: BTreeMap<EntityId, u64>,
    /// The agents that have ever asked to search, or run a query on a map.
    pub users: BTreeSet<EntityId>,
    /// The logic and the scripts that search. An agent that runs one has a map before it first asks.
    pub files: Arc<BTreeSet<AssetPath>>,
}

impl SearchMaps {
    pub fn is_unused(&self) -> bool {
        self.files.is_empty() && self.users.is_empty() && self.maps.is_empty()
    }

    pub fn of(&self, agent: EntityId) -> Option<&OccupancyMap> {
        self.maps.get(self.map_of.get(&agent)?)
    }

    pub fn of_mut(&mut self, agent: EntityId) -> Option<&mut OccupancyMap> {
        self.maps.get_mut(self.map_of.get(&agent)?)
    }

    /// The agent's map, or else the one that it would join.
    pub fn available_to(&self, body: &Body) -> Option<&OccupancyMap> {
        self.of(body.id).or_else(|| self.maps.get(&self.of_squad(body.squad?)?))
    }

    /// The newest map that is open to all of a squad.
    pub fn of_squad(&self, squad: u32) -> Option<u64> {
        let open = self.maps.iter().filter(|(_, map)| map.squad == Some(squad));
        open.max_by_key(|(_, map)| map.lead.tick).map(|(&key, _)| key)
    }

    /// Returns false if the map has no searchers, or if one of them has a map already.
    pub fn restore(&mut self, key: u64, map: OccupancyMap) -> bool {
        let is_valid = map.searchers.is_sorted()
            && !map.searchers.is_empty()
            && map.searchers.iter().all(|&searcher| self.map_of.insert(searcher, key).is_none());
        is_valid && self.maps.insert(key, map).is_none()
    }

    pub fn join(&mut self, agent: EntityId, key: u64) {
        if self.map_of.get(&agent) == Some(&key) {
            return;
        }
        self.leave(agent);
        if let Some(map) = self.maps.get_mut(&key) {
            map.searchers.insert(map.searchers.partition_point(|&other| other < agent), agent);
            self.map_of.insert(agent, key);
        }
    }

    /// A map ends when its last searcher leaves.
    pub fn leave(&mut self, agent: EntityId) {
        let Some(key) = self.map_of.remove(&agent) else { return };
        let Some(map) = self.maps.get_mut(&key) else { return };
        map.searchers.retain(|&other| other != agent);
        if map.searchers.is_empty() {
            self.maps.remove(&key);
        }
    }

    /// Puts an agent on a map that starts from a lead. `squad` is its squad, with that squad's number.
    pub fn follow(&mut self, agent: EntityId, squad: Option<(u32, &SquadState)>, lead: Lead, speed: f32, clock: Clock) {
        let shared = squad.filter(|(_, squad)| squad.shares_at_once()).map(|(number, _)| number);
        if let Some(key) = shared.and_then(|number| self.of_squad(number)) {
            self.join(agent, key);
            if let Some(map) = self.maps.get_mut(&key).filter(|map| map.lead != lead && map.lead.tick <= lead.tick) {
                let searchers = std::mem::take(&mut map.searchers);
                *map =
                    OccupancyMap { squad: shared, searchers, ..OccupancyMap::new(lead, Some(map.lead), speed, clock) };
            }
            return;
        }

        // Two who hear one noise may place it at different openings.
        let is_same = |map: &OccupancyMap| (map.lead.target, map.lead.tick) == (lead.target, lead.tick);
        let mates = squad.iter().filter(|(_, squad)| squad.settings.shares_sightings).flat_map(|(_, it)| &it.members);
        let known =
            mates.filter(|&&mate| mate != agent && self.of(mate).is_some_and(is_same)).map(|it| self.map_of[it]).next();
        let key = known.unwrap_or_else(|| {
            let key = self.maps.last_key_value().map_or(0, |(key, _)| key + 1);
            let map = OccupancyMap::new(lead, self.of(agent).map(|map| map.lead), speed, clock);
            self.maps.insert(key, OccupancyMap { squad: shared, ..map });
            key
        });
        self.join(agent, key);
    }

    /// Removes an entity that has left the world. Its searchers do not know that, and go on.
    pub fn forget(&mut self, entity: EntityId) {
        self.leave(entity);
        self.users.remove(&entity);
        for map in self.maps.values_mut().filter(|map| map.lead.target == Some(entity)) {
            map.lead.target = None;
        }
    }
}
