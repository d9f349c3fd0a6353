//! Runs the stages of the bake on one tile.

use glam::IVec2;

use super::bins::Bin;
use super::compact_heightfield::CompactHeightfield;
use super::erosion::{ErodedTile, Erosion};
use super::settings::VoxelConfig;
use super::voxels::Voxelizer;
use super::{barriers, layers, outline, polygons};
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
        let origin = bin.tile * config.grid.tile_size - IVec2::splat(config.padding);
        let columns = self.voxelizer.voxelize(bin, origin, config);
        self.heightfield.rebuild(&columns);
        for area_volume in &bin.area_volumes {
            self.heightfield.mark_area(area_volume, origin, config);
        }
        let barriers = barriers::find(&self.heightfield, &columns);
        self.erosion.apply(barriers, &mut self.heightfield, config);
        ErodedTile { columns, heightfield: &self.heightfield, erosion: &self.erosion }
    }
}

pub(super) fn bake_tile(bin: &Bin, config: &VoxelConfig, scratch: &mut Scratch) -> Tile {
    let eroded = scratch.erode(bin, config);
    let mut tile = Tile { at: bin.tile, ..Tile::default() };
    for layer in layers::split(eroded.heightfield, config) {
        polygons::add_to_tile(&outline::trace(&layer, &eroded), config, &mut tile);
        tile.floors.push(layer.heights(eroded.heightfield, config));
    }
    tile
}
