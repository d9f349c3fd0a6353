//! Cuts away the floors above the player, so that the inside of a building shows.

use std::f32::consts::TAU;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::RayCaster;

/// The height of the cut above the feet, in meters. It is below the lintel of a usual door, so that doorways show.
pub const CUT_HEIGHT: f32 = 2.0;
/// A ceiling counts if it is at most this many meters above the feet.
const HIGHEST_CEILING: f32 = 12.0;
/// The cut stays until the feet are this many meters from where a ceiling was last near, so that it does not flicker.
const KEPT_WITHIN: f32 = 10.0;

#[derive(Default)]
pub struct StoreyCut {
    last_near_ceiling: Option<Vec3>,
    /// Nothing above this height is drawn.
    pub height: Option<f32>,
}

impl StoreyCut {
    pub fn follow(&mut self, subject: Option<(Vec3, &RayCaster)>) {
        let Some((feet, rays)) = subject else {
            *self = Self::default();
            return;
        };
        if is_near_ceiling(feet, rays) {
            self.last_near_ceiling = Some(feet);
        }
        let is_cut = self.last_near_ceiling.is_some_and(|place| place.distance(feet) <= KEPT_WITHIN);
        self.height = is_cut.then_some(feet.y + CUT_HEIGHT);
    }
}

/// A lintel or an arch covers few of the points around, and a floor covers many.
fn is_near_ceiling(feet: Vec3, rays: &RayCaster) -> bool {
    let normal_above = |point: Vec3| {
        rays.first_hit(point + Vec3::Y * CUT_HEIGHT, point + Vec3::Y * HIGHEST_CEILING, |_| true).map(|hit| hit.normal)
    };
    let around = |radius: f32| {
        (0..8).map(move |step| feet + Pose { position: feet, yaw: TAU * step as f32 / 8.0 }.forward() * radius)
    };
    // What faces up may be the top of a wall or of a hill that the point is inside. Around the feet, that cannot be.
    let covered_near = around(0.25).chain(around(1.5)).filter(|&point| normal_above(point).is_some()).count();
    let covered_far =
        around(4.0).chain(around(8.0)).filter(|&point| normal_above(point).is_some_and(|normal| normal.y < -0.5));
    covered_near >= 14 || covered_far.count() >= 3
}
