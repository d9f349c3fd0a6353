//! Reciprocal avoidance.
//!
//! This is ORCA (van den Berg, Guy, Lin and Manocha, 2011) under two kinds of limit that always hold: walls, and that
//! nobody closes more than half the gap to anyone in one step. So where ORCA's own limits cannot all be met, the furthest
//! are dropped and still nobody overlaps. Agents keep to their right, which sorts crowds into lanes. Those who
//! are held up press on whoever is in their way, and the pressure adds up along a queue, so a lone blocker gives ground.

mod solve;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::crowd::CrowdSlot;
use super::{Crowd, DEFAULT_SNAP_RANGE};
use prowl_base::math::{from_ground, ground};
use solve::{Limit, Solver};

/// How many of the nearest are avoided. No more than six of one size can touch a body.
const NEIGHBOURS: usize = 8;
/// Seconds ahead in which collisions are avoided.
const HORIZON: f32 = 1.0;
/// The share of their radii to which bodies may be squeezed together.
const SQUEEZE: f32 = 0.92;
/// The share of their radii within which bodies count as touching.
const TOUCH: f32 = 1.25;

/// The share of their radii that walkers try to keep between their centres.
const PERSONAL_SPACE: f32 = 1.1;
/// Seconds in which bodies that are too close mean to part.
const PARTING_TIME: f32 = 0.1;

/// The share of a push that is passed on.
const PASSED_ON: f32 = 0.5;
/// The most of the strongest push that is passed on, so that pushes die out in a ring of bodies.
const MOST_PASSED_ON: f32 = 0.75;
/// How far a push moves a body sideways, for each metre that it moves it away.
const ASIDE: f32 = 0.3;
/// Seconds over which pushes are averaged.
const PUSH_TIME: f32 = 0.15;

/// The lean of an agent that is face to face with another.
const MAX_LEAN: f32 = 1.5;
/// The share of its lean that an agent hands to the one behind it, so that a queue moves over before it is stopped.
const LEAN_PASSED_BACK: f32 = 0.93;
/// A lean above this turns an agent aside even when nothing is in its way yet.
const LEAN_THAT_COUNTS: f32 = 0.2;

/// What a throng has lately done to an agent. It spreads from one to the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CrowdPressure {
    /// How others press on it, in metres a second.
    pub pushed: Vec2,
    /// The tangent of the angle by which it bears right, for oncoming traffic.
    pub lean: f32,
}

/// What an agent sees of another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub at: Vec2,
    pub floor: f32,
    pub height: f32,
    pub radius: f32,
    pub velocity: Vec2,
    pub wish: Vec2,
    /// `None` if it will do none of the avoiding.
    pub weight: Option<f32>,
    /// How it presses on others, because it is held up or is pressed itself. In metres a second.
    pub press: Vec2,
    pub lean: f32,
    pub is_impatient: bool,
    /// The goal that it has arrived for.
    pub settled_for: Option<Vec3>,
    /// The frames for which it has wanted a path.
    pub waited: u32,
}

impl Body {
    pub const ABSENT: Self = Self {
        at: Vec2::ZERO,
        floor: 0.0,
        height: 0.0,
        radius: f32::NAN,
        velocity: Vec2::ZERO,
        wish: Vec2::ZERO,
        weight: None,
        press: Vec2::ZERO,
        lean: 0.0,
        is_impatient: false,
        settled_for: None,
        waited: 0,
    };

    pub fn is_present(&self) -> bool {
        !self.radius.is_nan()
    }
}

#[derive(Clone, Copy)]
struct Neighbour<'a> {
    body: &'a Body,
    /// A unit vector toward it.
    direction: Vec2,
    distance: f32,
    /// The distance at which the two touch.
    radii: f32,
}

/// One agent's choice of velocity for one step.
pub(super) struct Avoidance<'a> {
    own: &'a Body,
    /// Nearest first.
    neighbours: SmallVec<[Neighbour<'a>; NEIGHBOURS]>,
    wish: Vec2,
    dt: f32,
    walls: SmallVec<[Limit; 4]>,
}

