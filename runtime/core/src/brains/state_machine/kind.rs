//! The state machine as a kind of asset and a kind of brain.

use std::sync::Arc;

use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::{Machine, MachineProgram, MachineState, SavedMachine};
use crate::brains::{Alternative, BrainKind, BrainReport, CompileContext, Library, LogicAsset};
use crate::logic::{
    AssetFormat, AssetPath, Children, Compiler, Context, EntityId, Host, LogicId, Status, Step, read_ron, write_ron,
};

/// The progress of one running state machine of a brain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MachineReport {
    /// The machine's file.
    pub asset: AssetPath,
    /// The name of the active state.
    pub state: Arc<str>,
    /// The tick on which the state was entered.
    pub entered_at: u64,
    /// The index of the transition that led to the state. It is `None` for the start state and for a forced state.
    pub last_transition: Option<usize>,
}

impl AssetFormat for Machine {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        for state in &mut self.states {
            if let Some(body) = &mut state.body {
                visit(body);
            }
            for task in &mut state.tasks {
                task.for_each_reference(visit);
            }
        }
    }

    fn is_quiet_at(&self, place: &[Step]) -> bool {
        match *place {
            [Step::Field("states"), Step::Item(index), ..] => self.states.get(index).is_some_and(|state| state.quiet),
            [Step::Field("transitions"), Step::Item(index), ..] => {
                self.transitions.get(index).is_some_and(|transition| transition.quiet)
            }
            _ => false,
        }
    }
}

impl LogicAsset for Machine {
    type Program<H: Host> = MachineProgram;
    const COMPILE_PASS: u8 = 0;

    fn compile<H: Host>(&self, cx: &CompileContext<H>, compiler: &mut Compiler) -> Option<MachineProgram> {
        Some(MachineProgram::compile(cx.path, self, compiler))
    }

    fn lint<H: Host>(&self, path: &AssetPath, library: &Library<H>, compiler: &mut Compiler) {
        super::lint::warn_of_unreached_states(self, path, library, compiler);
    }

    fn state_names(&self) -> Vec<&str> {
        self.states.iter().map(|state| state.name.as_str()).collect()
    }
}

impl BrainKind for Machine {
    type State = MachineState;
    type Saved = SavedMachine;
    const CAN_FINISH: bool = false;

    fn new_state<H: Host>(_: &MachineProgram) -> MachineState {
        MachineState::default()
    }

    #[inline]
    fn tick<H: Host>(
        machine: &MachineProgram,
        state: &mut MachineState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) -> Status {
        machine.tick(state, cx, children)
    }

    fn abort<H: Host>(
        machine: &MachineProgram,
        state: &mut MachineState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) {
        machine.abort(state, cx, children);
    }

    fn choices<H: Host>(machine: &Self::Program<H>) -> impl Iterator<Item = Alternative<'_>> {
        machine.states.iter().map(|state| Alternative { name: &state.name, body: state.body })
    }

    fn active_choice<'p, H: Host>(machine: &'p Self::Program<H>, state: &MachineState) -> Option<Alternative<'p>> {
        let active = &machine.states[state.active?];
        Some(Alternative { name: &active.name, body: active.body })
    }

    fn active_state<'p, H: Host>(machine: &'p Self::Program<H>, state: &MachineState) -> Option<&'p Arc<str>> {
        Some(machine.active(state)?.0)
    }

    fn can_force<H: Host>(machine: &MachineProgram, name: &str) -> bool {
        machine.states.iter().any(|state| *state.name == *name)
    }

    fn forget_entities(_: &mut MachineState, _: &dyn Fn(EntityId) -> bool) {}

    fn report<H: Host>(
        machine: &MachineProgram,
        state: &MachineState,
        _: LogicId,
        _: &Library<H>,
        all: &mut BrainReport,
    ) {
        if let Some(active) = state.active {
            all.machines.push(MachineReport {
                asset: machine.path.clone(),
                state: machine.states[active].name.clone(),
                entered_at: state.entered_at,
                last_transition: state.last_transition,
            });
        }
    }

    fn save<H: Host>(machine: &MachineProgram, state: &MachineState) -> Option<SavedMachine> {
        machine.save(state)
    }

    fn restore<H: Host>(machine: &MachineProgram, saved: &SavedMachine, may_run: bool) -> Option<MachineState> {
        if may_run { machine.restore(saved) } else { None }
    }

    /// A machine runs nothing but its active state.
    fn abort_removed<H: Host>(_: &MachineProgram, _: &mut MachineState, _: &MachineProgram, _: &mut Context<H>) {}
}
