//! The second stage: finds the floors where an agent has headroom, and connects them to their neighbors.
//! Recast calls the result a compact heightfield.

use glam::{DVec2, IVec2, U16Vec2, Vec4, Vec4Swizzles};
use prowl_base::math::{ground, sides_of};

use super::bins::AreaVolume;
use super::columns::{Columns, Summary, Surface};
use super::fast_math::{floor, higher, lower};
use super::settings::VoxelConfig;
use super::voxels::voxel_top;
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
    /// Whether any cell may have an area type.
    pub has_areas: bool,
    /// The index of each column's first cell, followed by the total number of cells. An empty row comes first.
    starts: Vec<u32>,
    width: usize,
}

impl CompactHeightfield {
    /// The cells of one column.
    #[inline]
    pub fn column(&self, column: usize) -> std::ops::Range<usize> {
        self.starts[self.width + column] as usize..self.starts[self.width + column + 1] as usize
    }

    /// Whether a cell has any floor left. Erosion removes all the links of a cell that has none.
    #[inline]
    pub fn is_walkable(&self, cell: u32) -> bool {
        self.cells.get(cell as usize).is_some_and(|cell| cell.links != [NONE; 4])
    }

    #[inline(never)]
    pub fn rebuild(&mut self, columns: &Columns) {
        let &Columns { origin, width, has_areas, .. } = columns;
        // Copies stay in registers while cells are written.
        let config = *columns.config;
        let mut cells = std::mem::take(&mut self.cells);
        let in_bounds = |axis: usize, value: i32| (config.min[axis]..=config.max[axis]).contains(&value);
        let offset = |x: i32| (i64::from(x) - i64::from(origin.x)).clamp(0, width as i64) as usize;
        let [across, rows] = &columns.fragments.used;
        let baked = offset(config.min[0]).max(across.start)..offset(config.max[0].saturating_add(1)).min(across.end);
        cells.clear();
        self.has_areas = has_areas;
        self.starts.resize(width * (width + 1) + 1, 0);
        self.starts[..=width].fill(0);
        for z in 0..width {
            let row = columns.row(z);
            let has_floor = |&x: &usize| row[x].highest_floor > f32::NEG_INFINITY;
            let is_baked = rows.contains(&z) && in_bounds(2, origin.y + z as i32);
            let first = if is_baked { baked.clone().find(has_floor) } else { None };
            let floors = first.map_or(0..0, |first| first..baked.clone().rfind(has_floor).unwrap_or(first) + 1);
            let (above, ends) = self.starts[z * width..][..2 * width + 1].split_at_mut(width + 1);
            ends[..floors.start].fill(cells.len() as u32);
            let mut west_start = cells.len();
            for x in floors.clone() {
                let summary = &row[x];
                let west = std::mem::replace(&mut west_start, cells.len())..cells.len();
                let north = || above[x] as usize..above[x + 1] as usize;
                let at = IVec2::new(x as i32, z as i32);
                let mut floor = summary.highest_floor;
                if x > floors.start && summary.is_same_as(&row[x - 1]) {
                    for west in west {
                        let cell = cells[west];
                        cells[west].links[EAST] = cells.len() as u32;
                        let level = Level { top: cell.top, floor: cell.floor, ceiling: cell.ceiling, at };
                        let north = link(&mut cells, level, north(), SOUTH, columns, &config);
                        cells.push(Cell { links: [NONE, NONE, west as u32, north], at: at.as_u16vec2(), ..cell });
                    }
                    ends[x] = cells.len() as u32;
                    continue;
                }
                while floor > f32::NEG_INFINITY {
                    let (level, next_floor) = measure(floor, at, summary, columns, &config);
                    let Level { top, ceiling, .. } = level;
                    let height = voxel_top(f64::from(top) * config.voxels_per_meter);
                    if (top <= floor + config.step) & (ceiling - top >= config.height) && in_bounds(1, height) {
                        let west = link(&mut cells, level, west.clone(), EAST, columns, &config);
                        let north = link(&mut cells, level, north(), SOUTH, columns, &config);
                        let area = if has_areas { area_of(floor, at, columns) } else { Area::PLAIN };
                        let links = [NONE, NONE, west, north];
                        cells.push(Cell { links, height, top, floor, ceiling, area, at: at.as_u16vec2() });
                    }
                    floor = next_floor;
                }
                ends[x] = cells.len() as u32;
            }
            ends[floors.end..].fill(cells.len() as u32);
        }
        self.cells = cells;
        self.width = width;
    }

