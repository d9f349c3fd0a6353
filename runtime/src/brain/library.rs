//! All of a project's logic, compiled once and shared by every agent.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::logic::{AssetKind, AssetPath, Host, Key, LogicId, Names, Place, Value};
use crate::machine::MachineProgram;
use crate::tree::TreeProgram;
use crate::utility::{Archetype, ArchetypeProgram, BehaviorProgram};

pub(super) enum Program<H: Host> {
    Tree(TreeProgram<H>),
    Machine(MachineProgram),
    Behavior(Arc<BehaviorProgram<H>>),
    Archetype(Box<ArchetypeProgram<H>>),
    Data,
}

pub(super) struct Entry<H: Host> {
    pub path: AssetPath,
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
    pub(crate) fn files_under(&self, path: &AssetPath) -> Vec<&AssetPath> {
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
    pub(super) fn program(&self, id: LogicId) -> Option<&Program<H>> {
        self.entries.get(id.0 as usize)?.program.as_ref()
    }

    pub(super) fn path(&self, id: LogicId) -> &AssetPath {
        &self.entries[id.0 as usize].path
    }

    pub(super) fn shape(&self, id: LogicId) -> u64 {
        match self.program(id) {
            Some(Program::Tree(tree)) => tree.shape,
            Some(Program::Machine(machine)) => machine.shape,
            Some(Program::Archetype(archetype)) => archetype.shape,
            Some(Program::Behavior(_) | Program::Data) | None => 0,
        }
    }
}
