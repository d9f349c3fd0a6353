//! What a world needs to load tiles one by one.
//!
//! Whether a streamed level's file is up to date must be known without a look at every tile. So the file has a hash of
//! the geometry itself.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::ground;

use super::{BakeError, BakeProgress, BakeSettings, TileBaker};
use crate::mesh::Tile;
use crate::{Geometry, NavMesh, NavTile, TilePosition};

pub(super) fn source_hash(geometry: &Geometry, settings: &BakeSettings) -> u64 {
    prowl_base::hash::of(&(geometry.content_hash(), settings))
}

impl BakeSettings {
    /// The width of a tile, in meters.
    #[doc(hidden)]
    pub fn tile_width(&self) -> f32 {
        self.effective_cell_size() * self.tile_size as f32
    }
}

impl NavTile {
    /// See [`TileBaker::input_hash`].
    #[doc(hidden)]
    pub fn input_hash(&self) -> u64 {
        self.tile.inputs
    }
}

impl NavMesh {
    /// The file for streaming a navmesh that was baked whole from this geometry with these settings. It has a coarse
    /// graph.
    #[doc(hidden)]
    pub fn to_streaming_bytes(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        has_tiles: bool,
        progress: &BakeProgress,
    ) -> Result<Vec<u8>, BakeError> {
        let mut mesh = prowl_base::pool::apart_from_steps(|| self.with_coarse_graph(progress))?;
        mesh.info.inputs = source_hash(geometry, settings);
        Ok(mesh.file_bytes(has_tiles).unwrap_or_default())
    }

    /// A tile with no floor, if the coarse graph has a tile at this position. It stands where all geometry has been
    /// removed. Without it, the place would count as not loaded, and agents would cross it on the coarse graph.
    #[doc(hidden)]
    pub fn blank_tile(&self, position: TilePosition) -> Option<NavTile> {
        if !self.coarse.as_ref()?.has_tile(position) {
            return None;
        }
        Some(NavTile::new(Arc::new(Tile { at: position.into(), ..Tile::default() }), &self.info))
    }
}

impl TileBaker {
    /// Like [`NavMesh::to_streaming_bytes`] with no tiles, but it never has the whole navmesh in memory.
    #[doc(hidden)]
    pub fn bake_file_without_tiles(&self, progress: &BakeProgress) -> Result<Vec<u8>, BakeError> {
        let mut mesh = prowl_base::pool::apart_from_steps(|| self.coarse_mesh(progress))?;
        mesh.info.inputs = source_hash(self.geometry(), self.settings());
        Ok(mesh.file_bytes(false).unwrap_or_default())
    }

    /// The number of tiles in the rectangle under the level.
    #[doc(hidden)]
    pub fn tile_count(&self) -> usize {
        let size = self.source.bounds().map_or(Vec3::ZERO, |bounds| bounds.size());
        (ground(size) / self.settings().tile_width()).ceil().element_product() as usize
    }

    /// Whether this baker's tiles can be added to a navmesh, and would match its other tiles.
    #[doc(hidden)]
    pub fn fits(&self, mesh: &NavMesh) -> bool {
        let own = self.info();
        own.method == mesh.info.method
            && own.grid == mesh.info.grid
            && own.agent == mesh.info.agent
            && own.min_island == mesh.info.min_island
    }

    /// A navmesh of just these tiles, with no links.
    #[doc(hidden)]
    pub fn join(&self, tiles: impl IntoIterator<Item = NavTile>) -> NavMesh {
        let mut mesh = NavMesh::without_tiles(self.info(), Vec::new(), Vec::new());
        // A tile that is refused here is refused again, and reported, when it is added to the real navmesh.
        _ = mesh.add_tiles(tiles.into_iter().map(|tile| tile.with_links(Vec::new())));
        mesh
    }

    /// Whether a navmesh is from a file for streaming that is up to date.
    #[doc(hidden)]
    pub fn can_stream(&self, mesh: &NavMesh) -> bool {
        self.fits(mesh) && mesh.info.inputs == source_hash(self.geometry(), self.settings())
    }
}
