//! Reads and traces a brain for games and debuggers. Nothing here changes what the brain does.

use std::sync::Arc;

use super::tree::{Tree, TreeProgram, TreeState};
use super::{Brain, BrainReport, Downcast, Library, Run};
use crate::logic::{BrainTickState, Host, LogicId, TraceOptions, Traced};

impl Brain {
    /// What the brain is doing.
    pub fn report<H: Host>(&self, library: &Library<H>) -> BrainReport {
        let last_task = self.tick_state.last_task.and_then(|task| Some(library.origin(task)?.1.title.clone()));
        let mut report = BrainReport { last_task, ..BrainReport::default() };
        for run in &self.runs {
            run.state.report(run.logic, library, &mut report);
        }
        report
    }

    /// Starts or stops tracing each node that starts or ends.
    #[doc(hidden)]
    pub fn watch(&mut self, on: bool) {
        self.set_trace_options(on.then(TraceOptions::default));
    }

    /// `None` stops tracing.
    pub(crate) fn set_trace_options(&mut self, options: Option<TraceOptions>) {
        match options {
            Some(options) => self.tick_state.trace.get_or_insert_default().trace_options = options,
            None => self.tick_state.trace = None,
        }
    }

    pub(crate) fn take_trace(&mut self) -> impl Iterator<Item = Traced> + '_ {
        self.tick_state.trace.iter_mut().flat_map(|trace| trace.entries.drain(..))
    }

    /// The state for each program that the brain can run. A program comes before those that it runs.
    #[doc(hidden)]
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The program and the state of each run of one kind, outermost first.
    #[doc(hidden)]
    pub fn runs_of<'a, K: Downcast + 'static, H: Host>(
        &'a self,
        library: &'a Library<H>,
    ) -> impl Iterator<Item = (LogicId, &'a K::Program<H>, &'a K::State)> {
        self.runs.iter().filter_map(|run| {
            let state = K::state(&run.state)?;
            Some((run.logic, library.program_of::<K>(run.logic)?, state))
        })
    }

    pub(crate) fn trees<'a, H: Host>(
        &'a self,
        library: &'a Library<H>,
    ) -> impl Iterator<Item = (LogicId, &'a TreeProgram<H>, &'a TreeState)> {
        self.runs_of::<Tree, H>(library)
    }

    /// The bytes of state that the brain keeps for its trees.
    #[doc(hidden)]
    pub fn tree_state_size(&self) -> usize {
        self.runs.iter().filter_map(|run| Tree::state(&run.state)).map(TreeState::size).sum()
    }

    /// The state that all programs of the brain share during a think.
    #[doc(hidden)]
    pub fn tick_state(&self) -> &BrainTickState {
        &self.tick_state
    }

    /// The tick of the last think.
    #[doc(hidden)]
    pub fn last_think(&self) -> Option<u64> {
        self.last_think
    }

    /// The names of the active states, outermost first.
    #[doc(hidden)]
    pub fn states<'a, H: Host>(&'a self, library: &'a Library<H>) -> impl Iterator<Item = &'a Arc<str>> {
        self.runs.iter().filter_map(|run| run.state.active_state(library.program(run.logic)?))
    }
}
