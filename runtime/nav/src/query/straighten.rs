//! String pulling: turns a corridor into a path. The path bends at corners, and refracts like light where the area
//! cost changes.

use glam::DVec2;

use super::wavefront::Passage;
use super::{Location, Path, Query, flat};
use crate::mesh::PolygonId;

/// Each round moves every point on a cost border to its best position, until a round gains less than `LEAST_GAIN`.
const ROUNDS: usize = 6;
const LEAST_GAIN: f64 = 2e-3;
/// The most positions that are tried for one point in a round. The nearest turns can differ from one to the next.
const TRIES: usize = 8;

/// A point of the path.
#[derive(Clone, Copy)]
struct Bend {
    polygon: PolygonId,
    at: DVec2,
}

#[derive(Default)]
pub(super) struct Straightener {
    passages: Vec<Passage>,
    bends: Vec<Bend>,
    pub path: Path,
}

impl Straightener {
    /// Makes the path through a corridor, and returns its cost. `passages` are in order from the last to the first.
    pub fn run(&mut self, query: &Query, [start, end]: [Location; 2], passages: impl Iterator<Item = Passage>) -> f64 {
        self.passages.clear();
        self.passages.extend(passages);
        self.passages.reverse();
        self.path.clear();
        self.path.points.push(start);
        let mut from = start;
        let mut cost = 0.0;
        let mut first = 0;
        for index in 0..=self.passages.len() {
            let link = match self.passages.get(index) {
                Some(Passage::Portal(..)) => continue,
                Some(&Passage::LinkEdge(id)) => Some(query.mesh.link_edge(id)),
                None => None,
            };
            let to = link.map_or(end, |link| link.from);
            let portals = &mut self.passages[first..index];
            cost += query.straighten([&from, &to], portals, &mut self.bends, &mut self.path.points);
            self.path.points.push(to);
            if let Some(link) = link {
                self.path.push_link(link);
                cost += link.cost;
                from = link.to;
                first = index + 1;
            }
        }
        cost
    }
}

