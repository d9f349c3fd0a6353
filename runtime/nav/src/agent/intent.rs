//! The kinds of order: go to, follow, wander and flee.

use std::f32::consts::PI;

use glam::Vec3;
use prowl_base::math::{Pose, Random, yaw_of};
use serde::{Deserialize, Serialize};

use super::{NavAgent, NavEvent, NavStatus};
use crate::{Location, Query};

/// A goal must move this many meters before the agent replans.
const REPLAN_DISTANCE: f32 = 0.05;
/// A followed target must move this many meters before the follower starts again, so that the follower does not
/// jitter.
const RESTART_DISTANCE: f32 = 0.3;
/// How many directions to each side are tried for a place to flee to.
const FLEE_DIRECTIONS: i32 = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) enum Intent {
    #[default]
    Reach,
    Follow,
    Wander {
        #[serde(rename = "centre")]
        center: Vec3,
        radius: f32,
        pause: f32,
        /// The seconds left in the current pause.
        rest: f32,
        random: Random,
    },
    Flee {
        threat: Vec3,
        distance: f32,
    },
}

impl NavAgent {
    /// The point whose movement makes the path out of date: the threat when fleeing, or else the goal.
    pub(super) fn tracked_point(&self) -> Vec3 {
        if let Intent::Flee { threat, .. } = self.intent { threat } else { self.goal }
    }

    pub(super) fn has_tracked_point_moved(&self) -> bool {
        self.tracked_point().distance_squared(self.route.planned_for) > REPLAN_DISTANCE * REPLAN_DISTANCE
    }

    /// Starts moving again if a follow or wander order calls for it.
    pub(super) fn resume(&mut self, here: Vec3, dt: f32) {
        let is_time = match &mut self.intent {
            Intent::Follow => {
                self.goal.distance(self.route.planned_for) > RESTART_DISTANCE && self.goal.distance(here) > self.within
            }
            Intent::Wander { rest, .. } => {
                *rest -= dt;
                *rest <= 0.0
            }
            Intent::Reach | Intent::Flee { .. } => false,
        };
        if is_time {
            self.start_moving();
        }
    }

    pub(super) fn has_escaped(&self, here: Vec3) -> bool {
        matches!(self.intent, Intent::Flee { threat, distance } if here.distance(threat) >= distance)
    }

    /// Ends the current movement as arrived or failed, and returns the event.
    pub(super) fn finish(&mut self, has_arrived: bool) -> NavEvent {
        self.halt(if has_arrived { NavStatus::Arrived } else { NavStatus::Failed });
        self.route.planned_for = self.tracked_point();
        if let Intent::Wander { pause, rest, random, .. } = &mut self.intent {
            *rest = (*pause * random.between(0.5, 1.5)).max(if has_arrived { 0.0 } else { 1.0 });
        }
        if has_arrived { NavEvent::DestinationReached } else { NavEvent::PathFailed }
    }

    /// Picks a goal for wander and flee orders. Returns false if there is nowhere to go.
    pub(super) fn choose_goal(&mut self, here: Vec3, on_mesh: Option<(&Query, &Location)>) -> bool {
        let chosen = match (&mut self.intent, on_mesh) {
            (Intent::Wander { .. }, _) if self.status == NavStatus::Moving => Some(self.goal),
            (Intent::Wander { center, radius, random, .. }, None) => Some(*center + random.in_disc(*radius)),
            (Intent::Wander { center, radius, random, .. }, Some((query, _))) => {
                query.random_point_near(*center, *radius, random).ok().flatten().map(|point| point.position)
            }
            (&mut Intent::Flee { threat, distance }, _) => flee_goal(here, threat, distance, on_mesh),
            (Intent::Reach | Intent::Follow, _) => Some(self.goal),
        };
        let Some(goal) = chosen else { return false };
        self.goal = goal;
        true
    }
}

/// The nearest reachable point on a ring around the threat. If there is none, the reachable point farthest from the
/// threat.
fn flee_goal(here: Vec3, threat: Vec3, distance: f32, on_mesh: Option<(&Query, &Location)>) -> Option<Vec3> {
    let away = yaw_of(here - threat, 0.0);
    let candidates = (1 - FLEE_DIRECTIONS..=FLEE_DIRECTIONS).map(|way| {
        let outward = Pose { position: threat, yaw: away + PI * way as f32 / FLEE_DIRECTIONS as f32 }.forward();
        // Slightly outside the ring, so that the agent crosses the ring at full speed.
        let point = (threat + outward * (distance + 1.0)).with_y(here.y);
        on_mesh
            .map_or(point, |(query, feet)| query.reachable_end(feet, point).unwrap_or_else(|closest| closest).position)
    });
    let score = |point: &Vec3| point.distance(threat).min(distance + 0.5) - 0.05 * point.distance(here);
    let best = candidates.max_by(|a, b| score(a).total_cmp(&score(b)))?;
    (best.distance(threat) > here.distance(threat) + RESTART_DISTANCE).then_some(best)
}
