//! What commands and panels' requests do.

use std::path::Path;

use eframe::egui::{Theme, ViewportCommand};
use glam::Vec3;
use prowl_core::Input;
use prowl_core::logic::{AssetKind, AssetPath, Step};
use prowl_core::project::Finding;
use prowl_debug::Trigger;

use super::Editor;
use super::attach_dialog::AttachDialog;
use super::dialog_task::DialogTask;
use super::dialogs::Dialog;
use super::layout::Tab;
use super::name_dialog::NamePurpose;
use super::path_field::PathField;
use super::projects::CloseAction;
use super::toolbar::SPEEDS;
use crate::commands::{Chooser, Command, EditorCommand, Placeable, Request, ViewMode};
use crate::document::recordings;
use crate::document::source::Source;
use crate::editors::level::edits::is_geometry_file;
use crate::editors::level::edits::{hide_selected, place_in_level};
use crate::editors::level::entities::make_prefab;
use crate::editors::tree::edits::select_all_nodes;
use crate::panels::Panel;
use crate::panels::search::SearchPanel;
use crate::session::{Name, NameKind, SearchQuery, Selection, SessionEvent, clipboard};
use crate::viewport::Framing;
use crate::workers::bake::BakeGoal;

impl Editor {
    pub(super) fn handle(&mut self, request: Request) {
        self.ctx.request_repaint();
        match request {
            Request::Run(command) if command.is_enabled(&self.session, &self.ui_state) => {
                self.run(command);
            }
            Request::Run(_) => {}
            Request::Paste(text) => {
                let document = self.ui_state.document(&self.session);
                clipboard::paste(&mut self.session, &text, document.as_ref());
            }
            Request::Open(path) => self.open(&path),
            Request::Close(path) => {
                self.layout.close(&path);
                if self.session.selected_file() == Some(&path) {
                    self.session.select(Selection::Nothing);
                }
            }
            Request::NameNewAsset(prompt) => self.dialog = Some(Dialog::name(NamePurpose::Prompt(prompt), "")),
            Request::CloseStartPage => self.layout.close_tab(&Tab::Start),
            Request::OpenProject(origin) => match origin.source() {
                Ok(source) => self.close_project(CloseAction::Open(source)),
                Err(why) => self.dialog = Some(Dialog::Message("Cannot open the project", why)),
            },
            Request::Reveal(finding) => self.reveal(&finding),
            Request::Visit(hit) => {
                self.open(&hit.file);
                self.viewport.framing = if hit.part.is_in_level() { Some(Framing::Selection) } else { None };
                self.session.select(hit.part);
                self.ui_state.wanted_line = self.line_to_show(&hit.file, hit.line);
            }
            Request::Show(subject) => {
                self.open(subject.file());
                self.session.select(self.session.selection_of(&subject));
            }
            Request::MakePrefab(entity) => {
                if let Some(path) = make_prefab(&mut self.session, entity) {
                    self.layout.open(&path);
                }
            }
            Request::ShowNearMiss(index) => {
                self.viewport.go_to_near_miss(index, &mut self.session);
                self.layout.show_panel(Panel::Navigation);
                self.layout.focus(Panel::Viewport);
            }
            Request::Place(what) => {
                self.viewport.placing = Some(what);
                self.layout.focus(Panel::Viewport);
            }
        }
    }

