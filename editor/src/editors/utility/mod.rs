//! The editors of utility behaviors and archetypes.

mod archetype;
mod behavior;
pub mod considerations;
mod decision_map;
mod live;
mod preview;
mod score_plot;

use std::collections::BTreeMap;

use eframe::egui::Ui;
use prowl_core::brains::tree::NodeId;
use prowl_core::brains::utility::Behavior;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::Asset;
use prowl_core::sim::Sim;
use prowl_debug::Subject;

use super::{AssetEditor, BrainView};
use crate::commands::UiState;
use crate::session::names::{VisitName, in_call};
use crate::session::{AssetModel, AssetPart, KindInfo, NewCommand, Selection, Session, VisitPart};
use crate::theme::icon;

/// The previews that the user has set up. They are not saved in any document.
#[derive(Default)]
pub struct UtilityState {
    pub inputs: considerations::Inputs,
    /// For a behavior, or for a node of a tree.
    pub previews: BTreeMap<(AssetPath, Option<NodeId>), considerations::Preview>,
    rankings: BTreeMap<AssetPath, archetype::ArchetypeTab>,
}

pub struct BehaviorEditor;

impl AssetModel for BehaviorEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::CHART_LINE_UP,
            label: "behavior",
            new_command: Some(NewCommand {
                name: "New utility behavior…",
                description: "An option for utility AI: logic to run, and considerations that score it.",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Behavior(behavior) = asset {
            visit(Selection::Asset(path.clone()), behavior);
        }
    }

    fn subject_at(&self, _: &Session, selection: &Selection) -> Option<Subject> {
        let Selection::Asset(file) = selection else { return None };
        Some(Subject::Behavior(file.clone()))
    }
}

impl AssetEditor for BehaviorEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Behavior(shown) = asset {
            behavior::show(ui, session, ui_state, path, shown, None);
        }
    }
}

impl AssetPart for Behavior {
    fn summary(&self, file: &AssetPath, _: &Registry<Sim>) -> String {
        self.name_or(file).to_owned()
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, registry: &Registry<Sim>, visit: VisitName) {
        for consideration in &mut self.considerations {
            in_call(&mut consideration.input, registry, visit);
        }
        if let Some(task) = &mut self.task {
            in_call(task, registry, visit);
        }
    }
}

pub struct ArchetypeEditor;

impl AssetModel for ArchetypeEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::RANKING,
            label: "archetype",
            new_command: Some(NewCommand {
                name: "New archetype…",
                description: "Utility AI: a set of behaviors, of which the highest-scoring one runs.",
            }),
        }
    }

    /// An archetype mentions only other assets, which the search finds by itself.
    fn for_each_part(&self, _: &AssetPath, _: &mut Asset, _: VisitPart) {}

    fn has_part(&self, session: &Session, part: &Selection) -> bool {
        let Selection::Listed(archetype, behavior) = part else { return false };
        let assets = session.docs.assets();
        assets.get(archetype).is_some() && assets.behavior(behavior).is_some()
    }

    fn body_of(&self, _: &Session, part: &Selection) -> Option<AssetPath> {
        let Selection::Listed(_, behavior) = part else { return None };
        Some(behavior.clone())
    }

    fn subject_at(&self, session: &Session, selection: &Selection) -> Option<Subject> {
        self.body_of(session, selection).map(Subject::Behavior)
    }
}

impl AssetEditor for ArchetypeEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Archetype(shown) = asset {
            archetype::show(ui, session, ui_state, path, shown);
        }
    }

    fn replace_inspector(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) -> bool {
        let Selection::Listed(path, behavior) = session.selection.clone() else { return false };
        archetype::listed(ui, session, ui_state, &path, &behavior)
    }

    fn brain_view(&self) -> Option<&'static dyn BrainView> {
        Some(&Self)
    }
}
