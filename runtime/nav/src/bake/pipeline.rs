//! Runs the stages of the bake on one tile.

use super::bins::Bin;
use super::columns::Columns;
use super::compact_heightfield::CompactHeightfield;
use super::erosion::{ErodedTile, Erosion};
use super::settings::VoxelConfig;
use super::voxels::Voxelizer;
use super::{barriers, layers, open_tile, outline, polygons};
use crate::mesh::Tile;

/// Buffers that one thread reuses for all its tiles.
#[derive(Default)]
pub(super) struct Scratch {
    voxelizer: Voxelizer,
    heightfield: CompactHeightfield,
    erosion: Erosion,
}

impl Scratch {
    /// Runs the stages that work on cells.
    pub fn erode<'a>(&'a mut self, bin: &Bin, config: &'a VoxelConfig) -> ErodedTile<'a> {
        let columns = self.voxelizer.voxelize(bin, config);
        erode(bin, columns, &mut self.heightfield, &mut self.erosion)
    }
}

fn erode<'a>(
    bin: &Bin,
    columns: Columns<'a>,
    heightfield: &'a mut CompactHeightfield,
    erosion: &'a mut Erosion,
) -> ErodedTile<'a> {
    heightfield.rebuild(&columns);
    for area_volume in &bin.area_volumes {
        heightfield.mark_area(area_volume, columns.origin, columns.config);
    }
    let barriers = barriers::find(heightfield, &columns);
    erosion.apply(barriers, heightfield, columns.config);
    ErodedTile { columns, heightfield, erosion }
}

pub(super) fn bake_tile(bin: &Bin, config: &VoxelConfig, scratch: &mut Scratch) -> Tile {
    let columns = scratch.voxelizer.voxelize(bin, config);
    if bin.area_volumes.is_empty()
        && let Some(tile) = open_tile::bake(bin.tile, &columns)
    {
        return tile;
    }
    let eroded = erode(bin, columns, &mut scratch.heightfield, &mut scratch.erosion);
    let mut tile = Tile { at: bin.tile, ..Tile::default() };
    for layer in layers::split(eroded.heightfield, config) {
        polygons::add_to_tile(&outline::trace(&layer, &eroded), config, &mut tile);
        tile.floors.push(layer.heights(eroded.heightfield, config));
    }
    tile
}
