//! The contents of one mesh file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, Vec3};

use super::indexed_mesh::IndexedMesh;
use super::{Traits, Transform, closed_shapes};

/// A face counts as a vertical wall if the Y of its unit normal is smaller than this.
const WALL_NORMAL_Y: f64 = 0.01;

/// The most triangles that a level may hold.
pub const MAX_TRIANGLES: usize = 50_000_000;

/// Why a mesh or a heightmap cannot be used. The message does not include the file's name, so the caller should add it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct MeshError {
    /// The line of a text file, from 1.
    pub line: Option<usize>,
    /// What is wrong, and where in the file.
    pub message: String,
}

impl MeshError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    /// The error for a level that exceeds [`MAX_TRIANGLES`].
    #[doc(hidden)]
    pub fn too_many_triangles() -> Self {
        Self::new("There are more than 50,000,000 triangles, the limit for a level. Export a simpler collision mesh.")
    }
}

/// A node of a glTF or FBX scene, or an object or a group of an OBJ file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Node {
    pub name: String,
    /// The parent's index. A parent always comes before its children.
    pub parent: Option<usize>,
    /// The traits from the node's custom properties.
    pub traits: Traits,
    pub triangles: Range<usize>,
}

/// Triangles whose indices are in range and whose vertices are finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriangleMesh {
    pub(super) vertices: Vec<Vec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// If there are any nodes, each triangle belongs to exactly one, in order.
    pub(super) nodes: Vec<Node>,
    /// The triangles of each object. Closed shapes are detected per object. If the list is empty, the mesh is one
    /// object.
    pub(super) objects: Vec<Range<usize>>,
    /// The triangles that are floors whichever way they are wound.
    pub(super) double_sided: Vec<Range<usize>>,
    /// Warnings about likely mistakes in the file, and about data that was skipped.
    pub(super) warnings: Vec<String>,
    pub(super) open_backs: OpenBacks,
}

/// For each triangle, whether the space behind it is open. It is computed on first use, and clones share it.
#[derive(Clone, Debug, Default)]
pub(super) struct OpenBacks(Arc<OnceLock<Vec<bool>>>);

/// The cache is derived from the rest of the mesh, so it does not affect equality.
impl PartialEq for OpenBacks {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl TriangleMesh {
    /// Makes a mesh from vertex and index lists, and validates them. A floor's triangles must be counter-clockwise
    /// as seen from above.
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
            None => Ok(Self { vertices, triangles, ..Self::default() }),
        }
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// A copy of the mesh in which a face can be a floor with either winding. A closed shape still gets no floor
    /// inside it.
    #[must_use]
    pub fn double_sided(&self) -> Self {
        let all = 0..self.triangles.len();
        Self { double_sided: vec![all], ..self.clone() }
    }

    /// The same mesh with every face single-sided, whatever its materials say.
    #[doc(hidden)]
    pub fn single_sided(self) -> Self {
        Self { double_sided: Vec::new(), ..self }
    }

    /// Warnings about likely mistakes in the mesh's file, and about data that was skipped.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The triangles in world space. Double-sided faces are flipped so that every possible floor faces up, and later
    /// stages can ignore double-sidedness.
    pub(super) fn placed(&self, transform: &Transform) -> IndexedMesh {
        let mut placed = IndexedMesh::default();
        append_transformed(&mut placed.vertices, &mut placed.indices, self, transform.matrix());
        for index in self.double_sided.iter().cloned().flatten() {
            let [a, b, c] = placed.triangle(index).map(|corner| corner.as_dvec3());
            let normal = (b - a).cross(c - a);
            if normal.y < -WALL_NORMAL_Y * normal.length() && self.open_backs()[index] {
                placed.indices[index].swap(1, 2);
            }
        }
        placed
    }

    fn open_backs(&self) -> &[bool] {
        self.open_backs.0.get_or_init(|| {
            if self.objects.is_empty() {
                return closed_shapes::open_backs(&self.vertices, &self.triangles);
            }
            let of_object = |_: &mut (), object: &Range<usize>| {
                closed_shapes::open_backs(&self.vertices, &self.triangles[object.clone()])
            };
            prowl_base::parallel::map_with_scratch(&self.objects, of_object).concat()
        })
    }

    /// The size that counts toward [`MAX_TRIANGLES`]. Each instance has its own vertices, so three vertices count
    /// as a triangle.
    #[cfg(feature = "import")]
    pub(super) fn size(&self) -> usize {
        self.triangles.len().max(self.vertices.len() / 3)
    }

    /// Adds a node of a scene, with each instance of its mesh as an object.
    #[cfg(feature = "import")]
    pub(super) fn add_node<'a>(
        &mut self,
        node: Node,
        instances: impl IntoIterator<Item = (&'a Self, DAffine3)>,
    ) -> Result<(), MeshError> {
        let first_vertex = self.vertices.len();
        let first = self.triangles.len();
        for (shape, matrix) in instances {
            if self.size() + shape.size() > MAX_TRIANGLES {
                return Err(MeshError::too_many_triangles());
            }
            self.objects.push(self.triangles.len()..self.triangles.len() + shape.triangles.len());
            self.append(shape, matrix);
        }
        if !self.vertices[first_vertex..].iter().all(|vertex| vertex.is_finite()) {
            let name = &node.name;
            return Err(MeshError::new(format!("The position, rotation or scale of the part `{name}` is not finite.")));
        }
        self.nodes.push(Node { triangles: first..self.triangles.len(), ..node });
        Ok(())
    }

    #[cfg(feature = "import")]
    pub(super) fn append(&mut self, other: &Self, matrix: DAffine3) {
        let first = self.triangles.len();
        self.double_sided.extend(other.double_sided.iter().map(|range| first + range.start..first + range.end));
        append_transformed(&mut self.vertices, &mut self.triangles, other, matrix);
    }

    /// The name and traits of each node, object or group in the file.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Traits)> {
        self.nodes.iter().filter(|node| !node.name.is_empty()).map(|node| (node.name.as_str(), &node.traits))
    }

    /// The triangle indices of each part with this name, and of its descendants.
    #[doc(hidden)]
    pub fn triangles_of(&self, part: &str) -> Vec<Range<usize>> {
        let mut is_inside = Vec::new();
        for node in &self.nodes {
            is_inside.push(node.name == part || node.parent.is_some_and(|parent| is_inside[parent]));
        }
        self.nodes
            .iter()
            .zip(is_inside)
            .filter(|(_, is_inside)| *is_inside)
            .map(|(node, _)| node.triangles.clone())
            .collect()
    }
}

pub(super) fn check_finite(vertices: &[Vec3]) -> Result<(), MeshError> {
    match vertices.iter().position(|vertex| !vertex.is_finite()) {
        Some(bad) => Err(MeshError::new(format!("Vertex {} is not a finite number: {}.", bad + 1, vertices[bad]))),
        None => Ok(()),
    }
}

fn append_transformed(vertices: &mut Vec<Vec3>, triangles: &mut Vec<[u32; 3]>, mesh: &TriangleMesh, matrix: DAffine3) {
    let first = vertices.len() as u32;
    // A mirror reverses the winding, which would turn floors into ceilings.
    let order = if matrix.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    vertices.extend(mesh.vertices.iter().map(|vertex| matrix.transform_point3(vertex.as_dvec3()).as_vec3()));
    triangles.extend(mesh.triangles.iter().map(|corners| order.map(|corner| first + corners[corner])));
}
