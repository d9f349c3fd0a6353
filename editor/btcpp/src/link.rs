//! Joins imported trees up: checks their calls of each other, fits the mappings, and gives each tree its file.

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
pub struct Draft<'a> {
    pub tree: Tree,
    pub element: &'a Element,
    /// The keys that have their names back from an export, which renamed them to make the file mean what Prowl does.
    pub restored_keys: BTreeSet<String>,
}

/// A tree that has its file.
pub struct Linked {
    pub path: AssetPath,
    /// With its subtrees.
    pub nodes: usize,
    height: usize,
    /// Those that it uses, also through subtrees. `None` if that rests on a tree that the project had already.
    keys: Option<BTreeSet<String>>,
}

pub struct Linker<'a> {
    drafts: BTreeMap<&'a str, Draft<'a>>,
    assets: &'a mut Assets,
    on_clash: OnClash,
    warnings: &'a mut Vec<Finding>,
    /// By ID.
    pub linked: BTreeMap<String, Linked>,
    /// The trees that came from the file or stand in for missing ones, each after those that it calls.
    pub files: Vec<AssetPath>,
    /// The IDs of the trees that no other calls.
    pub tops: BTreeSet<String>,
    /// Each key that is written with an `@` somewhere, without it.
    globals: BTreeSet<String>,
    /// Those of all the drafts. What the library makes of a key's name does not hold for them.
    restored_keys: BTreeSet<String>,
    /// By their paths in lower case: the project's files, and whether this import has claimed each.
    paths: BTreeMap<String, (AssetPath, bool)>,
    /// The trees that the project had, by the IDs that they would be exported under.
    existing: BTreeMap<String, AssetPath>,
}

/// The keys that a call names, in a subtree's mapping too.
pub fn keys_in(call: &Call) -> impl Iterator<Item = &String> {
    let mapped = call.args.values().filter_map(|arg| if let Arg::Map(map) = arg { Some(map.values()) } else { None });
    call.args.values().chain(mapped.flatten()).filter_map(|arg| if let Arg::Key(key) = arg { Some(key) } else { None })
}

