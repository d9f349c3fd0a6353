//! What stops an entity that flies.

use glam::Vec3;

use super::View;

impl View {
    /// The point and the normal of the first solid surface on a line: of the geometry, an obstacle or a shut door. Unlike
    /// sight, this counts glass, and an obstacle in which the line ends.
    pub(crate) fn first_solid(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let direction = (to - from).try_normalize()?;
        let mut first = self.stage.rays().first_solid_hit(from, to).map(|hit| (hit.position, hit.normal));
        let mut consider = |point: Vec3, normal: Vec3| {
            if from.distance_squared(point) <= from.distance_squared(first.map_or(to, |(nearest, _)| nearest)) {
                first = Some((point, normal));
            }
        };
        self.stage.obstacles.for_each_near(from, to, |obstacle| {
            let beyond = to + direction * (obstacle.volume.size().length() + 1.0);
            if let Some(entry) = obstacle.entry(from, beyond) {
                consider(from.lerp(beyond, entry.time), entry.normal);
            }
        });
        if let Some(door) = self.doors.shut_between(from, to, |_| true)
            && let Some(fraction) = door.crossing(from, to)
        {
            consider(from.lerp(to, fraction), door.normal());
        }
        first
    }
}
