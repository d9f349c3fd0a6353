//! How an agent sees.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::sparse::sparse_struct;
use prowl_nav::DEFAULT_SIGHT_LAYER;

use super::{DEFAULT_MEMORY, default_target_tags};

sparse_struct! {
    /// How an agent sees.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Sight {
        /// Entities with any of these tags are targets.
        pub target_tags: Vec<String> = default_target_tags(),
        /// The distance within which a target is noticed, in meters.
        pub range: f32 = 12.0,
        /// The distance at which a visible target is lost, in meters. If it is less than `range`, `range` is used.
        pub lose_range: f32 = 15.0,
        /// The field of view: the full angle of the view cone, in degrees. 360 is all around.
        pub angle: f32 = 120.0,
        /// The full height of the view cone, in degrees. With 180 the agent sees straight up and down.
        pub vertical_angle: f32 = 90.0,
        /// The factor for how quickly a target in the view cone is noticed.
        pub rate: f32 = 1.0,
        /// The distance within which a target is sensed in any direction, in meters. With 0 there is no near zone.
        pub near_range: f32 = 0.0,
        /// The factor for how quickly a target in the near zone is noticed.
        pub near_rate: f32 = 2.0,
        /// How far the agent sees out of the corner of its eye, in meters. With 0 there is no peripheral zone.
        pub peripheral_range: f32 = 0.0,
        /// The full angle of the peripheral zone, in degrees.
        pub peripheral_angle: f32 = 200.0,
        /// The factor for how quickly a target in the peripheral zone is noticed.
        pub peripheral_rate: f32 = 0.5,
        /// Meters from the agent's feet to its eyes.
        pub eye_height: f32 = 1.6,
        /// Meters from a target's feet to the point that must be in view.
        pub target_height: f32 = 1.2,
        /// The sight layers that block the agent's view.
        pub blocked_by: Vec<String> = vec![DEFAULT_SIGHT_LAYER.to_owned()],
        /// Seconds between checks.
        pub interval: f32 = 0.1,
        /// Seconds for which a target that is no longer sensed is remembered.
        pub memory: f32 = DEFAULT_MEMORY,
        /// Seconds that the agent takes to notice a target at the far edge of the cone. With 0, it notices at once.
        pub notice_time: f32 = 0.0,
        /// Seconds that a full suspicion takes to fall to 0.
        pub calm_time: f32 = 4.0,
        /// Entities with any of these tags, such as `body`, are noticed once, and do not become targets.
        pub notices: Vec<String> = Vec::new(),
        /// Whether the agent notices a door that stands open and should be shut.
        pub notices_doors: bool = true,
    }
}

impl Sight {
    /// Whether a target's feet are in range and in the cone, with a clear line from the eyes.
    pub fn sees(&self, pose: &Pose, target: Vec3, seen_before: bool, is_clear: impl Fn(Vec3, Vec3) -> bool) -> bool {
        let range = if seen_before { self.lose_range.max(self.range) } else { self.range };
        pose.position.distance_squared(target) <= range * range
            && (self.angle >= 360.0 || pose.degrees_to(target) <= self.angle / 2.0)
            && is_clear(pose.position + Vec3::Y * self.eye_height, target + Vec3::Y * self.target_height)
    }

    /// The suspicion gained per second for a target in view.
    ///
    /// The rate doubles from maximum range to zero distance, and doubles again from the edge of the cone to its center.
    /// It is proportional to `visibility`.
    pub fn notice_rate(&self, pose: &Pose, target: Vec3, visibility: f32) -> f32 {
        let closeness = |value: f32, most: f32| 2.0 - if value < most { value / most } else { 1.0 };
        let near = closeness(pose.position.distance(target), self.range);
        let central = closeness(pose.degrees_to(target), self.angle / 2.0);
        if self.notice_time > 0.0 { visibility * near * central / self.notice_time } else { f32::INFINITY }
    }
}
