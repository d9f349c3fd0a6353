//! The cost of reaching any point of a cell, by one way through the portals before it.
//!
//! A wave keeps the point where its way last turned, and measures from there in a straight line. So it does not pay for
//! a zigzag between sample points, and few such points are enough.

use glam::DVec2;

/// A point, and the cost of getting there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Source {
    pub at: DVec2,
    pub cost: f64,
}

impl Source {
    /// Goes on in a straight line, at `rate` per meter.
    #[inline(always)]
    pub fn to(self, at: DVec2, rate: f64) -> Self {
        Self { at, cost: self.cost + rate * self.at.distance(at) }
    }
}

/// A longer chain loses the point that matters least.
const MAX_CHAIN: usize = 4;

/// What makes a cross product positive for a point that is beyond a bound on the right, or on the left.
const OUTWARD: [f64; 2] = [-1.0, 1.0];

/// Whether a way from `from` to `point` must turn at `bound`, which is on this side of it.
#[inline(always)]
fn is_hidden(side: usize, from: DVec2, bound: DVec2, point: DVec2) -> bool {
    OUTWARD[side] * (bound - from).perp_dot(point - from) > 0.0
}

/// One side of a funnel: the turns of the way from a source to one end of the last portal, and then that end.
#[derive(Clone, Copy, Default)]
struct Chain {
    points: [DVec2; MAX_CHAIN],
    len: usize,
}

impl Chain {
    #[inline(always)]
    fn points(&self) -> &[DVec2] {
        &self.points[..self.len]
    }

    #[inline(always)]
    fn skip(&mut self, count: usize) {
        self.points.copy_within(count.., 0);
        self.len -= count;
    }

    #[inline(always)]
    fn push(&mut self, side: usize, source: DVec2, end: DVec2) {
        while let Some((&last, earlier)) = self.points().split_last()
            && !is_hidden(side, earlier.last().copied().unwrap_or(source), last, end)
        {
            self.len -= 1;
        }
        if self.len == MAX_CHAIN {
            self.drop_slightest_turn(end);
        }
        if end != source {
            self.points[self.len] = end;
            self.len += 1;
        }
    }

    #[cold]
    fn drop_slightest_turn(&mut self, end: DVec2) {
        let detour = |&index: &usize| {
            let [before, turn] = [self.points[index - 1], self.points[index]];
            let after = self.points.get(index + 1).copied().unwrap_or(end);
            before.distance(turn) + turn.distance(after) - before.distance(after)
        };
        let slightest = (1..MAX_CHAIN).min_by(|a, b| detour(a).total_cmp(&detour(b))).unwrap_or(1);
        self.points.copy_within(slightest + 1.., slightest);
        self.len -= 1;
    }
}

#[derive(Clone, Copy)]
enum Spread {
    /// From the source, around the right and the left side of a funnel.
    Funnel([Chain; 2]),
    /// From the border of cheaper floor, which the source is on. A way can follow the border before it leaves it.
    Border { ends: [DVec2; 2], rate: f64, slope: f64 },
}

#[derive(Clone, Copy)]
pub(super) struct Wave {
    pub source: Source,
    /// The cost per meter in the cell.
    pub rate: f64,
    spread: Spread,
    /// Whether it has just come from floor that costs more.
    pub has_left_dearer_floor: bool,
}

impl Wave {
    /// A wave that spreads from a point in the cell.
    pub fn from_point(source: Source, rate: f64) -> Self {
        Self { source, rate, spread: Spread::Funnel(Default::default()), has_left_dearer_floor: false }
    }

    /// A wave that spreads from a point on a portal of this wave's cell, into a cell with another `rate`. `slope` is the
    /// [`critical_slope`] of the two rates.
    #[inline]
    pub fn refracted(&self, source: Source, portal: [DVec2; 2], rate: f64, slope: f64) -> Self {
        if rate < self.rate {
            return Self { has_left_dearer_floor: true, ..Self::from_point(source, rate) };
        }
        let spread = Spread::Border { ends: portal, rate: self.rate, slope };
        Self { source, rate, spread, has_left_dearer_floor: false }
    }

    /// Where the way to a point of the cell turns last.
    #[inline(always)]
    pub fn last_turn(&self, point: DVec2) -> Source {
        let mut turn = self.source;
        match &self.spread {
            &Spread::Border { ends, rate, slope } => turn.to(critical_point(ends, turn.at, point, slope), rate),
            Spread::Funnel(chains) => {
                let is_on_right = chains[0].len > 0 && is_hidden(0, turn.at, chains[0].points[0], point);
                let side = usize::from(!is_on_right);
                for &bound in chains[side].points() {
                    if !is_hidden(side, turn.at, bound, point) {
                        break;
                    }
                    turn = turn.to(bound, self.rate);
                }
                turn
            }
        }
    }

    /// The last turn that the ways to all points of a segment share. `None` if they may each leave a border elsewhere.
    #[inline(always)]
    pub fn last_shared_turn(&self, segment: [DVec2; 2]) -> Option<Source> {
        let Spread::Funnel(chains) = &self.spread else { return None };
        let mut turn = self.source;
        let is_on_right =
            chains[0].len > 0 && segment.iter().any(|&end| is_hidden(0, turn.at, chains[0].points[0], end));
        let side = usize::from(!is_on_right);
        for &bound in chains[side].points() {
            if !segment.iter().all(|&end| is_hidden(side, turn.at, bound, end)) {
                break;
            }
            turn = turn.to(bound, self.rate);
        }
        Some(turn)
    }

    #[inline(always)]
    pub fn cost_to(&self, point: DVec2) -> f64 {
        self.last_turn(point).to(point, self.rate).cost
    }

    /// The wave that goes on from one of this wave's last turns, through a portal to floor of the same cost.
    #[inline(always)]
    pub fn through(&self, turn: Source, portal: [DVec2; 2]) -> Self {
        let mut chains = match self.spread {
            Spread::Funnel(chains) => chains,
            Spread::Border { .. } => Default::default(),
        };
        for (side, chain) in chains.iter_mut().enumerate() {
            if turn.at != self.source.at {
                let points = chain.points();
                // On the other side, the chain now begins with the point that narrows the view the most.
                let is_passed = |pair: &&[DVec2]| !is_hidden(side, turn.at, pair[0], pair[1]);
                let own = points.iter().position(|&point| point == turn.at);
                let passed = own.map_or_else(|| points.windows(2).take_while(is_passed).count(), |index| index + 1);
                chain.skip(passed);
            }
            chain.push(side, turn.at, portal[side]);
        }
        Self { source: turn, rate: self.rate, spread: Spread::Funnel(chains), has_left_dearer_floor: false }
    }
}

/// For each meter that a way goes away from a border into the dearer side, how far it goes along the border at most.
#[inline]
pub(super) fn critical_slope(a: f64, b: f64) -> f64 {
    a.min(b) / (a * a - b * b).abs().sqrt()
}

/// The best way between `anchor`, which is on a border, and a point on the border's dearer side follows the border for
/// a while. This is where it leaves the border.
#[inline]
pub(super) fn critical_point(border: [DVec2; 2], anchor: DVec2, point: DVec2, slope: f64) -> DVec2 {
    let side = border[1] - border[0];
    let along = side.dot(point - anchor);
    let run = side.perp_dot(point - anchor).abs() * slope;
    if along.abs() <= run {
        return anchor;
    }
    let share = (side.dot(anchor - border[0]) + along - run.copysign(along)) / side.length_squared();
    border[0] + side * share.clamp(0.0, 1.0)
}
