//! Makes a route cheaper by straight shortcuts, and by moving the points at which it crosses into another cost.

use glam::DVec2;

use super::search::Step;
use super::view::View;
use super::work;

/// A change must save this many meters of plain floor.
const LEAST_SAVING: f64 = 0.01;
/// The most rounds of shortcuts and refraction. They end earlier when one saves less than this share of the cost.
const ROUNDS: u32 = 4;
const LEAST_GAIN: f64 = 1e-3;
/// A bend that cannot move to its best point tries half of the way, this many times.
const HALVINGS: u32 = 3;

/// How far the smoothing of a route has come.
pub(super) struct Smoother {
    round: u32,
    /// Shortcuts are tried over this many steps. `None` while bends are moved.
    span: Option<usize>,
    /// The step to go on from.
    next: usize,
    cost_before_round: f64,
    straight: Vec<Step>,
    onward: Vec<Step>,
}

impl Smoother {
    pub fn new(view: &View, steps: &[Step]) -> Self {
        let cost_before_round = view.cost_from(steps[0].at, steps);
        Self { round: 0, span: Some(2), next: 0, cost_before_round, straight: Vec::new(), onward: Vec::new() }
    }

    /// Goes on until the route is smooth, or the view has done `work` in all. Returns whether it is smooth.
    pub fn advance(&mut self, view: &mut View, steps: &mut Vec<Step>, work: u64) -> bool {
        while view.read.work < work {
            let has_more = self.next + 2 < steps.len();
            match self.span {
                Some(span) if has_more => {
                    view.take_shortcut(steps, self.next, (self.next + span).min(steps.len() - 1), &mut self.straight);
                    self.next += span / 2;
                }
                Some(span) => {
                    self.span = if span < steps.len() { Some(2 * span) } else { None };
                    self.next = 0;
                }
                None if has_more => self.next = self.refract_after(view, steps, self.next),
                None => {
                    let cost = view.cost_from(steps[0].at, steps);
                    self.round += 1;
                    if self.round == ROUNDS || cost >= (1.0 - LEAST_GAIN) * self.cost_before_round {
                        return true;
                    }
                    self.cost_before_round = cost;
                    self.span = Some(2);
                    self.next = 0;
                }
            }
        }
        false
    }

    /// Moves the first bend after a step along its border, if the cost changes there. The border may go on beyond the
    /// portal, so the route can come to other cells. Returns the index of the bend.
    fn refract_after(&mut self, view: &mut View, steps: &mut Vec<Step>, first: usize) -> usize {
        let bend = view.next_bend(steps, first);
        if bend + 1 == steps.len() || steps[bend].link.is_some() || steps[bend + 1].link.is_some() {
            return bend;
        }
        let last = view.next_bend(steps, bend);
        let cells = [steps[bend].cell, steps[bend + 1].cell];
        let rates = cells.map(|cell| view.rate(cell));
        if rates[0] == rates[1] {
            return bend;
        }
        let mut portals = Vec::new();
        view.portals(cells[0], &mut portals);
        let Some(portal) = portals.iter().find(|portal| portal.to == cells[1]) else { return bend };
        let [from, at, to] = [first, bend, last].map(|index| steps[index].at);
        let cost = rates[0] * from.distance(at) + rates[1] * at.distance(to);
        view.read.work += work::REFRACTION;
        let mut turn = best_crossing(at, (portal.ends[1] - portal.ends[0]).normalize_or_zero(), [from, to], rates);
        for _ in 0..=HALVINGS {
            if rates[0] * from.distance(turn) + rates[1] * turn.distance(to) >= cost - LEAST_SAVING {
                break;
            }
            if view.walk(steps[first + 1].cell, from, turn, &mut self.straight)
                && let Some(&Step { cell, .. }) = self.straight.last()
                && view.walk(cell, turn, to, &mut self.onward)
                && arrives(&self.onward, &steps[last..])
                && view.cost_from(from, &self.straight) + view.cost_from(turn, &self.onward) < cost - LEAST_SAVING
            {
                let moved = first + self.straight.len();
                let onward = self.onward.drain(..).skip_while(|step| step.at.distance(turn) < 1e-6 && step.at != to);
                steps.splice(first + 1..=last, self.straight.drain(..).chain(onward));
                return moved;
            }
            turn = turn.midpoint(at);
        }
        bend
    }
}

/// The point of a line at which the cheapest way between two points on its two sides crosses it.
fn best_crossing(through: DVec2, direction: DVec2, ends: [DVec2; 2], rates: [f64; 2]) -> DVec2 {
    let [mut behind, mut ahead] = ends.map(|end| through + direction * (end - through).dot(direction));
    let along = ahead - behind;
    for _ in 0..16 {
        let middle = behind.midpoint(ahead);
        let pull = |side: usize| rates[side] * (ends[side] - middle).normalize_or_zero().dot(along);
        if pull(0) + pull(1) > 0.0 {
            behind = middle;
        } else {
            ahead = middle;
        }
    }
    behind.midpoint(ahead)
}

/// Whether a walk ends where the rest of a route begins. It may have come to another story.
fn arrives(walked: &[Step], rest: &[Step]) -> bool {
    let mut cells = rest.iter().take(2).take_while(|step| step.link.is_none()).map(|step| step.cell);
    cells.any(|cell| walked.last().is_some_and(|end| end.cell == cell))
}

impl View<'_> {
    /// The first step after `first` at which the route turns, changes its cost, meets a link or ends.
    fn next_bend(&mut self, steps: &[Step], first: usize) -> usize {
        let from = steps[first].at;
        let is_bend = |&index: &usize| {
            let [step, next] = [steps[index], steps[index + 1]];
            step.link.is_some()
                || next.link.is_some()
                || self.rate(step.cell) != self.rate(next.cell)
                || (step.at - from).perp_dot(next.at - from).abs() > 1e-4 * from.distance(next.at)
        };
        let bend = (first + 1..steps.len() - 1).find(is_bend).unwrap_or(steps.len() - 1);
        self.read.work += (bend - first) as u64;
        bend
    }

    fn take_shortcut(&mut self, steps: &mut Vec<Step>, first: usize, last: usize, straight: &mut Vec<Step>) {
        let part = &steps[first..=last];
        self.read.work += 1 + part.len() as u64 / work::STEPS_MEASURED;
        let from = steps[first].at;
        let to = steps[last].at;
        let length: f64 = part.windows(2).map(|leg| leg[0].at.distance(leg[1].at)).sum();
        if length < from.distance(to) + LEAST_SAVING || part[1..].iter().any(|step| step.link.is_some()) {
            return;
        }
        if !self.walk(part[1].cell, from, to, straight) {
            return;
        }
        if arrives(straight, &steps[last..])
            && self.cost_from(from, straight) < self.cost_from(from, &part[1..]) - LEAST_SAVING
        {
            steps.splice(first + 1..=last, straight.drain(..));
        }
    }
}
