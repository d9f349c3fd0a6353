//! A crowd of agents: what they can know of each other in one frame, and the queue for path searches.

use std::cmp::Reverse;

use glam::{Vec2, Vec3};
use prowl_base::grid::Grid;
use prowl_base::math::{Pose, ground};
use serde::{Deserialize, Serialize};

use super::avoid::Body;
use super::traffic::{LaneIndex, Turns};
use super::{NavAgent, NavEvent, NavMesh};

/// The width of a grid square, as a multiple of the mean agent radius.
const SQUARE_SIZE_IN_RADII: f32 = 5.0;

/// The data that a crowd stores in each of its agents.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CrowdSlot {
    /// How many frames the agent has waited for a path, or `None` if it needs no path.
    pub waited: Option<u32>,
    /// The distance within which the agent will probably find enough neighbors, or 0.
    #[serde(default)]
    pub likely_range: f32,
    #[serde(skip)]
    pub may_plan: bool,
    /// The agent's index in this frame's list.
    #[serde(skip)]
    pub number: u32,
}

impl CrowdSlot {
    pub fn request_path(&mut self) {
        self.waited.get_or_insert(0);
    }
}

/// Makes agents avoid each other, take turns in narrow places and on links, and share goals. It also limits
/// the number of path searches per frame.
///
/// Each frame, call [`gather`](Self::gather) with all agents. Then call [`advance`](Self::advance) for each agent,
/// in any order and on any threads.
#[derive(Clone, Debug)]
#[doc(alias("dtCrowd", "orca", "rvo", "local avoidance"))]
pub struct Crowd {
    /// The maximum number of path searches per frame, or 0 for no limit. The agents that have waited longest go
    /// first.
    pub path_budget: usize,
    /// Indexed by agent. An empty slot holds [`Body::ABSENT`].
    pub(super) bodies: Vec<Body>,
    pub(super) is_anyone_pushing: bool,
    pub(super) largest_radius: f32,
    pub(super) grid: Grid,
    pub(super) turns: Turns,
    pub(super) lanes: LaneIndex,
    /// The sorted indices of the agents that may search for a path in this frame.
    queue: Vec<u32>,
    /// The indices of the agents that have any request in this frame.
    requesting: Vec<u32>,
}

impl Default for Crowd {
    fn default() -> Self {
        Self {
            path_budget: 8,
            bodies: Vec::new(),
            is_anyone_pushing: false,
            largest_radius: 0.0,
            grid: Grid::default(),
            turns: Turns::default(),
            lanes: LaneIndex::default(),
            queue: Vec::new(),
            requesting: Vec::new(),
        }
    }
}

