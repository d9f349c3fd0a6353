use std::path::Path;

use prowl_nav::{Geometry, MeshError, Motion, RayCaster, Traits, Transform, TriangleMesh, Vec3};

use crate::levels::{at, bake, floor};
use crate::square_gltf::gltf;

fn decode(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<[Vec3; 3]>, MeshError> {
    let mut level = Geometry::default();
    level.add_mesh(name, &TriangleMesh::decode(Path::new(name), bytes.as_ref())?, &Transform::default());
    Ok(level.triangles().collect())
}

/// The area that faces up, less that which faces down.
fn upward_area(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).y / 2.0).sum()
}

const SQUARE: &str = "v 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\nf 1 2 3 4\n";

#[test]
fn obj_reads_the_same_however_it_was_exported() {
    let clean = decode("a.obj", SQUARE).unwrap();
    assert_eq!(upward_area(&clean), 4.0);
    let dressed = "# x\nmtllib not here.mtl\no a\nv 0 0 0 1 0 0\nv 0 0 2 1 0 0\n\nv 2 0 2 1 0 0\nv\t2 0 0 1 0 0\nvt 0 0\nvn 0 1 0\n\
                   usemtl m\ns off\nf -4/1/1 -3/1/1 -2//1 -1/1\nl 1 2";
    let variants = [
        format!("\u{feff}{SQUARE}"),
        SQUARE.replace('\n', "\r\n"),
        dressed.to_owned(),
        SQUARE.replace(" 2 3", " \\\r\n 2\\ \n3").replace("v 2 0 2", "v 2 \\\n0 2"),
        SQUARE.replace('\n', " # a remark \\\n").replace("4 #", "4#"),
        format!("{}\\", SQUARE.trim_end()),
        format!("{SQUARE}v nan 0 inf\n"),
        format!("{SQUARE}f 1 2\nf 1\nf\np 1\n"),
        format!(
            "mtllib\nusemtl\nvn -nan(ind) 1,5\nvt\nvt 0.5\ns\nmtllib C:\\maps\\\n{}",
            SQUARE.replace("1 2 3", "1/0/0 2/9/x 3//")
        ),
        format!("f 1 2 3 4\n{}", SQUARE.replace("f 1 2 3 4", "")),
    ];
    for variant in variants {
        assert_eq!(decode("A Level.OBJ", &variant).unwrap(), clean, "{variant}");
    }
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let shape = decode("l.obj", "v 2 0 1\nv 2 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nf 1 2 3 4 5 6").unwrap();
    assert!(shape.iter().all(|triangle| upward_area(&[*triangle]) >= 0.0) && upward_area(&shape) == 3.0);
}

#[test]
fn a_broken_obj_names_the_place() {
    let fault = |text: String| decode("a.obj", text).unwrap_err();
    assert_eq!(fault(SQUARE.replace("v 2 0 2", "v 2,5 0 2")).line, Some(3));
    assert!(fault(SQUARE.replace("v 2 0 2", "v 2 nan 2")).message.contains("Vertex 3"));
    for corners in ["3 9", "3 -9", "3 0", "3 x"] {
        assert_eq!(fault(SQUARE.replace("3 4", corners)).line, Some(5), "{corners}");
    }
    assert!(fault("hello".to_owned()).message.contains("no faces"));
}

fn glb((json, data): (String, Vec<u8>)) -> Vec<u8> {
    let json = format!("{json:width$}", width = json.len().next_multiple_of(4));
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = word(28 + json.len() + data.len());
    [b"glTF", &word(2)[..], &total, &word(json.len()), b"JSON", json.as_bytes(), &word(data.len()), b"BIN\0", &data]
        .concat()
}

#[test]
fn gltf_applies_its_hierarchy_to_strips_and_fans() {
    for (mode, scale) in [(5, "[2,1,3]"), (6, "[2,1,3]"), (6, "[-2,1,3]")] {
        let triangles = decode("a.glb", glb(gltf("", mode, scale))).unwrap();
        assert_eq!(upward_area(&triangles), 6.0, "mode {mode}, scale {scale}");
        assert!(triangles.iter().flatten().all(|corner| corner.y == 5.0));
    }
}

#[test]
fn gltf_finds_an_external_buffer_or_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let (json, data) = gltf(r#""uri":"the%20data.bin","#, 5, "[1,1,1]");
    let file = folder.path().join("a.gltf");
    assert!(decode(file.to_str().unwrap(), &json).unwrap_err().message.contains("the%20data.bin"));
    std::fs::write(folder.path().join("the data.bin"), data).unwrap();
    assert_eq!(upward_area(&decode(file.to_str().unwrap(), format!("\u{feff}{json}")).unwrap()), 1.0);
}

