//! The inspector's fields for a level and its entities.

use prowl_core::logic::AssetKind;
use prowl_core::places::CoverSettings;
use prowl_core::project::{Entity, Level};
use prowl_debug::Part;

use crate::commands::{Request, UiState};
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::entity_fields;
use crate::session::Session;
use crate::text::count;
use crate::theme::{entity_icon, icon};
use crate::widgets::{Form, Keys, button, hint, title};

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
    if let Some(new) = form.name("The entity's name in labels and in the log. It must be unique.", &name, is_taken) {
        let directors = level.entities.iter_mut().filter_map(|other| other.spawner.as_mut()?.director.as_mut());
        for director in directors {
            if *director == name {
                director.clone_from(&new);
            }
        }
        level.entities[index].name = new;
        form.record_edit("Change name");
    }

    let entity = &mut level.entities[index];
    let mut prefab = entity.prefab.clone();
    let tip = "The prefab that this entity is an instance of. Values that you change here override it.";
    asset_field(form, "Prefab", tip, &mut prefab, session.assets_of(&[AssetKind::Prefab]), "None");
    if prefab != entity.prefab {
        // When its prefab is removed, the entity keeps the values that it inherited.
        let kept =
            if prefab.is_none() { session.docs.assets().resolve_entity(entity).into_owned() } else { entity.clone() };
        *entity = Entity { prefab, resets: Default::default(), ..kept };
    }
    let base = entity.prefab.clone();
    entity_fields::over_prefab(form, entity, base.as_ref(), session, ui_state, |form, entity, ui_state| {
        entity_fields::show(form, entity, session, keys, |form, entity| {
            form.vec3("Position", "The start position, at the entity's feet.", &mut entity.position, "m");
            form.number(
                "Facing",
                "The start rotation around the Y axis. 0° faces -Z.",
                &mut entity.yaw,
                "°",
                -360.0..=360.0,
            );
            if entity.is_agent()
                || entity.spawner.is_some()
                || !entity.route.is_empty()
                || entity.shared_route.is_some()
            {
                super::routes::entity_route(form, entity, &mut level.routes, session, ui_state);
            }
        });
    });
    form.ui.separator();
    let tip = "Creates a prefab from this entity, so that you can place and spawn copies of it.";
    if button(form.ui, icon::PACKAGE, "Save as prefab").on_hover_text(tip).clicked() {
        ui_state.request(Request::MakePrefab(index));
    }
    if session.play.is_some() {
        hint(form.ui, "Changes apply immediately. The start position and initial blackboard apply on the next Play.");
    }
}

/// The settings of a whole level, other than its bake settings.
pub fn settings(form: &mut Form, level: &mut Level, session: &Session) {
    let is_streamed = level.streaming.is_some();
    let tip = "Generates cover points along the walls of the navmesh.";
    form.part("Generate cover", tip, &mut level.cover, CoverSettings::default, |form, cover| {
        let tip = "The maximum distance between cover points on the same wall.";
        form.number("Spacing", tip, &mut cover.spacing, "m", CoverSettings::CLOSEST..=1000.0);
        form.number(
            "Low from",
            "The minimum wall height for low cover, which hides a crouching agent.",
            &mut cover.low,
            "m",
            0.1..=100.0,
        );
        form.number(
            "High from",
            "The minimum wall height for high cover, which hides a standing agent.",
            &mut cover.high,
            "m",
            0.1..=100.0,
        );
        let made = session
            .open_level
            .baker
            .staged
            .ready
            .as_ref()
            .map(|_| count(session.open_level.preview.result.cover.len(), "cover point"));
        let made = if is_streamed { Some("Each tile gets its points when it loads.".to_owned()) } else { made };
        hint(form.ui, &made.unwrap_or_else(|| "Bake the level to see the points.".to_owned()));
    });
    super::streaming_fields::show(form, level);
    form.ui.separator();
    form.heading("Level of detail");
    let detail = &mut level.detail;
    let tip = "Beyond this distance from the player, a brain thinks less often. 0 turns this off.";
    form.number("Far from", tip, &mut detail.far_distance, "m", 0.0..=1e6);
    form.number(
        "Far thinks every",
        "The think interval beyond that distance.",
        &mut detail.far_interval,
        "s",
        0.0..=1e6,
    );
    let tip = "Beyond this distance from the player, a brain stops thinking. 0 turns this off.";
    form.number("Asleep from", tip, &mut detail.sleep_distance, "m", 0.0..=1e6);
}
