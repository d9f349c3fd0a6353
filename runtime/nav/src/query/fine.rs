//! The fine search, used when there are area costs or off-mesh links. It finds the corridor of polygons.

use glam::DVec2;

use super::estimate::{Approach, StraightBound};
use super::patches::PatchSearch;
use super::wavefront::{Cells, Hop, Portal, Precision, Sampling, Target, Wavefront};
use super::{Location, Query, flat};
use crate::mesh::PolygonId;

pub(super) struct Polygons<'a> {
    pub query: &'a Query<'a>,
    pub to_goal: &'a StraightBound,
    pub patches: Option<&'a PatchSearch>,
}

impl Cells for Polygons<'_> {
    type Cell = PolygonId;

    #[inline(always)]
    fn portals(&self, polygon: PolygonId) -> impl Iterator<Item = Portal<PolygonId>> {
        let tile = self.query.mesh.tile(polygon.tile);
        tile.polygons[polygon.index as usize].edges.clone().filter_map(move |index| {
            let edge = &tile.edges[index as usize];
            Some(Portal {
                twin: edge.open_twin(self.query.mesh, self.query.forbidden)?,
                beyond: edge.beyond()?,
                ends: [edge.at, tile.edges[edge.next as usize].at],
                edge: tile.edge_id(index),
                rate: self.query.cost_in(edge.zone_beyond),
            })
        })
    }

    #[inline(always)]
    fn hops(&self, polygon: PolygonId) -> impl Iterator<Item = Hop<PolygonId>> {
        let query = self.query;
        query.mesh.link_edges_from(polygon).filter(|(_, edge)| query.allows_link(edge)).map(|(id, edge)| Hop {
            id,
            from: flat(edge.from.position),
            to: flat(edge.to.position),
            cost: edge.cost,
            beyond: edge.to.polygon,
            rate: query.cost_of(edge.to.polygon),
        })
    }

    #[inline(always)]
    fn estimate(&self, polygon: PolygonId, at: DVec2) -> f64 {
        let straight = self.to_goal.from(at);
        let Some(patches) = self.patches else { return straight };
        straight.max(patches.estimate(self.query.mesh.patch_of(polygon), at))
    }

    #[inline(always)]
    fn estimate_along(&self, polygon: PolygonId, approach: &Approach) -> f64 {
        match self.patches {
            Some(patches) => patches.estimate_along(self.query.mesh.patch_of(polygon), approach, self.to_goal),
            None => self.to_goal.along(approach),
        }
    }
}

impl Wavefront<PolygonId> {
    /// `distance` is about the length of the way. It must cost less than `limit`, on floor that costs at least `rate`.
    pub fn begin_fine(
        &mut self,
        query: &Query,
        start: &Location,
        goals: &[Location],
        rate: f64,
        distance: f64,
        limit: f64,
    ) {
        let precision = Precision {
            portals: Sampling { spacing: distance / 16.0, max_parts: 15 },
            borders: Sampling { spacing: distance / 40.0, max_parts: 24 },
            gain: distance * rate * 5e-5,
            overrun: 1.0,
        };
        let target = |(number, goal): (usize, &Location)| Target {
            cell: goal.polygon,
            at: query.mesh.strictly_inside(goal),
            number,
        };
        self.begin(goals.iter().enumerate().map(target), precision, limit);
        self.add_start(start.polygon, query.mesh.strictly_inside(start), query.cost_of(start.polygon));
    }
}
