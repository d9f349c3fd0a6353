//! The running world: a plot of each director's tension, the spawners, the doors, and the switch that freezes brains.

use eframe::egui::{
    Align2, Color32, Label, Rect, RichText, Sense, Shape, Sides, Ui, WidgetInfo, WidgetType, lerp, pos2, vec2,
};
use prowl_core::Input;
use prowl_core::logic::words;
use prowl_core::places::DoorOrder;
use prowl_core::spawn::SpawnerOrder;
use prowl_core::tactics::TensionPhase;
use prowl_debug::{SpawnerSummary, TensionPlot};

use crate::session::{Play, Session, ShownDoor};
use crate::text::count;
use crate::theme::{self, icon, palette};
use crate::widgets::{chip, heading, hint, icon_button, scrolling};

/// The time span of a plot, in seconds.
const SPAN: f32 = 60.0;

pub fn show(ui: &mut Ui, session: &Session) {
    scrolling(ui, |ui| {
        let Some(play) = &session.play else {
            return hint(ui, "Press Play to see the level's doors, spawners and tension directors.");
        };
        let plots = |ui: &mut Ui| {
            for (id, plot) in &play.frame.tension {
                tension(ui, session.name_of(*id), plot);
            }
        };
        if ui.available_width() > 410.0 && !play.frame.tension.is_empty() {
            ui.columns(2, |columns| {
                plots(&mut columns[0]);
                controls(&mut columns[1], play, session);
            });
        } else {
            plots(ui);
            controls(ui, play, session);
        }
    });
}

fn controls(ui: &mut Ui, play: &Play, session: &Session) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let agents = play.frame.agents.iter().filter(|agent| agent.part.is_none());
    let mut is_frozen = play.frame.are_brains_frozen;
    let freeze = |ui: &mut Ui| {
        ui.checkbox(&mut is_frozen, "Freeze brains")
            .on_hover_text("Pauses all brains. The rest of the world keeps running.")
    };
    if Sides::new().show(ui, |ui| ui.label(count(agents.count(), "agent")), freeze).1.changed() {
        play.send(Input::FreezeBrains(is_frozen));
    }
    for summary in &play.frame.spawners {
        spawner(ui, summary, session.name_of(summary.id), play);
    }
    let doors = session.navigation().shown_doors();
    if !doors.is_empty() {
        heading(ui, "Doors");
    }
    for shown in &doors {
        door(ui, shown, play);
    }
}

fn door(ui: &mut Ui, shown: &ShownDoor, play: &Play) {
    let name = &shown.door.name;
    let label = |ui: &mut Ui| {
        ui.label(name);
        ui.add(Label::new(RichText::new(shown.state_in_words()).weak()).truncate());
    };
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let lock = if shown.is_locked {
            (icon::LOCK_OPEN, "Unlock", DoorOrder::Unlock)
        } else {
            (icon::LOCK, "Lock", DoorOrder::Lock)
        };
        let swing = if shown.is_open() {
            (icon::DOOR, "Shut", DoorOrder::Shut)
        } else {
            (icon::DOOR_OPEN, "Open", DoorOrder::Open)
        };
        for (icon, verb, order) in [lock, swing] {
            if icon_button(ui, icon, &format!("{verb} {name}")).clicked() {
                play.send(Input::OrderDoor(name.clone(), order));
            }
        }
    };
    Sides::new().shrink_left().truncate().show(ui, label, buttons);
}

fn spawner(ui: &mut Ui, spawner: &SpawnerSummary, name: &str, play: &Play) {
    let label = |ui: &mut Ui| {
        ui.label(name);
        let state = match (spawner.is_finished, spawner.is_running) {
            (true, _) => ", finished",
            (_, false) => ", stopped",
            _ => "",
        };
        ui.add(
            Label::new(RichText::new(format!("{} alive of {}{state}", spawner.living, spawner.total)).weak())
                .truncate(),
        );
    };
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let switch = if spawner.is_running {
            (icon::PAUSE, "Stop", SpawnerOrder::Stop)
        } else {
            (icon::PLAY, "Start", SpawnerOrder::Start)
        };
        let now = (icon::PLUS, "Spawn one at", SpawnerOrder::SpawnNow(1));
        for (icon, verb, order) in [now, (icon::ARROW_COUNTER_CLOCKWISE, "Restart", SpawnerOrder::Restart), switch] {
            if icon_button(ui, icon, &format!("{verb} {name}")).clicked() {
                play.send(Input::OrderSpawner(spawner.id, order));
            }
        }
    };
    Sides::new().shrink_left().truncate().show(ui, label, buttons);
}

fn color_of(phase: TensionPhase, ui: &Ui) -> Color32 {
    match phase {
        TensionPhase::Rest => palette(ui).good,
        TensionPhase::BuildUp => palette(ui).running,
        TensionPhase::Peak => palette(ui).bad,
        TensionPhase::Relax => palette(ui).accent,
    }
}

fn tension(ui: &mut Ui, name: &str, plot: &TensionPlot) {
    let Some(&(now, level, phase)) = plot.samples.back() else { return };
    let state = |ui: &mut Ui| {
        chip(ui, &words(phase.name()), color_of(phase, ui));
        ui.monospace(format!("{level:.2}"));
    };
    Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(format!("Tension: {name}")), state);
    let height = (ui.clip_rect().bottom() - ui.cursor().top() - 14.0).clamp(56.0, 160.0);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Tension plot"));
    response.on_hover_text("The last minute of tension, from 0 at the bottom to 1 at the top.");

    let painter = ui.painter_at(rect);
    let start = (now - SPAN).max(0.0);
    let at = |time: f32, level: f32| {
        pos2(lerp(rect.x_range(), (time - start) / SPAN), lerp(rect.bottom() - 2.0..=rect.top() + 14.0, level))
    };
    painter.rect_filled(rect, theme::RADIUS, palette(ui).frame);
    let samples = Vec::from_iter(plot.samples.iter().copied());
    let mut left = at(samples[0].0, 0.0).x;
    for run in samples.chunk_by(|a, b| a.2 == b.2) {
        let (end, _, phase) = run[run.len() - 1];
        let right = at(end, 0.0).x;
        let band = Rect::from_x_y_ranges(left..=right, rect.y_range());
        left = right;
        painter.rect_filled(band, 0, color_of(phase, ui).gamma_multiply(0.16));
        let label = painter.layout_no_wrap(words(phase.name()), theme::SMALL, color_of(phase, ui));
        if label.size().x + 4.0 < band.width() {
            painter.galley(
                Align2::CENTER_TOP.anchor_size(band.center_top(), label.size()).min,
                label,
                palette(ui).text,
            );
        }
    }
    painter
        .add(Shape::line(samples.iter().map(|&(time, level, _)| at(time, level)).collect(), (1.6, palette(ui).text)));
}
