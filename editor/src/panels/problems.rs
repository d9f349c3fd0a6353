//! The project's errors and warnings. A click on one goes to its location.

use eframe::egui::{Id, Ui};

use crate::commands::{Request, UiState};
use crate::session::Session;
use crate::text::count;
use crate::theme;
use crate::widgets::{Row, hint, scrolling};

/// Rows that wrap are laid out even when out of view, so their number is limited.
const MAX_ROWS: usize = 200;

pub fn show(ui: &mut Ui, session: &Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        let problems = session.problems();
        if problems.is_empty() {
            hint(ui, "No problems. Errors and warnings appear here as you edit.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, finding) in problems.iter().enumerate().take(MAX_ROWS) {
            let (icon, color) = theme::severity_look(ui, finding.severity);
            let row = Row {
                icon,
                icon_color: Some(color),
                text: &crate::text::with_quotes(&finding.message),
                detail: &finding.location(),
                wraps: true,
                ..Row::default()
            };
            if row.show(ui, Id::new(("problem", index))).clicked() {
                ui_state.request(Request::Reveal((*finding).clone()));
            }
        }
        if problems.len() > MAX_ROWS {
            hint(ui, &format!("…and {} more.", count(problems.len() - MAX_ROWS, "problem")));
        }
    });
}
