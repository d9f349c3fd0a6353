//! The navmesh: convex polygons joined by portals.
//!
//! A bake produces tiles, and files store them. For queries, the tiles are converted to flat arrays in `f64` world
//! coordinates. There a whole number of cells times the cell size is exact, so points that are collinear in a tile
//! stay exactly collinear.

mod area;
mod carve;
mod file;
mod floor;
mod format1;
mod from_polygons;
mod index;
mod layout;
mod links;
mod shared;
mod solids;
mod stitch;
mod surface;
mod tile;
mod triangulate;
mod versions;
mod walls;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3};

use super::Bounds;
pub(crate) use area::{Area, AreaSet, MAX_AREAS};
pub use file::NavMeshError;
pub(crate) use floor::Floor;
pub(crate) use links::LinkEdge;
pub use links::LinkId;
pub(crate) use shared::SharedMesh;
pub use surface::{Face, Surface};
pub(crate) use tile::{
    AgentDimensions, BakeMethod, Grid, MIN_TREAD_DEPTH, Side, Tile, TileCorner, TilePolygon, TileSet, UNITS_PER_CELL,
    is_convex,
};
pub(crate) use triangulate::Triangulation;

/// No edge, vertex or polygon.
pub(crate) const NONE: u32 = u32::MAX;

pub(crate) const LANDMARKS: usize = 16;
/// The distances from a corner to each landmark of its connected group of corners. They fill one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct LandmarkDistances(pub [glam::Vec4; LANDMARKS / 4]);

/// A navigation mesh: the surface on which an agent's center can be. Every `NavMesh` is valid and can be queried.
///
/// The default navmesh is empty, and queries on it find nothing.
#[derive(Clone, Debug, Default)]
#[doc(alias("dtNavMesh", "navigation mesh"))]
pub struct NavMesh {
    /// `None` for a navmesh that was made from polygons instead of baked.
    tiles: Option<TileSet>,
    /// Sorted by island, and then by region.
    pub(crate) polygons: Arc<[Polygon]>,
    pub(crate) edges: Arc<[Edge]>,
    /// For each edge, whether it is the only portal of its polygon. No path leads through such a polygon.
    pub(crate) is_dead_end: Arc<[bool]>,
    pub(crate) vertices: Arc<[Vertex]>,
    /// The visibility graph: for each vertex, the lines for a left turn and for a right turn. Searches fill it in
    /// lazily.
    pub(crate) sightlines: Arc<[SightlineCache]>,
    /// Indexed by vertex. Empty until the navmesh is prepared for long paths.
    pub(crate) landmark_distances: Vec<LandmarkDistances>,
    pub(crate) regions: Vec<Region>,
    /// Sorted.
    pub(crate) area_names: Vec<String>,
    links: Vec<links::AttachedLink>,
    /// Sorted by the polygon that they start in.
    pub(crate) link_edges: Vec<LinkEdge>,
    tile_versions: Vec<([i32; 2], u64)>,
    pub(crate) index: Arc<index::PolygonIndex>,
    pub(crate) solids: solids::Solids,
    /// What a [`SharedMesh`] points to. It is made on first use.
    shared: OnceLock<Arc<NavMesh>>,
    /// A hash of the polygons and links. It changes whenever they do.
    #[doc(hidden)]
    pub revision: u64,
}

type SightlineCache = [OnceLock<Box<[Sightline]>>; 2];

/// Connected polygons of one area type.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub polygons: Range<u32>,
    pub area: Area,
    pub neighbors: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Polygon {
    /// Counter-clockwise in (x, z).
    pub edges: Range<u32>,
    pub island: u32,
    pub region: u32,
    pub area: Area,
    heights: Heights,
    /// Derived from the tile's contents, so that a reference to a replaced polygon is detected as stale. Detour
    /// calls this the salt.
    pub generation: u32,
    pub bounds: Bounds,
    /// The area of this polygon and all before it.
    pub area_up_to: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Heights {
    Floor {
        tile: u32,
        floor: u32,
    },
    /// Interpolated between the polygon's own corners.
    Corners,
}

/// One side of a polygon, which has the polygon on its left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// The start of the edge.
    pub at: DVec2,
    pub vertex: u32,
    /// The neighbor's edge that runs the other way, or [`NONE`] at a wall.
    pub twin: u32,
    pub next: u32,
    pub polygon: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex {
    pub at: DVec2,
    /// Along `wall_out`, and back along `wall_in`. The floor lies counter-clockwise from the first to the second.
    pub walls: [DVec2; 2],
    pub height: f32,
    /// The wall that starts here, if any does.
    pub wall_out: u32,
    /// The wall that ends here, if any does.
    pub wall_in: u32,
    /// Whether a wall's corner sticks out into the floor here. Shortest paths turn only at such vertices.
    pub is_corner: bool,
}

/// An edge of the visibility graph: a straight line between two corners at which a shortest path can turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sightline {
    pub corner: u32,
    /// The offset to that corner, so that a search does not have to load the corner. `f32` halves the memory that a
    /// search reads.
    pub offset: glam::Vec2,
    pub length: f32,
}

impl Vertex {
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.at.x as f32, self.height, self.at.y as f32)
    }
}

