//! The exact shortest path over the mesh.
//!
//! This is A* over the corners of walls. What the start and the goal can see is worked out only as far as it is needed,
//! by cones that wait their turn by the shortest path that could pass through them (the idea of Polyanya, by Cui,
//! Harabor and Grastien, 2017). What a corner can see does not depend on the query, so the mesh remembers it.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::Location;
use super::cones::{Cone, Sighting, Turn};
use super::landmarks::GoalBounds;
use crate::NavMesh;
use crate::mesh::{NONE, Vertex};

/// The parent of a corner that the start sees.
const START: u32 = NONE;
/// Marks an entry of the queue as a cone, where others are corners.
const CONE: u32 = 1 << 31;

/// What is known of a corner.
#[derive(Clone, Copy)]
struct Visit {
    /// The length of the best way to it so far.
    distance: f64,
    parent: u32,
    sees_goal: bool,
    settled: bool,
}

const UNVISITED: Visit = Visit { distance: f64::INFINITY, parent: START, sees_goal: false, settled: false };

/// The end of the path that a cone spreads from.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Start,
    Goal,
}

#[derive(Default)]
struct Scratch {
    /// The bits of an estimate above a corner or a place in `cones`, which sort as one integer.
    open: BinaryHeap<Reverse<u64>>,
    cones: Vec<(End, Cone)>,
    /// By vertex. Between searches, all are unvisited.
    visits: Vec<Visit>,
    touched: Vec<u32>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Calls `turn` for each corner of the shortest path, from the last to the first. False if there is no path.
pub(super) fn shortest_path(mesh: &NavMesh, start: &Location, goal: &Location, mut turn: impl FnMut(&Vertex)) -> bool {
    if start.polygon == goal.polygon {
        return true;
    }
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.open.clear();
        scratch.cones.clear();
        scratch.touched.drain(..).for_each(|corner| scratch.visits[corner as usize] = UNVISITED);
        scratch.visits.resize(scratch.visits.len().max(mesh.vertices.len()), UNVISITED);

        let ends = [mesh.strictly_inside(start), mesh.strictly_inside(goal)];
        let mut search = Search {
            mesh,
            scratch,
            ends,
            goal_polygon: goal.polygon,
            best: (f64::INFINITY, START),
            goal_bounds: GoalBounds::UNSEEN,
        };
        search.run([start.polygon, goal.polygon]);
        let (length, mut corner) = search.best;
        while corner != START {
            turn(&mesh.vertices[corner as usize]);
            corner = scratch.visits[corner as usize].parent;
        }
        length.is_finite()
    })
}

struct Search<'a> {
    mesh: &'a NavMesh,
    scratch: &'a mut Scratch,
    /// By [`End`].
    ends: [DVec2; 2],
    goal_polygon: u32,
    /// The length of the best whole path so far, and its last corner.
    best: (f64, u32),
    goal_bounds: GoalBounds,
}

