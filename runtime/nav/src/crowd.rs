//! A crowd of agents: what they can know of each other in one frame, and the queue for path searches.

use glam::Vec3;
use prowl_base::math::{Pose, ground};
use serde::{Deserialize, Serialize};

use super::avoid::{Bodies, Body, Presence};
use super::path_queue::{Detours, PathQueue, PathRequest};
use super::traffic::{LaneIndex, Turns};
use super::{NavAgent, NavEvent, NavMesh};

/// The data that a crowd stores in each of its agents.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CrowdSlot {
    /// How many frames the agent has waited for a path, or `None` if it needs no path.
    pub waited: Option<u32>,
    /// The distance within which the agent will probably find enough neighbors, or 0.
    #[serde(default)]
    pub likely_range: f32,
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
/// the work of path searches in each frame.
///
/// Each frame, call [`gather`](Self::gather) with all agents. Then call [`advance`](Self::advance) for each agent,
/// in any order and on any threads.
#[derive(Clone, Debug)]
#[doc(alias("dtCrowd", "orca", "rvo", "local avoidance"))]
pub struct Crowd {
    /// The maximum number of path searches per frame, or 0 for no limit. The agents that have waited longest go
    /// first. It also limits their work: a long search is spread over several frames.
    pub path_budget: usize,
    pub(super) bodies: Bodies,
    pub(super) is_anyone_pushing: bool,
    pub(super) turns: Turns,
    pub(super) lanes: LaneIndex,
    pub(super) paths: PathQueue,
    /// The indices of the agents that have any request in this frame.
    requesting: Vec<u32>,
}

impl Default for Crowd {
    fn default() -> Self {
        Self {
            path_budget: 8,
            bodies: Bodies::default(),
            is_anyone_pushing: false,
            turns: Turns::default(),
            lanes: LaneIndex::default(),
            paths: PathQueue::default(),
            requesting: Vec::new(),
        }
    }
}

impl Crowd {
    /// Records the position and velocity of every agent. Pass the agents in the same order each frame, because the
    /// order breaks ties.
    pub fn gather<'a>(&mut self, agents: impl IntoIterator<Item = (&'a mut NavAgent, &'a Pose)>) {
        self.bodies.rows.clear();
        self.forget_requests();
        for ((agent, pose), number) in agents.into_iter().zip(0..) {
            let body = self.take_requests(agent, number, pose);
            self.bodies.rows.push(Presence(body));
        }
        self.bodies.index(|_| {});
        self.finish_gathering();
    }

    /// Like [`gather`](Self::gather), but it touches only the agents that have a request. `agent_in` finds one by its
    /// number.
    ///
    /// `presences` can be in any order, and each number must be below its length. It is swapped for the list of the last
    /// frame.
    #[doc(hidden)]
    pub fn gather_presences<T>(
        &mut self,
        presences: &mut Vec<Presence>,
        agents: &mut T,
        agent_in: impl Fn(&mut T, u32) -> Option<(&mut NavAgent, &Pose)>,
    ) {
        std::mem::swap(&mut self.bodies.rows, presences);
        self.forget_requests();
        let mut requesting = std::mem::take(&mut self.requesting);
        requesting.clear();
        let mut is_anyone_pushing = false;
        self.bodies.index(|body| {
            if body.has_requests {
                requesting.push(body.number);
            } else {
                is_anyone_pushing |= body.is_pushing();
            }
        });
        self.is_anyone_pushing = is_anyone_pushing;
        requesting.sort_unstable();
        for &number in &requesting {
            let Some((agent, pose)) = agent_in(agents, number) else { continue };
            let body = self.take_requests(agent, number, pose);
            if let Some(stored) = self.bodies.get_mut(number as usize) {
                *stored = body;
            }
        }
        self.requesting = requesting;
        self.finish_gathering();
    }

    fn forget_requests(&mut self) {
        self.is_anyone_pushing = false;
        self.paths.clear();
        self.turns.clear();
        self.lanes.clear();
    }

    /// Returns the agent's body for this frame.
    fn take_requests(&mut self, agent: &mut NavAgent, number: u32, pose: &Pose) -> Body {
        let body = agent.assign_slot(number, pose);
        self.is_anyone_pushing |= body.is_pushing();
        self.paths.add_detours(agent.take_detours());
        let agent = agent.acting();
        let at = body.at;
        if agent.needs_path_search() {
            let waited = agent.crowd_slot.waited.unwrap_or(0);
            self.paths.add(PathRequest { number, waited, work: agent.search_work() });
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
        body
    }

    fn finish_gathering(&mut self) {
        self.paths.decide(self.path_budget);
        self.lanes.finish(self.bodies.square_size);
        self.turns.decide(|agent, queue| {
            if let Some(body) = self.bodies.get_mut(agent as usize) {
                body.queue = Some(queue);
            }
        });
    }

    /// The numbers of the agents whose long searches have work in this frame.
    #[doc(hidden)]
    pub fn agents_in_long_searches(&self) -> impl Iterator<Item = u32> {
        self.paths.served_long_searches()
    }

    /// What a saved game must hold, besides the agents and the budget, for path searches to end in the same frames.
    #[doc(hidden)]
    pub fn detours(&self) -> &[Detours] {
        &self.paths.detours
    }

    #[doc(hidden)]
    pub fn restore_detours(&mut self, detours: Vec<Detours>) {
        self.paths.detours = detours;
    }

    /// The first agent other than `number` that it would overlap if its feet were at a point. Agents overlap within
    /// `separation` times the sum of their radii.
    pub(super) fn overlapping(&self, number: u32, feet: Vec3, separation: f32) -> Option<u32> {
        let moved = Body { at: ground(feet), floor: feet.y, ..self.bodies[number as usize] };
        let mut first = None;
        self.bodies.for_each_within(moved.at, separation * (moved.radius + self.bodies.largest_radius), |other| {
            let is_first = other.number != number && first.is_none_or(|first| other.number < first);
            if is_first && moved.overlaps(other, separation) {
                first = Some(other.number);
            }
        });
        first
    }

    /// Starts to load what [`advance`](Self::advance) reads from outside the agent itself into the CPU's cache.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self, agent: &NavAgent) {
        self.bodies.prefetch_row_of(agent.crowd_slot.number);
        agent.prefetch_path();
        agent.queueing.prefetch();
    }

    /// Like [`NavAgent::update`], but with avoidance. The agent must have been gathered in this frame.
    pub fn advance(&self, agent: &mut NavAgent, mesh: Option<&NavMesh>, pose: &mut Pose, dt: f32) -> Option<NavEvent> {
        let number = agent.crowd_slot.number;
        agent.step(mesh, self.bodies.get(number as usize).and(Some(self)), pose, dt)
    }
}

impl NavAgent {
    /// Whether the agent needs a path and can use one now. It cannot while it is on a link.
    #[inline]
    fn needs_path_search(&self) -> bool {
        self.crowd_slot.waited.is_some() && self.crossing().is_none()
    }

    #[inline]
    pub(super) fn has_requests(&self) -> bool {
        self.needs_path_search()
            || self.queueing.is_active()
            || self.right_of_way.lane.is_some()
            || self.is_on_excursion()
    }

    /// What the agent shows to a crowd, for [`Crowd::gather_presences`]. It is valid until the agent or its pose changes.
    #[doc(hidden)]
    pub fn presence(&mut self, number: u32, pose: &Pose) -> Presence {
        self.crowd_slot.number = number;
        Presence(self.body(pose))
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
