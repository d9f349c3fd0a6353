//! The patch search. It runs backward from the goals over patches, and ignores the walls within each patch.
//!
//! A patch is the connected floor of one area type in one tile. So the search knows of roads, swamps, rivers and links,
//! and its costs are a much tighter bound for the [fine search](super::fine) than a straight line is.

use glam::DVec2;

use super::estimate::{Approach, Direction, Estimate, StraightBound};
use super::shortcuts::CheapFloor;
use super::wavefront::{Cells, Hop, Portal, Precision, Sampling, Target, Wavefront};
use super::{Location, Query, flat};
use crate::NavMesh;
use crate::mesh::{EdgeId, IdMap, LinkEdgeId, MeshTile, PatchId, PolygonId, Zone};

/// A portal is compared with this many earlier gates between the same patches.
const MAX_LINES: usize = 16;
/// In meters.
const OFF_LINE: f64 = 1e-4;

/// The costs of this search count for a little more than they are, so that the fine search does not try every way that
/// is as good as the best. The path can cost this many times the cheapest for it.
const WEIGHT: f64 = 1.004;

/// A way from one patch into another. All portals between two patches that lie on one line are one gate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    patch: u32,
    beyond: PatchId,
    /// The right end and the left end.
    ends: [DVec2; 2],
    /// The least of its edges on this side, and on the other.
    edge: EdgeId,
    twin: EdgeId,
    zone: Zone,
    zone_beyond: Zone,
}

impl Gate {
    fn is_in_line_with(&self, other: &Self) -> bool {
        let along = (self.ends[1] - self.ends[0]).normalize();
        along.dot(other.ends[1] - other.ends[0]) > 0.0
            && other.ends.iter().all(|&end| along.perp_dot(end - self.ends[0]).abs() < OFF_LINE)
    }

    fn extend_over(&mut self, other: &Self) {
        let along = self.ends[1] - self.ends[0];
        if along.dot(other.ends[0] - self.ends[0]) < 0.0 {
            self.ends[0] = other.ends[0];
        }
        if along.dot(other.ends[1] - self.ends[1]) > 0.0 {
            self.ends[1] = other.ends[1];
        }
        self.twin = self.twin.min(other.twin);
    }
}

impl NavMesh {
    #[inline]
    pub(super) fn patch_of(&self, polygon: PolygonId) -> PatchId {
        PatchId { tile: polygon.tile, index: self.polygon(polygon).patch }
    }

    /// Sorted by patch.
    fn find_gates(&self, tile: &MeshTile) -> Box<[Gate]> {
        let mut gates = Vec::new();
        for (edge, index) in tile.edges.iter().zip(0..) {
            let (Some(twin), Some(beyond)) = (edge.twin(), edge.beyond()) else { continue };
            let polygon = &tile.polygons[edge.polygon as usize];
            if self.patch_of(beyond) != (PatchId { tile: tile.id, index: polygon.patch }) {
                gates.push(Gate {
                    patch: polygon.patch,
                    beyond: self.patch_of(beyond),
                    ends: [edge.at, tile.edges[edge.next as usize].at],
                    edge: tile.edge_id(index),
                    twin,
                    zone: polygon.zone(),
                    zone_beyond: self.polygon(beyond).zone(),
                });
            }
        }
        gates.sort_unstable_by_key(|gate| (gate.patch, gate.beyond, gate.edge));
        let mut merged: Vec<Gate> = Vec::new();
        for gate in gates {
            let same_way = merged.iter_mut().rev().take_while(|it| (it.patch, it.beyond) == (gate.patch, gate.beyond));
            match same_way.take(MAX_LINES).find(|known| known.is_in_line_with(&gate)) {
                Some(known) => known.extend_over(&gate),
                None => merged.push(gate),
            }
        }
        merged.into()
    }
}

struct Patches<'a> {
    query: &'a Query<'a>,
    to_start: &'a StraightBound,
}

