//! Pieces of small levels. prowl-runtime's tests use them too.

use prowl_nav::{Geometry, Transform, Vec3, Volume, VolumeShape};

pub fn at(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A square floor whose top is at height 0.
pub fn floor(side: f32) -> Geometry {
    let mut level = Geometry::default();
    add(&mut level, at(side, 1.0, side), at(0.0, -0.5, 0.0), Vec3::ZERO);
    level
}

pub fn add(level: &mut Geometry, size: Vec3, position: Vec3, rotation: Vec3) {
    level.add_box("box", size, &Transform { rotation, ..Transform::at(position) });
}

pub fn volume(position: Vec3, size: Vec3, yaw: f32) -> Volume {
    Volume { shape: VolumeShape::Box(size.x, size.y, size.z), position, yaw, ..Default::default() }
}
