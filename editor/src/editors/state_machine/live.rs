//! The states that the watched agent is in.

use eframe::egui::Ui;
use prowl_core::brains::BrainReport;
use prowl_core::logic::{AssetPath, Clock};
use prowl_debug::AgentDetail;

use super::StateMachineEditor;
use crate::commands::UiState;
use crate::editors::shared::marks::link_row;
use crate::editors::{BrainView, asset_icon};
use crate::session::Session;
use crate::theme::palette;
use crate::widgets::Row;

impl BrainView for StateMachineEditor {
    fn depth(&self) -> u8 {
        1
    }

    /// The editor follows the active state's body instead, which shows more.
    fn asset_to_follow<'a>(&self, _: &'a BrainReport) -> Option<&'a AssetPath> {
        None
    }

    fn show_activity(&self, ui: &mut Ui, _: &Session, ui_state: &mut UiState, agent: &AgentDetail, clock: Clock) {
        let icon_color = Some(palette(ui).running);
        for machine in &agent.brain.machines {
            let text = format!("State {}", machine.state);
            let detail = format!("for {:.1} s", clock.seconds_since(machine.entered_at));
            link_row(
                ui,
                ui_state,
                Row {
                    icon: asset_icon(machine.asset.kind()),
                    icon_color,
                    text: &text,
                    detail: &detail,
                    ..Row::default()
                },
                &machine.asset,
            );
        }
    }
}
