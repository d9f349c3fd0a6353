//! The marks for breakpoints, coverage and problems on the rows and cards of every editor.

use eframe::egui::{Color32, Response, Ui};
use prowl_core::logic::{AssetPath, Severity, Step};
use prowl_core::project::Finding;

use crate::commands::{Request, UiState};
use crate::session::{Selection, Session};
use crate::theme::{icon, palette};
use crate::widgets::Row;

/// Any press that should select a row: a click with either button, or the start of a drag.
pub fn is_picked(response: &Response) -> bool {
    response.clicked() || response.secondary_clicked() || response.drag_started()
}

/// The icon and color that replace a row's own if it has a breakpoint.
pub fn breakpoint_look(ui: &Ui, session: &Session, part: &Selection) -> Option<(&'static str, Color32)> {
    if session.breakpoints.list.is_empty() || !session.breakpoints.stops_at(&session.subject_at(part)?) {
        return None;
    }
    Some((icon::HAND_PALM, palette(ui).bad))
}

/// The glow and status that show whether scenarios have run a node or a transition.
pub fn coverage_look(ui: &Ui, session: &Session, part: &Selection) -> Option<(Color32, Option<(String, Color32)>)> {
    // While playing, the colors show what is running instead.
    if session.play.is_some() || !session.scenarios.shows_coverage {
        return None;
    }
    let has_run = session.scenarios.coverage.as_ref()?.covers(&session.subject_at(part)?);
    let palette = palette(ui);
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

/// A row of the Agent panel that opens an asset when it is clicked.
pub fn link_row(ui: &mut Ui, ui_state: &mut UiState, row: Row, asset: &AssetPath) {
    if row.show(ui, ui.next_auto_id().with("live")).on_hover_text(format!("Open {asset}")).clicked() {
        ui_state.request(Request::Open(asset.clone()));
    }
}
