//! The editor of the project's settings.

mod view;

use eframe::egui::Ui;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Asset, Settings};
use prowl_core::sim::Sim;

use super::AssetEditor;
use crate::commands::UiState;
use crate::session::names::VisitName;
use crate::session::{AssetModel, AssetPart, KindInfo, NameKind, Selection, Session, VisitPart};
use crate::theme::icon;

const TITLE: &str = "Project settings";

pub struct SettingsEditor;

impl AssetModel for SettingsEditor {
    fn info(&self) -> KindInfo {
        KindInfo { icon: icon::GEAR, label: "", new_command: None }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Settings(settings) = asset {
            visit(Selection::Asset(path.clone()), settings);
        }
    }
}

impl AssetEditor for SettingsEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, _: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Settings(settings) = asset {
            view::show(ui, session, path, settings);
        }
    }

    fn display_name<'a>(&self, _: &'a AssetPath) -> &'a str {
        TITLE
    }
}

impl AssetPart for Settings {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        TITLE.to_owned()
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        for key in &mut self.keys {
            visit(NameKind::Key, &mut key.name);
        }
        visit(NameKind::Key, &mut self.damage_key);
        for event in &mut self.events {
            visit(NameKind::Event, &mut event.name);
        }
        for squad in &mut self.squads {
            visit(NameKind::Squad, &mut squad.name);
        }
    }
}
