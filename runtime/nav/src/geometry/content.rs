//! Hashes a geometry's content, and copies pieces from one geometry to another.

use glam::UVec2;
use xxhash_rust::xxh3::Xxh3;

use super::{Bounds, Cells, Geometry, Piece, PieceShape};

impl Piece {
    fn content_hash(&self) -> u64 {
        let shape = match &self.shape {
            PieceShape::Mesh(mesh) => {
                let mut hasher = Xxh3::new();
                for index in 0..self.triangle_count() {
                    // Adding zero turns -0 into 0, as saving and restoring a mesh may.
                    hasher.update(bytemuck::bytes_of(&mesh.triangle(index).map(|corner| corner + 0.0)));
                }
                hasher.digest()
            }
            PieceShape::Terrain(terrain) => {
                terrain.hash_of(Cells { start: UVec2::ZERO, end: terrain.sample_counts().saturating_sub(UVec2::ONE) })
            }
        };
        let parts = Vec::from_iter(self.parts.iter().map(|part| (part.triangles.end, part.is_collider, &part.traits)));
        prowl_base::hash::of(&(shape, parts))
    }
}

impl Geometry {
    /// A hash of the pieces, areas and links. The names of pieces do not count.
    #[doc(hidden)]
    pub fn content_hash(&self) -> u64 {
        let pieces = Vec::from_iter(self.pieces.iter().map(Piece::content_hash));
        let areas = Vec::from_iter(self.areas.all().into_iter().map(|area| (&area.name, area.volume)));
        prowl_base::hash::of(&(pieces, areas, self.links()))
    }

    /// Whether it has no area volumes and no links.
    #[doc(hidden)]
    pub fn has_only_pieces(&self) -> bool {
        self.areas.names.is_empty() && self.links().is_empty()
    }

    /// Whether every vertex is finite, and within ten million meters of the origin.
    #[doc(hidden)]
    pub fn is_finite(&self) -> bool {
        self.pieces.extent().is_none_or(|extent| extent.min.min_element() > -1e7 && extent.max.max_element() < 1e7)
    }

    /// Adds the pieces of another geometry, all under one name. The two share the triangles.
    #[doc(hidden)]
    pub fn add_pieces(&mut self, name: &str, other: &Self) {
        for piece in other.pieces.iter() {
            let mut piece = piece.clone();
            name.clone_into(&mut piece.name);
            self.pieces.add(piece);
        }
    }

    /// The box around each part of the pieces with this name.
    #[doc(hidden)]
    pub fn part_bounds(&self, name: &str) -> impl Iterator<Item = Bounds> {
        self.pieces.named(name).flat_map(|piece| &piece.parts).map(|part| part.bounds)
    }
}
