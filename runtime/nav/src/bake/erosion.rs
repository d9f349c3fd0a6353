//! The fourth stage: removes the floor that is within the agent's radius of a barrier.
//!
//! A cell keeps the open interval on each of its four sides, and its floor is the convex shape between them. So a strip
//! of floor survives even if it is much narrower than a cell. A barrier spreads only through connected cells, so it
//! does not erode another story.

use glam::{DVec2, IVec2, Vec4};

use super::barriers::{Barriers, PlacedCell, Seed};
use super::columns::Columns;
use super::compact_heightfield::{Cell, CompactHeightfield, SIDE_STARTS, SIDES};
use super::segment::Segment;
use super::settings::VoxelConfig;
use crate::mesh::{NONE, UNITS_PER_CELL};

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
    cuts: Vec<Cut>,
    /// The cells whose openings are not whole.
    changed: Vec<u32>,
    /// For each cell, the last segment that visited it.
    visited_by: Vec<u32>,
    queue: Vec<PlacedCell>,
    pending: Vec<PendingCut>,
}

/// A padded tile after erosion.
pub(super) struct ErodedTile<'a> {
    pub columns: Columns<'a>,
    pub heightfield: &'a CompactHeightfield,
    pub erosion: &'a Erosion,
}

/// A segment that takes a part of a cell.
struct Cut {
    segment: u32,
    /// The previous entry of [`Erosion::cuts`] about the same cell.
    previous: u32,
}

/// A cell that has some of its corners within the radius of a segment.
#[derive(Clone, Copy)]
struct PendingCut {
    cell: PlacedCell,
    segment: u32,
    /// A bit for each of those corners, in the order of `SIDE_STARTS`.
    taken: u32,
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
        self.pending.clear();
        self.queue.resize(count + 1, PlacedCell { index: NONE, at: IVec2::ZERO });

