//! Turns joined polygons into the arrays that queries run on: islands, edges and vertices.

use std::ops::Range;

use glam::{DVec2, Vec3};

use super::index::PolygonIndex;
use super::tile::TileSet;
use super::{Edge, Heights, NONE, NavMesh, Polygon, Vertex};
use crate::nav::Bounds;

/// Convex polygons, counter-clockwise in (x, z), that know their neighbours and nothing more.
#[derive(Default)]
pub(super) struct Draft {
    pub polygons: Vec<DraftPolygon>,
    pub corners: Vec<DraftCorner>,
}

pub(super) struct DraftPolygon {
    pub corners: Range<usize>,
    pub heights: Heights,
    pub generation: u32,
}

/// A corner, and the side that starts at it.
pub(super) struct DraftCorner {
    pub at: DVec2,
    /// Used where the polygon has no floor to ask.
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
            (self.corners[side as usize].twin, self.corners[other as usize].twin) = (other, side);
        }
    }

    fn area_of(&self, polygon: usize) -> f64 {
        let ring = &self.corners[self.polygons[polygon].corners.clone()];
        ring.windows(2).map(|side| (side[0].at - ring[0].at).perp_dot(side[1].at - ring[0].at) / 2.0).sum()
    }

    /// The polygons of each island of at least `min_area`.
    fn islands(&self, min_area: f32) -> Vec<Vec<usize>> {
        let owners =
            self.polygons.iter().enumerate().flat_map(|(index, polygon)| polygon.corners.clone().map(move |_| index));
        let owners: Vec<usize> = owners.collect();
        let mut seen = vec![false; self.polygons.len()];
        let mut islands = Vec::new();
        for first in 0..self.polygons.len() {
            let (mut island, mut pending) = (Vec::new(), vec![first]);
            while let Some(polygon) = pending.pop() {
                if !std::mem::replace(&mut seen[polygon], true) {
                    island.push(polygon);
                    let ring = &self.corners[self.polygons[polygon].corners.clone()];
                    pending.extend(ring.iter().filter_map(|corner| owners.get(corner.twin as usize)));
                }
            }
            if !island.is_empty() && island.iter().map(|&polygon| self.area_of(polygon)).sum::<f64>() >= min_area.into()
            {
                island.sort_unstable();
                islands.push(island);
            }
        }
        islands
    }

    pub fn link(self, tiles: Option<TileSet>) -> NavMesh {
        let islands = self.islands(tiles.as_ref().map_or(0.0, |tiles| tiles.min_island));
        let mut mesh = NavMesh { tiles, ..NavMesh::empty() };
        let mut edge_of = vec![NONE; self.corners.len()];
        let mut heights = Vec::new();
        let mut area_up_to = 0.0;
        for (island, members) in islands.iter().enumerate() {
            mesh.islands.push(mesh.polygons.len()..mesh.polygons.len() + members.len());
            for &member in members {
                let DraftPolygon { ref corners, heights: source, generation } = self.polygons[member];
                let (first, polygon) = (mesh.edges.len() as u32, mesh.polygons.len() as u32);
                for corner in corners.clone() {
                    let DraftCorner { at, height, twin } = self.corners[corner];
                    edge_of[corner] = mesh.edges.len() as u32;
                    let next = if corner + 1 == corners.end { first } else { edge_of[corner] + 1 };
                    mesh.edges.push(Edge { at, vertex: NONE, twin, next, polygon });
                    heights.push(mesh.floor_height(source, at).unwrap_or(height));
                }
                area_up_to += self.area_of(member);
                let edges = first..mesh.edges.len() as u32;
                let bounds = mesh.bounds_of(first as usize, source, &heights);
                mesh.polygons.push(Polygon {
                    edges,
                    island: island as u32,
                    heights: source,
                    generation,
                    bounds,
                    area_up_to,
                });
            }
        }
        for edge in mesh.edges.iter_mut().filter(|edge| edge.twin != NONE) {
            edge.twin = edge_of[edge.twin as usize];
        }
        mesh.number_vertices(&heights);
        mesh.sightlines.resize_with(mesh.vertices.len(), Default::default);
        mesh.revision = crate::hash::of(&mesh.polygons.iter().map(|polygon| polygon.generation).collect::<Vec<_>>());
        mesh.index = PolygonIndex::new(&mesh.polygons);
        mesh
    }
}

impl NavMesh {
    /// The box around the polygon that the edges from `first` on belong to.
    fn bounds_of(&self, first: usize, source: Heights, heights: &[f32]) -> Bounds {
        let corners = self.edges[first..].iter().zip(&heights[first..]);
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        for point in corners.map(|(edge, &height)| Vec3::new(edge.at.x as f32, height, edge.at.y as f32)) {
            (min, max) = (min.min(point), max.max(point));
        }
        if let (Heights::Floor { tile, floor }, Some(set)) = (source, &self.tiles) {
            let floor = &set.tiles[tile as usize].floors[floor as usize];
            (min.y, max.y) = (floor.low as f32 * set.grid.cell_height, floor.high as f32 * set.grid.cell_height);
        }
        Bounds { min, max }
    }

    /// A vertex is a fan of corners joined through portals. Storeys that overlap, and walls that merely touch, thus
    /// get vertices of their own at one position.
    fn number_vertices(&mut self, heights: &[f32]) {
        // Fans that end at walls are walked from their first wall, and whatever is left is a full circle.
        let walls: Vec<usize> = (0..self.edges.len()).filter(|&edge| self.edges[edge].twin == NONE).collect();
        for first in walls.into_iter().chain(0..self.edges.len()) {
            let id = self.vertices.len() as u32;
            let (mut edge, mut incoming) = (first as u32, NONE);
            while self.edges.get(edge as usize).is_some_and(|edge| edge.vertex == NONE) {
                self.edges[edge as usize].vertex = id;
                incoming = self.previous(edge);
                edge = self.edge(incoming).twin;
            }
            if incoming != NONE {
                let Edge { at, next, twin, .. } = self.edges[first];
                let walls = [self.edge(next).at - at, self.edge(incoming).at - at];
                let is_corner = twin == NONE && walls[0].perp_dot(walls[1]) < 0.0;
                self.vertices.push(Vertex {
                    at,
                    walls,
                    height: heights[first],
                    wall_out: first as u32,
                    wall_in: incoming,
                    is_corner,
                });
            }
        }
    }
}
