//! The level's navmeshes: their profiles and settings, and the result of the last bake.

use eframe::egui::Ui;
use prowl_core::project::{Level, Profile};
use prowl_nav::{BakeSettings, Bounds};

use crate::commands::{Command, UiState};
use crate::editors::level::bake_fields;
use crate::editors::shared::filter_fields;
use crate::session::{Session, bake_mut};
use crate::text::{count, unused_name};
use crate::theme::{self, icon, palette};
use crate::widgets::{Form, Item, button, card, hint, scrolling};
use crate::workers::bake::BakeGoal;

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        if session.level().is_none() {
            return hint(ui, "Import a level, or create an empty one, to bake a navmesh for it.");
        }
        card(ui, |ui| summary(ui, session));
        if session.navigation().is_from_older_bake() {
            card(ui, |ui| {
                ui.label(
                    "An older version of Prowl baked this navmesh. It still works, but a \
                     new bake is more exact, and may open doors and stairs.",
                );
                ui_state.run_on_click(button(ui, icon::ARROWS_CLOCKWISE, "Bake again"), Command::Bake);
            });
        }
        ui.horizontal_wrapped(|ui| {
            ui_state.run_on_click(button(ui, icon::POLYGON, "Bake now"), Command::Bake);
            if ui
                .checkbox(&mut session.open_level.rebake_on_edit, "After every edit")
                .on_hover_text("Bakes again whenever geometry or a setting changes.")
                .changed()
            {
                session.request_bake(if session.open_level.rebake_on_edit {
                    BakeGoal::Ready
                } else {
                    BakeGoal::LoadOnly
                });
            }
        });

        if session.level().is_some_and(|(_, level)| level.streaming.is_none()) {
            super::near_misses::show(ui, session, ui_state);
        }

        let Some(mut level) = session.level().map(|(_, level)| level.clone()) else { return };
        let whole = session
            .open_level
            .baker
            .staged
            .bounds()
            .unwrap_or(Bounds { min: glam::Vec3::splat(-10.0), max: glam::Vec3::splat(10.0) });
        let edit = Form::show(ui, |form| {
            profiles(form, &mut level, &mut session.open_level.profile);
            bake_fields::show(form, bake_mut(&mut level, session.open_level.profile), whole);
            form.ui.separator();
            form.heading("For the whole level");
            form.flag(
                "Bake on load",
                "If no up-to-date navmesh is saved, bake one when the level loads instead of failing.",
                &mut level.bake_on_load,
            );
            form.words(
                "Added area types",
                "Area types that only a script or the game adds while the world runs. Filters can then have rules for them.",
                &mut level.added_area_types,
            );
            filter_fields::show(form, &mut level.filter, &session.navigation().area_names(), filter_fields::PLAIN);
        });
        if let Some(name) = edit {
            session.edit_level(&name, |edited| *edited = level);
        }
    });
}

fn summary(ui: &mut Ui, session: &Session) {
    let staged = &session.open_level.baker.staged;
    let palette = palette(ui);
    match session.navigation().shown_bake().and_then(|(profile, _)| staged.bake_of(profile)) {
        None => {
            ui.label("Not baked yet. Set the agent's size below, and bake.");
        }
        Some(_) if staged.ready.as_ref().is_some_and(|stage| stage.is_streamed()) => streamed_summary(ui, session),
        Some(baked) => {
            let (icon, color, words) = if session.open_level.baker.is_showing_game() {
                (icon::PLUGS_CONNECTED, palette.accent, "This is the game's navmesh")
            } else if staged.ready.is_some() {
                (icon::CHECK_CIRCLE, palette.good, "The navmesh is up to date")
            } else {
                (icon::WARNING, palette.caution, "The level has changed: bake again")
            };
            ui.colored_label(color, format!("{icon} {words}"));
            let polygons = count(baked.mesh.polygon_count(), "polygon");
            let islands = count(baked.mesh.island_count(), "island");
            let source =
                if session.open_level.baker.is_showing_game() { "sent by the game" } else { "read from its file" };
            let origin =
                baked.took.map_or(source.to_owned(), |took| format!("baked in {:.0} ms", took.as_secs_f64() * 1e3));
            let links = Some(baked.mesh.links().len())
                .filter(|&links| links > 0)
                .map(|links| count(links, "link") + ", ")
                .unwrap_or_default();
            ui.weak(format!(
                "{polygons}, {islands}, {links}{} m², {origin}",
                indicatif::HumanCount(baked.mesh.area().round() as u64)
            ));
        }
    }
    for finding in &staged.findings {
        let (icon, color) = theme::severity_look(ui, finding.severity);
        ui.colored_label(color, format!("{icon} {}", crate::text::with_quotes(&finding.message)));
    }
}

fn streamed_summary(ui: &mut Ui, session: &Session) {
    let palette = palette(ui);
    let (icon, color, words) = match session.open_level.baker.staged.staleness {
        None => (icon::CHECK_CIRCLE, palette.good, "The navmesh is streamed"),
        Some(_) => (icon::WARNING, palette.caution, "Streamed. Bake, to update the paths beyond the loaded tiles"),
    };
    ui.colored_label(color, format!("{icon} {words}"));
    let overlay = session.open_level.overlay_builder.overlay.as_ref();
    let tiles = count(overlay.map_or(0, |overlay| overlay.mesh.tiles().count()), "tile");
    ui.weak(match session.play {
        Some(_) => format!("{tiles} loaded, {} on the way", session.navigation().pending_tiles().len()),
        None => format!("Showing {tiles} around the camera"),
    });
}

/// Chooses the navmesh that is shown and edited, and adds, renames and removes profiles.
fn profiles(form: &mut Form, level: &mut Level, shown: &mut Option<usize>) {
    let named = level.profiles.iter().enumerate().map(|(index, profile)| Item::new(Some(index), &profile.name));
    let items = std::iter::once(Item::new(None, "Main")).chain(named).collect();
    form.pick("Profile", "Each agent size has its own navmesh. Choose the one to show and edit.", shown, items, "");
    if let Some(index) = *shown {
        let name = level.profiles[index].name.clone();
        form.text_with("Profile name", "The name that selects this navmesh in an agent's Movement.", &name, |typed| {
            let is_free = !typed.is_empty() && level.profiles.iter().all(|other| other.name != typed);
            if is_free {
                typed.clone_into(&mut level.profiles[index].name);
                let movements = level.entities.iter_mut().filter_map(|entity| entity.movement.as_mut());
                for movement in movements {
                    if movement.profile.as_ref() == Some(&name) {
                        movement.profile = Some(typed.to_owned());
                    }
                }
            }
            is_free
        });
    }
    let (add, remove) = form
        .ui
        .horizontal_wrapped(|ui| {
            let add = button(ui, icon::PLUS, "Add profile").on_hover_text("Adds a navmesh for agents of another size.");
            (add.clicked(), shown.is_some() && button(ui, icon::TRASH, "Remove profile").clicked())
        })
        .inner;
    if add {
        let name = unused_name("large", |name| level.profiles.iter().any(|other| other.name == name));
        let bake = BakeSettings { agent_radius: level.bake.agent_radius * 2.0, ..level.bake.clone() };
        *shown = Some(level.profiles.len());
        level.profiles.push(Profile { name, bake, ..Default::default() });
        form.record_edit("Add profile");
    } else if remove && let Some(index) = *shown {
        level.profiles.remove(index);
        *shown = None;
        form.record_edit("Remove profile");
    }
}
