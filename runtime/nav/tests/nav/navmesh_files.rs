//! The frozen navmesh files in the repository's `tests/formats`.

use prowl_nav::{BakeProgress, BakeSettings, Geometry, Link, NavMesh, PathStatus};

use crate::levels::{add, at, floor, path, volume};

fn frozen(name: &str) -> NavMesh {
    let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats").join(name);
    NavMesh::from_bytes(&std::fs::read(file).unwrap()).unwrap()
}

/// The level of `v2-navmesh/yard.navmesh`: a wall with a door of 0.9 m, a ramp, mud and a link.
fn yard() -> Geometry {
    let mut level = floor(12.0);
    for x in [-3.45, 3.45] {
        add(&mut level, at(6.0, 3.0, 0.2), at(x, 1.5, 0.0), at(0.0, 0.0, 0.0));
    }
    add(&mut level, at(4.0, 0.2, 2.0), at(3.0, 0.0, 3.0), at(0.0, 0.0, 15.0));
    level.add_area("mud", volume(at(-3.0, 0.0, 3.0), at(2.0, 1.0, 2.0), 30.0));
    let [start, end] = [-2.0, 2.0].map(|z| at(-5.0, 0.0, z));
    level.add_link(Link { name: "hatch".to_owned(), start, end, capacity: Some(2), ..Link::default() });
    level
}

#[test]
fn version_2_opens_and_means_what_it_meant() {
    let mesh = frozen("v2-navmesh/yard.navmesh");
    assert!(mesh.is_bake_of(&yard(), &BakeSettings::default()) && !mesh.is_from_older_bake());
    let through_door = path(&mesh, at(0.0, 0.0, -3.0), at(0.0, 0.0, 1.0));
    assert_eq!((through_door.status(), through_door.corners().len()), (PathStatus::Complete, 2));
    assert_eq!(mesh.area_at(&mesh.closest_point(at(-3.0, 0.0, 3.0), 0.1).unwrap().unwrap()), Some("mud"));
    assert!(mesh.is_on_mesh(at(4.0, 0.42, 3.0), 0.15).unwrap());
    assert_eq!(mesh.links().map(|(link, _)| link.capacity).collect::<Vec<_>>(), [Some(2)]);
}

#[test]
fn version_1_can_be_carved_and_saved_again_and_a_rebake_keeps_none_of_it() {
    let old = frozen("v1/yard.navmesh");
    let saved_again = NavMesh::from_bytes(&old.to_bytes().unwrap()).unwrap();
    assert!(old.is_from_older_bake() && saved_again.is_from_older_bake());
    assert_eq!(saved_again.surface().to_obj(), old.surface().to_obj());

    let spot = at(-4.0, 0.0, 2.5);
    assert!(old.is_on_mesh(spot, 0.2).unwrap());
    assert!(!old.carve([volume(spot, at(1.0, 1.0, 1.0), 20.0)]).is_on_mesh(spot, 0.2).unwrap());

    let settings = BakeSettings::default();
    assert!(!old.is_bake_of(&yard(), &settings));
    let rebaked = old.rebake(&yard(), &settings, &BakeProgress::default()).unwrap();
    assert!(rebaked.to_bytes() == NavMesh::bake(&yard(), &settings).unwrap().to_bytes());
}
