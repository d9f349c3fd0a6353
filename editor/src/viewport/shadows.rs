//! Shadow volumes, as dark patches on the floor.

use eframe::egui::Color32;
use glam::Vec3;

use super::canvas::fan;
use crate::session::Session;
use crate::theme::scene as colors;

/// Patches are drawn in this many shades, so that a level with many shadows needs few draw calls.
const SHADES: usize = 8;

/// The triangles of the patches, by color. A darker shadow gets a darker patch.
pub fn patches(session: &Session) -> Vec<(Vec<Vec3>, Color32)> {
    let color = |shade: usize| colors::SHADOW.gamma_multiply(0.8 - 0.6 * shade as f32 / (SHADES - 1) as f32);
    let mut patches = Vec::from_iter((0..SHADES).map(|shade| (Vec::new(), color(shade))));
    let rays = session.open_level.baker.staged.stage.as_ref().map(|stage| stage.rays());
    let shadows = session.level().into_iter().flat_map(|(_, level)| &level.shadows);
    for shadow in shadows.filter(|shadow| shadow.volume.is_valid()) {
        // A volume may be sunk into the floor, which would hide a patch at its base.
        let base = shadow.volume.position;
        let middle = base + Vec3::Y * shadow.volume.size().y / 2.0;
        let floor = rays.and_then(|rays| rays.first_hit(middle, base, |hit| hit.normal.y > 0.0));
        let height = floor.map_or(base.y, |hit| hit.position.y);
        let rim = Vec::from_iter(shadow.volume.base().map(|corner| corner.with_y(height)));
        let shade = ((shadow.visibility * SHADES as f32) as usize).min(SHADES - 1);
        patches[shade].0.extend(fan(&rim));
    }
    patches
}
