//! Cuts a triangle by the lines of the grid: into rows along z, and into strips along x.

use std::ops::Range;

use glam::{DVec2, DVec3};

/// Heights from `low` to `high`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    #[inline]
    pub fn of<const N: usize>(values: [f64; N]) -> Self {
        let first = Self { low: values[0], high: values[0] };
        values[1..].iter().fold(first, |extent, &value| extent.union(Self { low: value, high: value }))
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            low: if other.low > self.low { other.low } else { self.low },
            high: if other.high < self.high { other.high } else { self.high },
        }
    }

    // Comparisons compile to single instructions, where `f64::min` must also handle NaN.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: if other.low < self.low { other.low } else { self.low },
            high: if other.high > self.high { other.high } else { self.high },
        }
    }
}

/// The part of a triangle that is in one row.
pub(super) struct Row {
    pub z: i32,
    /// The z of its two sides.
    pub lines: [f64; 2],
    pub across: Extent,
    pub heights: Extent,
}

/// A triangle as two paths from its first corner to its last: straight, and by the corner between them.
#[derive(Clone, Copy)]
struct Paths {
    first: f64,
    middle: f64,
    long_slope: f64,
    short_slopes: [f64; 2],
}

impl Paths {
    /// `per_length` is one over the lengths of the long side and of the two short ones.
    #[inline(always)]
    fn new([a, b, c]: [f64; 3], per_length: [f64; 3]) -> Self {
        let short_slopes = [(b - a) * per_length[1], (c - b) * per_length[2]];
        Self { first: a, middle: b, long_slope: (c - a) * per_length[0], short_slopes }
    }

    /// The values on both paths, at these distances past the first and the middle corner.
    #[inline(always)]
    fn at(&self, past_first: f64, past_middle: f64) -> Extent {
        let short = self.middle + self.short_slopes[usize::from(past_middle >= 0.0)] * past_middle;
        Extent::of([self.first + self.long_slope * past_first, short])
    }
}

/// One over the lengths of the long side and of the two short ones. The positions are sorted.
#[inline(always)]
fn per_length([a, b, c]: [f64; 3]) -> [f64; 3] {
    [c - a, b - a, c - b].map(|length| 1.0 / (length + 1e-30))
}

/// Cuts a triangle into rows.
pub(super) struct Rows {
    /// Sorted by z.
    corners: [DVec3; 3],
    last_row: i32,
    remaining: Range<i32>,
    across: Paths,
    heights: Paths,
    /// The cut at the near side of the next row.
    near: Cut,
}

#[derive(Clone, Copy)]
struct Cut {
    z: f64,
    across: Extent,
    heights: Extent,
}

impl Cut {
    #[inline(always)]
    fn at_corner(corner: DVec3) -> Self {
        Self { z: corner.z, across: Extent::of([corner.x]), heights: Extent::of([corner.y]) }
    }
}

impl Rows {
    #[inline(always)]
    pub fn new(corners: [DVec3; 3], [first_row, last_row]: [i32; 2], wanted: Range<i32>) -> Self {
        let per_length = per_length(corners.map(|corner| corner.z));
        let across = Paths::new(corners.map(|corner| corner.x), per_length);
        let heights = Paths::new(corners.map(|corner| corner.y), per_length);
        let mut rows = Self { corners, last_row, remaining: wanted, across, heights, near: Cut::at_corner(corners[0]) };
        if rows.remaining.start > first_row {
            rows.near = rows.cut(rows.remaining.start.into());
        }
        rows
    }

    #[inline(always)]
    fn cut(&self, z: f64) -> Cut {
        let [past_first, past_middle] = [z - self.corners[0].z, z - self.corners[1].z];
        Cut { z, across: self.across.at(past_first, past_middle), heights: self.heights.at(past_first, past_middle) }
    }
}

impl Iterator for Rows {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        let z = self.remaining.next()?;
        let [_, middle, last] = self.corners;
        let far = if z == self.last_row { Cut::at_corner(last) } else { self.cut(f64::from(z + 1)) };
        let near = std::mem::replace(&mut self.near, far);
        let mut across = near.across.union(far.across);
        let mut heights = near.heights.union(far.heights);
        if (near.z <= middle.z) & (middle.z <= far.z) {
            across = across.union(Extent::of([middle.x]));
            heights = heights.union(Extent::of([middle.y]));
        }
        Some(Row { z, lines: [near.z, far.z], across, heights })
    }
}

/// A triangle as seen along z. Its corners are (x, height).
pub(super) struct Profile {
    /// The x of the first corner and of the middle one.
    starts: [f64; 2],
    heights: Paths,
    lowest: DVec2,
    highest: DVec2,
}

impl Profile {
    #[inline(always)]
    pub fn new([mut a, mut b, mut c]: [DVec2; 3]) -> Self {
        if a.x > b.x {
            (a, b) = (b, a);
        }
        if b.x > c.x {
            (b, c) = (c, b);
        }
        if a.x > b.x {
            (a, b) = (b, a);
        }
        let lower = |a: DVec2, b: DVec2| if a.y < b.y { a } else { b };
        let higher = |a: DVec2, b: DVec2| if a.y > b.y { a } else { b };
        let heights = Paths::new([a.y, b.y, c.y], per_length([a.x, b.x, c.x]));
        Self { starts: [a.x, b.x], heights, lowest: lower(lower(a, b), c), highest: higher(higher(a, b), c) }
    }

    /// A triangle is convex. So between two lines it is highest at the x that is nearest to its highest corner.
    #[inline(always)]
    pub fn between(&self, left: f64, right: f64) -> Extent {
        let nearest_to = |corner: DVec2| {
            let x = if corner.x > left { corner.x } else { left };
            let x = if x < right { x } else { right };
            if x == corner.x { Extent::of([corner.y]) } else { self.heights.at(x - self.starts[0], x - self.starts[1]) }
        };
        Extent { low: nearest_to(self.lowest).low, high: nearest_to(self.highest).high }
    }
}
