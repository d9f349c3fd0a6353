//! Upright convex prisms, which are simple enough for a test to measure exactly.

use glam::Vec2;
use prowl_base::math::{ground, sides_of};
use prowl_nav::{Geometry, Random, Transform, TriangleMesh, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SolidKind {
    Floor,
    Wall,
    Tread,
}

#[derive(Clone, Debug)]
pub struct Solid {
    pub kind: SolidKind,
    /// Convex, and counter-clockwise in (x, z).
    pub footprint: Vec<Vec2>,
    pub bottom: f32,
    pub top: f32,
}

impl Solid {
    /// A box between two values on each axis, in either order.
    pub fn slab(kind: SolidKind, x: [f32; 2], [bottom, top]: [f32; 2], z: [f32; 2]) -> Self {
        let min = Vec2::new(x[0].min(x[1]), z[0].min(z[1]));
        let max = Vec2::new(x[0].max(x[1]), z[0].max(z[1]));
        Self { kind, footprint: vec![min, min.with_x(max.x), max, max.with_x(min.x)], bottom, top }
    }

    /// The distance to a point as seen from above. It is 0 inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        let point = ground(point);
        if sides_of(&self.footprint).all(|(&a, &b)| (b - a).perp_dot(point - a) >= 0.0) {
            return 0.0;
        }
        let to_side = |(&a, &b): (&Vec2, &Vec2)| {
            point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
        };
        sides_of(&self.footprint).map(to_side).fold(f32::INFINITY, f32::min)
    }

    fn mesh(&self) -> TriangleMesh {
        let count = self.footprint.len() as u32;
        let ring = |y: f32| self.footprint.iter().map(move |at| Vec3::new(at.x, y, at.y));
        let caps = (1..count - 1).flat_map(|i| [[0, i, i + 1], [count, count + i + 1, count + i]]);
        let sides = (0..count).flat_map(|i| {
            let next = (i + 1) % count;
            [[i, count + i, next], [next, count + i, count + next]]
        });
        TriangleMesh::new(ring(self.bottom).chain(ring(self.top)).collect(), caps.chain(sides).collect()).unwrap()
    }

    /// The size and transform of the solid, if it is a box.
    fn as_box(&self) -> Option<(Vec3, Transform)> {
        let &[a, b, c, d] = &self.footprint[..] else { return None };
        if (a + c).distance(b + d) > 1e-4 {
            return None;
        }
        let center = a.midpoint(c);
        let along = if a.distance(b) > a.distance(d) { b - a } else { (a - d).perp() };
        let transform = Transform {
            rotation: Vec3::Y * libm::atan2f(-along.y, along.x).to_degrees(),
            ..Transform::at(Vec3::new(center.x, self.bottom.midpoint(self.top), center.y))
        };
        Some((Vec3::new(a.distance(b), self.top - self.bottom, a.distance(d)), transform))
    }
}

/// The solids as triangle meshes, or as colliders where they are boxes.
pub fn geometry_of(solids: &[Solid], use_colliders: bool) -> Geometry {
    let mut geometry = Geometry::default();
    for solid in solids {
        match solid.as_box() {
            Some((size, transform)) if use_colliders => geometry.add_box("box", size, &transform),
            _ => geometry.add_mesh("prism", &solid.mesh(), &Transform::default()),
        }
    }
    geometry
}

/// A turn about the vertical axis, and then an offset.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub turn: Vec2,
    pub offset: Vec3,
}

impl Placement {
    /// One in five is along the voxel grid or its diagonal, as most levels are.
    pub fn random(random: &mut Random) -> Self {
        let degrees = if random.below(5) == 0 { 45.0 * random.below(8) as f32 } else { random.between(0.0, 360.0) };
        let offset = Vec3::new(random.between(-40.0, 40.0), random.between(-3.0, 3.0), random.between(-40.0, 40.0));
        Self { turn: direction_at(degrees.to_radians()), offset }
    }

    pub fn direction(&self, local: Vec3) -> Vec3 {
        let turned = self.turn.rotate(ground(local));
        Vec3::new(turned.x, local.y, turned.y)
    }

    pub fn point(&self, local: Vec3) -> Vec3 {
        self.direction(local) + self.offset
    }

    pub fn solid(&self, local: &Solid) -> Solid {
        Solid {
            kind: local.kind,
            footprint: local.footprint.iter().map(|&at| self.turn.rotate(at) + ground(self.offset)).collect(),
            bottom: local.bottom + self.offset.y,
            top: local.top + self.offset.y,
        }
    }
}

pub fn direction_at(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}
