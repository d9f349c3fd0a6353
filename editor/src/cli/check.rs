//! `prowl check`.

use clap::Args;
use prowl_core::logic::Severity;
use prowl_core::project::Finding;
use serde_json::{Value, json};

use super::{Failure, Output, ProjectArgs};
use crate::text::count;

/// Load every file of a project, and list its errors and warnings
#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    project: ProjectArgs,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    output: Output,
}

impl Check {
    pub fn run(self) -> Result<(), Failure> {
        let mut findings = Vec::new();
        let mut files = 0;
        match self.project.open() {
            Ok((project, _)) => {
                findings.extend_from_slice(project.findings());
                findings.extend(project.check_stages());
                files = project.assets().paths().count();
            }
            Err(error) if self.output.json => findings.extend_from_slice(error.findings()),
            Err(error) => return Err(error.into()),
        }
        findings.dedup();
        let (errors, warnings): (Vec<_>, Vec<_>) =
            findings.iter().partition(|finding| finding.severity == Severity::Error);

        let list = |findings: &[&Finding]| -> Vec<Value> {
            findings
                .iter()
                .map(|finding| {
                    json!({
                                            "file": finding.file,
                                            "line": finding.line,
                                            "column": finding.column,
                                            "message": finding.message,
                                            "code": finding.code.name(),
                    })
                })
                .collect()
        };
        self.output.print(&json!({ "errors": list(&errors), "warnings": list(&warnings) }), |_| {
            let lines = errors
                .iter()
                .map(|finding| format!("error: {finding}"))
                .chain(warnings.iter().map(|finding| format!("warning: {finding}")));
            let checked = count(files, "file");
            if findings.is_empty() {
                format!("No problems in {checked}.")
            } else {
                lines.collect::<Vec<_>>().join("\n")
            }
        })?;
        if errors.is_empty() && (warnings.is_empty() || !self.deny_warnings) {
            return Ok(());
        }
        Err(format!("The check failed with {} and {}.", count(errors.len(), "error"), count(warnings.len(), "warning"))
            .into())
    }
}
