//! The project's scenarios, with how each went.

use eframe::egui::{Id, ProgressBar, Ui};
use prowl_core::logic::{AssetKind, AssetPath};

use crate::commands::{Command, Request, UiState};
use crate::session::Session;
use crate::text::{count, with_quotes};
use crate::theme::{INDENT, icon, palette};
use crate::widgets::{Row, button, hint, scrolling};

/// Of one scenario.
const MOST_FAILURES: usize = 3;

/// How far the runs in hand have got, and the way to stop them.
pub fn progress(ui: &mut Ui, session: &Session) {
    ui.add(ProgressBar::new(session.scenarios.progress()).desired_width(70.0).animate(true));
    if button(ui, icon::X, "Cancel").clicked() {
        session.scenarios.cancel();
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        let files = session.assets_of(&[AssetKind::Scenario]);
        if files.is_empty() {
            hint(ui, "A scenario is a test that a designer can write. Make one, or play and save the run as one.");
            ui_state.tool(ui, session, Command::NewAsset(AssetKind::Scenario), true);
            return;
        }
        ui.horizontal(|ui| {
            ui_state.tool(ui, session, Command::RunScenarios, true);
            if session.scenarios.is_busy() {
                progress(ui, session);
            } else if let Some(share) = session.scenarios.coverage.as_ref().map(|it| it.share(session.project.assets()))
            {
                let tip = "Of all nodes, transitions and behaviours. While nothing plays, it tints trees and machines.";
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
            let (icon, color, words) = verdict(ui, session, file);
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

pub fn verdict(ui: &Ui, session: &Session, file: &AssetPath) -> (&'static str, eframe::egui::Color32, String) {
    let Some((revision, cases)) = session.scenarios.cases.get(file) else {
        return (icon::FLASK, palette(ui).weak, "Not run".to_owned());
    };
    let (icon, color, words) = match cases.iter().filter(|case| case.failure.is_some()).count() {
        0 => (icon::CHECK_CIRCLE, palette(ui).good, format!("Passed, {}", count(cases.len(), "seed"))),
        failed => (icon::X_CIRCLE, palette(ui).bad, format!("Failed, {failed} of {}", count(cases.len(), "seed"))),
    };
    if *revision == session.docs.revision() {
        (icon, color, words)
    } else {
        (icon, palette(ui).weak, format!("{words}, before an edit"))
    }
}

/// A click on one opens it at its tick.
pub fn failures(ui: &mut Ui, session: &mut Session, file: &AssetPath, indent: f32) {
    let cases = session.scenarios.cases.get(file).into_iter().flat_map(|(_, cases)| cases);
    let failed = cases.filter_map(|case| Some((case.seed, with_quotes(&case.failure.as_ref()?.message))));
    for (seed, message) in Vec::from_iter(failed.take(MOST_FAILURES)) {
        let row = Row {
            indent,
            icon: icon::FILM_STRIP,
            text: &message,
            detail: &format!("Seed {seed}"),
            wraps: true,
            ..Row::default()
        };
        if row.show(ui, ui.id().with((file, seed))).on_hover_text("Open this run at the tick where it fails.").clicked()
        {
            session.scenarios.watch(file, seed);
        }
    }
}
