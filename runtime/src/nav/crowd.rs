//! Agents that share a level: who is near whom, and whose turn it is to search for a path.

use std::cmp::Reverse;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::avoid::Body;
use super::{NavAgent, NavEvent, NavMesh};
use crate::math::Pose;

/// The side of a square of the grid, in mean radii.
const SQUARE: f32 = 5.0;

/// What a crowd keeps in each of its agents.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Seat {
    /// The frames for which it has wanted a path, if it does.
    pub waited: Option<u32>,
    #[serde(skip)]
    pub may_plan: bool,
    /// Its place in this frame's list.
    #[serde(skip)]
    pub number: u32,
}

impl Seat {
    pub fn ask_for_path(&mut self) {
        self.waited.get_or_insert(0);
    }
}

/// Lets agents avoid each other, and shares out a budget of path searches among them.
///
/// Each frame, [`gather`](Self::gather) them all, and then [`advance`](Self::advance) each, in any order and on any
/// threads.
#[derive(Clone, Debug)]
pub struct Crowd {
    /// The most path searches in a frame, or 0 for no limit. Those who have waited longest go first.
    pub path_budget: usize,
    pub(super) bodies: Vec<Body>,
    pub(super) is_anyone_pressing: bool,
    pub(super) largest_radius: f32,
    /// The grid wraps round, so its size depends only on how many agents there are.
    squares_per_metre: f32,
    squares_across: i32,
    starts: Vec<u32>,
    /// Square after square.
    sorted: Vec<(Vec2, u32)>,
    queue: Vec<(Reverse<u32>, u32)>,
}

impl Default for Crowd {
    fn default() -> Self {
        let (bodies, starts, sorted, queue) = Default::default();
        Self {
            path_budget: 8,
            bodies,
            is_anyone_pressing: false,
            largest_radius: 0.0,
            squares_per_metre: 1.0,
            squares_across: 0,
            starts,
            sorted,
            queue,
        }
    }
}

impl Crowd {
    /// Takes note of where every agent is. Keep their order from frame to frame, for it breaks ties.
    pub fn gather<'a>(&mut self, agents: impl IntoIterator<Item = (&'a mut NavAgent, &'a Pose)>) {
        self.bodies.clear();
        self.queue.clear();
        for ((agent, pose), number) in agents.into_iter().zip(0..) {
            self.bodies.push(agent.body(pose));
            agent.seat.number = number;
            if agent.crossing().is_none()
                && let Some(waited) = &mut agent.seat.waited
            {
                self.queue.push((Reverse(*waited), number));
                *waited = waited.saturating_add(1);
            }
        }
        if self.path_budget > 0 && self.queue.len() > self.path_budget {
            self.queue.select_nth_unstable(self.path_budget);
            self.queue.truncate(self.path_budget);
        }
        self.queue.sort_unstable_by_key(|&(_, number)| number);
        self.is_anyone_pressing = self.bodies.iter().any(|body| body.press != Vec2::ZERO);
        self.sort_into_squares();
    }

    /// [`NavAgent::update`] for one of the agents that were gathered.
    pub fn advance(&self, agent: &mut NavAgent, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        let number = agent.seat.number;
        agent.seat.may_plan =
            agent.seat.waited.is_some() && self.queue.binary_search_by_key(&number, |entry| entry.1).is_ok();
        agent.step(mesh, ((number as usize) < self.bodies.len()).then_some(self), pose, dt)
    }

    #[inline]
    fn square_of(&self, at: Vec2) -> IVec2 {
        // The shift keeps ordinary positions positive, where truncating is the same as the slower rounding down.
        ((at * self.squares_per_metre).as_dvec2() + f64::from(1 << 28)).as_ivec2()
    }

    fn sort_into_squares(&mut self) {
        let radii = self.bodies.iter().map(|body| body.radius);
        self.largest_radius = radii.clone().fold(0.0, f32::max);
        self.squares_per_metre = (SQUARE * radii.sum::<f32>() / self.bodies.len() as f32).max(0.25).recip();
        self.squares_across = (2 * self.bodies.len()).isqrt().next_power_of_two().max(4) as i32;

        let (mut starts, mut sorted) = (std::mem::take(&mut self.starts), std::mem::take(&mut self.sorted));
        let place = |body: &Body| {
            let square = self.square_of(body.at) & (self.squares_across - 1);
            (square.y * self.squares_across + square.x) as usize
        };
        starts.clear();
        starts.resize(self.squares_across.pow(2) as usize + 1, 0);
        self.bodies.iter().for_each(|body| starts[place(body)] += 1);
        for square in 1..starts.len() {
            starts[square] += starts[square - 1];
        }
        sorted.resize(self.bodies.len(), Default::default());
        for (number, body) in self.bodies.iter().enumerate().rev() {
            let start = &mut starts[place(body)];
            *start -= 1;
            sorted[*start as usize] = (body.at, number as u32);
        }
        (self.starts, self.sorted) = (starts, sorted);
    }

    /// Hands over lists that between them hold, once, everyone within `range` of a point.
    #[inline]
    pub(super) fn visit_near(&self, at: Vec2, range: f32, mut visit: impl FnMut(&[(Vec2, u32)])) {
        let (across, first) = (self.squares_across, self.square_of(at - range));
        let count = self.square_of(at + range).saturating_sub(first).min(IVec2::splat(across - 1)) + 1;
        let first = first & (across - 1);
        for row in (0..count.y).map(|row| ((first.y + row) & (across - 1)) * across) {
            let mut squares = |from: i32, to: i32| {
                visit(
                    &self.sorted
                        [self.starts[(row + from) as usize] as usize..self.starts[(row + to) as usize] as usize],
                );
            };
            squares(first.x, (first.x + count.x).min(across));
            if first.x + count.x > across {
                squares(0, first.x + count.x - across);
            }
        }
    }
}
