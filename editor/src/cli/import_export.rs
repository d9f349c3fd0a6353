//! `prowl import` and `prowl export`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use prowl_btcpp::OnClash;
use prowl_core::Project;
use prowl_core::logic::{AssetKind, AssetPath, Registry, Severity};
use prowl_core::project::{Asset, Assets, Finding, Settings, Storage};
use prowl_samples::Sample;
use serde_json::{Value, json};

use super::{Failure, Force, Output, output, sample_parser};
use crate::document::Documents;
use crate::document::source::Source;
use crate::export::{self, Format};
use crate::files::external_files::external_path;
use crate::files::outputs::OutputKind;
use crate::files::{prepare_project_folder, write_atomically};
use crate::text::{choices, count};

/// Add the trees and nodes of a BehaviorTree.CPP or Groot2 file to a project
#[derive(Args)]
pub(super) struct Import {
    /// An .xml file of format 3 or 4, or a .btproj
    file: PathBuf,
    /// A project's folder. If the folder is new or empty, a project is created in it
    #[arg(long, value_name = "PROJECT")]
    into: PathBuf,
    /// Replace previously imported trees that have the same name but differ [default: keep both]
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    output: Output,
}

impl Import {
    pub fn run(self) -> Result<(), Failure> {
        let on_clash = if self.replace { OnClash::Replace } else { OnClash::KeepBoth };
        let storage = if self.into.is_file() { Source::at(&self.into)?.storage } else { Storage::folder(&self.into) };
        let folder = storage.root().unwrap_or(&self.into).to_owned();
        let existing = if Storage::is_project(&folder) { Some(Documents::open(storage.clone())?) } else { None };
        let before = existing.as_ref().map_or_else(Assets::default, Documents::for_checking);
        // Import before writing anything, so that an invalid file leaves no new project behind.
        let import = prowl_btcpp::import(&self.file, &before, &storage, on_clash)?;

        let mut documents = match existing {
            Some(documents) => documents,
            None => new_project(&folder)?,
        };
        documents.edit("Import", |assets| import.apply_to(assets));
        if let Some(failure) = documents.save().into_iter().next() {
            return Err(failure.into());
        }
        let result = json!({
            "trees": import.trees,
            "nodes": import.nodes,
            "warnings": report(&import.warnings, &self.output),
            "main": import.main,
            "kinds": import.kinds,
        });
        self.output.print(&result, |_| {
            let files = import.trees.iter().map(|path| format!("\n  {}", folder.join(path.as_str()).display()));
            std::iter::once(import.summary()).chain(files).collect()
        })
    }
}

fn new_project(folder: &Path) -> Result<Documents, Failure> {
    prepare_project_folder(folder)?;
    let settings = Asset::Settings(Settings::default()).to_ron()?;
    write_atomically(&folder.join(Settings::path().as_str()), settings.as_bytes())?;
    Ok(Documents::open(Storage::folder(folder))?)
}

/// Export a behavior tree and its subtrees as BehaviorTree.CPP XML, or as an SVG picture
#[derive(Args)]
pub(super) struct Export {
    /// A .tree.ron file of a project. With --sample, the tree's path or name in the sample
    tree: PathBuf,
    /// A built-in sample to take the tree from
    #[arg(long, value_name = "NAME", value_parser = sample_parser(), ignore_case = true)]
    sample: Option<&'static Sample>,
    /// The file to write, ending in .xml or .svg
    #[arg(short = 'o', long = "output", value_name = "FILE", value_parser = destination)]
    destination: Destination,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone)]
struct Destination {
    file: PathBuf,
    format: Format,
}

fn destination(text: &str) -> Result<Destination, &'static str> {
    let format = Format::of(Path::new(text)).ok_or("the name must end in .xml or .svg")?;
    Ok(Destination { file: text.into(), format })
}

impl Export {
    pub fn run(self) -> Result<(), Failure> {
        let source = match self.sample {
            Some(sample) => Source::sample(sample),
            None => Source::at(&self.tree)?,
        };
        let project =
            Project::from_assets(Assets::read(&source.storage)?, source.storage, Arc::new(Registry::standard()));
        let named = source.asset.unwrap_or_else(|| external_path(&self.tree));
        let assets = project.assets();
        let trees = || assets.paths().filter(|path| path.kind() == Some(AssetKind::Tree));
        let is_named =
            |path: &&AssetPath| self.sample.is_some() && [path.stem(), path.name()].contains(&named.as_str());
        let path = trees().find(|path| **path == named).or_else(|| trees().find(is_named)).ok_or_else(|| {
            let known = choices(trees().take(20).map(AssetPath::as_str));
            format!("{}: There is no such behavior tree. The project has: {known}.", self.tree.display())
        })?;
        let is_error_in_tree = |finding: &&Finding| finding.severity == Severity::Error && finding.file == *path;
        if assets.tree(path).is_none()
            && let Some(unreadable) = project.findings().iter().find(is_error_in_tree)
        {
            return Err(unreadable.clone().into());
        }

        let Destination { file, format } = &self.destination;
        let kind = match format {
            Format::Xml => OutputKind::TreeXml,
            Format::Svg => OutputKind::TreeSvg,
        };
        self.force.outputs([]).claim(file, kind)?;
        let export = export::Export::of(path, *format, assets, project.registry())?;
        write_atomically(file, export.text.as_bytes())?;
        let warnings = report(&export.warnings, &self.output);
        let result = json!({ "trees": [file.to_string_lossy()], "nodes": export.nodes, "warnings": warnings });
        self.output.print(&result, |_| format!("Wrote {} to {}.", count(export.nodes, "node"), file.display()))
    }
}

/// Prints the warnings to standard error, unless the output is JSON. Returns them as JSON values.
fn report(warnings: &[Finding], output: &Output) -> Vec<Value> {
    if !output.json {
        for warning in warnings {
            output::message(format!("warning: {warning}"));
        }
    }
    warnings.iter().map(|it| json!({ "file": it.file, "line": it.line, "message": it.message })).collect()
}
