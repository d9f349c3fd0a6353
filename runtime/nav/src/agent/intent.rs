//! The kinds of order: go to, follow, wander and flee.

use glam::{Vec2, Vec3};
use prowl_base::math::Random;
use serde::{Deserialize, Serialize};

use super::{NavAgent, NavEvent, NavStatus};
use crate::query::straight_away;
use crate::{Location, Query};

/// A goal must move this many meters before the agent replans.
const REPLAN_DISTANCE: f32 = 0.05;
/// A followed target must move this many meters before the follower starts again, so that the follower does not
/// jitter.
const RESTART_DISTANCE: f32 = 0.3;
/// A new goal within this many meters of a moving goal is taken for that goal's next position.
pub(super) const SAME_GOAL_DISTANCE: f32 = 2.0;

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

    /// Whether a follower's target has moved far enough for the follower to start again.
    pub(super) fn has_target_left(&self) -> bool {
        self.goal.distance(self.route.planned_for) > RESTART_DISTANCE
    }

    /// Whether a new order's goal only continues the movement of the present goal.
    pub(super) fn is_next_position_of_goal(&self, goal: Vec3) -> bool {
        self.status == NavStatus::Moving
            && matches!(self.intent, Intent::Reach | Intent::Follow)
            && self.gait.goal_motion.confirmed_velocity() != Vec2::ZERO
            && goal.distance(self.goal) < SAME_GOAL_DISTANCE
    }

    /// Starts moving again when a wanderer's pause is over.
    pub(super) fn resume(&mut self, dt: f32) {
        let Intent::Wander { rest, .. } = &mut self.intent else { return };
        *rest -= dt;
        if *rest <= 0.0 {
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
            (&mut Intent::Flee { threat, distance }, None) => Some(straight_away(here, threat, distance)),
            (&mut Intent::Flee { threat, distance }, Some((query, feet))) => {
                let on_tiles = if feet.is_coarse() { None } else { query.escape_goal(feet, threat, distance) };
                // The border of the loaded tiles does not corner an agent.
                on_tiles.or_else(|| query.coarse_escape(feet, threat, distance))
            }
            (Intent::Reach | Intent::Follow, _) => Some(self.goal),
        };
        let Some(goal) = chosen else { return false };
        self.goal = goal;
        true
    }
}
