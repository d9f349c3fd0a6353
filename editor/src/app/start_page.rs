//! The start page: a new project, a recent one, or a sample.

use eframe::egui::{Id, RichText, Ui};

use crate::commands::{Command, Request, UiState};
use crate::document::source::Origin;
use crate::session::Session;
use crate::text::{capitalized, shortened};
use crate::theme::{icon, palette};
use crate::widgets::{Row, heading, hint, scrolling};

pub fn show(ui: &mut Ui, session: &Session, ui_state: &mut UiState, recent: &[Origin]) {
    scrolling(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(RichText::new(icon::PAW_PRINT).size(26.0).color(palette(ui).accent));
            ui.label(RichText::new("Prowl").size(22.0));
        });
        let palette_keys =
            Command::Palette.entry(session, ui_state).shortcut.map(|keys| ui.ctx().format_shortcut(&keys));
        ui.weak(format!(
            "Press Play to watch the open level. {} finds any command or asset.",
            palette_keys.unwrap_or_default()
        ));
        ui.horizontal_wrapped(|ui| {
            ui_state.tool(ui, session, Command::NewProject, true);
            ui_state.tool(ui, session, Command::OpenProject, true);
        });

        ui.spacing_mut().item_spacing.y = 1.0;
        heading(ui, "Recent projects");
        let folders: Vec<_> = recent
            .iter()
            .filter_map(|it| if let Origin::Folder(folder) = it { Some((it, folder)) } else { None })
            .collect();
        for &(origin, folder) in folders.iter().take(6) {
            let text = origin.name();
            let detail = shortened(folder.parent().unwrap_or(folder), 36);
            let row = Row {
                icon: icon::FOLDER,
                icon_color: Some(palette(ui).accent),
                text: &text,
                detail: &detail,
                ..Row::default()
            };
            if row.show(ui, Id::new(("recent", folder))).on_hover_text(folder.to_string_lossy()).clicked() {
                ui_state.request(Request::OpenProject(origin.clone()));
            }
        }
        if folders.is_empty() {
            hint(ui, "None yet. Projects that you create or open are listed here.");
        }

        ui.add_space(4.0);
        heading(ui, "Samples");
        for entry in ui_state.commands {
            let Command::OpenSample(name) = entry.command else { continue };
            let row = Row {
                icon: entry.icon,
                icon_color: Some(palette(ui).accent),
                text: &capitalized(name),
                detail: entry.description,
                wraps: true,
                ..Row::default()
            };
            ui_state.run_on_click(row.show(ui, Id::new(("sample", name))), entry.command);
        }
    });
}
