//! A* with area costs and links, over [waves](super::wave) that pass from cell to cell.
//!
//! Each portal has a few sample points, and a wave goes on only if it is the cheapest at one of them. The fine search
//! runs this over polygons, and the patch search over patches.

use std::ops::Range;

use glam::DVec2;

use super::estimate::{Approach, Estimate};
use super::open_list::OpenList;
use super::wave::{Source, Wave, critical_point, critical_slope};
use crate::mesh::{EdgeId, IdMap, LinkEdgeId, NONE};

/// The work of following one wave through its cell, and of trying it at one sample point.
const WAVE_WORK: u64 = 6;
const SAMPLE_WORK: u64 = 1;
/// This bit tells a link's key from a portal's.
const LINK: u64 = 1 << 31;
/// A portal's key has its number of parts, which is below 16, in the four bits before that.
const PARTS_SHIFT: u32 = 27;

/// One move from a cell to another.
#[derive(Clone, Copy)]
pub(super) enum Passage {
    /// The edge of the polygon that is entered, and the fraction along the edge at which the search crossed it.
    Portal(EdgeId, f64),
    LinkEdge(LinkEdgeId),
}

/// A way out of a cell on foot.
pub(super) struct Portal<Cell> {
    /// The right end and the left end.
    pub ends: [DVec2; 2],
    /// Its edge on this side and on the other.
    pub edge: EdgeId,
    pub twin: EdgeId,
    pub beyond: Cell,
    /// The cost per meter beyond it.
    pub rate: f64,
}

impl<Cell> Portal<Cell> {
    #[inline(always)]
    fn faces_away_from(&self, point: DVec2) -> bool {
        (self.ends[0] - point).perp_dot(self.ends[1] - point) < 0.0
    }
}

/// A way out of a cell by a link.
pub(super) struct Hop<Cell> {
    pub id: LinkEdgeId,
    pub from: DVec2,
    pub to: DVec2,
    pub cost: f64,
    pub beyond: Cell,
    pub rate: f64,
}

/// What a search runs on.
pub(super) trait Cells {
    type Cell: Copy + Ord;

    fn portals(&self, cell: Self::Cell) -> impl Iterator<Item = Portal<Self::Cell>>;
    fn hops(&self, cell: Self::Cell) -> impl Iterator<Item = Hop<Self::Cell>>;
    /// The cost of the rest of the way, from a point of a cell.
    fn estimate(&self, cell: Self::Cell, at: DVec2) -> f64;
    /// The least cost of a whole way that enters a cell by an approach.
    fn estimate_along(&self, cell: Self::Cell, approach: &Approach) -> f64;
}

/// How far apart sample points are, in meters, and into how many parts they divide a portal at most.
#[derive(Clone, Copy, Default)]
pub(super) struct Sampling {
    pub spacing: f64,
    pub max_parts: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Precision {
    pub portals: Sampling,
    /// For portals at which the cost changes.
    pub borders: Sampling,
    /// A wave must be cheaper by this much to replace another.
    pub gain: f64,
    /// The search goes on until its estimates are this many times the best cost.
    pub overrun: f64,
}

/// A point at which the search may end.
#[derive(Clone, Copy)]
pub(super) struct Target<Cell> {
    pub cell: Cell,
    pub at: DVec2,
    /// For the caller.
    pub number: usize,
}

pub(super) struct Node<Cell> {
    pub wave: Wave,
    pub cell: Cell,
    /// `None` where the search begins.
    passage: Option<Passage>,
    parent: u32,
    /// The sample points at which it was the cheapest.
    samples: Range<u32>,
}

#[derive(Clone, Copy)]
struct Sample {
    cost: f64,
    node: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub node: u32,
    /// The number of the target.
    pub target: usize,
}

#[derive(Default)]
pub(super) struct Wavefront<Cell> {
    open: OpenList,
    pub nodes: Vec<Node<Cell>>,
    /// The nodes that have been followed, in that order.
    pub closed: Vec<u32>,
    /// For each portal and link, one more than the index of its first sample.
    first_samples: IdMap<u64, u32>,
    samples: Vec<Sample>,
    /// Sorted by cell.
    targets: Vec<Target<Cell>>,
    precision: Precision,
    /// The cost of the best arrival, or the limit that the search was given.
    pub cost: f64,
    /// No estimate above this is followed.
    limit: f64,
    /// The search does not overrun a cost up to this.
    good_enough: f64,
    pub arrival: Option<Arrival>,
    pub work: u64,
}

impl<Cell: Copy + Ord> Wavefront<Cell> {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.closed.clear();
        self.arrival = None;
        self.work = 0;
    }

