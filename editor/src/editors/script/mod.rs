//! The editor of Rhai scripts.

mod view;

use eframe::egui::Ui;
use prowl_core::logic::AssetPath;
use prowl_core::project::Asset;

use super::AssetEditor;
use crate::commands::UiState;
use crate::session::{AssetModel, KindInfo, NewCommand, Session, VisitPart};
use crate::theme::icon;

pub struct ScriptEditor;

impl AssetModel for ScriptEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::CODE,
            label: "script",
            new_command: Some(NewCommand {
                name: "New script…",
                description: "Rhai functions for trees to call, and callbacks for an entity's events.",
            }),
        }
    }

    fn for_each_part(&self, _: &AssetPath, _: &mut Asset, _: VisitPart) {}

    fn plain_text<'a>(&self, asset: &'a Asset) -> Option<&'a str> {
        let Asset::Script(text) = asset else { return None };
        Some(text)
    }
}

impl AssetEditor for ScriptEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Script(text) = asset {
            view::show(ui, session, path, text, ui_state.wanted_line.take());
        }
    }

    fn inspect_asset(&self, ui: &mut Ui, session: &mut Session, path: &AssetPath) {
        view::outline(ui, session, path);
    }
}
