//! An agent's search for its path, which a crowd's budget can spread over several frames.

use glam::Vec3;
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::footing::Footing;
use super::{NavAgent, NavStatus};
use crate::path_queue::Detours;
use crate::query::{SearchCache, Slice};
use crate::{Crowd, Location, NavMesh, Query};

/// A search that has had some slices, and needs more. These inputs and the present navmesh give its whole state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LongSearch {
    start: Location,
    goal: Vec3,
    /// The goal or threat position when the search began.
    planned_for: Vec3,
    work: u64,
    /// What the crowd has yet to count.
    detours: Detours,
    #[serde(skip)]
    cache: SearchCache,
}

impl NavAgent {
    /// Whether the agent has begun a search that is too long for one frame's share of the
    /// [path budget](Crowd::path_budget). Meanwhile it follows its old path, if it has one.
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// The work that the search has had.
    pub(crate) fn search_work(&self) -> u64 {
        self.search.as_ref().map_or(0, |search| search.work)
    }

    pub(crate) fn take_detours(&mut self) -> Detours {
        self.search.as_mut().map(|search| std::mem::take(&mut search.detours)).unwrap_or_default()
    }

    /// Searches for a path, as far as the crowd's budget allows. Returns false if there is nowhere to go.
    pub(super) fn plan(&mut self, mesh: Option<&NavMesh>, footing: Footing, crowd: Option<&Crowd>) -> bool {
        let Some(mesh) = mesh else {
            self.search = None;
            let has_goal = self.choose_goal(footing.position(), None);
            if has_goal {
                self.set_out(footing, self.tracked_point());
            }
            return has_goal;
        };
        let queue = crowd.filter(|crowd| crowd.path_budget > 0).map(|crowd| &crowd.paths);
        let work = queue.map_or(u64::MAX, |queue| queue.work_for(self.crowd_slot.number));
        if work == 0 {
            return true;
        }
        let feet = if let Footing::Mesh(_, feet) = footing { feet } else { Location::coarse(footing.position()) };
        let query = mesh.query(&self.settings.filter);
        if self.search.is_none() && !self.choose_goal(feet.position, Some((&query, &feet))) {
            return false;
        }
        if (self.search.is_none() || feet.is_coarse()) && self.plan_coarse_path(mesh, &query, feet) {
            self.search = None;
            self.set_out(footing, self.tracked_point());
            return true;
        }
        match queue {
            Some(queue) => self.search_slice(&query, footing, feet, work, queue.uses_landmarks(mesh)),
            None => {
                self.search = None;
                let trip = query.trip(feet, self.goal);
                query.find_path_for(&trip, &mut self.route.path);
                self.route.begin(&query, &self.settings.filter, &trip, self.goal);
                self.consider_way_outside(mesh, &query);
                self.set_out(footing, self.tracked_point());
            }
        }
        true
    }

    fn search_slice(&mut self, query: &Query, footing: Footing, feet: Location, work: u64, uses_landmarks: bool) {
        let mesh = query.mesh;
        let mut search = self.search.take().map(|search| *search).unwrap_or_else(|| LongSearch {
            start: feet,
            goal: self.goal,
            planned_for: self.tracked_point(),
            work: 0,
            detours: Detours::default(),
            cache: SearchCache::default(),
        });
        if !mesh.is_valid(&search.start) {
            search.start = feet;
        }
        let slice = Slice { work_before: search.work, work_after: search.work.saturating_add(work), uses_landmarks };
        let result = search.cache.advance(query, search.start, search.goal, slice, &mut self.route.path);
        let Some(trip) = result.trip else {
            search.work = slice.work_after;
            search.detours = Detours { revision: mesh.revision, work: result.detour_work };
            self.search = Some(Box::new(search));
            self.crowd_slot.waited = Some(0);
            return;
        };
        self.route.begin(query, &self.settings.filter, &trip, search.goal);
        self.consider_way_outside(mesh, query);
        self.route.join_from(feet.position);
        self.set_out(footing, search.planned_for);
    }

    fn set_out(&mut self, footing: Footing, planned_for: Vec3) {
        self.route.planned_for = planned_for;
        self.route.age = 0.0;
        self.queueing.path_changed();
        self.status = NavStatus::Moving;
        self.crowd_slot.waited = None;
        self.keep_speed_toward(footing, ground(self.heading(footing)));
        self.stuck_detector.measure_from(self.distance_left(footing));
    }
}
