//! Spreads and wipes the occupancy maps, and gives each searcher its next place. The work of a tick is bounded.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{Filter, KeyRing, Path, PathStatus};

use crate::logic::EntityId;
use crate::places::{Claim, ClaimKind};
use crate::sim::Body;
use crate::sim::doors::DoorState;
use crate::sim::squad::{Choice, OccupancyMap, SearchFailure, SearchMap, SearchMaps, SearchStage, Searcher};
use crate::world::{EntityData, EntityRef, World};

/// How many cells all the maps of a world can reach in a second.
const CELLS_PER_SECOND: u32 = 6000;
const SECONDS_BETWEEN_LOOKS: f32 = 0.2;
/// With more searchers than this allows, each looks less often.
const LOOKS_PER_TICK: usize = 8;
const CHOICES_PER_TICK: usize = 2;
/// A searcher that found all places claimed asks again after this many seconds.
const RETRY_SECONDS: f32 = 0.3;
/// Others ignore a claim that is this many seconds old, since its holder may have stopped thinking.
const CLAIM_SECONDS: f32 = 30.0;
/// A map is dropped when nobody has remembered its target or used it for this many seconds.
const KEEP_SECONDS: f32 = 20.0;
/// A searcher walks to a point this many meters before a door that it cannot open.
const BEFORE_DOOR: f32 = 1.0;

