//! Clips triangles and segments to a cell. Positions are in cells from the cell's corner, and heights in meters.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// Cells are grown by this much for clipping, so that a face on the line between two cells is in both.
pub(super) const CELL_MARGIN: f64 = 0.01;

/// A triangle, clipped by up to four planes.
pub(super) struct ClippedTriangle {
    corners: [DVec3; 8],
    count: usize,
}

impl ClippedTriangle {
    #[inline]
    fn new([a, b, c]: [DVec3; 3]) -> Self {
        let mut corners = [DVec3::ZERO; 8];
        corners[..3].copy_from_slice(&[a, b, c]);
        Self { corners, count: 3 }
    }

    /// The part of a triangle that is within `margin` of the cell.
    #[inline]
    pub fn in_cell(triangle: [DVec3; 3], margin: f64) -> Self {
        let mut clipped = Self::new(triangle);
        clipped.keep(|at| at.x + margin);
        clipped.keep(|at| 1.0 + margin - at.x);
        clipped.keep(|at| at.z + margin);
        clipped.keep(|at| 1.0 + margin - at.z);
        clipped
    }

    /// The part of a triangle that is between two heights.
    pub fn between_heights(triangle: [DVec3; 3], low: f64, high: f64) -> Self {
        let mut clipped = Self::new(triangle);
        clipped.keep(|at| at.y - low);
        clipped.keep(|at| high - at.y);
        clipped
    }

    /// Keeps the part where a linear function is not negative.
    #[inline]
    fn keep(&mut self, depth: impl Fn(DVec3) -> f64) {
        let corners = &self.corners[..self.count];
        if corners.iter().all(|&at| depth(at) >= 0.0) {
            return;
        }
        let mut kept = Self { corners: [DVec3::ZERO; 8], count: 0 };
        let mut from = corners[corners.len() - 1];
        for &to in corners {
            let [start, end] = [depth(from), depth(to)];
            if (start < 0.0) != (end < 0.0) {
                kept.push(from + (to - from) * (start / (start - end)));
            }
            if end >= 0.0 {
                kept.push(to);
            }
            from = to;
        }
        *self = kept;
    }

    /// Rounding can make a sliver cross a plane more than twice. Its extra corners add nothing.
    #[inline]
    fn push(&mut self, corner: DVec3) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }

    /// The corners as seen from above.
    pub fn outline(&self) -> impl Iterator<Item = DVec2> + Clone + '_ {
        self.corners[..self.count].iter().map(|at| at.xz())
    }
}

/// A part of a segment, as fractions of its length.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub from: f64,
    pub to: f64,
}

impl Interval {
    pub const WHOLE: Self = Self { from: 0.0, to: 1.0 };

    /// The part of a segment that is in the cell, if any is.
    #[inline]
    pub fn in_cell(start: DVec2, end: DVec2) -> Option<Self> {
        if (start.max(end).cmplt(DVec2::splat(-CELL_MARGIN)) | start.min(end).cmpgt(DVec2::splat(1.0 + CELL_MARGIN)))
            .any()
        {
            return None;
        }
        // Without branches, which would be hard to predict. An axis that the segment does not move along gives
        // huge numbers.
        let per_length = (end - start + 1e-300).recip();
        let [low, high] = [(-CELL_MARGIN - start) * per_length, (1.0 + CELL_MARGIN - start) * per_length];
        let part = Self {
            from: low.min(high).max(DVec2::ZERO).max_element(),
            to: low.max(high).min(DVec2::ONE).min_element(),
        };
        if part.from < part.to { Some(part) } else { None }
    }

    /// Keeps the part where a linear function is not negative, given its values at the segment's ends.
    #[inline]
    pub fn keep(mut self, start: f64, end: f64) -> Option<Self> {
        match (start < 0.0, end < 0.0) {
            (true, true) => return None,
            (true, false) => self.from = self.from.max(start / (start - end)),
            (false, true) => self.to = self.to.min(start / (start - end)),
            (false, false) => {}
        }
        if self.from < self.to { Some(self) } else { None }
    }
}

/// Which sides of the cell a clipped point lies on, in the order of `SIDES`.
pub(super) fn sides_touched(at: DVec2) -> [bool; 4] {
    const MARGIN: f64 = CELL_MARGIN - 1e-6;
    [at.x > 1.0 + MARGIN, at.y > 1.0 + MARGIN, at.x < -MARGIN, at.y < -MARGIN]
}
