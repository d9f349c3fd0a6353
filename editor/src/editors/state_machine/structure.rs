//! Edits to a state machine that must keep its transitions consistent with its states.

use prowl_core::brains::state_machine::{Machine, Source, State, Transition};

use crate::text::unused_name;

/// Adds a state, and returns its index.
pub fn push_state(machine: &mut Machine, template: State) -> usize {
    let name = unused_name(&template.name, |name| machine.states.iter().any(|state| state.name == name));
    machine.states.push(State { name, ..template });
    machine.states.len() - 1
}

/// Removes a state, and the transitions that lead to it or only from it. Returns those transitions.
pub fn remove_state(machine: &mut Machine, index: usize) -> Vec<Transition> {
    let name = machine.states.remove(index).name;
    if machine.start.as_ref() == Some(&name) {
        machine.start = None;
    }
    let is_lost = |transition: &mut Transition| match &mut transition.from {
        _ if transition.to == name => true,
        Source::States(sources) if sources.iter().all(|source| *source == name) => true,
        Source::States(sources) => {
            sources.retain(|source| *source != name);
            false
        }
        Source::Any => false,
    };
    machine.transitions.extract_if(.., is_lost).collect()
}

/// The index of the start state.
pub fn start_index(machine: &Machine) -> usize {
    machine.states.iter().position(|state| Some(&state.name) == machine.start.as_ref()).unwrap_or(0)
}
