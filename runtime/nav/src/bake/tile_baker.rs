//! Bakes the tiles of a level one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use glam::IVec2;
use prowl_base::parallel::map_with_scratch;

use super::bins::Bin;
use super::pipeline::{Scratch, bake_tile};
use super::source::SelectedGeometry;
use super::tile_range::{CellRange, tiles_of_level};
use super::{BakeError, BakeSettings};
use crate::mesh::{BakeInfo, BakeMethod, Tile};
use crate::{Bounds, Geometry, NavMesh, NavTile, TilePosition};

/// How many tiles a baker keeps for the links of their neighbors.
const MAX_RECENT_TILES: usize = 256;

/// Bakes one tile of a level at a time, at the cost of that tile. Each is exactly as in a bake of the whole level.
///
/// Making a baker is cheap in a level of any size, so make a new one whenever the geometry changes. Several threads
/// can share one.
pub struct TileBaker {
    pub(super) source: SelectedGeometry,
    /// The buffers of bakes that have ended, for later ones to reuse.
    spare_scratch: Mutex<Vec<Scratch>>,
    /// Tiles without their links. It is used only if links are generated.
    recent_tiles: Mutex<BTreeMap<TilePosition, NavTile>>,
}

impl TileBaker {
    /// A baker for the geometry as it is now. Fails if a setting is invalid, or if the level exceeds a limit.
    pub fn new(geometry: &Geometry, settings: &BakeSettings) -> Result<Self, BakeError> {
        Ok(Self {
            source: SelectedGeometry::select(geometry, settings)?,
            spare_scratch: Mutex::default(),
            recent_tiles: Mutex::default(),
        })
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
    pub fn tiles(&self) -> Result<Vec<TilePosition>, BakeError> {
        let under_level = self.tiles_under_level()?.into_iter().map(TilePosition::from);
        Ok(under_level.filter(|&position| self.covers(position)).collect())
    }

    /// Whether any geometry to bake is over a tile.
    pub fn covers(&self, position: TilePosition) -> bool {
        self.bin(position).is_some()
    }

    /// The tiles that geometry inside a box can affect, sorted by row and then column. The level need not cover them.
    pub fn tiles_affected_by(&self, bounds: Bounds) -> impl Iterator<Item = TilePosition> + use<> {
        let config = &self.source.config;
        CellRange::under(&bounds, config)
            .padded(config)
            .grown(self.link_rings() * config.grid.tile_size)
            .baked(config)
            .tiles(config)
            .map(TilePosition::from)
    }

    /// The tiles that the pieces with this name can affect, sorted by row and then column.
    ///
    /// Ask a baker whose geometry has the pieces: one made after adding them, or one made before removing them.
    pub fn tiles_affected_by_piece(&self, name: &str) -> Vec<TilePosition> {
        let parts = self.geometry().pieces.named(name).flat_map(|piece| &piece.parts);
        let baked = parts.filter(|part| self.settings().includes(part));
        let tiles: BTreeSet<_> = baked.flat_map(|part| self.tiles_affected_by(part.bounds)).collect();
        tiles.into_iter().collect()
    }

    /// A hash of all that a tile is baked from, or `None` if the level does not cover the tile. While the hash is the
    /// same, the tile need not be baked again. It costs a small fraction of a bake.
    pub fn input_hash(&self, position: TilePosition) -> Option<u64> {
        Some(self.hash_with_links(&self.bin(position)?, |other| self.polygon_hash(other)))
    }

    /// A hash of all that the whole navmesh is baked from. It hashes every tile.
    pub fn level_hash(&self) -> Result<u64, BakeError> {
        prowl_base::pool::apart_from_steps(|| self.hash_every_tile())
    }

    fn hash_every_tile(&self) -> Result<u64, BakeError> {
        let positions = self.tiles_under_level()?;
        let known = self.polygon_hashes_for_links(&positions);
        let hashes = map_with_scratch(&positions, |(), &position| {
            Some(self.hash_with_links(&self.bin(position.into())?, |other| known.get(&other).copied()))
        });
        Ok(self.combine_hashes(hashes.into_iter().flatten()))
    }

    /// Bakes one tile, with the generated links that start in it. Returns `None` if the level does not cover it.
    pub fn bake(&self, position: TilePosition) -> Option<NavTile> {
        if self.link_rings() == 0 {
            return self.bake_polygons(position);
        }
        Some(self.add_links(&self.recent_polygons(position)?, |other| self.recent_polygons(other)))
    }

    /// Bakes one tile, without its links.
    pub(crate) fn bake_polygons(&self, position: TilePosition) -> Option<NavTile> {
        let bin = self.bin(position)?;
        Some(self.bake_bin(&bin, self.hash_with_links(&bin, |other| self.polygon_hash(other))))
    }

    fn recent_polygons(&self, position: TilePosition) -> Option<NavTile> {
        let recent = || self.recent_tiles.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = recent().get(&position) {
            return Some(known.clone());
        }
        let tile = self.bake_polygons(position)?;
        let mut recent = recent();
        if recent.len() >= MAX_RECENT_TILES {
            recent.clear();
        }
        recent.insert(position, tile.clone());
        Some(tile)
    }

    /// A hash of what a tile's polygons are baked from.
    fn polygon_hash(&self, position: TilePosition) -> Option<u64> {
        Some(self.bin(position)?.hash(&self.source.config))
    }

    /// The polygon hashes of many tiles, each computed once. It is empty if no links are generated.
    pub(super) fn polygon_hashes_for_links(&self, positions: &[IVec2]) -> BTreeMap<TilePosition, u64> {
        if self.link_rings() == 0 {
            return BTreeMap::new();
        }
        let hashes =
            map_with_scratch(positions, |(), &position| Some((position.into(), self.polygon_hash(position.into())?)));
        hashes.into_iter().flatten().collect()
    }

    /// A hash of what a tile's polygons and links are made from.
    pub(super) fn hash_with_links(&self, bin: &Bin, polygon_hash: impl Fn(TilePosition) -> Option<u64>) -> u64 {
        if self.link_rings() == 0 {
            return bin.hash(&self.source.config);
        }
        let around = Vec::from_iter(self.link_neighborhood(bin.tile.into()).map(polygon_hash));
        prowl_base::hash::of(&(self.settings(), around))
    }

    /// A navmesh with the level's area types and placed links, but with no tiles. Add tiles with [`NavMesh::change`].
    pub fn empty_mesh(&self) -> Result<NavMesh, BakeError> {
        self.source.check_links()?;
        Ok(NavMesh::without_tiles(self.info(), self.area_names(), self.geometry().links().to_vec()))
    }

    /// The hashes are left at 0, because they cost a visit to every tile.
    pub(crate) fn info(&self) -> BakeInfo {
        BakeInfo {
            method: BakeMethod::Exact,
            inputs: 0,
            tile_inputs: 0,
            grid: self.source.config.grid,
            agent: self.settings().agent_dimensions(),
            min_island: self.settings().min_island_area,
        }
    }

    pub(super) fn bin(&self, position: TilePosition) -> Option<Bin<'_>> {
        Bin::of_covered(&self.source, position.into())
    }

    pub(super) fn bake_bin(&self, bin: &Bin, inputs: u64) -> NavTile {
        let spare = || self.spare_scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let area_names = bin.area_names.iter().map(|&name| name.to_owned()).collect();
        let tile = Tile { inputs, area_names, ..bake_tile(bin, &self.source.config, &mut scratch) };
        spare().push(scratch);
        NavTile::new(Arc::new(tile), &self.info())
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
