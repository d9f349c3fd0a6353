//! How a moving agent's velocity comes about in a crowd. A shared goal comes first, then the queue, then the lanes of
//! others, and last local avoidance.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;

use super::footing::Footing;
use super::gathering::Approach;
use super::keep_right::Corridor;
use super::make_way::Stance;
use super::queue_place::{QueueLimit, with_sidestep};
use super::queueing::WAITING_DISTANCE;
use super::{NavAgent, Wait, WaitReason};
use crate::Crowd;
use crate::avoid::{Avoidance, MIN_SEPARATION, Motion, Neighbor};
use crate::traffic::Verdict;

/// An agent whose queue allows less than this fraction of its top speed counts as waiting.
const WAITING_PACE: f32 = 0.3;

/// A waiting agent backs off from those in front of it, to this multiple of the sum of their radii.
const ELBOW_ROOM: f32 = 1.05;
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

/// What the rules of traffic ask of the agent in this step.
struct Rules {
    heading: Vec2,
    corridor: Option<Corridor>,
    limit: Option<QueueLimit>,
    lacks_turn: bool,
    leaves_aisle: bool,
}

impl NavAgent {
    #[inline(always)]
    pub(super) fn steer(&mut self, footing: Footing, crowd: &Crowd, mut course: Course, dt: f32) -> Steering {
        self.right_of_way.heading = course.heading;
        let mut avoidance = Avoidance::new(crowd, &mut self.crowd_slot, self.preferred_velocity, dt);
        avoidance.update_pressure(&mut self.pressure, self.settings.speed);
        let neighbors = avoidance.neighbors();
        self.right_of_way.is_near_queue =
            neighbors.picked(neighbors.halted).any(|other| other.body.motion == Motion::Waiting);
        self.right_of_way.is_in_crowd = neighbors.len() >= CROWD;

        self.look_at_group(footing, crowd, &avoidance, dt);
        let to_rest = self.distance_to_rest(footing, crowd, &avoidance);
        if to_rest < 0.05 * self.settings.radius {
            return Steering::AtRest;
        }
        if to_rest < course.distance_left {
            course.distance_left = to_rest;
            self.slow_to(self.following_speed(to_rest, 0.0, dt));
        }

        let rules = self.follow_traffic_rules(footing, crowd, &avoidance, course, dt);
        let mut heading = rules.heading;
        let stance = match rules.corridor {
            Some(corridor) if corridor.has_lane => Stance::InLane { heading, width: corridor.width },
            _ if self.queueing.is_waiting || rules.lacks_turn => Stance::Waiting { heading },
            _ => Stance::Walking { heading },
        };
        if let Some(velocity) = self.make_way(footing, crowd, stance, dt) {
            self.speed = 0.0;
            return self.shuffle(footing, &mut avoidance, velocity, heading, dt);
        }
        if self.queueing.is_waiting || rules.leaves_aisle {
            return self.wait(footing, &mut avoidance, &rules, dt);
        }

        let around_group = match self.right_of_way.gathering.approach {
            Approach::Around { aim, .. } => (aim - avoidance.own().at).try_normalize(),
            Approach::Unknown | Approach::Straight { .. } | Approach::NoRoom => None,
        };
        if let Some(detour) =
            around_group.or_else(|| self.side_with_room(footing, &avoidance, heading, course.distance_left))
        {
            heading = detour;
            self.preferred_velocity = detour * self.preferred_velocity.length();
        }
        let is_first = course.verdict.is_some_and(|verdict| verdict.ahead.is_none());
        self.update_lane(footing, &avoidance, is_first || self.queueing.is_near_mouth(self.settings.radius), dt);
        avoidance.set_preferred_velocity(self.preferred_velocity);
        let velocity = match self.avoid(footing, &mut avoidance, course.distance_left, dt) {
            Some(velocity) => velocity,
            None if heading == course.heading => return Steering::Free,
            None => self.preferred_velocity,
        };
        if around_group.is_some() {
            return Steering::Waiting(velocity);
        }
        let mut is_in_traffic = false;
        if self.stuck_detector.is_impeded() {
            let is_in_the_way =
                |other: &Neighbor| other.distance < 2.0 * other.radii && other.direction.dot(heading) > -0.3;
            let mut blockers = avoidance.neighbors().iter().filter(is_in_the_way).peekable();
            self.waiting = blockers.peek().map(|other| Wait::new(other.number, WaitReason::Blocked));
            // One that still stands right ahead has been asked to move, and will not.
            let is_immovable = |other: Neighbor| {
                other.body.motion == Motion::Standing
                    && other.direction.dot(heading) > 0.5
                    && other.distance < 1.1 * other.radii
            };
            is_in_traffic =
                !blockers.clone().any(is_immovable) && blockers.any(|other| other.body.motion != Motion::Standing);
        }
        Steering::Around { velocity, is_in_traffic }
    }

