//! Runs a project's scenarios on all cores, for `prowl test` and for the editor.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Assets, ProjectError};
use prowl_core::{Project, Seed};
use prowl_debug::Bookmark;
use prowl_debug::scenario::{Coverage, ScenarioRunner};
use rayon::prelude::*;

/// One scenario with one seed.
#[derive(Clone)]
pub struct Case {
    pub file: AssetPath,
    pub seed: u64,
    pub failure: Option<Bookmark>,
    pub took: Duration,
}

#[derive(Clone, Default)]
pub struct Results {
    /// By file, and then by seed.
    pub cases: Vec<Case>,
    pub coverage: Coverage,
}

/// The scenarios that are to run, or for each that cannot, why.
pub struct Suite(pub BTreeMap<AssetPath, Result<ScenarioRunner, ProjectError>>);

pub fn scenarios_in(assets: &Assets) -> impl Iterator<Item = &AssetPath> {
    assets.paths().filter(|path| path.kind() == Some(AssetKind::Scenario))
}

impl Suite {
    /// Each level is loaded once.
    pub fn new<'a>(project: &Project, files: impl IntoIterator<Item = &'a AssetPath>) -> Self {
        let mut stages = BTreeMap::new();
        let mut stage_of = |level: &AssetPath| {
            stages.entry(level.clone()).or_insert_with(|| project.load_stage(level).map(|it| it.0)).clone()
        };
        Self(
            files
                .into_iter()
                .map(|file| (file.clone(), ScenarioRunner::on_stage(project, file, &mut stage_of)))
                .collect(),
        )
    }

    /// Each scenario with each of `seeds`, or else with its own seeds. A scenario that cannot run is listed once, and
    /// fails.
    pub fn cases(&self, seeds: Option<&RangeInclusive<u64>>) -> impl Iterator<Item = (&AssetPath, u64)> {
        self.0.iter().flat_map(move |(file, runner)| {
            let seeds = runner.as_ref().map_or(0..=0, |runner| seeds.cloned().unwrap_or_else(|| runner.seeds()));
            seeds.map(move |seed| (file, seed))
        })
    }

    /// Runs the cases in parallel. Skips those that have not started when `should_continue` returns false.
    pub fn run(&self, cases: &[(&AssetPath, u64)], should_continue: impl Fn() -> bool + Sync) -> Results {
        let run_case = |&(file, seed): &(&AssetPath, u64)| {
            let began = Instant::now();
            let (failure, coverage) = match self.0[file].as_ref().map(|runner| runner.run(Seed(seed))) {
                Ok(outcome) => (outcome.failure, outcome.coverage),
                Err(error) => (
                    Some(Bookmark { tick: 0, agent: None, message: format!("It cannot run. {error}") }),
                    Coverage::default(),
                ),
            };
            Results { cases: vec![Case { file: file.clone(), seed, failure, took: began.elapsed() }], coverage }
        };
        cases.par_iter().with_max_len(1).filter(|_| should_continue()).map(run_case).reduce(
            Results::default,
            |mut all, more| {
                all.cases.extend(more.cases);
                all.coverage.merge(more.coverage);
                all
            },
        )
    }
}
