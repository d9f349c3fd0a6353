//! A double-sided face is a floor whichever way it is wound.

use std::path::Path;

use prowl_nav::{BakeSettings, Geometry, NavMesh, Random, Transform, TriangleMesh, Vec3};
use serde_json::json;

use crate::gltf_builder::{Gltf, placed};
use crate::levels::{at, bake};
use crate::quads::{Quad, cuboid, flipped, floor, obj};

/// One mesh, with no vertex shared between faces, under a random turn and shift that may mirror it.
fn baked(quads: &[Quad], is_double_sided: bool, random: &mut Random) -> (NavMesh, impl Fn(Vec3) -> Vec3 + use<>) {
    let corners = Vec::from_iter(quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]));
    let mut scene = Gltf::new();
    scene.floats("VEC3", bytemuck::cast_slice(&corners));
    *scene.primitive() = json!({ "attributes": { "POSITION": 0 }, "material": 0 });
    scene.json["materials"] = json!([{ "doubleSided": is_double_sided }]);
    let position = at(random.between(-50.0, 50.0), random.between(-5.0, 5.0), random.between(-50.0, 50.0));
    let degrees = random.between(0.0, 360.0);
    let scale = at(if random.below(2) == 0 { 1.0 } else { -1.0 }, 1.0, 1.0);
    let mut level = Geometry::default();
    level.add_mesh("a", &scene.mesh().unwrap(), &Transform { position, rotation: Vec3::Y * degrees, scale });
    (bake(&level, 96), move |point| position + glam::Quat::from_rotation_y(degrees.to_radians()) * (point * scale))
}

#[test]
fn a_double_sided_sheet_is_a_floor_however_its_faces_are_wound() {
    for seed in 0..12 {
        let mut random = Random::new(seed, 0);
        let tiles = Vec::from_iter((0..16).map(|n| floor(at((n % 4) as f32 * 3.0, 0.0, (n / 4) as f32 * 3.0), 3.0)));
        let mixed =
            Vec::from_iter(tiles.iter().map(|&it| if seed == 0 || random.below(2) == 0 { flipped(it) } else { it }));
        let right = baked(&tiles, false, &mut Random::new(seed, 1)).0.area();
        assert_eq!(baked(&mixed, true, &mut Random::new(seed, 1)).0.area(), right, "seed {seed}");
    }
}

#[test]
fn a_closed_shape_gains_no_floor_inside_it_and_keeps_the_one_on_top() {
    for seed in 0..48 {
        let mut random = Random::new(seed, 0);
        let size = at(random.between(4.0, 9.0), random.between(2.5, 6.0), random.between(4.0, 9.0));
        let mut quads = cuboid(Vec3::ZERO, size);
        match seed % 8 {
            0 => {}
            1 => quads[3] = flipped(quads[3]),
            2 => [0, 1, 3, 4].into_iter().for_each(|face| quads[face] = flipped(quads[face])),
            // Another box that shares a face, and one that shares an edge and overlaps.
            3 => quads.extend(cuboid(size * Vec3::X, size * at(2.0, 1.0, 1.0))),
            4 => quads.extend(cuboid(Vec3::ZERO, size * at(0.7, 1.0, 1.5))),
            // A balcony with no thickness, on an edge of the box.
            5 => quads.push(cuboid(size * Vec3::X, size * at(2.0, 1.0, 1.0))[3]),
            // T-junctions, where the top is in two parts.
            6 => {
                quads[3] = cuboid(Vec3::ZERO, size * at(0.3, 1.0, 1.0))[3];
                quads.push(cuboid(size * at(0.3, 0.0, 0.0), size)[3]);
            }
            // Gaps as small as Draco leaves between two materials.
            _ => quads[2] = quads[2].map(|corner| corner + 0.0002),
        }
        let (mesh, place) = baked(&quads, true, &mut random);
        let is_floor = |point| mesh.is_on_mesh(place(point), 0.3).unwrap();
        assert!(!is_floor(size * at(0.4, 0.0, 0.5)) && is_floor(size * at(0.4, 1.0, 0.5)), "seed {seed}");
    }
}

/// The reference is the grid itself: a cell has a floor at its base unless it is a block, and one on top if it is.
#[test]
fn in_a_grid_of_blocks_and_flipped_tiles_that_share_edges_only_the_tiles_become_floors() {
    for seed in 0..24 {
        let mut random = Random::new(seed, 0);
        let has_tiles_under_blocks = seed % 2 == 0;
        let cells =
            Vec::from_iter((0..25).map(|n| (at((n % 5 * 4) as f32, 0.0, (n / 5 * 4) as f32), random.below(2) == 0)));
        let mut quads = Vec::new();
        for &(corner, is_block) in &cells {
            if is_block {
                quads.extend(cuboid(corner, corner + 4.0));
            }
            if !is_block || has_tiles_under_blocks {
                let tile = floor(corner, 4.0);
                quads.push(if is_block || random.below(4) > 0 { flipped(tile) } else { tile });
            }
        }
        let (mesh, place) = baked(&quads, true, &mut random);
        let is_floor = |point| mesh.is_on_mesh(place(point), 0.3).unwrap();
        for (corner, is_block) in cells {
            assert_eq!(is_floor(corner + at(2.0, 4.0, 2.0)), is_block, "seed {seed}, the top of {corner}");
            // A tile under a block is a floor of its own.
            if !(is_block && has_tiles_under_blocks) {
                assert_eq!(is_floor(corner + at(2.0, 0.0, 2.0)), !is_block, "seed {seed}, the base of {corner}");
            }
        }
    }
}

#[test]
fn a_double_sided_room_with_a_doorway_has_a_floor_though_it_faces_outward() {
    let mut room = cuboid(Vec3::ZERO, at(8.0, 3.0, 8.0));
    room[4] = cuboid(Vec3::ZERO, at(6.0, 3.0, 8.0))[4];
    let (mesh, place) = baked(&room, true, &mut Random::new(0, 0));
    assert!(mesh.is_on_mesh(place(at(4.0, 0.0, 4.0)), 0.3).unwrap());
    let (mesh, place) = baked(&room, false, &mut Random::new(0, 0));
    assert!(!mesh.is_on_mesh(place(at(4.0, 0.0, 4.0)), 0.3).unwrap());
}

#[test]
fn sides_are_judged_after_a_z_up_mesh_is_turned() {
    let sheet = floor(Vec3::ZERO, 6.0).map(|corner| at(corner.x, corner.z, 0.0));
    for quad in [sheet, flipped(sheet)] {
        let mesh = TriangleMesh::decode(Path::new("a.obj"), obj(&[quad]).as_bytes()).unwrap().double_sided();
        let mut level = Geometry::default();
        level.add_mesh("a", &mesh, &Transform::for_import(1.0, true));
        assert!(bake(&level, 96).area() > 20.0);
    }
}

#[test]
fn a_level_whose_only_floor_faces_down_gets_an_error_with_its_position() {
    let tile = obj(&[flipped(floor(at(30.0, 2.0, 60.0), 9.0))]);
    let mesh = TriangleMesh::decode(Path::new("a.obj"), tile.as_bytes()).unwrap();
    let message = NavMesh::bake(&placed(&mesh), &BakeSettings::default()).unwrap_err().to_string();
    let middles = ["(33.0, 2.0, 66.0)", "(36.0, 2.0, 63.0)", "(33.0, 2.0, 63.0)", "(36.0, 2.0, 66.0)"];
    assert!(middles.iter().any(|middle| message.contains(middle)), "{message}");
}
