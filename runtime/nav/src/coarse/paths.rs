//! What to search the coarse graph for, when a path may leave the loaded tiles.

use std::task::Poll;

use glam::{DVec2, Vec3};
use prowl_base::math::ground;

use super::HORIZON;
use super::draft::Refine;
use super::search::{Request, Search, Step};
use super::simplify::LARGEST_FILLED_HOLE;
use super::sliced::{CoarseSearch, Purpose};
use super::view::{Spot, View};
use crate::mesh::{Rectangle, flat};
use crate::query::GoalPlace;
use crate::{Filter, Location, NavMesh, Path, PathStatus, PathTest, Query, TilePosition};

/// A route that leaves the loaded tiles replaces an exact path only if it costs less than this share of it. The margin
/// covers the error of the coarse graph.
const CHEAPER: f64 = 0.99;
/// A goal can be this many meters above its floor.
const MAX_ALTITUDE: f32 = 20.0;
/// A new start of a route may cost this many times as much as the start that it replaces.
const LONGEST_DETOUR: f64 = 1.5;

impl View<'_> {
    /// The goal's place, and the spot to search for. A goal with no floor near it gets the nearest spot farther away.
    fn place_goal(&mut self, goal: Vec3) -> (GoalPlace, Option<Spot>) {
        let range = self.query.range;
        let mut place = GoalPlace::Nowhere;
        if !self.mesh.is_unloaded(goal) {
            place = self.mesh.place_goal(goal, range);
        } else if let Some(spot) = self.locate(goal, range, |_| true) {
            let error = self.shape(spot.cell).height_error();
            if (-range - error..=MAX_ALTITUDE).contains(&(goal.y - spot.position.y)) {
                return (GoalPlace::Floor(self.location(spot.cell, flat(spot.position))), Some(spot));
            }
        }
        match place.location() {
            Some(location) => (place, self.spot_of(&location, 0.0)),
            None => (place, self.locate(goal, f32::INFINITY, |_| true)),
        }
    }

    fn request(&mut self, start: &Location, goal: Vec3, spot: Option<Spot>) -> Option<Request> {
        Some(Request {
            start: self.spot_of(start, LARGEST_FILLED_HOLE)?,
            goal: spot.map_or(goal, |spot| spot.position),
            goal_cell: spot.map(|spot| spot.cell),
            limit: f64::INFINITY,
            accepts_partial: false,
            is_greedy: false,
        })
    }
}

