//! Reads Wavefront OBJ files.

use glam::Vec3;
use obj::{LoadConfig, ObjData, ObjError};

use super::triangles::{Node, check_finite};
use super::{MAX_TRIANGLES, MeshError, TriangleMesh};

/// What the library calls an object or a group that has no name.
const UNNAMED: &str = "default";

/// The contents of a file, with every index in range.
pub(crate) struct Faces {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<Vec<u32>>,
    /// Their ranges count faces.
    nodes: Vec<Node>,
}

/// With any of the three line endings, and no indent.
fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r')).map(str::trim_start)
}

pub(crate) fn read_faces(bytes: &[u8]) -> Result<Faces, MeshError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // Parsing takes some twenty times the file's size, so the limit comes first.
    let faces = lines_of(&text).filter_map(|line| line.strip_prefix('f'));
    if faces.map(|corners| corners.split_ascii_whitespace().count().saturating_sub(2)).sum::<usize>() > MAX_TRIANGLES {
        return Err(MeshError::too_many_triangles());
    }
    // The library takes a name to start at its line's third byte, and panics if that is inside a character.
    let words = lines_of(&text).map(|line| line.split_once(char::is_whitespace).unwrap_or((line, "")));
    let aligned = String::from_iter(words.flat_map(|(keyword, rest)| [keyword, " ", rest, "\n"]));
    let data = ObjData::load_buf_with_config(aligned.as_bytes(), LoadConfig { strict: false })
        .map_err(|error| explain(&error, &text))?;
    let vertices: Vec<Vec3> = data.position.into_iter().map(Vec3::from).collect();
    check_finite(&vertices)?;

    let (mut nodes, mut count) = (Vec::new(), 0);
    let name = |name: &str| if name == UNNAMED { String::new() } else { name.to_owned() };
    for object in &data.objects {
        let parent = Some(nodes.len());
        nodes.push(Node { name: name(&object.name), triangles: count..count, ..Node::default() });
        for group in &object.groups {
            nodes.push(Node {
                name: name(&group.name),
                parent,
                triangles: count..count + group.polys.len(),
                ..Node::default()
            });
            count += group.polys.len();
        }
    }

    let polygons = data.objects.into_iter().flat_map(|object| object.groups).flat_map(|group| group.polys);
    let faces = polygons.enumerate().map(|(number, polygon)| {
        if polygon.0.len() < 3 {
            return Err(MeshError::new(format!("Face {} has fewer than three corners.", number + 1)));
        }
        if polygon.0.iter().any(|corner| corner.0 >= vertices.len()) {
            let message =
                format!("Face {} uses a vertex that is not there: the file has {}.", number + 1, vertices.len());
            return Err(MeshError::new(message));
        }
        Ok(polygon.0.iter().map(|corner| corner.0 as u32).collect())
    });
    let faces = faces.collect::<Result<_, _>>()?;
    Ok(Faces { vertices, faces, nodes })
}

pub(super) fn read_triangles(bytes: &[u8]) -> Result<TriangleMesh, MeshError> {
    let Faces { vertices, faces, mut nodes } = read_faces(bytes)?;
    let mut triangles_before = Vec::with_capacity(faces.len() + 1);
    let mut triangles = Vec::with_capacity(faces.len());
    let (mut earcut, mut flat, mut cut) = (earcut::Earcut::new(), Vec::new(), Vec::<usize>::new());
    for face in faces {
        triangles_before.push(triangles.len());
        if let [a, b, c] = face[..] {
            triangles.push([a, b, c]);
            continue;
        }
        // A fan would cover the notch of an L-shaped floor.
        let corners: Vec<[f64; 3]> = face.iter().map(|&index| vertices[index as usize].as_dvec3().into()).collect();
        if earcut::utils3d::project3d_to_2d(&corners, corners.len(), &mut flat) {
            earcut.earcut(flat.iter().copied(), &[], &mut cut);
            triangles.extend(cut.chunks_exact(3).map(|ear| [face[ear[0]], face[ear[1]], face[ear[2]]]));
        }
    }
    triangles_before.push(triangles.len());
    for node in &mut nodes {
        node.triangles = triangles_before[node.triangles.start]..triangles_before[node.triangles.end];
    }
    Ok(TriangleMesh { nodes, ..TriangleMesh::new(vertices, triangles)? })
}

fn explain(error: &ObjError, text: &str) -> MeshError {
    let (index, advice) = match *error {
        ObjError::MalformedFaceGroup { line_number, .. } => (line_number, "A face is a list of vertex numbers."),
        ObjError::ZeroVertexNumber { line_number } => (line_number, "Vertex numbers start at 1."),
        ObjError::MissingMTLName { line_number } => (line_number, "It needs a file name."),
        ObjError::ArgumentListFailure { line_number, .. } => {
            (line_number, "It needs a number for each axis, with a point for decimals.")
        }
        _ => return MeshError::new(error.to_string()),
    };
    let line: String = lines_of(text).nth(index).unwrap_or_default().trim().chars().take(60).collect();
    MeshError { line: Some(index + 1), message: format!("Cannot read `{line}`. {advice}") }
}
