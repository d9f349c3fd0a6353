//! Edits to a machine that must keep its transitions in step with its states.

use prowl_runtime::machine::{Machine, Source, State, Transition};

use crate::text::unused_name;

/// Adds a state, and returns its place.
pub fn add_state(machine: &mut Machine, template: State) -> usize {
    let name = unused_name(&template.name, |name| machine.states.iter().any(|state| state.name == name));
    machine.states.push(State { name, ..template });
    machine.states.len() - 1
}

/// Adds a transition from one state to the next, and returns its place.
pub fn add_transition(machine: &mut Machine, from: usize) -> Option<usize> {
    let name = machine.states.get(from)?.name.clone();
    let to = machine.states[(from + 1) % machine.states.len()].name.clone();
    machine.transitions.push(Transition { from: Source::States(vec![name]), to, ..Transition::default() });
    Some(machine.transitions.len() - 1)
}

/// Renames a state everywhere. A name that is empty or taken is ignored.
pub fn rename_state(machine: &mut Machine, index: usize, name: &str) {
    if name.is_empty() || machine.states.iter().any(|state| state.name == name) {
        return;
    }
    let old = std::mem::replace(&mut machine.states[index].name, name.to_owned());
    let mentions = machine.transitions.iter_mut().flat_map(|Transition { from, to, .. }| {
        let sources = if let Source::States(names) = from { &mut names[..] } else { &mut [] };
        sources.iter_mut().chain([to])
    });
    mentions.chain(&mut machine.start).filter(|mention| **mention == old).for_each(|mention| name.clone_into(mention));
}

/// Removes a state, and the transitions that lead to it or only from it.
pub fn remove_state(machine: &mut Machine, index: usize) {
    let name = machine.states.remove(index).name;
    machine.start.take_if(|start| *start == name);
    machine.transitions.retain_mut(|transition| {
        let Source::States(sources) = &mut transition.from else { return transition.to != name };
        sources.retain(|source| *source != name);
        transition.to != name && !sources.is_empty()
    });
}

/// The place of the state that the machine starts in.
pub fn start_index(machine: &Machine) -> usize {
    machine.states.iter().position(|state| Some(&state.name) == machine.start.as_ref()).unwrap_or(0)
}