impl Query<'_> {
    /// Whether a path between two points needs the coarse graph from the outset.
    pub(crate) fn has_unloaded_end(&self, start: &Location, goal: Vec3) -> bool {
        start.is_coarse() || self.mesh.is_unloaded(goal)
    }

    /// Begins a search through the whole level, and tells the goal's place. There is no search if the start has no floor.
    pub(crate) fn begin_whole_way(
        &self,
        start: &Location,
        goal: Vec3,
        refine: Refine,
    ) -> (GoalPlace, Option<Box<CoarseSearch>>) {
        let Some(mut view) = View::new(self) else { return (GoalPlace::Nowhere, None) };
        let (place, spot) = view.place_goal(goal);
        let Some(request) = view.request(start, goal, spot) else { return (place, None) };
        let request = Request { accepts_partial: true, ..request };
        (place, Some(CoarseSearch::new(view, request, Purpose::Whole(place), refine)))
    }

    /// Begins a search for a way that leaves the loaded tiles, and is cheaper than a path within them or is the only
    /// one. `None` if there can be no such way.
    pub(crate) fn begin_way_outside(&self, path: &Path, goal: Vec3, refine: Refine) -> Option<Box<CoarseSearch>> {
        let mut view = View::new(self)?;
        let start = *path.points.first()?;
        let limit =
            if path.status() == PathStatus::Complete { CHEAPER * self.cost_of_exact(path) } else { f64::INFINITY };
        if !self.can_leave_tiles(flat(start.position), flat(goal), limit) {
            return None;
        }
        let (place, spot) = view.place_goal(goal);
        place.location()?;
        let request = view.request(&start, goal, spot)?;
        Some(CoarseSearch::new(view, Request { limit, ..request }, Purpose::Outside { place, limit }, refine))
    }

    fn cost_of_exact(&self, path: &Path) -> f64 {
        let mut cost = 0.0;
        for (corner, leg) in path.points.windows(2).enumerate() {
            let length = flat(leg[0].position).distance(flat(leg[1].position));
            let crossing = path.crossings.iter().find(|&&(entry, _)| entry == corner);
            cost += match crossing.and_then(|(_, crossing)| self.mesh.link(crossing.link)) {
                Some(link) => link.cost_between(leg[0].position, leg[1].position),
                None if self.has_uniform_cost() => length,
                None => self.straight_cost(&leg[0], &leg[1]).unwrap_or(length),
            };
        }
        cost
    }

    /// Whether a way that costs less than `limit` could touch a tile that is not loaded.
    fn can_leave_tiles(&self, start: DVec2, goal: DVec2, limit: f64) -> bool {
        let mesh = self.mesh;
        let Some(level) = mesh.coarse.as_ref().and_then(|graph| graph.range) else { return false };
        let reach = limit / f64::from(self.min_cost);
        if !reach.is_finite() || self.distance_to_teleports(start) + self.distance_to_teleports(goal) < reach {
            return true;
        }
        let middle = start.midpoint(goal);
        let range = mesh.tile_range(Rectangle { min: middle - reach / 2.0, max: middle + reach / 2.0 });
        let first = range.first.max(level.first);
        let last = range.last.min(level.last);
        let mut positions = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| TilePosition { x, z }));
        reach > start.distance(goal)
            && positions.any(|position| {
                let Rectangle { min, max } = mesh.tile_rectangle(position);
                [start, goal].map(|end| end.clamp(min, max).distance(end)).iter().sum::<f64>() < reach
                    && mesh.stand_in_at(position).is_some_and(|shape| !shape.cells.is_empty())
            })
    }

    /// Begins to plan the start of a path again, from `start` to a corner some tiles beyond the corner `next`. The rest
    /// is kept, so the work does not depend on the length of the path. `None` if the path is too short for that.
    pub(crate) fn begin_renewal(&self, start: &Location, next: usize, path: &Path) -> Option<Box<CoarseSearch>> {
        let horizon = HORIZON * self.mesh.tile_width();
        let mut meters = 0.0;
        let mut at = start.position;
        let is_far = |corner: &usize| {
            meters += ground(path.points[*corner].position - at).length();
            at = path.points[*corner].position;
            meters > horizon && path.is_coarse_at(corner + 1) && !path.has_link_at(*corner)
        };
        let joint = (next..path.points.len()).find(is_far)?;
        let mut view = View::new(self)?;
        let spot = view.spot_of(&path.points[joint], LARGEST_FILLED_HOLE)?;
        let request = view.request(start, spot.position, Some(spot))?;
        let links = path.crossings.iter().filter(|(corner, _)| (next..joint).contains(corner));
        let extra: f32 = links.filter_map(|(_, crossing)| Some(self.mesh.link(crossing.link)?.cost)).sum();
        let limit = LONGEST_DETOUR * f64::from(meters * self.max_cost + extra);
        let purpose = Purpose::Renewal { path: path.clone(), joint, longest: LONGEST_DETOUR * f64::from(meters) };
        Some(CoarseSearch::new(view, Request { limit, ..request }, purpose, Refine::Start))
    }

    /// [`Query::path_exists`] through the whole level.
    pub(crate) fn coarse_path_exists(&self, start: Vec3, goal: Vec3, test: PathTest) -> bool {
        let Some(mut view) = View::new(self) else { return false };
        let Some(start) = self.snap_start(start) else { return false };
        let (GoalPlace::Floor(_) | GoalPlace::Beside(_), Some(spot)) = view.place_goal(goal) else { return false };
        let Some(request) = view.request(&start, goal, Some(spot)) else { return false };
        if test != PathTest::Straight {
            let mut search = Search::new(&mut view, Request { is_greedy: true, ..request });
            return matches!(search.advance(&mut view, u64::MAX), Poll::Ready(Some(_)));
        }
        let mut steps = Vec::new();
        let is_clear = view.walk(request.start.cell, flat(start.position), flat(spot.position), &mut steps);
        let rise = |end: &Step| view.location(end.cell, end.at).position.y - spot.position.y;
        is_clear && steps.last().is_some_and(|end| rise(end).abs() < self.mesh.agent_dimensions().height)
    }

    /// The start of a path, which is coarse if its tile is not loaded.
    pub(crate) fn snap_start(&self, start: Vec3) -> Option<Location> {
        if self.mesh.is_unloaded(start) {
            return self.mesh.coarse_snap(start, self.range);
        }
        self.mesh.snap(start, self.range)
    }
}

impl NavMesh {
    pub(crate) fn has_coarse_floor_for(&self, goal: Vec3) -> bool {
        let query = self.query(&Filter::default());
        View::new(&query).is_some_and(|mut view| matches!(view.place_goal(goal), (GoalPlace::Floor(_), _)))
    }
}
