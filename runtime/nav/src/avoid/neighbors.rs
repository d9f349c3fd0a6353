//! The nearest agents around one agent.
//!
//! Few neighbors matter to a rule, and the CPU cannot predict which. So a rule first [picks](Neighbors::pick) them, four at
//! a time and without branches, and then does its work for those.

use std::cmp::Ordering;
use std::num::NonZeroU32;
use std::ops::{BitAnd, BitOr, Not};

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::nearest::{NEIGHBORS, Nearest};
use super::{Bodies, Body, Motion};

#[derive(Clone, Copy)]
pub(crate) struct Neighbor<'a> {
    pub body: &'a Body,
    pub number: u32,
    /// The unit vector toward the neighbor.
    pub direction: Vec2,
    pub distance: f32,
    /// The distance at which the two touch.
    pub radii: f32,
    /// Where the two are in one queue or have one goal, the one behind does all the avoiding.
    pub is_ahead: bool,
    pub is_behind: bool,
}

/// Four vectors on the ground plane.
#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub x: Vec4,
    pub y: Vec4,
}

impl Vectors {
    #[inline]
    pub fn splat(vector: Vec2) -> Self {
        Self { x: Vec4::splat(vector.x), y: Vec4::splat(vector.y) }
    }

    #[inline]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    #[inline]
    pub fn times(self, factors: Vec4) -> Self {
        Self { x: self.x * factors, y: self.y * factors }
    }

    #[inline]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub fn perp_dot(self, other: Self) -> Vec4 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub fn length_squared(self) -> Vec4 {
        self.dot(self)
    }
}

/// Four neighbors, side by side. Where there is none, the distance and the direction are NaN, and so fail every comparison.
#[derive(Clone, Copy)]
pub(super) struct Four {
    pub direction: Vectors,
    pub distance: Vec4,
    pub radii: Vec4,
    pub velocity: Vectors,
    pub preferred_velocity: Vectors,
    pub push: Vectors,
    /// Zero for one that is not avoiding others.
    pub right_bias: Vec4,
    /// NaN for one that has none.
    goal: Vectors,
}

impl Four {
    /// `keys` are those of [`Nearest`].
    #[inline(always)]
    fn of(bodies: [&Body; 4], keys: Vec4, own: &Body) -> Self {
        let columns = |row: fn(&Body) -> Vec4| {
            let rows = Mat4::from_cols(row(bodies[0]), row(bodies[1]), row(bodies[2]), row(bodies[3])).transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis]
        };
        let [x, y, velocity_x, velocity_y] =
            columns(|body| Vec4::new(body.at.x, body.at.y, body.velocity.x, body.velocity.y));
        let [preferred_x, preferred_y, push_x, push_y] =
            columns(|body| Vec4::new(body.preferred_velocity.x, body.preferred_velocity.y, body.push.x, body.push.y));
        let [goal_x, goal_y, radius, right_bias] = columns(|body| {
            let goal = body.goal.unwrap_or(Vec3::NAN);
            Vec4::new(goal.x, goal.z, body.radius, if body.weight.is_some() { body.right_bias } else { 0.0 })
        });
        let offset = Vectors { x, y }.minus(Vectors::splat(own.at));
        let distance = Vec4::select(keys.cmplt(Vec4::INFINITY), offset.length_squared().sqrt(), Vec4::NAN);
        Self {
            direction: Vectors { x: offset.x / distance, y: offset.y / distance },
            distance,
            radii: own.radius + radius,
            velocity: Vectors { x: velocity_x, y: velocity_y },
            preferred_velocity: Vectors { x: preferred_x, y: preferred_y },
            push: Vectors { x: push_x, y: push_y },
            right_bias,
            goal: Vectors { x: goal_x, y: goal_y },
        }
    }
}

/// Nearest first.
pub(crate) struct Neighbors<'a> {
    bodies: [&'a Body; NEIGHBORS],
    fours: [Four; NEIGHBORS / 4],
    all: Picked,
    pub(super) avoiding: Picked,
    /// See [`Neighbor::is_ahead`].
    pub ahead: Picked,
    pub(super) behind: Picked,
    /// Those that do not simply walk along their paths.
    pub halted: Picked,
}

