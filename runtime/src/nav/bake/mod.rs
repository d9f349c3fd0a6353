//! Turns level geometry into tiles of convex polygons.
//!
//! Each tile goes through [`voxels`], [`floors`], [`layers`], [`outline`] and [`polygons`] by itself. Islands are
//! judged afterwards, when the tiles are joined into a mesh.

mod bins;
mod diagnose;
mod floors;
mod layers;
mod outline;
mod polygons;
mod settings;
mod simplify;
mod spans;
mod voxels;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use glam::IVec2;

use super::mesh::{Tile, TileSet};
use super::{Geometry, NavMesh};
use bins::Bin;
pub use settings::BakeSettings;
pub(crate) use settings::Grid;
use settings::Rules;

/// Why a bake gave no mesh.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// A setting makes no sense.
    #[error("{0}")]
    Settings(String),
    /// The level is past a limit.
    #[error("{0}")]
    TooLarge(String),
    /// No floor was left. The text names the likely cause.
    #[error("Nothing is walkable. {0}")]
    NothingWalkable(String),
    /// [`BakeProgress::cancel`] was called.
    #[error("The bake was cancelled.")]
    Cancelled,
}

/// Lets another thread watch a bake, and cancel it.
#[derive(Debug, Default)]
pub struct BakeProgress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl BakeProgress {
    /// The share of the tiles that are baked, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32
    }

    /// Makes the bake return [`BakeError::Cancelled`] once the tiles in hand are done.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl NavMesh {
    /// Bakes a level. The result is the same at any thread count.
    pub fn bake(geometry: &Geometry, settings: &BakeSettings) -> Result<Self, BakeError> {
        Self::bake_with_progress(geometry, settings, &BakeProgress::default())
    }

    /// The same as [`bake`](Self::bake), reporting as it goes.
    pub fn bake_with_progress(
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        Self::bake_reusing(&[], geometry, settings, progress)
    }

    /// Bakes a level that has changed since this mesh was baked. Only the tiles that the change touches are baked
    /// again, and the result is the same as that of a full bake.
    pub fn rebake(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        Self::bake_reusing(self.tiles().map_or(&[], |set| &set.tiles), geometry, settings, progress)
    }

    fn bake_reusing(
        earlier: &[Arc<Tile>],
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        settings.validate()?;
        let rules = Rules::new(settings);
        let bins = bins::sort_into_tiles(geometry, &rules)?;
        progress.done.store(0, Relaxed);
        progress.total.store(bins.len(), Relaxed);

        // Islands are judged after the tiles are baked, so that setting spoils none of them.
        let settings_hash = crate::hash::of(&BakeSettings { min_island_area: 0.0, ..*settings });
        let bake_one = |scratch: &mut Scratch, bin: &Bin| {
            let inputs = (!progress.cancelled.load(Relaxed)).then(|| bin.hash(geometry, settings_hash))?;
            let place = earlier.binary_search_by_key(&(bin.tile.y, bin.tile.x), |tile| (tile.at.y, tile.at.x));
            let unchanged = place.ok().map(|place| earlier[place].clone()).filter(|tile| tile.inputs == inputs);
            let tile =
                unchanged.unwrap_or_else(|| Arc::new(Tile { inputs, ..bake_tile(geometry, bin, &rules, scratch) }));
            progress.done.fetch_add(1, Relaxed);
            Some(tile)
        };
        let tiles: Vec<_> = crate::parallel::map_with_scratch(&bins, bake_one).into_iter().flatten().collect();
        if progress.cancelled.load(Relaxed) {
            return Err(BakeError::Cancelled);
        }

        let had_floor = tiles.iter().any(|tile| !tile.polygons.is_empty());
        let inputs = input_hash(geometry, settings);
        let mesh = Self::from_tiles(TileSet { inputs, grid: rules.grid, min_island: settings.min_island_area, tiles });
        if mesh.polygon_count() == 0 {
            return Err(BakeError::NothingWalkable(diagnose::likely_cause(geometry, settings, &rules, had_floor)));
        }
        Ok(mesh)
    }

    /// Whether baking this geometry with these settings would give this mesh. If not, the mesh is stale.
    pub fn is_bake_of(&self, geometry: &Geometry, settings: &BakeSettings) -> bool {
        self.tiles().is_some_and(|tiles| tiles.inputs == input_hash(geometry, settings))
    }
}

/// Hashes triangles and not files, so that line endings and comments never make a bake stale.
fn input_hash(geometry: &Geometry, settings: &BakeSettings) -> u64 {
    let solids: Vec<_> = geometry.pieces.iter().filter(|piece| piece.solid).map(|piece| &piece.triangles).collect();
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    hasher.update(&crate::hash::of(&(settings, solids)).to_le_bytes());
    hasher.update(bytemuck::cast_slice(&geometry.vertices));
    hasher.update(bytemuck::cast_slice(&geometry.indices));
    hasher.digest()
}

/// Buffers that one thread uses for tile after tile.
#[derive(Default)]
struct Scratch {
    voxelizer: voxels::Voxelizer,
    floors: floors::Floors,
}

fn bake_tile(geometry: &Geometry, bin: &Bin, rules: &Rules, scratch: &mut Scratch) -> Tile {
    let origin = bin.tile * rules.grid.tile_size - IVec2::splat(rules.padding);
    let spans = scratch.voxelizer.voxelize(geometry, bin, origin, rules);
    scratch.floors.rebuild(spans, origin, rules);

    let mut tile = Tile { at: bin.tile, ..Tile::default() };
    for layer in layers::split(&scratch.floors, rules) {
        let outlines = outline::trace(&layer, &scratch.floors);
        polygons::add_to_tile(&outlines, &mut tile);
        tile.floors.push(layer.heights(&scratch.floors));
    }
    tile
}
