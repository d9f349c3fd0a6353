//! The part of a level that one bake reads, and the limits on it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::settings::VoxelConfig;
use super::{BakeError, BakeSettings, BakeSource};
use crate::geometry::{MAX_TRIANGLES, Part, Piece, PieceShape};
use crate::mesh::MAX_AREAS;
use crate::{Bounds, Geometry, MeshError, Motion};

/// Beyond this many voxels from the origin, an `f32` cannot tell neighboring voxels apart.
pub(super) const MAX_VOXEL: i32 = 1 << 23;
/// The most triangles of one heightmap in a tile. Baking them takes about 100 bytes each.
const MAX_TERRAIN_TRIANGLES_PER_TILE: f32 = 4e6;

/// A level with valid bake settings.
#[derive(Clone, Debug)]
pub(super) struct SelectedGeometry {
    pub geometry: Geometry,
    pub settings: BakeSettings,
    pub config: VoxelConfig,
}

impl BakeSettings {
    pub(super) fn includes(&self, part: &Part) -> bool {
        let is_stationary = match part.traits.motion.unwrap_or_default() {
            Motion::Static => true,
            Motion::Kinematic => self.include_kinematic,
            Motion::Dynamic => false,
        };
        let other_kind = if part.is_collider { BakeSource::Meshes } else { BakeSource::Colliders };
        is_stationary && self.source != other_kind && !part.traits.has_tag(&self.ignore_tag)
    }
}

impl SelectedGeometry {
    /// Each limit is first tested on sums that the geometry keeps. The pieces are read only if those exceed it.
    pub fn select(geometry: &Geometry, settings: &BakeSettings) -> Result<Self, BakeError> {
        settings.validate()?;
        if let Some(area) = &geometry.areas.first_invalid {
            return Err(BakeError::Settings(format!(
                "A volume of `{area}` needs a finite position and a size above 0."
            )));
        }
        if geometry.pieces.totals().stored_triangles > MAX_TRIANGLES {
            return Err(BakeError::TooLarge(MeshError::too_many_triangles().message));
        }
        let source =
            Self { geometry: geometry.clone(), settings: settings.clone(), config: VoxelConfig::new(settings) };
        source.check_area_count()?;
        source.check_reach()?;
        source.check_terrain_density()?;
        Ok(source)
    }

    pub fn check_links(&self) -> Result<(), BakeError> {
        let Some(link) = self.geometry.links().iter().find(|link| !link.is_valid()) else { return Ok(()) };
        let name = &link.name;
        Err(BakeError::Settings(format!(
            "The link `{name}` needs finite ends, a cost of 0 or more, and a capacity of 1 or more if it has one."
        )))
    }

    /// Each part to bake, with its piece.
    fn parts(&self) -> impl Iterator<Item = (&Piece, &Part)> {
        let all = self.geometry.pieces.iter().flat_map(|piece| piece.parts.iter().map(move |part| (piece, part)));
        all.filter(|(_, part)| self.settings.includes(part))
    }

    /// The corners of each triangle to bake.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.parts().flat_map(|(piece, part)| part.triangles.clone().map(|index| piece.triangle(index)))
    }

    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::union(self.parts().map(|(_, part)| part.bounds))
    }

    /// The area types of the whole level, sorted.
    pub fn area_names(&self) -> Vec<String> {
        let of_parts = self.parts().filter_map(|(_, part)| part.traits.area.as_ref());
        let names: BTreeSet<&String> = of_parts.chain(self.geometry.areas.names.iter()).collect();
        names.into_iter().cloned().collect()
    }

    fn check_area_count(&self) -> Result<(), BakeError> {
        if self.geometry.pieces.area_types().len() + self.geometry.areas.names.len() < MAX_AREAS {
            return Ok(());
        }
        let count = self.area_names().len();
        let limit = MAX_AREAS - 1;
        if count > limit {
            return Err(BakeError::TooLarge(format!("The level has {count} area types; the limit is {limit}.")));
        }
        Ok(())
    }

    fn check_reach(&self) -> Result<(), BakeError> {
        let grid = self.config.grid;
        let reach = Vec3::new(grid.cell_size, grid.cell_height, grid.cell_size) * MAX_VOXEL as f32;
        let is_far = |point: Vec3| !point.abs().cmple(reach).all();
        let is_outside = |bounds: Bounds| is_far(bounds.min) || is_far(bounds.max);
        if !self.geometry.pieces.extent().is_some_and(is_outside) {
            return Ok(());
        }
        let find_far = |(piece, part): (&Piece, &Part)| match &piece.shape {
            PieceShape::Mesh(mesh) => {
                let used = mesh.indices[part.triangles.clone()].as_flattened().iter().map(|&vertex| vertex as usize);
                let far = used.filter(|&vertex| is_far(mesh.vertices[vertex])).min()?;
                Some(format!("Vertex {} of `{}` is at {:?}", far + 1, piece.label(), mesh.vertices[far].to_array()))
            }
            PieceShape::Terrain(_) => {
                let far = [part.bounds.min, part.bounds.max].into_iter().find(|&corner| is_far(corner))?;
                Some(format!("The heightmap `{}` reaches to {:?}", piece.label(), far.to_array()))
            }
        };
        let Some(culprit) = self.parts().find_map(find_far) else { return Ok(()) };
        Err(BakeError::TooLarge(format!(
            "{culprit}, too far away for the voxel grid, which ends {:.0} m from the origin.",
            reach.min_element(),
        )))
    }

    fn check_terrain_density(&self) -> Result<(), BakeError> {
        let side = self.config.width() as f32 * self.config.grid.cell_size;
        let is_too_dense = |density: f32| density * side * side > MAX_TERRAIN_TRIANGLES_PER_TILE;
        if !is_too_dense(self.geometry.pieces.totals().terrain_density) {
            return Ok(());
        }
        for (piece, part) in self.parts() {
            if let Some(terrain) = piece.terrain()
                && is_too_dense(terrain.density())
                && part.triangles.len() as f32 > MAX_TERRAIN_TRIANGLES_PER_TILE
            {
                return Err(BakeError::TooLarge(format!(
                    "The heightmap `{}` has over 2,000,000 samples in one tile of {side:.0} m. Check that its size is \
                     in meters, or use a smaller tile size.",
                    piece.label(),
                )));
            }
        }
        Ok(())
    }
}
