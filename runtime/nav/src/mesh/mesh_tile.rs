//! A tile in the form that queries run on.
//!
//! Positions are `f64` in world coordinates. There a whole number of cells times the cell size is exact, so points
//! that are collinear in a baked tile stay exactly collinear.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3};
use smallvec::SmallVec;

use super::index::PolygonIndex;
use super::regions::RegionId;
use super::source::TileSource;
use super::tile_cache::TileCache;
use super::{Area, AreaSet, CornerId, EdgeId, LinkEdge, NONE, PolygonId, Sill, TileId, TilePosition, TileSide, Zone};
use crate::Bounds;

/// A change copies the tiles around it, only to give them empty caches. So copies share all that is large.
#[derive(Clone, Debug)]
pub(crate) struct MeshTile {
    pub edges: Arc<[Edge]>,
    pub polygons: Arc<[Polygon]>,
    /// Sorted by `wall_out`. There is also one for each wall that starts on the tile's border, where the neighbors
    /// decide whether it is a corner. So a neighbor's change does not renumber them.
    pub corners: Arc<[Corner]>,
    /// Those of the corners that are on the border.
    pub(super) border_corners: Arc<[BorderCorner]>,
    pub id: TileId,
    /// Derived from the tile's polygons, so that a reference to a replaced polygon is detected as stale. Detour calls
    /// this the salt.
    pub generation: u32,
    pub position: TilePosition,
    /// `None` if it has no polygons.
    pub bounds: Option<Bounds>,
    pub index: Arc<PolygonIndex>,
    pub patches: SmallVec<[Patch; 2]>,
    /// The area types of its polygons.
    pub areas: AreaSet,
    /// The edges that lead into other tiles, sorted by side. On a side, both tiles list them in the same order.
    pub(super) exits: Arc<[Exit]>,
    /// The links that start here, sorted by polygon.
    pub link_edges: Vec<LinkEdge>,
    /// The links that end here.
    pub arriving_link_edges: Vec<LinkEdge>,
    pub cache: Arc<TileCache>,
    pub source: Arc<TileSource>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub side: TileSide,
    pub edge: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BorderCorner {
    pub index: u32,
    /// -1 or 1 on each axis on which it is at the tile's border, and otherwise 0.
    pub outward: IVec2,
}

/// Connected polygons of one zone, within one tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub region: RegionId,
}

#[derive(Clone, Debug)]
pub(crate) struct Polygon {
    /// Counter-clockwise in (x, z).
    pub edges: Range<u32>,
    pub patch: u32,
    pub area: Area,
    pub sill: Sill,
    /// Whether it has at most one portal. No path leads through such a polygon.
    pub(super) is_dead_end: bool,
    /// An index into the baked tile's floors.
    pub(super) floor: u32,
    pub bounds: Bounds,
    /// The area of this polygon and all before it in the tile.
    pub area_up_to: f64,
}

impl Polygon {
    #[inline(always)]
    pub fn zone(&self) -> Zone {
        Zone { area: self.area, sill: self.sill }
    }
}

/// One side of a polygon, which has the polygon on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    /// The start of the edge.
    pub at: DVec2,
    /// The neighbor's edge that runs the other way. Its index is [`NONE`] at a wall.
    pub(super) twin: EdgeId,
    /// The corner at its start. Its index is [`NONE`] if there is none.
    pub(super) corner: CornerId,
    /// Indices in its own tile.
    pub next: u32,
    pub polygon: u32,
    /// The twin's polygon and facts about it, which save a search from looking into the next tile.
    pub(super) polygon_beyond: u32,
    pub zone_beyond: Zone,
    pub leads_to_dead_end: bool,
}

const _: () = assert!(size_of::<Edge>() == 48);

/// A point where a wall sticks out into the floor. Shortest paths turn only at corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Corner {
    pub at: DVec2,
    /// Along the wall that starts here, and back along the one that ends here. The floor lies counter-clockwise from
    /// the first to the second.
    pub walls: [DVec2; 2],
    pub height: f32,
    /// The wall that starts here, which is in the corner's own tile.
    pub wall_out: u32,
    /// The wall that ends here.
    pub wall_in: EdgeId,
}

impl Corner {
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.at.x as f32, self.height, self.at.y as f32)
    }
}

impl Edge {
    #[inline(always)]
    pub fn is_wall(&self) -> bool {
        self.twin.index == NONE
    }

    #[inline(always)]
    pub fn twin(&self) -> Option<EdgeId> {
        if self.is_wall() { None } else { Some(self.twin) }
    }

    #[inline(always)]
    pub fn corner(&self) -> Option<CornerId> {
        if self.corner.index == NONE { None } else { Some(self.corner) }
    }

    /// The polygon on the other side.
    #[inline(always)]
    pub fn beyond(&self) -> Option<PolygonId> {
        Some(PolygonId { tile: self.twin()?.tile, index: self.polygon_beyond })
    }
}

impl MeshTile {
    /// In square meters.
    pub fn area(&self) -> f64 {
        self.polygons.last().map_or(0.0, |polygon| polygon.area_up_to)
    }

    #[inline(always)]
    pub fn polygon_id(&self, index: u32) -> PolygonId {
        PolygonId { tile: self.id, index }
    }

    #[inline(always)]
    pub fn edge_id(&self, index: u32) -> EdgeId {
        EdgeId { tile: self.id, index }
    }

    #[inline(always)]
    pub fn ring(&self, polygon: u32) -> &[Edge] {
        let edges = &self.polygons[polygon as usize].edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    /// The edge that ends where this one starts.
    #[inline]
    pub fn previous(&self, edge: u32) -> u32 {
        let edges = &self.polygons[self.edges[edge as usize].polygon as usize].edges;
        if edge == edges.start { edges.end - 1 } else { edge - 1 }
    }

    /// Whether an edge of the tile leads into another zone.
    pub(super) fn is_zone_border(&self, edge: &Edge) -> bool {
        self.polygons[edge.polygon as usize].zone() != edge.zone_beyond
    }

    pub(super) fn exits_on(&self, side: TileSide) -> &[Exit] {
        let start = self.exits.partition_point(|exit| exit.side < side);
        &self.exits[start..self.exits.partition_point(|exit| exit.side <= side)]
    }
}
