//! The fifth stage: splits a tile's walkable cells into layers. No layer overlaps itself as seen from above.
//!
//! Cells are grouped into runs along x. Runs are merged, unless that would put one run over or next to another at a
//! different height. So layers are as large as possible, and the borders between them are straight rows.

use glam::IVec2;

use super::compact_heightfield::{Cell, CompactHeightfield, EAST, NORTH, SIDES, WEST};
use super::fast_math::{higher, lower};
use super::settings::VoxelConfig;
use super::voxels::voxel_top;
use crate::mesh::{AreaSet, Floor, NONE};

/// A layer stores heights one cell past its edge. Two parts of a layer that are this many cells apart would share
/// those cells.
const CONFLICT_RANGE: i32 = 2;

/// The runs that a run must not share a layer with.
type Conflicts = smallvec::SmallVec<[u32; 12]>;

/// Connected walkable cells in one row.
struct Run {
    start: IVec2,
    length: i32,
    /// Where its cells begin in [`Runs::cells`].
    offset: usize,
    areas: AreaSet,
    /// The range of its cells' tops.
    low: f32,
    high: f32,
}

/// A connected piece of floor with at most one cell in any column.
pub(super) struct Layer {
    /// The tile-local position of the first entry of `cells`. There is a margin of one empty cell.
    pub origin: IVec2,
    pub size: IVec2,
    pub cells: Vec<u32>,
    /// The first cell of each run, relative to `origin`, and the run's length.
    pub runs: Vec<(IVec2, i32)>,
    pub areas: AreaSet,
    /// The range of its cells' tops.
    low: f32,
    high: f32,
}

impl Layer {
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    /// The layer's heights, with those of the cells just beyond its seams, so that both sides of a seam agree.
    pub fn heights(&self, heightfield: &CompactHeightfield, config: &VoxelConfig) -> Floor {
        let [low, high] = [self.low, self.high].map(|top| voxel_top(f64::from(top) * config.voxels_per_meter));
        if low == high {
            return Floor::flat(low);
        }
        let height_of = |cell: &Cell| (f64::from(cell.top) * config.voxels_per_meter - f64::from(low)) as f32;
        let mut heights = vec![f32::NAN; self.cells.len()];
        let steps = SIDES.map(|side| (side.y * self.size.x + side.x) as isize);
        let width = self.size.x as usize;
        for &(start, length) in &self.runs {
            let run = self.index(start)..self.index(start) + length as usize;
            let cells = &self.cells[run.clone()];
            for (height, &cell) in heights[run.clone()].iter_mut().zip(cells) {
                *height = height_of(&heightfield.cells[cell as usize]);
            }
            let north = &self.cells[run.start - width..run.end - width];
            let south = &self.cells[run.start + width..run.end + width];
            let is_enclosed =
                !north.iter().zip(south).fold(false, |any, (&north, &south)| any | (north.max(south) == NONE));
            for along in (0..cells.len()).step_by(if is_enclosed { cells.len().max(2) - 1 } else { 1 }) {
                if north[along] != NONE && south[along] != NONE && along != 0 && along + 1 != cells.len() {
                    continue;
                }
                let index = run.start + along;
                let cell = &heightfield.cells[cells[along] as usize];
                for (step, link) in steps.into_iter().zip(cell.links) {
                    let beside = index.wrapping_add_signed(step);
                    if link != NONE && self.cells[beside] == NONE && heights[beside].is_nan() {
                        heights[beside] = height_of(&heightfield.cells[link as usize]);
                    }
                }
            }
        }
        Floor::above_surface(self.origin, width, low, &heights)
    }
}

pub(super) fn split(heightfield: &CompactHeightfield, config: &VoxelConfig) -> Vec<Layer> {
    let runs = Runs::find(heightfield, config);
    let mut groups = UnionFind { parent: (0..runs.runs.len()).collect(), conflicts: runs.conflicts(config) };
    for &(earlier, later) in &runs.touching {
        groups.merge_unless_in_conflict(earlier, later);
    }
    let mut members: Vec<(usize, usize)> = (0..runs.runs.len()).map(|run| (groups.find(run), run)).collect();
    members.sort_unstable();
    members.chunk_by(|a, b| a.0 == b.0).map(|group| runs.layer(group.iter().map(|&(_, run)| &runs.runs[run]))).collect()
}

struct Runs {
    /// Sorted by row.
    runs: Vec<Run>,
    cells: Vec<u32>,
    /// For each of `cells`.
    tops: Vec<f32>,
    /// Pairs of runs in neighboring rows that can be stepped between.
    touching: Vec<(usize, usize)>,
}

impl Runs {
    fn find(heightfield: &CompactHeightfield, config: &VoxelConfig) -> Self {
        let size = config.grid.tile_size;
        let count = heightfield.cells.len();
        let usual = 4 * size as usize;
        let mut found = Self {
            runs: Vec::with_capacity(usual),
            cells: vec![0; count],
            tops: vec![0.0; count],
            touching: Vec::with_capacity(usual),
        };
        let mut run_of = vec![NONE; count];
        let inner = config.padding..config.padding + size;
        for z in inner.clone() {
            let first_column = heightfield.column(IVec2::new(inner.start, z));
            let row = first_column.start..heightfield.column(IVec2::new(inner.end, z)).start;
            for (cell, index) in heightfield.cells[row.clone()].iter().zip(row) {
                if (cell.links[WEST] == NONE || index < first_column.end) && cell.has_floor() {
                    found.add_run(index as u32, cell.at.as_ivec2() - config.padding, size, heightfield, &mut run_of);
                }
            }
        }
        found
    }

