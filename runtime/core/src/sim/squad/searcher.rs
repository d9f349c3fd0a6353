//! One agent's part in a search: it asks the world for a place, walks there and looks.

use glam::Vec3;
use prowl_nav::{NavStatus, OrderId};
use serde::{Deserialize, Serialize};

use super::SearchMap;
use crate::logic::{Clock, Context, Scope, Status, Value};
use crate::places::ClaimKind;
use crate::sim::{Agent, Body, Sim, View};

/// A searcher has arrived within this many meters of its place.
const ARRIVAL_DISTANCE: f32 = 0.7;
/// It looks at its place for at most this many seconds. It goes on as soon as it has seen that nobody is there.
const LOOK_SECONDS: f32 = 1.5;
/// It stays for as long as it suspects something within this many meters of its place.
const GLIMPSE_RADIUS: f32 = 2.0;

/// How an agent searches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchOptions {
    /// Only places within a walk of this many meters from the last known position are searched. 0 is no limit.
    pub radius: f32,
    /// The factor for the agent's speed.
    pub pace: f32,
    /// A search that begins starts a new map here, unless the agent is already on a map that started near here.
    pub around: Option<Vec3>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { radius: 0.0, pace: 1.0, around: None }
    }
}

/// Why a search failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SearchFailure {
    /// The agent has lost no target, and heard no noise.
    NoMap,
    /// There is no navmesh near the last known position.
    NoFloor,
    /// All of the map has been looked at.
    NothingLeft,
    /// All of the map within the radius has been looked at.
    NothingInRadius,
    /// The agent has no path to what is left.
    Unreachable,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum SearchStage {
    /// The world chooses a place on this tick or later.
    Asking(u64),
    Walking,
    /// It has no path to the last known position or to what is left, and goes as near as it can before it gives up.
    Approaching,
    /// Until this tick.
    Looking(u64),
    /// The agent has stood at its place.
    Visited,
    /// The agent could not get there, though there is a path.
    Stuck,
    Failed(SearchFailure),
}

/// Saved games hold it as it is, so never rename a field.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Searcher {
    pub stage: SearchStage,
    pub radius: f32,
    /// Where the world must start a new map.
    pub around: Option<Vec3>,
    /// The claimed place, and the tick on which it was claimed.
    pub place: Option<(Vec3, u64)>,
    /// The last move order, with its goal.
    order: Option<(OrderId, Vec3)>,
    /// The point that the search has turned the agent to.
    pub facing: Option<Vec3>,
}

impl Body {
    /// `None` unless the entity is searching now.
    pub(crate) fn searcher(&self) -> Option<&Searcher> {
        self.claims.of(ClaimKind::SearchPlace)?;
        self.teamwork()?.searcher.as_ref()
    }

    pub(crate) fn can_search(&self, view: &View) -> bool {
        let failed_search = self.teamwork().and_then(|teamwork| teamwork.failed_search);
        view.teamwork.search.available_to(self).is_some_and(|map| {
            !map.is_exhausted() && failed_search.is_none_or(|(failed_at, _)| failed_at <= map.started_at)
        })
    }

    pub(crate) fn stop_searching(&mut self) {
        self.claims.release(ClaimKind::SearchPlace);
        let teamwork = self.tactics.as_mut().and_then(|tactics| tactics.teamwork.as_mut());
        let Some(searcher) = teamwork.and_then(|teamwork| teamwork.searcher.take()) else { return };
        self.stop_facing(searcher.facing.map(Value::Vec3));
        self.withdraw_order(searcher.order.map(|(order, _)| order));
    }

    /// Turns a searcher to a point as it walks, or with `None` back to its way. Other logic that turns it comes first.
    pub(crate) fn glance(&mut self, point: Option<Vec3>) {
        let Some(&Searcher { stage, facing, .. }) = self.searcher() else { return };
        if matches!(stage, SearchStage::Looking(_)) {
            return;
        }
        self.stop_facing(facing.map(Value::Vec3));
        if self.turning_to.is_none() && self.focus.is_none() {
            self.turning_to = point.map(Value::Vec3);
        }
        if let Some(searcher) = &mut self.teamwork_mut().searcher {
            searcher.facing = point;
        }
    }

    /// Does nothing if other logic has turned the entity toward something else since.
    pub(super) fn stop_facing(&mut self, faced: Option<Value>) {
        if self.turning_to == faced {
            self.turning_to = None;
        }
    }

    /// Does nothing if other logic has given an order since.
    pub(super) fn withdraw_order(&mut self, order: Option<OrderId>) {
        if let Some(nav) = &mut self.nav
            && Some(nav.order()) == order
            && matches!(nav.status(), NavStatus::Pending | NavStatus::Moving)
        {
            nav.stop();
        }
    }
}

