//! The project's files, by folder.

use eframe::egui::{Id, Ui};
use prowl_core::logic::AssetPath;

use crate::commands::{Command, Request, UiState};
use crate::editors::{asset_icon, display_name, editor_for};
use crate::session::{Selection, Session};
use crate::theme::{INDENT, icon, palette};
use crate::widgets::{Row, button, drag_label, named, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            let menu = ui.menu_button(format!("{}  New", icon::PLUS), |ui| ui_state.submenu(ui, session, "New asset"));
            named(menu.response, "New asset");
            let import = button(ui, icon::DOWNLOAD_SIMPLE, "Import")
                .on_hover_text(Command::Import.entry(session, ui_state).description);
            ui_state.run_on_click(import, Command::Import);
        });

        ui.spacing_mut().item_spacing.y = 0.0;
        let project = session.project.clone();
        let mut paths: Vec<&AssetPath> = project.assets().paths().collect();
        paths.sort_by_cached_key(|path| (folder_of(path), path.kind(), path.name()));
        for in_folder in paths.chunk_by(|a, b| folder_of(a) == folder_of(b)) {
            let folder = folder_of(in_folder[0]);
            if folder.is_empty() || folder_row(ui, folder) {
                for path in in_folder {
                    asset_row(ui, session, ui_state, path);
                }
            }
        }
    });
}

fn folder_of(path: &AssetPath) -> &str {
    path.as_str().rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Returns whether the folder is open.
fn folder_row(ui: &mut Ui, folder: &str) -> bool {
    let id = Id::new(("folder", folder));
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(true);
    let icon = if is_open { icon::FOLDER_OPEN } else { icon::FOLDER };
    if (Row { icon, text: folder, ..Row::default() }).show(ui, id).clicked() {
        ui.data_mut(|data| data.insert_temp(id, !is_open));
    }
    is_open
}

fn asset_row(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath) {
    let detail = editor_for(path).map_or("", |editor| editor.info().label);
    let row = Row {
        indent: if folder_of(path).is_empty() { 0.0 } else { INDENT },
        icon: asset_icon(path.kind()),
        icon_color: Some(palette(ui).accent),
        text: display_name(path),
        detail,
        is_selected: ui_state.front.as_ref() == Some(path),
        status: session.docs.is_edited(path).then(|| (icon::PENCIL_SIMPLE.to_owned(), palette(ui).weak)),
        problem: if Row::is_next_in_view(ui) { session.worst_in(path) } else { None },
        ..Row::default()
    };
    let response = row.show(ui, Id::new(("asset", path)));
    if response.clicked() {
        ui_state.request(Request::Open(path.clone()));
    }
    if response.secondary_clicked() {
        session.select(Selection::Asset(path.clone()));
    }
    response.dnd_set_drag_payload(path.clone());
    if response.dragged() {
        drag_label(ui, &format!("{} {}", asset_icon(path.kind()), display_name(path)));
    }
    response.context_menu(|ui| {
        ui_state.menu(ui, session, &[&[Command::Rename, Command::FindUsages, Command::DeleteAsset]])
    });
}
