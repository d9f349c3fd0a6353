//! The editor's window: the toolbar, the docked panels and the dialogs around one session.

mod actions;
mod dialogs;
mod layout;
mod path_field;
mod window;

use std::sync::Arc;

use eframe::egui::{self, Context, Event, Id, Margin, Ui};
use prowl_runtime::logic::{AssetKind, AssetPath};
use prowl_runtime::project::{Assets, ProjectError, Storage};

use crate::commands;
use crate::panels::{Desk, Request, toolbar};
use crate::sandbox::Pacing;
use crate::session::{Selection, Session};
use crate::theme::{self, palette};
use crate::viewport::{Scene, Viewport};
use crate::widgets::are_keys_free;
use dialogs::Dialog;
use layout::Layout;
pub use window::{Launch, launch};

/// The whole editor. It needs only an egui context, so tests drive it with no window.
pub struct Editor {
    ctx: Context,
    session: Session,
    desk: Desk,
    layout: Layout,
    viewport: Viewport,
    dialog: Option<Dialog>,
    pacing: Pacing,
    last_focus: Option<Id>,
    was_live: bool,
    /// The user has answered for any unsaved work, so the window may close.
    may_close: bool,
}

impl Editor {
    /// Opens a project. This fails only if there is none there.
    pub fn new(ctx: &Context, storage: Storage, pacing: Pacing) -> Result<Self, ProjectError> {
        theme::install(ctx);
        let mut editor = Self {
            ctx: ctx.clone(),
            session: open_session(ctx, storage, pacing)?,
            desk: Desk::default(),
            layout: Layout::default(),
            viewport: Viewport::default(),
            dialog: None,
            pacing,
            last_focus: None,
            was_live: false,
            may_close: false,
        };
        editor.show_first_agent();
        Ok(editor)
    }

    fn set_scene(&mut self, scene: Scene) {
        self.viewport = Viewport::new(Some(scene));
    }

    /// The project's assets, with any unsaved edits.
    pub fn assets(&self) -> &Assets {
        self.session.docs.assets()
    }

    /// Waits for the bake in hand, lets a playing world run for some seconds, and waits for that too.
    pub fn pump(&mut self, seconds: f32) {
        self.session.update(true);
        self.session.play.iter().for_each(|play| play.elapse(seconds));
        self.session.update(true);
    }

    /// Draws one frame, and acts on its input.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.end_gesture_on_new_input();
        self.session.update(false);
        self.read_shortcuts();
        self.follow_agent();

        let frame = egui::Frame::NONE.fill(palette(ui).frame);
        let bar =
            egui::Panel::top("toolbar").frame(frame.inner_margin(Margin::symmetric(10, 7))).show_separator_line(false);
        bar.show(ui, |ui| toolbar::show(ui, &mut self.session, &mut self.desk));
        egui::CentralPanel::no_frame()
            .frame(frame)
            .show(ui, |ui| self.layout.show(ui, &mut self.session, &mut self.desk, &mut self.viewport));
        let query = self.desk.front.clone().filter(|front| front.kind() == Some(AssetKind::Query));
        if std::mem::replace(&mut self.session.scout.query, query.clone()) != query {
            self.ctx.request_repaint();
        }
        self.show_dialog();
        self.take_window_events();

        let requests = std::mem::take(&mut self.desk.requests);
        if !requests.is_empty() || self.session.has_pending_edits() {
            self.ctx.request_repaint();
        }
        requests.into_iter().for_each(|request| self.handle(request));
    }

    /// A drag, or all that is typed into one field, is one undo step.
    fn end_gesture_on_new_input(&mut self) {
        let (focus, is_typing) = (self.ctx.memory(|memory| memory.focused()), self.ctx.text_edit_focused());
        let starts_gesture = |event: &Event| match event {
            Event::PointerButton { pressed, .. } => *pressed,
            Event::Key { pressed, repeat, .. } => *pressed && !repeat && !is_typing,
            _ => false,
        };
        let focus_moved = std::mem::replace(&mut self.last_focus, focus) != focus;
        if self.ctx.input(|input| input.events.iter().any(starts_gesture) || (focus_moved && !input.pointer.any_down()))
        {
            self.session.docs.end_gesture();
        }
    }

    fn read_shortcuts(&mut self) {
        let is_free = are_keys_free(&self.ctx);
        let mut entries = commands::table();
        let is_asking = self.dialog.is_some() || self.session.docs.next_conflict().is_some();
        entries.retain(|entry| {
            !is_asking && (is_free || entry.command.works_while_typing()) && entry.command.is_enabled(&self.session)
        });
        // Ctrl+S also matches Ctrl+Shift+S, so the longer shortcut is tried first.
        entries.sort_by_key(|entry| entry.shortcut.is_some_and(|keys| !keys.modifiers.shift));
        for entry in entries {
            if entry.shortcut.is_some_and(|keys| self.ctx.input_mut(|input| input.consume_shortcut(&keys))) {
                self.desk.request(Request::Run(entry.command));
            }
        }
    }

    /// Brings the innermost thing that the selected agent runs to the front. An archetype stays, for its scores.
    fn follow_agent(&mut self) {
        // On Play, a document that has nothing to do with the agent would only stay dark.
        if !std::mem::replace(&mut self.was_live, self.session.live().is_some())
            && let Some(agent) = self.session.live()
        {
            self.desk.follows_agent |= !self.desk.front.as_ref().is_some_and(|front| agent.brain.involves(front));
        }
        let Some(brain) = self.session.live().map(|agent| &agent.brain).filter(|_| self.desk.follows_agent) else {
            return;
        };
        let archetype = brain.archetypes.first().map(|report| &report.asset);
        let tree = brain
            .trees
            .iter()
            .find(|report| {
                report.asset.kind() == Some(AssetKind::Tree)
                    && (!report.running.is_empty() || brain.machines.is_empty())
            })
            .map(|report| &report.asset);
        if let Some(path) = archetype.or(tree).filter(|path| self.desk.front.as_ref() != Some(path)) {
            self.layout.open(path);
        }
    }

    /// So that a project never opens on empty panels.
    fn show_first_agent(&mut self) {
        if let Some((index, logic)) = self.session.first_thinker() {
            self.layout.open(&logic);
            self.session.select(Selection::Entity(index));
        }
        self.desk.follows_agent = true;
    }

    /// Shows an asset: a level in the viewport, and any other in a tab.
    fn open(&mut self, path: &AssetPath) {
        if self.session.docs.assets().level(path).is_some() {
            self.session.show_level(Some(path.clone()), true);
            self.layout.focus(layout::Tab::Viewport);
        } else {
            self.layout.open(path);
            self.desk.follows_agent = false;
        }
        self.session.select(Selection::Asset(path.clone()));
    }
}

fn open_session(ctx: &Context, storage: Storage, pacing: Pacing) -> Result<Session, ProjectError> {
    let ctx = ctx.clone();
    Session::open(storage, pacing, Arc::new(move || ctx.request_repaint()))
}
