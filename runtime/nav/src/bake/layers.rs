//! The third stage: a tile's walkable cells are split into layers, each of which can be drawn flat.
//!
//! Cells are grouped into runs along x, and runs are joined unless one would lie over, or close beside, another at a
//! different height. So layers are as large as storeys allow, and they part only along straight rows.

use glam::IVec2;

use super::floors::{EAST, Floors, NORTH, SIDES, WEST};
use super::settings::Rules;
use super::spans::NONE;
use crate::mesh::{AreaSet, Floor};

/// Each layer keeps heights one cell past its edge, so parts of it that come this near would share those cells.
const NEAR: i32 = 2;

/// Joined walkable cells in one row.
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
    /// The first cell of each run, relative to `origin`. Every outline passes one of them.
    pub run_starts: Vec<IVec2>,
    pub areas: AreaSet,
    low: i32,
    high: i32,
}

impl Layer {
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    /// The layer's heights, carried one cell past its edge, as far as a simplified outline can stray.
    pub fn heights(&self, floors: &Floors) -> Floor {
        if self.low == self.high {
            return Floor::flat(self.low);
        }
        let mut heights: Vec<_> = self.cells.iter().map(|&c| floors.cells.get(c as usize).map(|c| c.height)).collect();
        let steps = SIDES.map(|side| (side.y * self.size.x + side.x) as isize);
        for (index, cell) in
            self.cells.iter().enumerate().filter_map(|(i, &c)| Some((i, floors.cells.get(c as usize)?)))
        {
            for (step, link) in steps.into_iter().zip(cell.links) {
                let beside = &mut heights[index.wrapping_add_signed(step)];
                beside.get_or_insert_with(|| floors.cells.get(link as usize).unwrap_or(cell).height);
            }
        }
        Floor::from_grid(self.origin, self.size.x, &heights)
    }
}

pub(super) fn split(floors: &Floors, rules: &Rules) -> Vec<Layer> {
    let runs = Runs::find(floors, rules);
    let mut groups = Groups { leader: (0..runs.runs.len()).collect(), rivals: runs.rivals(floors, rules) };
    for &(earlier, later) in &runs.touching {
        groups.join_unless_rivals(earlier, later);
    }
    let mut members: Vec<(usize, usize)> = (0..runs.runs.len()).map(|run| (groups.find(run), run)).collect();
    members.sort_unstable();
    members.chunk_by(|a, b| a.0 == b.0).map(|group| runs.layer(group.iter().map(|&(_, run)| &runs.runs[run]))).collect()
}

#[derive(Default)]
struct Runs {
    /// Row after row.
    runs: Vec<Run>,
    cells: Vec<u32>,
    /// Pairs of runs in neighbouring rows that can be stepped between.
    touching: Vec<(usize, usize)>,
}

impl Runs {
    fn find(floors: &Floors, rules: &Rules) -> Self {
        let (size, padding) = (rules.grid.tile_size, rules.padding as usize);
        let mut found = Self::default();
        let mut run_of = vec![NONE; floors.cells.len()];
        for z in 0..size {
            for x in 0..size {
                for first in floors.column((z as usize + padding) * rules.width() + x as usize + padding) {
                    let is_start = x == 0 || !floors.is_walkable(floors.cells[first].links[WEST]);
                    if is_start && floors.is_walkable(first as u32) {
                        found.follow(first as u32, IVec2::new(x, z), size, floors, &mut run_of);
                    }
                }
            }
        }
        found
    }

