//! Chooses where a searcher goes next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use glam::Vec3;

use super::SearchFailure;
use super::floor::{Cell, CellIndex, Floor};
use super::looking::Eyes;

/// A claim covers the floor within this many meters of walking.
const CLAIM_RADIUS: f32 = 3.0;
/// Floor within this many meters of another searcher's claim is worth less, so that searchers split up.
const SPLIT_DISTANCE: f32 = 30.0;
/// What a visit costs apart from the walk, in meters.
const VISIT_COST: f32 = 6.0;
/// A place is worth the likelihood within up to this many cells of it, since one look from there wipes all that.
const BLUR_PASSES: u32 = 6;
/// The factor for a place that the searcher can wipe with a glance, and need not walk to.
const IN_VIEW_FACTOR: f32 = 0.1;
/// What a cell of the frontier is worth, in reached cells.
const FRONTIER_WORTH: f32 = 2.0;
/// No step counts as more meters than this, since a long one is probably a teleport.
const LONGEST_STEP: f32 = 10.0;

pub(crate) enum Choice {
    Place(Vec3),
    /// Others have claimed all that is left, or the map has yet to spread.
    Wait,
    Nothing(SearchFailure),
}

impl Floor {
    /// The likeliest place for its walk from `from`, among those within `radius` of the map's origin.
    pub fn choose(
        &self,
        from: Vec3,
        radius: f32,
        claims: &[Vec3],
        eyes: Option<&Eyes>,
        can_reach: impl Fn(Vec3) -> bool,
    ) -> Choice {
        let mut to_claim = vec![SPLIT_DISTANCE; self.cells.len()];
        self.walk(claims.iter().filter_map(|&claim| Some((self.cell_at(claim)?, 0.0))), |index, distance| {
            if distance >= SPLIT_DISTANCE {
                return ControlFlow::Break(());
            }
            to_claim[usize::from(index)] = distance;
            ControlFlow::Continue(())
        });

        // A searcher that is off the map, or behind a one-way link, measures from the origin, which leads to every cell.
        let own = self.cell_at(from).filter(|&index| self.cell(index).is_reached);
        let origin = self.cells.first().map(|cell| (0, if own.is_some() { 1e4 } else { cell.position.distance(from) }));
        let worths = self.worths();
        let most = worths.iter().copied().fold(0.0, f32::max);
        let mut best: Option<(f32, Vec3)> = None;
        let mut is_any_claimed = false;
        let mut is_any_unreachable = false;
        self.walk(own.map(|index| (index, 0.0)).into_iter().chain(origin), |index, walk| {
            let score_to_beat = best.map_or(0.0, |(score, _)| score);
            if most / (walk + VISIT_COST) <= score_to_beat {
                return ControlFlow::Break(());
            }
            let cell = self.cell(index);
            if cell.weight() == 0.0 || cell.distance > radius {
                return ControlFlow::Continue(());
            }
            let apart = to_claim[usize::from(index)] / SPLIT_DISTANCE;
            let mut score = worths[usize::from(index)] * apart * apart / (walk + VISIT_COST);
            if score > score_to_beat && eyes.is_some_and(|eyes| eyes.could_wipe(cell.position)) {
                score *= IN_VIEW_FACTOR;
            }
            if to_claim[usize::from(index)] < CLAIM_RADIUS {
                is_any_claimed = true;
            } else if score > score_to_beat {
                if can_reach(cell.position) {
                    best = Some((score, cell.position));
                } else {
                    is_any_unreachable = true;
                }
            }
            ControlFlow::Continue(())
        });

        match best {
            Some((_, place)) => Choice::Place(place),
            None if is_any_claimed || self.front().is_some_and(|distance| distance <= radius) => Choice::Wait,
            None if is_any_unreachable => Choice::Nothing(SearchFailure::Unreachable),
            None if self.cells.is_empty() => Choice::Nothing(SearchFailure::NoFloor),
            None if self.peak > 0.0 || self.front().is_some() => Choice::Nothing(SearchFailure::NothingInRadius),
            None => Choice::Nothing(SearchFailure::NothingLeft),
        }
    }

    /// The likelihood around each cell. The frontier stands for the floor beyond it, which is about to be reached.
    fn worths(&self) -> Vec<f32> {
        let own = |cell: &Cell| if cell.is_reached { cell.weight() } else { FRONTIER_WORTH * cell.way_weight };
        let mut worths = Vec::from_iter(self.cells.iter().map(own));
        for _ in 0..BLUR_PASSES {
            let around = |cell: &Cell| cell.next.iter().map(|&next| worths[usize::from(next)]).sum::<f32>();
            worths = self.cells.iter().zip(&worths).map(|(cell, own)| (own + around(cell)) / 9.0).collect();
        }
        worths
    }

    /// Visits the cells in the order of their walking distances from the starts, which have distances of their own.
    fn walk(
        &self,
        starts: impl Iterator<Item = (CellIndex, f32)>,
        mut visit: impl FnMut(CellIndex, f32) -> ControlFlow<()>,
    ) {
        let mut open = BinaryHeap::new();
        let mut distances = vec![f32::INFINITY; self.cells.len()];
        for (index, distance) in starts {
            if distance < distances[usize::from(index)] {
                distances[usize::from(index)] = distance;
                open.push(Reverse((distance.to_bits(), index)));
            }
        }
        while let Some(Reverse((bits, index))) = open.pop() {
            let distance = f32::from_bits(bits);
            if distance > distances[usize::from(index)] {
                continue;
            }
            if visit(index, distance).is_break() {
                return;
            }
            let cell = self.cell(index);
            for &next in &cell.next {
                let farther = distance + cell.position.distance(self.cell(next).position).min(LONGEST_STEP);
                if farther < distances[usize::from(next)] {
                    distances[usize::from(next)] = farther;
                    open.push(Reverse((farther.to_bits(), next)));
                }
            }
        }
    }
}
