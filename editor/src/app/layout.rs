//! Where the panels and the documents' tabs are docked.

use eframe::egui::{Rect, Ui};
use egui_dock::{DockArea, DockState, NodeIndex};
use prowl_core::logic::AssetPath;
use serde::{Deserialize, Serialize};

use super::tabs::Tabs;
use crate::commands::Pane;
use crate::panels::{DockGroup, Panel};
use crate::session::{Selection, Session};
use crate::theme;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    Panel(Panel),
    Document(AssetPath),
    Start,
    /// A placeholder that keeps the document area while no document is open.
    NoDocument,
}

impl Tab {
    pub fn is_document(&self) -> bool {
        !matches!(self, Self::Panel(_))
    }
}

pub struct Layout {
    dock: DockState<Tab>,
    /// The layout to return to, while the viewport or the documents are maximized.
    before_maximize: Option<DockState<Tab>>,
    /// A tab that has been brought to the front, and may be scrolled out of its bar.
    to_reveal: Option<Tab>,
    tries_to_reveal: u8,
    last_selection: Selection,
    had_problems: bool,
    had_tension: bool,
}

fn default_dock() -> DockState<Tab> {
    use DockGroup::*;
    let tabs =
        |group| Vec::from_iter(Panel::ALL.iter().copied().filter(|panel| panel.info().group == group).map(Tab::Panel));
    let mut dock = DockState::new(vec![Tab::NoDocument]);
    let tree = dock.main_surface_mut();
    let [rest, assets] = tree.split_left(NodeIndex::root(), 0.15, tabs(LeftTop));
    tree.split_below(assets, 0.5, tabs(LeftBottom));
    let [middle, inspector] = tree.split_right(rest, 0.75, tabs(RightTop));
    tree.split_below(inspector, 0.66, tabs(RightBottom));
    let [documents, problems] = tree.split_below(middle, 0.77, tabs(BottomLeft));
    tree.split_right(problems, 0.46, tabs(BottomRight));
    tree.split_right(documents, 0.46, tabs(Center));
    dock
}

impl Layout {
    /// Uses the saved layout, unless it lacks a panel or has one twice.
    pub fn new(saved: Option<DockState<Tab>>) -> Self {
        let is_valid = |dock: &DockState<Tab>| {
            let count = |wanted: Tab| dock.iter_all_tabs().filter(|(_, tab)| **tab == wanted).count();
            Panel::ALL.iter().all(|&panel| count(Tab::Panel(panel)) == 1)
                && dock.iter_leaves().all(|(_, leaf)| leaf.active.0 < leaf.tabs.len())
        };
        let dock = saved.filter(is_valid).unwrap_or_else(default_dock);
        let last_selection = Selection::Nothing;
        let mut layout = Self {
            dock,
            before_maximize: None,
            to_reveal: None,
            tries_to_reveal: 0,
            last_selection,
            had_problems: false,
            had_tension: false,
        };
        layout.close_documents();
        layout
    }

    /// The layout to save, which is never the maximized one.
    pub fn arrangement(&self) -> &DockState<Tab> {
        self.before_maximize.as_ref().unwrap_or(&self.dock)
    }

    pub fn reset(&mut self) {
        self.rearrange(default_dock());
        self.before_maximize = None;
    }

    /// Switches to another layout, keeps the open documents, and returns the old layout.
    fn rearrange(&mut self, dock: DockState<Tab>) -> DockState<Tab> {
        let open = self.document_tabs();
        let front = self.front_tab();
        let old = std::mem::replace(&mut self.dock, dock);
        for tab in &open {
            self.add(tab.clone());
        }
        for tab in self.document_tabs() {
            if !open.contains(&tab) {
                self.close_tab(&tab);
            }
        }
        if let Some(tab) = front {
            self.focus_tab(tab);
        }
        old
    }

    pub fn is_maximized(&self) -> bool {
        self.before_maximize.is_some()
    }

    /// Whether a document that comes to the front would hide the viewport.
    pub fn shows_viewport_over_documents(&self) -> bool {
        self.dock.iter_leaves().any(|(_, leaf)| {
            leaf.tabs.get(leaf.active.0) == Some(&Tab::Panel(Panel::Viewport)) && leaf.tabs.iter().any(Tab::is_document)
        })
    }

    /// Maximizes the viewport or the documents, with the inspector beside them. If already maximized, restores the
    /// layout.
    pub fn maximize(&mut self, pane: Pane) {
        if let Some(usual) = self.before_maximize.take() {
            self.rearrange(usual);
            return;
        }
        let mut dock = DockState::new(vec![Tab::Panel(Panel::Viewport), Tab::NoDocument]);
        let side = [Panel::Inspector, Panel::Agent, Panel::Why].map(Tab::Panel);
        dock.main_surface_mut().split_right(NodeIndex::root(), 0.79, side.into());
        self.before_maximize = Some(self.rearrange(dock));
        if pane == Pane::Viewport {
            self.focus(Panel::Viewport);
        }
    }

    /// Brings a panel to the front of its group, even if that ends a maximized view.
    pub fn show_panel(&mut self, panel: Panel) {
        if self.dock.find_tab(&Tab::Panel(panel)).is_none() {
            self.maximize(Pane::Other);
        }
        self.focus(panel);
    }

