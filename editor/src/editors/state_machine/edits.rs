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

/// Between the states at these places. With no `from`, it leads from Any State.
pub fn add_transition(session: &mut Session, file: &AssetPath, from: Option<usize>, to: usize) -> Option<()> {
    let index = edit_machine(session, "Add transition", file, |edited| {
        let name = |index: usize| Some(edited.states.get(index)?.name.clone());
        let from = from.map_or(Some(Source::Any), |from| Some(Source::States(vec![name(from)?])))?;
        edited.transitions.push(Transition { from, to: name(to)?, ..Transition::default() });
        Some(edited.transitions.len() - 1)
    })??;
    session.select(Selection::Item(file.clone(), TRANSITIONS, index));
    Some(())
}

/// From the selected state, or else the first, to the one after it.
pub fn add_next_transition(session: &mut Session, file: &AssetPath) -> Option<()> {
    let from = match &session.selection {
        Selection::Item(path, STATES, index) if path == file => *index,
        _ => 0,
    };
    let to = (from + 1).checked_rem(session.docs.assets().machine(file)?.states.len())?;
    add_transition(session, file, Some(from), to)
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
        session.tell(format!("The transitions that used the state went with it: {}.", lost.join(", ")));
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

/// Moves the selection to another place in its list. `to` gets its present index.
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
