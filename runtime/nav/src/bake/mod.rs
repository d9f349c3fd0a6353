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
mod columns;
mod compact_heightfield;
mod diagnose;
mod downward;
mod erosion;
mod fast_math;
mod format1_hash;
mod layers;
mod ledges;
mod link_finder;
mod outline;
mod pipeline;
mod polygons;
mod rasterizer;
mod sections;
mod segment;
mod settings;
mod simplify;
mod source;
mod stages;
mod treads;
mod voxels;
mod walls;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::mesh::{BakeMethod, Tile, TileSet};
use super::{Geometry, NavMesh};
pub use audit::{Barrier, CutOff, NearMiss, NearMissKind};
use bins::Bin;
use pipeline::{Scratch, bake_tile};
use settings::VoxelConfig;
pub use settings::{BakeSettings, BakeSource};
use source::SelectedGeometry;
pub use stages::{BakeStages, FloorPatch, Verdict};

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
        Self::bake_reusing(&[], geometry, settings, progress)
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
        let reusable = self.tiles().filter(|set| set.method == BakeMethod::Exact);
        Self::bake_reusing(reusable.map_or(&[], |set| &set.tiles), geometry, settings, progress)
    }

    fn bake_reusing(
        earlier: &[Arc<Tile>],
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        let source = SelectedGeometry::select(geometry, settings)?;
        let config = VoxelConfig::new(settings);
        let bins = bins::sort_into_tiles(&source, &config)?;
        progress.done.store(0, Relaxed);
        progress.total.store(bins.len(), Relaxed);

        let bake_one = |scratch: &mut Scratch, bin: &Bin| {
            if progress.canceled.load(Relaxed) {
                return None;
            }
            let inputs = bin.hash(&source, &config);
            let tile = match earlier.binary_search_by_key(&(bin.tile.y, bin.tile.x), |tile| (tile.at.y, tile.at.x)) {
                Ok(index) if earlier[index].inputs == inputs => earlier[index].clone(),
                _ => Arc::new(Tile { inputs, ..bake_tile(&source, bin, &config, scratch) }),
            };
            progress.done.fetch_add(1, Relaxed);
            Some(tile)
        };
        let tiles: Vec<_> = prowl_base::parallel::map_with_scratch(&bins, bake_one).into_iter().flatten().collect();
        if progress.canceled.load(Relaxed) {
            return Err(BakeError::Cancelled);
        }

        let had_floor = tiles.iter().any(|tile| !tile.polygons.is_empty());
        let mut mesh = Self::from_tiles(TileSet {
            method: BakeMethod::Exact,
            inputs: input_hash(&source, settings, tiles.iter().map(|tile| tile.inputs)),
            grid: config.grid,
            agent: settings.agent_dimensions(),
            min_island: settings.min_island_area,
            tiles,
        });
        if mesh.polygon_count() == 0 {
            return Err(BakeError::NothingWalkable(diagnose::likely_cause(&source, settings, &config, had_floor)));
        }
        let generated = link_finder::find_links(&mesh, geometry, settings, progress).ok_or(BakeError::Cancelled)?;
        mesh.area_names = source.area_names;
        mesh.attach_links([&geometry.links[..], &generated].concat());
        Ok(mesh)
    }

    /// Whether an older release baked this navmesh, with a less exact method. It still works, but a new bake may
    /// open doors and stairs that it lacks.
    pub fn is_from_older_bake(&self) -> bool {
        self.tiles().is_some_and(|set| set.method != BakeMethod::Exact)
    }

    /// Whether this navmesh was baked from this geometry with these settings. If not, the navmesh is out of date. A
    /// navmesh is not out of date only because an older release baked it.
    pub fn is_bake_of(&self, geometry: &Geometry, settings: &BakeSettings) -> bool {
        let Some(tiles) = self.tiles() else { return false };
        let wanted = SelectedGeometry::select(geometry, settings).and_then(|source| {
            if tiles.method == BakeMethod::WholeCells {
                return format1_hash::input_hash(&source, settings, tiles.grid);
            }
            let config = VoxelConfig::new(settings);
            let bins = bins::sort_into_tiles(&source, &config)?;
            Ok(input_hash(&source, settings, bins.iter().map(|bin| bin.hash(&source, &config))))
        });
        wanted == Ok(tiles.inputs)
    }
}

fn input_hash(source: &SelectedGeometry, settings: &BakeSettings, tiles: impl Iterator<Item = u64>) -> u64 {
    prowl_base::hash::of(&(settings, &source.area_names, &source.geometry.links, tiles.collect::<Vec<_>>()))
}