    /// Begins a search for a way that costs less than `limit`.
    pub fn begin(&mut self, targets: impl Iterator<Item = Target<Cell>>, precision: Precision, limit: f64) {
        self.clear();
        self.open.restart(precision.gain.max(1e-4) * 1e4);
        self.first_samples.clear();
        self.samples.clear();
        self.targets.clear();
        self.targets.extend(targets);
        self.targets.sort_unstable_by_key(|target| (target.cell, target.number));
        self.precision = precision;
        self.cost = limit;
        self.limit = limit;
        self.good_enough = 0.0;
    }

    /// For estimates that can be `overrun` times too high: makes the search go on that much further, unless it has a way
    /// that costs at most `good_enough`.
    pub fn doubt_estimates(&mut self, overrun: f64, good_enough: f64) {
        self.precision.overrun = overrun;
        self.limit = f64::INFINITY;
        self.good_enough = good_enough;
    }

    pub fn add_start(&mut self, cell: Cell, at: DVec2, rate: f64) {
        let wave = Wave::from_point(Source { at, cost: 0.0 }, rate);
        self.push(0.0, Node { wave, cell, passage: None, parent: NONE, samples: 0..0 });
    }

    /// When the search has ended, every wave with a lower estimate has been followed.
    pub fn horizon(&self) -> f64 {
        if self.cost <= self.good_enough { self.cost } else { self.limit.min(self.cost * self.precision.overrun) }
    }

    /// Goes on until the search has ended, or has done `work` in all. Returns whether it has ended.
    pub fn advance(&mut self, cells: &impl Cells<Cell = Cell>, work: u64) -> bool {
        while self.work < work {
            let Some(index) = self.open.pop_up_to(self.horizon()) else { return true };
            let samples = self.nodes[index as usize].samples.clone();
            if samples.is_empty() || samples.into_iter().any(|sample| self.samples[sample as usize].node == index) {
                self.expand(cells, index);
            }
        }
        false
    }

    /// The passages on the way to a node, from the last to the first.
    pub fn passages_to(&self, node: u32) -> impl Iterator<Item = Passage> {
        let nodes = std::iter::successors(self.nodes.get(node as usize), |node| self.nodes.get(node.parent as usize));
        nodes.filter_map(|node| node.passage)
    }

    #[inline(always)]
    fn push(&mut self, estimate: f64, node: Node<Cell>) {
        let index = self.nodes.len() as u32;
        for sample in node.samples.clone() {
            self.samples[sample as usize].node = index;
        }
        self.nodes.push(node);
        if estimate <= self.horizon() {
            self.open.push(estimate.max(0.0), index);
        }
    }

    #[inline(always)]
    fn first_sample(&mut self, key: u64, count: u32) -> u32 {
        let entry = self.first_samples.entry(key);
        if *entry == 0 {
            *entry = self.samples.len() as u32 + 1;
            self.samples.extend((0..count).map(|_| Sample { cost: f64::INFINITY, node: NONE }));
        }
        *entry - 1
    }

    /// Returns whether the cost is the lowest so far.
    #[inline(always)]
    fn offer(&mut self, sample: u32, cost: f64) -> bool {
        let best = &mut self.samples[sample as usize].cost;
        let is_lowest = cost + self.precision.gain < *best;
        if is_lowest {
            *best = cost;
        }
        is_lowest
    }

