//! Finds out whether a goal is shut in, so that a search for it need not visit the whole level.

use std::collections::BTreeSet;
use std::task::Poll;

use super::portals::Portal;
use super::search::Request;
use super::view::{CellId, View};
use super::work;
use crate::mesh::flat;

/// After this many cells, a search checks whether the goal is in an enclosure of no more than as many cells.
pub(super) const ENCLOSURE_CELLS: usize = 256;

/// A flood backward from the goal.
pub(super) struct EnclosureCheck {
    reached: BTreeSet<CellId>,
    pending: Vec<CellId>,
    portals: Vec<Portal>,
    radius: f64,
}

impl EnclosureCheck {
    pub fn new(goal: CellId) -> Self {
        Self { reached: BTreeSet::from([goal]), pending: vec![goal], portals: Vec::new(), radius: 0.0 }
    }

    /// Visits one cell. If few cells have a way to the goal, and the start is not among them, the result is how far
    /// they reach from the goal.
    pub fn step(&mut self, view: &mut View, request: &Request) -> Poll<Option<f64>> {
        let Some(cell) = self.pending.pop() else { return Poll::Ready(Some(self.radius)) };
        if cell == request.start.cell || self.reached.len() > ENCLOSURE_CELLS {
            return Poll::Ready(None);
        }
        self.radius = self.radius.max(view.center(cell).distance(flat(request.goal)));
        let links = view.links_in(cell.tile).iter().filter(|link| link.to.cell == cell);
        let mut before = Vec::from_iter(links.map(|link| link.from.cell));
        view.portals(cell, &mut self.portals);
        before.extend(self.portals.iter().map(|portal| portal.to).filter(|&other| view.allows_step(other, cell)));
        view.read.work += work::LABEL * before.len() as u64;
        for other in before {
            if self.reached.insert(other) {
                self.pending.push(other);
            }
        }
        Poll::Pending
    }
}
