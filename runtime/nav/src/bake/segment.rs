//! Line segments on the ground plane, and the points within a radius of them.

use glam::DVec2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub start: DVec2,
    /// A unit vector, even if the length is 0.
    pub direction: DVec2,
    pub length: f64,
}

impl Segment {
    pub fn new(start: DVec2, end: DVec2) -> Self {
        let length = start.distance(end);
        Self { start, direction: if length > 1e-9 { (end - start) / length } else { DVec2::X }, length }
    }

    pub fn end(&self) -> DVec2 {
        self.start + self.direction * self.length
    }

    /// From the nearest point of the segment to `point`.
    #[inline]
    pub fn offset_to(&self, point: DVec2) -> DVec2 {
        let offset = point - self.start;
        let along = offset.dot(self.direction);
        let along = if along > 0.0 { along } else { 0.0 };
        offset - self.direction * if along < self.length { along } else { self.length }
    }

    /// How far a ray goes before it is within `radius` of the segment. `heading` is a unit vector.
    #[inline]
    pub fn ray_distance(&self, radius: f64, from: DVec2, heading: DVec2) -> Option<f64> {
        let in_frame = |vector: DVec2| DVec2::new(self.direction.dot(vector), self.direction.perp_dot(vector));
        let from = in_frame(from - self.start);
        let heading = in_frame(heading);
        // First find where the ray is within the radius of the whole line. Beyond an end, only that end's circle counts.
        let beyond = from.y.abs() - radius;
        if beyond > 0.0 && from.y * heading.y >= 0.0 {
            return None;
        }
        let to_line = if beyond > 0.0 { beyond / heading.y.abs() } else { 0.0 };
        let along = from.x + heading.x * to_line;
        if (0.0..=self.length).contains(&along) {
            return Some(to_line);
        }
        let to_end = DVec2::new(if along < 0.0 { 0.0 } else { self.length }, 0.0) - from;
        let half_chord_squared = radius * radius - heading.perp_dot(to_end) * heading.perp_dot(to_end);
        if half_chord_squared < 0.0 {
            return None;
        }
        let [middle, half_chord] = [heading.dot(to_end), half_chord_squared.sqrt()];
        if middle + half_chord < 0.0 { None } else { Some((middle - half_chord).max(0.0)) }
    }
}

/// Where two lines cross, unless they are nearly parallel. Each is a point and a unit vector.
pub(super) fn line_crossing([a, along_a]: [DVec2; 2], [b, along_b]: [DVec2; 2]) -> Option<DVec2> {
    let sine = along_a.perp_dot(along_b);
    if sine.abs() < 1e-3 { None } else { Some(a + along_a * ((b - a).perp_dot(along_b) / sine)) }
}
