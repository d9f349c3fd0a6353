//! `prowl test`.

use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;
use prowl_core::logic::AssetKind;
use prowl_core::project::MAX_SEEDS;
use prowl_core::{Project, Seed};
use prowl_debug::scenario::Coverage;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::json;

use super::{Failure, Force, Output, OutputFiles, ProjectArgs, ThreadArgs, linked_meshes, output};
use crate::document::recordings;
use crate::files::outputs::OutputKind;
use crate::files::write_atomically;
use crate::text::count;
use crate::workers::scenarios::suite::{Case, Results, Suite, scenarios_in};

/// Of one scenario, no more failures than this are printed and leave a recording.
const MOST_TOLD: usize = 5;
const MOST_UNCOVERED_TOLD: usize = 20;

/// Run a project's scenarios, and measure how much of its logic they cover
#[derive(Args)]
pub(super) struct Test {
    #[command(flatten)]
    project: ProjectArgs,
    /// Only the scenarios whose paths hold this text, in any letter case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// These seeds, the last included, in place of each scenario's own
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: Option<RangeInclusive<u64>>,
    /// Only the I-th of N equal shares of the runs, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: (usize, usize),
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where failures leave their recordings [default: `failures` in the project]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    output: Output,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = first.trim().parse::<u64>().ok().zip(last.trim_start_matches('=').trim().parse::<u64>().ok());
    let sound = ends.filter(|(first, last)| last.checked_sub(*first).is_some_and(|more| more < MAX_SEEDS));
    sound
        .map(|(first, last)| first..=last)
        .ok_or_else(|| "give a first and a last seed, such as 0..99, and at most 1,000,000 in all".to_owned())
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text.split_once('/').and_then(|(own, all)| own.trim().parse().ok().zip(all.trim().parse().ok()));
    parts
        .filter(|(own, all)| (1..=*all).contains(own))
        .ok_or_else(|| "give a share from 1 to N, such as 2/4".to_owned())
}

impl Test {
    pub fn run(self) -> Result<(), Failure> {
        self.threads.start()?;
        let (project, named) = self.project.open()?;
        let mut outputs = self.force.outputs(linked_meshes(&project));
        if let Some(file) = &self.junit {
            outputs.claim(file, OutputKind::JUnit)?;
        }
        let (assets, filter) = (project.assets(), self.filter.as_deref().unwrap_or_default().to_lowercase());
        let named = named.filter(|path| path.kind() == Some(AssetKind::Scenario));
        let files = scenarios_in(assets).filter(|path| path.as_str().to_lowercase().contains(&filter));
        let suite = Suite::new(&project, files.filter(|&path| named.as_ref().is_none_or(|named| named == path)));
        let cases = Vec::from_iter(suite.cases(self.seeds.as_ref()).skip(self.shard.0 - 1).step_by(self.shard.1));
        let bar = ProgressBar::new(cases.len() as u64);
        let results = suite.run(&cases, || (bar.inc(1), true).1);
        bar.finish_and_clear();

        let failures = self.record_failures(&project, &suite, &results, &mut outputs);
        if let Some(file) = &self.junit {
            write_atomically(file, &junit(&results)?)?;
        }
        let uncovered = results
            .coverage
            .uncovered(assets)
            .into_iter()
            .map(|it| (it.file().clone(), it.label(assets, project.registry()).unwrap_or_default()));
        let (uncovered, coverage) = (Vec::from_iter(uncovered), results.coverage.share(assets));
        let unreadable = Vec::from_iter(Coverage::unreadable_logic(assets));
        let (failed, passed) = (failures.len(), results.cases.len() - failures.len());
        let report = json!({
            "passed": passed,
            "failed": failed,
            // Always a number, so that a build's threshold fails and does not crash.
            "coverage": coverage.unwrap_or(0.0),
            "unreadable": unreadable,
            "uncovered": Vec::from_iter(uncovered.iter().map(|(file, name)| json!({ "file": file, "name": name }))),
            "failures": Vec::from_iter(failures.iter().map(|(case, recording)| {
                let (tick, message) = case.failure.as_ref().map(|it| (it.tick, &it.message)).unzip();
                json!({ "file": case.file, "seed": case.seed, "tick": tick, "message": message, "recording": recording.as_ref().map(|it| it.to_string_lossy()) })
            })),
        });
        if self.output.json || !cases.is_empty() {
            self.output.print(&report, |_| {
                let mut lines = describe(&results, &failures);
                if failed == 0 && self.filter.is_none() && named.is_none() {
                    lines.extend(
                        uncovered
                            .iter()
                            .take(MOST_UNCOVERED_TOLD)
                            .map(|(file, name)| format!("never ran: {file}: {name}")),
                    );
                    lines.extend(
                        uncovered
                            .get(MOST_UNCOVERED_TOLD..)
                            .filter(|it| !it.is_empty())
                            .map(|rest| format!("…and {} more. Use --json for all of them.", rest.len())),
                    );
                }
                lines.extend(unreadable.iter().map(|file| format!("cannot be read: {file}. `prowl check` says why.")));
                let share = coverage.map_or("unknown".to_owned(), |share| format!("{:.1}%", share * 100.0));
                lines.push(format!("{passed} passed, {failed} failed, coverage {share}"));
                lines.join("\n")
            })?;
        }
        match (scenarios_in(assets).next(), suite.0.len(), cases.len(), failed) {
            (None, ..) => Err("The project has no scenario. Add one in the editor, or save a run as one.".into()),
            (_, 0, ..) => Err(format!("No scenario has `{}` in its path.", self.filter.unwrap_or_default()).into()),
            (.., 0, _) => {
                Err(format!("Shard {} of {} has nothing to run. Use fewer shards.", self.shard.0, self.shard.1).into())
            }
            (.., 0) => Ok(()),
            _ => Err(format!("{} failed.", count(failed, "run")).into()),
        }
    }

