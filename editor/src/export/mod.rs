//! A tree, with all that it calls, as a file for other tools.

mod svg;

use std::collections::BTreeSet;
use std::path::Path;

use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Assets, Finding};
use prowl_core::sim::Sim;

/// What a tree can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// BehaviorTree.CPP, format 4.
    Xml,
    /// A picture.
    Svg,
}

impl Format {
    /// How its files end.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Xml => "xml",
            Self::Svg => "svg",
        }
    }

    /// The format that a file's name asks for.
    pub fn of(file: &Path) -> Option<Self> {
        let extension = file.extension()?;
        [Self::Xml, Self::Svg].into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }
}

/// The text of an exported file, and what is in it.
pub struct Export {
    pub text: String,
    pub nodes: usize,
    /// Whatever the file cannot hold, or will not run there as it does here.
    pub warnings: Vec<Finding>,
}

impl Export {
    /// Exports the tree at `path`.
    pub fn of(path: &AssetPath, format: Format, assets: &Assets, registry: &Registry<Sim>) -> Result<Self, Finding> {
        let trees = with_subtrees(path, assets)?;
        let fault = |error: &dyn std::fmt::Display| Finding::error(path, format!("Cannot export it: {error}."));
        let (top, mut warnings) = match format {
            Format::Xml => {
                let export = prowl_btcpp::export(&trees, assets, registry).map_err(|error| fault(&error))?;
                (export.root, export.warnings)
            }
            Format::Svg => (svg::draw(&trees, registry), Vec::new()),
        };
        if top.has_forbidden_characters() {
            warnings.push(Finding::warning(path, "XML cannot hold control characters, so each is written as �."));
        }
        let nodes = trees.iter().flat_map(|(_, tree)| &tree.root).flat_map(Node::descendants).count();
        Ok(Self { text: top.to_document().map_err(|error| fault(&error))?, nodes, warnings })
    }
}

/// A tree, followed by each existing subtree that it calls, without duplicates.
fn with_subtrees<'a>(path: &AssetPath, assets: &'a Assets) -> Result<Vec<(AssetPath, &'a Tree)>, Finding> {
    let main = assets.tree(path).ok_or_else(|| Finding::error(path, "The project has no such behavior tree."))?;
    let mut trees = vec![(path.clone(), main)];
    let mut seen = BTreeSet::from([path.clone()]);
    let mut done = 0;
    while let Some(&(_, tree)) = trees.get(done) {
        let calls = tree.root.iter().flat_map(Node::descendants).filter(|node| node.call.kind == "Subtree");
        let new = calls.flat_map(|node| node.call.references()).filter(|path| seen.insert(path.clone()));
        trees.extend(new.filter_map(|path| assets.tree(&path).map(|tree| (path, tree))));
        done += 1;
    }
    Ok(trees)
}
