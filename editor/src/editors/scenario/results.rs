//! How a scenario's runs went, for its own tab and for the Scenarios panel.

use eframe::egui::{ProgressBar, Ui};
use prowl_core::logic::AssetPath;

use crate::session::Session;
use crate::text::{count, with_quotes};
use crate::theme::{icon, palette};
use crate::widgets::{Row, button};

/// Of one scenario.
const MOST_FAILURES: usize = 3;

/// How far the runs in hand have got, and the way to stop them.
pub fn progress(ui: &mut Ui, session: &Session) {
    ui.add(ProgressBar::new(session.scenarios.progress()).desired_width(70.0).animate(true));
    if button(ui, icon::X, "Cancel").clicked() {
        session.scenarios.cancel();
    }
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
