//! The editor of scenarios.

mod fields;
pub mod results;
mod view;

use eframe::egui::Ui;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Action, Asset, Fact, Scenario};
use prowl_core::sim::Sim;

use super::AssetEditor;
use crate::commands::UiState;
use crate::session::names::VisitName;
use crate::session::{
    AssetModel, AssetPart, KindInfo, NameKind, NewCommand, Selection, Session, VisitPart, references,
};
use crate::theme::icon;
use crate::widgets::Form;

pub struct ScenarioEditor;

impl AssetModel for ScenarioEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::FLASK,
            label: "scenario",
            new_command: Some(NewCommand {
                name: "New scenario…",
                description: "An automated test: actions in a level, and the expected results.",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Scenario(scenario) = asset {
            visit(Selection::Asset(path.clone()), scenario);
        }
    }
}

impl AssetEditor for ScenarioEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, _: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Scenario(scenario) = asset {
            view::show(ui, session, path, scenario);
        }
    }

    fn inspect_asset(&self, ui: &mut Ui, session: &mut Session, path: &AssetPath) {
        let Some(asset) = session.docs.assets().scenario(path) else { return };
        let mut quiet = asset.quiet;
        if let Some(edit) = Form::show(ui, |form| form.quiet(&mut quiet, session.worst_in(path).is_some())) {
            let edited = Scenario { quiet, ..asset.clone() };
            session.docs.set(&edit, path, Asset::Scenario(edited));
        }
    }
}

impl AssetPart for Scenario {
    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        for happening in &mut self.happenings {
            match &mut happening.action {
                Action::SetKey { key, .. } | Action::SetEntity { key, .. } => visit(NameKind::Key, key),
                Action::Door { name, .. } => visit(NameKind::Door, name),
                Action::Route { name, .. } => visit(NameKind::Route, name),
                Action::Fire { event, .. } => visit(NameKind::Event, event),
                _ => {}
            }
        }
        for fact in self.expect.iter_mut().flat_map(|expectation| &mut expectation.that) {
            if let Some(door) = fact.door_mut() {
                visit(NameKind::Door, door);
            }
            match fact {
                Fact::Key { key, .. } => visit(NameKind::Key, key),
                Fact::State { name, .. } => visit(NameKind::State, name),
                _ => {}
            }
        }
    }

    fn refers_to(&self, asset: &AssetPath) -> bool {
        references(&Asset::Scenario(self.clone())).contains(asset)
    }
}

/// Makes a scenario of the run up to the tick that is shown.
pub fn save_run_as_scenario(session: &mut Session, path: &AssetPath) -> Result<(), String> {
    let (recording, tick) = session.play.as_ref().ok_or("Nothing is playing.")?.recording()?;
    let scenario = recording.to_scenario(tick).map_err(|error| error.to_string())?;
    let scenario = scenario.ok_or("The run is too long: its beginning is no longer in the recording.")?;
    session.docs.set("Save the run as a scenario", path, Asset::Scenario(scenario));
    Ok(())
}
