//! The last stage: a layer's outlines are triangulated, and the triangles merged into few convex polygons.

use std::collections::BTreeMap;

use glam::IVec2;
use spade::handles::FixedDirectedEdgeHandle;

use super::outline::{EdgeKind, Outline};
use super::settings::VoxelConfig;
use super::simplify::simplify;
use crate::mesh::{Area, Side, Tile, TileCorner, TilePolygon, Triangulation, is_convex};

/// Adds the polygons of one layer. They take their heights from the tile's next floor.
pub(super) fn add_to_tile(outlines: &[Outline], config: &VoxelConfig, tile: &mut Tile) {
    // Simplification can move an edge past a small hole without touching it. Outlines that only join points on the
    // sides of cells are always valid, so they are the fallback.
    let on_sides = |outline: &Outline| Outline {
        area: outline.area,
        vertices: outline.vertices.iter().copied().filter(|vertex| vertex.is_on_a_side()).collect(),
    };
    let fallback = || partition_layer(&outlines.iter().map(on_sides).filter(Outline::has_area).collect::<Vec<_>>());
    let Some(edges) = partition_layer(&simplify(outlines, config)).or_else(fallback) else { return };

    let mut corner_of = vec![None; edges.len()];
    let mut order = Vec::new();
    for first in 0..edges.len() {
        let mut edge = first;
        let before = order.len();
        while edges[edge].alive && corner_of[edge].is_none() {
            corner_of[edge] = Some((tile.corners.len() + order.len()) as u32);
            order.push(edge);
            edge = edges[edge].next;
        }
        if order.len() > before {
            let corners = (order.len() - before) as u32;
            let floor = tile.floors.len() as u32;
            tile.polygons.push(TilePolygon { corners, floor, area: edges[first].area });
        }
    }
    tile.corners.extend(order.into_iter().map(|edge| {
        let HalfEdge { from, twin, edge_kind, .. } = edges[edge];
        let outer = if edge_kind == Some(EdgeKind::Seam) { Side::Seam } else { Side::Wall };
        TileCorner { at: from, side: twin.and_then(|twin| corner_of[twin]).map_or(outer, Side::Inner) }
    }));
}

/// Cuts each area into convex polygons, and joins them across their borders.
fn partition_layer(outlines: &[Outline]) -> Option<Vec<HalfEdge>> {
    let mut edges = Vec::new();
    for of_area in outlines.chunk_by(|a, b| a.area == b.area) {
        let mut cut = single_convex_polygon(of_area).or_else(|| triangulate(of_area))?;
        merge(&mut cut);
        let first = edges.len();
        edges.extend(cut.into_iter().map(|edge| HalfEdge {
            next: first + edge.next,
            previous: first + edge.previous,
            twin: edge.twin.map(|twin| first + twin),
            area: of_area[0].area,
            ..edge
        }));
    }
    let mut unmatched = BTreeMap::new();
    for edge in 0..edges.len() {
        if let Some(EdgeKind::Border(_)) = edges[edge].edge_kind {
            let [from, to] = [edge, edges[edge].next].map(|edge| edges[edge].from.to_array());
            match unmatched.remove(&(to, from)) {
                Some(twin) => {
                    edges[edge].twin = Some(twin);
                    edges[twin].twin = Some(edge);
                }
                None => {
                    unmatched.insert((from, to), edge);
                }
            }
        }
    }
    unmatched.is_empty().then_some(edges)
}

#[derive(Clone, Copy)]
struct HalfEdge {
    from: IVec2,
    next: usize,
    previous: usize,
    twin: Option<usize>,
    /// `None` for a diagonal.
    edge_kind: Option<EdgeKind>,
    area: Area,
    alive: bool,
}

impl HalfEdge {
    /// Edge `index` of a ring of `count` that starts at `first`.
    fn in_ring(from: IVec2, first: usize, index: usize, count: usize) -> Self {
        let next = first + (index + 1) % count;
        let previous = first + (index + count - 1) % count;
        Self { from, next, previous, twin: None, edge_kind: None, area: Area::PLAIN, alive: true }
    }
}

fn single_convex_polygon(outlines: &[Outline]) -> Option<Vec<HalfEdge>> {
    let [Outline { vertices: ring, .. }] = outlines else { return None };
    let edge = |index: usize| HalfEdge {
        edge_kind: Some(ring[index].edge_kind),
        ..HalfEdge::in_ring(ring[index].at, 0, index, ring.len())
    };
    let edges: Vec<HalfEdge> = (0..ring.len()).map(edge).collect();
    edges.iter().all(|edge| is_convex(ring[edge.previous].at, edge.from, ring[edge.next].at)).then_some(edges)
}

fn triangulate(outlines: &[Outline]) -> Option<Vec<HalfEdge>> {
    let triangulation =
        Triangulation::of(outlines.iter().map(|ring| ring.vertices.iter().map(|vertex| vertex.at.as_dvec2())))?;
    let triangles = triangulation.inner_triangles()?;

    let mut edges = Vec::with_capacity(3 * triangles.len());
    let mut made_from = vec![None; triangulation.edge_count()];
    for sides in triangles {
        let first = edges.len();
        for (index, side) in sides.into_iter().enumerate() {
            let mut edge = HalfEdge::in_ring(triangulation.start_of(side).as_ivec2(), first, index, 3);
            made_from[side.index()] = Some(first + index);
            edge.twin = made_from[FixedDirectedEdgeHandle::rev(side).index()];
            edges.push(edge);
            if let Some(twin) = edge.twin {
                edges[twin].twin = Some(first + index);
            }
        }
    }
    for (vertex, side) in outlines.iter().flat_map(|outline| &outline.vertices).zip(triangulation.boundary()) {
        edges[made_from[side.index()]?].edge_kind = Some(vertex.edge_kind);
    }
    Some(edges)
}

/// Removes every diagonal whose removal leaves a convex polygon. The longest go first, because short ones make the
/// best portals.
fn merge(edges: &mut [HalfEdge]) {
    let mut diagonals: Vec<(usize, usize)> =
        (0..edges.len()).filter_map(|edge| Some((edge, edges[edge].twin.filter(|&twin| twin > edge)?))).collect();
    diagonals.sort_by_key(|&(edge, twin)| -(edges[edge].from - edges[twin].from).as_i64vec2().length_squared());

    for (edge, twin) in diagonals {
        let joints = [(edges[edge].previous, edges[twin].next), (edges[twin].previous, edges[edge].next)];
        let stays_convex =
            |(into, out): (usize, usize)| is_convex(edges[into].from, edges[out].from, edges[edges[out].next].from);
        if joints.into_iter().all(stays_convex) {
            for (into, out) in joints {
                edges[into].next = out;
                edges[out].previous = into;
            }
            edges[edge].alive = false;
            edges[twin].alive = false;
        }
    }
}
