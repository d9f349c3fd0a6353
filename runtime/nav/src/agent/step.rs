//! One update of an agent: planning a path, and moving along it.

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, from_ground, ground, rough_yaw_of, turn_toward};
use prowl_base::prefetch::prefetch;

use super::arrival::GAME_TOLERANCE;
use super::crossing::Boarding;
use super::footing::Footing;
use super::idle::Place;
use super::queueing::Queueing;
use super::shared_goal::Rest;
use super::steering::{Course, Steering};
use super::stuck_detector::StuckAction;
use super::{Mover, NavAgent, NavEvent, NavStatus};
use crate::{Crowd, Location, NavMesh};

/// Distances below this many meters are treated as rounding errors.
pub(super) const ROUNDING: f32 = 1e-3;
/// The seconds between visibility checks for an agent that is off its path.
const LOOK_INTERVAL: f32 = 0.1;
/// The same in a crowd, if no wall is near and the next corner is over `FAR_CORNER` radii away. Such checks cost the most.
const OPEN_LOOK_INTERVAL: f32 = 0.5;
const FAR_CORNER: f32 = 15.0;

/// The seconds after which an agent that has shuffled off its path in a queue plans again.
const QUEUE_REPLAN_INTERVAL: f32 = 2.0;

/// An agent that is ordered to its own place keeps out of the way for at most this many seconds.
const LONGEST_ABSENCE: f32 = 8.0;

/// Agents that are nearer than this share of the sum of their radii have been put there, as by a link.
const DEEP_OVERLAP: f32 = 0.85;

impl NavAgent {
    /// Plans a path if needed, and moves for `dt` seconds without avoiding other agents. Without a navmesh, the
    /// agent moves straight toward its goal.
    pub fn update(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        self.has_refused |= !(dt.is_finite() && pose.position.is_finite());
        self.step(mesh, None, pose, dt)
    }

    /// Cancels any order and moves with `velocity` for `dt` seconds, sliding along walls. Use this for a player
    /// character.
    #[doc(alias = "moveAlongSurface")]
    pub fn drive(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, velocity: Vec3, dt: f32) {
        self.has_refused |= !velocity.is_finite();
        self.stop();
        self.leave_traffic();
        if self.crossing.is_some() || !(velocity * dt + pose.position).is_finite() {
            self.update(mesh, pose, dt);
            return;
        }
        let here = self.feet_of(pose);
        let footing = match self.find_footing(mesh, here, self.position != Some(pose.position)) {
            // On the sill it could walk on until its eyes are in the leaf.
            Some(Footing::Mesh(mesh, feet)) => Footing::Mesh(mesh, mesh.clear_of_shut_door(feet)),
            other => other.unwrap_or(Footing::Open(here)),
        };
        self.route.forbidden = mesh.map(|mesh| mesh.forbidden_by(&self.settings.filter)).unwrap_or_default();
        let wanted = if self.is_trapped() { Vec2::ZERO } else { ground(velocity) };
        self.door_at_hand = None;
        if let Some(mesh) = mesh {
            self.reach_for_door(mesh, here, wanted);
        }
        let velocity = from_ground(self.limit_on_slope(footing, wanted, wanted.length()));
        let feet = self.slide_across_level(mesh, footing, ground(velocity) * dt);
        pose.position = feet + Vec3::Y * self.settings.effective_feet_offset();
        self.velocity = velocity;
        self.position = Some(pose.position);
        self.face(self.velocity, pose, dt);
    }

