//! Opening a project with its last workspace, and closing one without losing edits.

use std::sync::Arc;

use eframe::egui::{Context, Theme, ViewportCommand};
use prowl_core::project::ProjectError;

use super::dialogs::Dialog;
use super::path_field::PathField;
use super::preferences::Workspace;
use super::{Editor, command_table};
use crate::commands::UiState;
use crate::document::source::{Origin, Source};
use crate::document::{Draft, RecoveredEdits};
use crate::editors::model_of;
use crate::panels::Panel;
use crate::session::{Selection, Session};
use crate::workers::background::Waker;
use crate::workers::simulation::Pacing;

/// An action that closes the current project. It waits until the user has saved or discarded unsaved edits.
#[derive(Clone)]
pub enum CloseAction {
    Quit,
    Open(Source),
    NewProject,
    OpenProject,
}

pub(super) fn waker(ctx: &Context) -> Waker {
    let ctx = ctx.clone();
    Arc::new(move || ctx.request_repaint())
}

pub(super) fn open_session(ctx: &Context, source: &Source, pacing: Pacing) -> Result<Session, ProjectError> {
    Session::open(source.storage.clone(), model_of, pacing, waker(ctx))
}

impl Editor {
    /// Restores the project's last workspace. With none, opens the first agent's logic, so that the panels are not
    /// empty.
    pub(super) fn restore_workspace(&mut self, source: &Source) {
        self.origin = source.origin.clone();
        self.ui_state = UiState::new(command_table::table());
        self.draft = self.drafts.as_ref().map(|folder| Draft::new(folder, waker(&self.ctx)));
        self.viewport.reset();
        self.layout.close_documents();

        let Workspace { mut documents, front, views } = std::mem::take(self.preferences.workspace(&self.origin));
        documents.retain(|path| self.session.docs.assets().get(path).is_some());
        for path in &documents {
            self.layout.open(path);
        }
        if let Some(front) = &front
            && documents.contains(front)
        {
            self.layout.open(front);
        }
        if let Some((index, logic)) = self.session.first_agent_with_brain() {
            if documents.is_empty() {
                self.layout.open(&logic);
            }
            self.session.select(Selection::Entity(index));
        }
        self.ui_state.views = views;
        self.ui_state.front = front;
        self.ui_state.follows_agent = true;
        self.recent = self.preferences.recent();
        self.save_preferences();
        if let Some(asset) = &source.asset {
            self.open(asset);
        }
        self.show_recording(source);
        self.offer_recovery(false);
    }

    /// Saves the theme, the layout and this project's workspace to the preferences.
    pub(super) fn save_preferences(&mut self) {
        let views = self.ui_state.views.iter().filter_map(|(path, view)| Some((path.clone(), view.to_saved()?)));
        *self.preferences.workspace(&self.origin) = Workspace {
            documents: self.layout.documents(),
            front: self.ui_state.front.clone(),
            views: views.collect(),
        };
        self.preferences.is_light = self.ctx.theme() == Theme::Light;
        self.preferences.dock = Some(self.layout.arrangement().clone());
        self.preferences.save();
    }

    /// Offers to restore edits that a crash left unsaved: those of this project, or of any project.
    pub(super) fn offer_recovery(&mut self, of_any_project: bool) {
        let is_wanted =
            |recovered: &RecoveredEdits| of_any_project || recovered.is_of(&self.origin, &self.session.docs);
        if self.dialog.is_none()
            && let Some(folder) = &self.drafts
            && let Some(recovered) = RecoveredEdits::find(folder, is_wanted)
        {
            self.dialog = Some(Dialog::Recover(recovered, None));
        }
    }

    pub(super) fn recover(&mut self, recovered: &RecoveredEdits) -> Result<(), String> {
        if !recovered.is_of(&self.origin, &self.session.docs) {
            let advise = |why| {
                format!("{why} If the project has moved, open it in its new folder. Prowl then offers the edits again.")
            };
            self.switch_to(recovered.origin().source().map_err(advise)?)?;
        }
        self.session.docs.restore(recovered).map_err(|fault| fault.to_string())?;
        if let Some(file) = recovered.files().filter(|file| self.session.docs.assets().get(file).is_some()).last() {
            self.open(file);
        }
        // Delete the old draft only after the new one is on disk.
        if self.update_draft(true) {
            recovered.discard();
        }
        Ok(())
    }

    /// Keeps the copy of unsaved edits up to date. Returns whether the last one was written.
    pub(super) fn update_draft(&mut self, block: bool) -> bool {
        match self.draft.as_mut().and_then(|draft| draft.update(&self.session.docs, &self.origin, block)) {
            Some(Err(why)) if !self.has_draft_failed => {
                self.has_draft_failed = true;
                let warning =
                    format!("Prowl cannot back up your unsaved edits, so a crash would lose them. Save soon. {why}");
                self.session.tell(warning.clone());
                self.session.log.warn(warning);
            }
            Some(Ok(())) => self.has_draft_failed = false,
            _ => {}
        }
        !self.has_draft_failed
    }

    /// Saves the project, and asks for a folder if it has none. On success, runs `then`.
    pub(super) fn save(&mut self, then: Option<CloseAction>) {
        if self.session.docs.storage().root().is_none() {
            self.dialog = Some(Dialog::SaveAs(PathField::default(), then));
        } else {
            let is_saved = self.session.files.save(&mut self.session.docs);
            if is_saved {
                if let Some(close_action) = then {
                    self.close_project_now(close_action);
                }
            } else {
                self.session.tell(
                    "Some files were not saved: see Problems. Your edits are kept. Try again, or use Save as."
                        .to_owned(),
                );
                self.layout.show_panel(Panel::Problems);
            }
        }
    }

    pub(super) fn save_as(&mut self, folder: &std::path::Path) -> Result<(), String> {
        self.session.docs.save_as(folder).map_err(|error| error.to_string())?;
        self.session.watch_files();
        self.origin = Origin::folder(folder);
        self.save_preferences();
        self.recent = self.preferences.recent();
        Ok(())
    }

    pub(super) fn close_project(&mut self, close_action: CloseAction) {
        if self.session.docs.edited().is_empty() {
            self.close_project_now(close_action)
        } else {
            self.dialog = Some(Dialog::Unsaved(close_action))
        }
    }

    pub(super) fn close_project_now(&mut self, close_action: CloseAction) {
        match close_action {
            CloseAction::Quit => {
                self.may_close = true;
                if let Some(draft) = self.draft.take() {
                    draft.discard();
                }
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            CloseAction::NewProject => self.dialog = Some(Dialog::NewProject(PathField::default())),
            CloseAction::OpenProject => self.dialog = Some(Dialog::OpenProject(PathField::default())),
            CloseAction::Open(source) => {
                if let Err(why) = self.switch_to(source) {
                    self.dialog = Some(Dialog::Message("Cannot open the project", why));
                }
            }
        }
    }

    /// Opens another project. The user must already have saved or discarded any edits. On failure, nothing changes.
    pub(super) fn switch_to(&mut self, source: Source) -> Result<(), String> {
        self.session = open_session(&self.ctx, &source, self.pacing).map_err(|error| error.to_string())?;
        if let Some(draft) = self.draft.take() {
            draft.discard();
        }
        self.save_preferences();
        self.restore_workspace(&source);
        Ok(())
    }
}
