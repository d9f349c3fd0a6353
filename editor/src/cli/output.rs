//! Results go to standard output, and messages to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::Failure;

#[derive(Args)]
pub(super) struct Output {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl Output {
    /// Prints a result as JSON, or as the text that `describe` returns for it.
    pub fn print<T: Serialize>(&self, result: &T, describe: impl FnOnce(&T) -> String) -> Result<(), Failure> {
        line(if self.json { serde_json::to_string(result)? } else { describe(result) })
    }
}

/// Prints a line of a result. A closed pipe, as with `prowl … | head`, is not an error.
pub(super) fn line(text: impl Display) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("Cannot print the result: {error}").into())
        }
        _ => Ok(()),
    }
}

pub(super) fn message(text: impl Display) {
    // If standard error fails, there is nowhere to report that.
    let _ = writeln!(io::stderr(), "{text}");
}
