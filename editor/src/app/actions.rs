//! What commands and panels' requests do.

use std::path::Path;

use eframe::egui::{Theme, ViewportCommand};
use prowl_runtime::logic::{AssetKind, Step};
use prowl_runtime::nav::MeshFormat;
use prowl_runtime::project::Finding;

use super::dialogs::Dialog;
use super::layout::{Layout, Tab};
use super::path_field::PathField;
use super::{Editor, open_session};
use crate::baker::Goal;
use crate::commands::Command;
use crate::panels::{Desk, Request};
use crate::source::Source;
use crate::viewport::Framing;

/// A way out of the present project, which must wait until unsaved work is settled.
#[derive(Clone)]
pub enum Leave {
    Quit,
    Open(Source),
    NewProject,
    OpenProject,
}

impl Editor {
    pub(super) fn handle(&mut self, request: Request) {
        match request {
            Request::Run(command) if command.is_enabled(&self.session) => self.run(command),
            Request::Run(_) => {}
            Request::Open(path) => self.open(&path),
            Request::Close(path) => self.layout.close(&path),
            Request::Reveal(finding) => self.reveal(&finding),
            Request::Rename(path) => {
                self.dialog = path.kind().map(|kind| Dialog::name(kind, path.stem().to_owned(), Some(path.clone())))
            }
            Request::DeleteAsset(path) => self.dialog = Some(Dialog::DeleteAsset(path)),
            Request::MakePrefab(entity) => {
                self.session.make_prefab(entity).iter().for_each(|path| self.layout.open(path))
            }
            Request::Place(what) => {
                self.viewport.placing = Some(what);
                self.layout.focus(Tab::Viewport);
            }
        }
    }

    fn run(&mut self, command: Command) {
        let session = &mut self.session;
        match command {
            Command::NewProject => self.leave(Leave::NewProject),
            Command::OpenProject => self.leave(Leave::OpenProject),
            Command::OpenSample(name) => prowl_samples::Sample::named(name)
                .into_iter()
                .for_each(|sample| self.leave(Leave::Open(Source::sample(sample)))),
            Command::Quit => self.leave(Leave::Quit),
            Command::NewAsset(kind) => self.dialog = Some(Dialog::name(kind, String::new(), None)),
            Command::Import => self.dialog = Some(Dialog::import("")),
            Command::Save => self.save(None, false),
            Command::SaveAs => self.dialog = Some(Dialog::SaveAs(PathField::default(), None)),
            Command::Undo => session.docs.undo(),
            Command::Redo => session.docs.redo(),
            Command::Duplicate => session.duplicate_selected(),
            Command::MoveUp => session.nudge_selected(false),
            Command::MoveDown => session.nudge_selected(true),
            Command::Delete => session.delete_selected(),
            Command::FrameSelection => self.viewport.framing = Some(Framing::Selection),
            Command::FrameLevel => self.viewport.framing = Some(Framing::Level),
            Command::TopView => self.viewport.look_down(),
            Command::SwitchTheme => {
                self.ctx.set_theme(if self.ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark })
            }
            Command::ResetLayout => {
                std::mem::take(&mut self.layout).documents().iter().for_each(|path| self.layout.open(path))
            }
            Command::Bake => {
                session.stage(Goal::Bake);
                self.layout.focus(Tab::Navigation);
            }
            Command::PlayOrPause => {
                let is_running = session.play.as_ref().is_some_and(|play| !play.is_paused);
                session.play(is_running);
            }
            Command::Step => {
                session.play(true);
                session.play.iter().for_each(|play| play.step(1));
            }
            Command::Stop => session.stop(),
        }
    }

    fn reveal(&mut self, finding: &Finding) {
        if finding.file.kind().is_some() {
            self.open(&finding.file);
            self.session.select(self.session.subject_of(finding));
        }
        let is_about_baking = matches!(finding.place.first(), None | Some(Step::Field("bake")));
        if is_about_baking && matches!(finding.file.kind(), None | Some(AssetKind::Level)) {
            self.layout.focus(Tab::Navigation);
        }
    }

    /// Saves, first asking for a folder or about comments if it must, and then leaves if that is why.
    pub(super) fn save(&mut self, then: Option<Leave>, may_drop_comments: bool) {
        let commented = self.session.docs.comments_at_risk();
        if self.session.docs.storage().root().is_none() {
            self.dialog = Some(Dialog::SaveAs(PathField::default(), then));
        } else if !commented.is_empty() && !may_drop_comments {
            self.dialog = Some(Dialog::DropComments(commented, then));
        } else {
            self.session.save_failures = self.session.docs.save();
            if self.session.save_failures.is_empty() {
                then.into_iter().for_each(|leave| self.leave_now(leave));
            } else {
                self.layout.focus(Tab::Problems);
            }
        }
    }

    fn leave(&mut self, leave: Leave) {
        if self.session.docs.edited().is_empty() {
            self.leave_now(leave)
        } else {
            self.dialog = Some(Dialog::Unsaved(leave))
        }
    }

    pub(super) fn leave_now(&mut self, leave: Leave) {
        match leave {
            Leave::Quit => {
                self.may_close = true;
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            Leave::NewProject => self.dialog = Some(Dialog::NewProject(PathField::default())),
            Leave::OpenProject => self.dialog = Some(Dialog::OpenProject(PathField::default())),
            Leave::Open(source) => {
                if let Err(why) = self.switch_to(source) {
                    self.dialog = Some(Dialog::Message("Cannot open the project", why));
                }
            }
        }
    }

    /// Replaces the session. If that fails, the present one stays as it is.
    pub(super) fn switch_to(&mut self, source: Source) -> Result<(), String> {
        self.session = open_session(&self.ctx, source.storage, self.pacing).map_err(|error| error.to_string())?;
        (self.desk, self.layout) = (Desk::default(), Layout::default());
        self.viewport.reset();
        self.show_first_agent();
        source.asset.iter().for_each(|asset| self.open(asset));
        Ok(())
    }

    /// The window's close button, files dropped on it, and a Play that was refused.
    pub(super) fn take_window_events(&mut self) {
        if self.ctx.input(|input| input.viewport().close_requested())
            && !self.may_close
            && !self.session.docs.edited().is_empty()
        {
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(Leave::Quit);
        }
        if let Some(file) = self.ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.take_file(&file);
        }
        if let Some(why) = self.session.refusal.take() {
            self.dialog = Some(Dialog::Message("Cannot play", why));
            self.ctx.request_repaint();
        }
    }

    /// Imports a mesh, or opens a project.
    fn take_file(&mut self, file: &Path) {
        match MeshFormat::of(file).ok_or_else(|| Source::at(file)) {
            Ok(_) => self.dialog = Some(Dialog::import(&file.to_string_lossy())),
            Err(Ok(source)) => self.leave(Leave::Open(source)),
            Err(Err(fault)) => self.dialog = Some(Dialog::Message("Cannot open that", fault.to_string())),
        }
    }
}
