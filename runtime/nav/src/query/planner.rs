//! One search for a path, from its beginning to its end. It can be stopped after any amount of work, and go on later.
//!
//! The shortest path on foot comes first. If area costs or links may give a cheaper one, the patch search and the fine search
//! follow. The state after an amount of work depends only on the navmesh and the inputs: not on where the search was
//! stopped on the way, and not on what any cache holds.

use super::estimate::{Direction, StraightBound};
use super::fine::Polygons;
use super::landmarks::Landmarks;
use super::patches::PatchSearch;
use super::search::ShortestSearch;
use super::shortcuts::{CheapFloor, WORTH_A_SEARCH, Walk};
use super::straighten::Straightener;
use super::wavefront::Wavefront;
use super::{Location, Path, Query, flat};
use crate::NavMesh;
use crate::mesh::PolygonId;

/// For a way of fewer tiles than this, the patch search would cost more than it saves.
const PATCH_TILES: f64 = 2.5;
/// At a single point, the patch search can overestimate by about this factor. That does not matter to a path that costs
/// at most `GOOD_ENOUGH` times the patch search's own.
const PATCH_ERROR: f64 = 1.04;
const GOOD_ENOUGH: f64 = 1.012;
/// Sample points are spaced for a way of at least this many meters.
const SHORTEST_SCALE: f64 = 3.0;
/// A search counts as a detour if the path is this many times the straight line, and has taken this much work.
const DETOUR_LENGTH: f64 = 1.1;
const DETOUR_WORK: u64 = 100;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    Shortest,
    Patches,
    Fine,
    #[default]
    Ended,
}

#[derive(Default)]
pub(super) struct Planner {
    stage: Stage,
    /// The start, and then the goals.
    ends: Vec<Location>,
    shortest: ShortestSearch,
    walk: Walk,
    to_goal: StraightBound,
    patches: PatchSearch,
    has_patches: bool,
    fine: Wavefront<PolygonId>,
    straightener: Straightener,
    /// The best path so far. It has no points if there is none.
    best: Path,
    /// The index of the goal that it leads to.
    pub goal: usize,
}

impl Planner {
    fn clear(&mut self, start: Location) {
        self.ends.clear();
        self.ends.push(start);
        self.shortest.clear();
        self.patches.waves.clear();
        self.fine.clear();
        self.best.clear();
        self.walk = Walk { length: f64::INFINITY, cost: f64::INFINITY };
        self.goal = 0;
    }

    /// The filter must allow a way from `start` to `end`.
    pub fn begin(&mut self, query: &Query, start: Location, end: Location) {
        self.clear(start);
        self.ends.push(end);
        if start.polygon == end.polygon {
            self.best.points.extend([start, end]);
        } else if query.mesh.are_connected_in_tiles(&start, &end) {
            self.shortest.begin(query.mesh, &start, &end);
            self.stage = Stage::Shortest;
            return;
        }
        self.judge_walk(query);
    }

    /// Begins a search for the cheapest way to any of the goals. There must be one.
    pub fn begin_with_goals(&mut self, query: &Query, start: Location, goals: impl Iterator<Item = Location>) {
        self.clear(start);
        self.ends.extend(goals);
        self.begin_weighted(query, CheapFloor::anywhere(query));
    }

    pub fn work(&self) -> u64 {
        self.shortest.work + self.patches.waves.work + self.fine.work
    }

    /// Returns the part of the work after the first `work` that landmarks would have cut down, and tells the navmesh.
    pub fn note_detour_since(&self, mesh: &NavMesh, work: u64) -> u64 {
        let is_detour = self.shortest.work > DETOUR_WORK
            && self.shortest.least_length() > DETOUR_LENGTH * self.shortest.straight_length();
        if !is_detour || self.shortest.work <= work {
            return 0;
        }
        mesh.note_detour(self.shortest.work - work);
        self.shortest.work - work
    }

