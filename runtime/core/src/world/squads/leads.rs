//! Starts and restarts occupancy maps from what agents sense and are told. Nothing here reads where a target really is.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::NavSettings;

use crate::logic::{AssetKind, AssetPath, EntityId, Sense};
use crate::sim::squad::{Lead, SearchMaps};
use crate::sim::{Body, EventKind};
use crate::world::{EntityData, World};

/// A search around a given place goes on with a map that started within this many meters of it.
const SAME_PLACE: f32 = 2.0;
/// A script that has none of these in its text does not search, unless by a query.
const SCRIPT_FUNCTIONS: [&str; 3] = ["search(", "search_likelihood(", "likeliest_place("];

impl World {
    /// Finds the logic and the scripts that search. Other agents get no maps, and so pay nothing for them.
    pub(super) fn find_searching_files(&mut self) {
        let library = &self.logic.library;
        let mut direct = library.files_with_node("Search");
        direct.extend(library.files_with_node("Can Search"));
        let count_without_queries = direct.len();
        for (path, query) in self.logic.queries.iter() {
            if query.definition.uses_search_map() {
                direct.insert(path);
            }
        }
        let has_query = direct.len() > count_without_queries;
        let searches = |path: &&AssetPath| match self.assets.get_as::<String>(path) {
            Some(script) => {
                SCRIPT_FUNCTIONS.iter().any(|name| script.contains(name))
                    || (has_query && script.contains("run_query("))
            }
            None => {
                !direct.is_empty()
                    && path.kind().is_some_and(|kind| AssetKind::RUNNABLE.contains(&kind))
                    && library.files_under(path).iter().any(|file| direct.contains(file))
            }
        };
        let files = self.assets.paths().filter(searches).cloned().collect();
        Arc::make_mut(&mut self.view).teamwork.search.files = Arc::new(files);
    }

    fn uses_maps(&self, maps: &SearchMaps, data: &EntityData) -> bool {
        let logic = data.controller.as_ref().and_then(|controller| controller.brain.logic(&self.logic.library));
        let script = data.body.script.as_ref().map(|script| &script.file);
        maps.users.contains(&data.body.id) || logic.into_iter().chain(script).any(|file| maps.files.contains(file))
    }

    pub(super) fn follow_leads(&self, maps: &mut SearchMaps) {
        self.update_squads_of_maps(maps);

        // The agents that may have news, each with the noise that it has heard.
        let mut agents: BTreeMap<EntityId, Option<Vec3>> = BTreeMap::new();
        for &agent in maps.maps.values().flat_map(|map| &map.searchers).chain(&maps.users) {
            agents.insert(agent, None);
        }
        for event in &self.events {
            match &event.kind {
                EventKind::TargetPerceived(_) => {
                    agents.entry(event.agent).or_default();
                }
                // A target's noise is a lead by way of the awareness, and anyone else's is none.
                EventKind::NoiseHeard(noise) if noise.instigator.is_none() => {
                    agents.insert(event.agent, Some(noise.position));
                }
                _ => {}
            }
        }
        for (agent, noise) in agents {
            if let Some(data) = self.store.get(agent).filter(|data| self.uses_maps(maps, data)) {
                self.follow_leads_of(&data.body, noise, maps);
            } else {
                maps.leave(agent);
            }
        }

        for (squad, number) in self.view.squads.iter().zip(0..).filter(|(squad, _)| squad.shares_at_once()) {
            let Some(key) = maps.of_squad(number) else { continue };
            for data in squad.members.iter().filter_map(|&member| self.store.get(member)) {
                if self.uses_maps(maps, data) {
                    maps.join(data.body.id, key);
                }
            }
        }
    }

    /// An agent that has left a squad leaves its map.
    fn update_squads_of_maps(&self, maps: &mut SearchMaps) {
        let mut gone = Vec::new();
        for map in maps.maps.values() {
            let has_left = |id: &EntityId| {
                self.store.get(*id).is_none_or(|data| map.squad.is_some() && data.body.squad != map.squad)
            };
            gone.extend(map.searchers.iter().copied().filter(has_left));
        }
        for agent in gone {
            maps.leave(agent);
        }
    }

    fn follow_leads_of(&self, body: &Body, noise: Option<Vec3>, maps: &mut SearchMaps) {
        let squad = body.squad.and_then(|number| Some((number, self.view.squads.get(number as usize)?)));
        let follow = |maps: &mut SearchMaps, lead: Lead| {
            // How fast the target can go is no secret. Where it is, is.
            let nav = lead.target.and_then(|target| self.store.get(target)?.body.nav.as_ref());
            let speed = nav.map_or_else(|| NavSettings::default().speed, |nav| nav.settings.speed);
            maps.follow(body.id, squad, lead, speed, self.clock);
        };
        let lead_of = |maps: &SearchMaps| maps.of(body.id).map(|map| map.lead);

        if let Some((number, squad)) = squad {
            for sighting in squad.sightings.iter().filter(|it| it.delivery.is_some() && body.receives(&self.view, it)) {
                let lead = Lead { target: Some(sighting.entity), position: sighting.position, tick: sighting.tick };
                // A sighting is worth more than a noise, even if it took a while to be told.
                if lead_of(maps).is_none_or(|known| known.tick < lead.tick || known.target.is_none()) {
                    follow(maps, lead);
                    if let Some(map) = maps.of_mut(body.id).filter(|_| squad.settings.shout_reach.is_none()) {
                        map.squad = Some(number);
                    }
                }
            }
        }

        let current = body.senses.as_ref().and_then(|senses| senses.awareness.current());
        if let Some(target) = current {
            // What a report says is older than when it arrived, and has been followed above.
            let is_report = target.sense == Sense::Squad && squad.is_some_and(|(_, squad)| !squad.shares_at_once());
            if lead_of(maps).is_none_or(|known| known.tick < target.sensed_at && !is_report) {
                follow(maps, Lead { target: Some(target.entity), position: target.position, tick: target.sensed_at });
            }
        }

        let is_free_to_listen = current.is_none_or(|target| !target.visible && target.sensed_at < self.clock.tick);
        if let Some(position) = noise
            && is_free_to_listen
        {
            follow(maps, Lead { target: None, position, tick: self.clock.tick });
        }

        let Some(searcher) = body.searcher() else { return };
        if maps.of(body.id).is_none()
            && let Some(key) = body.squad.and_then(|number| maps.of_squad(number))
        {
            maps.join(body.id, key);
        }
        if let Some(position) = searcher.around
            && lead_of(maps).is_none_or(|known| known.position.distance(position) > SAME_PLACE)
        {
            follow(maps, Lead { target: None, position, tick: self.clock.tick });
        }
    }
}
