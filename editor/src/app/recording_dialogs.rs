//! Opening and saving recordings.

use std::path::PathBuf;

use eframe::egui::Ui;

use super::Editor;
use super::dialog_task::{DialogTask, TaskOptions, TaskStatus};
use super::dialogs::Dialog;
use super::path_field::PathField;
use super::projects::CloseAction;
use crate::document::recordings::{self, CUT_OFF, EXTENSION, OTHER_RULES};
use crate::document::source::{Game, Source};
use crate::workers::simulation::Pacing;

impl Editor {
    /// Shows a recording in this project if the project has its level. Otherwise opens the project that the recording
    /// contains.
    pub(super) fn take_recording(&mut self, source: Source) {
        let assets = self.session.docs.assets();
        if source.recording.as_ref().is_some_and(|it| recordings::fits(&it.0, assets.level(it.0.level()))) {
            self.show_recording(&source);
        } else {
            self.close_project(CloseAction::Open(source));
        }
    }

    pub(super) fn show_recording(&mut self, source: &Source) {
        let Some((recording, is_finished)) = source.recording.as_deref() else { return };
        let shown = match source.game.as_ref().and_then(Game::take) {
            Some(link) => {
                self.last_game = link.address().to_string();
                self.session.attach(link, recording.clone())
            }
            None => self.session.open_recording(recording.clone()),
        };
        match shown {
            Ok(()) => {
                // A notice replaces the one before it, so these share one.
                let mut notes = Vec::new();
                if !is_finished {
                    notes.push(CUT_OFF);
                }
                if recording.has_other_rules() {
                    notes.push(OTHER_RULES);
                }
                if !notes.is_empty() {
                    self.session.tell(notes.join(" "));
                }
            }
            Err(why) => self.dialog = Some(Dialog::Message("Cannot open the recording", why)),
        }
    }

    /// Returns whether the dialog should close.
    pub(super) fn open_recording_dialog(
        &mut self,
        ui: &mut Ui,
        file: &mut PathField,
        task: &mut DialogTask<Source>,
    ) -> bool {
        ui.heading("Open recording");
        file.show(ui, "A .recording file", &[EXTENSION]);
        let path = file.path();
        let options = TaskOptions { verb: "Open", busy_text: "Loading…", block: self.pacing == Pacing::Pumped };
        let status = task.show(ui, options, &mut file.error, || {
            path.map(|path| move || Source::of_recording(&path).map_err(|fault| fault.to_string()))
        });
        match status {
            TaskStatus::Open => return false,
            TaskStatus::Canceled => {}
            TaskStatus::Done(source) => self.take_recording(source),
        }
        true
    }

    /// `warned_of` is an existing file that the user has already been warned about.
    pub(super) fn save_recording_dialog(
        &mut self,
        ui: &mut Ui,
        file: &mut PathField,
        warned_of: &mut Option<PathBuf>,
        task: &mut DialogTask<PathBuf>,
    ) -> bool {
        ui.heading("Save recording");
        ui.label("A recording includes the level and the logic, so it still replays after the project changes.");
        file.show(ui, "A file, or a folder to put it in", &[]);
        let path = file.path();
        let options = TaskOptions { verb: "Save it", busy_text: "Saving…", block: self.pacing == Pacing::Pumped };
        let status = task.show(ui, options, &mut file.error, || {
            let mut path = path?;
            if path.is_dir() {
                path.push(self.session.level().map_or("run", |(level, _)| level.name()));
            }
            if !recordings::is_recording(&path) {
                path.as_mut_os_string().push(format!(".{EXTENSION}"));
            }
            if path.exists() && warned_of.as_ref() != Some(&path) {
                *warned_of = Some(path.clone());
                return Err(format!("{} already exists. Save again to replace it.", path.display()));
            }
            let (recording, _) = self.session.play.as_ref().ok_or("Nothing is playing.")?.recording()?;
            Ok(move || recordings::write(&recording, &path).map_err(|error| error.to_string()).map(|_| path))
        });
        match status {
            TaskStatus::Open => return false,
            TaskStatus::Canceled => {}
            TaskStatus::Done(path) => self.session.tell(format!("Saved {}.", path.display())),
        }
        true
    }
}
