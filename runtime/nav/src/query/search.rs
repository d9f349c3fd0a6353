//! The exact shortest path on the navmesh.
//!
//! This is A* over the corners of walls. Visibility is computed lazily: cones wait in the open list, ordered by the
//! shortest path that could pass through them (the idea of Polyanya, by Cui, Harabor and Grastien, 2017). What a corner
//! sees nearby does not depend on the query, so the navmesh [caches](super::sightlines) it.
//!
//! The path does not depend on the heuristic, and so not on whether there are [landmarks](super::landmarks). Each leg
//! costs a little more than its length, so estimates rise strictly along a path, and every way to a corner that is as
//! short as the best is tried before that corner is closed. Among those, the ids of the corners decide.

use glam::DVec2;

use super::Location;
use super::cones::{Cone, Turn, Visible};
use super::landmarks::{GoalBounds, Landmarks};
use super::open_list::{ENTRY_BITS, OpenList};
use super::sightlines::Horizon;
use crate::NavMesh;
use crate::mesh::{CornerId, IdMap, MeshTile, PolygonId, Slot};

/// Meters that are added to each leg. It is more than the rounding of a sightline.
const LEG_COST: f64 = 2e-5;
/// A way is given up if another way to the same place is shorter by this many meters.
const CLEARLY_SHORTER: f64 = 2e-3;

/// This bit marks an open-list entry as a cone. Other entries are corners.
const CONE: u32 = 1 << (ENTRY_BITS - 1);

/// The first two eyes.
const START: u32 = 0;
const GOAL: u32 = 1;

/// A point that the search looks from: an end of the path, or a closed corner.
#[derive(Clone, Copy)]
struct Eye {
    at: DVec2,
    distance: f64,
    corner: CornerId,
    parent: u32,
}

/// The search state of a corner.
#[derive(Clone, Copy)]
struct Visit {
    /// The length of the best path to the corner so far.
    distance: f64,
    /// The eye that this path comes from.
    parent: u32,
    sees_goal: bool,
    /// Whether that path can turn at the corner, and has yet to be followed further.
    is_open: bool,
    is_closed: bool,
}

impl Default for Visit {
    fn default() -> Self {
        Self { distance: f64::INFINITY, parent: START, sees_goal: false, is_open: false, is_closed: false }
    }
}

#[derive(Clone, Copy)]
struct View {
    eye: u32,
    cone: Cone,
}

/// The shortest complete path that has been found so far.
#[derive(Clone, Copy, Default)]
struct BestPath {
    length: f64,
    last_corner: Option<CornerId>,
    /// The eye before that corner.
    parent: u32,
}

#[derive(Default)]
pub(super) struct ShortestSearch {
    /// Each entry is a corner's slot, or an index into `views`.
    open: OpenList,
    views: Vec<View>,
    free_views: Vec<u32>,
    eyes: Vec<Eye>,
    visits: IdMap<CornerId, Visit>,
    /// The corners that the goal is known to see.
    goal_corners: Vec<(CornerId, DVec2)>,
    /// Holds the entries of the open list while they get new estimates.
    entries: Vec<u32>,
    /// Whether those are all that it sees.
    is_goal_listed: bool,
    /// Set when the search begins to use landmarks.
    goal_bounds: Option<GoalBounds>,
    best: BestPath,
    /// It counts a cached list as the same work, whether or not the list had to be made.
    pub work: u64,
}

impl ShortestSearch {
    pub fn clear(&mut self) {
        self.eyes.clear();
        self.work = 0;
    }

    pub fn begin(&mut self, mesh: &NavMesh, start: &Location, goal: &Location) {
        self.clear();
        self.views.clear();
        self.free_views.clear();
        self.visits.clear();
        self.goal_corners.clear();
        self.goal_bounds = None;
        self.is_goal_listed = false;
        self.best = BestPath { length: f64::INFINITY, ..BestPath::default() };
        for end in [start, goal] {
            let at = mesh.strictly_inside(end);
            self.eyes.push(Eye { at, distance: 0.0, corner: CornerId::default(), parent: START });
        }
        self.open.restart((self.straight_length() / 4000.0).max(1.0));
        let line = [self.eyes[START as usize].at, self.eyes[GOAL as usize].at];
        if mesh.is_in_line([start.polygon, goal.polygon], line, || self.work += 1) {
            self.best.length = self.straight_length();
            return;
        }
        let mut run = Run { mesh, landmarks: None, search: self };
        run.look_from_end(GOAL, goal.polygon);
        run.look_from_end(START, start.polygon);
    }

