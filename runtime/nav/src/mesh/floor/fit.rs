//! Finds the fewest samples for each block of a floor that keep all its cells within their tolerances.

use glam::{IVec2, UVec2, Vec4};

use super::targets::Targets;
use super::{BLOCK, Detail, Floor, Patches};

/// A block that is halved this often has a sample for each cell.
const MAX_HALVINGS: u32 = BLOCK.ilog2();
/// The finest difference between two samples, in cell heights.
const FINEST_UNIT: f32 = 1.0 / 32.0;
/// A sample outside the layer continues its slope, and so can be this many cell heights beyond the layer's range.
const OVERSHOOT: f32 = 32.0;
/// A block whose corners miss a cell by this many times its tolerance has a step in it, and needs every sample.
const HOPELESS: f32 = 16.0;

/// A row of a block, with the cell on its far side, is covered by four cells from each of these.
const QUARTETS: [usize; 3] = [0, 4, BLOCK - 3];

/// The least and the greatest height of some cells. `least` is the greater if none has a height.
#[derive(Clone, Copy)]
struct HeightRange {
    least: f32,
    most: f32,
}

/// The targets are heights above `base`.
pub(super) fn fit(origin: IVec2, base: i32, targets: &Targets) -> Floor {
    let blocks = targets.blocks;
    let mut ranges = Vec::with_capacity(blocks.element_product() as usize);
    grid(blocks).for_each(|block| ranges.push(range_in(targets, block)));
    let low = ranges.iter().map(|range| range.least).fold(f32::INFINITY, f32::min).floor();
    let high = ranges.iter().map(|range| range.most).fold(f32::NEG_INFINITY, f32::max).ceil();
    if low >= high {
        return Floor::flat(if low == high { base + low as i32 } else { base });
    }
    let mut unit = FINEST_UNIT;
    while high - low + 2.0 * OVERSHOOT > unit * f32::from(u16::MAX) {
        unit *= 2.0;
    }
    let mut fitter = Fitter {
        targets,
        zero: low - OVERSHOOT,
        unit,
        per_unit: unit.recip(),
        samples: Vec::new(),
        fitted: vec![None; ranges.len()],
    };
    fitter.add_corners(&ranges);
    fitter.fit_blocks(&ranges);
    let has_details = fitter.fitted.iter().any(|&detail| detail != Some(Detail::NONE));
    Floor {
        low: base + low as i32,
        high: base + high as i32,
        origin,
        blocks,
        base: base + fitter.zero as i32,
        unit,
        samples: fitter.samples.into(),
        details: if has_details { fitter.fitted.into_iter().flatten().collect() } else { Box::default() },
    }
}

#[inline]
fn range_in(targets: &Targets, block: UVec2) -> HeightRange {
    let mut least = Vec4::INFINITY;
    let mut most = Vec4::NEG_INFINITY;
    for z in 0..BLOCK + 1 {
        let row = &targets.heights[targets.first_cell_of(block) + z * targets.width..][..BLOCK + 1];
        for x in QUARTETS {
            let heights = Vec4::from_slice(&row[x..]);
            // A comparison with NaN is false.
            least = Vec4::select(heights.cmplt(least), heights, least);
            most = Vec4::select(heights.cmpgt(most), heights, most);
        }
    }
    HeightRange { least: least.min_element(), most: most.max_element() }
}

struct Fitter<'a> {
    targets: &'a Targets,
    /// The height that the sample 0 stands for.
    zero: f32,
    unit: f32,
    per_unit: f32,
    samples: Vec<u16>,
    /// For each block, if it has its samples yet.
    fitted: Vec<Option<Detail>>,
}

