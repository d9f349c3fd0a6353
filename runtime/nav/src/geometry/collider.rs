//! Solid shapes, as triangles.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::Vec3;

use super::TriangleMesh;

/// With this many segments, a round shape's faces are within 1% of its radius.
const SEGMENTS: u32 = 32;
const RINGS_TO_THE_POLE: u32 = 8;

/// A solid shape, centered on its position. A bake never puts a floor inside a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Collider {
    /// A box with this size.
    Box(Vec3),
    /// A wedge that fills half a box of this size. Its slope rises toward -Z.
    Ramp(Vec3),
    /// A sphere with this radius.
    Sphere(f32),
    /// An upright capsule.
    Capsule {
        /// The radius.
        radius: f32,
        /// The total height, including both caps.
        height: f32,
    },
}

impl Collider {
    /// The total triangle count of some colliders, computed without building all their meshes.
    #[doc(hidden)]
    pub fn triangles_in(colliders: impl Iterator<Item = Self>) -> usize {
        let [box_, ramp, round] =
            [cuboid(Vec3::ONE), wedge(Vec3::ONE), capsule(1.0, 1.0)].map(|mesh| mesh.triangle_count());
        let count = |collider| match collider {
            Self::Box(_) => box_,
            Self::Ramp(_) => ramp,
            Self::Sphere(_) | Self::Capsule { .. } => round,
        };
        colliders.map(count).sum()
    }

    pub(super) fn mesh(self) -> TriangleMesh {
        match self {
            Self::Box(size) => cuboid(size.abs()),
            Self::Ramp(size) => wedge(size.abs()),
            Self::Sphere(radius) => capsule(radius.abs(), 0.0),
            Self::Capsule { radius, height } => capsule(radius.abs(), (height / 2.0 - radius.abs()).max(0.0)),
        }
    }
}

fn from_quads(vertices: Vec<Vec3>, quads: impl Iterator<Item = [u32; 4]>) -> TriangleMesh {
    TriangleMesh {
        vertices,
        triangles: quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        ..TriangleMesh::default()
    }
}

fn cuboid(size: Vec3) -> TriangleMesh {
    const FACES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |bits: u32| Vec3::new((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32) - 0.5;
    from_quads((0..8).map(|bits| corner(bits) * size).collect(), FACES.into_iter())
}

fn wedge(size: Vec3) -> TriangleMesh {
    // A wedge has the corners of a box, except the last two.
    let mut mesh = cuboid(size);
    mesh.vertices.truncate(6);
    mesh.triangles = vec![[0, 4, 2], [1, 3, 5], [0, 1, 5], [0, 5, 4], [0, 2, 3], [0, 3, 1], [2, 4, 5], [2, 5, 3]];
    mesh
}

fn capsule(radius: f32, half_trunk: f32) -> TriangleMesh {
    let lower = (0..=RINGS_TO_THE_POLE).rev().map(|ring| (ring, -1.0));
    let rings = lower.chain((0..=RINGS_TO_THE_POLE).map(|ring| (ring, 1.0)));
    let vertices = rings.flat_map(|(ring, side)| {
        let (rise, reach) = libm::sincosf(FRAC_PI_2 * ring as f32 / RINGS_TO_THE_POLE as f32);
        (0..SEGMENTS).map(move |segment| {
            let (z, x) = libm::sincosf(TAU * segment as f32 / SEGMENTS as f32);
            Vec3::new(x * reach.max(0.0), side * rise, z * reach.max(0.0)) * radius + Vec3::Y * (side * half_trunk)
        })
    });
    let quads = (0..(2 * RINGS_TO_THE_POLE + 1) * SEGMENTS).map(|first| {
        let next = first - first % SEGMENTS + (first + 1) % SEGMENTS;
        [first, first + SEGMENTS, next + SEGMENTS, next]
    });
    from_quads(vertices.collect(), quads)
}
