//! The docked panels and document tabs.

use eframe::egui::{Id, Ui, WidgetText};
use egui_dock::tab_viewer::OnCloseResponse;
use egui_dock::{DockArea, DockState, NodeIndex, TabViewer};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::project::Asset;

use crate::panels::{self, Desk, Request};
use crate::session::{Selection, Session};
use crate::theme::{self, asset_icon, icon};
use crate::viewport::Viewport;
use crate::widgets::{hint, padded};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tab {
    Assets,
    Level,
    Viewport,
    Inspector,
    Navigation,
    Agent,
    Blackboard,
    World,
    Problems,
    Log,
    Document(AssetPath),
    /// Keeps the documents' place while none is open.
    NoDocument,
}

impl Tab {
    fn is_document(&self) -> bool {
        matches!(self, Self::Document(_) | Self::NoDocument)
    }
}

pub struct Layout {
    dock: DockState<Tab>,
    last_selection: Selection,
    had_problems: bool,
    had_tension: bool,
}

impl Default for Layout {
    fn default() -> Self {
        let mut dock = DockState::new(vec![Tab::NoDocument]);
        let tree = dock.main_surface_mut();
        let [rest, assets] = tree.split_left(NodeIndex::root(), 0.15, vec![Tab::Assets]);
        tree.split_below(assets, 0.56, vec![Tab::Level]);
        let [middle, inspector] = tree.split_right(rest, 0.765, vec![Tab::Inspector, Tab::Navigation]);
        tree.split_below(inspector, 0.6, vec![Tab::Agent]);
        let [documents, problems] = tree.split_below(middle, 0.76, vec![Tab::Log, Tab::Problems]);
        tree.split_right(problems, 0.43, vec![Tab::Blackboard, Tab::World]);
        tree.split_right(documents, 0.43, vec![Tab::Viewport]);
        Self { dock, last_selection: Selection::Nothing, had_problems: false, had_tension: false }
    }
}

impl Layout {
    /// Brings a tab to the front of its group.
    pub fn focus(&mut self, tab: Tab) {
        if let Some(found) = self.dock.find_tab(&tab) {
            let _ = self.dock.set_active_tab(found);
        }
    }

    /// Brings a document to the front, giving it a tab beside the others if it has none.
    pub fn open(&mut self, path: &AssetPath) {
        let tab = Tab::Document(path.clone());
        if self.dock.find_tab(&tab).is_none() {
            let beside = self.dock.iter_leaves_mut().find(|(_, leaf)| leaf.tabs().iter().any(Tab::is_document));
            match beside {
                Some((_, leaf)) => leaf.append_tab(tab.clone()),
                None => self.dock.push_to_first_leaf(tab.clone()),
            }
            self.dock.find_tab(&Tab::NoDocument).map(|placeholder| self.dock.remove_tab(placeholder));
        }
        self.focus(tab);
    }

    pub fn close(&mut self, path: &AssetPath) {
        let tab = Tab::Document(path.clone());
        if self.documents().len() == 1 {
            self.replace(&tab, Tab::NoDocument);
        } else {
            self.dock.find_tab(&tab).map(|found| self.dock.remove_tab(found));
        }
    }

    pub fn replace(&mut self, old: &Tab, new: Tab) {
        if let Some((_, tab)) = self.dock.iter_all_tabs_mut().find(|(_, tab)| *tab == old) {
            *tab = new;
        }
    }

    pub fn documents(&self) -> Vec<AssetPath> {
        self.dock
            .iter_all_tabs()
            .filter_map(|(_, tab)| if let Tab::Document(path) = tab { Some(path.clone()) } else { None })
            .collect()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, desk: &mut Desk, viewport: &mut Viewport) {
        let exists = |path: &AssetPath| {
            session.docs.assets().get(path).is_some() || session.docs.faults().any(|fault| fault.file == *path)
        };
        self.documents().iter().filter(|path| !exists(path)).for_each(|path| self.close(path));
        if std::mem::replace(&mut self.last_selection, session.selection.clone()) != session.selection
            && (session.selection.is_part() || session.selected_file() == session.level().map(|(path, _)| path))
        {
            self.focus(Tab::Inspector);
        }
        let has_problems = !session.problems().is_empty();
        if std::mem::replace(&mut self.had_problems, has_problems) != has_problems {
            self.focus(if has_problems { Tab::Problems } else { Tab::Log });
        }
        let has_tension = session.play.as_ref().is_some_and(|play| !play.frame.tension.is_empty());
        if !std::mem::replace(&mut self.had_tension, has_tension) && has_tension {
            self.focus(Tab::World);
        }
        desk.front = None;
        DockArea::new(&mut self.dock)
            .style(theme::dock_style(ui))
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .tab_context_menus(false)
            .show_inside(ui, &mut Tabs { session, desk, viewport });
    }
}

struct Tabs<'a> {
    session: &'a mut Session,
    desk: &'a mut Desk,
    viewport: &'a mut Viewport,
}

