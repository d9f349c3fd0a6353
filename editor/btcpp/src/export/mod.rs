//! Exports trees as XML of format 4, which BehaviorTree.CPP 4.10 loads and runs as Prowl does.
//!
//! [`usage`] finds how the trees share keys. [`ids`] and [`keys`] pick names that the library accepts. [`writer`],
//! [`values`] and [`subtrees`] write the nodes. [`differences`] has the warnings for what still runs differently.

mod differences;
mod ids;
mod keys;
mod kinds;
mod subtrees;
mod usage;
mod values;
mod writer;

use prowl_base::text::choices;
use prowl_core::brains::tree::Tree;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Assets, Finding};
use prowl_core::sim::Sim;

use self::ids::Ids;
use self::keys::KeyNames;
use self::kinds::Kinds;
use self::usage::Usage;
use self::writer::Writer;
use super::hidden;
use super::renames::Renames;
use crate::xml::Element;

/// The main tree, followed by its subtrees.
type Trees<'a> = [(AssetPath, &'a Tree)];

/// The result of an export, not yet written to a file.
pub struct Export {
    /// The `<root>` element. [`Element::to_document`] gives the file's text.
    pub root: Element,
    /// Everything that will run differently in BehaviorTree.CPP.
    pub warnings: Vec<Finding>,
}

/// Converts behavior trees to XML. `trees` holds the main tree first, and then every subtree that it calls.
///
/// It fails only if a node cannot be serialized.
pub fn export(trees: &[(AssetPath, &Tree)], assets: &Assets, registry: &Registry<Sim>) -> Result<Export, ron::Error> {
    let mut root = Element::new("root").with("BTCPP_format", 4);
    let Some((main, _)) = trees.first() else { return Ok(Export { root, warnings: Vec::new() }) };
    let kinds = Kinds::new(assets, registry);
    let usage = Usage::of(trees, &kinds);
    let ids = Ids::new(trees, &kinds);
    let keys = KeyNames::new(trees, &usage, &kinds, assets);
    root.add("main_tree_to_execute", ids.of_tree(main));
    Renames { trees: ids.original_tree_ids(), keys: keys.originals() }.add_to(&mut root);

    let mut writer = Writer::new(main, &kinds, &usage, &ids, &keys);
    let mut subtree_models = Vec::new();
    for (path, tree) in trees {
        root.children.push(writer.tree(path, tree)?);
        if !tree.ports.is_empty() {
            subtree_models.push(writer.subtree_model(path, &tree.ports));
        }
    }
    let models = writer.models.into_values().chain(subtree_models).collect();
    root.children.push(Element::new("TreeNodesModel").with_children(models));
    hidden::pack(&mut root)?;

    let mut warnings = writer.warnings;
    let mut file_warnings = Vec::new();
    if !writer.to_register.is_empty() {
        let ids = choices(writer.to_register.iter().map(String::as_str));
        file_warnings.push(format!(
            "These nodes have no BehaviorTree.CPP equivalent, so your C++ program must register them: {ids}."
        ));
    }
    if usage.has_cycle {
        file_warnings
            .push("Subtrees call each other in a cycle, so BehaviorTree.CPP refuses the file. Remove one call.".into());
    }
    file_warnings.extend(ids.warnings);
    file_warnings.extend(keys.warnings);
    warnings.extend(file_warnings.into_iter().map(|message| Finding::warning(main, message)));
    Ok(Export { root, warnings })
}
