//! The trees that the watched agent runs.

use eframe::egui::{Id, Ui};
use prowl_core::brains::BrainReport;
use prowl_core::logic::{AssetKind, AssetPath, Clock};
use prowl_debug::AgentDetail;

use super::TreeEditor;
use crate::commands::UiState;
use crate::editors::BrainView;
use crate::editors::shared::marks::link_row;
use crate::session::Session;
use crate::theme::{icon, named_icon, palette};
use crate::widgets::Row;

impl BrainView for TreeEditor {
    fn depth(&self) -> u8 {
        2
    }

    fn asset_to_follow<'a>(&self, brain: &'a BrainReport) -> Option<&'a AssetPath> {
        let mut trees = brain.trees.iter().filter(|report| report.asset.kind() == Some(AssetKind::Tree));
        let running = trees.clone().find(|report| !report.running.is_empty());
        // Under a state machine, a tree that is not running belongs to another state.
        let idle = if brain.machines.is_empty() { trees.next() } else { None };
        running.or(idle).map(|report| &report.asset)
    }

    fn show_activity(&self, ui: &mut Ui, session: &Session, ui_state: &mut UiState, agent: &AgentDetail, _: Clock) {
        let icon_color = Some(palette(ui).running);
        for report in &agent.brain.trees {
            let node = report.running.last().and_then(|&id| session.docs.assets().tree(&report.asset)?.node(id));
            if let Some((node, kind)) =
                node.and_then(|node| Some((node, session.registry().declaration(&node.call.kind)?)))
            {
                let row = Row {
                    icon: named_icon(&kind.icon),
                    icon_color,
                    text: &kind.summarize(&node.call),
                    ..Row::default()
                };
                link_row(ui, ui_state, row, &report.asset);
            }
        }
        let runs_no_tree = agent
            .brain
            .trees
            .iter()
            .all(|report| report.running.is_empty() || session.docs.assets().tree(&report.asset).is_none());
        if runs_no_tree && let Some(task) = &agent.brain.last_task {
            Row { icon: icon::CLOCK_COUNTER_CLOCKWISE, text: task, detail: "ran last", ..Row::default() }
                .show(ui, Id::new("live task"));
        }
    }
}
