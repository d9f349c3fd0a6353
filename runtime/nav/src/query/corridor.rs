//! The corridor search, used when there are area costs or off-mesh links: A* over sample points on the portals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::{Location, Query, flat};
use crate::LinkKind;
use crate::mesh::NONE;

/// A portal has a point at each end, and up to this many in all.
const POINTS: u32 = 8;
/// Meters between the points of a short portal.
const SPACING: f64 = 1.5;

/// One move from a polygon to another.
#[derive(Clone, Copy)]
pub(super) enum Passage {
    /// The edge of the polygon that is entered, and the fraction along the edge at which the search crossed it.
    Portal(u32, f64),
    /// An index into the navmesh's link edges.
    LinkEdge(usize),
}

/// A node is a sample point on an edge, or the far end of a link edge. Link nodes are numbered after all edge
/// nodes.
#[derive(Default)]
pub(super) struct CorridorSearch {
    open: BinaryHeap<Reverse<u64>>,
    /// Indexed by node.
    visits: Vec<Visit>,
    touched: Vec<u32>,
    /// The cheapest corridor, from start to goal.
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, PartialEq)]
struct Visit {
    /// The lowest cost so far. It is negated when the node is closed.
    cost: f32,
    parent: u32,
}

const UNVISITED: Visit = Visit { cost: f32::INFINITY, parent: NONE };

impl Query<'_> {
    /// A lower bound on the cost of any path from `start` to `goal` that uses a link.
    pub(super) fn min_cost_by_link(&self, start: DVec2, goal: DVec2) -> f64 {
        let link_edges = || self.mesh.link_edges.iter().filter(|link_edge| self.allows_link(link_edge));
        let to_teleport = self.nearest_teleport(start, 0);
        let from_teleport = self.nearest_teleport(goal, 1);
        let through = |link_edge: &crate::mesh::LinkEdge| {
            let walked = start.distance(flat(link_edge.from.position)).min(to_teleport)
                + goal.distance(flat(link_edge.to.position)).min(from_teleport);
            walked * f64::from(self.min_cost) + link_edge.cost
        };
        link_edges().map(through).fold(f64::INFINITY, f64::min)
    }

    /// The distance to the nearest teleport entrance (`end` is 0) or exit (1). Any other link costs at least the
    /// distance that it covers.
    fn nearest_teleport(&self, point: DVec2, end: usize) -> f64 {
        let teleports = self
            .mesh
            .link_edges
            .iter()
            .filter(|link_edge| link_edge.kind == LinkKind::Teleport && self.allows_link(link_edge));
        teleports
            .map(|link_edge| point.distance(flat([link_edge.from, link_edge.to][end].position)))
            .fold(f64::INFINITY, f64::min)
    }

    /// The ends of an edge, and the number of steps between its points.
    #[inline]
    fn sample_points(&self, edge: u32) -> (DVec2, DVec2, u32) {
        let from = self.mesh.edge(edge).at;
        let to = self.mesh.edge(self.mesh.edge(edge).next).at;
        (from, to, ((from.distance(to) / SPACING) as u32 + 1).min(POINTS - 1))
    }

    fn passage_to(&self, node: u32) -> Passage {
        match (node as usize).checked_sub(self.mesh.edges.len() * POINTS as usize) {
            Some(link_edge) => Passage::LinkEdge(link_edge),
            None => Passage::Portal(
                node / POINTS,
                f64::from(node % POINTS) / f64::from(self.sample_points(node / POINTS).2),
            ),
        }
    }

    /// The polygon that a passage leads into, and the point where it does.
    pub(super) fn entry_point(&self, passage: Passage) -> (u32, DVec2) {
        match passage {
            Passage::LinkEdge(link_edge) => {
                (self.mesh.link_edges[link_edge].to.polygon, flat(self.mesh.link_edges[link_edge].to.position))
            }
            Passage::Portal(edge, part) => {
                let edge = self.mesh.edge(edge);
                (edge.polygon, edge.at.lerp(self.mesh.edge(edge.next).at, part))
            }
        }
    }
}

impl CorridorSearch {
    /// Returns false if no corridor costs less than `limit`.
    pub fn run(&mut self, query: &Query, start: &Location, goal: &Location, limit: f64) -> bool {
        let mesh = query.mesh;
        let target = flat(goal.position);
        let first_link_node = mesh.edges.len() * POINTS as usize;
        self.open.clear();
        for node in self.touched.drain(..) {
            self.visits[node as usize] = UNVISITED;
        }
        self.visits.resize(self.visits.len().max(first_link_node + mesh.link_edges.len()), UNVISITED);
        let from_teleport = query.nearest_teleport(target, 1);
        let heuristic = |at: DVec2| at.distance(target).min(from_teleport) * f64::from(query.min_cost);

        let mut best_cost = limit;
        let mut best_node = None;
        let mut node = NONE;
        let mut cost = 0.0;
        let mut polygon = start.polygon;
        let mut at = flat(start.position);
        loop {
            let rate = query.cost_of(polygon);
            if polygon == goal.polygon && cost + rate * at.distance(target) < best_cost {
                best_cost = cost + rate * at.distance(target);
                best_node = Some(node);
            }
            for edge in mesh.polygon(polygon).edges.clone().filter(|&edge| edge != node / POINTS) {
                let Some(twin) = mesh.open_twin(mesh.edge(edge), query.forbidden) else { continue };
                let (from, to, steps) = query.sample_points(twin);
                for step in 0..=steps {
                    let point = from.lerp(to, f64::from(step) / f64::from(steps));
                    self.relax(twin * POINTS + step, cost + rate * at.distance(point), node, || heuristic(point));
                }
            }
            for (index, link_edge) in
                mesh.link_edges_from(polygon..polygon + 1).map(|index| (index, &mesh.link_edges[index]))
            {
                if query.allows_link(link_edge) {
                    let cost = cost + rate * at.distance(flat(link_edge.from.position)) + link_edge.cost;
                    self.relax((first_link_node + index) as u32, cost, node, || heuristic(flat(link_edge.to.position)));
                }
            }
            let Some(next) = self.close_next(best_cost) else { break };
            (node, cost) = next;
            (polygon, at) = query.entry_point(query.passage_to(node));
        }

        let nodes = std::iter::successors(best_node, |&node| Some(self.visits.get(node as usize)?.parent));
        self.passages.clear();
        self.passages.extend(nodes.take_while(|&node| node != NONE).map(|node| query.passage_to(node)));
        self.passages.reverse();
        best_node.is_some()
    }

    #[inline]
    fn relax(&mut self, node: u32, cost: f64, parent: u32, heuristic: impl FnOnce() -> f64) {
        let visit = &mut self.visits[node as usize];
        if (cost as f32) < visit.cost {
            if *visit == UNVISITED {
                self.touched.push(node);
            }
            *visit = Visit { cost: cost as f32, parent };
            self.open.push(Reverse(u64::from(((cost + heuristic()) as f32).to_bits()) << 32 | u64::from(node)));
        }
    }

    /// Closes the best open node, and returns it with its cost. `None` if no open node can beat `limit`.
    fn close_next(&mut self, limit: f64) -> Option<(u32, f64)> {
        loop {
            let Reverse(key) = self.open.pop()?;
            let can_beat_limit = f64::from(f32::from_bits((key >> 32) as u32)) < limit;
            if !can_beat_limit {
                return None;
            }
            let cost = &mut self.visits[key as u32 as usize].cost;
            if cost.is_sign_positive() {
                *cost = -*cost;
                return Some((key as u32, f64::from(-*cost)));
            }
        }
    }
}
