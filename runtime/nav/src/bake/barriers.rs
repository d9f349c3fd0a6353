//! The third stage: finds the barriers, which are the exact lines of walls and ledges as seen from above.
//!
//! Only the cells that lack a neighbor are examined, so open floor costs nothing.

use std::collections::VecDeque;

use glam::{DVec2, IVec2};

use super::clip::sides_touched;
use super::columns::{Columns, List};
use super::compact_heightfield::{Cell, CompactHeightfield, SIDE_STARTS, SIDES};
use super::fast_math::round;
use super::key_set::KeySet;
use super::ledges::LedgeFinder;
use super::rim;
use super::segment::Segment;
use super::walls::WallFinder;
use crate::mesh::NONE;

/// The tip of a hole in the floor can be this many cells from the nearest cell that is wholly over the hole.
const LEDGE_REACH: u8 = 2;

/// A cell, with the position of its column in the padded tile.
#[derive(Clone, Copy)]
struct PlacedCell {
    index: u32,
    at: IVec2,
}

/// A cell beside a segment, from which erosion spreads.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    /// An index into [`Barriers::segments`].
    pub segment: u32,
    pub cell: u32,
}

/// The straight parts of walls and ledges, and the cells that they were found from.
#[derive(Default)]
pub(super) struct Barriers {
    /// In cells from the corner of the padded tile.
    pub segments: Vec<Segment>,
    /// For each segment, the height of floor up to which an agent passes under it.
    pub passable_below: Vec<f32>,
    /// Sorted by segment.
    pub seeds: Vec<Seed>,
    /// The cells that lack a neighbor.
    pub rim: Vec<u32>,
    /// Cells that were not examined, because no agent fits on them or near them.
    pub too_narrow: Vec<u32>,
}

/// The part of a barrier that one cell has found.
struct Piece {
    segment: Segment,
    seed: u32,
    height: f32,
    passable_below: f32,
}

#[inline(never)]
pub(super) fn find(heightfield: &CompactHeightfield, columns: &Columns) -> Barriers {
    let mut finder = Finder {
        cells: &heightfield.cells,
        columns,
        walls: WallFinder::new(columns),
        ledges: LedgeFinder::new(columns),
        pieces: Vec::with_capacity(2048),
        ledges_known: vec![false; heightfield.cells.len()],
        along_ledges: VecDeque::new(),
    };
    let cells = &heightfield.cells;
    // The cells that are wholly within the radius of a drop. This spares the tops of walls all further work.
    let mut is_too_narrow = vec![false; cells.len()];
    let mut barriers = Barriers::default();
    let whole_cells = (columns.config.radius + 1e-3) as usize;
    let inward = |from: u32, side: usize| {
        std::iter::successors(Some(from), move |&cell| {
            Some(cells[cell as usize].links[side]).filter(|&link| link != NONE)
        })
    };
    barriers.rim = rim::find(cells);
    if whole_cells >= rim::MIN_RADIUS_FOR_THIN_FLOORS {
        barriers.too_narrow = rim::take_thin_floors(&mut barriers.rim, cells);
    }
    // The outermost cells are skipped: they are too far out to affect the tile.
    let inner = 1..columns.width as u16 - 1;
    barriers.rim.retain(|&index| cells[index as usize].at.to_array().iter().all(|at| inner.contains(at)));
    let mut rim = Vec::with_capacity(barriers.rim.len());
    for &index in &barriers.rim {
        let cell = &cells[index as usize];
        let at = cell.at.as_ivec2();
        let mut has_drop = false;
        for side in sides_in(cell.missing_links()).filter(|&side| is_drop(cell, at + SIDES[side], columns)) {
            has_drop = true;
            for near in inward(index, (side + 2) % 4).take(whole_cells) {
                is_too_narrow[near as usize] = true;
            }
        }
        rim.push((PlacedCell { index, at }, has_drop));
    }
    for (cell, has_drop) in rim {
        let has_room =
            |side: usize| inward(cell.index, side).take(whole_cells + 2).any(|near| !is_too_narrow[near as usize]);
        if !is_too_narrow[cell.index as usize] || (0..4).any(has_room) {
            finder.examine(cell, has_drop);
        } else {
            for side in sides_in(cells[cell.index as usize].missing_links()) {
                barriers.too_narrow.extend(inward(cell.index, (side + 2) % 4).take(whole_cells));
            }
        }
    }
    while let Some((cell, steps)) = finder.along_ledges.pop_front() {
        if !finder.ledges_known[cell.index as usize] {
            finder.add_ledges(cell, steps);
        }
    }
    join(&finder.pieces, columns.config.height / 2.0, &mut barriers);
    barriers
}

