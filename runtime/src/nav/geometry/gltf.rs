//! Reads the triangles of a glTF or GLB scene.

use std::path::Path;

use glam::{DAffine3, DMat4, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::json::{Extras, Value};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic, buffer};

use super::triangles::Node;
use super::{MAX_TRIANGLES, MeshError, Motion, Traits, TriangleMesh, append_transformed};

/// Required extensions with these prefixes change only how the scene looks.
const COSMETIC_EXTENSIONS: [&str; 4] = ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

pub(super) fn read_triangles(bytes: &[u8], folder: Option<&Path>) -> Result<TriangleMesh, MeshError> {
    let (document, buffers) = open(bytes, folder)?;
    let instances = instances(&document)?;
    let declared_triangles = |primitive: Primitive| {
        let vertices = primitive.get(&Semantic::Positions).map_or(0, |list| list.count());
        let corners = primitive.indices().map_or(vertices, |list| list.count());
        // Each instance has its own copy of the vertices, whether or not triangles use them.
        if primitive.mode() == Mode::Triangles { corners } else { corners.saturating_mul(3) }.max(vertices) / 3
    };
    let primitives = instances.iter().flat_map(|instance| &instance.mesh).flat_map(gltf::Mesh::primitives);
    if primitives.map(declared_triangles).fold(0, usize::saturating_add) > MAX_TRIANGLES {
        return Err(MeshError::too_many_triangles());
    }

    let (mut vertices, mut triangles, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for Instance { node, mesh, matrix } in instances {
        let first = triangles.len();
        for (mesh, primitive) in mesh.iter().flat_map(|mesh| mesh.primitives().map(move |primitive| (mesh, primitive)))
        {
            let name = mesh.name().map_or_else(|| (mesh.index() + 1).to_string(), |name| format!("`{name}`"));
            let part = read_primitive(&primitive, &buffers).map_err(|e| MeshError::new(format!("Mesh {name}: {e}")))?;
            append_transformed(&mut vertices, &mut triangles, &part, matrix);
        }
        nodes.push(Node { triangles: first..triangles.len(), ..node });
    }
    Ok(TriangleMesh { nodes, ..TriangleMesh::new(vertices, triangles)? })
}

fn open(bytes: &[u8], folder: Option<&Path>) -> Result<(Document, Vec<buffer::Data>), MeshError> {
    let broken = |error: gltf::Error| MeshError::new(format!("This is not a whole, valid glTF file: {error}."));
    let text = (!bytes.starts_with(b"glTF")).then(|| encoding_rs::UTF_8.decode(bytes).0);
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    // The library trusts a GLB's length enough to subtract from it.
    let length = bytes.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |length| u32::from_le_bytes(*length));
    if bytes.starts_with(b"glTF") && length < 20 {
        return Err(MeshError::new("The GLB header is cut short. Export the file again."));
    }
    let Gltf { document, mut blob } = Gltf::from_slice_without_validation(bytes).map_err(broken)?;

    let mut json = document.into_json();
    let needed = |name: &&String| !COSMETIC_EXTENSIONS.iter().any(|prefix| name.starts_with(prefix));
    if let Some(name) = json.extensions_required.iter().find(needed) {
        return Err(MeshError::new(format!("The extension {name} cannot be decoded. Export again without it.")));
    }
    // Nothing about appearance is read, so a fault there must not refuse the level.
    json.extensions_required.clear();
    (json.materials, json.textures, json.images, json.animations) = Default::default();
    for primitive in json.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        // The library's validation indexes with these before it checks them.
        if primitive.attributes.values().any(|accessor| accessor.value() >= json.accessors.len()) {
            return Err(MeshError::new("A mesh uses an accessor that is not in the file. Export the file again."));
        }
    }
    let document = Document::from_json(json).map_err(broken)?;

    let buffers = document.buffers().map(|buffer| {
        let name = match buffer.source() {
            buffer::Source::Uri(uri) if !uri.starts_with("data:") => format!("`{uri}`"),
            _ => (buffer.index() + 1).to_string(),
        };
        buffer::Data::from_source_and_blob(buffer.source(), folder, &mut blob)
            .map_err(|error| MeshError::new(format!("Cannot read buffer {name}: {error}.")))
    });
    let buffers = buffers.collect::<Result<_, _>>()?;
    Ok((document, buffers))
}

/// A node, with its place in the world.
struct Instance<'a> {
    node: Node,
    mesh: Option<gltf::Mesh<'a>>,
    matrix: DAffine3,
}

