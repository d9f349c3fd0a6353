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
    /// It waits for the checker.
    awaited: Option<Job>,
    /// The latest runs of each scenario, with the revision of the documents that they are of.
    pub cases: BTreeMap<AssetPath, (u64, Vec<Case>)>,
    /// Of the scenarios that were run last.
    pub coverage: Option<Coverage>,
    /// How many those were.
    pub covered_by: usize,
    pub shows_coverage: bool,
    /// What the last job was given, and the latest revision of the documents that is known to be the same.
    assets: Assets,
    revision: u64,
    /// The last that was compared with it.
    compared: u64,
}

impl ScenarioWorker {
    pub fn new(wake: Waker) -> Self {
        let (wanted, progress) = (Arc::new(AtomicU64::new(0)), Arc::new(AtomicU32::new(0)));
        let (own, shown) = (wanted.clone(), progress.clone());
        let thread = Background::new(wake, move |(number, project, job): (u64, Project, Job), _| match job {
            Job::Run(files) => {
                let suite = Suite::new(&project, &files);
                let (cases, begun) = (Vec::from_iter(suite.cases(None)), AtomicU32::new(0));
                let goes_on = || {
                    let share = begun.fetch_add(1, Ordering::Relaxed) as f32 / cases.len() as f32;
                    shown.store(share.to_bits(), Ordering::Relaxed);
                    own.load(Ordering::Relaxed) == number
                };
                // The checker and the bake share the usual pool, and must not wait behind scenarios.
                let run = || suite.run(&cases, goes_on);
                Reply::Ran(rayon::ThreadPoolBuilder::new().build().map_or_else(|_| run(), |pool| pool.install(run)))
            }
            Job::Record(file, seed) => {
                let recording = ScenarioRunner::new(&project, &file).map(|trial| trial.record(Seed(seed)));
                Reply::Recorded(number, recording.map_err(|error| error.to_string()))
            }
        });
        Self {
            thread,
            wanted,
            progress,
            awaited: None,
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
        self.awaited.is_some() || self.thread.is_busy()
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    pub fn run(&mut self, files: Vec<AssetPath>) {
        self.awaited = Some(Job::Run(files));
    }

    /// Opens one run in the timeline, at its failure if it has one.
    pub fn watch(&mut self, file: &AssetPath, seed: u64) {
        self.awaited = Some(Job::Record(file.clone(), seed));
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
        self.follow(revision, assets);
        if let Some(project) = project
            && let Some(job) = self.awaited.take()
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

    /// A save or an undo makes a new revision of what may be the very same assets.
    fn follow(&mut self, revision: u64, assets: &Assets) {
        if std::mem::replace(&mut self.compared, revision) != revision && self.assets == *assets {
            let old = std::mem::replace(&mut self.revision, revision);
            self.cases.values_mut().filter(|(of, _)| *of == old).for_each(|(of, _)| *of = revision);
        }
    }
}

impl Drop for ScenarioWorker {
    fn drop(&mut self) {
        self.cancel();
    }
}
