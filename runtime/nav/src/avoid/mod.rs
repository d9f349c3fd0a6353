//! Local avoidance between agents.
//!
//! This is ORCA (van den Berg, Guy, Lin and Manocha, 2011) with two kinds of hard constraint: walls, and that an
//! agent closes at most half the gap to a neighbor in one step. If ORCA's half-planes cannot all be satisfied,
//! those of the farthest neighbors are dropped, and the hard constraints still keep agents apart.
//!
//! Agents keep to their right, which sorts crowds into lanes. Blocked agents push on the agents in their way. The
//! pressure adds up along a queue, so a single agent that blocks many gives way.

mod solve;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::crowd::CrowdSlot;
use super::{Crowd, DEFAULT_SNAP_RANGE};
use prowl_base::math::{from_ground, ground};
use solve::{HalfPlane, Solver};

/// How many of the nearest neighbors are avoided. At most six agents of the same size can touch an agent.
const NEIGHBORS: usize = 8;
/// ORCA's time horizon: how many seconds ahead collisions are avoided.
const TIME_HORIZON: f32 = 1.0;
/// The minimum distance between two agents, as a fraction of the sum of their radii.
const MIN_SEPARATION: f32 = 0.92;
/// Two agents count as touching within this multiple of the sum of their radii.
const TOUCH_DISTANCE: f32 = 1.25;

/// Moving agents try to keep this multiple of the sum of their radii between their centers.
const PERSONAL_SPACE: f32 = 1.1;
/// The time in which agents that are too close try to separate, in seconds.
const SEPARATION_TIME: f32 = 0.1;

/// The fraction of a push that an agent passes on.
const PUSH_TRANSFER: f32 = 0.5;
/// An agent passes on at most this fraction of the strongest push on it, so that pushes die out in a ring of
/// agents.
const MAX_PUSH_TRANSFER: f32 = 0.75;
/// How far a push moves an agent sideways, for each meter that it moves the agent away.
const SIDEWAYS_PUSH: f32 = 0.3;
/// Seconds over which pushes are averaged.
const PUSH_TIME: f32 = 0.15;

/// The right bias of an agent that is face to face with another.
const MAX_RIGHT_BIAS: f32 = 1.5;
/// The fraction of an agent's right bias that the agent behind it copies, so that a queue moves over before it is
/// blocked.
const RIGHT_BIAS_TRANSFER: f32 = 0.93;
/// A right bias above this turns an agent even when nothing is in its way yet.
const RIGHT_BIAS_THRESHOLD: f32 = 0.2;

/// The recent effect of a dense crowd on an agent. It spreads from agent to agent.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CrowdPressure {
    /// How other agents push this one, in meters per second.
    pub pushed: Vec2,
    /// The right bias: the tangent of the angle by which the agent turns right to pass oncoming agents.
    #[serde(rename = "lean")]
    pub right_bias: f32,
}

/// The state of an agent that its neighbors can read during a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub at: Vec2,
    pub floor: f32,
    pub height: f32,
    pub radius: f32,
    pub velocity: Vec2,
    pub preferred_velocity: Vec2,
    /// The avoidance weight, or `None` if the agent does not avoid others.
    pub weight: Option<f32>,
    /// How the agent pushes others because it is blocked or is being pushed, in meters per second.
    pub push: Vec2,
    pub right_bias: f32,
    pub is_impatient: bool,
    /// The agent's goal, if it has arrived.
    pub arrived_at: Option<Vec3>,
    /// How many frames the agent has waited for a path.
    pub waited: u32,
}

impl Body {
    pub const ABSENT: Self = Self {
        at: Vec2::ZERO,
        floor: 0.0,
        height: 0.0,
        radius: f32::NAN,
        velocity: Vec2::ZERO,
        preferred_velocity: Vec2::ZERO,
        weight: None,
        push: Vec2::ZERO,
        right_bias: 0.0,
        is_impatient: false,
        arrived_at: None,
        waited: 0,
    };

    pub fn is_present(&self) -> bool {
        !self.radius.is_nan()
    }
}

#[derive(Clone, Copy)]
struct Neighbor<'a> {
    body: &'a Body,
    /// The unit vector toward the neighbor.
    direction: Vec2,
    distance: f32,
    /// The distance at which the two touch.
    radii: f32,
}

