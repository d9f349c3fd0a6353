//! The navmesh: tiles of convex polygons that are joined by portals.
//!
//! A baked [`tile`] becomes [`faces`], loses its [`small_islands`], and has areas and obstacles cut into it by
//! [`carve`]. Then [`layout`] and [`connect`] make the [`mesh_tile`] that queries run on. [`rebuild`] does this for the
//! tiles that a change touches. Everything that a query can observe depends only on the tiles, obstacles, areas and
//! links that the navmesh holds, and not on how it came to hold them.

mod area;
mod barriers;
mod carve;
mod changes;
mod connect;
mod cutter;
mod door_table;
mod faces;
mod file;
mod floor;
mod format1;
mod from_polygons;
mod history;
mod id_map;
mod ids;
mod index;
mod install;
mod layout;
mod links;
mod mesh_tile;
mod nav_tile;
mod placed;
mod pockets;
mod rebuild;
mod region_graph;
mod regions;
mod seams;
mod shared;
mod sills;
mod small_islands;
mod solids;
mod source;
mod store;
mod surface;
mod tile;
mod tile_cache;
mod tile_grid;
mod triangulate;
mod uncarved;
mod volumes;
mod walls;

use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3};
use prowl_base::math::ground;

pub use area::MAX_AREA_TYPES;
pub(crate) use area::{Area, AreaSet, MAX_AREAS};
pub(crate) use barriers::{Barriers, Zone};
pub(crate) use carve::{Carver, Marking};
pub use changes::{ChangeError, Changes};
pub(crate) use door_table::Leaf;
pub use door_table::{Aperture, DoorKey, DoorStatus, DoorTable, KeyRing, MAX_DOORS, NavDoor};
pub(crate) use faces::{FaceCorner, Faces};
pub use file::{NavMeshError, NavMeshFile};
pub(crate) use floor::Floor;
pub(crate) use id_map::{IdMap, Slot};
pub use ids::TilePosition;
pub(crate) use ids::{CornerId, EdgeId, LinkEdgeId, PatchId, PolygonId, TileId, TileSide};
pub use links::LinkId;
pub(crate) use links::{LINK_END_TOLERANCE, LevelLink, LinkEdge};
pub(crate) use mesh_tile::{Corner, Edge, MeshTile, Polygon};
pub use nav_tile::NavTile;
pub(crate) use placed::{Placed, Rectangle};
pub(crate) use region_graph::RegionEdge;
pub(crate) use regions::RegionId;
pub(crate) use shared::SharedMesh;
pub(crate) use sills::{SILL_HEIGHT, Sill};
pub(crate) use store::TileRange;
pub use surface::{Face, Surface};
pub(crate) use tile::{
    AgentDimensions, BakeInfo, BakeMethod, Grid, MIN_TREAD_DEPTH, Side, Tile, TileCorner, TilePolygon, UNITS_PER_CELL,
    is_convex,
};
pub(crate) use triangulate::Triangulation;

use crate::{Link, Location, RayCaster};

/// No edge, vertex or polygon.
pub(crate) const NONE: u32 = u32::MAX;

/// A navigation mesh: the surface on which an agent's center can be. Every `NavMesh` is valid and can be queried.
///
/// It is made of square tiles, which [`change`](Self::change) adds, removes and carves one by one. Cloning a navmesh
/// is cheap, because the copies share their tiles.
///
/// The default navmesh is empty, and queries on it find nothing.
#[derive(Clone, Debug, Default)]
#[doc(alias("dtNavMesh", "navigation mesh"))]
pub struct NavMesh {
    pub(crate) tiles: store::TileStore,
    pub(crate) info: BakeInfo,
    pub(crate) area_types: area::AreaTypes,
    obstacles: placed::Placed<volumes::ObstacleKey, volumes::Obstacle>,
    areas: placed::Placed<Arc<str>, volumes::AddedArea>,
    pub(crate) doors: DoorTable,
    sills: placed::Placed<sills::SillKey, sills::SillPart>,
    pub(crate) links: links::Links,
    pub(crate) region_graph: region_graph::RegionGraph,
    last_region: RegionId,
    history: history::History,
    geometry: solids::LevelGeometry,
    pub(crate) coarse: Option<Arc<crate::coarse::CoarseGraph>>,
    pub(crate) derived: Arc<Derived>,
    /// What a [`SharedMesh`] points to. It is made on first use.
    shared: OnceLock<Arc<NavMesh>>,
    /// A hash of the polygons and links. It changes whenever they do.
    #[doc(hidden)]
    pub revision: u64,
}

