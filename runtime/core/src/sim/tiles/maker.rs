//! Makes one tile, with its generated links and cover points. The result depends only on the geometry and the settings.

use std::sync::{Arc, PoisonError};

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use prowl_nav::{BakeError, BakeSettings, Geometry, NavMesh, NavTile, RayCaster, TileBaker, TilePosition};

use super::reach::square_around;
use super::{TileCache, TileFile};
use crate::assets::Finding;
use crate::logic::FindingCode;
use crate::places::{CoverPoint, CoverSettings};
use crate::sim::Stage;

/// Only tiles that are tiny for their agent would need more.
const MAX_COVER_RINGS: f32 = 4.0;

/// Where the level's own tiles are, which need no bake.
#[derive(Clone)]
enum LevelTiles {
    Mesh(Arc<NavMesh>),
    File(Arc<TileFile>),
    None,
}

/// Makes the tiles of one profile from one version of the geometry. Several threads can share one.
pub(crate) struct TileMaker {
    baker: TileBaker,
    level_tiles: LevelTiles,
    /// The stage's navmesh, if it is streamed.
    streamed_mesh: Option<NavMesh>,
    /// Whether the geometry differs from the level's.
    is_edited: bool,
    cover: Option<CoverSettings>,
    cache: Arc<TileCache>,
    settings_hash: u64,
}

#[derive(Clone, Default)]
pub(crate) struct MadeTile {
    /// `None` where there is no geometry.
    pub tile: Option<NavTile>,
    /// `None` if the level generates no cover, or if the points that it generated as a whole hold for this tile.
    pub cover: Option<Arc<[CoverPoint]>>,
    /// What was wrong with the tile in its file.
    pub problem: Option<Finding>,
}

impl TileMaker {
    /// For a stage's own geometry. The stage must be streamed, or its navmesh must fit the settings.
    pub fn of_level(
        stage: &Stage,
        profile: Option<&str>,
        settings: &BakeSettings,
        cover: Option<&CoverSettings>,
    ) -> Result<Self, BakeError> {
        let level_tiles = match stage.streamed_mesh(profile) {
            Some(streamed) => streamed.file.clone().map_or(LevelTiles::None, LevelTiles::File),
            None => stage.own_mesh(profile).cloned().map_or(LevelTiles::None, LevelTiles::Mesh),
        };
        Ok(Self {
            baker: TileBaker::new(stage.geometry(), settings)?,
            level_tiles,
            streamed_mesh: if stage.is_streamed() { stage.mesh(profile).cloned() } else { None },
            is_edited: false,
            cover: cover.cloned(),
            cache: stage.tile_cache.clone(),
            settings_hash: prowl_base::hash::of(settings),
        })
    }

    /// For the same level, with geometry that has been changed at run time.
    pub fn edited(&self, geometry: &Geometry) -> Result<Self, BakeError> {
        Ok(Self {
            baker: TileBaker::new(geometry, self.baker.settings())?,
            level_tiles: self.level_tiles.clone(),
            streamed_mesh: self.streamed_mesh.clone(),
            is_edited: true,
            cover: self.cover.clone(),
            cache: self.cache.clone(),
            settings_hash: self.settings_hash,
        })
    }

    pub fn baker(&self) -> &TileBaker {
        &self.baker
    }

    /// How many rings of tiles around a tile can change its cover points.
    pub fn cover_rings(&self) -> i32 {
        let reach = self.cover.as_ref().map_or(0.0, |_| CoverSettings::reach(self.baker.settings().agent_radius));
        (reach / self.baker.tile_width()).ceil().min(MAX_COVER_RINGS) as i32
    }

    pub fn make(&self, position: TilePosition) -> MadeTile {
        let mut made = MadeTile::default();
        match &self.level_tiles {
            _ if self.is_edited => {}
            LevelTiles::Mesh(mesh) => return MadeTile { tile: mesh.tile_at(position).cloned(), ..made },
            LevelTiles::File(file) => match file.read(position) {
                Ok(None) => return made,
                Ok(tile) => made.tile = tile,
                Err(problem) => made.problem = Some(problem),
            },
            LevelTiles::None => {}
        }
        if made.tile.is_none() {
            made.tile = self.baked_tile(position).or_else(|| self.streamed_mesh.as_ref()?.blank_tile(position));
        }
        made.cover = self.cover.as_ref().map(|settings| self.cover_in(position, settings));
        made
    }

    /// A damaged tile is reported only when it is loaded itself.
    fn neighbor(&self, position: TilePosition) -> Option<NavTile> {
        match &self.level_tiles {
            LevelTiles::File(file) if !self.is_edited => {
                file.read(position).unwrap_or_else(|_| self.baked_tile(position))
            }
            _ => self.baked_tile(position),
        }
    }

    fn baked_tile(&self, position: TilePosition) -> Option<NavTile> {
        let inputs = self.baker.input_hash(position)?;
        if let LevelTiles::Mesh(mesh) = &self.level_tiles
            && let Some(unchanged) = mesh.tile_at(position).filter(|tile| tile.input_hash() == inputs)
        {
            return Some(unchanged.clone());
        }
        let key = prowl_base::hash::of(&(self.settings_hash, inputs));
        let tile = self.cache.get(key).or_else(|| self.baker.bake(position))?;
        self.cache.insert(key, tile.clone());
        Some(tile)
    }

    fn cover_in(&self, position: TilePosition, settings: &CoverSettings) -> Arc<[CoverPoint]> {
        // Alone, the tile would have walls along its borders.
        let surroundings =
            self.baker.join(square_around(position, self.cover_rings()).filter_map(|at| self.neighbor(at)));
        let width = self.baker.tile_width();
        let center = (Vec2::new(position.x as f32, position.z as f32) + 0.5) * width;
        // A point just beyond the tile can make one inside it needless.
        let is_near = |point: Vec3| (ground(point) - center).abs().max_element() <= width / 2.0 + settings.spacing;
        let rays = RayCaster::new(Arc::new(self.baker.geometry().clone()));
        let points = settings.generate_where(&surroundings, &rays, is_near).into_iter();
        points.filter(|point| surroundings.tile_position(point.position) == position).collect()
    }
}

impl TileFile {
    fn read(&self, position: TilePosition) -> Result<Option<NavTile>, Finding> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let tile = file.read_tile(position).map_err(|error| match error {
            prowl_nav::NavMeshError::DamagedTile { .. } => error.to_string(),
            _ => format!("Tile {position} is missing. {error}"),
        });
        tile.map_err(|message| Finding::warning(&self.path, message).with_code(FindingCode::NavMeshNotBaked))
    }
}

/// Makes many tiles on all threads, and waits for them.
pub(crate) fn make_all(tiles: &[(&TileMaker, TilePosition)]) -> Vec<MadeTile> {
    if tiles.is_empty() {
        return Vec::new();
    }
    prowl_base::pool::apart_from_steps(|| {
        prowl_base::parallel::map_with_scratch(tiles, |(), (maker, position)| maker.make(*position))
    })
}