/// One agent's choice of velocity for one step.
pub(super) struct Avoidance<'a> {
    own: &'a Body,
    /// Nearest first.
    neighbors: SmallVec<[Neighbor<'a>; NEIGHBORS]>,
    preferred_velocity: Vec2,
    dt: f32,
    walls: SmallVec<[HalfPlane; 4]>,
}

impl<'a> Avoidance<'a> {
    pub fn new(crowd: &'a Crowd, slot: &CrowdSlot, preferred_velocity: Vec2, dt: f32) -> Self {
        let own = &crowd.bodies[slot.number as usize];
        let range = TOUCH_DISTANCE * (own.radius + crowd.largest_radius)
            + preferred_velocity.length() * TIME_HORIZON.max(2.0 * dt);
        // Searching the full range is most expensive in a dense crowd, where a small range usually finds enough
        // neighbors.
        let is_dense = crowd.grid.count_at(own.at) > 2;
        let close = if is_dense { range.min(3.0 * (own.radius + crowd.largest_radius)) } else { range };
        let mut nearest = nearest_to(crowd, slot.number, close);
        if nearest[NEIGHBORS - 1] == u64::MAX && range > close {
            nearest = nearest_to(crowd, slot.number, range);
        }
        let neighbors = nearest.into_iter().take_while(|&key| key != u64::MAX).map(|key| {
            let body = &crowd.bodies[key as u32 as usize];
            let distance = own.at.distance(body.at);
            // Agents at the same position separate as if they stood on a tiny circle, so that each gets its own
            // direction.
            let point_on_circle = |number: u32| Vec2::from(libm::sincosf(number as f32));
            let parting = || (point_on_circle(key as u32) - point_on_circle(slot.number)).normalize_or(Vec2::X);
            let direction = if distance > 1e-6 { (body.at - own.at) / distance } else { parting() };
            Neighbor { body, direction, distance, radii: own.radius + body.radius }
        });
        Self { own, neighbors: neighbors.collect(), preferred_velocity, dt, walls: SmallVec::new() }
    }

    pub fn top_speed(&self) -> f32 {
        self.preferred_velocity.length()
    }

    pub fn add_wall(&mut self, inward: Vec2, distance: f32) {
        self.walls.push(HalfPlane { normal: inward, offset: -distance / self.dt });
    }

