//! Agents that share a level: who is near whom, and whose turn it is to search for a path.

use std::cmp::Reverse;

use glam::Vec2;
use prowl_base::grid::Grid;
use prowl_base::math::Pose;
use serde::{Deserialize, Serialize};

use super::avoid::Body;
use super::{NavAgent, NavEvent, NavMesh};

/// The side of a square of the grid, in mean radii.
const SQUARE: f32 = 5.0;

/// What a crowd keeps in each of its agents.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CrowdSlot {
    /// The frames for which it has wanted a path, if it does.
    pub waited: Option<u32>,
    #[serde(skip)]
    pub may_plan: bool,
    /// Its place in this frame's list.
    #[serde(skip)]
    pub number: u32,
}

impl CrowdSlot {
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
    /// By number. One with no radius stands for an empty place.
    pub(super) bodies: Vec<Body>,
    pub(super) is_anyone_pressing: bool,
    pub(super) largest_radius: f32,
    pub(super) grid: Grid,
    /// The numbers of those who want a path, and then of those whose turn it is, in order.
    queue: Vec<u32>,
}

impl Default for Crowd {
    fn default() -> Self {
        let (bodies, grid, queue) = Default::default();
        Self { path_budget: 8, bodies, is_anyone_pressing: false, largest_radius: 0.0, grid, queue }
    }
}

impl Crowd {
    /// Takes note of where every agent is. Keep their order from frame to frame, for it breaks ties.
    pub fn gather<'a>(&mut self, agents: impl IntoIterator<Item = (&'a mut NavAgent, &'a Pose)>) {
        self.bodies.clear();
        self.queue.clear();
        for ((agent, pose), number) in agents.into_iter().zip(0..) {
            self.bodies.push(agent.take_seat(number, pose));
            self.queue.extend(agent.is_due_a_search().then_some(number));
        }
        self.take_stock();
    }

    /// The same on all threads, for those of some items that hold an agent.
    #[doc(hidden)]
    pub fn gather_from<T: Send>(
        &mut self,
        items: &mut [T],
        agent_in: impl Fn(&mut T) -> Option<(&mut NavAgent, &Pose)> + Sync + Send,
    ) {
        self.bodies.resize(items.len(), Body::ABSENT);
        prowl_base::parallel::pick_with(items, &mut self.bodies, &mut self.queue, |number, item, body| {
            let Some((agent, pose)) = agent_in(item) else {
                *body = Body::ABSENT;
                return false;
            };
            *body = agent.take_seat(number, pose);
            agent.is_due_a_search()
        });
        self.take_stock();
    }

    fn take_stock(&mut self) {
        if self.path_budget > 0 && self.queue.len() > self.path_budget {
            let seniority = |&number: &u32| (Reverse(self.bodies[number as usize].waited), number);
            self.queue.select_nth_unstable_by_key(self.path_budget, seniority);
            self.queue.truncate(self.path_budget);
            self.queue.sort_unstable();
        }
        let present = || self.bodies.iter().zip(0..).filter(|(body, _)| body.is_present());
        let (mut count, mut radii, mut largest, mut is_anyone_pressing) = (0, 0.0, 0.0f32, false);
        for (body, _) in present() {
            (count, radii, largest) = (count + 1, radii + body.radius, largest.max(body.radius));
            is_anyone_pressing |= body.press != Vec2::ZERO;
        }
        (self.largest_radius, self.is_anyone_pressing) = (largest, is_anyone_pressing);
        let side = (SQUARE * radii / count as f32).max(0.25);
        self.grid.fill(present().map(|(body, number)| (body.at, number)), count, side);
    }

    /// [`NavAgent::update`] for one of the agents that were gathered.
    pub fn advance(&self, agent: &mut NavAgent, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        let number = agent.seat.number;
        agent.seat.may_plan = agent.seat.waited.is_some() && self.queue.binary_search(&number).is_ok();
        agent.step(mesh, ((number as usize) < self.bodies.len()).then_some(self), pose, dt)
    }
}

impl NavAgent {
    /// It wants a path, and is not on a link, where it could not use one.
    #[inline]
    fn is_due_a_search(&self) -> bool {
        self.seat.waited.is_some() && self.crossing().is_none()
    }

    #[inline]
    fn take_seat(&mut self, number: u32, pose: &Pose) -> Body {
        self.seat.number = number;
        if self.is_due_a_search() {
            self.seat.waited = self.seat.waited.map(|waited| waited.saturating_add(1));
        }
        self.body(pose)
    }
}
