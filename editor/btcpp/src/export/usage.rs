//! How the trees of a file use and share keys. Nodes that are disabled do not count.

use std::collections::{BTreeMap, BTreeSet};

use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{Arg, AssetPath, Call, ParamKind, Value};

use super::Trees;
use super::kinds::Kinds;
use crate::names::{is_global, keys_in_template};
use crate::{GROUP, model};

/// The arguments of a Subtree node.
pub struct SubtreeCall<'a> {
    pub path: AssetPath,
    pub mapping: &'a BTreeMap<String, Arg>,
    pub is_private: bool,
}

impl<'a> SubtreeCall<'a> {
    pub fn of(call: &'a Call) -> Option<Self> {
        static NO_MAPPING: BTreeMap<String, Arg> = BTreeMap::new();
        if call.kind != "Subtree" {
            return None;
        }
        let mapping = if let Some(Arg::Map(mapping)) = call.args.get("keys") { mapping } else { &NO_MAPPING };
        let is_private = call.args.get("private") == Some(&true.into());
        Some(Self { path: call.args.get("tree")?.as_asset()?, mapping, is_private })
    }

    /// The caller's key that a subtree's key refers to. `None` if the key is local to the subtree.
    fn outer<'k>(&'k self, inner: &'k str) -> Option<&'k str> {
        match self.mapping.get(inner) {
            Some(Arg::Key(outer)) => Some(outer),
            None if !self.is_private => Some(inner),
            _ => None,
        }
    }
}

/// The keys of one tree, including those that its subtrees use through sharing or mapping.
#[derive(Default)]
pub struct TreeKeys {
    pub used: BTreeSet<String>,
    pub written: BTreeSet<String>,
    /// The global keys that a caller maps. In this tree they cannot be written as `@key`.
    pub mapped_globals: BTreeSet<String>,
}

#[derive(Default)]
pub struct Usage<'a> {
    trees: BTreeMap<AssetPath, TreeKeys>,
    /// By the tree that is called.
    calls: BTreeMap<AssetPath, Vec<SubtreeCall<'a>>>,
    /// The keys whose blackboard entries the library creates with no type.
    pub untyped: BTreeSet<String>,
    pub has_cycle: bool,
}

impl<'a> Usage<'a> {
    pub fn of(trees: &'a Trees<'a>, kinds: &Kinds) -> Self {
        let mut usage = Self::default();
        let ordered = callers_first(trees);
        usage.has_cycle = ordered.len() < trees.len();
        for (path, tree) in ordered.iter().rev() {
            usage.add_tree(path, tree, kinds);
        }
        for (path, tree) in ordered {
            for call in calls_in(tree) {
                let mut globals = BTreeSet::from_iter(call.mapping.keys().filter(|key| is_global(key)).cloned());
                if !call.is_private {
                    globals.extend(usage.keys_of(path).mapped_globals.iter().cloned());
                }
                usage.trees.entry(call.path.clone()).or_default().mapped_globals.extend(globals);
                usage.calls.entry(call.path.clone()).or_default().push(call);
            }
        }
        usage.propagate_untyped();
        usage
    }

    /// Empty for a tree that is not in the file.
    pub fn keys_of(&self, path: &AssetPath) -> &TreeKeys {
        static NO_KEYS: TreeKeys =
            TreeKeys { used: BTreeSet::new(), written: BTreeSet::new(), mapped_globals: BTreeSet::new() };
        self.trees.get(path).unwrap_or(&NO_KEYS)
    }

    pub fn calls_of(&self, path: &AssetPath) -> &[SubtreeCall<'a>] {
        self.calls.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn all_calls(&self) -> impl Iterator<Item = &SubtreeCall<'a>> {
        self.calls.values().flatten()
    }

    pub fn all_used(&self) -> BTreeSet<&str> {
        self.trees.values().flat_map(|keys| &keys.used).map(String::as_str).collect()
    }

