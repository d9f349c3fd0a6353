//! Links the imported trees: checks their subtree calls, adapts the key mappings, and picks a file for each tree.

use std::collections::{BTreeMap, BTreeSet};

use prowl_base::text::unused_name;
use prowl_core::brains::tree::{Node, NodeId, Tree};
use prowl_core::logic::{Arg, AssetKind, AssetPath, Call, MAX_NESTING, MAX_NODES, Value};
use prowl_core::project::{Asset, Assets, Finding};

use super::names::{file_name, key_to_xml, keys_in_template, tree_id};
use super::notes::Note;
use super::{FOLDER, OnClash, ports};
use crate::xml::{self, Element};

/// A tree whose Subtree nodes still hold IDs.
pub struct UnlinkedTree<'a> {
    pub tree: Tree,
    pub element: &'a Element,
    /// The keys that an export renamed, and that now have their original names again.
    pub restored_keys: BTreeSet<String>,
}

/// A tree that has been added to the assets.
pub struct LinkedTree {
    pub path: AssetPath,
    /// The number of nodes, including those of its subtrees.
    pub nodes: usize,
    height: usize,
    /// The keys that it uses, including through subtrees. `None` if it calls an existing tree, whose keys are unknown.
    keys: Option<BTreeSet<String>>,
}

/// A file of the project.
struct ProjectFile {
    path: AssetPath,
    /// This import has already put a tree there.
    is_claimed: bool,
}

pub struct Linker<'a> {
    unlinked_trees: BTreeMap<&'a str, UnlinkedTree<'a>>,
    assets: &'a mut Assets,
    on_clash: OnClash,
    warnings: &'a mut Vec<Finding>,
    /// By ID.
    pub linked: BTreeMap<String, LinkedTree>,
    /// The imported trees and the placeholders for missing ones. Subtrees come before their callers.
    pub files: Vec<AssetPath>,
    /// The IDs of the trees that no other tree calls.
    pub top_trees: BTreeSet<String>,
    /// The keys that appear anywhere as `@key`, without the `@`.
    globals: BTreeSet<String>,
    /// The restored keys of all the trees. The library's rules for key names do not apply to them.
    restored_keys: BTreeSet<String>,
    /// The project's files, by their paths in lower case.
    paths: BTreeMap<String, ProjectFile>,
    /// The project's existing trees, by the IDs that an export would give them.
    existing: BTreeMap<String, AssetPath>,
}

/// The keys in a call's arguments, including those in a subtree's mapping.
pub fn keys_in(call: &Call) -> impl Iterator<Item = &String> {
    let mapped = call.args.values().filter_map(|arg| if let Arg::Map(map) = arg { Some(map.values()) } else { None });
    call.args.values().chain(mapped.flatten()).filter_map(|arg| if let Arg::Key(key) = arg { Some(key) } else { None })
}

/// The keys in a node's call, in its considerations, and in the text of a Log node.
pub fn keys_used_by(node: &Node) -> impl Iterator<Item = String> {
    let calls = node.considerations.iter().map(|it| &it.input).chain([&node.call]);
    let text = match node.call.args.get("text") {
        Some(Arg::Literal(Value::Text(text))) if node.call.kind == "Log" => text,
        _ => "",
    };
    calls.flat_map(keys_in).cloned().chain(keys_in_template(text).map(str::to_owned))
}

fn callee(node: &Node) -> Option<&str> {
    match node.call.args.get("tree") {
        Some(Arg::Literal(Value::Text(id))) if node.call.kind == "Subtree" => Some(id),
        _ => None,
    }
}

fn nodes_of(tree: &Tree) -> impl Iterator<Item = &Node> {
    tree.root.iter().flat_map(Node::descendants)
}

fn without_ids(tree: &Tree) -> Tree {
    let mut tree = tree.clone();
    tree.root.iter_mut().for_each(|root| root.for_each_mut(&mut |node| node.id = NodeId::UNSET));
    tree
}