/// The sides whose bits are set.
#[inline]
fn sides_in(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let side = std::num::NonZero::new(bits)?.trailing_zeros() as usize % 4;
        bits &= bits - 1;
        Some(side)
    })
}

/// Whether an agent could walk off `cell` into a column and fall more than a step.
fn is_drop(cell: &Cell, column: IVec2, columns: &Columns) -> bool {
    let config = columns.config;
    let body = cell.top - config.step..=(cell.top + config.height).next_down();
    !columns.has(column, List::Others, body.clone()) && !columns.has(column, List::Floors, body)
}

struct Finder<'a> {
    cells: &'a [Cell],
    columns: &'a Columns<'a>,
    walls: WallFinder,
    ledges: LedgeFinder,
    pieces: Vec<Piece>,
    ledges_known: Vec<bool>,
    /// The cells that a ledge runs on into, and how far they are from the rim.
    along_ledges: VecDeque<(PlacedCell, u8)>,
}

impl Piece {
    fn new(ends: [DVec2; 2], seed: PlacedCell, cell: &Cell) -> Self {
        let [start, end] = ends.map(|end| end + seed.at.as_dvec2());
        Self {
            segment: Segment::new(start, end),
            seed: seed.index,
            height: cell.top,
            passable_below: f32::NEG_INFINITY,
        }
    }
}

impl Finder<'_> {
    fn examine(&mut self, seed: PlacedCell, has_drop: bool) {
        let cell = &self.cells[seed.index as usize];
        let step = self.columns.config.step;
        let mut is_unexplained = [false; 4];
        let mut may_end_here = has_drop;
        let mut has_ledges = false;
        for side in sides_in(cell.missing_links()) {
            let beside = seed.at + SIDES[side];
            let level = cell.floor - step..=cell.floor + step;
            let has_floor = self.columns.has(beside, List::Floors, level.clone());
            let has_slope = has_floor && self.columns.has_steep(beside, level);
            let has_anything = self.columns.highest(beside) > cell.floor + step;
            is_unexplained[side] = !(has_anything && self.add_walls(seed, SIDES[side]));
            // If this cell's own ceiling is too low over the treads ahead, that is a barrier only for an agent on them.
            if is_unexplained[side]
                && cell.ceiling < f32::INFINITY
                && cell.ceiling - self.columns.climb(beside, cell.floor) < self.columns.config.height
            {
                is_unexplained[side] = false;
            }
            may_end_here |= is_unexplained[side] || !has_floor || has_slope;
            if has_slope {
                // The floor ends at the foot of a steep slope, in whichever column that is.
                let before = self.pieces.len();
                self.ledges.find(self.columns, cell, beside, |ends| {
                    self.pieces.push(Piece::new(ends.map(|end| end + SIDES[side].as_dvec2()), seed, cell))
                });
                has_ledges |= self.pieces.len() > before;
            }
            let next = (side + 1) % 4;
            let diagonal = SIDES[side] + SIDES[next];
            if cell.links[next] == NONE && self.columns.highest(seed.at + diagonal) > cell.floor + step {
                self.add_walls(seed, diagonal);
            }
        }
        if may_end_here && !self.add_ledges(seed, 0) && !has_ledges {
            // No triangle marks the end of the floor, as at the bake's bounds. Then it ends with the cell.
            for side in (0..4).filter(|&side| is_unexplained[side]) {
                let ends = [side, (side + 1) % 4].map(|corner| SIDE_STARTS[corner].as_dvec2());
                self.pieces.push(Piece::new(ends, seed, cell));
            }
        }
    }

    /// Returns whether there are any.
    fn add_walls(&mut self, seed: PlacedCell, toward: IVec2) -> bool {
        let cell = &self.cells[seed.index as usize];
        let before = self.pieces.len();
        let report = |ends| self.pieces.push(Piece::new(ends, seed, cell));
        let passable_below = self.walls.find(self.columns, cell, seed.at, toward, report);
        for piece in &mut self.pieces[before..] {
            piece.passable_below = passable_below;
        }
        self.pieces.len() > before
    }

    /// Returns whether there are any.
    fn add_ledges(&mut self, seed: PlacedCell, steps: u8) -> bool {
        let cell = &self.cells[seed.index as usize];
        let before = self.pieces.len();
        self.ledges_known[seed.index as usize] = true;
        self.ledges.find(self.columns, cell, seed.at, |ends| {
            self.pieces.push(Piece::new(ends, seed, cell));
            let [start, end] = ends.map(sides_touched);
            for side in 0..4 {
                if steps < LEDGE_REACH && start[side] != end[side] && cell.links[side] != NONE {
                    let beside = PlacedCell { index: cell.links[side], at: seed.at + SIDES[side] };
                    self.along_ledges.push_back((beside, steps + 1));
                }
            }
        });
        self.pieces.len() > before
    }
}

