//! What an order asks for, beyond reaching one point.

use std::f32::consts::PI;

use glam::Vec3;
use prowl_base::math::{Pose, Random, yaw_of};
use serde::{Deserialize, Serialize};

use super::{NavAgent, NavEvent, NavStatus};
use crate::{Location, Query};

/// Metres that a goal must move before planning again is worth it.
const GOAL_MOVED: f32 = 0.05;
/// Metres that one who is followed must move before the follower sets off again, so that it does not shuffle.
const TARGET_LEFT: f32 = 0.3;
/// How many directions to each side are tried for a place to flee to.
const WAYS_OUT: i32 = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) enum Intent {
    #[default]
    Reach,
    Follow,
    Wander {
        centre: Vec3,
        radius: f32,
        pause: f32,
        /// Seconds left of the present pause.
        rest: f32,
        random: Random,
    },
    Flee {
        threat: Vec3,
        distance: f32,
    },
}

impl NavAgent {
    /// The point that a path goes stale by.
    pub(super) fn subject(&self) -> Vec3 {
        if let Intent::Flee { threat, .. } = self.intent { threat } else { self.goal }
    }

    pub(super) fn has_subject_moved(&self) -> bool {
        self.subject().distance_squared(self.route.planned_for) > GOAL_MOVED * GOAL_MOVED
    }

    /// Sets off again if the order says so.
    pub(super) fn resume(&mut self, here: Vec3, dt: f32) {
        let is_time = match &mut self.intent {
            Intent::Follow => {
                self.goal.distance(self.route.planned_for) > TARGET_LEFT && self.goal.distance(here) > self.within
            }
            Intent::Wander { rest, .. } => {
                *rest -= dt;
                *rest <= 0.0
            }
            Intent::Reach | Intent::Flee { .. } => false,
        };
        if is_time {
            self.set_off();
        }
    }

    pub(super) fn has_escaped(&self, here: Vec3) -> bool {
        matches!(self.intent, Intent::Flee { threat, distance } if here.distance(threat) >= distance)
    }

    /// Ends a walk, one way or the other.
    pub(super) fn finish(&mut self, has_arrived: bool) -> NavEvent {
        self.halt(if has_arrived { NavStatus::Arrived } else { NavStatus::Failed });
        self.route.planned_for = self.subject();
        if let Intent::Wander { pause, rest, random, .. } = &mut self.intent {
            *rest = (*pause * random.between(0.5, 1.5)).max(if has_arrived { 0.0 } else { 1.0 });
        }
        if has_arrived { NavEvent::DestinationReached } else { NavEvent::PathFailed }
    }

    /// Picks the goal, for the orders that name none. False if there is nowhere to go.
    pub(super) fn choose_goal(&mut self, here: Vec3, on_mesh: Option<(&Query, &Location)>) -> bool {
        let chosen = match (&mut self.intent, on_mesh) {
            (Intent::Wander { .. }, _) if self.status == NavStatus::Moving => Some(self.goal),
            (Intent::Wander { centre, radius, random, .. }, None) => Some(*centre + random.in_disc(*radius)),
            (Intent::Wander { centre, radius, random, .. }, Some((query, _))) => {
                query.random_point_near(*centre, *radius, random).ok().flatten().map(|point| point.position)
            }
            (&mut Intent::Flee { threat, distance }, _) => refuge(here, threat, distance, on_mesh),
            (Intent::Reach | Intent::Follow, _) => Some(self.goal),
        };
        chosen.map(|goal| self.goal = goal).is_some()
    }
}

/// Of the reachable points on a ring round the threat, the nearest. Failing that, the one furthest from the threat.
fn refuge(here: Vec3, threat: Vec3, distance: f32, on_mesh: Option<(&Query, &Location)>) -> Option<Vec3> {
    let away = yaw_of(here - threat, 0.0);
    let candidates = (1 - WAYS_OUT..=WAYS_OUT).map(|way| {
        let outward = Pose { position: threat, yaw: away + PI * way as f32 / WAYS_OUT as f32 }.forward();
        // A little beyond the ring, so that it gets there at speed.
        let point = (threat + outward * (distance + 1.0)).with_y(here.y);
        on_mesh
            .map_or(point, |(query, feet)| query.reachable_end(feet, point).unwrap_or_else(|closest| closest).position)
    });
    let worth = |point: &Vec3| point.distance(threat).min(distance + 0.5) - 0.05 * point.distance(here);
    let best = candidates.max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
    (best.distance(threat) > here.distance(threat) + TARGET_LEFT).then_some(best)
}
