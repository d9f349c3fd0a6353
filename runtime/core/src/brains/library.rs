//! All of a project's logic, compiled once and shared by every agent.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::brains::state_machine::MachineProgram;
use crate::brains::tree::{Origin, TreeProgram};
use crate::brains::utility::{Archetype, ArchetypeProgram, BehaviorProgram};
use crate::logic::{AssetKind, AssetPath, Host, Key, LogicId, Names, NodeRef, Place, Scope, Value};

pub enum Program<H: Host> {
    Tree(TreeProgram<H>),
    Machine(MachineProgram),
    Behavior(Arc<BehaviorProgram<H>>),
    Archetype(Box<ArchetypeProgram<H>>),
    Data,
}

impl<H: Host> Program<H> {
    /// Each state by its name, or each behaviour by its file, with what it runs.
    pub fn choices(&self) -> Vec<(&str, Option<LogicId>)> {
        match self {
            Self::Machine(machine) => machine.bodies().map(|(name, body)| (&**name, body)).collect(),
            Self::Archetype(archetype) => {
                archetype.behaviors.iter().map(|(it, _)| (it.path.as_str(), it.logic)).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub(super) struct Entry<H: Host> {
    pub path: AssetPath,
    /// The same after a reload.
    pub identity: u64,
    /// `None` if it has errors.
    pub program: Option<Program<H>>,
    pub references: Vec<(LogicId, Place)>,
    /// How many assets deep it goes. `None` unless it and everything under it can run.
    pub height: Option<usize>,
}

/// Compiled trees, machines, behaviours and archetypes.
pub struct Library<H: Host> {
    /// The assets in the order of their paths, and then the lists of tasks that they hold.
    pub(super) entries: Vec<Entry<H>>,
    pub(super) asset_count: usize,
    pub(crate) names: Names,
    pub(crate) defaults: Vec<(Key, Value)>,
    /// The keys that some condition reads on another entity.
    pub(crate) shared_keys: Vec<Key>,
}

impl<H: Host> Library<H> {
    /// The keys and events that the logic uses.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The first by its path of the assets that a brain can run.
    pub fn first(&self) -> Option<&AssetPath> {
        self.entries.iter().map(|entry| &entry.path).find(|path| self.runnable(path).is_some())
    }

    pub(super) fn find(&self, path: &AssetPath) -> Option<LogicId> {
        self.entries[..self.asset_count]
            .binary_search_by(|entry| entry.path.cmp(path))
            .ok()
            .map(|index| LogicId(index as u32))
    }

    pub(crate) fn runnable(&self, path: &AssetPath) -> Option<LogicId> {
        let id = self.find(path).filter(|id| self.entries[id.0 as usize].height.is_some())?;
        AssetKind::RUNNABLE.contains(&path.kind()?).then_some(id)
    }

    /// An asset and all that it refers to, each after everything that refers to it. Subtrees are part of their callers'
    /// programs, and so are left out unless asked for.
    pub(super) fn reachable_from(&self, root: LogicId, with_subtrees: bool) -> Vec<LogicId> {
        let (mut found, mut pending) = (BTreeSet::from([root]), vec![root]);
        while let Some(id) = pending.pop() {
            if !with_subtrees && matches!(self.program(id), Some(Program::Tree(_))) {
                continue;
            }
            pending.extend(self.entries[id.0 as usize].references.iter().map(|r| r.0).filter(|&id| found.insert(id)));
        }
        let mut found: Vec<LogicId> = found.into_iter().collect();
        found.sort_by_key(|id| std::cmp::Reverse(self.entries[id.0 as usize].height));
        found
    }

    /// The files that an asset needs in order to run, its own among them.
    #[doc(hidden)]
    pub fn files_under(&self, path: &AssetPath) -> Vec<&AssetPath> {
        self.find(path).into_iter().flat_map(|root| self.reachable_from(root, true)).map(|id| self.path(id)).collect()
    }

    /// An archetype with all that it inherits.
    pub(crate) fn archetype(&self, path: &AssetPath) -> Option<&Archetype> {
        if let Program::Archetype(archetype) = self.program(self.find(path)?)? {
            Some(&archetype.definition)
        } else {
            None
        }
    }

    #[inline]
    #[doc(hidden)]
    pub fn program(&self, id: LogicId) -> Option<&Program<H>> {
        self.entries.get(id.0 as usize)?.program.as_ref()
    }

    #[doc(hidden)]
    pub fn path(&self, id: LogicId) -> &AssetPath {
        &self.entries[id.0 as usize].path
    }

    pub(super) fn identity(&self, id: LogicId) -> u64 {
        self.entries[id.0 as usize].identity
    }

    pub(crate) fn tree(&self, id: LogicId) -> Option<&TreeProgram<H>> {
        if let Program::Tree(tree) = self.program(id)? { Some(tree) } else { None }
    }

    /// By the identities of its program and of itself.
    pub(super) fn find_node(&self, program: u64, node: Scope) -> Option<NodeRef> {
        let tree = LogicId(self.entries.iter().position(|entry| entry.identity == program)? as u32);
        Some((tree, self.tree(tree)?.origins.iter().position(|origin| origin.scope == node)? as u32))
    }

    /// Where a node came from, with that file.
    #[doc(hidden)]
    pub fn origin(&self, (tree, node): NodeRef) -> Option<(&AssetPath, &Origin)> {
        let origin = self.tree(tree)?.origins.get(node as usize)?;
        Some((self.path(origin.tree), origin))
    }
}
