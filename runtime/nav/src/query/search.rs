//! The exact shortest path on the navmesh.
//!
//! This is A* over the corners of walls. Visibility from the start and the goal is computed lazily: cones wait in
//! the open list, ordered by the shortest path that could pass through them (the idea of Polyanya, by Cui, Harabor
//! and Grastien, 2017). Visibility between corners does not depend on the query, so the navmesh caches it.

use std::cell::RefCell;

use glam::DVec2;

use super::Location;
use super::cones::{Cone, Turn, Visible};
use super::landmarks::{GoalBounds, Landmarks};
use super::open_list::OpenList;
use crate::NavMesh;
use crate::mesh::{CornerId, Edge, IdMap, NONE, PolygonId, Slot};

/// The parent of a corner that the start sees.
const START: Slot = Slot(NONE);
/// This bit marks an open-list entry as a cone. Other entries are corners.
const CONE: u32 = 1 << 31;

/// The search state of a corner.
#[derive(Clone, Copy)]
struct Visit {
    /// The length of the best path to the corner so far.
    distance: f64,
    parent: Slot,
    sees_goal: bool,
    closed: bool,
}

impl Default for Visit {
    fn default() -> Self {
        Self { distance: f64::INFINITY, parent: START, sees_goal: false, closed: false }
    }
}

/// The end of the path that a cone spreads from.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Start,
    Goal,
}

#[derive(Default)]
struct Scratch {
    /// Each entry is a corner's slot, or an index into `cones`.
    open: OpenList,
    cones: Vec<(End, Cone)>,
    visits: IdMap<CornerId, Visit>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Calls `turn` for each corner of the shortest path, from the last to the first. Returns false if there is no
/// path.
pub(super) fn shortest_path(mesh: &NavMesh, start: &Location, goal: &Location, mut turn: impl FnMut(CornerId)) -> bool {
    if start.polygon == goal.polygon {
        return true;
    }
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.open.clear();
        scratch.cones.clear();
        scratch.visits.clear();

        let ends = [mesh.strictly_inside(start), mesh.strictly_inside(goal)];
        let mut goal_bounds = GoalBounds::EMPTY;
        let mut search = Search {
            mesh,
            scratch,
            ends,
            goal_polygon: goal.polygon,
            best: BestPath { length: f64::INFINITY, last_corner: START },
            landmarks: mesh.derived.landmarks.get(),
            goal_bounds: &mut goal_bounds,
        };
        search.run([start.polygon, goal.polygon]);
        let BestPath { length, last_corner: mut corner } = search.best;
        while corner != START {
            turn(scratch.visits.id_of(corner));
            corner = scratch.visits[corner].parent;
        }
        length.is_finite()
    })
}

/// The shortest complete path that has been found so far.
#[derive(Clone, Copy)]
struct BestPath {
    length: f64,
    last_corner: Slot,
}

struct Search<'a> {
    mesh: &'a NavMesh,
    scratch: &'a mut Scratch,
    /// Indexed by [`End`].
    ends: [DVec2; 2],
    goal_polygon: PolygonId,
    best: BestPath,
    landmarks: Option<&'a Landmarks>,
    /// A reference, so that the compiler does not copy the bounds before each loop that may read them.
    goal_bounds: &'a mut GoalBounds,
}

