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
    /// Keeps the documents' place while none is open.
    NoDocument,
}

impl Tab {
    pub fn is_document(&self) -> bool {
        !matches!(self, Self::Panel(_))
    }
}

pub struct Layout {
    dock: DockState<Tab>,
    /// The usual arrangement, while a part of it has the whole window.
    set_aside: Option<DockState<Tab>>,
    /// A tab that has been brought to the front, and may be scrolled out of its bar.
    to_reveal: Option<Tab>,
    tries_to_reveal: u8,
    last_selection: Selection,
    had_problems: bool,
    had_tension: bool,
}

fn usual_dock() -> DockState<Tab> {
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
    /// As it was saved, unless that lacks a panel or has one twice.
    pub fn new(saved: Option<DockState<Tab>>) -> Self {
        let is_whole = |dock: &DockState<Tab>| {
            let count = |wanted: Tab| dock.iter_all_tabs().filter(|(_, tab)| **tab == wanted).count();
            Panel::ALL.iter().all(|&panel| count(Tab::Panel(panel)) == 1)
                && dock.iter_leaves().all(|(_, leaf)| leaf.active.0 < leaf.tabs.len())
        };
        let dock = saved.filter(is_whole).unwrap_or_else(usual_dock);
        let last_selection = Selection::Nothing;
        let mut layout = Self {
            dock,
            set_aside: None,
            to_reveal: None,
            tries_to_reveal: 0,
            last_selection,
            had_problems: false,
            had_tension: false,
        };
        layout.close_documents();
        layout
    }

    /// What is to be saved of it.
    pub fn arrangement(&self) -> &DockState<Tab> {
        self.set_aside.as_ref().unwrap_or(&self.dock)
    }

    pub fn reset(&mut self) {
        self.rearrange(usual_dock());
        self.set_aside = None;
    }

    /// Takes the open documents along.
    fn rearrange(&mut self, dock: DockState<Tab>) -> DockState<Tab> {
        let (open, front) = (self.document_tabs(), self.front_tab());
        let old = std::mem::replace(&mut self.dock, dock);
        open.iter().for_each(|tab| self.add(tab.clone()));
        self.document_tabs().iter().filter(|tab| !open.contains(tab)).for_each(|tab| self.close_tab(tab));
        front.into_iter().for_each(|tab| self.focus_tab(tab));
        old
    }

    pub fn is_maximized(&self) -> bool {
        self.set_aside.is_some()
    }

    /// Gives the window to the viewport or the documents, with the inspector beside them, or takes it back.
    pub fn maximize(&mut self, pane: Pane) {
        if let Some(usual) = self.set_aside.take() {
            self.rearrange(usual);
            return;
        }
        let mut dock = DockState::new(vec![Tab::Panel(Panel::Viewport), Tab::NoDocument]);
        let side = [Panel::Inspector, Panel::Agent, Panel::Why].map(Tab::Panel);
        dock.main_surface_mut().split_right(NodeIndex::root(), 0.79, side.into());
        self.set_aside = Some(self.rearrange(dock));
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

    /// The same, if the panel is in the window.
    pub fn focus(&mut self, panel: Panel) {
        self.focus_tab(Tab::Panel(panel));
    }

    fn focus_tab(&mut self, tab: Tab) {
        if let Some(found) = self.dock.find_tab(&tab) {
            let _ = self.dock.set_active_tab(found);
            if tab.is_document() {
                (self.to_reveal, self.tries_to_reveal) = (Some(tab), 0);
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
            self.dock.find_tab(&Tab::NoDocument).map(|placeholder| self.dock.remove_tab(placeholder));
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
        } else {
            self.dock.find_tab(tab).map(|found| self.dock.remove_tab(found));
        }
    }

    pub fn close(&mut self, path: &AssetPath) {
        self.close_tab(&Tab::Document(path.clone()));
    }

    pub fn close_documents(&mut self) {
        self.document_tabs().iter().for_each(|tab| self.close_tab(tab));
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

    /// Brings panels to the front as they come to have something to say.
    fn follow_session(&mut self, session: &Session) {
        let exists = |path: &AssetPath| {
            session.docs.assets().get(path).is_some() || session.docs.faults().any(|fault| fault.file == *path)
        };
        self.documents().iter().filter(|path| !exists(path)).for_each(|path| self.close(path));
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
                (self.to_reveal, self.tries_to_reveal) = (Some(tab), self.tries_to_reveal + 1);
                ui.ctx().request_repaint();
            }
        }
    }
}
