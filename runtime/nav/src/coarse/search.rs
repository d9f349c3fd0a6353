//! A* over the cells of a view.
//!
//! A cell is reached by a straight line from the last turn of the route, which may be many cells back. So a cost is
//! close to that of the straightened route, and not that of a zigzag through the cells.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec2, Vec3};

use super::label::{Label, crossing_of};
use super::links::LinkStep;
use super::portals::Portal;
use super::view::{CellId, Spot, View};
use crate::mesh::{NONE, flat};

/// Routes keep this many meters from the ends of a portal, so that no turn lies exactly on the next portal.
const INSET: f64 = 0.01;
/// After this many cells, a search checks whether the goal is in an enclosure of no more than as many cells.
const ENCLOSURE_CELLS: usize = 256;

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

struct Search<'a, 'v> {
    view: &'a mut View<'v>,
    request: Request,
    labels: Vec<Label>,
    links: Vec<LinkStep>,
    /// The lowest cost so far to the center of each cell. It is negative for a cell that is closed.
    costs: Vec<f32>,
    open: BinaryHeap<Reverse<u64>>,
    /// The heuristic's cost per meter, and its most meters.
    least_rate: f64,
    from_teleport: f64,
}

impl View<'_> {
    pub fn search(&mut self, request: Request) -> Option<Route> {
        let least_rate = if request.is_greedy { 3.0 } else { f64::from(self.query.min_cost) };
        let from_teleport =
            if request.is_greedy { f64::INFINITY } else { self.query.distance_to_teleports(flat(request.goal)) };
        let open = BinaryHeap::new();
        Search {
            view: self,
            request,
            labels: Vec::new(),
            links: Vec::new(),
            costs: Vec::new(),
            open,
            least_rate,
            from_teleport,
        }
        .run()
    }

    /// If few cells have a way to the goal, and the start is not among them: how far they reach from the goal.
    fn enclosure_around(&mut self, goal_cell: CellId, request: &Request) -> Option<f64> {
        let mut reached = BTreeSet::from([goal_cell]);
        let mut pending = vec![goal_cell];
        let mut portals = Vec::new();
        let mut radius = 0.0f64;
        while let Some(cell) = pending.pop() {
            if cell == request.start.cell || reached.len() > ENCLOSURE_CELLS {
                return None;
            }
            radius = radius.max(self.center(cell).distance(flat(request.goal)));
            let links = self.links_in(cell.tile).iter().filter(|link| link.to.cell == cell);
            let mut before = Vec::from_iter(links.map(|link| link.from.cell));
            self.portals(cell, &mut portals);
            before.extend(portals.iter().map(|portal| portal.to).filter(|&other| self.allows_step(other, cell)));
            for other in before {
                if reached.insert(other) {
                    pending.push(other);
                }
            }
        }
        Some(radius)
    }
}

impl Search<'_, '_> {
    fn run(mut self) -> Option<Route> {
        let Request { start, goal, goal_cell, .. } = self.request;
        let turn = flat(start.position);
        self.offer(Label { cell: start.cell, parent: NONE, link: NONE, turn, cost: 0.0, window: None });
        let tile_width = f64::from(self.view.mesh.tile_width());
        let mut closest = Closest { label: 0, at: turn, distance: f32::INFINITY, estimate: 0.0 };
        let mut enclosure = None;
        let mut closed = 0;
        let mut unmeasured = Vec::new();
        let mut portals = Vec::new();
        while let Some(Reverse(key)) = self.open.pop() {
            let index = key as u32;
            let estimate = f64::from(f32::from_bits((key >> 32) as u32));
            let label = self.labels[index as usize];
            let cost = self.cost_of(label.cell);
            if *cost < 0.0 {
                continue;
            }
            *cost = -1.0;
            if Some(label.cell) == goal_cell {
                return Some(self.route_to(index, flat(goal), true));
            }

            unmeasured.push((index, estimate));
            closed += 1;
            if closed == ENCLOSURE_CELLS {
                enclosure = goal_cell.and_then(|cell| self.view.enclosure_around(cell, &self.request));
            }
            // The rest of the level need not be searched once the route has come up to the enclosure.
            if let Some(radius) = enclosure {
                self.find_closest(&mut unmeasured, &mut closest);
                let is_beside = closest.at.distance(flat(goal)) <= radius + tile_width;
                if !self.request.accepts_partial
                    || (is_beside && estimate > closest.estimate + 4.0 * (radius + tile_width))
                {
                    break;
                }
            }

            self.view.portals(label.cell, &mut portals);
            for portal in &portals {
                if *self.cost_of(portal.to) >= 0.0 && self.view.allows_step(label.cell, portal.to) {
                    self.offer(self.through(&label, index, portal));
                }
            }
            self.offer_links(&label, index);
        }
        if !self.request.accepts_partial || closed == 0 {
            return None;
        }
        self.find_closest(&mut unmeasured, &mut closest);
        Some(self.route_to(closest.label, closest.at, false))
    }

