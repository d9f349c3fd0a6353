//! The commands that several editors offer.

use eframe::egui::{Key, KeyboardShortcut, Modifiers};

use crate::commands::{EditorCommand, Request};
use crate::theme::icon;

pub static OPEN_BODY: EditorCommand = EditorCommand {
    name: "Open what it runs",
    icon: icon::ARROW_SQUARE_OUT,
    description: "Open the logic that the selected Subtree node, state or agent runs.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND, Key::Enter)),
    is_enabled: |session, _| session.selected_body().is_some(),
    run: |session, ui_state| {
        if let Some(body) = session.selected_body() {
            ui_state.request(Request::Open(body));
        }
    },
    relabel: None,
};
