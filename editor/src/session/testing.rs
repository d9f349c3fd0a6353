//! Runs scenarios in the background.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use prowl_core::logic::AssetPath;
use prowl_core::project::{Asset, Assets};
use prowl_core::{Project, Seed};
use prowl_debug::Recording;
use prowl_debug::scenario::{Coverage, ScenarioRunner};

use super::Session;
use crate::Waker;
use crate::workers::background::Background;
use crate::workers::scenarios::suite::{Case, Results, Suite};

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

impl Session {
    pub(super) fn update_tests(&mut self, block: bool) {
        self.scenarios.follow(self.docs.revision(), self.docs.assets());
        let is_checked = !self.has_pending_edits();
        if let Some(job) = self.scenarios.awaited.take_if(|_| is_checked) {
            let number = self.scenarios.wanted.fetch_add(1, Ordering::Relaxed) + 1;
            (self.scenarios.revision, self.scenarios.assets) = (self.docs.revision(), self.docs.assets().clone());
            self.scenarios.progress.store(0, Ordering::Relaxed);
            self.scenarios.thread.start((number, self.project.clone(), job));
        }
        match self.scenarios.thread.poll(block) {
            Some(Reply::Ran(Results { cases, coverage })) => {
                let of_file = |all: &[Case]| (all[0].file.clone(), (self.scenarios.revision, all.to_vec()));
                let by_file = Vec::from_iter(cases.chunk_by(|a, b| a.file == b.file).map(of_file));
                self.scenarios.covered_by = by_file.len();
                self.scenarios.cases.extend(by_file);
                self.scenarios.coverage = Some(coverage);
            }
            Some(Reply::Recorded(number, recording)) if number == self.scenarios.wanted.load(Ordering::Relaxed) => {
                self.refusal = recording.and_then(|it| self.open_recording(it)).err()
            }
            _ => {}
        }
    }

    /// The coverage that tints trees and machines. A run has its own colours.
    pub fn shown_coverage(&self) -> Option<&Coverage> {
        self.scenarios.coverage.as_ref().filter(|_| self.scenarios.shows_coverage && self.play.is_none())
    }

    /// Makes a scenario of the run up to the tick that is shown.
    pub fn save_run_as_scenario(&mut self, path: &AssetPath) -> Result<(), String> {
        let (recording, tick) = self.play.as_ref().ok_or("Nothing is playing.")?.recording()?;
        let scenario = recording.to_scenario(tick).map_err(|error| error.to_string())?;
        let scenario = scenario.ok_or("The run is so long that its beginning has been forgotten.")?;
        self.docs.set("Save the run as a scenario", path, Asset::Scenario(scenario));
        Ok(())
    }
}
