//! Paths that leave the loaded tiles.

use glam::{DVec2, Vec3};
use prowl_base::math::ground;

use super::search::{Request, Route, Step};
use super::simplify::LARGEST_FILLED_HOLE;
use super::view::{Spot, View};
use crate::mesh::{Rectangle, flat};
use crate::query::GoalPlace;
use crate::{Filter, Location, NavMesh, Path, PathStatus, PathTest, Query, TilePosition};

/// A route that leaves the loaded tiles replaces an exact path only if it costs less than this share of it. The margin
/// covers the error of the coarse graph.
const CHEAPER: f64 = 0.99;
/// A goal can be this many meters above its floor.
const MAX_ALTITUDE: f32 = 20.0;
/// An agent's path is made exact for up to this many tile widths ahead.
const HORIZON: f32 = 8.0;
/// A new start of a route may cost this many times as much as the start that it replaces.
const LONGEST_DETOUR: f64 = 1.5;

/// Which parts of a route in loaded tiles are made exact.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refine {
    All,
    /// Only the start, since the tiles will have changed when an agent comes to the rest.
    Start,
}

impl Path {
    /// Whether the leg that ends at a corner is on the coarse graph, because tiles on the way were not loaded. Such a
    /// leg is approximate, and is at most one tile long unless it is a link.
    pub fn is_coarse_at(&self, corner: usize) -> bool {
        self.points.get(corner).is_some_and(Location::is_coarse)
    }

    /// Whether any part of the path is on the coarse graph.
    pub fn has_coarse_part(&self) -> bool {
        self.points.iter().any(Location::is_coarse)
    }

    /// Appends another path from the corner after `first` on.
    fn append_after(&mut self, other: &Self, first: usize) {
        let last = self.points.len() - 1;
        let crossings = other.crossings.iter().filter(|&&(corner, _)| corner >= first);
        self.crossings.extend(crossings.map(|&(corner, crossing)| (corner - first + last, crossing)));
        self.points.extend(&other.points[first + 1..]);
    }
}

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

    fn find_route(&mut self, request: Request) -> Option<Route> {
        let mut route = self.search(request)?;
        self.smooth(&mut route.steps);
        Some(route)
    }

    fn is_exact(&self, step: &Step) -> bool {
        self.is_loaded(step.cell) && step.link.is_none_or(|link| link.is_attached)
    }

    /// Writes the corners and the crossings of a route.
    fn write(&self, steps: &[Step], refine: Refine, path: &mut Path) {
        path.clear();
        path.points.push(self.location(steps[0].cell, steps[0].at));
        let mut meters_to_refine = match refine {
            Refine::All => f64::INFINITY,
            Refine::Start => f64::from(HORIZON * self.mesh.tile_width()),
        };
        let mut exact = Path::default();
        let mut done = 0;
        while done + 1 < steps.len() {
            let mut end = done;
            while meters_to_refine > 0.0 && steps.get(end + 1).is_some_and(|it| it.link.is_none() && self.is_exact(it))
            {
                meters_to_refine -= steps[end].at.distance(steps[end + 1].at);
                end += 1;
            }
            if end > done {
                let from = self.location(steps[done + 1].cell, steps[done].at);
                self.query.path_from(from, self.location(steps[end].cell, steps[end].at).position, &mut exact);
                if exact.status() == PathStatus::Complete {
                    if let Some(last) = path.points.last_mut() {
                        last.position = from.position;
                    }
                    path.append_after(&exact, 0);
                    done = end;
                    continue;
                }
            }
            let end = end.max(done + 1);
            for step in &steps[done + 1..=end] {
                let mut location = self.location(step.cell, step.at);
                if !(meters_to_refine > 0.0 && step.link.is_some() && self.is_exact(step)) {
                    location = Location::coarse(location.position);
                    if refine == Refine::Start {
                        meters_to_refine = 0.0;
                    }
                }
                path.crossings.extend(step.link.map(|link| (path.points.len() - 1, link.crossing)));
                path.points.push(location);
            }
            done = end;
        }
    }
}

