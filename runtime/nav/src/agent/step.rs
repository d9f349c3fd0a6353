//! One update of an agent: finding its feet, planning, and moving.

use glam::{Vec2, Vec3};
use prowl_base::math::{Pose, from_ground, ground, turn_toward, yaw_of};

use super::headway::Advice;
use super::intent::Intent;
use super::{Mover, NavAgent, NavEvent, NavStatus};
use crate::avoid::{Avoidance, CrowdPressure};
use crate::{Crowd, DEFAULT_SNAP_RANGE, Location, NavMesh};

/// Metres that are put down to rounding.
const ROUNDING: f32 = 1e-3;
/// Metres within which an agent is put back on the mesh when that is taken from under it.
const RESCUE_RANGE: f32 = 10.0;
/// Seconds between the looks ahead of one that has strayed.
const LOOK_INTERVAL: f32 = 0.1;

/// What an agent stands on.
#[derive(Clone, Copy)]
enum Footing<'a> {
    Mesh(&'a NavMesh, Location),
    Open(Vec3),
}

impl Footing<'_> {
    fn position(&self) -> Vec3 {
        match *self {
            Self::Mesh(_, feet) => feet.position,
            Self::Open(position) => position,
        }
    }
}

impl NavAgent {
    /// Plans if it must, and walks for `dt` seconds, with no regard for others. With no mesh it walks straight at its goal.
    pub fn update(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        self.has_refused |= !(dt.is_finite() && pose.position.is_finite());
        self.step(mesh, None, pose, dt)
    }

