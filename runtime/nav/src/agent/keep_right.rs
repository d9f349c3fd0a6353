//! Two-way traffic in a corridor or a wide opening. Agents keep right and do not overtake, so the other lane stays
//! free however long the queue in their own lane gets.

use glam::Vec2;
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::footing::Footing;
use super::queue_place::{QueueLimit, speed_in_file};
use super::{NavAgent, Wait, WaitReason};
use crate::avoid::{Avoidance, Motion};
use crate::query::NearWall;
use crate::traffic::{LANE_WIDTH, Width};
use crate::{Location, NavMesh};

/// Up to this width of the navmesh, in agent radii, a place is a corridor. In a wider one there is room to dodge.
const CORRIDOR_WIDTH: f32 = 5.5;
/// An agent keeps right for this many seconds after it last met oncoming or waiting agents.
const KEEP_RIGHT_TIME: f32 = 1.0;
/// An agent that has not got into its lane after this many seconds has found it full.
const LANE_CHANGE_TIME: f32 = 1.0;
/// A cross section is used for this many radii after the walls are lost.
const MEMORY: f32 = 2.5;
/// In the open, an agent looks for a corridor only once in this many frames.
const OPEN_MEASURE_INTERVAL: u32 = 6;
/// The tangent of the steepest angle at which an agent changes lanes.
const LANE_CHANGE_SLOPE: f32 = 1.0;

/// The line from wall to wall at one point of a corridor.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct CrossSection {
    pub middle: Vec2,
    across: Vec2,
    width: f32,
}

/// A corridor at an agent's position.
#[derive(Clone, Copy)]
pub(super) struct Corridor {
    /// The unit vector along it, in the agent's direction.
    pub along: Vec2,
    /// The meters that the agent must move to the right to be in its lane. Negative if it has some to spare.
    pub off_lane: f32,
    pub width: f32,
    /// The agent is in its lane, or is getting there. If the lane is full, it must make way like anyone else.
    pub has_lane: bool,
}

impl Corridor {
    /// A heading that leads into the lane, and does not leave it.
    pub fn heading(&self, heading: Vec2, radius: f32) -> Vec2 {
        let right = self.along.perp();
        let least_slope = (self.off_lane / radius).min(LANE_CHANGE_SLOPE);
        let slope = heading.dot(right) / heading.dot(self.along);
        if slope >= least_slope { heading } else { (self.along + right * least_slope).normalize() }
    }
}

impl NavAgent {
    /// The corridor that the agent must keep right in, if there is one.
    #[inline]
    pub(super) fn corridor(
        &mut self,
        footing: Footing,
        avoidance: &Avoidance,
        heading: Vec2,
        is_warned: bool,
        dt: f32,
    ) -> Option<Corridor> {
        let Footing::Mesh(mesh, feet) = footing else { return None };
        // The search for walls is too expensive to repeat for every agent of a crowd on an open field.
        if !self.queueing.is_near_walls() {
            self.right_of_way.keeps_right_for = 0.0;
            return None;
        }
        let meets_others = avoidance.neighbors().iter().any(|other| {
            (other.body.motion == Motion::Waiting && other.body.queue.is_some())
                || (other.body.heading.dot(heading) < -0.5 && other.direction.dot(heading) > -0.5)
        });
        let keeps_right_for = &mut self.right_of_way.keeps_right_for;
        *keeps_right_for = if meets_others || is_warned { KEEP_RIGHT_TIME } else { (*keeps_right_for - dt).max(0.0) };
        if *keeps_right_for == 0.0 {
            self.right_of_way.corridor = None;
            return None;
        }

        let radius = self.settings.radius;
        let here = ground(feet.position);
        // A door in the side, or the corridor's end, hides its walls for a few steps.
        let is_still_in = |known: &CrossSection| {
            let offset = here - known.middle;
            offset.length() < MEMORY * radius + known.width / 2.0
                && offset.dot(known.across).abs() < known.width / 2.0 + 0.1 * radius
        };
        // The search for walls is expensive. In a crowd, the survey of the path would have found a corridor ahead.
        let is_in_the_open = self.right_of_way.is_in_crowd
            && !is_warned
            && self.queueing.bottleneck().is_none()
            && self.right_of_way.corridor.is_none();
        if is_in_the_open && !self.right_of_way.seniority.is_multiple_of(OPEN_MEASURE_INTERVAL) {
            return None;
        }
        let remembered = self.right_of_way.corridor.filter(is_still_in);
        self.right_of_way.corridor = self.measure_corridor(mesh, &feet).or(remembered);
        let CrossSection { middle, across, width } = self.right_of_way.corridor?;
        let along = across.perp() * across.perp().dot(heading).signum();
        // An agent whose way turns off leaves its lane, when it is allowed to go.
        let is_turning_off = along.dot(heading) < if is_warned { 0.1 } else { 0.65 };
        let is_near_goal = self.queueing.left < width + 2.0 * radius;
        if is_turning_off || is_near_goal {
            return None;
        }
        let lane = (0.55 * LANE_WIDTH * radius).min(width / 2.0);
        let off_lane = lane - (here - middle).dot(along.perp());
        let off_lane_for = &mut self.right_of_way.off_lane_for;
        *off_lane_for = if off_lane > 0.5 * radius { *off_lane_for + dt } else { 0.0 };
        let has_lane = *off_lane_for < LANE_CHANGE_TIME && !(is_warned && self.queueing.is_near_mouth(radius));
        Some(Corridor { along, off_lane, width, has_lane })
    }