    /// `closed` has labels with their estimates. A search that reaches its goal never needs to measure them.
    fn find_closest(&self, closed: &mut Vec<(u32, f64)>, closest: &mut Closest) {
        let goal = self.request.goal;
        let widest_cell = 1.5 * f64::from(self.view.mesh.tile_width());
        for (label, estimate) in closed.drain(..) {
            let cell = self.labels[label as usize].cell;
            if self.view.center(cell).distance(flat(goal)) - widest_cell < f64::from(closest.distance) {
                let shape = self.view.shape(cell);
                let at = shape.clamp_into(cell.index, flat(goal));
                let distance = shape.with_height(cell.index, at).distance(goal);
                if distance < closest.distance {
                    *closest = Closest { label, at, distance, estimate };
                }
            }
        }
    }

    #[inline]
    fn cost_of(&mut self, cell: CellId) -> &mut f32 {
        let index = (self.view.tiles[cell.tile as usize].first_cell + cell.index) as usize;
        if index >= self.costs.len() {
            self.costs.resize(2 * self.view.cell_count as usize, f32::INFINITY);
        }
        &mut self.costs[index]
    }

    /// The point of a cell by which the ways into it are compared.
    #[inline]
    fn target_in(&self, cell: CellId) -> DVec2 {
        if Some(cell) == self.request.goal_cell { flat(self.request.goal) } else { self.view.center(cell) }
    }

    #[inline]
    fn offer(&mut self, label: Label) {
        let target = self.target_in(label.cell);
        let rate = self.view.rate(label.cell);
        let cost = label.cost_to(target, rate);
        let estimate = cost + self.least_rate * target.distance(flat(self.request.goal)).min(self.from_teleport);
        // A route may only touch a cell, and not come near its center.
        let is_within_limit = estimate - 2.0 * rate * f64::from(self.view.mesh.tile_width()) < self.request.limit;
        let known = self.cost_of(label.cell);
        if (cost as f32) < *known && is_within_limit {
            *known = cost as f32;
            self.open.push(Reverse(u64::from((estimate as f32).to_bits()) << 32 | self.labels.len() as u64));
            self.labels.push(label);
        }
    }

    #[inline]
    fn through(&self, label: &Label, index: u32, portal: &Portal) -> Label {
        let [right, left] = portal.ends;
        let inset = (left - right) * (INSET / left.distance(right)).min(0.25);
        let ends = [right + inset, left - inset];
        let rate = self.view.rate(label.cell);
        let next_rate = self.view.rate(portal.to);
        let target = self.target_in(portal.to);
        let beyond = Label { cell: portal.to, parent: index, link: NONE, ..*label };
        let turning_at = |turn: DVec2, window| Label { turn, cost: label.cost_to(turn, rate), window, ..beyond };
        if next_rate != rate {
            let straight = crossing_of(ends, label.turn, target);
            let nearest = [label.turn, target].map(|point| crossing_of(ends, point, point + (left - right).perp()));
            let entries = [straight, straight.midpoint(nearest[0]), straight.midpoint(nearest[1])];
            let labels = entries.into_iter().chain(nearest).chain(ends).map(|entry| turning_at(entry, None));
            let best = labels.min_by(|a, b| a.cost_to(target, next_rate).total_cmp(&b.cost_to(target, next_rate)));
            return best.unwrap_or(beyond);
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

    fn offer_links(&mut self, label: &Label, parent: u32) {
        for index in 0..self.view.links_in(label.cell.tile).len() {
            let link = self.view.links_in(label.cell.tile)[index];
            if link.from.cell == label.cell {
                let cost = label.cost_to(flat(link.from.position), self.view.rate(label.cell)) + link.cost;
                let turn = flat(link.to.position);
                self.offer(Label {
                    cell: link.to.cell,
                    parent,
                    link: self.links.len() as u32,
                    turn,
                    cost,
                    window: None,
                });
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
