//! Reads the mesh files that artists export.
//!
//! Every reader follows two rules. Data that Prowl does not use never causes an error. Data that moves geometry is
//! either applied, or reported in an error or a warning.

#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
pub(crate) mod obj;
mod polygons;

use std::path::Path;

use super::{MeshError, TriangleMesh};

/// The kinds of mesh file that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    /// Wavefront OBJ.
    Obj,
    /// glTF 2.0, as `.gltf` or `.glb`.
    Gltf,
    /// Autodesk FBX, binary or text.
    Fbx,
}

impl MeshFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "obj" => Some(Self::Obj),
            "gltf" | "glb" => Some(Self::Gltf),
            "fbx" => Some(Self::Fbx),
            _ => None,
        }
    }
}

impl TriangleMesh {
    /// Reads the contents of an OBJ, glTF, GLB or FBX file. `path` gives the format, and the folder of external buffers.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, MeshError> {
        let mesh = match MeshFormat::of(path) {
            Some(MeshFormat::Obj) => obj::read_triangles(bytes)?,
            Some(MeshFormat::Gltf) => gltf::read_triangles(bytes, path.parent().unwrap_or(Path::new("")))?,
            #[cfg(feature = "fbx")]
            Some(MeshFormat::Fbx) => fbx::read_triangles(bytes)?,
            #[cfg(not(feature = "fbx"))]
            Some(MeshFormat::Fbx) => {
                return Err(MeshError::new(
                    "This build cannot read FBX. Turn on the `fbx` feature of prowl-runtime or prowl-nav.",
                ));
            }
            None => {
                return Err(MeshError::new("This is not a mesh that Prowl reads. Export it as glTF, GLB, FBX or OBJ."));
            }
        };
        if mesh.triangles.is_empty() {
            return Err(MeshError::new(
                "The file holds no faces that are visible. Check that the export included the level's meshes.",
            ));
        }
        Ok(mesh)
    }
}

/// The warning for meshes that the file marks as hidden, if there are any.
fn hidden_parts_warning(names: &[String]) -> Option<String> {
    let parts = match names {
        [] => return None,
        [only] => format!("The part `{only}` is"),
        [first, rest @ ..] => format!("The part `{first}` and {} more are", rest.len()),
    };
    Some(format!("{parts} hidden in the mesh file, and so left out. Show or delete what is hidden, and export again."))
}
