//! Cuts a triangle by the lines of the grid, into four rows or four strips at a time.

use glam::{Vec4, Vec4Swizzles};

/// Four ranges, each from `low` to `high`.
#[derive(Clone, Copy)]
pub(super) struct Extents {
    pub low: Vec4,
    pub high: Vec4,
}

impl Extents {
    pub const EMPTY: Self = Self { low: Vec4::INFINITY, high: Vec4::NEG_INFINITY };

    #[inline(always)]
    pub fn between(a: Vec4, b: Vec4) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    #[inline(always)]
    pub fn splat(low: f32, high: f32) -> Self {
        Self { low: Vec4::splat(low), high: Vec4::splat(high) }
    }

    /// One of the ranges, four times.
    #[inline(always)]
    pub fn repeat(&self, lane: usize) -> Self {
        Self::splat(self.low.as_ref()[lane], self.high.as_ref()[lane])
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Empties the ranges of the columns whose `x` is not within `across`.
    #[inline(always)]
    pub fn only(self, x: Vec4, across: Self) -> Self {
        let is_inside = x.cmpge(across.low) & x.cmple(across.high);
        let kept = |heights: Vec4, empty: Vec4| Vec4::select(is_inside, heights, empty);
        Self { low: kept(self.low, Self::EMPTY.low), high: kept(self.high, Self::EMPTY.high) }
    }

    /// A bit for each range that overlaps that of `other`. An empty range never overlaps a finite one.
    #[inline(always)]
    pub fn overlaps(&self, other: Self) -> u32 {
        (self.high.cmpge(other.low) & self.low.cmple(other.high)).bitmask()
    }
}

/// A triangle that is in several cells along one axis, with its corners sorted along it. It is two paths from its first corner to its last: straight,
/// and by the corner between them.
pub(super) struct Profile<const AXIS: usize> {
    corners: [Vec4; 3],
    /// How x, y and z change along the axis: on the straight path, and before and after the middle corner.
    slopes: [Vec4; 3],
}

/// Four bands across a triangle.
pub(super) struct Bands {
    /// Where the triangle enters and leaves each band, past its first corner.
    past_first: [Vec4; 2],
    /// The same, past its middle corner.
    past_middle: [Vec4; 2],
}

/// One coordinate of a vector, four times.
#[inline(always)]
fn coordinate<const AXIS: usize>(vector: Vec4) -> Vec4 {
    match AXIS {
        0 => vector.xxxx(),
        1 => vector.yyyy(),
        _ => vector.zzzz(),
    }
}

impl<const AXIS: usize> Profile<AXIS> {
    #[inline(always)]
    pub fn new(corners: [Vec4; 3]) -> Self {
        // Without branches, which would be hard to predict.
        let sorted = |a: Vec4, b: Vec4| {
            let is_reversed = coordinate::<AXIS>(a).cmpgt(coordinate::<AXIS>(b));
            [Vec4::select(is_reversed, b, a), Vec4::select(is_reversed, a, b)]
        };
        let [a, b, c] = corners;
        let [a, b] = sorted(a, b);
        let [b, c] = sorted(b, c);
        let [a, b] = sorted(a, b);
        let slope = |side: Vec4| side / (coordinate::<AXIS>(side) + 1e-20);
        Self { corners: [a, b, c], slopes: [slope(c - a), slope(b - a), slope(c - b)] }
    }

    /// The bands of four cells, each grown by `margin`. Cell 0 and the cell `last` take all that lies beyond them.
    #[inline(always)]
    pub fn bands(&self, cells: Vec4, last: Vec4, margin: f32) -> Bands {
        let [a, b, c] = self.corners;
        let [a, b, c] = [coordinate::<AXIS>(a), coordinate::<AXIS>(b), coordinate::<AXIS>(c)];
        let near = Vec4::select(cells.cmpgt(Vec4::ZERO), cells - margin, a);
        let far = Vec4::select(cells.cmplt(last), cells + (1.0 + margin), c);
        Bands { past_first: [near - a, far - a], past_middle: [near - b, far - b] }
    }

    /// The range of the coordinate `OF` in each band.
    #[inline(always)]
    pub fn extents<const OF: usize>(&self, bands: &Bands) -> Extents {
        let [first, middle] = [coordinate::<OF>(self.corners[0]), coordinate::<OF>(self.corners[1])];
        let [long, before, after] = self.slopes;
        let [long, before, after] = [coordinate::<OF>(long), coordinate::<OF>(before), coordinate::<OF>(after)];
        let straight = |past: Vec4| first + long * past;
        let bent = |past: Vec4| middle + (before * past.min(Vec4::ZERO) + after * past.max(Vec4::ZERO));
        let [near, far] = bands.past_middle;
        let nearest_to_middle = bent(near.max(far.min(Vec4::ZERO)));
        Extents::between(straight(bands.past_first[0]), straight(bands.past_first[1]))
            .union(Extents::between(bent(near), bent(far)))
            .union(Extents { low: nearest_to_middle, high: nearest_to_middle })
    }

    /// How much a plane rises along the axis, from `start` to each band.
    #[inline(always)]
    pub fn rise(&self, bands: &Bands, start: Vec4, slope: f32) -> Extents {
        let first = coordinate::<AXIS>(self.corners[0] - start);
        Extents::between((first + bands.past_first[0]) * slope, (first + bands.past_first[1]) * slope)
    }
}
