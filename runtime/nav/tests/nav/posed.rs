//! A level that is turned and shifted against the voxel grid at random.

use std::sync::Arc;

use prowl_nav::{BakeSettings, Geometry, NavMesh, Random, RayCaster, Vec3, Volume};

use crate::level_pieces::{add, at, volume};

/// Its methods take positions from before the level was turned.
pub struct Posed {
    pub level: Geometry,
    pub random: Random,
    yaw: f32,
    shift: Vec3,
}

fn turned(point: Vec3, degrees: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    at(point.x * cos + point.z * sin, point.y, point.z * cos - point.x * sin)
}

impl Posed {
    /// A square floor whose top is at height 0.
    pub fn floor(side: f32, seed: u64) -> Self {
        let mut random = Random::new(seed, 17);
        let yaw = random.between(0.0, 360.0);
        let shift = at(random.unit(), 0.0, random.unit());
        let mut posed = Self { level: Geometry::default(), random, yaw, shift };
        posed.slab(at(-side / 2.0, -0.5, -side / 2.0), at(side / 2.0, 0.0, side / 2.0));
        posed
    }

    pub fn world(&self, point: Vec3) -> Vec3 {
        turned(point, self.yaw) + self.shift
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        turned(point - self.shift, -self.yaw)
    }

    pub fn slab(&mut self, min: Vec3, max: Vec3) {
        let center = self.world(min.midpoint(max));
        add(&mut self.level, max - min, center, at(0.0, self.yaw, 0.0));
    }

    pub fn obstacle(&self, base: Vec3, size: Vec3) -> Volume {
        volume(self.world(base), size, self.yaw)
    }

    pub fn bake(&self) -> NavMesh {
        NavMesh::bake(&self.level, &BakeSettings::default()).unwrap()
    }

    /// The navmesh alone, and the navmesh that knows the geometry.
    pub fn bake_both(&self) -> [NavMesh; 2] {
        let mesh = self.bake();
        let with_geometry = mesh.with_geometry(Arc::new(RayCaster::new(Arc::new(self.level.clone()))));
        [mesh, with_geometry]
    }
}
