//! The editor of prefabs.

mod view;

use eframe::egui::Ui;
use prowl_core::logic::AssetPath;
use prowl_core::project::Asset;

use super::AssetEditor;
use crate::commands::UiState;
use crate::session::{AssetModel, KindInfo, NewCommand, Selection, Session, VisitPart};
use crate::theme::icon;

pub struct PrefabEditor;

impl AssetModel for PrefabEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::PACKAGE,
            label: "prefab",
            new_command: Some(NewCommand {
                name: "New prefab…",
                description: "A reusable entity template, for levels and spawners.",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Prefab(prefab) = asset {
            visit(Selection::Asset(path.clone()), &mut prefab.parts);
        }
    }

    fn starts_state_scope(&self) -> bool {
        true
    }
}

impl AssetEditor for PrefabEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Prefab(prefab) = asset {
            view::show(ui, session, ui_state, path, prefab);
        }
    }
}
