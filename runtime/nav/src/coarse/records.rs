//! Which labels a search keeps: those that are the cheapest way to some point on the border of their cell.
//!
//! With one label for each cell, a search would often pass an obstacle on the wrong side, because the best way to a
//! cell's center is not the best way to all of its exits.

use std::ops::Range;

use glam::DVec2;

use super::label::Label;
use super::shape::Beyond;
use super::view::{CellId, View};
use super::work;
use crate::mesh::{NONE, flat};

/// Where costs differ, a side has points that are this many tolerances of cost apart, and at most this many parts.
const SPACING: f64 = 20.0;
const MOST_PARTS: f64 = 8.0;

/// The best way so far to a point of a cell.
#[derive(Clone, Copy)]
struct Record {
    at: DVec2,
    cost: f32,
    label: u32,
}

#[derive(Clone, Default)]
struct CellRecords {
    /// It is empty until the search comes to the cell.
    records: Range<u32>,
    /// Whether any of the cell's labels has been expanded.
    is_closed: bool,
}

#[derive(Default)]
pub(super) struct Records {
    /// By the view's numbers for cells.
    cells: Vec<CellRecords>,
    records: Vec<Record>,
    /// A label must beat a record by this much.
    pub tolerance: f32,
}

impl Records {
    /// Into how many parts a side is divided, at this cost per meter. With one cost, routes turn only at corners. With
    /// several, they also turn along the sides.
    pub fn parts_of(&self, [from, to]: [DVec2; 2], rate: f64) -> u32 {
        let spacing = SPACING * f64::from(self.tolerance) / rate;
        (from.distance(to) / spacing).ceil().clamp(1.0, MOST_PARTS) as u32
    }

    /// Gives a label the points whose records it beats. Returns whether there are any.
    #[inline]
    pub fn enter(&mut self, view: &mut View, label: &Label, index: u32) -> bool {
        let rate = view.rate(label.cell);
        let tolerance = self.tolerance;
        let mut has_record = false;
        for record in self.of(view, label.cell) {
            let to_beat = f64::from(record.cost - tolerance);
            if label.cannot_beat(to_beat, record.at, rate) {
                continue;
            }
            let cost = label.cost_to(record.at, rate);
            if cost < to_beat {
                record.cost = cost as f32;
                record.label = index;
                has_record = true;
            }
        }
        has_record
    }

    /// Whether a way on from a label could beat a record in another cell. This is quicker than making its labels there.
    #[inline]
    pub fn may_be_beaten(&mut self, view: &mut View, cell: CellId, label: &Label) -> bool {
        let rate = view.rate(label.cell);
        let tolerance = self.tolerance;
        let can_beat = |record: &Record| !label.cannot_beat(f64::from(record.cost - tolerance), record.at, rate);
        view.rate(cell) < rate || self.of(view, cell).iter().any(can_beat)
    }

    /// The labels that hold a cell's records.
    #[inline]
    pub fn holders(&mut self, view: &mut View, cell: CellId) -> impl Iterator<Item = u32> + use<'_> {
        self.of(view, cell).iter().map(|record| record.label)
    }

    /// Returns false if the cell was closed already. It must have a label.
    #[inline]
    pub fn close(&mut self, view: &View, cell: CellId) -> bool {
        !std::mem::replace(&mut self.cells[view.number_of(cell)].is_closed, true)
    }

    #[inline(always)]
    fn of(&mut self, view: &mut View, cell: CellId) -> &mut [Record] {
        let number = view.number_of(cell);
        if self.cells.get(number).is_none_or(|cell| cell.records.is_empty()) {
            self.add(view, cell);
        }
        let Range { start, end } = self.cells[number].records;
        view.read.work += u64::from(end - start) / work::RECORDS_COMPARED;
        &mut self.records[start as usize..end as usize]
    }

    fn add(&mut self, view: &View, cell: CellId) {
        let first = self.records.len() as u32;
        let shape = view.shape(cell);
        let rate = view.rate(cell);
        for corner in shape.ring(cell.index) {
            let [from, to] = shape.ends(corner).map(flat);
            let parts = if view.query.has_uniform_cost() || corner.beyond == Beyond::Wall {
                1
            } else {
                self.parts_of([from, to], rate)
            };
            let points = (0..parts).map(|part| from.lerp(to, f64::from(part) / f64::from(parts)));
            self.records.extend(points.map(|at| Record { at, cost: f32::INFINITY, label: NONE }));
        }
        self.cells.resize(view.read.cell_count as usize, CellRecords::default());
        self.cells[view.number_of(cell)].records = first..self.records.len() as u32;
    }
}