    /// Assigns a volume's area type to the cells whose centers are inside it.
    pub fn mark_area(&mut self, area_volume: &AreaVolume, origin: IVec2, config: &VoxelConfig) {
        self.has_areas = true;
        let size = f64::from(config.grid.cell_size);
        let last = config.width() as i32 - 1;
        let [from, to] = [area_volume.bounds.min, area_volume.bounds.max].map(|corner| {
            let cells = ground(corner).as_dvec2() / size - origin.as_dvec2();
            IVec2::from(cells.to_array().map(|cell| floor(cell.clamp(0.0, last.into()))))
        });
        let contains =
            |point: DVec2| sides_of(area_volume.footprint).all(|(&a, &b)| (b - a).perp_dot(point - a) >= 0.0);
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

/// Measures the room on the walkable surface at the height `floor`. Also returns the height of the next surface
/// below that may have room.
#[inline(always)]
fn measure(floor: f32, at: IVec2, summary: &Summary, columns: &Columns, config: &VoxelConfig) -> (Level, f32) {
    // A curb or a low pipe counts as floor if a walkable surface lies within one step below it.
    let knees = floor + config.step;
    let story_below = floor - config.height;
    let [top, ceiling, next_floor] = if (summary.highest <= knees) & (summary.lowest_floor >= story_below) {
        [summary.highest, f32::INFINITY, f32::NEG_INFINITY]
    } else {
        // The three are found as the greatest values of one vector, without branches that would be hard to predict.
        // So the ceiling is negated.
        let limits = Vec4::new(knees.next_up(), -knees, story_below, 0.0);
        let mut found = Vec4::new(floor, f32::NEG_INFINITY, f32::NEG_INFINITY, 0.0);
        for part in columns.fragments(at) {
            let heights = part.heights();
            let signs = Vec4::new(1.0, -1.0, 1.0, 1.0);
            let counts = (heights.xxzz() * signs).cmplt(limits);
            found = Vec4::select(counts, heights.yxzz() * signs, Vec4::NEG_INFINITY).max(found);
        }
        [found.x, -found.y, found.z]
    };
    (Level { top, floor, ceiling, at }, next_floor)
}

/// Of the surfaces in a floor's voxel, the one with the highest area type decides.
#[inline(never)]
fn area_of(floor: f32, at: IVec2, columns: &Columns) -> Area {
    let in_voxels = |meters: f32| voxel_top(f64::from(meters) * columns.config.voxels_per_meter);
    let mut area = Area::PLAIN;
    for part in columns.fragments(at).filter(|part| in_voxels(part.high) == in_voxels(floor)) {
        if let Surface::Walkable(own) = part.surface {
            area = area.max(own);
        }
    }
    area
}

/// Finds the neighbor of a new cell among the cells of a column, and links that neighbor's side `back` to the cell.
#[inline(always)]
fn link(
    cells: &mut [Cell],
    new: Level,
    column: std::ops::Range<usize>,
    back: usize,
    columns: &Columns,
    config: &VoxelConfig,
) -> u32 {
    let index = cells.len() as u32;
    for other in column {
        let neighbor = &mut cells[other];
        let has_headroom = lower(neighbor.ceiling, new.ceiling) - higher(neighbor.top, new.top) >= config.height;
        let rise = (neighbor.top - new.top).abs();
        if has_headroom && (rise <= config.step || is_stair(new.top, new.floor, new.at, neighbor, columns)) {
            neighbor.links[back] = index;
            return other as u32;
        }
    }
    NONE
}

/// Whether treads in the column of the higher cell lead up to it from the lower one.
#[cold]
#[inline(never)]
fn is_stair(top: f32, floor: f32, at: IVec2, neighbor: &Cell, columns: &Columns) -> bool {
    let leads_up = |from: f32, top: f32, floor: f32, at: IVec2| {
        top - floor < columns.config.grid.cell_height && columns.climb(at, from) >= floor
    };
    if top < neighbor.top {
        leads_up(floor, neighbor.top, neighbor.floor, neighbor.at.as_ivec2())
    } else {
        leads_up(neighbor.floor, top, floor, at)
    }
}
