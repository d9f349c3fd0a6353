//! The points within the agent's radius of a barrier, tested at the four corners or sides of a cell at once.

use glam::{U16Vec2, Vec4, Vec4Swizzles};

use super::fast_math::{round_lanes, small_integers};
use super::openings::{Openings, SIDE_LENGTH};
use super::segment::Segment;

/// A segment in `f32`, which is exact to a hundredth of a unit anywhere in a tile.
pub(super) struct Margin {
    start: [Vec4; 2],
    direction: [Vec4; 2],
    length: Vec4,
    radius: Vec4,
    /// How far a step through each side of a cell goes along the segment, and across it.
    steps: [Vec4; 2],
}

/// Four points, measured along a segment from its start, and across it.
#[derive(Clone, Copy)]
pub(super) struct Corners {
    along: Vec4,
    across: Vec4,
}

impl Margin {
    #[inline]
    pub fn new(segment: &Segment, radius: f32) -> Self {
        let [start, direction] = [segment.start.as_vec2(), segment.direction.as_vec2()];
        let along = Vec4::new(direction.x, direction.y, -direction.x, -direction.y);
        Self {
            start: [Vec4::splat(start.x), Vec4::splat(start.y)],
            direction: [Vec4::splat(direction.x), Vec4::splat(direction.y)],
            length: Vec4::splat(segment.length as f32),
            radius: Vec4::splat(radius),
            steps: [along, along.wxyz()],
        }
    }

    /// The corners of a cell, in the order of `SIDE_STARTS`.
    #[inline(always)]
    pub fn corners_of(&self, cell: U16Vec2) -> Corners {
        let x = Vec4::new(1.0, 1.0, 0.0, 0.0) + f32::from(cell.x) - self.start[0];
        let z = Vec4::new(0.0, 1.0, 1.0, 0.0) + f32::from(cell.y) - self.start[1];
        Corners {
            along: x * self.direction[0] + z * self.direction[1],
            across: z * self.direction[0] - x * self.direction[1],
        }
    }

    /// How far points are past the nearer end of the segment. It is negative before its start.
    #[inline(always)]
    fn beyond(&self, along: Vec4) -> Vec4 {
        along - along.max(Vec4::ZERO).min(self.length)
    }

    /// A bit for each corner that is inside the margin.
    #[inline(always)]
    pub fn contains(&self, Corners { along, across }: Corners) -> u32 {
        let beyond = self.beyond(along);
        (beyond * beyond + across * across).cmplt(self.radius * self.radius).bitmask()
    }

    /// A bit for each side of a cell that leads away from the segment.
    #[inline(always)]
    pub fn sides_away(&self, Corners { along, across }: Corners) -> u32 {
        let center = |corners: Vec4| (corners.xxxx() + corners.zzzz()) * 0.5;
        let away = self.beyond(center(along)) * self.steps[0] + center(across) * self.steps[1];
        let most = away.abs().max(away.yzwx().abs());
        away.cmpge(0.3 * most).bitmask()
    }

    /// What stays open on the sides that lead from a corner outside the margin to one inside it. `taken` has a bit for
    /// each corner inside.
    #[inline(always)]
    pub fn cut(&self, corners: Corners, taken: u32) -> Openings {
        // Cast a ray along each side, from the corner that is outside.
        let is_reversed = Vec4::from_array([1, 2, 4, 8].map(|bit| (taken & bit) as i32 as f32)).cmpgt(Vec4::ZERO);
        let from = |corners: Vec4| Vec4::select(is_reversed, corners.yzwx(), corners);
        let heading = |steps: Vec4| Vec4::select(is_reversed, steps.wxyz(), steps.yzwx());
        let [along, across] = [from(corners.along), from(corners.across)];
        let [forward, sideways] = [heading(self.steps[0]), heading(self.steps[1])];

        // First find where the ray is within the radius of the whole line. Beyond an end, only that end's circle counts.
        let to_line = (across.abs() - self.radius).max(Vec4::ZERO) / (sideways.abs() + 1e-20);
        let reached = along + forward * to_line;
        let to_end = Vec4::select(reached.cmplt(Vec4::ZERO), Vec4::ZERO, self.length) - along;
        let miss = forward * across + sideways * to_end;
        let half_chord = (self.radius * self.radius - miss * miss).max(Vec4::ZERO).map(f32::sqrt);
        let to_circle = forward * to_end - sideways * across - half_chord;
        let open = Vec4::select(reached.cmpge(Vec4::ZERO) & reached.cmple(self.length), to_line, to_circle);

        let side = f32::from(SIDE_LENGTH);
        let closed = side - round_lanes((open * side).max(Vec4::ZERO).min(Vec4::splat(side - 1.0)));
        let end_taken = taken >> 1 | taken << 3;
        Openings::trimmed(small_integers(closed).map(|units| units as u8), taken & !end_taken, end_taken & !taken)
    }
}