    pub(crate) fn step(
        &mut self,
        mesh: Option<&NavMesh>,
        crowd: Option<&Crowd>,
        pose: &mut Pose,
        dt: f32,
    ) -> Option<NavEvent> {
        if !(dt > 0.0 && dt.is_finite() && pose.position.is_finite()) {
            return None;
        }
        let here = self.feet_of(pose);
        let was_moved = self.position != Some(pose.position);
        if self.mover == Mover::Game {
            self.measure_velocity(pose.position, dt);
        }
        self.track_goal(mesh, here, dt);
        if was_moved && self.mover == Mover::Itself {
            self.place = None;
            self.excursion = None;
        }
        // A blocked agent may get free for a frame, and then be blocked again.
        let is_still_blocked =
            self.status == NavStatus::Moving && self.stuck_detector.is_impatient() && self.stuck_detector.is_blocked();
        if !is_still_blocked {
            self.waiting = None;
        }
        self.queueing.is_waiting = false;
        let was_at_door = self.door_at_hand.take().is_some();
        if was_at_door {
            self.queueing.excuse_halt();
        }
        let on_excursion = if self.is_on_excursion() { self.walk_excursion(mesh, crowd, *pose, dt) } else { None };
        let (feet, event) = match (on_excursion, self.crossing.as_deref().copied()) {
            (Some(feet), _) => (feet, None),
            (None, Some(crossing)) => {
                self.cross(crossing, mesh, crowd.filter(|_| self.settings.avoidance), here, was_moved, dt)
            }
            (None, None) => self.update_on_floor(mesh, crowd, here, was_moved, dt),
        };
        if self.mover == Mover::Itself {
            let top_speed = self.settings.speed * self.pace.max(1.0);
            self.velocity = ((feet - here).with_y(0.0) / dt).clamp_length_max(top_speed);
            if feet != here {
                pose.position = feet + Vec3::Y * self.settings.effective_feet_offset();
            }
        }
        self.position = Some(pose.position);
        if (self.status == NavStatus::Moving && self.place.is_none()) || self.crossing.is_some() {
            self.face(self.direction_to_face(pose), pose, dt);
        } else {
            self.face_while_displaced(pose, dt);
        }
        event
    }

    #[inline]
    pub(crate) fn prefetch_path(&self) {
        let points = &self.route.path.points;
        let ahead = self.route.next.saturating_sub(1)..points.len().min(self.route.next + 2);
        prefetch(points.get(ahead).unwrap_or_default());
        prefetch(&points[points.len().saturating_sub(2)..]);
    }

    fn direction_to_face(&self, pose: &Pose) -> Vec3 {
        let is_shuffling = self.desired.length() < 0.75 * self.settings.speed;
        if (self.queueing.is_waiting || self.right_of_way.is_making_way) && is_shuffling {
            // An agent that waits keeps looking where it wants to go.
            return self.route.next_corner().map_or(self.goal, |corner| corner.position) - pose.position;
        }
        // Adding some of the preferred velocity keeps an agent from spinning when it jitters in a dense crowd.
        self.desired + 0.2 * from_ground(self.preferred_velocity)
    }

    #[inline(always)]
    pub(super) fn face(&self, direction: Vec3, pose: &mut Pose, dt: f32) {
        if self.settings.face_movement {
            pose.yaw =
                turn_toward(pose.yaw, rough_yaw_of(direction, pose.yaw), self.settings.turn_speed.to_radians() * dt);
        }
    }

    /// Updates an agent that is not on a link. Returns the new position of its feet, and any event.
    #[inline(always)]
    fn update_on_floor(
        &mut self,
        mesh: Option<&NavMesh>,
        crowd: Option<&Crowd>,
        here: Vec3,
        was_moved: bool,
        dt: f32,
    ) -> (Vec3, Option<NavEvent>) {
        if self.destination().is_none() {
            self.resume(dt);
        }
        let Some(footing) = self.find_footing(mesh, here, was_moved) else {
            return (here, self.fail_without_footing());
        };
        if self.is_dormant() {
            return (here, None);
        }
        if self.destination().is_none() {
            // An agent that was placed off the navmesh stays there until it gets an order.
            let is_on_mesh = !was_moved && self.feet.is_some();
            let feet = self.update_idle(footing, crowd, dt).or(is_on_mesh.then_some(footing.position()));
            self.feet = self.feet.filter(|known| known.position.distance_squared(feet.unwrap_or(here)) < ROUNDING);
            return (feet.unwrap_or(here), None);
        }
        if self.has_escaped(here) {
            return (here, Some(self.finish(true)));
        }

        self.route.age += dt;
        if let Some(mesh) = mesh
            && self.travel.is_some()
        {
            self.watch_route(mesh, here, dt);
        }
        if self.has_tracked_point_moved() {
            self.stuck_detector.allow_for_moving_goal();
            if self.route.age >= self.settings.repath_interval {
                self.crowd_slot.request_path();
            }
        }
        if self.crowd_slot.waited.is_some() {
            let has_goal = self.plan(mesh, footing, crowd);
            if !has_goal {
                return (here, Some(self.finish(false)));
            }
        }
        if self.status == NavStatus::Pending || (mesh.is_some() && !self.has_path()) {
            self.preferred_velocity = Vec2::ZERO;
            self.desired = Vec3::ZERO;
            return (footing.position(), None);
        }
        match mesh {
            Some(mesh) if self.is_off_tiles() => self.travel_on(mesh, footing.position(), dt),
            _ => self.follow_path(footing, crowd, dt),
        }
    }

