//! A state machine's saved state. It refers to states by name, so that it still fits the machine after an edit.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{MachineProgram, MachineState};
use crate::logic::Status;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedMachine {
    active: Arc<str>,
    entered_at: u64,
    result: Option<Status>,
    last_transition: Option<u64>,
    spent: Vec<u64>,
}

impl MachineProgram {
    /// Returns `None` unless the machine is running.
    pub(super) fn save(&self, state: &MachineState) -> Option<SavedMachine> {
        let identity = |index: usize| self.transitions[index].identity;
        Some(SavedMachine {
            active: self.active(state)?.0.clone(),
            entered_at: state.entered_at,
            result: state.result,
            last_transition: state.last_transition.map(identity),
            spent: state.spent.iter().copied().map(identity).collect(),
        })
    }

    /// Returns `None` if the machine no longer has the active state.
    pub(super) fn restore(&self, saved: &SavedMachine) -> Option<MachineState> {
        let find = |identity: &u64| self.transitions.iter().position(|transition| transition.identity == *identity);
        Some(MachineState {
            active: Some(self.states.iter().position(|state| state.name == saved.active)?),
            entered_at: saved.entered_at,
            result: saved.result,
            last_transition: saved.last_transition.as_ref().and_then(find),
            spent: saved.spent.iter().filter_map(find).collect(),
        })
    }
}
