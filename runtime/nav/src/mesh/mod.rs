//! The navmesh: convex polygons joined by portals.
//!
//! Tiles are what is baked and saved. They are laid out as flat arrays in `f64` world coordinates, where a whole
//! number of cells times the cell size is exact, so points that are in line in a tile are exactly in line here.

mod area;
mod carve;
mod file;
mod floor;
mod index;
mod layout;
mod links;
mod ready;
mod stitch;
mod surface;
mod tile;
mod triangulate;
mod versions;
mod walls;

use std::ops::Range;
use std::sync::OnceLock;

use glam::{DVec2, Vec3};

use super::Bounds;
pub(crate) use area::{Area, AreaSet, MAX_AREAS};
pub use file::NavMeshError;
pub(crate) use floor::Floor;
pub(crate) use links::LinkEdge;
pub use links::LinkId;
pub use surface::{Face, Surface};
pub(crate) use tile::{AgentDimensions, Grid, Side, Tile, TileCorner, TilePolygon, TileSet};
pub(crate) use triangulate::Triangulation;

/// No edge, vertex or polygon.
pub(crate) const NONE: u32 = u32::MAX;

pub(crate) const LANDMARKS: usize = 16;
/// From a corner to each landmark of its group of corners. They fill one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct LandmarkDistances(pub [glam::Vec4; LANDMARKS / 4]);

/// The floor that an agent's centre can stand on. Every value of this type has been checked and can be queried.
///
/// The default is empty, and answers every query with nothing.
#[derive(Clone, Debug, Default)]
pub struct NavMesh {
    /// `None` for a mesh that was given as ready polygons.
    tiles: Option<TileSet>,
    /// Island after island, and region after region.
    pub(crate) polygons: Vec<Polygon>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) vertices: Vec<Vertex>,
    /// By vertex, for a left turn and a right one. Searches fill these in.
    pub(crate) sightlines: Vec<[OnceLock<Box<[Sightline]>>; 2]>,
    /// By vertex, once the mesh has been prepared for long paths.
    pub(crate) landmark_distances: Vec<LandmarkDistances>,
    pub(crate) regions: Vec<Region>,
    /// Sorted.
    pub(crate) area_names: Vec<String>,
    links: Vec<links::Anchored>,
    /// By the polygon that they start in.
    pub(crate) hops: Vec<LinkEdge>,
    tile_versions: Vec<([i32; 2], u64)>,
    pub(crate) index: index::PolygonIndex,
    /// Differs between meshes whose polygons or links do.
    #[doc(hidden)]
    pub revision: u64,
}

/// Joined polygons of one area type.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub polygons: Range<u32>,
    pub area: Area,
    pub neighbours: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Polygon {
    /// Counter-clockwise in (x, z).
    pub edges: Range<u32>,
    pub island: u32,
    pub region: u32,
    pub area: Area,
    heights: Heights,
    /// Derived from its tile's contents, so that a reference to a replaced polygon is known to be stale.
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
    /// Flat triangles between its own corners.
    Corners,
}

/// One side of a polygon, which has the polygon on its left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// Where it starts.
    pub at: DVec2,
    pub vertex: u32,
    /// The neighbour's edge that runs the other way, or [`NONE`] at a wall.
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
    /// The walls jut into the floor here. Shortest paths turn nowhere else.
    pub is_corner: bool,
}

/// A straight walk from one corner to another, at both of which a shortest path can turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sightline {
    pub corner: u32,
    /// From here to that corner, so that a search need not fetch it. Single precision halves what a search reads.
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

    /// Ready polygons are taken to be shrunk for their agent already.
    #[doc(hidden)]
    pub fn build(&self) -> AgentDimensions {
        self.tiles().map_or(AgentDimensions { radius: 0.0, height: 1.8, step: 0.5 }, |set| set.build)
    }

    /// Whether a layer of a tile is still there, now that small islands are dropped.
    pub(crate) fn has_layer(&self, at: glam::IVec2, layer: u32) -> bool {
        let tile = self.tiles().and_then(|set| set.tiles.iter().position(|tile| tile.at == at));
        tile.is_some_and(|tile| {
            self.polygons.iter().any(|polygon| polygon.heights == Heights::Floor { tile: tile as u32, floor: layer })
        })
    }

    /// The area types that it has, in order.
    pub fn area_names(&self) -> &[String] {
        &self.area_names
    }

    /// The area type of the floor at a location, unless that is plain.
    pub fn area_at(&self, location: &super::Location) -> Option<&str> {
        let Area(number) = self.holds(location).then(|| self.polygon(location.polygon).area)?;
        self.area_names.get(usize::from(number).checked_sub(1)?).map(String::as_str)
    }

    /// How many convex polygons there are.
    pub fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    /// How many parts there are that cannot be walked between.
    pub fn island_count(&self) -> usize {
        self.polygons.last().map_or(0, |polygon| polygon.island as usize + 1)
    }

    /// Square metres as seen from above, each storey counted.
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

    /// An edge's twin, unless it is a wall or leads into a forbidden area.
    #[inline]
    pub(crate) fn open_twin(&self, edge: &Edge, forbidden: AreaSet) -> Option<u32> {
        let area_of = |edge: &Edge| self.polygon(edge.polygon).area;
        (edge.twin != NONE
            && (forbidden == AreaSet::EMPTY || forbidden.lets_step(area_of(edge), area_of(self.edge(edge.twin)))))
        .then_some(edge.twin)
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

    /// The point of a polygon that lies at `at` as seen from above.
    pub(crate) fn lift(&self, polygon: u32, at: DVec2) -> Vec3 {
        let height =
            self.floor_height(self.polygon(polygon).heights, at).unwrap_or_else(|| self.fan_height(polygon, at));
        Vec3::new(at.x as f32, height, at.y as f32)
    }

    fn fan_height(&self, polygon: u32, at: DVec2) -> f32 {
        let Bounds { min, max } = self.polygon(polygon).bounds;
        let ring = self.ring(polygon);
        let height = |edge: &Edge| f64::from(self.vertices[edge.vertex as usize].height);
        let mut blended = f64::from(min.y);
        for side in ring[1..].windows(2).take_while(|_| min.y < max.y) {
            let [b, c, point] = [side[0].at, side[1].at, at].map(|point| point - ring[0].at);
            let area = b.perp_dot(c);
            if area > 0.0 {
                let (to_b, to_c) = (point.perp_dot(c) / area, b.perp_dot(point) / area);
                blended = height(&ring[0]) * (1.0 - to_b - to_c) + height(&side[0]) * to_b + height(&side[1]) * to_c;
                if to_b >= 0.0 {
                    break;
                }
            }
        }
        (blended as f32).clamp(min.y, max.y)
    }
}
