//! `prowl attach`.

use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::edit::WindowArgs;
use crate::app::{Launch, launch};
use crate::source::Source;

/// Open the editor on a running game that has switched on its debug link
#[derive(Args)]
pub(super) struct Attach {
    /// A port on this machine, a host, or host:port
    #[arg(default_value_t = prowl_runtime::link::DEFAULT_PORT.to_string())]
    address: String,
    /// The token that the game listens with
    #[arg(long, env = "PROWL_TOKEN", hide_env_values = true)]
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
        let mut source = Source::of_game(&self.address, self.token.as_deref().unwrap_or_default())?;
        if let Some(project) = project {
            source = source.in_project(project)?;
        }
        let agent = self.window.select.clone();
        Ok(launch(Launch { agent, ..self.window.launch(source) })?)
    }
}
