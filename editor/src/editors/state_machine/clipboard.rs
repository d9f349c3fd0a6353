//! Copying and pasting states and transitions.

use prowl_core::brains::state_machine::{State, Transition};
use prowl_core::logic::AssetPath;
use serde::{Deserialize, Serialize};

use super::edits::edit_machine;
use super::{STATES, TRANSITIONS, state_of, structure, transition_of};
use crate::session::clipboard::{ron_options, to_clipboard_text};
use crate::session::{PasteResult, Selection, Session};

#[derive(Serialize, Deserialize)]
enum Clip {
    State(State),
    Transition(Transition),
}

pub fn copy_selected(session: &Session) -> Option<String> {
    let clip = match state_of(session, &session.selection) {
        Some(state) => Clip::State(state.clone()),
        None => Clip::Transition(transition_of(session, &session.selection)?.clone()),
    };
    to_clipboard_text(&clip)
}

pub fn paste(session: &mut Session, text: &str, document: Option<&AssetPath>) -> PasteResult {
    let Ok(clip) = ron_options().from_str(text) else { return PasteResult::NotRecognized };
    let Some(pasted) = document.and_then(|file| add_clip(session, clip, file)) else {
        return PasteResult::NeedsDocument("a state machine");
    };
    session.select(pasted);
    PasteResult::Handled
}

fn add_clip(session: &mut Session, clip: Clip, file: &AssetPath) -> Option<Selection> {
    match clip {
        Clip::State(state) => edit_machine(session, "Paste state", file, |machine| {
            Selection::Item(file.clone(), STATES, structure::push_state(machine, state))
        }),
        Clip::Transition(transition) => edit_machine(session, "Paste transition", file, |machine| {
            machine.transitions.push(transition);
            Selection::Item(file.clone(), TRANSITIONS, machine.transitions.len() - 1)
        }),
    }
}
