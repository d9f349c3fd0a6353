//! Reads or bakes single tiles of a stage. Which tiles a world has, and when, is decided in `world/tiles`.

mod cache;
mod maker;
mod reach;

use std::sync::{Arc, Mutex};

use glam::Vec3;
use prowl_nav::{BakeError, BakeSettings, NavMeshFile};

pub(crate) use cache::TileCache;
pub(crate) use maker::{MadeTile, TileMaker, make_all};
pub(crate) use reach::{TileReach, square_around};

use super::Stage;
use crate::assets::{FileReader, Finding};
use crate::logic::AssetPath;

/// An open navmesh file that is up to date, and that has its tiles.
pub(crate) struct TileFile {
    pub path: AssetPath,
    pub file: Mutex<NavMeshFile<Box<dyn FileReader>>>,
}

/// One navmesh of a streamed stage.
#[derive(Clone)]
pub(crate) struct StreamedMesh {
    pub profile: Option<String>,
    pub settings: BakeSettings,
    /// Without a file, the tiles are baked. They are the same either way.
    pub file: Option<Arc<TileFile>>,
}

impl Stage {
    /// A copy of a streamed stage whose navmesh for one profile has the tiles within `radius` meters of these points.
    /// Also returns a warning for each of those tiles that is damaged in its file.
    #[doc(hidden)]
    pub fn with_tiles_near(
        &self,
        profile: Option<&str>,
        points: &[Vec3],
        radius: f32,
    ) -> Result<(Self, Vec<Finding>), BakeError> {
        let (Some(streamed), Some(mesh)) = (self.streamed_mesh(profile), self.mesh(profile)) else {
            return Ok((self.clone(), Vec::new()));
        };
        let maker = TileMaker::of_level(self, profile, &streamed.settings, None)?;
        let reach = TileReach::new(radius, mesh.tile_width());
        let mut positions = Vec::from_iter(points.iter().flat_map(|&point| reach.around(mesh.tile_position(point))));
        positions.sort_unstable();
        positions.dedup();
        positions.retain(|&position| mesh.tile_at(position).is_none());
        let made = make_all(&Vec::from_iter(positions.into_iter().map(|position| (&maker, position))));

        let mut mesh = mesh.clone();
        let mut damage = Vec::new();
        mesh.change(|changes| {
            for MadeTile { tile, problem, .. } in made {
                damage.extend(problem);
                if let Some(tile) = tile {
                    changes.add_tile(tile)?;
                }
            }
            Ok::<(), BakeError>(())
        })?;
        Ok((self.with_mesh(profile, Arc::new(mesh)), damage))
    }
}
