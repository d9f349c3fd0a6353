//! One update of an agent: planning a path, and moving along it.

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, from_ground, ground, turn_toward, yaw_of};

use super::arrival::GAME_TOLERANCE;
use super::footing::Footing;
use super::stuck_detector::StuckAction;
use super::{Mover, NavAgent, NavEvent, NavStatus};
use crate::avoid::{Avoidance, CrowdPressure};
use crate::{Crowd, NavMesh};

/// Distances below this many meters are treated as rounding errors.
pub(super) const ROUNDING: f32 = 1e-3;
/// The seconds between visibility checks for an agent that is off its path.
const LOOK_INTERVAL: f32 = 0.1;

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
        if self.crossing.is_some() || !(velocity * dt + pose.position).is_finite() {
            self.update(mesh, pose, dt);
            return;
        }
        let here = self.feet_of(pose);
        let footing =
            self.find_footing(mesh, here, self.position != Some(pose.position)).unwrap_or(Footing::Open(here));
        self.route.forbidden = mesh.map(|mesh| mesh.query(&self.settings.filter).forbidden).unwrap_or_default();
        let wanted = if self.is_trapped() { Vec2::ZERO } else { ground(velocity) };
        let velocity = from_ground(self.limit_on_slope(footing, wanted, wanted.length()));
        let feet = self.slide_by(footing, ground(velocity) * dt);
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
        let (feet, event) = match self.crossing {
            Some(crossing) => self.cross(crossing, here, was_moved, dt),
            None => self.update_on_floor(mesh, crowd, here, was_moved, dt),
        };
        if self.mover == Mover::Itself {
            let top_speed = self.settings.speed * self.pace.max(1.0);
            self.velocity = ((feet - here).with_y(0.0) / dt).clamp_length_max(top_speed);
            if feet != here {
                pose.position = feet + Vec3::Y * self.settings.effective_feet_offset();
            }
        }
        self.position = Some(pose.position);
        if self.status == NavStatus::Moving || self.crossing.is_some() {
            // Adding some of the preferred velocity keeps an agent from spinning when it jitters in a dense crowd.
            self.face(self.desired + 0.2 * from_ground(self.preferred_velocity), pose, dt);
        }
        event
    }

    fn face(&self, direction: Vec3, pose: &mut Pose, dt: f32) {
        if self.settings.face_movement {
            pose.yaw = turn_toward(pose.yaw, yaw_of(direction, pose.yaw), self.settings.turn_speed.to_radians() * dt);
        }
    }

    /// Updates an agent that is not on a link. Returns the new position of its feet, and any event.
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
        if self.has_tracked_point_moved() {
            self.stuck_detector.allow_for_moving_goal();
            if self.route.age >= self.settings.repath_interval {
                self.crowd_slot.request_path();
            }
        }
        let needs_turn = crowd.is_some_and(|crowd| crowd.path_budget > 0) && mesh.is_some();
        let plans_now = self.crowd_slot.waited.is_some() && (!needs_turn || self.crowd_slot.may_plan);
        if plans_now {
            let has_goal = self.plan(footing);
            if !has_goal {
                return (here, Some(self.finish(false)));
            }
        }
        if self.status == NavStatus::Pending || (mesh.is_some() && !self.has_path()) {
            self.preferred_velocity = Vec2::ZERO;
            self.desired = Vec3::ZERO;
            return (footing.position(), None);
        }
        self.follow_path(footing, crowd, dt)
    }

    /// Plans a path. Returns false if there is nowhere to go.
    fn plan(&mut self, footing: Footing) -> bool {
        let here = footing.position();
        let query = if let Footing::Mesh(mesh, feet) = footing {
            Some((mesh, mesh.query(&self.settings.filter), feet))
        } else {
            None
        };
        if !self.choose_goal(here, query.as_ref().map(|(_, query, feet)| (query, feet))) {
            return false;
        }
        if let Some((mesh, query, feet)) = &query {
            self.route.plan(mesh, query, *feet, self.goal);
        }
        self.route.planned_for = self.tracked_point();
        self.route.age = 0.0;
        self.status = NavStatus::Moving;
        self.crowd_slot.waited = None;
        self.keep_speed_toward(footing, ground(self.heading(footing)));
        self.stuck_detector.measure_from(self.distance_left(footing));
        true
    }

    fn heading(&self, footing: Footing) -> Vec3 {
        match footing {
            Footing::Open(here) => (self.goal - here).normalize_or_zero(),
            Footing::Mesh(_, feet) => {
                let ways = self.route.corners_ahead().map(|corner| (corner - feet.position).with_y(0.0));
                ways.into_iter()
                    .find(|way| way.length_squared() > ROUNDING * ROUNDING)
                    .unwrap_or_default()
                    .normalize_or_zero()
            }
        }
    }

    fn follow_path(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> (Vec3, Option<NavEvent>) {
        let here = footing.position();
        if let Footing::Mesh(mesh, feet) = footing {
            let is_time_to_look = self.route.age % LOOK_INTERVAL < dt || self.mover == Mover::Game;
            if self.route.has_strayed && is_time_to_look {
                let sees_a_corner = self.route.look_ahead(mesh, &feet, self.settings.radius);
                if !sees_a_corner {
                    self.crowd_slot.request_path();
                }
            }
            if let Some(entered) = self.enter_link(here) {
                return (here, Some(entered));
            }
        }

        let distance_left = self.distance_left(footing);
        let heading = self.heading(footing);
        let stride = self.choose_stride(footing, heading, distance_left, dt);
        self.preferred_velocity = ground(heading) * (stride / dt);

        let mut avoiding_velocity = None;
        let mut is_queueing = false;
        let mut has_settled = false;
        if let Some(crowd) = crowd
            && self.settings.avoidance
        {
            let mut avoidance = Avoidance::new(crowd, &self.crowd_slot, self.preferred_velocity, dt);
            avoidance.update_pressure(&mut self.pressure, self.settings.speed);
            avoiding_velocity = avoidance
                .steer(distance_left, self.pressure, |avoidance| self.add_nearby_walls(footing, avoidance, dt));
            has_settled = self.stuck_detector.is_blocked()
                && avoidance.is_goal_taken(self.goal, self.stuck_detector.has_retried());
            is_queueing = avoidance.is_queueing();
        }
        let avoiding_velocity =
            avoiding_velocity.map(|velocity| self.limit_on_slope(footing, velocity, self.top_speed()));
        let velocity = avoiding_velocity.unwrap_or(self.preferred_velocity);
        self.desired = from_ground(velocity);
        self.route.has_strayed |= avoiding_velocity.is_some();
        let feet = match (self.mover, avoiding_velocity, footing) {
            (Mover::Game, ..) => here,
            (_, Some(velocity), _) => self.slide_by(footing, velocity * dt),
            (_, None, Footing::Open(_)) => here + heading * stride,
            (_, None, Footing::Mesh(mesh, feet)) => self.feet.insert(self.route.advance(mesh, feet, stride)).position,
        };

        let after = if let (Footing::Mesh(mesh, _), Some(feet)) = (footing, self.feet) {
            Footing::Mesh(mesh, feet)
        } else {
            Footing::Open(feet)
        };
        let left = self.distance_left(after);
        let tolerance = if self.mover == Mover::Game { GAME_TOLERANCE } else { ROUNDING };
        if has_settled || left <= tolerance {
            return (feet, self.reach_end(after, has_settled));
        }
        let moved = if self.mover == Mover::Game { ground(self.velocity) * dt } else { ground(feet - here) };
        let progress = if stride > 0.0 { moved.dot(ground(heading)) / stride } else { 1.0 };
        match self.stuck_detector.update(left, progress, self.speed, is_queueing, dt) {
            StuckAction::Continue => {}
            StuckAction::Replan => self.crowd_slot.request_path(),
            StuckAction::GiveUp => return (feet, Some(self.finish(false))),
        }
        (feet, None)
    }

    /// An agent without an order moves only to let blocked agents pass. Returns the new position of its feet, if it
    /// moves.
    fn update_idle(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> Option<Vec3> {
        self.speed = 0.0;
        self.preferred_velocity = Vec2::ZERO;
        self.desired = Vec3::ZERO;
        let Some(crowd) =
            crowd.filter(|crowd| crowd.is_anyone_pushing && self.settings.avoidance && self.mover == Mover::Itself)
        else {
            self.pressure = CrowdPressure::default();
            return None;
        };
        let mut avoidance = Avoidance::new(crowd, &self.crowd_slot, Vec2::ZERO, dt);
        avoidance.update_pressure(&mut self.pressure, self.settings.speed);
        let preferred_velocity = (self.pressure.pushed / 2.0).clamp_length_max(self.settings.speed / 2.0);
        let is_pushed = preferred_velocity.length() > 0.1;
        if !is_pushed {
            return None;
        }
        let velocity =
            avoidance.step_aside(preferred_velocity, |avoidance| self.add_nearby_walls(footing, avoidance, dt));
        Some(self.slide_by(footing, velocity * dt))
    }

    fn add_nearby_walls(&self, footing: Footing, avoidance: &mut Avoidance, dt: f32) {
        if let Footing::Mesh(mesh, feet) = footing {
            let reach = f64::from(avoidance.top_speed() * dt);
            mesh.walls_facing(&feet, reach, self.route.forbidden, |normal, distance| {
                avoidance.add_wall(normal.as_vec2(), distance as f32)
            });
        }
    }
}