impl Search<'_> {
    fn run(&mut self, polygons: [PolygonId; 2]) {
        for end in [End::Goal, End::Start] {
            self.mesh.look_around(
                self.ends[end as usize],
                polygons[end as usize],
                #[inline(always)]
                |visible| match visible {
                    Visible::Corner(id) => self.add_visible_corner(end, id),
                    Visible::Portal(edge, _) if self.is_dead_end(edge) => {}
                    Visible::Portal(_, cone) => self.queue_cone(end, cone),
                },
            );
            while self.expands_cones_at_once()
                && let Some(cone) = self.scratch.cones.pop()
            {
                self.expand_cone(cone);
            }
        }
        while let Some(entry) = self.scratch.open.pop_below(self.best.length as f32) {
            match entry {
                corner if corner & CONE == 0 => self.expand_corner(Slot(corner)),
                place => self.expand_cone(self.scratch.cones[(place ^ CONE) as usize]),
            }
        }
    }

    #[inline]
    fn queue(&mut self, estimate: f64, entry: u32) {
        if estimate < self.best.length {
            self.scratch.open.push(estimate as f32, entry);
        }
    }

    /// With landmarks, cones are expanded at once instead of queued. The heuristic needs every corner that is
    /// visible from the goal, and a cone from the start would be ahead of nearly every corner in the open list
    /// anyway.
    fn expands_cones_at_once(&self) -> bool {
        self.landmarks.is_some()
    }

    /// Whether a cone through a portal can see nothing that matters: neither a new corner, nor the goal.
    #[inline]
    fn is_dead_end(&self, portal: &Edge) -> bool {
        portal.leads_to_dead_end && portal.beyond() != Some(self.goal_polygon)
    }

    #[inline(always)]
    fn queue_cone(&mut self, end: End, cone: Cone) {
        if !self.expands_cones_at_once() {
            let estimate = cone.min_path_length(self.mesh, self.ends[end as usize], self.ends[1 - end as usize]);
            self.queue(estimate, CONE | self.scratch.cones.len() as u32);
        }
        self.scratch.cones.push((end, cone));
    }

    /// Follows a cone from polygon to polygon, for as long as it does not fork.
    fn expand_cone(&mut self, (end, mut cone): (End, Cone)) {
        let mesh = self.mesh;
        let [start, goal] = self.ends;
        // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
        for _ in 0..mesh.polygon_count() {
            let is_at_goal =
                cone.edge.tile == self.goal_polygon.tile && mesh.polygon_of(cone.edge) == self.goal_polygon;
            if end == End::Start && is_at_goal && cone.contains(goal - start) {
                self.best = BestPath { length: start.distance(goal), last_corner: START };
                self.scratch.cones.clear();
                return self.scratch.open.clear();
            }
            let mut latest = None;
            let mut has_forked = false;
            mesh.look_through(
                self.ends[end as usize],
                cone,
                #[inline(always)]
                |visible| match visible {
                    Visible::Corner(id) => self.add_visible_corner(end, id),
                    Visible::Portal(edge, _) if self.is_dead_end(edge) => {}
                    Visible::Portal(_, next) => {
                        if let Some(earlier) = latest.replace(next) {
                            self.queue_cone(end, earlier);
                            has_forked = true;
                        }
                    }
                },
            );
            match latest {
                Some(last) if has_forked => return self.queue_cone(end, last),
                Some(only) => cone = only,
                None => return,
            }
        }
    }

    /// Records that a corner is visible from one end of the path.
    #[inline(always)]
    fn add_visible_corner(&mut self, end: End, id: CornerId) {
        let corner = self.mesh.corner(id);
        let heading = corner.at - self.ends[end as usize];
        if Turn::at(corner, heading).is_none() {
            return;
        }
        let slot = self.scratch.visits.slot(id);
        if end == End::Start {
            return self.relax(id, slot, corner.at, heading.length(), START);
        }
        if let Some(distances) = self.landmarks.and_then(|landmarks| landmarks.of(id)) {
            self.goal_bounds.add_corner(distances, heading.length() as f32);
        }
        let visit = &mut self.scratch.visits[slot];
        visit.sees_goal = true;
        let length = visit.distance + heading.length();
        if length < self.best.length {
            self.best = BestPath { length, last_corner: slot };
        }
    }

    #[inline(always)]
    fn relax(&mut self, corner: CornerId, slot: Slot, at: DVec2, distance: f64, parent: Slot) {
        let goal = self.ends[End::Goal as usize];
        let visit = &mut self.scratch.visits[slot];
        if visit.closed || visit.distance <= distance {
            return;
        }
        let estimate = distance + at.distance(goal);
        visit.distance = distance;
        visit.parent = parent;
        if visit.sees_goal && estimate < self.best.length {
            self.best = BestPath { length: estimate, last_corner: slot };
        }
        let estimate = match self.landmarks.and_then(|landmarks| landmarks.of(corner)) {
            Some(distances) => estimate.max(distance + self.goal_bounds.lower_bound_from(distances)),
            None => estimate,
        };
        self.queue(estimate, slot.0);
    }

    /// Expands a corner. Its successors are the corners that it hides from its parent: those between the incoming
    /// direction and the wall.
    #[inline(never)]
    fn expand_corner(&mut self, slot: Slot) {
        let visit = &mut self.scratch.visits[slot];
        if std::mem::replace(&mut visit.closed, true) {
            return;
        }
        let mesh = self.mesh;
        let Visit { distance, parent, .. } = *visit;
        let id = self.scratch.visits.id_of(slot);
        let corner = mesh.corner(id);
        let from = if parent == START {
            self.ends[End::Start as usize]
        } else {
            mesh.corner(self.scratch.visits.id_of(parent)).at
        };
        let heading = corner.at - from;
        let Some(turn) = Turn::at(corner, heading) else { return };
        // Past the incoming direction, a path would bend away from the corner. `slack` allows for rounding in the
        // order of the lines.
        let outward = heading.perp().as_vec2() * [-1.0, 1.0][turn as usize];
        let slack = 2e-6 * heading.abs().element_sum() as f32;
        mesh.with_sightlines(id, turn, |lines| {
            for line in lines.iter().take_while(|line| outward.dot(line.offset) <= slack * line.length) {
                let further = distance + f64::from(line.length);
                let next = self.scratch.visits.slot(line.corner);
                if further < self.scratch.visits[next].distance {
                    self.relax(line.corner, next, corner.at + line.offset.as_dvec2(), further, slot);
                }
            }
        });
    }
}
