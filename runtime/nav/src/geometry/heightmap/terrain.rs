//! A heightmap that is placed in a level. Its triangles are made when they are asked for.

use glam::{DMat3, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::{Heightmap, SampleRange};
use crate::geometry::{Bounds, Transform};

/// A heightmap with its size and its place in the world.
#[derive(Clone)]
pub struct Terrain {
    heightmap: Heightmap,
    size: Vec3,
    transform: Transform,
    /// Where the first sample is if its value is 0.
    origin: DVec3,
    /// The offsets in the world of one column, one unit of a sample's value, and one row.
    steps: DMat3,
    /// The lengths of those offsets. A length is negative along an axis that is mirrored.
    pub(super) spacing: DVec3,
    inverse_rotation: DMat3,
    pub(super) sample_range: SampleRange,
    bounds: Bounds,
}

/// A rectangle of cells. It includes `start`, but not `end`.
#[derive(Clone, Copy, serde::Serialize)]
pub(crate) struct Cells {
    pub start: UVec2,
    pub end: UVec2,
}

impl Terrain {
    pub(in crate::geometry) fn new(heightmap: Heightmap, size: Vec3, transform: Transform) -> Self {
        let rotation = Transform { scale: Vec3::ONE, ..transform }.matrix().matrix3;
        let scaled_size = size.abs().as_dvec3() * transform.scale.as_dvec3();
        let cells = heightmap.cell_counts().as_dvec2();
        let spacing = scaled_size / DVec3::new(cells.x, u16::MAX.into(), cells.y);
        let origin = transform.position.as_dvec3() - rotation * scaled_size.with_y(0.0) / 2.0;
        let steps = rotation * DMat3::from_diagonal(spacing);

        let sample_range =
            heightmap.blocks.iter().fold(SampleRange::EMPTY, |all, one| all.with(one.low).with(one.high));
        let in_samples = Bounds {
            min: Vec3::new(0.0, sample_range.low.into(), 0.0),
            max: Vec3::new(cells.x as f32, sample_range.high.into(), cells.y as f32),
        };
        let corners = in_samples.corners().map(|corner| (origin + steps * corner.as_dvec3()).as_vec3());
        let bounds = Bounds::around(corners).unwrap_or(Bounds::EVERYWHERE);
        let inverse_rotation = rotation.transpose();
        Self { heightmap, size, transform, origin, steps, spacing, inverse_rotation, sample_range, bounds }
    }

    /// Its samples.
    pub fn heightmap(&self) -> &Heightmap {
        &self.heightmap
    }

    /// Its size in meters, before the transform.
    pub fn size(&self) -> Vec3 {
        self.size
    }

    /// Its position, rotation and scale.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// The number of columns and of rows of samples.
    pub fn sample_counts(&self) -> UVec2 {
        self.heightmap.counts
    }

    /// The position of the sample in a column and a row.
    #[inline]
    pub fn vertex(&self, at: UVec2) -> Vec3 {
        (self.origin + self.steps * DVec3::new(at.x.into(), self.heightmap.sample(at).into(), at.y.into())).as_vec3()
    }

    pub(in crate::geometry) fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub(in crate::geometry) fn is_finite(&self) -> bool {
        self.bounds.size().is_finite() && self.origin.is_finite() && self.steps.is_finite()
    }

    /// A terrain with no width or no depth has no triangles.
    pub(in crate::geometry) fn triangle_count(&self) -> usize {
        let has_area = self.spacing.x != 0.0 && self.spacing.z != 0.0;
        if has_area { 2 * self.heightmap.cell_counts().element_product() as usize } else { 0 }
    }

    /// The number of triangles on a square meter.
    pub(crate) fn density(&self) -> f32 {
        (2.0 / (self.spacing.x * self.spacing.z).abs()) as f32
    }

    /// Each cell has two triangles, and cells are counted row by row.
    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        let cell = (index / 2) as u32;
        let columns = self.heightmap.cell_counts().x;
        self.half_of_cell(UVec2::new(cell % columns, cell / columns), index % 2)
    }

    pub(super) fn first_triangle_of(&self, cell: UVec2) -> u32 {
        2 * (cell.y * self.heightmap.cell_counts().x + cell.x)
    }

    #[inline]
    pub(super) fn half_of_cell(&self, cell: UVec2, half: usize) -> [Vec3; 3] {
        let offsets = [[UVec2::ZERO, UVec2::Y, UVec2::X], [UVec2::X, UVec2::Y, UVec2::ONE]][half];
        let [a, b, c] = offsets.map(|offset| self.vertex(cell + offset));
        // A mirror reverses the winding, which would turn floors into ceilings.
        if self.spacing.signum().element_product() < 0.0 { [a, c, b] } else { [a, b, c] }
    }

    /// Converts an offset in the world to columns along X, meters along Y, and rows along Z.
    pub(super) fn offset_in_grid(&self, offset: DVec3) -> DVec3 {
        self.inverse_rotation * offset / self.spacing.with_y(1.0)
    }

    pub(super) fn point_in_grid(&self, point: DVec3) -> DVec3 {
        self.offset_in_grid(point - self.origin)
    }

    /// The cells that touch a box, and some others near it.
    pub(crate) fn cells_near(&self, bounds: &Bounds) -> Cells {
        let margin = self.bounds.rounding_margin();
        let shared =
            Bounds { min: bounds.min.max(self.bounds.min) - margin, max: bounds.max.min(self.bounds.max) + margin };
        if !self.is_finite() || shared.size().min_element() < 0.0 {
            return Cells { start: UVec2::ZERO, end: UVec2::ZERO };
        }
        let corners = shared.corners().map(|corner| self.point_in_grid(corner.as_dvec3()).xz());
        let low = corners.iter().fold(corners[0], |low, &corner| low.min(corner));
        let high = corners.iter().fold(corners[0], |high, &corner| high.max(corner));
        let counts = self.heightmap.cell_counts();
        Cells { start: low.as_uvec2().min(counts), end: (high + 1.0).as_uvec2().min(counts) }
    }

    /// The indices of the triangles of some cells, in ascending order.
    pub(crate) fn triangles_in(&self, cells: Cells) -> impl Iterator<Item = u32> {
        (cells.start.y..cells.end.y).flat_map(move |row| {
            self.first_triangle_of(cells.start.with_y(row))..self.first_triangle_of(cells.end.with_y(row))
        })
    }

    /// A hash of all that the triangles of some cells depend on. It is computed without making them.
    pub(crate) fn hash_of(&self, cells: Cells) -> u64 {
        let mut bytes = Vec::with_capacity(2 * (cells.end - cells.start + 1).element_product() as usize);
        for row in self.heightmap.rows_of(cells) {
            bytes.extend(row.iter().flat_map(|sample| sample.to_le_bytes()));
        }
        let samples = xxhash_rust::xxh3::xxh3_64(&bytes);
        prowl_base::hash::of(&(samples, cells, self.heightmap.counts, self.size, self.transform))
    }
}

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.transform == other.transform && self.heightmap == other.heightmap
    }
}
