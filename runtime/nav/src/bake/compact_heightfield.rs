//! The second stage: finds the floors where an agent has headroom, and connects them to their neighbors.
//! Recast calls the result a compact heightfield.

use std::ops::Range;

use glam::{DVec2, IVec2, U16Vec2, Vec4};
use prowl_base::math::{ground, sides_of};

use super::bins::AreaVolume;
use super::columns::{Columns, LANES, List, Surface};
use super::fast_math::{floor, higher, lower};
use super::headroom::{Limits, Story, add_stories};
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
#[repr(C, align(16))]
pub(super) struct Cell {
    /// The neighbor that an agent can step to in each direction of [`SIDES`].
    pub links: [u32; 4],
    /// In meters, like the other heights.
    pub top: f32,
    /// The height of the walkable surface. It is below `top` under a curb or a low pipe.
    pub floor: f32,
    pub ceiling: f32,
    /// The position of its column in the padded tile.
    pub at: U16Vec2,
}

const _: () = assert!(size_of::<Cell>() == 32);

/// The stories of the groups of columns in one row.
#[derive(Default)]
struct RowStories {
    stories: Vec<Story>,
    /// For each group, a range of `stories`. An empty group comes first.
    groups: Vec<Range<u32>>,
}

impl RowStories {
    fn reset(&mut self, groups: usize) {
        self.stories.clear();
        self.groups.clear();
        self.groups.resize(groups + 1, 0..0);
    }

    /// `place` is an index into `groups`.
    #[inline]
    fn at(&self, place: usize) -> &[Story] {
        &self.stories[self.groups[place].start as usize..self.groups[place].end as usize]
    }
}

/// The cells of a padded tile, column after column.
#[derive(Default)]
pub(super) struct CompactHeightfield {
    pub cells: Vec<Cell>,
    /// For each cell. Empty if no cell can have an area type.
    pub areas: Vec<Area>,
    /// The index of each column's first cell, followed by the total number of cells. An empty row comes first.
    starts: Vec<u32>,
    /// The length of a row of `starts`, which is a whole number of groups.
    stride: usize,
    /// The current row, and the one north of it.
    rows: [RowStories; 2],
}

impl CompactHeightfield {
    /// The cells of one column.
    #[inline]
    pub fn column(&self, at: IVec2) -> Range<usize> {
        let index = (at.y as usize + 1) * self.stride + at.x as usize;
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    #[inline]
    pub fn area(&self, cell: u32) -> Area {
        self.areas.get(cell as usize).copied().unwrap_or(Area::PLAIN)
    }

    #[inline(never)]
    pub fn rebuild(&mut self, columns: &Columns) {
        // Copies stay in registers while cells are written.
        let config = *columns.config;
        let limits = Limits::new(columns);
        let Self { cells, areas, starts, stride, rows: [row, north_row] } = self;
        let [across, rows] = &columns.fragments.used;
        *stride = columns.width.next_multiple_of(LANES);
        let stride = *stride;
        cells.clear();
        cells.reserve(across.len() * rows.len());
        starts.resize(stride * (columns.width + 1) + 1, 0);
        starts[..=stride].fill(0);
        row.reset(stride / LANES);
        for z in 0..columns.width {
            std::mem::swap(row, north_row);
            row.reset(stride / LANES);
            let is_baked =
                rows.contains(&z) && (config.min[2]..=config.max[2]).contains(&(columns.origin.y + z as i32));
            let groups = if is_baked { across.start / LANES..across.end.div_ceil(LANES) } else { 0..0 };
            let (above, ends) = starts[z * stride..][..2 * stride + 1].split_at_mut(stride + 1);
            ends[..groups.start * LANES].fill(cells.len() as u32);
            let mut west_start = cells.len();
            let group_ends = &mut ends.as_chunks_mut::<LANES>().0[groups.clone()];
            for ((group, ends), index) in columns.row(z)[groups.clone()].iter().zip(group_ends).zip(groups.clone()) {
                if !group.has_floors() {
                    west_start = cells.len();
                    ends.fill(west_start as u32);
                    continue;
                }
                let first = row.stories.len() as u32;
                add_stories(group, index, columns, &config, &limits, &mut row.stories);
                row.groups[index + 1] = first..row.stories.len() as u32;
                let stories = row.at(index + 1);
                let above = &above[index * LANES..][..=LANES];
                let at = U16Vec2::new((index * LANES) as u16, z as u16);
                if is_open_floor(stories, row.at(index), north_row.at(index + 1), &config) {
                    *ends = add_open_floor(cells, stories, at, above[0]);
                    west_start = cells.len() - stories.len();
                    continue;
                }
                for lane in 0..LANES {
                    let west = std::mem::replace(&mut west_start, cells.len())..cells.len();
                    for story in stories.iter().filter(|story| story.top.as_ref()[lane] < f32::INFINITY) {
                        let mut cell = Cell::new(story, at, lane, [NONE; 4]);
                        let north = above[lane] as usize..above[lane + 1] as usize;
                        let west = link(cells, &cell, west.clone(), EAST, columns, &config);
                        cell.links = [NONE, NONE, west, link(cells, &cell, north, SOUTH, columns, &config)];
                        cells.push(cell);
                    }
                    ends[lane] = cells.len() as u32;
                }
            }
            ends[groups.end * LANES..].fill(cells.len() as u32);
        }
        areas.clear();
        if columns.has_areas {
            areas.extend(cells.iter().map(|cell| area_of(cell, columns)));
        }
    }

    /// Assigns a volume's area type to the cells whose centers are inside it.
    pub fn mark_area(&mut self, area_volume: &AreaVolume, origin: IVec2, config: &VoxelConfig) {
        self.areas.resize(self.cells.len(), Area::PLAIN);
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
                for cell in self.column(at) {
                    let height = voxel_top(f64::from(self.cells[cell].top) * config.voxels_per_meter);
                    if heights.contains(&(height as f32 * config.grid.cell_height)) {
                        self.areas[cell] = area_volume.area;
                    }
                }
            }
        }
    }
}

