//! The data that a bake produces and a file stores: immutable tiles in tile-local integer coordinates.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};

use super::{Area, Floor, MAX_AREAS, TilePosition};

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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    /// It was not baked, but made from polygons.
    ReadyPolygons,
}

/// What all the tiles of one bake have in common.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct BakeInfo {
    pub method: BakeMethod,
    /// A hash of the geometry and the settings.
    pub inputs: u64,
    /// The sum of the input hashes of all the level's tiles. It tells whether a navmesh still has just those.
    pub tile_inputs: u64,
    pub grid: Grid,
    pub agent: AgentDimensions,
    /// Tiles keep their small islands, since a change to a neighbor can join one to the rest.
    pub min_island: f32,
}

/// A tile with geometry but no floor is kept, so that a rebake can skip it too.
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
    /// The names of the area types that the polygons have, from `Area(1)` on.
    pub area_names: Vec<String>,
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

impl Default for BakeInfo {
    /// For ready polygons, which are taken to be eroded already.
    fn default() -> Self {
        Self {
            method: BakeMethod::ReadyPolygons,
            inputs: 0,
            tile_inputs: 0,
            grid: Grid { cell_size: 1.0, cell_height: 1.0, tile_size: 8, step: 0 },
            agent: AgentDimensions { radius: 0.0, height: 1.8, step: 0.5 },
            min_island: 0.0,
        }
    }
}

impl Grid {
    /// In meters.
    #[inline]
    pub fn tile_width(self) -> f64 {
        f64::from(self.cell_size) * f64::from(self.tile_size)
    }

    /// The lowest and the highest corner of a tile.
    #[inline]
    pub fn tile_corners(self, position: TilePosition) -> [DVec2; 2] {
        let first = IVec2::from(position).as_dvec2();
        [first, first + 1.0].map(|corner| corner * self.tile_width())
    }

    /// The place in the world of a [`TileCorner`].
    pub fn corner_position(self, tile: IVec2, at: IVec2) -> DVec2 {
        let units = (tile * self.tile_size).as_i64vec2() * i64::from(UNITS_PER_CELL) + at.as_i64vec2();
        units.as_dvec2() * (f64::from(self.cell_size) / f64::from(UNITS_PER_CELL))
    }

    /// Whether a tile is near enough to the origin for an `f32` to tell its cells apart.
    pub fn reaches(self, position: TilePosition) -> bool {
        let reach = (1 << 24) / self.tile_size;
        [position.x, position.z].iter().all(|at| (-reach..=reach).contains(at))
    }

    pub fn is_valid(self) -> bool {
        [self.cell_size, self.cell_height].iter().all(|size| (0.001..=1000.0).contains(size))
            && (8..=1024).contains(&self.tile_size)
    }
}

impl BakeInfo {
    /// The value of [`tile_inputs`](Self::tile_inputs) for tiles with these hashes.
    pub fn sum_of_inputs(tiles: impl Iterator<Item = u64>) -> u64 {
        tiles.fold(0, u64::wrapping_add)
    }

    pub fn is_valid(&self) -> bool {
        let AgentDimensions { radius, height, step } = self.agent;
        self.grid.is_valid() && [radius, height, step].iter().all(|size| (0.0..=1000.0).contains(size))
    }

    /// How many cell heights the steepest stair rises from one cell to the next.
    pub fn steepest_rise(&self) -> i32 {
        let treads = (f64::from(self.grid.cell_size) / MIN_TREAD_DEPTH).ceil() as f32;
        (treads * self.agent.step / self.grid.cell_height + 1.0) as i32
    }
}

impl Tile {
    /// Gives the tile its own list of area types. Until then, its polygons have the numbers of the level's list.
    /// Returns `None` if a number is not in that list.
    pub fn with_area_names(mut self, level_names: &[String]) -> Option<Self> {
        let mut used = Vec::from_iter(self.polygons.iter().filter_map(|polygon| polygon.area.name_index()));
        used.sort_unstable();
        used.dedup();
        self.area_names = used.iter().map(|&index| level_names.get(index).cloned()).collect::<Option<_>>()?;
        for polygon in &mut self.polygons {
            if let Some(index) = polygon.area.name_index() {
                polygon.area = Area(used.partition_point(|&other| other <= index) as u8);
            }
        }
        Some(self)
    }

    /// The height of a floor at a point of the world, in meters.
    #[inline]
    pub fn height_at(&self, floor: u32, at: DVec2, grid: Grid) -> f32 {
        self.floors[floor as usize].at(self.in_cells(at, grid)) as f32 * grid.cell_height
    }

    /// A point of the world, in cells from the tile's corner.
    #[inline]
    pub fn in_cells(&self, at: DVec2, grid: Grid) -> DVec2 {
        at / f64::from(grid.cell_size) - (self.at * grid.tile_size).as_dvec2()
    }

    /// Checks every invariant that queries rely on.
    pub fn is_valid(&self, grid: Grid) -> bool {
        let is_in_tile = |at: IVec2| at.min_element() >= 0 && at.max_element() <= grid.tile_size * UNITS_PER_CELL;
        let is_in_range = |polygon: &TilePolygon| {
            polygon.corners >= 3
                && (polygon.floor as usize) < self.floors.len()
                && usize::from(polygon.area.0) <= self.area_names.len()
        };
        let has_valid_numbers = grid.reaches(self.at.into())
            && self.area_names.len() < MAX_AREAS
            && self.area_names.is_sorted_by(|a, b| a < b)
            && self.floors.iter().all(Floor::is_valid)
            && self.corners.iter().all(|corner| is_in_tile(corner.at))
            && self.polygons.iter().all(is_in_range)
            && self.polygons.iter().map(|polygon| u64::from(polygon.corners)).sum::<u64>() == self.corners.len() as u64;
        if !has_valid_numbers {
            return false;
        }

        let next = Vec::from_iter(self.rings().flat_map(|(_, ring)| (ring.start + 1..ring.end).chain([ring.start])));
        let at = |corner: usize| self.corners[corner].at;
        (0..self.corners.len()).all(|corner| {
            let side = at(next[corner]) - at(corner);
            is_convex(at(corner), at(next[corner]), at(next[next[corner]]))
                && match self.corners[corner].side {
                    Side::Wall => true,
                    Side::Seam => side.x == 0 || side.y == 0,
                    Side::Inner(twin) => {
                        self.corners.get(twin as usize).is_some_and(|other| other.side == Side::Inner(corner as u32))
                            && at(twin as usize) == at(next[corner])
                    }
                }
        })
    }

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