impl Crowd {
    /// Records the position and velocity of every agent. Pass the agents in the same order each frame, because the
    /// order breaks ties.
    pub fn gather<'a>(&mut self, agents: impl IntoIterator<Item = (&'a mut NavAgent, &'a Pose)>) {
        self.bodies.clear();
        self.forget_requests();
        for ((agent, pose), number) in agents.into_iter().zip(0..) {
            self.bodies.push(agent.assign_slot(number, pose));
            if agent.has_requests() {
                self.take_requests(agent.acting());
            }
        }
        self.finish_gathering();
    }

    /// Like [`gather`](Self::gather), but in parallel. `agent_in` returns an item's agent, if it has one.
    #[doc(hidden)]
    pub fn gather_from<T: Send>(
        &mut self,
        items: &mut [T],
        agent_in: impl Fn(&mut T) -> Option<(&mut NavAgent, &Pose)> + Sync + Send,
    ) {
        self.bodies.resize(items.len(), Body::ABSENT);
        prowl_base::parallel::pick_with(items, &mut self.bodies, &mut self.requesting, |number, item, body| {
            let Some((agent, pose)) = agent_in(item) else {
                *body = Body::ABSENT;
                return false;
            };
            *body = agent.assign_slot(number, pose);
            agent.has_requests()
        });
        self.forget_requests();
        for index in 0..self.requesting.len() {
            if let Some((agent, _)) = agent_in(&mut items[self.requesting[index] as usize]) {
                self.take_requests(agent.acting());
            }
        }
        self.finish_gathering();
    }

    fn forget_requests(&mut self) {
        self.queue.clear();
        self.turns.clear();
        self.lanes.clear();
    }

    fn take_requests(&mut self, agent: &NavAgent) {
        let number = agent.crowd_slot.number;
        let at = self.bodies[number as usize].at;
        if agent.needs_path_search() {
            self.queue.push(number);
        }
        if let Some((request, gates, onward)) = agent.request_for_turn(at) {
            self.turns.add(request, gates, onward);
        }
        if let Some(link) = agent.queueing.link {
            self.turns.add_link_user(number, link);
        }
        if let Some(lane) = &agent.right_of_way.lane {
            self.lanes.add(number, at, lane);
        }
    }

    fn finish_gathering(&mut self) {
        if self.path_budget > 0 && self.queue.len() > self.path_budget {
            let longest_wait_first = |&number: &u32| (Reverse(self.bodies[number as usize].waited), number);
            self.queue.select_nth_unstable_by_key(self.path_budget, longest_wait_first);
            self.queue.truncate(self.path_budget);
            self.queue.sort_unstable();
        }
        let present = || self.bodies.iter().zip(0..).filter(|(body, _)| body.is_present());
        let mut count = 0;
        let mut radii = 0.0;
        let mut largest = 0.0f32;
        let mut is_anyone_pushing = false;
        for (body, _) in present() {
            count += 1;
            radii += body.radius;
            largest = largest.max(body.radius);
            is_anyone_pushing |= body.push != Vec2::ZERO || body.is_urgent;
        }
        self.largest_radius = largest;
        self.is_anyone_pushing = is_anyone_pushing;
        let side = (SQUARE_SIZE_IN_RADII * radii / count as f32).max(0.25);
        self.grid.fill(present().map(|(body, number)| (body.at, number)), count, side);
        self.lanes.finish(side);
        self.turns.decide(|agent, queue| self.bodies[agent as usize].queue = Some(queue));
    }

    /// The first agent other than `number` that it would overlap if its feet were at a point. Agents overlap within
    /// `separation` times the sum of their radii.
    pub(super) fn overlapping(&self, number: u32, feet: Vec3, separation: f32) -> Option<u32> {
        let moved = Body { at: ground(feet), floor: feet.y, ..self.bodies[number as usize] };
        let mut first = None;
        self.grid.for_each_within(moved.at, separation * (moved.radius + self.largest_radius), |other| {
            if other != number
                && first.is_none_or(|first| other < first)
                && moved.overlaps(&self.bodies[other as usize], separation)
            {
                first = Some(other);
            }
        });
        first
    }

    /// Like [`NavAgent::update`], but with avoidance. The agent must have been gathered in this frame.
    pub fn advance(&self, agent: &mut NavAgent, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        let number = agent.crowd_slot.number;
        agent.crowd_slot.may_plan = agent.crowd_slot.waited.is_some() && self.queue.binary_search(&number).is_ok();
        agent.step(mesh, ((number as usize) < self.bodies.len()).then_some(self), pose, dt)
    }
}

impl NavAgent {
    /// Whether the agent needs a path and can use one now. It cannot while it is on a link.
    #[inline]
    fn needs_path_search(&self) -> bool {
        self.crowd_slot.waited.is_some() && self.crossing().is_none()
    }

    #[inline]
    fn has_requests(&self) -> bool {
        let agent = self.acting();
        agent.needs_path_search() || agent.queueing.is_active() || agent.right_of_way.lane.is_some()
    }

    #[inline]
    pub(super) fn assign_slot(&mut self, number: u32, pose: &Pose) -> Body {
        self.crowd_slot.number = number;
        if self.is_on_excursion()
            && let Some(body) = self.gather_stand_in(number, pose)
        {
            return body;
        }
        if self.needs_path_search() {
            self.crowd_slot.waited = self.crowd_slot.waited.map(|waited| waited.saturating_add(1));
        }
        self.body(pose)
    }
}
