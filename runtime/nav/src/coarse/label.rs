//! How a search has reached a cell: by a straight line from its last turn, through a part of a portal.

use glam::DVec2;

use super::view::CellId;
use crate::query::nearest_on_segment;

/// A way into a cell.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub cell: CellId,
    pub parent: u32,
    /// An index into the search's links, or [`NONE`](crate::mesh::NONE) for a way on foot.
    pub link: u32,
    /// The last turn, and the cost up to it.
    pub turn: DVec2,
    pub cost: f64,
    /// The right and the left end of the part of the portal that can be seen from the turn. `None` if the turn is the
    /// point at which the cell is entered.
    pub window: Option<[DVec2; 2]>,
}

impl Label {
    /// The end of the window that the way to a point of the cell turns around, if the point is hidden.
    #[inline]
    pub fn turn_toward(&self, point: DVec2) -> Option<DVec2> {
        let [right, left] = self.window?;
        let line = point - self.turn;
        if (right - self.turn).perp_dot(line) >= 0.0 && line.perp_dot(left - self.turn) >= 0.0 {
            return None;
        }
        let length_by = |end: DVec2| self.turn.distance(end) + end.distance(point);
        Some(if length_by(right) <= length_by(left) { right } else { left })
    }

    /// The meters from the turn to a point of the cell.
    #[inline]
    fn length_to(&self, point: DVec2) -> f64 {
        let Some([right, left]) = self.window else { return self.turn.distance(point) };
        let line = point - self.turn;
        let by = |end: DVec2| self.turn.distance(end) + end.distance(point);
        match [(right - self.turn).perp_dot(line) >= 0.0, line.perp_dot(left - self.turn) >= 0.0] {
            [true, true] => line.length(),
            _ => by(right).min(by(left)),
        }
    }

    #[inline]
    pub fn cost_to(&self, point: DVec2, rate: f64) -> f64 {
        self.cost + rate * self.length_to(point)
    }

    /// Whether even a straight line to a point costs at least `cost`. This needs no square root.
    #[inline]
    pub fn cannot_beat(&self, cost: f64, point: DVec2, rate: f64) -> bool {
        let spare = cost - self.cost;
        spare <= 0.0 || rate * rate * self.turn.distance_squared(point) >= spare * spare
    }

    /// Where the way to a point of the cell enters it.
    pub fn entry_toward(&self, point: DVec2) -> DVec2 {
        let Some(window) = self.window else { return self.turn };
        self.turn_toward(point).unwrap_or_else(|| crossing_of(window, self.turn, point))
    }

    /// A lower bound on the cost of a route that goes on to `goal` at no less than `least_rate`, or that comes to a
    /// teleport whose far end is `from_teleport` meters from the goal.
    #[inline]
    pub fn estimate(&self, rate: f64, goal: DVec2, least_rate: f64, from_teleport: f64) -> f64 {
        let Some([right, left]) = self.window else {
            return self.cost + least_rate * self.turn.distance(goal).min(from_teleport);
        };
        // A way to a goal behind the window is as long as one to the goal's mirror image.
        let outward = (right - left).perp();
        let behind = (goal - left).dot(outward).min(0.0) / outward.length_squared().max(f64::MIN_POSITIVE);
        let length = self.length_to(goal - 2.0 * behind * outward);
        let to_window = nearest_on_segment(right, left + f64::EPSILON, self.turn).distance(self.turn);
        self.cost + (rate - least_rate) * to_window + least_rate * length.min(to_window + from_teleport)
    }

    /// The part of a portal that can be seen through the window, and whether a part is hidden on the right and on the left.
    #[inline]
    pub fn view_of(&self, mut ends: [DVec2; 2]) -> (Option<[DVec2; 2]>, [bool; 2]) {
        let mut is_hidden = [false; 2];
        let Some([right, left]) = self.window else { return (Some(ends), is_hidden) };
        for (side, border) in [right - self.turn, self.turn - left].into_iter().enumerate() {
            let [first, second] = ends.map(|end| border.perp_dot(end - self.turn));
            if first <= 0.0 && second <= 0.0 {
                is_hidden[side] = true;
                return (None, is_hidden);
            }
            if first < 0.0 || second < 0.0 {
                is_hidden[side] = true;
                ends[usize::from(second < 0.0)] = ends[0].lerp(ends[1], first / (first - second));
            }
        }
        (Some(ends), is_hidden)
    }
}

/// The point of a segment that is nearest to the line through two points.
pub(super) fn crossing_of([a, b]: [DVec2; 2], from: DVec2, to: DVec2) -> DVec2 {
    let [first, second] = [a, b].map(|end| (to - from).perp_dot(end - from));
    if first == second {
        nearest_on_segment(a, b + f64::EPSILON, to)
    } else {
        a.lerp(b, (first / (first - second)).clamp(0.0, 1.0))
    }
}