#[test]
fn a_damaged_glb_never_panics() {
    assert!(decode("a.glb", b"\xef\xbb\xbfglTF\x02\0\0\0\0\0\0\0").is_err());
    let whole = glb(gltf("", 5, "[1,1,1]"));
    assert!((0..whole.len()).all(|length| decode("a.glb", &whole[..length]).is_err()));
    let damaged = (0..whole.len()).flat_map(|place| {
        [0, b'0', b'1', b'9', 255].map(|byte| [&whole[..place], &[byte], &whole[place + 1..]].concat())
    });
    assert!(damaged.filter(|bytes| decode("a.glb", bytes).is_err()).count() > whole.len());
}

#[test]
fn a_node_takes_its_traits_from_extras_its_parent_and_overrides() {
    // A 4 m square, 5 m up.
    let level_with = |extras: &str, overrides: &[(&str, Traits)]| {
        let (json, data) = gltf("", 5, "[4,1,4]");
        let json = json.replace(r#""children""#, &format!(r#""name":"Deck","extras":{extras},"children""#));
        let mesh = TriangleMesh::decode(Path::new("a.glb"), &glb((json, data))).unwrap();
        let overrides = overrides.iter().map(|(name, traits)| (name.to_string(), traits.clone())).collect();
        let mut level = floor(20.0);
        level.add_mesh_with("a", &mesh, &Transform::default(), &Traits::default(), &overrides);
        level
    };
    let area_on_deck = |level: Geometry| {
        let mesh = bake(&level, 96);
        mesh.closest_point(at(2.0, 5.0, 2.0), 0.5)
            .unwrap()
            .map(|deck| mesh.area_at(&deck).unwrap_or("plain").to_owned())
    };
    for extras in [r#"{"motion":"Dynamic"}"#, r#"{"tags":"bush, nav_ignore"}"#, r#"{"tags":["nav_ignore"]}"#] {
        assert_eq!(area_on_deck(level_with(extras, &[])), None, "{extras}");
    }
    for extras in ["7", r#"{"area":12.5,"motion":"loop","tags":{}}"#] {
        assert_eq!(area_on_deck(level_with(extras, &[])).unwrap(), "plain", "{extras}");
    }
    let fixed = Traits { motion: Some(Motion::Static), ..Traits::default() };
    assert_eq!(area_on_deck(level_with(r#"{"motion":"dynamic","area":"road"}"#, &[("Deck", fixed)])).unwrap(), "road");

    let rays = RayCaster::new(level_with(r#"{"sight_layers":"foliage"}"#, &[]).into());
    let is_clear = |layer: &str| rays.is_clear(at(1.0, 4.0, 2.0), at(1.0, 6.0, 2.0), &[layer.to_owned()]);
    assert!(is_clear("default") && !is_clear("foliage"));
}

#[test]
fn an_obj_object_or_group_is_overridden_by_its_name() {
    let square = |y: u32| format!("v 0 {y} 0\nv 0 {y} 4\nv 4 {y} 4\nv 4 {y} 0\nf -4 -3 -2 -1\n");
    let text = format!("{}o Tall bush\n{}g Leaves Green#2\n{}", square(0), square(3), square(6));
    let file = TriangleMesh::decode(Path::new("a.obj"), text.as_bytes()).unwrap();
    assert!(file.parts().map(|(name, _)| name).eq(["Tall bush", "Leaves Green#2", "Leaves", "Green#2"]));
    for (name, stories) in [("Nothing", 3), ("Leaves", 2), ("Green#2", 2), ("Leaves Green#2", 2), ("Tall bush", 1)] {
        let ignored = Traits { tags: Some(vec!["nav_ignore".to_owned()]), ..Traits::default() };
        let mut level = Geometry::default();
        level.add_mesh_with(
            "a",
            &file,
            &Transform::default(),
            &Traits::default(),
            &[(name.to_owned(), ignored)].into(),
        );
        assert_eq!(bake(&level, 96).island_count(), stories, "without {name}");
    }
}

#[test]
fn an_obj_name_may_follow_any_spaces_and_a_line_end_in_any_way() {
    let text = "\u{2003}o hall\n  g\u{a0}door\rv 0 0 0\r\nv 0 0 1\nv 1 0 0\nf 1 2 3\n";
    let mesh = TriangleMesh::decode(Path::new("a.obj"), text.as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(mesh.parts().map(|(name, _)| name)), ["hall", "door"]);
}

#[test]
fn obj_geometry_that_is_not_read_is_named_in_a_warning() {
    for statement in ["surf 0 1 0 1 1 2 3 4", "call other.obj"] {
        let mesh = TriangleMesh::decode(Path::new("a.obj"), format!("{SQUARE}{statement}").as_bytes()).unwrap();
        assert!(mesh.warnings()[0].starts_with("Line 6 "), "{statement}");
    }
}
