//! The dialog that asks for a name, to create or rename something.

use eframe::egui::{Id, TextEdit, Ui};
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Asset, Level};

use super::Editor;
use super::dialogs::attempt;
use super::layout::Tab;
use crate::commands::NewAssetPrompt;
use crate::editors::scenario::save_run_as_scenario;
use crate::session::{Name, Selection};
use crate::widgets::select_all;
use crate::workers::bake::BakeGoal;

/// What a name is being asked for.
pub enum NamePurpose {
    New(AssetKind),
    /// For an asset that an editor is about to make.
    Prompt(NewAssetPrompt),
    /// For a scenario that is made from the current run.
    Run,
    Rename(Name),
}

impl Editor {
    /// Returns whether the dialog should close.
    pub(super) fn name_dialog(
        &mut self,
        ui: &mut Ui,
        purpose: &NamePurpose,
        name: &mut String,
        error: &mut Option<String>,
    ) -> bool {
        let (title, verb) = match purpose {
            NamePurpose::New(kind) => (format!("New {kind}"), "Create"),
            NamePurpose::Prompt(prompt) => (prompt.title.to_owned(), prompt.verb),
            NamePurpose::Run => ("Save this run as a scenario".to_owned(), "Create"),
            NamePurpose::Rename(old) => (format!("Rename {old}"), "Rename"),
        };
        ui.heading(title);
        let is_file = !matches!(purpose, NamePurpose::Rename(Name::Global(..) | Name::State(..)));
        let caption = ui.weak(if is_file { "Name, or folder/name" } else { "Name" });
        let id = Id::new("name");
        if !ui.memory(|memory| memory.has_focus(id)) {
            select_all(ui, id, name);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = TextEdit::singleline(name).id(id).hint_text(if is_file { "guard/chase" } else { "" });
        ui.add(field.desired_width(f32::INFINITY)).labelled_by(caption.id);
        attempt(ui, verb, error, || {
            self.session.docs.end_gesture();
            match purpose {
                NamePurpose::New(kind) => {
                    let path = self.session.docs.path_for(name, *kind)?;
                    self.session.docs.set(&format!("New {kind}"), &path, Asset::empty(*kind));
                    self.open(&path);
                }
                NamePurpose::Prompt(prompt) => {
                    let path = self.session.docs.path_for(name, prompt.kind)?;
                    (prompt.create)(&mut self.session, &path);
                }
                NamePurpose::Run => {
                    let path = self.session.docs.path_for(name, AssetKind::Scenario)?;
                    save_run_as_scenario(&mut self.session, &path)?;
                    self.open(&path);
                }
                NamePurpose::Rename(old) => {
                    if let (Name::Asset(old), Name::Asset(new)) = (old, self.session.rename(old, name)?) {
                        self.follow_rename(old, &new);
                    }
                }
            }
            Ok(())
        })
    }

    fn follow_rename(&mut self, old: &AssetPath, new: &AssetPath) {
        self.layout.replace(&Tab::Document(old.clone()), Tab::Document(new.clone()));
        if let Some(view) = self.ui_state.views.remove(old) {
            self.ui_state.views.insert(new.clone(), view);
        }
        if self.session.selection == Selection::Asset(old.clone()) {
            self.open(new);
        }
        // A navmesh is saved under its level's name.
        let navmesh = self.session.docs.storage().disk_path(&Level::navmesh_path(old, None));
        if self.session.level().is_some_and(|(shown, _)| shown == new) && navmesh.is_some_and(|file| file.exists()) {
            self.session.request_bake(BakeGoal::BakeInside);
        }
    }
}
