//! An agent's side of lanes: asking others to keep its lane clear, and stepping off theirs.

use std::cmp::{Ordering, Reverse};

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::excursion::Purpose;
use super::footing::Footing;
use super::keep_right::CrossSection;
use super::queue_place::SIDESTEP_PACE;
use super::refuge::{Refuge, RefugeSearch};
use super::{NavAgent, Wait, WaitReason};
use crate::Crowd;
use crate::avoid::{Avoidance, Homing, Motion};
use crate::traffic::{CursorMove, Lane, LanePoint, PathCursor, Rank};

// Lengths are in agent radii.

/// The length of a lane beyond a bottleneck, or where there is none.
const SHORTEST_LANE: f32 = 8.0;
const LONGEST_LANE: f32 = 20.0;
/// All who stand before a goal in a narrow place must come out, and should do so together.
const LONGEST_LANE_TO_GOAL: f32 = 50.0;
/// A lane is clear when others are this multiple of the sum of the radii away from it.
pub(super) const CLEARANCE: f32 = 1.12;
/// An agent that has made way stands still while it is this much farther from the lane, or it would step back in.
const MARGIN: f32 = 1.0;

/// The seconds between updates of a lane.
const LANE_INTERVAL: f32 = 0.1;
/// A lane stays urgent for this many seconds after the last sign that it is needed.
const URGENT_TIME: f32 = 0.5;
/// After this many seconds in which it could not get off a lane, an agent looks farther, and asks others to move.
const HEMMED_IN_AFTER: f32 = 0.3;
/// After this many, it backs away from those that touch it, until the asker is at this multiple of the sum of their radii.
const PINNED_AFTER: f32 = 0.7;
const PINNED_DISTANCE: f32 = 1.6;
/// An agent that cannot get off a lane for this many seconds is cornered, and the other must make way.
const CORNERED_AFTER: f32 = 2.0;
/// The seconds between searches for an open place. There may be none.
const SEARCH_INTERVAL: f32 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RightOfWay {
    pub seniority: u32,
    pub lane: Option<Box<Lane>>,
    lane_age: f32,
    urgent_for: f32,
    pub is_making_way: bool,
    /// The seconds for which the agent has tried to get off a lane, and has not moved.
    hemmed_in_for: f32,
    /// The seconds until an idle agent may search for an open place again.
    next_search_in: f32,
    /// The agent has a waiting neighbor.
    pub is_near_queue: bool,
    /// It has several neighbors.
    pub is_in_crowd: bool,
    pub heading: Vec2,
    pub keeps_right_for: f32,
    pub off_lane_for: f32,
    pub(super) corridor: Option<CrossSection>,
}

