//! Writes small glTF scenes.

use std::path::Path;

use prowl_nav::{Geometry, MeshError, Transform, TriangleMesh, Vec3};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
#[cfg(feature = "meshopt")]
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// A square of side 1 that faces up, in the order of a fan.
pub const SQUARE: [f32; 12] = [0., 0., 0., 0., 0., 1., 1., 0., 1., 1., 0., 0.];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// A scene whose node 0 shows mesh 0, which has one primitive with no attributes yet.
    pub fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{}] }], "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        Self { json, binary: Vec::new() }
    }

    /// The same with [`SQUARE`] as accessor 0.
    pub fn square() -> Self {
        let mut scene = Self::new();
        let positions = scene.floats("VEC3", &SQUARE);
        *scene.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": 6 });
        scene
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds to a list of the file, and returns the place.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }))
    }

    pub fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": shape }))
    }

    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        let width = match shape {
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        self.accessor(shape, F32, numbers.len() / width, bytemuck::cast_slice(numbers))
    }

    pub fn glb(&self) -> Vec<u8> {
        let json = self.json.to_string();
        let json = [json.as_bytes(), &b"   "[..json.len().next_multiple_of(4) - json.len()]].concat();
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = word(28 + json.len() + self.binary.len());
        [
            b"glTF",
            &word(2)[..],
            &total,
            &word(json.len()),
            b"JSON",
            &json,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    pub fn mesh(&self) -> Result<TriangleMesh, MeshError> {
        TriangleMesh::decode(Path::new("a.glb"), &self.glb())
    }

    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        placed(&self.mesh().unwrap()).triangles().collect()
    }
}

pub fn placed(mesh: &TriangleMesh) -> Geometry {
    let mut level = Geometry::default();
    level.add_mesh("a", mesh, &Transform::default());
    level
}

/// Each triangle of one list is in the other, wound alike, to within `tolerance`.
#[track_caller]
pub fn assert_same_triangles(found: &[[Vec3; 3]], expected: &[[Vec3; 3]], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let is_like = |a: &[Vec3; 3], b: &[Vec3; 3]| {
        (0..3).any(|turn| (0..3).all(|corner| a[(corner + turn) % 3].abs_diff_eq(b[corner], tolerance)))
    };
    for triangle in expected {
        assert!(found.iter().any(|other| is_like(other, triangle)), "{triangle:?} is not among {found:?}");
    }
}