/// Joins the pieces that continue each other, so that erosion visits the cells along a wall only once.
#[inline(never)]
fn join(pieces: &[Piece], max_rise: f32, barriers: &mut Barriers) {
    // Pieces are on the same line if their directions and their distances from the origin round to the same numbers.
    let line_of = |piece: &Piece| {
        let Segment { start, direction, .. } = piece.segment;
        let line =
            [(direction.x + 1.0) * 8192.0, (direction.y + 1.0) * 8192.0, (direction.perp_dot(start) + 2048.0) * 256.0];
        line.into_iter().fold(1, |key, number| key << 21 | round(number).0 as u64)
    };
    let mut lines = KeySet::with_room_for(pieces.len());
    // The pieces on each line are a linked list.
    let mut latest = vec![NONE; lines.slot_count()];
    let link = |(piece, index): (&Piece, u32)| std::mem::replace(&mut latest[lines.insert(line_of(piece))], index);
    let previous: Vec<u32> = pieces.iter().zip(0..).map(link).collect();
    latest.retain(|&piece| piece != NONE);
    barriers.seeds.reserve(pieces.len());

    // The segments that the next piece may continue, with the height at their ends. There is one for each story.
    let mut open: Vec<(usize, f32)> = Vec::new();
    let mut on_line = Vec::new();
    for mut index in latest {
        on_line.clear();
        while let Some(Piece { segment, .. }) = pieces.get(index as usize) {
            let along = round((segment.direction.dot(segment.start) + 2048.0) * 1024.0).0;
            on_line.push((along as u64) << 32 | u64::from(index));
            index = previous[index as usize];
        }
        on_line.sort_unstable();
        open.clear();
        let first_seed = barriers.seeds.len();
        for piece in on_line.iter().map(|&key| &pieces[key as u32 as usize]) {
            let segments = &mut barriers.segments;
            let beyond =
                |segment: &Segment, point: DVec2| (point - segment.start).dot(segment.direction) - segment.length;
            open.retain(|&(index, _)| beyond(&segments[index], piece.segment.start) < 0.03);
            let index = match open.iter_mut().find(|(_, height)| (height - piece.height).abs() < max_rise) {
                Some((index, height)) => {
                    if beyond(&segments[*index], piece.segment.end()) > 0.0 {
                        segments[*index] = Segment::new(segments[*index].start, piece.segment.end());
                    }
                    *height = piece.height;
                    barriers.passable_below[*index] = barriers.passable_below[*index].min(piece.passable_below);
                    *index
                }
                None => {
                    open.push((segments.len(), piece.height));
                    segments.push(piece.segment);
                    barriers.passable_below.push(piece.passable_below);
                    segments.len() - 1
                }
            };
            barriers.seeds.push(Seed { segment: index as u32, cell: piece.seed });
        }
        barriers.seeds[first_seed..].sort_by_key(|seed| seed.segment);
    }
}
