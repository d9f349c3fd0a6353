//! Lower bounds on the cost of the rest of a way, with area costs and teleports.

use glam::DVec2;

use super::shortcuts::CheapFloor;
use super::wave::{Source, critical_slope};
use super::{Location, Query, flat, nearest_on_segment};

/// With more ends and teleports than this, a search does without a bound. One of them is then usually near.
const MAX_SOURCES: usize = 64;

/// The cost of the rest of the way, near one point: straight to the source, and then the source's own cost.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub source: Source,
    pub rate: f64,
}

impl Estimate {
    #[inline(always)]
    pub fn from(&self, point: DVec2) -> f64 {
        self.source.to(point, self.rate).cost
    }

    /// The same estimate, `factor` times as high.
    #[inline(always)]
    pub fn times(self, factor: f64) -> Self {
        Self { source: Source { cost: factor * self.source.cost, ..self.source }, rate: factor * self.rate }
    }

    /// About where the cheapest way that comes from `turn` at `rate` crosses a segment.
    #[inline(always)]
    pub fn crossing(&self, turn: Source, rate: f64, [from, to]: [DVec2; 2]) -> DVec2 {
        let side = to - from;
        let [before, after] = [turn.at, self.source.at].map(|point| point - from);
        // With equal rates, this is where the straight or the reflected line crosses. A lower rate weighs less.
        let pull = side.perp_dot(before).abs() * self.rate;
        let hold = side.perp_dot(after).abs() * rate + 1e-12;
        let mut along = (side.dot(before) * hold + side.dot(after) * pull) / (hold + pull);
        if rate != self.rate {
            // That holds for steep angles only. On the dearer side, no way is flatter than the critical angle.
            let dearer = if rate > self.rate { before } else { after };
            let reach = side.perp_dot(dearer).abs() * critical_slope(rate, self.rate);
            along = along.max(side.dot(dearer) - reach).min(side.dot(dearer) + reach);
        }
        from + side * (along / side.length_squared()).clamp(0.0, 1.0)
    }
}

/// The ways that come straight from one turn, and cross a segment.
pub(super) struct Approach {
    turn: Source,
    rate: f64,
    segment: [DVec2; 2],
    pub middle: DVec2,
}

impl Approach {
    #[inline(always)]
    pub fn new(turn: Source, rate: f64, segment: [DVec2; 2]) -> Self {
        Self { turn, rate, segment, middle: segment[0].midpoint(segment[1]) }
    }

    /// The point of the segment that is cheapest to reach.
    #[inline(always)]
    pub fn nearest(&self) -> Source {
        self.turn.to(nearest_on_segment(self.segment[0], self.segment[1], self.turn.at), self.rate)
    }

    #[inline(always)]
    fn is_within(&self, distance: f64, point: DVec2) -> bool {
        nearest_on_segment(self.segment[0], self.segment[1], point).distance_squared(point) < distance * distance
    }

    /// About the least cost of a whole way that goes on by `rest`.
    #[inline(always)]
    fn cost_with(&self, rest: Estimate) -> f64 {
        let crossing = rest.crossing(self.turn, self.rate, self.segment);
        self.turn.to(crossing, self.rate).cost + rest.from(crossing)
    }

    /// The least of `least` and the costs with each of `rests`. `to_segment` is the cost of [`Self::nearest`].
    ///
    /// The estimate that is best at the middle is not enough: near an end, another goal or teleport can be much better.
    #[inline(always)]
    pub fn least_cost(&self, to_segment: f64, mut least: f64, rests: impl Iterator<Item = Estimate>) -> f64 {
        let radius = self.middle.distance(self.segment[0]);
        for rest in rests {
            if to_segment + rest.from(self.middle) - rest.rate * radius < least {
                least = least.min(self.cost_with(rest));
            }
        }
        least
    }
}

/// Which way a search runs along the path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// A bound that ignores walls: the straight line to an end, or to a teleport that leads nearer to one.
#[derive(Default)]
pub(super) struct StraightBound {
    /// Empty if there is no bound.
    sources: Vec<Source>,
    /// The teleports that lead no nearer.
    unused: Vec<Teleport>,
    rate: f64,
    /// The floor within this distance of the only end is not cheap.
    clearance: f64,
}

