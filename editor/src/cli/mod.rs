//! The command line. Every subcommand works with no display.

mod attach;
mod bake;
mod check;
mod edit;
mod exchange;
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
use output_files::{Force, OneFileTwice, OutputFiles, linked_meshes};

/// Whatever stops a command. Its text is the whole message.
type Failure = Box<dyn std::error::Error>;

/// Flags that do not go together, where that depends on their values.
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
    Import(exchange::Import),
    Export(exchange::Export),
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
    result.map_or_else(
        |failure| {
            output::message(&failure);
            if failure.is::<WrongUsage>() || failure.is::<OneFileTwice>() {
                ExitCode::from(2)
            } else {
                ExitCode::FAILURE
            }
        },
        |()| ExitCode::SUCCESS,
    )
}

fn print_completions(shell: Shell) -> Result<(), Failure> {
    // Not straight to the output, where it would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "prowl", &mut script);
    output::line(String::from_utf8(script)?)
}

fn sample_parser() -> impl TypedValueParser<Value = &'static Sample> {
    let names = prowl_samples::ALL.iter().map(|sample| PossibleValue::new(sample.name).help(sample.description));
    PossibleValuesParser::new(names).try_map(|name| Sample::named(&name).ok_or("no such sample"))
}

/// A number that is neither NaN nor infinite.
fn finite(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or_else(|| format!("`{text}` is not a finite number"))
}

/// From zero to a little over eleven days.
fn seconds(text: &str) -> Result<f32, String> {
    finite(text)
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or_else(|| "give 0 to 1000000 seconds".to_owned())
}

/// A project on the disk, or a sample.
#[derive(Args)]
#[group(required = true, multiple = false)]
struct ProjectArgs {
    /// A project's folder, or a file in it
    project: Option<PathBuf>,
    /// A built-in sample, in place of a project
    #[arg(long, value_name = "NAME", value_parser = sample_parser(), ignore_case = true)]
    sample: Option<&'static Sample>,
}

impl ProjectArgs {
    /// The project with whatever faults it has, and the asset in it that was named.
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
    /// Threads to work on. The result is the same with any number [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl ThreadArgs {
    fn start(&self) -> Result<(), Failure> {
        let threads = self.threads.map_or(0, |threads| usize::from(threads.get()).min(256));
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }
}
