//! The shape that stands for an agent: a capsule with a visor, so that its facing shows.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};

/// Its height, in radii.
pub const HEIGHT: f32 = 4.5;

/// The corners of its triangles at a radius of 1, facing -Z. Each has a normal, with a brightness as its fourth part.
pub fn vertices() -> Vec<(Vec3, Vec4)> {
    let body = rounded(Vec3::Y, Vec3::ONE, HEIGHT - 2.0, 1.0);
    let visor = rounded(Vec3::new(0.0, HEIGHT - 1.0, -0.75), Vec3::new(0.7, 0.35, 0.8), 0.0, 0.16);
    body.chain(visor).collect()
}

/// An ellipsoid whose upper half is raised by `stretch`.
fn rounded(centre: Vec3, radii: Vec3, stretch: f32, brightness: f32) -> impl Iterator<Item = (Vec3, Vec4)> {
    const AROUND: u32 = 14;
    /// Odd, so that one band can be the straight middle.
    const BANDS: u32 = 9;
    let corner = move |(ring, step): (u32, u32)| {
        let is_upper = ring > BANDS / 2;
        let latitude = PI * ((ring - u32::from(is_upper)) as f32 / (BANDS - 1) as f32 - 0.5);
        let longitude = TAU * step as f32 / AROUND as f32;
        let normal = Vec3::new(latitude.cos() * longitude.sin(), latitude.sin(), latitude.cos() * longitude.cos());
        (centre + normal * radii + Vec3::Y * if is_upper { stretch } else { 0.0 }, normal.extend(brightness))
    };
    let quads = (0..BANDS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step)));
    quads.flat_map(move |(r, s)| [(r, s), (r, s + 1), (r + 1, s + 1), (r, s), (r + 1, s + 1), (r + 1, s)].map(corner))
}
