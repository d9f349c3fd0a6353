//! The commands that edit a state machine.

use prowl_core::brains::state_machine::Machine;

use super::edits::{add_next_transition, add_state};
use crate::commands::{EditorCommand, UiState};
use crate::session::Session;
use crate::theme::icon;

pub static ADD_STATE: EditorCommand = EditorCommand {
    name: "Add state",
    icon: icon::PLUS,
    description: "Add a state to the machine.",
    shortcut: None,
    is_enabled: |session, ui_state| open_machine(session, ui_state).is_some(),
    run: |session, ui_state| {
        if let Some(path) = ui_state.document(session) {
            add_state(session, &path);
        }
    },
    relabel: None,
};

pub static ADD_TRANSITION: EditorCommand = EditorCommand {
    name: "Add transition",
    icon: icon::PLUS,
    description: "Add a transition from the selected state.",
    shortcut: None,
    is_enabled: |session, ui_state| open_machine(session, ui_state).is_some_and(|machine| !machine.states.is_empty()),
    run: |session, ui_state| {
        if let Some(path) = ui_state.document(session) {
            add_next_transition(session, &path);
        }
    },
    relabel: None,
};

fn open_machine<'a>(session: &'a Session, ui_state: &UiState) -> Option<&'a Machine> {
    session.docs.assets().machine(&ui_state.document(session)?)
}
