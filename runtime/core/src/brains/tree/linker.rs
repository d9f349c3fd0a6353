//! The passes over all trees of a project: compiling lists of tasks as trees, and copying subtrees into their callers.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::compile::TreeOptions;
use super::{Node, Tree, TreeProgram};
use crate::brains::library::Entry;
use crate::brains::{Definition, Library, Program};
use crate::logic::{AssetPath, Call, Compiler, FindingCode, Host, LogicId, MAX_NODES, Place, Registry, Severity};

/// A tree file, or the tasks of a state or a behavior.
pub(super) struct TreeSource<'a> {
    tree: Cow<'a, Tree>,
    /// For a list of tasks, where it is in its file.
    place: Option<Place>,
    /// It includes the nodes of subtrees, once those have been copied in.
    node_count: usize,
}

impl<'a> TreeSource<'a> {
    pub fn of_file(tree: &'a Tree) -> Self {
        Self { tree: Cow::Borrowed(tree), place: None, node_count: tree.nodes().count() }
    }

    fn of_tasks(tasks: Vec<Call>, place: Place) -> Self {
        let root = Node::sequence(tasks.into_iter().map(|task| Node::new(task, Vec::new())).collect::<Vec<_>>());
        let mut tree = Tree { root: Some(root), ..Tree::default() };
        tree.repair_ids();
        Self { node_count: tree.nodes().count(), tree: Cow::Owned(tree), place: Some(place) }
    }

    pub fn compile<H: Host>(
        &self,
        id: LogicId,
        library: &Library<H>,
        options: TreeOptions<H>,
        compiler: &mut Compiler,
    ) -> Option<TreeProgram<H>> {
        if self.node_count > MAX_NODES {
            compiler.error(
                FindingCode::OverLimit,
                "The tree has more than 1,000,000 nodes with its subtrees, which is the limit.".to_owned(),
            );
            return None;
        }
        let options = TreeOptions { is_task_list: self.place.is_some(), ..options };
        let compile =
            |compiler: &mut Compiler| TreeProgram::compile(id, library.identity(id), &self.tree, &options, compiler);
        Some(match &self.place {
            Some(place) => compiler.pinned(place, compile),
            None => compile(compiler),
        })
    }
}

fn tree_files<'a>(definitions: &BTreeMap<AssetPath, Definition<'a>>) -> impl Iterator<Item = (LogicId, &'a Tree)> {
    let with_ids = (0..).map(LogicId).zip(definitions.values());
    with_ids
        .filter_map(|(id, definition)| if let Definition::Tree(tree) = definition { Some((id, *tree)) } else { None })
}

/// The assets that a node of some tree refers to.
pub(in crate::brains) fn assets_used_by_trees<H: Host>(
    definitions: &BTreeMap<AssetPath, Definition>,
    library: &Library<H>,
) -> BTreeSet<LogicId> {
    let nodes = tree_files(definitions).flat_map(|(_, tree)| tree.nodes());
    nodes.flat_map(|node| node.call.references()).filter_map(|path| library.find(&path)).collect()
}

pub(in crate::brains) struct TreeLinker<'a, H: Host> {
    trees: BTreeMap<LogicId, TreeSource<'a>>,
    registry: &'a Registry<H>,
}

impl<'a, H: Host> TreeLinker<'a, H> {
    pub fn new(definitions: &BTreeMap<AssetPath, Definition<'a>>, registry: &'a Registry<H>) -> Self {
        Self { trees: tree_files(definitions).map(|(id, tree)| (id, TreeSource::of_file(tree))).collect(), registry }
    }

    /// Adds an entry to the library for each list of tasks that the assets hold.
    pub fn compile_task_lists(&mut self, library: &mut Library<H>, compiler: &mut Compiler) {
        for (path, owner, place, tasks) in std::mem::take(&mut compiler.task_lists) {
            let id = LogicId(library.entries.len() as u32);
            let source = TreeSource::of_tasks(tasks, place);
            library.entries.push(Entry::new(&path, Some(&owner)));
            library.compile_entry(id, compiler, |library, compiler| {
                source.compile(id, library, TreeOptions::new(self.registry), compiler).map(Program::Tree)
            });
            self.trees.insert(id, source);
        }
    }

    /// Compiles each tree that has subtrees again, with the subtrees copied in. An asset that refers to a tree that
    /// fails here can no longer run.
    pub fn inline_subtrees(mut self, library: &mut Library<H>, compiler: &mut Compiler) {
        let mut order: Vec<usize> =
            (0..library.entries.len()).filter(|&index| library.entries[index].height.is_some()).collect();
        order.sort_by_key(|&index| library.entries[index].height);
        compiler.is_repeating = true;
        for index in order {
            let id = LogicId(index as u32);
            let referenced = || library.entries[index].references.iter().map(|(other, _)| other);
            if referenced().any(|other| library.entries[other.0 as usize].height.is_none()) {
                library.entries[index].height = None;
                continue;
            }
            let subtree_sizes =
                Vec::from_iter(referenced().filter_map(|other| Some(self.trees.get(other)?.node_count)));
            if !subtree_sizes.is_empty()
                && let Some(source) = self.trees.get_mut(&id)
            {
                source.node_count += subtree_sizes.iter().sum::<usize>();
                self.compile_with_subtrees(id, library, compiler);
            }
        }
        compiler.is_repeating = false;
    }

    /// The subtrees are known to be valid, so a new error is the caller's. All else was reported in the first pass.
    fn compile_with_subtrees(&self, id: LogicId, library: &mut Library<H>, compiler: &mut Compiler) {
        let references = library.entries[id.0 as usize].references.clone();
        let problem_count = compiler.problems.len();
        let script_call_count = compiler.script_calls.len();
        let route_walk_count = compiler.route_walks.len();

        library.compile_entry(id, compiler, |library, compiler| {
            let find_subtree = |path: &AssetPath| {
                let subtree = library.find(path)?;
                Some((subtree, &*self.trees.get(&subtree)?.tree))
            };
            let options = TreeOptions { find_subtree: Some(&find_subtree), ..TreeOptions::new(self.registry) };
            self.trees[&id].compile(id, library, options, compiler).map(Program::Tree)
        });

        let mut new_problems = compiler.problems.split_off(problem_count);
        new_problems.retain(|problem| problem.severity == Severity::Error);
        new_problems.dedup_by(|a, b| a.place == b.place && a.message == b.message);
        compiler.problems.extend(new_problems);
        compiler.script_calls.truncate(script_call_count);
        compiler.route_walks.truncate(route_walk_count);
        let entry = &mut library.entries[id.0 as usize];
        entry.references = references;
        if entry.program.is_none() {
            entry.height = None;
        }
    }
}
