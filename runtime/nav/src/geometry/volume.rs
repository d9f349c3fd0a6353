//! The upright shapes that mark areas and obstacles.

use std::f64::consts::{FRAC_PI_8, PI, TAU};

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

const CYLINDER_SIDES: u32 = 12;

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
                let reach = (half.x + margin) / libm::cos(PI / f64::from(CYLINDER_SIDES));
                (0..CYLINDER_SIDES)
                    .map(|side| direction(TAU * f64::from(side) / f64::from(CYLINDER_SIDES)) * reach)
                    .collect()
            }
            VolumeShape::Box(..) if margin == 0.0 => quadrants.map(|signs| half * signs).into(),
            VolumeShape::Box(..) => {
                let bevel = DVec2::new(1.0, libm::tan(FRAC_PI_8)) * margin;
                let corner = |signs: DVec2| {
                    let ends = [(half + bevel) * signs, (half + DVec2::new(bevel.y, bevel.x)) * signs];
                    if signs.x == signs.y { ends } else { [ends[1], ends[0]] }
                };
                quadrants.into_iter().flat_map(corner).collect()
            }
        };
        let turn = direction(-f64::from(self.yaw).to_radians());
        local.into_iter().map(|at| ground(self.position).as_dvec2() + turn.rotate(at)).collect()
    }
}
