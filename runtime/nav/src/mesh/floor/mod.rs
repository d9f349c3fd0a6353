//! The heights under a layer's polygons. Heights are stored separately, so a hill does not need many polygons.
//!
//! A floor is a grid of square blocks. Most blocks are a bilinear patch between their four corners. Only a block with
//! a step or a crease in it has more samples, down to one for each cell.

mod fit;
mod targets;

use std::ops::RangeInclusive;

use glam::{DVec2, IVec2, UVec2};
use serde::{Deserialize, Serialize};

use targets::Targets;

/// The width of a block, in cells.
const BLOCK: usize = 8;

/// No layer is wider than this many cells, or begins farther from its tile's corner.
const MAX_CELLS: u32 = 1 << 11;

/// The heights of one layer, in cell heights. Positions are in cells from the tile's corner.
///
/// The surface is continuous: where two blocks meet, the finer one follows the side of the coarser one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Floor {
    pub low: i32,
    pub high: i32,
    /// The cell whose center is the first corner of the first block.
    origin: IVec2,
    /// The number of blocks along x and z.
    blocks: UVec2,
    /// A sample `s` stands for the height `base + s * unit`.
    base: i32,
    unit: f32,
    /// The corners of all blocks, row after row, and then the samples of each block that has its own. Empty if the
    /// floor is flat.
    samples: Box<[u16]>,
    /// For each block. Empty if no block has samples of its own.
    details: Box<[Detail]>,
}

/// Where a block's own samples begin in [`Floor::samples`], and how often the block is halved between them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Detail(u32);

impl Detail {
    /// The block has only its corners.
    const NONE: Self = Self(0);

    fn new(first: usize, halvings: u32) -> Self {
        Self((first as u32) << 2 | halvings)
    }

    fn patches(self) -> Patches {
        let count = 1 << (self.0 & 3);
        Patches { first: (self.0 >> 2) as usize, count, stride: count + 1 }
    }
}

/// The square grid of bilinear patches that a block is made of.
#[derive(Clone, Copy)]
struct Patches {
    /// An index into [`Floor::samples`].
    first: usize,
    /// Along each side.
    count: usize,
    /// From one row of samples to the next.
    stride: usize,
}

impl Patches {
    /// The one patch of a block that has only its corners.
    #[inline]
    fn of_corners(block: UVec2, blocks: UVec2) -> Self {
        let stride = blocks.x as usize + 1;
        Self { first: block.y as usize * stride + block.x as usize, count: 1, stride }
    }

    #[inline]
    fn interpolate(self, samples: &[u16], patch: UVec2, part: DVec2) -> f64 {
        let near = self.first + patch.y as usize * self.stride + patch.x as usize;
        let [near, far] = [near, near + self.stride].map(|index| {
            let pair = &samples[index..index + 2];
            DVec2::new(pair[0].into(), pair[1].into())
        });
        let ends = near + (far - near) * part.y;
        ends.x + (ends.y - ends.x) * part.x
    }
}

impl Floor {
    pub fn flat(height: i32) -> Self {
        Self {
            low: height,
            high: height,
            origin: IVec2::ZERO,
            blocks: UVec2::ZERO,
            base: height,
            unit: 1.0,
            samples: Box::default(),
            details: Box::default(),
        }
    }

    /// A floor that has exactly these heights above `base` at the centers of its cells. They come row after row, with
    /// NaN for a cell outside the layer. `None` if no layer can have such a size.
    pub fn from_grid(origin: IVec2, width: usize, base: i32, heights: &[f32]) -> Option<Self> {
        let is_possible = (1..=MAX_CELLS as usize).contains(&width)
            && heights.len().is_multiple_of(width)
            && heights.len() / width <= MAX_CELLS as usize
            && base.unsigned_abs() <= 1 << 24;
        if is_possible { Some(fit::fit(origin, base, &Targets::exact(width, heights))) } else { None }
    }

    /// A floor that is at most one cell height above a surface. `heights` are laid out as for
    /// [`from_grid`](Self::from_grid), and are not rounded. Where the surface is level, the floor is the top of its voxel.
    pub fn above_surface(origin: IVec2, width: usize, base: i32, heights: &[f32]) -> Self {
        fit::fit(origin, base, &Targets::above_surface(width, heights))
    }