impl World {
    /// The occupancy maps, which say where lost targets may be.
    pub fn search_maps(&self) -> impl Iterator<Item = SearchMap<'_>> {
        self.view.teamwork.search.maps.values().map(|map| SearchMap { map, view: &self.view })
    }

    pub(in crate::world) fn advance_searches(&mut self) {
        if self.view.teamwork.search.is_unused() {
            return;
        }
        let mut maps = std::mem::take(&mut Arc::make_mut(&mut self.view).teamwork.search);
        self.follow_leads(&mut maps);
        self.spread_and_wipe(&mut maps);
        self.direct_searchers(&mut maps);
        let unused = maps.maps.values().filter(|map| self.clock.has_passed(KEEP_SECONDS, map.used_at));
        for agent in Vec::from_iter(unused.flat_map(|map| map.searchers.iter().copied())) {
            maps.leave(agent);
        }
        Arc::make_mut(&mut self.view).teamwork.search = maps;
    }

    /// A query keeps the agent's map, as long as something is left of it.
    pub(in crate::world) fn note_query_of_map(&mut self, agent: EntityId) {
        let maps = &mut Arc::make_mut(&mut self.view).teamwork.search;
        maps.users.insert(agent);
        if let Some(map) = maps.of_mut(agent).filter(|map| !map.is_exhausted()) {
            map.used_at = self.clock.tick;
        }
    }

    fn searchers_of<'a>(&'a self, map: &OccupancyMap) -> Vec<&'a EntityData> {
        map.searchers.iter().filter_map(|&id| self.store.get(id)).collect()
    }

    /// Whether a searcher that is still awake has the map's target in sight.
    fn is_in_sight(&self, map: &OccupancyMap) -> bool {
        self.searchers_of(map).into_iter().filter(|data| data.is_awake()).any(|data| {
            data.body.targets().iter().any(|target| target.visible && Some(target.entity) == map.lead.target)
        })
    }

    fn spread_and_wipe(&mut self, maps: &mut SearchMaps) {
        let clock = self.clock;
        let looker_count: usize = maps.maps.values().map(|map| map.searchers.len()).sum();
        let period = clock.ticks_in(SECONDS_BETWEEN_LOOKS).max(looker_count.div_ceil(LOOKS_PER_TICK) as u64).max(1);
        let mut budget = CELLS_PER_SECOND.div_ceil(clock.rate);
        // The maps take turns to be first, so that none is starved of the budget.
        let mut all = Vec::from_iter(maps.maps.values_mut());
        let first = clock.tick.checked_rem(all.len() as u64).unwrap_or(0);
        all.rotate_left(first as usize);
        for map in all {
            let searchers = self.searchers_of(map);
            let walker = searchers.iter().find(|data| data.body.nav.is_some()).or(searchers.first());
            // A guard's key does not let its target through a door. Where nobody is known, it checks all that it can open.
            let holder = map.lead.target.and_then(|target| self.store.get(target)).or(walker.copied());
            let keys = holder.and_then(|data| data.body.nav.as_ref()).map_or(KeyRing::EMPTY, |nav| nav.keys);
            let query = walker.and_then(|EntityData { body, .. }| {
                let mesh = self.view.stage.mesh(body.profile())?;
                let query = mesh.query(body.nav.as_ref().map_or(&Filter::default(), |nav| &nav.settings.filter));
                Some(query.with_keys(keys))
            });
            map.spread(query, clock, &mut budget);
            if searchers.iter().any(|data| !data.body.targets().is_empty()) {
                map.used_at = clock.tick;
            }
        }
        let mut glances = Vec::new();
        for map in maps.maps.values_mut() {
            let is_lost = !self.is_in_sight(map);
            for data in self.searchers_of(map) {
                // A look falls on a tick of the agent's own sight check, or a quick turn would wipe what that never saw.
                let sight = data.body.senses.as_ref().and_then(|senses| senses.sight.as_ref());
                let interval = sight.map_or(1, |sight| clock.ticks_in(sight.interval).max(1));
                let period = period.next_multiple_of(interval);
                if (clock.tick + u64::from(data.body.id.index)).is_multiple_of(period) && data.is_awake() {
                    let dt = period as f32 / clock.rate as f32;
                    let glance = if is_lost { map.look(&data.body, &self.view, clock, dt) } else { None };
                    glances.push((data.body.id, glance));
                }
            }
        }
        for (id, glance) in glances {
            if let Some(data) = self.store.get_quietly(id) {
                data.body.glance(glance);
            }
        }
    }

    fn direct_searchers(&mut self, maps: &mut SearchMaps) {
        let tick = self.clock.tick;
        let mut asking = Vec::new();
        for id in Vec::from_iter(maps.users.iter().copied()) {
            let Some(body) = self.store.get(id).map(|data| &data.body) else { continue };
            let Some(&Searcher { mut stage, place, around, .. }) = body.searcher() else {
                // The branch or the state that held the search was left.
                if body.teamwork().is_some_and(|teamwork| teamwork.searcher.is_some())
                    && let Some(data) = self.store.get_mut(id)
                {
                    data.body.stop_searching();
                }
                continue;
            };
            let Some(map) = maps.of_mut(id) else {
                self.direct(id, SearchStage::Failed(SearchFailure::NoMap), None);
                continue;
            };
            let before = stage;
            if stage == SearchStage::Approaching {
                map.used_at = tick;
                if place.is_some_and(|(_, since)| since < map.started_at) {
                    stage = SearchStage::Asking(tick);
                }
            } else if let Some((place, _)) = place.filter(|_| !matches!(stage, SearchStage::Failed(_))) {
                if matches!(stage, SearchStage::Visited | SearchStage::Stuck) {
                    let can_see = body.senses.as_ref().is_some_and(|senses| senses.sight.is_some());
                    map.wipe(place, stage == SearchStage::Stuck || !can_see);
                }
                if map.likelihood_at(place) > 0.0 {
                    map.used_at = tick;
                } else {
                    stage = SearchStage::Asking(tick);
                }
            }
            if stage != before || around.is_some() {
                self.direct(id, stage, None);
            }
            if let SearchStage::Asking(due) = stage
                && due <= tick
            {
                asking.push((due, id));
            }
        }
        asking.sort_unstable();
        for (_, id) in asking.into_iter().take(CHOICES_PER_TICK) {
            if let Some(map) = maps.of_mut(id) {
                self.choose_place(id, map);
            }
        }
    }

    fn choose_place(&mut self, id: EntityId, map: &mut OccupancyMap) {
        let Some(body) = self.store.get(id).map(|data| &data.body) else { return };
        let Some(searcher) = body.searcher() else { return };
        let mut claims = Vec::new();
        // While one sees the target there is only one place to go, and it is for all.
        if !self.is_in_sight(map) {
            let places = self.searchers_of(map).into_iter().filter_map(|data| data.body.searcher()?.place);
            claims.extend(places.filter(|&(_, since)| !self.clock.has_passed(CLAIM_SECONDS, since)).map(|(at, _)| at));
        }
        match map.choose(body, &self.view, searcher.radius, &claims) {
            Choice::Place(place) => self.direct(id, SearchStage::Walking, Some(place)),
            Choice::Wait => self.direct(id, SearchStage::Asking(self.clock.after(RETRY_SECONDS)), None),
            Choice::Nothing(SearchFailure::Unreachable) if let Some(place) = self.nearest_to_origin(body, map) => {
                self.direct(id, SearchStage::Approaching, Some(place));
            }
            Choice::Nothing(failure) => return self.direct(id, SearchStage::Failed(failure), None),
        }
        map.used_at = self.clock.tick;
    }

    /// Where the searcher's way to the last known position ends, as at a locked door, unless it stands there already.
    fn nearest_to_origin(&self, body: &Body, map: &OccupancyMap) -> Option<Vec3> {
        let (query, here) = (body.query(&self.view.stage)?, body.feet().position);
        let mut path = Path::default();
        query.find_path(here, map.lead.position, &mut path).ok()?;
        if path.status() != PathStatus::Partial {
            return None;
        }
        let end = path.corners().last()?;
        // The nearest point may be at a blank wall. Whoever is inside will come out by the door.
        query.with_keys(KeyRing::MASTER).find_path(here, map.lead.position, &mut path).ok()?;
        let is_locked = |door: &DoorState| !door.is_passable() && !body.can_unlatch(door, &self.view);
        let waist = Vec3::Y * 0.5;
        let at_door = path.corners().zip(path.corners().skip(1)).enumerate().find_map(|(corner, (from, to))| {
            if let Some((_, link)) = path.crossings().iter().find(|(entered_at, _)| *entered_at == corner) {
                let mut way = link.kind.way_of_knees(from, to);
                return way
                    .find_map(|[start, end]| self.view.doors.first_between(start, end, is_locked))
                    .and(Some(from));
            }
            let door = self.view.doors.first_between(from + waist, to + waist, is_locked)?;
            Some(door.definition().position + door.normal() * BEFORE_DOOR.copysign(door.to_local(from).z))
        });
        let end = at_door.unwrap_or(end);
        (end.distance(here) > BEFORE_DOOR).then_some(end)
    }

    fn direct(&mut self, id: EntityId, stage: SearchStage, place: Option<Vec3>) {
        let Some(EntityData { body, .. }) = self.store.get_mut(id) else { return };
        let Some(searcher) = &mut body.teamwork_mut().searcher else { return };
        searcher.stage = stage;
        searcher.around = None;
        searcher.place = place.map(|place| (place, self.clock.tick));
        body.claims.set(ClaimKind::SearchPlace, place.map(Claim::search_place));
    }
}

impl EntityData {
    pub(super) fn is_awake(&self) -> bool {
        self.controller.as_ref().is_none_or(|controller| controller.enabled)
    }
}

impl<'a> EntityRef<'a> {
    /// The map of where the entity's lost target may be.
    pub fn search_map(self) -> Option<SearchMap<'a>> {
        let view = &*self.world.view;
        Some(SearchMap { map: view.teamwork.search.of(self.id())?, view })
    }

    /// Whether the Can Search condition holds for the entity.
    #[doc(hidden)]
    pub fn can_search(self) -> bool {
        self.data.body.can_search(&self.world.view)
    }

    /// Why the entity's search last failed.
    #[doc(hidden)]
    pub fn last_search_failure(self) -> Option<SearchFailure> {
        Some(self.data.body.teamwork()?.failed_search?.1)
    }

    /// Why the entity's search failed, if it did in the last step.
    #[doc(hidden)]
    pub fn search_failure(self) -> Option<SearchFailure> {
        let (tick, failure) = self.data.body.teamwork()?.failed_search?;
        (tick.saturating_add(1) == self.world.clock.tick).then_some(failure)
    }
}
