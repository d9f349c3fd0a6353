//! One occupancy map: where a lost target may be. It is made only from what its searchers have sensed.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{PathTest, Query};
use serde::{Deserialize, Serialize};

use super::Choice;
use super::floor::{CELL_SIZE, Floor};
use super::looking::Eyes;
use crate::logic::{Clock, EntityId};
use crate::places::ClaimKind;
use crate::sim::{Body, View};

/// Two leads that are at most this many seconds apart give the target's velocity.
const VELOCITY_SECONDS: f32 = 1.0;
/// In meters per second. A slower map would keep its searchers waiting.
const MIN_SPEED: f32 = 0.5;

/// The latest that is known of a target. Saved games hold it as it is, so never rename a field.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lead {
    /// `None` for a noise that nobody is known to have made, and for a place that logic has given.
    pub target: Option<EntityId>,
    pub position: Vec3,
    pub tick: u64,
}

#[derive(Clone, Default)]
pub(crate) struct OccupancyMap {
    /// The squad whose members can all join the map, because all of them know of its lead.
    pub squad: Option<u32>,
    /// In the order of their ids.
    pub searchers: Vec<EntityId>,
    pub lead: Lead,
    pub(super) velocity: Vec3,
    /// In meters per second.
    pub(super) speed: f32,
    /// The last tick on which anyone remembered the target, searched, or ran a query on the map.
    pub used_at: u64,
    /// The tick on which the map was made, which is later than its lead's if that took time to be told.
    pub started_at: u64,
    pub(super) has_started: bool,
    /// A copy of the view shares it, until one of the two changes it.
    pub(super) floor: Arc<Floor>,
}

impl OccupancyMap {
    /// A map with no searchers. `previous` is the lead before this one, and `top_speed` is the target's.
    pub fn new(lead: Lead, previous: Option<Lead>, top_speed: f32, clock: Clock) -> Self {
        let mut velocity = Vec3::ZERO;
        if let Some(previous) = previous.filter(|previous| lead.target.is_some() && previous.target == lead.target) {
            let seconds = Clock { tick: lead.tick, ..clock }.seconds_since(previous.tick);
            if seconds > 0.0 && seconds <= VELOCITY_SECONDS {
                velocity = (lead.position - previous.position).with_y(0.0) / seconds;
            }
        }
        // A target that seems much faster than it can run was teleported, or was heard through an opening.
        let top_speed = top_speed.max(MIN_SPEED);
        if !(0.0..=2.0 * top_speed).contains(&velocity.length()) {
            velocity = Vec3::ZERO;
        }
        Self {
            lead,
            velocity,
            speed: top_speed.max(velocity.length()),
            used_at: clock.tick,
            started_at: clock.tick,
            ..Self::default()
        }
    }

    /// The meters that the target can have walked.
    fn reach(&self, clock: Clock) -> f32 {
        self.speed * clock.seconds_since(self.lead.tick)
    }

    pub fn is_spreading(&self) -> bool {
        !self.has_started || self.floor.front().is_some()
    }

    pub fn is_exhausted(&self) -> bool {
        !self.is_spreading() && self.floor.peak == 0.0
    }

    /// Without a navmesh the map stays empty.
    pub fn spread(&mut self, query: Option<Query>, clock: Clock, budget: &mut u32) {
        let reach = self.reach(clock);
        let is_new = !std::mem::replace(&mut self.has_started, true);
        let Some(query) = query else { return };
        if is_new {
            Arc::make_mut(&mut self.floor).start(&query, self.lead.position);
        }
        if self.floor.front().is_some_and(|distance| distance <= reach) {
            let heading = (self.velocity * 2.0 / self.speed).clamp_length_max(1.0);
            Arc::make_mut(&mut self.floor).spread(&query, reach, heading, budget);
        }
    }

    /// Returns the point that the searcher should glance at.
    pub fn look(&mut self, searcher: &Body, view: &View, clock: Clock, dt: f32) -> Option<Vec3> {
        if self.is_exhausted() {
            return None;
        }
        let reach = self.reach(clock);
        Arc::make_mut(&mut self.floor).look(&Eyes::of(searcher, view)?, reach, dt)
    }

