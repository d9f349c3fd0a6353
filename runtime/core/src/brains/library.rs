//! All of a project's logic, compiled once and shared by every agent.

use std::collections::BTreeSet;

use super::tree::{Origin, Tree, TreeProgram};
use super::utility::Archetype;
use super::{Downcast, Program};
use crate::logic::{AssetKind, AssetPath, Blackboard, Host, Key, LogicId, Names, NodeRef, Place, Scope};

/// An asset, or a list of tasks that an asset holds.
pub(super) struct Entry<H: Host> {
    pub path: AssetPath,
    /// Identifies the entry across reloads and in saved games, which its index does not.
    pub identity: u64,
    /// `None` if the asset has errors.
    pub program: Option<Program<H>>,
    /// The entries that it refers to, each with the place of the reference.
    pub references: Vec<(LogicId, Place)>,
    /// The length of the longest chain of references from here. `None` unless it and everything under it can run.
    pub height: Option<usize>,
}

impl<H: Host> Entry<H> {
    /// For a list of tasks, `owner` is the name of the state or the field that holds the list.
    pub fn new(path: &AssetPath, owner: Option<&str>) -> Self {
        let identity = prowl_base::hash::of(&(path, owner));
        Self { path: path.clone(), identity, program: None, references: Vec::new(), height: None }
    }
}

/// A project's compiled behavior trees, state machines, utility behaviors and archetypes. All brains share one library.
pub struct Library<H: Host> {
    /// The assets in the order of their paths, and then the lists of tasks that they hold.
    pub(super) entries: Vec<Entry<H>>,
    pub(super) asset_count: usize,
    pub(crate) names: Names,
    /// What every blackboard starts as.
    pub(crate) defaults: Blackboard,
    /// The keys that some condition reads on another entity.
    pub(crate) shared_keys: Vec<Key>,
}

impl<H: Host> Library<H> {
    /// The keys and events that the logic uses.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The first asset, in the order of their paths, that a brain can run.
    pub fn first(&self) -> Option<&AssetPath> {
        self.entries.iter().map(|entry| &entry.path).find(|path| self.runnable(path).is_some())
    }

    pub(super) fn find(&self, path: &AssetPath) -> Option<LogicId> {
        let index = self.entries[..self.asset_count].binary_search_by(|entry| entry.path.cmp(path)).ok()?;
        Some(LogicId(index as u32))
    }

    /// The id of an asset, if it is a brain and has no errors at or under it.
    pub(crate) fn runnable(&self, path: &AssetPath) -> Option<LogicId> {
        let id = self.find(path)?;
        let can_run = self.entries[id.0 as usize].height.is_some() && AssetKind::RUNNABLE.contains(&path.kind()?);
        can_run.then_some(id)
    }

    /// An asset and all that it refers to, each after everything that refers to it. What a tree refers to is left out
    /// unless `with_subtrees` is set, because subtrees are part of their caller's program.
    pub(super) fn reachable_from(&self, root: LogicId, with_subtrees: bool) -> Vec<LogicId> {
        let mut found = BTreeSet::from([root]);
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if !with_subtrees && self.tree(id).is_some() {
                continue;
            }
            for &(referenced, _) in &self.entries[id.0 as usize].references {
                if found.insert(referenced) {
                    pending.push(referenced);
                }
            }
        }
        let mut found: Vec<LogicId> = found.into_iter().collect();
        found.sort_by_key(|id| std::cmp::Reverse(self.entries[id.0 as usize].height));
        found
    }

    /// The files that an asset needs in order to run, including its own.
    #[doc(hidden)]
    pub fn files_under(&self, path: &AssetPath) -> Vec<&AssetPath> {
        self.find(path).into_iter().flat_map(|root| self.reachable_from(root, true)).map(|id| self.path(id)).collect()
    }

    /// The files that run a node with this title, directly or in a subtree.
    pub(crate) fn files_with_node(&self, title: &str) -> BTreeSet<&AssetPath> {
        let has_node =
            |id: &LogicId| self.tree(*id).is_some_and(|tree| tree.origins.iter().any(|it| *it.title == *title));
        (0..self.entries.len() as u32).map(LogicId).filter(has_node).map(|id| self.path(id)).collect()
    }

    /// An archetype with all that it inherits.
    pub(crate) fn archetype(&self, path: &AssetPath) -> Option<&Archetype> {
        Some(&self.program_of::<Archetype>(self.find(path)?)?.definition)
    }

    /// Returns `None` if the asset has errors.
    #[inline]
    #[doc(hidden)]
    pub fn program(&self, id: LogicId) -> Option<&Program<H>> {
        self.entries.get(id.0 as usize)?.program.as_ref()
    }

    /// Returns `None` if the asset has errors or is of another kind.
    pub(super) fn program_of<K: Downcast>(&self, id: LogicId) -> Option<&K::Program<H>> {
        K::program(self.program(id)?)
    }

    /// The file that a program was compiled from.
    #[doc(hidden)]
    pub fn path(&self, id: LogicId) -> &AssetPath {
        &self.entries[id.0 as usize].path
    }

    pub(super) fn identity(&self, id: LogicId) -> u64 {
        self.entries[id.0 as usize].identity
    }

    pub(crate) fn tree(&self, id: LogicId) -> Option<&TreeProgram<H>> {
        self.program_of::<Tree>(id)
    }

    /// Finds a node by the identity of its program and its own identity.
    pub(super) fn find_node(&self, program: u64, node: Scope) -> Option<NodeRef> {
        let tree = LogicId(self.entries.iter().position(|entry| entry.identity == program)? as u32);
        Some((tree, self.tree(tree)?.origins.iter().position(|origin| origin.scope == node)? as u32))
    }

    /// The file that a compiled node came from, and what is known of the node there.
    #[doc(hidden)]
    pub fn origin(&self, (tree, node): NodeRef) -> Option<(&AssetPath, &Origin)> {
        let origin = self.tree(tree)?.origins.get(node as usize)?;
        Some((self.path(origin.tree), origin))
    }
}
