//! The project's scenarios and their results.

use eframe::egui::{Id, Ui};
use prowl_core::logic::AssetKind;

use crate::commands::{Command, Request, UiState};
use crate::editors::scenario::results::{Verdict, failures, progress, verdict};
use crate::session::Session;
use crate::text::count;
use crate::theme::INDENT;
use crate::widgets::{Row, hint, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        let files = session.assets_of(&[AssetKind::Scenario]);
        if files.is_empty() {
            hint(ui, "A scenario is an automated test of your AI. Create one, or play and save the run as a scenario.");
            ui_state.tool(ui, session, Command::NewAsset(AssetKind::Scenario), true);
            return;
        }
        ui.horizontal(|ui| {
            ui_state.tool(ui, session, Command::RunScenarios, true);
            if session.scenarios.is_busy() {
                progress(ui, session);
            } else if let Some(share) = session.scenarios.coverage.as_ref().map(|it| it.share(session.project.assets()))
            {
                let tip = "The share of nodes, transitions and behaviors that ran. Check it to see them while stopped.";
                let mut words = match share {
                    Some(share) => format!("Coverage {:.0}%", (share * 100.0).floor()),
                    None => "Coverage unknown: some logic cannot be read".to_owned(),
                };
                if share.is_some() && session.scenarios.covered_by < files.len() {
                    words += &format!(", by {} of {}", session.scenarios.covered_by, count(files.len(), "scenario"));
                }
                ui.checkbox(&mut session.scenarios.shows_coverage, words).on_hover_text(tip);
            }
        });
        ui.spacing_mut().item_spacing.y = 0.0;
        for file in &files {
            let Verdict { icon, color, words } = verdict(ui, session, file);
            let row = Row {
                icon,
                icon_color: Some(color),
                text: file.name(),
                status: Some((words, color)),
                ..Row::default()
            };
            if row.show(ui, Id::new(("scenario", file))).clicked() {
                ui_state.request(Request::Open(file.clone()));
            }
            failures(ui, session, file, INDENT);
        }
    });
}
