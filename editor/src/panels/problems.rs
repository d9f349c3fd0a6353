//! Everything that is wrong in the project. A click goes to the place.

use eframe::egui::{Id, Ui};

use crate::commands::{Request, UiState};
use crate::session::Session;
use crate::text::count;
use crate::theme;
use crate::widgets::{Row, hint, scrolling};

/// Nobody reads further, and rows that wrap are all laid out.
const MAX_ROWS: usize = 200;

pub fn show(ui: &mut Ui, session: &Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        let problems = session.problems();
        if problems.is_empty() {
            hint(ui, "No problems. Whatever is wrong in the project shows here as you edit.");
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