    fn touching(&self) -> impl Iterator<Item = &Neighbor<'a>> {
        self.neighbors.iter().filter(|other| other.distance < TOUCH_DISTANCE * other.radii)
    }

    /// Whether other moving agents are close by.
    pub fn is_queueing(&self) -> bool {
        self.neighbors.iter().any(|other| other.distance < 2.0 * other.radii && other.body.weight.is_some())
    }

    /// Whether the agent touches a neighbor that stands on its goal, or that has arrived at the same goal. A
    /// neighbor that arrived for another goal first gets time to step aside.
    pub fn is_goal_taken(&self, goal: Vec3, has_waited: bool) -> bool {
        self.touching().any(|other| {
            let is_goal =
                |at: Vec3| ground(at - goal).length() < other.radii && (at.y - goal.y).abs() < DEFAULT_SNAP_RANGE;
            let is_on_it = other.body.weight.is_none() && is_goal(from_ground(other.body.at).with_y(other.body.floor));
            other.body.arrived_at.map_or(is_on_it, |theirs| is_goal(theirs) || (is_on_it && has_waited))
        })
    }

    /// Updates the push and the right bias from the neighbors. `top_speed` limits the push.
    pub fn update_pressure(&self, CrowdPressure { pushed, right_bias }: &mut CrowdPressure, top_speed: f32) {
        let push_from = |other: &Neighbor| {
            let push = other.body.push;
            // Push sideways as well as away, so that the agent is not driven along in front of the pusher.
            let aside = push.perp().normalize_or_zero() * -push.perp_dot(other.direction).signum();
            (SIDEWAYS_PUSH * aside - other.direction)
                * (-push.dot(other.direction)).max(0.0)
                * 2.0
                * self.responsibility(other.body)
        };
        let strongest = self.touching().map(|other| other.body.push.length_squared()).fold(0.0, f32::max).sqrt();
        let total = self.touching().filter(|other| other.body.push != Vec2::ZERO).map(push_from).sum::<Vec2>();
        *pushed = pushed.lerp(
            (total * PUSH_TRANSFER).clamp_length_max((MAX_PUSH_TRANSFER * strongest).min(3.0 * top_speed)),
            (self.dt / PUSH_TIME).min(1.0),
        );
        if pushed.length_squared() < 1e-4 {
            *pushed = Vec2::ZERO;
        }

        let heading = self.preferred_velocity.normalize_or_zero();
        let mut oncoming = 0.0;
        let mut inherited = 0.0f32;
        for other in self.neighbors.iter().filter(|other| other.body.weight.is_some()) {
            let ahead = other.direction.dot(heading).max(0.0);
            if other.body.preferred_velocity.dot(heading) < 0.0 {
                let is_in_the_way = (other.direction.perp_dot(heading) * other.distance).abs() < other.radii;
                oncoming += f32::from(is_in_the_way) * 2.0 * self.responsibility(other.body) * ahead * other.radii
                    / other.distance.max(other.radii);
            } else if ahead > 0.3 {
                inherited = inherited.max(other.body.right_bias * RIGHT_BIAS_TRANSFER);
            }
        }
        *right_bias = (oncoming * MAX_RIGHT_BIAS).max(inherited).min(MAX_RIGHT_BIAS);
    }

    /// This agent's share of the responsibility for avoiding `other`.
    #[inline]
    fn responsibility(&self, other: &Body) -> f32 {
        self.own.weight.zip(other.weight).map_or(0.5, |(own, theirs)| theirs / (theirs + own))
    }

    /// Returns the velocity to use, or `None` if the preferred velocity is safe. `distance_left` is the distance
    /// after which the agent stops anyway.
    pub fn steer(
        &mut self,
        distance_left: f32,
        CrowdPressure { pushed, right_bias }: CrowdPressure,
        add_walls: impl FnOnce(&mut Self),
    ) -> Option<Vec2> {
        let speed = self.top_speed();
        if self.neighbors.is_empty() || speed == 0.0 {
            return None;
        }
        let horizon = (distance_left / speed).clamp(self.dt, TIME_HORIZON.max(self.dt));
        // An agent that cannot get around agents that have arrived walks up to them, so that they step aside.
        let avoided = self.neighbors.iter().filter(|other| !(self.own.is_impatient && other.body.arrived_at.is_some()));
        let half_planes: SmallVec<[HalfPlane; NEIGHBORS]> = avoided.map(|other| self.orca(other, horizon)).collect();
        if pushed == Vec2::ZERO
            && right_bias < RIGHT_BIAS_THRESHOLD
            && self
                .contact_half_planes()
                .chain(half_planes.iter().copied())
                .all(|half_plane| half_plane.allows(self.preferred_velocity))
        {
            return None;
        }

        let heading = self.preferred_velocity / speed;
        let right_bias = right_bias + 0.02;
        let way = self
            .deadlock_sidestep(distance_left)
            .unwrap_or_else(|| (heading + heading.perp() * right_bias).normalize());
        let preferred_velocity = (way * speed + pushed).clamp_length_max(speed);
        add_walls(self);
        let mut solver = self.solver_for(preferred_velocity);
        for half_plane in half_planes {
            solver.add(half_plane);
        }
        Some(solver.best)
    }

    /// Returns a sidestep direction if two agents are deadlocked.
    ///
    /// An agent that is one step from its goal circles the goal and never clears the way. If it faces one other
    /// agent that has a wall on its right, both would stand forever. So it steps off the other agent's line. In a
    /// dense crowd, pushes resolve this instead.
    fn deadlock_sidestep(&self, distance_left: f32) -> Option<Vec2> {
        let mut close = self.neighbors.iter().filter(|other| other.distance < 2.0 * other.radii);
        let other = close.next()?;
        if !(self.own.is_impatient && other.body.is_impatient) {
            return None;
        }
        let is_opposed =
            other.body.weight.is_some() && other.body.preferred_velocity.dot(self.preferred_velocity) < 0.0;
        let is_deadlocked =
            is_opposed && distance_left.max(other.distance) < TOUCH_DISTANCE * other.radii && close.next().is_none();
        if !is_deadlocked {
            return None;
        }
        let side = other.body.preferred_velocity.perp().try_normalize()?;
        Some(side * -side.dot(other.direction).signum())
    }

    /// The velocity with which a standing agent steps aside.
    pub fn step_aside(&mut self, preferred_velocity: Vec2, add_walls: impl FnOnce(&mut Self)) -> Vec2 {
        self.preferred_velocity = preferred_velocity;
        add_walls(self);
        self.solver_for(preferred_velocity).best
    }

    fn contact_half_planes(&self) -> impl Iterator<Item = HalfPlane> + '_ {
        let speed = self.top_speed();
        self.neighbors.iter().filter_map(move |other| {
            let may_close = (other.distance - MIN_SEPARATION * other.radii).max(0.0) / (2.0 * self.dt);
            (may_close < speed).then_some(HalfPlane { normal: -other.direction, offset: -may_close })
        })
    }

    /// A solver with the hard constraints added. Standing still satisfies them all, so only rounding can make one
    /// fail.
    fn solver_for(&self, preferred_velocity: Vec2) -> Solver {
        let mut solver = Solver::new(preferred_velocity, self.top_speed());
        for half_plane in self.walls.iter().copied().chain(self.contact_half_planes()) {
            if !solver.add(half_plane) {
                solver.best = Vec2::ZERO;
            }
        }
        solver
    }

    /// The ORCA half-plane: this agent's share of the smallest velocity change that avoids a collision for
    /// `horizon` seconds.
    #[inline]
    fn orca(&self, other: &Neighbor, horizon: f32) -> HalfPlane {
        let Neighbor { body, direction, distance, radii } = *other;
        let radii = radii * if body.weight.is_some() { PERSONAL_SPACE } else { 1.0 };
        let relative_velocity = self.own.velocity - body.velocity;
        let (normal, change) = if distance <= radii {
            (-direction, relative_velocity.dot(direction) + (radii - distance) / self.dt.max(SEPARATION_TIME))
        } else {
            // The velocity obstacle is a cone whose tip is cut off by a circle.
            let from_circle = relative_velocity - direction * (distance / horizon);
            let toward = from_circle.dot(direction);
            let length_squared = from_circle.length_squared();
            let sine = radii / distance;
            if toward < 0.0 && toward * toward > sine * sine * length_squared {
                let length = length_squared.sqrt();
                (from_circle / length, radii / horizon - length)
            } else {
                let side = if direction.perp_dot(from_circle) >= 0.0 { 1.0 } else { -1.0 };
                let normal = direction.perp() * (side * (1.0 - sine * sine).sqrt()) - direction * sine;
                (normal, -relative_velocity.dot(normal))
            }
        };
        let share = if body.weight.is_some() { self.responsibility(body) } else { 1.0 };
        HalfPlane { normal, offset: self.own.velocity.dot(normal) + share * change }
    }
}

