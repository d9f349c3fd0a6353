//! A* over the cells of a view.
//!
//! A cell is reached by a straight line from the last turn of the route, which may be many cells back. So a cost is
//! close to that of the straightened route, and not that of a zigzag through the cells. A cell can have several labels,
//! and [`Records`] decides which.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::task::Poll;

use glam::{DVec2, Vec3};

use super::enclosure::{ENCLOSURE_CELLS, EnclosureCheck};
use super::label::{Label, crossing_of};
use super::links::LinkStep;
use super::portals::Portal;
use super::records::Records;
use super::view::{CellId, Spot, View};
use super::work;
use crate::mesh::{NONE, flat};

/// Routes keep this many meters from the ends of a portal, so that no turn lies exactly on the next portal.
const INSET: f64 = 0.01;
/// A label must be cheaper than another by this share of the route's estimated cost. So a long search keeps few labels.
/// The tolerance is at least `LEAST_TOLERANCE` meters, and at most `WIDEST_TOLERANCE` tile widths.
const TOLERANCE: f64 = 0.004;
const LEAST_TOLERANCE: f64 = 5.0 * INSET;
const WIDEST_TOLERANCE: f64 = 0.35;
/// Smoothing can bring a route within its limit, if it costs no more than this many times the limit.
const LIMIT_MARGIN: f64 = 1.03;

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
    records: Records,
    /// The cheapest label of the goal's cell so far, and its cost at the goal.
    arrival: Option<(u32, f64)>,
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
            records: Records::default(),
            arrival: None,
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
        let estimate = search.least_rate * turn.distance(goal).min(search.from_teleport);
        search.set_tolerance(view, request.start.cell, estimate);
        search.offer(view, Label { cell: request.start.cell, parent: NONE, link: NONE, turn, cost: 0.0, window: None });
        search
    }

    /// Goes on until the search has ended, or the view has done `work` in all.
    pub fn advance(&mut self, view: &mut View, work: u64) -> Poll<Option<Route>> {
        while view.read.work < work {
            let needs_closest = self.enclosure.is_some() || self.open.is_empty();
            if let Some(label) = self.final_arrival() {
                return Poll::Ready(Some(self.route_to(label, flat(self.request.goal), true)));
            } else if let Some(check) = &mut self.enclosure_check {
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
                self.expand(view, entry);
            } else {
                return Poll::Ready(Some(self.partial_route(view)));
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

    /// The label that reaches the goal, once no open label can beat it.
    #[inline]
    fn final_arrival(&self) -> Option<u32> {
        let (label, cost) = self.arrival?;
        let least_open = self.open.peek().map_or(f64::INFINITY, |&Reverse(entry)| unpack(entry).1);
        if least_open + f64::from(self.records.tolerance) >= cost { Some(label) } else { None }
    }

    /// Offers the ways out of a label's cell, unless other labels have taken all its records.
    #[inline]
    fn expand(&mut self, view: &mut View, entry: u64) {
        let (index, estimate) = unpack(entry);
        let label = self.labels[index as usize];
        view.read.work += work::OPEN_LIST;
        if !self.records.holders(view, label.cell).any(|holder| holder == index) {
            return;
        }
        self.set_tolerance(view, label.cell, estimate);
        if self.records.close(view, label.cell) {
            self.closed.push(entry);
            if self.closed.len() == ENCLOSURE_CELLS {
                self.enclosure_check = self.request.goal_cell.map(EnclosureCheck::new);
            }
        }
        let mut portals = std::mem::take(&mut self.portals);
        view.portals(label.cell, &mut portals);
        let came_from = if label.window.is_some() { Some(self.labels[label.parent as usize].cell) } else { None };
        for portal in &portals {
            if Some(portal.to) != came_from
                && view.allows_step(label.cell, portal.to)
                && (Some(portal.to) == self.request.goal_cell || self.records.may_be_beaten(view, portal.to, &label))
            {
                self.offer_portal(view, &label, index, portal);
            }
        }
        self.portals = portals;
        self.offer_links(view, &label, index);
    }

    #[inline]
    fn set_tolerance(&mut self, view: &View, cell: CellId, estimate: f64) {
        // The way out of a forbidden area costs so much that it would hide every other difference.
        let ends = [self.request.start.position, self.request.goal];
        let scale = estimate.min(ends.into_iter().map(|end| flat(end).distance(view.center(cell))).sum());
        let tolerance = (TOLERANCE * scale).min(WIDEST_TOLERANCE * f64::from(view.mesh.tile_width()));
        self.records.tolerance = if self.request.is_greedy { f32::MAX } else { tolerance.max(LEAST_TOLERANCE) as f32 };
    }

    /// The route to the closest point, by the cheapest label of its cell.
    fn partial_route(&mut self, view: &mut View) -> Route {
        let Closest { label, at, .. } = self.closest;
        let cell = self.labels[label as usize].cell;
        let rate = view.rate(cell);
        let cost_by = |label: u32| self.labels[label as usize].cost_to(at, rate);
        let holders = self.records.holders(view, cell).filter(|&holder| holder != NONE);
        let cheapest = holders.fold(label, |best, other| if cost_by(other) < cost_by(best) { other } else { best });
        self.route_to(cheapest, at, false)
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

    /// Keeps a label if it is the cheapest way so far to a point of its cell, or to the goal.
    #[inline]
    fn offer(&mut self, view: &mut View, label: Label) {
        let rate = view.rate(label.cell);
        let goal = flat(self.request.goal);
        let index = self.labels.len() as u32;
        let mut is_best = self.records.enter(view, &label, index);
        if Some(label.cell) == self.request.goal_cell {
            let cost = label.cost_to(goal, rate);
            if self.arrival.is_none_or(|(_, least)| cost < least) && cost < LIMIT_MARGIN * self.request.limit {
                self.arrival = Some((index, cost));
                is_best = true;
            }
        }
        if is_best {
            view.read.work += work::LABEL;
            let estimate = label.estimate(rate, goal, self.least_rate, self.from_teleport);
            if estimate < LIMIT_MARGIN * self.request.limit {
                self.open.push(Reverse(u64::from((estimate as f32).to_bits()) << 32 | u64::from(index)));
            }
            self.labels.push(label);
        }
    }

    #[inline]
    fn offer_portal(&mut self, view: &mut View, label: &Label, index: u32, portal: &Portal) {
        let [right, left] = portal.ends;
        let inset = (left - right) * (INSET / left.distance(right)).min(0.25);
        let ends = [right + inset, left - inset];
        let rate = view.rate(label.cell);
        let beyond = Label { cell: portal.to, parent: index, link: NONE, ..*label };
        let turning_at = |turn: DVec2, window| Label { turn, cost: label.cost_to(turn, rate), window, ..beyond };
        if view.rate(portal.to) != rate {
            let is_last = Some(portal.to) == self.request.goal_cell;
            let target = if is_last { flat(self.request.goal) } else { view.center(portal.to) };
            let straight = crossing_of(ends, label.turn, target);
            let nearest = [label.turn, target].map(|point| crossing_of(ends, point, point + (left - right).perp()));
            let parts = self.records.parts_of(ends, rate.max(view.rate(portal.to))).max(2);
            let samples = (0..=parts).map(|part| ends[0].lerp(ends[1], f64::from(part) / f64::from(parts)));
            for entry in [straight].into_iter().chain(nearest).chain(samples) {
                self.offer(view, turning_at(entry, None));
            }
            return;
        }
        let (visible, is_hidden) = label.view_of(ends);
        if visible.is_some() {
            self.offer(view, Label { window: visible, ..beyond });
        }
        for (end, is_hidden) in label.window.into_iter().flatten().zip(is_hidden) {
            if is_hidden {
                self.offer(view, turning_at(end, Some(ends)));
            }
        }
    }

    fn offer_links(&mut self, view: &mut View, label: &Label, parent: u32) {
        for index in 0..view.links_in(label.cell.tile).len() {
            let link = view.links_in(label.cell.tile)[index];
            if link.from.cell == label.cell {
                let cost = label.cost_to(flat(link.from.position), view.rate(label.cell)) + link.cost;
                let turn = flat(link.to.position);
                let number = self.links.len() as u32;
                self.offer(view, Label { cell: link.to.cell, parent, link: number, turn, cost, window: None });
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
