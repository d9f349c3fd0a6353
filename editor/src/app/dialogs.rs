//! The editor's modal dialogs.

use std::collections::BTreeSet;

use eframe::egui::{self, Align, Button, Id, Key, Modal, Modifiers, Ui};
use prowl_core::logic::AssetPath;
use prowl_nav::HeightmapFormat;

use super::Editor;
use super::attach_dialog::AttachDialog;
use super::dialog_task::DialogTask;
use super::import_export_dialogs::ImportExport;
use super::name_dialog::NamePurpose;
use super::path_field::PathField;
use super::projects::CloseAction;
use crate::document::RecoveredEdits;
use crate::document::source::Source;
use crate::editors::level::edits::{ImportOptions, import_geometry};
use crate::editors::level::piece_fields::heightmap_fields;
use crate::panels::Panel;
use crate::session::{Name, Selection};
use crate::theme::palette;
use crate::viewport::Framing;
use crate::widgets::Form;

pub enum Dialog {
    NewProject(PathField),
    OpenProject(PathField),
    SaveAs(PathField, Option<CloseAction>),
    Attach(AttachDialog),
    OpenRecording(PathField, DialogTask<Source>),
    /// The path is an existing file that the user has already been warned about.
    SaveRecording(PathField, Option<std::path::PathBuf>, DialogTask<std::path::PathBuf>),
    Import {
        file: PathField,
        options: ImportOptions,
        into_open_level: bool,
    },
    ImportExport(ImportExport),
    Name {
        purpose: NamePurpose,
        name: String,
        error: Option<String>,
    },
    /// The asset, and the files that use it.
    DeleteAsset(AssetPath, BTreeSet<AssetPath>),
    /// The edits, and the error from the last attempt to restore them.
    Recover(RecoveredEdits, Option<String>),
    Unsaved(CloseAction),
    Message(&'static str, String),
}

impl Dialog {
    pub fn import(path: &str) -> Self {
        Self::Import { file: PathField::with(path), options: ImportOptions::default(), into_open_level: false }
    }

    pub fn name(purpose: NamePurpose, name: &str) -> Self {
        Self::Name { purpose, name: name.to_owned(), error: None }
    }

    pub fn rename(old: Name) -> Self {
        Self::name(NamePurpose::Rename(old.clone()), old.text())
    }
}

#[derive(Clone, Copy)]
enum RecoverChoice {
    Restore,
    Discard,
    Later,
}

impl RecoverChoice {
    const BUTTONS: [(&str, Self); 3] =
        [("Bring them back", Self::Restore), ("Discard them", Self::Discard), ("Not now", Self::Later)];
}

#[derive(Clone, Copy)]
enum UnsavedChoice {
    Save,
    Discard,
    Cancel,
}

impl UnsavedChoice {
    const BUTTONS: [(&str, Self); 3] =
        [("Save them", Self::Save), ("Discard them", Self::Discard), ("Cancel", Self::Cancel)];
}

/// Draws [`buttons`] for these choices, and returns the choice that was pressed.
fn choose<T: Copy>(ui: &mut Ui, choices: &[(&str, T)]) -> Option<T> {
    let labels: Vec<&str> = choices.iter().map(|(label, _)| *label).collect();
    let (_, choice) = choices[buttons(ui, &labels)?];
    Some(choice)
}

/// Draws a row of buttons, and returns the index of the pressed one. Enter presses the first, and Escape the last.
pub(super) fn buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(8.0);
    let mut pressed = None;
    ui.with_layout(egui::Layout::right_to_left(Align::Min), |ui| {
        for (index, label) in labels.iter().enumerate() {
            let mut button = Button::new(*label).min_size(egui::vec2(76.0, 26.0));
            if index == 0 {
                button = button.fill(palette(ui).selected);
            }
            if ui.add(button).clicked() && pressed.is_none() {
                pressed = Some(index);
            }
        }
    });
    let is_enter = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
    let is_escape = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
    match pressed {
        None if is_enter => Some(0),
        None if is_escape => Some(labels.len() - 1),
        _ => pressed,
    }
}

