//! The second stage: finds the floors where an agent has headroom, and connects them to their neighbors.
//! Recast calls the result a compact heightfield.

use glam::{DVec2, IVec2, U16Vec2};
use prowl_base::math::{ground, sides_of};

use super::columns::{Columns, Surface, higher, lower};
use super::settings::VoxelConfig;
use super::source::AreaVolume;
use super::voxels::{floor, voxel_top};
use crate::mesh::{Area, NONE};

/// The directions to a cell's four neighbors, counter-clockwise in (x, z).
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
pub(super) const EAST: usize = 0;
pub(super) const SOUTH: usize = 1;
pub(super) const WEST: usize = 2;
pub(super) const NORTH: usize = 3;

/// The corner at which each side of a cell begins. It ends where the next side begins.
pub(super) const SIDE_STARTS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];

/// A floor in one column where an agent can stand.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The neighbor that an agent can step to in each direction of [`SIDES`].
    pub links: [u32; 4],
    /// `top`, rounded up to cell heights.
    pub height: i32,
    /// In meters, like the other heights.
    pub top: f32,
    /// The height of the walkable surface. It is below `top` under a curb or a low pipe.
    pub floor: f32,
    pub ceiling: f32,
    pub area: Area,
    /// The position of its column in the padded tile.
    pub at: U16Vec2,
}

/// The heights and the column of a cell that is not linked yet.
#[derive(Clone, Copy)]
struct Level {
    top: f32,
    floor: f32,
    ceiling: f32,
    at: IVec2,
}

/// The cells of a padded tile, column after column.
#[derive(Default)]
pub(super) struct CompactHeightfield {
    pub cells: Vec<Cell>,
    /// The index of each column's first cell, followed by the total number of cells.
    starts: Vec<u32>,
}

impl CompactHeightfield {
    /// The cells of one column.
    #[inline]
    pub fn column(&self, column: usize) -> std::ops::Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// Whether a cell has any floor left. Erosion removes all the links of a cell that has none.
    #[inline]
    pub fn is_walkable(&self, cell: u32) -> bool {
        self.cells.get(cell as usize).is_some_and(|cell| cell.links != [NONE; 4])
    }

    pub fn rebuild(&mut self, columns: &Columns) {
        let &Columns { origin, width, config, .. } = columns;
        let in_bounds = |axis: usize, value: i32| (config.min[axis]..=config.max[axis]).contains(&value);
        self.cells.clear();
        self.starts.clear();
        self.starts.resize(width * width + 1, 0);
        for z in 0..width as i32 {
            let is_row_in_bounds = in_bounds(2, origin.y + z);
            for x in 0..width as i32 {
                let at = IVec2::new(x, z);
                let mut floor = columns.highest_floor(at);
                while floor > f32::NEG_INFINITY && is_row_in_bounds && in_bounds(0, origin.x + x) {
                    floor = self.add_floor(floor, at, columns);
                }
                self.starts[columns.index(at) + 1] = self.cells.len() as u32;
            }
        }
    }

