//! Finds the fewest samples for each block of a floor that keep all its cells within their tolerances.

use glam::{DVec2, IVec2, UVec2, Vec4};

use super::targets::Targets;
use super::{BLOCK, Detail, Floor};

/// A block that is halved this often has a sample for each cell.
const MAX_HALVINGS: u32 = BLOCK.ilog2();
/// The finest difference between two samples, in cell heights.
const FINEST_UNIT: f32 = 1.0 / 32.0;
/// A sample outside the layer continues its slope, and so can be this many cell heights beyond the layer's range.
const OVERSHOOT: f32 = 32.0;

/// The heights at the cells of one block, with those on its far sides.
type BlockHeights = [[f32; BLOCK + 1]; BLOCK + 1];

/// The targets are heights above `base`.
pub(super) fn fit(origin: IVec2, base: i32, targets: &Targets) -> Floor {
    let Some([least, most]) = range_of(&targets.heights) else { return Floor::flat(base) };
    let [low, high] = [least.floor(), most.ceil()];
    if low == high {
        return Floor::flat(base + low as i32);
    }
    let mut unit = FINEST_UNIT;
    while high - low + 2.0 * OVERSHOOT > unit * f32::from(u16::MAX) {
        unit *= 2.0;
    }
    let blocks = targets.blocks;
    let mut fitter = Fitter {
        targets,
        zero: low - OVERSHOOT,
        unit,
        samples: Vec::with_capacity((blocks + 1).element_product() as usize),
        fitted: vec![None; blocks.element_product() as usize],
    };
    fitter.fit_blocks();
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

/// The least and the greatest of the heights that are not NaN.
fn range_of(heights: &[f32]) -> Option<[f32; 2]> {
    let (groups, rest) = heights.as_chunks::<4>();
    let mut least = Vec4::INFINITY;
    let mut most = Vec4::NEG_INFINITY;
    for group in groups.iter().copied().map(Vec4::from).chain(rest.iter().copied().map(Vec4::splat)) {
        least = Vec4::select(group.cmplt(least), group, least);
        most = Vec4::select(group.cmpgt(most), group, most);
    }
    let [least, most] = [least.min_element(), most.max_element()];
    if least <= most { Some([least, most]) } else { None }
}

struct Fitter<'a> {
    targets: &'a Targets,
    /// The height that the sample 0 stands for.
    zero: f32,
    unit: f32,
    samples: Vec<u16>,
    /// For each block, if it has its samples yet.
    fitted: Vec<Option<Detail>>,
}

