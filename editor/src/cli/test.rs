//! `prowl test`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;
use prowl_core::logic::AssetKind;
use prowl_core::project::MAX_SEEDS;
use prowl_core::{Project, Seed};
use prowl_debug::scenario::Coverage;
use serde_json::json;

use super::{Failure, Force, Output, OutputFiles, ProjectArgs, ThreadArgs, junit, linked_meshes, output};
use crate::document::recordings;
use crate::files::outputs::OutputKind;
use crate::files::write_atomically;
use crate::text::count;
use crate::workers::scenarios::suite::{Case, Results, Suite, scenarios_in};

/// The maximum number of failures per scenario that are printed and recorded.
const MAX_REPORTED_FAILURES: usize = 5;
const MAX_REPORTED_UNCOVERED: usize = 20;

/// Run a project's scenarios, and measure how much of its logic they cover
#[derive(Args)]
pub(super) struct Test {
    #[command(flatten)]
    project: ProjectArgs,
    /// Run only the scenarios whose paths contain this text, ignoring case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Run the seeds A to B, inclusive, instead of each scenario's own seeds
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: Option<RangeInclusive<u64>>,
    /// Split the runs into N equal shards, and run only shard I (counting from 1)
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: Shard,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The folder for recordings of failed runs [default: `failures` in the project]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    output: Output,
}

/// The part of the runs that `--shard` selects.
#[derive(Clone, Copy)]
struct Shard {
    /// From 1 to `count`.
    number: usize,
    count: usize,
}

struct FailedRun<'a> {
    case: &'a Case,
    /// The file of its recording, if one was written.
    recording: Option<PathBuf>,
}

impl FailedRun<'_> {
    fn to_json(&self) -> serde_json::Value {
        let failure = self.case.failure.as_ref();
        json!({
            "file": self.case.file,
            "seed": self.case.seed,
            "tick": failure.map(|failure| failure.tick),
            "message": failure.map(|failure| &failure.message),
            "recording": self.recording.as_ref().map(|file| file.to_string_lossy()),
        })
    }
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (first.trim().parse::<u64>(), last.trim_start_matches('=').trim().parse::<u64>()) {
        (Ok(first), Ok(last)) if first <= last && last - first < MAX_SEEDS => Ok(first..=last),
        _ => Err("give a first and a last seed, such as 0..99, and at most 1,000,000 in all"),
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    if let Some((number, count)) = text.split_once('/')
        && let Ok(number) = number.trim().parse()
        && let Ok(count) = count.trim().parse()
        && (1..=count).contains(&number)
    {
        return Ok(Shard { number, count });
    }
    Err("give a shard from 1 to N, such as 2/4")
}

impl Test {
    pub fn run(self) -> Result<(), Failure> {
        self.threads.start()?;
        let (project, named) = self.project.open()?;
        let mut outputs = self.force.outputs(linked_meshes(&project));
        if let Some(file) = &self.junit {
            outputs.claim(file, OutputKind::JUnit)?;
        }
        let assets = project.assets();
        let filter = self.filter.as_deref().unwrap_or_default().to_lowercase();
        let named = named.filter(|path| path.kind() == Some(AssetKind::Scenario));
        let files = scenarios_in(assets).filter(|path| path.as_str().to_lowercase().contains(&filter));
        let suite = Suite::new(&project, files.filter(|&path| named.as_ref().is_none_or(|named| named == path)));
        let cases =
            Vec::from_iter(suite.cases(self.seeds.as_ref()).skip(self.shard.number - 1).step_by(self.shard.count));
        let bar = ProgressBar::new(cases.len() as u64);
        let results = suite.run(&cases, || {
            bar.inc(1);
            true
        });
        bar.finish_and_clear();

        let failures = self.record_failures(&project, &suite, &results, &mut outputs);
        if let Some(file) = &self.junit {
            write_atomically(file, &junit::to_xml(&results)?)?;
        }
        let uncovered = results
            .coverage
            .uncovered(assets)
            .into_iter()
            .map(|it| (it.file().clone(), it.label(assets, project.registry()).unwrap_or_default()));
        let uncovered = Vec::from_iter(uncovered);
        let coverage = results.coverage.share(assets);
        let unreadable = Vec::from_iter(Coverage::unreadable_logic(assets));
        let failed = failures.len();
        let passed = results.cases.len() - failed;
        let report = json!({
            "passed": passed,
            "failed": failed,
            // Never null, so that a CI script's threshold check fails instead of crashing.
            "coverage": coverage.unwrap_or(0.0),
            "unreadable": unreadable,
            "uncovered": Vec::from_iter(uncovered.iter().map(|(file, name)| json!({ "file": file, "name": name }))),
            "failures": Vec::from_iter(failures.iter().map(FailedRun::to_json)),
        });
        if self.output.json || !cases.is_empty() {
            self.output.print(&report, |_| {
                let mut lines = describe(&results, &failures);
                if failed == 0 && self.filter.is_none() && named.is_none() {
                    for (file, name) in uncovered.iter().take(MAX_REPORTED_UNCOVERED) {
                        lines.push(format!("never ran: {file}: {name}"));
                    }
                    let omitted = uncovered.len().saturating_sub(MAX_REPORTED_UNCOVERED);
                    if omitted > 0 {
                        lines.push(format!("…and {omitted} more. Use --json for all of them."));
                    }
                }
                lines.extend(unreadable.iter().map(|file| format!("cannot be read: {file}. `prowl check` says why.")));
                let share = coverage.map_or("unknown".to_owned(), |share| format!("{:.1}%", share * 100.0));
                lines.push(format!("{passed} passed, {failed} failed, coverage {share}"));
                lines.join("\n")
            })?;
        }
        let message = if scenarios_in(assets).next().is_none() {
            "The project has no scenario. Add one in the editor, or save a run as one.".to_owned()
        } else if suite.0.is_empty() {
            format!("No scenario has `{}` in its path.", self.filter.unwrap_or_default())
        } else if cases.is_empty() {
            format!("Shard {} of {} has nothing to run. Use fewer shards.", self.shard.number, self.shard.count)
        } else if failed > 0 {
            format!("{} failed.", count(failed, "run"))
        } else {
            return Ok(());
        };
        Err(message.into())
    }

