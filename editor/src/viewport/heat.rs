//! Heat maps on the floor: where a noise carries, and where a lost target may be.

use eframe::egui::Color32;
use glam::Vec3;
use prowl_core::draw::{Ink, Shape};

use crate::theme::scene as colors;

/// Each map is drawn in this many shades, so that it needs few draw calls.
const SHADES: usize = 8;
pub const MAPS: [(Ink, &str); 3] =
    [(Ink::Search, "Target may be here"), (Ink::Noise, "Noise is heard"), (Ink::MuffledNoise, "Heard through a wall")];

pub fn color_of(ink: Ink, strength: f32) -> Color32 {
    match ink {
        Ink::Search => colors::YELLOW.lerp_to_gamma(colors::RED, strength).gamma_multiply(0.25 + 0.45 * strength),
        Ink::MuffledNoise => colors::VIOLET.gamma_multiply(0.55 + 0.2 * strength),
        _ => colors::NOISE.gamma_multiply(0.25 + 0.5 * strength),
    }
}

/// The triangles of the patches among some shapes, by color.
pub fn triangles<'a>(shapes: impl Iterator<Item = &'a (Shape, Ink)>) -> Vec<(Vec<Vec3>, Color32)> {
    let shades = |ink| (0..SHADES).map(move |shade| (Vec::new(), color_of(ink, shade as f32 / (SHADES - 1) as f32)));
    let mut batches = Vec::from_iter(MAPS.into_iter().flat_map(|(ink, _)| shades(ink)));
    for (shape, ink) in shapes {
        if let Shape::Patch { center, size, strength } = *shape
            && let Some(map) = MAPS.iter().position(|(other, _)| other == ink)
        {
            let shade = ((strength * SHADES as f32) as usize).min(SHADES - 1);
            batches[map * SHADES + shade].0.extend(square(center, size));
        }
    }
    batches
}

/// The two triangles of a patch.
pub fn square(center: Vec3, size: f32) -> [Vec3; 6] {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (1.0, -1.0)];
    corners.map(|(x, z)| center + Vec3::new(x, 0.0, z) * size / 2.0)
}
