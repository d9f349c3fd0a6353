//! What lies in a view cone.

use glam::Vec3;

/// Degrees that are put down to rounding, so that the edge of a cone is inside it.
const ROUNDING: f32 = 1e-4;

/// Whether a point is in a cone of `degrees` from edge to edge. `forward` may have any length, and with 360 or more
/// everything is.
pub fn in_field_of_view(eye: Vec3, forward: Vec3, point: Vec3, degrees: f32) -> bool {
    let (ahead, way) = (forward.normalize_or_zero(), (point - eye).normalize_or_zero());
    degrees >= 360.0 || libm::atan2f(ahead.cross(way).length(), ahead.dot(way)).to_degrees() <= degrees / 2.0 + ROUNDING
}

/// Where someone looks from, and how far and how wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where the eyes are.
    pub eye: Vec3,
    /// The way they look, of any length.
    pub forward: Vec3,
    /// Metres.
    pub range: f32,
    /// The full angle of the cone, in degrees.
    pub angle: f32,
}

/// The nearest candidate that is in range and in the cone, with a clear ray to it. Ties go to the earlier.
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
