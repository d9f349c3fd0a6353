//! Thread pools that are apart from rayon's global one, so that a step's threads never take on a long job.

/// A pool of threads. Without the `threads` feature there is none.
#[derive(Clone)]
pub struct Pool {
    #[cfg(feature = "threads")]
    threads: std::sync::Arc<rayon::ThreadPool>,
}

#[cfg(feature = "threads")]
impl Pool {
    /// `None` if `count` is 0, or if the system starts no more threads.
    pub fn new(name: &'static str, count: usize) -> Option<Self> {
        if count == 0 {
            return None;
        }
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).thread_name(move |_| name.to_owned());
        Some(Self { threads: builder.build().ok()?.into() })
    }

    /// Runs `work`, and its parallel parts, on the pool's threads. Returns when it has ended.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }

    /// Queues `work` behind the jobs that were queued before, and returns at once.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        self.threads.spawn_fifo(work);
    }
}

#[cfg(not(feature = "threads"))]
impl Pool {
    /// Always `None`.
    pub fn new(_: &'static str, _: usize) -> Option<Self> {
        None
    }

    /// Runs `work`.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        work()
    }

    /// Runs `work`.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        work();
    }
}

/// Runs a long parallel job, such as a bake, on threads that no step uses. There are as many as in rayon's global pool.
/// A caller that is inside a pool already has chosen that pool, and the job stays there.
pub fn apart_from_steps<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "threads")]
    if rayon::current_thread_index().is_none() {
        static POOL: std::sync::LazyLock<Option<Pool>> =
            std::sync::LazyLock::new(|| Pool::new("prowl bake", rayon::current_num_threads()));
        if let Some(pool) = &*POOL {
            return pool.run(work);
        }
    }
    work()
}
