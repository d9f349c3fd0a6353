//! Compiles all of a project's logic, and works out which of it can run.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::library::{Entry, Library, Program};
use crate::brains::state_machine::{Machine, MachineProgram};
use crate::brains::tree::{Node, Sources, Tree, TreeProgram};
use crate::brains::utility::{Archetype, ArchetypeProgram, Behavior, BehaviorProgram};
use crate::logic::{
    AssetPath, Call, Compiler, Host, KeyDeclaration, LogicId, MAX_NESTING, MAX_NODES, Names, Place, Problem, Registry,
    Severity,
};

const TOO_MANY_NODES: &str = "The tree has more than 1,000,000 nodes with its subtrees, which is the limit.";

/// One logic asset to compile.
#[derive(Clone, Copy)]
pub(crate) enum Definition<'a> {
    Tree(&'a Tree),
    Machine(&'a Machine),
    Behavior(&'a Behavior),
    Archetype(&'a Archetype),
    /// A query or a prefab, which nodes name but do not run.
    Data,
    /// A file that others may name, but that is no logic or could not be read.
    Nothing,
}

/// A tree file, or the tasks of a state or a behaviour.
struct TreeSource<'a> {
    tree: Cow<'a, Tree>,
    /// For tasks, where they are in their file.
    place: Option<Place>,
    is_subtree: bool,
    nodes: usize,
}

impl<'a> TreeSource<'a> {
    fn new(tree: Cow<'a, Tree>, place: Option<Place>, is_subtree: bool) -> Self {
        Self { nodes: tree.root.iter().flat_map(Node::descendants).count(), tree, place, is_subtree }
    }

    fn of_tasks(tasks: Vec<Call>, place: Place) -> Self {
        let root = Node::sequence(tasks.into_iter().map(|task| Node::new(task, Vec::new())).collect::<Vec<_>>());
        let mut tree = Tree { root: Some(root), ..Tree::default() };
        tree.repair_ids();
        Self::new(Cow::Owned(tree), Some(place), false)
    }

    fn compile<H: Host>(
        &self,
        index: usize,
        identity: u64,
        sources: Sources<H>,
        compiler: &mut Compiler,
    ) -> Option<Program<H>> {
        if self.nodes > MAX_NODES {
            compiler.error(TOO_MANY_NODES.to_owned());
            return None;
        }
        let id = LogicId(index as u32);
        let sources = Sources { is_subtree: self.is_subtree, is_task_list: self.place.is_some(), ..sources };
        let compile = |compiler: &mut Compiler| TreeProgram::compile(id, identity, &self.tree, &sources, compiler);
        Some(Program::Tree(match &self.place {
            Some(place) => compiler.pinned(place, compile),
            None => compile(compiler),
        }))
    }
}

impl<H: Host> Library<H> {
    /// Faults go to the compiler. What has none, and refers to nothing that has, can be run.
    pub(crate) fn compile(
        definitions: &BTreeMap<AssetPath, Definition>,
        declared: &[KeyDeclaration],
        registry: &Registry<H>,
        compiler: &mut Compiler,
    ) -> Self {
        compiler.ids = definitions.keys().cloned().zip((0..).map(LogicId)).collect();
        let blank = |path: &AssetPath, holder: Option<&str>| {
            let identity = prowl_base::hash::of(&(path, holder));
            Entry { path: path.clone(), identity, program: None, references: Vec::new(), height: None }
        };
        let entries = definitions.keys().map(|path| blank(path, None)).collect();
        let mut library = Self {
            entries,
            asset_count: definitions.len(),
            names: Names::default(),
            defaults: Vec::new(),
            shared_keys: Vec::new(),
        };

        let files = definitions.values().enumerate().filter_map(|(index, definition)| {
            if let Definition::Tree(tree) = definition { Some((index, *tree)) } else { None }
        });
        let nodes = files.clone().flat_map(|(_, tree)| tree.root.iter().flat_map(Node::descendants));
        let subtrees: BTreeSet<usize> = nodes
            .flat_map(|node| node.call.references())
            .filter_map(|path| Some(library.find(&path)?.0 as usize))
            .collect();
        let mut trees: BTreeMap<usize, TreeSource> = files
            .map(|(index, tree)| (index, TreeSource::new(Cow::Borrowed(tree), None, subtrees.contains(&index))))
            .collect();
        let alone = || Sources { registry, subtrees: None, is_subtree: false, is_task_list: false };

        // Archetypes hold their behaviours, so they go last.
        let mut order: Vec<_> = definitions.iter().enumerate().collect();
        order.sort_by_key(|(_, (_, definition))| matches!(definition, Definition::Archetype(_)));
        for (index, (path, definition)) in order {
            library.fill(index, compiler, |library, compiler| match *definition {
                Definition::Tree(_) => trees[&index].compile(index, library.entries[index].identity, alone(), compiler),
                Definition::Machine(machine) => {
                    Some(Program::Machine(MachineProgram::compile(path, machine, compiler)))
                }
                Definition::Behavior(behavior) => {
                    Some(Program::Behavior(Arc::new(BehaviorProgram::compile(path, behavior, registry, compiler))))
                }
                Definition::Archetype(own) => {
                    Some(Program::Archetype(library.compile_archetype(own, definitions, compiler).into()))
                }
                Definition::Data => Some(Program::Data),
                Definition::Nothing => None,
            });
        }
        for (path, holder, place, tasks) in std::mem::take(&mut compiler.task_lists) {
            let (index, source) = (library.entries.len(), TreeSource::of_tasks(tasks, place));
            library.entries.push(blank(&path, Some(&holder)));
            library.fill(index, compiler, |library, compiler| {
                source.compile(index, library.entries[index].identity, alone(), compiler)
            });
            trees.insert(index, source);
        }
        library.measure_nesting(compiler);
        compiler.is_repeating = true;
        library.copy_in_subtrees(trees, registry, compiler);
        compiler.is_repeating = false;

        let default =
            |key: &KeyDeclaration| Some((compiler.value_for(&key.name, key.default.as_ref()?).ok()?, key.name.clone()));
        let defaults: Vec<_> = declared.iter().filter_map(default).collect();
        library.defaults = defaults.into_iter().map(|(value, name)| (compiler.names.key(&name), value)).collect();

        library
    }

    /// Gives an entry what `compile` makes, unless that reports an error.
    fn fill(
        &mut self,
        index: usize,
        compiler: &mut Compiler,
        compile: impl FnOnce(&Self, &mut Compiler) -> Option<Program<H>>,
    ) {
        compiler.begin(&self.entries[index].path);
        let errors_before = compiler.error_count();
        self.entries[index].program = compile(self, compiler).filter(|_| compiler.error_count() == errors_before);
        self.entries[index].references = std::mem::take(&mut compiler.references);
    }

    /// Compiles again each tree that has subtrees, now that those are known to be sound. So any new error is the caller's.
    fn copy_in_subtrees(
        &mut self,
        mut trees: BTreeMap<usize, TreeSource>,
        registry: &Registry<H>,
        compiler: &mut Compiler,
    ) {
        let mut order: Vec<usize> =
            (0..self.entries.len()).filter(|&index| self.entries[index].height.is_some()).collect();
        order.sort_by_key(|&index| self.entries[index].height);
        for index in order {
            let (identity, references) = (self.entries[index].identity, self.entries[index].references.clone());
            let below = || references.iter().map(|(id, _)| id.0 as usize);
            if below().any(|other| self.entries[other].height.is_none()) {
                self.entries[index].height = None;
                continue;
            }
            let added: usize = below().filter_map(|other| Some(trees.get(&other)?.nodes)).sum();
            let has_subtrees = below().any(|other| trees.contains_key(&other));
            let Some(source) = trees.get_mut(&index).filter(|_| has_subtrees) else { continue };
            source.nodes += added;

            let known = (compiler.problems.len(), compiler.script_calls.len(), compiler.route_walks.len());
            self.fill(index, compiler, |library, compiler| {
                let find = |path: &AssetPath| {
                    library.find(path).and_then(|id| Some((id, &*trees.get(&(id.0 as usize))?.tree)))
                };
                trees[&index].compile(
                    index,
                    identity,
                    Sources { registry, subtrees: Some(&find), is_subtree: false, is_task_list: false },
                    compiler,
                )
            });
            let mut new = compiler.problems.split_off(known.0);
            new.retain(|problem| problem.severity == Severity::Error);
            new.dedup_by(|a, b| (&a.place, &a.message) == (&b.place, &b.message));
            compiler.problems.extend(new);
            compiler.script_calls.truncate(known.1);
            compiler.route_walks.truncate(known.2);
            let entry = &mut self.entries[index];
            (entry.references, entry.height) = (references, entry.height.filter(|_| entry.program.is_some()));
        }
    }

    fn compile_archetype(
        &self,
        own: &Archetype,
        definitions: &BTreeMap<AssetPath, Definition>,
        compiler: &mut Compiler,
    ) -> ArchetypeProgram<H> {
        let parent = |path: &AssetPath| {
            if let Definition::Archetype(parent) = definitions.get(path)? { Some(*parent) } else { None }
        };
        let behavior = |path: &AssetPath| {
            if let Program::Behavior(behavior) = self.program(self.find(path)?)? {
                Some(behavior.clone())
            } else {
                None
            }
        };
        ArchetypeProgram::compile(own, own.with_inherited(parent), behavior, compiler)
    }

    /// Gives each sound asset its height, and reports cycles and nesting past the limit.
    fn measure_nesting(&mut self, compiler: &mut Compiler) {
        let mut visited = vec![false; self.entries.len()];
        for first in 0..self.entries.len() {
            // The assets on the way down, each with the number of its references that have been followed.
            let mut trail = Vec::from_iter((!std::mem::replace(&mut visited[first], true)).then_some((first, 0)));
            let mut on_trail = BTreeSet::from([first]);
            while let Some((index, followed)) = trail.pop() {
                let entry = &self.entries[index];
                let mut report = |place: &Place, message| {
                    let (file, place) = (entry.path.clone(), place.clone());
                    compiler.problems.push(Problem { severity: Severity::Error, file, place, message });
                };
                let Some((LogicId(next), place)) = entry.references.get(followed) else {
                    let mut below = entry.references.iter().map(|(id, _)| self.entries[id.0 as usize].height);
                    let height = below.try_fold(1, |height, below| Some(height.max(below? + 1)));
                    if height.is_some_and(|height| height > MAX_NESTING) {
                        report(
                            &Place::new(),
                            format!("Logic is nested deeper than {MAX_NESTING}, which is the limit."),
                        );
                    }
                    self.entries[index].height =
                        height.filter(|&height| height <= MAX_NESTING && entry.program.is_some());
                    on_trail.remove(&index);
                    continue;
                };
                trail.push((index, followed + 1));
                let next = *next as usize;
                if on_trail.contains(&next) {
                    let ring = trail.iter().map(|step| step.0).skip_while(|&step| step != next).chain([next]);
                    let ring: Vec<&str> = ring.map(|step| self.entries[step].path.as_str()).collect();
                    report(place, format!("These assets hold each other in a cycle: {}. Break it.", ring.join(" → ")));
                } else if !std::mem::replace(&mut visited[next], true) {
                    trail.push((next, 0));
                    on_trail.insert(next);
                }
            }
        }
    }
}
