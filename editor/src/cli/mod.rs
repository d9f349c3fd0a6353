//! The command line. Every subcommand works with no display.

mod attach;
mod bake;
mod check;
mod edit;
mod import_export;
mod junit;
mod new;
mod output;
mod output_files;
mod path;
mod replay;
mod run;
mod score;
mod test;
mod trace_file;
mod why;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use prowl_core::Project;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::ProjectError;
use prowl_samples::Sample;

use crate::document::source::Source;
use output::Output;
use output_files::{DuplicateOutput, Force, OutputFiles, linked_meshes};

/// The error that ends a command. Its text is the whole message for the user.
type Failure = Box<dyn std::error::Error>;

/// Flags whose values conflict, which clap cannot check. The exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongUsage(&'static str);

/// An editor for game AI. With no subcommand, it opens the editor.
#[derive(Parser)]
#[command(name = "prowl", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    edit: edit::Edit,
}

#[derive(Subcommand)]
enum Command {
    New(new::New),
    Check(check::Check),
    Bake(bake::Bake),
    Path(path::FindPaths),
    Run(run::Run),
    Replay(replay::Replay),
    Why(why::Why),
    Test(test::Test),
    Score(score::Score),
    Import(import_export::Import),
    Export(import_export::Export),
    Attach(attach::Attach),
    /// Print a shell's completion script
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

/// Runs the command that the program was started with.
pub fn main() -> ExitCode {
    let Cli { command, edit } = Cli::parse();
    let result = match command {
        None => edit.run(),
        Some(Command::New(new)) => new.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Bake(bake)) => bake.run(),
        Some(Command::Path(path)) => path.run(),
        Some(Command::Run(run)) => run.run(),
        Some(Command::Replay(replay)) => replay.run(),
        Some(Command::Why(why)) => why.run(),
        Some(Command::Test(test)) => test.run(),
        Some(Command::Score(score)) => score.run(),
        Some(Command::Import(import)) => import.run(),
        Some(Command::Export(export)) => export.run(),
        Some(Command::Attach(attach)) => attach.run(),
        Some(Command::Completions { shell }) => print_completions(shell),
    };
    let Err(failure) = result else { return ExitCode::SUCCESS };
    output::message(&failure);
    if failure.is::<WrongUsage>() || failure.is::<DuplicateOutput>() { ExitCode::from(2) } else { ExitCode::FAILURE }
}

fn print_completions(shell: Shell) -> Result<(), Failure> {
    // Generate into a buffer, because clap_complete panics if standard output is a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "prowl", &mut script);
    output::line(String::from_utf8(script)?)
}

fn sample_parser() -> impl TypedValueParser<Value = &'static Sample> {
    let names = prowl_samples::ALL.iter().map(|sample| PossibleValue::new(sample.name).help(sample.description));
    PossibleValuesParser::new(names).try_map(|name| Sample::named(&name).ok_or("no such sample"))
}

/// Parses a number that is neither NaN nor infinite.
fn finite(text: &str) -> Result<f32, String> {
    match text.trim().parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(format!("`{text}` is not a finite number")),
    }
}

/// Parses a duration, from zero to about eleven days.
fn seconds(text: &str) -> Result<f32, String> {
    match finite(text) {
        Ok(seconds) if (0.0..=1e6).contains(&seconds) => Ok(seconds),
        _ => Err("give 0 to 1000000 seconds".to_owned()),
    }
}

/// A project on the disk, or a sample.
#[derive(Args)]
#[group(required = true, multiple = false)]
struct ProjectArgs {
    /// A project's folder, or a file in it
    project: Option<PathBuf>,
    /// A built-in sample, instead of a project
    #[arg(long, value_name = "NAME", value_parser = sample_parser(), ignore_case = true)]
    sample: Option<&'static Sample>,
}

impl ProjectArgs {
    /// Opens the project, even if it has errors. Also returns the asset that the argument named, if any.
    fn open(&self) -> Result<(Project, Option<AssetPath>), ProjectError> {
        let source = match (&self.project, self.sample) {
            (Some(path), _) => Source::at(path)?,
            (None, sample) => Source::sample(sample.unwrap_or(&prowl_samples::GUARD)),
        };
        Ok((Project::open(source.storage, Arc::new(Registry::standard()))?, source.asset))
    }
}

#[derive(Args)]
struct ThreadArgs {
    /// The number of worker threads. It does not change the result [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl ThreadArgs {
    /// Steps use the global pool, which `start` sets up. Tiles get half as many threads.
    fn of_world(&self) -> prowl_core::world::Threads {
        let threads = prowl_core::world::Threads::default();
        match self.threads {
            Some(count) => threads.with_background_threads(usize::from(count.get()).div_ceil(2)),
            None => threads,
        }
    }

    fn start(&self) -> Result<(), Failure> {
        let threads = self.threads.map_or(0, |threads| usize::from(threads.get()).min(256));
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }
}
