//! An agent's side of lanes: its rank, and asking others to keep its lane clear.

use std::cmp::Reverse;

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::NavAgent;
use super::footing::Footing;
use super::gathering::Gathering;
use super::keep_right::CrossSection;
use crate::avoid::{Avoidance, Motion};
use crate::traffic::{CursorMove, Lane, PathCursor, Rank};

// Lengths are in agent radii.

/// The length of a lane beyond a bottleneck, or where there is none.
const SHORTEST_LANE: f32 = 8.0;
const LONGEST_LANE: f32 = 20.0;
/// All who stand before a goal in a narrow place must come out, and should do so together.
const LONGEST_LANE_TO_GOAL: f32 = 50.0;

/// The seconds between updates of a lane.
const LANE_INTERVAL: f32 = 0.1;
/// A lane stays urgent for this many seconds after the last sign that it is needed.
pub(super) const URGENT_TIME: f32 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RightOfWay {
    pub seniority: u32,
    pub lane: Option<Box<Lane>>,
    lane_age: f32,
    pub urgent_for: f32,
    pub is_making_way: bool,
    /// The last search for an open place found none.
    pub has_no_open_place: bool,
    /// The seconds for which the agent has tried to get off a lane, and has not moved.
    pub hemmed_in_for: f32,
    /// The seconds until an idle agent may search for an open place again.
    pub next_search_in: f32,
    /// The agent has a waiting neighbor.
    pub is_near_queue: bool,
    /// It has several neighbors.
    pub is_in_crowd: bool,
    pub heading: Vec2,
    pub keeps_right_for: f32,
    pub off_lane_for: f32,
    pub(super) gathering: Gathering,
    pub(super) corridor: Option<CrossSection>,
}

impl RightOfWay {
    pub fn is_in_corridor(&self) -> bool {
        self.corridor.is_some()
    }
}

impl NavAgent {
    pub(super) fn rank(&self) -> Rank {
        Rank { seniority: self.right_of_way.seniority, number: Reverse(self.crowd_slot.number) }
    }

    /// Asks for a clear lane along the agent's path, if it needs one.
    #[inline]
    pub(super) fn update_lane(&mut self, footing: Footing, avoidance: &Avoidance, is_next_in: bool, dt: f32) {
        let heading = self.preferred_velocity.normalize_or_zero();
        let own = avoidance.own();
        let is_impeded = self.stuck_detector.is_impeded();
        let mut is_behind_standing = false;
        let mut is_behind_waiting = false;
        let mut is_given_way = false;
        if is_impeded || self.right_of_way.is_near_queue || self.right_of_way.lane.is_some() {
            for other in avoidance.neighbors().iter().filter(|other| other.direction.dot(heading) > 0.0) {
                match other.body.motion {
                    Motion::Standing => is_behind_standing |= other.distance < 2.0 * other.radii,
                    Motion::Waiting => is_behind_waiting |= !other.body.is_in_queue_of(own),
                    Motion::MakingWay => is_given_way = true,
                    Motion::Walking | Motion::OnLink => {}
                }
            }
        }
        // In the open, the crowd's own pressure nearly always clears a jam, and disturbs fewer agents.
        let is_confined = self.queueing.has_turn();
        let is_blocked = self.stuck_detector.is_desperate()
            || (is_confined && self.stuck_detector.is_impatient())
            || (self.queueing.is_inside() && self.stuck_detector.is_blocked());
        let right_of_way = &mut self.right_of_way;
        right_of_way.urgent_for = if is_blocked || (is_given_way && right_of_way.urgent_for > 0.0) {
            URGENT_TIME
        } else {
            (right_of_way.urgent_for - dt).max(0.0)
        };
        let is_urgent = right_of_way.urgent_for > 0.0;
        let is_needed = is_urgent
            || (is_confined && is_next_in)
            || is_behind_waiting
            || (is_behind_standing && is_impeded)
            || (is_given_way && right_of_way.lane.is_some());
        if !is_needed {
            right_of_way.lane = None;
            return;
        }
        right_of_way.lane_age += dt;
        if right_of_way.lane.is_none() || right_of_way.lane_age >= LANE_INTERVAL {
            let radius = self.settings.radius;
            let to_exit = self.queueing.to_exit().filter(|_| is_confined).unwrap_or(0.0).max(0.0);
            let longest = if self.queueing.ends_inside(radius) { LONGEST_LANE_TO_GOAL } else { LONGEST_LANE };
            let length = (to_exit + SHORTEST_LANE * radius).min(longest * radius);
            let lane = match footing {
                Footing::Mesh(..) => self.lane_along_path(footing, length),
                Footing::Open(here) => self.straight_lane(here, ground(self.goal), length),
            };
            self.set_lane(lane);
        }
        if let Some(lane) = &mut self.right_of_way.lane {
            lane.is_urgent = is_urgent;
            lane.has_turn = is_confined;
        }
    }

    pub(super) fn set_lane(&mut self, lane: Lane) {
        self.right_of_way.lane_age = 0.0;
        self.right_of_way.lane = if lane.points.len() > 1 { Some(Box::new(lane)) } else { None };
    }

    fn lane_step(&self) -> f32 {
        self.settings.radius.max(0.02)
    }

    /// The first `length` meters of the agent's path.
    fn lane_along_path(&self, footing: Footing, length: f32) -> Lane {
        let mut lane = Lane::new(vec![footing.position()], self.rank());
        let Footing::Mesh(mesh, feet) = footing else { return lane };
        let path = &self.route.path;
        let mut cursor = PathCursor::new(path, self.route.next, feet, length);
        while cursor.left > 0.0 && !lane.ends_in_the_way {
            let left = cursor.left;
            match cursor.advance(mesh, path, self.path_barriers(), self.lane_step()) {
                CursorMove::Walked => {}
                // The far end must be clear, however long the link is.
                CursorMove::Crossed(_) => {
                    cursor.left = left.max(SHORTEST_LANE / 2.0 * self.lane_step());
                    lane.takes_link = true;
                }
                CursorMove::Ended => lane.ends_in_the_way = true,
            }
            let is_apart =
                lane.points.last().is_some_and(|last| last.distance(cursor.at.position) > 0.2 * self.lane_step());
            if is_apart {
                lane.points.push(cursor.at.position);
            }
        }
        let stays_inside = self.queueing.has_turn() && self.queueing.ends_inside(self.settings.radius);
        lane.ends_in_the_way |= stays_inside;
        lane
    }

    pub(super) fn straight_lane(&self, here: Vec3, goal: Vec2, length: f32) -> Lane {
        let way = goal - ground(here);
        let shown = way.clamp_length_max(length);
        let steps = (shown.length() / self.lane_step()).ceil().max(1.0) as u32;
        let points = (0..=steps).map(|step| here + from_ground(shown * (step as f32 / steps as f32))).collect();
        Lane { ends_in_the_way: shown == way, ..Lane::new(points, self.rank()) }
    }
}
