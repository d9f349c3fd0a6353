//! Chooses a reader for a mesh file.

use std::path::Path;

use super::{MeshError, TriangleMesh, gltf, obj};

/// The kinds of mesh file that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    /// Wavefront OBJ.
    Obj,
    /// glTF 2.0, as `.gltf` or `.glb`.
    Gltf,
}

impl MeshFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "obj" => Some(Self::Obj),
            "gltf" | "glb" => Some(Self::Gltf),
            _ => None,
        }
    }
}

impl TriangleMesh {
    /// Reads the contents of an OBJ, glTF or GLB file. `path` gives the format, and the folder of external buffers.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, MeshError> {
        let mesh = match MeshFormat::of(path) {
            Some(MeshFormat::Obj) => obj::read_triangles(bytes)?,
            Some(MeshFormat::Gltf) => gltf::read_triangles(bytes, path.parent())?,
            None => return Err(MeshError::new("This is not a mesh that Prowl reads. Export it as OBJ, glTF or GLB.")),
        };
        if mesh.triangles.is_empty() {
            return Err(MeshError::new("The file holds no faces. Check that the export included the level's meshes."));
        }
        Ok(mesh)
    }
}
