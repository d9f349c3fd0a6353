//! The making of one tile, in the background.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use prowl_nav::TilePosition;

use super::Threads;
use crate::sim::{MadeTile, TileMaker};

/// Whichever thread first needs the result makes it. Dropping the job cancels it, unless it is running.
pub(super) struct Job {
    maker: Arc<TileMaker>,
    position: TilePosition,
    is_queued: AtomicBool,
    result: OnceLock<MadeTile>,
}

impl Job {
    pub fn new(maker: Arc<TileMaker>, position: TilePosition) -> Arc<Self> {
        Arc::new(Self { maker, position, is_queued: AtomicBool::new(false), result: OnceLock::new() })
    }

    /// Hands the job to the background threads, if there are any and they do not have it yet.
    pub fn start(self: &Arc<Self>, threads: &Threads) {
        if self.is_queued.load(Relaxed) || !threads.has_background() {
            return;
        }
        let job = Arc::downgrade(self);
        threads.spawn(move || {
            if let Some(job) = job.upgrade() {
                job.wait();
            }
        });
        self.is_queued.store(true, Relaxed);
    }

    /// Whether a background thread has the job, and has not finished it.
    pub fn is_in_background(&self) -> bool {
        self.is_queued.load(Relaxed) && self.result.get().is_none()
    }

    pub fn wait(&self) -> &MadeTile {
        self.result.get_or_init(|| self.maker.make(self.position))
    }
}
