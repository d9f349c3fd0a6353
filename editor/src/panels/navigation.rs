//! The level's bake settings, and how its last bake went.

use eframe::egui::Ui;
use prowl_runtime::nav::Bounds;

use super::Desk;
use crate::baker::Goal;
use crate::commands::Command;
use crate::session::Session;
use crate::text::count;
use crate::theme::{self, icon, palette};
use crate::widgets::{Form, button, card, hint, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk) {
    scrolling(ui, |ui| {
        let Some(mut level) = session.level().map(|(_, level)| level.clone()) else {
            return hint(ui, "Import a level, or start an empty one, to bake a navmesh for it.");
        };
        card(ui, |ui| summary(ui, session));
        ui.horizontal_wrapped(|ui| {
            desk.run_on_click(button(ui, icon::POLYGON, "Bake now"), Command::Bake);
            if ui
                .checkbox(&mut session.rebake_on_edit, "After every edit")
                .on_hover_text("Bakes again whenever geometry or a setting changes.")
                .changed()
            {
                session.stage(if session.rebake_on_edit { Goal::Ready } else { Goal::Look });
            }
        });

        let whole = session
            .baker
            .staged
            .bounds()
            .unwrap_or(Bounds { min: glam::Vec3::splat(-10.0), max: glam::Vec3::splat(10.0) });
        let edit = Form::show(ui, |form| {
            let bake = &mut level.bake;
            form.heading("Agent");
            form.number(
                "Agent radius",
                "The floor is shrunk by this, so that an agent's centre may stand anywhere on the mesh.",
                &mut bake.agent_radius,
                "m",
                0.0..=1000.0,
            );
            form.number("Agent height", "The headroom that a floor needs.", &mut bake.agent_height, "m", 0.01..=1000.0);
            form.number(
                "Max step",
                "The highest ledge that can be stepped onto.",
                &mut bake.max_step,
                "m",
                0.0..=1000.0,
            );
            form.number("Max slope", "The steepest floor that can be walked.", &mut bake.max_slope, "°", 0.0..=89.0);
            form.heading("Voxels");
            let usual = bake.effective_cell_size();
            form.number_or(
                "Cell size",
                "The width of a voxel, if not half the radius. Smaller is more exact, and slower.",
                &mut bake.cell_size,
                usual,
                "m",
                0.01..=10.0,
            );
            form.number("Cell height", "The height of a voxel.", &mut bake.cell_height, "m", 0.01..=10.0);
            form.whole(
                "Tile size",
                "The side of the squares that are baked in parallel.",
                &mut bake.tile_size,
                "cells",
                8..=1024,
            );
            form.heading("Result");
            form.number(
                "Min island",
                "Smaller patches that are cut off from the rest are dropped.",
                &mut bake.min_island_area,
                "m²",
                0.0..=1e9,
            );
            form.flag(
                "Bake on load",
                "With no fresh navmesh saved, one is baked when the level loads. Otherwise that is an error.",
                &mut level.bake_on_load,
            );
            form.part(
                "Bake only inside a box",
                "Leaves out everything beyond these bounds.",
                &mut bake.bounds,
                || Bounds { min: whole.min.floor(), max: whole.max.ceil() },
                |form, bounds| {
                    form.vec3("From", "The lowest corner.", &mut bounds.min, "m");
                    form.vec3("To", "The highest corner.", &mut bounds.max, "m");
                },
            );
        });
        if let Some(name) = edit {
            session.edit_level(&name, |edited| *edited = level);
        }
    });
}

fn summary(ui: &mut Ui, session: &Session) {
    let (staged, palette) = (&session.baker.staged, palette(ui));
    match &staged.baked {
        None => drop(ui.label("Not baked yet. Set the agent's size below, and bake.")),
        Some(baked) => {
            let (icon, color, words) = if staged.is_fresh {
                (icon::CHECK_CIRCLE, palette.good, "The navmesh is up to date")
            } else {
                (icon::WARNING, palette.caution, "The level has changed: bake again")
            };
            ui.colored_label(color, format!("{icon} {words}"));
            let (polygons, islands) =
                (count(baked.mesh.polygon_count(), "polygon"), count(baked.mesh.island_count(), "island"));
            let origin = baked
                .took
                .map_or("read from its file".to_owned(), |took| format!("baked in {:.0} ms", took.as_secs_f64() * 1e3));
            ui.weak(format!(
                "{polygons}, {islands}, {} m², {origin}",
                indicatif::HumanCount(baked.mesh.area().round() as u64)
            ));
        }
    }
    for finding in &staged.findings {
        let (icon, color) = theme::severity_look(ui, finding.severity);
        ui.colored_label(color, format!("{icon} {}", finding.message));
    }
}
