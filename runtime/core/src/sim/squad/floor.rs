//! The cells of an occupancy map: what they hold, and how they spread over the floor.
//!
//! The spread is Dijkstra's search, which stops at the distance that the target can have walked. Each cell is reached
//! once, and floor that has been looked at stays clear. So a map costs what its area costs, and every search ends.

use std::collections::BTreeSet;

use glam::Vec3;
use prowl_nav::Query;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// In meters.
pub(super) const CELL_SIZE: f32 = 1.0;
/// On open ground this is a circle with a radius of about 50 m.
pub(super) const MAX_CELLS: usize = 8192;
/// The last known position may be in the air, or on furniture. It is moved onto the floor within this many meters.
const SNAP_RANGE: f32 = 5.0;
/// The target's heading weighs the first this many meters of each way. The rest of the way inherits the weight.
const HEADING_DISTANCE: f32 = 4.0;
/// The weight of the way straight back, for a target that was lost at speed.
const BACKWARD_WEIGHT: f32 = 0.3;
/// The factor for each watched cell on a way. The target could have slipped past, but that is unlikely.
const WATCHED_FACTOR: f32 = 0.85;
const MIN_WEIGHT: f32 = 0.1;
/// The weight halves over this many meters of walking.
const HALF_WEIGHT_DISTANCE: f32 = 60.0;

/// The position of a cell in its floor's list.
pub(super) type CellIndex = u16;

/// Saved games hold it as it is, so never rename a field.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cell {
    pub position: Vec3,
    /// Meters of walking from the last known position.
    pub distance: f32,
    /// How likely the target is to have taken the way here, from 0 to 1.
    pub way_weight: f32,
    /// 1 until a searcher looks at the cell, and 0 once it is wiped.
    pub unseen: f32,
    /// False on the frontier, where the target cannot be yet.
    pub is_reached: bool,
    pub next: SmallVec<[CellIndex; 8]>,
}

impl Cell {
    pub fn weight(&self) -> f32 {
        if self.is_reached { self.way_weight * self.unseen / (1.0 + self.distance / HALF_WEIGHT_DISTANCE) } else { 0.0 }
    }
}

#[derive(Clone, Default)]
pub(super) struct Floor {
    pub cells: Vec<Cell>,
    /// The greatest weight of a cell.
    pub peak: f32,
    by_square: BTreeSet<([i32; 2], CellIndex)>,
    /// The cells that are not reached yet, by the bits of their distances.
    frontier: BTreeSet<(u32, CellIndex)>,
}

fn square_of(point: Vec3) -> [i32; 2] {
    [point.x, point.z].map(|meters| libm::floorf(meters / CELL_SIZE) as i32)
}

impl Floor {
    /// `None` if the cells are damaged.
    pub fn restore(cells: Vec<Cell>) -> Option<Self> {
        let is_valid = |cell: &Cell| {
            cell.position.is_finite()
                && (0.0..=f32::MAX).contains(&cell.distance)
                && [cell.way_weight, cell.unseen].iter().all(|share| (0.0..=1.0).contains(share))
                && cell.next.iter().all(|&next| usize::from(next) < cells.len())
        };
        if cells.len() > MAX_CELLS || !cells.iter().all(is_valid) {
            return None;
        }
        let mut floor = Self::default();
        for cell in cells {
            floor.add(cell);
        }
        floor.update_peak();
        Some(floor)
    }

    /// Adds the first cell, if there is floor near the point.
    pub fn start(&mut self, query: &Query, point: Vec3) {
        if let Some(position) = query.snapping_within(SNAP_RANGE).floor_cell(point, CELL_SIZE) {
            self.add(Cell { position, way_weight: 1.0, unseen: 1.0, ..Cell::default() });
        }
    }

    fn add(&mut self, cell: Cell) -> CellIndex {
        let index = self.cells.len() as CellIndex;
        self.by_square.insert((square_of(cell.position), index));
        if !cell.is_reached {
            self.frontier.insert((cell.distance.to_bits(), index));
        }
        self.cells.push(cell);
        index
    }

