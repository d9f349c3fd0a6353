//! Placement of a mesh or a collider.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// Scale, then rotation, then position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// The position, in meters.
    pub position: Vec3,
    /// Degrees about each axis, applied in the order Z, X, Y.
    pub rotation: Vec3,
    /// A factor for each axis. A negative one mirrors.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Transform {
    /// A transform with only a translation.
    pub fn at(position: Vec3) -> Self {
        Self { position, rotation: Vec3::ZERO, scale: Vec3::ONE }
    }

    /// The transform that converts a mesh file to meters with Y up. `unit_scale` is the file's meters per unit.
    #[doc(hidden)]
    pub fn for_import(unit_scale: f32, z_up: bool) -> Self {
        let rotation = if z_up { Vec3::new(-90.0, 0.0, 0.0) } else { Vec3::ZERO };
        Self { position: Vec3::ZERO, rotation, scale: Vec3::splat(unit_scale) }
    }

    // glam's double-precision types use no SIMD, so they around the same way on every platform.
    pub(super) fn matrix(&self) -> DAffine3 {
        let [(sx, cx), (sy, cy), (sz, cz)] = self.rotation.to_array().map(|d| libm::sincos(f64::from(d).to_radians()));
        let about_x = DMat3::from_cols(DVec3::X, DVec3::new(0.0, cx, sx), DVec3::new(0.0, -sx, cx));
        let about_y = DMat3::from_cols(DVec3::new(cy, 0.0, -sy), DVec3::Y, DVec3::new(sy, 0.0, cy));
        let about_z = DMat3::from_cols(DVec3::new(cz, sz, 0.0), DVec3::new(-sz, cz, 0.0), DVec3::Z);
        let linear = about_y * about_x * about_z * DMat3::from_diagonal(self.scale.as_dvec3());
        DAffine3::from_mat3_translation(linear, self.position.as_dvec3())
    }
}
