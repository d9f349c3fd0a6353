//! The details of whatever is selected.

use eframe::egui::Ui;
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::Finding;

use crate::commands::{Command, UiState};
use crate::editors::{asset_icon, display_name, editor_for};
use crate::session::{Selection, Session};
use crate::text::{capitalized, with_quotes};
use crate::theme;
use crate::widgets::{hint, scrolling, title};

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    let selection = session.selection.clone();
    // Each selection gets its own widget ids, so that half-typed text never carries over to the next selection.
    ui.push_id(&selection, |ui| {
        let editor = session.selected_file().and_then(editor_for);
        if editor.is_some_and(|editor| editor.replace_inspector(ui, session, ui_state)) {
            return;
        }
        scrolling(ui, |ui| {
            let (Some(path), Some(editor)) = (session.selected_file().cloned(), editor) else {
                return hint(ui, "Select a node, a state or something in the level to see its details here.");
            };
            if selection.is_part() {
                let has_findings = !findings_at(session, &path, &selection).is_empty();
                editor.inspect_part(ui, session, ui_state, &path, has_findings);
            } else {
                describe_asset(ui, session, ui_state, &path);
                editor.inspect_asset(ui, session, &path);
            }
            for finding in findings_at(session, &path, &selection) {
                let (icon, color) = theme::severity_look(ui, finding.severity);
                ui.colored_label(color, format!("{icon} {}", with_quotes(&finding.message)));
            }
        });
    });
}

fn findings_at<'a>(session: &'a Session, file: &AssetPath, selection: &Selection) -> Vec<&'a Finding> {
    let mut findings = session.problems();
    findings.retain(|finding| finding.file == *file && session.selection_for_finding(finding) == *selection);
    findings
}

fn describe_asset(ui: &mut Ui, session: &Session, ui_state: &mut UiState, path: &AssetPath) {
    title(ui, asset_icon(path.kind()), display_name(path));
    ui.weak(format!("{}, in {path}", path.kind().map(|kind| capitalized(&kind.to_string())).unwrap_or_default()));
    if path.kind() != Some(AssetKind::Settings) {
        ui.horizontal_wrapped(|ui| {
            for command in [Command::Rename, Command::FindUsages] {
                ui_state.tool(ui, session, command, true);
            }
        });
    }
}
