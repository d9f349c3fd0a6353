//! The third stage: finds the barriers, which are the exact lines of walls and ledges as seen from above.
//!
//! Only the cells that lack a neighbor are examined, so open floor costs nothing.

use std::collections::VecDeque;

use glam::{DVec2, IVec2};

use super::clip::sides_touched;
use super::columns::{Columns, Surface};
use super::compact_heightfield::{Cell, CompactHeightfield, SIDE_STARTS, SIDES};
use super::fast_math::floor;
use super::ledges::LedgeFinder;
use super::segment::Segment;
use super::walls::WallFinder;
use crate::mesh::NONE;

/// The tip of a hole in the floor can be this many cells from the nearest cell that is wholly over the hole.
const LEDGE_REACH: u8 = 2;

/// A cell, with the position of its column in the padded tile.
#[derive(Clone, Copy)]
pub(super) struct PlacedCell {
    pub index: u32,
    pub at: IVec2,
}

/// A cell beside a segment, from which erosion spreads.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    /// An index into [`Barriers::segments`].
    pub segment: u32,
    pub cell: PlacedCell,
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
    seed: PlacedCell,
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
        pieces: Vec::with_capacity(1024),
        ledges_known: vec![false; heightfield.cells.len()],
        along_ledges: VecDeque::new(),
    };
    let mut rim = Vec::with_capacity(1024);
    let cells = &heightfield.cells;
    // The cells that are wholly within the radius of a drop. This spares the tops of walls all further work.
    let mut is_too_narrow = vec![false; cells.len()];
    let mut barriers = Barriers::default();
    let whole_cells = (columns.config.radius + 1e-3) as usize;
    // The outermost cells are skipped: they are too far out to affect the tile.
    let inner = 1..columns.width as i32 - 1;
    let inward = |from: u32, side: usize| {
        std::iter::successors(Some(from), move |&cell| {
            Some(cells[cell as usize].links[side]).filter(|&link| link != NONE)
        })
    };
    for (index, cell) in cells.iter().enumerate() {
        let at = cell.at.as_ivec2();
        if cell.links.iter().fold(false, |any, &link| any | (link == NONE))
            && inner.contains(&at.x)
            && inner.contains(&at.y)
        {
            let mut has_drop = false;
            for side in (0..4).filter(|&side| cell.links[side] == NONE && is_drop(cell, at + SIDES[side], columns)) {
                has_drop = true;
                for near in inward(index as u32, (side + 2) % 4).take(whole_cells) {
                    is_too_narrow[near as usize] = true;
                }
            }
            barriers.rim.push(index as u32);
            rim.push((PlacedCell { index: index as u32, at }, has_drop));
        }
    }
    for (cell, has_drop) in rim {
        let has_room =
            |side: usize| inward(cell.index, side).take(whole_cells + 2).any(|near| !is_too_narrow[near as usize]);
        if !is_too_narrow[cell.index as usize] || (0..4).any(has_room) {
            finder.examine(cell, has_drop);
        } else {
            let lacks_neighbor = |side: &usize| cells[cell.index as usize].links[*side] == NONE;
            for side in (0..4).filter(lacks_neighbor) {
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

/// Whether an agent could walk off `cell` into a column and fall more than a step.
fn is_drop(cell: &Cell, column: IVec2, columns: &Columns) -> bool {
    let config = columns.config;
    columns.summary(column).highest < cell.top - config.step
        || !columns
            .fragments(column)
            .any(|part| part.high >= cell.top - config.step && part.low < cell.top + config.height)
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
        Self { segment: Segment::new(start, end), seed, height: cell.top, passable_below: f32::NEG_INFINITY }
    }
}

impl Finder<'_> {
    fn examine(&mut self, seed: PlacedCell, has_drop: bool) {
        let cell = &self.cells[seed.index as usize];
        let step = self.columns.config.step;
        let mut is_unexplained = [false; 4];
        let mut may_end_here = has_drop;
        let mut has_ledges = false;
        for side in (0..4).filter(|&side| cell.links[side] == NONE) {
            let beside = seed.at + SIDES[side];
            let mut has_floor = false;
            let mut has_slope = false;
            for part in self.columns.fragments(beside) {
                let is_level = (part.high >= cell.floor - step) & (part.low <= cell.floor + step);
                has_floor |= is_level & part.is_walkable();
                has_slope |= is_level & matches!(part.surface, Surface::Steep);
            }
            let has_anything = self.columns.summary(beside).highest > cell.floor + step;
            is_unexplained[side] = !(has_anything && self.add_walls(seed, SIDES[side]));
            // If this cell's own ceiling is too low over the treads ahead, that is a barrier only for an agent on them.
            if is_unexplained[side]
                && cell.ceiling < f32::INFINITY
                && cell.ceiling - self.columns.climb(beside, cell.floor) < self.columns.config.height
            {
                is_unexplained[side] = false;
            }
            may_end_here |= is_unexplained[side] || !has_floor || has_slope;
            if has_floor && has_slope {
                // The floor ends at the foot of a steep slope, in whichever column that is.
                let before = self.pieces.len();
                self.ledges.find(self.columns, cell, beside, |ends| {
                    self.pieces.push(Piece::new(ends.map(|end| end + SIDES[side].as_dvec2()), seed, cell))
                });
                has_ledges |= self.pieces.len() > before;
            }
            let next = (side + 1) % 4;
            let diagonal = SIDES[side] + SIDES[next];
            if cell.links[next] == NONE && self.columns.summary(seed.at + diagonal).highest > cell.floor + step {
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
fn join(pieces: &[Piece], max_rise: f32, barriers: &mut Barriers) {
    // Pieces are on the same line if their directions and their distances from the origin round to the same numbers.
    let key = |(index, piece): (usize, &Piece)| {
        let Segment { start, direction, .. } = piece.segment;
        let line =
            [(direction.x + 1.0) * 8192.0, (direction.y + 1.0) * 8192.0, (direction.perp_dot(start) + 2048.0) * 256.0];
        let line = line.into_iter().fold(0, |key, number| key << 21 | floor(number + 0.5) as u64);
        let along = ((direction.dot(start) + 2048.0) * 1024.0) as u32;
        u128::from(line) << 64 | u128::from(along) << 32 | index as u128
    };
    let mut order: Vec<u128> = pieces.iter().enumerate().map(key).collect();
    order.sort_unstable();
    barriers.seeds.reserve(pieces.len());

    // The segments that the next piece may continue, with the height at their ends. There is one for each story.
    let mut open: Vec<(usize, f32)> = Vec::new();
    for on_line in order.chunk_by(|a, b| a >> 64 == b >> 64) {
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