    /// Goes on until the search has ended, or has done `work` in all. Returns whether it has ended.
    pub fn advance(&mut self, mesh: &NavMesh, landmarks: Option<&Landmarks>, work: u64) -> bool {
        let mut run = Run { mesh, landmarks: None, search: self };
        if let Some(landmarks) = landmarks {
            if run.search.goal_bounds.is_none() {
                let work_to_begin = if run.search.is_goal_listed { 0 } else { landmarks.work_to_begin };
                if run.advance(work.min(work_to_begin)) {
                    return true;
                }
                if run.search.work >= work {
                    return false;
                }
                run.begin_to_use(landmarks);
            }
            run.landmarks = Some(landmarks);
        }
        run.advance(work)
    }

    pub fn straight_length(&self) -> f64 {
        self.eyes[START as usize].at.distance(self.eyes[GOAL as usize].at)
    }

    /// Infinite if no path has been found.
    pub fn length(&self) -> f64 {
        self.best.length
    }

    /// A lower bound on the length of the path, from how far the search has come.
    pub fn least_length(&self) -> f64 {
        self.eyes.last().map_or(0.0, |eye| eye.distance + eye.at.distance(self.eyes[GOAL as usize].at))
    }

    /// The corners of the best path so far, from the last to the first.
    pub fn corners(&self) -> impl Iterator<Item = CornerId> {
        self.best.last_corner.into_iter().chain(self.corners_up_to(self.best.parent))
    }

    /// The same for the path to the closed corner that is nearest to the goal.
    pub fn corners_toward_goal(&self) -> impl Iterator<Item = CornerId> {
        let to_goal = |&eye: &u32| self.eyes[eye as usize].at.distance_squared(self.eyes[GOAL as usize].at);
        let eyes = (0..self.eyes.len() as u32).filter(|&eye| eye != GOAL);
        self.corners_up_to(eyes.min_by(|a, b| to_goal(a).total_cmp(&to_goal(b))).unwrap_or(START))
    }

    fn corners_up_to(&self, last: u32) -> impl Iterator<Item = CornerId> {
        let eyes = std::iter::successors(Some(last), |&eye| Some(self.eyes[eye as usize].parent));
        eyes.take_while(|&eye| eye != START).map(|eye| self.eyes[eye as usize].corner)
    }
}

struct Run<'a> {
    mesh: &'a NavMesh,
    landmarks: Option<&'a Landmarks>,
    search: &'a mut ShortestSearch,
}