    pub fn cell(&self, index: CellIndex) -> &Cell {
        &self.cells[usize::from(index)]
    }

    /// The cell that a point on the floor is in.
    pub fn cell_at(&self, point: Vec3) -> Option<CellIndex> {
        let gap = |index: &CellIndex| self.cell(*index).position.distance_squared(point);
        let on_story = self.in_square(point).filter(|&index| (self.cell(index).position.y - point.y).abs() < 1.2);
        on_story.min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    fn in_square(&self, point: Vec3) -> impl Iterator<Item = CellIndex> {
        let square = square_of(point);
        self.by_square.range((square, 0)..=(square, CellIndex::MAX)).map(|&(_, index)| index)
    }

    /// The walking distance of the next cell to be reached. `None` once the map has stopped spreading.
    pub fn front(&self) -> Option<f32> {
        self.frontier.first().map(|&(bits, _)| f32::from_bits(bits))
    }

    /// Reaches the cells within a walk of `reach` meters, and takes one from the budget for each. The length of
    /// `heading` is from 0 to 1.
    pub fn spread(&mut self, query: &Query, reach: f32, heading: Vec3, budget: &mut u32) {
        while *budget > 0 && self.front().is_some_and(|distance| distance <= reach) {
            let Some((_, index)) = self.frontier.pop_first() else { break };
            *budget -= 1;
            let cell = &mut self.cells[usize::from(index)];
            cell.is_reached = true;
            self.peak = self.peak.max(cell.weight());
            let position = cell.position;
            query.visit_next_cells(position, CELL_SIZE, &mut |next, cost| self.connect(index, next, cost, heading));
        }
    }

    fn connect(&mut self, from: CellIndex, position: Vec3, cost: f32, heading: Vec3) {
        let before = self.cell(from);
        let distance = before.distance + cost;
        let way_weight = if before.distance < HEADING_DISTANCE {
            let direction = (position - self.cells[0].position).with_y(0.0).normalize_or_zero();
            1.0 - (1.0 - BACKWARD_WEIGHT) * (heading.length() - direction.dot(heading)) / 2.0
        } else if before.unseen == 0.0 {
            before.way_weight * WATCHED_FACTOR
        } else {
            before.way_weight
        };
        let way_weight = way_weight.clamp(MIN_WEIGHT, 1.0);

        // Two polygons that meet at a cell's point may give it slightly different heights.
        let is_same = |offset: Vec3| offset.x.abs() < 0.01 && offset.z.abs() < 0.01 && offset.y.abs() < 0.5;
        let known = self.in_square(position).find(|&index| is_same(self.cell(index).position - position));
        let index = match known {
            Some(index) => index,
            None if self.cells.len() == MAX_CELLS => return,
            None => self.add(Cell { position, distance, way_weight, unseen: 1.0, ..Cell::default() }),
        };
        let cell = &mut self.cells[usize::from(index)];
        if !cell.is_reached && distance < cell.distance {
            self.frontier.remove(&(cell.distance.to_bits(), index));
            self.frontier.insert((distance.to_bits(), index));
            cell.distance = distance;
            cell.way_weight = way_weight;
        }
        let next = &mut self.cells[usize::from(from)].next;
        if !next.contains(&index) {
            next.push(index);
        }
    }

    /// Wipes the cell at a point, whether or not anyone sees it.
    pub fn wipe(&mut self, point: Vec3, with_neighbors: bool) {
        let Some(index) = self.cell_at(point) else { return };
        let mut wiped = vec![index];
        if with_neighbors {
            let is_beside = |next: &CellIndex| self.cell(*next).position.distance(point) < 3.0 * CELL_SIZE;
            wiped.extend(self.cell(index).next.iter().copied().filter(is_beside));
        }
        for index in wiped {
            self.cells[usize::from(index)].unseen = 0.0;
        }
        self.update_peak();
    }

    pub fn update_peak(&mut self) {
        self.peak = self.cells.iter().map(Cell::weight).fold(0.0, f32::max);
    }
}