/// Those of its call and its considerations, and those that its text quotes.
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
        drafts: BTreeMap<&'a str, Draft<'a>>,
        assets: &'a mut Assets,
        on_clash: OnClash,
        warnings: &'a mut Vec<Finding>,
    ) -> Self {
        let nodes = || drafts.values().flat_map(|draft| nodes_of(&draft.tree));
        let called: BTreeSet<&str> = nodes().filter_map(callee).collect();
        let tops = drafts.keys().filter(|id| !called.contains(*id)).map(|id| id.to_string()).collect();
        let globals = nodes().flat_map(|node| keys_in(&node.call)).filter_map(|key| key.strip_prefix('@'));
        let restored_keys = BTreeSet::from_iter(drafts.values().flat_map(|draft| &draft.restored_keys).cloned());
        let globals = globals.filter(|key| !restored_keys.contains(*key)).map(str::to_owned).collect();
        let paths = assets.paths().map(|path| (path.as_str().to_lowercase(), (path.clone(), false))).collect();
        // Of several with one name, an earlier import's is the one that is meant.
        let mut trees = Vec::from_iter(assets.paths().filter(|path| assets.tree(path).is_some()));
        trees.sort_by_key(|path| **path == path_for(path.name()));
        let existing = trees.into_iter().map(|path| (tree_id(path), path.clone())).collect();
        Self {
            drafts,
            assets,
            on_clash,
            warnings,
            linked: BTreeMap::new(),
            files: Vec::new(),
            tops,
            globals,
            restored_keys,
            paths,
            existing,
        }
    }

    /// Puts a tree among the assets, after all that it calls. `trail` has the IDs of the trees that led here.
    pub fn link(&mut self, id: &str, caller: &Element, trail: &mut Vec<String>) -> Result<(), Finding> {
        if let Some(start) = trail.iter().position(|earlier| earlier == id) {
            let ring = trail[start..].join(" → ");
            return Err(caller.error(format!("These trees call each other in a cycle: {ring} → {id}. Break it.")));
        } else if self.linked.contains_key(id) {
            return Ok(());
        } else if trail.len() == MAX_NESTING {
            return Err(caller.error(format!("Subtrees are nested deeper than {MAX_NESTING}, which is the limit.")));
        }
        let Some(draft) = self.drafts.remove(id) else {
            self.link_missing(id, caller);
            return Ok(());
        };
        trail.push(id.to_owned());
        nodes_of(&draft.tree).filter_map(callee).try_for_each(|inner| self.link(inner, draft.element, trail))?;
        trail.pop();
        self.link_alone(id, draft)
    }

    fn link_alone(&mut self, id: &str, Draft { mut tree, element, .. }: Draft) -> Result<(), Finding> {
        let size = |node| 1 + callee(node).map_or(0, |inner| self.linked[inner].nodes);
        let (nodes, height) = (nodes_of(&tree).map(size).sum(), tree.root.as_ref().map_or(0, |it| self.height(it)));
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

        let (is_top, mut keys) = (self.tops.contains(id), Some(BTreeSet::new()));
        if let Some(root) = &mut tree.root {
            root.for_each_mut(&mut |node| {
                if is_top {
                    self.use_globals(node);
                }
                match (self.fit_call(node, element), &mut keys) {
                    (Some(inner), Some(keys)) => keys.extend(inner.into_iter().chain(keys_used_by(node))),
                    _ => keys = None,
                }
            });
        }
        tree.repair_ids();
        let path = self.place(id, tree, element);
        self.linked.insert(id.to_owned(), Linked { path, nodes, height, keys });
        Ok(())
    }

    fn height(&self, node: &Node) -> usize {
        let below = node.children.iter().map(|child| self.height(child));
        1 + below.chain(callee(node).map(|inner| self.linked[inner].height)).max().unwrap_or(0)
    }

    /// `@key` is the top tree's `key`, so there, and in the subtrees that share its keys, the two are made one.
    fn use_globals(&self, node: &mut Node) {
        let shared = callee(node).filter(|_| !node.call.args.contains_key("private"));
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
    fn fit_call(&mut self, node: &mut Node, at: &Element) -> Option<Vec<String>> {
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
        // The checker refuses to map a key that a sharing subtree does not use. Keys that Prowl's own nodes use by
        // default have no name that a port could have, and are not among those known to be used.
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
            let message =
                format!("`{id}` shares its key `{key}` with its caller here, where `_autoremap` left it private.");
            self.warnings.push(at.warning(message));
        }
        node.call.args.extend((!mapping.is_empty()).then(|| ("keys".to_owned(), Arg::Map(mapping))));
        Some(shared)
    }

    /// A tree that the file only calls is the project's of that name, or else an empty one.
    fn link_missing(&mut self, id: &str, caller: &Element) {
        let found = self.existing.get(id).cloned();
        let path = found.unwrap_or_else(|| self.place(id, Tree::default(), caller));
        let is_empty = self.assets.tree(&path).is_none_or(|tree| tree.root.is_none());
        let outcome = if is_empty { "is empty, and fails until that tree is imported" } else { "runs in its place" };
        self.warnings
            .push(caller.warning(format!("`{id}` is called but not defined. The project's {path} {outcome}.")));
        self.linked.insert(id.to_owned(), Linked { path, nodes: 0, height: 0, keys: is_empty.then(BTreeSet::new) });
    }

    /// Finds a file that is free, empty, the same already, or to be replaced, and puts the tree there.
    fn place(&mut self, id: &str, tree: Tree, at: &Element) -> AssetPath {
        let bare = std::cell::LazyCell::new(|| without_ids(&tree));
        let is_same = |path: &AssetPath| self.assets.tree(path).is_some_and(|old| without_ids(old) == *bare);
        // Names that differ only in case are one file on Windows and macOS.
        let is_taken = |name: &str| {
            self.paths.get(&path_for(name).as_str().to_lowercase()).is_some_and(|(path, is_claimed)| {
                let may_go = |old: &Tree| old.root.is_none() || self.on_clash == OnClash::Replace;
                *is_claimed || *path != path_for(name) || !(self.assets.tree(path).is_some_and(may_go) || is_same(path))
            })
        };
        let path = path_for(&unused_name(&file_name(id), is_taken));
        if tree_id(&path) != id {
            let why = if is_taken(&file_name(id)) { "another tree has its name" } else { "its name is too long" };
            self.warnings.push(at.warning(format!("`{id}` is imported as {path}, for {why}.")));
        }
        if !is_same(&path) {
            self.assets.insert(path.clone(), Asset::Tree(tree));
        }
        self.paths.insert(path.as_str().to_lowercase(), (path.clone(), true));
        self.files.push(path.clone());
        path
    }
}

fn path_for(name: &str) -> AssetPath {
    AssetPath::new(&format!("{FOLDER}/{name}{}", AssetKind::Tree.suffix()))
}
