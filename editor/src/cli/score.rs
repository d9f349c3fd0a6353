//! `prowl score`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use prowl_core::Project;
use prowl_core::brains::utility::Behavior;
use prowl_core::logic::{AssetKind, AssetPath, Registry, Step};
use prowl_core::project::{Asset, Assets, Finding, Storage};
use prowl_samples::Sample;
use serde::Serialize;

use super::{Failure, Output, finite, sample_parser};
use crate::files::external_files::{external_path, external_storage};
use crate::text::{count, measure};

/// Calculate a utility behavior's score for the given inputs
#[derive(Args)]
pub(super) struct Score {
    /// A .behavior.ron file, or with --sample a behavior's name
    behavior: PathBuf,
    /// One raw input for each consideration, in order [default: the middle of its range]
    #[arg(long = "input", value_name = "VALUE", value_parser = finite, allow_negative_numbers = true)]
    inputs: Vec<f32>,
    /// The multiplier that an archetype gives the behavior's score
    #[arg(long, value_name = "FACTOR", value_parser = finite, default_value_t = 1.0)]
    scale: f32,
    /// A built-in sample to find the behavior in
    #[arg(long, value_name = "NAME", value_parser = sample_parser(), ignore_case = true)]
    sample: Option<&'static Sample>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Report {
    inputs: Vec<f32>,
    outputs: Vec<f32>,
    product: f32,
    compensated: f32,
    utility: f32,
}

impl Score {
    pub fn run(self) -> Result<(), Failure> {
        let registry = Arc::new(Registry::standard());
        let (path, storage) = self.find()?;
        let asset = Asset::parse(&path, &storage.read_text(&path)?)?;
        let Asset::Behavior(behavior) = asset.clone() else {
            return Err(Finding::error(&path, "This is not a utility behavior. Name a .behavior.ron file.").into());
        };
        // Only the fields that affect the score must be valid. The behavior's logic and the game's own inputs are
        // defined in other files, which are not loaded.
        let project = Project::from_assets(Assets::from_iter([(path.clone(), asset)]), storage, registry.clone());
        let is_known = |index: usize| registry.declaration(&behavior.considerations[index].input.kind).is_some();
        let affects_score = |finding: &&Finding| match finding.place[..] {
            [Step::Field("considerations"), Step::Item(index)] => {
                is_known(index) && finding.severity == prowl_core::logic::Severity::Error
            }
            [Step::Field(field), ..] => !["logic", "task"].contains(&field),
            _ => false,
        };
        if let Some(finding) = project.findings().iter().find(affects_score) {
            return Err(finding.clone().into());
        }
        if self.inputs.len() > behavior.considerations.len() {
            let (has, given) =
                (count(behavior.considerations.len(), "consideration"), count(self.inputs.len(), "input"));
            return Err(Finding::error(&path, format!("The behavior has {has}, but was given {given}.")).into());
        }

        let given = self.inputs.iter().copied().map(Some).chain(std::iter::repeat(None));
        let inputs: Vec<f32> = behavior
            .considerations
            .iter()
            .zip(given)
            .map(|(consideration, raw)| raw.unwrap_or(consideration.middle()))
            .collect();
        let outputs = behavior
            .considerations
            .iter()
            .zip(&inputs)
            .map(|(consideration, &raw)| consideration.output(raw))
            .collect();
        let score = behavior.score(inputs.iter().copied(), self.scale);
        let report =
            Report { inputs, outputs, product: score.product, compensated: score.compensated, utility: score.utility };
        self.output.print(&report, |report| describe(report, &behavior, &registry))
    }

    fn find(&self) -> Result<(AssetPath, Storage), Failure> {
        let named = external_path(&self.behavior);
        let Some(sample) = self.sample else { return Ok((named, external_storage())) };
        let storage = Storage::memory(sample.files());
        let mut behaviors = storage.list()?;
        behaviors.retain(|path| path.kind() == Some(AssetKind::Behavior));
        let is_named = |path: &&AssetPath| {
            [path.as_str(), path.stem(), path.name()].iter().any(|name| name.eq_ignore_ascii_case(named.as_str()))
        };
        let found = behaviors.iter().find(is_named).ok_or_else(|| {
            let names: Vec<_> = behaviors.iter().map(AssetPath::name).collect();
            format!(
                "The sample has no behavior `{named}`. It has: {}.",
                if names.is_empty() { "none".to_owned() } else { names.join(", ") }
            )
        })?;
        Ok((found.clone(), storage))
    }
}

/// A line of the printed table.
struct Row {
    label: String,
    value: f32,
    is_veto: bool,
}

fn describe(report: &Report, behavior: &Behavior, registry: &Registry<prowl_core::sim::Sim>) -> String {
    let mut rows = Vec::new();
    for (index, consideration) in behavior.considerations.iter().enumerate() {
        let input = &consideration.input;
        let declaration = registry.declaration(&input.kind);
        let name = declaration.map_or(input.kind.clone(), |declaration| declaration.summarize(input));
        let raw = measure(report.inputs[index], declaration.map_or("", |declaration| &declaration.measure.0));
        let value = report.outputs[index];
        rows.push(Row { label: format!("{name} at {raw}"), value, is_veto: value == 0.0 });
    }
    for (label, value) in
        [("Product", report.product), ("Compensated", report.compensated), ("Utility", report.utility)]
    {
        rows.push(Row { label: label.to_owned(), value, is_veto: false });
    }
    let width = rows.iter().map(|row| row.label.chars().count().min(80)).max().unwrap_or(0);
    let line = |row: &Row| format!("{:width$}  {:.3}{}", row.label, row.value, if row.is_veto { "  veto" } else { "" });
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