    /// Returns `None` if the command has nothing to act on.
    fn run(&mut self, command: Command) -> Option<()> {
        let document = self.ui_state.document(&self.session);
        let session = &mut self.session;
        let ui_state = &mut self.ui_state;
        match command {
            Command::StartPage => self.layout.open_tab(Tab::Start),
            Command::NewProject => self.close_project(CloseAction::NewProject),
            Command::OpenProject => self.close_project(CloseAction::OpenProject),
            Command::OpenSample(name) => {
                self.close_project(CloseAction::Open(Source::sample(prowl_samples::Sample::named(name)?)))
            }
            Command::NewAsset(kind) => self.dialog = Some(Dialog::name(NamePurpose::New(kind), "")),
            Command::Import => self.dialog = Some(Dialog::import("")),
            Command::ImportTrees => self.ask_what_to_import(),
            Command::ExportTree(format) => self.ask_where_to_export(document?, format),
            Command::Save => self.save(None),
            Command::SaveAs => self.dialog = Some(Dialog::SaveAs(PathField::default(), None)),
            Command::CloseDocument => {
                ui_state.follows_agent = false;
                ui_state.request(Request::Close(ui_state.front.clone()?));
            }
            Command::Quit => self.close_project(CloseAction::Quit),

            Command::Undo | Command::Redo => self.undo_or_redo(command),
            Command::Cut => self.ctx.copy_text(clipboard::cut(session)?),
            Command::Copy => self.ctx.copy_text(clipboard::copy(session)?),
            Command::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => session.selected_model()?.duplicate_selected(session),
            Command::Delete => session.selected_model()?.remove_selected(session, "Delete"),
            Command::SelectAll => select_all_nodes(session, &document?),
            Command::MoveUp | Command::MoveDown => {
                session.selected_model()?.nudge_selected(session, command == Command::MoveDown)
            }
            Command::Rename if !session.selection.is_in_level() => {
                self.dialog = Some(Dialog::rename(session.selected_name()?))
            }
            Command::EditFields | Command::Rename => {
                ui_state.wants_fields = true;
                self.layout.show_panel(Panel::Inspector);
            }
            Command::DeleteAsset => {
                let path = session.selected_file()?.clone();
                let uses = session.finder().find(&SearchQuery::Uses(Name::Asset(path.clone())));
                self.dialog = Some(Dialog::DeleteAsset(path, uses.into_iter().map(|hit| hit.file).collect()));
            }
            Command::FindUsages => session.show_search(SearchQuery::Uses(session.selected_name()?)),
            Command::RenameAny(kind) => {
                ui_state.chooser = Some(Chooser::ToRename(kind));
                self.chooser_names = session.finder().names_of(kind);
            }
            Command::FindAny(kind) => {
                ui_state.chooser = Some(Chooser::ToFind(kind));
                self.chooser_names = session.finder().names_of(kind);
            }
            Command::Search => {
                let query = match &session.search.query {
                    SearchQuery::Text(text) => text.clone(),
                    SearchQuery::Uses(_) => String::new(),
                };
                session.show_search(SearchQuery::Text(query));
                ui_state.local::<SearchPanel>().wants_focus = true;
            }

            Command::Editor(command) => self.run_editor_command(command),

            Command::Bake => {
                session.request_bake(BakeGoal::Bake);
                self.layout.focus(Panel::Navigation);
            }
            Command::CancelBake => session.open_level.baker.cancel(),
            Command::RebakeOnEdit => {
                session.open_level.rebake_on_edit = !session.open_level.rebake_on_edit;
                session.request_bake(if session.open_level.rebake_on_edit {
                    BakeGoal::Ready
                } else {
                    BakeGoal::LoadOnly
                });
            }
            Command::MakePrefab => ui_state.request(Request::MakePrefab(session.selection.entity()?)),
            Command::Place(Placeable::Floor) => {
                place_in_level(session, Placeable::Floor, Vec3::ZERO);
                self.viewport.framing = Some(Framing::Level);
            }
            Command::Place(what) => ui_state.request(Request::Place(what)),
            Command::Hide => hide_selected(session),
            Command::ShowAll => session.open_level.hidden.clear(),

            Command::Palette => ui_state.chooser = Some(Chooser::Command),
            Command::ViewAs(mode) => ui_state.views.entry(document?).or_default().mode = mode,
            Command::FitGraph => {
                let view = ui_state.views.entry(document?).or_default();
                view.camera.wants_fit = true;
                if view.mode == ViewMode::List {
                    view.mode = ViewMode::Graph;
                }
            }
            Command::ShowPanel(index) => self.layout.show_panel(Panel::at(index)),
            Command::NextDocument => {
                let open = self.layout.documents();
                let index = open.iter().position(|path| Some(path) == ui_state.front.as_ref())?;
                self.open(&open[(index + 1) % open.len()]);
            }
            Command::Maximize => self.layout.maximize(ui_state.hovered),
            Command::SwitchTheme => {
                self.ctx.set_theme(if self.ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark })
            }
            Command::ResetLayout => self.layout.reset(),

            Command::PlayOrPause => {
                let is_running = session.play.as_ref().is_some_and(|play| !play.is_paused);
                session.play(is_running);
            }
            Command::Step => {
                session.play(true);
                if let Some(play) = &session.play {
                    play.step(1);
                }
            }
            Command::Stop => match session.play.as_ref().filter(|play| play.game.is_some()) {
                Some(play) => play.detach(),
                None => session.stop(),
            },
            Command::SendToGame => session.play.as_mut()?.send_documents_to_game(),
            Command::StepBack => session.play.as_mut()?.step_back(),
            Command::GoToEnd => session.play.as_mut()?.go_to_end(),
            Command::Why => {
                session.play.as_mut()?.pause_at_once();
                self.layout.show_panel(Panel::Why);
            }
            Command::Break(moment) => {
                session.breakpoints.toggle(session.trigger_at_selection(moment)?, None);
                self.layout.focus(Panel::Breakpoints);
            }
            Command::BreakOnKey => {
                ui_state.chooser = Some(Chooser::KeyToBreakOn);
                self.chooser_names = session.finder().names_of(NameKind::Key);
                self.chooser_names.extend(session.keys().into_iter().map(|key| key.name));
            }
            Command::Faster => {
                session.playback.speed = SPEEDS.into_iter().find(|&speed| speed > session.playback.speed)?
            }
            Command::Slower => {
                session.playback.speed = SPEEDS.into_iter().rfind(|&speed| speed < session.playback.speed)?
            }
            Command::FreezeBrains => {
                let play = session.play.as_ref()?;
                play.send(Input::FreezeBrains(!play.frame.are_brains_frozen));
            }
            Command::RunScenario => session.scenarios.run(vec![document?]),
            Command::KeepWhatIf => session.play.as_ref()?.keep_what_if(),
            Command::Attach => self.dialog = Some(Dialog::Attach(AttachDialog::to(&self.last_game))),
            Command::OpenRecording => {
                self.dialog = Some(Dialog::OpenRecording(PathField::default(), DialogTask::default()))
            }
            Command::SaveRecording => {
                session.play.as_mut()?.pause_at_once();
                let folder = session.docs.storage().root().unwrap_or(Path::new(""));
                let name = session.level()?.0.name();
                let file = folder.join(format!("{name}.{}", recordings::EXTENSION));
                self.dialog =
                    Some(Dialog::SaveRecording(PathField::with(&file.to_string_lossy()), None, DialogTask::default()));
            }
            Command::SaveAsScenario => {
                session.play.as_mut()?.pause_at_once();
                self.dialog = Some(Dialog::name(NamePurpose::Run, ""));
            }
            Command::RunScenarios => {
                session.scenarios.run(session.assets_of(&[AssetKind::Scenario]));
                self.layout.show_panel(Panel::Scenarios);
            }

            Command::Gizmo(_)
            | Command::Snap
            | Command::Probe(_)
            | Command::CutOff
            | Command::FrameSelection
            | Command::FrameLevel
            | Command::TopView
            | Command::FollowAgent
            | Command::Layer(_)
            | Command::NavmeshView(_)
            | Command::Gait(_)
            | Command::Player(_)
            | Command::Stimulus(_) => self.viewport.run_command(command, session),
        }
        Some(())
    }

    fn run_editor_command(&mut self, command: &EditorCommand) {
        let queued = self.ui_state.requests.len();
        (command.run)(&mut self.session, &mut self.ui_state);
        // Handle these now, so that the next typed text goes to any dialog that the command opens.
        for request in self.ui_state.requests.split_off(queued) {
            self.handle(request);
        }
    }

    /// Only an asset that is edited as text can show a line.
    fn line_to_show(&self, file: &AssetPath, line: Option<usize>) -> Option<usize> {
        let is_text = self.session.model_of(file)?.plain_text(self.assets().get(file)?).is_some();
        if is_text { line } else { None }
    }

    /// Also shows the name of the edit, because it may be in a document that is not visible.
    fn undo_or_redo(&mut self, command: Command) {
        let edit = command.subject(&self.session).unwrap_or_default().to_owned();
        let is_undo = command == Command::Undo;
        if is_undo {
            self.session.docs.undo()
        } else {
            self.session.docs.redo()
        }
        self.session.tell(format!("{}: {edit}", if is_undo { "Undone" } else { "Redone" }));
    }

    fn reveal(&mut self, finding: &Finding) {
        if finding.file.kind().is_some() {
            self.open(&finding.file);
            self.session.select(self.session.selection_for_finding(finding));
            self.ui_state.wanted_line = self.line_to_show(&finding.file, finding.line);
        }
        let is_about_baking = matches!(finding.place.first(), None | Some(Step::Field("bake")));
        if is_about_baking && matches!(finding.file.kind(), None | Some(AssetKind::Level)) {
            self.layout.focus(Panel::Navigation);
        }
    }

    /// The window's close button, and files dropped on it.
    pub(super) fn handle_window_events(&mut self) {
        if self.ctx.input(|input| input.viewport().close_requested())
            && !self.may_close
            && !self.session.docs.edited().is_empty()
        {
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.close_project(CloseAction::Quit);
        }
        if let Some(file) = self.ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open_dropped_file(&file);
            if self.ctx.input(|input| input.raw.dropped_files.len()) > 1 {
                self.session.tell("Only the first file was opened. Drop one file at a time.".to_owned());
            }
            self.ctx.request_repaint();
        }
    }

    pub(super) fn handle_session_events(&mut self) {
        while let Some(event) = self.session.events.pop_front() {
            self.ctx.request_repaint();
            match event {
                SessionEvent::Notice(text) => self.notice.set(&self.ctx, text),
                SessionEvent::SearchStarted => self.layout.show_panel(Panel::Search),
                SessionEvent::BreakpointHit(Trigger::Logic(subject, _)) => self.handle(Request::Show(subject)),
                SessionEvent::BreakpointHit(_) => {}
                SessionEvent::PlayRefused(why) => self.dialog = Some(Dialog::Message("Cannot play", why)),
            }
        }
    }

    /// Imports geometry or trees, shows one of this project's files, or opens another project.
    fn open_dropped_file(&mut self, file: &Path) {
        if prowl_btcpp::is_importable(file) {
            return self.import_dropped(file);
        }
        if is_geometry_file(file) {
            self.dialog = Some(Dialog::import(&file.to_string_lossy()));
            return;
        }
        match Source::at(file) {
            Ok(source) if source.recording.is_some() => self.take_recording(source),
            Ok(source) if source.origin == self.origin => {
                if let Some(asset) = &source.asset {
                    self.open(asset);
                }
            }
            Ok(source) => self.close_project(CloseAction::Open(source)),
            Err(fault) => self.dialog = Some(Dialog::Message("Cannot open the file", fault.to_string())),
        }
    }
}
