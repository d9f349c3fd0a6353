//! The fifth stage: splits a tile's walkable cells into layers. No layer overlaps itself as seen from above.
//!
//! Cells are grouped into runs along x. Runs are merged, unless that would put one run over or next to another at a
//! different height. So layers are as large as possible, and the borders between them are straight rows.

use glam::IVec2;

use super::compact_heightfield::{Cell, CompactHeightfield, EAST, NORTH, SIDES, WEST};
use super::settings::VoxelConfig;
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
    low: i32,
    high: i32,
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
    low: i32,
    high: i32,
}

impl Layer {
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    /// The layer's heights, with those of the cells just beyond its seams, so that both sides of a seam agree.
    pub fn heights(&self, heightfield: &CompactHeightfield, config: &VoxelConfig) -> Floor {
        if self.low == self.high {
            return Floor::flat(self.low);
        }
        let height_of = |cell: &Cell| (f64::from(cell.top) * config.voxels_per_meter - f64::from(self.low)) as f32;
        let mut heights = vec![f32::NAN; self.cells.len()];
        let steps = SIDES.map(|side| (side.y * self.size.x + side.x) as isize);
        let width = self.size.x as usize;
        for &(start, length) in &self.runs {
            let run = self.index(start)..self.index(start) + length as usize;
            let north = &self.cells[run.start - width..run.end - width];
            let south = &self.cells[run.start + width..run.end + width];
            for ((index, &north), &south) in run.clone().zip(north).zip(south) {
                let cell = &heightfield.cells[self.cells[index] as usize];
                heights[index] = height_of(cell);
                if north != NONE && south != NONE && index != run.start && index + 1 != run.end {
                    continue;
                }
                for (step, link) in steps.into_iter().zip(cell.links) {
                    let beside = index.wrapping_add_signed(step);
                    if link != NONE && self.cells[beside] == NONE && heights[beside].is_nan() {
                        heights[beside] = height_of(&heightfield.cells[link as usize]);
                    }
                }
            }
        }
        Floor::above_surface(self.origin, width, self.low, &heights)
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

#[derive(Default)]
struct Runs {
    /// Sorted by row.
    runs: Vec<Run>,
    cells: Vec<u32>,
    /// For each of `cells`.
    heights: Vec<i32>,
    /// Pairs of runs in neighboring rows that can be stepped between.
    touching: Vec<(usize, usize)>,
}

impl Runs {
    fn find(heightfield: &CompactHeightfield, config: &VoxelConfig) -> Self {
        let size = config.grid.tile_size;
        let count = heightfield.cells.len();
        let mut found =
            Self { cells: Vec::with_capacity(count), heights: Vec::with_capacity(count), ..Self::default() };
        let mut run_of = vec![NONE; count];
        for (index, cell) in heightfield.cells.iter().enumerate() {
            if cell.links[WEST] == NONE || i32::from(cell.at.x) == config.padding {
                let at = cell.at.as_ivec2() - config.padding;
                if at.min_element() >= 0 && at.max_element() < size && heightfield.is_walkable(index as u32) {
                    found.add_run(index as u32, at, size, heightfield, &mut run_of);
                }
            }
        }
        found
    }

    fn add_run(
        &mut self,
        mut index: u32,
        start: IVec2,
        size: i32,
        heightfield: &CompactHeightfield,
        run_of: &mut [u32],
    ) {
        let mut run =
            Run { start, length: 0, offset: self.cells.len(), areas: AreaSet::EMPTY, low: i32::MAX, high: i32::MIN };
        let mut last_touched = NONE;
        while start.x + run.length < size && index != NONE {
            let cell = &heightfield.cells[index as usize];
            run.length += 1;
            run.low = run.low.min(cell.height);
            run.high = run.high.max(cell.height);
            run.areas |= AreaSet::of(cell.area);
            run_of[index as usize] = self.runs.len() as u32;
            self.cells.push(index);
            self.heights.push(cell.height);
            let north = run_of.get(cell.links[NORTH] as usize).copied().unwrap_or(NONE);
            if north != NONE && north != last_touched {
                self.touching.push((north as usize, self.runs.len()));
                last_touched = north;
            }
            index = cell.links[EAST];
        }
        self.runs.push(run);
    }

    fn conflicts(&self, config: &VoxelConfig) -> Vec<Conflicts> {
        let mut conflicts = vec![Conflicts::new(); self.runs.len()];
        // A steep stair rises by a step and the width of a cell from one cell to the next.
        let per_cell = ((config.step + config.grid.cell_size) / config.grid.cell_height) as i32 + 1;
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
    fn runs_conflict(&self, a: &Run, b: &Run, per_cell: i32, config: &VoxelConfig) -> bool {
        let last = |run: &Run| run.start.x + run.length - 1;
        let from = a.start.x.max(b.start.x);
        let to = last(a).min(last(b));
        let columns_apart = (from - to).max(0);
        let rows_apart = b.start.y - a.start.y;
        if columns_apart + rows_apart == 0 {
            return true;
        }
        let allowed = (per_cell * (columns_apart + rows_apart)).min(config.grid.step);
        if a.high.max(b.high) - a.low.min(b.low) <= allowed {
            return false;
        }
        let heights = |run: &Run| {
            let [first, last] = [from.min(to), to].map(|x| (x - run.start.x).clamp(0, run.length - 1) as usize);
            &self.heights[run.offset + first..=run.offset + last]
        };
        heights(a).iter().zip(heights(b)).fold(false, |any, (a, b)| any | ((a - b).abs() > allowed))
    }

    fn layer<'a>(&self, runs: impl Iterator<Item = &'a Run> + Clone) -> Layer {
        let origin = runs.clone().fold(IVec2::MAX, |min, run| min.min(run.start)) - 1;
        let end = runs.clone().fold(IVec2::MIN, |max, run| max.max(run.start + IVec2::new(run.length, 1))) + 1;
        let size = end - origin;
        let cells = vec![NONE; size.element_product() as usize];
        let mut layer =
            Layer { origin, size, cells, runs: Vec::new(), areas: AreaSet::EMPTY, low: i32::MAX, high: i32::MIN };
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
