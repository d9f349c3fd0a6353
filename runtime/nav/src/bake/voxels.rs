//! The first stage: rasterizes triangles and colliders into the columns of a tile.

use std::ops::Range;

use glam::{DVec3, IVec2, Vec3};

use super::bins::{Bin, BinnedPart};
use super::columns::{Columns, Fragments, Surface};
use super::fast_math::ceil;
use super::rasterizer::{Rasterizer, RowSink};
use super::sections::Extent;
use super::settings::VoxelConfig;
use crate::mesh::{Area, NONE};

/// A face that extends less than this fraction into a voxel does not fill it.
pub(super) const VOXEL_EPSILON: f64 = 2e-3;

/// The top of the voxel that holds a height, both in cell heights.
#[inline]
pub(super) fn voxel_top(height: f64) -> i32 {
    ceil(height - VOXEL_EPSILON)
}

#[derive(Default)]
pub(super) struct Voxelizer {
    fragments: Fragments,
    triangles: Vec<[DVec3; 3]>,
    rasterizer: Rasterizer,
    solid: Solid,
}

/// The heights of the current collider in each column, and the columns that it has touched.
#[derive(Default)]
struct Solid {
    heights: Vec<Extent>,
    touched: Vec<usize>,
}

/// Turns the rows of one triangle into fragments.
struct Face<'a> {
    fragments: &'a mut Fragments,
    triangle: u32,
    surface: Surface,
}

impl RowSink for Face<'_> {
    #[inline(always)]
    fn add_row(&mut self, first_column: usize, heights: impl ExactSizeIterator<Item = Extent>) {
        self.fragments.add_row(first_column, self.triangle, self.surface, heights);
    }

    #[inline(always)]
    fn add_flat_row(&mut self, columns: Range<usize>, heights: Extent) {
        self.fragments.add_flat_row(columns, self.triangle, self.surface, heights);
    }
}

struct ColliderFace<'a> {
    face: Face<'a>,
    solid: &'a mut Solid,
}

impl RowSink for ColliderFace<'_> {
    #[inline(always)]
    fn add_row(&mut self, first_column: usize, heights: impl ExactSizeIterator<Item = Extent>) {
        for (heights, column) in heights.zip(first_column..) {
            self.face.add_row(column, std::iter::once(heights));
            self.solid.include(column, heights);
        }
    }

    #[inline(always)]
    fn add_flat_row(&mut self, columns: Range<usize>, heights: Extent) {
        self.face.add_flat_row(columns.clone(), heights);
        for column in columns {
            self.solid.include(column, heights);
        }
    }
}

impl Solid {
    #[inline(always)]
    fn include(&mut self, column: usize, heights: Extent) {
        let known = &mut self.heights[column];
        if known.low > known.high {
            self.touched.push(column);
        }
        *known = known.union(heights);
    }

    /// A convex solid fills each column from its lowest face to its highest.
    fn move_into(&mut self, fragments: &mut Fragments) {
        for run in self.touched.chunk_by(|&a, &b| a + 1 == b && self.heights[a] == self.heights[b]) {
            fragments.add_flat_row(run[0]..run[0] + run.len(), NONE, Surface::Inside, self.heights[run[0]]);
        }
        for column in self.touched.drain(..) {
            self.heights[column] = Extent::EMPTY;
        }
    }
}

impl Voxelizer {
    /// Voxelizes the padded tile whose first cell is `origin`.
    pub fn voxelize<'a>(&'a mut self, bin: &Bin, origin: IVec2, config: &'a VoxelConfig) -> Columns<'a> {
        let Self { fragments, triangles, rasterizer, solid } = self;
        let columns = config.width() * config.width();
        fragments.reset(config.width());
        triangles.clear();
        rasterizer.set_tile(origin, config.width());
        let scale = DVec3::new(config.cells(1.0), 1.0, config.cells(1.0));
        let corner = DVec3::new(origin.x.into(), 0.0, origin.y.into());

        let mut has_areas = false;
        for binned @ &BinnedPart { part, area, .. } in &bin.parts {
            has_areas |= area != Area::PLAIN;
            if part.is_collider {
                solid.heights.resize(columns, Extent::EMPTY);
            }
            for corners in binned.triangles() {
                let [a, b, c] = corners.map(Vec3::as_dvec3);
                let normal = (b - a).cross(c - a);
                let Some(surface) = classify(normal, area, config) else { continue };
                let corners = [a * scale, b * scale, c * scale];
                let triangle = triangles.len() as u32;
                triangles.push([corners[0] - corner, corners[1] - corner, corners[2] - corner]);
                let mut face = Face { fragments, triangle, surface };
                if part.is_collider {
                    rasterizer.triangle(corners, normal, &mut ColliderFace { face, solid });
                } else {
                    rasterizer.triangle(corners, normal, &mut face);
                }
            }
            solid.move_into(fragments);
        }
        fragments.used = rasterizer.covered();
        Columns { fragments, triangles, origin, width: config.width(), has_areas, config }
    }
}

/// `None` for a triangle that has no area. The normal may have any length.
#[inline]
fn classify(normal: DVec3, area: Area, config: &VoxelConfig) -> Option<Surface> {
    let length_squared = normal.length_squared();
    let upward = normal.y * normal.y;
    if length_squared == 0.0 {
        None
    } else if upward < 1e-8 * length_squared {
        Some(Surface::Vertical)
    } else if normal.y < 0.0 {
        Some(Surface::Overhang)
    } else if upward >= config.min_normal_y * config.min_normal_y * length_squared {
        Some(Surface::Walkable(area))
    } else {
        Some(Surface::Steep)
    }
}
