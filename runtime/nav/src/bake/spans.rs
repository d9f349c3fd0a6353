//! Columns of solid voxels. Recast calls this a heightfield.

use crate::mesh::{Area, MAX_AREAS};

/// No span, cell or floor.
pub(super) const NONE: u32 = u32::MAX;
/// The height and area type of a walkable surface. Surfaces are ordered by height, and then by area type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WalkableSurface(i32);

impl WalkableSurface {
    /// Far below any level.
    pub const NONE: Self = Self(i32::MIN);

    #[inline]
    pub fn new(height: i32, area: Area) -> Self {
        Self(height * MAX_AREAS as i32 + i32::from(area.0))
    }

    #[inline]
    pub fn height(self) -> i32 {
        self.0.div_euclid(MAX_AREAS as i32)
    }

    #[inline]
    pub fn area(self) -> Area {
        Area(self.0.rem_euclid(MAX_AREAS as i32) as u8)
    }
}

/// A solid part of a column, measured in cell heights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub bottom: i32,
    pub top: i32,
    /// The highest walkable surface in the span. Unlike a walkable flag, this gives the same result in any merge
    /// order.
    pub floor: WalkableSurface,
}

impl Span {
    pub const EMPTY: Self = Self { bottom: i32::MAX, top: i32::MIN, floor: WalkableSurface::NONE };

    pub fn union(self, other: Self) -> Self {
        Self { bottom: self.bottom.min(other.bottom), top: self.top.max(other.top), floor: self.floor.max(other.floor) }
    }
}

/// For each column of a padded tile, its spans as a list from the lowest up.
#[derive(Default)]
pub(super) struct Spans {
    lowest: Vec<u32>,
    pool: Vec<(Span, u32)>,
}

impl Spans {
    pub fn reset(&mut self, columns: usize) {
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
            if other.bottom > span.top {
                break;
            }
            if other.top >= span.bottom {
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
            && above.bottom <= merged.top
        {
            merged = merged.union(above);
            next = after;
        }
        self.pool[index] = (merged, next);
    }

    /// Each span of a column from the lowest up, with the height of the ceiling over it.
    #[inline]
    pub fn column(&self, column: usize) -> impl Iterator<Item = (Span, i32)> + '_ {
        let mut at = self.pool.get(self.lowest[column] as usize);
        std::iter::from_fn(move || {
            let &(span, next) = at?;
            at = self.pool.get(next as usize);
            Some((span, at.map_or(i32::MAX / 2, |(above, _)| above.bottom)))
        })
    }
}
