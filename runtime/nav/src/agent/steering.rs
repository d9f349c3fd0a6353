//! How a moving agent's velocity comes about in a crowd. A shared goal comes first, then the queue, then the lanes of
//! others, and last local avoidance.

use glam::{Vec2, Vec3};

use super::courtesy::Stance;
use super::footing::Footing;
use super::queue_place::QueueLimit;
use super::queueing::WAITING_DISTANCE;
use super::{NavAgent, Wait, WaitReason};
use crate::Crowd;
use crate::avoid::{Avoidance, Motion};
use crate::traffic::Verdict;

/// An agent whose queue allows less than this fraction of its top speed counts as waiting.
const WAITING_PACE: f32 = 0.3;

/// An agent with this many neighbors is in a crowd.
const CROWD: usize = 3;

pub(super) enum Steering {
    /// Along the path, at the preferred velocity.
    Free,
    /// Around other agents. `is_in_traffic` is whether any of them are moving too.
    Around { velocity: Vec2, is_in_traffic: bool },
    /// The agent waits or makes way on purpose, so it is not stuck.
    Waiting(Vec2),
    /// The agent is as near to a shared goal as it will get.
    AtRest,
}

/// What the agent would do alone.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub heading: Vec2,
    pub distance_left: f32,
    pub verdict: Option<Verdict>,
    /// The agent is at the start of a link, and may not enter it yet.
    pub link_wait: Option<Wait>,
}

impl NavAgent {
    #[inline]
    pub(super) fn steer(&mut self, footing: Footing, crowd: &Crowd, course: Course, dt: f32) -> Steering {
        let Course { mut heading, mut distance_left, verdict, link_wait } = course;
        let is_shared = verdict.is_some_and(|verdict| verdict.is_shared) && distance_left > 4.0 * self.settings.radius;
        if is_shared {
            heading = self.keep_right(footing, heading);
            self.preferred_velocity = heading * self.preferred_velocity.length();
        }
        let mut avoidance = Avoidance::new(crowd, &self.crowd_slot, self.preferred_velocity, dt);
        avoidance.update_pressure(&mut self.pressure, self.settings.speed);
        self.courtesy.is_near_queue = avoidance.neighbors().iter().any(|other| other.body.motion == Motion::Waiting);

        self.courtesy.is_in_crowd = avoidance.neighbors().len() >= CROWD;

        let to_rest = self.distance_to_rest(footing, crowd, &avoidance);
        if to_rest < 0.05 * self.settings.radius {
            return Steering::AtRest;
        }
        if to_rest < distance_left {
            distance_left = to_rest;
            self.slow_to(self.following_speed(to_rest, 0.0, dt));
        }

        let limit = match link_wait {
            Some(cause) => Some(QueueLimit { speed: 0.0, retreat: Vec2::ZERO, cause }),
            None => verdict.and_then(|verdict| self.queue_limit(verdict, crowd, &avoidance, heading, dt)),
        };
        let is_refused = verdict.is_some_and(|verdict| verdict.refused_for.is_some());
        let mut is_waiting = false;
        if let Some(limit) = &limit {
            self.slow_to(limit.speed);
            is_waiting = limit.speed < WAITING_PACE * self.top_speed() || limit.retreat != Vec2::ZERO;
            if is_waiting {
                self.queueing.is_waiting = true;
                self.waiting = Some(limit.cause);
            }
        }

        let to_entry = self.queueing.to_entry().unwrap_or(0.0);
        let leaves_aisle =
            is_refused || (is_shared && (is_waiting || to_entry > (WAITING_DISTANCE + 1.0) * self.settings.radius));
        let stance = if is_waiting || is_refused { Stance::Waiting { heading } } else { Stance::Walking { heading } };
        let way_off_lane = self.make_way(footing, crowd, stance, dt);
        if way_off_lane.is_some() || is_waiting || leaves_aisle {
            let mut wanted = self.preferred_velocity;
            if let Some(velocity) = way_off_lane {
                self.speed = 0.0;
                wanted = velocity;
            } else {
                self.courtesy.lane = None;
                if let Some(limit) = limit.filter(|limit| limit.retreat != Vec2::ZERO) {
                    wanted = limit.retreat;
                }
                if leaves_aisle {
                    wanted = self.keep_aisle_clear(footing, wanted);
                }
            }
            return self.wait(footing, &mut avoidance, wanted, heading, dt);
        }

        let is_next_in =
            verdict.is_some_and(|verdict| verdict.ahead.is_none()) || self.queueing.is_near_mouth(self.settings.radius);
        self.update_lane(footing, &avoidance, is_next_in, dt);
        avoidance.set_preferred_velocity(self.preferred_velocity);
        let around = self.avoid(footing, &mut avoidance, distance_left, dt);
        let around = if is_shared { around.or(Some(self.preferred_velocity)) } else { around };
        let Some(velocity) = around else { return Steering::Free };
        let mut is_in_traffic = false;
        if self.stuck_detector.is_blocked() || self.stuck_detector.is_impatient() {
            let near = || {
                avoidance
                    .neighbors()
                    .iter()
                    .filter(|other| other.distance < 2.0 * other.radii && other.direction.dot(heading) > -0.3)
            };
            is_in_traffic = near().any(|other| other.body.motion != Motion::Standing);
            self.waiting = near().next().map(|other| Wait::new(other.number, WaitReason::Blocked));
        }
        Steering::Around { velocity, is_in_traffic }
    }

