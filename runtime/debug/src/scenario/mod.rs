//! Runs scenarios: the tests that designers write.
//!
//! ```no_run
//! use prowl_core::logic::AssetPath;
//! use prowl_core::{Project, Seed};
//! use prowl_debug::scenario::ScenarioRunner;
//!
//! let runner = ScenarioRunner::new(&Project::load("ai")?, &AssetPath::new("chase.scenario.ron"))?;
//! assert_eq!(runner.run(Seed(3)).failure, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod capture;
mod coverage;
mod expectation;
mod facts;

pub use coverage::Coverage;
use expectation::ExpectationChecker;

use crate::{Bookmark, Recording};
use prowl_core::logic::{AssetPath, Severity};
use prowl_core::project::{Finding, Project, ProjectError, Scenario, TimedAction};
use prowl_core::sim::Stage;
use prowl_core::world::{Seed, TileTiming, Watch, World};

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
    /// The first failure: its tick, its agent, what was expected and what happened instead.
    pub failure: Option<Bookmark>,
    /// The logic that ran until then.
    pub coverage: Coverage,
}

impl ScenarioRunner {
    /// Loads the level of the scenario in this file, and bakes it if needed.
    pub fn new(project: &Project, file: &AssetPath) -> Result<Self, ProjectError> {
        Self::on_stage(project, file, |level| Ok(project.load_stage(level)?.0))
    }

    /// Like [`new`](Self::new), but `stage_of` supplies the level's geometry and navmeshes, for example from a cache.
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
        world.set_tile_timing(TileTiming::Fixed);
        world.set_watch(Watch { is_of_all: true, ..Watch::default() });
        world
    }

    /// Runs it to its end, or to its first failure.
    pub fn run(&self, seed: Seed) -> Outcome {
        let mut world = self.world(seed);
        let mut coverage = Coverage::default();
        let failure = self.play(&mut world, |world| {
            world.step();
            coverage.after_step(world);
        });
        Outcome { failure, coverage }
    }

    /// Like [`run`](Self::run), but returns a recording with a bookmark at the failure.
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
        let mut due = due.into_iter().peekable();
        let end = start.ticks_in(self.scenario.seconds).max(1);
        let mut checkers =
            Vec::from_iter(self.scenario.expect.iter().map(|it| ExpectationChecker::new(it, start, end)));
        for tick in 0..end {
            while let Some((_, TimedAction { at, action })) = due.next_if(|(due, _)| *due <= tick) {
                if let Err(problem) = actions::perform(action, world) {
                    return Some(Bookmark {
                        tick,
                        agent: None,
                        message: format!("The action at {at} s failed. {problem}"),
                    });
                }
            }
            step(world);
            if let Some(failure) = checkers.iter_mut().find_map(|checker| checker.after_step(world)) {
                return Some(failure);
            }
        }
        None
    }
}