    /// Goes on until the search has ended, or has done `work` in all. Returns whether it has ended. The query and the
    /// landmarks must be the same on each call.
    pub fn advance(&mut self, query: &Query, landmarks: Option<&Landmarks>, work: u64) -> bool {
        if self.stage == Stage::Shortest {
            if !self.shortest.advance(query.mesh, landmarks, work) {
                return false;
            }
            if self.shortest.length().is_finite() {
                query.mesh.write_turns(self.ends[0], self.shortest.corners(), Some(self.ends[1]), &mut self.best);
            }
            self.judge_walk(query);
        }
        if self.stage == Stage::Patches {
            if !self.patches.advance(query, work.saturating_sub(self.shortest.work)) {
                return false;
            }
            if self.patches.waves.arrival.is_some() {
                self.fine.doubt_estimates(PATCH_ERROR, GOOD_ENOUGH * self.patches.waves.cost);
            }
            let can_be_cheaper = self.patches.waves.arrival.is_some() || !self.walk.cost.is_finite();
            self.stage = if can_be_cheaper { Stage::Fine } else { Stage::Ended };
        }
        if self.stage == Stage::Fine {
            let patches =
                if self.has_patches && self.patches.waves.arrival.is_some() { Some(&self.patches) } else { None };
            let before = self.shortest.work + self.patches.waves.work;
            if !self.fine.advance(&Polygons { query, to_goal: &self.to_goal, patches }, work.saturating_sub(before)) {
                return false;
            }
            if let Some(arrival) = self.fine.arrival {
                let ends = [self.ends[0], self.ends[1 + arrival.target]];
                if self.straightener.run(query, ends, self.fine.passages_to(arrival.node)) < self.walk.cost {
                    self.best.copy_from(&self.straightener.path);
                    self.goal = arrival.target;
                }
            }
            self.stage = Stage::Ended;
        }
        true
    }

    /// Writes the best path so far. Returns whether it leads to a goal. If not, it leads as near as the search has come.
    pub fn write(&mut self, query: &Query, path: &mut Path) -> bool {
        if !self.best.points.is_empty() {
            path.copy_from(&self.best);
            return true;
        }
        path.clear();
        path.points.push(self.ends[0]);
        if self.stage != Stage::Ended {
            self.write_unfinished(query, path);
        }
        false
    }

    #[cold]
    fn write_unfinished(&mut self, query: &Query, path: &mut Path) {
        if self.stage == Stage::Shortest {
            query.mesh.write_turns(self.ends[0], self.shortest.corners_toward_goal(), None, path);
            if !query.has_uniform_cost() {
                let allowed = path.points.windows(2).take_while(|leg| query.straight_cost(&leg[0], &leg[1]).is_some());
                path.points.truncate(1 + allowed.count());
            }
            return;
        }
        let place_of = |node: u32| {
            let polygon = self.fine.nodes[node as usize].cell;
            query.mesh.location(polygon, query.mesh.clamp_into(polygon, flat(self.ends[1].position)))
        };
        let to_goal = |&node: &u32| place_of(node).position.distance_squared(self.ends[1].position);
        if let Some(&node) = self.fine.closed.iter().min_by(|a, b| to_goal(a).total_cmp(&to_goal(b))) {
            self.straightener.run(query, [self.ends[0], place_of(node)], self.fine.passages_to(node));
            path.copy_from(&self.straightener.path);
        }
    }

    fn judge_walk(&mut self, query: &Query) {
        self.stage = Stage::Ended;
        if query.has_uniform_cost() && query.mesh.links.is_empty() {
            return;
        }
        if !self.best.points.is_empty() {
            self.walk = query.measure_walk(&self.best.points);
        }
        if !self.walk.cost.is_finite() {
            self.best.clear();
        }
        if let Some(cheap) = query.cheaper_way([&self.ends[0], &self.ends[1]], self.walk, &mut self.to_goal) {
            self.begin_weighted(query, cheap);
        }
    }

    fn begin_weighted(&mut self, query: &Query, cheap: CheapFloor) {
        let Some((start, goals)) = self.ends.split_first() else { return };
        self.to_goal.aim(query, goals, cheap, Direction::Forward);
        let at = flat(start.position);
        let straight = goals.iter().map(|goal| at.distance(flat(goal.position))).fold(f64::INFINITY, f64::min);
        let by_teleport = (self.to_goal.from(at) / cheap.rate).max(straight / 4.0);
        let distance = straight.min(by_teleport).max(SHORTEST_SCALE);
        let limit = WORTH_A_SEARCH * self.walk.cost;
        self.fine.begin_fine(query, start, goals, cheap.rate, distance, limit);
        self.has_patches = straight > PATCH_TILES * f64::from(query.mesh.tile_width());
        self.stage = Stage::Fine;
        if self.has_patches {
            self.patches.begin(query, start, goals, cheap, distance, limit);
            self.stage = Stage::Patches;
        }
    }
}

impl Query<'_> {
    fn measure_walk(&self, points: &[Location]) -> Walk {
        let length = points.windows(2).map(|leg| flat(leg[0].position).distance(flat(leg[1].position))).sum();
        if self.has_uniform_cost() {
            return Walk { length, cost: length };
        }
        let cost = points.windows(2).map(|leg| self.straight_cost(&leg[0], &leg[1]).unwrap_or(f64::INFINITY)).sum();
        Walk { length, cost }
    }
}