impl<'a> Avoidance<'a> {
    pub fn new(crowd: &'a Crowd, seat: &CrowdSlot, wish: Vec2, dt: f32) -> Self {
        let own = &crowd.bodies[seat.number as usize];
        let range = TOUCH * (own.radius + crowd.largest_radius) + wish.length() * HORIZON.max(2.0 * dt);
        // Looking close by first is enough in a throng, where looking far is dearest.
        let is_in_throng = crowd.grid.count_at(own.at) > 2;
        let close = if is_in_throng { range.min(3.0 * (own.radius + crowd.largest_radius)) } else { range };
        let mut nearest = nearest_to(crowd, seat.number, close);
        if nearest[NEIGHBOURS - 1] == u64::MAX && range > close {
            nearest = nearest_to(crowd, seat.number, range);
        }
        let neighbours = nearest.into_iter().take_while(|&key| key != u64::MAX).map(|key| {
            let body = &crowd.bodies[key as u32 as usize];
            let distance = own.at.distance(body.at);
            // Those on one spot part as if they stood round a tiny circle, so that each has a way out.
            let seat_of = |number: u32| Vec2::from(libm::sincosf(number as f32));
            let parting = || (seat_of(key as u32) - seat_of(seat.number)).normalize_or(Vec2::X);
            let direction = if distance > 1e-6 { (body.at - own.at) / distance } else { parting() };
            Neighbour { body, direction, distance, radii: own.radius + body.radius }
        });
        Self { own, neighbours: neighbours.collect(), wish, dt, walls: SmallVec::new() }
    }

    pub fn top_speed(&self) -> f32 {
        self.wish.length()
    }

    pub fn add_wall(&mut self, inward: Vec2, distance: f32) {
        self.walls.push(Limit { normal: inward, offset: -distance / self.dt });
    }

