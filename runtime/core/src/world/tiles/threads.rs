//! The threads that a world works on.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use prowl_base::pool::Pool;

/// A piece of background work. See [`Threads::with_background_pool`].
pub type BackgroundJob = Box<dyn FnOnce() + Send>;

/// Which threads run a world's steps, and which work in the background. Those read and bake tiles, and work ahead on long
/// path searches. No result depends on this.
///
/// By default, a step uses the current rayon pool, and all worlds share a background thread for every two cores. A step's
/// threads never take on background jobs. Worlds that have clones of one `Threads` share its threads.
#[derive(Clone, Default)]
#[doc(alias("ThreadPool", "JobSystem", "TaskPool"))]
pub struct Threads {
    pub(crate) step: Option<Pool>,
    background: Background,
}

#[derive(Clone, Default)]
enum Background {
    #[default]
    Shared,
    /// With no pool, a tile is made in the step in which it arrives.
    Own(Option<Pool>),
    OfGame(Arc<dyn Fn(BackgroundJob) + Send + Sync>),
}

const MAX_THREADS: usize = 256;

static SHARED: LazyLock<Option<Pool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    Pool::new("prowl tiles", cores.div_ceil(2))
});

impl Threads {
    /// Runs steps on this many threads of their own. With 0, steps use the current rayon pool. Without the `threads`
    /// feature, this does nothing.
    pub fn with_step_threads(self, count: usize) -> Self {
        Self { step: Pool::new("prowl step", count.min(MAX_THREADS)), ..self }
    }

    /// Runs background work on this many threads of its own. With 0, or without the `threads` feature, a tile is made
    /// in the step in which it arrives.
    pub fn with_background_threads(self, count: usize) -> Self {
        Self { background: Background::Own(Pool::new("prowl tiles", count.min(MAX_THREADS))), ..self }
    }

    /// Runs background work on the game's own threads. `spawn` must queue the job and return, and the game must run
    /// every job. This works without the `threads` feature too.
    pub fn with_background_pool(self, spawn: impl Fn(BackgroundJob) + Send + Sync + 'static) -> Self {
        Self { background: Background::OfGame(Arc::new(spawn)), ..self }
    }

    pub(in crate::world) fn has_background(&self) -> bool {
        match &self.background {
            Background::Shared => SHARED.is_some(),
            Background::Own(pool) => pool.is_some(),
            Background::OfGame(_) => true,
        }
    }

    /// If there are no background threads, the job is dropped.
    pub(in crate::world) fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        let pool = match &self.background {
            Background::Shared => &*SHARED,
            Background::Own(pool) => pool,
            Background::OfGame(spawn) => return spawn(Box::new(job)),
        };
        if let Some(pool) = pool {
            pool.spawn(|| {
                // The system may wake this thread on the core of the step that queued the job. The step must end first.
                std::thread::yield_now();
                job();
            });
        }
    }
}

impl std::fmt::Debug for Threads {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Threads")
    }
}
