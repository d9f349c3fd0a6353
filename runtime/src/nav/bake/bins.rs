//! Sorts triangles into the tiles that they can affect, after checking the limits.

use glam::{IVec2, Vec3};

use super::BakeError;
use super::settings::Rules;
use super::voxels::floor;
use crate::nav::geometry::{MAX_TRIANGLES, Piece};
use crate::nav::{Bounds, Geometry, MeshError};

const MAX_COLUMNS: f64 = 2e9;
/// Beyond this many voxels from the origin, an `f32` no longer tells one voxel from the next.
pub(crate) const MAX_VOXEL: f32 = (1 << 23) as f32;

/// A tile and the triangles that touch it or its padding, in rising order.
pub(super) struct Bin {
    pub tile: IVec2,
    pub triangles: Vec<u32>,
}

impl Bin {
    /// Each piece that has triangles here, with those triangles.
    pub fn pieces<'a>(&'a self, geometry: &'a Geometry) -> impl Iterator<Item = (&'a Piece, &'a [u32])> {
        let mut rest = &self.triangles[..];
        std::iter::from_fn(move || {
            let piece = &geometry.pieces[geometry.piece_of(*rest.first()? as usize)];
            Some((
                piece,
                rest.split_off(..rest.partition_point(|&triangle| (triangle as usize) < piece.triangles.end))?,
            ))
        })
    }

    /// Hashes positions and not numbers, so that adding a piece elsewhere changes nothing here.
    pub fn hash(&self, geometry: &Geometry, seed: u64) -> u64 {
        self.pieces(geometry).fold(seed, |hash, (piece, triangles)| {
            let corners: Vec<[Vec3; 3]> =
                triangles.iter().map(|&triangle| geometry.triangle(triangle as usize)).collect();
            xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::cast_slice(&corners), hash ^ u64::from(piece.solid))
        })
    }
}

/// By row and then column.
pub(super) fn sort_into_tiles(geometry: &Geometry, rules: &Rules) -> Result<Vec<Bin>, BakeError> {
    if geometry.indices.len() > MAX_TRIANGLES {
        return Err(BakeError::TooLarge(MeshError::too_many_triangles().message));
    }
    check_reach(geometry, rules)?;
    let Some(bounds) = geometry.bounds() else { return Ok(Vec::new()) };

    let per_metre = 1.0 / f64::from(rules.grid.cell_size);
    let cell = |point: Vec3| IVec2::new(floor(f64::from(point.x) * per_metre), floor(f64::from(point.z) * per_metre));
    let low = cell(bounds.min).max(IVec2::new(rules.min[0], rules.min[2]));
    let high = cell(bounds.max).min(IVec2::new(rules.max[0], rules.max[2]));
    if low.cmpgt(high).any() {
        return Ok(Vec::new());
    }
    check_columns(high - low + 1, bounds, rules)?;

    let tile_of = |cell: IVec2| cell.div_euclid(IVec2::splat(rules.grid.tile_size));
    let (first, last) = (tile_of(low), tile_of(high));
    let across = last.x - first.x + 1;
    let tiles = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
    let mut bins: Vec<Bin> = tiles.map(|tile| Bin { tile, triangles: Vec::new() }).collect();
    let reach = rules.padding + 1;
    for (index, [a, b, c]) in geometry.triangles().enumerate() {
        let from = tile_of(cell(a.min(b).min(c)) - reach).max(first) - first;
        let to = tile_of(cell(a.max(b).max(c)) + reach).min(last) - first;
        for z in from.y..=to.y {
            for x in from.x..=to.x {
                bins[(z * across + x) as usize].triangles.push(index as u32);
            }
        }
    }
    bins.retain(|bin| !bin.triangles.is_empty());
    Ok(bins)
}

fn check_reach(geometry: &Geometry, rules: &Rules) -> Result<(), BakeError> {
    let reach = Vec3::new(rules.grid.cell_size, rules.grid.cell_height, rules.grid.cell_size) * MAX_VOXEL;
    let Some(far) = geometry.vertices.iter().position(|vertex| !vertex.abs().cmple(reach).all()) else {
        return Ok(());
    };
    let piece = &geometry.pieces[geometry.pieces.partition_point(|piece| piece.first_vertex <= far) - 1];
    Err(BakeError::TooLarge(format!(
        "Vertex {} of `{}` is at {:?}, too far away for the voxel grid, which ends {:.0} m from the origin.",
        far - piece.first_vertex + 1,
        piece.name,
        geometry.vertices[far].to_array(),
        reach.min_element(),
    )))
}

fn check_columns(cells: IVec2, bounds: Bounds, rules: &Rules) -> Result<(), BakeError> {
    let columns = cells.as_dvec2().element_product();
    if columns <= MAX_COLUMNS {
        return Ok(());
    }
    let enough = f64::from(rules.grid.cell_size) * (columns / MAX_COLUMNS).sqrt();
    Err(BakeError::TooLarge(format!(
        "The level is {:.0} × {:.0} m, which takes {columns:.0} voxel columns; the limit is 2,000,000,000. \
         Use a cell size of at least {:.2} m, or, if the level is in centimetres, a unit scale of 0.01.",
        bounds.size().x,
        bounds.size().z,
        (enough * 100.0).ceil() / 100.0,
    )))
}