/// How firmly an agent keeps to what it is doing.
#[derive(Clone, Copy)]
pub(super) enum Stance {
    /// It has no order, and this is where it belongs.
    Idle {
        place: Vec3,
    },
    Waiting {
        heading: Vec2,
    },
    Walking {
        heading: Vec2,
    },
    /// It keeps to its own side of a corridor, which is all that can be asked of it.
    InLane {
        heading: Vec2,
        width: f32,
    },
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
        }
    }

    fn set_lane(&mut self, lane: Lane) {
        self.right_of_way.lane_age = 0.0;
        self.right_of_way.lane = if lane.points.len() > 1 { Some(Box::new(lane)) } else { None };
    }

    fn lane_step(&self) -> f32 {
        self.settings.radius.max(0.02)
    }

    /// The first `length` meters of the agent's path.
    fn lane_along_path(&self, footing: Footing, length: f32) -> Lane {
        let mut lane =
            Lane { points: vec![footing.position()], rank: self.rank(), is_urgent: false, ends_in_the_way: false };
        let Footing::Mesh(mesh, feet) = footing else { return lane };
        let path = &self.route.path;
        let mut cursor = PathCursor::new(path, self.route.next, feet, length);
        while cursor.left > 0.0 && !lane.ends_in_the_way {
            let left = cursor.left;
            match cursor.advance(mesh, path, self.route.forbidden, self.lane_step()) {
                CursorMove::Walked => {}
                // The far end must be clear, however long the link is.
                CursorMove::Crossed(_) => cursor.left = left.max(SHORTEST_LANE / 2.0 * self.lane_step()),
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

    fn straight_lane(&self, here: Vec3, goal: Vec2, length: f32) -> Lane {
        let way = goal - ground(here);
        let shown = way.clamp_length_max(length);
        let steps = (shown.length() / self.lane_step()).ceil().max(1.0) as u32;
        let points = (0..=steps).map(|step| here + from_ground(shown * (step as f32 / steps as f32))).collect();
        Lane { points, rank: self.rank(), is_urgent: false, ends_in_the_way: shown == way }
    }

    /// If the agent is on or beside a lane that it must keep clear, returns the velocity with which it does that.
    #[inline]
    pub(super) fn make_way(&mut self, footing: Footing, crowd: &Crowd, stance: Stance, dt: f32) -> Option<Vec2> {
        self.right_of_way.next_search_in = (self.right_of_way.next_search_in - dt).max(0.0);
        let velocity = if crowd.lanes.is_empty() { None } else { self.clear_lanes(footing, crowd, stance, dt) };
        self.right_of_way.is_making_way = velocity.is_some();
        if velocity.is_none() {
            self.right_of_way.hemmed_in_for = 0.0;
        }
        velocity
    }

    fn clear_lanes(&mut self, footing: Footing, crowd: &Crowd, stance: Stance, dt: f32) -> Option<Vec2> {
        let (point, station) = self.lane_to_clear(footing, crowd, stance)?;
        let own = &crowd.bodies[self.crowd_slot.number as usize];
        let heading = match stance {
            Stance::Idle { .. } => Vec2::ZERO,
            Stance::Waiting { heading } | Stance::Walking { heading } | Stance::InLane { heading, .. } => heading,
        };
        let is_same_way = heading.dot(point.direction()) > 0.3;
        let search = RefugeSearch { crowd, number: self.crowd_slot.number, footing, forbidden: self.route.forbidden };
        let needs_free_spot = self.right_of_way.hemmed_in_for > HEMMED_IN_AFTER;
        let refuge = search.find(point, station, needs_free_spot);
        if is_same_way && !point.lane.is_urgent && !matches!(refuge, Refuge::Beside(_)) {
            return None;
        }
        self.waiting = Some(Wait::new(point.lane.agent, WaitReason::MakingWay));
        self.right_of_way.lane = None;
        self.right_of_way.urgent_for = 0.0;
        let asker = &crowd.bodies[point.lane.agent as usize];
        let (aim, top_speed) = match refuge {
            // It seems to be out of the way, but the asker is still stuck against it.
            Refuge::Here if asker.is_urgent && own.overlaps(asker, CLEARANCE) => {
                (own.at + search.way_out_of_wedge(asker), SIDESTEP_PACE * self.settings.speed)
            }
            Refuge::Here => {
                self.right_of_way.hemmed_in_for = 0.0;
                return Some(Vec2::ZERO);
            }
            Refuge::Beside(aim) => (aim, SIDESTEP_PACE * self.settings.speed),
            Refuge::Along(aim) | Refuge::Nowhere(aim) => (aim, self.settings.speed),
        };
        // The asker itself may be what keeps the agent from its refuge.
        let is_pinned = self.right_of_way.hemmed_in_for > PINNED_AFTER && own.overlaps(asker, PINNED_DISTANCE);
        let way = if is_pinned { search.way_out_of_wedge(asker) } else { aim - own.at };
        let velocity = (way / dt.max(0.08))
            .clamp_length_max(top_speed.min(own.velocity.length() + 0.2 * top_speed + self.settings.acceleration * dt));
        let is_moving = own.velocity.dot(way.normalize_or_zero()) > 0.1 * self.settings.speed;
        let hemmed_in_for = &mut self.right_of_way.hemmed_in_for;
        *hemmed_in_for = if is_moving { (*hemmed_in_for - 0.3 * dt).max(0.0) } else { *hemmed_in_for + dt };
        let hemmed_in_for = *hemmed_in_for;

        let is_asker_blocked = asker.velocity.length() < 0.2 * self.settings.speed;
        let patience = if self.queueing.is_inside() { CORNERED_AFTER } else { 2.0 * CORNERED_AFTER };
        let is_in_dead_end = matches!(refuge, Refuge::Nowhere(_))
            && point.lane.ends_in_the_way
            && !needs_free_spot
            && point.lane.has_own_rank();
        let is_cornered = hemmed_in_for > patience && is_asker_blocked && !is_moving;
        let seniority = point.lane.rank.seniority.saturating_add(2);
        if let Stance::Idle { place } = stance {
            // An agent whose place is the asker's too gains nothing by coming out.
            let has_own_place = asker.goal.is_none_or(|goal| goal.distance(place) > own.radius + asker.radius);
            if has_own_place && (is_in_dead_end || is_cornered) && self.right_of_way.next_search_in == 0.0 {
                self.right_of_way.next_search_in = SEARCH_INTERVAL;
                if let Some(goal) = search.open_place(asker, point.lane.ends_in_the_way) {
                    self.right_of_way.hemmed_in_for = 0.0;
                    self.start_excursion(goal, Purpose::Leave, seniority);
                    return Some(Vec2::ZERO);
                }
            }
        // Two that are both cornered must not change places on every frame.
        } else if (is_in_dead_end || is_cornered) && !is_same_way && !self.queueing.has_claimed_way_out() {
            self.right_of_way.seniority = self.right_of_way.seniority.max(seniority);
            self.right_of_way.urgent_for = URGENT_TIME;
            self.queueing.claim_way_out();
            return None;
        }
        if hemmed_in_for > HEMMED_IN_AFTER && point.lane.is_urgent {
            // Those who are in this agent's way are in the asker's way too.
            let length = 3.0 * own.radius;
            let ahead = self.straight_lane(footing.position(), own.at + way.normalize_or_zero() * length, length);
            self.set_lane(Lane {
                rank: point.lane.rank,
                is_urgent: point.lane.is_urgent,
                ends_in_the_way: false,
                ..ahead
            });
        }
        Some(velocity)
    }

    /// The nearest point of the most important lane that concerns the agent, and the footing there.
    fn lane_to_clear<'a, 'b>(
        &self,
        footing: Footing<'b>,
        crowd: &'a Crowd,
        stance: Stance,
    ) -> Option<(LanePoint<'a>, Footing<'b>)> {
        let own = &crowd.bodies[self.crowd_slot.number as usize];
        let margin = if self.right_of_way.is_making_way || matches!(stance, Stance::Waiting { .. }) {
            MARGIN * own.radius
        } else {
            0.0
        };
        let mut best = None;
        crowd.lanes.for_each_near(own.at, CLEARANCE * (own.radius + crowd.largest_radius) + margin, |point| {
            let asker = &crowd.bodies[point.lane.agent as usize];
            let clearance = CLEARANCE * (own.radius + asker.radius);
            let offset = own.at - ground(point.position());
            let distance = offset.length();
            let is_behind_asker = point.index < 3 && (own.at - asker.at).dot(point.direction()) < 0.0;
            // On a bend, only the nearest point shows which way the lane runs past the agent.
            let is_beside = distance <= clearance + margin && point.is_nearest_to(own.feet());
            if !is_beside || is_behind_asker || !self.must_respect(point, crowd, stance) {
                return;
            }
            let is_own_lane = point.lane.has_own_rank();
            let importance = (distance < 0.97 * clearance, point.lane.rank, is_own_lane, Reverse(distance.to_bits()));
            if best.is_none_or(|(known, _, _)| importance > known)
                && let Some(station) = footing.reach_on_story(point.position(), self.route.forbidden)
            {
                best = Some((importance, point, station));
            }
        });
        best.map(|(_, point, station)| (point, station))
    }

    fn must_respect(&self, point: LanePoint, crowd: &Crowd, stance: Stance) -> bool {
        let number = self.crowd_slot.number;
        let own = &crowd.bodies[number as usize];
        let asker = &crowd.bodies[point.lane.agent as usize];
        if point.lane.agent == number || point.lane.rank.number.0 == number {
            return false;
        }
        // The queue has its own order.
        if asker.is_in_line_with(own) && asker.motion != Motion::MakingWay {
            return point.lane.is_urgent && asker.order_with(own) == Some(Ordering::Less);
        }
        match stance {
            // The first at a goal owns it, and those who come later rest around it.
            Stance::Idle { place } => {
                let is_on_goal = asker.goal.is_some_and(|goal| goal.distance(place) < own.radius);
                let rests_around_goal = asker.has_goal_of(own) && !asker.is_urgent;
                let may_ask = match asker.homing {
                    Homing::No => true,
                    Homing::Asking => asker.queue.is_some() || own.place.is_some(),
                    Homing::Quietly => own.place.is_some(),
                };
                may_ask && !is_on_goal && (asker.motion == Motion::MakingWay || !rests_around_goal)
            }
            // One that follows it through a door has no reason to get past.
            Stance::Waiting { heading } => {
                let is_entering = self.queueing.has_turn() && self.queueing.is_near_mouth(own.radius);
                point.lane.is_urgent || !(is_entering && heading.dot(point.direction()) > 0.3)
            }
            Stance::InLane { heading, width } => {
                let is_too_narrow = width < own.radius + asker.radius;
                let is_deadlocked = point.lane.is_urgent && self.stuck_detector.is_desperate();
                let is_junior = point.lane.rank > self.rank() && heading.dot(point.direction()) <= 0.3;
                (is_too_narrow || is_deadlocked) && (is_junior || self.queueing.is_waiting)
            }
            Stance::Walking { heading } => {
                let is_impeded = self.stuck_detector.is_impeded() || self.queueing.is_inside();
                let must_start = point.lane.is_urgent && is_impeded;
                point.lane.rank > self.rank()
                    && heading.dot(point.direction()) <= 0.3
                    && (must_start || self.right_of_way.is_making_way)
            }
        }
    }
}