/// The nearest neighbors on the same story, nearest first. Each entry has the gap's bits in its high half and the
/// agent's index in its low half. Unused entries are `u64::MAX`.
#[inline]
fn nearest_to(crowd: &Crowd, number: u32, range: f32) -> [u64; NEIGHBORS] {
    let (own, mut nearest) = (&crowd.bodies[number as usize], [u64::MAX; NEIGHBORS]);
    let mut rank = |candidates: &[u32]| {
        for &other in candidates {
            let body = &crowd.bodies[other as usize];
            let counts = (body.floor < own.floor + own.height) & (own.floor < body.floor + body.height);
            let gap = body.at.distance(own.at) + (crowd.largest_radius - body.radius);
            let mut key = if counts { u64::from(gap.to_bits()) << 32 | u64::from(other) } else { u64::MAX };
            for kept in &mut nearest {
                (*kept, key) = (key.min(*kept), key.max(*kept));
            }
        }
    };
    // Collecting candidates first, without branching on each one, lets the CPU load their bodies in parallel.
    let (mut candidates, mut count) = ([0; 32], 0);
    crowd.grid.visit_near(own.at, range, |near| {
        for &(at, other) in near {
            candidates[count] = other;
            count += usize::from((at.distance_squared(own.at) <= range * range) & (other != number));
            if count == candidates.len() {
                rank(&candidates[..std::mem::take(&mut count)]);
            }
        }
    });
    rank(&candidates[..count]);
    nearest
}
