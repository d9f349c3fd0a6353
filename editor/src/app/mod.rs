//! The editor's window: the toolbar, the docked panels and the dialogs around one session.

mod actions;
mod attach_dialog;
mod chooser;
mod command_table;
mod dialog_task;
mod dialogs;
mod fonts;
mod import_export_dialogs;
mod keyboard;
mod layout;
mod name_dialog;
mod notice;
mod path_field;
mod preferences;
mod projects;
mod recording_dialogs;
mod start_page;
mod tabs;
mod timeline;
mod toolbar;
mod window;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use eframe::egui::{self, Context, Event, Id, Margin, Theme, Ui};
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Assets, ProjectError};
use prowl_debug::Moment;

use crate::commands::{Command, UiState};
use crate::document::Draft;
use crate::document::source::{Origin, Source};
use crate::editors::brain_views;
use crate::panels::Panel;
use crate::session::{Selection, Session};
use crate::theme::{self, palette};
use crate::viewport::Viewport;
use crate::workers::simulation::Pacing;
use dialogs::Dialog;
use fonts::Fonts;
use layout::Layout;
use notice::Notice;
use preferences::Preferences;
use tabs::Tabs;
pub use window::{Launch, launch};

/// The whole editor. It needs only an egui context, so tests drive it with no window.
pub struct Editor {
    ctx: Context,
    session: Session,
    origin: Origin,
    ui_state: UiState,
    layout: Layout,
    viewport: Viewport,
    dialog: Option<Dialog>,
    /// The key or event names that the chooser lists.
    chooser_names: BTreeSet<String>,
    notice: Notice,
    fonts: Fonts,
    preferences: Preferences,
    recent: Vec<Origin>,
    /// The address of the game that was last attached to.
    last_game: String,
    /// The folder for drafts, which are backups of unsaved edits.
    drafts: Option<PathBuf>,
    draft: Option<Draft>,
    has_draft_failed: bool,
    pacing: Pacing,
    last_focus: Option<Id>,
    was_live: bool,
    /// The user has saved or discarded any unsaved edits, so the window may close.
    may_close: bool,
}

impl Editor {
    /// Opens a project. This fails only if there is none there.
    ///
    /// `home` is the folder for the user's preferences and for copies of unsaved edits. With none, neither is kept.
    pub fn new(ctx: &Context, source: &Source, pacing: Pacing, home: Option<&Path>) -> Result<Self, ProjectError> {
        theme::install(ctx);
        let mut preferences = Preferences::load(home);
        ctx.set_theme(if preferences.is_light { Theme::Light } else { Theme::Dark });
        let mut editor = Self {
            ctx: ctx.clone(),
            session: projects::open_session(ctx, source, pacing)?,
            origin: source.origin.clone(),
            ui_state: UiState::new(command_table::table()),
            layout: Layout::new(preferences.dock.take()),
            viewport: Viewport::default(),
            dialog: None,
            chooser_names: BTreeSet::new(),
            notice: Notice::default(),
            fonts: Fonts::new(ctx),
            preferences,
            recent: Vec::new(),
            last_game: String::new(),
            drafts: home.map(|home| home.join("unsaved")),
            draft: None,
            has_draft_failed: false,
            pacing,
            last_focus: None,
            was_live: false,
            may_close: false,
        };
        editor.restore_workspace(source);
        Ok(editor)
    }

    /// The project's assets, with any unsaved edits.
    pub fn assets(&self) -> &Assets {
        self.session.docs.assets()
    }

    /// Waits for the checker and any running bake. Then advances a playing world by `seconds`, and waits for that too.
    pub fn pump(&mut self, seconds: f32) {
        self.session.update(true);
        if let Some(play) = &self.session.play {
            play.elapse(seconds);
        }
        self.session.update(true);
    }

    /// Draws one frame, and acts on its input.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.end_gesture_on_new_input();
        self.fonts.update(&self.ctx, self.session.docs.letters());
        self.read_shortcuts();
        self.session.update(false);
        self.follow_agent();
        self.handle_session_events();
        self.update_toggles();

