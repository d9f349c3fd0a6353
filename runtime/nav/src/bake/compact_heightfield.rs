//! The second stage: finds the tops of spans where an agent fits, connects them to their neighbors, and erodes them
//! by the agent's radius. Recast calls the result a compact heightfield.

use glam::{DVec2, IVec2};
use prowl_base::math::{ground, sides_of};

use super::settings::VoxelConfig;
use super::source::AreaVolume;
use super::spans::{NONE, Spans, WalkableSurface};
use super::voxels::floor;
use crate::mesh::Area;

/// The directions to a cell's four neighbors, counter-clockwise in (x, z).
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
pub(super) const EAST: usize = 0;
pub(super) const SOUTH: usize = 1;
pub(super) const WEST: usize = 2;
pub(super) const NORTH: usize = 3;

/// Distances count a straight step as 5 and a diagonal one as 7, which is within 1% of √2.
const STRAIGHT: u16 = 5;
const DIAGONAL: u16 = 7;

/// The top of a span where an agent can stand.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub height: i32,
    ceiling: i32,
    /// The neighbor that an agent can step to in each direction of [`SIDES`].
    pub links: [u32; 4],
    pub area: Area,
}

/// The cells of a padded tile, column after column.
#[derive(Default)]
pub(super) struct CompactHeightfield {
    pub cells: Vec<Cell>,
    /// The index of each column's first cell, followed by the total number of cells.
    starts: Vec<u32>,
    /// Each cell's distance to the nearest unwalkable cell, capped at `required_clearance`.
    clearance: Vec<u16>,
    required_clearance: u16,
    /// A bucket queue: for each clearance, the cells whose neighbors are still to be updated.
    buckets: Vec<Vec<u32>>,
}

impl CompactHeightfield {
    pub fn rebuild(&mut self, spans: &Spans, origin: IVec2, config: &VoxelConfig) {
        self.collect(spans, origin, config);
        self.seed_clearances(spans, config);
        self.erode();
    }

    /// The cells of one column.
    #[inline]
    pub fn column(&self, column: usize) -> std::ops::Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// Whether `cell` is a valid index and is far enough from every edge.
    #[inline]
    pub fn is_walkable(&self, cell: u32) -> bool {
        self.clearance.get(cell as usize).is_some_and(|&clearance| clearance >= self.required_clearance)
    }

    fn collect(&mut self, spans: &Spans, origin: IVec2, config: &VoxelConfig) {
        let width = config.width();
        let in_bounds = |axis: usize, value: i32| (config.min[axis]..=config.max[axis]).contains(&value);
        self.cells.clear();
        self.starts.clear();
        self.starts.push(0);
        for z in 0..width {
            for x in 0..width {
                let column = z * width + x;
                if in_bounds(0, origin.x + x as i32) && in_bounds(2, origin.y + z as i32) {
                    // A curb or a low pipe counts as floor if a walkable surface lies within one step below it.
                    let mut floor = WalkableSurface::NONE;
                    for (span, ceiling) in spans.column(column) {
                        floor = floor.max(span.floor);
                        let fits = span.top - floor.height() <= config.grid.step && ceiling - span.top >= config.height;
                        if fits && in_bounds(1, span.top) {
                            let west = if x > 0 { Some(column - 1) } else { None };
                            let cell = Cell { height: span.top, ceiling, links: [NONE; 4], area: floor.area() };
                            self.add(cell, west, column.checked_sub(width), config);
                        }
                    }
                }
                self.starts.push(self.cells.len() as u32);
            }
        }
    }

    #[inline]
    fn add(&mut self, mut cell: Cell, west: Option<usize>, north: Option<usize>, config: &VoxelConfig) {
        let index = self.cells.len() as u32;
        let Cell { height, ceiling, .. } = cell;
        for (column, side, back) in [(west, WEST, EAST), (north, NORTH, SOUTH)] {
            for other in column.map_or(0..0, |column| self.column(column)) {
                let neighbor = &mut self.cells[other];
                if (neighbor.height - height).abs() <= config.grid.step
                    && neighbor.ceiling.min(ceiling) - neighbor.height.max(height) >= config.height
                {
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

    /// Sets the starting clearances: zero on a ledge or on very uneven ground, and one step next to a wall.
    fn seed_clearances(&mut self, spans: &Spans, config: &VoxelConfig) {
        let width = config.width();
        self.required_clearance = STRAIGHT * (config.radius as u16 + 1);
        self.clearance.clear();
        self.clearance.resize(self.cells.len(), self.required_clearance);
        self.buckets.resize_with(self.required_clearance.into(), Vec::new);

        // The outermost cells are skipped: they are too far out to affect the tile.
        for column in (1..width - 1).flat_map(|z| z * width + 1..(z + 1) * width - 1) {
            for index in self.column(column) {
                let cell = &self.cells[index];
                let mut low = cell.height;
                let mut high = cell.height;
                let mut clearance = self.required_clearance;
                for (link, beside) in
                    cell.links.into_iter().zip([column + 1, column + width, column - 1, column - width])
                {
                    match self.cells.get(link as usize) {
                        Some(neighbor) => {
                            low = low.min(neighbor.height);
                            high = high.max(neighbor.height);
                        }
                        // Voxels overhang a ledge by up to a cell, so its last cell may be mostly air.
                        None if is_drop(cell, spans, beside, config) => clearance = 0,
                        None => clearance = clearance.min(STRAIGHT),
                    }
                }
                if high - low > config.max_spread {
                    clearance = 0;
                }
                self.lower_clearance(index as u32, clearance);
            }
        }
    }

    #[inline]
    fn lower_clearance(&mut self, cell: u32, clearance: u16) {
        if let Some(known) = self.clearance.get_mut(cell as usize)
            && clearance < *known
        {
            *known = clearance;
            self.buckets[usize::from(clearance)].push(cell);
        }
    }

    /// Spreads clearances inward from the edges, so that cells far from any edge are never visited.
    fn erode(&mut self) {
        for clearance in 0..self.required_clearance {
            let mut bucket = std::mem::take(&mut self.buckets[usize::from(clearance)]);
            for index in bucket.drain(..) {
                if self.clearance[index as usize] != clearance || clearance + STRAIGHT >= self.required_clearance {
                    continue;
                }
                for (side, link) in self.cells[index as usize].links.into_iter().enumerate() {
                    let Some(&Cell { links, .. }) = self.cells.get(link as usize) else { continue };
                    self.lower_clearance(link, clearance + STRAIGHT);
                    self.lower_clearance(links[(side + 1) % 4], clearance + DIAGONAL);
                }
            }
            self.buckets[usize::from(clearance)] = bucket;
        }
    }
}

/// Whether an agent could walk off `cell` into `column` and fall more than a step.
fn is_drop(cell: &Cell, spans: &Spans, column: usize, config: &VoxelConfig) -> bool {
    let mut beside = spans.column(column).peekable();
    let underneath = (i32::MIN, beside.peek().map_or(i32::MAX / 2, |(span, _)| span.bottom));
    let mut gaps = std::iter::once(underneath).chain(beside.map(|(span, ceiling)| (span.top, ceiling)));
    gaps.any(|(floor, ceiling)| {
        floor < cell.height - config.grid.step && ceiling.min(cell.ceiling) - cell.height >= config.height
    })
}
