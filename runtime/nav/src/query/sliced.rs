//! Searches that are spread over several frames.

use std::fmt;

use glam::Vec3;

use super::filter::Rules;
use super::path::{Trip, with_planner};
use super::planner::Planner;
use super::{Location, NotFinite, Path, Query, require_finite};
use crate::NavMesh;
use crate::mesh::TileId;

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
    has_ended: bool,
}

impl Query<'_> {
    /// Begins a search in slices. It gives the same path as [`find_path`](Self::find_path), but stays within the
    /// loaded tiles.
    pub fn begin_search(&self, start: Vec3, goal: Vec3) -> Result<PathSearch, NotFinite> {
        require_finite(&[start, goal], self.range)?;
        let trip = self.mesh.snap(start, self.range).map(|start| self.trip(start, goal));
        let mut planner = Box::<Planner>::default();
        if let Some(trip) = trip {
            planner.begin(self, trip.start, trip.end);
        }
        Ok(PathSearch { mesh: self.mesh.clone(), rules: self.rules(), trip, planner, has_ended: trip.is_none() })
    }
}

impl PathSearch {
    /// Does about `work` more units of work, and returns whether the search has ended. A unit is about one step from a
    /// polygon to the next. The same search takes the same work on every machine and in every run.
    pub fn advance(&mut self, work: u64) -> bool {
        if !self.has_ended {
            let total = self.planner.work().saturating_add(work);
            self.has_ended = self.planner.advance(&self.rules.on(&self.mesh), None, total);
        }
        self.has_ended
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
        path.clear();
        path.measure_on(&self.mesh);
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

/// How far an agent's search may go in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Slice {
    /// The work of the search so far, and the work in all after this frame.
    pub work_before: u64,
    pub work_after: u64,
    pub uses_landmarks: bool,
}

pub(crate) struct SliceResult {
    /// `None` if the search has not ended.
    pub trip: Option<Trip>,
    /// The part of this slice that landmarks would have cut down.
    pub detour_work: u64,
}

/// The state of an agent's search between two frames. It is only a cache: each slice has the result of a search from
/// the beginning, on the navmesh as it is then. So it is not saved, and a copy starts without it.
#[derive(Default)]
pub(crate) struct SearchCache(Option<Box<Paused>>);

struct Paused {
    planner: Planner,
    trip: Trip,
    rules: Rules,
    uses_landmarks: bool,
    revision: u64,
}

impl Clone for SearchCache {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl fmt::Debug for SearchCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("SearchCache")
    }
}

impl Paused {
    /// Returns whether the state is right for this query. If so, it now counts as being of the query's navmesh.
    fn carry_over(&mut self, query: &Query, start: Location, goal: Vec3, slice: Slice) -> bool {
        if self.rules != query.rules() || self.uses_landmarks != slice.uses_landmarks || self.trip.start != start {
            return false;
        }
        let revision = std::mem::replace(&mut self.revision, query.mesh.revision);
        if revision == query.mesh.revision {
            return true;
        }
        let Some(changes) = query.mesh.changes_since(revision) else { return false };
        let changed = changes.iter().flat_map(|change| &change.tiles).map(|&position| TileId::from(position));
        let end_before = self.trip.end;
        self.trip = query.trip(start, goal);
        !self.uses_landmarks && self.trip.end == end_before && self.planner.is_unaffected_by(query, changed)
    }
}

impl SearchCache {
    /// Writes to `path` only if the search ends. The goal must be the same on each call.
    pub fn advance(
        &mut self,
        query: &Query,
        start: Location,
        goal: Vec3,
        slice: Slice,
        path: &mut Path,
    ) -> SliceResult {
        let landmarks = if slice.uses_landmarks { query.mesh.landmarks() } else { None };
        let mut run = |planner: &mut Planner, trip: &Trip| {
            let has_ended = planner.advance(query, landmarks, slice.work_after);
            let detour_work = planner.detour_work().saturating_sub(slice.work_before);
            if detour_work > 0 {
                query.mesh.note_detour(detour_work);
            }
            if has_ended {
                trip.write(query, planner, path);
            }
            SliceResult { trip: if has_ended { Some(*trip) } else { None }, detour_work }
        };
        // Most searches end in their first slice. The others may wait long for their second, and hold no memory meanwhile.
        if slice.work_before == 0 {
            let trip = query.trip(start, goal);
            return with_planner(|planner| {
                planner.begin(query, trip.start, trip.end);
                run(planner, &trip)
            });
        }
        self.0.take_if(|paused| !paused.carry_over(query, start, goal, slice));
        let paused = self.0.get_or_insert_with(|| {
            let trip = query.trip(start, goal);
            let mut planner = Planner::default();
            planner.begin(query, trip.start, trip.end);
            let Slice { uses_landmarks, .. } = slice;
            Box::new(Paused { planner, trip, rules: query.rules(), uses_landmarks, revision: query.mesh.revision })
        });
        run(&mut paused.planner, &paused.trip)
    }
}
