//! Bakes the tiles of a level one by one.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use glam::IVec2;
use prowl_base::parallel::map_with_scratch;

use super::bins::Bin;
use super::pipeline::{Scratch, bake_tile};
use super::source::SelectedGeometry;
use super::tile_range::{CellRange, tiles_of_level};
use super::{BakeError, BakeSettings};
use crate::mesh::Tile;
use crate::{Bounds, Geometry};

/// Bakes one tile of a level at a time, at the cost of that tile. Each is exactly as in a bake of the whole level.
///
/// Making a baker is cheap in a level of any size, so make a new one whenever the geometry changes. Several threads
/// can share one.
pub struct TileBaker {
    pub(super) source: SelectedGeometry,
    /// The buffers of bakes that have ended, for later ones to reuse.
    spare_scratch: Mutex<Vec<Scratch>>,
}

/// A tile whose polygons count their area types in the tile's own list.
pub struct BakedTile {
    pub(crate) tile: Tile,
    pub(crate) area_names: Vec<String>,
}

impl TileBaker {
    /// A baker for the geometry as it is now. Fails if a setting is invalid, or if the level exceeds a limit.
    pub fn new(geometry: &Geometry, settings: &BakeSettings) -> Result<Self, BakeError> {
        Ok(Self { source: SelectedGeometry::select(geometry, settings)?, spare_scratch: Mutex::default() })
    }

    /// The geometry that is baked.
    pub fn geometry(&self) -> &Geometry {
        &self.source.geometry
    }

    /// The settings that it is baked with.
    pub fn settings(&self) -> &BakeSettings {
        &self.source.settings
    }

    /// The width of a tile, in meters.
    pub fn tile_width(&self) -> f32 {
        let grid = self.source.config.grid;
        grid.cell_size * grid.tile_size as f32
    }

    /// The area types of the whole level, sorted. This reads every piece.
    pub fn area_names(&self) -> Vec<String> {
        self.source.area_names()
    }

    /// Every tile that the level covers, sorted by row and then column. Fails if the level is too large to bake whole.
    pub fn tiles(&self) -> Result<Vec<IVec2>, BakeError> {
        let mut tiles = self.tiles_under_level()?;
        tiles.retain(|&position| self.covers(position));
        Ok(tiles)
    }

    /// Whether any geometry to bake is over a tile.
    pub fn covers(&self, position: IVec2) -> bool {
        self.bin(position).is_some()
    }

    /// The tiles that geometry inside a box can affect, sorted by row and then column. The level need not cover them.
    pub fn tiles_affected_by(&self, bounds: Bounds) -> impl Iterator<Item = IVec2> + use<> {
        let config = &self.source.config;
        CellRange::under(&bounds, config).padded(config).baked(config).tiles(config)
    }

    /// The tiles that the pieces with this name can affect, sorted by row and then column.
    ///
    /// Ask a baker whose geometry has the pieces: one made after adding them, or one made before removing them.
    pub fn tiles_affected_by_piece(&self, name: &str) -> Vec<IVec2> {
        let parts = self.geometry().pieces.named(name).flat_map(|piece| &piece.parts);
        let baked = parts.filter(|part| self.settings().includes(part));
        let tiles: BTreeSet<_> =
            baked.flat_map(|part| self.tiles_affected_by(part.bounds)).map(|at| (at.y, at.x)).collect();
        tiles.into_iter().map(|(z, x)| IVec2::new(x, z)).collect()
    }

    /// A hash of all that a tile is baked from, or `None` if the level does not cover the tile. While the hash is the
    /// same, the tile need not be baked again. It costs a small fraction of a bake.
    pub fn input_hash(&self, position: IVec2) -> Option<u64> {
        Some(self.bin(position)?.hash(&self.source.config))
    }

    /// A hash of all that the whole navmesh is baked from. It hashes every tile.
    pub fn level_hash(&self) -> Result<u64, BakeError> {
        let hashes = map_with_scratch(&self.tiles_under_level()?, |(), &position| self.input_hash(position));
        Ok(self.combine_hashes(hashes.into_iter().flatten()))
    }

    /// Bakes one tile. Returns `None` if the level does not cover it.
    pub fn bake(&self, position: IVec2) -> Option<BakedTile> {
        let bin = self.bin(position)?;
        Some(self.bake_bin(&bin, bin.hash(&self.source.config)))
    }

    pub(super) fn bin(&self, position: IVec2) -> Option<Bin<'_>> {
        Bin::of_covered(&self.source, position)
    }

    pub(super) fn bake_bin(&self, bin: &Bin, inputs: u64) -> BakedTile {
        let spare = || self.spare_scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let tile = Tile { inputs, ..bake_tile(bin, &self.source.config, &mut scratch) };
        spare().push(scratch);
        BakedTile { tile, area_names: bin.area_names.iter().map(|&name| name.to_owned()).collect() }
    }

    /// The tiles that the level may cover.
    pub(super) fn tiles_under_level(&self) -> Result<Vec<IVec2>, BakeError> {
        tiles_of_level(self.source.bounds(), &self.source.config)
    }

    /// The level's hash, from those of the tiles that it covers.
    pub(super) fn combine_hashes(&self, tiles: impl Iterator<Item = u64>) -> u64 {
        prowl_base::hash::of(&(self.settings(), self.area_names(), self.geometry().links(), Vec::from_iter(tiles)))
    }
}

impl std::fmt::Debug for TileBaker {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "TileBaker({:?})", self.geometry())
    }
}
