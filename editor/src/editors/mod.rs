//! One editor for each kind of asset, each in its own folder.
//!
//! To add one, implement [`AssetModel`] and [`AssetEditor`] in a new folder, and add a row to [`editor_of`]. The
//! editor of a kind of brain also implements [`BrainView`].

mod asset_editor;
pub mod game_nodes;
pub mod level;
pub mod prefab;
pub mod query;
pub mod scenario;
pub mod script;
pub mod settings;
pub mod shared;
pub mod state_machine;
pub mod tree;
pub mod utility;

use prowl_core::logic::{AssetKind, AssetPath};

use crate::session::AssetModel;
use crate::theme::icon;
pub use asset_editor::{AssetEditor, BrainView};

/// The table of editors. Everything that depends on the kind of an asset starts here.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn editor_of(kind: AssetKind) -> &'static dyn AssetEditor {
    match kind {
        AssetKind::Level => &level::LevelEditor,
        AssetKind::Tree => &tree::TreeEditor,
        AssetKind::Machine => &state_machine::StateMachineEditor,
        AssetKind::Behavior => &utility::BehaviorEditor,
        AssetKind::Archetype => &utility::ArchetypeEditor,
        AssetKind::Query => &query::QueryEditor,
        AssetKind::Prefab => &prefab::PrefabEditor,
        AssetKind::Script => &script::ScriptEditor,
        AssetKind::Kinds => &game_nodes::GameNodesEditor,
        AssetKind::Scenario => &scenario::ScenarioEditor,
        AssetKind::Settings => &settings::SettingsEditor,
    }
}

/// The same table, without the drawing methods, for the session.
pub fn model_of(kind: AssetKind) -> &'static dyn AssetModel {
    editor_of(kind)
}

/// The editor of a file, if it is an asset.
pub fn editor_for(file: &AssetPath) -> Option<&'static dyn AssetEditor> {
    file.kind().map(editor_of)
}

/// The view of each kind of brain, outermost first.
pub fn brain_views() -> Vec<&'static dyn BrainView> {
    let mut views = Vec::from_iter(AssetKind::RUNNABLE.into_iter().filter_map(|kind| editor_of(kind).brain_view()));
    views.sort_by_key(|view| view.depth());
    views
}

pub fn asset_icon(kind: Option<AssetKind>) -> &'static str {
    kind.map_or(icon::FILE, |kind| editor_of(kind).info().icon)
}

/// An asset's name in lists and tabs.
pub fn display_name(path: &AssetPath) -> &str {
    editor_for(path).map_or(path.name(), |editor| editor.display_name(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_brain_has_a_live_view() {
        for kind in AssetKind::RUNNABLE {
            assert!(editor_of(kind).brain_view().is_some(), "the Agent panel would show nothing of a {kind}");
        }
    }
}
