//! An agent's state for each program that it can run, and the runner that passes a tick down through them.

use super::utility::Archetype;
use super::{Alternative, Downcast, Library, Program, RunState};
use crate::logic::{AssetPath, Children, Context, Host, LogicId, Status};

/// One agent's state for one program. Programs form no cycles, so a program never runs twice at once.
#[derive(Clone, Debug)]
pub struct Run {
    /// The program.
    pub logic: LogicId,
    pub(super) state: RunState,
}

impl Run {
    /// New state for an asset and for all logic that can run under it. Making it all now keeps thinking from allocating.
    pub(super) fn all_under<H: Host>(library: &Library<H>, logic: Option<&AssetPath>) -> Option<Vec<Self>> {
        let Some(logic) = logic else { return Some(Vec::new()) };
        let root = library.runnable(logic)?;
        let reachable = library.reachable_from(root, false);
        // An asset can be referred to without being run, as an archetype that another extends is.
        let choices = reachable.iter().filter_map(|&id| library.program(id)).flat_map(Program::choices);
        let mut bodies: Vec<LogicId> = choices.filter_map(|choice| choice.body).collect();
        bodies.sort_unstable();
        let can_run = |id: &LogicId| *id == root || bodies.binary_search(id).is_ok();
        let new_run = |logic: LogicId| Some(Self { logic, state: library.program(logic)?.new_state()? });
        let mut runs: Vec<Self> = reachable.into_iter().filter(can_run).filter_map(new_run).collect();
        runs.shrink_to_fit();
        Some(runs)
    }

    /// The state or the behavior that is running.
    pub fn active_choice<'l, H: Host>(&self, library: &'l Library<H>) -> Option<Alternative<'l>> {
        self.state.active_choice(library.program(self.logic)?)
    }
}

pub(super) struct Runner<'l, 'r, H: Host> {
    pub library: &'l Library<H>,
    pub runs: &'r mut [Run],
}

impl<'l, H: Host> Runner<'l, '_, H> {
    /// A child's program and state, and a runner for the child's own children, which all come after it in the list.
    #[inline]
    fn descend(&mut self, child: LogicId) -> Option<(&'l Program<H>, &mut RunState, Runner<'l, '_, H>)> {
        let index = self.runs.iter().position(|run| run.logic == child)?;
        let (run, runs) = self.runs[index..].split_first_mut()?;
        Some((self.library.program(child)?, &mut run.state, Runner { library: self.library, runs }))
    }

    /// Before a reload, aborts whatever runs at or under `running` and has no match at or under `edited`.
    pub fn abort_removed(&mut self, running: LogicId, new: &Library<H>, edited: Option<LogicId>, cx: &mut Context<H>) {
        let old = self.library;
        let Some(run) = self.runs.iter_mut().find(|run| run.logic == running) else { return };
        let Some(program) = old.program(running) else { return };
        let edited = edited.filter(|&edited| new.identity(edited) == old.identity(running));
        let Some(edited) = edited.and_then(|edited| new.program(edited)) else { return self.abort(running, cx) };
        run.state.abort_removed(program, edited, cx);

        let Some(active) = run.active_choice(old) else { return };
        let Some(edited_choice) = edited.choices().into_iter().find(|choice| choice.name == active.name) else {
            return self.abort(running, cx);
        };
        if let Some(body) = active.body {
            self.abort_removed(body, new, edited_choice.body, cx);
        }
    }
}

impl<H: Host> Children<H> for Runner<'_, '_, H> {
    #[inline]
    fn tick(&mut self, child: LogicId, cx: &mut Context<H>) -> Status {
        match self.descend(child) {
            Some((program, state, mut children)) => state.tick(program, cx, &mut children),
            None => Status::Failed,
        }
    }

    fn is_running_a_behavior(&self) -> bool {
        self.runs.iter().filter_map(|run| Archetype::state(&run.state)).any(|state| state.running.is_some())
    }

    fn abort(&mut self, child: LogicId, cx: &mut Context<H>) {
        if let Some((program, state, mut children)) = self.descend(child) {
            state.abort(program, cx, &mut children);
        }
    }
}
