//! A search through a whole level, of which only some tiles may be loaded. It can be stopped after any amount of work,
//! and go on later.
//!
//! Between loaded ends, the exact search comes first, and the coarse graph is asked only for a better way. Otherwise the
//! coarse graph gives the route. Exact searches then refine its parts in loaded tiles.

use std::task::Poll;

use glam::Vec3;

use super::landmarks::Landmarks;
use super::path::Trip;
use super::planner::Planner;
use super::{GoalPlace, Location, Path, PathStatus, Query};
use crate::NavMesh;
use crate::coarse::{CoarseSearch, Draft, Refine};

/// What it counts as to place the ends of an exact search that follows other work.
const PLACING_WORK: u64 = 50;

/// What kind of path a search has found.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    /// One within the loaded tiles.
    Exact(Trip),
    /// One from the coarse graph, to a goal with this place.
    Coarse(GoalPlace),
    /// An earlier path with a new start.
    Renewed,
}

enum Stage {
    Beginning,
    Exact(Trip),
    Coarse(Box<CoarseSearch>),
    /// The planner is searching for the draft's last part.
    Refining(Trip),
    Ended,
}

pub(crate) struct LevelSearch {
    start: Location,
    goal: Vec3,
    refine: Refine,
    stage: Stage,
    /// The best path so far. It has no points while the planner has that path.
    draft: Draft,
    /// `None` while there is no path at all.
    ending: Option<Ending>,
    /// The work of the stages before the present one.
    work_before: u64,
    /// The work at which the planner's search began, if there has been one.
    planner_began: Option<u64>,
}

impl LevelSearch {
    #[inline]
    pub fn new(start: Location, goal: Vec3, refine: Refine) -> Self {
        Self {
            start,
            goal,
            refine,
            stage: Stage::Beginning,
            draft: Draft::default(),
            ending: None,
            work_before: 0,
            planner_began: None,
        }
    }

    /// Makes the search try first to keep a path, and to plan only its start again. `next` is the corner after the start.
    pub fn keep(&mut self, query: &Query, path: &Path, next: usize) {
        if let Some(renewal) = query.begin_renewal(&self.start, next, path) {
            self.stage = Stage::Coarse(renewal);
        }
    }

    pub(super) fn work(&self, planner: &Planner) -> u64 {
        self.work_before
            + match &self.stage {
                Stage::Exact(_) | Stage::Refining(_) => planner.work(),
                Stage::Coarse(search) => search.work(),
                Stage::Beginning | Stage::Ended => 0,
            }
    }

    /// See [`Planner::note_detour_since`].
    pub(super) fn note_detour_since(&self, planner: &Planner, mesh: &NavMesh, work: u64) -> u64 {
        self.planner_began.map_or(0, |began| planner.note_detour_since(mesh, work.saturating_sub(began)))
    }

    /// Goes on until the search has ended, or has done `work` in all. The other arguments must be the same on each call.
    pub(super) fn advance(
        &mut self,
        query: &Query,
        planner: &mut Planner,
        landmarks: Option<&Landmarks>,
        work: u64,
    ) -> Option<Ending> {
        loop {
            let work_of_stage = work.saturating_sub(self.work_before);
            match self.stage {
                Stage::Beginning => self.begin(query, planner),
                Stage::Exact(trip) | Stage::Refining(trip) => {
                    if !planner.advance(query, landmarks, work_of_stage) {
                        return None;
                    }
                    self.work_before += planner.work();
                    if matches!(self.stage, Stage::Exact(_)) {
                        self.end_exact(query, planner, trip);
                    } else {
                        self.end_part(query, planner, trip);
                    }
                }
                Stage::Coarse(ref mut search) => {
                    let Poll::Ready(draft) = search.advance(query, work_of_stage) else { return None };
                    self.work_before += search.work();
                    let ending = search.goal_place().map_or(Ending::Renewed, Ending::Coarse);
                    if let Some(draft) = draft {
                        self.draft = draft;
                        self.ending = Some(ending);
                        self.begin_part(query, planner);
                    } else {
                        self.stage = if self.ending.is_some() { Stage::Ended } else { Stage::Beginning };
                    }
                }
                Stage::Ended => return self.ending,
            }
        }
    }

    /// Writes the best path so far. It has at least one corner.
    pub(super) fn write(&mut self, query: &Query, planner: &mut Planner, path: &mut Path) {
        if let Some(Ending::Exact(trip)) = self.ending
            && self.draft.path.points.is_empty()
        {
            return trip.write(query, planner, path);
        }
        let so_far = if let Stage::Coarse(search) = &mut self.stage { search.path_so_far(query) } else { None };
        let best = so_far.as_ref().unwrap_or(&self.draft.path);
        path.copy_from(best);
        path.status = best.status;
        if path.points.is_empty() {
            path.points.push(self.start);
            path.status = PathStatus::Partial;
        }
    }

    #[inline]
    fn begin(&mut self, query: &Query, planner: &mut Planner) {
        if query.has_unloaded_end(&self.start, self.goal) {
            let (place, search) = query.begin_whole_way(&self.start, self.goal, self.refine);
            self.ending = Some(Ending::Coarse(place));
            self.stage = search.map_or(Stage::Ended, Stage::Coarse);
        } else {
            let trip = self.begin_exact(query, planner, self.start, self.goal);
            self.ending = Some(Ending::Exact(trip));
            self.stage = Stage::Exact(trip);
        }
    }

    #[inline]
    fn begin_exact(&mut self, query: &Query, planner: &mut Planner, start: Location, goal: Vec3) -> Trip {
        let trip = query.trip(start, goal);
        planner.begin(query, trip.start, trip.end);
        self.planner_began = Some(self.work_before);
        trip
    }

    #[inline]
    fn end_exact(&mut self, query: &Query, planner: &mut Planner, trip: Trip) {
        self.stage = Stage::Ended;
        if query.mesh.has_coarse_graph() {
            trip.write(query, planner, &mut self.draft.path);
            if let Some(search) = query.begin_way_outside(&self.draft.path, self.goal, self.refine) {
                self.stage = Stage::Coarse(search);
            }
        }
    }

    fn begin_part(&mut self, query: &Query, planner: &mut Planner) {
        self.stage = Stage::Ended;
        if let Some(&part) = self.draft.parts.last() {
            self.work_before += PLACING_WORK;
            self.stage = Stage::Refining(self.begin_exact(query, planner, part.from, part.to));
        }
    }

    fn end_part(&mut self, query: &Query, planner: &mut Planner, trip: Trip) {
        let mut exact = Path::default();
        trip.write(query, planner, &mut exact);
        if let Some(part) = self.draft.parts.pop()
            && exact.status() == PathStatus::Complete
        {
            self.draft.path.replace_part(&part, &exact);
        }
        self.begin_part(query, planner);
    }
}
