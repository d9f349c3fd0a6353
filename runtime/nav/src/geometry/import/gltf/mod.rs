//! Reads the triangles of a glTF or GLB scene.
//!
//! Each object in the file is parsed only when geometry needs it, so an error in a texture, a normal or an
//! animation does not stop a level from loading.

mod accessor;
mod buffers;
mod container;
mod document;
mod draco;
mod extensions;
#[cfg(feature = "meshopt")]
mod meshopt;
mod primitive;
mod scene;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use glam::DAffine3;

use super::hidden_parts_warning;
use crate::geometry::extras::Extras;
use crate::geometry::triangles::Node;
use crate::geometry::{MAX_TRIANGLES, MeshError, TriangleMesh};
use accessor::Accessors;
use buffers::Buffers;
use container::Container;
use document::{Document, Index, Mesh, text_of};
use primitive::Deformation;
use scene::{Placement, Scene};

pub(super) fn read_triangles(bytes: &[u8], folder: &Path) -> Result<TriangleMesh, MeshError> {
    let container = Container::open(bytes)?;
    let document = Document::parse(&container.json)?;
    extensions::check_required(&document)?;
    let scene = Scene::new(&document)?;
    let placements = scene.placements()?;
    let mut meshes: BTreeMap<Index, Mesh> = BTreeMap::new();
    for index in placements.iter().filter_map(|placement| placement.node.mesh) {
        if let Entry::Vacant(unread) = meshes.entry(index) {
            unread.insert(document.meshes.get(index)?);
        }
    }
    check_size(&document, &placements, &meshes)?;

    let mut accessors = Accessors::new(&document, Buffers::new(&document, container.binary, folder));
    // Nodes without their own skin or morph weights share a mesh's triangles.
    let mut plain_shapes: BTreeMap<Index, TriangleMesh> = BTreeMap::new();
    let mut level = TriangleMesh { warnings: extensions::warnings(&document), ..TriangleMesh::default() };
    let mut hidden_names = Vec::new();
    for placement in &placements {
        let node = &placement.node;
        let name = text_of(node.name);
        let mesh = node.mesh.map(|index| (index, &meshes[&index]));
        let extras = read_extras(node.extras).over(read_extras(mesh.and_then(|(_, mesh)| mesh.extras)));
        level.warnings.extend(extras.warning(&name));
        let part = Node { name: name.clone(), parent: placement.parent, traits: extras.traits, triangles: 0..0 };
        let Some((index, mesh)) = mesh else {
            level.add_node(part, [])?;
            continue;
        };
        if !placement.is_visible {
            hidden_names.push(name);
            level.add_node(part, [])?;
            continue;
        }

        let in_mesh = |error: MeshError| match text_of(mesh.name).as_str() {
            "" => MeshError::new(format!("Mesh {}: {error}", index.0)),
            name => MeshError::new(format!("Mesh `{name}`: {error}")),
        };
        let joints = match node.skin {
            Some(skin) if mesh.is_skinned() => Some(scene.joint_matrices(skin, &mut accessors).map_err(in_mesh)?),
            _ => None,
        };
        let deformation =
            Deformation { weights: node.weights.as_ref().unwrap_or(&mesh.weights), joints: joints.as_deref() };
        let own_shape;
        let shape = if joints.is_some() || node.weights.is_some() {
            let deformed = primitive::read_mesh(mesh, &deformation, &mut accessors).map_err(in_mesh)?;
            // Tools disagree on whether a mirrored parent flips the faces of a skinned mesh.
            let is_unsure = joints.is_some() && placement.matrix.matrix3.determinant() < 0.0;
            own_shape = if is_unsure { deformed.double_sided() } else { deformed };
            &own_shape
        } else {
            if let Entry::Vacant(unread) = plain_shapes.entry(index) {
                unread.insert(primitive::read_mesh(mesh, &deformation, &mut accessors).map_err(in_mesh)?);
            }
            &plain_shapes[&index]
        };
        // Only its joints position a skinned mesh.
        let matrix = if joints.is_some() { DAffine3::IDENTITY } else { placement.matrix };
        let instances = scene::instance_matrices(node, matrix, &mut accessors).map_err(in_mesh)?;
        level.add_node(part, instances.into_iter().map(|matrix| (shape, matrix)))?;
    }
    level.warnings.extend(hidden_parts_warning(&hidden_names));
    Ok(level)
}

fn read_extras(json: Option<&serde_json::value::RawValue>) -> Extras {
    json.map_or_else(Extras::default, |json| Extras::from_json(json.get()))
}

/// Rejects a scene whose declared counts are too large, before anything is decoded.
fn check_size(document: &Document, placements: &[Placement], meshes: &BTreeMap<Index, Mesh>) -> Result<(), MeshError> {
    let mut sizes = BTreeMap::new();
    for (index, mesh) in meshes {
        sizes.insert(index, primitive::declared_triangles(mesh, document)?);
    }
    let mut total = 0_usize;
    for placement in placements.iter().filter(|placement| placement.is_visible) {
        if let Some(mesh) = &placement.node.mesh {
            let instances = scene::instance_count(&placement.node, document)?;
            total = total.saturating_add(sizes[mesh].max(1).saturating_mul(instances));
        }
    }
    if total > MAX_TRIANGLES { Err(MeshError::too_many_triangles()) } else { Ok(()) }
}

/// The error for a file that breaks the format's rules.
fn damaged(cause: impl std::fmt::Display) -> MeshError {
    MeshError::new(format!("This is not a whole, valid glTF file: {cause}. Export it again."))
}
