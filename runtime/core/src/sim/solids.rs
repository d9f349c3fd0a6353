//! What stops an entity that flies.

use glam::Vec3;

use super::View;

impl View {
    /// The point and the normal of the first solid surface on a line. Unlike sight, this counts glass.
    pub(crate) fn first_solid(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        self.stage.rays().first_hit(from, to, |_| true).map(|hit| (hit.position, hit.normal))
    }
}
