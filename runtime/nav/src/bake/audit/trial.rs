//! Bakes part of the level with one setting changed.

use std::collections::BTreeSet;

use glam::Vec3;
use prowl_base::math::ground;

use super::{Audit, NearMissKind};
use crate::bake::{BakeError, TileBaker};
use crate::mesh::BakeInfo;
use crate::{Location, NavMesh, Path, PathStatus};

/// A navmesh of some whole tiles. Each is exactly as in a full bake with the same settings.
pub(super) struct Trial {
    pub mesh: NavMesh,
    /// How far the same point of a floor may be apart in two bakes.
    pub tolerance: f32,
}

impl Audit<'_> {
    /// Bakes the tiles within `margin` of the points. Returns `None` if there are no points, or if the level is too
    /// large for the smaller cells that the value brings.
    pub(super) fn bake_around(
        &self,
        kind: NearMissKind,
        value: f32,
        points: impl Iterator<Item = Vec3>,
        margin: f32,
    ) -> Result<Option<Trial>, BakeError> {
        let settings = kind.with_value(self.settings, value);
        let Ok(baker) = TileBaker::new(self.geometry, &settings) else { return Ok(None) };
        let side = baker.tile_width();
        let tile_at = |point: Vec3| (ground(point) / side).floor().as_ivec2().to_array();
        let spans: BTreeSet<_> = points.map(|point| [tile_at(point - margin), tile_at(point + margin)]).collect();
        let mut wanted = BTreeSet::new();
        for [first, last] in spans {
            wanted.extend((first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z])));
        }
        if wanted.is_empty() {
            return Ok(None);
        }
        let Ok(mut positions) = baker.tiles_under_level() else { return Ok(None) };
        positions.retain(|position| wanted.contains(&position.to_array()));

        let tiles = prowl_base::parallel::map_with_scratch(&positions, |(), &position| {
            if self.is_canceled() {
                return None;
            }
            baker.bake_polygons(position.into())
        });
        if self.is_canceled() {
            return Err(BakeError::Cancelled);
        }
        let mut mesh = NavMesh::without_tiles(BakeInfo { min_island: 0.0, ..baker.info() }, Vec::new(), Vec::new());
        mesh.add_tiles(tiles.into_iter().flatten())?;
        Ok(Some(Trial { mesh, tolerance: self.settings.effective_cell_size() + 2.0 * settings.cell_height }))
    }
}

impl Trial {
    /// Finds a point of another bake in this one.
    pub fn locate(&self, point: Vec3) -> Option<Location> {
        self.mesh.closest(point, self.tolerance)
    }

    /// The corners of the shortest walk between two points of another bake.
    pub fn route(&self, [start, end]: [Location; 2]) -> Option<Vec<Vec3>> {
        let start = self.locate(start.position)?;
        let end = self.locate(end.position)?;
        if !self.mesh.are_connected_in_tiles(&start, &end) {
            return None;
        }
        let mut path = Path::default();
        self.mesh.find_path(start.position, end.position, &mut path).ok()?;
        if path.status() != PathStatus::Complete {
            return None;
        }
        Some(path.corners().collect())
    }
}