    /// Turns and slows the preferred velocity, to keep right and to keep the agent's place in its queue.
    #[inline(always)]
    fn follow_traffic_rules(
        &mut self,
        footing: Footing,
        crowd: &Crowd,
        avoidance: &Avoidance,
        course: Course,
        dt: f32,
    ) -> Rules {
        let radius = self.settings.radius;
        let is_refused = course.verdict.is_some_and(|verdict| verdict.refusal.is_some());
        let lacks_turn = is_refused || course.verdict.is_some_and(|verdict| verdict.is_late);
        let is_shared = course.verdict.is_some_and(|verdict| verdict.is_shared) && course.distance_left > 4.0 * radius;
        let is_near_mouth = self.queueing.is_near_mouth(radius);
        let is_entering = is_near_mouth && self.queueing.has_turn() && self.queueing.to_exit() > Some(0.0);
        let was_waiting =
            avoidance.own().motion == Motion::Waiting && avoidance.own().queue.is_some() && !is_near_mouth;
        let mut corridor = if is_entering {
            None
        } else {
            self.corridor(footing, avoidance, course.heading, lacks_turn || was_waiting, dt)
        };
        let mut heading = match corridor {
            Some(corridor) => corridor.heading(course.heading, radius),
            None if is_shared => self.keep_right(footing, course.heading),
            None => course.heading,
        };
        if heading != course.heading {
            // A corridor's lane may lie behind a jamb or a bump in the wall.
            if footing.advance_along(heading, radius / 4.0, self.route.barriers()) < 0.6 {
                heading = course.heading;
                corridor = None;
            }
            self.preferred_velocity = heading * self.preferred_velocity.length();
        }

        let mut limit = match (course.link_wait, course.verdict) {
            (Some(cause), _) => Some(QueueLimit { speed: 0.0, retreat: Vec2::ZERO, cause }),
            (None, Some(verdict)) => self.queue_limit(verdict, crowd, avoidance, heading, dt),
            (None, None) => None,
        };
        if let Some(in_lane) = corridor.and_then(|corridor| self.lane_limit(corridor, avoidance, dt))
            && limit.is_none_or(|limit| in_lane.speed < limit.speed)
        {
            limit = Some(in_lane);
        }
        if let Some(limit) = &mut limit {
            // Whoever is ahead in a queue changes often, and a sudden stop would run back through the whole queue.
            if course.link_wait.is_none() && !is_refused {
                let slowest = avoidance.own().preferred_velocity.dot(heading) - self.settings.acceleration * dt;
                limit.speed = limit.speed.max(slowest);
            }
            self.slow_to(limit.speed);
            if limit.speed < WAITING_PACE * self.top_speed() || limit.retreat != Vec2::ZERO {
                self.queueing.is_waiting = true;
                self.waiting = Some(limit.cause);
            }
        }
        let is_next = || {
            let ahead = course.verdict.and_then(|verdict| verdict.ahead);
            ahead.is_none_or(|ahead| crowd.bodies[ahead as usize].to_entry < WAITING_DISTANCE * radius)
        };
        let leaves_aisle = is_refused || (is_shared && (self.queueing.is_waiting || !is_next()));
        Rules { heading, corridor, limit, lacks_turn, leaves_aisle }
    }

