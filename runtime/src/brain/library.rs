//! All of a project's logic, compiled once and shared by every agent.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::logic::{
    AssetKind, AssetPath, Compiler, Host, Key, KeyDeclaration, LogicId, MAX_NESTING, Names, Place, Problem, Registry,
    Severity, Value,
};
use crate::machine::{Machine, MachineProgram};
use crate::tree::{Tree, TreeProgram};
use crate::utility::{Archetype, ArchetypeProgram, Behavior, BehaviorProgram};

/// One logic asset to compile.
#[derive(Clone, Copy)]
pub(crate) enum Definition<'a> {
    Tree(&'a Tree),
    Machine(&'a Machine),
    Behavior(&'a Behavior),
    Archetype(&'a Archetype),
    /// A file that others may name, but that is no logic or could not be read.
    Nothing,
}

pub(super) enum Program<H: Host> {
    Tree(TreeProgram<H>),
    Machine(MachineProgram),
    Behavior(Arc<BehaviorProgram<H>>),
    Archetype(Box<ArchetypeProgram<H>>),
}

struct Entry<H: Host> {
    path: AssetPath,
    /// `None` if it has errors.
    program: Option<Program<H>>,
    references: Vec<(LogicId, Place)>,
    /// How many assets deep it goes. `None` unless it and everything under it can run.
    height: Option<usize>,
}

/// Compiled trees, machines, behaviours and archetypes.
pub struct Library<H: Host> {
    /// In the order of their paths.
    entries: Vec<Entry<H>>,
    pub(crate) names: Names,
    pub(crate) defaults: Vec<(Key, Value)>,
    /// The keys that some condition reads on another entity.
    pub(crate) shared_keys: Vec<Key>,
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
        let blank =
            |path: &AssetPath| Entry { path: path.clone(), program: None, references: Vec::new(), height: None };
        let entries = definitions.keys().map(blank).collect();
        let mut library = Self { entries, names: Names::default(), defaults: Vec::new(), shared_keys: Vec::new() };

        // Archetypes hold their behaviours, so they go last.
        let mut order: Vec<_> = definitions.iter().enumerate().collect();
        order.sort_by_key(|(_, (_, definition))| matches!(definition, Definition::Archetype(_)));
        for (index, (path, definition)) in order {
            compiler.begin(path);
            let errors_before = compiler.error_count();
            let program = match *definition {
                Definition::Tree(tree) => {
                    Program::Tree(TreeProgram::compile(LogicId(index as u32), tree, registry, compiler))
                }
                Definition::Machine(machine) => Program::Machine(MachineProgram::compile(machine, compiler)),
                Definition::Behavior(b) => {
                    Program::Behavior(Arc::new(BehaviorProgram::compile(path, b, registry, compiler)))
                }
                Definition::Archetype(own) => {
                    Program::Archetype(library.compile_archetype(own, definitions, compiler).into())
                }
                Definition::Nothing => continue,
            };
            library.entries[index].program = (compiler.error_count() == errors_before).then_some(program);
            library.entries[index].references = std::mem::take(&mut compiler.references);
        }
        library.measure_nesting(compiler);

        let default =
            |key: &KeyDeclaration| Some((compiler.value_for(&key.name, key.default.as_ref()?).ok()?, key.name.clone()));
        let defaults: Vec<_> = declared.iter().filter_map(default).collect();
        library.defaults = defaults.into_iter().map(|(value, name)| (compiler.names.key(&name), value)).collect();
        library.shared_keys = compiler.shared_keys.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        library.names = compiler.names.clone();
        library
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

    /// The keys and events that the logic uses.
    pub fn names(&self) -> &Names {
        &self.names
    }

    fn find(&self, path: &AssetPath) -> Option<LogicId> {
        self.entries.binary_search_by(|entry| entry.path.cmp(path)).ok().map(|index| LogicId(index as u32))
    }

    pub(crate) fn runnable(&self, path: &AssetPath) -> Option<LogicId> {
        let id = self.find(path).filter(|id| self.entries[id.0 as usize].height.is_some())?;
        AssetKind::RUNNABLE.contains(&path.kind()?).then_some(id)
    }

    /// An asset and all that it refers to, each after everything that refers to it.
    pub(super) fn reachable_from(&self, root: LogicId) -> Vec<LogicId> {
        let (mut found, mut pending) = (BTreeSet::from([root]), vec![root]);
        while let Some(id) = pending.pop() {
            pending.extend(self.entries[id.0 as usize].references.iter().map(|r| r.0).filter(|&id| found.insert(id)));
        }
        let mut found: Vec<LogicId> = found.into_iter().collect();
        found.sort_by_key(|id| std::cmp::Reverse(self.entries[id.0 as usize].height));
        found
    }

    /// The files that an asset needs in order to run, its own among them.
    pub(crate) fn files_under(&self, path: &AssetPath) -> Vec<&AssetPath> {
        self.find(path).into_iter().flat_map(|root| self.reachable_from(root)).map(|id| self.path(id)).collect()
    }

    /// An archetype with all that it inherits.
    pub(crate) fn archetype(&self, path: &AssetPath) -> Option<&Archetype> {
        if let Program::Archetype(archetype) = self.program(self.find(path)?)? {
            Some(&archetype.definition)
        } else {
            None
        }
    }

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
            Some(Program::Behavior(_)) | None => 0,
        }
    }
}
