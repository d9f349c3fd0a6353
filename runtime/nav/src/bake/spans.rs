//! Columns of solid voxels. Recast calls this a heightfield.

use crate::mesh::{Area, MAX_AREAS};

/// No span, cell or floor.
pub(super) const NONE: u32 = u32::MAX;

/// The area type of a walkable surface, with its height in voxels. Of two surfaces, the higher one decides a cell's area
/// type, and then the one with the higher type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RankedArea(i32);

impl RankedArea {
    /// Far below any level.
    pub const NONE: Self = Self(i32::MIN);

    #[inline]
    pub fn new(height: i32, area: Area) -> Self {
        Self(height * MAX_AREAS as i32 + i32::from(area.0))
    }

    #[inline]
    pub fn area(self) -> Area {
        Area(self.0.rem_euclid(MAX_AREAS as i32) as u8)
    }
}

/// A solid part of a column. Heights are in meters, and are not rounded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub bottom: f32,
    pub top: f32,
    /// The height of the highest walkable surface in the span, or negative infinity. Unlike a walkable flag, this
    /// gives the same result in any merge order.
    pub floor: f32,
    pub area: RankedArea,
}

impl Span {
    pub const EMPTY: Self =
        Self { bottom: f32::INFINITY, top: f32::NEG_INFINITY, floor: f32::NEG_INFINITY, area: RankedArea::NONE };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            bottom: lower(self.bottom, other.bottom),
            top: higher(self.top, other.top),
            floor: higher(self.floor, other.floor),
            area: self.area.max(other.area),
        }
    }
}

/// Compiles to one instruction, where `f32::min` must also handle NaN.
#[inline]
pub(super) fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(super) fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// For each column of a padded tile, its spans as a list from the lowest up.
#[derive(Default)]
pub(super) struct Spans {
    lowest: Vec<u32>,
    pool: Vec<(Span, u32)>,
    /// Spans that are no farther apart than this are merged.
    max_gap: f32,
}

impl Spans {
    pub fn reset(&mut self, columns: usize, max_gap: f32) {
        self.max_gap = max_gap;
        self.lowest.clear();
        self.lowest.resize(columns, NONE);
        self.pool.clear();
    }

    /// Adds a span, and merges it with every span that it touches.
    #[inline]
    pub fn add(&mut self, column: usize, span: Span) {
        let mut below = NONE;
        let mut at = self.lowest[column];
        while let Some(&(other, next)) = self.pool.get(at as usize) {
            if other.bottom > span.top + self.max_gap {
                break;
            }
            if other.top + self.max_gap >= span.bottom {
                return self.grow(at as usize, span);
            }
            below = at;
            at = next;
        }
        let added = self.pool.len() as u32;
        self.pool.push((span, at));
        match self.pool.get_mut(below as usize) {
            Some((_, next)) => *next = added,
            None => self.lowest[column] = added,
        }
    }

    #[inline]
    fn grow(&mut self, index: usize, span: Span) {
        let (existing, mut next) = self.pool[index];
        let mut merged = existing.union(span);
        while let Some(&(above, after)) = self.pool.get(next as usize)
            && above.bottom <= merged.top + self.max_gap
        {
            merged = merged.union(above);
            next = after;
        }
        self.pool[index] = (merged, next);
    }

    /// Each span of a column from the lowest up, with the height of the ceiling over it.
    #[inline]
    pub fn column(&self, column: usize) -> impl Iterator<Item = (Span, f32)> + '_ {
        let mut at = self.pool.get(self.lowest[column] as usize);
        std::iter::from_fn(move || {
            let &(span, next) = at?;
            at = self.pool.get(next as usize);
            Some((span, at.map_or(f32::INFINITY, |(above, _)| above.bottom)))
        })
    }
}
