//! The corridor search, used when there are area costs or off-mesh links: A* over sample points on the portals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::{Location, Query, flat};
use crate::LinkKind;
use crate::mesh::{EdgeId, IdMap, LinkEdgeId, NONE, PolygonId, Slot};

/// A portal has a point at each end, and up to this many in all.
const POINTS: u32 = 8;
/// Meters between the points of a short portal.
const SPACING: f64 = 1.5;

/// One move from a polygon to another.
#[derive(Clone, Copy)]
pub(super) enum Passage {
    /// The edge of the polygon that is entered, and the fraction along the edge at which the search crossed it.
    Portal(EdgeId, f64),
    LinkEdge(LinkEdgeId),
}

/// A sample point on an edge, or the far end of a link edge.
#[derive(Clone, Copy)]
struct Node(u64);

impl Node {
    const LINK: u64 = 1 << 31;

    fn on_edge(edge: EdgeId, step: u32) -> Self {
        Self(EdgeId { index: edge.index * POINTS + step, ..edge }.into())
    }

    fn at_end_of(link_edge: LinkEdgeId) -> Self {
        Self(u64::from(link_edge) | Self::LINK)
    }
}

impl From<u64> for Node {
    fn from(bits: u64) -> Self {
        Self(bits)
    }
}

impl From<Node> for u64 {
    fn from(node: Node) -> Self {
        node.0
    }
}

#[derive(Default)]
pub(super) struct CorridorSearch {
    open: BinaryHeap<Reverse<u64>>,
    visits: IdMap<Node, Visit>,
    /// The cheapest corridor, from start to goal.
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, PartialEq)]
struct Visit {
    /// The lowest cost so far. It is negated when the node is closed.
    cost: f32,
    parent: Slot,
}

const START: Slot = Slot(NONE);

impl Default for Visit {
    fn default() -> Self {
        Self { cost: f32::INFINITY, parent: START }
    }
}

impl Query<'_> {
    /// A lower bound on the cost of any path from `start` to `goal` that uses a link.
    pub(super) fn min_cost_by_link(&self, start: DVec2, goal: DVec2) -> f64 {
        let link_edges = || self.mesh.link_edges().iter().filter(|link_edge| self.allows_link(link_edge));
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
            .link_edges()
            .iter()
            .filter(|link_edge| link_edge.kind == LinkKind::Teleport && self.allows_link(link_edge));
        teleports
            .map(|link_edge| point.distance(flat([link_edge.from, link_edge.to][end].position)))
            .fold(f64::INFINITY, f64::min)
    }

    /// The ends of an edge, and the number of steps between its points.
    #[inline]
    fn sample_points(&self, edge: EdgeId) -> (DVec2, DVec2, u32) {
        let [from, to] = self.mesh.ends(edge);
        (from, to, ((from.distance(to) / SPACING) as u32 + 1).min(POINTS - 1))
    }

    fn passage_to(&self, Node(bits): Node) -> Passage {
        if bits & Node::LINK != 0 {
            return Passage::LinkEdge((bits ^ Node::LINK).into());
        }
        let point = EdgeId::from(bits);
        let edge = EdgeId { index: point.index / POINTS, ..point };
        Passage::Portal(edge, f64::from(point.index % POINTS) / f64::from(self.sample_points(edge).2))
    }

    /// The polygon that a passage leads into, and the point where it does.
    pub(super) fn entry_point(&self, passage: Passage) -> (PolygonId, DVec2) {
        match passage {
            Passage::LinkEdge(link_edge) => {
                let end = self.mesh.link_edge(link_edge).to;
                (end.polygon, flat(end.position))
            }
            Passage::Portal(edge, part) => {
                let [from, to] = self.mesh.ends(edge);
                (self.mesh.polygon_of(edge), from.lerp(to, part))
            }
        }
    }
}

impl CorridorSearch {
    /// Returns false if no corridor costs less than `limit`.
    pub fn run(&mut self, query: &Query, start: &Location, goal: &Location, limit: f64) -> bool {
        let mesh = query.mesh;
        let target = flat(goal.position);
        self.open.clear();
        self.visits.clear();
        let from_teleport = query.nearest_teleport(target, 1);
        let heuristic = |at: DVec2| at.distance(target).min(from_teleport) * f64::from(query.min_cost);

        let mut best_cost = limit;
        let mut best_node = None;
        let mut node = START;
        let mut came_through = None;
        let mut cost = 0.0;
        let mut polygon = start.polygon;
        let mut at = flat(start.position);
        loop {
            let rate = query.cost_of(polygon);
            if polygon == goal.polygon && cost + rate * at.distance(target) < best_cost {
                best_cost = cost + rate * at.distance(target);
                best_node = Some(node);
            }
            for edge in mesh.edge_ids(polygon).filter(|&edge| Some(edge) != came_through) {
                let Some(twin) = mesh.edge(edge).open_twin(query.forbidden) else { continue };
                let (from, to, steps) = query.sample_points(twin);
                for step in 0..=steps {
                    let point = from.lerp(to, f64::from(step) / f64::from(steps));
                    self.relax(Node::on_edge(twin, step), cost + rate * at.distance(point), node, || heuristic(point));
                }
            }
            for (id, link_edge) in mesh.link_edges_from(polygon) {
                if query.allows_link(link_edge) {
                    let cost = cost + rate * at.distance(flat(link_edge.from.position)) + link_edge.cost;
                    self.relax(Node::at_end_of(id), cost, node, || heuristic(flat(link_edge.to.position)));
                }
            }
            let Some(next) = self.close_next(best_cost) else { break };
            (node, cost) = next;
            let passage = query.passage_to(self.visits.id_of(node));
            came_through = if let Passage::Portal(edge, _) = passage { Some(edge) } else { None };
            (polygon, at) = query.entry_point(passage);
        }

        self.passages.clear();
        let mut node = best_node.unwrap_or(START);
        while node != START {
            self.passages.push(query.passage_to(self.visits.id_of(node)));
            node = self.visits[node].parent;
        }
        self.passages.reverse();
        best_node.is_some()
    }

    #[inline]
    fn relax(&mut self, node: Node, cost: f64, parent: Slot, heuristic: impl FnOnce() -> f64) {
        let slot = self.visits.slot(node);
        let visit = &mut self.visits[slot];
        if (cost as f32) < visit.cost {
            *visit = Visit { cost: cost as f32, parent };
            self.open.push(Reverse(u64::from(((cost + heuristic()) as f32).to_bits()) << 32 | u64::from(slot.0)));
        }
    }

    /// Closes the best open node, and returns it with its cost. `None` if no open node can beat `limit`.
    fn close_next(&mut self, limit: f64) -> Option<(Slot, f64)> {
        loop {
            let Reverse(key) = self.open.pop()?;
            let can_beat_limit = f64::from(f32::from_bits((key >> 32) as u32)) < limit;
            if !can_beat_limit {
                return None;
            }
            let slot = Slot(key as u32);
            let cost = &mut self.visits[slot].cost;
            if cost.is_sign_positive() {
                *cost = -*cost;
                return Some((slot, f64::from(-*cost)));
            }
        }
    }
}
