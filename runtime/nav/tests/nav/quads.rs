//! Faces with a chosen winding. The runtime's tests use them too.

use glam::Vec3;

use crate::levels::at;

/// Counter-clockwise from its front.
pub type Quad = [Vec3; 4];

/// West, east, bottom, top, north and south, facing outward.
pub fn cuboid(min: Vec3, max: Vec3) -> Vec<Quad> {
    let corner = |bits: u32| Vec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min);
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]].map(|it| it.map(corner)).into()
}

pub fn flipped([a, b, c, d]: Quad) -> Quad {
    [d, c, b, a]
}

/// A square that faces up.
pub fn floor(min: Vec3, side: f32) -> Quad {
    cuboid(min, min + at(side, 0.0, side))[3]
}

pub fn obj(quads: &[Quad]) -> String {
    let face =
        |quad: &Quad| String::from_iter(quad.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z))) + "f -4 -3 -2 -1\n";
    quads.iter().map(face).collect()
}
