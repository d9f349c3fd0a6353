//! Sorts triangles into the tiles that they can affect, after checking the limits.

use glam::{IVec2, Vec2, Vec3};
use prowl_base::math::ground;

use super::BakeError;
use super::fast_math::floor;
use super::settings::VoxelConfig;
use super::source::SelectedGeometry;
use crate::geometry::{MAX_TRIANGLES, Part};
use crate::mesh::Area;
use crate::{Bounds, MeshError};

const MAX_COLUMNS: f64 = 2e9;
/// Beyond this many voxels from the origin, an `f32` cannot tell neighboring voxels apart.
const MAX_VOXEL: f32 = (1 << 23) as f32;

/// A tile and the indices of the triangles that touch it or its padding, in ascending order.
pub(super) struct Bin {
    pub tile: IVec2,
    pub triangles: Vec<u32>,
    /// Indices into [`SelectedGeometry::area_volumes`].
    pub area_volumes: Vec<usize>,
    /// A hash of its triangles, in order.
    contents: u64,
}

impl Bin {
    /// Each part that has triangles here, with those triangles.
    pub fn parts<'a>(&'a self, source: &'a SelectedGeometry) -> impl Iterator<Item = (&'a Part, Area, &'a [u32])> {
        let mut rest = &self.triangles[..];
        std::iter::from_fn(move || {
            let first = *rest.first()? as usize;
            let (part, area) = source.parts[source.parts.partition_point(|(part, _)| part.triangles.end <= first)];
            Some((part, area, rest.split_off(..rest.partition_point(|&index| (index as usize) < part.triangles.end))?))
        })
    }

    #[inline]
    fn add(&mut self, triangle: usize, hash: u64) {
        self.triangles.push(triangle as u32);
        self.contents = (self.contents.rotate_left(23) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// Hashes vertex positions, not indices or file contents. So adding a piece elsewhere, or changing a file's
    /// line endings, leaves this tile's hash the same.
    pub fn hash(&self, source: &SelectedGeometry, config: &impl serde::Serialize) -> u64 {
        let area_volumes = self.area_volumes.iter().map(|&area_volume| &source.area_volumes[area_volume]);
        let area_volumes: Vec<_> =
            area_volumes.map(|area_volume| (area_volume.area, &area_volume.footprint, area_volume.bounds)).collect();
        prowl_base::hash::of(&(self.tile, config, area_volumes, self.contents))
    }
}

/// Returns the tiles that have triangles, sorted by row and then column.
pub(super) fn sort_into_tiles(source: &SelectedGeometry, config: &VoxelConfig) -> Result<Vec<Bin>, BakeError> {
    let geometry = source.geometry;
    if geometry.indices.len() > MAX_TRIANGLES {
        return Err(BakeError::TooLarge(MeshError::too_many_triangles().message));
    }
    check_reach(source, config)?;
    let Some(bounds) = source.bounds() else { return Ok(Vec::new()) };

    let per_meter = 1.0 / f64::from(config.grid.cell_size);
    let cell = |point: Vec3| IVec2::new(floor(f64::from(point.x) * per_meter), floor(f64::from(point.z) * per_meter));
    let low = cell(bounds.min).max(IVec2::new(config.min[0], config.min[2]));
    let high = cell(bounds.max).min(IVec2::new(config.max[0], config.max[2]));
    if low.cmpgt(high).any() {
        return Ok(Vec::new());
    }
    check_columns(high - low + 1, bounds, config)?;

    // The center of a cell is never near a tile border, so multiplying is exact here. It is several times faster
    // than integer division.
    let per_cell = 1.0 / f64::from(config.grid.tile_size);
    let tile_of = |cell: IVec2| cell.map(|cell| floor((f64::from(cell) + 0.5) * per_cell));
    let first = tile_of(low);
    let last = tile_of(high);
    let across = last.x - first.x + 1;
    let tiles = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
    let mut bins: Vec<Bin> =
        tiles.map(|tile| Bin { tile, triangles: Vec::new(), area_volumes: Vec::new(), contents: 0 }).collect();
    let reach = config.padding + 1;
    let touched = |min: Vec3, max: Vec3| {
        let from = tile_of(cell(min).saturating_sub(IVec2::splat(reach))).max(first) - first;
        let to = tile_of(cell(max).saturating_add(IVec2::splat(reach))).min(last) - first;
        (from.y..to.y + 1).flat_map(move |z| (from.x..to.x + 1).map(move |x| (z * across + x) as usize))
    };
    // A triangle is usually next to the previous one. So first try the interior of the previous triangle's tile,
    // which no other tile's padding covers.
    let mut latest = 0;
    let mut inside = [Vec2::INFINITY, Vec2::NEG_INFINITY];
    let mut sort = |index: usize, seed: u64| {
        let corners @ [a, b, c] = geometry.triangle(index);
        let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&corners)) ^ seed;
        let min = a.min(b).min(c);
        let max = a.max(b).max(c);
        if ground(min).cmpgt(inside[0]).all() && ground(max).cmplt(inside[1]).all() {
            return bins[latest].add(index, hash);
        }
        touched(min, max).for_each(|bin| {
            bins[bin].add(index, hash);
            latest = bin;
        });
        let first_cell = bins[latest].tile * config.grid.tile_size;
        inside = [reach + 2, config.grid.tile_size - reach - 2]
            .map(|cells| (first_cell + cells).as_vec2() * config.grid.cell_size);
    };
    for (part, area) in &source.parts {
        for index in part.triangles.clone() {
            sort(index, u64::from(area.0) << 1 | u64::from(part.is_collider));
        }
    }
    for (index, area_volume) in source.area_volumes.iter().enumerate() {
        touched(
            area_volume.bounds.min.clamp(bounds.min, bounds.max),
            area_volume.bounds.max.clamp(bounds.min, bounds.max),
        )
        .for_each(|bin| bins[bin].area_volumes.push(index));
    }
    bins.retain(|bin| !bin.triangles.is_empty());
    Ok(bins)
}

