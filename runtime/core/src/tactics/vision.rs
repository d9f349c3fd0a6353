//! Field of view tests.

use glam::Vec3;

/// A tolerance in degrees, so that the edge of a cone counts as inside.
const ROUNDING: f32 = 1e-4;

/// Whether a point is in a view cone. `degrees` is the full angle, and 360 or more includes every point. `forward` does
/// not need to be normalized.
pub fn in_field_of_view(eye: Vec3, forward: Vec3, point: Vec3, degrees: f32) -> bool {
    let (ahead, way) = (forward.normalize_or_zero(), (point - eye).normalize_or_zero());
    degrees >= 360.0 || libm::atan2f(ahead.cross(way).length(), ahead.dot(way)).to_degrees() <= degrees / 2.0 + ROUNDING
}

/// An eye position and a view cone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where the eyes are.
    pub eye: Vec3,
    /// The view direction. It does not need to be normalized.
    pub forward: Vec3,
    /// The view distance, in meters.
    pub range: f32,
    /// The full angle of the cone, in degrees.
    pub angle: f32,
}

/// The nearest candidate that is in range, in the cone and in line of sight. Ties go to the earlier candidate.
///
/// `is_clear` is the ray cast, with whatever mask it should have: see
/// [`RayCaster::is_clear`](prowl_nav::RayCaster::is_clear).
pub fn nearest_visible<Id>(
    from: Viewpoint,
    candidates: impl IntoIterator<Item = (Id, Vec3)>,
    is_clear: impl Fn(Vec3, Vec3) -> bool,
) -> Option<Id> {
    let mut nearest: Option<(f32, Id)> = None;
    for (id, point) in candidates {
        let distance = from.eye.distance(point);
        if distance <= from.range
            && nearest.as_ref().is_none_or(|(best, _)| distance < *best)
            && in_field_of_view(from.eye, from.forward, point, from.angle)
            && is_clear(from.eye, point)
        {
            nearest = Some((distance, id));
        }
    }
    nearest.map(|(_, id)| id)
}
