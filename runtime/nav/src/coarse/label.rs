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

    #[inline]
    pub fn cost_to(&self, point: DVec2, rate: f64) -> f64 {
        let by = |end: DVec2| self.turn.distance(end) + end.distance(point);
        self.cost + rate * self.turn_toward(point).map_or_else(|| self.turn.distance(point), by)
    }

    /// Where the way to a point of the cell enters it.
    pub fn entry_toward(&self, point: DVec2) -> DVec2 {
        let Some(window) = self.window else { return self.turn };
        self.turn_toward(point).unwrap_or_else(|| crossing_of(window, self.turn, point))
    }

    /// The part of a portal that can be seen through the window.
    #[inline]
    pub fn visible_part(&self, mut ends: [DVec2; 2]) -> Option<[DVec2; 2]> {
        let Some([right, left]) = self.window else { return Some(ends) };
        for border in [right - self.turn, self.turn - left] {
            let [first, second] = ends.map(|end| border.perp_dot(end - self.turn));
            if first <= 0.0 && second <= 0.0 {
                return None;
            }
            if first < 0.0 || second < 0.0 {
                ends[usize::from(second < 0.0)] = ends[0].lerp(ends[1], first / (first - second));
            }
        }
        Some(ends)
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
