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
use crate::loose::{loose_files, loose_path};
use crate::text::{count, measure};

/// Score a utility behaviour for some inputs
#[derive(Args)]
pub(super) struct Score {
    /// A .behavior.ron file, or with --sample a behaviour's name
    behavior: PathBuf,
    /// One raw input for each consideration, in order [default: the middle of its range]
    #[arg(long = "input", value_name = "VALUE", value_parser = finite, allow_negative_numbers = true)]
    inputs: Vec<f32>,
    /// An archetype's scale for the behaviour
    #[arg(long, value_name = "FACTOR", value_parser = finite, default_value_t = 1.0)]
    scale: f32,
    /// A built-in sample to find the behaviour in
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
            return Err(Finding::error(&path, "This is not a utility behaviour. Name a .behavior.ron file.").into());
        };
        // Only what goes into the score must be sound. Its logic and a game's own inputs may be anywhere.
        let alone = Project::from_assets(Assets::from_iter([(path.clone(), asset)]), storage, registry.clone());
        let is_known = |index: usize| registry.declaration(&behavior.considerations[index].input.kind).is_some();
        let spoils_score = |finding: &&Finding| match finding.place[..] {
            [Step::Field("considerations"), Step::Item(index)] => {
                is_known(index) && finding.severity == prowl_core::logic::Severity::Error
            }
            [Step::Field(field), ..] => !["logic", "task"].contains(&field),
            _ => false,
        };
        if let Some(fault) = alone.findings().iter().find(spoils_score) {
            return Err(fault.clone().into());
        }
        if self.inputs.len() > behavior.considerations.len() {
            let (has, given) =
                (count(behavior.considerations.len(), "consideration"), count(self.inputs.len(), "input"));
            return Err(Finding::error(&path, format!("The behaviour has {has}, but was given {given}.")).into());
        }

        let given = self.inputs.iter().copied().map(Some).chain(std::iter::repeat(None));
        let inputs: Vec<f32> =
            behavior.considerations.iter().zip(given).map(|(c, raw)| raw.unwrap_or(c.middle())).collect();
        let outputs = behavior.considerations.iter().zip(&inputs).map(|(c, &raw)| c.output(raw)).collect();
        let score = behavior.score(inputs.iter().copied(), self.scale);
        let report =
            Report { inputs, outputs, product: score.product, compensated: score.compensated, utility: score.utility };
        self.output.print(&report, |report| describe(report, &behavior, &registry))
    }

    fn find(&self) -> Result<(AssetPath, Storage), Failure> {
        let named = loose_path(&self.behavior);
        let Some(sample) = self.sample else { return Ok((named, loose_files())) };
        let storage = Storage::memory(sample.files());
        let mut behaviors = storage.list()?;
        behaviors.retain(|path| path.kind() == Some(AssetKind::Behavior));
        let is_named = |path: &&AssetPath| {
            [path.as_str(), path.stem(), path.name()].iter().any(|name| name.eq_ignore_ascii_case(named.as_str()))
        };
        let found = behaviors.iter().find(is_named).ok_or_else(|| {
            let names: Vec<_> = behaviors.iter().map(AssetPath::name).collect();
            format!(
                "The sample has no behaviour `{named}`. It has: {}.",
                if names.is_empty() { "none".to_owned() } else { names.join(", ") }
            )
        })?;
        Ok((found.clone(), storage))
    }
}

fn describe(report: &Report, behavior: &Behavior, registry: &Registry<prowl_core::sim::Sim>) -> String {
    let rows =
        behavior.considerations.iter().zip(report.inputs.iter().zip(&report.outputs)).map(|(c, (&raw, &output))| {
            let declaration = registry.declaration(&c.input.kind);
            let name = declaration.map_or(c.input.kind.clone(), |declaration| declaration.summarize(&c.input));
            let raw = measure(raw, declaration.map_or("", |declaration| &declaration.measure.0));
            (format!("{name} at {raw}"), output, if output == 0.0 { "  veto" } else { "" })
        });
    let totals = [("Product", report.product), ("Compensated", report.compensated), ("Utility", report.utility)];
    let rows: Vec<_> = rows.chain(totals.map(|(name, value)| (name.to_owned(), value, ""))).collect();
    let width = rows.iter().map(|row| row.0.chars().count().min(80)).max().unwrap_or(0);
    rows.iter().map(|(name, value, veto)| format!("{name:width$}  {value:.3}{veto}")).collect::<Vec<_>>().join("\n")
}
