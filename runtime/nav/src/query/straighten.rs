//! Pulls a corridor taut. The path bends at corners and, like light, where the cost of the floor changes.

use glam::DVec2;

use super::corridor::Passage;
use super::{Location, Query, flat};

/// Each round moves the crossings of borders to their best places, and pulls the rest taut again.
const ROUNDS: usize = 4;

/// A point of the path.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    polygon: u32,
    at: DVec2,
    /// The place in the corridor of the border that it crosses, if it does.
    border: Option<usize>,
}

impl Query<'_> {
    /// Adds to `points` the turns between two locations, given the portals between them. Returns the cost of the way.
    pub(super) fn straighten(
        &self,
        ends: [&Location; 2],
        portals: &mut [Passage],
        bends: &mut Vec<Bend>,
        points: &mut Vec<Location>,
    ) -> f64 {
        let [start, goal] =
            ends.map(|end| Bend { polygon: end.polygon, at: self.mesh.strictly_inside(end), border: None });
        for round in 0..=ROUNDS {
            bends.clear();
            bends.push(start);
            let (mut from, mut first) = (start, 0);
            for (index, &portal) in portals.iter().enumerate() {
                let (polygon, at) = self.after(portal);
                if self.cost_of(polygon) != self.cost_of(from.polygon) {
                    let before = index.checked_sub(1).map_or(start.polygon, |before| self.after(portals[before]).0);
                    self.pull_taut(from.at, self.mesh.nudge_into(before, at), &portals[first..index], bends);
                    bends.push(Bend { polygon, at, border: Some(index) });
                    (from, first) = (Bend { polygon, at: self.mesh.nudge_into(polygon, at), border: None }, index + 1);
                }
            }
            self.pull_taut(from.at, goal.at, &portals[first..], bends);
            bends.push(goal);
            if first == 0 || round == ROUNDS {
                break;
            }
            self.refract(portals, bends);
        }

        // A corridor over open floor can hold the path to the corner of a tile.
        let leg = |from: &Bend, to: &Bend| self.cost_of(from.polygon) * from.at.distance(to.at);
        let (mut kept, mut to_kept, mut to_turn) = (*ends[0], 0.0, leg(&bends[0], &bends[1]));
        for pair in bends[1..].windows(2) {
            let [turn, next] = [pair[0], pair[1]].map(|bend| self.mesh.location(bend.polygon, bend.at));
            let onward = leg(&pair[0], &pair[1]);
            match self.straight_cost(&kept, &next).filter(|&direct| direct <= to_turn + onward + 1e-3) {
                Some(direct) => to_turn = direct,
                None => {
                    (kept, to_kept, to_turn) = (turn, to_kept + to_turn, onward);
                    points.push(turn);
                }
            }
        }
        to_kept + to_turn
    }

    /// The funnel algorithm.
    fn pull_taut(&self, start: DVec2, goal: DVec2, portals: &[Passage], bends: &mut Vec<Bend>) {
        // Left and then right, for one who goes through.
        let ends = |index: usize| match portals.get(index) {
            Some(&Passage::Portal(edge, _)) => [edge, self.mesh.edge(edge).next].map(|edge| self.mesh.edge(edge).at),
            _ => [goal; 2],
        };
        let (mut apex, mut sides, mut index) = (start, [(start, 0); 2], 0);
        while index <= portals.len() {
            for (side, inward) in [(0, -1.0), (1, 1.0)] {
                let (point, (own, _), (other, other_index)) = (ends(index)[side], sides[side], sides[1 - side]);
                if inward * (own - apex).perp_dot(point - apex) < 0.0 {
                    continue;
                }
                if own == apex
                    || other == apex
                    || other == goal
                    || inward * (other - apex).perp_dot(point - apex) <= 0.0
                {
                    sides[side] = (point, index);
                    continue;
                }
                bends.push(Bend { polygon: self.after(portals[other_index]).0, at: other, border: None });
                (apex, sides, index) = (other, [(other, other_index); 2], other_index);
                break;
            }
            index += 1;
        }
    }

    fn refract(&self, portals: &mut [Passage], bends: &mut [Bend]) {
        for index in 1..bends.len() - 1 {
            let Some((place, Passage::Portal(edge, _))) = bends[index].border.map(|place| (place, portals[place]))
            else {
                continue;
            };
            let [before, here, after] = [index - 1, index, index + 1].map(|index| bends[index]);
            let point = |part: f64| self.after(Passage::Portal(edge, part)).1;
            let cost = |part: f64| {
                self.cost_of(before.polygon) * before.at.distance(point(part))
                    + self.cost_of(here.polygon) * after.at.distance(point(part))
            };
            let (mut low, mut high) = (0.0, 1.0);
            for _ in 0..20 {
                let middle = f64::midpoint(low, high);
                *(if cost(middle) < cost(middle + 1e-7) { &mut high } else { &mut low }) = middle;
            }
            (portals[place], bends[index].at) = (Passage::Portal(edge, low), point(low));
        }
    }

    /// What the straight walk between two locations costs, if there is one.
    pub(crate) fn straight_cost(&self, from: &Location, to: &Location) -> Option<f64> {
        let mut cost = 0.0;
        let walk = self
            .mesh
            .walk(from, flat(to.position), self.forbidden, |polygon, share| cost += self.cost_of(polygon) * share);
        self.mesh.ends_at(&walk, to).then(|| cost * flat(from.position).distance(flat(to.position)))
    }
}