    /// `wanted` is the velocity that the queue or a lane asks for.
    fn wait(&mut self, footing: Footing, avoidance: &mut Avoidance, wanted: Vec2, heading: Vec2, dt: f32) -> Steering {
        let is_walking_up = !self.courtesy.is_making_way && wanted.dot(heading) > WAITING_PACE * self.top_speed();
        self.preferred_velocity = wanted;
        if is_walking_up {
            avoidance.set_preferred_velocity(wanted);
            let to_entry = self.queueing.to_entry().unwrap_or(0.0);
            let around = self.avoid(footing, avoidance, to_entry, dt);
            return Steering::Waiting(around.unwrap_or(wanted));
        }
        self.pressure.swerve = Vec2::ZERO;
        let pushed = self.pressure.velocity(self.settings.speed);
        let wanted = if self.courtesy.is_making_way && wanted != Vec2::ZERO { wanted } else { wanted + pushed };
        Steering::Waiting(avoidance.step_aside(wanted, |avoidance| self.add_nearby_walls(footing, avoidance, dt)))
    }

    /// The velocity that avoids the neighbors, or `None` if the preferred velocity does.
    #[inline]
    pub(super) fn avoid(
        &mut self,
        footing: Footing,
        avoidance: &mut Avoidance,
        distance_left: f32,
        dt: f32,
    ) -> Option<Vec2> {
        let mut pressure = self.pressure;
        let velocity =
            avoidance.steer(distance_left, &mut pressure, |avoidance| self.add_nearby_walls(footing, avoidance, dt));
        self.pressure = pressure;
        velocity
    }

    fn slow_to(&mut self, speed: f32) {
        self.speed = self.speed.min(speed);
        self.preferred_velocity = self.preferred_velocity.clamp_length_max(speed);
    }

    /// Where the agent's way ends.
    #[inline]
    pub(super) fn end_of_way(&self) -> Vec3 {
        self.route.path.points.last().map_or(self.goal, |end| end.position)
    }

    pub(super) fn add_nearby_walls(&self, footing: Footing, avoidance: &mut Avoidance, dt: f32) {
        if let Footing::Mesh(mesh, feet) = footing {
            let reach = f64::from(avoidance.top_speed() * dt);
            mesh.walls_facing(&feet, reach, self.route.forbidden, |normal, distance| {
                avoidance.add_wall(normal.as_vec2(), distance as f32)
            });
        }
    }
}
