//! Searches that are spread over several frames.

use std::fmt;

use glam::Vec3;

use super::filter::Rules;
use super::path::{Trip, with_planner};
use super::planner::Planner;
use super::{NotFinite, Path, Query, require_finite};
use crate::NavMesh;

/// A path search that does a limited amount of work at a time. Begin one with [`Query::begin_search`].
///
/// It runs on the navmesh as it was when the search began, so a change cannot make it fail or start again.
#[doc(alias("initSlicedFindPath", "updateSlicedFindPath", "finalizeSlicedFindPath", "time slicing"))]
pub struct PathSearch {
    mesh: NavMesh,
    rules: Rules,
    /// `None` if the start is not near the navmesh.
    trip: Option<Trip>,
    planner: Box<Planner>,
    uses_landmarks: bool,
    has_ended: bool,
}

impl Query<'_> {
    /// Begins a search in slices. It gives the same path as [`find_path`](Self::find_path), but stays within the
    /// loaded tiles.
    pub fn begin_search(&self, start: Vec3, goal: Vec3) -> Result<PathSearch, NotFinite> {
        require_finite(&[start, goal], self.range)?;
        let trip = self.mesh.snap(start, self.range).map(|start| self.trip(start, goal));
        Ok(self.begin_trip(trip, false))
    }

    pub(crate) fn begin_trip(&self, trip: Option<Trip>, uses_landmarks: bool) -> PathSearch {
        let mut planner = Box::<Planner>::default();
        if let Some(trip) = trip {
            planner.begin(self, trip.start, trip.end);
        }
        let has_ended = trip.is_none();
        PathSearch { mesh: self.mesh.clone(), rules: self.rules(), trip, planner, uses_landmarks, has_ended }
    }

    /// Does the first `work` of a search, and keeps nothing of it unless it ends. Then it writes to `path`. Otherwise
    /// the error is the part of the work that landmarks would have cut down.
    pub(crate) fn try_trip(&self, trip: &Trip, uses_landmarks: bool, work: u64, path: &mut Path) -> Result<(), u64> {
        let landmarks = if uses_landmarks { self.mesh.landmarks() } else { None };
        with_planner(|planner| {
            planner.begin(self, trip.start, trip.end);
            let has_ended = planner.advance(self, landmarks, work);
            let detour_work = planner.note_detour_since(self.mesh, 0);
            if !has_ended {
                return Err(detour_work);
            }
            trip.write(self, planner, path);
            Ok(())
        })
    }
}

impl PathSearch {
    /// Does about `work` more units of work, and returns whether the search has ended. A unit is about one step from a
    /// polygon to the next. The same search takes the same work on every machine and in every run.
    pub fn advance(&mut self, work: u64) -> bool {
        self.advance_to(self.planner.work().saturating_add(work))
    }

    /// Goes on until the search has ended, or has done `work` in all.
    pub(crate) fn advance_to(&mut self, work: u64) -> bool {
        if !self.has_ended {
            let landmarks = if self.uses_landmarks { self.mesh.landmarks() } else { None };
            self.has_ended = self.planner.advance(&self.rules.on(&self.mesh), landmarks, work);
        }
        self.has_ended
    }

    /// See [`Planner::note_detour_since`].
    pub(crate) fn note_detour_since(&self, work: u64) -> u64 {
        self.planner.note_detour_since(&self.mesh, work)
    }

    /// The query that it began with.
    pub(crate) fn query(&self) -> Query<'_> {
        self.rules.on(&self.mesh)
    }

    /// Whether the search has ended.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The units of work that it has done.
    pub fn work_done(&self) -> u64 {
        self.planner.work()
    }

    /// Writes the best path so far. Before the search has ended, this is a partial path toward the goal, or a complete
    /// one that may not be the cheapest. The search can go on afterward.
    pub fn write_path(&mut self, path: &mut Path) {
        path.measure_on(&self.mesh);
        self.write_corners(path);
    }

    /// The same, but the path does not keep the navmesh alive.
    pub(crate) fn write_corners(&mut self, path: &mut Path) {
        path.clear();
        if let Some(trip) = &self.trip {
            trip.write(&self.rules.on(&self.mesh), &mut self.planner, path);
        }
    }
}

impl fmt::Debug for PathSearch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("PathSearch").field("work_done", &self.work_done()).field("has_ended", &self.has_ended).finish()
    }
}
