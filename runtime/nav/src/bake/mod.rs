//! Turns level geometry into tiles of convex polygons.
//!
//! Each tile goes through [`voxels`], [`floors`], [`layers`], [`outline`] and [`polygons`] by itself. Islands are
//! judged afterwards, when the tiles are joined into a mesh.

mod bins;
mod diagnose;
mod downward;
mod floors;
mod layers;
mod ledges;
mod outline;
mod polygons;
mod settings;
mod simplify;
mod source;
mod spans;
mod stages;
mod voxels;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use glam::IVec2;

use super::mesh::{AgentDimensions, Tile, TileSet};
use super::{Geometry, NavMesh};
use bins::Bin;
use settings::Rules;
pub use settings::{BakeSettings, BakeSource};
use source::Source;
pub use stages::{BakeStages, FloorPatch, Verdict};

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
        let source = Source::select(geometry, settings)?;
        let rules = Rules::new(settings);
        let bins = bins::sort_into_tiles(&source, &rules)?;
        progress.done.store(0, Relaxed);
        progress.total.store(bins.len(), Relaxed);

        let bake_one = |scratch: &mut Scratch, bin: &Bin| {
            let inputs = (!progress.cancelled.load(Relaxed)).then(|| bin.hash(&source, &rules))?;
            let place = earlier.binary_search_by_key(&(bin.tile.y, bin.tile.x), |tile| (tile.at.y, tile.at.x));
            let unchanged = place.ok().map(|place| earlier[place].clone()).filter(|tile| tile.inputs == inputs);
            let tile =
                unchanged.unwrap_or_else(|| Arc::new(Tile { inputs, ..bake_tile(&source, bin, &rules, scratch) }));
            progress.done.fetch_add(1, Relaxed);
            Some(tile)
        };
        let tiles: Vec<_> = prowl_base::parallel::map_with_scratch(&bins, bake_one).into_iter().flatten().collect();
        if progress.cancelled.load(Relaxed) {
            return Err(BakeError::Cancelled);
        }

        let had_floor = tiles.iter().any(|tile| !tile.polygons.is_empty());
        let mut mesh = Self::from_tiles(TileSet {
            inputs: input_hash(&source, settings, tiles.iter().map(|tile| tile.inputs)),
            grid: rules.grid,
            build: AgentDimensions {
                radius: settings.agent_radius,
                height: settings.agent_height,
                step: settings.max_step,
            },
            min_island: settings.min_island_area,
            tiles,
        });
        if mesh.polygon_count() == 0 {
            return Err(BakeError::NothingWalkable(diagnose::likely_cause(&source, settings, &rules, had_floor)));
        }
        let generated = ledges::find_links(&mesh, geometry, settings, progress).ok_or(BakeError::Cancelled)?;
        mesh.area_names = source.area_names;
        mesh.attach_links([&geometry.links[..], &generated].concat());
        Ok(mesh)
    }

    /// Whether baking this geometry with these settings would give this mesh. If not, the mesh is stale.
    pub fn is_bake_of(&self, geometry: &Geometry, settings: &BakeSettings) -> bool {
        let wanted = Source::select(geometry, settings).and_then(|source| {
            let rules = Rules::new(settings);
            let bins = bins::sort_into_tiles(&source, &rules)?;
            Ok(input_hash(&source, settings, bins.iter().map(|bin| bin.hash(&source, &rules))))
        });
        self.tiles().is_some_and(|tiles| wanted == Ok(tiles.inputs))
    }
}

fn input_hash(source: &Source, settings: &BakeSettings, tiles: impl Iterator<Item = u64>) -> u64 {
    prowl_base::hash::of(&(settings, &source.area_names, &source.geometry.links, tiles.collect::<Vec<_>>()))
}

/// Buffers that one thread uses for tile after tile.
#[derive(Default)]
struct Scratch {
    voxelizer: voxels::Voxelizer,
    floors: floors::Floors,
}

impl Scratch {
    /// Runs the stages that work on cells. Returns the first cell of the padded tile too.
    fn find_floors(&mut self, source: &Source, bin: &Bin, rules: &Rules) -> (IVec2, &spans::Spans, &floors::Floors) {
        let origin = bin.tile * rules.grid.tile_size - IVec2::splat(rules.padding);
        let spans = self.voxelizer.voxelize(source, bin, origin, rules);
        self.floors.rebuild(spans, origin, rules);
        bin.patches.iter().for_each(|&patch| self.floors.paint(&source.patches[patch], origin, rules));
        (origin, spans, &self.floors)
    }
}

fn bake_tile(source: &Source, bin: &Bin, rules: &Rules, scratch: &mut Scratch) -> Tile {
    let (.., floors) = scratch.find_floors(source, bin, rules);
    let mut tile = Tile { at: bin.tile, ..Tile::default() };
    for layer in layers::split(floors, rules) {
        let outlines = outline::trace(&layer, floors);
        polygons::add_to_tile(&outlines, &mut tile);
        tile.floors.push(layer.heights(floors));
    }
    tile
}