    /// Whether a floor that was read from a file is safe to use.
    pub fn is_valid(&self) -> bool {
        let is_small = |value: i32, limit: u32| value.unsigned_abs() <= limit;
        let has_small_numbers = [self.low, self.high, self.base].into_iter().all(|height| is_small(height, 1 << 25))
            && self.origin.to_array().into_iter().all(|cells| is_small(cells, MAX_CELLS))
            && self.blocks.max_element() <= MAX_CELLS
            && self.low <= self.high
            && (0.0..=1024.0).contains(&self.unit);
        if !has_small_numbers || self.samples.is_empty() {
            return has_small_numbers;
        }
        let has_samples = |detail: &Detail| {
            let Patches { first, stride, .. } = detail.patches();
            first + stride * stride <= self.samples.len()
        };
        self.blocks.min_element() > 0
            && self.samples.len() >= (self.blocks + 1).element_product() as usize
            && (self.details.is_empty() || self.details.len() == self.blocks.element_product() as usize)
            && self.details.iter().all(has_samples)
    }

    #[inline]
    fn patches(&self, block: UVec2) -> Patches {
        let index = block.y as usize * self.blocks.x as usize + block.x as usize;
        match self.details.get(index) {
            Some(&detail) if detail != Detail::NONE => detail.patches(),
            _ => Patches::of_corners(block, self.blocks),
        }
    }

    /// The nearest position that is inside the grid, in blocks.
    #[inline]
    fn in_blocks(&self, point: DVec2) -> DVec2 {
        let at = (point - (self.origin.as_dvec2() + 0.5)) * (1.0 / BLOCK as f64);
        at.max(DVec2::ZERO).min(self.blocks.as_dvec2() - 1e-9)
    }

    #[inline]
    fn height_of(&self, sample: f64) -> f64 {
        let height = f64::from(self.base) + sample * f64::from(self.unit);
        // Comparisons compile to single instructions, where `f64::clamp` must also check its limits.
        let height = if height > self.low.into() { height } else { self.low.into() };
        if height < self.high.into() { height } else { self.high.into() }
    }

    /// The height of one cell, to the nearest cell height.
    pub fn at_cell(&self, cell: IVec2) -> i32 {
        // A slope is half a cell height above its surface, so this rounds the surface up.
        (self.at(cell.as_dvec2() + 0.5) - 0.501).ceil() as i32
    }

    /// The height at any point. It is between `low` and `high`.
    #[inline]
    pub fn at(&self, point: DVec2) -> f64 {
        if self.samples.is_empty() {
            return self.low.into();
        }
        let at = self.in_blocks(point);
        let block = at.as_uvec2();
        let patches = self.patches(block);
        let mut part = at - block.as_dvec2();
        let mut patch = UVec2::ZERO;
        if patches.count > 1 {
            part *= patches.count as f64;
            patch = part.as_uvec2();
            part -= patch.as_dvec2();
        }
        self.height_of(patches.interpolate(&self.samples, patch, part))
    }

    /// A range that has all the heights in a rectangle. It takes a few steps for each block there.
    pub fn range_within(&self, min: DVec2, max: DVec2) -> RangeInclusive<f64> {
        if self.samples.is_empty() {
            return self.low.into()..=self.low.into();
        }
        let [first, last] = [min, max].map(|corner| self.in_blocks(corner).as_uvec2());
        let mut least = u16::MAX;
        let mut most = 0;
        for z in first.y..=last.y {
            for x in first.x..=last.x {
                let Patches { first, count, stride } = self.patches(UVec2::new(x, z));
                // Only the corners of a block are not all in one piece.
                let rows = if stride == count + 1 {
                    [&self.samples[first..][..stride * stride], &[]]
                } else {
                    [&self.samples[first..][..2], &self.samples[first + stride..][..2]]
                };
                for samples in rows {
                    least = samples.iter().copied().fold(least, u16::min);
                    most = samples.iter().copied().fold(most, u16::max);
                }
            }
        }
        self.height_of(least.into())..=self.height_of(most.into())
    }
}