    /// Adds a cell on the walkable surface at this height, if an agent has room there. Returns the height of the next
    /// surface below that may have room.
    #[inline(always)]
    fn add_floor(&mut self, floor: f32, at: IVec2, columns: &Columns) -> f32 {
        let config = columns.config;
        let in_voxels = |meters: f32| voxel_top(f64::from(meters) * config.voxels_per_meter);
        // A curb or a low pipe counts as floor if a walkable surface lies within one step below it.
        let knees = floor + config.step;
        let story_below = floor - config.height;
        let mut top = floor;
        let mut ceiling = f32::INFINITY;
        let mut next_floor = f32::NEG_INFINITY;
        for part in columns.fragments(at) {
            // Adding infinity in place of choosing keeps the loop free of branches, which would be hard to predict.
            let unless = |is_wanted: bool| [f32::INFINITY, 0.0][usize::from(is_wanted)];
            top = higher(top, part.high - unless(part.low <= knees));
            ceiling = lower(ceiling, part.low + unless(part.low > knees));
            next_floor = higher(next_floor, part.high - unless(part.is_walkable() & (part.high < story_below)));
        }
        let height = in_voxels(top);
        if top <= knees && ceiling - top >= config.height && (config.min[1]..=config.max[1]).contains(&height) {
            // Of the surfaces in the top voxel, the one with the highest area type decides.
            let mut area = Area::PLAIN;
            if columns.has_areas {
                for part in columns.fragments(at).filter(|part| in_voxels(part.high) == in_voxels(floor)) {
                    if let Surface::Walkable(own) = part.surface {
                        area = area.max(own);
                    }
                }
            }
            let column = columns.index(at);
            let level = Level { top, floor, ceiling, at };
            let west = if at.x > 0 { self.link(level, column - 1, EAST, columns) } else { NONE };
            let north = if at.y > 0 { self.link(level, column - columns.width, SOUTH, columns) } else { NONE };
            self.cells.push(Cell {
                links: [NONE, NONE, west, north],
                height,
                top,
                floor,
                ceiling,
                area,
                at: at.as_u16vec2(),
            });
        }
        next_floor
    }

    /// Finds the neighbor of a new cell in a column, and links that neighbor's side `back` to the cell.
    #[inline(always)]
    fn link(&mut self, new: Level, column: usize, back: usize, columns: &Columns) -> u32 {
        let config = columns.config;
        let index = self.cells.len() as u32;
        for other in self.column(column) {
            let neighbor = &mut self.cells[other];
            let has_headroom = lower(neighbor.ceiling, new.ceiling) - higher(neighbor.top, new.top) >= config.height;
            let rise = (neighbor.top - new.top).abs();
            if has_headroom && (rise <= config.step || (rise <= config.max_rise && is_stair(new, neighbor, columns))) {
                neighbor.links[back] = index;
                return other as u32;
            }
        }
        NONE
    }

    /// Assigns a volume's area type to the cells whose centers are inside it.
    pub fn mark_area(&mut self, area_volume: &AreaVolume, origin: IVec2, config: &VoxelConfig) {
        let size = f64::from(config.grid.cell_size);
        let last = config.width() as i32 - 1;
        let [from, to] = [area_volume.bounds.min, area_volume.bounds.max].map(|corner| {
            let cells = ground(corner).as_dvec2() / size - origin.as_dvec2();
            IVec2::from(cells.to_array().map(|cell| floor(cell.clamp(0.0, last.into()))))
        });
        let contains =
            |point: DVec2| sides_of(&area_volume.footprint).all(|(&a, &b)| (b - a).perp_dot(point - a) >= 0.0);
        let heights = area_volume.bounds.min.y..=area_volume.bounds.max.y + config.grid.cell_height;
        for at in (from.y..=to.y).flat_map(|z| (from.x..=to.x).map(move |x| IVec2::new(x, z))) {
            if contains(((origin + at).as_dvec2() + 0.5) * size) {
                let column = self.column(at.y as usize * config.width() + at.x as usize);
                for cell in &mut self.cells[column] {
                    if heights.contains(&(cell.height as f32 * config.grid.cell_height)) {
                        cell.area = area_volume.area;
                    }
                }
            }
        }
    }
}

/// Whether treads in the column of the higher cell lead up to it from the lower one.
#[inline(always)]
fn is_stair(new: Level, neighbor: &Cell, columns: &Columns) -> bool {
    let neighbor =
        Level { top: neighbor.top, floor: neighbor.floor, ceiling: neighbor.ceiling, at: neighbor.at.as_ivec2() };
    let [from, to] = if new.top < neighbor.top { [new, neighbor] } else { [neighbor, new] };
    to.top - to.floor < columns.config.grid.cell_height && columns.climb(to.at, from.floor) >= to.floor
}
