//! The fourth stage: removes the floor that is within the agent's radius of a barrier.
//!
//! A cell keeps the open interval on each of its four sides, and its floor is the convex shape between them. So a strip
//! of floor survives even if it is much narrower than a cell. A barrier spreads only through connected cells, so it
//! does not erode another story.

use super::barriers::{Barriers, Seed};
use super::columns::Columns;
use super::compact_heightfield::{Cell, CompactHeightfield, EAST, NORTH, SOUTH, WEST};
use super::margin::Margin;
use super::openings::{Openings, SIDE_LENGTH};
use super::segment::Segment;
use super::settings::VoxelConfig;
use crate::mesh::NONE;

#[derive(Default)]
pub(super) struct Erosion {
    /// For each cell. Only the sides that still have a link are open.
    pub openings: Vec<Openings>,
    segments: Vec<Segment>,
    /// For each cell, the last entry of `cuts` that is about it.
    latest_cut: Vec<u32>,
    cuts: Vec<Cut>,
    /// For each cell, the last segment that visited it. One more entry stands in for a neighbor that is not wanted, which
    /// saves a branch that would be hard to predict.
    visited_by: Vec<u32>,
    queue: Vec<u32>,
    /// It has room for more than are in use.
    pending: Vec<PendingCut>,
    pending_count: usize,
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
    cell: u32,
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
            list.resize(count + 1, NONE);
        }
        self.cuts.clear();
        self.pending_count = 0;
        if self.queue.len() < count + 4 {
            self.queue.resize(count + 4, NONE);
        }

        for &cell in &barriers.too_narrow {
            self.openings[cell as usize] = Openings::CLOSED;
        }
        // A closed side also takes its corners. That keeps two outlines from running along the same side.
        for &cell in &barriers.rim {
            let missing = heightfield.cells[cell as usize].missing_links();
            let corners = Openings::trimmed([1; 4], missing << 1 | missing >> 3, missing >> 1 | missing << 3);
            self.openings[cell as usize].narrow(corners);
        }
        let radius = config.radius as f32;
        for seeds in barriers.seeds.chunk_by(|a, b| a.segment == b.segment) {
            self.spread(seeds, barriers.passable_below[seeds[0].segment as usize], &heightfield.cells, radius);
        }
        self.cut(&heightfield.cells, radius);
        self.agree_with_neighbors(heightfield);
    }

    /// The barriers that take a part of a cell.
    pub fn barriers_at(&self, cell: u32) -> impl Iterator<Item = &Segment> + Clone {
        let first = self.cuts.get(self.latest_cut[cell as usize] as usize);
        let cuts = std::iter::successors(first, |cut| self.cuts.get(cut.previous as usize));
        cuts.map(|cut| &self.segments[cut.segment as usize])
    }

    /// Erodes the cells around one segment, breadth first.
    #[inline(never)]
    fn spread(&mut self, seeds: &[Seed], passable_below: f32, cells: &[Cell], radius: f32) {
        let id = seeds[0].segment;
        // A corner that is at the radius, but for rounding, stays open.
        let margin = Margin::new(&self.segments[id as usize], (radius - 0.5 / f32::from(SIDE_LENGTH)).max(0.0));
        let queue = &mut self.queue[..];
        let visited_by = &mut self.visited_by[..=cells.len()];
        let openings = &mut self.openings[..cells.len()];
        visited_by[cells.len()] = id;
        let mut cuts = self.pending_count;
        if self.pending.len() < cuts + cells.len() {
            self.pending.resize(cuts + cells.len() + 1024, PendingCut { cell: NONE, segment: NONE, taken: 0 });
        }
        let pending = &mut self.pending[..];
        let mut done = 0;
        let mut queued = 0;
        for seed in seeds {
            queue[queued] = seed.cell;
            queued += usize::from(std::mem::replace(&mut visited_by[seed.cell as usize], id) != id);
        }
        let mut ring_end = queued;
        let mut steps = 0;
        // Without a limit, a wall could follow a stair up to a story where it has a door.
        let max_steps = (radius * std::f32::consts::SQRT_2) as u32 + 4;
        while done < queued {
            if done == ring_end {
                ring_end = queued;
                steps += 1;
                if steps == max_steps {
                    break;
                }
            }
            let index = queue[done];
            done += 1;
            let cell = &cells[index as usize];
            if cell.top <= passable_below {
                continue;
            }
            let corners = margin.corners_of(cell.at);
            let taken = margin.contains(corners);
            let own = &mut openings[index as usize];
            *own = std::hint::select_unpredictable(taken == 0b1111, Openings::CLOSED, *own);
            let is_cut = (taken != 0) & (*own != Openings::CLOSED);
            pending[cuts] = PendingCut { cell: index, segment: id, taken };
            cuts += usize::from(is_cut);
            // Past the first cells, spread only away from the segment. A way that turns back toward it leads to
            // another height, as around the pole of a spiral stair.
            let allowed = if steps >= 2 { margin.sides_away(corners) } else { 0b1111 };
            let sides = (taken | taken >> 1 | taken << 3) & allowed;
            // The queue grows only by the neighbors that are wanted and new.
            let slots = &mut queue[queued..][..4];
            let mut added = 0;
            for side in 0..4 {
                let link = cell.links[side] | (sides >> side & 1).wrapping_sub(1);
                slots[added] = link;
                added += usize::from(std::mem::replace(&mut visited_by[cells.len().min(link as usize)], id) != id);
            }
            queued += added;
        }
        self.pending_count = cuts;
    }

    /// Narrows the openings of the cells that a segment takes a part of. This comes last, because many are in cells that
    /// another segment closes.
    #[inline(never)]
    fn cut(&mut self, cells: &[Cell], radius: f32) {
        let mut count = 0;
        for index in 0..self.pending_count {
            let pending = self.pending[index];
            self.pending[count] = pending;
            count += usize::from(self.openings[pending.cell as usize] != Openings::CLOSED);
        }
        self.cuts.reserve(count);
        for &PendingCut { cell, segment, taken } in &self.pending[..count] {
            let previous = std::mem::replace(&mut self.latest_cut[cell as usize], self.cuts.len() as u32);
            self.cuts.push(Cut { segment, previous });
            let margin = Margin::new(&self.segments[segment as usize], radius);
            let closed = taken & (taken >> 1 | taken << 3);
            let openings = &mut self.openings[cell as usize];
            openings.narrow(Openings::trimmed([SIDE_LENGTH; 4], closed, closed));
            openings.narrow(margin.cut(margin.corners_of(cells[cell as usize].at), taken));
        }
    }

    /// Gives both cells at each side the same opening, and unlinks them if it is empty.
    #[inline(never)]
    fn agree_with_neighbors(&mut self, heightfield: &mut CompactHeightfield) {
        let cells = &mut heightfield.cells[..];
        let openings = &mut self.openings[..cells.len()];
        let changed = &mut self.queue[..];
        let mut count = 0;
        for (chunk, first) in openings.chunks(8).zip((0..).step_by(8)) {
            if chunk != [Openings::WHOLE; 8] {
                for (&own, cell) in chunk.iter().zip(first..) {
                    changed[count] = cell;
                    count += usize::from(own != Openings::WHOLE);
                }
            }
        }
        // Of two changed cells, the later one has the opening of both by its turn.
        for cell in changed[..count].iter().map(|&cell| cell as usize) {
            let own = openings[cell];
            let links = cells[cell].links;
            let east = agree_on::<EAST>(own, links, openings, cells);
            let south = agree_on::<SOUTH>(own, links, openings, cells);
            let west = agree_on::<WEST>(own, links, openings, cells);
            let north = agree_on::<NORTH>(own, links, openings, cells);
            cells[cell].links = [east, south, west, north];
        }
        // A cell with one opening may have no floor at all, so it must not be an area of its own.
        let areas = &mut heightfield.areas;
        if !areas.is_empty() {
            for (index, cell) in cells.iter().enumerate() {
                let mut links = cell.links.into_iter().filter(|&link| link != NONE);
                if let (Some(only), None) = (links.next(), links.next()) {
                    areas[index] = areas[only as usize];
                }
            }
        }
    }
}

/// Narrows the neighbor on one side of a cell, and unlinks it if that side is closed. Returns the cell's new link.
#[inline(always)]
fn agree_on<const SIDE: usize>(own: Openings, links: [u32; 4], openings: &mut [Openings], cells: &mut [Cell]) -> u32 {
    let beyond = links[SIDE] as usize;
    let (Some(neighbor), Some(opening)) = (cells.get_mut(beyond), openings.get_mut(beyond)) else { return NONE };
    opening.narrow(own.seen_from(SIDE));
    let unlinked = u32::from(own.is_closed(SIDE)) * NONE;
    neighbor.links[SIDE ^ 2] |= unlinked;
    links[SIDE] | unlinked
}
