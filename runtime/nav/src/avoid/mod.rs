//! Local avoidance between agents.
//!
//! An agent swerves sideways from each neighbor that it would meet soon, the more sharply the sooner. This is steering
//! by time to collision (Karamouzas, Skinner and Guy, 2014), except that agents do not brake for each other: in a
//! crowd, whoever stops becomes the core of a jam.
//!
//! The velocity is then made safe by a linear program with two kinds of hard constraint: walls, and that an agent
//! closes at most half the gap to a neighbor in one step. Agents that touch also try to separate, as in ORCA (van den
//! Berg, Guy, Lin and Manocha, 2011), which keeps a dense crowd from locking solid.
//!
//! Blocked agents keep to their right, which turns a jam into a roundabout. They also push on the agents in their way.
//! The pressure adds up along a queue, so a single agent that blocks many gives way.

mod bodies;
mod body;
mod nearest;
mod neighbors;
mod pressure;
mod solve;
mod swerve;

use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::Crowd;
use super::crowd::CrowdSlot;
pub(super) use bodies::Bodies;
pub use bodies::Presence;
pub(super) use body::{Body, Homing, Motion};
pub(super) use neighbors::Neighbor;
use neighbors::{Four, Neighbors, Vectors};
pub(super) use pressure::CrowdPressure;
use solve::{HalfPlane, Solver};

/// How many seconds ahead collisions are avoided.
const TIME_HORIZON: f32 = 1.0;
/// The minimum distance between two agents, as a fraction of the sum of their radii.
pub(super) const MIN_SEPARATION: f32 = 0.92;
/// Two that have closed up to that distance between walls may be unable to move in any direction. So one that is stuck
/// squeezes past those who wait.
const SQUEEZED_SEPARATION: f32 = 0.88;
/// Two agents count as touching within this multiple of the sum of their radii.
const TOUCH_DISTANCE: f32 = 1.25;
/// The time in which agents that overlap try to separate, in seconds.
const SEPARATION_TIME: f32 = 0.1;
/// The next search for neighbors first tries this multiple of the distance to the farthest one.
const RANGE_MARGIN: f32 = 1.12;

// These were fitted together with the constants of the swerve.

/// The seconds over which a swerve builds up and dies down.
const SWERVE_TIME: f32 = 0.15;
/// The weight of the preferred velocity beside the swerve.
const RESOLVE: f32 = 1.3;

/// One agent's choice of velocity for one step.
pub(super) struct Avoidance<'a> {
    own: &'a Body,
    neighbors: Neighbors<'a>,
    preferred_velocity: Vec2,
    dt: f32,
    walls: SmallVec<[HalfPlane; 4]>,
}

impl<'a> Avoidance<'a> {
    #[inline(always)]
    pub fn new(crowd: &'a Crowd, slot: &mut CrowdSlot, preferred_velocity: Vec2, dt: f32) -> Self {
        let own = &crowd.bodies[slot.number as usize];
        let range = TOUCH_DISTANCE * (own.radius + crowd.bodies.largest_radius)
            + preferred_velocity.length() * TIME_HORIZON.max(2.0 * dt);
        let neighbors = Neighbors::find(&crowd.bodies, own, range, slot.likely_range);
        slot.likely_range = neighbors.farthest_of_many().map_or(0.0, |distance| RANGE_MARGIN * distance);
        Self { own, neighbors, preferred_velocity, dt, walls: SmallVec::new() }
    }

    pub fn own(&self) -> &'a Body {
        self.own
    }

    /// Nearest first.
    pub fn neighbors(&self) -> &Neighbors<'a> {
        &self.neighbors
    }

    pub fn set_preferred_velocity(&mut self, velocity: Vec2) {
        self.preferred_velocity = velocity;
    }

    pub fn top_speed(&self) -> f32 {
        self.preferred_velocity.length()
    }

    pub fn add_wall(&mut self, inward: Vec2, distance: f32) {
        self.walls.push(HalfPlane { normal: inward, offset: -distance / self.dt });
    }

    /// This agent's share of the responsibility for avoiding `other`.
    #[inline]
    fn responsibility(&self, other: &Body) -> f32 {
        self.own.weight.zip(other.weight).map_or(0.5, |(own, theirs)| theirs / (theirs + own))
    }

    /// Returns the velocity to use, or `None` if the preferred velocity is safe. `distance_left` is the distance
    /// after which the agent stops anyway.
    #[inline]
    pub fn steer(
        &mut self,
        distance_left: f32,
        pressure: &mut CrowdPressure,
        add_walls: impl FnOnce(&mut Self),
    ) -> Option<Vec2> {
        let speed = self.top_speed();
        if speed == 0.0 || (self.neighbors.is_empty() && pressure.swerve == Vec2::ZERO) {
            return None;
        }
        let wanted = self.wanted_swerve(speed, distance_left);
        pressure.swerve = pressure.swerve.lerp(wanted, (self.dt / SWERVE_TIME).min(1.0));
        if wanted == Vec2::ZERO && pressure.swerve.length_squared() < 1e-3 * speed * speed {
            pressure.swerve = Vec2::ZERO;
        }
        let is_free = pressure.swerve == Vec2::ZERO
            && pressure.pushed == Vec2::ZERO
            && self.contact_half_planes().all(|half_plane| half_plane.allows(self.preferred_velocity));
        if is_free {
            return None;
        }

        let blockage = (self.own.push.length() / speed).min(1.0);
        let way = self.preferred_velocity + self.preferred_velocity.perp() * (pressure.right_bias * blockage);
        add_walls(self);
        let mut solver = self.solver_for((way * RESOLVE + pressure.swerve + pressure.pushed).clamp_length_max(speed));
        for other in
            self.neighbors.picked(self.neighbors.within(1.0) & self.neighbors.avoiding & !self.neighbors.behind)
        {
            solver.add(self.separation(&other));
        }
        Some(solver.best)
    }

    /// This agent's share of the smallest change in velocity that separates it from a neighbor that it overlaps.
    fn separation(&self, other: &Neighbor) -> HalfPlane {
        let share = if other.is_ahead { 1.0 } else { self.responsibility(other.body) };
        let closing_speed = (self.own.velocity - other.body.velocity).dot(other.direction);
        let change = closing_speed + (other.radii - other.distance) / self.dt.max(SEPARATION_TIME);
        HalfPlane { normal: -other.direction, offset: share * change - self.own.velocity.dot(other.direction) }
    }

    /// The velocity with which a standing agent steps aside.
    pub fn step_aside(&mut self, preferred_velocity: Vec2, add_walls: impl FnOnce(&mut Self)) -> Vec2 {
        self.preferred_velocity = preferred_velocity;
        add_walls(self);
        self.solver_for(preferred_velocity).best
    }

    fn contact_half_planes(&self) -> impl Iterator<Item = HalfPlane> + '_ {
        let speed = self.top_speed();
        let reach = Vec4::splat(2.01 * self.dt * speed);
        let within_reach =
            self.neighbors.pick(|four| (four.distance - MIN_SEPARATION * four.radii).cmple(reach).bitmask());
        self.neighbors.picked(within_reach).filter_map(move |other| {
            let is_squeezing = self.own.is_urgent && matches!(other.body.motion, Motion::MakingWay | Motion::Waiting);
            let separation = if is_squeezing { SQUEEZED_SEPARATION } else { MIN_SEPARATION };
            let may_close = (other.distance - separation * other.radii).max(0.0) / (2.0 * self.dt);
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
}