    fn follow(&mut self, mut index: u32, start: IVec2, size: i32, floors: &Floors, run_of: &mut [u32]) {
        let mut run =
            Run { start, length: 0, offset: self.cells.len(), areas: AreaSet::EMPTY, low: i32::MAX, high: i32::MIN };
        let mut last_touched = NONE;
        while start.x + run.length < size && floors.is_walkable(index) {
            let cell = &floors.cells[index as usize];
            (run.length, run.low, run.high) = (run.length + 1, run.low.min(cell.height), run.high.max(cell.height));
            run.areas |= AreaSet::of(cell.area);
            run_of[index as usize] = self.runs.len() as u32;
            self.cells.push(index);
            let north = run_of.get(cell.links[NORTH] as usize).copied().unwrap_or(NONE);
            if north != NONE && north != last_touched {
                self.touching.push((north as usize, self.runs.len()));
                last_touched = north;
            }
            index = cell.links[EAST];
        }
        self.runs.push(run);
    }

    /// For each run, the runs that it must not share a layer with.
    fn rivals(&self, floors: &Floors, rules: &Rules) -> Vec<Vec<usize>> {
        let mut rivals = vec![Vec::new(); self.runs.len()];
        for (later, b) in self.runs.iter().enumerate() {
            let near_rows =
                self.runs[..later].iter().enumerate().rev().take_while(|(_, a)| b.start.y - a.start.y <= NEAR);
            for (earlier, _) in near_rows.filter(|(_, a)| self.clash(a, b, floors, rules)) {
                rivals[earlier].push(later);
                rivals[later].push(earlier);
            }
        }
        rivals
    }

    fn clash(&self, a: &Run, b: &Run, floors: &Floors, rules: &Rules) -> bool {
        let last = |run: &Run| run.start.x + run.length - 1;
        let (from, to) = (a.start.x.max(b.start.x), last(a).min(last(b)));
        let (columns_apart, rows_apart) = ((from - to).max(0), b.start.y - a.start.y);
        if columns_apart > NEAR {
            return false;
        }
        if columns_apart + rows_apart == 0 {
            return true;
        }
        let allowed = (rules.grid.step * (columns_apart + rows_apart)).min(rules.height - 1);
        if a.high.max(b.high) - a.low.min(b.low) <= allowed {
            return false;
        }
        let height = |run: &Run, x: i32| {
            floors.cells[self.cells[run.offset + (x - run.start.x).clamp(0, run.length - 1) as usize] as usize].height
        };
        (from.min(to)..=to).any(|x| (height(a, x) - height(b, x)).abs() > allowed)
    }

    fn layer<'a>(&self, runs: impl Iterator<Item = &'a Run> + Clone) -> Layer {
        let origin = runs.clone().fold(IVec2::MAX, |min, run| min.min(run.start)) - 1;
        let end = runs.clone().fold(IVec2::MIN, |max, run| max.max(run.start + IVec2::new(run.length, 1))) + 1;
        let size = end - origin;
        let cells = vec![NONE; size.element_product() as usize];
        let mut layer =
            Layer { origin, size, cells, run_starts: Vec::new(), areas: AreaSet::EMPTY, low: i32::MAX, high: i32::MIN };
        for run in runs {
            let (start, length) = (layer.index(run.start - origin), run.length as usize);
            layer.cells[start..][..length].copy_from_slice(&self.cells[run.offset..][..length]);
            layer.run_starts.push(run.start - origin);
            layer.areas |= run.areas;
            (layer.low, layer.high) = (layer.low.min(run.low), layer.high.max(run.high));
        }
        layer
    }
}

/// Disjoint sets of runs. A set's leader lists the rivals of all its members.
struct Groups {
    leader: Vec<usize>,
    rivals: Vec<Vec<usize>>,
}

impl Groups {
    fn find(&mut self, mut run: usize) -> usize {
        while self.leader[run] != run {
            self.leader[run] = self.leader[self.leader[run]];
            run = self.leader[run];
        }
        run
    }

    fn join_unless_rivals(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        let (small, large) = if self.rivals[a].len() < self.rivals[b].len() { (a, b) } else { (b, a) };
        if a == b || (0..self.rivals[small].len()).any(|rival| self.find(self.rivals[small][rival]) == large) {
            return;
        }
        self.leader[small] = large;
        let moved = std::mem::take(&mut self.rivals[small]);
        self.rivals[large].extend(moved);
    }
}
