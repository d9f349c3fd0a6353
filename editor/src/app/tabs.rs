//! What each tab is called, and which panel draws it.

use eframe::egui::{Id, Rect, Response, Ui, WidgetText};
use egui_dock::TabViewer;
use egui_dock::tab_viewer::OnCloseResponse;
use prowl_core::logic::{AssetKind, AssetPath};

use super::layout::Tab;
use super::start_page;
use crate::commands::{Command, Pane, Request, UiState};
use crate::document::source::Origin;
use crate::editors::{asset_icon, display_name, editor_for};
use crate::panels::{Panel, PanelContext};
use crate::session::{Selection, Session};
use crate::theme::{self, icon};
use crate::viewport::Viewport;
use crate::widgets::{hint, named, padded};

pub struct Tabs<'a> {
    pub session: &'a mut Session,
    ui_state: &'a mut UiState,
    viewport: &'a mut Viewport,
    recent: &'a [Origin],
    /// A tab to scroll into view, and where its button was drawn.
    pub to_reveal: Option<(Tab, Rect)>,
    /// The documents that were drawn.
    shown: Vec<AssetPath>,
    hovered: Pane,
}

impl<'a> Tabs<'a> {
    pub fn new(
        session: &'a mut Session,
        ui_state: &'a mut UiState,
        viewport: &'a mut Viewport,
        recent: &'a [Origin],
    ) -> Self {
        Self { session, ui_state, viewport, recent, to_reveal: None, shown: Vec::new(), hovered: Pane::Other }
    }

    /// Notes for the next frame what was in front and under the pointer.
    pub fn finish(self) -> Option<(Tab, Rect)> {
        let focused = self.shown.iter().find(|path| self.session.selected_file() == Some(path));
        self.ui_state.front = focused.or(self.shown.first()).cloned();
        self.ui_state.hovered = self.hovered;
        self.to_reveal
    }

    /// Stops following the agent and moves the selection here, so that the tab stays in front and Delete acts on it.
    fn focus_document(&mut self, path: &AssetPath) {
        self.ui_state.follows_agent = false;
        if self.session.selected_file() != Some(path) {
            self.session.select(Selection::Asset(path.clone()));
        }
    }

    fn document(&mut self, ui: &mut Ui, path: &AssetPath) {
        self.shown.push(path.clone());
        if ui.rect_contains_pointer(ui.max_rect()) && ui.input(|input| input.pointer.any_pressed()) {
            self.focus_document(path);
        }
        let Self { session, ui_state, .. } = self;
        let asset = session.docs.assets().get(path).cloned();
        if let Some(fault) = session.docs.faults().find(|fault| fault.file == *path) {
            padded(ui, |ui| {
                ui.colored_label(theme::palette(ui).bad, format!("{} {fault}", icon::X_CIRCLE));
                let shown = if asset.is_some() { " The last valid version is shown below." } else { "" };
                ui.weak(format!("Fix the file in a text editor. Prowl reloads it automatically.{shown}"));
            });
        }
        if let Some(asset) = asset
            && let Some(editor) = editor_for(path)
        {
            editor.show(ui, session, ui_state, path, &asset);
        }
    }
}

impl TabViewer for Tabs<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::new(&*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        let title = |icon: &str, name: &str| format!("{icon} {name}").into();
        let edited = |path: &AssetPath| {
            let name = display_name(path);
            if self.session.docs.is_edited(path) { format!("{name} •") } else { name.to_owned() }
        };
        match (&*tab, self.session.level()) {
            (Tab::Panel(Panel::Viewport), Some((path, _))) => title(icon::CUBE, &edited(path)),
            (Tab::Panel(Panel::Problems), _) if !self.session.problems().is_empty() => {
                title(icon::WARNING, &format!("Problems ({})", self.session.problems().len()))
            }
            (Tab::Panel(panel), _) => title(panel.info().icon, panel.info().name),
            (Tab::Document(path), _) => title(asset_icon(path.kind()), &edited(path)),
            (Tab::Start, _) => title(icon::HOUSE_LINE, "Start"),
            (Tab::NoDocument, _) => title(icon::FILE, "Documents"),
        }
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &Response) {
        if tab.is_document() && response.clicked() {
            self.ui_state.follows_agent = false;
        }
        if let Tab::Document(path) = &*tab
            && response.clicked()
            && !self.session.selection.is_in_level()
        {
            self.focus_document(path);
        }
        if let Some((wanted, rect)) = &mut self.to_reveal
            && wanted == tab
        {
            *rect = response.rect;
        }
        let title = self.title(tab);
        let name = title.text().trim_start_matches(|letter: char| !letter.is_alphanumeric());
        named(response.clone(), &format!("{name} tab"));
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.hovered = match tab {
                Tab::Panel(Panel::Viewport) => Pane::Viewport,
                Tab::Document(_) => Pane::Document,
                _ => Pane::Other,
            };
        }
        let Self { session, ui_state, viewport, recent, .. } = self;
        match tab {
            Tab::Panel(panel) => (panel.info().show)(ui, PanelContext { session, ui_state, viewport }),
            Tab::Document(path) => self.document(ui, path),
            Tab::Start => start_page::show(ui, session, ui_state, recent),
            Tab::NoDocument => padded(ui, |ui| {
                hint(ui, "Click a tree, state machine or behavior under Assets to edit it here, or create one.");
                for kind in [AssetKind::Tree, AssetKind::Machine, AssetKind::Behavior] {
                    ui_state.tool(ui, session, Command::NewAsset(kind), true);
                }
            }),
        }
    }

    fn is_closeable(&self, tab: &Tab) -> bool {
        matches!(tab, Tab::Document(_) | Tab::Start)
    }

    fn on_close(&mut self, tab: &mut Tab) -> OnCloseResponse {
        match tab {
            Tab::Document(path) => {
                self.ui_state.follows_agent = false;
                self.ui_state.request(Request::Close(path.clone()));
            }
            _ => self.ui_state.request(Request::CloseStartPage),
        }
        OnCloseResponse::Ignore
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false, false]
    }
}
