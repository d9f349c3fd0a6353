//! Turns level geometry into tiles of convex polygons.
//!
//! Each tile goes through [`voxels`], [`compact_heightfield`], [`barriers`], [`erosion`], [`layers`], [`outline`] and
//! [`polygons`] independently, in the [`pipeline`]. Voxels decide what is floor and how floors connect. Where a floor
//! ends is measured on the level's triangles. Small islands are removed afterward, when the tiles are joined into a
//! navmesh.

mod audit;
mod barriers;
mod bevel;
mod bins;
mod clip;
mod coarse;
mod columns;
mod compact_heightfield;
mod diagnose;
mod downward;
mod erosion;
mod fast_math;
mod format1_hash;
mod headroom;
mod key_set;
mod layers;
mod ledges;
mod link_finder;
mod margin;
mod open_tile;
mod openings;
mod outline;
mod pipeline;
mod polygons;
mod rasterizer;
mod rim;
mod sections;
mod segment;
mod settings;
mod shared_edges;
mod simplify;
mod source;
mod stages;
mod streaming;
mod tile_baker;
mod tile_links;
mod tile_range;
mod treads;
mod voxels;
mod walls;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use prowl_base::parallel::map_with_scratch;

use super::mesh::{BakeInfo, BakeMethod};
use super::{ChangeError, Geometry, NavMesh, NavTile, TilePosition};
pub use audit::{Barrier, CutOff, NearMiss, NearMissKind};
pub use settings::{BakeSettings, BakeSource};
pub use stages::{BakeStages, FloorPatch, Verdict};
pub use tile_baker::TileBaker;

/// Why a bake produced no navmesh.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// A setting, a link or an area volume has an invalid value.
    #[error("{0}")]
    Settings(String),
    /// The level exceeds a size limit.
    #[error("{0}")]
    TooLarge(String),
    /// No walkable surface was found. The text gives the likely cause.
    #[error("Nothing is walkable. {0}")]
    NothingWalkable(String),
    /// [`BakeProgress::cancel`] was called.
    #[error("The bake was canceled.")]
    Cancelled,
}

/// Lets another thread read a bake's progress, and cancel the bake.
#[derive(Debug, Default)]
pub struct BakeProgress {
    done: AtomicUsize,
    total: AtomicUsize,
    canceled: AtomicBool,
}

impl BakeProgress {
    /// The fraction of the tiles that are baked, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32
    }

    /// Makes the bake return [`BakeError::Cancelled`] as soon as the tiles in progress are finished.
    pub fn cancel(&self) {
        self.canceled.store(true, Relaxed);
    }
}

impl NavMesh {
    /// Builds a navmesh from level geometry. The result is the same at any thread count.
    #[doc(alias("build", "generate", "recast", "dtCreateNavMeshData"))]
    pub fn bake(geometry: &Geometry, settings: &BakeSettings) -> Result<Self, BakeError> {
        Self::bake_with_progress(geometry, settings, &BakeProgress::default())
    }

    /// Like [`bake`](Self::bake), but reports its progress and can be canceled.
    pub fn bake_with_progress(
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        Self::default().rebake(geometry, settings, progress)
    }

    /// Bakes a level that has changed since this navmesh was baked. Only the affected tiles are baked again, and
    /// the result is the same as that of a full bake.
    #[doc(alias = "rebuild")]
    pub fn rebake(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        prowl_base::pool::apart_from_steps(|| self.bake_changed_tiles(geometry, settings, progress))
    }

    fn bake_changed_tiles(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        let baker = TileBaker::new(geometry, settings)?;
        let source = &baker.source;
        source.check_links()?;
        let positions = baker.tiles_under_level()?;
        progress.done.store(0, Relaxed);
        progress.total.store(positions.len(), Relaxed);

        let polygon_hashes = baker.polygon_hashes_for_links(&positions);
        let earlier = |position: TilePosition, inputs: u64| {
            self.tile_at(position).filter(|earlier| earlier.tile.inputs == inputs && !self.is_from_older_bake())
        };
        let bake_or_reuse = |bin: bins::Bin| {
            let inputs = baker.hash_with_links(&bin, |position| polygon_hashes.get(&position).copied());
            earlier(bin.tile.into(), inputs).cloned().unwrap_or_else(|| baker.bake_bin(&bin, inputs))
        };
        let tiles = map_with_scratch(&positions, |(), &position| {
            if progress.canceled.load(Relaxed) {
                return None;
            }
            let tile = baker.bin(position.into()).map(bake_or_reuse);
            progress.done.fetch_add(1, Relaxed);
            tile
        });
        let mut tiles: Vec<_> = tiles.into_iter().flatten().collect();
        if baker.link_rings() > 0 {
            let tile_at =
                |position| Some(tiles[tiles.binary_search_by_key(&position, NavTile::position).ok()?].clone());
            tiles = map_with_scratch(&tiles, |(), baked| {
                if progress.canceled.load(Relaxed) || earlier(baked.position(), baked.tile.inputs).is_some() {
                    return baked.clone();
                }
                baker.add_links(baked, tile_at)
            });
        }
        if progress.canceled.load(Relaxed) {
            return Err(BakeError::Cancelled);
        }

        let had_floor = tiles.iter().any(|baked| !baked.tile.polygons.is_empty());
        let inputs = tiles.iter().map(|baked| baked.tile.inputs);
        let info = BakeInfo {
            inputs: baker.combine_hashes(inputs.clone()),
            tile_inputs: BakeInfo::sum_of_inputs(inputs),
            ..baker.info()
        };
        let mut mesh = Self::without_tiles(info, baker.area_names(), geometry.links().to_vec());
        mesh.add_tiles(tiles)?;
        if mesh.polygon_count() == 0 {
            return Err(BakeError::NothingWalkable(diagnose::likely_cause(source, had_floor)));
        }
        Ok(mesh)
    }

    /// Whether an older release baked this navmesh, with a less exact method. It still works, but a new bake may
    /// open doors and stairs that it lacks.
    pub fn is_from_older_bake(&self) -> bool {
        self.info.method == BakeMethod::WholeCells
    }

    /// Whether this navmesh was baked from this geometry with these settings. If not, the navmesh is out of date. A
    /// navmesh is not out of date only because an older release baked it.
    pub fn is_bake_of(&self, geometry: &Geometry, settings: &BakeSettings) -> bool {
        self.baked_inputs().is_some() && self.is_part_of_bake(geometry, settings)
    }

    /// Like [`is_bake_of`](Self::is_bake_of), for a navmesh from a file of which some tiles are not loaded.
    #[doc(hidden)]
    pub fn is_part_of_bake(&self, geometry: &Geometry, settings: &BakeSettings) -> bool {
        let wanted = if self.is_from_older_bake() {
            format1_hash::input_hash(geometry, settings, self.info.grid)
        } else {
            TileBaker::new(geometry, settings).and_then(|baker| baker.level_hash())
        };
        wanted == Ok(self.info.inputs) || streaming::source_hash(geometry, settings) == self.info.inputs
    }
}

impl From<ChangeError> for BakeError {
    fn from(error: ChangeError) -> Self {
        Self::TooLarge(error.to_string())
    }
}
