//! Ray casts against a level's triangles, for sight and for picking.

use std::sync::Arc;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Triangle;

use super::{Bounds, Geometry};

/// The BVH's boxes are rounded outward to a grid with this many steps per meter.
const STEPS_PER_METER: f32 = 1024.0;
/// The BVH's boxes are clamped to this many meters from the origin.
const MAX_COORDINATE: f32 = 1e9;

/// Where a ray hit the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The point that was hit.
    pub position: Vec3,
    /// The unit normal of the triangle's front, whichever side was hit.
    pub normal: Vec3,
    /// The triangle's index in [`Geometry::triangles`].
    pub triangle: usize,
}

/// A level's geometry with a bounding volume hierarchy (BVH), for ray casts.
pub struct RayCaster {
    geometry: Arc<Geometry>,
    tree: TriangleTree,
}

impl RayCaster {
    /// Builds the BVH.
    pub fn new(geometry: Arc<Geometry>) -> Self {
        Self { tree: TriangleTree::new(&geometry), geometry }
    }

    /// The geometry that rays are cast against.
    pub fn geometry(&self) -> &Arc<Geometry> {
        &self.geometry
    }

    /// Whether nothing on any of these sight layers lies between two points. Both sides of a triangle block.
    #[doc(alias = "line of sight")]
    pub fn is_clear(&self, from: Vec3, to: Vec3, layers: &[String]) -> bool {
        self.first_hit_on(from, to, layers).is_none()
    }

    /// The nearest hit between two points on anything that is on one of these sight layers.
    pub fn first_hit_on(&self, from: Vec3, to: Vec3, layers: &[String]) -> Option<RayHit> {
        self.first_hit(from, to, |hit| self.geometry.part_of(hit.triangle).traits.is_on_any(layers))
    }

    /// The nearest hit between two points for which `accept` returns true.
    pub fn first_hit(&self, from: Vec3, to: Vec3, accept: impl Fn(&RayHit) -> bool) -> Option<RayHit> {
        self.tree.first_hit(&self.geometry, from, to, accept)
    }
}

/// The BVH without the geometry, for callers that only borrow the geometry.
pub(crate) struct TriangleTree(Bvh);

impl TriangleTree {
    pub fn new(geometry: &Geometry) -> Self {
        // parry's builder panics if box centers differ by almost nothing, or by more than an `f32` can hold.
        let in_steps = |corner: Vec3| {
            corner.map(|it| if it.is_nan() { 0.0 } else { it.clamp(-MAX_COORDINATE, MAX_COORDINATE) }) * STEPS_PER_METER
        };
        let around = |[a, b, c]: [Vec3; 3]| {
            Aabb::new(
                in_steps(a.min(b).min(c)).floor() / STEPS_PER_METER,
                in_steps(a.max(b).max(c)).ceil() / STEPS_PER_METER,
            )
        };
        let boxes: Vec<_> = geometry.triangles().map(around).collect();
        Self(Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes))
    }

    /// The triangles whose boxes touch a box.
    pub fn touching(&self, bounds: Bounds) -> Vec<usize> {
        self.0.intersect_aabb(&Aabb::new(bounds.min, bounds.max)).map(|triangle| triangle as usize).collect()
    }

    pub fn first_hit(
        &self,
        geometry: &Geometry,
        from: Vec3,
        to: Vec3,
        accept: impl Fn(&RayHit) -> bool,
    ) -> Option<RayHit> {
        let ray = Ray::new(from, to - from);
        let hit = |triangle: u32, time: f32| {
            let [a, b, c] = geometry.triangle(triangle as usize);
            RayHit {
                position: ray.point_at(time),
                normal: (b - a).cross(c - a).normalize_or_zero(),
                triangle: triangle as usize,
            }
        };
        let nearest = self.0.cast_ray(&ray, 1.0, |triangle, limit| {
            let [a, b, c] = geometry.triangle(triangle as usize);
            Triangle::new(a, b, c).cast_local_ray(&ray, limit, true).filter(|&time| accept(&hit(triangle, time)))
        });
        nearest.map(|(triangle, time)| hit(triangle, time))
    }
}
