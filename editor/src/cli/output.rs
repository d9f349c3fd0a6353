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
    /// Prints a result as JSON, or as the text that `describe` makes of it.
    pub fn print<T: Serialize>(&self, result: &T, describe: impl FnOnce(&T) -> String) -> Result<(), Failure> {
        line(if self.json { serde_json::to_string(result)? } else { describe(result) })
    }
}

/// Prints a line of a result. A reader that has had enough, as `head` does, is no failure.
pub(super) fn line(text: impl Display) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("Cannot print the result: {error}").into())
        }
        _ => Ok(()),
    }
}

pub(super) fn message(text: impl Display) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{text}");
}
