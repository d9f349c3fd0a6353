//! Turns joined polygons into the arrays that queries run on: islands, regions, edges and vertices.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec3};

use super::index::PolygonIndex;
use super::tile::TileSet;
use super::{Area, Edge, Heights, NONE, NavMesh, Polygon, Region, Vertex};
use crate::Bounds;

/// A navmesh under construction: convex polygons, counter-clockwise in (x, z), with only their adjacency.
#[derive(Default)]
pub(super) struct Draft {
    pub polygons: Vec<DraftPolygon>,
    pub corners: Vec<DraftCorner>,
}

pub(super) struct DraftPolygon {
    pub corners: Range<usize>,
    pub heights: Heights,
    pub area: Area,
    pub generation: u32,
}

/// A corner, and the side that starts at it.
pub(super) struct DraftCorner {
    pub at: DVec2,
    /// Used if the polygon has no height grid.
    pub height: f32,
    pub twin: u32,
}

impl DraftCorner {
    pub fn at(at: DVec2) -> Self {
        Self { at, height: 0.0, twin: NONE }
    }
}

impl Draft {
    /// Makes two sides each other's twin, if the second exists yet.
    pub fn join(&mut self, side: u32, other: u32) {
        if other != NONE {
            self.corners[side as usize].twin = other;
            self.corners[other as usize].twin = side;
        }
    }

    fn area_of(&self, polygon: usize) -> f64 {
        let ring = &self.corners[self.polygons[polygon].corners.clone()];
        ring.windows(2).map(|side| (side[0].at - ring[0].at).perp_dot(side[1].at - ring[0].at) / 2.0).sum()
    }

    /// Labels each polygon with the first polygon of its connected component. Only portals that `joins` accepts
    /// connect polygons.
    fn components(&self, joins: impl Fn(&DraftPolygon, &DraftPolygon) -> bool) -> Vec<usize> {
        let owners =
            self.polygons.iter().enumerate().flat_map(|(index, polygon)| polygon.corners.clone().map(move |_| index));
        let owners: Vec<usize> = owners.collect();
        let (mut labels, mut pending) = (vec![usize::MAX; self.polygons.len()], Vec::new());
        for first in 0..self.polygons.len() {
            pending.push(first);
            while let Some(index) = pending.pop() {
                if labels[index] == usize::MAX {
                    labels[index] = first;
                    let polygon = &self.polygons[index];
                    let beyond = self.corners[polygon.corners.clone()]
                        .iter()
                        .filter_map(|corner| owners.get(corner.twin as usize));
                    pending.extend(beyond.filter(|&&other| joins(polygon, &self.polygons[other])));
                }
            }
        }
        labels
    }

    /// A sort key along a Z-order curve. Imported polygons come in any order, and this puts neighbors together in
    /// memory, as they are in tiles.
    fn z_order_key(&self, polygon: usize) -> u64 {
        let DraftPolygon { ref corners, heights: Heights::Corners, .. } = self.polygons[polygon] else { return 0 };
        let meters = (self.corners[corners.start].at + f64::from(1 << 24)).as_u64vec2();
        (0..25).map(|bit| ((meters.x >> bit & 1) | (meters.y >> bit & 1) << 1) << (2 * bit)).sum()
    }

    /// `[island, region, polygon]` for each polygon on an island of at least `min_area`, sorted.
    fn sorted(&self, min_area: f32) -> Vec<[usize; 3]> {
        let islands = self.components(|_, _| true);
        let regions = self.components(|a, b| a.area == b.area);
        let mut sizes = vec![0.0; self.polygons.len()];
        for (polygon, &island) in islands.iter().enumerate() {
            sizes[island] += self.area_of(polygon);
        }
        let all = (0..self.polygons.len()).map(|polygon| [islands[polygon], regions[polygon], polygon]);
        let mut kept: Vec<_> = all.filter(|&[island, ..]| sizes[island] >= min_area.into()).collect();
        kept.sort_by_cached_key(|&[island, region, polygon]| (island, region, self.z_order_key(polygon), polygon));
        kept
    }