/// Every node of the default scene, each after its parent.
fn instances(document: &Document) -> Result<Vec<Instance<'_>>, MeshError> {
    let node_of = |name: Option<&str>, extras: &Extras, parent| {
        let (name, extras): (_, Value) =
            (name.unwrap_or_default(), extras.as_ref().and_then(|raw| raw.get().parse().ok()).unwrap_or_default());
        let traits = read_traits(&extras);
        let unknown = extras["motion"].as_str().filter(|_| traits.motion.is_none());
        let doubt = unknown.map(|motion| {
            format!("The part `{name}` has the motion `{motion}`. Make it static, kinematic or dynamic.")
        });
        Node { name: name.to_owned(), parent, traits, doubt, triangles: 0..0 }
    };
    let Some(scene) = document.default_scene().or(document.scenes().next()) else {
        let alone = document.meshes().map(|mesh| Instance {
            node: node_of(mesh.name(), mesh.extras(), None),
            mesh: Some(mesh),
            matrix: DAffine3::IDENTITY,
        });
        return Ok(alone.collect());
    };
    let mut found: Vec<Instance> = Vec::new();
    let mut visited = vec![false; document.nodes().len()];
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, None::<usize>)).collect();
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(MeshError::new(format!("Node {} has two parents or is its own ancestor.", node.index() + 1)));
        }
        let local: DMat4 = Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        let matrix = parent.map_or(DAffine3::IDENTITY, |parent| found[parent].matrix) * DAffine3::from_mat4(local);
        pending.extend(node.children().map(|child| (child, Some(found.len()))));
        found.push(Instance { node: node_of(node.name(), node.extras(), parent), mesh: node.mesh(), matrix });
    }
    Ok(found)
}

/// Other tools keep their own data in `extras`, so whatever does not read as a trait is passed over.
fn read_traits(extras: &Value) -> Traits {
    let text = |key: &str| extras[key].as_str().map(str::trim);
    // Blender's custom properties cannot be lists of text, so commas may stand in for one.
    let list = |key: &str| {
        let listed = extras[key].as_array().map(|items| items.iter().filter_map(Value::as_str).collect());
        let names: Vec<&str> = listed.or_else(|| Some(text(key)?.split(',').map(str::trim).collect()))?;
        Some(names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect())
    };
    let motion = text("motion").and_then(|motion| match motion.to_ascii_lowercase().as_str() {
        "static" => Some(Motion::Static),
        "kinematic" => Some(Motion::Kinematic),
        "dynamic" => Some(Motion::Dynamic),
        _ => None,
    });
    let area = text("area").filter(|area| !area.is_empty()).map(str::to_owned);
    Traits { motion, tags: list("tags"), sight_layers: list("sight_layers"), area }
}

fn read_primitive(primitive: &Primitive, buffers: &[buffer::Data]) -> Result<TriangleMesh, MeshError> {
    if !matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(TriangleMesh::default());
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
    let damaged = |what: &str| MeshError::new(format!("Its {what} are damaged or lie outside their buffer."));

    let positions = primitive.get(&Semantic::Positions);
    let positions = positions.filter(|list| is_readable(list, Dimensions::Vec3, &[DataType::F32]));
    let positions = positions.and_then(|_| reader.read_positions()).ok_or_else(|| damaged("positions"))?;
    let vertices: Vec<Vec3> = positions.map(Vec3::from).collect();
    let indices: Vec<u32> = match primitive.indices() {
        None => (0..vertices.len() as u32).collect(),
        Some(list) => is_readable(&list, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])
            .then(|| reader.read_indices())
            .flatten()
            .ok_or_else(|| damaged("indices"))?
            .into_u32()
            .collect(),
    };

    let runs = indices.windows(3);
    let triangles = match primitive.mode() {
        Mode::TriangleStrip => runs.enumerate().map(|(n, run)| [run[0], run[1 + n % 2], run[2 - n % 2]]).collect(),
        Mode::TriangleFan => runs.map(|run| [indices[0], run[1], run[2]]).collect(),
        _ => runs.step_by(3).map(|run| [run[0], run[1], run[2]]).collect(),
    };
    TriangleMesh::new(vertices, triangles)
}

/// The library's reader panics on an accessor of the wrong type, an empty one, or sizes that overflow.
fn is_readable(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> bool {
    let is_sane = |count: usize, offset: usize, view: Option<buffer::View>| {
        let sizes = view.as_ref().map_or([0, 0], |view| [view.offset(), view.length()]);
        (1..=3 * MAX_TRIANGLES).contains(&count)
            && [offset, sizes[0], sizes[1]].iter().all(|&size| size <= u32::MAX as usize)
            && view.and_then(|view| view.stride()).is_none_or(|stride| stride >= accessor.size())
    };
    // With no view it is zeros but for its sparse values, so a few bytes could ask for gigabytes.
    let is_backed = accessor.view().is_some() || accessor.sparse().is_some_and(|it| accessor.count() / 4 <= it.count());
    is_backed
        && accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && is_sane(accessor.count(), accessor.offset(), accessor.view())
        && accessor.sparse().is_none_or(|sparse| {
            is_sane(sparse.count(), sparse.indices().offset(), Some(sparse.indices().view()))
                && is_sane(sparse.count(), sparse.values().offset(), Some(sparse.values().view()))
        })
}