impl<'a> Neighbors<'a> {
    #[inline(always)]
    pub(super) fn find(all: &'a Bodies, own: &'a Body, range: f32, likely_range: f32) -> Self {
        let nearest = Nearest::find(all, own, range, likely_range);
        let bodies = nearest.rows().map(|row| &all.rows[row as usize].0);
        let found = Picked(nearest.found());
        let mut avoiding = 0;
        let mut halted = 0;
        for (index, body) in bodies.iter().enumerate() {
            avoiding |= u32::from(body.weight.is_some()) << index;
            halted |= u32::from((body.motion != Motion::Walking) | body.place.is_some()) << index;
        }
        let [a, b, c, d, e, f, g, h] = bodies;
        let mut neighbors = Self {
            bodies,
            fours: [Four::of([a, b, c, d], nearest.keys[0], own), Four::of([e, f, g, h], nearest.keys[1], own)],
            all: found,
            avoiding: Picked(avoiding) & found,
            ahead: Picked::default(),
            behind: Picked::default(),
            halted: Picked(halted) & found,
        };
        for index in neighbors.pick(|four| four.distance.cmple(Vec4::splat(1e-6)).bitmask()) {
            let direction = parting(own.number, bodies[index].number);
            neighbors.fours[index / 4].direction.x[index % 4] = direction.x;
            neighbors.fours[index / 4].direction.y[index % 4] = direction.y;
        }
        let is_in_line = own.is_in_file || own.queue.is_some();
        for index in if is_in_line { found } else { neighbors.with_goal_near(own.goal.unwrap_or(Vec3::NAN)) } {
            let body = bodies[index];
            match body.order_with(own).map(|order| order.then(body.number.cmp(&own.number))) {
                Some(Ordering::Less) => neighbors.ahead.0 |= 1 << index,
                Some(Ordering::Greater) => neighbors.behind.0 |= 1 << index,
                Some(Ordering::Equal) | None => {}
            }
        }
        neighbors
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.all.0.trailing_ones() as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.0 == 0
    }

    /// The distance to the farthest, if there are as many as can be avoided.
    #[inline]
    pub(super) fn farthest_of_many(&self) -> Option<f32> {
        if self.all.has(NEIGHBORS - 1) { Some(self.fours[1].distance.w) } else { None }
    }

    /// `test` returns one bit for each of the four.
    #[inline(always)]
    pub(super) fn pick(&self, test: impl Fn(&Four) -> u32) -> Picked {
        Picked(test(&self.fours[0]) | test(&self.fours[1]) << 4) & self.all
    }

    /// The greatest of the numbers, which must be 0 where there is no neighbor.
    #[inline(always)]
    pub(super) fn greatest(&self, number: impl Fn(&Four) -> Vec4) -> f32 {
        number(&self.fours[0]).max(number(&self.fours[1])).max_element()
    }

    /// Those that are nearer than this multiple of the sum of their radii.
    #[inline]
    pub fn within(&self, multiple: f32) -> Picked {
        self.pick(|four| four.distance.cmplt(multiple * four.radii).bitmask())
    }

    /// Those that the agent would touch if it were at this point and they were at their goals, as seen from above.
    #[inline]
    pub fn with_goal_near(&self, point: Vec3) -> Picked {
        let point = Vectors::splat(Vec2::new(point.x, point.z));
        self.pick(|four| four.goal.minus(point).length_squared().cmple(four.radii * four.radii * 1.001).bitmask())
    }

    #[inline]
    pub fn picked(&self, picked: Picked) -> impl Iterator<Item = Neighbor<'a>> + Clone {
        picked.into_iter().map(|index| self.get(index % NEIGHBORS))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Neighbor<'a>> + Clone {
        self.picked(self.all)
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Neighbor<'a> {
        let four = &self.fours[index / 4];
        let of = |numbers: &Vec4| numbers.as_ref()[index % 4];
        Neighbor {
            body: self.bodies[index],
            number: self.bodies[index].number,
            direction: Vec2::new(of(&four.direction.x), of(&four.direction.y)),
            distance: of(&four.distance),
            radii: of(&four.radii),
            is_ahead: self.ahead.has(index),
            is_behind: self.behind.has(index),
        }
    }
}

/// Agents at the same position separate as if they stood on a tiny circle, so that each gets its own direction.
#[cold]
fn parting(own: u32, other: u32) -> Vec2 {
    let point_on_circle = |number: u32| Vec2::from(libm::sincosf(number as f32));
    (point_on_circle(other) - point_on_circle(own)).normalize_or(Vec2::X)
}

/// A set of neighbors, by their indices.
#[derive(Clone, Copy, Default)]
pub(crate) struct Picked(u32);

impl Picked {
    #[inline]
    fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }
}

impl BitAnd for Picked {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Picked {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Picked {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl IntoIterator for Picked {
    type Item = usize;
    type IntoIter = Indices;

    #[inline]
    fn into_iter(self) -> Indices {
        Indices(self.0)
    }
}

#[derive(Clone)]
pub(crate) struct Indices(u32);

impl Iterator for Indices {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = NonZeroU32::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}
