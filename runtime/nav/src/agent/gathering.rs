//! Walking around the group that rests at an agent's goal, to where the group is thinnest. Otherwise a crowd from one
//! side would all rest on that side, and shut a door there.
//!
//! The group's outline is measured along rays from the goal.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::NavAgent;
use super::footing::Footing;
use super::shared_goal::COUNT_INTERVAL;
use crate::Crowd;
use crate::avoid::{Avoidance, Neighbor};

/// The turn from one ray to the next, in radians and as a cosine and a sine, and the number of rays to each side.
const TURN_ANGLE: f32 = 0.2618;
const TURN: Vec2 = Vec2::new(0.965_926, 0.258_819);
const RAYS: usize = 12;
/// A meter of walking is worth this many meters of distance from the goal.
const PRICE_OF_WALKING: f32 = 0.25;
/// Within this many radii of the door that the agent came through, each meter nearer to it is worth this many. A ring
/// of agents around the door would shut the rest out.
const NEAR_DOOR: f32 = 8.0;
const PRICE_OF_CROWDING_DOOR: f32 = 2.5;
/// Another place must be this many radii better. That is a fifth on the side that the agent has taken, and double on the
/// other.
const LEAST_GAIN: f32 = 0.5;
/// An agent looks at the group from this many radii away from the goal. That is enough for a few thousand agents.
const FARTHEST_LOOK: f32 = 80.0;
/// The seconds after which an agent takes whatever place it has got to. Those in which it is held up count triple.
const LONGEST_CIRCLING: f32 = 5.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Approach {
    /// The agent has not looked, or a wall hides the goal.
    #[default]
    Unknown,
    /// The best place is straight ahead, this many meters from the goal.
    Straight { edge: f32 },
    /// `side` is 1 or -1.
    Around { side: f32, aim: Vec2 },
    /// Walls and doorways leave no place.
    NoRoom,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Gathering {
    pub approach: Approach,
    circled_for: f32,
}

impl NavAgent {
    /// Decides how to approach the group, if one is near.
    #[inline]
    pub(super) fn look_at_group(&mut self, footing: Footing, crowd: &Crowd, avoidance: &Avoidance, dt: f32) {
        let own = avoidance.own();
        let neighbors = avoidance.neighbors();
        let with_near_goal = || neighbors.picked(neighbors.with_goal_near(own.goal.unwrap_or(Vec3::NAN)));
        let is_near_group = self.rest.is_none()
            && self.queueing.left < FARTHEST_LOOK * own.radius
            && with_near_goal().any(|other| other.body.has_goal_of(own));
        let is_member = |other: Neighbor| other.body.is_at_rest() && other.body.has_goal_of(own);
        let Gathering { approach, circled_for } = self.right_of_way.gathering;
        let is_circling = matches!(approach, Approach::Around { .. });
        if is_circling {
            let is_held_up = own.velocity.length() < 0.25 * self.top_speed();
            self.right_of_way.gathering.circled_for += if is_held_up { 3.0 * dt } else { dt };
            self.queueing.leave_behind(own.at, own.radius);
        }
        let is_before_exit = self.queueing.to_exit().is_some_and(|to_exit| to_exit > 0.0);
        if !(is_near_group || is_circling) || is_before_exit || circled_for > LONGEST_CIRCLING {
            self.right_of_way.gathering.approach = Approach::Unknown;
        } else if self.right_of_way.seniority.is_multiple_of(COUNT_INTERVAL) {
            if !is_circling && self.note_wide_door(footing) {
                self.right_of_way.gathering.approach = Approach::Unknown;
            } else if is_circling || with_near_goal().any(is_member) {
                self.right_of_way.gathering.approach = self.choose_approach(footing, crowd).unwrap_or_default();
            }
        }
    }

    /// A door with two lanes needs no turn, but a group could shut it all the same. Returns true if the agent is in one.
    fn note_wide_door(&mut self, footing: Footing) -> bool {
        let (Footing::Mesh(mesh, feet), Some(end)) = (footing, self.route.path.points.last()) else { return false };
        if !(self.queueing.is_near_walls() && mesh.is_valid(end)) {
            return false;
        }
        let Some(door) = self.measure_corridor(mesh, &feet) else { return false };
        if self.measure_corridor(mesh, end).is_some() {
            return false;
        }
        self.queueing.last_exit = Some(door.middle);
        true
    }

    fn choose_approach(&self, footing: Footing, crowd: &Crowd) -> Option<Approach> {
        let own = &crowd.bodies[self.crowd_slot.number as usize];
        let forbidden = self.route.barriers();
        let end = self.end_of_way();
        if self.route.has_link_ahead() {
            return None;
        }
        let goal = footing.reach_on_story(end, forbidden)?;
        let center = ground(end);
        let (bearing, distance) = (own.at - center).normalize_and_length();
        let mut members: SmallVec<[Member; 32]> = SmallVec::new();
        crowd.bodies.for_each_within(center, distance + 4.0 * own.radius, |body| {
            if body.is_at_rest() && body.has_goal_of(own) && body.is_level_with(own) {
                members.push(Member { offset: body.at - center, radii: own.radius + body.radius });
            }
        });
        if members.is_empty() {
            return None;
        }
        // One that rests far from the others, because its order allowed that, is not part of the group.
        members.sort_by(|a, b| a.offset.length_squared().total_cmp(&b.offset.length_squared()));
        let mut reached = self.arrival_distance();
        let is_joined = |member: &&Member| {
            let before = std::mem::replace(&mut reached, member.offset.length().max(self.arrival_distance()));
            reached - before < 2.0 * member.radii
        };
        let joined = members.iter().take_while(is_joined).count();
        members.truncate(joined);
        // How far out on a ray the agent would stand, or `None` if the group reaches to the wall there.
        let edge_on = |ray: Vec2| {
            let edge = members.iter().map(|member| member.reach_on(ray)).fold(self.arrival_distance(), f32::max);
            if goal.room(ray, edge, forbidden) > edge - 0.1 * own.radius { Some(edge) } else { None }
        };
        let cost_on = |ray: Vec2, edge: f32| {
            let place = center + ray * edge;
            if self.is_just_after_door(place) {
                return f32::INFINITY;
            }
            let from_door = self.queueing.last_exit.map_or(f32::MAX, |exit| exit.distance(place));
            edge + PRICE_OF_CROWDING_DOOR * (NEAR_DOOR * own.radius - from_door).max(0.0)
        };

        let straight = edge_on(bearing);
        let mut least_cost = straight.map_or(f32::INFINITY, |edge| cost_on(bearing, edge));
        let mut best = match straight {
            Some(edge) if least_cost.is_finite() => Approach::Straight { edge },
            _ => Approach::NoRoom,
        };
        for side in [1.0, -1.0] {
            let gain = match self.right_of_way.gathering.approach {
                Approach::Around { side: before, .. } if before == side => 0.2 * LEAST_GAIN,
                Approach::Around { .. } => 2.0 * LEAST_GAIN,
                Approach::Unknown | Approach::Straight { .. } | Approach::NoRoom => LEAST_GAIN,
            };
            let turn = Vec2::new(TURN.x, side * TURN.y);
            let rays = std::iter::successors(Some(turn.rotate(bearing)), |ray| Some(turn.rotate(*ray))).take(RAYS);
            let outline: SmallVec<[(Vec2, f32); RAYS]> = rays.map_while(|ray| Some((ray, edge_on(ray)?))).collect();
            let mut walked = 0.0;
            for (index, &(ray, edge)) in outline.iter().enumerate() {
                walked += TURN_ANGLE * edge;
                let cost = cost_on(ray, edge) + PRICE_OF_WALKING * walked + gain * own.radius;
                if cost < least_cost {
                    least_cost = cost;
                    let next = &outline[..=index.min(1)];
                    let clear = next.iter().map(|&(_, edge)| edge).fold(straight.unwrap_or(0.0), f32::max);
                    best = Approach::Around { side, aim: center + next[next.len() - 1].0 * (clear + 0.4 * own.radius) };
                }
            }
        }
        Some(best)
    }
}

/// One of the group, as seen from the goal.
struct Member {
    offset: Vec2,
    radii: f32,
}

impl Member {
    /// How far out on a ray another agent would still touch it.
    fn reach_on(&self, ray: Vec2) -> f32 {
        let beside = self.offset.perp_dot(ray);
        let squared = self.radii * self.radii - beside * beside;
        if squared > 0.0 { self.offset.dot(ray) + squared.sqrt() } else { 0.0 }
    }
}
