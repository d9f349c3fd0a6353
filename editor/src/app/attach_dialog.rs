//! Asks where a running game is, and attaches to it.

use eframe::egui::{TextEdit, Ui};
use prowl_debug::Recording;
use prowl_debug::link::DEFAULT_PORT;

use super::Editor;
use super::dialog_task::{DialogTask, TaskOptions, TaskStatus};
use super::projects::CloseAction;
use crate::document::source::Source;

#[derive(Default)]
pub struct AttachDialog {
    address: String,
    token: String,
    error: Option<String>,
    task: DialogTask<Source>,
}

impl AttachDialog {
    pub fn to(address: &str) -> Self {
        Self { address: address.to_owned(), ..Self::default() }
    }

    fn show_fields(&mut self, ui: &mut Ui) {
        let caption = ui.weak("Address: a port on this machine, a host, or host:port");
        let field = TextEdit::singleline(&mut self.address).hint_text(DEFAULT_PORT.to_string());
        let field = ui.add(field.desired_width(f32::INFINITY)).labelled_by(caption.id);
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let caption = ui.weak("Token, if the game requires one");
        ui.add(TextEdit::singleline(&mut self.token).password(true).desired_width(f32::INFINITY))
            .labelled_by(caption.id);
    }
}

impl Editor {
    /// Returns whether the dialog should close.
    pub(super) fn attach_dialog(&mut self, ui: &mut Ui, form: &mut AttachDialog) -> bool {
        ui.heading("Attach to a game");
        ui.label("The game must enable its debug link. It keeps running while you rewind, and receives your edits.");
        ui.add_enabled_ui(!form.task.is_running(), |ui| form.show_fields(ui));
        let AttachDialog { address, token, error, task } = form;
        let address = address.clone();
        let token = token.clone();
        let options = TaskOptions { verb: "Attach", busy_text: "Waiting for the game…", block: false };
        let source = match task.show(ui, options, error, || Ok(move || Source::of_game(&address, &token))) {
            TaskStatus::Open => return false,
            TaskStatus::Canceled => return true,
            TaskStatus::Done(source) => source,
        };
        let fits_project = |(recording, _): &(Recording, bool)| {
            let is_same_game = source.origin == self.origin && self.assets().level(recording.level()).is_some();
            is_same_game || self.session.can_show_game(recording)
        };
        if source.recording.as_deref().is_some_and(fits_project) {
            self.show_recording(&source);
        } else {
            self.close_project(CloseAction::Open(source));
        }
        true
    }
}