        let frame = egui::Frame::NONE.fill(palette(ui).frame);
        let bar =
            egui::Panel::top("toolbar").frame(frame.inner_margin(Margin::symmetric(10, 7))).show_separator_line(false);
        bar.show(ui, |ui| toolbar::show(ui, &mut self.session, &mut self.ui_state));
        if let Some(play) = &mut self.session.play {
            play.wants_profile = false;
            let strip = egui::Panel::bottom("timeline").frame(frame.inner_margin(Margin::symmetric(10, 5)));
            strip.show_separator_line(false).show(ui, |ui| timeline::show(ui, &mut self.session, &mut self.ui_state));
        }
        let front = self.ui_state.front.clone();
        let tabs = Tabs::new(&mut self.session, &mut self.ui_state, &mut self.viewport, &self.recent);
        egui::CentralPanel::no_frame().frame(frame).show(ui, |ui| self.layout.show(ui, tabs));
        let query = self.ui_state.front.clone().filter(|front| front.kind() == Some(AssetKind::Query));
        if std::mem::replace(&mut self.session.open_level.preview.query, query.clone()) != query
            || self.ui_state.front != front
        {
            self.ctx.request_repaint();
        }
        self.show_chooser();
        self.handle_window_events();
        self.show_dialog();

        for request in std::mem::take(&mut self.ui_state.requests) {
            self.handle(request);
        }
        self.session.begin_check();
        self.update_draft(false);
        self.handle_session_events();
        self.notice.show(&self.ctx);
        let ends_gesture = |event: &Event| {
            matches!(event, Event::PointerButton { pressed: false, .. } | Event::Key { pressed: false, .. })
        };
        if self.ctx.input(|input| input.events.iter().any(ends_gesture)) {
            self.save_preferences();
        }
    }

    fn update_toggles(&mut self) {
        let view = self.ui_state.document(&self.session).and_then(|path| self.ui_state.views.get(&path));
        let mut switched_on = self.viewport.switched_on(&self.session);
        switched_on.push(Command::ViewAs(view.map(|view| view.mode).unwrap_or_default()));
        if self.layout.is_maximized() {
            switched_on.push(Command::Maximize);
        }
        if self.session.open_level.rebake_on_edit {
            switched_on.push(Command::RebakeOnEdit);
        }
        let is_frozen = self.session.play.as_ref().is_some_and(|play| play.frame.are_brains_frozen);
        if is_frozen {
            switched_on.push(Command::FreezeBrains);
        }
        let is_set = |&moment: &Moment| {
            self.session.trigger_at_selection(moment).is_some_and(|it| self.session.breakpoints.has(&it))
        };
        switched_on
            .extend([Moment::Entry, Moment::Exit, Moment::Failure].into_iter().filter(is_set).map(Command::Break));
        self.ui_state.switched_on = switched_on;
    }

    /// Brings what the selected agent runs to the front.
    fn follow_agent(&mut self) {
        // When play starts, leave a document that the agent does not use, because it would show no live state.
        if !std::mem::replace(&mut self.was_live, self.session.live().is_some())
            && let Some(agent) = self.session.live()
        {
            let shows_something =
                |front: &AssetPath| agent.brain.involves(front) || front.kind() == Some(AssetKind::Query);
            self.ui_state.follows_agent |= !self.ui_state.front.as_ref().is_some_and(shows_something);
        }
        if !self.ui_state.follows_agent || self.layout.shows_viewport_over_documents() {
            return;
        }
        let Some(brain) = self.session.live().map(|agent| &agent.brain) else { return };
        let followed = brain_views().into_iter().find_map(|view| view.asset_to_follow(brain));
        if let Some(path) = followed.filter(|path| self.ui_state.front.as_ref() != Some(path)) {
            self.layout.open(path);
        }
    }

    /// Shows an asset: a level in the viewport, and any other in a tab.
    fn open(&mut self, path: &AssetPath) {
        if self.session.docs.assets().level(path).is_some() {
            self.session.show_level(Some(path.clone()), true);
            self.layout.focus(Panel::Viewport);
        } else {
            self.layout.open(path);
            self.ui_state.follows_agent = false;
        }
        self.session.select(Selection::Asset(path.clone()));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // The last frame may have made an edit, or a save.
        self.update_draft(false);
        self.preferences.flush();
    }
}