impl<'a> Linker<'a> {
    pub fn new(
        unlinked_trees: BTreeMap<&'a str, UnlinkedTree<'a>>,
        assets: &'a mut Assets,
        on_clash: OnClash,
        warnings: &'a mut Vec<Finding>,
    ) -> Self {
        let nodes = || unlinked_trees.values().flat_map(|unlinked| nodes_of(&unlinked.tree));
        let called: BTreeSet<&str> = nodes().filter_map(callee).collect();
        let top_trees = unlinked_trees.keys().filter(|id| !called.contains(*id)).map(|id| id.to_string()).collect();
        let globals = nodes().flat_map(|node| keys_in(&node.call)).filter_map(|key| key.strip_prefix('@'));
        let restored_keys =
            BTreeSet::from_iter(unlinked_trees.values().flat_map(|unlinked| &unlinked.restored_keys).cloned());
        let globals = globals.filter(|key| !restored_keys.contains(*key)).map(str::to_owned).collect();
        let paths = assets
            .paths()
            .map(|path| (path.as_str().to_lowercase(), ProjectFile { path: path.clone(), is_claimed: false }))
            .collect();
        // If several trees have the same name, prefer the one from an earlier import.
        let mut trees = Vec::from_iter(assets.paths().filter(|path| assets.tree(path).is_some()));
        trees.sort_by_key(|path| **path == path_for(path.name()));
        let existing = trees.into_iter().map(|path| (tree_id(path), path.clone())).collect();
        Self {
            unlinked_trees,
            assets,
            on_clash,
            warnings,
            linked: BTreeMap::new(),
            files: Vec::new(),
            top_trees,
            globals,
            restored_keys,
            paths,
            existing,
        }
    }

    /// Adds a tree to the assets, after its subtrees. `call_stack` holds the IDs of its callers, outermost first.
    pub fn link(&mut self, id: &str, caller: &Element, call_stack: &mut Vec<String>) -> Result<(), Finding> {
        if let Some(start) = call_stack.iter().position(|earlier| earlier == id) {
            let cycle = call_stack[start..].join(" → ");
            return Err(
                caller.error(format!("These trees call each other in a cycle: {cycle} → {id}. Remove one call."))
            );
        } else if self.linked.contains_key(id) {
            return Ok(());
        } else if call_stack.len() == MAX_NESTING {
            return Err(caller.error(format!("Subtrees are nested deeper than {MAX_NESTING}, which is the limit.")));
        }
        let Some(unlinked) = self.unlinked_trees.remove(id) else {
            self.link_missing(id, caller);
            return Ok(());
        };
        call_stack.push(id.to_owned());
        nodes_of(&unlinked.tree)
            .filter_map(callee)
            .try_for_each(|inner| self.link(inner, unlinked.element, call_stack))?;
        call_stack.pop();
        self.link_one(id, unlinked)
    }

    fn link_one(&mut self, id: &str, UnlinkedTree { mut tree, element, .. }: UnlinkedTree) -> Result<(), Finding> {
        let size = |node| 1 + callee(node).map_or(0, |inner| self.linked[inner].nodes);
        let nodes = nodes_of(&tree).map(size).sum();
        let height = tree.root.as_ref().map_or(0, |root| self.height(root));
        if nodes > MAX_NODES {
            return Err(
                element.error(format!("`{id}` has more than 1,000,000 nodes with its subtrees, which is the limit."))
            );
        } else if height > MAX_NESTING {
            return Err(element.error(format!(
                "With its subtrees and conditions, `{id}` is nested deeper than {MAX_NESTING}, which is the limit."
            )));
        } else if tree.root.is_none() {
            self.warnings.push(element.warning(format!("`{id}` is empty, so it fails.")));
        }

        let is_top = self.top_trees.contains(id);
        let mut keys = Some(BTreeSet::new());
        if let Some(root) = &mut tree.root {
            root.for_each_mut(&mut |node| {
                if is_top {
                    self.use_globals(node);
                }
                match (self.link_subtree_call(node, element), &mut keys) {
                    (Some(inner), Some(keys)) => keys.extend(inner.into_iter().chain(keys_used_by(node))),
                    _ => keys = None,
                }
            });
        }
        tree.repair_ids();
        let path = self.add_to_assets(id, tree, element);
        self.linked.insert(id.to_owned(), LinkedTree { path, nodes, height, keys });
        Ok(())
    }

    fn height(&self, node: &Node) -> usize {
        let below = node.children.iter().map(|child| self.height(child));
        1 + below.chain(callee(node).map(|inner| self.linked[inner].height)).max().unwrap_or(0)
    }

    /// In the library, `@key` is the top tree's `key`. So this replaces `key` with `@key` in a top tree's node, and
    /// maps it for a subtree that shares the top tree's keys.
    fn use_globals(&self, node: &mut Node) {
        let shared = if node.call.args.contains_key("private") { None } else { callee(node) };
        let used = shared.and_then(|inner| self.linked[inner].keys.as_ref()).into_iter().flatten();
        for key in used.filter(|key| self.globals.contains(*key)) {
            if let Arg::Map(mapping) = node.call.args.entry("keys".to_owned()).or_insert(Arg::Map(BTreeMap::new())) {
                mapping.entry(key.clone()).or_insert_with(|| Arg::Key(key.clone()));
            }
        }
        let mut pending = Vec::from_iter(node.call.args.values_mut());
        while let Some(arg) = pending.pop() {
            match arg {
                Arg::Key(key) if self.globals.contains(key) => key.insert(0, '@'),
                Arg::Map(mapping) => pending.extend(mapping.values_mut()),
                _ => {}
            }
        }
    }

