//! Geometry in a form that can be recorded, and that is validated when it is read back.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Geometry, Link, MeshError, Traits, Transform, TriangleMesh, Volume};

#[derive(Serialize, Deserialize)]
pub struct SavedGeometry {
    pieces: Vec<SavedPiece>,
    areas: Vec<(String, Volume)>,
    links: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
struct SavedPiece {
    name: String,
    is_collider: bool,
    vertices: Vec<Vec3>,
    parts: Vec<(Vec<[u32; 3]>, Traits)>,
}

impl Geometry {
    #[doc(hidden)]
    pub fn saved(&self) -> SavedGeometry {
        let mut parts = self.parts.iter().peekable();
        let ends = self.pieces.iter().skip(1).map(|piece| piece.first_vertex).chain([self.vertices.len()]);
        let pieces = self.pieces.iter().zip(ends).map(|(piece, end)| {
            let own: Vec<_> =
                std::iter::from_fn(|| parts.next_if(|part| part.triangles.end <= piece.triangles.end)).collect();
            let local = |corners: &[u32; 3]| corners.map(|vertex| vertex - piece.first_vertex as u32);
            SavedPiece {
                name: piece.name.clone(),
                is_collider: own.iter().any(|part| part.is_collider),
                vertices: self.vertices[piece.first_vertex..end].to_vec(),
                parts: own
                    .iter()
                    .map(|part| (self.indices[part.triangles.clone()].iter().map(local).collect(), part.traits.clone()))
                    .collect(),
            }
        });
        SavedGeometry { pieces: pieces.collect(), areas: self.areas.clone(), links: self.links.clone() }
    }

    #[doc(hidden)]
    pub fn restore(saved: SavedGeometry) -> Result<Self, MeshError> {
        let mut geometry = Self { areas: saved.areas, links: saved.links, ..Self::default() };
        for piece in saved.pieces {
            let mut triangles = Vec::new();
            let parts = piece.parts.into_iter().map(|(own, traits)| {
                triangles.extend(&own);
                (triangles.len() - own.len()..triangles.len(), traits)
            });
            let parts = parts.collect();
            geometry.add(
                &piece.name,
                &TriangleMesh::new(piece.vertices, triangles)?,
                &Transform::default(),
                parts,
                piece.is_collider,
            );
        }
        Ok(geometry)
    }
}
