//! Finds the triangles of a terrain along a ray, by walking over its blocks and then over their cells.

use std::ops::{ControlFlow, RangeInclusive};

use glam::{DVec3, UVec2, Vec3};

use super::{BLOCK_SIDE, Cells, SampleRange, Terrain};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// A stretch of a ray. A time of 0 is the ray's start, and 1 is its end.
#[derive(Clone, Copy)]
struct Times {
    from: f64,
    to: f64,
}

/// A ray in columns along X, meters along Y, and rows along Z.
struct GridRay {
    start: DVec3,
    direction: DVec3,
    /// Finite, so that no product is NaN.
    inverse: DVec3,
    /// How far rounding may have moved a triangle from its place in the grid.
    margin: DVec3,
    meters_per_unit: f64,
}

impl GridRay {
    /// The part of a stretch in which one coordinate is between two values.
    #[inline]
    fn clip(&self, times: Times, axis: usize, low: f64, high: f64) -> Option<Times> {
        let at_low = (low - self.margin[axis] - self.start[axis]) * self.inverse[axis];
        let at_high = (high + self.margin[axis] - self.start[axis]) * self.inverse[axis];
        let from = times.from.max(at_low.min(at_high));
        let to = times.to.min(at_low.max(at_high));
        if from <= to { Some(Times { from, to }) } else { None }
    }

    #[inline]
    fn clip_to_heights(&self, times: Times, samples: SampleRange) -> Option<Times> {
        let [a, b] = [samples.low, samples.high].map(|sample| f64::from(sample) * self.meters_per_unit);
        self.clip(times, Y, a.min(b), a.max(b))
    }

    fn clip_to_box(&self, times: Times, cells: Cells, samples: SampleRange) -> Option<Times> {
        let times = self.clip_to_heights(times, samples)?;
        let times = self.clip(times, X, cells.start.x.into(), cells.end.x.into())?;
        self.clip(times, Z, cells.start.y.into(), cells.end.y.into())
    }

    /// The numbers, along one axis, of the squares of `side` cells that a stretch passes over.
    #[inline]
    fn span(&self, times: Times, axis: usize, side: u32, cells: Cells) -> RangeInclusive<u32> {
        let [a, b] = [times.from, times.to].map(|time| self.start[axis] + self.direction[axis] * time);
        let square = |at: f64| (at as u32).clamp(cells.start[axis / 2], cells.end[axis / 2] - 1) / side;
        square(a.min(b) - self.margin[axis])..=square(a.max(b) + self.margin[axis])
    }

    /// Visits the squares of `side` cells that a stretch passes over, strip by strip from its start.
    #[inline]
    fn walk(&self, times: Times, side: u32, cells: Cells, mut visit: impl FnMut(UVec2, Times) -> ControlFlow<()>) {
        let along = if self.direction.x.abs() >= self.direction.z.abs() { X } else { Z };
        let mut strips = self.span(times, along, side, cells);
        while let Some(strip) = if self.direction[along] < 0.0 { strips.next_back() } else { strips.next() } {
            let Some(times) = self.clip(times, along, (strip * side).into(), ((strip + 1) * side).into()) else {
                continue;
            };
            for across in self.span(times, Z - along, side, cells) {
                let square = if along == X { UVec2::new(strip, across) } else { UVec2::new(across, strip) };
                if visit(square, times).is_break() {
                    return;
                }
            }
        }
    }
}

impl Terrain {
    /// Calls `test` with each triangle that a ray may hit no later than `limit`. `test` returns the new limit.
    pub(in crate::geometry) fn cast(
        &self,
        start: DVec3,
        direction: DVec3,
        mut limit: f32,
        mut test: impl FnMut(usize, [Vec3; 3]) -> f32,
    ) {
        if !self.is_finite() {
            return;
        }
        let direction = self.offset_in_grid(direction);
        let ray = GridRay {
            start: self.point_in_grid(start),
            direction,
            inverse: direction.recip().clamp(DVec3::splat(-1e100), DVec3::splat(1e100)),
            margin: f64::from(self.bounds().rounding_margin()) / self.spacing.abs().with_y(1.0),
            meters_per_unit: self.spacing.y,
        };
        let heightmap = self.heightmap();
        let all = Cells { start: UVec2::ZERO, end: heightmap.cell_counts() };
        let Some(times) = ray.clip_to_box(Times { from: 0.0, to: limit.into() }, all, self.sample_range) else {
            return;
        };

        ray.walk(times, BLOCK_SIDE, all, |block, times| {
            if times.from > limit.into() {
                return ControlFlow::Break(());
            }
            let cells = heightmap.cells_of_block(block);
            let samples = heightmap.blocks[(block.y * heightmap.block_counts().x + block.x) as usize];
            let Some(times) = ray.clip_to_box(times, cells, samples) else { return ControlFlow::Continue(()) };
            ray.walk(times, 1, cells, |cell, times| {
                if times.from > limit.into() {
                    return ControlFlow::Break(());
                }
                let corners =
                    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|offset| heightmap.sample(cell + offset));
                if ray.clip_to_heights(times, corners.into_iter().fold(SampleRange::EMPTY, SampleRange::with)).is_some()
                {
                    for half in 0..2 {
                        limit = test(self.first_triangle_of(cell) as usize + half, self.half_of_cell(cell, half));
                    }
                }
                ControlFlow::Continue(())
            });
            ControlFlow::Continue(())
        });
    }
}
