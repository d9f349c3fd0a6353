//! The data that a bake produces and a file stores: immutable tiles in tile-local integer coordinates.

use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Area, Floor};

/// Corners lie on a grid that is this many times finer than the voxels.
pub(crate) const UNITS_PER_CELL: i32 = 64;

/// A surface is a tread only if this many meters of it stick out from under the surfaces above. So a stack of crates
/// is not a stair.
pub(crate) const MIN_TREAD_DEPTH: f64 = 0.05;

/// The voxel grid, which is anchored at the world's origin so that no edit shifts it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub cell_size: f32,
    pub cell_height: f32,
    pub tile_size: i32,
    /// Cells on both sides of a seam are on the same story if they are within this many cell heights. Only the cells of
    /// a very steep stair are connected and yet farther apart.
    pub step: i32,
}

/// The size of the agent that a navmesh is baked for, in meters.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AgentDimensions {
    pub radius: f32,
    pub height: f32,
    pub step: f32,
}

/// How a navmesh was baked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum BakeMethod {
    /// Walls were eroded by whole cells. Every file of format 1 was baked in this way.
    WholeCells,
    /// Walls follow the level's triangles.
    Exact,
}

/// All the tiles of one bake.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TileSet {
    pub method: BakeMethod,
    /// A hash of the geometry and the settings.
    pub inputs: u64,
    pub grid: Grid,
    #[serde(rename = "build")]
    pub agent: AgentDimensions,
    /// Tiles keep their small islands, since a change to a neighbor can join one to the rest.
    pub min_island: f32,
    /// Sorted by row and then column. Tiles with geometry but no floor are kept, so that a rebake can skip them
    /// too.
    pub tiles: Vec<Arc<Tile>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tile {
    /// Counted in tiles from the world's origin.
    pub at: IVec2,
    /// A hash of the settings and of the triangles that can affect it.
    pub inputs: u64,
    pub polygons: Vec<TilePolygon>,
    /// The corners of all polygons in order, each polygon counter-clockwise in (x, z).
    pub corners: Vec<TileCorner>,
    pub floors: Vec<Floor>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TilePolygon {
    /// The number of its corners in [`Tile::corners`].
    pub corners: u32,
    pub floor: u32,
    pub area: Area,
}

/// A corner of a polygon, and what lies beyond the side that starts at it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TileCorner {
    /// From the tile's corner, in [`UNITS_PER_CELL`].
    pub at: IVec2,
    pub side: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Side {
    Wall,
    /// Another layer or tile. Always along x or z.
    Seam,
    /// A polygon of the same layer, whose matching side starts at this corner of the tile.
    Inner(u32),
}

impl TileSet {
    /// How many cell heights the steepest stair rises from one cell to the next.
    pub fn steepest_rise(&self) -> i32 {
        let treads = (f64::from(self.grid.cell_size) / MIN_TREAD_DEPTH).ceil() as f32;
        (treads * self.agent.step / self.grid.cell_height + 1.0) as i32
    }
}

impl Tile {
    /// Each polygon, with the range of its corners.
    pub fn rings(&self) -> impl Iterator<Item = (&TilePolygon, std::ops::Range<usize>)> {
        self.polygons.iter().scan(0, |end, polygon| {
            let start = *end;
            *end += polygon.corners as usize;
            Some((polygon, start..*end))
        })
    }
}

/// Whether going from `a` through `b` to `c` turns left or goes straight on.
pub(crate) fn is_convex(a: IVec2, b: IVec2, c: IVec2) -> bool {
    let [a, b, c] = [a, b, c].map(|at| at.as_i64vec2());
    let turn = (b - a).perp_dot(c - b);
    turn > 0 || (turn == 0 && (b - a).dot(c - b) > 0)
}
