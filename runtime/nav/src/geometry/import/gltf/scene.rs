//! Where the nodes of a glTF scene are: their hierarchy, their instances, and the joints of their skins.

use glam::{DAffine3, DMat4, DQuat, Mat4, Vec3};

use super::accessor::Accessors;
use super::damaged;
use super::document::{Document, Index, Node, Shape};
use crate::MeshError;

/// A node, with its world transform.
pub(super) struct Placement<'a> {
    pub node: Node<'a>,
    /// The parent's index in the list of placements.
    pub parent: Option<usize>,
    pub matrix: DAffine3,
    pub is_visible: bool,
    /// The node's index in the file, or `None` for a mesh that has no node.
    index: Option<Index>,
}

pub(super) struct Scene<'a> {
    document: &'a Document<'a>,
    /// The world matrix of every node. Filled only for a file with skins, because joints may be outside the scene.
    matrices: Vec<Option<DAffine3>>,
}

impl<'a> Scene<'a> {
    pub fn new(document: &'a Document<'a>) -> Result<Self, MeshError> {
        let mut scene = Self { document, matrices: Vec::new() };
        if !document.skins.json().is_empty() {
            scene.matrices = vec![None; document.nodes.json().len()];
            for placement in scene.walk(scene.parentless_nodes())? {
                if let Some(index) = placement.index {
                    scene.matrices[index.0] = Some(placement.matrix);
                }
            }
        }
        Ok(scene)
    }

    /// Every node of the scene that the file shows, each after its parent.
    pub fn placements(&self) -> Result<Vec<Placement<'a>>, MeshError> {
        let document = self.document;
        if let Some(chosen) = document.scene {
            return self.walk(document.scenes.get(chosen)?.nodes);
        }
        for index in (0..document.scenes.json().len()).map(Index) {
            let roots = document.scenes.get(index)?.nodes;
            if !roots.is_empty() {
                return self.walk(roots);
            }
        }
        if !document.nodes.json().is_empty() {
            return self.walk(self.parentless_nodes());
        }
        let alone = (0..document.meshes.json().len()).map(Index).map(|mesh| {
            let node = Node { name: document.meshes.get(mesh)?.name, mesh: Some(mesh), ..Node::default() };
            Ok(Placement { node, parent: None, matrix: DAffine3::IDENTITY, is_visible: true, index: None })
        });
        alone.collect()
    }

    fn parentless_nodes(&self) -> Vec<Index> {
        let nodes = &self.document.nodes;
        let all = (0..nodes.json().len()).map(Index);
        let mut children: Vec<Index> =
            all.clone().flat_map(|index| nodes.get(index)).flat_map(|it| it.children).collect();
        children.sort_unstable();
        all.filter(|index| children.binary_search(index).is_err()).collect()
    }

    fn walk(&self, roots: Vec<Index>) -> Result<Vec<Placement<'a>>, MeshError> {
        let mut found: Vec<Placement> = Vec::new();
        let mut is_visited = vec![false; self.document.nodes.json().len()];
        let mut pending: Vec<(Index, Option<usize>)> = roots.into_iter().map(|root| (root, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            let node = self.document.nodes.get(index)?;
            if std::mem::replace(&mut is_visited[index.0], true) {
                return Err(damaged(format!("node {} has two parents or is its own ancestor", index.0)));
            }
            let above = parent.map(|parent| &found[parent]);
            let matrix = above.map_or(DAffine3::IDENTITY, |above| above.matrix) * local_matrix(&node);
            let is_hidden = node.extensions.visibility.as_ref().is_some_and(|it| it.visible == Some(false));
            let is_visible = !is_hidden && above.is_none_or(|above| above.is_visible);
            pending.extend(node.children.iter().map(|&child| (child, Some(found.len()))));
            found.push(Placement { node, parent, matrix, is_visible, index: Some(index) });
        }
        Ok(found)
    }

    /// For each joint of a skin, the matrix from mesh space to world space.
    pub fn joint_matrices(&self, skin: Index, accessors: &mut Accessors) -> Result<Vec<DAffine3>, MeshError> {
        let skin = self.document.skins.get(skin)?;
        let inverse_binds =
            skin.inverse_bind_matrices.map(|it| accessors.floats(it, Shape::Mat4, Some(skin.joints.len())));
        let inverse_binds = inverse_binds.transpose()?;
        let matrices = skin.joints.iter().enumerate().map(|(place, joint)| {
            let matrix = self.matrices.get(joint.0).copied().flatten();
            let matrix = matrix.ok_or_else(|| damaged(format!("the joint {} is not among the nodes", joint.0)))?;
            Ok(match &inverse_binds {
                Some(numbers) => matrix * affine(Mat4::from_cols_slice(&numbers[16 * place..])),
                None => matrix,
            })
        });
        matrices.collect()
    }
}

