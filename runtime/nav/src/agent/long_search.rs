//! An agent's search that takes several frames.
//!
//! It keeps the version of the navmesh that it began on, so no change makes it repeat work or keeps it from ending. A
//! saved game does not have that version. So saving runs the search to its end, and stores the result and the number of
//! slices that it took. The agent still waits for that many slices, and gets its path in the same frame.
//!
//! In the same way, a background thread can do the slices before they are paid for. The frame then only counts them.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::route::Route;
use super::travel::CoarsePlan;
use crate::path_queue::{Detours, SLICE};
use crate::query::LevelSearch;
use crate::{Filter, PathSearch, Query};

/// A background job works up to this many slices ahead of the agent. So it is short, and tiles do not wait long for it.
const LEAD_SLICES: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LongSearch {
    pub goal: Vec3,
    /// The goal or threat position when the search began.
    pub planned_for: Vec3,
    /// What the crowd has yet to count.
    pub detours: Detours,
    /// `None` after the first slice, which only shows that the search is long. Many searches may wait for their second
    /// slice, so they hold no memory, and begin again with it.
    run: Option<SharedRun>,
    /// The slices of the run that the budget has paid for.
    paid_slices: usize,
}

/// Copies of an agent share one run, because its outcome does not depend on which of them does the work.
#[derive(Clone)]
struct SharedRun(Arc<Shared>);

struct Shared {
    run: Mutex<Run>,
    /// Whether a background job is queued or running.
    has_job: AtomicBool,
    /// Whether another thread is waiting for the lock. The job then ends after its present slice.
    is_awaited: AtomicBool,
}

struct Run {
    /// `None` when the outcome is complete.
    unfinished: Option<Unfinished>,
    outcome: Outcome,
}

struct Unfinished {
    search: PathSearch,
    goal: Vec3,
    filter: Filter,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "SearchOutcome")]
struct Outcome {
    /// Of the navmesh that the search runs on.
    revision: u64,
    /// For each slice, the part of its work that landmarks would have cut down.
    detour_work: Vec<u64>,
    route: Route,
    coarse: Option<CoarsePlan>,
}

/// The result of a search, and the revision of the navmesh that it is right for.
pub(super) struct Found {
    pub route: Route,
    pub coarse: Option<CoarsePlan>,
    pub revision: u64,
}

impl LongSearch {
    pub fn after_first_slice(goal: Vec3, planned_for: Vec3, detours: Detours) -> Self {
        Self { goal, planned_for, detours, run: None, paid_slices: 0 }
    }

    /// The work that the budget has paid for.
    pub fn work(&self) -> u64 {
        SLICE.saturating_mul((self.paid_slices as u64).saturating_add(1))
    }

    pub fn has_begun(&self) -> bool {
        self.run.is_some()
    }

    /// `route` is the agent's present one, of which a search may keep the end.
    pub fn begin(&mut self, query: &Query, filter: &Filter, search: LevelSearch, route: Route, uses_landmarks: bool) {
        let search = query.slice_search(Some(search), uses_landmarks);
        self.run = Some(SharedRun::new(Run {
            unfinished: Some(Unfinished { search, goal: self.goal, filter: filter.clone() }),
            outcome: Outcome { revision: query.mesh.revision, route, ..Outcome::default() },
        }));
    }

    /// Does the work of one frame.
    pub fn advance(&mut self, work: u64) -> Option<Found> {
        let mut run = self.run.as_ref()?.lock();
        let paid_before = self.paid_slices;
        self.paid_slices = paid_before.saturating_add((work / SLICE) as usize);
        run.work_up_to(self.paid_slices);
        let Outcome { revision, ref detour_work, ref route, ref coarse } = run.outcome;
        if run.unfinished.is_none() && detour_work.len() <= self.paid_slices {
            return Some(Found { route: route.clone(), coarse: coarse.clone(), revision });
        }
        let work = detour_work[paid_before..self.paid_slices].iter().copied().fold(0, u64::saturating_add);
        self.detours = Detours { revision, work };
        None
    }

    /// A job that does the work of the next few frames. `None` if there is one already, or if no work is left.
    pub fn job(&self) -> Option<impl FnOnce() + Send + use<>> {
        let SharedRun(shared) = self.run.as_ref()?;
        let has_work_left = shared.run.try_lock().is_ok_and(|run| run.unfinished.is_some());
        if !has_work_left || shared.has_job.swap(true, Relaxed) {
            return None;
        }
        let slices = self.paid_slices.saturating_add(LEAD_SLICES);
        let shared = Arc::downgrade(shared);
        Some(move || {
            let Some(shared) = shared.upgrade() else { return };
            if let Ok(mut run) = shared.run.try_lock() {
                while run.has_work_before(slices) && !shared.is_awaited.load(Relaxed) {
                    run.do_slice();
                }
            }
            shared.has_job.store(false, Relaxed);
        })
    }
}

impl Run {
    fn has_work_before(&self, slices: usize) -> bool {
        self.unfinished.is_some() && self.outcome.detour_work.len() < slices
    }

    fn work_up_to(&mut self, slices: usize) {
        while self.has_work_before(slices) {
            self.do_slice();
        }
    }

    fn do_slice(&mut self) {
        let Some(Unfinished { search, goal, filter }) = &mut self.unfinished else { return };
        let Outcome { detour_work, route, coarse, .. } = &mut self.outcome;
        let work_before = SLICE * detour_work.len() as u64;
        let ending = search.advance_to(work_before + SLICE);
        detour_work.push(search.note_detour_since(work_before));
        if let Some(ending) = ending {
            search.write_corners(&mut route.path);
            *coarse = route.begin_after(ending, &search.query(), filter, *goal);
            self.unfinished = None;
        }
    }
}

impl SharedRun {
    fn new(run: Run) -> Self {
        Self(Arc::new(Shared { run: Mutex::new(run), has_job: false.into(), is_awaited: false.into() }))
    }

    fn lock(&self) -> MutexGuard<'_, Run> {
        self.0.is_awaited.store(true, Relaxed);
        let run = self.0.run.lock().unwrap_or_else(PoisonError::into_inner);
        self.0.is_awaited.store(false, Relaxed);
        run
    }
}

impl Serialize for SharedRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut run = self.lock();
        run.work_up_to(usize::MAX);
        run.outcome.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SharedRun {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::new(Run { unfinished: None, outcome: Outcome::deserialize(deserializer)? }))
    }
}

/// How far the run is ahead of the agent is not part of the agent's state.
impl fmt::Debug for SharedRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("SharedRun")
    }
}