    #[inline(always)]
    pub(super) fn heading(&self, footing: Footing) -> Vec3 {
        match footing {
            Footing::Open(here) if !self.has_path() => (self.goal - here).normalize_or_zero(),
            Footing::Open(here) | Footing::Mesh(_, Location { position: here, .. }) => {
                let ways = self.route.corners_ahead().map(|corner| (corner - here).with_y(0.0));
                ways.into_iter()
                    .find(|way| way.length_squared() > ROUNDING * ROUNDING)
                    .unwrap_or_default()
                    .normalize_or_zero()
            }
        }
    }

    #[inline(always)]
    fn follow_path(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> (Vec3, Option<NavEvent>) {
        let here = footing.position();
        let crowd = if self.settings.avoidance { crowd } else { None };
        // A brain that repeats its order must not call an agent back while it is making way.
        let is_at_its_place = self.has_rested_at_goal();
        if is_at_its_place && self.place.is_some() && self.route.age < LONGEST_ABSENCE {
            self.route.has_strayed = true;
            return (self.update_idle(footing, crowd, dt).unwrap_or(here), None);
        }
        let mut verdict = None;
        let mut link_wait = None;
        if crowd.is_none() {
            self.leave_traffic();
        }
        if let Footing::Mesh(mesh, feet) = footing {
            if self.route.has_strayed && self.is_time_to_look(here, dt) {
                let sees_a_corner = self.route.look_ahead(mesh, &feet, self.settings.radius, self.keys);
                if !sees_a_corner {
                    self.crowd_slot.request_path();
                }
            }
            if self.route.has_strayed && crowd.is_some() {
                self.route.round_corner(here, (self.settings.radius / 4.0).max(self.speed * dt));
            }
            self.queueing.left = self.route.remaining(here);
            if let Some(crowd) = crowd {
                verdict = self.take_turn(mesh, feet, crowd, dt);
            }
            match self.board(mesh, here, crowd, dt) {
                Boarding::NotYet => {}
                Boarding::Waiting(wait) => link_wait = Some(wait),
                Boarding::Entered(crossing) => {
                    // Its path would begin on this side of the link.
                    self.search = None;
                    return (here, Some(NavEvent::LinkEntered(crossing)));
                }
            }
        } else {
            self.queueing = Queueing::default();
            self.queueing.left = ground(self.goal - here).length();
        }

        let mut distance_left = self.distance_left(footing);
        let door = match footing {
            Footing::Mesh(mesh, _) => self.door_ahead(mesh, here, distance_left, dt).map(|door| (mesh, door)),
            Footing::Open(_) => None,
        };
        if door.is_some_and(|(_, door)| distance_left <= door.distance + 1.0) {
            // It is near enough to its goal but for the door, so the distance that is left shows no progress.
            distance_left = self.queueing.left;
            self.stuck_detector.allow_for_moving_goal();
        }
        let heading = self.heading(footing);
        let mut stride = self.choose_stride(footing, heading, distance_left, dt);
        if let Some((mesh, door)) = door {
            stride = self.approach_door(mesh, door, stride, dt);
        }
        self.preferred_velocity = ground(heading) * (stride / dt);
        self.right_of_way.seniority = self.right_of_way.seniority.saturating_add(1);
        let course = Course { heading: ground(heading).normalize_or_zero(), distance_left, verdict, link_wait };
        let unhindered_speed = self.speed;
        let steering = crowd.map_or(Steering::Free, |crowd| self.steer(footing, crowd, course, dt));
        let stride = if self.speed < unhindered_speed { stride * self.speed / unhindered_speed } else { stride };
        let feet = self.walk(footing, &steering, heading, stride, dt);

        let after = if let (Footing::Mesh(mesh, _), Some(feet)) = (footing, self.feet) {
            Footing::Mesh(mesh, feet)
        } else {
            Footing::Open(feet)
        };
        let left = self.distance_left(after);
        let tolerance = if self.mover == Mover::Game { GAME_TOLERANCE } else { ROUNDING };
        let has_settled = matches!(steering, Steering::AtRest);
        if has_settled || (left <= tolerance && door.is_none()) {
            let end = self.end_of_way();
            let event = self.reach_end(after, has_settled);
            if self.destination().is_none() {
                let closes_doorway = has_settled && self.is_at_doorway(feet);
                let rest = match self.rest {
                    Some(rest) if is_at_its_place => rest,
                    _ => Rest { goal: end, closes_doorway, insists_for: 0.0 },
                };
                self.leave_traffic();
                self.rest = Some(rest);
                if crowd.is_some_and(|crowd| crowd.overlapping(self.crowd_slot.number, feet, DEEP_OVERLAP).is_some()) {
                    self.place = Some(Place::after_shove(feet));
                }
            }
            return (feet, event);
        }
        self.place = None;
        self.rest = None;
        if self.door_at_hand.is_some() {
            self.queueing.is_waiting = true;
            self.stuck_detector.rest(dt);
            return (feet, None);
        }
        let is_in_traffic = match steering {
            Steering::Waiting(_) => {
                self.stuck_detector.rest(dt);
                if self.route.has_strayed && self.route.age > QUEUE_REPLAN_INTERVAL {
                    self.crowd_slot.request_path();
                }
                return (feet, None);
            }
            Steering::Around { is_in_traffic, .. } => is_in_traffic,
            Steering::Free | Steering::AtRest => false,
        };
        let moved = if self.mover == Mover::Game { ground(self.velocity) * dt } else { ground(feet - here) };
        let mut progress = if stride > 0.0 { moved.dot(ground(heading)) / stride } else { 1.0 };
        let mut intended_speed = self.speed;
        if door.is_some_and(|(_, door)| door.distance <= ROUNDING) {
            // It has braked for a door that it cannot open.
            progress = 0.0;
            intended_speed = self.top_speed();
        }
        match self.stuck_detector.update(left, progress, intended_speed, is_in_traffic, dt) {
            StuckAction::Continue => {}
            StuckAction::Replan => self.crowd_slot.request_path(),
            StuckAction::GiveUp => return (feet, Some(self.finish(false))),
        }
        (feet, None)
    }

    /// Whether an agent that is off its path should check now which corners it can see.
    #[inline]
    fn is_time_to_look(&self, here: Vec3, dt: f32) -> bool {
        let far = FAR_CORNER * self.settings.radius;
        let is_in_the_open = self.right_of_way.is_in_crowd
            && !self.queueing.is_near_walls()
            && self.route.next_corner().is_some_and(|corner| corner.position.distance_squared(here) > far * far);
        let interval = if is_in_the_open { OPEN_LOOK_INTERVAL } else { LOOK_INTERVAL };
        self.mover == Mover::Game || self.route.age % interval < dt
    }

    /// Sets the desired velocity, and returns the new position of the feet.
    #[inline]
    fn walk(&mut self, footing: Footing, steering: &Steering, heading: Vec3, stride: f32, dt: f32) -> Vec3 {
        let here = footing.position();
        let off_path = match *steering {
            Steering::Free => None,
            Steering::Around { velocity, .. } => Some(self.limit_on_slope(footing, velocity, self.top_speed())),
            Steering::Waiting(velocity) => {
                Some(self.limit_on_slope(footing, velocity, self.settings.speed.max(self.top_speed())))
            }
            Steering::AtRest => Some(Vec2::ZERO),
        };
        self.desired = from_ground(off_path.unwrap_or(self.preferred_velocity));
        if off_path == Some(Vec2::ZERO) {
            return here;
        }
        self.route.has_strayed |= off_path.is_some();
        match (self.mover, off_path, footing) {
            (Mover::Game, ..) => here,
            (_, Some(velocity), _) => self.slide_by(footing, velocity * dt),
            (_, None, Footing::Open(_)) => here + heading * stride,
            (_, None, Footing::Mesh(mesh, feet)) => self.feet.insert(self.route.advance(mesh, feet, stride)).position,
        }
    }
}
