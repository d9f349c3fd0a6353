//! What the window needs from the editor of each kind of asset.

use eframe::egui::Ui;
use prowl_core::brains::BrainReport;
use prowl_core::logic::{AssetPath, Clock};
use prowl_core::project::Asset;
use prowl_debug::AgentDetail;

use crate::commands::{EditorCommand, UiState};
use crate::session::{AssetModel, Session};

/// The part of an asset's editor that draws.
pub trait AssetEditor: AssetModel {
    /// Draws the asset's tab. `asset` is of this editor's kind.
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset);

    /// The asset's name in lists and tabs.
    fn display_name<'a>(&self, path: &'a AssetPath) -> &'a str {
        path.name()
    }

    /// Draws extra inspector fields while the whole asset is selected.
    fn inspect_asset(&self, _ui: &mut Ui, _session: &mut Session, _path: &AssetPath) {}

    /// Draws the inspector's fields for the selected part. `has_findings` is whether the checker has reported it.
    fn inspect_part(
        &self,
        _ui: &mut Ui,
        _session: &mut Session,
        _ui_state: &mut UiState,
        _path: &AssetPath,
        _has_findings: bool,
    ) {
    }

    /// Draws the whole inspector, for a selection that needs its own layout. Returns whether it did.
    fn replace_inspector(&self, _ui: &mut Ui, _session: &mut Session, _ui_state: &mut UiState) -> bool {
        false
    }

    /// Its rows of the Logic menu, in groups. They are in the command palette too, and may have shortcuts.
    fn commands(&self) -> Vec<Vec<&'static EditorCommand>> {
        Vec::new()
    }

    /// `Some` for a kind that an agent can run as its brain.
    fn brain_view(&self) -> Option<&'static dyn BrainView> {
        None
    }
}

/// The live view of one kind of brain. The `show` methods draw sections of the Agent panel, for any agent.
pub trait BrainView {
    /// The sort order in the panel and for choosing what to follow. A kind that usually runs inside others is deeper:
    /// an archetype is 0, a state machine 1 and a tree 2.
    fn depth(&self) -> u8;

    /// The asset to bring to the front while the editor follows an agent.
    fn asset_to_follow<'a>(&self, brain: &'a BrainReport) -> Option<&'a AssetPath>;

    /// Draws a plot above all the rows.
    fn show_plot(&self, _ui: &mut Ui, _agent: &AgentDetail, _clock: Clock) {}

    /// Draws a row for each thing that is running.
    fn show_activity(
        &self,
        _ui: &mut Ui,
        _session: &Session,
        _ui_state: &mut UiState,
        _agent: &AgentDetail,
        _clock: Clock,
    ) {
    }

    /// Draws details below the activity rows, under their own heading.
    fn show_details(&self, _ui: &mut Ui, _session: &Session, _ui_state: &mut UiState, _agent: &AgentDetail) {}
}
