//! When an agent is near enough to its goal.
//!
//! The distance is measured along the ground to the goal's place on the floor. If the goal has no place that the
//! agent can reach, it is measured in a straight line. Either way, there must be no wall between.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;

use super::footing::Footing;
use super::intent::Intent;
use super::step::ROUNDING;
use super::{Mover, NavAgent, NavEvent, NavStatus};
use crate::query::GoalPlace;
use crate::{DEFAULT_SNAP_RANGE, Location, NavMesh};

/// A game's character controller cannot stop on an exact point, so it arrives this many meters early.
pub(super) const GAME_TOLERANCE: f32 = 0.05;
/// The line to a goal that is off the floor is tested from this many meters before the agent could stop.
const BRAKING_DISTANCE: f32 = 1.0;
/// After a `go_to` has reached a moving goal, the agent walks on with it for this many seconds, or for three times
/// the time between the goal's moves. A brain that repeats the order does so within that time.
const WALK_ON_TIME: f32 = 0.3;
/// A follower that has fallen this many meters behind is moving again, and no longer arrived.
const FALLEN_BEHIND: f32 = 0.3;

impl NavAgent {
    /// How near to the end of its path the agent must come. The allowances do not add up: `within` includes the
    /// margin between the goal and the navmesh, and the tolerance of arriving.
    #[doc(hidden)]
    pub fn arrival_distance(&self) -> f32 {
        let tolerance = if self.mover == Mover::Game { GAME_TOLERANCE } else { ROUNDING };
        (self.within - self.route.goal_margin - tolerance - ROUNDING).max(self.settings.stopping_distance)
    }

    /// The horizontal distance to the end of the path.
    #[inline(always)]
    pub(super) fn distance_to_end(&self, footing: Footing) -> f32 {
        match footing {
            Footing::Open(here) => here.distance(self.goal),
            Footing::Mesh(_, feet) => self.route.remaining(feet.position),
        }
    }

    /// The distance until the agent should stop, in meters.
    #[inline(always)]
    pub(super) fn distance_left(&self, footing: Footing) -> f32 {
        let remaining = self.distance_to_end(footing);
        let stop_at = self.arrival_distance();
        let Footing::Mesh(mesh, feet) = footing else { return (remaining - stop_at).max(0.0) };
        if let Some(target) = self.route.unreached_goal {
            let to_end = if self.route.has_link_ahead() { remaining + 1.0 } else { remaining };
            let rise = target.y - feet.position.y;
            let to_range = ground(target - feet.position).length() - (stop_at * stop_at - rise * rise).max(0.0).sqrt();
            let is_in_reach = rise.abs() < stop_at && to_range < BRAKING_DISTANCE.min(to_end);
            return if is_in_reach && mesh.has_clear_line(&feet, target) { to_range.max(0.0) } else { to_end };
        }
        if self.route.has_link_ahead() {
            return remaining + 1.0;
        }
        let Some(end) = self.route.path.points.last() else { return 0.0 };
        // The limit keeps a path from an older navmesh, whose heights may differ, from never ending.
        let rise = (end.position.y - feet.position.y).abs().min(2.0 * remaining);
        let left = if rise == 0.0 { remaining } else { Vec2::new(remaining, rise).length() } - stop_at;
        // A corner that is still ahead is a wall between, unless it only leads around an expensive area.
        let to_last_corner = self.route.to_last_corner(remaining);
        if to_last_corner > left.max(0.0) && !self.route.sees_end_across_areas(mesh, &feet) {
            return to_last_corner;
        }
        left.max(0.0)
    }

    /// Whether the agent is near enough to where its goal is now, whatever its path was planned for.
    pub(super) fn is_near_goal(&self, footing: Footing) -> bool {
        let within = self.within.max(self.settings.stopping_distance + GAME_TOLERANCE);
        match footing {
            Footing::Open(here) => here.distance(self.goal) <= within,
            Footing::Mesh(mesh, feet) => mesh.is_near(&feet, self.goal, within),
        }
    }

    pub(super) fn reach_end(&mut self, footing: Footing, has_settled: bool) -> Option<NavEvent> {
        if matches!(self.intent, Intent::Flee { .. }) {
            self.crowd_slot.request_path();
            return None;
        }
        let has_moved = self.has_tracked_point_moved();
        let is_near = (has_moved || !self.route.ends_at_goal()) && self.is_near_goal(footing);
        // Do not arrive where the goal used to be, and do not give up while a better path may be coming.
        let is_unsure = has_moved || (!self.route.ends_at_goal() && self.crowd_slot.waited.is_some());
        if is_unsure && !is_near && !has_settled {
            self.crowd_slot.request_path();
            return None;
        }
        let was_reported = self.gait.keeping_pace_for.is_some();
        let event = if self.speed_of_goal_away(footing) > 0.0 && !has_settled {
            self.gait.keeping_pace_for.get_or_insert(0.0);
            NavEvent::DestinationReached
        } else {
            self.finish(is_near || self.route.ends_at_goal())
        };
        if was_reported { None } else { Some(event) }
    }

    /// Follows how the goal moves. Call it once in each update, before the agent moves.
    #[inline]
    pub(super) fn track_goal(&mut self, mesh: Option<&NavMesh>, here: Vec3, dt: f32) {
        self.gait.goal_motion.update(self.goal, dt);
        let has_just_moved = self.gait.goal_motion.age() == 0.0;
        let is_waiting_follower = matches!(self.intent, Intent::Follow) && self.destination().is_none();
        if !(has_just_moved || is_waiting_follower || self.gait.keeping_pace_for.is_some()) {
            return;
        }
        let footing = match (mesh, self.feet) {
            (Some(mesh), Some(feet)) if mesh.revision == self.revision => Footing::Mesh(mesh, feet),
            _ => Footing::Open(here),
        };
        if is_waiting_follower {
            if self.has_target_left() && !self.is_near_goal(footing) {
                self.start_moving();
            }
            return;
        }
        if let Footing::Mesh(mesh, feet) = footing
            && has_just_moved
            && matches!(self.intent, Intent::Reach | Intent::Follow)
        {
            self.route.move_end(mesh, &feet, self.goal, self.within);
        }
        if let Some(seconds) = self.gait.keeping_pace_for {
            self.gait.keeping_pace_for = Some(seconds + dt);
            if matches!(self.intent, Intent::Follow) {
                if self.distance_to_end(footing) > self.arrival_distance() + FALLEN_BEHIND {
                    self.gait.keeping_pace_for = None;
                }
            } else if seconds > WALK_ON_TIME.max(3.0 * self.gait.goal_motion.interval())
                || self.gait.goal_motion.confirmed_velocity() == Vec2::ZERO
            {
                self.halt(NavStatus::Arrived);
            }
        }
    }
}

impl NavMesh {
    fn is_near(&self, feet: &Location, goal: Vec3, within: f32) -> bool {
        if ground(goal - feet.position).length() > within + DEFAULT_SNAP_RANGE {
            return false;
        }
        let GoalPlace::Floor(place) = self.place_goal(goal, DEFAULT_SNAP_RANGE) else {
            return feet.position.distance(goal) <= within && self.has_clear_line(feet, goal);
        };
        // A goal in the margin along a wall can be reached only as far as its place.
        let margin = ground(place.position - goal).length();
        let is_in_range =
            feet.position.distance(goal.with_y(place.position.y)) <= within.max(margin + 2.0 * GAME_TOLERANCE);
        is_in_range && self.has_no_wall_between(feet, &place)
    }
}
