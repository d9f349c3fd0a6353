//! Reads FBX files, binary and text, with the ufbx library.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{DAffine3, DVec3, Vec3};
use serde_json::{Map, Value};

use super::hidden_parts_warning;
use super::polygons::Triangulator;
use crate::geometry::extras::Extras;
use crate::geometry::triangles::{Node, check_finite};
use crate::geometry::{MAX_TRIANGLES, MeshError, TriangleMesh};

const BINARY_SIGNATURE: &[u8] = b"Kaydara FBX Binary";
/// The property in which 3ds Max keeps all of an object's custom properties, as lines of `key = value`.
const MAX_PROPERTIES: &str = "UDP3DSMAX";

pub(super) fn read_triangles(bytes: &[u8]) -> Result<TriangleMesh, MeshError> {
    let scene = load(bytes)?;
    let mut level = TriangleMesh::default();
    let mut hidden_names = Vec::new();
    // Keyed by element id, so that each instanced mesh is read once.
    let mut shapes: BTreeMap<u32, TriangleMesh> = BTreeMap::new();
    let mut placed = Vec::new();
    let mut visibility: Vec<Visibility> = Vec::new();
    let mut size = 0;

    // ufbx lists each node after its parent, and `typed_id` is the node's index in that list.
    for node in &scene.nodes {
        let parent = node.parent.as_ref().map(|parent| parent.element.typed_id as usize);
        let parent = parent.filter(|&parent| parent < visibility.len());
        let shown = parent.map_or(Visibility::Shown, |parent| visibility[parent]).max(Visibility::of(node));
        visibility.push(shown);

        let name = node.element.name.to_string();
        let mut extras = read_properties(&node.element.props);
        let mut surface = None;
        if let Some(element) = node.attrib.as_ref().filter(|element| has_surface(element)) {
            extras = extras.over(read_properties(&element.props));
            match shown {
                Visibility::Shown => surface = Some(element),
                Visibility::Hidden => hidden_names.push(name.clone()),
                Visibility::LowerDetail => {}
            }
        }
        if let Some(element) = surface {
            if let Entry::Vacant(unread) = shapes.entry(element.element_id) {
                let shape = read_surface(element).map_err(|error| MeshError::new(format!("Mesh `{name}`: {error}")))?;
                unread.insert(shape);
            }
            size += shapes[&element.element_id].size();
            if size > MAX_TRIANGLES {
                return Err(MeshError::too_many_triangles());
            }
        }
        if node.mesh.as_ref().is_some_and(|mesh| !mesh.cache_deformers.is_empty()) {
            level.warnings.push(format!(
                "A geometry cache moves the part `{name}`, and is not read. Apply it to the mesh, and export again."
            ));
        }
        level.warnings.extend(extras.warning(&name));
        let is_in_world_space = node.mesh.as_ref().is_some_and(|mesh| !mesh.skinned_is_local);
        let matrix = if is_in_world_space { DAffine3::IDENTITY } else { affine(&node.geometry_to_world) };
        placed.push((Node { name, parent, traits: extras.traits, triangles: 0..0 }, surface, matrix));
    }

    for (node, surface, matrix) in placed {
        level.add_node(node, surface.map(|element| (&shapes[&element.element_id], matrix)))?;
    }
    level.warnings.extend(hidden_parts_warning(&hidden_names));
    Ok(level)
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, MeshError> {
    let text = if bytes.starts_with(BINARY_SIGNATURE) { None } else { Some(encoding_rs::UTF_8.decode(bytes).0) };
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    // Arrays are compressed, so a small, damaged file could otherwise ask for all memory.
    let memory_limit = bytes.len().saturating_mul(400).max(256 << 20);
    let options = |ignore_geometry| ufbx::LoadOpts {
        temp_allocator: ufbx::AllocatorOpts { memory_limit, ..Default::default() },
        result_allocator: ufbx::AllocatorOpts { memory_limit, ..Default::default() },
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Skins and blend shapes, in the pose that the file was saved in.
        evaluate_skinning: true,
        ignore_animation: true,
        ignore_embedded: true,
        skip_mesh_parts: true,
        // A bad UV index is then harmless. A bad position index is always an error.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        ignore_geometry,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options(false)).map_err(|error| {
        let cause = match error.type_ {
            ufbx::ErrorType::UnrecognizedFileFormat | ufbx::ErrorType::EmptyFile => {
                "it is in another format".to_owned()
            }
            ufbx::ErrorType::TruncatedFile => "it is cut short".to_owned(),
            // ufbx gives no cause, so check whether the file loads without its geometry.
            ufbx::ErrorType::Unknown => match ufbx::load_memory(bytes, options(true)) {
                Ok(_) => "the vertices or faces of a mesh are damaged".to_owned(),
                Err(_) => "it is cut short or damaged".to_owned(),
            },
            _ => error.description.to_lowercase(),
        };
        MeshError::new(format!("This is not a whole, valid FBX file: {cause}. Export it again."))
    })
}

