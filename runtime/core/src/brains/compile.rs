//! Compiles all of a project's logic, and works out which assets can run.

use std::collections::{BTreeMap, BTreeSet};

use super::library::{Entry, Library};
use super::tree::{TreeLinker, assets_used_by_trees};
use super::{CompileContext, Definition, Program};
use crate::logic::{
    AssetPath, Blackboard, Compiler, FindingCode, Host, KeyDeclaration, LogicId, MAX_NESTING, Names, Place, Problem,
    Registry, Severity,
};

impl<H: Host> Library<H> {
    /// Errors are reported to `compiler`. An asset can run if neither it nor anything that it refers to has an error.
    pub(crate) fn compile(
        definitions: &BTreeMap<AssetPath, Definition>,
        declared_keys: &[KeyDeclaration],
        registry: &Registry<H>,
        compiler: &mut Compiler,
    ) -> Self {
        compiler.ids = definitions.keys().cloned().zip((0..).map(LogicId)).collect();
        let mut library = Self {
            entries: definitions.keys().map(|path| Entry::new(path, None)).collect(),
            asset_count: definitions.len(),
            names: Names::default(),
            defaults: Blackboard::default(),
            shared_keys: Vec::new(),
        };

        let used_by_trees = &assets_used_by_trees(definitions, &library);
        let mut order: Vec<_> = (0..).map(LogicId).zip(definitions).collect();
        order.sort_by_key(|(_, (_, definition))| definition.compile_pass());
        for (id, (path, definition)) in order {
            library.compile_entry(id, compiler, |library, compiler| {
                let cx = CompileContext { id, path, registry, definitions, library, used_by_trees };
                definition.compile(&cx, compiler)
            });
        }

        let mut linker = TreeLinker::new(definitions, registry);
        linker.compile_task_lists(&mut library, compiler);
        library.measure_nesting(compiler);
        linker.inline_subtrees(&mut library, compiler);

        let mut defaults = Vec::new();
        for key in declared_keys {
            // The check of the settings reports a default of the wrong type.
            if let Some(default) = &key.default
                && let Ok(value) = compiler.value_for(&key.name, default)
            {
                defaults.push((compiler.names.key(&key.name), value));
            }
        }
        library.defaults = Blackboard::with_defaults(defaults);
        library
    }

    /// Stores the program that `compile` returns, unless it reports an error.
    pub(super) fn compile_entry(
        &mut self,
        id: LogicId,
        compiler: &mut Compiler,
        compile: impl FnOnce(&Self, &mut Compiler) -> Option<Program<H>>,
    ) {
        compiler.begin(self.path(id));
        let errors_before = compiler.error_count();
        let program = compile(self, compiler);
        let entry = &mut self.entries[id.0 as usize];
        entry.program = if compiler.error_count() == errors_before { program } else { None };
        entry.references = std::mem::take(&mut compiler.references);
    }

    /// Sets the height of each asset that can run. Reports cycles, and nesting that is too deep.
    fn measure_nesting(&mut self, compiler: &mut Compiler) {
        /// An asset on the stack of the depth-first search.
        struct Visit {
            index: usize,
            next_reference: usize,
        }

        let mut visited = vec![false; self.entries.len()];
        for first in 0..self.entries.len() {
            if visited[first] {
                continue;
            }
            visited[first] = true;
            let mut stack = vec![Visit { index: first, next_reference: 0 }];
            let mut on_stack = BTreeSet::from([first]);
            while let Some(Visit { index, next_reference }) = stack.pop() {
                let Some((LogicId(next), place)) = self.entries[index].references.get(next_reference) else {
                    self.set_height(index, compiler);
                    on_stack.remove(&index);
                    continue;
                };
                stack.push(Visit { index, next_reference: next_reference + 1 });
                let next = *next as usize;
                if on_stack.contains(&next) {
                    let cycle = stack.iter().map(|visit| visit.index).skip_while(|&other| other != next).chain([next]);
                    let cycle: Vec<&str> = cycle.map(|other| self.entries[other].path.as_str()).collect();
                    let message = format!("These assets hold each other in a cycle: {}. Break it.", cycle.join(" → "));
                    self.report_error(index, place.clone(), FindingCode::Cycle, message, compiler);
                } else if !visited[next] {
                    visited[next] = true;
                    stack.push(Visit { index: next, next_reference: 0 });
                    on_stack.insert(next);
                }
            }
        }
    }

    /// Call it after everything that the asset refers to has been measured.
    fn set_height(&mut self, index: usize, compiler: &mut Compiler) {
        let mut height = 1;
        for (other, _) in &self.entries[index].references {
            let Some(below) = self.entries[other.0 as usize].height else { return };
            height = height.max(below + 1);
        }
        if height > MAX_NESTING {
            let message = format!("Logic is nested deeper than {MAX_NESTING}, which is the limit.");
            self.report_error(index, Place::new(), FindingCode::OverLimit, message, compiler);
        } else if self.entries[index].program.is_some() {
            self.entries[index].height = Some(height);
        }
    }

    fn report_error(&self, index: usize, place: Place, code: FindingCode, message: String, compiler: &mut Compiler) {
        let file = self.entries[index].path.clone();
        compiler.problems.push(Problem { severity: Severity::Error, code, file, place, message });
    }
}
