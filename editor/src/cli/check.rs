//! `prowl check`.

use std::sync::Arc;

use clap::Args;
use prowl_runtime::Project;
use prowl_runtime::logic::{AssetPath, Severity};
use prowl_runtime::nav::NavMesh;
use prowl_runtime::project::{Finding, Level};
use prowl_runtime::sim::Stage;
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
                let mut on_stage: Vec<_> =
                    project.assets().paths().flat_map(|path| check_stage(&project, path)).collect();
                project.storage().locate(&mut on_stage);
                findings.extend(on_stage);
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

/// What would keep a level's geometry and navmeshes from loading, saved navmeshes that are of no use, and what is off them.
fn check_stage(project: &Project, path: &AssetPath) -> Vec<Finding> {
    let (storage, mut findings) = (project.storage(), Vec::new());
    let Some(level) = project.require_geometry(path).ok().filter(|level| !level.geometry.is_empty()) else {
        return findings;
    };
    let mut stage = match level.build_geometry(|mesh| storage.read_mesh(mesh).map(Arc::new)) {
        Ok(geometry) => Stage::new(geometry),
        Err(fault) => return vec![fault],
    };
    for (profile, settings) in level.bakes() {
        let file = Level::navmesh_path(path, profile);
        let mesh = storage.read_navmesh(&file, stage.geometry(), settings).or_else(|fault| {
            if !level.bake_on_load {
                return Err(fault);
            }
            let mesh =
                NavMesh::bake(stage.geometry(), settings).map_err(|error| Level::bake_fault(path, profile, &error))?;
            let is_saved = storage.disk_path(&file).is_some_and(|file| file.exists());
            findings.extend(is_saved.then(|| Finding::warning(&file, fault.message)));
            Ok(mesh)
        });
        match mesh {
            Ok(mesh) => stage = stage.with_mesh(profile, Arc::new(mesh)),
            Err(fault) => findings.push(fault),
        }
    }
    if findings.iter().all(|finding| finding.severity != Severity::Error) {
        findings.extend(project.assets().check_on_stage(path, &stage));
        findings.extend(stage.geometry().unit_hint().map(|hint| Finding::warning(path, hint)));
    }
    findings
}