    /// The tree's subtrees must be added first.
    fn add_tree(&mut self, path: &AssetPath, tree: &Tree, kinds: &Kinds) {
        let mut keys = TreeKeys::default();
        for node in enabled_nodes(tree) {
            let Some(call) = SubtreeCall::of(&node.call) else {
                self.add_call(&node.call, kinds, &mut keys);
                continue;
            };
            let inner = self.keys_of(&call.path);
            let outer = |key: &String| call.outer(key).map(str::to_owned);
            keys.used.extend(inner.used.iter().chain(call.mapping.keys()).filter_map(outer));
            keys.written.extend(inner.written.iter().filter_map(outer));
            let given_values = call.mapping.iter().filter(|(_, arg)| matches!(arg, Arg::Literal(_)));
            self.untyped.extend(given_values.map(|(key, _)| key.clone()));
        }
        self.trees.insert(path.clone(), keys);
    }

    fn add_call(&mut self, call: &Call, kinds: &Kinds, keys: &mut TreeKeys) {
        let Some(kind) = kinds.of(call) else { return };
        for param in &kind.params {
            match kind.arg(call, &param.name) {
                Some(Arg::Key(key)) => {
                    keys.used.insert(key.clone());
                    if matches!(param.kind, ParamKind::Key { writes: true, .. }) {
                        keys.written.insert(key.clone());
                    }
                    // These two nodes take their key as text, and so create no entry for it.
                    let is_text = matches!(call.kind.as_str(), "SetValue" | "ClearValue") && param.name == "key";
                    // An imported port gets its type from the C++ program, even if its model gives none.
                    if !is_text && kind.group != GROUP && model::cpp_type(param).is_empty() {
                        self.untyped.insert(key.clone());
                    }
                }
                Some(Arg::Literal(Value::Text(text))) if param.kind == ParamKind::Template => {
                    keys.used.extend(keys_in_template(text).map(str::to_owned));
                }
                _ => {}
            }
        }
    }

    /// Two mapped keys are one blackboard entry, so if one is untyped, the other is too.
    fn propagate_untyped(&mut self) {
        let mut aliases: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (inner, arg) in self.calls.values().flatten().flat_map(|call| call.mapping) {
            if let Arg::Key(outer) = arg {
                aliases.entry(inner).or_default().push(outer);
                aliases.entry(outer).or_default().push(inner);
            }
        }
        let mut pending = Vec::from_iter(self.untyped.iter().cloned());
        while let Some(key) = pending.pop() {
            for alias in aliases.remove(key.as_str()).unwrap_or_default() {
                if self.untyped.insert(alias.to_owned()) {
                    pending.push(alias.to_owned());
                }
            }
        }
    }
}

/// The nodes of a tree that can run.
pub fn enabled_nodes(tree: &Tree) -> impl Iterator<Item = &Node> {
    let mut pending = Vec::from_iter(tree.root.iter().filter(|root| !root.is_left_out()));
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        pending.extend(node.children.iter().rev().filter(|child| !child.is_left_out()));
        Some(node)
    })
}

fn calls_in(tree: &Tree) -> impl Iterator<Item = SubtreeCall<'_>> {
    enabled_nodes(tree).filter_map(|node| SubtreeCall::of(&node.call))
}

/// Sorts the trees so that callers come before their subtrees. Trees in a cycle, and their subtrees, are omitted.
fn callers_first<'a>(trees: &'a Trees<'a>) -> Vec<(&'a AssetPath, &'a Tree)> {
    let by_path = BTreeMap::from_iter(trees.iter().map(|(path, tree)| (path, *tree)));
    let mut callers: BTreeMap<AssetPath, usize> = BTreeMap::new();
    for call in by_path.values().flat_map(|tree| calls_in(tree)) {
        *callers.entry(call.path).or_default() += 1;
    }
    let all = by_path.iter().map(|(path, tree)| (*path, *tree));
    let mut ready = Vec::from_iter(all.filter(|(path, _)| !callers.contains_key(path)));
    let mut ordered = Vec::new();
    while let Some((path, tree)) = ready.pop() {
        ordered.push((path, tree));
        for call in calls_in(tree) {
            let callers_left = callers.entry(call.path.clone()).or_default();
            *callers_left -= 1;
            if *callers_left == 0 {
                ready.extend(by_path.get_key_value(&call.path).map(|(path, tree)| (*path, *tree)));
            }
        }
    }
    ordered
}
