//! Where a segment meets a triangle.

use glam::{DVec3, Vec3};

/// The fraction of a segment that is before a triangle, if the segment meets it. The segment's end does not count, and
/// its start counts only if it goes into the triangle's front.
///
/// The test is watertight: two triangles compute exactly opposite numbers for the edge that they share, so no segment
/// passes between them.
#[inline]
pub(super) fn time_of_hit(start: DVec3, direction: DVec3, corners: [Vec3; 3]) -> Option<f32> {
    let [a, b, c] = corners;
    let [a, b, c] = [a.as_dvec3() - start, b.as_dvec3() - start, c.as_dvec3() - start];
    let beside_ab = direction.dot(a.cross(b));
    let beside_bc = direction.dot(b.cross(c));
    if beside_ab * beside_bc < 0.0 {
        return None;
    }
    if (beside_ab + beside_bc) * direction.dot(c.cross(a)) < 0.0 {
        return None;
    }
    let normal = (b - a).cross(c - a);
    let approach = direction.dot(normal);
    let time = (a.dot(normal) / approach) as f32;
    let is_within = time < 1.0 && (time > 0.0 || time == 0.0 && approach < 0.0);
    if is_within { Some(time) } else { None }
}
