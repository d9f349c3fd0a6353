//! `prowl new`.

use std::path::PathBuf;

use clap::Args;
use prowl_samples::Sample;
use serde_json::json;

use super::{Failure, Output, sample_parser};

/// Create a project that is ready to run
#[derive(Args)]
pub(super) struct New {
    /// A new folder, or one that contains only hidden files
    dir: PathBuf,
    /// The sample to start from
    #[arg(long, value_name = "NAME", value_parser = sample_parser(), ignore_case = true, default_value = "starter")]
    sample: &'static Sample,
    #[command(flatten)]
    output: Output,
}

impl New {
    pub fn run(self) -> Result<(), Failure> {
        crate::files::write_sample(self.sample, &self.dir)?;
        let folder = self.dir.to_string_lossy();
        self.output.print(&json!({ "project": folder }), |_| {
            format!("Wrote a project to {folder}. Open it with: prowl {folder:?}")
        })
    }
}