    pub(super) fn measure_corridor(&self, mesh: &NavMesh, feet: &Location) -> Option<CrossSection> {
        let radius = self.settings.radius;
        let mut walls: SmallVec<[NearWall; 16]> = SmallVec::new();
        mesh.walls_near(feet, CORRIDOR_WIDTH * radius, self.route.barriers(), |wall| walls.push(wall));
        let pairs = walls
            .iter()
            .enumerate()
            .flat_map(|(index, first)| walls[..index].iter().map(move |second| (first, second)));
        let (first, second) = pairs
            .filter(|(first, second)| first.away.dot(second.away) < -0.9)
            .min_by(|a, b| (a.0.distance + a.1.distance).total_cmp(&(b.0.distance + b.1.distance)))?;
        let width = first.nearest.distance(second.nearest);
        if !(0.9 * LANE_WIDTH * radius..CORRIDOR_WIDTH * radius).contains(&width) {
            return None;
        }
        Some(CrossSection {
            middle: first.nearest.midpoint(second.nearest),
            across: (first.away - second.away).normalize(),
            width,
        })
    }

    /// How the agent ahead in the same lane limits the agent.
    pub(super) fn lane_limit(&self, corridor: Corridor, avoidance: &Avoidance, dt: f32) -> Option<QueueLimit> {
        let mut limit: Option<QueueLimit> = None;
        for other in avoidance.neighbors().iter() {
            let is_in_traffic = matches!(other.body.motion, Motion::Walking | Motion::Waiting);
            let is_ahead = other.direction.dot(corridor.along) > 0.5 && !other.is_behind;
            if !(is_in_traffic && is_ahead && other.body.heading.dot(corridor.along) > 0.3) {
                continue;
            }
            // One that is still in the other lane must not walk up beside the queue, and push in at its head.
            let is_queueing = other.body.motion == Motion::Waiting && other.body.is_in_queue_of(avoidance.own());
            let speed = if is_queueing && corridor.off_lane > 0.5 * self.settings.radius {
                speed_in_file(&other, corridor.along)
            } else {
                self.speed_behind(&other, corridor.along, dt)
            };
            let Some(speed) = speed else { continue };
            if limit.as_ref().is_none_or(|limit| speed < limit.speed) {
                limit =
                    Some(QueueLimit { speed, retreat: Vec2::ZERO, cause: Wait::new(other.number, WaitReason::Queue) });
            }
        }
        limit
    }

    /// The heading that takes the agent into the right half of a place that is used both ways, and keeps it there.
    pub(super) fn keep_right(&self, footing: Footing, heading: Vec2) -> Vec2 {
        let Some(bottleneck) = self.queueing.bottleneck() else { return heading };
        let radius = self.settings.radius;
        let forbidden = self.route.barriers();
        let here = ground(footing.position());
        let offset = here - ground(bottleneck.entry);
        let half_lane = LANE_WIDTH * radius / 2.0;
        let to_entry = self.queueing.left - bottleneck.entry_left;
        if to_entry > -2.0 * radius && offset.dot(bottleneck.inward) < -0.5 * radius {
            let right = bottleneck.inward.perp();
            let half = bottleneck.mouth_width / 2.0;
            let beside = offset.dot(right).max(half_lane).min(half - 0.1 * radius);
            let aim = ground(bottleneck.entry) + right * beside;
            return if footing.reach(aim, forbidden).is_some() { (aim - here).normalize_or(heading) } else { heading };
        }
        if to_entry > 0.0 {
            return heading;
        }
        let right = heading.perp();
        let widest = Width::FewLanes.max_width() * radius;
        let room_on_left = footing.room(-right, widest, forbidden);
        let room_on_right = footing.room(right, widest, forbidden);
        if room_on_left + room_on_right > 1.2 * widest {
            return heading;
        }
        let too_far_left = ((room_on_right - room_on_left) / 2.0 + half_lane).min(room_on_right);
        (heading + right * (too_far_left / (2.0 * radius)).clamp(0.0, 0.7)).normalize_or(heading)
    }
}
