//! One mesh, collider or heightmap of a level, in world space. A piece never changes.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::indexed_mesh::IndexedMesh;
use super::spatial_index::Placed;
use super::{Bounds, Terrain, Traits};

#[derive(Clone)]
pub(crate) struct Piece {
    /// Pieces that were added later have higher ids.
    pub(super) id: u64,
    pub name: String,
    /// The file that it was read from, if messages should name that.
    pub(super) file: Option<String>,
    pub shape: PieceShape,
    /// In the order of their triangles. None is empty.
    pub parts: Box<[Part]>,
    pub bounds: Option<Bounds>,
    extent: Bounds,
    /// Warnings about likely mistakes.
    pub(super) doubts: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum PieceShape {
    Mesh(Arc<IndexedMesh>),
    Terrain(Box<Terrain>),
}

/// Triangles of one piece that have the same traits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    /// Counted from the piece's first triangle.
    pub triangles: Range<usize>,
    pub bounds: Bounds,
    /// A collider is convex and solid. A mesh has only surfaces.
    pub is_collider: bool,
    pub traits: Traits,
}

impl Piece {
    pub(super) fn of_mesh(
        name: &str,
        mesh: IndexedMesh,
        parts: Vec<(Range<usize>, Traits)>,
        is_collider: bool,
    ) -> Self {
        let parts = parts.into_iter().filter_map(|(triangles, traits)| {
            let bounds = Bounds::around(triangles.clone().flat_map(|index| mesh.triangle(index)))?;
            Some(Part { triangles, bounds, is_collider, traits })
        });
        let parts = parts.collect();
        let is_finite = mesh.vertices.iter().all(|vertex| vertex.is_finite());
        Self::new(name, PieceShape::Mesh(Arc::new(mesh)), parts, is_finite)
    }

    pub(super) fn of_terrain(name: &str, terrain: Terrain, traits: Traits) -> Self {
        let mut parts = Vec::new();
        if terrain.triangle_count() > 0 {
            let triangles = 0..terrain.triangle_count();
            parts.push(Part { triangles, bounds: terrain.bounds(), is_collider: false, traits });
        }
        let is_finite = terrain.is_finite();
        Self::new(name, PieceShape::Terrain(Box::new(terrain)), parts, is_finite)
    }

    fn new(name: &str, shape: PieceShape, parts: Vec<Part>, is_finite: bool) -> Self {
        let bounds = Bounds::union(parts.iter().map(|part| part.bounds));
        let extent = match bounds {
            Some(bounds) if is_finite => bounds.padded(),
            _ => Bounds::EVERYWHERE,
        };
        Self {
            id: 0,
            name: name.to_owned(),
            file: None,
            shape,
            parts: parts.into(),
            bounds,
            extent,
            doubts: Vec::new(),
        }
    }

    /// What messages call it.
    pub fn label(&self) -> &str {
        self.file.as_ref().unwrap_or(&self.name)
    }

    pub fn triangle_count(&self) -> usize {
        self.parts.last().map_or(0, |part| part.triangles.end)
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> [Vec3; 3] {
        match &self.shape {
            PieceShape::Mesh(mesh) => mesh.triangle(index),
            PieceShape::Terrain(terrain) => terrain.triangle(index),
        }
    }

    pub fn part_of(&self, triangle: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.triangles.end <= triangle)]
    }

    pub fn terrain(&self) -> Option<&Terrain> {
        match &self.shape {
            PieceShape::Mesh(_) => None,
            PieceShape::Terrain(terrain) => Some(terrain),
        }
    }

    /// The indices of the triangles near a box for whose own boxes `keep` returns true, in ascending order.
    pub fn triangles_near(&self, bounds: &Bounds, keep: impl Fn(&Bounds) -> bool) -> Vec<u32> {
        let mut found = match &self.shape {
            PieceShape::Mesh(mesh) => mesh.near(bounds),
            PieceShape::Terrain(terrain) => {
                let mut found = Vec::from_iter(terrain.triangles_in(terrain.cells_near(bounds)));
                found.sort();
                found
            }
        };
        found.retain(|&index| keep(&Bounds::of_triangle(self.triangle(index as usize))));
        found
    }
}

impl Placed for Piece {
    fn id(&self) -> u64 {
        self.id
    }

    fn extent(&self) -> Bounds {
        self.extent
    }
}

/// Format 1 recorded a mesh only under the name of its file, so pieces are compared by label.
impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self.label() == other.label() && self.parts == other.parts && self.shape == other.shape
    }
}
