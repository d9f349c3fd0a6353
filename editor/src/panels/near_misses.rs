//! The Navigation panel's list of near misses. A click on one goes to its place.

use eframe::egui::{Id, ScrollArea, Ui};
use prowl_nav::NearMiss;

use crate::commands::{Command, Request, UiState};
use crate::session::{Session, bake_mut};
use crate::text::count;
use crate::theme::{icon, palette};
use crate::widgets::{Row, button, card, heading, hint};

/// Rows that wrap are laid out even when out of view, so their number is limited.
const MAX_ROWS: usize = 200;
/// In points. A longer list scrolls, so that the settings below it stay near.
const MAX_HEIGHT: f32 = 150.0;

pub(super) fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    let auditor = &session.open_level.auditor;
    if auditor.is_busy() {
        ui.weak("Looking for near misses…");
    }
    let Some(misses) = auditor.near_misses.clone() else { return };
    if misses.is_empty() {
        ui.weak("No near misses.").on_hover_text(EXPLANATION);
        return;
    }
    let selected = auditor.selected;
    let title = if misses.len() == 1 { "1 near miss".to_owned() } else { format!("{} near misses", misses.len()) };
    ui.scope(|ui| heading(ui, &title)).response.on_hover_text(EXPLANATION);
    ScrollArea::vertical().id_salt("near misses").max_height(MAX_HEIGHT).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, miss) in misses.iter().enumerate().take(MAX_ROWS) {
            let row = Row {
                icon: icon::MAP_PIN,
                icon_color: Some(palette(ui).caution),
                text: &miss.title(),
                detail: &miss.effect(),
                is_selected: selected == Some(index),
                wraps: true,
                ..Row::default()
            };
            if row.show(ui, Id::new(("near miss", index))).on_hover_text(miss.to_string()).clicked() {
                ui_state.request(Request::ShowNearMiss(index));
            }
        }
        if misses.len() > MAX_ROWS {
            hint(ui, &format!("…and {}.", count(misses.len() - MAX_ROWS, "smaller one")));
        }
    });

    let Some(miss) = selected.and_then(|index| misses.get(index)) else { return };
    card(ui, |ui| remedy(ui, miss, session, ui_state));
}

fn remedy(ui: &mut Ui, miss: &NearMiss, session: &mut Session, ui_state: &mut UiState) {
    ui.label(miss.remedy());
    let tip =
        "Changes this setting for the whole navmesh, and bakes. To keep the agent as it is, edit the level instead.";
    if button(ui, icon::CHECK, "Use this value").on_hover_text(tip).clicked() {
        let profile = session.open_level.profile;
        session.edit_level("Open near miss", |level| {
            let settings = bake_mut(level, profile);
            *settings = miss.opened_in(settings);
        });
        ui_state.request(Request::Run(Command::Bake));
    }
}

const EXPLANATION: &str = "A near miss is a gap, step, ceiling or slope that only just stops agents, or an island that \
                           is near enough for a link.";
