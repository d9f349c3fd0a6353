//! The triangles of a glTF mesh, with its morph targets and its skin applied.

use std::rc::Rc;

use glam::{DAffine3, DVec3, Vec3};

use super::accessor::Accessors;
use super::damaged;
use super::document::{Document, Index, Mesh, Primitive, Shape};
use super::draco::DracoMesh;
use crate::{MeshError, TriangleMesh};

/// What moves the vertices of a mesh.
pub(super) struct Deformation<'a> {
    /// One for each morph target.
    pub weights: &'a [f32],
    pub joints: Option<&'a [DAffine3]>,
}

/// How a list of corners makes triangles.
#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    /// `None` for points and lines.
    fn of(primitive: &Primitive) -> Result<Option<Self>, MeshError> {
        match primitive.mode.map_or(4, |mode| mode.0) {
            0..=3 => Ok(None),
            4 => Ok(Some(Self::List)),
            5 => Ok(Some(Self::Strip)),
            6 => Ok(Some(Self::Fan)),
            other => Err(damaged(format!("{other} is not a primitive mode"))),
        }
    }

    fn triangles(self, corners: &[u32]) -> Vec<[u32; 3]> {
        let runs = corners.windows(3);
        match self {
            Self::List => corners.as_chunks().0.to_vec(),
            Self::Strip => runs.enumerate().map(|(n, run)| [run[0], run[1 + n % 2], run[2 - n % 2]]).collect(),
            Self::Fan => runs.map(|run| [corners[0], run[1], run[2]]).collect(),
        }
    }
}

/// How many triangles a mesh says it has.
pub(super) fn declared_triangles(mesh: &Mesh, document: &Document) -> Result<usize, MeshError> {
    mesh.primitives.iter().try_fold(0_usize, |sum, primitive| Ok(sum.saturating_add(declared_in(primitive, document)?)))
}

fn declared_in(primitive: &Primitive, document: &Document) -> Result<usize, MeshError> {
    let (Some(topology), Some(positions)) = (Topology::of(primitive)?, primitive.attributes.get("POSITION")?) else {
        return Ok(0);
    };
    let corners = document.accessors.get(primitive.indices.unwrap_or(positions))?.count.0;
    Ok(if topology == Topology::List { corners / 3 } else { corners })
}

pub(super) fn read_mesh(
    mesh: &Mesh,
    deformation: &Deformation,
    accessors: &mut Accessors,
) -> Result<TriangleMesh, MeshError> {
    let mut whole = TriangleMesh::default();
    for primitive in &mesh.primitives {
        let Some(topology) = Topology::of(primitive)? else { continue };
        let mut part = read_primitive(primitive, topology, deformation, accessors)?;
        if is_double_sided(primitive, accessors.document) {
            part.double_sided.push(0..part.triangles.len());
        }
        whole.append(&part, DAffine3::IDENTITY);
    }
    Ok(whole)
}

/// A material that cannot be read is the default one, which has one side.
fn is_double_sided(primitive: &Primitive, document: &Document) -> bool {
    let index = primitive.material.and_then(|json| serde_json::from_str::<Index>(json.get()).ok());
    index.and_then(|index| document.materials.get(index).ok()).is_some_and(|material| material.double_sided)
}

fn read_primitive(
    primitive: &Primitive,
    topology: Topology,
    deformation: &Deformation,
    accessors: &mut Accessors,
) -> Result<TriangleMesh, MeshError> {
    let declared = declared_in(primitive, accessors.document)?;
    if declared == 0 {
        return Ok(TriangleMesh::default());
    }
    let draco = match &primitive.extensions.draco {
        // Without indices, the vertex count says little about the triangle count.
        Some(draco) => {
            let most = if primitive.indices.is_some() { declared } else { 8 * (declared + 1) };
            Some(DracoMesh::decode(accessors.buffers.view(draco.buffer_view)?.bytes, most)?)
        }
        None => None,
    };
    let mut source = VertexSource { primitive, draco, accessors };
    let positions = source.attribute("POSITION", Shape::Vec3, None)?.unwrap_or_default();
    let count = positions.len() / 3;
    let mut triangles = match (&source.draco, primitive.indices) {
        (Some(draco), _) => draco.triangles(),
        (None, Some(indices)) => topology.triangles(&source.accessors.indices(indices)?),
        (None, None) => topology.triangles(&Vec::from_iter(0..count as u32)),
    };
    if let Some(missing) = triangles.iter().flatten().find(|&&vertex| vertex as usize >= count) {
        return Err(damaged(format!("a triangle uses vertex {missing}, but there are only {count}")));
    }

    let used = keep_used_vertices(&mut triangles, count);
    let mut vertices: Vec<Vec3> = used.iter().map(|&vertex| Vec3::from_slice(&positions[3 * vertex..])).collect();
    for (target, &weight) in primitive.targets.iter().zip(deformation.weights).filter(|(_, weight)| **weight != 0.0) {
        if let Some(accessor) = target.get("POSITION")? {
            let offsets = source.accessors.floats(accessor, Shape::Vec3, Some(count))?;
            for (position, &vertex) in vertices.iter_mut().zip(&used) {
                *position += weight * Vec3::from_slice(&offsets[3 * vertex..]);
            }
        }
    }
    if let Some(joints) = deformation.joints {
        let is_mirrored = apply_skin(&mut vertices, &used, &source.influences(count)?, joints)?;
        for corners in triangles.iter_mut().filter(|corners| is_mirrored[corners[0] as usize]) {
            corners.swap(1, 2);
        }
    }
    TriangleMesh::new(vertices, triangles)
}