/// Draws the buttons of a dialog whose action can fail. After a failure the dialog stays open and shows the error.
/// Returns whether the dialog should close.
pub(super) fn attempt(
    ui: &mut Ui,
    verb: &str,
    error: &mut Option<String>,
    action: impl FnOnce() -> Result<(), String>,
) -> bool {
    if let Some(error) = error {
        ui.colored_label(palette(ui).bad, &*error);
    }
    match buttons(ui, &[verb, "Cancel"]) {
        Some(0) => match action() {
            Ok(()) => true,
            Err(why) => {
                *error = Some(why);
                false
            }
        },
        other => other.is_some(),
    }
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a AssetPath>) -> String {
    let paths: Vec<_> = paths.into_iter().map(AssetPath::as_str).collect();
    let more = if paths.len() > 6 { format!(" and {} more", paths.len() - 6) } else { String::new() };
    paths[..paths.len().min(6)].join(", ") + more.as_str()
}

impl Editor {
    pub(super) fn show_dialog(&mut self) {
        let conflict = self.session.docs.next_conflict().map(|(path, exists)| (path.clone(), exists));
        let Some(mut dialog) = self.dialog.take() else {
            if let Some((path, exists)) = conflict {
                self.modal(|editor, ui| editor.conflict(ui, &path, exists));
            }
            return;
        };
        if self.modal(|editor, ui| editor.dialog_contents(ui, &mut dialog)) {
            self.ctx.request_repaint();
        } else {
            self.dialog = Some(dialog);
        }
    }

    fn modal<T>(&mut self, contents: impl FnOnce(&mut Self, &mut Ui) -> T) -> T {
        let ctx = self.ctx.clone();
        let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
        Modal::new(Id::new("dialog"))
            .frame(frame)
            .show(&ctx, |ui| {
                ui.set_width(440.0);
                ui.spacing_mut().item_spacing.y = 7.0;
                contents(self, ui)
            })
            .inner
    }

    fn conflict(&mut self, ui: &mut Ui, path: &AssetPath, exists: bool) {
        ui.heading("A file that you edited has changed on disk");
        let happened = if exists { "was changed" } else { "was deleted" };
        ui.label(format!("{path} {happened} outside Prowl, and you have unsaved edits to it. If you take the disk's version, you can undo that."));
        // This dialog can appear while the user is typing, so Enter and Escape must not answer it.
        ui.input_mut(|input| [Key::Enter, Key::Escape].map(|key| input.consume_key(Modifiers::NONE, key)));
        if let Some(keep_edits) = choose(ui, &[("Keep my edits", true), ("Take the disk's version", false)]) {
            self.session.docs.resolve(path, keep_edits);
        }
    }

