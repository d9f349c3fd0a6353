//! Passes a tick or an abort to whichever kind of program a handle names.

use super::Library;
use super::library::Program;
use crate::brains::state_machine::MachineState;
use crate::brains::tree::TreeState;
use crate::brains::utility::ArchetypeState;
use crate::logic::{AssetPath, Children, Context, Host, LogicId, Status};

#[derive(Clone, Debug)]
pub enum RunState {
    Tree(TreeState),
    Machine(MachineState),
    Archetype(ArchetypeState),
}

/// One agent's state for one program. Programs form no cycles, so none is ever running twice at once.
#[derive(Clone, Debug)]
pub struct Run {
    pub logic: LogicId,
    pub state: RunState,
}

impl Run {
    /// Fresh state for an asset and all that can run under it. It is all made now, so that thinking allocates nothing.
    pub fn all_under<H: Host>(library: &Library<H>, logic: Option<&AssetPath>) -> Option<Vec<Self>> {
        let Some(logic) = logic else { return Some(Vec::new()) };
        let root = library.runnable(logic)?;
        let run = |logic: LogicId| {
            let state = match library.program(logic)? {
                Program::Tree(tree) => RunState::Tree(tree.new_state()),
                Program::Machine(_) => RunState::Machine(MachineState::default()),
                Program::Archetype(archetype) => RunState::Archetype(archetype.new_state()),
                Program::Behavior(_) | Program::Data => return None,
            };
            Some(Self { logic, state })
        };
        // An archetype that is only extended has given its behaviours to the one that runs.
        let under = library.reachable_from(root, false);
        let is_archetype = |id: LogicId| matches!(library.program(id), Some(Program::Archetype(_)));
        let runs = |id: &LogicId| {
            let is_body_of = |user: &LogicId| {
                !is_archetype(*user) && library.entries[user.0 as usize].references.iter().any(|it| it.0 == *id)
            };
            *id == root || !is_archetype(*id) || under.iter().any(is_body_of)
        };
        Some(under.iter().copied().filter(runs).filter_map(run).collect())
    }

    /// For a machine or an archetype that is running: the name of its state or the file of its behaviour, and what that runs.
    pub fn choice<'l, H: Host>(&self, library: &'l Library<H>) -> Option<(&'l str, Option<LogicId>)> {
        match (library.program(self.logic)?, &self.state) {
            (Program::Machine(machine), RunState::Machine(state)) => {
                machine.active(state).map(|(name, body)| (&**name, body))
            }
            (Program::Archetype(archetype), RunState::Archetype(state)) => {
                let (behavior, _) = &archetype.behaviors[state.running?];
                Some((behavior.path.as_str(), behavior.logic))
            }
            _ => None,
        }
    }
}

pub(super) struct Runner<'l, 'r, H: Host> {
    pub library: &'l Library<H>,
    pub runs: &'r mut [Run],
}

impl<'l, H: Host> Runner<'l, '_, H> {
    /// A child's program and state, and a runner for its own children, which all come after it.
    #[inline]
    fn descend(&mut self, child: LogicId) -> Option<(&'l Program<H>, &mut RunState, Runner<'l, '_, H>)> {
        let place = self.runs.iter().position(|run| run.logic == child)?;
        let (run, runs) = self.runs[place..].split_first_mut()?;
        Some((self.library.program(child)?, &mut run.state, Runner { library: self.library, runs }))
    }
}

impl<H: Host> Children<H> for Runner<'_, '_, H> {
    #[inline]
    fn tick(&mut self, child: LogicId, cx: &mut Context<H>) -> Status {
        match self.descend(child) {
            Some((Program::Tree(tree), RunState::Tree(state), _)) => tree.tick(state, cx),
            Some((Program::Machine(machine), RunState::Machine(state), mut rest)) => machine.tick(state, cx, &mut rest),
            Some((Program::Archetype(set), RunState::Archetype(state), mut rest)) => set.tick(state, cx, &mut rest),
            _ => Status::Failed,
        }
    }

    fn run_a_behavior(&self) -> bool {
        self.runs.iter().any(|run| matches!(&run.state, RunState::Archetype(state) if state.running.is_some()))
    }

    fn abort(&mut self, child: LogicId, cx: &mut Context<H>) {
        match self.descend(child) {
            Some((Program::Tree(tree), RunState::Tree(state), _)) => tree.abort(state, cx),
            Some((Program::Machine(machine), RunState::Machine(state), mut rest)) => {
                machine.abort(state, cx, &mut rest)
            }
            Some((Program::Archetype(set), RunState::Archetype(state), mut rest)) => set.abort(state, cx, &mut rest),
            _ => {}
        }
    }
}
