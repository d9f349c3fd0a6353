//! How an agent sees.

use glam::Vec3;
use prowl_base::math::{Pose, ground};
use prowl_base::sparse::sparse_struct;
use prowl_nav::DEFAULT_SIGHT_LAYER;

use super::{DEFAULT_MEMORY, default_target_tags};

/// The heights of a target's chest, head and legs, as multiples of the target height.
const BODY_PARTS: [f32; 3] = [1.0, 1.42, 0.45];

/// A part of what an agent can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SightZone {
    /// Close to the agent, in any direction.
    Near,
    /// The view cone.
    Central,
    /// A wider cone.
    Peripheral,
}

impl SightZone {
    /// Every zone.
    pub const ALL: [Self; 3] = [Self::Near, Self::Central, Self::Peripheral];
}

/// Where one look comes from and goes to.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Look {
    /// The looker's feet.
    pub pose: Pose,
    /// The target's feet.
    pub target: Vec3,
    /// How tall the looker is, as a factor of a standing person.
    pub own_height_scale: f32,
    pub target_height_scale: f32,
}

impl Look {
    pub fn between_standing(pose: Pose, target: Vec3) -> Self {
        Self { pose, target, own_height_scale: 1.0, target_height_scale: 1.0 }
    }
}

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
        /// Meters from a standing target's feet to its chest. Its head and its legs are looked for too, in proportion.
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
    /// Whether a standing target is in a zone, with a clear line from the eyes to its chest, its head or its legs.
    pub fn sees(&self, pose: &Pose, target: Vec3, seen_before: bool, is_clear: impl Fn(Vec3, Vec3) -> bool) -> bool {
        let look = Look::between_standing(*pose, target);
        self.zone_of(pose, target, seen_before).is_some() && self.lines(&look).any(|[from, to]| is_clear(from, to))
    }

    /// The nearest zone that a target's feet are in, by their distance and by their angle as seen from above.
    pub fn zone_of(&self, pose: &Pose, target: Vec3, seen_before: bool) -> Option<SightZone> {
        SightZone::ALL.into_iter().find(|&zone| self.is_in_zone(zone, pose, target, seen_before))
    }

    /// A zone's range in meters, and its full angle in degrees. The range of a zone that is not used is 0.
    pub fn extent_of(&self, zone: SightZone) -> (f32, f32) {
        match zone {
            SightZone::Near => (self.near_range, 360.0),
            SightZone::Central => (self.range, self.angle),
            SightZone::Peripheral => (self.peripheral_range, self.peripheral_angle),
        }
    }

    #[inline]
    fn is_in_zone(&self, zone: SightZone, pose: &Pose, target: Vec3, seen_before: bool) -> bool {
        let (mut range, angle) = self.extent_of(zone);
        if zone == SightZone::Central && seen_before {
            range = range.max(self.lose_range);
        }
        range > 0.0
            && pose.position.distance_squared(target) <= range * range
            && (angle >= 360.0 || pose.degrees_to(target) <= angle / 2.0)
    }

    /// The range of the zone that reaches farthest.
    pub(crate) fn longest_range(&self) -> f32 {
        self.range.max(self.near_range).max(self.peripheral_range)
    }

    /// Whether a target that is in a zone is near enough to be noticed at once, in a shadow with this visibility.
    #[doc(hidden)]
    pub fn is_near_enough_in_shadow(&self, pose: &Pose, target: Vec3, visibility: f32) -> bool {
        let distance = pose.position.distance(target);
        let is_in_dimmed =
            |zone| distance <= self.extent_of(zone).0 * visibility && self.is_in_zone(zone, pose, target, false);
        distance <= self.near_range || is_in_dimmed(SightZone::Central) || is_in_dimmed(SightZone::Peripheral)
    }

    /// The lines from the eyes to those parts of a target that are within the vertical angle. The chest is first.
    #[doc(hidden)]
    #[inline]
    pub fn lines<'a>(&'a self, look: &'a Look) -> impl Iterator<Item = [Vec3; 2]> + 'a {
        let eye = look.pose.position + Vec3::Y * (self.eye_height * look.own_height_scale);
        let is_near = look.pose.position.distance_squared(look.target) <= self.near_range * self.near_range;
        BODY_PARTS.into_iter().filter_map(move |part| {
            let point = look.target + Vec3::Y * (self.target_height * look.target_height_scale * part);
            // The cone opens from the whole body, so that an agent sees what crouches at its feet.
            let is_level = (look.pose.position.y..=eye.y).contains(&point.y);
            let is_in_cone = is_near || is_level || {
                let rise = (point.y - eye.y).max(look.pose.position.y - point.y);
                libm::atan2f(rise, ground(point - eye).length()).to_degrees() <= self.vertical_angle / 2.0
            };
            is_in_cone.then_some([eye, point])
        })
    }

    /// How much of a target shows, from 0 to 1.
    pub(crate) fn share_shown(&self, look: &Look, is_clear: impl Fn(Vec3, Vec3) -> bool) -> f32 {
        self.lines(look).filter(|&[from, to]| is_clear(from, to)).count() as f32 / BODY_PARTS.len() as f32
    }

    /// The suspicion gained per second for a target that is wholly in view. Where zones overlap, the fastest counts.
    ///
    /// In each zone, the rate doubles from its range to zero distance. In the view cone it doubles again from the edge
    /// to the center. It is proportional to `visibility`, except in the near zone.
    pub fn notice_rate(&self, pose: &Pose, target: Vec3, visibility: f32) -> f32 {
        if self.notice_time <= 0.0 {
            return f32::INFINITY;
        }
        let closeness = |value: f32, most: f32| 2.0 - if value < most { value / most } else { 1.0 };
        let distance = pose.position.distance(target);
        let rate_in = |zone| match zone {
            SightZone::Near => self.near_rate * closeness(distance, self.near_range),
            SightZone::Central => {
                let central = closeness(pose.degrees_to(target), self.angle / 2.0);
                visibility * closeness(distance, self.range) * central * self.rate
            }
            SightZone::Peripheral => visibility * closeness(distance, self.peripheral_range) * self.peripheral_rate,
        };
        let zones = SightZone::ALL.into_iter().filter(|&zone| self.is_in_zone(zone, pose, target, false));
        zones.map(rate_in).reduce(f32::max).unwrap_or_else(|| rate_in(SightZone::Central)) / self.notice_time
    }
}
