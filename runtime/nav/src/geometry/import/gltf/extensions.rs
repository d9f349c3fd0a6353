//! Decides whether an extension that a file requires can be ignored.

use serde_json::value::RawValue;

use super::document::Document;
use crate::MeshError;

/// Extensions that change geometry, and that this reader supports.
const APPLIED: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    // The scene holds only its highest level of detail.
    "MSFT_lod",
];
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// An extension with one of these words in its name does not affect the shape of the level.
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

const GEOMETRY_WORDS: [&str; 8] =
    ["rtc", "displacement", "instancing", "geometry", "mesh", "subdivision", "transform", "external"];

pub(super) fn check_required(document: &Document) -> Result<(), MeshError> {
    for name in document.extensions_required.iter().flatten() {
        if MESHOPT.contains(&name.as_str()) {
            if cfg!(not(feature = "meshopt")) {
                return Err(MeshError::new(format!(
                    "This build cannot decode {name}. Turn on the `meshopt` feature of prowl-runtime or prowl-nav."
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

/// A warning for each optional extension that Prowl does not know and whose name suggests that it moves geometry.
pub(super) fn warnings(document: &Document) -> Vec<String> {
    let used: Vec<String> =
        document.extensions_used.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default();
    let is_applied = |name: &str| APPLIED.contains(&name) || MESHOPT.contains(&name);
    let doubtful = used
        .iter()
        .filter(|name| !is_applied(name) && has_word(name, &GEOMETRY_WORDS) && !has_word(name, &HARMLESS_WORDS));
    let warn = |name| {
        format!(
            "The mesh file uses the extension {name}, which may move geometry, but is not applied. Export without it."
        )
    };
    doubtful.map(warn).collect()
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split('_').skip(1).any(|word| words.contains(&word.to_ascii_lowercase().as_str()))
}

/// An extension is harmless if its name says so, or if the file uses it only for appearance and animation.
fn is_harmless(name: &str, document: &Document) -> bool {
    if has_word(name, &HARMLESS_WORDS) {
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
