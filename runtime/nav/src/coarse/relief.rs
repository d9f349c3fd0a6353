//! The heights inside a cell whose corners do not tell them, as on a hill.

use glam::{DVec2, Vec2};
use prowl_base::math::ground;

use super::shape::{Shape, height_tolerance};

/// A cell's heights are sampled at this many intervals in each direction.
const FINEST: usize = 12;
/// The numbers of intervals that a relief can have. Each divides [`FINEST`].
const INTERVALS: [usize; 5] = [2, 3, 4, 6, FINEST];
/// The corners are enough for a cell of fewer meters across.
const SMALLEST_CELL: f32 = 4.0;

/// A square grid of heights over the box around a cell.
pub(super) struct Relief {
    min: Vec2,
    size: Vec2,
    intervals: usize,
    /// Row after row.
    heights: Box<[f32]>,
}

/// The lowest corner and the size of the box around a cell.
fn box_around(shape: &Shape, cell: u32) -> [Vec2; 2] {
    let corners = shape.ring(cell).iter().map(|corner| ground(corner.at));
    let min = corners.clone().fold(Vec2::MAX, Vec2::min);
    [min, (corners.fold(Vec2::MIN, Vec2::max) - min).max(Vec2::splat(f32::EPSILON))]
}

impl Relief {
    /// `None` unless the heights are a square grid.
    pub fn new(shape: &Shape, cell: u32, heights: &[f32]) -> Option<Self> {
        let intervals = INTERVALS.into_iter().find(|intervals| (intervals + 1).pow(2) == heights.len())?;
        let [min, size] = box_around(shape, cell);
        Some(Self { min, size, intervals, heights: heights.into() })
    }

    pub fn height_at(&self, point: Vec2) -> f32 {
        let scaled = ((point - self.min) / self.size).clamp(Vec2::ZERO, Vec2::ONE) * self.intervals as f32;
        let [column, row] = scaled.to_array().map(|at| (at as usize).min(self.intervals - 1));
        let along_row = |row: usize| {
            let first = row * (self.intervals + 1) + column;
            self.heights[first] + (self.heights[first + 1] - self.heights[first]) * (scaled.x - column as f32)
        };
        along_row(row) + (along_row(row + 1) - along_row(row)) * (scaled.y - row as f32)
    }
}

/// The fewest heights that follow a cell's floor. It is empty if the corners do. `floor_at` takes a point with the
/// height that the corners give it.
pub(super) fn fit(shape: &Shape, cell: u32, floor_at: impl Fn(glam::Vec3) -> f32) -> Vec<f32> {
    let [min, size] = box_around(shape, cell);
    if size.max_element() < SMALLEST_CELL {
        return Vec::new();
    }
    let mut samples = Vec::new();
    let mut are_corners_enough = true;
    let tolerance = height_tolerance(shape.has_stories);
    for row in 0..=FINEST {
        for column in 0..=FINEST {
            let at = min.as_dvec2() + size.as_dvec2() * DVec2::new(column as f64, row as f64) / FINEST as f64;
            let guess = shape.with_height(cell, shape.clamp_into(cell, at));
            let height = floor_at(guess);
            are_corners_enough &= (height - guess.y).abs() <= tolerance;
            samples.push(guess.with_y(height));
        }
    }
    if are_corners_enough {
        return Vec::new();
    }
    let mut heights = Vec::new();
    for intervals in INTERVALS {
        let rows = samples.chunks(FINEST + 1).step_by(FINEST / intervals);
        heights = rows.flat_map(|row| row.iter().step_by(FINEST / intervals)).map(|sample| sample.y).collect();
        let relief = Relief { min, size, intervals, heights: heights[..].into() };
        if samples.iter().all(|&sample| (relief.height_at(ground(sample)) - sample.y).abs() <= tolerance) {
            break;
        }
    }
    heights
}
