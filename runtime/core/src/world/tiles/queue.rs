//! The tiles that are on their way, in the order in which they arrive.

use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_nav::TilePosition;
use serde::{Deserialize, Serialize};

use super::edits::Version;
use super::job::Job;
use super::{Threads, TileTiming};

/// A tile arrives no sooner than this many seconds after it was asked for, when arrivals are at fixed ticks.
pub(super) const FIXED_DELAY: f32 = 0.1;
/// One more tile arrives in each tick for every so many that wait, so that a long queue takes a few seconds.
const WAITING_PER_ARRIVAL: usize = 64;
const MAX_ARRIVALS: usize = 16;
/// How many tiles are made ahead of their arrival. It limits the memory that they take.
const MADE_AHEAD: usize = 64;

/// Why a tile is wanted. Earlier kinds arrive first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Urgency {
    /// For `Input::Bake`, whose result a script may use in its next call.
    NextTick,
    Edit,
    #[default]
    Streaming,
}

/// A tile that has been asked for. This is also its saved form.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Request {
    pub position: TilePosition,
    pub urgency: Urgency,
    /// The tick in which it was asked for.
    pub tick: u64,
    /// The version of the geometry that it is made from.
    pub version: Version,
    /// The version of the tile that the navmesh has meanwhile. `None` if it is not loaded.
    pub present: Option<Version>,
    /// The geometry has changed here again, so the tile is asked for again when it arrives.
    pub is_outdated: bool,
}

type Place = (Urgency, u64);

#[derive(Clone, Default)]
pub(super) struct Queue {
    in_order: BTreeMap<Place, (Request, Arc<Job>)>,
    places: BTreeMap<TilePosition, Place>,
    count_pushed: u64,
}

impl Queue {
    /// Replaces any request for the same tile.
    pub fn push(&mut self, request: Request, job: Arc<Job>) {
        self.remove(request.position);
        let place = (request.urgency, self.count_pushed);
        self.count_pushed += 1;
        self.places.insert(request.position, place);
        self.in_order.insert(place, (request, job));
    }

    pub fn remove(&mut self, position: TilePosition) -> Option<Request> {
        self.in_order.remove(&self.places.remove(&position)?).map(|(request, _)| request)
    }

    pub fn job_of(&self, position: TilePosition) -> Option<Arc<Job>> {
        self.in_order.get(self.places.get(&position)?).map(|(_, job)| job.clone())
    }

    pub fn contains(&self, position: TilePosition) -> bool {
        self.places.contains_key(&position)
    }

    pub fn get_mut(&mut self, position: TilePosition) -> Option<&mut Request> {
        self.in_order.get_mut(self.places.get(&position)?).map(|(request, _)| request)
    }

    pub fn requests(&self) -> impl ExactSizeIterator<Item = &Request> {
        self.in_order.values().map(|(request, _)| request)
    }

    pub fn has_urgent_request(&self) -> bool {
        self.requests().next().is_some_and(|request| request.urgency == Urgency::NextTick)
    }

    /// The requests whose tiles are made now.
    fn front(&self) -> impl Iterator<Item = &(Request, Arc<Job>)> {
        let entries = self.in_order.values().enumerate();
        let front =
            entries.take_while(|(index, (request, _))| *index < MADE_AHEAD || request.urgency == Urgency::NextTick);
        front.map(|(_, entry)| entry)
    }

    pub fn start_jobs(&self, threads: &Threads) {
        for (_, job) in self.front() {
            job.start(threads);
        }
    }

    /// The tiles that arrive in a tick. `delay` is [`FIXED_DELAY`] in ticks.
    pub fn due(&self, tick: u64, delay: u64, timing: TileTiming) -> Vec<TilePosition> {
        let limit = self.in_order.len().div_ceil(WAITING_PER_ARRIVAL).min(MAX_ARRIVALS);
        let mut due = Vec::new();
        for (request, job) in self.front() {
            let is_urgent = request.urgency == Urgency::NextTick;
            if !is_urgent && due.len() >= limit {
                break;
            }
            let is_due = match timing {
                TileTiming::Fixed => request.tick.saturating_add(delay) <= tick,
                TileTiming::WhenReady => !job.is_in_background(),
            };
            if is_urgent || is_due {
                due.push(request.position);
            }
        }
        due
    }
}
