//! How fast an agent walks when nobody is in its way.

use super::NavAgent;

impl NavAgent {
    /// Accelerates or brakes. Returns the meters to move in this step, as seen from above.
    pub(super) fn choose_stride(&mut self, distance_left: f32, dt: f32) -> f32 {
        let top_speed = self.settings.speed * self.pace;
        let can_still_stop = (2.0 * self.settings.acceleration * distance_left).sqrt();
        self.speed = (self.speed + self.settings.acceleration * dt).min(top_speed).min(can_still_stop);
        (self.speed * dt).min(distance_left)
    }
}
