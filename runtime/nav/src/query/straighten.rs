//! String pulling: turns a corridor into a path. The path bends at corners, and refracts like light where the area
//! cost changes.

use glam::DVec2;

use super::corridor::Passage;
use super::{Location, Query, flat};
use crate::mesh::PolygonId;

/// Each round moves the points on cost borders to their best positions, and then straightens the rest again.
const ROUNDS: usize = 4;

/// A point of the path.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    polygon: PolygonId,
    at: DVec2,
    /// The index in the corridor of the cost border that the path crosses here, if any.
    border: Option<usize>,
}

impl Query<'_> {
    /// Appends to `points` the corners between two locations, given the portals between them. Returns the cost of
    /// the path.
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
            let mut from = start;
            let mut first = 0;
            for (index, &portal) in portals.iter().enumerate() {
                let (polygon, at) = self.entry_point(portal);
                if self.cost_of(polygon) != self.cost_of(from.polygon) {
                    let before =
                        index.checked_sub(1).map_or(start.polygon, |before| self.entry_point(portals[before]).0);
                    self.string_pull(from.at, self.mesh.nudge_into(before, at), &portals[first..index], bends);
                    bends.push(Bend { polygon, at, border: Some(index) });
                    from = Bend { polygon, at: self.mesh.nudge_into(polygon, at), border: None };
                    first = index + 1;
                }
            }
            self.string_pull(from.at, goal.at, &portals[first..], bends);
            bends.push(goal);
            if first == 0 || round == ROUNDS {
                break;
            }
            self.refract(portals, bends);
        }

        // On open floor, a corridor can force the path around the corner of a tile. Remove such corners.
        let leg = |from: &Bend, to: &Bend| self.cost_of(from.polygon) * from.at.distance(to.at);
        let mut kept = *ends[0];
        let mut to_kept = 0.0;
        let mut to_turn = leg(&bends[0], &bends[1]);
        for pair in bends[1..].windows(2) {
            let [turn, next] = [pair[0], pair[1]].map(|bend| self.mesh.location(bend.polygon, bend.at));
            let onward = leg(&pair[0], &pair[1]);
            match self.straight_cost(&kept, &next) {
                Some(direct) if direct <= to_turn + onward + 1e-3 => to_turn = direct,
                _ => {
                    kept = turn;
                    to_kept += to_turn;
                    to_turn = onward;
                    points.push(turn);
                }
            }
        }
        to_kept + to_turn
    }

    /// The funnel algorithm.
    fn string_pull(&self, start: DVec2, goal: DVec2, portals: &[Passage], bends: &mut Vec<Bend>) {
        // The portal's left and right ends, in the direction of travel.
        let ends = |index: usize| match portals.get(index) {
            Some(&Passage::Portal(edge, _)) => self.mesh.ends(edge),
            _ => [goal; 2],
        };
        let (mut apex, mut sides, mut index) = (start, [(start, 0); 2], 0);
        while index <= portals.len() {
            for (side, inward) in [(0, -1.0), (1, 1.0)] {
                let point = ends(index)[side];
                let (own, _) = sides[side];
                let (other, other_index) = sides[1 - side];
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
                bends.push(Bend { polygon: self.entry_point(portals[other_index]).0, at: other, border: None });
                apex = other;
                sides = [(other, other_index); 2];
                index = other_index;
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
            let point = |part: f64| self.entry_point(Passage::Portal(edge, part)).1;
            let cost = |part: f64| {
                self.cost_of(before.polygon) * before.at.distance(point(part))
                    + self.cost_of(here.polygon) * after.at.distance(point(part))
            };
            let mut low = 0.0;
            let mut high = 1.0;
            for _ in 0..20 {
                let middle = f64::midpoint(low, high);
                if cost(middle) < cost(middle + 1e-7) {
                    high = middle;
                } else {
                    low = middle;
                }
            }
            portals[place] = Passage::Portal(edge, low);
            bends[index].at = point(low);
        }
    }

    /// The cost of the straight line between two locations, or `None` if it is blocked.
    pub(crate) fn straight_cost(&self, from: &Location, to: &Location) -> Option<f64> {
        let mut cost = 0.0;
        let walk = self
            .mesh
            .walk(from, flat(to.position), self.forbidden, |polygon, share| cost += self.cost_of(polygon) * share);
        if !self.mesh.ends_at(&walk, to) {
            return None;
        }
        Some(cost * flat(from.position).distance(flat(to.position)))
    }
}
