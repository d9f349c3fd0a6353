//! Searches that are spread over several frames.

use std::fmt;

use glam::Vec3;

use super::filter::Rules;
use super::landmarks::Landmarks;
use super::path::with_planner;
use super::planner::Planner;
use super::{Ending, LevelSearch, NotFinite, Path, Query, require_finite};
use crate::NavMesh;
use crate::coarse::Refine;

/// A path search that does a limited amount of work at a time. Begin one with [`Query::begin_search`].
///
/// It runs on the navmesh as it was when the search began, so a change cannot make it fail or start again.
#[doc(alias("initSlicedFindPath", "updateSlicedFindPath", "finalizeSlicedFindPath", "time slicing"))]
pub struct PathSearch {
    mesh: NavMesh,
    rules: Rules,
    /// `None` if the start is not near the navmesh.
    search: Option<LevelSearch>,
    planner: Box<Planner>,
    uses_landmarks: bool,
    ending: Option<Ending>,
}

impl Query<'_> {
    /// Begins a search in slices. It gives the same path as [`find_path`](Self::find_path).
    pub fn begin_search(&self, start: Vec3, goal: Vec3) -> Result<PathSearch, NotFinite> {
        require_finite(&[start, goal], self.range)?;
        let search = self.snap_start(start).map(|start| LevelSearch::new(start, goal, Refine::All));
        let mut search = self.slice_search(search, false);
        search.advance_to(0);
        Ok(search)
    }

    pub(crate) fn slice_search(&self, search: Option<LevelSearch>, uses_landmarks: bool) -> PathSearch {
        let planner = Box::default();
        PathSearch { mesh: self.mesh.clone(), rules: self.rules(), search, planner, uses_landmarks, ending: None }
    }

    /// Does the first `work` of a search, and keeps nothing of it unless it ends. Then it writes to `path`. Otherwise
    /// the error is the part of the work that landmarks would have cut down.
    pub(crate) fn try_search(
        &self,
        search: LevelSearch,
        uses_landmarks: bool,
        work: u64,
        path: &mut Path,
    ) -> Result<Ending, u64> {
        self.run_search(search, if uses_landmarks { self.mesh.landmarks() } else { None }, work, path)
    }

    /// Runs a search with no budget.
    pub(crate) fn finish_search(&self, search: LevelSearch, path: &mut Path) -> Option<Ending> {
        self.run_search(search, self.mesh.landmarks_if_found(), u64::MAX, path).ok()
    }

    fn run_search(
        &self,
        mut search: LevelSearch,
        landmarks: Option<&Landmarks>,
        work: u64,
        path: &mut Path,
    ) -> Result<Ending, u64> {
        with_planner(|planner| {
            let ending = search.advance(self, planner, landmarks, work);
            let detour_work = search.note_detour_since(planner, self.mesh, 0);
            if ending.is_some() {
                search.write(self, planner, path);
            }
            ending.ok_or(detour_work)
        })
    }
}

impl PathSearch {
    /// Does about `work` more units of work, and returns whether the search has ended. A unit is about one step from a
    /// polygon to the next. The same search takes the same work on every machine and in every run.
    pub fn advance(&mut self, work: u64) -> bool {
        self.advance_to(self.work_done().saturating_add(work));
        self.has_ended()
    }

    /// Goes on until the search has ended, or has done `work` in all.
    pub(crate) fn advance_to(&mut self, work: u64) -> Option<Ending> {
        let landmarks = if self.uses_landmarks { self.mesh.landmarks() } else { None };
        self.ending = self.search.as_mut()?.advance(&self.rules.on(&self.mesh), &mut self.planner, landmarks, work);
        self.ending
    }

    /// See [`Planner::note_detour_since`].
    pub(crate) fn note_detour_since(&self, work: u64) -> u64 {
        self.search.as_ref().map_or(0, |search| search.note_detour_since(&self.planner, &self.mesh, work))
    }

    /// The query that it began with.
    pub(crate) fn query(&self) -> Query<'_> {
        self.rules.on(&self.mesh)
    }

    /// Whether the search has ended.
    pub fn has_ended(&self) -> bool {
        self.search.is_none() || self.ending.is_some()
    }

    /// The units of work that it has done.
    pub fn work_done(&self) -> u64 {
        self.search.as_ref().map_or(0, |search| search.work(&self.planner))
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
        if let Some(search) = &mut self.search {
            search.write(&self.rules.on(&self.mesh), &mut self.planner, path);
        }
    }
}

impl fmt::Debug for PathSearch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("PathSearch")
            .field("work_done", &self.work_done())
            .field("has_ended", &self.has_ended())
            .finish()
    }
}