/// A node is at most as visible as its parent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Visibility {
    Shown,
    Hidden,
    /// In a LOD group, and not its first child.
    LowerDetail,
}

impl Visibility {
    fn of(node: &ufbx::Node) -> Self {
        let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        match group.and_then(|group| group.children.first()) {
            Some(first) if first.element.element_id != node.element.element_id => Self::LowerDetail,
            // The group shows and hides its children by the distance to the artist's camera.
            Some(_) => Self::Shown,
            None if node.visible => Self::Shown,
            None => Self::Hidden,
        }
    }
}

fn has_surface(element: &ufbx::Element) -> bool {
    use ufbx::ElementType::{Mesh, NurbsSurface, NurbsTrimSurface};
    matches!(element.type_, Mesh | NurbsSurface | NurbsTrimSurface)
}

fn read_surface(element: &ufbx::Element) -> Result<TriangleMesh, MeshError> {
    if let Some(mesh) = ufbx::as_mesh(element) {
        return read_mesh(mesh);
    }
    let unreadable = || MeshError::new("It is a trimmed or damaged NURBS surface. Convert it to polygons.");
    let surface = ufbx::as_nurbs_surface(element).ok_or_else(unreadable)?;
    let limited = || ufbx::AllocatorOpts { memory_limit: 256 << 20, ..Default::default() };
    let options =
        ufbx::TessellateSurfaceOpts { temp_allocator: limited(), result_allocator: limited(), ..Default::default() };
    read_mesh(&*ufbx::tessellate_nurbs_surface(surface, options).map_err(|_| unreadable())?)
}

fn read_mesh(mesh: &ufbx::Mesh) -> Result<TriangleMesh, MeshError> {
    let positions = if mesh.skinned_position.exists { &mesh.skinned_position } else { &mesh.vertex_position };
    let vertices: Vec<Vec3> = positions.values.iter().map(|at| DVec3::new(at.x, at.y, at.z).as_vec3()).collect();
    check_finite(&vertices)?;
    if mesh.num_triangles > MAX_TRIANGLES {
        return Err(MeshError::too_many_triangles());
    }
    let mut triangles = Vec::new();
    let mut triangulator = Triangulator::default();
    for (face, number) in mesh.faces.iter().zip(1..) {
        let corners =
            positions.indices.get(face.index_begin as usize..).and_then(|it| it.get(..face.num_indices as usize));
        match corners {
            Some(corners) if corners.iter().all(|&corner| (corner as usize) < vertices.len()) => {
                triangulator.add(corners, &vertices, &mut triangles);
            }
            _ => return Err(MeshError::new(format!("Face {number} uses a vertex that is not there."))),
        }
    }
    let mut shape = TriangleMesh::new(vertices, triangles)?;
    // Tools disagree on whether a mirrored skin flips its faces.
    let mut bones =
        mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters).map(|cluster| &cluster.geometry_to_world);
    let mut owners = mesh.element.instances.iter().map(|node| &node.geometry_to_world);
    let is_mirror = |matrix: &ufbx::Matrix| affine(matrix).matrix3.determinant() < 0.0;
    if !mesh.skinned_is_local && (bones.any(is_mirror) || owners.any(is_mirror)) {
        shape = shape.double_sided();
    }
    Ok(shape)
}

fn read_properties(properties: &ufbx::Props) -> Extras {
    let mut values = Map::new();
    for property in properties.props.iter().filter(|property| !property.value_str.is_empty()) {
        if property.name == MAX_PROPERTIES {
            let lines = property.value_str.replace("&cr;", "\n").replace("&lf;", "\n");
            for (key, value) in lines.lines().filter_map(|line| line.split_once('=')) {
                values.insert(key.trim().to_owned(), value.trim().trim_matches('"').into());
            }
        } else if property.type_ != ufbx::PropType::String {
            // An enum is a number, with the names of all its choices.
            let choice = property.value_str.split('~').nth(property.value_int as usize);
            values.extend(choice.map(|choice| (property.name.to_string(), choice.into())));
        } else {
            values.insert(property.name.to_string(), property.value_str.to_string().into());
        }
    }
    Extras::from_value(&Value::Object(values))
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