    pub fn wipe(&mut self, point: Vec3, with_neighbors: bool) {
        Arc::make_mut(&mut self.floor).wipe(point, with_neighbors);
    }

    /// From 0 to 1, where 1 is the likeliest place of the map.
    pub fn likelihood_at(&self, point: Vec3) -> f32 {
        let weight = self.floor.cell_at(point).map_or(0.0, |index| self.floor.cell(index).weight());
        if weight > 0.0 { weight / self.floor.peak } else { 0.0 }
    }

    pub fn likeliest_place(&self) -> Option<Vec3> {
        let peak = self.floor.peak;
        self.floor.cells.iter().find(|cell| peak > 0.0 && cell.weight() == peak).map(|cell| cell.position)
    }

    /// Where a searcher goes next, if the others have claimed these places.
    pub fn choose(&self, searcher: &Body, view: &View, radius: f32, claims: &[Vec3]) -> Choice {
        let from = searcher.feet().position;
        let query = searcher.query(&view.stage);
        let can_reach = |goal| query.is_some_and(|query| query.path_exists(from, goal, PathTest::Exact) == Ok(true));
        self.floor.choose(from, radius, claims, Eyes::of(searcher, view).as_ref(), can_reach)
    }
}

/// An occupancy map: where a lost target may be. [`World::search_maps`](crate::World::search_maps) gives them.
#[derive(Clone, Copy)]
#[doc(alias("OccupancyMap", "InfluenceMap"))]
pub struct SearchMap<'a> {
    pub(crate) map: &'a OccupancyMap,
    pub(crate) view: &'a View,
}

/// A patch of floor that a [`SearchMap`] has spread to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchCell {
    /// A point of the cell on the navmesh. It is the middle of the cell's square, if that is on the navmesh.
    pub position: Vec3,
    /// 0 if the cell has been wiped, and 1 for the likeliest cell of the map.
    pub likelihood: f32,
}

impl<'a> SearchMap<'a> {
    /// The agents that share the map, in the order of their ids.
    pub fn searchers(self) -> &'a [EntityId] {
        &self.map.searchers
    }

    /// The name of the squad, if all of that squad knows what the map started from.
    pub fn squad(self) -> Option<&'a str> {
        Some(&self.view.squads.get(self.map.squad? as usize)?.settings.name)
    }

    /// The target. `None` if the map started from a noise or from a given place.
    pub fn target(self) -> Option<EntityId> {
        self.map.lead.target
    }

    /// The last known position, where the map started.
    pub fn origin(self) -> Vec3 {
        self.map.lead.position
    }

    /// The width of a cell's square, in meters.
    pub fn cell_size(self) -> f32 {
        CELL_SIZE
    }

    /// Whether there is floor that the map will still spread to.
    pub fn is_spreading(self) -> bool {
        self.map.is_spreading()
    }

    /// The cells that the map has spread to, including the wiped ones.
    pub fn cells(self) -> impl Iterator<Item = SearchCell> + 'a {
        let floor = &*self.map.floor;
        floor.cells.iter().filter(|cell| cell.is_reached).map(move |cell| SearchCell {
            position: cell.position,
            likelihood: if floor.peak > 0.0 { cell.weight() / floor.peak } else { 0.0 },
        })
    }

    /// The [likelihood](SearchCell::likelihood) at a point on the floor. It is 0 where the map has not spread.
    pub fn likelihood_at(self, point: Vec3) -> f32 {
        self.map.likelihood_at(point)
    }

    /// The position of the likeliest cell. `None` if nothing is left.
    pub fn likeliest_place(self) -> Option<Vec3> {
        self.map.likeliest_place()
    }

    /// Each searcher that has claimed a place, with the place.
    pub fn claims(self) -> impl Iterator<Item = (EntityId, Vec3)> + 'a {
        let places = self.view.claim_table.holders.iter().filter(|(claim, _)| claim.kind() == ClaimKind::SearchPlace);
        let own = places.filter(move |(_, holder)| self.map.searchers.binary_search(holder).is_ok());
        own.filter_map(|(claim, &holder)| Some((holder, claim.point()?)))
    }
}
