//! One house as real exporters write it, and FBX as text.

use std::path::Path;

use prowl_nav::{Motion, NavMesh, PathStatus, TriangleMesh, Vec3};

use crate::gltf_builder::{assert_same_triangles, placed};
use crate::levels::{at, bake, path};

/// In centimeters with Z up. `Deck` and its child `Lift` show one mesh, and so does the hidden `Sketch`.
const TEXT_FBX: &str = include_str!("../../../../tests/meshes/text.fbx");

fn read(name: &str) -> TriangleMesh {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/meshes").join(name);
    TriangleMesh::decode(&file, &std::fs::read(&file).unwrap()).unwrap()
}

#[test]
fn every_export_of_a_house_has_its_stories_instances_and_custom_properties() {
    let plain = placed(&read("house.glb"));
    let area = bake(&plain, 96).area();
    for name in ["house.glb", "house.fbx", "house-z-up.fbx", "house-draco.glb", "house-meshopt.glb"] {
        let level = placed(&read(name));
        let mesh = bake(&level, 96);
        assert!((mesh.area() / area - 1.0).abs() < 0.002, "{name}: {} m² for {area}", mesh.area());
        assert_eq!(path(&mesh, at(0.0, 0.0, 9.0), at(-3.0, 3.3, -3.0)).status(), PathStatus::Complete, "{name}");

        let area_at = |mesh: &NavMesh, point| {
            mesh.closest_point(point, 0.3).unwrap().map(|it| mesh.area_at(&it).map(str::to_owned))
        };
        // The road's area is a property of its mesh, and gltfpack keeps only those of nodes.
        let road = (name != "house-meshopt.glb").then(|| "road".to_owned());
        assert_eq!(area_at(&mesh, at(0.3, 0.0, 9.0)), Some(road), "{name}");
        assert_eq!(area_at(&mesh, at(9.0, 0.0, 8.5)), Some(None), "{name}: the bush is ignored");
        for in_a_crate in [at(-4.67, 0.0, 2.73), at(-3.67, 0.0, -3.27), at(-4.67, 3.3, -3.27)] {
            assert_eq!(area_at(&mesh, in_a_crate), None, "{name}");
        }
    }
    let instanced: Vec<_> = placed(&read("house-meshopt-instanced.glb")).triangles().collect();
    assert_same_triangles(&instanced, &Vec::from_iter(plain.triangles()), 0.01);
}

#[test]
fn a_text_fbx_has_its_units_up_axis_hierarchy_instances_and_properties() {
    let saved_on_windows = format!("\u{feff}{}", TEXT_FBX.replace('\n', "\r\n"));
    for text in [TEXT_FBX, &saved_on_windows] {
        let mesh = TriangleMesh::decode(Path::new("A.FBX"), text.as_bytes()).unwrap();
        // Centimeters with Z up. The second instance is a child of the first, and is mirrored.
        let tile = |x: f32, y: f32, across: f32| {
            let [a, b, c, d] =
                [[0., 0.], [across, 0.], [across, -2.], [0., -2.]].map(|[dx, z]| Vec3::new(x + dx, y, z));
            let triangles = [[a, b, c], [c, d, a]];
            triangles.map(|[a, b, c]| if across > 0.0 { [a, b, c] } else { [a, c, b] })
        };
        let triangles: Vec<_> = placed(&mesh).triangles().collect();
        assert_same_triangles(&triangles, &[tile(1.0, 3.0, 2.0), tile(-4.0, 3.0, -2.0)].concat(), 1e-5);

        let traits = |name: &str| mesh.parts().find(|(part, _)| *part == name).unwrap().1.clone();
        assert_eq!((traits("Deck").area.as_deref(), traits("Lift").motion), (Some("wood"), Some(Motion::Kinematic)));
        assert_eq!(traits("Deck").tags.unwrap(), ["high", "old"]);
        assert!(mesh.warnings()[0].contains("`Sketch` is hidden"));
    }
}

#[test]
fn a_broken_fbx_gets_one_message() {
    let whole = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/meshes/house.fbx")).unwrap();
    let fault = |bytes: &[u8]| TriangleMesh::decode(Path::new("a.fbx"), bytes).unwrap_err().message;
    assert!(fault(&whole[..whole.len() / 2]).contains("not a whole, valid FBX file"));
    assert!(fault(b"v 0 0 0\n").contains("not a whole, valid FBX file"));
    assert!(fault(TEXT_FBX.replace("0,1,2,-4", "0,1,9,-4").as_bytes()).contains("faces of a mesh are damaged"));
}