fn affine(matrix: Mat4) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&matrix.to_cols_array().map(f64::from)))
}

/// A saved navmesh is stale if any vertex differs by one bit, so the rounding here must never change.
fn local_matrix(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return affine(Mat4::from_cols_array(matrix));
    }
    let [x, y, z, w] = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    let twice = |a: f32, b: f32| 2.0 * a * b;
    let axes = [
        Vec3::new(1.0 - twice(y, y) - twice(z, z), twice(x, y) + twice(z, w), twice(x, z) - twice(y, w)),
        Vec3::new(twice(x, y) - twice(z, w), 1.0 - twice(x, x) - twice(z, z), twice(y, z) + twice(x, w)),
        Vec3::new(twice(x, z) + twice(y, w), twice(y, z) - twice(x, w), 1.0 - twice(x, x) - twice(y, y)),
    ];
    let scale = node.scale.unwrap_or([1.0; 3]);
    let [x_axis, y_axis, z_axis] = [0, 1, 2].map(|axis| (axes[axis] * scale[axis]).as_dvec3());
    DAffine3::from_cols(x_axis, y_axis, z_axis, Vec3::from(node.translation.unwrap_or_default()).as_dvec3())
}

/// How many times a node shows its mesh.
pub(super) fn instance_count(node: &Node, document: &Document) -> Result<usize, MeshError> {
    let attributes = node.extensions.instancing.as_ref().map(|instancing| &instancing.attributes);
    match attributes.and_then(|it| it.translation.or(it.rotation).or(it.scale)) {
        Some(accessor) => Ok(document.accessors.get(accessor)?.count.0),
        None => Ok(1),
    }
}

/// The world matrix of each instance of a node's mesh, given the node's own.
pub(super) fn instance_matrices(
    node: &Node,
    matrix: DAffine3,
    accessors: &mut Accessors,
) -> Result<Vec<DAffine3>, MeshError> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![matrix]) };
    let count = instance_count(node, accessors.document)?;
    // Pass no expected count, because no other data confirms the length of these lists.
    let mut read = |accessor: Option<Index>, shape| {
        let numbers = accessor.map(|accessor| accessors.floats(accessor, shape, None)).transpose()?;
        match numbers {
            Some(numbers) if numbers.len() != count * shape as usize => {
                Err(damaged("its lists of instances differ in length"))
            }
            numbers => Ok(numbers),
        }
    };
    let translations = read(instancing.attributes.translation, Shape::Vec3)?;
    let rotations = read(instancing.attributes.rotation, Shape::Vec4)?;
    let scales = read(instancing.attributes.scale, Shape::Vec3)?;
    let instances = (0..count).map(|place| {
        let translation = translations.as_ref().map_or(Vec3::ZERO, |all| Vec3::from_slice(&all[3 * place..]));
        let scale = scales.as_ref().map_or(Vec3::ONE, |all| Vec3::from_slice(&all[3 * place..]));
        let rotation = rotations.as_ref().map(|all| glam::Vec4::from_slice(&all[4 * place..]).as_dvec4());
        // A quantized rotation is not quite of length 1.
        let rotation = rotation.and_then(|it| it.try_normalize()).map_or(DQuat::IDENTITY, DQuat::from_vec4);
        matrix * DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, translation.as_dvec3())
    });
    Ok(instances.collect())
}
