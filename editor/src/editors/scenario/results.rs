//! The results of a scenario's runs, for its own tab and for the Scenarios panel.

use eframe::egui::{ProgressBar, Ui};
use prowl_core::logic::AssetPath;

use crate::session::Session;
use crate::text::{count, with_quotes};
use crate::theme::{icon, palette};
use crate::widgets::{Row, button};

/// The maximum number of failures that are listed for one scenario.
const MAX_FAILURES: usize = 3;

/// A progress bar for the current runs, and a button to cancel them.
pub fn progress(ui: &mut Ui, session: &Session) {
    ui.add(ProgressBar::new(session.scenarios.progress()).desired_width(70.0).animate(true));
    if button(ui, icon::X, "Cancel").clicked() {
        session.scenarios.cancel();
    }
}

/// A scenario's latest result, as it is shown.
pub struct Verdict {
    pub icon: &'static str,
    pub color: eframe::egui::Color32,
    pub words: String,
}

pub fn verdict(ui: &Ui, session: &Session, file: &AssetPath) -> Verdict {
    let Some((revision, cases)) = session.scenarios.cases.get(file) else {
        return Verdict { icon: icon::FLASK, color: palette(ui).weak, words: "Not run".to_owned() };
    };
    let (icon, color, words) = match cases.iter().filter(|case| case.failure.is_some()).count() {
        0 => (icon::CHECK_CIRCLE, palette(ui).good, format!("Passed, {}", count(cases.len(), "seed"))),
        failed => (icon::X_CIRCLE, palette(ui).bad, format!("Failed, {failed} of {}", count(cases.len(), "seed"))),
    };
    if *revision == session.docs.revision() {
        Verdict { icon, color, words }
    } else {
        Verdict { icon, color: palette(ui).weak, words: format!("{words}, before an edit") }
    }
}

/// Lists the failed runs. A click on one opens it at the tick where it failed.
pub fn failures(ui: &mut Ui, session: &mut Session, file: &AssetPath, indent: f32) {
    let cases = session.scenarios.cases.get(file).into_iter().flat_map(|(_, cases)| cases);
    let failed = cases.filter_map(|case| Some((case.seed, with_quotes(&case.failure.as_ref()?.message))));
    for (seed, message) in Vec::from_iter(failed.take(MAX_FAILURES)) {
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