impl Run<'_> {
    fn advance(&mut self, work: u64) -> bool {
        while self.search.work < work {
            match self.search.open.pop_up_to(self.search.best.length) {
                None => return true,
                Some(corner) if corner & CONE == 0 => self.expand_corner(Slot(corner)),
                Some(view) => self.expand_view(view ^ CONE),
            }
        }
        false
    }

    #[inline(always)]
    fn look_from_end(&mut self, eye: u32, polygon: PolygonId) {
        let from = self.search.eyes[eye as usize];
        let onlookers = self.mesh.onlookers(self.mesh.tile(polygon.tile), polygon.index);
        self.mesh.look_around(
            from.at,
            polygon,
            #[inline(always)]
            |visible| match visible {
                Visible::Corner(id) => self.add_visible_corner(eye, &from, id),
                Visible::Portal(edge, _) if onlookers.is_some() || edge.leads_to_dead_end => {}
                Visible::Portal(_, cone) => self.queue_cone(eye, &from, cone),
            },
        );
        let Some(onlookers) = onlookers else { return };
        self.search.is_goal_listed |= eye == GOAL;
        self.search.work += onlookers.len() as u64 / 4;
        for onlooker in onlookers.iter().filter(|onlooker| onlooker.sees(from.at)) {
            let slot = self.search.visits.slot(onlooker.corner);
            if eye == GOAL {
                self.add_goal_corner(onlooker.corner, slot, onlooker.at);
            } else {
                self.relax(onlooker.corner, slot, onlooker.at, from.at.distance(onlooker.at) + LEG_COST, START);
            }
        }
    }

    #[inline(always)]
    fn add_goal_corner(&mut self, corner: CornerId, slot: Slot, at: DVec2) {
        let visit = &mut self.search.visits[slot];
        visit.sees_goal = true;
        self.search.goal_corners.push((corner, at));
        if visit.is_open || visit.is_closed {
            self.offer_last_corner(corner, slot);
        }
    }

    /// The landmarks' bound needs every corner that the goal sees. So this follows the goal's cones to their ends.
    fn begin_to_use(&mut self, landmarks: &Landmarks) {
        let mut entries = std::mem::take(&mut self.search.entries);
        entries.extend(self.search.open.drain());
        let mut index = 0;
        while let Some(&entry) = entries.get(index) {
            if entry & CONE != 0 && self.search.views[(entry ^ CONE) as usize].eye == GOAL {
                entries.swap_remove(index);
                self.expand_view(entry ^ CONE);
                entries.extend(self.search.open.drain());
            } else {
                index += 1;
            }
        }
        let search = &mut *self.search;
        let goal = search.eyes[GOAL as usize].at;
        let seen = search.goal_corners.iter().map(|&(corner, at)| (corner, at.distance(goal)));
        let bounds = search.goal_bounds.insert(landmarks.goal_bounds(seen));
        for entry in entries.drain(..) {
            let estimate = if entry & CONE == 0 {
                let corner = search.visits.id_of(Slot(entry));
                let rest = self.mesh.corner(corner).at.distance(goal).max(landmarks.lower_bound(corner, bounds));
                search.visits[Slot(entry)].distance + rest
            } else {
                let View { eye, cone } = search.views[(entry ^ CONE) as usize];
                let from = &search.eyes[eye as usize];
                from.distance + cone.min_path_length(self.mesh, from.at, goal)
            };
            search.open.push(estimate, entry);
        }
        search.entries = entries;
    }

    #[inline(always)]
    fn queue_cone(&mut self, eye: u32, from: &Eye, cone: Cone) {
        let search = &mut *self.search;
        let target = search.eyes[usize::from(eye != GOAL)].at;
        let estimate = from.distance + cone.min_path_length(self.mesh, from.at, target);
        if estimate >= search.best.length {
            return;
        }
        let index = search.free_views.pop().unwrap_or(search.views.len() as u32);
        match search.views.get_mut(index as usize) {
            Some(free) => *free = View { eye, cone },
            None => search.views.push(View { eye, cone }),
        }
        search.open.push(estimate, CONE | index);
    }

    /// Whether a corner at an end of a cone's portal has a shorter way to all that the cone covers of the portal.
    fn is_outrun(&self, tile: &MeshTile, from: &Eye, cone: &Cone) -> bool {
        let left = &tile.edges[cone.edge.index as usize];
        let right = &tile.edges[left.next as usize];
        let side = right.at - left.at;
        [(left, cone.right), (right, cone.left)].into_iter().any(|(end, far_side)| {
            let Some(visit) = end.corner().and_then(|corner| self.search.visits.get(corner)) else { return false };
            let far = far_side * (side.perp_dot(left.at - from.at) / side.perp_dot(far_side));
            visit.distance + far.distance(end.at - from.at) + CLEARLY_SHORTER < from.distance + far.length()
        })
    }

    /// Follows a cone from polygon to polygon, for as long as it does not fork.
    fn expand_view(&mut self, index: u32) {
        let View { eye, mut cone } = self.search.views[index as usize];
        self.search.free_views.push(index);
        let from = self.search.eyes[eye as usize];
        let mut tile = self.mesh.tile(cone.edge.tile);
        self.search.work += 2;
        if eye > GOAL && self.is_outrun(tile, &from, &cone) {
            return;
        }
        // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
        for _ in 0..self.mesh.polygon_count() {
            self.search.work += 1;
            if cone.edge.tile != tile.id {
                tile = self.mesh.tile(cone.edge.tile);
            }
            let mut latest = None;
            let mut has_forked = false;
            tile.look_through(
                from.at,
                cone,
                #[inline(always)]
                |visible| match visible {
                    Visible::Corner(id) => self.add_visible_corner(eye, &from, id),
                    Visible::Portal(edge, _) if edge.leads_to_dead_end => {}
                    Visible::Portal(_, next) => {
                        if let Some(earlier) = latest.replace(next) {
                            self.queue_cone(eye, &from, earlier);
                            has_forked = true;
                        }
                    }
                },
            );
            match latest {
                Some(last) if has_forked => return self.queue_cone(eye, &from, last),
                Some(only) => cone = only,
                None => return,
            }
        }
    }

    /// Records that a corner is visible from an eye.
    #[inline(always)]
    fn add_visible_corner(&mut self, eye: u32, from: &Eye, id: CornerId) {
        let corner = self.mesh.corner(id);
        let heading = corner.at - from.at;
        let can_turn = Turn::at(corner, heading).is_some();
        if !can_turn && eye <= GOAL {
            return;
        }
        let slot = self.search.visits.slot(id);
        if eye == GOAL {
            return self.add_goal_corner(id, slot, corner.at);
        }
        let visit = &mut self.search.visits[slot];
        let distance = from.distance + heading.length() + LEG_COST;
        if can_turn {
            self.relax(id, slot, corner.at, distance, eye);
        } else if distance + CLEARLY_SHORTER < visit.distance && !visit.is_closed {
            // No shortest path turns at a corner that it reaches by a detour.
            visit.distance = distance + CLEARLY_SHORTER;
            visit.is_open = false;
        }
    }

    #[inline(always)]
    fn relax(&mut self, corner: CornerId, slot: Slot, at: DVec2, distance: f64, parent: u32) {
        let search = &mut *self.search;
        let visit = &mut search.visits[slot];
        let corner_of = |eye: u32| search.eyes[eye as usize].corner;
        let is_better =
            distance < visit.distance || (distance == visit.distance && corner_of(parent) < corner_of(visit.parent));
        if visit.is_closed || !is_better {
            return;
        }
        visit.distance = distance;
        visit.parent = parent;
        visit.is_open = true;
        let sees_goal = visit.sees_goal;
        let mut rest = at.distance(search.eyes[GOAL as usize].at);
        if let (Some(landmarks), Some(bounds)) = (self.landmarks, &search.goal_bounds) {
            rest = rest.max(landmarks.lower_bound(corner, bounds));
        }
        if distance + rest < search.best.length {
            search.open.push(distance + rest, slot.0);
        }
        if sees_goal {
            self.offer_last_corner(corner, slot);
        }
    }

    #[inline(never)]
    fn offer_last_corner(&mut self, corner: CornerId, slot: Slot) {
        let search = &mut *self.search;
        let Visit { distance, parent, .. } = search.visits[slot];
        let length = distance + self.mesh.corner(corner).at.distance(search.eyes[GOAL as usize].at) + LEG_COST;
        let path = BestPath { length, last_corner: Some(corner), parent };
        let rank = |path: &BestPath| (path.length, path.last_corner, search.eyes[path.parent as usize].corner);
        if rank(&path) < rank(&search.best) {
            search.best = path;
        }
    }

    /// Expands a corner. Its successors are the corners that it hides from its parent: those between the incoming
    /// direction and the wall.
    #[inline(never)]
    fn expand_corner(&mut self, slot: Slot) {
        let visit = &mut self.search.visits[slot];
        if !std::mem::take(&mut visit.is_open) {
            return;
        }
        visit.is_closed = true;
        let Visit { distance, parent, .. } = *visit;
        let id = self.search.visits.id_of(slot);
        let tile = self.mesh.tile(id.tile);
        let corner = &tile.corners[id.index as usize];
        let heading = corner.at - self.search.eyes[parent as usize].at;
        let Some(turn) = Turn::at(corner, heading) else { return };
        let eye = self.search.eyes.len() as u32;
        let from = Eye { at: corner.at, distance, corner: id, parent };
        self.search.eyes.push(from);

        // Past the incoming direction, a path would bend away from the corner. `slack` allows for rounding in the
        // order of the lines.
        let outward = heading.perp() * [-1.0, 1.0][turn as usize];
        let slack = 2e-6 * heading.abs().element_sum() as f32;
        let sightlines = self.mesh.sightlines(tile, id.index, turn);
        let mut count = 0;
        for line in sightlines.lines.iter().take_while(|line| outward.as_vec2().dot(line.offset) <= slack * line.length)
        {
            count += 1;
            let further = distance + f64::from(line.length) + LEG_COST;
            let next = self.search.visits.slot(line.corner);
            if further <= self.search.visits[next].distance {
                self.relax(line.corner, next, corner.at + line.offset.as_dvec2(), further, eye);
            }
        }
        self.search.work += 3 + count / 2 + sightlines.horizon.len() as u64;
        for &horizon in &sightlines.horizon {
            match horizon {
                Horizon::Corner(id) => self.add_visible_corner(eye, &from, id),
                Horizon::Portal(cone) => {
                    if let Some(cone) = cone.after_turn(turn, heading + 2e-6 * outward)
                        && let Some(edge) = self.mesh.edge(cone.edge).twin()
                    {
                        self.queue_cone(eye, &from, Cone { edge, ..cone });
                    }
                }
            }
        }
    }
}
