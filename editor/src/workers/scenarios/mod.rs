//! Runs scenarios in the background.

pub mod suite;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use prowl_core::logic::AssetPath;
use prowl_core::project::Assets;
use prowl_core::{Project, Seed};
use prowl_debug::Recording;
use prowl_debug::scenario::{Coverage, ScenarioRunner};

use super::background::{Background, Waker};
use super::scenarios::suite::{Case, Results, Suite};

enum Job {
    Run(Vec<AssetPath>),
    Record(AssetPath, u64),
}

enum Reply {
    Ran(Results),
    Recorded(u64, Result<Recording, String>),
}

pub struct ScenarioWorker {
    thread: Background<(u64, Project, Job), Reply>,
    /// The number of the job that is wanted. Any other stops early.
    wanted: Arc<AtomicU64>,
    /// The share of its runs that the job has begun, as the bits of an `f32`.
    progress: Arc<AtomicU32>,
    /// A job that waits for the checker to finish.
    queued_job: Option<Job>,
    /// The latest runs of each scenario, with the revision of the documents that they are of.
    pub cases: BTreeMap<AssetPath, (u64, Vec<Case>)>,
    /// The coverage of the scenarios that ran last.
    pub coverage: Option<Coverage>,
    /// The number of scenarios in `coverage`.
    pub covered_by: usize,
    pub shows_coverage: bool,
    /// What the last job was given, and the latest revision of the documents that is known to be the same.
    assets: Assets,
    revision: u64,
    /// The last revision that was compared with `assets`.
    compared: u64,
}

impl ScenarioWorker {
    pub fn new(wake: Waker) -> Self {
        let wanted = Arc::new(AtomicU64::new(0));
        let progress = Arc::new(AtomicU32::new(0));
        let thread_wanted = wanted.clone();
        let thread_progress = progress.clone();
        let thread = Background::new(wake, move |(number, project, job): (u64, Project, Job), _| match job {
            Job::Run(files) => {
                let suite = Suite::new(&project, &files);
                let cases = Vec::from_iter(suite.cases(None));
                let begun = AtomicU32::new(0);
                let should_continue = || {
                    let share = begun.fetch_add(1, Ordering::Relaxed) as f32 / cases.len() as f32;
                    thread_progress.store(share.to_bits(), Ordering::Relaxed);
                    thread_wanted.load(Ordering::Relaxed) == number
                };
                // The checker and the bake share the usual pool, and must not wait behind scenarios.
                let run = || suite.run(&cases, should_continue);
                Reply::Ran(rayon::ThreadPoolBuilder::new().build().map_or_else(|_| run(), |pool| pool.install(run)))
            }
            Job::Record(file, seed) => {
                let recording = ScenarioRunner::new(&project, &file).map(|runner| runner.record(Seed(seed)));
                Reply::Recorded(number, recording.map_err(|error| error.to_string()))
            }
        });
        Self {
            thread,
            wanted,
            progress,
            queued_job: None,
            cases: BTreeMap::new(),
            coverage: None,
            shows_coverage: true,
            covered_by: 0,
            assets: Assets::default(),
            revision: 0,
            compared: 0,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.queued_job.is_some() || self.thread.is_busy()
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    pub fn run(&mut self, files: Vec<AssetPath>) {
        self.queued_job = Some(Job::Run(files));
    }

    /// Opens one run in the timeline, at its failure if it has one.
    pub fn watch(&mut self, file: &AssetPath, seed: u64) {
        self.queued_job = Some(Job::Record(file.clone(), seed));
    }

    /// The runs that are under way still finish.
    pub fn cancel(&self) {
        self.wanted.fetch_add(1, Ordering::Relaxed);
    }

    /// Starts the awaited job, and takes in results. `project` is `None` while edits are unchecked. Returns a
    /// recording that was asked for, once it is ready.
    pub fn update(
        &mut self,
        revision: u64,
        assets: &Assets,
        project: Option<&Project>,
        block: bool,
    ) -> Option<Result<Recording, String>> {
        self.update_revision(revision, assets);
        if let Some(project) = project
            && let Some(job) = self.queued_job.take()
        {
            let number = self.wanted.fetch_add(1, Ordering::Relaxed) + 1;
            self.revision = revision;
            self.assets = assets.clone();
            self.progress.store(0, Ordering::Relaxed);
            self.thread.start((number, project.clone(), job));
        }
        match self.thread.poll(block)? {
            Reply::Ran(results) => {
                self.store(results);
                None
            }
            Reply::Recorded(number, recording) if number == self.wanted.load(Ordering::Relaxed) => Some(recording),
            Reply::Recorded(..) => None,
        }
    }

    fn store(&mut self, Results { cases, coverage }: Results) {
        self.covered_by = 0;
        for of_file in cases.chunk_by(|a, b| a.file == b.file) {
            self.cases.insert(of_file[0].file.clone(), (self.revision, of_file.to_vec()));
            self.covered_by += 1;
        }
        self.coverage = Some(coverage);
    }

    /// Keeps results current when a save or an undo makes a new revision with the same assets.
    fn update_revision(&mut self, revision: u64, assets: &Assets) {
        if std::mem::replace(&mut self.compared, revision) != revision && self.assets == *assets {
            let old = std::mem::replace(&mut self.revision, revision);
            for (case_revision, _) in self.cases.values_mut() {
                if *case_revision == old {
                    *case_revision = revision;
                }
            }
        }
    }
}

impl Drop for ScenarioWorker {
    fn drop(&mut self) {
        self.cancel();
    }
}
