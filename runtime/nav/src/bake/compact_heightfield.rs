//! The second stage: finds the tops of spans where an agent has headroom, and connects them to their neighbors.
//! Recast calls the result a compact heightfield.

use glam::{DVec2, IVec2};
use prowl_base::math::{ground, sides_of};

use super::columns::Columns;
use super::settings::VoxelConfig;
use super::source::AreaVolume;
use super::spans::{NONE, Span, higher, lower};
use super::voxels::{floor, voxel_top};
use crate::mesh::Area;

/// The directions to a cell's four neighbors, counter-clockwise in (x, z).
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
pub(super) const EAST: usize = 0;
pub(super) const SOUTH: usize = 1;
pub(super) const WEST: usize = 2;
pub(super) const NORTH: usize = 3;

/// The corner at which each side of a cell begins. It ends where the next side begins.
pub(super) const SIDE_STARTS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];

/// The top of a span where an agent can stand.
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
        let &Columns { spans, origin, config, .. } = columns;
        let width = config.width() as i32;
        let voxels_per_meter = f64::from(config.grid.cell_height).recip();
        let in_bounds = |axis: usize, value: i32| (config.min[axis]..=config.max[axis]).contains(&value);
        self.cells.clear();
        self.starts.clear();
        self.starts.push(0);
        for z in 0..width {
            for x in 0..width {
                let at = IVec2::new(x, z);
                if in_bounds(0, origin.x + x) && in_bounds(2, origin.y + z) {
                    // A curb or a low pipe counts as floor if a walkable surface lies within one step below it.
                    let mut below = Span::EMPTY;
                    for (span, ceiling) in spans.column(columns.index(at)) {
                        below = below.union(span);
                        if span.top - below.floor > config.step || ceiling - span.top < config.height {
                            continue;
                        }
                        let height = voxel_top(f64::from(span.top) * voxels_per_meter);
                        if in_bounds(1, height) {
                            let area = below.area.area();
                            let cell =
                                Cell { links: [NONE; 4], height, top: span.top, floor: below.floor, ceiling, area };
                            self.add(cell, at, columns);
                        }
                    }
                }
                self.starts.push(self.cells.len() as u32);
            }
        }
    }

    #[inline]
    fn add(&mut self, mut cell: Cell, at: IVec2, columns: &Columns) {
        let index = self.cells.len() as u32;
        let config = columns.config;
        for (side, back) in [(WEST, EAST), (NORTH, SOUTH)] {
            let beside = at + SIDES[side];
            if beside.min_element() < 0 {
                continue;
            }
            for other in self.column(columns.index(beside)) {
                let neighbor = &mut self.cells[other];
                if lower(neighbor.ceiling, cell.ceiling) - higher(neighbor.top, cell.top) < config.height {
                    continue;
                }
                let is_on_stairs = || {
                    let (from, to, column) =
                        if cell.top < neighbor.top { (&cell, &*neighbor, beside) } else { (&*neighbor, &cell, at) };
                    to.height - from.height <= config.grid.step
                        && columns.climb(column, from.floor) >= to.floor
                        && to.top - to.floor < config.grid.cell_height
                };
                if (neighbor.top - cell.top).abs() <= config.step || is_on_stairs() {
                    cell.links[side] = other as u32;
                    neighbor.links[back] = index;
                    break;
                }
            }
        }
        self.cells.push(cell);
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
