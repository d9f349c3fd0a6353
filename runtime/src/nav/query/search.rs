//! The exact shortest path over the mesh.
//!
//! This is A* over the corners of walls, where what a corner can see is worked out only as far as it is needed: as
//! cones that spread through portals, ordered by the shortest path that could pass through them (the idea of Polyanya,
//! by Cui, Harabor and Grastien, 2017). A cone's sides always point at vertices, never at computed crossings, so
//! deciding what lies in it takes one cross product and neighbouring cones never disagree.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::Location;
use crate::nav::NavMesh;
use crate::nav::mesh::{NONE, Vertex};

/// The root of the first cones, in place of a vertex.
const START: u32 = NONE;

/// What can be seen from a root through one portal.
#[derive(Clone, Copy)]
struct Cone {
    root: u32,
    /// The portal, as the polygon on its far side has it.
    edge: u32,
    /// Directions from the root. The cone runs counter-clockwise from `right` to `left`.
    right: DVec2,
    left: DVec2,
}

/// The best known way to a corner.
#[derive(Clone, Copy, Default)]
struct Visit {
    distance: f64,
    parent: u32,
    /// The search that wrote this, so that the table never needs clearing.
    search: u32,
    settled: bool,
}

/// Something to look at later.
#[derive(Clone, Copy)]
enum Step {
    Cone(Cone),
    Corner(u32),
}

#[derive(Default)]
struct Scratch {
    /// The bits of an estimate above an index into `steps`, which sort as one integer.
    open: BinaryHeap<Reverse<u64>>,
    steps: Vec<Step>,
    visits: Vec<Visit>,
    search: u32,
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
        scratch.steps.clear();
        scratch.search = scratch.search.checked_add(1).unwrap_or_else(|| {
            scratch.visits.clear();
            1
        });
        scratch.visits.resize(scratch.visits.len().max(mesh.vertices.len()), Visit::default());

        let (from, to) = (mesh.strictly_inside(start), mesh.strictly_inside(goal));
        let mut search = Search { mesh, scratch, start: from, goal: to, goal_polygon: goal.polygon, best: None };
        search.run(start.polygon);
        let Some((_, mut root)) = search.best else { return false };
        while root != START {
            turn(&mesh.vertices[root as usize]);
            root = scratch.visits[root as usize].parent;
        }
        true
    })
}

/// A point that paths fan out from, and the length of the way to it.
#[derive(Clone, Copy)]
struct Root {
    id: u32,
    at: DVec2,
    distance: f64,
}

struct Search<'a> {
    mesh: &'a NavMesh,
    scratch: &'a mut Scratch,
    start: DVec2,
    goal: DVec2,
    goal_polygon: u32,
    /// The length of the best whole path so far, and its last root.
    best: Option<(f64, u32)>,
}

