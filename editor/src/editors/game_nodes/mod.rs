//! The editor of lists of game nodes: the kinds of node that a game implements.

mod view;

use eframe::egui::Ui;
use prowl_core::logic::{AssetPath, Kinds, Registry};
use prowl_core::project::Asset;
use prowl_core::sim::Sim;

use super::AssetEditor;
use crate::commands::UiState;
use crate::session::names::{VisitName, in_arg};
use crate::session::{AssetModel, AssetPart, KindInfo, NewCommand, Selection, Session, VisitPart};
use crate::theme::icon;

pub struct GameNodesEditor;

impl AssetModel for GameNodesEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::PUZZLE_PIECE,
            label: "game nodes",
            new_command: Some(NewCommand {
                name: "New list of game nodes…",
                description: "Declare nodes that your game implements, and their stand-ins in the editor.",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Kinds(kinds) = asset {
            visit(Selection::Asset(path.clone()), kinds);
        }
    }
}

impl AssetEditor for GameNodesEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, _: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Kinds(kinds) = asset {
            view::show(ui, session, path, kinds);
        }
    }
}

impl AssetPart for Kinds {
    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        for param in self.kinds.iter_mut().flat_map(|kind| &mut kind.params) {
            if let Some(default) = &mut param.default {
                in_arg(default, Some(&param.kind), visit);
            }
        }
    }
}