/// What is computed on first use, and forgotten at the next change.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    island_count: OnceLock<usize>,
    link_edges: OnceLock<Vec<LinkEdge>>,
    uncarved: uncarved::UncarvedCache,
    pub landmarks: crate::query::LandmarkCache,
}

impl NavMesh {
    /// A navmesh that has no tiles yet. `area_names` are the level's area types, and `links` its placed links.
    pub(crate) fn without_tiles(info: BakeInfo, area_names: Vec<String>, links: Vec<Link>) -> Self {
        let mut mesh = Self { info, area_types: area::AreaTypes::new(area_names), ..Self::default() };
        mesh.change(|changes| changes.place_links(links));
        mesh
    }

    /// Adds all the tiles in one batch.
    pub(crate) fn add_tiles(&mut self, tiles: impl IntoIterator<Item = NavTile>) -> Result<(), ChangeError> {
        self.change(|changes| tiles.into_iter().try_for_each(|tile| changes.add_tile(tile)))
    }

    /// Whether the navmesh came from a bake, and not from ready polygons.
    pub(crate) fn is_baked(&self) -> bool {
        self.info.method != BakeMethod::ReadyPolygons
    }

    /// The hash of the geometry and the settings, if the navmesh has exactly the tiles that they give, or only their
    /// coarse graph.
    pub(crate) fn baked_inputs(&self) -> Option<u64> {
        let is_whole = self.is_baked() && self.tiles.totals.inputs_hash == self.info.tile_inputs;
        let is_only_graph = self.coarse.is_some() && self.tiles.totals.tiles == 0;
        if is_whole || is_only_graph { Some(self.info.inputs) } else { None }
    }

    /// The agent that the navmesh was baked for. Imported polygons are assumed to be eroded by the agent's radius
    /// already.
    #[doc(hidden)]
    pub fn agent_dimensions(&self) -> AgentDimensions {
        self.info.agent
    }

    /// Whether a layer of a tile survived the removal of small islands.
    pub(crate) fn has_layer(&self, at: glam::IVec2, layer: u32) -> bool {
        self.tiles.at(at.into()).is_some_and(|tile| tile.polygons.iter().any(|polygon| polygon.floor == layer))
    }

    /// The names of the navmesh's area types, sorted.
    pub fn area_names(&self) -> &[String] {
        self.area_types.names()
    }

    /// The area type at a location. `None` for plain floor, or for a location that is no longer
    /// [valid](Self::is_valid).
    #[doc(alias = "getPolyArea")]
    pub fn area_at(&self, location: &Location) -> Option<&str> {
        if location.is_coarse() {
            return self.name_of_area(self.coarse_area_at(location.position)?);
        }
        if self.is_valid(location) { self.name_of_area(self.polygon(location.polygon).area) } else { None }
    }

    /// `None` for plain floor.
    pub(crate) fn name_of_area(&self, area: Area) -> Option<&str> {
        Some(&self.area_names()[self.area_types.name_index(area)?])
    }

    /// The number of convex polygons.
    pub fn polygon_count(&self) -> usize {
        self.tiles.totals.polygons
    }

    /// The number of islands: parts of the navmesh that are not connected by walking.
    pub fn island_count(&self) -> usize {
        *self.derived.island_count.get_or_init(|| self.number_islands().len())
    }

    /// The walkable area in square meters, as seen from above. Overlapping stories all count.
    pub fn area(&self) -> f64 {
        self.tiles.totals.area()
    }