    /// Brings a panel to the front of its group, if the current layout has that panel.
    pub fn focus(&mut self, panel: Panel) {
        self.focus_tab(Tab::Panel(panel));
    }

    fn focus_tab(&mut self, tab: Tab) {
        if let Some(found) = self.dock.find_tab(&tab) {
            let _ = self.dock.set_active_tab(found);
            if tab.is_document() {
                self.to_reveal = Some(tab);
                self.tries_to_reveal = 0;
            }
        }
    }

    fn add(&mut self, tab: Tab) {
        if self.dock.find_tab(&tab).is_none() {
            let beside = self.dock.iter_leaves_mut().find(|(_, leaf)| leaf.tabs().iter().any(Tab::is_document));
            match beside {
                Some((_, leaf)) => leaf.append_tab(tab),
                None => self.dock.push_to_first_leaf(tab),
            }
            if let Some(placeholder) = self.dock.find_tab(&Tab::NoDocument) {
                self.dock.remove_tab(placeholder);
            }
        }
    }

    /// Brings a document's tab to the front, making one beside the others if it has none.
    pub fn open_tab(&mut self, tab: Tab) {
        self.add(tab.clone());
        self.focus_tab(tab);
    }

    pub fn open(&mut self, path: &AssetPath) {
        self.open_tab(Tab::Document(path.clone()));
    }

    pub fn close_tab(&mut self, tab: &Tab) {
        if self.document_tabs().len() == 1 {
            self.replace(tab, Tab::NoDocument);
        } else if let Some(found) = self.dock.find_tab(tab) {
            self.dock.remove_tab(found);
        }
    }

    pub fn close(&mut self, path: &AssetPath) {
        self.close_tab(&Tab::Document(path.clone()));
    }

    pub fn close_documents(&mut self) {
        for tab in self.document_tabs() {
            self.close_tab(&tab);
        }
    }

    pub fn replace(&mut self, old: &Tab, new: Tab) {
        if let Some((_, tab)) = self.dock.iter_all_tabs_mut().find(|(_, tab)| *tab == old) {
            *tab = new;
        }
    }

    fn document_tabs(&self) -> Vec<Tab> {
        let tabs = self.dock.iter_all_tabs().map(|(_, tab)| tab.clone());
        tabs.filter(|tab| matches!(tab, Tab::Document(_) | Tab::Start)).collect()
    }

    fn front_tab(&self) -> Option<Tab> {
        self.dock
            .iter_leaves()
            .filter_map(|(_, leaf)| leaf.tabs.get(leaf.active.0))
            .find(|tab| tab.is_document())
            .cloned()
    }

    pub fn documents(&self) -> Vec<AssetPath> {
        let path = |tab| if let Tab::Document(path) = tab { Some(path) } else { None };
        self.document_tabs().into_iter().filter_map(path).collect()
    }

    /// Brings a panel to the front when it has new information.
    fn follow_session(&mut self, session: &Session) {
        let exists = |path: &AssetPath| {
            session.docs.assets().get(path).is_some() || session.docs.faults().any(|fault| fault.file == *path)
        };
        for path in self.documents() {
            if !exists(&path) {
                self.close(&path);
            }
        }
        let has_fields = session.selection.is_part() || matches!(session.selection, Selection::Listed(..));
        if std::mem::replace(&mut self.last_selection, session.selection.clone()) != session.selection
            && (has_fields || session.selected_file() == session.level().map(|(path, _)| path))
        {
            self.focus(Panel::Inspector);
        }
        let has_problems = !session.problems().is_empty();
        let is_in_front =
            |panel| self.dock.iter_leaves().any(|(_, it)| it.tabs.get(it.active.0) == Some(&Tab::Panel(panel)));
        let is_searching = is_in_front(Panel::Search) || is_in_front(Panel::Scenarios);
        if std::mem::replace(&mut self.had_problems, has_problems) != has_problems && !is_searching {
            self.focus(if has_problems { Panel::Problems } else { Panel::Log });
        }

        let has_tension = session.play.as_ref().is_some_and(|play| !play.frame.tension.is_empty());
        if !std::mem::replace(&mut self.had_tension, has_tension) && has_tension {
            self.focus(Panel::World);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, mut tabs: Tabs) {
        self.follow_session(tabs.session);
        tabs.to_reveal = self.to_reveal.take().map(|tab| (tab, Rect::NOTHING));
        DockArea::new(&mut self.dock)
            .style(theme::dock_style(ui))
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .tab_context_menus(false)
            .show_inside(ui, &mut tabs);
        if let Some((tab, button)) = tabs.finish().filter(|(_, button)| button.is_positive())
            && let Some((_, leaf)) = self.dock.iter_leaves_mut().find(|(_, leaf)| leaf.tabs.contains(&tab))
        {
            let excess = (button.right() - leaf.rect.right()).max(0.0) + (button.left() - leaf.rect.left()).min(0.0);
            // A bar limits its scrolling to the tabs that it had in the last frame, so a new one takes a second try.
            if excess.abs() > 1.0 && button.width() < leaf.rect.width() && self.tries_to_reveal < 4 {
                leaf.scroll -= excess;
                self.to_reveal = Some(tab);
                self.tries_to_reveal += 1;
                ui.ctx().request_repaint();
            }
        }
    }
}