impl Cell {
    /// A bit for each side that has no link.
    #[inline]
    pub fn missing_links(&self) -> u32 {
        // Only `NONE` has its highest bit set, which SIMD gathers in one instruction.
        Vec4::from_array(self.links.map(f32::from_bits)).is_negative_bitmask()
    }

    /// Whether the cell has any floor left. Erosion removes all the links of a cell that has none.
    #[inline]
    pub fn has_floor(&self) -> bool {
        self.missing_links() != 0b1111
    }

    /// `first` is the position of the group's first column.
    #[inline(always)]
    fn new(story: &Story, first: U16Vec2, lane: usize, links: [u32; 4]) -> Self {
        Self {
            links,
            top: story.top.as_ref()[lane],
            floor: story.floor.as_ref()[lane],
            ceiling: story.ceiling.as_ref()[lane],
            at: U16Vec2::new(first.x + lane as u16, first.y),
        }
    }
}

/// Whether every story of a group is in all its columns, and continues to the west and the north.
#[inline(always)]
fn is_open_floor(stories: &[Story], west: &[Story], north: &[Story], config: &VoxelConfig) -> bool {
    let continues = |((own, west), north): ((&Story, &Story), &Story)| {
        own.leads_to(&own.western(west), config) & own.leads_to(north, config)
    };
    stories.len() == west.len() && stories.len() == north.len() && stories.iter().zip(west).zip(north).all(continues)
}

/// Adds the cells of such a group, whose links need no search. `north` is the first cell of the group to the north.
/// Returns where the cells of each column end.
#[inline(always)]
fn add_open_floor(cells: &mut Vec<Cell>, stories: &[Story], at: U16Vec2, north: u32) -> [u32; LANES] {
    let count = stories.len() as u32;
    let first = cells.len() as u32;
    for (cell, index) in cells[(first - count) as usize..].iter_mut().zip(first..) {
        cell.links[EAST] = index;
    }
    for (cell, index) in cells[north as usize..][..LANES * stories.len()].iter_mut().zip(first..) {
        cell.links[SOUTH] = index;
    }
    let cell = |story: &Story, lane: usize, place: u32| {
        let east = if lane + 1 < LANES { first + place + count } else { NONE };
        Cell::new(story, at, lane, [east, NONE, first + place - count, north + place])
    };
    // The usual case has code of its own, without loops.
    if let [story] = stories {
        cells.extend_from_slice(&[cell(story, 0, 0), cell(story, 1, 1), cell(story, 2, 2), cell(story, 3, 3)]);
    } else {
        for lane in 0..LANES {
            let start = lane as u32 * count;
            cells.extend(stories.iter().enumerate().map(|(index, story)| cell(story, lane, start + index as u32)));
        }
    }
    [first + count, first + 2 * count, first + 3 * count, first + 4 * count]
}

/// Of the surfaces in a floor's voxel, the one with the highest area type decides.
fn area_of(cell: &Cell, columns: &Columns) -> Area {
    let in_voxels = |meters: f32| voxel_top(f64::from(meters) * columns.config.voxels_per_meter);
    let reach = 2.0 * columns.config.grid.cell_height;
    let near = columns.within(cell.at.as_ivec2(), List::Floors, cell.floor - reach..=cell.floor + reach);
    let mut area = Area::PLAIN;
    for part in near.filter(|part| in_voxels(part.high) == in_voxels(cell.floor)) {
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
    new: &Cell,
    column: Range<usize>,
    back: usize,
    columns: &Columns,
    config: &VoxelConfig,
) -> u32 {
    let index = cells.len() as u32;
    for other in column {
        let neighbor = &mut cells[other];
        let has_headroom = lower(neighbor.ceiling, new.ceiling) - higher(neighbor.top, new.top) >= config.height;
        let rise = (neighbor.top - new.top).abs();
        if has_headroom && (rise <= config.step || is_stair(new.top, new.floor, new.at.as_ivec2(), neighbor, columns)) {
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
