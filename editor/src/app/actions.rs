//! What commands and panels' requests do.

use std::path::Path;

use eframe::egui::{Theme, ViewportCommand};
use glam::Vec3;
use prowl_core::Input;
use prowl_core::brains::tree::Node;
use prowl_core::logic::{AssetKind, Step};
use prowl_core::project::Finding;
use prowl_debug::Trigger;
use prowl_nav::MeshFormat;

use super::Editor;
use super::attach_dialog::AttachDialog;
use super::dialog_task::DialogTask;
use super::dialogs::Dialog;
use super::layout::Tab;
use super::name_dialog::NamePurpose;
use super::path_field::PathField;
use super::projects::CloseAction;
use super::toolbar::SPEEDS;
use crate::commands::{Chooser, Command, Request};
use crate::document::recordings;
use crate::document::source::Source;
use crate::editors::level::edits::Placeable;
use crate::editors::shared::logic_view::ViewMode;
use crate::panels::Panel;
use crate::session::{Name, NameKind, SearchQuery, Selection};
use crate::viewport::Framing;
use crate::workers::bake::BakeGoal;

impl Editor {
    pub(super) fn handle(&mut self, request: Request) {
        self.ctx.request_repaint();
        match request {
            Request::Run(command) if command.is_enabled(&self.session, &self.ui_state) => _ = self.run(command),
            Request::Run(_) => {}
            Request::Paste(text) => self.session.paste(&text, self.ui_state.document(&self.session).as_ref()),
            Request::Open(path) => self.open(&path),
            Request::Close(path) => {
                self.layout.close(&path);
                if self.session.selected_file() == Some(&path) {
                    self.session.select(Selection::Nothing);
                }
            }
            Request::CloseStartPage => self.layout.close_tab(&Tab::Start),
            Request::OpenProject(origin) => match origin.source() {
                Ok(source) => self.close_project(CloseAction::Open(source)),
                Err(why) => self.dialog = Some(Dialog::Message("Cannot open the project", why)),
            },
            Request::Reveal(finding) => self.reveal(&finding),
            Request::Visit(hit) => {
                self.open(&hit.file);
                self.viewport.framing = hit.part.is_in_level().then_some(Framing::Selection);
                self.session.select(hit.part);
                self.ui_state.wanted_line = hit.line.filter(|_| hit.file.kind() == Some(AssetKind::Script));
            }
            Request::Show(subject) => {
                self.open(subject.file());
                self.session.select(self.session.selection_of(&subject));
            }
            Request::MakePrefab(entity) => {
                self.session.make_prefab(entity).iter().for_each(|path| self.layout.open(path))
            }
            Request::Place(what) => {
                self.viewport.placing = Some(what);
                self.layout.focus(Panel::Viewport);
            }
        }
    }

