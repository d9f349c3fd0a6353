//! The menus, and the buttons for baking and playing.

use eframe::egui::{self, Align, Button, Layout, ProgressBar, RichText, Ui};
use prowl_core::logic::Severity;

use crate::commands::{self, Command, UiState};
use crate::panels::Panel;
use crate::session::Session;
use crate::text::count;
use crate::theme::{self, icon, palette};
use crate::widgets::{Item, button, chip, named, picker};
use crate::workers::bake::BakeGoal;

pub const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0];

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(icon::PAW_PRINT).heading().color(palette(ui).accent));
        ui.scope(|ui| {
            egui::containers::menu::menu_style(ui.style_mut());
            ui.spacing_mut().button_padding.x = 6.0;
            for menu in commands::MENUS {
                ui.menu_button(menu, |ui| menu_rows(ui, menu, session, ui_state));
            }
        });
        ui.separator();
        for command in [Command::Save, Command::Undo, Command::Redo] {
            ui_state.tool(ui, session, command, false);
        }
        ui.separator();
        ui_state.tool(ui, session, Command::Bake, true);
        ui.separator();
        for command in [Command::PlayOrPause, Command::Step, Command::Stop] {
            ui_state.tool(ui, session, command, true);
        }

        ui.allocate_ui(egui::vec2(68.0, 22.0), |ui| {
            if session.play.as_ref().is_some_and(|play| play.is_live()) {
                ui.disable();
            }
            let speeds = || SPEEDS.map(|speed| Item::new(speed, format!("{speed}×"))).into();
            let (response, speed) = picker(ui, &format!("{}×", session.playback.speed), speeds, None);
            named(response, "Playback speed").on_hover_text("How fast the level plays.");
            session.playback.speed = speed.unwrap_or(session.playback.speed);
        });
        if let Some(play) = &session.play {
            let (word, color) = match &play.game {
                _ if play.is_paused => ("Paused", palette(ui).weak),
                Some(game) if play.is_live() && game.is_silent => ("Waiting", palette(ui).caution),
                Some(_) if play.is_live() => ("Live", palette(ui).good),
                _ => ("Playing", palette(ui).good),
            };
            chip(ui, word, color);
            ui.monospace(format!("{:.2} s", play.frame.clock.seconds()))
                .on_hover_text(format!("Tick {}", play.frame.clock.tick));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui_state.tool(ui, session, Command::Palette, false);
            ui_state.tool(ui, session, Command::Maximize, false);
            status(ui, session, ui_state);
        });
    });
}

fn menu_rows(ui: &mut Ui, menu: &str, session: &Session, ui_state: &mut UiState) {
    let mut last_submenu = None;
    for entry in ui_state.commands.iter().filter(|entry| entry.menu == menu) {
        if entry.starts_group {
            ui.separator();
        }
        match entry.submenu {
            None => ui_state.menu_item(ui, session, entry.command),
            Some(name) if last_submenu != Some(name) => {
                last_submenu = Some(name);
                let face = format!("{}  {name}", icon::DOTS_THREE);
                named(ui.menu_button(face, |ui| ui_state.submenu(ui, session, name)).response, &format!("{name} menu"));
            }
            Some(_) => {}
        }
    }
}

/// From right to left: problems, unsaved files, and the running bake.
fn status(ui: &mut Ui, session: &Session, ui_state: &mut UiState) {
    let problems = session.problems();
    for (severity, noun) in [(Severity::Warning, "warning"), (Severity::Error, "error")] {
        let number = problems.iter().filter(|finding| finding.severity == severity).count();
        let (icon, color) = theme::severity_look(ui, severity);
        if number > 0 {
            let face = Button::new(RichText::new(format!("{icon} {}", count(number, noun))).color(color));
            ui_state.run_on_click(ui.add(face.frame_when_inactive(false)), Panel::Problems.command());
        }
    }
    let edited = session.docs.edited();
    if !edited.is_empty() {
        let files: Vec<_> = edited.iter().map(|path| path.as_str()).collect();
        ui.weak(count(edited.len(), "unsaved file")).on_hover_text(files.join("\n"));
    }
    if let Some((goal, fraction)) = session.open_level.baker.progress() {
        if goal > BakeGoal::LoadOnly || fraction > 0.0 {
            if button(ui, icon::X, "Cancel bake").clicked() {
                session.open_level.baker.cancel();
            }
            ui.add(ProgressBar::new(fraction).desired_width(110.0).text("Baking"));
        } else if session.open_level.baker.staged.stage.is_none() {
            ui.weak("Loading the level…");
        }
        ui.ctx().request_repaint_after_secs(0.1);
    }
}
