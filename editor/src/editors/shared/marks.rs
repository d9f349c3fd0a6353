//! What the rows and cards of every editor show of breakpoints, coverage and problems.

use eframe::egui::{Color32, Response, Ui};
use prowl_core::logic::{AssetPath, Severity, Step};
use prowl_core::project::Finding;

use crate::session::{Selection, Session};
use crate::theme::{icon, palette};

/// Any press that should select a row: a click with either button, or the start of a drag.
pub fn is_picked(response: &Response) -> bool {
    response.clicked() || response.secondary_clicked() || response.drag_started()
}

/// A row's icon gives way to this where a breakpoint is.
pub fn breakpoint_look(ui: &Ui, session: &Session, part: &Selection) -> Option<(&'static str, Color32)> {
    session.stops_at(part).then(|| (icon::HAND_PALM, palette(ui).bad))
}

/// How scenarios have covered a node or a transition: its glow, and its status.
pub fn coverage_look(ui: &Ui, session: &Session, part: &Selection) -> Option<(Color32, Option<(String, Color32)>)> {
    let (palette, has_run) = (palette(ui), session.shown_coverage()?.covers(&session.subject_at(part)?));
    Some(if has_run {
        (palette.good.gamma_multiply(0.6), None)
    } else {
        (palette.bad, Some((format!("{} Never ran", icon::FLASK), palette.bad)))
    })
}

/// The worst problem in one item of a list in a file.
pub fn worst_at(session: &Session, file: &AssetPath, list: &'static str, index: usize) -> Option<Severity> {
    let here = |finding: &&Finding| {
        finding.file == *file && finding.place.starts_with(&[Step::Field(list), Step::Item(index)])
    };
    session.problems().into_iter().filter(here).map(|finding| finding.severity).min()
}
