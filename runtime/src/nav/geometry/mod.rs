//! The triangles and solids that a level is made of.

#[cfg(feature = "import")]
mod format;
#[cfg(feature = "import")]
mod gltf;
#[cfg(feature = "import")]
pub(super) mod obj;
mod rays;
mod transform;

use std::ops::Range;

use glam::{DAffine3, Vec3};
use serde::{Deserialize, Serialize};

#[cfg(feature = "import")]
pub use format::MeshFormat;
pub use rays::{RayCaster, RayHit};
pub use transform::Transform;

/// The most triangles that a level may hold.
pub(crate) const MAX_TRIANGLES: usize = 50_000_000;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box that holds all the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        boxes.reduce(|all, one| Self { min: all.min.min(one.min), max: all.max.max(one.max) })
    }

    /// The length of each side.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }
}

/// Why a mesh cannot be used. The caller knows the file's name and adds it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct MeshError {
    /// The line of a text file, from 1.
    pub line: Option<usize>,
    /// The place and the cause.
    pub message: String,
}

impl MeshError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    pub(crate) fn too_many_triangles() -> Self {
        Self::new("There are more than 50,000,000 triangles, the limit for a level. Export a simpler collision mesh.")
    }
}

/// Triangles whose indices are in range and whose vertices are finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriangleMesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl TriangleMesh {
    /// Checks plain vertex and index lists. A floor's triangles run counter-clockwise as seen from above.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        if triangles.len() > MAX_TRIANGLES {
            return Err(MeshError::too_many_triangles());
        }
        check_finite(&vertices)?;
        match triangles.iter().position(|corners| corners.iter().any(|&index| index as usize >= vertices.len())) {
            Some(bad) => Err(MeshError::new(format!(
                "Triangle {} uses a vertex that is not there: the mesh has {}.",
                bad + 1,
                vertices.len()
            ))),
            None => Ok(Self { vertices, triangles }),
        }
    }

    /// How many triangles there are.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }
}

fn check_finite(vertices: &[Vec3]) -> Result<(), MeshError> {
    match vertices.iter().position(|vertex| !vertex.is_finite()) {
        Some(bad) => Err(MeshError::new(format!("Vertex {} is not a finite number: {}.", bad + 1, vertices[bad]))),
        None => Ok(()),
    }
}

/// One mesh or collider of a level.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: String,
    pub first_vertex: usize,
    pub triangles: Range<usize>,
    pub bounds: Option<Bounds>,
    /// Convex and filled, where other pieces are only surfaces.
    pub solid: bool,
}

/// Everything in a level that blocks walking and sight, in world space.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) indices: Vec<[u32; 3]>,
    pub(crate) pieces: Vec<Piece>,
}

impl Geometry {
    /// Adds a mesh's triangles as surfaces. Errors about them will use `name`.
    pub fn add_mesh(&mut self, name: &str, mesh: &TriangleMesh, transform: &Transform) {
        self.add(name, mesh, transform.matrix(), false);
    }

    /// Adds a solid box, centred on the transform's position. There is never a floor inside it.
    pub fn add_box(&mut self, name: &str, size: Vec3, transform: &Transform) {
        const FACES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |bits: u32| Vec3::new((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32) - 0.5;
        let mesh = TriangleMesh {
            vertices: (0..8).map(|bits| corner(bits) * size.abs()).collect(),
            triangles: FACES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        };
        self.add(name, &mesh, transform.matrix(), true);
    }

    fn add(&mut self, name: &str, mesh: &TriangleMesh, matrix: DAffine3, solid: bool) {
        let (first_vertex, first_triangle) = (self.vertices.len(), self.indices.len());
        append_transformed(&mut self.vertices, &mut self.indices, mesh, matrix);
        let triangles = first_triangle..self.indices.len();
        let bounds = Bounds::around(triangles.clone().flat_map(|index| self.triangle(index)));
        self.pieces.push(Piece { name: name.to_owned(), first_vertex, triangles, bounds, solid });
    }

    /// The corners of every triangle, in the order in which the pieces were added.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        (0..self.indices.len()).map(|index| self.triangle(index))
    }

    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        self.indices[index].map(|vertex| self.vertices[vertex as usize])
    }

    /// The number of the piece that holds a triangle, counting meshes and boxes in the order they were added.
    pub fn piece_of(&self, triangle: usize) -> usize {
        self.pieces.partition_point(|piece| piece.triangles.end <= triangle)
    }

    /// The box around one piece.
    pub fn bounds_of(&self, piece: usize) -> Option<Bounds> {
        self.pieces.get(piece)?.bounds
    }

    /// The box around all triangles.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.pieces.iter().filter_map(|piece| piece.bounds).flat_map(|bounds| [bounds.min, bounds.max]))
    }

    /// A sentence for the user if the level is so large in every direction that it is probably in centimetres.
    pub fn unit_hint(&self) -> Option<String> {
        let size = self.bounds()?.size();
        (size.x.max(size.z) >= 1000.0 && size.y >= 150.0).then(|| {
            format!(
                "The level is {:.0} × {:.0} m and {:.0} m tall, so it looks to be in centimetres. \
                 If it is, use a unit scale of 0.01.",
                size.x, size.z, size.y
            )
        })
    }
}

fn append_transformed(vertices: &mut Vec<Vec3>, triangles: &mut Vec<[u32; 3]>, mesh: &TriangleMesh, matrix: DAffine3) {
    let first = vertices.len() as u32;
    // A mirror reverses the winding, which would turn floors into ceilings.
    let order = if matrix.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    vertices.extend(mesh.vertices.iter().map(|vertex| matrix.transform_point3(vertex.as_dvec3()).as_vec3()));
    triangles.extend(mesh.triangles.iter().map(|corners| order.map(|corner| first + corners[corner])));
}
