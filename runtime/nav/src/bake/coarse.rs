//! Builds the coarse graph of a level. Each tile is simplified alone, so few tiles are in memory at once.

use std::sync::atomic::Ordering::Relaxed;

use prowl_base::parallel::map_with_scratch;

use super::{BakeError, BakeProgress, TileBaker, diagnose};
use crate::coarse::{GraphWriter, simplify};
use crate::mesh::BakeInfo;
use crate::{NavMesh, NavTile, TilePosition};

/// This many tiles are simplified before they are packed.
const BATCH: usize = 1024;

/// What the tiles of a graph have in common.
#[derive(Default)]
struct Summary {
    /// The input hash of each tile, in order.
    inputs: Vec<u64>,
    has_floor: bool,
}

impl NavMesh {
    /// A copy of this navmesh with a coarse graph of the tiles that it has now. When tiles are removed from the copy,
    /// paths and agents go on across them on that graph. [`to_bytes`](Self::to_bytes) saves the graph.
    ///
    /// A navmesh of ready polygons is one tile that cannot be removed, so it gets no graph.
    #[doc(alias("hierarchical pathfinding", "HPA", "streaming"))]
    pub fn with_coarse_graph(&self, progress: &BakeProgress) -> Result<Self, BakeError> {
        let mut mesh = self.clone();
        if self.is_baked() {
            let mut positions = Vec::from_iter(self.tiles().map(NavTile::position));
            positions.sort_unstable();
            mesh.build_coarse_graph(&positions, |position| self.tile_at(position).cloned(), progress)?;
        }
        Ok(mesh)
    }

    fn build_coarse_graph(
        &mut self,
        positions: &[TilePosition],
        tile_at: impl Fn(TilePosition) -> Option<NavTile> + Sync + Send,
        progress: &BakeProgress,
    ) -> Result<Summary, BakeError> {
        progress.done.store(0, Relaxed);
        progress.total.store(positions.len(), Relaxed);
        let mut writer = GraphWriter::default();
        let mut summary = Summary::default();
        for batch in positions.chunks(BATCH) {
            let simplified = map_with_scratch(batch, |(), &position| {
                if progress.canceled.load(Relaxed) {
                    return None;
                }
                let tile = tile_at(position);
                progress.done.fetch_add(1, Relaxed);
                tile.map(|tile| (simplify(&tile, &self.info, self.area_types.declared()), tile))
            });
            if progress.canceled.load(Relaxed) {
                return Err(BakeError::Cancelled);
            }
            for (outline, baked) in simplified.into_iter().flatten() {
                writer.add(baked.position(), &outline, &baked.links, self.info.grid);
                summary.inputs.push(baked.tile.inputs);
                summary.has_floor |= !baked.tile.polygons.is_empty();
            }
        }
        if !self.load_coarse_graph(writer.to_bytes()) {
            return Err(BakeError::TooLarge(
                "The level has too many tiles for one navmesh. Use larger tiles.".to_owned(),
            ));
        }
        Ok(summary)
    }
}

impl TileBaker {
    /// Like [`empty_mesh`](Self::empty_mesh), but with a coarse graph of the whole level. This bakes every tile, and
    /// keeps none of them.
    ///
    /// Save the result with [`NavMesh::to_bytes`], for a game that bakes its tiles when it needs them.
    pub fn coarse_mesh(&self, progress: &BakeProgress) -> Result<NavMesh, BakeError> {
        let mut mesh = self.empty_mesh()?;
        let positions = Vec::from_iter(self.tiles_under_level()?.into_iter().map(TilePosition::from));
        let summary = mesh.build_coarse_graph(&positions, |position| self.bake(position), progress)?;
        if !summary.has_floor {
            return Err(BakeError::NothingWalkable(diagnose::likely_cause(&self.source, false)));
        }
        mesh.info.inputs = self.combine_hashes(summary.inputs.iter().copied());
        mesh.info.tile_inputs = BakeInfo::sum_of_inputs(summary.inputs.into_iter());
        Ok(mesh)
    }
}