impl Query<'_> {
    /// The polygon that a passage leads into, and the point where it does.
    fn entry_point(&self, passage: Passage) -> (PolygonId, DVec2) {
        match passage {
            Passage::LinkEdge(link_edge) => {
                let end = self.mesh.link_edge(link_edge).to;
                (end.polygon, flat(end.position))
            }
            Passage::Portal(edge, part) => {
                let [from, to] = self.mesh.ends(edge);
                (self.mesh.polygon_of(edge), from.lerp(to, part))
            }
        }
    }

    /// Appends to `points` the corners between two locations, given the portals between them. Returns the cost of
    /// the path.
    fn straighten(
        &self,
        ends: [&Location; 2],
        portals: &mut [Passage],
        bends: &mut Vec<Bend>,
        points: &mut Vec<Location>,
    ) -> f64 {
        let [start, goal] = ends.map(|end| Bend { polygon: end.polygon, at: self.mesh.strictly_inside(end) });
        for _ in 0..ROUNDS {
            if self.refract([start.at, goal.at], portals, bends) < LEAST_GAIN {
                break;
            }
        }
        bends.clear();
        bends.push(start);
        let mut from = start.at;
        let mut first = 0;
        while let Some(border) = self.next_border(portals, first) {
            let [before, after] = self.sides_of(portals[border]);
            self.string_pull(from, before.at, &portals[first..border], bends);
            bends.push(Bend { polygon: after.polygon, at: self.entry_point(portals[border]).1 });
            from = after.at;
            first = border + 1;
        }
        self.string_pull(from, goal.at, &portals[first..], bends);
        bends.push(goal);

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
                bends.push(Bend { polygon: self.entry_point(portals[other_index]).0, at: other });
                apex = other;
                sides = [(other, other_index); 2];
                index = other_index;
                break;
            }
            index += 1;
        }
    }

    /// The index of the next portal at which the cost changes.
    fn next_border(&self, portals: &[Passage], first: usize) -> Option<usize> {
        (first..portals.len()).find(|&index| match portals[index] {
            Passage::Portal(edge, _) => {
                self.cost_in(self.mesh.edge(edge).zone_beyond) != self.cost_of(self.mesh.polygon_of(edge))
            }
            Passage::LinkEdge(_) => false,
        })
    }

    /// The point at which a portal is crossed, moved slightly into the polygon before it, and into the one after it.
    fn sides_of(&self, portal: Passage) -> [Bend; 2] {
        let (after, at) = self.entry_point(portal);
        let before = match portal {
            Passage::Portal(edge, _) => self.mesh.edge(edge).beyond().unwrap_or(after),
            Passage::LinkEdge(_) => after,
        };
        [before, after].map(|polygon| Bend { polygon, at: self.mesh.nudge_into(polygon, at) })
    }

    /// Moves the point on each cost border once. Returns by how much the path has become cheaper.
    fn refract(&self, [start, goal]: [DVec2; 2], portals: &mut [Passage], bends: &mut Vec<Bend>) -> f64 {
        let mut gain = 0.0;
        let mut from = start;
        let mut first = 0;
        let mut next = self.next_border(portals, 0);
        while let Some(border) = next {
            next = self.next_border(portals, border + 1);
            let to = next.map_or(goal, |next| self.sides_of(portals[next])[0].at);
            let last = next.unwrap_or(portals.len());
            gain += self.move_crossing([from, to], &mut portals[first..last], border - first, bends);
            from = self.sides_of(portals[border])[1].at;
            first = border + 1;
        }
        gain
    }

    /// Finds the best point on the only cost border between two points. Returns by how much it is cheaper.
    fn move_crossing(
        &self,
        [from, to]: [DVec2; 2],
        portals: &mut [Passage],
        border: usize,
        bends: &mut Vec<Bend>,
    ) -> f64 {
        let Passage::Portal(edge, mut part) = portals[border] else { return 0.0 };
        let ends = self.mesh.ends(edge);
        // The cost is convex along the border, so each try rules out one side of it.
        let mut low: f64 = -1e-9;
        let mut high = 1.0 + 1e-9;
        let mut first_cost = None;
        let mut least_cost = f64::INFINITY;
        for _ in 0..TRIES {
            let [before, after] = self.sides_of(Passage::Portal(edge, part));
            let rates = [before, after].map(|side| self.cost_of(side.polygon));
            let length_before = self.pulled_length(from, before.at, &portals[..border], bends);
            let turn_before = bends.last().map_or(from, |bend| bend.at);
            let length_after = self.pulled_length(after.at, to, &portals[border + 1..], bends);
            let turn_after = bends.first().map_or(to, |bend| bend.at);
            let cost = rates[0] * length_before + rates[1] * length_after;
            first_cost.get_or_insert(cost);
            if cost < least_cost {
                least_cost = cost;
                portals[border] = Passage::Portal(edge, part);
            }
            let best = best_crossing(ends, [turn_before, turn_after], rates);
            if (best - part).abs() < 1e-5 {
                break;
            }
            if best > part {
                low = part;
            } else {
                high = part;
            }
            part = if low < best && best < high { best } else { low.midpoint(high).clamp(0.0, 1.0) };
        }
        first_cost.map_or(0.0, |cost| cost - least_cost)
    }

    /// The length of the shortest way through the portals. `bends` gets its turns.
    fn pulled_length(&self, start: DVec2, goal: DVec2, portals: &[Passage], bends: &mut Vec<Bend>) -> f64 {
        bends.clear();
        self.string_pull(start, goal, portals, bends);
        let turns = bends.iter().map(|bend| bend.at);
        std::iter::once(start).chain(turns.clone()).zip(turns.chain([goal])).map(|(from, to)| from.distance(to)).sum()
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

/// The fraction along a border at which the cheapest way between two points on its two sides crosses it.
fn best_crossing([from, to]: [DVec2; 2], points: [DVec2; 2], rates: [f64; 2]) -> f64 {
    let pull =
        |part: f64, side: usize| rates[side] * (points[side] - from.lerp(to, part)).normalize_or_zero().dot(to - from);
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..20 {
        let middle = f64::midpoint(low, high);
        if pull(middle, 0) + pull(middle, 1) > 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