impl Query<'_> {
    /// Whether a path between two points needs the coarse graph from the outset.
    pub(crate) fn has_unloaded_end(&self, start: &Location, goal: Vec3) -> bool {
        start.is_coarse() || self.mesh.is_unloaded(goal)
    }

    /// Finds a path within the loaded tiles, or over the coarse graph if the navmesh has one and that is better.
    pub(crate) fn path_across_level(&self, start: Location, goal: Vec3, path: &mut Path) {
        if self.has_unloaded_end(&start, goal) {
            self.coarse_path(start, goal, Refine::All, path);
        } else {
            self.path_from(start, goal, path);
            self.take_way_outside(goal, Refine::All, path);
        }
    }

    /// Like [`path_from`](Self::path_from), but through the whole level. The path has at least one corner.
    pub(crate) fn coarse_path(&self, start: Location, goal: Vec3, refine: Refine, path: &mut Path) -> GoalPlace {
        path.clear();
        path.points.push(start);
        path.status = PathStatus::Partial;
        let Some(mut view) = View::new(self) else { return GoalPlace::Nowhere };
        let (place, spot) = view.place_goal(goal);
        let Some(request) = view.request(&start, goal, spot) else { return place };
        if let Some(route) = view.find_route(Request { accepts_partial: true, ..request }) {
            view.write(&route.steps, refine, path);
            let is_complete = route.is_complete && place.location().is_some();
            path.status = if is_complete { PathStatus::Complete } else { PathStatus::Partial };
        }
        place
    }

    /// Replaces a path within the loaded tiles, if a way that leaves them is cheaper or is the only one. Returns the
    /// goal's place if it does.
    pub(crate) fn take_way_outside(&self, goal: Vec3, refine: Refine, path: &mut Path) -> Option<GoalPlace> {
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
        let Route { steps, .. } = view.find_route(Request { limit, ..request })?;
        if steps.iter().all(|step| view.is_exact(step)) || view.cost_from(steps[0].at, &steps) >= limit {
            return None;
        }
        view.write(&steps, refine, path);
        path.status = PathStatus::Complete;
        Some(place)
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

    /// Plans the start of a path again, from `start` to a corner some tiles beyond the corner `next`, and keeps the
    /// rest. So the cost does not depend on the length of the path. Returns false, and changes nothing, if the path is
    /// too short for that or if the way is no longer good.
    pub(crate) fn renew_start(&self, start: Location, next: usize, path: &mut Path) -> bool {
        let horizon = HORIZON * self.mesh.tile_width();
        let mut meters = 0.0;
        let mut at = start.position;
        let is_far = |corner: &usize| {
            meters += ground(path.points[*corner].position - at).length();
            at = path.points[*corner].position;
            meters > horizon && path.is_coarse_at(corner + 1) && !path.has_link_at(*corner)
        };
        let Some(joint) = (next..path.points.len()).find(is_far) else { return false };
        let Some(mut view) = View::new(self) else { return false };
        let Some(spot) = view.spot_of(&path.points[joint], LARGEST_FILLED_HOLE) else { return false };
        let Some(request) = view.request(&start, spot.position, Some(spot)) else { return false };
        let links = path.crossings.iter().filter(|(corner, _)| (next..joint).contains(corner));
        let extra: f32 = links.filter_map(|(_, crossing)| Some(self.mesh.link(crossing.link)?.cost)).sum();
        let limit = LONGEST_DETOUR * f64::from(meters * self.max_cost + extra);
        let Some(Route { steps, .. }) = view.find_route(Request { limit, ..request }) else { return false };
        let length: f64 = steps.windows(2).map(|leg| leg[0].at.distance(leg[1].at)).sum();
        if length > LONGEST_DETOUR * f64::from(meters) {
            return false;
        }
        let before = path.clone();
        view.write(&steps, Refine::Start, path);
        path.append_after(&before, joint);
        path.status = before.status;
        true
    }

    /// [`Query::path_exists`] through the whole level.
    pub(crate) fn coarse_path_exists(&self, start: Vec3, goal: Vec3, test: PathTest) -> bool {
        let Some(mut view) = View::new(self) else { return false };
        let Some(start) = self.snap_start(start) else { return false };
        let (GoalPlace::Floor(_) | GoalPlace::Beside(_), Some(spot)) = view.place_goal(goal) else { return false };
        let Some(request) = view.request(&start, goal, Some(spot)) else { return false };
        if test != PathTest::Straight {
            return view.search(Request { is_greedy: true, ..request }).is_some();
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