/// Searching together.
impl Agent<'_> {
    /// The map of where the agent's lost target may be.
    pub fn search_map(&self) -> Option<SearchMap<'_>> {
        Some(SearchMap { map: self.view.teamwork.search.available_to(self.body)?, view: self.view })
    }

    /// Whether the agent has a map with something left on it, and has not failed to search that map already.
    pub fn can_search(&self) -> bool {
        self.body.can_search(self.view)
    }

    /// Ends [`Context::search`]: releases the claimed place, and stops the walk there.
    pub fn stop_searching(&mut self) {
        self.body.stop_searching();
    }
}

impl Context<'_, Sim> {
    /// Searches for a lost target, as the Search task does. Call it again on each think while it returns `Running`.
    ///
    /// It succeeds when a target is in sight, and fails when nothing is left to search. The search ends when `scope` is
    /// left, or with [`Agent::stop_searching`].
    pub fn search(&mut self, options: SearchOptions, scope: Scope) -> Status {
        self.agent.search(options, scope, self.clock)
    }
}

impl Agent<'_> {
    pub(crate) fn search(&mut self, options: SearchOptions, scope: Scope, clock: Clock) -> Status {
        let numbers = [options.radius, options.pace, options.around.map_or(0.0, Vec3::length_squared)];
        if self.targets().iter().any(|target| target.visible) {
            self.stop_searching();
            return Status::Succeeded;
        }
        if !self.require_finite("search", &numbers) || self.nav().is_none() {
            self.stop_searching();
            return Status::Failed;
        }
        let mut searcher = self.body.searcher().cloned().unwrap_or_else(|| Searcher {
            stage: self.first_stage(options),
            radius: 0.0,
            around: options.around,
            place: None,
            order: None,
            facing: None,
        });
        if let SearchStage::Failed(failure) = searcher.stage {
            self.stop_searching();
            self.body.teamwork_mut().failed_search = Some((clock.tick, failure));
            return Status::Failed;
        }
        searcher.radius = if options.radius > 0.0 { options.radius } else { f32::MAX };
        self.go_on(&mut searcher, options.pace, clock);
        self.body.claims.hold(ClaimKind::SearchPlace, scope);
        self.body.teamwork_mut().searcher = Some(searcher);
        Status::Running
    }

    /// A search that cannot find anything fails at once, so that it does not interrupt the branch after it on every try.
    fn first_stage(&self, options: SearchOptions) -> SearchStage {
        // The maps learn of this tick's sightings and noises only after all agents have thought.
        let has_heard = self.body.senses.as_ref().is_some_and(|senses| senses.last_noise.point().is_some());
        if options.around.is_some() || has_heard || !self.targets().is_empty() {
            return SearchStage::Asking(0);
        }
        match self.view.teamwork.search.available_to(self.body) {
            None => SearchStage::Failed(SearchFailure::NoMap),
            Some(map) if map.floor.cells.is_empty() => SearchStage::Failed(SearchFailure::NoFloor),
            Some(map) if map.is_exhausted() => SearchStage::Failed(SearchFailure::NothingLeft),
            Some(_) => SearchStage::Asking(0),
        }
    }

    fn go_on(&mut self, searcher: &mut Searcher, pace: f32, clock: Clock) {
        let body = &mut *self.body;
        let (Some((place, _)), Some(nav)) = (searcher.place, &mut body.nav) else { return };
        match searcher.stage {
            SearchStage::Walking | SearchStage::Approaching if searcher.order != Some((nav.order(), place)) => {
                searcher.order = Some((nav.go_to(place, ARRIVAL_DISTANCE), place));
                nav.set_pace(pace);
                body.driven = None;
            }
            SearchStage::Walking if nav.status() == NavStatus::Arrived => {
                searcher.stage = SearchStage::Looking(clock.after(LOOK_SECONDS));
                searcher.facing = Some(place);
                body.turning_to = Some(place.into());
            }
            SearchStage::Walking if !matches!(nav.status(), NavStatus::Pending | NavStatus::Moving) => {
                searcher.stage = SearchStage::Stuck;
            }
            SearchStage::Approaching if !matches!(nav.status(), NavStatus::Pending | NavStatus::Moving) => {
                searcher.stage = SearchStage::Failed(SearchFailure::Unreachable);
            }
            // In a shadow, it takes longer than the usual look to make out what it has glimpsed.
            SearchStage::Looking(until) if clock.tick >= until => {
                let mut suspicions = body.senses.iter().flat_map(|senses| senses.awareness.suspicions());
                match suspicions.find(|suspicion| suspicion.position.distance(place) < GLIMPSE_RADIUS) {
                    Some(suspicion) => {
                        searcher.facing = Some(suspicion.position);
                        body.turning_to = Some(suspicion.position.into());
                    }
                    None => searcher.stage = SearchStage::Visited,
                }
            }
            _ => {}
        }
    }
}
