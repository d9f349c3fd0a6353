//! Picks IDs for trees and for the game's kinds. In the library, they share one namespace with the library's own nodes.

use std::collections::{BTreeMap, BTreeSet};

use prowl_base::text::unused_name;
use prowl_core::brains::tree::Node;
use prowl_core::logic::{AssetPath, Declaration, GAME_NAMESPACE};

use super::Trees;
use super::kinds::Kinds;
use super::usage::SubtreeCall;
use crate::names::{id_of, identifier, tree_id};
use crate::{BUILT_IN_PREFIX, GATE, library, rules};

#[derive(Default)]
pub struct Ids {
    trees: BTreeMap<AssetPath, TreeId>,
    /// By the name of the game's kind.
    nodes: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

struct TreeId {
    in_file: String,
    /// The name that an import gives back to the tree.
    original: String,
    is_defined: bool,
}

impl Ids {
    pub fn new(trees: &Trees, kinds: &Kinds) -> Self {
        let nodes = Vec::from_iter(trees.iter().flat_map(|(_, tree)| &tree.root).flat_map(Node::descendants));
        let mut ids = Self::default();
        ids.name_kinds(&nodes, kinds);
        ids.name_trees(trees, &nodes, kinds);
        ids
    }

    /// The ID of a tree that is in the file, or that a node of the file calls.
    pub fn of_tree(&self, path: &AssetPath) -> &str {
        &self.trees[path].in_file
    }

    /// Whether the file defines this tree, and does not only call it.
    pub fn is_defined(&self, path: &AssetPath) -> bool {
        self.trees[path].is_defined
    }

    /// The ID of a game's kind that the file uses.
    pub fn of_kind(&self, kind: &Declaration) -> &str {
        &self.nodes[&kind.name]
    }

    /// The original name of each renamed tree, by its ID in the file.
    pub fn original_tree_ids(&self) -> BTreeMap<String, String> {
        let renamed = self.trees.values().filter(|id| id.in_file != id.original);
        renamed.map(|id| (id.in_file.clone(), id.original.clone())).collect()
    }

    fn name_kinds(&mut self, nodes: &[&Node], kinds: &Kinds) {
        let mut used = Vec::from_iter(nodes.iter().filter_map(|node| kinds.of_game(&node.call)));
        // When several kinds want the same ID, the kind whose name equals that ID keeps it.
        used.sort_by_key(|&kind| (id_of(kind) != kind.name, &kind.name));
        used.dedup_by_key(|kind| kind.name.clone());
        let wanted = BTreeSet::from_iter(kinds.game.values().map(|kind| id_of(kind)));
        let mut taken = BTreeSet::new();
        for kind in used {
            let mut id = id_of(kind).to_owned();
            if library::clashes_with(&id, kind) || is_built_in_id(&id, kinds) || taken.contains(&id) {
                id = identifier(&format!("Game_{id}"), |id| wanted.contains(id) || taken.contains(id));
                self.warnings.push(format!(
                    "Another node has the ID `{}`, so your C++ program must register the game's `{}` as `{id}`.",
                    id_of(kind),
                    kind.name
                ));
            }
            taken.insert(id.clone());
            self.nodes.insert(kind.name.clone(), id);
        }
    }

    fn name_trees(&mut self, trees: &Trees, nodes: &[&Node], kinds: &Kinds) {
        // The C++ program registers all of the game's kinds, including those that this file does not use.
        let mut node_ids = BTreeSet::from_iter(kinds.game.values().map(|kind| id_of(kind)));
        node_ids.extend(self.nodes.values().map(String::as_str));
        let undeclared = nodes.iter().map(|node| &node.call).filter(|call| kinds.of(call).is_none());
        node_ids.extend(undeclared.map(|call| call.kind.strip_prefix(GAME_NAMESPACE).unwrap_or(&call.kind)));
        let is_node = |id: &str| library::is_reserved_id(id) || is_built_in_id(id, kinds) || node_ids.contains(id);

        let called = nodes.iter().filter_map(|node| SubtreeCall::of(&node.call)).map(|call| call.path);
        let mut taken = BTreeSet::new();
        for (index, path) in trees.iter().map(|(path, _)| path.clone()).chain(called).enumerate() {
            self.trees.entry(path).or_insert_with_key(|path| {
                let original = unused_name(&tree_id(path), |id| taken.contains(id));
                taken.insert(original.clone());
                TreeId { in_file: original.clone(), original, is_defined: index < trees.len() }
            });
        }
        let is_accepted = |id: &str| rules::is_model_name(id) && !is_node(id);
        for (path, id) in &mut self.trees {
            if is_accepted(&id.original) {
                continue;
            }
            let base = id.original.replace(rules::is_forbidden, "_");
            let mut candidates = std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}_{number}")));
            id.in_file = candidates.find(|id| is_accepted(id) && !taken.contains(id)).unwrap_or_default();
            taken.insert(id.in_file.clone());
            let reason = if id.original != tree_id(path) {
                "another tree has its name"
            } else if is_node(&id.original) {
                "a node has the same name"
            } else {
                "BehaviorTree.CPP refuses its name"
            };
            self.warnings.push(format!("{path} has the ID `{}` in the file, because {reason}.", id.in_file));
        }
    }
}

/// Whether the export uses this ID for one of Prowl's built-in nodes.
fn is_built_in_id(id: &str, kinds: &Kinds) -> bool {
    id == GATE || id.strip_prefix(BUILT_IN_PREFIX).is_some_and(|name| kinds.registry.declaration(name).is_some())
}
