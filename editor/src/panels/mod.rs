//! The docked panels. Each draws a part of the session, and edits it through its documents.

pub mod agent;
pub mod archetype;
pub mod assets;
mod bake_fields;
pub mod behavior;
mod body_fields;
mod considerations;
mod entity_fields;
mod filter_fields;
mod fixture_fields;
pub mod inspector;
pub mod kinds;
pub mod level;
mod level_fields;
pub mod log;
pub mod machine;
mod machine_fields;
pub mod navigation;
mod piece_fields;
mod place_fields;
pub mod prefab;
pub mod problems;
pub mod query;
pub mod script;
pub mod settings;
mod spawner_fields;
mod task_fields;
pub mod toolbar;
pub mod tree;
pub mod world;

use std::collections::{BTreeMap, BTreeSet};

use eframe::egui::{Button, Response, Ui};
use prowl_runtime::logic::{AssetPath, Severity, Step};
use prowl_runtime::project::Finding;
use prowl_runtime::tree::NodeId;

use crate::commands::Command;
use crate::session::{Placeable, Session};
use crate::widgets::named;

/// What a panel wants from the window around it.
pub enum Request {
    Run(Command),
    Open(AssetPath),
    Close(AssetPath),
    Reveal(Finding),
    Rename(AssetPath),
    DeleteAsset(AssetPath),
    /// Moves the parts of the entity at this place in the level to a new prefab.
    MakePrefab(usize),
    /// Arms the viewport to put this down on the next click.
    Place(Placeable),
}

/// What panels remember that is no part of any document.
#[derive(Default)]
pub struct Desk {
    pub requests: Vec<Request>,
    /// The document in front follows what the selected agent is running.
    pub follows_agent: bool,
    /// The document that is in front, as of the last frame.
    pub front: Option<AssetPath>,
    collapsed: BTreeSet<(AssetPath, NodeId)>,
    /// For a behaviour, or for a node of a tree.
    previews: BTreeMap<(AssetPath, Option<NodeId>), considerations::Preview>,
}

impl Desk {
    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    /// A menu's row for a command.
    pub fn menu_item(&mut self, ui: &mut Ui, session: &Session, command: Command) {
        let entry = command.entry(session);
        let subject = command.subject(session).map(|edit| format!(": {edit}")).unwrap_or_default();
        let shortcut = entry.shortcut.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let button = Button::new(format!("{}  {}{subject}", entry.icon, entry.name)).shortcut_text(shortcut);
        let response = named(ui.add_enabled(command.is_enabled(session), button), entry.name);
        self.run_on_click(response.on_hover_text(entry.description), command);
    }

    /// The rows of a menu for whatever is selected.
    pub fn selection_menu(&mut self, ui: &mut Ui, session: &Session) {
        for command in [Command::Duplicate, Command::MoveUp, Command::MoveDown, Command::Delete] {
            self.menu_item(ui, session, command);
        }
    }

    fn run_on_click(&mut self, response: Response, command: Command) {
        if response.clicked() {
            self.request(Request::Run(command));
        }
    }
}

/// Any press that should select a row: a click with either button, or the start of a drag.
fn is_picked(response: &Response) -> bool {
    response.clicked() || response.secondary_clicked() || response.drag_started()
}

/// The worst problem in one item of a list in a file.
fn worst_at(session: &Session, file: &AssetPath, list: &'static str, index: usize) -> Option<Severity> {
    let here = |finding: &&Finding| {
        finding.file == *file && finding.place.starts_with(&[Step::Field(list), Step::Item(index)])
    };
    session.problems().into_iter().filter(here).map(|finding| finding.severity).min()
}
