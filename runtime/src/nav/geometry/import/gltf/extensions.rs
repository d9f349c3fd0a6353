//! Decides whether an extension that a file requires can be passed over.

use serde_json::value::RawValue;

use super::document::Document;
use crate::nav::MeshError;

/// They change geometry, and are applied.
const APPLIED: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    // The scene holds only its highest level of detail.
    "MSFT_lod",
];
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// An extension with one of these words in its name is about something else than the shape of the level.
const HARMLESS_WORDS: [&str; 26] = [
    "material",
    "materials",
    "texture",
    "textures",
    "image",
    "techniques",
    "technique",
    "blend",
    "light",
    "lights",
    "lightmap",
    "environment",
    "animation",
    "animations",
    "interactivity",
    "hoverability",
    "selectability",
    "audio",
    "camera",
    "xmp",
    "metadata",
    "features",
    "outline",
    "physics",
    "implicit",
    "manifold",
];

pub(super) fn check_required(document: &Document) -> Result<(), MeshError> {
    for name in document.extensions_required.iter().flatten() {
        if MESHOPT.contains(&name.as_str()) {
            if cfg!(not(feature = "meshopt")) {
                return Err(MeshError::new(format!(
                    "This build cannot decode {name}. Turn on the `meshopt` feature of prowl-runtime."
                )));
            }
        } else if !APPLIED.contains(&name.as_str()) && !is_harmless(name, document) {
            return Err(MeshError::new(format!(
                "The file needs the extension {name}, which may change its geometry, and which Prowl does not know. \
                 Export again without it."
            )));
        }
    }
    Ok(())
}

/// By its name, or else because the file uses it for appearance and animation alone.
fn is_harmless(name: &str, document: &Document) -> bool {
    if name.split('_').skip(1).any(|word| HARMLESS_WORDS.contains(&word.to_ascii_lowercase().as_str())) {
        return true;
    }
    let key = format!("\"{name}\"");
    let uses_it = |json: &&RawValue| json.get().contains(&key);
    let Document { asset, textures, images, samplers, animations, cameras, .. } = *document;
    let appearance = [asset, textures, images, samplers, animations, cameras];
    let geometry = [
        document.scenes.json(),
        document.nodes.json(),
        document.meshes.json(),
        document.skins.json(),
        document.accessors.json(),
        document.buffer_views.json(),
        document.buffers.json(),
    ];
    appearance.iter().flatten().chain(document.materials.json()).any(uses_it)
        && !geometry.into_iter().flatten().any(uses_it)
}