    /// Points a Subtree node at its file. Returns the keys that the subtree shares with this tree, if they are known.
    fn link_subtree_call(&mut self, node: &mut Node, at: &Element) -> Option<Vec<String>> {
        let Some(id) = callee(node).map(str::to_owned) else { return Some(Vec::new()) };
        let inner = &self.linked[&id];
        node.call.args.insert("tree".to_owned(), inner.path.as_str().into());
        if node.call.args.contains_key("private") {
            return Some(Vec::new());
        }
        let used = inner.keys.as_ref()?;
        let mut mapping = match node.call.args.remove("keys") {
            Some(Arg::Map(mapping)) => mapping,
            _ => BTreeMap::new(),
        };
        // The checker rejects a mapping of a key that a sharing subtree does not use. The default keys of built-in
        // nodes are missing from `used`, but their names are not valid in XML, so their mappings are kept.
        let mut note = Note::parse(&node.note);
        let is_unused =
            |key: &String| !used.contains(key) && xml::is_name(&key_to_xml(key)) && !self.restored_keys.contains(key);
        for (key, arg) in mapping.extract_if(.., |key, _| is_unused(key)) {
            note.keep(&key_to_xml(&key), &ports::write(&arg));
            node.note = note.to_string();
            self.warnings.push(at.warning(format!(
                "No port in `{id}` uses the key `{key}`, so its mapping is kept in the calling node's note, and has no effect."
            )));
        }
        let shared = Vec::from_iter(used.iter().filter(|key| !mapping.contains_key(*key)).cloned());
        for key in shared.iter().filter(|key| key.starts_with('_') && !self.restored_keys.contains(*key)) {
            let message = format!(
                "`{id}` shares its key `{key}` with its caller in Prowl. In BehaviorTree.CPP, `_autoremap` keeps it private."
            );
            self.warnings.push(at.warning(message));
        }
        if !mapping.is_empty() {
            node.call.args.insert("keys".to_owned(), Arg::Map(mapping));
        }
        Some(shared)
    }

    /// For a tree that the file calls but does not define, uses the project's tree of that name or creates an empty
    /// one.
    fn link_missing(&mut self, id: &str, caller: &Element) {
        let found = self.existing.get(id).cloned();
        let path = found.unwrap_or_else(|| self.add_to_assets(id, Tree::default(), caller));
        let is_empty = self.assets.tree(&path).is_none_or(|tree| tree.root.is_none());
        let outcome = if is_empty { "is empty, and fails until that tree is imported" } else { "runs in its place" };
        self.warnings
            .push(caller.warning(format!("`{id}` is called but not defined. The project's {path} {outcome}.")));
        let keys = if is_empty { Some(BTreeSet::new()) } else { None };
        self.linked.insert(id.to_owned(), LinkedTree { path, nodes: 0, height: 0, keys });
    }

    /// Adds the tree at the first path that is free, or whose tree is empty, identical or to be replaced.
    fn add_to_assets(&mut self, id: &str, tree: Tree, at: &Element) -> AssetPath {
        let bare = std::cell::LazyCell::new(|| without_ids(&tree));
        let is_same = |path: &AssetPath| self.assets.tree(path).is_some_and(|old| without_ids(old) == *bare);
        // Names that differ only in case are one file on Windows and macOS.
        let is_taken = |name: &str| {
            self.paths.get(&path_for(name).as_str().to_lowercase()).is_some_and(|ProjectFile { path, is_claimed }| {
                let can_replace = |old: &Tree| old.root.is_none() || self.on_clash == OnClash::Replace;
                *is_claimed
                    || *path != path_for(name)
                    || !(self.assets.tree(path).is_some_and(can_replace) || is_same(path))
            })
        };
        let path = path_for(&unused_name(&file_name(id), is_taken));
        if tree_id(&path) != id {
            let reason = if is_taken(&file_name(id)) { "another tree has its name" } else { "its name is too long" };
            self.warnings.push(at.warning(format!("`{id}` is imported as {path}, because {reason}.")));
        }
        if !is_same(&path) {
            self.assets.insert(path.clone(), Asset::Tree(tree));
        }
        self.paths.insert(path.as_str().to_lowercase(), ProjectFile { path: path.clone(), is_claimed: true });
        self.files.push(path.clone());
        path
    }
}

fn path_for(name: &str) -> AssetPath {
    AssetPath::new(&format!("{FOLDER}/{name}{}", AssetKind::Tree.suffix()))
}
