//! Runs scenarios: the tests that designers write.
//!
//! ```no_run
//! use prowl_runtime::logic::AssetPath;
//! use prowl_runtime::scenario::Trial;
//! use prowl_runtime::{Project, Seed};
//!
//! let trial = Trial::new(&Project::load("ai")?, &AssetPath::new("chase.scenario.ron"))?;
//! assert_eq!(trial.run(Seed(3)).failure, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod capture;
mod coverage;
mod facts;
mod judge;

pub use coverage::Coverage;
use judge::ExpectationChecker;

use crate::{Bookmark, Recording};
use prowl_core::logic::{AssetPath, Severity};
use prowl_core::project::{Finding, Project, ProjectError, Scenario, TimedAction};
use prowl_core::sim::Stage;
use prowl_core::world::{Seed, Watch, World};

/// A scenario that is ready to run, with any seed and on any thread.
#[derive(Clone)]
pub struct ScenarioRunner {
    project: Project,
    scenario: Scenario,
    level: AssetPath,
    stage: Stage,
}

/// How one run of a scenario went.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The first thing that went wrong: when, to whom, what was expected and what happened instead.
    pub failure: Option<Bookmark>,
    /// The logic that ran until then.
    pub coverage: Coverage,
}

impl ScenarioRunner {
    /// Loads the level of the scenario in this file, and bakes it if it must.
    pub fn new(project: &Project, file: &AssetPath) -> Result<Self, ProjectError> {
        Self::on_stage(project, file, |level| Ok(project.load_stage(level)?.0))
    }

    /// The same, for one who may have the level's geometry already.
    pub fn on_stage(
        project: &Project,
        file: &AssetPath,
        stage_of: impl FnOnce(&AssetPath) -> Result<Stage, ProjectError>,
    ) -> Result<Self, ProjectError> {
        ProjectError::unless_empty(
            project.findings().iter().filter(|it| it.severity == Severity::Error && it.file == *file),
        )?;
        let scenario =
            project.assets().scenario(file).ok_or_else(|| Finding::error(file, "The project has no such scenario."))?;
        let level = project.find_level(project.assets().level_of(scenario).as_ref().map(AssetPath::as_str))?;
        project.require_playable(&level)?;
        Ok(Self { project: project.clone(), scenario: scenario.clone(), stage: stage_of(&level)?, level })
    }

    /// The seeds that its file asks for.
    pub fn seeds(&self) -> std::ops::RangeInclusive<u64> {
        self.scenario.seeds.0..=self.scenario.seeds.1
    }

    fn world(&self, seed: Seed) -> World {
        let mut world = World::on_stage(&self.project, &self.level, self.stage.clone(), seed)
            .expect("the level was found to be playable");
        world.set_watch(Watch { is_of_all: true, ..Watch::default() });
        world
    }

    /// Runs it to its end, or to its first failure.
    pub fn run(&self, seed: Seed) -> Outcome {
        let (mut world, mut coverage) = (self.world(seed), Coverage::default());
        let failure = self.play(&mut world, |world| {
            world.step();
            coverage.after_step(world);
        });
        Outcome { failure, coverage }
    }

    /// The same run as a recording, with a bookmark at its failure.
    pub fn record(&self, seed: Seed) -> Recording {
        let mut world = self.world(seed);
        let mut recording = Recording::new(&world);
        recording.bookmark = self.play(&mut world, |world| recording.step(world));
        recording
    }

    fn play(&self, world: &mut World, mut step: impl FnMut(&mut World)) -> Option<Bookmark> {
        let start = world.clock();
        let mut due = Vec::from_iter(self.scenario.happenings.iter().map(|it| (start.ticks_in(it.at), it)));
        due.sort_by_key(|(tick, _)| *tick);
        let (mut due, end) = (due.into_iter().peekable(), start.ticks_in(self.scenario.seconds).max(1));
        let mut judges = Vec::from_iter(self.scenario.expect.iter().map(|it| ExpectationChecker::new(it, start, end)));
        for tick in 0..end {
            while let Some((_, TimedAction { at, action })) = due.next_if(|(due, _)| *due <= tick) {
                if let Err(fault) = actions::perform(action, world) {
                    return Some(Bookmark {
                        tick,
                        agent: None,
                        message: format!("What is to happen at {at} s cannot. {fault}"),
                    });
                }
            }
            step(world);
            if let Some(failure) = judges.iter_mut().find_map(|judge| judge.after_step(world)) {
                return Some(failure);
            }
        }
        None
    }
}