    fn run(&mut self, command: Command) -> Option<()> {
        let document = self.ui_state.document(&self.session);
        let (session, ui_state) = (&mut self.session, &mut self.ui_state);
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
            Command::Cut => self.ctx.copy_text(session.cut()?),
            Command::Copy => self.ctx.copy_text(session.copy()?),
            Command::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => session.duplicate_selected(),
            Command::Delete => session.remove_selected("Delete"),
            Command::SelectAll => {
                let root = session.docs.assets().tree(document.as_ref()?)?.root.as_ref()?;
                let (ids, main) = (root.descendants().map(|node| node.id).collect(), root.id);
                session.select_nodes(&document?, ids, Some(main));
            }
            Command::MoveUp | Command::MoveDown => session.nudge_selected(command == Command::MoveDown),
            Command::Rename if !session.selection.is_in_level() => {
                self.dialog = Some(Dialog::rename(session.selected_name()?))
            }
            Command::EditFields | Command::Rename => {
                ui_state.wants_fields = true;
                self.layout.show_panel(Panel::Inspector);
            }
            Command::DeleteAsset => {
                let path = session.selected_file()?.clone();
                let uses = session.find(&SearchQuery::Uses(Name::Asset(path.clone())));
                self.dialog = Some(Dialog::DeleteAsset(path, uses.into_iter().map(|hit| hit.file).collect()));
            }
            Command::FindUsages => session.show_search(SearchQuery::Uses(session.selected_name()?)),
            Command::RenameAny(kind) => {
                (ui_state.chooser, self.chooser_names) = (Some(Chooser::ToRename(kind)), session.names_of(kind))
            }
            Command::FindAny(kind) => {
                (ui_state.chooser, self.chooser_names) = (Some(Chooser::ToFind(kind)), session.names_of(kind))
            }
            Command::Search => {
                let kept = Some(session.query.clone()).filter(|query| matches!(query, SearchQuery::Text(_)));
                session.show_search(kept.unwrap_or(SearchQuery::Text(String::new())));
                ui_state.search.wants_focus = true;
            }

            Command::AddNode => ui_state.chooser = Some(Chooser::NewNode),
            Command::Wrap => ui_state.chooser = Some(Chooser::Wrapper),
            Command::Unwrap => session.unwrap_node(),
            Command::ChangeKind => ui_state.chooser = Some(Chooser::Kind),
            Command::Disable => session.switch_nodes(),
            Command::MoveIn | Command::MoveOut => session.indent_nodes(command == Command::MoveIn),
            Command::Extract => self.dialog = Some(Dialog::name(NamePurpose::Subtree, "")),
            Command::OpenBody => ui_state.request(Request::Open(session.selected_body()?)),
            Command::FoldAll => {
                let root = session.docs.assets().tree(document.as_ref()?)?.root.as_ref()?;
                let parents = root.children.iter().flat_map(Node::descendants).filter(|node| !node.children.is_empty());
                ui_state.views.entry(document.clone()?).or_default().folded = parents.map(|node| node.id).collect();
                session.select(Selection::Asset(document?));
            }
            Command::UnfoldAll => ui_state.views.get_mut(&document?)?.folded.clear(),
            Command::AddState => session.add_state(&document?),
            Command::AddTransition => session.add_next_transition(&document?)?,

            Command::Bake => {
                session.stage(BakeGoal::Bake);
                self.layout.focus(Panel::Navigation);
            }
            Command::CancelBake => session.baker.cancel(),
            Command::RebakeOnEdit => {
                session.rebake_on_edit ^= true;
                session.stage(if session.rebake_on_edit { BakeGoal::Ready } else { BakeGoal::Look });
            }
            Command::MakePrefab => ui_state.request(Request::MakePrefab(session.selection.entity()?)),
            Command::Place(Placeable::Floor) => {
                session.place(Placeable::Floor, Vec3::ZERO);
                self.viewport.framing = Some(Framing::Level);
            }
            Command::Place(what) => ui_state.request(Request::Place(what)),
            Command::Hide => session.hide_selected()?,
            Command::ShowAll => session.hidden.clear(),

            Command::Palette => ui_state.chooser = Some(Chooser::Command),
            Command::ViewAs(mode) => ui_state.views.entry(document?).or_default().mode = mode,
            Command::FitGraph => {
                let view = ui_state.views.entry(document?).or_default();
                (view.camera.wants_fit, view.mode) =
                    (true, if view.mode == ViewMode::List { ViewMode::Graph } else { view.mode });
            }
            Command::ShowPanel(panel) => self.layout.show_panel(panel),
            Command::NextDocument => {
                let open = self.layout.documents();
                let place = open.iter().position(|path| Some(path) == ui_state.front.as_ref())?;
                self.open(&open[(place + 1) % open.len()]);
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
                session.play.iter().for_each(|play| play.step(1));
            }
            Command::Stop => match session.play.as_ref().filter(|play| play.game.is_some()) {
                Some(play) => play.detach(),
                None => session.stop(),
            },
            Command::SendToGame => session.send_documents_to_game()?,
            Command::StepBack => session.play.as_mut()?.step_back(),
            Command::GoToEnd => session.play.as_mut()?.go_to_end(),
            Command::Why => {
                session.play.as_mut()?.pause_at_once();
                self.layout.show_panel(Panel::Why);
            }
            Command::Break(moment) => {
                session.switch_breakpoint(session.trigger_at_selection(moment)?, None);
                self.layout.focus(Panel::Breakpoints);
            }
            Command::BreakOnKey => {
                (ui_state.chooser, self.chooser_names) = (Some(Chooser::KeyToBreakOn), session.names_of(NameKind::Key));
                self.chooser_names.extend(session.keys().into_iter().map(|key| key.name));
            }
            Command::Faster => session.speed = SPEEDS.into_iter().find(|&speed| speed > session.speed)?,
            Command::Slower => session.speed = SPEEDS.into_iter().rfind(|&speed| speed < session.speed)?,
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
                let (folder, name) =
                    (session.docs.storage().root().unwrap_or(Path::new("")), session.level()?.0.name());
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
            | Command::Stimulus(_) => self.viewport.run_command(command, session),
        }
        Some(())
    }

    /// Says which edit it was, for that may be in a document that is not in front.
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
            self.session.select(self.session.subject_of(finding));
            self.ui_state.wanted_line = finding.line.filter(|_| finding.file.kind() == Some(AssetKind::Script));
        }
        let is_about_baking = matches!(finding.place.first(), None | Some(Step::Field("bake")));
        if is_about_baking && matches!(finding.file.kind(), None | Some(AssetKind::Level)) {
            self.layout.focus(Panel::Navigation);
        }
    }

    /// The window's close button, files dropped on it, a breakpoint that was met, and a Play that was refused.
    pub(super) fn take_window_events(&mut self) {
        if self.ctx.input(|input| input.viewport().close_requested())
            && !self.may_close
            && !self.session.docs.edited().is_empty()
        {
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.close_project(CloseAction::Quit);
        }
        if let Some(file) = self.ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.take_file(&file);
            if self.ctx.input(|input| input.raw.dropped_files.len()) > 1 {
                self.session.tell("Only the first file was taken. Drop them one at a time.".to_owned());
            }
            self.ctx.request_repaint();
        }
        if std::mem::take(&mut self.session.is_hit_new)
            && let Some(Trigger::Logic(subject, _)) =
                self.session.play.as_ref().and_then(|play| Some(play.hit.as_ref()?.1.breakpoint.trigger.clone()))
        {
            self.handle(Request::Show(subject));
        }
        if let Some(why) = self.session.refusal.take() {
            self.dialog = Some(Dialog::Message("Cannot play", why));
            self.ctx.request_repaint();
        }
    }

    /// Imports a mesh or trees, shows one of this project's files, or opens another project.
    fn take_file(&mut self, file: &Path) {
        if prowl_btcpp::is_importable(file) {
            return self.import_dropped(file);
        }
        match MeshFormat::of(file).ok_or_else(|| Source::at(file)) {
            Ok(_) => self.dialog = Some(Dialog::import(&file.to_string_lossy())),
            Err(Ok(source)) if source.recording.is_some() => self.take_recording(source),
            Err(Ok(source)) if source.origin == self.origin => source.asset.iter().for_each(|asset| self.open(asset)),
            Err(Ok(source)) => self.close_project(CloseAction::Open(source)),
            Err(Err(fault)) => self.dialog = Some(Dialog::Message("Cannot open that", fault.to_string())),
        }
    }
}
