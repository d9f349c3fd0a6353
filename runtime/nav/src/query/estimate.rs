//! Lower bounds on the cost of the rest of a way, with area costs and teleports.

use glam::DVec2;

use super::shortcuts::CheapFloor;
use super::wave::Source;
use super::{Location, Query, flat};

/// With more ends and teleports than this, a search does without a bound. One of them is then usually near.
const MAX_SOURCES: usize = 64;

/// The cost of the rest of the way, near one point: straight to the source, and then the source's own cost.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub source: Source,
    pub rate: f64,
}

impl Estimate {
    pub fn constant(cost: f64) -> Self {
        Self { source: Source { at: DVec2::ZERO, cost }, rate: 0.0 }
    }

    #[inline(always)]
    pub fn from(&self, point: DVec2) -> f64 {
        self.source.to(point, self.rate).cost
    }

    /// About the least cost of a whole way that comes from `turn` at `rate`, and crosses a segment.
    #[inline(always)]
    pub fn through(&self, turn: Source, rate: f64, segment: [DVec2; 2]) -> f64 {
        let crossing = self.crossing(turn, rate, segment);
        turn.to(crossing, rate).cost + self.from(crossing)
    }

    /// About where that way crosses the segment.
    #[inline(always)]
    pub fn crossing(&self, turn: Source, rate: f64, [from, to]: [DVec2; 2]) -> DVec2 {
        let side = to - from;
        let [before, after] = [turn.at, self.source.at].map(|point| point - from);
        // With equal rates, this is where the straight or the reflected line crosses. A lower rate weighs less.
        let pull = side.perp_dot(before).abs() * self.rate;
        let hold = side.perp_dot(after).abs() * rate + 1e-12;
        let share = (side.dot(before) * hold + side.dot(after) * pull) / ((hold + pull) * side.length_squared());
        from + side * share.clamp(0.0, 1.0)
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

    #[inline(always)]
    pub fn near(&self, point: DVec2) -> Estimate {
        let estimate = |&source: &Source| Estimate { source, rate: self.rate };
        match &self.sources[..] {
            &[source] if source.at.distance_squared(point) < self.clearance * self.clearance => {
                Estimate { source, rate: 1.0 }
            }
            [only] => estimate(&Source { cost: (1.0 - self.rate) * self.clearance, ..*only }),
            sources => {
                let costs = sources.iter().map(estimate).map(|estimate| (estimate.from(point), estimate));
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Estimate::constant(0.0), |(_, estimate)| estimate)
            }
        }
    }

    #[inline(always)]
    pub fn from(&self, point: DVec2) -> f64 {
        self.near(point).from(point)
    }
}

impl Query<'_> {
    pub(super) fn teleport_count(&self) -> usize {
        if self.allows_kind(crate::LinkKind::Teleport) { self.mesh.links.teleport_count() } else { 0 }
    }
}