/// Renumbers the vertices that triangles use, and returns their old numbers. A primitive may use few of a long list.
fn keep_used_vertices(triangles: &mut [[u32; 3]], count: usize) -> Vec<usize> {
    let corners = triangles.as_flattened_mut();
    if corners.len() >= count {
        return (0..count).collect();
    }
    let mut used: Vec<usize> = corners.iter().map(|&vertex| vertex as usize).collect();
    used.sort_unstable();
    used.dedup();
    for vertex in corners.iter_mut() {
        *vertex = used.partition_point(|&other| other < *vertex as usize) as u32;
    }
    used
}

/// Four joints for each vertex, with their weights.
struct Influences {
    joints: Rc<[f32]>,
    weights: Rc<[f32]>,
}

/// Returns for each vertex whether its joints mirror it.
fn apply_skin(
    vertices: &mut [Vec3],
    used: &[usize],
    influences: &[Influences],
    joints: &[DAffine3],
) -> Result<Vec<bool>, MeshError> {
    let mut is_mirrored = Vec::with_capacity(vertices.len());
    for (position, &vertex) in vertices.iter_mut().zip(used) {
        let mut sum = DVec3::ZERO;
        let mut total_weight = 0.0;
        let mut handedness = 0.0;
        let own = 4 * vertex..4 * vertex + 4;
        for (&joint, &weight) in
            influences.iter().flat_map(|set| set.joints[own.clone()].iter().zip(&set.weights[own.clone()]))
        {
            if weight > 0.0 {
                let matrix =
                    joints.get(joint as usize).ok_or_else(|| damaged(format!("its skin has no joint {joint}")))?;
                sum += f64::from(weight) * matrix.transform_point3(position.as_dvec3());
                handedness += f64::from(weight) * matrix.matrix3.determinant();
                total_weight += f64::from(weight);
            }
        }
        if total_weight > 0.0 {
            *position = (sum / total_weight).as_vec3();
        }
        is_mirrored.push(handedness < 0.0);
    }
    Ok(is_mirrored)
}

/// Reads the attributes of a primitive, whether or not they are compressed.
struct VertexSource<'a, 'b> {
    primitive: &'a Primitive<'a>,
    draco: Option<DracoMesh>,
    accessors: &'a mut Accessors<'b>,
}

impl VertexSource<'_, '_> {
    fn attribute(&mut self, name: &str, shape: Shape, count: Option<usize>) -> Result<Option<Rc<[f32]>>, MeshError> {
        let Some(index) = self.primitive.attributes.get(name)? else { return Ok(None) };
        if let (Some(mesh), Some(draco)) = (&self.draco, &self.primitive.extensions.draco)
            && let Some(id) = draco.attributes.get(name)?
        {
            let accessor = self.accessors.document.accessors.get(index)?;
            let numbers = mesh.attribute(id, &accessor)?;
            if accessor.shape != shape || numbers.len() < count.unwrap_or(0) * shape as usize {
                return Err(damaged(format!("accessor {} has the wrong type or length", index.0)));
            }
            return Ok(Some(numbers.into()));
        }
        self.accessors.floats(index, shape, count).map(Some)
    }

    fn influences(&mut self, count: usize) -> Result<Vec<Influences>, MeshError> {
        let mut sets = Vec::new();
        while let Some(joints) = self.attribute(&format!("JOINTS_{}", sets.len()), Shape::Vec4, Some(count))?
            && let Some(weights) = self.attribute(&format!("WEIGHTS_{}", sets.len()), Shape::Vec4, Some(count))?
        {
            sets.push(Influences { joints, weights });
        }
        Ok(sets)
    }
}