    /// Writes recordings of the first failures of each scenario, and returns every failure.
    fn record_failures<'a>(
        &self,
        project: &Project,
        suite: &Suite,
        results: &'a Results,
        outputs: &mut OutputFiles,
    ) -> Vec<FailedRun<'a>> {
        // A sample has no folder of its own.
        let folder = std::cell::LazyCell::new(|| match (&self.recordings, project.storage().root()) {
            (Some(folder), _) => Ok(folder.clone()),
            (_, Some(root)) => Ok(root.join("failures")),
            _ => tempfile::Builder::new().prefix("prowl-failures-").tempdir().map(tempfile::TempDir::keep),
        });
        let mut record = |case: &Case| -> Result<Option<PathBuf>, Failure> {
            // A scenario that could not be loaded has no run to record.
            let Ok(runner) = &suite.0[&case.file] else { return Ok(None) };
            let folder = folder.as_ref().map_err(|error| error.to_string())?;
            let file = folder.join(format!("{}-seed-{}.{}", case.file.stem(), case.seed, recordings::EXTENSION));
            let storage = project.storage();
            if self.recordings.is_none() && storage.root().is_some() && !storage.holds(&file) {
                return Err(format!(
                    "{}: A link leads out of the project, so no recording is written. Name a folder with --recordings.",
                    file.display()
                )
                .into());
            }
            outputs.claim(&file, OutputKind::Recording)?;
            recordings::write(&runner.record(Seed(case.seed)), &file)?;
            Ok(Some(file))
        };
        let mut failures = Vec::new();
        for cases in results.cases.chunk_by(|a, b| a.file == b.file) {
            for (index, case) in cases.iter().filter(|case| case.failure.is_some()).enumerate() {
                let mut recording = None;
                if index < MAX_REPORTED_FAILURES {
                    match record(case) {
                        Ok(file) => recording = file,
                        Err(error) => output::message(error),
                    }
                }
                failures.push(FailedRun { case, recording });
            }
        }
        failures
    }
}

fn describe(results: &Results, failures: &[FailedRun]) -> Vec<String> {
    let mut lines = Vec::new();
    for all in results.cases.chunk_by(|a, b| a.file == b.file) {
        let file = &all[0].file;
        let seeds = count(all.len(), "seed");
        let failed = Vec::from_iter(failures.iter().filter(|run| run.case.file == *file));
        lines.push(if failed.is_empty() {
            format!("ok      {file} ({seeds})")
        } else {
            format!("FAILED  {file} ({} of {seeds})", failed.len())
        });
        for FailedRun { case, recording } in failed.into_iter().take(MAX_REPORTED_FAILURES) {
            if let Some(failure) = &case.failure {
                lines.push(format!("        Seed {}: {}", case.seed, failure.message));
            }
            if let Some(file) = recording {
                lines.push(format!("        See it: prowl \"{}\"", file.display()));
            }
        }
    }
    lines
}
