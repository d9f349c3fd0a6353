//! The fourth stage: removes the floor that is within the agent's radius of a barrier.
//!
//! A cell keeps the open interval on each of its four sides, and its floor is the convex shape between them. So a strip
//! of floor survives even if it is much narrower than a cell. A barrier spreads only through connected cells, so it
//! does not erode another story.

use glam::{DVec2, IVec2};

use super::barriers::{Barriers, PlacedCell};
use super::compact_heightfield::{CompactHeightfield, SIDE_STARTS, SIDES};
use super::segment::Segment;
use super::settings::VoxelConfig;
use crate::mesh::{Area, NONE, UNITS_PER_CELL};

const END: u8 = UNITS_PER_CELL as u8;

/// The open interval on each side of a cell, in units from the corner where the side begins.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(8))]
pub(super) struct Openings {
    from: [u8; 4],
    to: [u8; 4],
}

impl Openings {
    pub const WHOLE: Self = Self { from: [0; 4], to: [END; 4] };
    const CLOSED: Self = Self { from: [END; 4], to: [0; 4] };

    /// The ends of the open interval on a side, in units from the cell's corner.
    #[inline]
    pub fn ends(&self, side: usize) -> [IVec2; 2] {
        [self.from[side], self.to[side]]
            .map(|along| SIDE_STARTS[side] * UNITS_PER_CELL + SIDES[(side + 1) % 4] * i32::from(along))
    }

    #[inline]
    fn narrow(&mut self, side: usize, from: u8, to: u8) {
        self.from[side] = self.from[side].max(from);
        self.to[side] = self.to[side].min(to);
    }
}

#[derive(Default)]
pub(super) struct Erosion {
    /// For each cell. Only the sides that still have a link are open.
    pub openings: Vec<Openings>,
    segments: Vec<Segment>,
    /// For each cell, the last entry of `cuts` that is about it.
    latest_cut: Vec<u32>,
    /// A segment that takes a part of a cell, and the previous entry about that cell.
    cuts: Vec<(u32, u32)>,
    /// The cells whose openings are not whole.
    changed: Vec<u32>,
    /// For each cell, the last segment that visited it.
    visited_by: Vec<u32>,
    queue: Vec<PlacedCell>,
}

impl Erosion {
    /// Also removes the links through sides that are closed.
    pub fn apply(&mut self, barriers: Barriers, heightfield: &mut CompactHeightfield, config: &VoxelConfig) {
        let count = heightfield.cells.len();
        self.segments = barriers.segments;
        self.openings.clear();
        self.openings.resize(count, Openings::WHOLE);
        for list in [&mut self.latest_cut, &mut self.visited_by] {
            list.clear();
            list.resize(count, NONE);
        }
        self.cuts.clear();
        self.changed.clear();

        for &cell in &barriers.too_narrow {
            *self.change(cell) = Openings::CLOSED;
        }
        // A closed side also takes its corners. That keeps two outlines from running along the same side.
        for &cell in &barriers.rim {
            let links = heightfield.cells[cell as usize].links;
            let openings = self.change(cell);
            for side in (0..4).filter(|&side| links[side] == NONE) {
                openings.narrow((side + 1) % 4, 1, END);
                openings.narrow((side + 3) % 4, 0, END - 1);
            }
        }
        for seeds in barriers.seeds.chunk_by(|a, b| a.0 == b.0) {
            self.spread(seeds, barriers.passable_below[seeds[0].0 as usize], heightfield, config.radius);
        }
        self.agree_with_neighbors(heightfield);
    }

    /// The barriers that take a part of a cell.
    pub fn barriers_at(&self, cell: u32) -> impl Iterator<Item = &Segment> + Clone {
        let first = self.cuts.get(self.latest_cut[cell as usize] as usize);
        let cuts = std::iter::successors(first, |&&(_, previous)| self.cuts.get(previous as usize));
        cuts.map(|&(segment, _)| &self.segments[segment as usize])
    }

    #[inline]
    fn change(&mut self, cell: u32) -> &mut Openings {
        let openings = &mut self.openings[cell as usize];
        if *openings == Openings::WHOLE {
            self.changed.push(cell);
        }
        openings
    }