    fn expand(&mut self, cells: &impl Cells<Cell = Cell>, index: u32) {
        let Node { wave, cell, passage, .. } = self.nodes[index as usize];
        self.closed.push(index);
        self.work += WAVE_WORK;
        let first_target = self.targets.partition_point(|target| target.cell < cell);
        for target in self.targets[first_target..].iter().take_while(|target| target.cell == cell) {
            let cost = wave.cost_to(target.at);
            if cost < self.cost {
                self.cost = cost;
                self.arrival = Some(Arrival { node: index, target: target.number });
            }
        }
        // A way may follow the edge of cheaper floor, and then go back by the same portal.
        let way_back = match passage {
            Some(Passage::Portal(edge, _)) if !wave.has_left_dearer_floor => Some(edge),
            _ => None,
        };
        for portal in cells.portals(cell).filter(|portal| Some(portal.edge) != way_back) {
            if portal.rate == wave.rate {
                self.pass(cells, &wave, index, &portal);
                self.pass_to_targets(&wave, index, &portal);
            } else {
                self.refract(cells, &wave, index, &portal);
            }
        }
        for hop in cells.hops(cell) {
            self.work += 2 * SAMPLE_WORK;
            let source = Source { at: hop.to, cost: wave.cost_to(hop.from) + hop.cost };
            let sample = self.first_sample(u64::from(hop.id) | LINK, 1);
            if self.offer(sample, source.cost) {
                let node = Node {
                    wave: Wave::from_point(source, hop.rate),
                    cell: hop.beyond,
                    passage: Some(Passage::LinkEdge(hop.id)),
                    parent: index,
                    samples: sample..sample + 1,
                };
                self.push(source.cost + cells.estimate(hop.beyond, hop.to), node);
            }
        }
    }

    /// Takes a wave through a portal to floor of the same cost. Neighboring samples that it reaches from the same turn
    /// share a node.
    #[inline(always)]
    fn pass(&mut self, cells: &impl Cells<Cell = Cell>, wave: &Wave, parent: u32, portal: &Portal<Cell>) {
        // Both directions share the samples, so that a wave does not run back into floor that was reached more cheaply.
        let [from, to] = if portal.edge < portal.twin { portal.ends } else { [portal.ends[1], portal.ends[0]] };
        let Sampling { spacing, max_parts } = self.precision.portals;
        // An error of one meter costs more on dear floor.
        let parts = Sampling { spacing: spacing / wave.rate.max(1.0), max_parts }.parts(from, to);
        // Rounding can give the two sides of a gate different lengths.
        let key = u64::from(portal.edge.min(portal.twin)) | u64::from(parts) << PARTS_SHIFT;
        let first = self.first_sample(key, parts + 1);
        self.work += u64::from(parts) * SAMPLE_WORK;
        let step = (to - from) / f64::from(parts);
        let point = |sample: u32| if sample == parts { to } else { from + step * f64::from(sample) };
        let mut run: Option<(Source, u32)> = None;
        for sample in 0..parts + 2 {
            let mut turn = None;
            if sample <= parts {
                let last = wave.last_turn(point(sample));
                if self.offer(first + sample, last.to(point(sample), wave.rate).cost) {
                    turn = Some(last);
                }
            }
            if turn.map(|turn| turn.at) == run.map(|(turn, _)| turn.at) {
                continue;
            }
            if let Some((mut turn, start)) = run {
                let shares = [(f64::from(start) - 0.5).max(0.0), (f64::from(sample) - 0.5).min(parts.into())];
                let part = shares.map(|share| from + step * share);
                let onward = match (portal.faces_away_from(turn.at), sample - start) {
                    (false, _) if turn.at == wave.source.at => wave.through(turn, portal.ends),
                    (false, _) => {
                        // A narrow view can pass between two samples, so the wave reaches to the next ones.
                        let covered = [start.saturating_sub(1), sample.min(parts)].map(point);
                        let shared = wave.last_shared_turn(covered);
                        turn = shared.filter(|shared| !portal.faces_away_from(shared.at)).unwrap_or(turn);
                        wave.through(turn, portal.ends)
                    }
                    // The way touches an end of the portal, and turns around it.
                    (true, 1) => Wave::from_point(turn.to(point(start), wave.rate), wave.rate),
                    // A patch need not be convex, so a whole gate of one can be seen from behind.
                    (true, _) => Wave::from_point(turn, wave.rate),
                };
                let node = Node {
                    wave: onward,
                    cell: portal.beyond,
                    passage: Some(Passage::Portal(portal.twin, 0.5)),
                    parent,
                    samples: first + start..first + sample,
                };
                let approach = Approach::new(turn, wave.rate, part);
                let mut least = cells.estimate_along(portal.beyond, &approach);
                if wave.rate > 1.0 {
                    // On dear floor an estimate is right only close to its point, and the nearest point is often best.
                    let nearest = approach.nearest();
                    least = least.min(nearest.cost + cells.estimate(portal.beyond, nearest.at));
                }
                self.push(least, node);
            }
            run = turn.map(|turn| (turn, sample));
        }
    }