    /// Each failure, with the file of its recording if it has one.
    fn record_failures<'a>(
        &self,
        project: &Project,
        suite: &Suite,
        results: &'a Results,
        outputs: &mut OutputFiles,
    ) -> Vec<(&'a Case, Option<PathBuf>)> {
        // A sample has no folder of its own.
        let folder = std::cell::LazyCell::new(|| match (&self.recordings, project.storage().root()) {
            (Some(folder), _) => Ok(folder.clone()),
            (_, Some(root)) => Ok(root.join("failures")),
            _ => tempfile::Builder::new().prefix("prowl-failures-").tempdir().map(tempfile::TempDir::keep),
        });
        let mut record = |case: &Case| {
            let trial = suite.0[&case.file].as_ref().ok()?;
            let file = folder.as_ref().map_err(output::message).ok()?.join(format!(
                "{}-seed-{}.{}",
                case.file.stem(),
                case.seed,
                recordings::EXTENSION
            ));
            let storage = project.storage();
            if self.recordings.is_none() && storage.root().is_some() && !storage.holds(&file) {
                output::message(format!(
                    "{}: A link leads out of the project, so no recording is written. Name a folder with --recordings.",
                    file.display()
                ));
                return None;
            }
            outputs.claim(&file, OutputKind::Recording).map_err(output::message).ok()?;
            recordings::write(&trial.record(Seed(case.seed)), &file).map_err(output::message).ok().map(|()| file)
        };
        let failed = results
            .cases
            .chunk_by(|a, b| a.file == b.file)
            .flat_map(|all| all.iter().filter(|it| it.failure.is_some()).enumerate());
        failed.map(|(place, case)| (case, (place < MOST_TOLD).then(|| record(case)).flatten())).collect()
    }
}

fn describe(results: &Results, failures: &[(&Case, Option<PathBuf>)]) -> Vec<String> {
    let mut lines = Vec::new();
    for all in results.cases.chunk_by(|a, b| a.file == b.file) {
        let (file, seeds) = (&all[0].file, count(all.len(), "seed"));
        let own = Vec::from_iter(failures.iter().filter(|(case, _)| case.file == *file));
        lines.push(if own.is_empty() {
            format!("ok      {file} ({seeds})")
        } else {
            format!("FAILED  {file} ({} of {seeds})", own.len())
        });
        for (case, recording) in own.into_iter().take(MOST_TOLD) {
            lines.extend(case.failure.iter().map(|failure| format!("        Seed {}: {}", case.seed, failure.message)));
            lines.extend(recording.iter().map(|file| format!("        See it: prowl \"{}\"", file.display())));
        }
    }
    lines
}

/// XML has no way to write most control characters.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

fn junit(results: &Results) -> io::Result<Vec<u8>> {
    let totals = |cases: &[Case]| {
        let failed = cases.iter().filter(|case| case.failure.is_some()).count();
        let seconds: f64 = cases.iter().map(|case| case.took.as_secs_f64()).sum();
        [("tests", cases.len().to_string()), ("failures", failed.to_string()), ("time", format!("{seconds:.3}"))]
    };
    let mut xml = quick_xml::Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = xml
        .create_element("testsuites")
        .with_attributes(totals(&results.cases).iter().map(|(name, value)| (*name, &**value)));
    root.write_inner_content(|xml| {
        for all in results.cases.chunk_by(|a, b| a.file == b.file) {
            let name = printable(all[0].file.stem());
            let suite = xml.create_element("testsuite").with_attribute(("name", &*name));
            suite.with_attributes(totals(all).iter().map(|(name, value)| (*name, &**value))).write_inner_content(
                |xml| {
                    for case in all {
                        let (title, time) =
                            (format!("{name}, seed {}", case.seed), format!("{:.3}", case.took.as_secs_f64()));
                        let element = xml.create_element("testcase").with_attributes([
                            ("name", &*title),
                            ("classname", &name),
                            ("time", &time),
                        ]);
                        match case.failure.as_ref().map(|failure| printable(&failure.message)) {
                            None => element.write_empty()?,
                            Some(message) => element.write_inner_content(|xml| {
                                xml.create_element("failure")
                                    .with_attribute(("message", &*message))
                                    .write_text_content(BytesText::new(&message))
                                    .map(drop)
                            })?,
                        };
                    }
                    Ok(())
                },
            )?;
        }
        Ok(())
    })?;
    Ok([&xml.into_inner()[..], b"\n"].concat())
}
