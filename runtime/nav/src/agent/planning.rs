//! An agent's search for its path, which a crowd's budget can spread over several frames.

use glam::Vec3;
use prowl_base::math::ground;

use super::footing::Footing;
use super::long_search::{Found, LongSearch};
use super::route_watch::PathCondition;
use super::{NavAgent, NavStatus};
use crate::path_queue::Detours;
use crate::query::Ending;
use crate::{Crowd, Location, NavMesh, Query};

impl NavAgent {
    /// Whether the agent has begun a search that is too long for one frame's share of the
    /// [path budget](Crowd::path_budget). Meanwhile it follows its old path, if it has one.
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// A job for a background thread, which does the next frames' work on a long search. No result depends on whether or
    /// when it runs. Ask for it after a frame, for each of [`Crowd::agents_in_long_searches`].
    #[doc(hidden)]
    pub fn search_job(&self) -> Option<impl FnOnce() + Send + use<>> {
        self.search.as_ref()?.job()
    }

    /// Makes the agent search for a new path to its goal, such as after a change to its filter. Its order stays the same.
    pub fn replan(&mut self) {
        if self.destination().is_some() {
            self.search = None;
            self.forget_coarse_route();
            self.crowd_slot.request_path();
        }
    }

    /// The work that the search has had.
    pub(crate) fn search_work(&self) -> u64 {
        self.search.as_ref().map_or(0, |search| search.work())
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
        let feet = footing.location();
        let query = self.query(mesh);
        if self.search.is_none() && !self.choose_goal(feet.position, Some((&query, &feet))) {
            return false;
        }
        if self.search.is_none() && self.is_pausing_at_dead_end(&query, &feet) {
            self.route.clear();
            self.set_out(footing, self.tracked_point());
            return true;
        }
        match queue {
            Some(queue) => self.search_slice(&query, footing, feet, work, queue.uses_landmarks(mesh)),
            None => {
                self.search = None;
                let search = self.search_from(&query, feet, self.goal);
                if let Some(ending) = query.finish_search(search, &mut self.route.path) {
                    self.take_route(&query, footing, ending);
                }
            }
        }
        true
    }

    fn search_slice(&mut self, query: &Query, footing: Footing, feet: Location, work: u64, uses_landmarks: bool) {
        if let Some(mut long) = self.search.take() {
            if !long.has_begun() {
                let search = self.search_from(query, feet, long.goal);
                long.begin(query, &self.settings.filter, search, self.route.clone(), uses_landmarks);
            }
            match long.advance(work) {
                Some(found) => self.take_late_route(query, footing, found, &long),
                None => {
                    self.search = Some(long);
                    self.crowd_slot.waited = Some(0);
                }
            }
            return;
        }
        let search = self.search_from(query, feet, self.goal);
        match query.try_search(search, uses_landmarks, work, &mut self.route.path) {
            Ok(ending) => self.take_route(query, footing, ending),
            Err(detour_work) => {
                let detours = Detours { revision: query.mesh.revision, work: detour_work };
                self.search = Some(Box::new(LongSearch::after_first_slice(self.goal, self.tracked_point(), detours)));
                self.crowd_slot.waited = Some(0);
            }
        }
    }

    /// Begins to follow the path that a search has just written.
    fn take_route(&mut self, query: &Query, footing: Footing, ending: Ending) {
        let coarse = self.route.begin_after(ending, query, &self.settings.filter, self.goal);
        self.note_plan(coarse, self.goal);
        self.set_out(footing, self.tracked_point());
    }

    /// Begins to follow the route of a long search. The agent and the navmesh may both have changed since it began.
    fn take_late_route(&mut self, query: &Query, footing: Footing, found: Found, search: &LongSearch) {
        let mesh = query.mesh;
        self.route = found.route;
        self.route.forbidden = query.forbidden.areas;
        self.note_plan(found.coarse, search.goal);
        let mut condition = PathCondition::Good;
        if found.revision != mesh.revision {
            condition =
                self.route.watch.check(mesh, found.revision, &self.settings.filter, self.keys, &self.route.path);
        }
        let is_current = condition == PathCondition::Good
            && self.route.path.points.iter().all(|point| point.is_coarse() || mesh.is_valid(point));
        self.route.has_strayed |= !is_current;
        self.route.join_from(footing.position());
        self.set_out(footing, search.planned_for);
        // Until the next search ends, this path is better than none. So doors that keep switching stop no agent.
        if !is_current || self.is_off_coarse_route(footing.position()) {
            self.ask_to_replace_path(mesh);
        }
    }

    /// Asks for a new path because the navmesh has changed. The agent follows the old one meanwhile, if that is safe.
    pub(super) fn ask_to_replace_path(&mut self, mesh: &NavMesh) {
        self.crowd_slot.request_path();
        if self.route.has_closed_link_ahead(mesh) {
            self.route.clear();
        }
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