struct Teleport {
    entry: DVec2,
    exit: DVec2,
    cost: f64,
}

impl StraightBound {
    /// Makes it the bound of a search toward `ends`. Any other link than a teleport
    /// costs at least the distance that it covers.
    pub fn aim(&mut self, query: &Query, ends: &[Location], cheap: CheapFloor, direction: Direction) {
        self.sources.clear();
        self.unused.clear();
        self.rate = cheap.rate;
        self.clearance = cheap.clearances[usize::from(direction == Direction::Forward)];
        if ends.len() + query.teleport_count() > MAX_SOURCES {
            return;
        }
        self.sources.extend(ends.iter().map(|end| Source { at: flat(end.position), cost: 0.0 }));
        if query.teleport_count() == 0 {
            return;
        }
        for edge in query.mesh.teleport_edges().filter(|edge| query.allows_link(edge)) {
            let [from, to] = [edge.from, edge.to].map(|end| flat(end.position));
            let [entry, exit] = if direction == Direction::Forward { [from, to] } else { [to, from] };
            self.unused.push(Teleport { entry, exit, cost: edge.cost });
        }
        // Dijkstra's algorithm. A teleport is of use if it is cheaper than the straight line from its entry.
        loop {
            let entries = self.unused.iter().map(|teleport| self.through(teleport));
            let useful = entries.enumerate().filter(|(_, entry)| entry.cost < self.from(entry.at));
            let Some((index, source)) = useful.min_by(|a, b| a.1.cost.total_cmp(&b.1.cost)) else { break };
            self.unused.swap_remove(index);
            self.sources.push(source);
        }
    }

    /// Whether a way from a point that takes a teleport may cost less than `limit`. The bound must have one end.
    pub fn may_teleport(&self, point: DVec2, limit: f64) -> bool {
        let Some((_, useful)) = self.sources.split_first() else { return true };
        let mut entries = useful.iter().copied().chain(self.unused.iter().map(|teleport| self.through(teleport)));
        entries.any(|entry| entry.to(point, self.rate).cost < limit)
    }

    fn through(&self, teleport: &Teleport) -> Source {
        Source { at: teleport.entry, cost: teleport.cost + self.from(teleport.exit) }
    }

    /// The bound beyond the clearance. It is the least of these.
    #[inline(always)]
    fn estimates(&self) -> impl Iterator<Item = Estimate> {
        let surcharge = (1.0 - self.rate) * self.clearance;
        let estimate = move |source: &Source| Source { cost: source.cost + surcharge, ..*source };
        self.sources.iter().map(estimate).map(|source| Estimate { source, rate: self.rate })
    }

    #[inline(always)]
    pub fn from(&self, point: DVec2) -> f64 {
        match self.sources[..] {
            [] => 0.0,
            [end] if end.at.distance_squared(point) < self.clearance * self.clearance => end.to(point, 1.0).cost,
            _ => self.estimates().map(|estimate| estimate.from(point)).fold(f64::INFINITY, f64::min),
        }
    }

    /// The bound on the whole of the ways of an approach.
    #[inline(always)]
    pub fn along(&self, approach: &Approach) -> f64 {
        let mut estimates = self.estimates();
        let Some(first) = estimates.next() else { return approach.nearest().cost };
        let least = approach.cost_with(first);
        match self.sources[..] {
            [source] if self.clearance > 0.0 && approach.is_within(self.clearance, source.at) => {
                least.min(approach.cost_with(Estimate { source, rate: 1.0 }))
            }
            [_] => least,
            _ => approach.least_cost(approach.nearest().cost, least, estimates),
        }
    }
}

impl Query<'_> {
    pub(super) fn teleport_count(&self) -> usize {
        if self.allows_kind(crate::LinkKind::Teleport) { self.mesh.links.teleport_count() } else { 0 }
    }
}
