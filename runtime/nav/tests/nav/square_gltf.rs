//! The smallest glTF file. The runtime's tests use it too.

/// A unit square in the order that a strip wants, under a moved parent and a child with this scale.
pub fn gltf(buffer: &str, mode: u32, scale: &str) -> (String, Vec<u8>) {
    let corners: [f32; 12] = if mode == 5 {
        [0., 0., 0., 0., 0., 1., 1., 0., 0., 1., 0., 1.]
    } else {
        [0., 0., 0., 0., 0., 1., 1., 0., 1., 1., 0., 0.]
    };
    let json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
        "nodes":[{{"translation":[0,5,0],"children":[1]}},{{"scale":{scale},"mesh":0}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"mode":{mode}}}]}}],"images":[{{"uri":"missing.png"}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3","min":[0,0,0],"max":[1,0,1]}}],
        "bufferViews":[{{"buffer":0,"byteLength":48}}],"buffers":[{{{buffer}"byteLength":48}}]}}"#
    );
    (json, corners.iter().flat_map(|number| number.to_le_bytes()).collect())
}
