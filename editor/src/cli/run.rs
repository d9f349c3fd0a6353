//! `prowl run`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::ProgressBar;
use prowl_core::logic::AssetPath;
use prowl_core::sim::TraceEvent;
use prowl_core::trace::TraceLine;
use prowl_core::world::TileTiming;
use prowl_core::{Seed, World};
use prowl_debug::{Recording, RecordingFile, RecordingWriter};
use serde::Serialize;

use super::trace_file::TraceFile;
use super::{Failure, Force, Output, ProjectArgs, ThreadArgs, WrongUsage, linked_meshes, output, seconds};
use crate::files::WriteError;
use crate::files::outputs::OutputKind;
use crate::text::count;

/// The maximum length of the printed timeline. The trace has every event.
const TIMELINE_LINES: usize = 60;

/// Simulate a level, and print what the agents did
#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    project: ProjectArgs,
    /// How long to simulate
    #[arg(long, default_value_t = 60.0, value_parser = seconds)]
    seconds: f32,
    /// The seed for all random numbers
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write every event as a line of JSON. With no file, the events go to standard output instead of the timeline
    #[arg(long, value_name = "FILE.jsonl", num_args = 0..=1, default_missing_value = "-")]
    trace: Option<PathBuf>,
    /// Write a recording, for `prowl replay`, `prowl why` and the editor
    #[arg(long, value_name = "FILE.recording")]
    record: Option<PathBuf>,
    /// Run at the speed of life, and never wait for a tile. In a level whose tiles change, the hash then varies
    #[arg(long)]
    real_time: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    output: Output,
}

/// A recording, and the file that it is written to as it grows.
struct Recorder {
    recording: Recording,
    writer: RecordingWriter<RecordingFile>,
}

#[derive(Serialize)]
struct Report {
    ticks: u64,
    agents: usize,
    hash: String,
    mean_tick_ms: f64,
    median_tick_ms: f64,
    p99_tick_ms: f64,
    worst_tick_ms: f64,
}

impl Run {
    pub fn run(self) -> Result<(), Failure> {
        self.threads.start()?;
        let traces_to_output = self.trace.as_deref() == Some(Path::new("-"));
        if traces_to_output && self.output.json {
            return Err(
                WrongUsage("With --json, standard output must contain only one object. Give --trace a file.").into()
            );
        }
        let mut world = self.load()?;
        world.set_threads(self.threads.of_world());
        world.set_tile_timing(if self.real_time { TileTiming::WhenReady } else { TileTiming::Fixed });
        let trace_error = |error| WriteError::Io(self.trace.clone().unwrap_or_default(), error);
        let mut file = self.trace_file().map(TraceFile::create).transpose().map_err(trace_error)?;

        let recording_error = |error| WriteError::Io(self.record.clone().unwrap_or_default(), error);
        let writer = self.record.as_ref().map(RecordingWriter::create).transpose();
        let mut recorder =
            writer.map_err(recording_error)?.map(|writer| Recorder { recording: Recording::new(&world), writer });
        let mut tick_ms = Vec::new();
        let mut timeline = Vec::new();
        let mut omitted = 0;
        let ticks = world.clock().ticks_in(self.seconds);
        let bar = if traces_to_output { ProgressBar::hidden() } else { ProgressBar::new(ticks) };
        let run_started = Instant::now();
        for tick in bar.wrap_iter(0..ticks) {
            if self.real_time {
                let due = Duration::from_secs_f64(tick as f64 / f64::from(world.clock().rate));
                std::thread::sleep(due.saturating_sub(run_started.elapsed()));
            }
            let started = Instant::now();
            match &mut recorder {
                Some(recorder) => recorder.recording.step(&mut world),
                None => world.step(),
            }
            tick_ms.push(started.elapsed().as_secs_f32() * 1e3);
            if let Some(Recorder { recording, writer }) = &mut recorder {
                writer.catch_up(recording).map_err(recording_error)?;
            }
            for line in world.trace() {
                if let Some(file) = &mut file {
                    file.write_line(&serde_json::to_string(&line)?).map_err(trace_error)?;
                } else if traces_to_output {
                    output::line(serde_json::to_string(&line)?)?;
                }
                match line.event {
                    TraceEvent::Warning => bar.suspend(|| output::message(format!("{}: {}", line.agent, line.name))),
                    _ if line.is_routine() => {}
                    _ if timeline.len() < TIMELINE_LINES => timeline.push(line),
                    _ => omitted += 1,
                }
            }
        }
        bar.finish_and_clear();
        if let Some(file) = file {
            file.finish().map_err(trace_error)?;
        }
        if let Some(Recorder { recording, writer }) = recorder {
            writer.finish(&recording, &world).map_err(recording_error)?;
        }

        tick_ms.sort_by(f32::total_cmp);
        let percentile = |percent: usize| {
            tick_ms.get(tick_ms.len() * percent / 100).or(tick_ms.last()).map_or(0.0, |&ms| f64::from(ms))
        };
        let report = Report {
            ticks: world.clock().tick,
            agents: world.agents().count(),
            hash: format!("{:016x}", world.hash()),
            mean_tick_ms: tick_ms.iter().fold(0.0, |sum, &ms| sum + f64::from(ms)) / tick_ms.len().max(1) as f64,
            median_tick_ms: percentile(50),
            p99_tick_ms: percentile(99),
            worst_tick_ms: percentile(100),
        };
        if traces_to_output {
            output::message(summary(&report, self.real_time));
            return Ok(());
        }
        self.output.print(&report, |report| describe(&timeline, omitted) + summary(report, self.real_time).as_str())
    }

    fn trace_file(&self) -> Option<&Path> {
        self.trace.as_deref().filter(|file| *file != "-")
    }

    fn load(&self) -> Result<World, Failure> {
        let (project, named) = self.project.open()?;
        let mut outputs = self.force.outputs(linked_meshes(&project));
        if let Some(file) = self.trace_file().filter(|file| !TraceFile::is_stream(file)) {
            outputs.claim(file, OutputKind::Trace)?;
        }
        if let Some(file) = &self.record {
            outputs.claim(file, OutputKind::Recording)?;
        }
        let level = project.find_level(named.as_ref().map(AssetPath::as_str))?;
        let started = Instant::now();
        let (stage, baked) = project.load_stage(&level)?;
        if baked {
            output::message(format!("Loaded and baked {level} in {:.0} ms.", started.elapsed().as_secs_f64() * 1e3));
        }
        Ok(World::on_stage(&project, &level, stage, Seed(self.seed))?)
    }
}

fn describe(timeline: &[TraceLine], omitted: usize) -> String {
    let width = timeline.iter().map(|line| line.agent.chars().count().min(40)).max().unwrap_or(0);
    let lines = timeline.iter().map(|line| format!("{:6.2} s  {:width$}  {line}\n", line.time, line.agent));
    let mut text: String = lines.collect();
    if omitted > 0 {
        text += &format!("…and {omitted} more. Use --trace for all of them.\n");
    }
    text
}

fn summary(report: &Report, shows_spread: bool) -> String {
    let (ticks, agents) = (count(report.ticks as usize, "tick"), count(report.agents, "agent"));
    let Report { mean_tick_ms: mean, median_tick_ms: median, p99_tick_ms: p99, worst_tick_ms: worst, hash, .. } =
        report;
    let spread = format!(" (median {median:.4}, 99th percentile {p99:.4}, worst {worst:.4})");
    format!("{ticks}, {agents}, {mean:.4} ms per tick{}, hash {hash}", if shows_spread { &spread } else { "" })
}
