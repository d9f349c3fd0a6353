//! The height that a floor should have at the center of each cell, and how far from it the floor may be.

use glam::{IVec2, UVec2, Vec4};

use super::BLOCK;

/// The tolerance of a level cell, in cell heights. It only allows for the rounding of samples.
const EXACT: f32 = 0.02;
/// The tolerance of a cell on a slope. Its target is this much above the surface.
const HALF_A_VOXEL: f32 = 0.5;
/// A cell that is next to the layer takes a neighbor's height, which is not quite its own on a slope. So it has a wider
/// tolerance.
const BESIDE_A_SLOPE: f32 = 2.5;
/// Neighbors whose heights differ by less than this many cell heights are level.
const LEVEL: f32 = 5e-4;

/// The cells of a whole number of blocks, row after row.
pub(super) struct Targets {
    pub blocks: UVec2,
    /// The number of cells in a row. The last one is the far corner of the last block.
    pub width: usize,
    /// NaN for a cell that may have any height.
    pub heights: Vec<f32>,
    pub tolerances: Vec<f32>,
}

impl Targets {
    pub fn exact(width: usize, heights: &[f32]) -> Self {
        let mut targets = Self::empty(width, heights.len() / width);
        for (from, to) in heights.chunks_exact(width).zip(targets.heights.chunks_exact_mut(targets.width)) {
            to[..width].copy_from_slice(from);
        }
        targets.add_margin();
        targets
    }

    pub fn above_surface(width: usize, heights: &[f32]) -> Self {
        let mut targets = Self::empty(width, heights.len() / width);
        let outside = vec![f32::NAN; width];
        let mut padded = vec![f32::NAN; width + 2];
        for (z, row) in heights.chunks_exact(width).enumerate() {
            let [north, south] = [z.wrapping_sub(1), z + 1].map(|z| heights.chunks_exact(width).nth(z));
            let [north, south] = [north, south].map(|row| &row.unwrap_or(&outside)[..width]);
            padded[1..=width].copy_from_slice(row);
            let [west, east] = [&padded[..width], &padded[2..][..width]];
            let wanted = &mut targets.heights[z * targets.width..][..width];
            let tolerances = &mut targets.tolerances[z * targets.width..][..width];
            // This loop has no branches, and so uses SIMD.
            for x in 0..width {
                let is_sloped = is_sloped(west[x], row[x], east[x]) | is_sloped(north[x], row[x], south[x]);
                wanted[x] = if is_sloped { row[x] + HALF_A_VOXEL } else { voxel_top(row[x]) };
                tolerances[x] = if is_sloped { HALF_A_VOXEL } else { EXACT };
            }
        }
        targets.add_margin();
        targets
    }

    fn empty(width: usize, rows: usize) -> Self {
        let [across, down] = [width, rows].map(|cells| cells.saturating_sub(1).div_ceil(BLOCK).max(1));
        let width = across * BLOCK + 1;
        let count = width * (down * BLOCK + 1);
        let blocks = UVec2::new(across as u32, down as u32);
        Self { blocks, width, heights: vec![f32::NAN; count], tolerances: vec![EXACT; count] }
    }

    /// Gives heights to the cells that touch the layer, since a point at its edge is between their centers and its own.
    fn add_margin(&mut self) {
        let mut added = Vec::new();
        for step in [1, self.width] {
            for first in (0..self.heights.len()).step_by(4) {
                let unknown = self.unknown_among_four(first);
                if unknown != 0 {
                    let before = self.unknown_among_four(first.wrapping_sub(step));
                    let mut touching = unknown & !(before & self.unknown_among_four(first + step));
                    while touching != 0 {
                        let lane = touching.trailing_zeros() as usize;
                        touching &= touching - 1;
                        let to = first + lane;
                        added.push([to, if before >> lane & 1 == 0 { to - step } else { to + step }]);
                    }
                }
            }
            for [to, from] in added.drain(..) {
                let wraps_around = step == 1 && to.max(from).is_multiple_of(self.width);
                if to < self.heights.len() && !wraps_around {
                    self.heights[to] = self.heights[from];
                    self.tolerances[to] = if self.tolerances[from] < HALF_A_VOXEL { EXACT } else { BESIDE_A_SLOPE };
                }
            }
        }
    }

    /// A bit for each of four cells that has no height, or is outside the grid.
    #[inline(always)]
    fn unknown_among_four(&self, first: usize) -> u32 {
        let four = match self.heights.get(first..first.wrapping_add(4)) {
            Some(four) => Vec4::from_slice(four),
            None => self.four_at_an_end(first),
        };
        four.is_nan_mask().bitmask()
    }

    #[inline(never)]
    fn four_at_an_end(&self, first: usize) -> Vec4 {
        Vec4::from_array(
            [0, 1, 2, 3].map(|lane| self.heights.get(first.wrapping_add(lane)).copied().unwrap_or(f32::NAN)),
        )
    }

    #[inline]
    pub fn first_cell_of(&self, block: UVec2) -> usize {
        (block.y as usize * self.width + block.x as usize) * BLOCK
    }

    /// The height for a sample that has `spacing` cells to the next. Outside the layer, it continues the nearest slope.
    /// NaN if there is none.
    #[inline]
    pub fn estimate(&self, cell: UVec2, spacing: usize) -> f32 {
        let index = cell.y as usize * self.width + cell.x as usize;
        self.measured(index).unwrap_or_else(|| {
            let own = self.heights[index];
            let continued = self.extrapolate(cell, spacing).unwrap_or(own);
            // `max` and `min` ignore NaN.
            continued.max(own - BESIDE_A_SLOPE).min(own + BESIDE_A_SLOPE)
        })
    }

    #[inline(never)]
    fn extrapolate(&self, cell: UVec2, spacing: usize) -> Option<f32> {
        const HEADINGS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
        let size = self.blocks * BLOCK as u32 + 1;
        let measured = |heading: IVec2, distance: i32| {
            let at = (cell.as_ivec2() + heading * distance).as_uvec2();
            if at.cmplt(size).all() { self.measured((at.y * size.x + at.x) as usize) } else { None }
        };
        // One more than the spacing, because the margin of the layer is not measured.
        for distance in 1..spacing as i32 + 2 {
            for heading in HEADINGS.map(IVec2::from) {
                if let Some(near) = measured(heading, distance) {
                    let far = measured(heading, distance + 1).unwrap_or(near);
                    return Some(near + (near - far) * distance as f32);
                }
            }
        }
        None
    }

    /// The height of a cell, unless the cell is outside the layer or took its height from a neighbor on a slope.
    #[inline]
    fn measured(&self, index: usize) -> Option<f32> {
        let height = self.heights[index];
        if !height.is_nan() && self.tolerances[index] <= HALF_A_VOXEL { Some(height) } else { None }
    }
}

/// Whether a cell has a neighbor on one axis, and is level with neither of the two.
#[inline]
fn is_sloped(before: f32, own: f32, after: f32) -> bool {
    let is_level = ((before - own).abs() < LEVEL) | ((after - own).abs() < LEVEL);
    !is_level & !(before.is_nan() & after.is_nan())
}

/// Rounds up, unless the height only just reaches into the next voxel. `f32::ceil` would be a library call.
#[inline]
fn voxel_top(height: f32) -> f32 {
    const SHIFT: f32 = (3 << 22) as f32;
    (height + 0.498 + SHIFT) - SHIFT
}
