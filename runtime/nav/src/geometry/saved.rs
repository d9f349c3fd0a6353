//! Geometry in a form that can be recorded, and that is validated when it is read back.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Geometry, Heightmap, Link, MeshError, Piece, PieceShape, Terrain, Traits, Transform, TriangleMesh, Volume,
};

#[derive(Serialize, Deserialize)]
pub struct SavedGeometry {
    pieces: Vec<SavedPiece>,
    areas: Vec<(String, Volume)>,
    links: Vec<Link>,
}

#[derive(Default, Serialize, Deserialize)]
struct SavedPiece {
    name: String,
    is_collider: bool,
    vertices: Vec<Vec3>,
    parts: Vec<(Vec<[u32; 3]>, Traits)>,
    #[serde(default)]
    file: Option<String>,
    /// A piece that has a heightmap has no vertices and no parts.
    #[serde(default)]
    heightmap: Option<SavedHeightmap>,
}

#[derive(Serialize, Deserialize)]
struct SavedHeightmap {
    width: u32,
    /// As in a RAW file.
    #[serde(with = "serde_bytes")]
    samples: Vec<u8>,
    size: Vec3,
    transform: Transform,
    traits: Traits,
}

impl SavedPiece {
    fn of(piece: &Piece) -> Self {
        let mut saved = Self { name: piece.name.clone(), file: piece.file.clone(), ..Self::default() };
        match &piece.shape {
            PieceShape::Mesh(mesh) => {
                let parts = piece.parts.iter();
                saved.is_collider = parts.clone().any(|part| part.is_collider);
                saved.vertices = mesh.vertices.clone();
                saved.parts =
                    parts.map(|part| (mesh.indices[part.triangles.clone()].into(), part.traits.clone())).collect();
            }
            PieceShape::Terrain(terrain) => {
                saved.heightmap = Some(SavedHeightmap {
                    width: terrain.heightmap().width(),
                    samples: terrain.heightmap().to_raw(),
                    size: terrain.size(),
                    transform: terrain.transform(),
                    traits: piece.parts.first().map(|part| part.traits.clone()).unwrap_or_default(),
                });
            }
        }
        saved
    }

    fn restore(self) -> Result<Piece, MeshError> {
        let mut piece = if let Some(saved) = self.heightmap {
            let heightmap = Heightmap::from_raw(&saved.samples, Some(saved.width))?;
            Piece::of_terrain(&self.name, Terrain::new(heightmap, saved.size, saved.transform), saved.traits)
        } else {
            let mut triangles = Vec::new();
            let mut parts = Vec::new();
            for (own, traits) in self.parts {
                parts.push((triangles.len()..triangles.len() + own.len(), traits));
                triangles.extend(own);
            }
            let mesh = TriangleMesh::new(self.vertices, triangles)?.placed(&Transform::default());
            Piece::of_mesh(&self.name, mesh, parts, self.is_collider)
        };
        piece.file = self.file;
        Ok(piece)
    }
}

impl Geometry {
    #[doc(hidden)]
    pub fn saved(&self) -> SavedGeometry {
        SavedGeometry {
            pieces: self.pieces.iter().map(SavedPiece::of).collect(),
            areas: self.areas.all().into_iter().map(|area| (area.name.clone(), area.volume)).collect(),
            links: self.links.to_vec(),
        }
    }

    #[doc(hidden)]
    pub fn restore(saved: SavedGeometry) -> Result<Self, MeshError> {
        let mut geometry = Self { links: Arc::new(saved.links), ..Self::default() };
        for piece in saved.pieces {
            geometry.pieces.add(piece.restore()?);
        }
        for (name, volume) in saved.areas {
            geometry.add_area(&name, volume);
        }
        Ok(geometry)
    }
}
