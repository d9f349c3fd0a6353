//! Stepping off the lanes of other agents.

use std::cmp::{Ordering, Reverse};

use glam::{Vec2, Vec3};
use prowl_base::math::ground;

use super::excursion::Purpose;
use super::footing::Footing;
use super::queue_place::SIDESTEP_PACE;
use super::refuge::{Refuge, RefugeSearch};
use super::right_of_way::URGENT_TIME;
use super::{NavAgent, Wait, WaitReason};
use crate::Crowd;
use crate::avoid::{Homing, Motion};
use crate::traffic::{Lane, LanePoint};

/// A lane is clear when others are this multiple of the sum of the radii away from it.
pub(super) const CLEARANCE: f32 = 1.12;
/// An agent that has made way stands still while it is this many radii farther from the lane, or it would step back in.
const MARGIN: f32 = 1.0;

/// An agent counts as larger than another from this ratio of their radii on.
const LARGER: f32 = 1.1;

/// After this many seconds in which it could not get off a lane, an agent looks farther, and asks others to move.
const HEMMED_IN_AFTER: f32 = 0.3;
/// After this many, it backs away from those that touch it, until the asker is at this multiple of the sum of their radii.
const PINNED_AFTER: f32 = 0.7;
const PINNED_DISTANCE: f32 = 1.6;
/// An agent that cannot get off a lane for this many seconds is cornered, and the other must make way.
const CORNERED_AFTER: f32 = 2.0;
/// The seconds between searches for an open place. There may be none.
const SEARCH_INTERVAL: f32 = 0.5;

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

impl NavAgent {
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
        let is_same_way = point.runs_along(heading);
        let search = RefugeSearch { crowd, number: self.crowd_slot.number, footing, forbidden: self.route.barriers() };
        let needs_free_spot = self.right_of_way.hemmed_in_for > HEMMED_IN_AFTER;
        let refuge = search.find(point, station, needs_free_spot);
        if is_same_way && !point.lane.is_urgent && !matches!(refuge, Refuge::Beside(_)) {
            return None;
        }
        // Two that are both cornered must not change places on every frame. So the one that has lost claims again only
        // when the other has come to a place where it can step aside.
        let is_shut_in = self.queueing.is_inside() && matches!(refuge, Refuge::Here | Refuge::Nowhere(_));
        let has_lost = self.queueing.has_claimed_way_out_in_vain() && point.lane.ends_in_the_way && !is_same_way;
        if has_lost && is_shut_in && search.has_room_beside_asker(point) {
            self.claim_way_out(point);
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
        if let Stance::Idle { place } = stance {
            let is_before_link = matches!(refuge, Refuge::Nowhere(_)) && point.lane.takes_link;
            if is_in_dead_end || is_cornered || is_before_link {
                self.come_out(&search, point, place);
            }
            if self.is_on_excursion() {
                return Some(Vec2::ZERO);
            }
            // Only one of the two can have its place. If both insist, they would push each other to and fro forever.
            let insists = self.insists_on_place() || asker.homing != Homing::No;
            if is_in_dead_end && insists && self.right_of_way.has_no_open_place {
                self.waiting = None;
                return None;
            }
        } else if (is_in_dead_end || is_cornered) && !is_same_way && !self.queueing.has_claimed_way_out() {
            self.claim_way_out(point);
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

    fn claim_way_out(&mut self, point: LanePoint) {
        self.right_of_way.seniority = self.right_of_way.seniority.max(point.lane.seniority_to_overrule());
        self.right_of_way.urgent_for = URGENT_TIME;
        self.queueing.claim_way_out();
    }

    /// Sends an idle agent that cannot get off a lane to the nearest open place, past the asker if need be.
    fn come_out(&mut self, search: &RefugeSearch, point: LanePoint, place: Vec3) {
        let asker = search.asker(point);
        // An agent whose place is the asker's too gains nothing by coming out.
        let is_place_wanted = asker.goal.is_some_and(|goal| goal.distance(place) < self.settings.radius + asker.radius);
        let is_of_one_group = asker.has_goal_of(search.own());
        if is_place_wanted || is_of_one_group || self.right_of_way.next_search_in > 0.0 {
            return;
        }
        self.right_of_way.next_search_in = SEARCH_INTERVAL;
        let open_place = search.open_place(point);
        self.right_of_way.has_no_open_place = open_place.is_none();
        if let Some(goal) = open_place {
            self.right_of_way.hemmed_in_for = 0.0;
            self.start_excursion(goal, Purpose::Leave, point.lane.seniority_to_overrule());
        }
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
        crowd.lanes.for_each_near(own.at, CLEARANCE * (own.radius + crowd.bodies.largest_radius) + margin, |point| {
            let asker = &crowd.bodies[point.lane.agent as usize];
            let clearance = CLEARANCE * (own.radius + asker.radius);
            let offset = own.at - ground(point.position());
            let distance = offset.length();
            let is_behind_asker =
                asker.motion != Motion::OnLink && point.index < 3 && (own.at - asker.at).dot(point.direction()) < 0.0;
            // On a bend, only the nearest point shows which way the lane runs past the agent.
            let is_beside = distance <= clearance + margin && point.is_nearest_to(own.feet());
            if !is_beside || is_behind_asker || !self.must_respect(point, crowd, stance) {
                return;
            }
            let is_own_lane = point.lane.has_own_rank();
            let importance = (distance < 0.97 * clearance, point.lane.rank, is_own_lane, Reverse(distance.to_bits()));
            if best.is_none_or(|(known, _, _)| importance > known)
                && let Some(station) =
                    footing.reach_beside(point.position(), own.extra_room_of(asker), self.route.barriers())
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
        // A place may have one lane for the larger agent and two for the smaller, which then asks for no turn.
        if let Stance::Walking { heading } | Stance::InLane { heading, .. } = stance
            && point.lane.has_turn
            && asker.wall_distance.max(asker.radius) > LARGER * own.wall_distance.max(own.radius)
            && !point.runs_along(heading)
        {
            let has_claimed_way_out = self.right_of_way.urgent_for > 0.0 && self.rank() > point.lane.rank;
            return !has_claimed_way_out;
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
                point.lane.is_urgent || !(is_entering && point.runs_along(heading))
            }
            Stance::InLane { heading, width } => {
                let is_too_narrow = width + own.extra_room_of(asker) < own.radius + asker.radius;
                let is_deadlocked = point.lane.is_urgent && self.stuck_detector.is_desperate();
                let is_junior = point.lane.rank > self.rank() && !point.runs_along(heading);
                (is_too_narrow || is_deadlocked) && (is_junior || self.queueing.is_waiting)
            }
            Stance::Walking { heading } => {
                let is_impeded = self.stuck_detector.is_impeded() || self.queueing.is_inside();
                let must_start = point.lane.is_urgent && is_impeded;
                point.lane.rank > self.rank()
                    && !point.runs_along(heading)
                    && (must_start || self.right_of_way.is_making_way)
            }
        }
    }
}
