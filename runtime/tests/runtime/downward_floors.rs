//! The checker finds floors that face down.

use std::sync::Arc;

use prowl_runtime::logic::Registry;
use prowl_runtime::project::Storage;
use prowl_runtime::{Project, Vec3};

use crate::levels::at;
use crate::quads::{Quad, cuboid, flipped, floor, obj};

/// What the checker says of a 20 m floor with these faces added.
fn warnings(quads: &[Quad], fields: &str) -> Vec<String> {
    warnings_in(format!(r#"(geometry: [(name: "Hall", shape: Mesh("a.obj"), {fields})])"#), quads)
}

fn warnings_in(level: String, quads: &[Quad]) -> Vec<String> {
    let mesh = obj(&[&[floor(Vec3::ZERO, 20.0)], quads].concat());
    let files = [("prowl.ron", "()".to_owned()), ("a.level.ron", level), ("a.obj", mesh)];
    let storage = Storage::memory(files.map(|(path, text)| (path, text.into_bytes())));
    let project = Project::open(storage, Arc::new(Registry::standard())).unwrap();
    project.check_stages().into_iter().map(|finding| finding.to_string()).collect()
}

#[test]
fn the_checker_says_where_a_floor_faces_down_until_its_piece_is_double_sided() {
    let beside = flipped(floor(at(20.0, 0.0, 4.0), 8.0));
    let platform = flipped(floor(at(20.0, 5.0, 4.0), 8.0));
    for quad in [beside, platform, platform.map(|corner| corner - Vec3::X * 15.0)] {
        let found = warnings(&[quad], "");
        assert!(found.len() == 1 && found[0].starts_with("a.level.ron:1:13: A floor of `Hall` at ("), "{found:?}");
        let numbers = found[0].split(['(', ')']).nth(1).unwrap().split(", ").map(|number| number.parse().unwrap());
        let middle = quad.iter().sum::<Vec3>() / 4.0;
        assert!(Vec3::from_slice(&Vec::from_iter(numbers)).abs_diff_eq(middle, 2.0), "{found:?}");
        assert_eq!(warnings(&[quad], "double_sided: true"), [""; 0]);
    }
}

#[test]
fn the_checker_is_silent_about_ceilings_undersides_and_covered_faces() {
    let solid = cuboid(at(5.0, 3.0, 5.0), at(12.0, 7.0, 12.0));
    let mut room = Vec::from_iter(cuboid(at(5.0, 0.0, 5.0), at(12.0, 3.0, 12.0)).into_iter().map(flipped));
    room.remove(2);
    let back_of_the_floor = vec![flipped(floor(Vec3::ZERO, 20.0))];
    let under_the_floor = vec![flipped(floor(at(2.0, -1.0, 2.0), 8.0))];
    let underground = vec![flipped(floor(at(2.0, -5.0, 2.0), 8.0))];
    for (name, quads) in [
        ("underground", underground),
        ("solid", solid),
        ("room", room),
        ("back", back_of_the_floor),
        ("under", under_the_floor),
    ] {
        assert_eq!(warnings(&quads, ""), [""; 0], "{name}");
    }
}

#[test]
fn a_flipped_roof_is_a_floor_and_no_ceiling_if_a_link_leads_there() {
    let mut block = cuboid(at(5.0, 0.0, 5.0), at(12.0, 3.0, 12.0));
    block[3] = flipped(block[3]);
    let level =
        r#"(geometry: [(name: "Hall", shape: Mesh("a.obj"))], links: [(name: "L", start: (4, 0, 8), end: (6, 3, 8))])"#;
    assert!(warnings_in(level.to_owned(), &block).iter().any(|warning| warning.contains("faces down")));
}
