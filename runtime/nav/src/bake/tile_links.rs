//! Generates the links of one tile, from that tile and a fixed ring of tiles around it.
//!
//! A full bake does the same for each tile. So a tile's links do not depend on which other tiles are baked.

use glam::IVec2;

use super::TileBaker;
use super::link_finder::LinkFinder;
use crate::mesh::Side;
use crate::{NavMesh, NavTile, TilePosition};

impl TileBaker {
    /// How many tiles away a change can alter a tile's links. It is 0 if no links are generated.
    #[doc(hidden)]
    pub fn link_rings(&self) -> i32 {
        let settings = self.settings();
        if settings.max_drop == 0.0 && settings.max_jump == 0.0 {
            return 0;
        }
        let across = settings.max_jump + 3.0 * settings.agent_radius + 5.0 * settings.effective_cell_size();
        // Beyond the link's end, there must be room to see a walk that makes the link needless, and to see that a floor
        // one meter wide is not a small island. If one more tile is not enough for that, the link is only less useful.
        let beyond = (across / 2.0 + settings.max_drop).max(settings.min_island_area).min(self.tile_width());
        ((across + beyond) / self.tile_width()).ceil() as i32
    }

    /// A position, and those around it that its links depend on.
    pub(super) fn link_neighborhood(&self, position: TilePosition) -> impl Iterator<Item = TilePosition> + use<> {
        let rings = self.link_rings();
        (-rings..=rings).flat_map(move |z| (-rings..=rings).map(move |x| position.offset(IVec2::new(x, z))))
    }

    /// The tile with the links that start in it. `tile_at` gives the baked tiles around it.
    pub(super) fn add_links(&self, baked: &NavTile, tile_at: impl Fn(TilePosition) -> Option<NavTile>) -> NavTile {
        if self.link_rings() == 0 || baked.tile.corners.iter().all(|corner| corner.side != Side::Wall) {
            return baked.clone();
        }
        let position = baked.position();
        let around = self.link_neighborhood(position).filter_map(tile_at).map(|tile| tile.with_links(Vec::new()));
        let mut mesh = NavMesh::without_tiles(self.info(), Vec::new(), Vec::new());
        if mesh.add_tiles(around).is_err() {
            // No navmesh can hold these tiles together, so adding them to one reports the error.
            return baked.clone();
        }
        let finder = LinkFinder { mesh: &mesh, geometry: self.geometry(), settings: self.settings() };
        baked.with_links(finder.links_from(position))
    }
}
