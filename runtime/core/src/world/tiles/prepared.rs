//! Joins the next step's tiles to a copy of the navmesh in the background, so that the step only swaps the two.
//!
//! A navmesh depends only on what it holds. So the result is the same as if the step had made the change itself, and the
//! step does that whenever the copy is late or out of date.

use std::sync::{Arc, OnceLock};

use prowl_nav::{NavMesh, TilePosition};

use super::Threads;
use super::job::Job;
use super::profile_tiles::{ProfileTiles, TileChange};
use crate::sim::MadeTile;

/// The most ticks that a finished tile waits. A navmesh that changes in every tick may never be prepared in time.
const MAX_WAIT: u64 = 4;

/// A tile that arrives, with the job that makes it, or a tile that is unloaded.
#[derive(Clone)]
pub(super) struct Exchange {
    pub position: TilePosition,
    pub job: Option<Arc<Job>>,
}

impl Exchange {
    /// This waits for the job.
    pub fn change(&self) -> TileChange {
        let made = self.job.as_ref().map_or_else(MadeTile::default, |job| job.wait().clone());
        TileChange { position: self.position, made }
    }
}

impl PartialEq for Exchange {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position && self.job.as_ref().map(Arc::as_ptr) == other.job.as_ref().map(Arc::as_ptr)
    }
}

pub(super) struct PreparedMesh {
    /// While this is held, any change to the world's navmesh makes a new copy, so the pointers then differ.
    before: Arc<NavMesh>,
    exchanges: Vec<Exchange>,
    /// The tick at which the first of the attempts began that have not been used.
    pub since: u64,
    /// `None` if the navmesh refused a tile. The step then reports that.
    after: OnceLock<Option<Arc<NavMesh>>>,
}

impl PreparedMesh {
    /// The tiles that arrive must be made already.
    pub fn start(before: &Arc<NavMesh>, exchanges: Vec<Exchange>, since: u64, threads: &Threads) -> Arc<Self> {
        let prepared = Arc::new(Self { before: before.clone(), exchanges, since, after: OnceLock::new() });
        let wanted = Arc::downgrade(&prepared);
        threads.spawn(move || {
            let Some(prepared) = wanted.upgrade() else { return };
            let mut mesh = NavMesh::clone(&prepared.before);
            let refusals = apply_changes(&mut mesh, &Vec::from_iter(prepared.exchanges.iter().map(Exchange::change)));
            _ = prepared.after.set(if refusals.is_empty() { Some(Arc::new(mesh)) } else { None });
        });
        prepared
    }

    /// Whether it is what the next step would do, if its tiles arrived then.
    pub fn is_for(&self, mesh: &Arc<NavMesh>, tiles: &ProfileTiles) -> bool {
        Arc::ptr_eq(&self.before, mesh) && tiles.exchanges(self.arrivals().collect()) == self.exchanges
    }

    /// Whether the background work is still going on, and is still of use.
    pub fn is_worth_waiting_for(&self, mesh: &Arc<NavMesh>, tick: u64) -> bool {
        self.after.get().is_none() && Arc::ptr_eq(&self.before, mesh) && tick <= self.since + MAX_WAIT
    }

    pub fn arrivals(&self) -> impl Iterator<Item = TilePosition> {
        self.exchanges.iter().filter(|exchange| exchange.job.is_some()).map(|exchange| exchange.position)
    }

    /// The navmesh after these exchanges, if that is what has been prepared.
    pub fn result_for(&self, mesh: &Arc<NavMesh>, exchanges: &[Exchange]) -> Option<Arc<NavMesh>> {
        if Arc::ptr_eq(&self.before, mesh) && self.exchanges == exchanges { self.after.get()?.clone() } else { None }
    }
}

/// Returns a message for each tile that the navmesh refused.
pub(super) fn apply_changes(mesh: &mut NavMesh, tiles: &[TileChange]) -> Vec<String> {
    let mut refusals = Vec::new();
    mesh.change(|changes| {
        for TileChange { position, made } in tiles {
            changes.remove_tile(*position);
            if let Some(tile) = &made.tile
                && let Err(error) = changes.add_tile(tile.clone())
            {
                refusals.push(format!("Tile {position} was left out. {error}"));
            }
        }
    });
    refusals
}
