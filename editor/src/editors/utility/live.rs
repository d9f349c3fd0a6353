//! The scores of the watched agent's behaviors.

use eframe::egui::Ui;
use prowl_core::brains::BrainReport;
use prowl_core::logic::{AssetPath, Clock};
use prowl_debug::AgentDetail;

use super::{ArchetypeEditor, score_plot};
use crate::commands::UiState;
use crate::editors::shared::marks::link_row;
use crate::editors::{BrainView, asset_icon};
use crate::session::Session;
use crate::theme::{icon, palette};
use crate::widgets::{Row, bar, heading};

impl BrainView for ArchetypeEditor {
    fn depth(&self) -> u8 {
        0
    }

    /// An archetype stays in front while its behaviors change, for its scores.
    fn asset_to_follow<'a>(&self, brain: &'a BrainReport) -> Option<&'a AssetPath> {
        brain.archetypes.first().map(|report| &report.asset)
    }

    fn show_plot(&self, ui: &mut Ui, agent: &AgentDetail, clock: Clock) {
        if !agent.brain.archetypes.is_empty() {
            score_plot::show(ui, agent, clock.seconds() as f32);
        }
    }

    fn show_details(&self, ui: &mut Ui, session: &Session, ui_state: &mut UiState, agent: &AgentDetail) {
        let mut colors = (0..).map(score_plot::color_of);
        for archetype in &agent.brain.archetypes {
            heading(ui, &format!("Scores in {}", archetype.asset.name()));
            for (behavior, line_color) in archetype.behaviors.iter().zip(&mut colors) {
                let color = if behavior.running { palette(ui).running } else { palette(ui).accent };
                let target = behavior.target.map(|target| format!("for {}", session.name_of(target)));
                let row = Row {
                    icon: if behavior.running { icon::PLAY } else { asset_icon(behavior.asset.kind()) },
                    icon_color: behavior.running.then_some(color),
                    text: &behavior.name,
                    detail: if behavior.cooling_down { "on cooldown" } else { target.as_deref().unwrap_or_default() },
                    status: Some((format!("{:.2}", behavior.utility), color)),
                    ..Row::default()
                };
                link_row(ui, ui_state, row, &behavior.asset);
                bar(ui, behavior.utility, None, line_color);
            }
        }
    }
}
