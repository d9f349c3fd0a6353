//! The second search, for area costs and links: A* over points spread along the portals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::{Location, Query, flat};
use crate::LinkKind;
use crate::mesh::NONE;

/// A portal has a point at each end, and up to this many in all.
const POINTS: u32 = 8;
/// Metres between the points of a short portal.
const SPACING: f64 = 1.5;

/// One move from a polygon to another.
#[derive(Clone, Copy)]
pub(super) enum Passage {
    /// The edge of the polygon that is entered, and how far along it the search crossed.
    Portal(u32, f64),
    /// A place in the mesh's hops.
    LinkEdge(usize),
}

/// A node is a point of an edge or, after all those, the far end of a hop.
#[derive(Default)]
pub(super) struct CorridorSearch {
    open: BinaryHeap<Reverse<u64>>,
    /// By node: the least cost so far, which is negated once it is final, and the node before.
    visits: Vec<(f32, u32)>,
    touched: Vec<u32>,
    /// The cheapest way, from start to goal.
    pub passages: Vec<Passage>,
}

const UNVISITED: (f32, u32) = (f32::INFINITY, NONE);

impl Query<'_> {
    /// No way from `start` to `goal` that takes a link costs less than this.
    pub(super) fn least_cost_by_link(&self, start: DVec2, goal: DVec2) -> f64 {
        let hops = || self.mesh.hops.iter().filter(|hop| self.takes(hop));
        let (to_teleport, from_teleport) = (self.nearest_teleport(start, 0), self.nearest_teleport(goal, 1));
        let through = |hop: &crate::mesh::LinkEdge| {
            let walked = start.distance(flat(hop.from.position)).min(to_teleport)
                + goal.distance(flat(hop.to.position)).min(from_teleport);
            walked * f64::from(self.cheapest) + hop.cost
        };
        hops().map(through).fold(f64::INFINITY, f64::min)
    }

    /// The distance to the nearest entrance (0) or exit (1). Any other link costs at least the ground that it covers.
    fn nearest_teleport(&self, point: DVec2, end: usize) -> f64 {
        let teleports = self.mesh.hops.iter().filter(|hop| hop.kind == LinkKind::Teleport && self.takes(hop));
        teleports.map(|hop| point.distance(flat([hop.from, hop.to][end].position))).fold(f64::INFINITY, f64::min)
    }

    /// The ends of an edge, and the number of steps between its points.
    #[inline]
    fn spread(&self, edge: u32) -> (DVec2, DVec2, u32) {
        let (from, to) = (self.mesh.edge(edge).at, self.mesh.edge(self.mesh.edge(edge).next).at);
        (from, to, ((from.distance(to) / SPACING) as u32 + 1).min(POINTS - 1))
    }

    fn passage_to(&self, node: u32) -> Passage {
        match (node as usize).checked_sub(self.mesh.edges.len() * POINTS as usize) {
            Some(hop) => Passage::LinkEdge(hop),
            None => Passage::Portal(node / POINTS, f64::from(node % POINTS) / f64::from(self.spread(node / POINTS).2)),
        }
    }

    /// The polygon that a passage leads into, and the point where it does.
    pub(super) fn after(&self, passage: Passage) -> (u32, DVec2) {
        match passage {
            Passage::LinkEdge(hop) => (self.mesh.hops[hop].to.polygon, flat(self.mesh.hops[hop].to.position)),
            Passage::Portal(edge, part) => {
                let edge = self.mesh.edge(edge);
                (edge.polygon, edge.at.lerp(self.mesh.edge(edge.next).at, part))
            }
        }
    }
}

impl CorridorSearch {
    /// False if there is no way that costs less than `limit`.
    pub fn run(&mut self, query: &Query, start: &Location, goal: &Location, limit: f64) -> bool {
        let (mesh, target) = (query.mesh, flat(goal.position));
        let first_hop = mesh.edges.len() * POINTS as usize;
        self.open.clear();
        self.touched.drain(..).for_each(|node| self.visits[node as usize] = UNVISITED);
        self.visits.resize(self.visits.len().max(first_hop + mesh.hops.len()), UNVISITED);
        let from_teleport = query.nearest_teleport(target, 1);
        let least_left = |at: DVec2| at.distance(target).min(from_teleport) * f64::from(query.cheapest);

        let mut best = (limit, None);
        let (mut node, mut cost, (mut polygon, mut at)) = (NONE, 0.0, (start.polygon, flat(start.position)));
        loop {
            let rate = query.cost_of(polygon);
            if polygon == goal.polygon && cost + rate * at.distance(target) < best.0 {
                best = (cost + rate * at.distance(target), Some(node));
            }
            for edge in mesh.polygon(polygon).edges.clone().filter(|&edge| edge != node / POINTS) {
                let Some(twin) = mesh.open_twin(mesh.edge(edge), query.forbidden) else { continue };
                let (from, to, steps) = query.spread(twin);
                for step in 0..=steps {
                    let point = from.lerp(to, f64::from(step) / f64::from(steps));
                    self.offer(twin * POINTS + step, cost + rate * at.distance(point), node, || least_left(point));
                }
            }
            for (index, hop) in mesh.hops_from(polygon..polygon + 1).map(|index| (index, &mesh.hops[index])) {
                if query.takes(hop) {
                    let cost = cost + rate * at.distance(flat(hop.from.position)) + hop.cost;
                    self.offer((first_hop + index) as u32, cost, node, || least_left(flat(hop.to.position)));
                }
            }
            let Some(next) = self.settle_next(best.0) else { break };
            (node, cost) = next;
            (polygon, at) = query.after(query.passage_to(node));
        }

        let nodes = std::iter::successors(best.1, |&node| Some(self.visits.get(node as usize)?.1));
        self.passages.clear();
        self.passages.extend(nodes.take_while(|&node| node != NONE).map(|node| query.passage_to(node)));
        self.passages.reverse();
        best.1.is_some()
    }

    #[inline]
    fn offer(&mut self, node: u32, cost: f64, parent: u32, least_left: impl FnOnce() -> f64) {
        let visit = &mut self.visits[node as usize];
        if (cost as f32) < visit.0 {
            self.touched.extend((*visit == UNVISITED).then_some(node));
            *visit = (cost as f32, parent);
            self.open.push(Reverse(u64::from(((cost + least_left()) as f32).to_bits()) << 32 | u64::from(node)));
        }
    }

    /// The most promising node and its cost, unless it cannot beat `limit`.
    fn settle_next(&mut self, limit: f64) -> Option<(u32, f64)> {
        loop {
            let Reverse(key) = self.open.pop().filter(|key| f64::from(f32::from_bits((key.0 >> 32) as u32)) < limit)?;
            let cost = &mut self.visits[key as u32 as usize].0;
            if cost.is_sign_positive() {
                *cost = -*cost;
                return Some((key as u32, f64::from(-*cost)));
            }
        }
    }
}
