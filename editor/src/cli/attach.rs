//! `prowl attach`.

use std::path::PathBuf;

use clap::Args;
use prowl_debug::link::LinkError;

use super::Failure;
use super::edit::WindowArgs;
use crate::app::{Launch, launch};
use crate::document::source::Source;

/// Attach the editor to a running game that has enabled its debug link
#[derive(Args)]
pub(super) struct Attach {
    /// A port on this machine, a host, or host:port
    #[arg(default_value_t = prowl_debug::link::DEFAULT_PORT.to_string())]
    address: String,
    /// The game's access token [default: PROWL_TOKEN, or the token that a game on this machine has saved]
    #[arg(long)]
    token: Option<String>,
    /// The folder that the game's assets came from, so that edits can be saved there [default: the game's own copy]
    #[arg(long)]
    project: Option<PathBuf>,
    #[command(flatten)]
    window: WindowArgs,
}

impl Attach {
    pub fn run(self) -> Result<(), Failure> {
        self.window.check_screenshot([])?;
        let project = self.project.as_deref().map(Source::at).transpose()?;
        let mut source = self.connect()?;
        if let Some(project) = project {
            source = source.in_project(project)?;
        }
        let agent = self.window.select.clone();
        Ok(launch(Launch { agent, ..self.window.launch(source) })?)
    }

    fn connect(&self) -> Result<Source, String> {
        if let Some(token) = &self.token {
            return Source::of_game(&self.address, token);
        }
        let token = std::env::var("PROWL_TOKEN").unwrap_or_default();
        match Source::of_game(&self.address, &token) {
            // PROWL_TOKEN may be meant for a game on another machine, so also try the local game's saved token.
            Err(error) if !token.is_empty() && error == LinkError::WrongToken.to_string() => {
                Source::of_game(&self.address, "")
            }
            outcome => outcome,
        }
    }
}
