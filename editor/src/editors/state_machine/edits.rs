//! The edits that a machine's lists and its graph both make.

use prowl_core::brains::state_machine::{Machine, Source, State, Transition};
use prowl_core::logic::AssetPath;
use prowl_core::project::Asset;

use super::{STATES, TRANSITIONS, structure};
use crate::editors::shared::lists::{copy_after, shift};
use crate::session::{ListName, Name, Selection, Session};

pub fn edit_machine<T>(
    session: &mut Session,
    name: &str,
    file: &AssetPath,
    change: impl FnOnce(&mut Machine) -> T,
) -> Option<T> {
    let mut edited = session.docs.assets().machine(file)?.clone();
    let result = change(&mut edited);
    session.docs.set(name, file, Asset::Machine(edited));
    Some(result)
}

pub fn add_state(session: &mut Session, file: &AssetPath) {
    let state = State { name: "State".to_owned(), ..State::default() };
    if let Some(index) = edit_machine(session, "Add state", file, |edited| structure::push_state(edited, state)) {
        session.select(Selection::Item(file.clone(), STATES, index));
    }
}

/// Adds a transition between the states at these indices. With no `from`, it starts at Any State.
pub fn add_transition(session: &mut Session, file: &AssetPath, from: Option<usize>, to: usize) {
    let Some(machine) = session.docs.assets().machine(file) else { return };
    let Some(to) = machine.states.get(to) else { return };
    let from = match from {
        Some(index) => {
            let Some(state) = machine.states.get(index) else { return };
            Source::States(vec![state.name.clone()])
        }
        None => Source::Any,
    };
    let transition = Transition { from, to: to.name.clone(), ..Transition::default() };
    let index = machine.transitions.len();
    edit_machine(session, "Add transition", file, |edited| edited.transitions.push(transition));
    session.select(Selection::Item(file.clone(), TRANSITIONS, index));
}

/// Adds a transition from the selected state, or else the first state, to the next state in the list.
pub fn add_next_transition(session: &mut Session, file: &AssetPath) {
    let from = match &session.selection {
        Selection::Item(path, STATES, index) if path == file => *index,
        _ => 0,
    };
    let state_count = session.docs.assets().machine(file).map_or(0, |machine| machine.states.len());
    if state_count > 0 {
        add_transition(session, file, Some(from), (from + 1) % state_count);
    }
}

/// The selected state or transition.
struct SelectedItem {
    file: AssetPath,
    list: ListName,
    index: usize,
}

impl SelectedItem {
    fn of(session: &Session) -> Option<Self> {
        let Selection::Item(_, list, index) = session.selection else { return None };
        Some(Self { file: session.selected_file()?.clone(), list, index })
    }

    fn edit<T>(&self, session: &mut Session, verb: &str, change: impl FnOnce(&mut Machine) -> T) -> Option<T> {
        let noun = if self.list == STATES { "state" } else { "transition" };
        edit_machine(session, &format!("{verb} {noun}"), &self.file, change)
    }
}

pub fn remove_selected(session: &mut Session, verb: &str) {
    let Some(item) = SelectedItem::of(session) else { return };
    let name = session.selected_name();
    let mut lost = Vec::new();
    item.edit(session, verb, |machine| {
        if item.list == STATES {
            lost = structure::remove_state(machine, item.index);
        } else {
            machine.transitions.remove(item.index);
        }
    });
    session.select(Selection::Asset(item.file));
    if !lost.is_empty() {
        let lost: Vec<_> = lost.iter().map(|transition| format!("{} → {}", transition.from, transition.to)).collect();
        session.tell(format!("The transitions that used the state were also removed: {}.", lost.join(", ")));
    }
    if let Some(state @ Name::State(..)) = name {
        session.list_leftovers(&state, "Change those, or undo");
    }
}

pub fn duplicate_selected(session: &mut Session) {
    let Some(item) = SelectedItem::of(session) else { return };
    let copy = item.edit(session, "Duplicate", |machine| {
        if item.list == STATES {
            return structure::push_state(machine, machine.states[item.index].clone());
        }
        copy_after(&mut machine.transitions, item.index);
        item.index + 1
    });
    if let Some(index) = copy {
        session.select(Selection::Item(item.file, item.list, index));
    }
}

/// Moves the selection within its list. `to` maps the current index to the new one.
pub fn reorder_selected(session: &mut Session, to: impl FnOnce(usize) -> usize) {
    let Some(item) = SelectedItem::of(session) else { return };
    let moved = item.edit(session, "Move", |machine| {
        if item.list == TRANSITIONS {
            return shift(&mut machine.transitions, item.index, to(item.index));
        }
        // With no start named, the first state is the start, and reordering must not change that.
        machine.start = Some(machine.states[structure::start_index(machine)].name.clone());
        shift(&mut machine.states, item.index, to(item.index))
    });
    if let Some(index) = moved {
        session.select(Selection::Item(item.file, item.list, index));
    }
}