impl NavMesh {
    pub(crate) fn from_tiles(tiles: TileSet) -> Self {
        let min_island = tiles.min_island;
        stitch::stitch(&tiles).lay_out(Some(tiles), min_island)
    }

    pub(crate) fn tiles(&self) -> Option<&TileSet> {
        self.tiles.as_ref()
    }

    /// The agent that the navmesh was baked for. Imported polygons are assumed to be eroded by the agent's radius
    /// already.
    #[doc(hidden)]
    pub fn agent_dimensions(&self) -> AgentDimensions {
        self.tiles().map_or(AgentDimensions { radius: 0.0, height: 1.8, step: 0.5 }, |set| set.agent)
    }

    /// Whether a layer of a tile survived the removal of small islands.
    pub(crate) fn has_layer(&self, at: glam::IVec2, layer: u32) -> bool {
        let tile = self.tiles().and_then(|set| set.tiles.iter().position(|tile| tile.at == at));
        tile.is_some_and(|tile| {
            self.polygons.iter().any(|polygon| polygon.heights == Heights::Floor { tile: tile as u32, floor: layer })
        })
    }

    /// The names of the navmesh's area types, sorted.
    pub fn area_names(&self) -> &[String] {
        &self.area_names
    }

    /// The area type at a location. `None` for plain floor, or for a location that is out of date.
    pub fn area_at(&self, location: &super::Location) -> Option<&str> {
        if !self.is_current(location) {
            return None;
        }
        let Area(number) = self.polygon(location.polygon).area;
        self.area_names.get(usize::from(number).checked_sub(1)?).map(String::as_str)
    }

    /// The number of convex polygons.
    pub fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    /// The number of islands: parts of the navmesh that are not connected by walking.
    pub fn island_count(&self) -> usize {
        self.polygons.last().map_or(0, |polygon| polygon.island as usize + 1)
    }

    /// The walkable area in square meters, as seen from above. Overlapping stories all count.
    pub fn area(&self) -> f64 {
        self.polygons.last().map_or(0.0, |polygon| polygon.area_up_to)
    }

    #[inline]
    pub(crate) fn edge(&self, edge: u32) -> &Edge {
        &self.edges[edge as usize]
    }

    #[inline]
    pub(crate) fn polygon(&self, polygon: u32) -> &Polygon {
        &self.polygons[polygon as usize]
    }

    #[inline]
    pub(crate) fn ring(&self, polygon: u32) -> &[Edge] {
        let edges = &self.polygon(polygon).edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    /// The mean of a polygon's corners, as seen from above.
    pub(crate) fn center(&self, polygon: u32) -> DVec2 {
        let ring = self.ring(polygon);
        ring.iter().map(|edge| edge.at).sum::<DVec2>() / ring.len() as f64
    }

    /// An edge's twin, unless it is a wall or leads into a forbidden area.
    #[inline]
    pub(crate) fn open_twin(&self, edge: &Edge, forbidden: AreaSet) -> Option<u32> {
        let area_of = |edge: &Edge| self.polygon(edge.polygon).area;
        if edge.twin == NONE {
            return None;
        }
        if forbidden != AreaSet::EMPTY && !forbidden.allows_step(area_of(edge), area_of(self.edge(edge.twin))) {
            return None;
        }
        Some(edge.twin)
    }

    /// The edge that ends where this one starts.
    #[inline]
    pub(crate) fn previous(&self, edge: u32) -> u32 {
        let edges = &self.polygon(self.edge(edge).polygon).edges;
        if edge == edges.start { edges.end - 1 } else { edge - 1 }
    }

    fn floor_height(&self, heights: Heights, at: DVec2) -> Option<f32> {
        let (Heights::Floor { tile, floor }, Some(set)) = (heights, &self.tiles) else { return None };
        let tile = &set.tiles[tile as usize];
        let local = at / f64::from(set.grid.cell_size) - (tile.at * set.grid.tile_size).as_dvec2();
        Some(tile.floors[floor as usize].at(local) as f32 * set.grid.cell_height)
    }

    /// Adds the polygon's height to a point on the ground plane.
    pub(crate) fn with_height(&self, polygon: u32, at: DVec2) -> Vec3 {
        let height =
            self.floor_height(self.polygon(polygon).heights, at).unwrap_or_else(|| self.fan_height(polygon, at));
        Vec3::new(at.x as f32, height, at.y as f32)
    }

    fn fan_height(&self, polygon: u32, at: DVec2) -> f32 {
        let Bounds { min, max } = self.polygon(polygon).bounds;
        if min.y == max.y {
            return min.y;
        }
        let ring = self.ring(polygon);
        let height = |edge: &Edge| f64::from(self.vertices[edge.vertex as usize].height);
        let mut blended = f64::from(min.y);
        for side in ring[1..].windows(2) {
            let [b, c, point] = [side[0].at, side[1].at, at].map(|point| point - ring[0].at);
            let area = b.perp_dot(c);
            if area > 0.0 {
                let to_b = point.perp_dot(c) / area;
                let to_c = b.perp_dot(point) / area;
                blended = height(&ring[0]) * (1.0 - to_b - to_c) + height(&side[0]) * to_b + height(&side[1]) * to_c;
                if to_b >= 0.0 {
                    break;
                }
            }
        }
        (blended as f32).clamp(min.y, max.y)
    }
}