impl Tabs<'_> {
    fn document(&mut self, ui: &mut Ui, path: &AssetPath) {
        let Self { session, desk, .. } = self;
        desk.front = Some(path.clone());
        // Whoever is working in a document does not want it swapped for another, or Delete to act elsewhere.
        if ui.rect_contains_pointer(ui.max_rect()) && ui.input(|input| input.pointer.any_pressed()) {
            desk.follows_agent = false;
            if session.selected_file() != Some(path) {
                session.select(Selection::Asset(path.clone()));
            }
        }
        let asset = session.docs.assets().get(path).cloned();
        if let Some(fault) = session.docs.faults().find(|fault| fault.file == *path) {
            padded(ui, |ui| {
                ui.colored_label(theme::palette(ui).bad, format!("{} {fault}", icon::X_CIRCLE));
                let shown = if asset.is_some() { " Below is its last good version." } else { "" };
                ui.weak(format!("Mend the file in a text editor, and it reloads by itself.{shown}"));
            });
        }
        match asset.as_deref() {
            Some(Asset::Tree(tree)) => panels::tree::show(ui, session, desk, path, tree),
            Some(Asset::Machine(machine)) => panels::machine::show(ui, session, desk, path, machine),
            Some(Asset::Behavior(behavior)) => panels::behavior::show(ui, session, desk, path, behavior),
            Some(Asset::Archetype(archetype)) => panels::archetype::show(ui, session, desk, path, archetype),
            Some(Asset::Query(query)) => panels::query::show(ui, session, path, query),
            Some(Asset::Prefab(prefab)) => panels::prefab::show(ui, session, desk, path, prefab),
            Some(Asset::Script(text)) => panels::script::show(ui, session, path, text),
            Some(Asset::Kinds(kinds)) => panels::kinds::show(ui, session, path, kinds),
            Some(Asset::Settings(settings)) => panels::settings::show(ui, session, path, settings),
            Some(Asset::Level(_)) => desk.requests.extend([Request::Close(path.clone()), Request::Open(path.clone())]),
            None => {}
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
        let edited = |path: &AssetPath, name: &str| {
            if self.session.docs.is_edited(path) { format!("{name} •") } else { name.to_owned() }
        };
        match tab {
            Tab::Assets => title(icon::FOLDER, "Assets"),
            Tab::Level => title(icon::LIST_BULLETS, "Level"),
            Tab::Viewport => title(
                icon::CUBE,
                &self.session.level().map_or("Viewport".to_owned(), |(path, _)| edited(path, path.name())),
            ),
            Tab::Inspector => title(icon::SLIDERS_HORIZONTAL, "Inspector"),
            Tab::Navigation => title(icon::POLYGON, "Navigation"),
            Tab::Agent => title(icon::BRAIN, "Agent"),
            Tab::Blackboard => title(icon::CHALKBOARD_SIMPLE, "Blackboard"),
            Tab::World => title(icon::WAVE_SINE, "World"),
            Tab::Log => title(icon::SCROLL, "Log"),
            Tab::Problems => match self.session.problems().len() {
                0 => title(icon::CHECK_CIRCLE, "Problems"),
                count => title(icon::WARNING, &format!("Problems ({count})")),
            },
            Tab::Document(path) => title(asset_icon(path.kind()), &edited(path, panels::assets::display_name(path))),
            Tab::NoDocument => title(icon::FILE, "Documents"),
        }
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &eframe::egui::Response) {
        self.desk.follows_agent &= !(tab.is_document() && response.clicked());
        let title = self.title(tab);
        let name = title.text().trim_start_matches(|letter: char| !letter.is_alphanumeric());
        crate::widgets::named(response.clone(), &format!("{name} tab"));
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let Self { session, desk, viewport } = self;
        match tab {
            Tab::Assets => panels::assets::show(ui, session, desk),
            Tab::Level => panels::level::show(ui, session, desk),
            Tab::Viewport => viewport.show(ui, session, desk),
            Tab::Inspector => panels::inspector::show(ui, session, desk),
            Tab::Navigation => panels::navigation::show(ui, session, desk),
            Tab::Agent => panels::agent::show(ui, session, desk),
            Tab::Blackboard => panels::agent::blackboard(ui, session),
            Tab::World => panels::world::show(ui, session),
            Tab::Problems => panels::problems::show(ui, session, desk),
            Tab::Log => panels::log::show(ui, session),
            Tab::Document(path) => self.document(ui, path),
            Tab::NoDocument => padded(ui, |ui| {
                hint(ui, "Click a tree, a machine or a behaviour under Assets to edit it here, or make one with New.")
            }),
        }
    }

    fn is_closeable(&self, tab: &Tab) -> bool {
        matches!(tab, Tab::Document(_))
    }

    fn on_close(&mut self, tab: &mut Tab) -> OnCloseResponse {
        if let Tab::Document(path) = tab {
            self.desk.follows_agent = false;
            self.desk.request(Request::Close(path.clone()));
        }
        OnCloseResponse::Ignore
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false, false]
    }
}