    /// Erodes the cells around one segment, breadth first.
    fn spread(
        &mut self,
        seeds: &[(u32, PlacedCell)],
        passable_below: f32,
        heightfield: &CompactHeightfield,
        radius: f64,
    ) {
        let id = seeds[0].0;
        let segment = self.segments[id as usize];
        // A corner that is at the radius, but for rounding, stays open.
        let reach = (radius - 0.5 / f64::from(UNITS_PER_CELL)).max(0.0);
        self.queue.clear();
        for &(_, seed) in seeds {
            self.visit(seed, id);
        }
        let mut done = 0;
        // Without a limit, a wall could follow a stair up to a story where it has a door.
        for steps in 0..(radius * std::f64::consts::SQRT_2) as usize + 4 {
            for place in std::mem::replace(&mut done, self.queue.len())..self.queue.len() {
                let cell = self.queue[place];
                if heightfield.cells[cell.index as usize].top <= passable_below {
                    continue;
                }
                let corner = cell.at.as_dvec2();
                let is_taken = segment.corners_within(reach, corner);
                // Past the first cells, spread only away from the segment. A way that turns back toward it leads to
                // another height, as around the pole of a spiral stair.
                let away = segment.offset_to(corner + 0.5);
                let least = if steps < 2 { f64::NEG_INFINITY } else { 0.3 * away.abs().max_element() };
                let leads_away = [away.x >= least, away.y >= least, -away.x >= least, -away.y >= least];
                if is_taken == [true; 4] {
                    *self.change(cell.index) = Openings::CLOSED;
                } else if is_taken != [false; 4] && self.openings[cell.index as usize] != Openings::CLOSED {
                    self.cut(cell, id, is_taken, radius);
                }
                for (side, link) in heightfield.cells[cell.index as usize].links.into_iter().enumerate() {
                    let is_new = self.visited_by.get(link as usize).is_some_and(|&last| last != id);
                    if is_new & (is_taken[side] | is_taken[(side + 1) % 4]) & leads_away[side] {
                        self.visit(PlacedCell { index: link, at: cell.at + SIDES[side] }, id);
                    }
                }
            }
        }
    }

    #[inline]
    fn visit(&mut self, cell: PlacedCell, segment: u32) {
        if std::mem::replace(&mut self.visited_by[cell.index as usize], segment) != segment {
            self.queue.push(cell);
        }
    }

    /// Narrows the openings of a cell that has some of its corners within the radius of a segment.
    fn cut(&mut self, cell: PlacedCell, id: u32, is_taken: [bool; 4], radius: f64) {
        let segment = self.segments[id as usize];
        let previous = std::mem::replace(&mut self.latest_cut[cell.index as usize], self.cuts.len() as u32);
        self.cuts.push((id, previous));
        let open_length = |corner: usize, heading: DVec2| {
            let cells = segment.ray_distance(radius, (cell.at + SIDE_STARTS[corner]).as_dvec2(), heading);
            ((cells.unwrap_or(1.0) * f64::from(END) + 0.5) as u8).min(END - 1)
        };
        let openings = self.change(cell.index);
        for side in 0..4 {
            let next = (side + 1) % 4;
            let along = SIDES[next].as_dvec2();
            match (is_taken[side], is_taken[next]) {
                (true, true) => openings.narrow(side, END, 0),
                (true, false) => openings.narrow(side, END - open_length(next, -along), END),
                (false, true) => openings.narrow(side, 0, open_length(side, along)),
                (false, false) => {}
            }
        }
    }

    /// Gives both cells at each side the same opening, and unlinks them if it is empty.
    fn agree_with_neighbors(&mut self, heightfield: &mut CompactHeightfield) {
        let cells = &mut heightfield.cells;
        for place in 0..self.changed.len() {
            let cell = self.changed[place] as usize;
            if cells[cell].links == [NONE; 4] {
                continue;
            }
            for (side, link) in cells[cell].links.into_iter().enumerate() {
                let back = (side + 2) % 4;
                let Some(&beyond) = self.openings.get(link as usize) else { continue };
                if beyond == Openings::CLOSED && self.openings[cell] == Openings::CLOSED {
                    cells[cell].links[side] = NONE;
                    cells[link as usize].links[back] = NONE;
                    continue;
                }
                self.openings[cell].narrow(side, END - beyond.to[back], END - beyond.from[back]);
                let [from, to] = [self.openings[cell].from[side], self.openings[cell].to[side]];
                if [from, to] != [0, END] {
                    self.change(link).narrow(back, END - to, END - from);
                }
                if from >= to {
                    cells[cell].links[side] = NONE;
                    cells[link as usize].links[back] = NONE;
                }
            }
        }
        // A cell with one opening may have no floor at all, so it must not be an area of its own.
        if cells.iter().any(|cell| cell.area != Area::PLAIN) {
            for &cell in &self.changed {
                let mut links = cells[cell as usize].links.into_iter().filter(|&link| link != NONE);
                if let (Some(only), None) = (links.next(), links.next()) {
                    cells[cell as usize].area = cells[only as usize].area;
                }
            }
        }
    }
}