    pub fn lay_out(self, tiles: Option<TileSet>, min_island: f32) -> NavMesh {
        let mut mesh = NavMesh { tiles, ..NavMesh::default() };
        let mut edge_of = vec![NONE; self.corners.len()];
        let mut heights = Vec::new();
        let mut edges: Vec<Edge> = Vec::new();
        let mut polygons: Vec<Polygon> = Vec::new();
        let sorted = self.sorted(min_island);
        let islands = sorted.chunk_by(|a, b| a[0] == b[0]).zip(0..);
        for (members, island) in
            islands.flat_map(|(all, island)| all.chunk_by(|a, b| a[1] == b[1]).map(move |part| (part, island)))
        {
            let region = mesh.regions.len() as u32;
            let area = self.polygons[members[0][2]].area;
            let range = polygons.len() as u32..(polygons.len() + members.len()) as u32;
            mesh.regions.push(Region { polygons: range, area, neighbors: Vec::new() });
            for &[.., member] in members {
                let DraftPolygon { ref corners, heights: source, generation, .. } = self.polygons[member];
                let first = edges.len() as u32;
                let polygon = polygons.len() as u32;
                for corner in corners.clone() {
                    let DraftCorner { at, height, twin } = self.corners[corner];
                    edge_of[corner] = edges.len() as u32;
                    let next = if corner + 1 == corners.end { first } else { edge_of[corner] + 1 };
                    edges.push(Edge { at, vertex: NONE, twin, next, polygon });
                    heights.push(mesh.floor_height(source, at).unwrap_or(height));
                }
                let area_up_to = polygons.last().map_or(0.0, |last| last.area_up_to) + self.area_of(member);
                let bounds = mesh.bounds_of(&edges[first as usize..], source, &heights[first as usize..]);
                polygons.push(Polygon {
                    edges: first..edges.len() as u32,
                    island,
                    region,
                    area,
                    heights: source,
                    generation,
                    bounds,
                    area_up_to,
                });
            }
        }
        for edge in edges.iter_mut().filter(|edge| edge.twin != NONE) {
            edge.twin = edge_of[edge.twin as usize];
        }
        mesh.edges = edges.into();
        mesh.polygons = polygons.into();
        let is_dead_end =
            |edge: &Edge| mesh.ring(edge.polygon).iter().filter(|side| side.twin != NONE).nth(1).is_none();
        mesh.is_dead_end = mesh.edges.iter().map(is_dead_end).collect();
        mesh.number_vertices(&heights);
        mesh.join_regions();
        mesh.sightlines = mesh.vertices.iter().map(|_| Default::default()).collect();
        mesh.index = Arc::new(PolygonIndex::new(&mesh.polygons));
        mesh.tile_versions = mesh.version_tiles();
        mesh.rebuild_link_edges();
        mesh
    }
}

impl NavMesh {
    fn join_regions(&mut self) {
        let region_of = |edge: &Edge| self.polygon(edge.polygon).region;
        let portals = self
            .edges
            .iter()
            .filter_map(|edge| Some((region_of(edge), region_of(self.edges.get(edge.twin as usize)?))));
        let borders: std::collections::BTreeSet<(u32, u32)> = portals.filter(|(from, to)| from != to).collect();
        for (from, to) in borders {
            self.regions[from as usize].neighbors.push(to);
        }
    }

    /// The bounding box of a polygon.
    fn bounds_of(&self, ring: &[Edge], source: Heights, heights: &[f32]) -> Bounds {
        let corners = ring.iter().zip(heights);
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for point in corners.map(|(edge, &height)| Vec3::new(edge.at.x as f32, height, edge.at.y as f32)) {
            min = min.min(point);
            max = max.max(point);
        }
        if let (Heights::Floor { tile, floor }, Some(set)) = (source, &self.tiles) {
            let tile = &set.tiles[tile as usize];
            let [from, to] = [min, max].map(|corner| {
                let at = glam::DVec2::new(corner.x.into(), corner.z.into());
                at / f64::from(set.grid.cell_size) - (tile.at * set.grid.tile_size).as_dvec2()
            });
            let heights = tile.floors[floor as usize].range_within(from, to);
            min.y = *heights.start() as f32 * set.grid.cell_height;
            max.y = *heights.end() as f32 * set.grid.cell_height;
        }
        Bounds { min, max }
    }

    /// Creates one vertex for each fan of corners that are connected through portals. So overlapping stories, and
    /// walls that only touch, get separate vertices at the same position.
    fn number_vertices(&mut self, heights: &[f32]) {
        // Walk the fans that end at walls first, each from its first wall. Every remaining fan is a full circle.
        let walls: Vec<usize> = (0..self.edges.len()).filter(|&edge| self.edges[edge].twin == NONE).collect();
        let mut vertices = Vec::new();
        let mut vertex_of = vec![NONE; self.edges.len()];
        for first in walls.into_iter().chain(0..self.edges.len()) {
            let id = vertices.len() as u32;
            let mut edge = first as u32;
            let mut incoming = NONE;
            while vertex_of.get(edge as usize) == Some(&NONE) {
                vertex_of[edge as usize] = id;
                incoming = self.previous(edge);
                edge = self.edge(incoming).twin;
            }
            if incoming != NONE {
                let Edge { at, next, twin, .. } = self.edges[first];
                let walls = [self.edge(next).at - at, self.edge(incoming).at - at];
                let is_corner = twin == NONE && walls[0].perp_dot(walls[1]) < 0.0;
                vertices.push(Vertex {
                    at,
                    walls,
                    height: heights[first],
                    wall_out: first as u32,
                    wall_in: incoming,
                    is_corner,
                });
            }
        }
        for (edge, vertex) in Arc::make_mut(&mut self.edges).iter_mut().zip(vertex_of) {
            edge.vertex = vertex;
        }
        self.vertices = vertices.into();
    }
}
