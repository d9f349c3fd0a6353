//! What an agent shows of itself to the others in a crowd.

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, ground};

use super::{NavAgent, NavStatus};
use crate::avoid::{Body, Homing, Motion};

impl NavAgent {
    /// The state that other agents use to avoid this one.
    #[inline]
    pub(crate) fn body(&self, pose: &Pose) -> Body {
        let feet = self.feet_of(pose);
        let motion = self.motion(feet);
        let is_walking = motion == Motion::Walking;
        let push = match motion {
            Motion::Walking => self.preferred_velocity * self.stuck_detector.blockage(),
            // An agent that is only going back to its place pushes nobody off theirs.
            Motion::MakingWay if !self.right_of_way.is_making_way => Vec2::ZERO,
            Motion::MakingWay | Motion::Waiting => self.preferred_velocity,
            Motion::Standing | Motion::OnLink => Vec2::ZERO,
        };
        let is_stuck = is_walking
            && self.stuck_detector.is_impatient()
            && self.right_of_way.lane.as_ref().is_some_and(|lane| lane.is_urgent);
        Body {
            number: self.crowd_slot.number,
            at: ground(feet),
            floor: feet.y,
            height: self.settings.height(),
            radius: self.settings.radius,
            wall_distance: self.wall_distance,
            velocity: ground(self.velocity),
            preferred_velocity: self.preferred_velocity,
            weight: (is_walking && self.settings.avoidance).then_some(self.settings.avoidance_weight.max(1e-3)),
            right_bias: self.pressure.right_bias,
            motion,
            is_urgent: is_stuck || self.place.is_some_and(|place| place.is_shoved),
            place: self.place.map(|place| place.feet),
            homing: Homing::No,
            heading: if self.status == NavStatus::Moving { self.right_of_way.heading } else { Vec2::ZERO },
            push: self.pressure.pushed + push,
            goal: if self.status == NavStatus::Moving {
                Some(self.end_of_way())
            } else {
                self.rest.map(|rest| rest.goal)
            },
            closes_doorway: self.rest.is_some_and(|rest| rest.closes_doorway),
            to_goal: self.queueing.left,
            queue: None,
            to_entry: self.queueing.to_entry().unwrap_or(0.0),
            is_in_file: self.queueing.is_in_file(),
            has_requests: self.has_requests(),
        }
    }

    #[inline]
    pub(super) fn motion(&self, feet: Vec3) -> Motion {
        if self.crossing.is_some() {
            Motion::OnLink
        } else if self.right_of_way.is_making_way
            || self.place.is_some_and(|place| place.feet.distance(feet) > self.settings.radius)
        {
            Motion::MakingWay
        } else if self.status != NavStatus::Moving || self.place.is_some() || self.top_speed() <= 0.0 {
            Motion::Standing
        } else if self.queueing.is_waiting {
            Motion::Waiting
        } else {
            Motion::Walking
        }
    }
}