    fn touching(&self) -> impl Iterator<Item = &Neighbour<'a>> {
        self.neighbours.iter().filter(|other| other.distance < TOUCH * other.radii)
    }

    /// Whether it is among others who are on their way.
    pub fn is_queueing(&self) -> bool {
        self.neighbours.iter().any(|other| other.distance < 2.0 * other.radii && other.body.weight.is_some())
    }

    /// Whether it has come up against someone who stands on its goal, or has settled for the same one. One who
    /// came for another goal is first given time to make way.
    pub fn is_goal_taken(&self, goal: Vec3, has_waited: bool) -> bool {
        self.touching().any(|other| {
            let is_goal =
                |at: Vec3| ground(at - goal).length() < other.radii && (at.y - goal.y).abs() < DEFAULT_SNAP_RANGE;
            let is_on_it = other.body.weight.is_none() && is_goal(from_ground(other.body.at).with_y(other.body.floor));
            other.body.settled_for.map_or(is_on_it, |theirs| is_goal(theirs) || (is_on_it && has_waited))
        })
    }

    /// Brings up to date how others press on it. `top_speed` sets the scale.
    pub fn feel(&self, CrowdPressure { pushed, lean }: &mut CrowdPressure, top_speed: f32) {
        let push = |other: &Neighbour| {
            let press = other.body.press;
            // Aside as well as away, so that it is not driven along in front.
            let aside = press.perp().normalize_or_zero() * -press.perp_dot(other.direction).signum();
            (ASIDE * aside - other.direction)
                * (-press.dot(other.direction)).max(0.0)
                * 2.0
                * self.share_with(other.body)
        };
        let strongest = self.touching().map(|other| other.body.press.length_squared()).fold(0.0, f32::max).sqrt();
        let total = self.touching().filter(|other| other.body.press != Vec2::ZERO).map(push).sum::<Vec2>();
        *pushed = pushed.lerp(
            (total * PASSED_ON).clamp_length_max((MOST_PASSED_ON * strongest).min(3.0 * top_speed)),
            (self.dt / PUSH_TIME).min(1.0),
        );
        if pushed.length_squared() < 1e-4 {
            *pushed = Vec2::ZERO;
        }

        let (heading, mut met, mut heard_of) = (self.wish.normalize_or_zero(), 0.0, 0.0f32);
        for other in self.neighbours.iter().filter(|other| other.body.weight.is_some()) {
            let ahead = other.direction.dot(heading).max(0.0);
            if other.body.wish.dot(heading) < 0.0 {
                let is_in_the_way = (other.direction.perp_dot(heading) * other.distance).abs() < other.radii;
                met += f32::from(is_in_the_way) * 2.0 * self.share_with(other.body) * ahead * other.radii
                    / other.distance.max(other.radii);
            } else if ahead > 0.3 {
                heard_of = heard_of.max(other.body.lean * LEAN_PASSED_BACK);
            }
        }
        *lean = (met * MAX_LEAN).max(heard_of).min(MAX_LEAN);
    }

    /// This agent's part in the giving way.
    #[inline]
    fn share_with(&self, other: &Body) -> f32 {
        self.own.weight.zip(other.weight).map_or(0.5, |(own, theirs)| theirs / (theirs + own))
    }

    /// The velocity to take, unless the wish will do. `to_go` is the distance after which it will stop anyway.
    pub fn steer(
        &mut self,
        to_go: f32,
        CrowdPressure { pushed, lean }: CrowdPressure,
        add_walls: impl FnOnce(&mut Self),
    ) -> Option<Vec2> {
        let speed = self.top_speed();
        if self.neighbours.is_empty() || speed == 0.0 {
            return None;
        }
        let horizon = (to_go / speed).clamp(self.dt, HORIZON.max(self.dt));
        // One that has found no way round those who have arrived walks up to them, so that they make way.
        let avoided =
            self.neighbours.iter().filter(|other| !(self.own.is_impatient && other.body.settled_for.is_some()));
        let limits: SmallVec<[Limit; NEIGHBOURS]> = avoided.map(|other| self.orca(other, horizon)).collect();
        if pushed == Vec2::ZERO
            && lean < LEAN_THAT_COUNTS
            && self.contact_limits().chain(limits.iter().copied()).all(|limit| limit.allows(self.wish))
        {
            return None;
        }

        let heading = self.wish / speed;
        let lean = lean + 0.02;
        let way = self.way_out_of_wedge(to_go).unwrap_or_else(|| (heading + heading.perp() * lean).normalize());
        let wish = (way * speed + pushed).clamp_length_max(speed);
        add_walls(self);
        let mut solver = self.solver_for(wish);
        limits.into_iter().for_each(|limit| _ = solver.add(limit));
        Some(solver.best)
    }

    /// One that is a step from its goal circles that, and never clears the way. If it faces one other, who has a wall on
    /// its right, they would stand for ever, so it steps off the other's line. In a throng, pushes do this job.
    fn way_out_of_wedge(&self, to_go: f32) -> Option<Vec2> {
        let mut close = self.neighbours.iter().filter(|other| other.distance < 2.0 * other.radii);
        let other = close.next().filter(|other| self.own.is_impatient && other.body.is_impatient)?;
        let is_opposed = other.body.weight.is_some() && other.body.wish.dot(self.wish) < 0.0;
        let is_wedged = is_opposed && to_go.max(other.distance) < TOUCH * other.radii && close.next().is_none();
        let side = other.body.wish.perp().try_normalize().filter(|_| is_wedged)?;
        Some(side * -side.dot(other.direction).signum())
    }

    /// For one that stands: the velocity with which it makes way.
    pub fn make_way(&mut self, wish: Vec2, add_walls: impl FnOnce(&mut Self)) -> Vec2 {
        self.wish = wish;
        add_walls(self);
        self.solver_for(wish).best
    }

    fn contact_limits(&self) -> impl Iterator<Item = Limit> + '_ {
        let speed = self.top_speed();
        self.neighbours.iter().filter_map(move |other| {
            let may_close = (other.distance - SQUEEZE * other.radii).max(0.0) / (2.0 * self.dt);
            (may_close < speed).then_some(Limit { normal: -other.direction, offset: -may_close })
        })
    }

    /// Standing still meets all of these limits, so only rounding can make one fail.
    fn solver_for(&self, wish: Vec2) -> Solver {
        let mut solver = Solver::new(wish, self.top_speed());
        for limit in self.walls.iter().copied().chain(self.contact_limits()) {
            if !solver.add(limit) {
                solver.best = Vec2::ZERO;
            }
        }
        solver
    }

    /// This agent's share of the least change of velocity that keeps the two apart for `horizon` seconds.
    #[inline]
    fn orca(&self, other: &Neighbour, horizon: f32) -> Limit {
        let Neighbour { body, direction, distance, radii } = *other;
        let radii = radii * if body.weight.is_some() { PERSONAL_SPACE } else { 1.0 };
        let closing = self.own.velocity - body.velocity;
        let (normal, change) = if distance <= radii {
            (-direction, closing.dot(direction) + (radii - distance) / self.dt.max(PARTING_TIME))
        } else {
            // The velocities that collide form a cone, whose tip is cut off by a circle.
            let from_circle = closing - direction * (distance / horizon);
            let (toward, length_squared) = (from_circle.dot(direction), from_circle.length_squared());
            let sine = radii / distance;
            if toward < 0.0 && toward * toward > sine * sine * length_squared {
                let length = length_squared.sqrt();
                (from_circle / length, radii / horizon - length)
            } else {
                let side = if direction.perp_dot(from_circle) >= 0.0 { 1.0 } else { -1.0 };
                let normal = direction.perp() * (side * (1.0 - sine * sine).sqrt()) - direction * sine;
                (normal, -closing.dot(normal))
            }
        };
        let share = if body.weight.is_some() { self.share_with(body) } else { 1.0 };
        Limit { normal, offset: self.own.velocity.dot(normal) + share * change }
    }
}

/// The nearest on the same storey, in order, each as the bits of its gap above its number. The rest are `u64::MAX`.
#[inline]
fn nearest_to(crowd: &Crowd, number: u32, range: f32) -> [u64; NEIGHBOURS] {
    let (own, mut nearest) = (&crowd.bodies[number as usize], [u64::MAX; NEIGHBOURS]);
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
    // Listing them first, with no branch on what is found, lets the processor fetch their bodies all at once.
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
