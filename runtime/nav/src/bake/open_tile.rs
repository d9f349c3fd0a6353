//! A shortcut for a tile of open ground, which is most tiles of a terrain. With no wall, ledge or second story in the
//! tile or its padding, the tile is one square, and only its heights are left to find.

use glam::{IVec2, Vec4};

use super::columns::{Columns, LANES, List};
use super::voxels::voxel_top;
use crate::mesh::{Area, Floor, Side, Tile, TileCorner, TilePolygon, UNITS_PER_CELL};

/// `None` unless the tile is open ground, with no area types.
#[inline(never)]
pub(super) fn bake(at: IVec2, columns: &Columns) -> Option<Tile> {
    let config = columns.config;
    let tops = open_ground(columns)?;
    let voxel = |top: f32| voxel_top(f64::from(top) * config.voxels_per_meter);
    let [low, high] = range_of(&tops).map(voxel);
    if low < config.min[1] || high > config.max[1] {
        return None;
    }
    let size = config.grid.tile_size;
    let floor = if low == high {
        Floor::flat(low)
    } else {
        // As in any layer, the heights go one cell past the seams.
        let cells = config.padding as usize - 1..(config.padding + size) as usize + 1;
        let mut heights = Vec::with_capacity(cells.len() * cells.len());
        for z in cells.clone() {
            let row = &tops[z * columns.width..][cells.clone()];
            heights.extend(row.iter().map(|&top| (f64::from(top) * config.voxels_per_meter - f64::from(low)) as f32));
        }
        Floor::above_surface(IVec2::NEG_ONE, cells.len(), low, &heights)
    };
    let corner = |corner: IVec2| TileCorner { at: corner * size * UNITS_PER_CELL, side: Side::Seam };
    Some(Tile {
        at,
        polygons: vec![TilePolygon { corners: 4, floor: 0, area: Area::PLAIN }],
        corners: [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(corner).into(),
        floors: vec![floor],
        ..Tile::default()
    })
}

/// The height of each column, row after row, if an agent can step from every column to all its neighbors.
fn open_ground(columns: &Columns) -> Option<Vec<f32>> {
    let Columns { config, width, origin, .. } = *columns;
    let is_baked =
        |axis: usize, first: i32| config.min[axis] <= first && first + (width as i32 - 1) <= config.max[axis];
    let is_covered = columns.fragments.used.iter().all(|used| used.len() == width);
    if columns.has_areas || !is_covered || !is_baked(0, origin.x) || !is_baked(2, origin.y) {
        return None;
    }
    let groups = || (0..width).flat_map(|z| columns.row(z));
    // This test is the cheapest, and nearly every other tile soon fails it.
    if groups().any(|group| !group.has_floors() || group.highest(List::Others).cmpgt(group.highest(List::Floors)).any())
    {
        return None;
    }
    let mut tops = Vec::with_capacity(width * width + LANES);
    for z in 0..width {
        for group in columns.row(z) {
            let top = group.highest(List::Floors);
            let is_story_below = |high: Vec4| (high.cmplt(top - config.height) & high.cmpgt(Vec4::NEG_INFINITY)).any();
            if columns.list(group, List::Floors).any(|parts| is_story_below(parts.heights.high)) {
                return None;
            }
            tops.extend_from_slice(&top.to_array());
        }
        tops.truncate((z + 1) * width);
    }
    // A column without a floor has an infinite height, and so fails too. Without branches, this uses SIMD.
    let are_linked =
        |a: &[f32], b: &[f32]| a.iter().zip(b).fold(true, |all, (a, b)| all & ((a - b).abs() <= config.step));
    let is_open = are_linked(&tops, &tops[width..]) && tops.chunks_exact(width).all(|row| are_linked(row, &row[1..]));
    if is_open { Some(tops) } else { None }
}

fn range_of(heights: &[f32]) -> [f32; 2] {
    let (quartets, rest) = heights.as_chunks::<4>();
    let mut least = Vec4::INFINITY;
    let mut most = Vec4::NEG_INFINITY;
    for heights in quartets.iter().copied().map(Vec4::from).chain(rest.iter().copied().map(Vec4::splat)) {
        least = least.min(heights);
        most = most.max(heights);
    }
    [least.min_element(), most.max_element()]
}
