//! The upright shapes that mark areas and obstacles.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

const CYLINDER_SIDES: u32 = 12;
/// How far the corners of a grown footprint may be from the curve that they go around, in meters.
const MAX_CURVE_ERROR: f64 = 0.035;
const MAX_CURVE_SIDES: u32 = 256;

/// How many sides a polygon needs to go closely around a circle.
fn sides_around(radius: f64) -> u32 {
    ((PI / libm::acos(radius / (radius + MAX_CURVE_ERROR))).ceil() as u32).min(MAX_CURVE_SIDES)
}

/// The shape and size of a [`Volume`], in meters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum VolumeShape {
    /// Width, height and depth.
    Box(f32, f32, f32),
    /// Radius and height.
    Cylinder(f32, f32),
}

sparse_struct! {
    /// An upright box or cylinder, used for areas and obstacles.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Volume {
        /// The shape and size.
        pub shape: VolumeShape = VolumeShape::Box(2.0, 2.0, 2.0) => always,
        /// The center of the base.
        pub position: Vec3 = Vec3::ZERO => always,
        /// The rotation about +Y, in degrees.
        pub yaw: f32 = 0.0,
    }
}

impl Volume {
    /// The width, height and depth, before rotation.
    pub fn size(&self) -> Vec3 {
        match self.shape {
            VolumeShape::Box(x, y, z) => Vec3::new(x, y, z),
            VolumeShape::Cylinder(radius, height) => Vec3::new(2.0 * radius, height, 2.0 * radius),
        }
    }

    /// Whether every size is positive, and no number is beyond ten million.
    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        let is_near = |numbers: Vec3| numbers.abs().cmple(Vec3::splat(1e7)).all();
        self.size().cmpgt(Vec3::ZERO).all() && is_near(self.size()) && is_near(self.position) && self.yaw.abs() <= 1e7
    }

    /// Whether the volume blocks an agent of this height that moves straight from one point to another, at the
    /// height of either point.
    #[doc(hidden)]
    pub fn bars(&self, from: Vec3, to: Vec3, height: f32) -> bool {
        let ring = self.footprint(0.0);
        let [start, end] = [from, to].map(|point| ground(point).as_dvec2());
        let mut enters = 0.0_f64;
        let mut leaves = 1.0_f64;
        for (&a, &b) in sides_of(&ring) {
            let [first, last] = [start, end].map(|at| (b - a).perp_dot(at - a));
            match (first > 0.0, last > 0.0) {
                (false, false) => return false,
                (false, true) => enters = enters.max(first / (first - last)),
                (true, false) => leaves = leaves.min(first / (first - last)),
                (true, true) => {}
            }
        }
        enters < leaves
            && from.y.min(to.y) < self.position.y + self.size().y
            && self.position.y < from.y.max(to.y) + height
    }

    /// The corners of its base.
    #[doc(hidden)]
    pub fn base(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.footprint(0.0).into_iter().map(|at| Vec3::new(at.x as f32, self.position.y, at.y as f32))
    }

    /// A convex polygon, counter-clockwise in (x, z), that contains every point within `margin` of the volume as
    /// seen from above.
    pub(crate) fn footprint(&self, margin: f32) -> Vec<DVec2> {
        let half = ground(self.size()).as_dvec2() / 2.0;
        let margin = f64::from(margin);
        let direction = |angle: f64| DVec2::new(libm::cos(angle), libm::sin(angle));
        let quadrants = [DVec2::ONE, DVec2::new(-1.0, 1.0), DVec2::NEG_ONE, DVec2::new(1.0, -1.0)];
        let local: Vec<DVec2> = match self.shape {
            VolumeShape::Cylinder(..) => {
                // The footprints of area volumes are part of a saved navmesh's hash, so they must not change.
                let sides =
                    if margin == 0.0 { CYLINDER_SIDES } else { sides_around(half.x + margin).max(CYLINDER_SIDES) };
                let reach = (half.x + margin) / libm::cos(PI / f64::from(sides));
                (0..sides).map(|side| direction(TAU * f64::from(side) / f64::from(sides)) * reach).collect()
            }
            VolumeShape::Box(..) if margin == 0.0 => quadrants.map(|signs| half * signs).into(),
            VolumeShape::Box(..) => {
                let per_corner = sides_around(margin).div_ceil(4).max(2);
                let turn = FRAC_PI_2 / f64::from(per_corner);
                let reach = margin / libm::cos(turn / 2.0);
                let vertex = |index: u32| {
                    half * quadrants[(index / per_corner) as usize] + direction(turn * (f64::from(index) + 0.5)) * reach
                };
                (0..4 * per_corner).map(vertex).collect()
            }
        };
        let turn = direction(-f64::from(self.yaw).to_radians());
        local.into_iter().map(|at| ground(self.position).as_dvec2() + turn.rotate(at)).collect()
    }
}