    /// Drops any order and moves by hand for `dt` seconds, sliding along walls, as a player does.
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
        let feet = self.shift(footing, ground(velocity) * dt);
        pose.position = feet + Vec3::Y * self.settings.effective_feet_offset();
        (self.velocity, self.position) = (velocity.with_y(0.0), Some(pose.position));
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
        let (here, was_moved) = (self.feet_of(pose), self.position != Some(pose.position));
        if self.mover == Mover::Game {
            self.velocity = self.position.map_or(Vec3::ZERO, |last| (pose.position - last).with_y(0.0) / dt);
        }
        let (feet, event) = match self.crossing {
            Some(crossing) => self.cross(crossing, here, was_moved, dt),
            None => self.act(mesh, crowd, here, was_moved, dt),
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
            // Leaning on the wish keeps one that shuffles in a throng from spinning.
            self.face(self.desired + 0.2 * from_ground(self.wish), pose, dt);
        }
        event
    }

    fn face(&self, direction: Vec3, pose: &mut Pose, dt: f32) {
        if self.settings.face_movement {
            pose.yaw = turn_toward(pose.yaw, yaw_of(direction, pose.yaw), self.settings.turn_speed.to_radians() * dt);
        }
    }

    /// Returns where its feet should be.
    fn act(
        &mut self,
        mesh: Option<&NavMesh>,
        crowd: Option<&Crowd>,
        here: Vec3,
        was_moved: bool,
        dt: f32,
    ) -> (Vec3, Option<NavEvent>) {
        if self.destination().is_none() {
            self.resume(here, dt);
        }
        let Some(footing) = self.find_footing(mesh, here, was_moved) else {
            return (here, self.destination().map(|_| self.finish(false)));
        };
        if self.destination().is_none() {
            // One that was put somewhere off the mesh stays there, until it is given an order.
            let is_on_mesh = !was_moved && self.feet.is_some();
            let feet = self.stand(footing, crowd, dt).or(is_on_mesh.then_some(footing.position()));
            self.feet = self.feet.filter(|known| known.position.distance_squared(feet.unwrap_or(here)) < ROUNDING);
            return (feet.unwrap_or(here), None);
        }
        if self.has_escaped(here) {
            return (here, Some(self.finish(true)));
        }

        self.route.age += dt;
        if self.has_subject_moved() {
            self.headway.allow_for_moving_goal();
            if self.route.age >= self.settings.repath_interval {
                self.seat.ask_for_path();
            }
        }
        let needs_turn = crowd.is_some_and(|crowd| crowd.path_budget > 0) && mesh.is_some();
        if self.seat.waited.is_some() && (!needs_turn || self.seat.may_plan) && !self.plan(footing) {
            return (here, Some(self.finish(false)));
        }
        if self.status == NavStatus::Pending || (mesh.is_some() && !self.has_path()) {
            (self.wish, self.desired) = (Vec2::ZERO, Vec3::ZERO);
            return (footing.position(), None);
        }
        self.travel(footing, crowd, dt)
    }

    /// `None` if it is off the mesh. Notices when the mesh has changed, or the agent has been moved.
    fn find_footing<'a>(&mut self, mesh: Option<&'a NavMesh>, here: Vec3, was_moved: bool) -> Option<Footing<'a>> {
        let Some(mesh) = mesh else {
            self.route.clear();
            return Some(Footing::Open(here));
        };
        let is_new_mesh = std::mem::replace(&mut self.revision, mesh.revision) != mesh.revision;
        if self.destination().is_some() && (!self.has_path() || (is_new_mesh && !self.route.survives(mesh))) {
            self.seat.ask_for_path();
            // A link that has been switched off must not be taken while it waits.
            if self.route.has_link_ahead() {
                self.route.clear();
            }
        }
        self.route.has_strayed |= was_moved || is_new_mesh;

        let feet = match self.feet.filter(|feet| !is_new_mesh && mesh.holds(feet)) {
            Some(feet) if !was_moved && self.mover == Mover::Itself => Some(feet),
            Some(feet) if feet.position.distance(here) < 0.5 => {
                // Sliding keeps to the storey, and to this side of a thin wall.
                let slid = mesh.slide(&feet, here, self.route.forbidden);
                if ground(slid.position - here).length() < 0.1 {
                    Some(slid)
                } else {
                    mesh.closest(here, DEFAULT_SNAP_RANGE)
                }
            }
            _ => mesh.closest(here, if self.feet.is_some() && !was_moved { RESCUE_RANGE } else { DEFAULT_SNAP_RANGE }),
        };
        let is_idle_off_mesh = self.feet.is_none() && self.destination().is_none() && !was_moved;
        self.feet = feet.filter(|_| !is_idle_off_mesh);
        feet.map(|feet| Footing::Mesh(mesh, feet))
    }

    /// False if there is nowhere to go.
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
        (self.route.planned_for, self.route.age) = (self.subject(), 0.0);
        (self.status, self.seat.waited) = (NavStatus::Moving, None);
        // It keeps only as much of its speed as points the new way.
        let heading = ground(self.heading(footing));
        self.speed = self.speed.min(ground(self.velocity).dot(heading).max(0.0));
        self.headway.measure_from(self.to_go(footing));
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

    /// Metres until it should stop.
    fn to_go(&self, footing: Footing) -> f32 {
        let stop_at = self.within.max(self.settings.stopping_distance);
        match footing {
            Footing::Open(here) => (here.distance(self.goal) - stop_at).max(0.0),
            Footing::Mesh(_, feet) if self.route.has_link_ahead() => self.route.remaining(feet.position) + 1.0,
            Footing::Mesh(_, feet) if self.is_path_partial() => self.route.remaining(feet.position),
            Footing::Mesh(_, feet) => (self.route.remaining(feet.position) - stop_at).max(0.0),
        }
    }

    fn travel(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> (Vec3, Option<NavEvent>) {
        let here = footing.position();
        if let Footing::Mesh(mesh, feet) = footing {
            let is_time_to_look = self.route.age % LOOK_INTERVAL < dt || self.mover == Mover::Game;
            if self.route.has_strayed && is_time_to_look && !self.route.look_ahead(mesh, &feet, self.settings.radius) {
                self.seat.ask_for_path();
            }
            if let Some(entered) = self.enter_link(here) {
                return (here, Some(entered));
            }
        }

        let (to_go, heading, top_speed) = (self.to_go(footing), self.heading(footing), self.settings.speed * self.pace);
        let can_still_stop = (2.0 * self.settings.acceleration * to_go).sqrt();
        self.speed = (self.speed + self.settings.acceleration * dt).min(top_speed).min(can_still_stop);
        let stride = (self.speed * dt).min(to_go);
        self.wish = ground(heading) * (stride / dt);

        let outlook = crowd.filter(|_| self.settings.avoidance).map(|crowd| {
            let mut avoidance = Avoidance::new(crowd, &self.seat, self.wish, dt);
            avoidance.feel(&mut self.strain, self.settings.speed);
            let velocity = avoidance.steer(to_go, self.strain, |avoidance| self.mind_walls(footing, avoidance, dt));
            let has_settled =
                self.headway.is_held_up() && avoidance.is_goal_taken(self.goal, self.headway.has_retried());
            (velocity, avoidance.is_queueing(), has_settled)
        });
        let (detour, is_queueing, has_settled) = outlook.unwrap_or((None, false, false));
        let velocity = detour.unwrap_or(self.wish);
        self.desired = from_ground(velocity);
        self.route.has_strayed |= detour.is_some();
        let feet = match (self.mover, detour, footing) {
            (Mover::Game, ..) => here,
            (_, Some(velocity), _) => self.shift(footing, velocity * dt),
            (_, None, Footing::Open(_)) => here + heading * stride,
            (_, None, Footing::Mesh(mesh, feet)) => self.feet.insert(self.route.advance(mesh, feet, stride)).position,
        };

        let after = if let (Footing::Mesh(mesh, _), Some(feet)) = (footing, self.feet) {
            Footing::Mesh(mesh, feet)
        } else {
            Footing::Open(feet)
        };
        let left = self.to_go(after);
        // A game's controller cannot be asked to hit a point.
        if has_settled || left <= if self.mover == Mover::Game { 0.05 } else { ROUNDING } {
            return (feet, self.reach_end(feet, has_settled));
        }
        let moved = if self.mover == Mover::Game { ground(self.velocity) * dt } else { ground(feet - here) };
        let made = if stride > 0.0 { moved.dot(ground(heading)) / stride } else { 1.0 };
        match self.headway.note(left, made, self.speed, is_queueing, dt) {
            Advice::GoOn => {}
            Advice::PlanAgain => self.seat.ask_for_path(),
            Advice::GiveUp => return (feet, Some(self.finish(false))),
        }
        (feet, None)
    }

    fn reach_end(&mut self, feet: Vec3, has_settled: bool) -> Option<NavEvent> {
        // It never arrives where the goal used to be, nor gives up while a better path may be on its way.
        let is_unsure = (self.has_subject_moved() && feet.distance(self.goal) > self.within)
            || (self.is_path_partial() && self.seat.waited.is_some());
        if !has_settled && is_unsure || matches!(self.intent, Intent::Flee { .. }) {
            self.seat.ask_for_path();
            return None;
        }
        Some(self.finish(!self.is_path_partial() || feet.distance(self.goal) <= self.within))
    }

    /// With no order it only makes way for those who cannot get past. Returns where its feet should be, if it moves.
    fn stand(&mut self, footing: Footing, crowd: Option<&Crowd>, dt: f32) -> Option<Vec3> {
        (self.speed, self.wish, self.desired) = (0.0, Vec2::ZERO, Vec3::ZERO);
        let Some(crowd) =
            crowd.filter(|crowd| crowd.is_anyone_pressing && self.settings.avoidance && self.mover == Mover::Itself)
        else {
            self.strain = CrowdPressure::default();
            return None;
        };
        let mut avoidance = Avoidance::new(crowd, &self.seat, Vec2::ZERO, dt);
        avoidance.feel(&mut self.strain, self.settings.speed);
        let wish = Some((self.strain.pushed / 2.0).clamp_length_max(self.settings.speed / 2.0))
            .filter(|wish| wish.length() > 0.1)?;
        let velocity = avoidance.make_way(wish, |avoidance| self.mind_walls(footing, avoidance, dt));
        Some(self.shift(footing, velocity * dt))
    }

    fn mind_walls(&self, footing: Footing, avoidance: &mut Avoidance, dt: f32) {
        if let Footing::Mesh(mesh, feet) = footing {
            let reach = f64::from(avoidance.top_speed() * dt);
            mesh.walls_facing(&feet, reach, self.route.forbidden, |normal, distance| {
                avoidance.add_wall(normal.as_vec2(), distance as f32)
            });
        }
    }

    /// Moves the feet, sliding along walls.
    fn shift(&mut self, footing: Footing, by: Vec2) -> Vec3 {
        let goal = footing.position() + from_ground(by);
        match footing {
            Footing::Open(_) => goal,
            Footing::Mesh(mesh, feet) => self.feet.insert(mesh.slide(&feet, goal, self.route.forbidden)).position,
        }
    }
}