impl Search<'_> {
    fn run(&mut self, start_polygon: u32) {
        let start = self.root(START);
        for edge in self.mesh.ring(start_polygon) {
            self.reach(start, edge.vertex);
            let (right, left) = (edge.at - start.at, self.mesh.edge(edge.next).at - start.at);
            if edge.twin != NONE {
                self.queue_cone(start, Cone { root: START, edge: edge.twin, right, left });
            }
        }
        while let Some(Reverse(key)) = self.scratch.open.pop() {
            if self.best.is_some_and(|(length, _)| length as f32 <= f32::from_bits((key >> 32) as u32)) {
                return;
            }
            match self.scratch.steps[key as u32 as usize] {
                Step::Cone(cone) => self.spread(cone),
                Step::Corner(vertex) => self.go_round(vertex),
            }
        }
    }

    #[inline]
    fn root(&self, id: u32) -> Root {
        match self.mesh.vertices.get(id as usize) {
            Some(vertex) => Root { id, at: vertex.at, distance: self.scratch.visits[id as usize].distance },
            None => Root { id, at: self.start, distance: 0.0 },
        }
    }

    #[inline]
    fn queue(&mut self, estimate: f64, step: Step) {
        let key = u64::from((estimate as f32).to_bits()) << 32 | self.scratch.steps.len() as u64;
        self.scratch.steps.push(step);
        self.scratch.open.push(Reverse(key));
    }

    fn queue_cone(&mut self, root: Root, cone: Cone) {
        let portal = self.mesh.edge(cone.edge);
        let (from, side) = (portal.at - root.at, self.mesh.edge(portal.next).at - portal.at);
        let mut goal = self.goal - root.at;
        // A goal on this side of the portal can only be reached by going through and coming back.
        let beyond = side.perp_dot(goal - from);
        if beyond < 0.0 {
            goal -= side.perp() * (2.0 * beyond / side.length_squared());
        }
        let by_way_of = |direction: DVec2| {
            let crossing = direction * (side.perp_dot(from) / side.perp_dot(direction));
            crossing.length() + crossing.distance(goal)
        };
        let rest = if cone.right.perp_dot(goal) < 0.0 || goal.perp_dot(cone.left) < 0.0 {
            by_way_of(if cone.right.perp_dot(goal) < 0.0 { cone.right } else { cone.left })
        } else {
            goal.length()
        };
        self.queue(root.distance + rest, Step::Cone(cone));
    }

    /// Notes that `root` sees a vertex, if a shortest path could turn there.
    #[inline]
    fn reach(&mut self, root: Root, id: u32) {
        let vertex = &self.mesh.vertices[id as usize];
        if !vertex.is_corner {
            return;
        }
        let heading = vertex.at - root.at;
        let distance = root.distance + heading.length();
        let visit = &mut self.scratch.visits[id as usize];
        if visit.search == self.scratch.search && (visit.settled || visit.distance <= distance) {
            return;
        }
        // A way that points into the wall cannot go on, but it still shows every longer way to be useless.
        *visit = Visit { distance, parent: root.id, search: self.scratch.search, settled: false };
        if turn_at(vertex, heading).is_some() {
            self.queue(distance + vertex.at.distance(self.goal), Step::Corner(id));
        }
    }

    /// Follows a cone from polygon to polygon, for as long as it does not fork.
    fn spread(&mut self, mut cone: Cone) {
        let root = self.root(cone.root);
        // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
        for _ in 0..self.mesh.polygons.len() {
            let entry = self.mesh.edge(cone.edge);
            match self.scan(root, entry.next, cone.edge, cone.right, cone.left) {
                Some(only) => cone = only,
                None => return,
            }
        }
    }

    /// Looks at a polygon's sides from `first` up to `end`, between two directions. A lone cone that leads on is
    /// returned; several are queued.
    #[inline]
    fn scan(&mut self, root: Root, first: u32, end: u32, right: DVec2, left: DVec2) -> Option<Cone> {
        let mesh = self.mesh;
        let holds = |direction: DVec2| right.perp_dot(direction) >= 0.0 && direction.perp_dot(left) >= 0.0;
        let mut edge = mesh.edge(first);
        if edge.polygon == self.goal_polygon && holds(self.goal - root.at) {
            let length = root.distance + root.at.distance(self.goal);
            if self.best.is_none_or(|(best, _)| length < best) {
                self.best = Some((length, root.id));
            }
            return None;
        }

        let (mut latest, mut forked) = (None, false);
        let mut from = edge.at - root.at;
        loop {
            let next = mesh.edge(edge.next);
            let to = next.at - root.at;
            if holds(to) {
                self.reach(root, next.vertex);
            }
            if edge.twin != NONE && from.perp_dot(to) > 0.0 {
                let right = if right.perp_dot(from) > 0.0 { from } else { right };
                let left = if to.perp_dot(left) > 0.0 { to } else { left };
                if right.perp_dot(left) > 0.0
                    && let Some(earlier) = latest.replace(Cone { root: root.id, edge: edge.twin, right, left })
                {
                    self.queue_cone(root, earlier);
                    forked = true;
                }
            }
            if edge.next == end {
                break;
            }
            (edge, from) = (next, to);
        }
        if forked {
            self.queue_cone(root, latest.take()?);
        }
        latest
    }

    /// Spreads cones from a corner into its shadow: between the way the path came and the wall that hides the rest.
    fn go_round(&mut self, id: u32) {
        let visit = &mut self.scratch.visits[id as usize];
        if std::mem::replace(&mut visit.settled, true) {
            return;
        }
        let (mesh, parent) = (self.mesh, visit.parent);
        let (vertex, root) = (&mesh.vertices[id as usize], self.root(id));
        let heading = vertex.at - self.root(parent).at;
        let Some(turn) = turn_at(vertex, heading) else { return };

        let mut outgoing = if turn == Turn::Left { mesh.edge(vertex.wall_in).next } else { vertex.wall_out };
        while outgoing != NONE {
            let (first, incoming) = (mesh.edge(outgoing).next, mesh.previous(outgoing));
            let (mut right, mut left) = (mesh.edge(first).at - root.at, mesh.edge(incoming).at - root.at);
            outgoing = match turn {
                Turn::Left if heading.perp_dot(right) > 0.0 => {
                    mesh.edges.get(mesh.edge(outgoing).twin as usize).map_or(NONE, |twin| twin.next)
                }
                Turn::Right if heading.perp_dot(left) < 0.0 => mesh.edge(incoming).twin,
                _ => {
                    *(if turn == Turn::Left { &mut right } else { &mut left }) = heading;
                    NONE
                }
            };
            // A scan skips its first vertex, which a cone has always seen already.
            if right.perp_dot(mesh.edge(first).at - root.at) >= 0.0 {
                self.reach(root, mesh.edge(first).vertex);
            }
            if let Some(cone) = self.scan(root, first, incoming, right, left) {
                self.queue_cone(root, cone);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Left,
    Right,
}

/// The way that a taut path bends at a corner, if it can: toward the side that both walls are on.
#[inline]
fn turn_at(vertex: &Vertex, heading: DVec2) -> Option<Turn> {
    let [out, back] = vertex.walls.map(|wall| heading.perp_dot(wall));
    if back > 0.0 && out >= 0.0 { Some(Turn::Left) } else { (out < 0.0 && back <= 0.0).then_some(Turn::Right) }
}