impl Search<'_> {
    fn run(&mut self, polygons: [u32; 2]) {
        for end in [End::Goal, End::Start] {
            self.mesh.look_around(self.ends[end as usize], polygons[end as usize], |sighting| match sighting {
                Sighting::Vertex(id) => self.see(end, id),
                Sighting::Portal(cone) => self.queue_cone(end, cone),
            });
            while self.looks_at_once()
                && let Some(cone) = self.scratch.cones.pop()
            {
                self.spread(cone);
            }
        }
        while let Some(Reverse(key)) = self.scratch.open.pop() {
            if self.best.0 as f32 <= f32::from_bits((key >> 32) as u32) {
                return;
            }
            match key as u32 {
                corner if corner & CONE == 0 => self.go_round(corner),
                place => self.spread(self.scratch.cones[(place ^ CONE) as usize]),
            }
        }
    }

    #[inline]
    fn queue(&mut self, estimate: f64, entry: u32) {
        if estimate < self.best.0 {
            self.scratch.open.push(Reverse(u64::from((estimate as f32).to_bits()) << 32 | u64::from(entry)));
        }
    }

    /// With landmarks, cones do not wait their turn: all that the goal sees must be known, and the straight-line estimate
    /// of a cone from the start would come before nearly every corner anyway.
    fn looks_at_once(&self) -> bool {
        !self.mesh.landmark_distances.is_empty()
    }

    #[inline]
    fn queue_cone(&mut self, end: End, cone: Cone) {
        if !self.looks_at_once() {
            let estimate = cone.least_length(self.mesh, self.ends[end as usize], self.ends[1 - end as usize]);
            self.queue(estimate, CONE | self.scratch.cones.len() as u32);
        }
        self.scratch.cones.push((end, cone));
    }

    /// Follows a cone from polygon to polygon, for as long as it does not fork.
    fn spread(&mut self, (end, mut cone): (End, Cone)) {
        let (mesh, [start, goal]) = (self.mesh, self.ends);
        // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
        for _ in 0..mesh.polygons.len() {
            if end == End::Start && mesh.edge(cone.edge).polygon == self.goal_polygon && cone.holds(goal - start) {
                self.best = (start.distance(goal), START);
                self.scratch.cones.clear();
                return self.scratch.open.clear();
            }
            let (mut latest, mut has_forked) = (None, false);
            mesh.look_through(self.ends[end as usize], cone, |sighting| match sighting {
                Sighting::Vertex(id) => self.see(end, id),
                Sighting::Portal(next) => {
                    if let Some(earlier) = latest.replace(next) {
                        self.queue_cone(end, earlier);
                        has_forked = true;
                    }
                }
            });
            match latest {
                Some(last) if has_forked => return self.queue_cone(end, last),
                Some(only) => cone = only,
                None => return,
            }
        }
    }

    #[inline]
    fn visit(&mut self, corner: u32) -> &mut Visit {
        let visit = &mut self.scratch.visits[corner as usize];
        if visit.distance == f64::INFINITY && !visit.sees_goal {
            self.scratch.touched.push(corner);
        }
        visit
    }

    /// Notes that one end of the path sees a vertex.
    #[inline]
    fn see(&mut self, end: End, id: u32) {
        let vertex = &self.mesh.vertices[id as usize];
        let heading = vertex.at - self.ends[end as usize];
        if Turn::at(vertex, heading).is_none() {
            return;
        }
        if end == End::Start {
            return self.arrive(id, vertex.at, heading.length(), START);
        }
        if let Some(distances) = self.mesh.landmark_distances.get(id as usize) {
            self.goal_bounds.see(distances, heading.length() as f32);
        }
        let visit = self.visit(id);
        visit.sees_goal = true;
        let length = visit.distance + heading.length();
        if length < self.best.0 {
            self.best = (length, id);
        }
    }

    #[inline]
    fn arrive(&mut self, corner: u32, at: DVec2, distance: f64, parent: u32) {
        let estimate = distance + at.distance(self.ends[End::Goal as usize]);
        let visit = self.visit(corner);
        if visit.settled || visit.distance <= distance {
            return;
        }
        (visit.distance, visit.parent) = (distance, parent);
        if visit.sees_goal && estimate < self.best.0 {
            self.best = (estimate, corner);
        }
        let by_landmarks = self
            .mesh
            .landmark_distances
            .get(corner as usize)
            .map_or(0.0, |distances| self.goal_bounds.least_from(distances));
        self.queue(estimate.max(distance + by_landmarks), corner);
    }

    /// Goes on from a corner into its shadow: between the way that the path came and the wall that hides the rest.
    fn go_round(&mut self, corner: u32) {
        let visit = &mut self.scratch.visits[corner as usize];
        if std::mem::replace(&mut visit.settled, true) {
            return;
        }
        let (mesh, Visit { distance, parent, .. }) = (self.mesh, *visit);
        let vertex = &mesh.vertices[corner as usize];
        let heading =
            vertex.at - mesh.vertices.get(parent as usize).map_or(self.ends[End::Start as usize], |from| from.at);
        let Some(turn) = Turn::at(vertex, heading) else { return };
        // Beyond the heading, a path would bend away from the corner. The slack covers the rounding in their order.
        let outward = if turn == Turn::Left { -heading.perp() } else { heading.perp() };
        let (outward, slack) = (outward.as_vec2(), 2e-6 * heading.abs().element_sum() as f32);
        for line in
            mesh.sightlines(corner, turn).iter().take_while(|line| outward.dot(line.offset) <= slack * line.length)
        {
            let further = distance + f64::from(line.length);
            if further < self.scratch.visits[line.corner as usize].distance {
                self.arrive(line.corner, vertex.at + line.offset.as_dvec2(), further, corner);
            }
        }
    }
}