impl Fitter<'_> {
    /// Only the corners of a block that has cells are worth an estimate.
    fn add_corners(&mut self, ranges: &[HeightRange]) {
        let blocks = self.targets.blocks;
        let mut is_needed = vec![false; (blocks + 1).element_product() as usize];
        for (block, range) in grid(blocks).zip(ranges) {
            if range.least <= range.most {
                self.corners_of(block).into_iter().for_each(|corner| is_needed[corner] = true);
            }
        }
        self.samples = vec![self.sample_of(f32::NAN); is_needed.len()];
        for (index, corner) in grid(blocks + 1).enumerate() {
            if is_needed[index] {
                self.samples[index] = self.sample_of(self.targets.estimate(corner * BLOCK as u32, BLOCK));
            }
        }
    }

    /// Coarse blocks come first, because their finer neighbors must follow their sides.
    fn fit_blocks(&mut self, ranges: &[HeightRange]) {
        let mut pending = Vec::new();
        let mut hopeless = Vec::new();
        for (index, (block, range)) in grid(self.targets.blocks).zip(ranges).enumerate() {
            let corners = self.corners_of(block).map(|corner| self.samples[corner]);
            let is_level = range.least == range.most && corners == [self.sample_of(range.least); 4];
            if range.least > range.most || is_level || self.is_close_enough::<1>(block, &corners, 1.0) {
                self.fitted[index] = Some(Detail::NONE);
            } else if self.is_close_enough::<1>(block, &corners, HOPELESS) {
                pending.push(block);
            } else {
                hopeless.push(block);
            }
        }
        pending.retain(|&block| !self.try_detail::<2>(block));
        pending.retain(|&block| !self.try_detail::<4>(block));
        for block in pending.into_iter().chain(hopeless) {
            let detail = self.add_samples(block, MAX_HALVINGS);
            self.set_fitted(block, detail);
        }
    }

    /// Keeps `COUNT` patches along each side of a block, if that is enough.
    fn try_detail<const COUNT: usize>(&mut self, block: UVec2) -> bool {
        let first = self.samples.len();
        let detail = self.add_samples(block, COUNT.ilog2());
        let is_enough = self.is_close_enough::<COUNT>(block, &self.samples[first..], 1.0);
        if is_enough {
            self.set_fitted(block, detail);
        } else {
            self.samples.truncate(first);
        }
        is_enough
    }

    fn set_fitted(&mut self, block: UVec2, detail: Detail) {
        self.fitted[(block.y * self.targets.blocks.x + block.x) as usize] = Some(detail);
    }

    #[inline(always)]
    fn add_samples(&mut self, block: UVec2, halvings: u32) -> Detail {
        let detail = Detail::new(self.samples.len(), halvings);
        let Patches { first, count, stride } = detail.patches();
        let spacing = BLOCK / count;
        self.samples.resize(first + stride * stride, 0);
        for z in 0..stride {
            let row = self.targets.first_cell_of(block) + z * spacing * self.targets.width;
            let row = &self.targets.heights[row..][..BLOCK + 1];
            for (x, &own) in row.iter().step_by(spacing).enumerate() {
                let cell = block * BLOCK as u32 + UVec2::new(x as u32, z as u32) * spacing as u32;
                let height = if spacing == 1 { own } else { self.targets.estimate(cell, spacing) };
                self.samples[first + z * stride + x] = self.sample_of(height);
            }
        }
        for (own, corner) in [0, count, count * stride, count * stride + count].into_iter().zip(self.corners_of(block))
        {
            self.samples[first + own] = self.samples[corner];
        }
        for axis in 0..2 {
            self.follow_neighbor(block, detail.patches(), axis, false);
            self.follow_neighbor(block, detail.patches(), axis, true);
        }
        detail
    }

    /// Puts one side of a block on that of the block beyond it, if that one is fitted and coarser.
    #[inline]
    fn follow_neighbor(&mut self, block: UVec2, own: Patches, axis: usize, is_far_side: bool) {
        let blocks = self.targets.blocks;
        let mut beyond = block;
        beyond[axis] = if is_far_side { block[axis] + 1 } else { block[axis].wrapping_sub(1) };
        if beyond[axis] >= blocks[axis] {
            return;
        }
        let Some(detail) = self.fitted[(beyond.y * blocks.x + beyond.x) as usize] else { return };
        let other = if detail == Detail::NONE { Patches::of_corners(beyond, blocks) } else { detail.patches() };
        if other.count >= own.count {
            return;
        }
        let on_side = |patches: Patches, is_far_side: bool, along: usize| {
            let across = if is_far_side { patches.count } else { 0 };
            patches.first + if axis == 0 { along * patches.stride + across } else { across * patches.stride + along }
        };
        let halvings = own.count.ilog2() - other.count.ilog2();
        for along in 1..own.count {
            let patch = along >> halvings;
            let part = (along - (patch << halvings)) as i32;
            let [from, to] = [patch, patch + 1].map(|end| i32::from(self.samples[on_side(other, !is_far_side, end)]));
            let rise = ((to - from) * part + (1 << (halvings - 1))) >> halvings;
            self.samples[on_side(own, is_far_side, along)] = (from + rise) as u16;
        }
    }

    /// Indices into `samples`.
    #[inline]
    fn corners_of(&self, block: UVec2) -> [usize; 4] {
        let Patches { first, stride, .. } = Patches::of_corners(block, self.targets.blocks);
        [first, first + 1, first + stride, first + stride + 1]
    }

    /// Nothing depends on a sample whose height is NaN, or else its block is found to need more samples.
    #[inline]
    fn sample_of(&self, height: f32) -> u16 {
        let above_zero = if height.is_nan() { OVERSHOOT } else { height - self.zero };
        (above_zero * self.per_unit + 0.5) as u16
    }

    /// Whether a block with `COUNT` patches along each side keeps every cell within `slack` times its tolerance.
    #[inline(never)]
    fn is_close_enough<const COUNT: usize>(&self, block: UVec2, samples: &[u16], slack: f32) -> bool {
        let spacing = BLOCK / COUNT;
        let weights = |cell: usize| {
            let patch = (cell / spacing).min(COUNT - 1);
            (patch, (cell - patch * spacing) as f32 / spacing as f32)
        };
        let mut rows = [[0.0; BLOCK + 1]; BLOCK / 2 + 1];
        for (row, samples) in rows.iter_mut().zip(samples[..(COUNT + 1) * (COUNT + 1)].chunks_exact(COUNT + 1)) {
            for (x, height) in row.iter_mut().enumerate() {
                let (patch, part) = weights(x);
                let [from, to] = [samples[patch], samples[patch + 1]].map(f32::from);
                *height = self.zero + (from + (to - from) * part) * self.unit;
            }
        }
        let Targets { width, heights, tolerances, .. } = self.targets;
        let first = self.targets.first_cell_of(block);
        (0..BLOCK + 1).all(|z| {
            let (patch, part) = weights(z);
            let [heights, tolerances] = [heights, tolerances].map(|cells| &cells[first + z * width..][..BLOCK + 1]);
            // A comparison with NaN is false, so a cell without a height is never too far.
            let is_too_far = |x: usize| {
                let [near, far, height, tolerance] =
                    [&rows[patch], &rows[patch + 1], heights, tolerances].map(|row| Vec4::from_slice(&row[x..]));
                (near + (far - near) * part - height).abs().cmpgt(tolerance * slack)
            };
            !(is_too_far(QUARTETS[0]) | is_too_far(QUARTETS[1]) | is_too_far(QUARTETS[2])).any()
        })
    }
}

/// The positions in a grid of this size, row after row.
fn grid(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |z| (0..size.x).map(move |x| UVec2::new(x, z)))
}
