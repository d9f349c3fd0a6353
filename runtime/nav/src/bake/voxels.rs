//! The first stage: rasterizes triangles and colliders into the columns of a tile.

use glam::{DVec3, IVec2};

use super::bins::{Bin, BinnedPart};
use super::columns::{Columns, Fragments, Surface};
use super::fast_math::ceil;
use super::rasterizer::Rasterizer;
use super::sections::Extents;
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
    floor_triangles: Vec<u32>,
    rasterizer: Rasterizer,
    solid: Solid,
}

/// The heights of the current collider in each group of columns, and the groups that it has touched.
#[derive(Default)]
struct Solid {
    heights: Vec<Extents>,
    touched: Vec<usize>,
}

impl Solid {
    #[inline(always)]
    fn include(&mut self, group: usize, heights: Extents) {
        let known = &mut self.heights[group];
        if known.low.cmpgt(known.high).all() {
            self.touched.push(group);
        }
        *known = known.union(heights);
    }

    /// A convex solid fills each column from its lowest face to its highest.
    fn move_into(&mut self, fragments: &mut Fragments) {
        let mut add = fragments.adder(NONE, Surface::Inside);
        for group in self.touched.drain(..) {
            add(group, std::mem::replace(&mut self.heights[group], Extents::EMPTY));
        }
    }
}

impl Voxelizer {
    /// Voxelizes a tile and its padding.
    #[inline(never)]
    pub fn voxelize<'a>(&'a mut self, bin: &Bin, config: &'a VoxelConfig) -> Columns<'a> {
        let Self { fragments, triangles, floor_triangles, rasterizer, solid } = self;
        let origin = bin.tile * config.grid.tile_size - IVec2::splat(config.padding);
        let triangle_count = bin.parts.iter().map(|binned| binned.triangles().size_hint().0).sum();
        fragments.reset(config.width(), triangle_count);
        triangles.clear();
        triangles.reserve(triangle_count);
        floor_triangles.clear();
        rasterizer.set_tile(origin, config.width());
        let scale = DVec3::new(config.cells(1.0), 1.0, config.cells(1.0));
        let corner = DVec3::new(origin.x.into(), 0.0, origin.y.into());

        let mut has_areas = false;
        for binned @ &BinnedPart { part, area, .. } in &bin.parts {
            has_areas |= area != Area::PLAIN;
            if part.is_collider {
                solid.heights.resize(fragments.group_count(), Extents::EMPTY);
            }
            for [a, b, c] in binned.triangle_list().iter() {
                let [a, b, c] = [a.as_dvec3(), b.as_dvec3(), c.as_dvec3()];
                let normal = (b - a).cross(c - a);
                let Some(surface) = classify(normal, area, config) else { continue };
                let corners = [a * scale, b * scale, c * scale];
                let triangle = triangles.len() as u32;
                triangles.push([corners[0] - corner, corners[1] - corner, corners[2] - corner]);
                if matches!(surface, Surface::Walkable(_)) {
                    floor_triangles.push(triangle);
                }
                let mut add = fragments.adder(triangle, surface);
                if part.is_collider {
                    rasterizer.triangle(
                        corners,
                        normal,
                        #[inline(always)]
                        |group, heights| {
                            add(group, heights);
                            solid.include(group, heights);
                        },
                    );
                } else {
                    rasterizer.triangle(corners, normal, add);
                }
            }
            solid.move_into(fragments);
        }
        fragments.sort_into_lists(rasterizer.covered());
        Columns { fragments, triangles, floor_triangles, origin, width: config.width(), has_areas, config }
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
