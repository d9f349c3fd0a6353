//! glTF as its specification and its extensions allow it to be written.

use std::path::Path;

use glam::{Affine3A, Mat4, Quat};
use prowl_nav::{Motion, Random, TriangleMesh, Vec3};
use serde_json::{Value, json};

use crate::gltf_builder::*;

fn point(random: &mut Random, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.between(-reach, reach)))
}

/// A placement that may mirror.
struct Pose {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

impl Pose {
    fn random(random: &mut Random) -> Self {
        let scale = point(random, 2.0);
        let rotation = Quat::from_vec4(point(random, 1.0).extend(0.4)).normalize();
        Self { translation: point(random, 20.0), rotation, scale: scale + scale.signum() * 0.5 }
    }

    fn node(&self) -> Value {
        json!({ "translation": self.translation, "rotation": self.rotation, "scale": self.scale })
    }

    fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

fn square_at(matrix: Affine3A) -> Vec<[Vec3; 3]> {
    let [a, b, c, d] = [0, 3, 6, 9].map(|at| matrix.transform_point3(Vec3::from_slice(&SQUARE[at..])));
    if matrix.matrix3.determinant() > 0.0 { vec![[a, b, c], [a, c, d]] } else { vec![[a, c, b], [a, d, c]] }
}

#[test]
fn each_instance_is_placed_inside_its_node() {
    for seed in 0..20 {
        let mut random = Random::new(seed, 0);
        let (node, instances) = (Pose::random(&mut random), [(); 5].map(|()| Pose::random(&mut random)));
        let mut scene = Gltf::square();
        let translations =
            scene.floats("VEC3", instances.each_ref().map(|it| it.translation.to_array()).as_flattened());
        let scales = scene.floats("VEC3", instances.each_ref().map(|it| it.scale.to_array()).as_flattened());
        let quantized =
            instances.each_ref().map(|it| it.rotation.to_array().map(|part| (part * 32767.0).round() as i16));
        let rotations = scene.accessor("VEC4", I16, 5, bytemuck::cast_slice(&quantized));
        scene.json["accessors"][rotations]["normalized"] = json!(true);
        scene.json["nodes"][0] = node.node();
        scene.json["nodes"][0]["mesh"] = json!(0);
        scene.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
            json!({ "TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales, "_ID": 99 });
        let expected = Vec::from_iter(instances.iter().flat_map(|it| square_at(node.matrix() * it.matrix())));
        assert_same_triangles(&scene.triangles(), &expected, 0.002);
    }
}

#[test]
fn quantized_positions_of_each_type_are_read_with_their_stride() {
    let types = [(I8, 1, -127.0), (U8, 1, 255.0), (I16, 2, -32767.0), (U16, 2, 65535.0_f32)];
    for ((component, size, extreme), is_normalized) in types.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let padded = SQUARE.chunks(3).flat_map(|corner| [corner[0], corner[1], corner[2], 1.0]);
        let bytes =
            Vec::from_iter(padded.flat_map(|part| ((part * extreme) as i32).to_le_bytes().into_iter().take(size)));
        let mut scene = Gltf::new();
        scene.accessor("VEC3", component, 4, &bytes);
        scene.json["accessors"][0]["normalized"] = json!(is_normalized);
        scene.json["bufferViews"][0]["byteStride"] = json!(4 * size);
        scene.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        *scene.primitive() = json!({ "attributes": { "POSITION": 0 }, "mode": 6 });
        let side = if is_normalized { extreme.signum() } else { extreme };
        assert_same_triangles(&scene.triangles(), &square_at(Affine3A::from_scale(Vec3::new(side, 1.0, side))), 0.0);
    }
}

#[cfg(feature = "meshopt")]
#[test]
fn meshopt_data_is_decoded_in_each_mode_and_under_both_names() {
    for (name, mode) in [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")] {
        // With a normal and a UV after each position.
        let vertices = Vec::from_iter(SQUARE.chunks(3).map(|at| [at[0], at[1], at[2], 0., 1., 0., 0.5, 0.5]));
        let filtered = meshopt::encode_filter_exp(&vertices, 20, meshopt::EncodeExpMode::Separate);
        let encode = if mode == "TRIANGLES" { meshopt::encode_index_buffer } else { meshopt::encode_index_sequence };
        let mut scene = Gltf::new();
        scene.accessor("VEC3", F32, 4, &meshopt::encode_vertex_buffer(&filtered).unwrap());
        scene.accessor("SCALAR", U32, 6, &encode(&[0, 1, 2, 0, 2, 3], 4).unwrap());
        scene.push("buffers", json!({ "byteLength": 152, "extensions": { name: { "fallback": true } } }));
        let packings = [
            json!({ "mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "byteStride": 32, "count": 4 }),
            json!({ "mode": mode, "byteStride": 4, "count": 6 }),
        ];
        for (view, mut packing) in packings.into_iter().enumerate() {
            let view = &mut scene.json["bufferViews"][view];
            packing.as_object_mut().unwrap().extend(view.as_object().unwrap().clone());
            *view = json!({ "buffer": 1, "byteLength": 0, "byteStride": packing["byteStride"], "extensions": { name: packing } });
        }
        scene.json["extensionsRequired"] = json!([name]);
        *scene.primitive() = json!({ "attributes": { "POSITION": 0 }, "indices": 1 });
        assert_same_triangles(&scene.triangles(), &square_at(Affine3A::IDENTITY), 1e-5);

        for (view, field, value) in
            [(0, "byteStride", 6), (0, "byteStride", 260), (1, "count", 1 << 30), (1, "byteStride", 3)]
        {
            let mut damaged = scene.clone();
            damaged.json["bufferViews"][view]["extensions"][name][field] = json!(value);
            assert!(damaged.mesh().unwrap_err().message.contains("damaged meshopt data"), "{field} {value}");
        }
    }
}

#[test]
fn default_morph_weights_move_the_mesh_and_a_nodes_own_come_first() {
    let mut scene = Gltf::square();
    let up = scene.floats("VEC3", [[0.0, 2.0, 0.0]; 4].as_flattened());
    let none = scene.push("accessors", json!({ "componentType": F32, "count": 4, "type": "VEC3" }));
    let (indices, values) = (scene.view(&[0, 1, 2, 3]), scene.view(bytemuck::cast_slice(&[[3.0_f32, 0.0, 0.0]; 4])));
    let sparse = json!({ "count": 4, "indices": { "bufferView": indices, "componentType": U8 }, "values": { "bufferView": values } });
    let east = scene.push("accessors", json!({ "componentType": F32, "count": 4, "type": "VEC3", "sparse": sparse }));
    scene.primitive()["targets"] =
        json!([{ "POSITION": up }, { "POSITION": none }, { "POSITION": east }, { "NORMAL": 99 }]);
    assert_same_triangles(&scene.triangles(), &square_at(Affine3A::IDENTITY), 0.0);

    scene.json["meshes"][0]["weights"] = json!([0.5, 1, 1, 1]);
    scene.push("nodes", json!({ "mesh": 0, "weights": [-1, 0, 0, 0] }));
    scene.json["scenes"][0]["nodes"] = json!([0, 1]);
    let expected =
        [Vec3::new(3.0, 1.0, 0.0), Vec3::Y * -2.0].map(|offset| square_at(Affine3A::from_translation(offset)));
    assert_same_triangles(&scene.triangles(), &expected.concat(), 0.0);
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    for seed in 0..20 {
        let mut random = Random::new(seed, 0);
        let [own, root, joint, bind] = [(); 4].map(|()| Pose::random(&mut random));
        let mut scene = Gltf::square();
        let joints = scene.accessor("VEC4", U8, 4, [[0, 1, 9, 9]; 4].as_flattened());
        let weights = scene.floats("VEC4", [[0.0, 1.0, 0.0, 0.0]; 4].as_flattened());
        let binds =
            scene.floats("MAT4", [Mat4::ZERO, bind.matrix().into()].map(|it| it.to_cols_array()).as_flattened());
        scene.primitive()["attributes"] = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
        scene.json["nodes"] = json!([own.node(), root.node(), joint.node()]);
        scene.json["nodes"][0]["mesh"] = json!(0);
        scene.json["nodes"][0]["skin"] = json!(0);
        scene.json["nodes"][0]["scale"] = json!(own.scale.abs());
        scene.json["nodes"][1]["children"] = json!([2]);
        scene.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
        assert_same_triangles(&scene.triangles(), &square_at(root.matrix() * joint.matrix() * bind.matrix()), 0.001);
    }
}

#[test]
fn a_skinned_floor_under_a_mirror_is_a_floor_whether_or_not_the_exporter_turned_it_over() {
    for mirror_in_vertices in [1.0, -1.0] {
        let mut scene = Gltf::new();
        let corners = Vec::from_iter(SQUARE.chunks(3).flat_map(|at| [at[0] * mirror_in_vertices, at[1], at[2]]));
        let attributes = json!({
            "POSITION": scene.floats("VEC3", &corners),
            "JOINTS_0": scene.accessor("VEC4", U8, 4, &[0; 16]),
            "WEIGHTS_0": scene.floats("VEC4", &[0.25; 16]),
        });
        *scene.primitive() = json!({ "attributes": attributes, "mode": 6 });
        scene.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "scale": [-1, 1, 1] }, {}]);
        scene.json["skins"] = json!([{ "joints": [1] }]);
        assert_same_triangles(
            &scene.triangles(),
            &square_at(Affine3A::from_scale(Vec3::new(mirror_in_vertices, 1.0, 1.0))),
            0.0,
        );
    }
}

#[test]
fn data_that_prowl_does_not_use_never_refuses_a_file() {
    let changes: [fn(&mut Gltf); 12] = [
        |it| it.json["scenes"] = json!([{ "nodes": [0] }, { "name": "Empty" }]),
        |it| (it.json["scene"], it.json["scenes"]) = (Value::Null, json!([{}, { "nodes": [0] }])),
        |it| (it.json["scene"], it.json["scenes"]) = (Value::Null, json!([])),
        |it| it.json["animations"] = json!([{ "channels": [{ "target": { "path": "pointer", "extensions": {} } }] }]),
        |it| it.primitive()["attributes"] = json!({ "POSITION": 0, "NORMAL": 77, "_HEAT": -1, "custom": "a" }),
        |it| _ = it.push("accessors", json!({ "type": "VEC9", "count": -1 })),
        |it| _ = it.push("buffers", json!({ "uri": "animation.bin", "byteLength": 9 })),
        |it| (it.primitive()["material"], it.json["materials"]) = (json!(0), json!([{ "doubleSided": "yes" }])),
        |it| it.json["nodes"][0] = json!({ "mesh": 0.0, "name": 7, "camera": 9, "extras": [1] }),
        |it| it.json["meshes"][0]["primitives"].as_array_mut().unwrap().extend([json!({ "mode": 1 }), json!({})]),
        |it| {
            it.json["extensionsRequired"] =
                json!(["MSFT_texture_dds", "KHR_animation_pointer", "KHR_xmp_json_ld", "EXT_lights_ies"])
        },
        |it| {
            it.json["extensionsRequired"] = json!(["ACME_toon"]);
            it.json["materials"] = json!([{ "extensions": { "ACME_toon": {} } }]);
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut scene = Gltf::square();
        change(&mut scene);
        assert_eq!(scene.mesh().map(|mesh| mesh.triangle_count()), Ok(2), "change {number}");
    }
}

#[test]
fn a_broken_file_gets_one_message_with_the_place_and_the_cause() {
    type Damage = fn(&mut Gltf);
    let cases: [(Damage, &str); 9] = [
        (|it| it.json["extensionsRequired"] = json!(["ACME_displace"]), "ACME_displace"),
        (|it| it.json["accessors"][0]["count"] = json!(5), "accessor 0 lies outside its buffer view"),
        (|it| it.json["accessors"][0]["type"] = json!("VEC4"), "accessor 0 has the wrong type"),
        (|it| it.json["accessors"][0]["count"] = json!(4e9), "50,000,000"),
        (|it| it.json["bufferViews"][0]["byteLength"] = json!(99), "buffer view 0 lies outside"),
        (|it| it.json["nodes"][0]["children"] = json!([0]), "node 0 has two parents or is its own ancestor"),
        (|it| it.json["nodes"][0]["mesh"] = json!(3), "mesh 3 is not there"),
        (|it| it.json["nodes"][0]["scale"] = json!([1, 1]), "in node 0"),
        (|it| it.json = json!({ "asset": { "version": "1.0" }, "nodes": {} }), "glTF version 1.0"),
    ];
    for (damage, words) in cases {
        let mut scene = Gltf::square();
        damage(&mut scene);
        let message = scene.mesh().unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_buffers_name_may_have_any_escape() {
    let folder = tempfile::tempdir().unwrap();
    let names =
        [("a%20b%23.bin", "a b#.bin"), ("%E5%90%8D.bin", "名.bin"), ("100%.bin", "100%.bin"), ("x%41.bin", "x%41.bin")];
    let read = |uri: &str| {
        let mut scene = Gltf::square();
        scene.json["buffers"][0]["uri"] = json!(uri);
        TriangleMesh::decode(&folder.path().join("a.gltf"), scene.json.to_string().as_bytes())
    };
    for (uri, name) in names {
        std::fs::write(folder.path().join(name), Gltf::square().binary).unwrap();
        assert_eq!(read(uri).unwrap().triangle_count(), 2, "{uri}");
    }
    for uri in ["%FF%FE.bin", "%00", "%", "", "https://example.invalid/a.bin"] {
        assert!(read(uri).unwrap_err().message.contains(&format!("Cannot read the buffer `{uri}`")), "{uri}");
    }
}

#[test]
fn extras_count_on_a_mesh_as_on_its_node() {
    let mut scene = Gltf::square();
    scene.json["meshes"][0]["extras"] = json!({ "tags": "bush", "area": "mud", "motion": "dynamic" });
    scene.json["nodes"][0] = json!({ "mesh": 0, "name": "Bush", "extras": { "tags": ["tall"], "area": "grass" } });
    let mesh = scene.mesh().unwrap();
    let (_, traits) = mesh.parts().next().unwrap();
    assert_eq!(traits.tags.as_deref().unwrap(), ["bush", "tall"]);
    assert_eq!((traits.area.as_deref(), traits.motion), (Some("grass"), Some(Motion::Dynamic)));
}

#[test]
fn a_hidden_node_is_left_out_with_a_warning() {
    let mut scene = Gltf::square();
    scene.push("nodes", json!({ "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } }));
    scene.push("nodes", json!({ "mesh": 0, "name": "Old wall" }));
    scene.json["scenes"][0]["nodes"] = json!([0, 1]);
    let mesh = TriangleMesh::decode(Path::new("a.glb"), &scene.glb()).unwrap();
    assert!(mesh.triangle_count() == 2 && mesh.warnings()[0].contains("`Old wall` is hidden"));
}

#[test]
fn an_optional_extension_that_may_move_geometry_is_named_in_a_warning() {
    let mut scene = Gltf::square();
    scene.json["extensionsUsed"] =
        json!(["KHR_texture_transform", "EXT_mesh_features", "CESIUM_RTC", "KHR_mesh_quantization"]);
    let mesh = scene.mesh().unwrap();
    assert!(matches!(mesh.warnings(), [only] if only.contains("CESIUM_RTC")), "{:?}", mesh.warnings());
}
