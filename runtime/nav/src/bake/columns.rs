//! The triangles in each column of a tile. Recast keeps only their voxels, in what it calls a heightfield.

use std::ops::Range;

use glam::{DVec3, IVec2, Vec4};

use super::fast_math::{higher, lower};
use super::sections::Extent;
use super::settings::VoxelConfig;
use crate::mesh::{Area, NONE};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surface {
    Walkable(Area),
    /// It faces up, but is steeper than the max slope.
    Steep,
    Vertical,
    /// It faces down.
    Overhang,
    /// The inside of a collider, which is no triangle.
    Inside,
}

/// The part of a triangle that is in one column. Heights are in meters, and are not rounded.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    /// An index into [`Columns::triangles`].
    pub triangle: u32,
    pub surface: Surface,
    pub low: f32,
    pub high: f32,
    next: u32,
}

impl Fragment {
    /// `low`, `high`, and `high` again if the surface is walkable or else infinity.
    #[inline]
    pub fn heights(&self) -> Vec4 {
        let as_floor = self.high + [f32::INFINITY, 0.0][usize::from(self.is_walkable())];
        Vec4::new(self.low, self.high, as_floor, as_floor)
    }

    #[inline]
    pub fn is_walkable(&self) -> bool {
        matches!(self.surface, Surface::Walkable(_))
    }
}

/// What most questions about a column can be answered from, without a walk through its fragments.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The height of the highest walkable surface, or negative infinity.
    pub highest_floor: f32,
    /// The height of the lowest walkable surface, or infinity.
    pub lowest_floor: f32,
    /// The top of the highest fragment, or negative infinity.
    pub highest: f32,
    latest: u32,
}

impl Summary {
    const EMPTY: Self = Self {
        highest_floor: f32::NEG_INFINITY,
        lowest_floor: f32::INFINITY,
        highest: f32::NEG_INFINITY,
        latest: NONE,
    };

    /// Whether two columns are known to have the same fragments.
    #[inline]
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.latest == other.latest
    }

    /// Puts a fragment, which will have this index in the pool, at the front of the column's list.
    #[inline(always)]
    fn prepend(&mut self, index: u32, triangle: u32, surface: Surface, heights: Extent) -> Fragment {
        let [low, high] = [heights.low as f32, heights.high as f32];
        self.highest = higher(self.highest, high);
        if matches!(surface, Surface::Walkable(_)) {
            self.highest_floor = higher(self.highest_floor, high);
            self.lowest_floor = lower(self.lowest_floor, high);
        }
        Fragment { triangle, surface, low, high, next: std::mem::replace(&mut self.latest, index) }
    }
}

/// A list of fragments for each column. Columns can share a list, or the end of one.
#[derive(Default)]
pub(super) struct Fragments {
    heads: Vec<Summary>,
    pool: Vec<Fragment>,
    /// The ranges of x and z outside which all columns are empty.
    pub used: [Range<usize>; 2],
}

impl Fragments {
    pub fn reset(&mut self, width: usize) {
        let [across, rows] = std::mem::take(&mut self.used);
        if self.heads.len() == width * width {
            for z in rows {
                self.heads[z * width..][across.clone()].fill(Summary::EMPTY);
            }
        } else {
            self.heads = vec![Summary::EMPTY; width * width];
        }
        self.pool.clear();
    }

    /// Adds a triangle's fragments to columns that follow each other.
    #[inline(always)]
    pub fn add_row(
        &mut self,
        first_column: usize,
        triangle: u32,
        surface: Surface,
        heights: impl ExactSizeIterator<Item = Extent>,
    ) {
        let heads = &mut self.heads[first_column..][..heights.len()];
        let first = self.pool.len();
        let parts = heads.iter_mut().zip(heights).enumerate();
        self.pool.extend(
            parts.map(|(step, (head, heights))| head.prepend((first + step) as u32, triangle, surface, heights)),
        );
    }

    /// Like `add_row`, but neighbors that have the same list go on sharing one. So a wide, level floor takes only a
    /// few fragments for each row, and its columns are known to be alike.
    #[inline(always)]
    pub fn add_flat_row(&mut self, columns: Range<usize>, triangle: u32, surface: Surface, heights: Extent) {
        let mut rest = &mut self.heads[columns];
        while let Some(&before) = rest.first() {
            let mut after = before;
            self.pool.push(after.prepend(self.pool.len() as u32, triangle, surface, heights));
            let mut alike = 0;
            for head in rest.iter_mut().take_while(|head| head.is_same_as(&before)) {
                *head = after;
                alike += 1;
            }
            rest = &mut rest[alike..];
        }
    }
}

/// A voxelized tile with its padding. A column's position counts from the first column of the padding.
pub(super) struct Columns<'a> {
    pub fragments: &'a Fragments,
    /// In cells from the first column's corner, with heights in meters.
    pub triangles: &'a [[DVec3; 3]],
    /// The first column, in cells from the world's origin.
    pub origin: IVec2,
    pub width: usize,
    /// Whether any triangle has an area type.
    pub has_areas: bool,
    pub config: &'a VoxelConfig,
}

impl Columns<'_> {
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        at.y as usize * self.width + at.x as usize
    }

    #[inline]
    pub fn fragments(&self, at: IVec2) -> impl Iterator<Item = &Fragment> + Clone {
        let pool = &self.fragments.pool[..];
        let mut next = self.fragments.heads[self.index(at)].latest;
        std::iter::from_fn(move || {
            let fragment = pool.get(next as usize)?;
            next = fragment.next;
            Some(fragment)
        })
    }

    #[inline]
    pub fn summary(&self, at: IVec2) -> &Summary {
        &self.fragments.heads[self.index(at)]
    }

    /// The summaries of the columns in one row.
    #[inline]
    pub fn row(&self, z: usize) -> &[Summary] {
        &self.fragments.heads[z * self.width..][..self.width]
    }

    /// The height of the highest walkable surface in a column, or negative infinity.
    #[inline]
    pub fn highest_floor(&self, at: IVec2) -> f32 {
        self.fragments.heads[self.index(at)].highest_floor
    }

    /// A triangle's corners, in cells from a column's corner. Heights stay in meters.
    #[inline]
    pub fn triangle(&self, triangle: u32, at: IVec2) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        let corner = DVec3::new(at.x.into(), 0.0, at.y.into());
        [a - corner, b - corner, c - corner]
    }
}
