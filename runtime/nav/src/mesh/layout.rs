//! Turns a tile's faces into the arrays that queries run on. The edges on its border are split to match its
//! neighbors, but are not joined to them yet.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3};
use smallvec::SmallVec;

use super::area::AreaTypes;
use super::faces::Faces;
use super::index::PolygonIndex;
use super::mesh_tile::{BorderCorner, Exit, Patch};
use super::regions::RegionId;
use super::seams::{self, SeamSide};
use super::source::TileSource;
use super::{
    Area, AreaSet, BakeInfo, Corner, CornerId, Edge, EdgeId, MeshTile, NONE, Polygon, Side, TileId, TilePosition,
    TileSide,
};
use crate::Bounds;

pub(super) const NO_EDGE: EdgeId = EdgeId { tile: TileId(0), index: NONE };
pub(super) const NO_CORNER: CornerId = CornerId { tile: TileId(0), index: NONE };

/// `neighbors` is in the order of [`TileSide::ALL`].
pub(super) fn lay_out(
    position: TilePosition,
    source: &Arc<TileSource>,
    neighbors: [Option<&Arc<TileSource>>; 4],
    info: &BakeInfo,
    area_types: &AreaTypes,
) -> MeshTile {
    let mut overlaps = Vec::new();
    let mut sides = Vec::new();
    for (side, neighbor) in TileSide::ALL.into_iter().zip(neighbors) {
        let Some(neighbor) = neighbor else { continue };
        let (Some(own_tile), Some(other_tile)) = (source.baked_tile(), neighbor.baked_tile()) else { continue };
        let own = SeamSide { tile: own_tile, seams: source.border.on(side) };
        let other = SeamSide { tile: other_tile, seams: neighbor.border.on(side.opposite()) };
        overlaps.extend(seams::across_border(own, other, side, info).into_iter().map(|[own, _]| own));
        sides.resize(overlaps.len(), side);
    }
    let (faces, exit_edges) = source.carved.split_at(&overlaps);
    let mut is_exit = vec![false; faces.corners.len()];
    for &edge in &exit_edges {
        is_exit[edge as usize] = true;
    }

    let areas = area_types.numbers_for(&faces.area_names);
    let owners = faces.owners();
    let polygons = polygons_of(&faces, &owners, &is_exit, &areas, source);
    let mut patches = SmallVec::new();
    let mut areas = AreaSet::EMPTY;
    for polygon in polygons.iter() {
        areas |= AreaSet::of(polygon.area);
        if polygon.patch as usize == patches.len() {
            patches.push(Patch { region: RegionId::UNKNOWN });
        }
    }
    let id = TileId::from(position);
    let mut tile = MeshTile {
        edges: edges_of(&faces, &owners, &polygons, id),
        corners: Arc::default(),
        border_corners: Arc::default(),
        id,
        generation: source.hash as u32,
        position,
        bounds: Bounds::union(polygons.iter().map(|polygon| polygon.bounds)),
        index: Arc::new(PolygonIndex::new(&polygons)),
        polygons,
        patches,
        areas,
        exits: sides.into_iter().zip(exit_edges).map(|(side, edge)| Exit { side, edge }).collect(),
        link_edges: Vec::new(),
        arriving_link_edges: Vec::new(),
        cache: Arc::default(),
        source: source.clone(),
    };
    number_corners(&mut tile, &is_exit, info);
    tile
}

fn polygons_of(faces: &Faces, owners: &[u32], is_exit: &[bool], areas: &[Area], source: &TileSource) -> Arc<[Polygon]> {
    let patches = faces.components(owners, |a, b| a.zone() == b.zone());
    let mut area_up_to = 0.0;
    let polygons = faces.polygons.iter().enumerate().map(|(index, face)| {
        let mut bounds = Bounds { min: Vec3::MAX, max: Vec3::MIN };
        let mut portals = 0;
        for (corner, edge) in faces.ring(index).iter().zip(face.corners.clone()) {
            let point = Vec3::new(corner.at.x as f32, corner.height, corner.at.y as f32);
            bounds = Bounds { min: bounds.min.min(point), max: bounds.max.max(point) };
            portals += u32::from(matches!(corner.side, Side::Inner(_)) || is_exit[edge as usize]);
        }
        if source.baked.is_some() {
            [bounds.min.y, bounds.max.y] = face.heights;
        }
        area_up_to += faces.area_of(index);
        Polygon {
            edges: face.corners.clone(),
            patch: patches[index],
            area: areas[usize::from(face.area.0)],
            sill: face.sill,
            is_dead_end: portals <= 1,
            floor: face.floor,
            bounds,
            area_up_to,
        }
    });
    polygons.collect()
}