    /// Avoidance swerves to the nearer side of one who stands in the way. If a wall closes that side, this returns the
    /// heading to the other.
    #[inline]
    fn side_with_room(
        &self,
        footing: Footing,
        avoidance: &Avoidance,
        heading: Vec2,
        distance_left: f32,
    ) -> Option<Vec2> {
        if !self.queueing.is_near_walls() {
            return None;
        }
        let beside = |other: &Neighbor| heading.perp_dot(other.direction) * other.distance;
        let neighbors = avoidance.neighbors();
        let other = neighbors.picked(neighbors.halted).find(|other| {
            let is_near = other.distance < distance_left.min(3.0 * other.radii);
            other.body.motion == Motion::Standing
                && is_near
                && other.direction.dot(heading) > 0.0
                && beside(other).abs() < other.radii
        })?;
        let nearer_side = heading.perp() * -beside(&other).signum() * other.radii;
        let has_room =
            |side: Vec2| footing.reach(other.body.at + side * MIN_SEPARATION, self.route.barriers()).is_some();
        if has_room(nearer_side) || !has_room(-nearer_side) {
            return None;
        }
        let aim = other.body.at - nearer_side - heading * other.radii * 0.7;
        (aim - avoidance.own().at).try_normalize()
    }

    /// The agent walks up to its place in the queue, and stands there clear of the other direction.
    fn wait(&mut self, footing: Footing, avoidance: &mut Avoidance, rules: &Rules, dt: f32) -> Steering {
        self.right_of_way.lane = None;
        let retreat = rules.limit.map_or(Vec2::ZERO, |limit| limit.retreat);
        let mut wanted = if retreat == Vec2::ZERO { self.preferred_velocity } else { retreat };
        if let Some(corridor) = rules.corridor {
            wanted = with_sidestep(wanted, corridor.along.perp(), corridor.off_lane, self.settings.speed);
        } else if rules.leaves_aisle {
            wanted = self.keep_aisle_clear(footing, wanted);
        }
        let walking_speed = WAITING_PACE * self.top_speed();
        if ground(self.velocity).dot(rules.heading) < walking_speed {
            self.waiting = rules.limit.map(|limit| limit.cause);
        }
        if wanted.dot(rules.heading) <= walking_speed {
            return self.shuffle(footing, avoidance, wanted, rules.heading, dt);
        }
        self.preferred_velocity = wanted;
        avoidance.set_preferred_velocity(wanted);
        let to_entry = self.queueing.to_entry().unwrap_or(0.0);
        Steering::Waiting(self.avoid(footing, avoidance, to_entry, dt).unwrap_or(wanted))
    }

    /// A short move of an agent that is not on its way. It gives in to pushes, and slides along walls and neighbors.
    fn shuffle(
        &mut self,
        footing: Footing,
        avoidance: &mut Avoidance,
        wanted: Vec2,
        heading: Vec2,
        dt: f32,
    ) -> Steering {
        self.preferred_velocity = wanted;
        self.pressure.swerve = Vec2::ZERO;
        let mut velocity = wanted + self.pressure.velocity(self.settings.speed);
        // A queue that is packed tight could not let its first agent turn toward the mouth.
        for other in avoidance.neighbors().iter() {
            let is_in_front = other.direction.dot(heading) > 0.0 && !other.is_behind;
            let room = if is_in_front { ELBOW_ROOM } else { MIN_SEPARATION };
            velocity -= other.direction * (room * other.radii - other.distance).max(0.0) / dt.max(0.1);
        }
        let velocity = velocity.clamp_length_max(self.settings.speed);
        Steering::Waiting(avoidance.step_aside(velocity, |avoidance| self.add_nearby_walls(footing, avoidance, dt)))
    }

    /// The velocity that avoids the neighbors, or `None` if the preferred velocity does.
    #[inline(always)]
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

    /// `speed` is horizontal, but the agent's own speed is along the ground.
    fn slow_to(&mut self, speed: f32) {
        let before = self.preferred_velocity.length();
        if before > speed {
            self.speed *= speed / before;
            self.preferred_velocity *= speed / before;
        }
    }

    /// Where the agent's way ends.
    #[inline]
    pub(super) fn end_of_way(&self) -> Vec3 {
        self.route.path.points.last().map_or(self.goal, |end| end.position)
    }

    pub(super) fn add_nearby_walls(&self, footing: Footing, avoidance: &mut Avoidance, dt: f32) {
        if let Footing::Mesh(mesh, feet) = footing {
            let reach = f64::from(avoidance.top_speed() * dt);
            mesh.walls_facing(&feet, reach, self.route.barriers(), |normal, distance| {
                avoidance.add_wall(normal.as_vec2(), distance as f32)
            });
        }
    }
}
