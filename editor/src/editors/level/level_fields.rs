//! The inspector's fields for a level, its entities and their waypoints.

use prowl_core::logic::AssetKind;
use prowl_core::places::CoverSettings;
use prowl_core::project::{Entity, Level};
use prowl_core::sim::Waypoint;
use prowl_debug::Part;

use crate::commands::{Placeable, Request, UiState};
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::entity_fields;
use crate::session::Session;
use crate::text::count;
use crate::theme::{entity_icon, icon};
use crate::widgets::{Form, Keys, button, hint, title};

pub fn waypoint(form: &mut Form, waypoint: &mut Waypoint, number: usize, owner: &str) {
    title(form.ui, icon::MAP_PIN, &format!("Waypoint {number} of {owner}"));
    form.vec3("Position", "Where it is.", &mut waypoint.position, "m");
    form.number("Wait", "How long a patrol stands here.", &mut waypoint.wait, "s", 0.0..=1e6);
}

pub fn entity(
    form: &mut Form,
    level: &mut Level,
    index: usize,
    session: &Session,
    ui_state: &mut UiState,
    keys: &Keys,
) {
    let name = level.entities[index].name.clone();
    let whole = session.docs.assets().resolve_with_archetype(&level.entities[index]).into_owned();
    title(form.ui, entity_icon(Part::of(&whole), whole.player), &name);
    let is_taken = |typed: &str| level.entities.iter().any(|other| other.name == typed);
    if let Some(new) = form.name("What labels and the log call it. No two can be the same.", &name, is_taken) {
        let directors = level.entities.iter_mut().filter_map(|other| other.spawner.as_mut()?.director.as_mut());
        directors.filter(|director| **director == name).for_each(|director| director.clone_from(&new));
        level.entities[index].name = new;
        form.did("Change name");
    }

    let entity = &mut level.entities[index];
    let mut prefab = entity.prefab.clone();
    let tip = "What it takes its parts from. Any value that you change here overrides the prefab's.";
    asset_field(form, "Prefab", tip, &mut prefab, session.assets_of(&[AssetKind::Prefab]), "None");
    if prefab != entity.prefab {
        // Without its prefab, it keeps what that gave it.
        let kept =
            if prefab.is_none() { session.docs.assets().resolve_entity(entity).into_owned() } else { entity.clone() };
        *entity = Entity { prefab, resets: Default::default(), ..kept };
    }
    let base = entity.prefab.clone();
    entity_fields::over_prefab(form, entity, base.as_ref(), session, ui_state, |form, entity, ui_state| {
        entity_fields::show(form, entity, session, keys, |form, entity| {
            form.vec3("Position", "Where its feet start.", &mut entity.position, "m");
            form.number(
                "Facing",
                "Which way it starts out looking. 0° is along -Z.",
                &mut entity.yaw,
                "°",
                -360.0..=360.0,
            );
            if entity.is_agent() || entity.spawner.is_some() || !entity.route.is_empty() {
                route(form, entity, session, ui_state);
            }
        });
    });
    form.ui.separator();
    let tip = "Moves its parts to a new prefab, so that more like it can be placed and spawned.";
    if button(form.ui, icon::PACKAGE, "Save as prefab").on_hover_text(tip).clicked() {
        ui_state.request(Request::MakePrefab(index));
    }
    if session.play.is_some() {
        hint(
            form.ui,
            "Its parts change at once. Its place, and what its blackboard starts with, apply from the next Play.",
        );
    }
}

fn route(form: &mut Form, entity: &mut Entity, session: &Session, ui_state: &mut UiState) {
    let whose = if entity.is_agent() { "Route" } else { "Its spawns' route" };
    form.heading(&format!("{whose}: {}", count(entity.route.len(), "waypoint")));
    let mut clear = false;
    form.ui.add_enabled_ui(session.play.is_none(), |ui| {
        ui.horizontal_wrapped(|ui| {
            let tip = "Click in the viewport to add the points that Patrol walks.";
            if button(ui, icon::MAP_PIN, "Add waypoints").on_hover_text(tip).clicked() {
                ui_state.request(Request::Place(Placeable::Waypoint));
            }
            clear = !entity.route.is_empty() && button(ui, icon::TRASH, "Clear route").clicked();
        });
    });
    if clear {
        entity.route.clear();
        form.did("Clear route");
    }
}

/// What holds for a whole level, apart from its bake.
pub fn settings(form: &mut Form, level: &mut Level, session: &Session) {
    let tip = "Puts cover points along the walls of the navmesh.";
    form.part("Generate cover", tip, &mut level.cover, CoverSettings::default, |form, cover| {
        let tip = "The most that lies between neighbours on one wall.";
        form.number("Spacing", tip, &mut cover.spacing, "m", CoverSettings::CLOSEST..=1000.0);
        form.number(
            "Low from",
            "How tall a wall must be to hide someone who crouches.",
            &mut cover.low,
            "m",
            0.1..=100.0,
        );
        form.number("High from", "How tall it must be to hide someone who stands.", &mut cover.high, "m", 0.1..=100.0);
        let made = session
            .open_level
            .baker
            .staged
            .ready
            .as_ref()
            .map(|_| count(session.open_level.preview.result.cover.len(), "cover point"));
        hint(form.ui, &made.unwrap_or_else(|| "Bake the level to see the points.".to_owned()));
    });
    form.ui.separator();
    form.heading("Level of detail");
    let detail = &mut level.detail;
    let tip = "Beyond this distance from the player, a brain thinks less often. 0 is off.";
    form.number("Far from", tip, &mut detail.far_distance, "m", 0.0..=1e6);
    form.number("Far thinks every", "The time between its thinks then.", &mut detail.far_interval, "s", 0.0..=1e6);
    let tip = "Beyond this distance from the player, a brain does not think at all. 0 is off.";
    form.number("Asleep from", tip, &mut detail.sleep_distance, "m", 0.0..=1e6);
}