fn edges_of(faces: &Faces, owners: &[u32], polygons: &[Polygon], tile: TileId) -> Arc<[Edge]> {
    let edges = faces.corners.iter().zip(owners).zip(0..owners.len() as u32).map(|((corner, &polygon), index)| {
        let mut edge = Edge {
            at: corner.at,
            twin: NO_EDGE,
            corner: NO_CORNER,
            next: faces.polygons[polygon as usize].next(index),
            polygon,
            polygon_beyond: NONE,
            zone_beyond: polygons[polygon as usize].zone(),
            leads_to_dead_end: false,
        };
        if let Side::Inner(twin) = corner.side {
            let beyond = owners[twin as usize];
            edge.join(EdgeId { tile, index: twin }, beyond, &polygons[beyond as usize]);
        }
        edge
    });
    edges.collect()
}

impl Edge {
    pub(super) fn join(&mut self, twin: EdgeId, polygon_beyond: u32, beyond: &Polygon) {
        self.twin = twin;
        self.polygon_beyond = polygon_beyond;
        self.zone_beyond = beyond.zone();
        self.leads_to_dead_end = beyond.is_dead_end;
    }
}

/// Finds the corners inside the tile, and keeps a place for each possible one on its border. A corner belongs to one
/// fan of polygons around a point. So overlapping stories, and walls that only touch, have separate corners.
fn number_corners(tile: &mut MeshTile, is_exit: &[bool], info: &BakeInfo) {
    // Ready polygons have no border.
    let [min, max] = if tile.source.baked.is_some() { info.grid.tile_corners(tile.position) } else { [DVec2::NAN; 2] };
    let mut corners = Vec::with_capacity(tile.edges.len() / 2);
    let mut border_corners = Vec::new();
    let mut fan_edges = Vec::with_capacity(tile.edges.len());
    for wall_out in 0..tile.edges.len() as u32 {
        let Edge { at, next, polygon, .. } = tile.edges[wall_out as usize];
        if !tile.edges[wall_out as usize].is_wall() || is_exit[wall_out as usize] {
            continue;
        }
        let index = corners.len() as u32;
        let mut walls = [tile.edges[next as usize].at - at, DVec2::ZERO];
        let mut wall_in = NO_EDGE;
        let outward = IVec2::from(at.cmpeq(max)) - IVec2::from(at.cmpeq(min));
        if outward == IVec2::ZERO {
            let before = fan_edges.len();
            let mut outgoing = Some(tile.edge_id(wall_out));
            while let Some(edge) = outgoing {
                fan_edges.push((edge.index, index));
                wall_in = tile.edge_id(tile.previous(edge.index));
                outgoing = tile.edges[wall_in.index as usize].twin();
            }
            walls[1] = tile.edges[wall_in.index as usize].at - at;
            if walls[0].perp_dot(walls[1]) >= 0.0 {
                fan_edges.truncate(before);
                continue;
            }
        } else {
            border_corners.push(BorderCorner { index, outward });
        }
        corners.push(Corner { at, walls, height: tile.height_at(polygon, at, info.grid), wall_out, wall_in });
    }
    let edges = Arc::make_mut(&mut tile.edges);
    for (edge, index) in fan_edges {
        edges[edge as usize].corner = CornerId { tile: tile.id, index };
    }
    tile.corners = corners.into();
    if !border_corners.is_empty() {
        tile.border_corners = border_corners.into();
    }
}