fn check_reach(source: &SelectedGeometry, config: &VoxelConfig) -> Result<(), BakeError> {
    let geometry = source.geometry;
    let reach = Vec3::new(config.grid.cell_size, config.grid.cell_height, config.grid.cell_size) * MAX_VOXEL;
    let is_far = |&vertex: &usize| !geometry.vertices[vertex].abs().cmple(reach).all();
    // Checking each vertex once is faster than checking each triangle, and is nearly always enough.
    if !(0..geometry.vertices.len()).any(|vertex| is_far(&vertex)) {
        return Ok(());
    }
    let used = source.triangles().flat_map(|index| geometry.indices[index]).map(|vertex| vertex as usize);
    let Some(far) = used.filter(is_far).min() else { return Ok(()) };
    let piece = &geometry.pieces[geometry.pieces.partition_point(|piece| piece.first_vertex <= far) - 1];
    Err(BakeError::TooLarge(format!(
        "Vertex {} of `{}` is at {:?}, too far away for the voxel grid, which ends {:.0} m from the origin.",
        far - piece.first_vertex + 1,
        piece.name,
        geometry.vertices[far].to_array(),
        reach.min_element(),
    )))
}

fn check_columns(cells: IVec2, bounds: Bounds, config: &VoxelConfig) -> Result<(), BakeError> {
    let columns = cells.as_dvec2().element_product();
    if columns <= MAX_COLUMNS {
        return Ok(());
    }
    let enough = f64::from(config.grid.cell_size) * (columns / MAX_COLUMNS).sqrt();
    Err(BakeError::TooLarge(format!(
        "The level is {:.0} × {:.0} m, which takes {columns:.0} voxel columns; the limit is 2,000,000,000. \
         Use a cell size of at least {:.2} m, or, if the level is in centimeters, a unit scale of 0.01.",
        bounds.size().x,
        bounds.size().z,
        (enough * 100.0).ceil() / 100.0,
    )))
}
