//! A* over the cells of a view.
//!
//! A cell is reached by a straight line from the last turn of the route, which may be many cells back. So a cost is
//! close to that of the straightened route, and not that of a zigzag through the cells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::task::Poll;

use glam::{DVec2, Vec3};

use super::enclosure::{ENCLOSURE_CELLS, EnclosureCheck};
use super::label::{Label, crossing_of};
use super::links::LinkStep;
use super::portals::Portal;
use super::view::{CellId, Spot, View};
use super::work;
use crate::mesh::{NONE, flat};

/// Routes keep this many meters from the ends of a portal, so that no turn lies exactly on the next portal.
const INSET: f64 = 0.01;

/// A point of a route, and how the route comes to it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub at: DVec2,
    /// The cell that the leg to this point runs through, or that its link ends in.
    pub cell: CellId,
    pub link: Option<LinkStep>,
}

pub(super) struct Route {
    /// The first is the start.
    pub steps: Vec<Step>,
    pub is_complete: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub start: Spot,
    pub goal: Vec3,
    /// `None` if there is no floor near the goal.
    pub goal_cell: Option<CellId>,
    /// Routes that cost more are not looked for.
    pub limit: f64,
    /// Whether a route to the closest reachable point is of use.
    pub accepts_partial: bool,
    /// Whether any route will do.
    pub is_greedy: bool,
}

/// The reached point that is closest to a goal.
#[derive(Clone, Copy)]
struct Closest {
    label: u32,
    at: DVec2,
    distance: f32,
    estimate: f64,
}

pub(super) struct Search {
    request: Request,
    labels: Vec<Label>,
    links: Vec<LinkStep>,
    /// The lowest cost so far to the center of each cell. It is negative for a cell that is closed.
    costs: Vec<f32>,
    open: BinaryHeap<Reverse<u64>>,
    /// The heuristic's cost per meter, and its most meters.
    least_rate: f64,
    from_teleport: f64,
    /// The entries of `open` that have closed a cell. Only the first `measured` are counted in `closest`, because a
    /// search that reaches its goal never needs that.
    closed: Vec<u64>,
    measured: usize,
    closest: Closest,
    enclosure_check: Option<EnclosureCheck>,
    /// How far the cells that have a way to the goal reach from it, if the start is not among them.
    enclosure: Option<f64>,
    portals: Vec<Portal>,
}

/// The label and the estimate in an entry of the open list.
fn unpack(entry: u64) -> (u32, f64) {
    (entry as u32, f64::from(f32::from_bits((entry >> 32) as u32)))
}

impl Search {
    pub fn new(view: &mut View, request: Request) -> Self {
        let query = view.query;
        let turn = flat(request.start.position);
        let goal = flat(request.goal);
        let mut search = Self {
            request,
            labels: Vec::new(),
            links: Vec::new(),
            costs: Vec::new(),
            open: BinaryHeap::new(),
            least_rate: if request.is_greedy { 3.0 } else { f64::from(query.min_cost) },
            from_teleport: if request.is_greedy { f64::INFINITY } else { query.distance_to_teleports(goal) },
            closed: Vec::new(),
            measured: 0,
            closest: Closest { label: 0, at: turn, distance: f32::INFINITY, estimate: 0.0 },
            enclosure_check: None,
            enclosure: None,
            portals: Vec::new(),
        };
        search.offer(view, Label { cell: request.start.cell, parent: NONE, link: NONE, turn, cost: 0.0, window: None });
        search
    }

    /// Goes on until the search has ended, or the view has done `work` in all.
    pub fn advance(&mut self, view: &mut View, work: u64) -> Poll<Option<Route>> {
        while view.read.work < work {
            let needs_closest = self.enclosure.is_some() || self.open.is_empty();
            if let Some(check) = &mut self.enclosure_check {
                if let Poll::Ready(enclosure) = check.step(view, &self.request) {
                    self.enclosure = enclosure;
                    self.enclosure_check = None;
                }
            } else if needs_closest && (!self.request.accepts_partial || self.closed.is_empty()) {
                return Poll::Ready(None);
            } else if needs_closest && self.measured < self.closed.len() {
                self.measure_next(view);
            } else if !self.is_past_enclosure(view)
                && let Some(Reverse(entry)) = self.open.pop()
            {
                if self.close(view, entry) {
                    return Poll::Ready(Some(self.route_to(entry as u32, flat(self.request.goal), true)));
                }
            } else {
                return Poll::Ready(Some(self.route_to(self.closest.label, self.closest.at, false)));
            }
        }
        Poll::Pending
    }

    /// A route to the closed cell that is nearest to the goal.
    pub fn route_so_far(&self, view: &View) -> Option<Route> {
        let center_of = |entry: u64| view.center(self.labels[unpack(entry).0 as usize].cell);
        let to_goal = |entry: u64| center_of(entry).distance_squared(flat(self.request.goal));
        let nearest = self.closed.iter().copied().min_by(|&a, &b| to_goal(a).total_cmp(&to_goal(b)))?;
        Some(self.route_to(unpack(nearest).0, center_of(nearest), false))
    }

    /// Closes the cell of an entry, and offers the ways out of it. Returns whether it is the goal's cell.
    #[inline]
    fn close(&mut self, view: &mut View, entry: u64) -> bool {
        let (index, _) = unpack(entry);
        let label = self.labels[index as usize];
        view.read.work += work::OPEN_LIST;
        let cost = self.cost_of(view, label.cell);
        if *cost < 0.0 {
            return false;
        }
        *cost = -1.0;
        if Some(label.cell) == self.request.goal_cell {
            return true;
        }
        self.closed.push(entry);
        if self.closed.len() == ENCLOSURE_CELLS {
            self.enclosure_check = self.request.goal_cell.map(EnclosureCheck::new);
        }
        let mut portals = std::mem::take(&mut self.portals);
        view.portals(label.cell, &mut portals);
        for portal in &portals {
            if *self.cost_of(view, portal.to) >= 0.0 && view.allows_step(label.cell, portal.to) {
                let beyond = self.through(view, &label, index, portal);
                self.offer(view, beyond);
            }
        }
        self.portals = portals;
        self.offer_links(view, &label, index);
        false
    }