    #[inline(never)]
    fn add_run(
        &mut self,
        mut index: u32,
        start: IVec2,
        size: i32,
        heightfield: &CompactHeightfield,
        run_of: &mut [u32],
    ) {
        let offset = self.runs.last().map_or(0, |run| run.offset + run.length as usize);
        let number = self.runs.len();
        let cells = &heightfield.cells[..run_of.len()];
        let mut length = 0;
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        let mut last_touched = NONE;
        let slots = self.cells[offset..].iter_mut().zip(&mut self.tops[offset..]);
        let mut stride = 1;
        for (slot, top) in slots.take((size - start.x) as usize) {
            let Some(cell) = cells.get(index as usize) else { break };
            length += 1;
            low = lower(low, cell.top);
            high = higher(high, cell.top);
            run_of[index as usize] = number as u32;
            *slot = index;
            *top = cell.top;
            if let Some(&north) = run_of.get(cell.links[NORTH] as usize)
                && north != last_touched
                && north != NONE
            {
                self.touching.push((north as usize, number));
                last_touched = north;
            }
            // The next cell is nearly always as far on as the last was. Then reading it need not wait for this one.
            if cell.links[EAST] != index.wrapping_add(stride) {
                std::hint::cold_path();
                stride = cell.links[EAST].wrapping_sub(index);
            }
            index = index.wrapping_add(stride);
        }
        let mut areas = AreaSet::of(heightfield.area(self.cells[offset]));
        if !heightfield.areas.is_empty() {
            for &cell in &self.cells[offset..][..length as usize] {
                areas |= AreaSet::of(heightfield.area(cell));
            }
        }
        self.runs.push(Run { start, length, offset, areas, low, high });
    }

    fn conflicts(&self, config: &VoxelConfig) -> Vec<Conflicts> {
        let mut conflicts = vec![Conflicts::new(); self.runs.len()];
        // A steep stair rises by a step and the width of a cell from one cell to the next.
        let per_cell = config.step + config.grid.cell_size + config.grid.cell_height;
        let mut first_near = 0;
        for (later, b) in self.runs.iter().enumerate() {
            while b.start.y - self.runs[first_near].start.y > CONFLICT_RANGE {
                first_near += 1;
            }
            let is_near = |a: &Run| {
                (a.start.x < b.start.x + b.length + CONFLICT_RANGE)
                    & (b.start.x < a.start.x + a.length + CONFLICT_RANGE)
            };
            for (a, earlier) in self.runs[first_near..later].iter().zip(first_near..) {
                if is_near(a) && self.runs_conflict(a, b, per_cell, config) {
                    conflicts[earlier].push(later as u32);
                    conflicts[later].push(earlier as u32);
                }
            }
        }
        conflicts
    }

    #[inline]
    fn runs_conflict(&self, a: &Run, b: &Run, per_cell: f32, config: &VoxelConfig) -> bool {
        let last = |run: &Run| run.start.x + run.length - 1;
        let from = a.start.x.max(b.start.x);
        let to = last(a).min(last(b));
        let columns_apart = (from - to).max(0);
        let rows_apart = b.start.y - a.start.y;
        if columns_apart + rows_apart == 0 {
            return true;
        }
        let steepest = (config.grid.step as f32 + 0.5) * config.grid.cell_height;
        let allowed = lower(per_cell * (columns_apart + rows_apart) as f32, steepest);
        if higher(a.high, b.high) - lower(a.low, b.low) <= allowed {
            return false;
        }
        let heights = |run: &Run| {
            let [first, last] = [from.min(to), to].map(|x| (x - run.start.x).clamp(0, run.length - 1) as usize);
            &self.tops[run.offset + first..=run.offset + last]
        };
        heights(a).iter().zip(heights(b)).fold(false, |any, (a, b)| any | ((a - b).abs() > allowed))
    }

    fn layer<'a>(&self, runs: impl Iterator<Item = &'a Run> + Clone) -> Layer {
        let origin = runs.clone().fold(IVec2::MAX, |min, run| min.min(run.start)) - 1;
        let end = runs.clone().fold(IVec2::MIN, |max, run| max.max(run.start + IVec2::new(run.length, 1))) + 1;
        let size = end - origin;
        let cells = vec![NONE; size.element_product() as usize];
        let mut layer = Layer {
            origin,
            size,
            cells,
            runs: Vec::with_capacity(size.y as usize),
            areas: AreaSet::EMPTY,
            low: f32::MAX,
            high: f32::MIN,
        };
        for run in runs {
            let start = layer.index(run.start - origin);
            let length = run.length as usize;
            layer.cells[start..][..length].copy_from_slice(&self.cells[run.offset..][..length]);
            layer.runs.push((run.start - origin, run.length));
            layer.areas |= run.areas;
            layer.low = layer.low.min(run.low);
            layer.high = layer.high.max(run.high);
        }
        layer
    }
}

/// A union-find structure over runs. The root of each set lists the conflicts of all its members.
struct UnionFind {
    parent: Vec<usize>,
    conflicts: Vec<Conflicts>,
}

impl UnionFind {
    fn find(&mut self, mut run: usize) -> usize {
        while self.parent[run] != run {
            self.parent[run] = self.parent[self.parent[run]];
            run = self.parent[run];
        }
        run
    }

    fn merge_unless_in_conflict(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        let (small, large) = if self.conflicts[a].len() < self.conflicts[b].len() { (a, b) } else { (b, a) };
        if a == b
            || (0..self.conflicts[small].len())
                .any(|conflict| self.find(self.conflicts[small][conflict] as usize) == large)
        {
            return;
        }
        self.parent[small] = large;
        let moved = std::mem::take(&mut self.conflicts[small]);
        self.conflicts[large].extend(moved);
    }
}
