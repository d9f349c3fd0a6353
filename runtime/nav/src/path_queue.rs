//! Shares the work of path searches among the agents of a crowd.
//!
//! The budget is a number of slices, each a fixed amount of work. Most searches end in their first slice. The long ones
//! go on in later frames with what the new requests leave, so that a short search never waits for a long one.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::NavMesh;

/// The work of one slice. It is about a tenth of a millisecond.
pub(crate) const SLICE: u64 = 5000;
/// A long search gets at most this many slices in a frame, so that it does not make a few frames much slower.
const MAX_SLICES: usize = 2;
/// One in this many slices is kept for long searches, so that they end while new requests keep coming.
const LONG_SHARE: usize = 4;
/// Detours are counted for this many revisions of navmeshes.
const COUNTED_REVISIONS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PathRequest {
    pub number: u32,
    /// The frames since the request, or since its last slice.
    pub waited: u32,
    /// The work that its search has had.
    pub work: u64,
}

/// The work that searches on one revision of a navmesh have spent on detours.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detours {
    pub(crate) revision: u64,
    pub(crate) work: u64,
}

#[derive(Clone, Copy, Debug)]
struct Grant {
    number: u32,
    slices: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PathQueue {
    new: Vec<PathRequest>,
    long: Vec<PathRequest>,
    /// Sorted by number.
    grants: Vec<Grant>,
    /// Landmarks make a search end in fewer frames. So this count decides when agents use them, and not whether the
    /// navmesh happens to have them.
    pub detours: Vec<Detours>,
}

impl PathQueue {
    pub fn clear(&mut self) {
        self.new.clear();
        self.long.clear();
    }

    pub fn add(&mut self, request: PathRequest) {
        if request.work == 0 {
            self.new.push(request);
        } else {
            self.long.push(request);
        }
    }

    pub fn add_detours(&mut self, added: Detours) {
        if added.work == 0 {
            return;
        }
        match self.detours.iter_mut().find(|known| known.revision == added.revision) {
            Some(known) => known.work = known.work.saturating_add(added.work),
            None => {
                self.detours.truncate(COUNTED_REVISIONS - 1);
                self.detours.insert(0, added);
            }
        }
    }

    /// Gives out `budget` slices.
    pub fn decide(&mut self, budget: usize) {
        self.grants.clear();
        // The long searches that have had the most work go on, so that few hold memory at a time.
        let rank = |request: &PathRequest| (Reverse(request.work), Reverse(request.waited), request.number);
        let mut kept = budget.div_ceil(LONG_SHARE).min(MAX_SLICES * self.long.len());
        // A single slice goes to each kind in turn.
        if budget == 1 && self.long.iter().copied().min_by_key(rank).is_some_and(|first| first.waited <= 1) {
            kept = 0;
        }
        keep_first(&mut self.new, budget - kept, |request| (Reverse(request.waited), request.number));
        self.grants.extend(self.new.iter().map(|request| Grant { number: request.number, slices: 1 }));

        let mut left = budget - self.new.len();
        keep_first(&mut self.long, left.div_ceil(MAX_SLICES), rank);
        self.long.sort_unstable_by_key(rank);
        for request in &self.long {
            let slices = left.min(MAX_SLICES);
            self.grants.push(Grant { number: request.number, slices });
            left -= slices;
        }
        self.grants.sort_unstable_by_key(|grant| grant.number);
    }

    /// The work that an agent's search may do in this frame.
    pub fn work_for(&self, number: u32) -> u64 {
        let place = self.grants.binary_search_by_key(&number, |grant| grant.number);
        place.map_or(0, |place| SLICE * self.grants[place].slices as u64)
    }

    /// The agents whose long searches go on in this frame.
    pub fn served_long_searches(&self) -> impl Iterator<Item = u32> {
        self.long.iter().map(|request| request.number)
    }

    pub fn uses_landmarks(&self, mesh: &NavMesh) -> bool {
        self.detours.iter().any(|known| known.revision == mesh.revision && mesh.are_landmarks_paid_by(known.work))
    }
}

fn keep_first<K: Ord>(requests: &mut Vec<PathRequest>, count: usize, rank: impl Fn(&PathRequest) -> K) {
    if requests.len() > count {
        requests.select_nth_unstable_by_key(count, rank);
        requests.truncate(count);
    }
}