    /// On dear floor or near a cost border, the best wave for a target is often the best at no sample.
    fn pass_to_targets(&mut self, wave: &Wave, parent: u32, portal: &Portal<Cell>) {
        let mut index = self.targets.partition_point(|target| target.cell < portal.beyond);
        while let Some(&Target { at, .. }) = self.targets.get(index).filter(|target| target.cell == portal.beyond) {
            index += 1;
            let rest = Estimate { source: Source { at, cost: 0.0 }, rate: wave.rate };
            let turn = wave.last_turn(rest.crossing(wave.last_turn(at), wave.rate, portal.ends));
            if !portal.faces_away_from(turn.at) {
                let wave = wave.through(turn, portal.ends);
                let passage = Some(Passage::Portal(portal.twin, 0.5));
                self.push(wave.cost_to(at), Node { wave, cell: portal.beyond, passage, parent, samples: 0..0 });
            }
        }
    }

    /// Takes a wave through a portal at which the cost changes. Each sample is the source of a new wave.
    #[inline(never)]
    fn refract(&mut self, cells: &impl Cells<Cell = Cell>, wave: &Wave, parent: u32, portal: &Portal<Cell>) {
        let [right, left] = portal.ends;
        let parts = self.precision.borders.parts(right, left);
        let first = self.first_sample(portal.edge.into(), parts + 1);
        self.work += u64::from(parts + 1) * SAMPLE_WORK;
        let slope = critical_slope(wave.rate, portal.rate);
        for sample in 0..=parts {
            let at = right.lerp(left, f64::from(sample) / f64::from(parts));
            let turn = wave.last_turn(at);
            let mut source = turn.to(at, wave.rate);
            let mut crossing = at;
            if portal.rate < wave.rate {
                let sooner = critical_point(portal.ends, at, turn.at, slope);
                if sooner != at {
                    let along = Source { at: sooner, cost: wave.cost_to(sooner) }.to(at, portal.rate);
                    if along.cost < source.cost {
                        source = along;
                        crossing = sooner;
                    }
                }
            }
            if self.offer(first + sample, source.cost) {
                let node = Node {
                    wave: wave.refracted(source, portal.ends, portal.rate, slope),
                    cell: portal.beyond,
                    passage: Some(Passage::Portal(portal.twin, crossing.distance(left) / right.distance(left))),
                    parent,
                    samples: first + sample..first + sample + 1,
                };
                self.push(source.cost + cells.estimate(portal.beyond, at), node);
            }
        }
    }
}

impl Sampling {
    #[inline(always)]
    fn parts(self, from: DVec2, to: DVec2) -> u32 {
        if from.distance_squared(to) < self.spacing * self.spacing {
            return 1;
        }
        ((from.distance(to) / self.spacing) as u32 + 1).min(self.max_parts)
    }
}
