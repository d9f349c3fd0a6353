//! `prowl check`.

use std::sync::Arc;

use clap::Args;
use prowl_runtime::Project;
use prowl_runtime::logic::{AssetPath, Severity};
use prowl_runtime::nav::NavMesh;
use prowl_runtime::project::{Finding, Level};
use serde_json::{Value, json};

use super::{Failure, Output, ProjectArgs};
use crate::text::count;

/// Load every file of a project, and list what is wrong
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
        let (mut findings, mut files) = (Vec::new(), 0);
        match self.project.open() {
            Ok((project, _)) => {
                findings.extend_from_slice(project.findings());
                findings.extend(project.assets().paths().filter_map(|path| check_stage(&project, path)));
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
                .map(|f| json!({ "file": f.file, "line": f.line, "column": f.column, "message": f.message }))
                .collect()
        };
        self.output.print(&json!({ "errors": list(&errors), "warnings": list(&warnings) }), |_| {
            let lines =
                errors.iter().map(|f| format!("error: {f}")).chain(warnings.iter().map(|f| format!("warning: {f}")));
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

/// What would keep a level's geometry and navmesh from loading, or else that its saved navmesh is of no use.
fn check_stage(project: &Project, path: &AssetPath) -> Option<Finding> {
    let (level, storage) = (project.require_geometry(path).ok()?, project.storage());
    let geometry = match level.build_geometry(|mesh| storage.read_mesh(mesh).map(Arc::new)) {
        Ok(geometry) => geometry,
        Err(fault) => return Some(fault),
    };
    let fault = storage.read_navmesh(path, level, &geometry).err().filter(|_| !level.geometry.is_empty())?;
    if !level.bake_on_load {
        return Some(fault);
    }
    let is_saved = storage.disk_path(&Level::navmesh_path(path)).is_some_and(|file| file.exists());
    let failure = NavMesh::bake(&geometry, &level.bake).err().map(|error| Finding::error(path, error));
    failure.or(is_saved.then(|| Finding::warning(&fault.file, fault.message)))
}
