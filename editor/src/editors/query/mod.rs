//! The editor of environment queries.

mod view;

use eframe::egui::Ui;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::places::{EnvQuery, Origin};
use prowl_core::project::Asset;
use prowl_core::sim::Sim;

use super::AssetEditor;
use crate::commands::UiState;
use crate::session::names::VisitName;
use crate::session::{AssetModel, AssetPart, KindInfo, NameKind, NewCommand, Selection, Session, VisitPart};
use crate::theme::icon;
use crate::widgets::Form;
pub use view::shown_query;

pub struct QueryEditor;

impl AssetModel for QueryEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::DOTS_NINE,
            label: "query",
            new_command: Some(NewCommand {
                name: "New environment query…",
                description: "Generates positions and scores them to find the best one (EQS).",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Query(query) = asset {
            visit(Selection::Asset(path.clone()), query);
        }
    }
}

impl AssetEditor for QueryEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, _: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Query(query) = asset {
            view::show(ui, session, path, query);
        }
    }

    fn inspect_asset(&self, ui: &mut Ui, session: &mut Session, path: &AssetPath) {
        let Some(asset) = session.docs.assets().query(path) else { return };
        let mut quiet = asset.quiet;
        if let Some(edit) = Form::show(ui, |form| form.quiet(&mut quiet, session.worst_in(path).is_some())) {
            let edited = EnvQuery { quiet, ..asset.clone() };
            session.docs.set(&edit, path, Asset::Query(edited));
        }
    }
}

impl AssetPart for EnvQuery {
    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        for origin in self.tests.iter_mut().map(|test| &mut test.from).chain([&mut self.around]) {
            if let Origin::Key(key) = origin {
                visit(NameKind::Key, key);
            }
        }
    }
}
