//! Small levels to bake.

use prowl_nav::{BakeSettings, Geometry, NavMesh, Path, Random, Vec3};

pub use crate::level_pieces::{add, at, floor, volume};

/// A deck 3 m up over x from 0 to 8 and z from -4 to 4, with a ramp that rises to it from x = -8.
pub fn two_stories() -> Geometry {
    let mut level = floor(30.0);
    add(&mut level, at(8.0, 0.2, 8.0), at(4.0, 2.9, 0.0), Vec3::ZERO);
    add(&mut level, at(8.6, 0.2, 4.0), at(-4.0, 1.4, 0.0), at(0.0, 0.0, 20.56));
    level
}

/// A 24 m floor with tall boxes at random, half of them turned.
pub fn scattered(seed: u64) -> Geometry {
    let (mut level, mut random) = (floor(24.0), Random::new(seed, 0));
    for index in 0..12 {
        let size = at(random.between(0.4, 7.0), 6.0, random.between(0.4, 2.0));
        let position = at(random.between(-10.0, 10.0), 0.0, random.between(-10.0, 10.0));
        add(&mut level, size, position, at(0.0, if index % 2 == 0 { random.between(0.0, 180.0) } else { 0.0 }, 0.0));
    }
    level
}

pub fn bake(level: &Geometry, tile_size: u32) -> NavMesh {
    NavMesh::bake(level, &BakeSettings { tile_size, ..BakeSettings::default() }).unwrap()
}

pub fn path(mesh: &NavMesh, start: Vec3, goal: Vec3) -> Path {
    let mut path = Path::default();
    mesh.find_path(start, goal, &mut path).unwrap();
    path
}