    /// The id must come from this navmesh as it is now.
    #[inline(always)]
    pub(crate) fn tile(&self, id: TileId) -> &MeshTile {
        self.tiles.get(id).expect("the id is of a present tile")
    }

    #[inline(always)]
    pub(crate) fn edge(&self, edge: EdgeId) -> &Edge {
        &self.tile(edge.tile).edges[edge.index as usize]
    }

    #[inline(always)]
    pub(crate) fn polygon(&self, polygon: PolygonId) -> &Polygon {
        &self.tile(polygon.tile).polygons[polygon.index as usize]
    }

    #[inline(always)]
    pub(crate) fn corner(&self, corner: CornerId) -> &Corner {
        &self.tile(corner.tile).corners[corner.index as usize]
    }

    #[inline(always)]
    pub(crate) fn ring(&self, polygon: PolygonId) -> &[Edge] {
        self.tile(polygon.tile).ring(polygon.index)
    }

    #[inline]
    pub(crate) fn edge_ids(&self, polygon: PolygonId) -> impl Iterator<Item = EdgeId> + use<> {
        self.polygon(polygon).edges.clone().map(move |index| EdgeId { tile: polygon.tile, index })
    }

    /// Every polygon, tile by tile.
    pub(crate) fn polygon_ids(&self) -> impl Iterator<Item = PolygonId> + Clone {
        self.tiles.iter().flat_map(|tile| (0..tile.polygons.len() as u32).map(|index| tile.polygon_id(index)))
    }

    #[inline]
    pub(crate) fn polygon_of(&self, edge: EdgeId) -> PolygonId {
        PolygonId { tile: edge.tile, index: self.edge(edge).polygon }
    }

    /// The edge that starts where this one ends.
    #[inline]
    pub(crate) fn next(&self, edge: EdgeId) -> EdgeId {
        EdgeId { index: self.edge(edge).next, ..edge }
    }

    /// The edge that ends where this one starts.
    #[inline]
    pub(crate) fn previous(&self, edge: EdgeId) -> EdgeId {
        EdgeId { index: self.tile(edge.tile).previous(edge.index), ..edge }
    }

    /// The start and the end of an edge.
    #[inline(always)]
    pub(crate) fn ends(&self, edge: EdgeId) -> [DVec2; 2] {
        let edges = &self.tile(edge.tile).edges;
        let edge = &edges[edge.index as usize];
        [edge.at, edges[edge.next as usize].at]
    }

    /// The mean of a polygon's corners, as seen from above.
    pub(crate) fn center(&self, polygon: PolygonId) -> DVec2 {
        let ring = self.ring(polygon);
        ring.iter().map(|edge| edge.at).sum::<DVec2>() / ring.len() as f64
    }

    /// Adds the polygon's height to a point on the ground plane.
    #[inline]
    pub(crate) fn with_height(&self, polygon: PolygonId, at: DVec2) -> Vec3 {
        Vec3::new(at.x as f32, self.tile(polygon.tile).height_at(polygon.index, at, self.info.grid), at.y as f32)
    }

    pub(crate) fn level_geometry(&self) -> Option<&RayCaster> {
        self.geometry.0.as_deref()
    }
}

impl MeshTile {
    #[inline]
    pub fn height_at(&self, polygon: u32, at: DVec2, grid: Grid) -> f32 {
        let &Polygon { floor, bounds, .. } = &self.polygons[polygon as usize];
        if bounds.min.y == bounds.max.y {
            return bounds.min.y;
        }
        match self.source.baked_tile() {
            Some(tile) => tile.height_at(floor, at, grid),
            None => {
                faces::height_between(self.source.carved.ring(polygon as usize), at).clamp(bounds.min.y, bounds.max.y)
            }
        }
    }
}

/// Projects a point onto the ground plane, in double precision.
pub(crate) fn flat(point: Vec3) -> DVec2 {
    ground(point).as_dvec2()
}
