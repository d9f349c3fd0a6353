//! The height that a floor should have at the center of each cell, and how far from it the floor may be.

use glam::UVec2;

use super::BLOCK;

/// The tolerance of a level cell, in cell heights. It only allows for the rounding of samples.
const EXACT: f32 = 0.02;
/// The tolerance of a cell on a slope. Its target is this much above the surface.
const HALF_A_VOXEL: f32 = 0.5;
/// A cell that is next to the layer takes a neighbor's height, which is not quite its own on a slope. So it has this many
/// times that neighbor's tolerance.
const MARGIN_SLACK: f32 = 5.0;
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
        let width = self.width;
        let mut wide = [vec![f32::NAN; self.heights.len() + 2 * width], vec![EXACT; self.heights.len() + 2 * width]];
        let mut padded = [vec![f32::NAN; width + 2], vec![EXACT; width + 2]];
        for first in (0..self.heights.len()).step_by(width) {
            padded[0][1..=width].copy_from_slice(&self.heights[first..][..width]);
            padded[1][1..=width].copy_from_slice(&self.tolerances[first..][..width]);
            let [heights, tolerances] = wide.each_mut().map(|cells| &mut cells[width + first..][..width]);
            spread(&padded, 1, heights, tolerances);
        }
        spread(&wide, width, &mut self.heights, &mut self.tolerances);
    }

    /// The height of a cell, unless the cell is outside the layer or took its height from a neighbor on a slope.
    #[inline]
    pub fn measured(&self, index: usize) -> Option<f32> {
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

/// Copies heights and tolerances, and gives each cell without a height that of the cell `step` before or after it.
/// `from` has `step` more cells at each end.
#[inline]
fn spread(from: &[Vec<f32>; 2], step: usize, heights: &mut [f32], tolerances: &mut [f32]) {
    let count = heights.len();
    let tolerances = &mut tolerances[..count];
    let [before, own, after] = [0, step, 2 * step].map(|first| &from[0][first..][..count]);
    let [slack_before, slack, slack_after] = [0, step, 2 * step].map(|first| &from[1][first..][..count]);
    for index in 0..count {
        let [before, own, after] = [before[index], own[index], after[index]];
        let [slack_before, slack, slack_after] = [slack_before[index], slack[index], slack_after[index]];
        let beside = if before.is_nan() { after } else { before };
        let slack_beside = if before.is_nan() { slack_after } else { slack_before };
        let slack_beside = if slack_beside < HALF_A_VOXEL { EXACT } else { MARGIN_SLACK * HALF_A_VOXEL };
        heights[index] = if own.is_nan() { beside } else { own };
        tolerances[index] = if own.is_nan() { slack_beside } else { slack };
    }
}
