//! What panels remember that is no part of any document, and what they ask of the window around them.

use std::collections::BTreeMap;

use eframe::egui::{Atom, Button, Pos2, Response, Ui, vec2};
use prowl_core::brains::tree::NodeId;
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::Finding;
use prowl_debug::{Moment, Subject};

use crate::commands::{self, Command, Entry};
use crate::document::source::Origin;
use crate::editors::level::edits::Placeable;
use crate::editors::shared::logic_view::LogicView;
use crate::editors::utility::archetype;
use crate::editors::utility::considerations::{Inputs, Preview};
use crate::panels::search;
use crate::session::{NameKind, SearchHit, Session};
use crate::theme::{icon, palette};
use crate::widgets::{Cards, named};

pub enum Request {
    Run(Command),
    Paste(String),
    Open(AssetPath),
    Close(AssetPath),
    CloseStartPage,
    OpenProject(Origin),
    Reveal(Finding),
    Visit(SearchHit),
    /// Opens its file, and selects it.
    Show(Subject),
    /// Moves the parts of the entity at this place in the level to a new prefab.
    MakePrefab(usize),
    /// Arms the viewport to put this down on the next click.
    Place(Placeable),
}

/// What a list that floats over the window is to choose.
#[derive(Clone, Copy, PartialEq)]
pub enum Chooser {
    Command,
    NewNode,
    Wrapper,
    Kind,
    ToRename(NameKind),
    ToFind(NameKind),
    KeyToBreakOn,
}

/// What the pointer is on, where that decides who gets the keys.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pane {
    Viewport,
    Document,
    #[default]
    Other,
}

#[derive(Default)]
pub struct UiState {
    pub requests: Vec<Request>,
    /// The document in front follows what the selected agent is running.
    pub follows_agent: bool,
    /// The document that is in front, as of the last frame.
    pub front: Option<AssetPath>,
    pub hovered: Pane,
    /// The commands that switch something on, where it is on.
    pub switched_on: Vec<Command>,
    pub chooser: Option<Chooser>,
    /// Where that list opens: by the selected node, or where the user clicked.
    pub anchor: Option<Pos2>,
    /// The inspector's first field is to take the keyboard.
    pub wants_fields: bool,
    /// The line of the script in front to go to.
    pub wanted_line: Option<usize>,
    pub views: BTreeMap<AssetPath, LogicView>,
    pub search: search::State,
    /// What the table of agents is narrowed to.
    pub agent_filter: String,
    /// The ticks that the timeline is zoomed to.
    pub zoom: Option<(f64, f64)>,
    pub cards: Cards,
    pub inputs: Inputs,
    pub rankings: BTreeMap<AssetPath, archetype::State>,
    /// For a behaviour, or for a node of a tree.
    pub previews: BTreeMap<(AssetPath, Option<NodeId>), Preview>,
}

impl UiState {
    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    /// What commands work on: the tree or the machine that holds the selection, or else the document in front.
    pub fn document(&self, session: &Session) -> Option<AssetPath> {
        let is_logic = |path: &&AssetPath| matches!(path.kind(), Some(AssetKind::Tree | AssetKind::Machine));
        session.selected_file().filter(is_logic).or(self.front.as_ref()).cloned()
    }

    /// Whether the arrow keys walk a document of this kind. While playing they move the player, unless the pointer is on it.
    pub fn has_arrows(&self, session: &Session, kind: AssetKind) -> bool {
        session.selected_file().is_some_and(|path| path.kind() == Some(kind))
            && (session.play.is_none() || self.hovered == Pane::Document)
    }

    /// Whether a letter begins the name of a node to add, and is no shortcut.
    pub fn has_letters(&self, session: &Session) -> bool {
        self.has_arrows(session, AssetKind::Tree) && self.hovered != Pane::Viewport
    }

    /// A menu's row for a command.
    pub fn menu_item(&mut self, ui: &mut Ui, session: &Session, command: Command) {
        let entry = command.entry(session);
        let subject = command.subject(session).map(|edit| format!(": {edit}")).unwrap_or_default();
        let shortcut = entry.shortcut.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let tick = if self.switched_on.contains(&command) { icon::CHECK } else { "" };
        let button = Button::new((format!("{}  {}{subject}", entry.icon, entry.name), tick, Atom::grow()));
        let response = ui.add_enabled(command.is_enabled(session, self), button.shortcut_text(shortcut));
        self.run_on_click(named(response, entry.name).on_hover_text(entry.description), command);
    }

    /// The rows of one of the table's submenus.
    pub fn submenu(&mut self, ui: &mut Ui, session: &Session, name: &str) {
        let entries = commands::table().iter().filter(|entry| entry.submenu == Some(name));
        entries.for_each(|entry| self.menu_item(ui, session, entry.command));
    }

    /// Groups of rows, with a line between each and the next.
    pub fn menu(&mut self, ui: &mut Ui, session: &Session, groups: &[&[Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|&command| self.menu_item(ui, session, command));
        }
    }

    /// The rows of a menu for whatever is selected.
    pub fn selection_menu(&mut self, ui: &mut Ui, session: &Session) {
        use Command::*;
        self.menu(ui, session, &[&[Cut, Copy, Paste, Duplicate, Delete], &[MoveUp, MoveDown]]);
    }

    /// The rows for asking about the selected logic and for stopping at it, with a line below.
    pub fn debug_menu(&mut self, ui: &mut Ui, session: &Session) {
        let moments = [Moment::Entry, Moment::Exit, Moment::Failure]
            .into_iter()
            .filter(|&it| session.trigger_at_selection(it).is_some());
        let rows = Vec::from_iter([Command::Why].into_iter().chain(moments.map(Command::Break)));
        self.menu(ui, session, &[&rows, &[]]);
    }

    /// A button for a command, with its name or as its icon alone.
    pub fn tool(&mut self, ui: &mut Ui, session: &Session, command: Command, with_name: bool) -> Response {
        let Entry { icon, name, shortcut, description, .. } = command.entry(session);
        let face = match command {
            Command::PlayOrPause => {
                Button::new(format!("{icon}  {name}")).fill(palette(ui).selected).min_size(vec2(76.0, 0.0))
            }
            _ if with_name => Button::new(format!("{icon}  {name}")),
            _ => Button::selectable(self.switched_on.contains(&command), icon),
        };
        let tip = |ui: &mut Ui| {
            let keys = shortcut.map(|keys| format!(" ({})", ui.ctx().format_shortcut(&keys))).unwrap_or_default();
            ui.label(format!("{name}{keys}\n{}", command.subject(session).unwrap_or(description)));
        };
        let response = named(ui.add_enabled(command.is_enabled(session, self), face), name);
        let response = response.on_hover_ui(tip).on_disabled_hover_ui(tip);
        self.run_on_click(response.clone(), command);
        response
    }

    pub fn run_on_click(&mut self, response: Response, command: Command) {
        if response.clicked() {
            self.request(Request::Run(command));
        }
    }
}