    /// The rest of the level need not be searched once the route has come up to the enclosure.
    #[inline]
    fn is_past_enclosure(&self, view: &View) -> bool {
        let (Some(radius), Some(&last)) = (self.enclosure, self.closed.last()) else { return false };
        let reach = radius + f64::from(view.mesh.tile_width());
        self.closest.at.distance(flat(self.request.goal)) <= reach
            && unpack(last).1 > self.closest.estimate + 4.0 * reach
    }

    fn measure_next(&mut self, view: &mut View) {
        let (label, estimate) = unpack(self.closed[self.measured]);
        self.measured += 1;
        view.read.work += 1;
        let goal = self.request.goal;
        let widest_cell = 1.5 * f64::from(view.mesh.tile_width());
        let cell = self.labels[label as usize].cell;
        if view.center(cell).distance(flat(goal)) - widest_cell < f64::from(self.closest.distance) {
            view.read.work += work::POINT;
            let shape = view.shape(cell);
            let at = shape.clamp_into(cell.index, flat(goal));
            let distance = shape.with_height(cell.index, at).distance(goal);
            if distance < self.closest.distance {
                self.closest = Closest { label, at, distance, estimate };
            }
        }
    }

    #[inline]
    fn cost_of(&mut self, view: &View, cell: CellId) -> &mut f32 {
        let index = (view.read.tiles[cell.tile as usize].first_cell + cell.index) as usize;
        if index >= self.costs.len() {
            self.costs.resize(2 * view.read.cell_count as usize, f32::INFINITY);
        }
        &mut self.costs[index]
    }

    /// The point of a cell by which the ways into it are compared.
    #[inline]
    fn target_in(&self, view: &View, cell: CellId) -> DVec2 {
        if Some(cell) == self.request.goal_cell { flat(self.request.goal) } else { view.center(cell) }
    }

    #[inline]
    fn offer(&mut self, view: &mut View, label: Label) {
        view.read.work += work::LABEL;
        let target = self.target_in(view, label.cell);
        let rate = view.rate(label.cell);
        let cost = label.cost_to(target, rate);
        let estimate = cost + self.least_rate * target.distance(flat(self.request.goal)).min(self.from_teleport);
        // A route may only touch a cell, and not come near its center.
        let is_within_limit = estimate - 2.0 * rate * f64::from(view.mesh.tile_width()) < self.request.limit;
        let known = self.cost_of(view, label.cell);
        if (cost as f32) < *known && is_within_limit {
            *known = cost as f32;
            self.open.push(Reverse(u64::from((estimate as f32).to_bits()) << 32 | self.labels.len() as u64));
            self.labels.push(label);
        }
    }

    #[inline]
    fn through(&self, view: &mut View, label: &Label, index: u32, portal: &Portal) -> Label {
        let [right, left] = portal.ends;
        let inset = (left - right) * (INSET / left.distance(right)).min(0.25);
        let ends = [right + inset, left - inset];
        let rate = view.rate(label.cell);
        let next_rate = view.rate(portal.to);
        let target = self.target_in(view, portal.to);
        let beyond = Label { cell: portal.to, parent: index, link: NONE, ..*label };
        let turning_at = |turn: DVec2, window| Label { turn, cost: label.cost_to(turn, rate), window, ..beyond };
        if next_rate != rate {
            view.read.work += work::COST_BORDER;
            let straight = crossing_of(ends, label.turn, target);
            let nearest = [label.turn, target].map(|point| crossing_of(ends, point, point + (left - right).perp()));
            let entries = [straight, straight.midpoint(nearest[0]), straight.midpoint(nearest[1])];
            let labels = entries.into_iter().chain(nearest).chain(ends).map(|entry| turning_at(entry, None));
            let costed = labels.map(|label| (label.cost_to(target, next_rate), label));
            return costed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(beyond, |(_, label)| label);
        }
        let aim = crossing_of(ends, label.turn, target);
        if let Some(turn) = label.turn_toward(aim) {
            return turning_at(turn, Some(ends));
        }
        match label.visible_part(ends) {
            Some(window) => Label { window: Some(window), ..beyond },
            None => turning_at(aim, None),
        }
    }

    fn offer_links(&mut self, view: &mut View, label: &Label, parent: u32) {
        for index in 0..view.links_in(label.cell.tile).len() {
            let link = view.links_in(label.cell.tile)[index];
            if link.from.cell == label.cell {
                let cost = label.cost_to(flat(link.from.position), view.rate(label.cell)) + link.cost;
                let turn = flat(link.to.position);
                self.offer(
                    view,
                    Label { cell: link.to.cell, parent, link: self.links.len() as u32, turn, cost, window: None },
                );
                self.links.push(link);
            }
        }
    }

    fn route_to(&self, mut index: u32, mut at: DVec2, is_complete: bool) -> Route {
        let mut steps = Vec::new();
        while let Some(label) = self.labels.get(index as usize) {
            steps.push(Step { at, cell: label.cell, link: None });
            at = label.entry_toward(at);
            if let Some(&link) = self.links.get(label.link as usize) {
                steps.push(Step { at, cell: label.cell, link: Some(link) });
                at = flat(link.from.position);
            }
            index = label.parent;
        }
        steps.push(Step { at, cell: self.request.start.cell, link: None });
        steps.reverse();
        Route { steps, is_complete }
    }
}