        for &cell in &barriers.too_narrow {
            *self.change(cell) = Openings::CLOSED;
        }
        // A closed side also takes its corners. That keeps two outlines from running along the same side.
        for &cell in &barriers.rim {
            let links = heightfield.cells[cell as usize].links;
            let openings = self.change(cell);
            for side in 0..4 {
                let is_missing = |turns: usize| u8::from(links[(side + turns) % 4] == NONE);
                openings.narrow(side, is_missing(3), END - is_missing(1));
            }
        }
        for seeds in barriers.seeds.chunk_by(|a, b| a.segment == b.segment) {
            self.spread(seeds, barriers.passable_below[seeds[0].segment as usize], heightfield, config.radius);
        }
        // Cuts come last, because many are in cells that another segment closes.
        for index in 0..self.pending.len() {
            let pending = self.pending[index];
            if self.openings[pending.cell.index as usize] != Openings::CLOSED {
                self.cut(pending, config.radius);
            }
        }
        self.agree_with_neighbors(heightfield);
    }

    /// The barriers that take a part of a cell.
    pub fn barriers_at(&self, cell: u32) -> impl Iterator<Item = &Segment> + Clone {
        let first = self.cuts.get(self.latest_cut[cell as usize] as usize);
        let cuts = std::iter::successors(first, |cut| self.cuts.get(cut.previous as usize));
        cuts.map(|cut| &self.segments[cut.segment as usize])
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
    fn spread(&mut self, seeds: &[Seed], passable_below: f32, heightfield: &CompactHeightfield, radius: f64) {
        let id = seeds[0].segment;
        let segment = self.segments[id as usize];
        // A corner that is at the radius, but for rounding, stays open.
        let reach = (radius - 0.5 / f64::from(UNITS_PER_CELL)).max(0.0);
        let Self { queue, visited_by, openings, changed, pending, .. } = self;
        let mut done = 0;
        let mut queued = 0;
        for seed in seeds.iter().map(|seed| seed.cell) {
            queue[queued] = seed;
            queued += usize::from(std::mem::replace(&mut visited_by[seed.index as usize], id) != id);
        }
        // Without a limit, a wall could follow a stair up to a story where it has a door.
        for steps in 0..(radius * std::f64::consts::SQRT_2) as usize + 4 {
            if done == queued {
                break;
            }
            let ring = done..queued;
            done = queued;
            for place in ring {
                let cell = queue[place];
                let Cell { top, links, .. } = heightfield.cells[cell.index as usize];
                if top <= passable_below {
                    continue;
                }
                let corner = cell.at.as_dvec2();
                let taken = segment.corners_within(reach, corner);
                let own = &mut openings[cell.index as usize];
                if taken == 0b1111 {
                    if std::mem::replace(own, Openings::CLOSED) == Openings::WHOLE {
                        changed.push(cell.index);
                    }
                } else if taken != 0 {
                    pending.push(PendingCut { cell, segment: id, taken });
                }
                // Past the first cells, spread only away from the segment. A way that turns back toward it leads to
                // another height, as around the pole of a spiral stair.
                let mut sides = taken | taken >> 1 | taken << 3;
                if steps >= 2 {
                    let away = segment.offset_to(corner + 0.5).as_vec2();
                    let least = Vec4::splat(0.3 * away.abs().max_element());
                    sides &= Vec4::new(away.x, away.y, -away.x, -away.y).cmpge(least).bitmask();
                }
                // Without branches, which would be hard to predict. The cell itself stands in for a neighbor that is
                // not wanted, and the queue grows only by those that are new.
                for (side, link) in links.into_iter().enumerate() {
                    let is_wanted = (sides >> side & 1 == 1) & (link != NONE);
                    let index = std::hint::select_unpredictable(is_wanted, link, cell.index);
                    queue[queued] = PlacedCell { index, at: cell.at + SIDES[side] };
                    queued += usize::from(std::mem::replace(&mut visited_by[index as usize], id) != id);
                }
            }
        }
    }

    /// Narrows the openings of a cell.
    fn cut(&mut self, PendingCut { cell, segment: id, taken }: PendingCut, radius: f64) {
        let segment = self.segments[id as usize];
        let previous = std::mem::replace(&mut self.latest_cut[cell.index as usize], self.cuts.len() as u32);
        self.cuts.push(Cut { segment: id, previous });
        let open_length = |corner: usize, heading: DVec2| {
            let cells = segment.ray_distance(radius, (cell.at + SIDE_STARTS[corner]).as_dvec2(), heading);
            ((cells.unwrap_or(1.0) * f64::from(END) + 0.5) as u8).min(END - 1)
        };
        let openings = self.change(cell.index);
        let end_taken = (taken >> 1 | taken << 3) & 0b1111;
        for side in 0..4 {
            let is_closed = (taken & end_taken) >> side & 1 == 1;
            openings.narrow(side, END * u8::from(is_closed), END * u8::from(!is_closed));
        }
        let mut crossed = taken ^ end_taken;
        while crossed != 0 {
            let side = crossed.trailing_zeros() as usize % 4;
            crossed &= crossed - 1;
            let is_start_taken = taken >> side & 1 == 1;
            let turn = usize::from(is_start_taken);
            let length = open_length((side + turn) % 4, SIDES[(side + 1 + 2 * turn) % 4].as_dvec2());
            let [from, to] = std::hint::select_unpredictable(is_start_taken, [END - length, END], [0, length]);
            openings.narrow(side, from, to);
        }
    }

    /// Gives both cells at each side the same opening, and unlinks them if it is empty.
    fn agree_with_neighbors(&mut self, heightfield: &mut CompactHeightfield) {
        let cells = &mut heightfield.cells;
        for place in 0..self.changed.len() {
            let cell = self.changed[place] as usize;
            if self.openings[cell] == Openings::CLOSED {
                for (side, link) in std::mem::replace(&mut cells[cell].links, [NONE; 4]).into_iter().enumerate() {
                    // The cell stands in for a missing neighbor, which saves a branch.
                    let beyond = std::hint::select_unpredictable(link == NONE, cell as u32, link);
                    cells[beyond as usize].links[(side + 2) % 4] = NONE;
                    self.change(beyond).narrow((side + 2) % 4, END, 0);
                }
                continue;
            }
            for (side, link) in cells[cell].links.into_iter().enumerate() {
                let back = (side + 2) % 4;
                let Some(&beyond) = self.openings.get(link as usize) else { continue };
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
        if heightfield.has_areas {
            for &cell in &self.changed {
                let mut links = cells[cell as usize].links.into_iter().filter(|&link| link != NONE);
                if let (Some(only), None) = (links.next(), links.next()) {
                    cells[cell as usize].area = cells[only as usize].area;
                }
            }
        }
    }
}