    /// Returns whether the dialog should close.
    fn dialog_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> bool {
        match dialog {
            Dialog::NewProject(folder) => {
                ui.heading("New project");
                ui.label("It starts with a floor, a player, and one agent that wanders.");
                folder.show(ui, "A new or empty folder", &[]);
                let path = folder.path();
                attempt(ui, "Create", &mut folder.error, || {
                    let path = path?;
                    crate::files::write_sample(&prowl_samples::STARTER, &path).map_err(|error| error.to_string())?;
                    self.switch_to(Source::at(&path).map_err(|fault| fault.to_string())?)
                })
            }
            Dialog::OpenProject(folder) => {
                ui.heading("Open project");
                folder.show(ui, "The project's folder, or a file in it", &[]);
                let path = folder.path();
                attempt(ui, "Open", &mut folder.error, || {
                    self.switch_to(Source::at(&path?).map_err(|fault| fault.to_string())?)
                })
            }
            Dialog::SaveAs(folder, then) => {
                ui.heading("Save the project to a folder");
                folder.show(ui, "A new or empty folder", &[]);
                let path = folder.path();
                attempt(ui, "Save here", &mut folder.error, || {
                    self.save_as(&path?)?;
                    if let Some(close_action) = then.take() {
                        self.close_project_now(close_action);
                    }
                    Ok(())
                })
            }
            Dialog::Import { file, options, into_open_level } => self.import_dialog(ui, file, options, into_open_level),
            Dialog::ImportExport(import_export) => self.import_export_dialog(ui, import_export),
            Dialog::Attach(form) => self.attach_dialog(ui, form),
            Dialog::OpenRecording(file, task) => self.open_recording_dialog(ui, file, task),
            Dialog::SaveRecording(file, warned_of, task) => self.save_recording_dialog(ui, file, warned_of, task),
            Dialog::Name { purpose, name, error } => self.name_dialog(ui, purpose, name, error),
            Dialog::Recover(recovered, error) => {
                ui.heading("Bring back your unsaved edits?");
                let project = recovered.origin().name();
                let files = listed(recovered.files());
                ui.label(format!("Prowl closed before you saved “{project}”. You had edited {files}."));
                if let Some(error) = error {
                    ui.colored_label(palette(ui).bad, &*error);
                }
                match choose(ui, &RecoverChoice::BUTTONS) {
                    Some(RecoverChoice::Restore) => match self.recover(recovered) {
                        Ok(()) => true,
                        Err(why) => {
                            *error = Some(why);
                            false
                        }
                    },
                    Some(RecoverChoice::Discard) => {
                        recovered.discard();
                        true
                    }
                    Some(RecoverChoice::Later) => true,
                    None => false,
                }
            }
            Dialog::DeleteAsset(path, users) => {
                ui.heading(format!("Delete {}?", path.name()));
                let used = if users.is_empty() {
                    "Nothing uses it.".to_owned()
                } else {
                    format!("It is used by {}.", listed(&*users))
                };
                ui.label(format!("{used} The file is deleted when you save. Undo restores it."));
                attempt(ui, "Delete it", &mut None, || {
                    self.session.docs.edit(&format!("Delete {}", path.name()), |assets| drop(assets.remove(path)));
                    Ok(())
                })
            }
            Dialog::Unsaved(close_action) => {
                ui.heading("Save your edits first?");
                ui.label(format!("Not saved yet: {}.", listed(self.session.docs.edited())));
                let answer = choose(ui, &UnsavedChoice::BUTTONS);
                match answer {
                    Some(UnsavedChoice::Save) => self.save(Some(close_action.clone())),
                    Some(UnsavedChoice::Discard) => self.close_project_now(close_action.clone()),
                    Some(UnsavedChoice::Cancel) | None => {}
                }
                answer.is_some()
            }
            Dialog::Message(title, text) => {
                ui.heading(*title);
                ui.label(&*text);
                buttons(ui, &["OK"]).is_some()
            }
        }
    }

    fn import_dialog(
        &mut self,
        ui: &mut Ui,
        file: &mut PathField,
        options: &mut ImportOptions,
        into_open_level: &mut bool,
    ) -> bool {
        ui.heading("Import level");
        ui.label("The file is linked, not copied. Export it again, and Prowl reloads it.");
        let extensions = &["gltf", "glb", "fbx", "obj", "png", "raw", "r16"];
        file.show(ui, "A glTF, GLB, FBX or OBJ file, or a heightmap", extensions);
        let heightmap = file.path().ok().filter(|path| HeightmapFormat::of(path).is_some());
        Form::show(ui, |form| {
            if let Some(heightmap) = &heightmap {
                heightmap_fields(form, heightmap, &mut options.heightmap_size, &mut options.raw_width);
            } else {
                let tip = "Meters per unit of the file. Use 0.01 for centimeters.";
                form.number("Unit scale", tip, &mut options.unit_scale, "m", 0.0001..=1000.0);
                form.flag("Z is up", "For files from tools whose up axis is Z.", &mut options.z_up);
            }
            if let Some((level, _)) = self.session.level() {
                form.flag(
                    "Add to this level",
                    &format!("Adds it to {}. Otherwise it becomes a level of its own.", level.name()),
                    into_open_level,
                );
            }
        });
        let path = file.path();
        attempt(ui, "Import file", &mut file.error, || {
            import_geometry(&mut self.session, &path?, *options, !*into_open_level)?;
            self.session.select(Selection::Nothing);
            self.viewport.framing = Some(Framing::Level);
            self.layout.show_panel(Panel::Viewport);
            self.layout.show_panel(Panel::Navigation);
            Ok(())
        })
    }
}