impl Fitter<'_> {
    /// Coarse blocks come first, because their finer neighbors must follow their sides.
    fn fit_blocks(&mut self) {
        let blocks = self.targets.blocks;
        for corner in grid(blocks + 1) {
            self.samples.push(self.sample_of(self.estimate(corner * BLOCK as u32, BLOCK)));
        }
        let mut pending = Vec::new();
        for (index, block) in grid(blocks).enumerate() {
            if self.is_close_enough(block, &self.corners_of(block), 1) {
                self.fitted[index] = Some(Detail::NONE);
            } else {
                pending.push(block);
            }
        }
        for halvings in 1..=MAX_HALVINGS {
            pending.retain(|&block| !self.try_detail(block, halvings));
        }
    }

    fn try_detail(&mut self, block: UVec2, halvings: u32) -> bool {
        let count = 1 << halvings;
        let spacing = BLOCK >> halvings;
        let first = self.samples.len();
        for place in grid(UVec2::splat(count + 1)) {
            let cell = block * BLOCK as u32 + place * spacing as u32;
            let is_on_side = place.min_element() == 0 || place.max_element() == count;
            let shared = if is_on_side { self.fitted_sample(cell) } else { None };
            self.samples.push(shared.unwrap_or_else(|| self.sample_of(self.estimate(cell, spacing))));
        }
        if halvings < MAX_HALVINGS && !self.is_close_enough(block, &self.samples[first..], count as usize) {
            self.samples.truncate(first);
            return false;
        }
        self.fitted[(block.y * self.targets.blocks.x + block.x) as usize] = Some(Detail::new(first, halvings));
        true
    }

    #[inline]
    fn corners_of(&self, block: UVec2) -> [u16; 4] {
        let stride = self.targets.blocks.x as usize + 1;
        let first = block.y as usize * stride + block.x as usize;
        [0, 1, stride, stride + 1].map(|offset| self.samples[first + offset])
    }

    /// The sample that a cell on the side of a block has in any block that is fitted already.
    fn fitted_sample(&self, cell: UVec2) -> Option<u16> {
        let blocks = self.targets.blocks;
        let first = cell.saturating_sub(UVec2::ONE) / BLOCK as u32;
        let last = (cell / BLOCK as u32).min(blocks - 1);
        let mut around = [first, last, UVec2::new(first.x, last.y), UVec2::new(last.x, first.y)].into_iter();
        around.find_map(|block| {
            let detail = self.fitted[(block.y * blocks.x + block.x) as usize]?;
            let patches = detail.patches();
            let at = (cell - block * BLOCK as u32).as_dvec2() * (patches.count as f64 / BLOCK as f64);
            let patch = at.as_uvec2().min(UVec2::splat(patches.count as u32 - 1));
            let part: DVec2 = at - patch.as_dvec2();
            let samples = if detail == Detail::NONE { &self.corners_of(block) } else { &self.samples[..] };
            Some((patches.interpolate(samples, patch, part) + 0.5) as u16)
        })
    }

    #[inline]
    fn sample_of(&self, height: f32) -> u16 {
        ((height - self.zero) / self.unit + 0.5) as u16
    }

    /// The height for a sample. Outside the layer, it continues the slope of the nearest cells that its patches cover.
    #[inline]
    fn estimate(&self, cell: UVec2, spacing: usize) -> f32 {
        let index = cell.y as usize * self.targets.width + cell.x as usize;
        let own = self.targets.heights[index];
        let height = if spacing == 1 { own } else { self.targets.measured(index).unwrap_or(f32::NAN) };
        let height =
            if height.is_nan() && spacing > 1 { self.extrapolate(cell, spacing).unwrap_or(own) } else { height };
        // Nothing depends on such a sample, or its block is found to need more of them.
        if height.is_nan() { self.zero + OVERSHOOT } else { height }
    }

    fn extrapolate(&self, cell: UVec2, spacing: usize) -> Option<f32> {
        const HEADINGS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
        let size = self.targets.blocks * BLOCK as u32 + 1;
        let measured = |heading: IVec2, distance: i32| {
            let at = (cell.as_ivec2() + heading * distance).as_uvec2();
            if at.cmplt(size).all() { self.targets.measured((at.y * size.x + at.x) as usize) } else { None }
        };
        // One more than the spacing, because the margin of the layer is not measured.
        for distance in 1..=spacing as i32 + 1 {
            for heading in HEADINGS.map(IVec2::from) {
                if let Some(near) = measured(heading, distance) {
                    let far = measured(heading, distance + 1).unwrap_or(near);
                    return Some(near + (near - far) * distance as f32);
                }
            }
        }
        None
    }

    /// Whether a block with `count` patches along each side keeps every cell within its tolerance.
    #[inline(always)]
    fn is_close_enough(&self, block: UVec2, samples: &[u16], count: usize) -> bool {
        let spacing = BLOCK / count;
        let weights = |cell: usize| {
            let patch = (cell / spacing).min(count - 1);
            (patch, (cell - patch * spacing) as f32 / spacing as f32)
        };
        let mut rows: BlockHeights = [[0.0; BLOCK + 1]; BLOCK + 1];
        for (row, samples) in rows.iter_mut().zip(samples.chunks_exact(count + 1)) {
            for (x, height) in row.iter_mut().enumerate() {
                let (patch, part) = weights(x);
                let [from, to] = [samples[patch], samples[patch + 1]].map(f32::from);
                *height = self.zero + (from + (to - from) * part) * self.unit;
            }
        }
        let Targets { width, heights, tolerances, .. } = self.targets;
        let first = (block.y as usize * width + block.x as usize) * BLOCK;
        (0..=BLOCK).all(|z| {
            let (patch, part) = weights(z);
            let [heights, tolerances] = [heights, tolerances].map(|cells| &cells[first + z * width..][..=BLOCK]);
            // A comparison with NaN is false, so a cell without a height is never too far.
            let is_too_far = |x: usize| {
                let [near, far, height, tolerance] =
                    [&rows[patch], &rows[patch + 1], heights, tolerances].map(|row| Vec4::from_slice(&row[x..]));
                (near + (far - near) * part - height).abs().cmpgt(tolerance)
            };
            !(is_too_far(0) | is_too_far(4) | is_too_far(BLOCK - 3)).any()
        })
    }
}

/// The positions in a grid of this size, row after row.
fn grid(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |z| (0..size.x).map(move |x| UVec2::new(x, z)))
}