impl Cells for Patches<'_> {
    type Cell = PatchId;

    #[inline(always)]
    fn portals(&self, patch: PatchId) -> impl Iterator<Item = Portal<PatchId>> {
        let mesh = self.query.mesh;
        let tile = mesh.tile(patch.tile);
        let gates = tile.cache.gates.get_or_init(|| mesh.find_gates(tile));
        let first = gates.partition_point(|gate| gate.patch < patch.index);
        let own = gates[first..].iter().take_while(move |gate| gate.patch == patch.index);
        own.filter(|gate| self.query.allows_step(gate.zone_beyond, gate.zone)).map(|gate| Portal {
            ends: gate.ends,
            edge: gate.edge,
            twin: gate.twin,
            beyond: gate.beyond,
            rate: self.query.cost_in(gate.zone_beyond),
        })
    }

    #[inline(always)]
    fn hops(&self, patch: PatchId) -> impl Iterator<Item = Hop<PatchId>> {
        let query = self.query;
        let tile = query.mesh.tile(patch.tile);
        let arriving = tile.arriving_link_edges.iter().zip(0..).filter(move |(edge, _)| {
            tile.polygons[edge.to.polygon.index as usize].patch == patch.index && query.allows_link(edge)
        });
        arriving.map(move |(edge, index)| Hop {
            id: LinkEdgeId { tile: patch.tile, index },
            from: flat(edge.to.position),
            to: flat(edge.from.position),
            cost: edge.cost,
            beyond: query.mesh.patch_of(edge.from.polygon),
            rate: query.cost_of(edge.from.polygon),
        })
    }

    #[inline(always)]
    fn estimate(&self, _: PatchId, at: DVec2) -> f64 {
        self.to_start.from(at)
    }

    #[inline(always)]
    fn estimate_along(&self, _: PatchId, approach: &Approach) -> f64 {
        self.to_start.along(approach)
    }
}

#[derive(Default)]
pub(super) struct PatchSearch {
    pub waves: Wavefront<PatchId>,
    to_start: StraightBound,
    /// When the search has ended: a linked list of the closed nodes of each patch. An entry is one more than the index
    /// of a node, and 0 ends a list.
    firsts: IdMap<PatchId, u32>,
    nexts: Vec<u32>,
}

impl PatchSearch {
    /// `distance` is about the length of the way. It must cost less than `limit`.
    pub fn begin(
        &mut self,
        query: &Query,
        start: &Location,
        goals: &[Location],
        cheap: CheapFloor,
        distance: f64,
        limit: f64,
    ) {
        let mesh = query.mesh;
        self.to_start.aim(query, std::slice::from_ref(start), cheap, Direction::Backward);
        let precision = Precision {
            portals: Sampling { spacing: distance / 6.0, max_parts: 3 },
            borders: Sampling { spacing: distance / 30.0, max_parts: 12 },
            gain: distance * cheap.rate * 5e-4,
            overrun: 1.01,
        };
        let target = Target { cell: mesh.patch_of(start.polygon), at: flat(start.position), number: 0 };
        self.waves.begin([target].into_iter(), precision, limit);
        for goal in goals {
            self.waves.add_start(mesh.patch_of(goal.polygon), flat(goal.position), query.cost_of(goal.polygon));
        }
    }

    /// Goes on until the search has ended, or has done `work` in all. Returns whether it has ended.
    pub fn advance(&mut self, query: &Query, work: u64) -> bool {
        if !self.waves.advance(&Patches { query, to_start: &self.to_start }, work) {
            return false;
        }
        self.firsts.clear();
        self.nexts.resize(self.waves.nodes.len(), 0);
        for &node in &self.waves.closed {
            let first = self.firsts.entry(self.waves.nodes[node as usize].cell);
            self.nexts[node as usize] = std::mem::replace(first, node + 1);
        }
        true
    }

    /// The cost from a point of a patch to the goal. The search must have ended.
    #[inline]
    pub fn estimate(&self, patch: PatchId, at: DVec2) -> f64 {
        self.ways_on(patch, at).map(|way| way.from(at)).fold(self.unexplored_cost(at), f64::min)
    }

    /// The same for the whole of the ways of an approach. `to_goal` bounds the ways that the search has not followed.
    #[inline]
    pub fn estimate_along(&self, patch: PatchId, approach: &Approach, to_goal: &StraightBound) -> f64 {
        let to_segment = approach.nearest().cost;
        let unexplored = to_segment + self.unexplored_cost(approach.middle);
        let least = approach.least_cost(to_segment, unexplored, self.ways_on(patch, approach.middle));
        if least < unexplored { least } else { unexplored.max(to_goal.along(approach)) }
    }

    /// A way that the search has not followed as far as this point costs at least this.
    #[inline(always)]
    fn unexplored_cost(&self, at: DVec2) -> f64 {
        WEIGHT * (self.waves.horizon() - self.to_start.from(at))
    }

    /// The ways to the goal that the search has found from around a point of a patch.
    #[inline(always)]
    fn ways_on(&self, patch: PatchId, at: DVec2) -> impl Iterator<Item = Estimate> {
        let first = self.firsts.get(patch).and_then(|first| first.checked_sub(1));
        std::iter::successors(first, |&index| self.nexts[index as usize].checked_sub(1)).map(move |index| {
            let wave = &self.waves.nodes[index as usize].wave;
            Estimate { source: wave.last_turn(at), rate: wave.rate }.times(WEIGHT)
        })
    }
}
