//! The fields for an entity's parts, which the inspector and a prefab's editor share.

use prowl_core::logic::{AssetKind, AssetPath, Registry};
use prowl_core::perception::Footsteps;
use prowl_core::project::{Asset, Controller, Entity, Level, ScriptUse};
use prowl_core::sim::Sim;

use super::asset_fields::asset_field;
use super::body_fields::{self, Body};
use super::{place_fields, spawner_fields};
use crate::commands::{Request, UiState};
use crate::session::names::{VisitName, in_map};
use crate::session::{AssetPart, NameKind, Session, references};
use crate::theme::{icon, team_color};
use crate::widgets::{FieldResponse, Form, Item, Keys, button, hint, icon_button};

/// Shows `fields` for an entity with its prefab's values filled in, and stores only the values that differ.
pub fn over_prefab(
    form: &mut Form,
    own: &mut Entity,
    prefab: Option<&AssetPath>,
    session: &Session,
    ui_state: &mut UiState,
    fields: impl FnOnce(&mut Form, &mut Entity, &mut UiState),
) {
    let Some((path, base)) = prefab.and_then(|path| Some((path, session.docs.assets().resolve_prefab(path)?))) else {
        return fields(form, own, ui_state);
    };
    let changed: Vec<_> =
        own.overrides().iter().map(|field| field.replace("brain.", "").replace(['.', '_'], " ")).collect();
    let mut reverts = false;
    form.ui.horizontal_wrapped(|ui| {
        if button(ui, icon::PACKAGE, "Open prefab").clicked() {
            ui_state.request(Request::Open(path.clone()));
        }
        let tip = "Removes all overrides, so that every value comes from the prefab.";
        reverts =
            !changed.is_empty() && button(ui, icon::ARROW_COUNTER_CLOCKWISE, "Revert").on_hover_text(tip).clicked();
    });
    if !changed.is_empty() {
        hint(form.ui, &format!("Overrides: {}.", changed.join(", ")));
    }

    let mut whole = own.over(&base);
    fields(form, &mut whole, ui_state);
    *own = whole.without_inherited(&base);
    if reverts {
        let Entity { name, prefab, position, yaw, quiet, .. } = own.clone();
        *own = Entity { name, prefab, position, yaw, quiet, ..Entity::default() };
        form.record_edit("Revert to prefab");
    }
}

/// `placement` draws the position fields of an entity that is in a level. The entity's main part is shown first.
pub fn show(
    form: &mut Form,
    entity: &mut Entity,
    session: &Session,
    keys: &Keys,
    placement: impl FnOnce(&mut Form, &mut Entity),
) {
    let is_world_object = prowl_debug::Part::of(entity).is_some();
    if is_world_object {
        form.words("Tags", "Agents search for objects by these tags.", &mut entity.tags);
        placement(form, entity);
        world_object_fields(form, entity, session, true);
        form.ui.separator();
        brain_fields(form, entity, session);
    } else {
        brain_fields(form, entity, session);
        form.words("Tags", "Other agents' senses detect this entity by these tags.", &mut entity.tags);
        team_fields(form, entity, session);
        placement(form, entity);
    }

    let archetype = entity.logic().and_then(|logic| session.docs.assets().resolve_archetype(logic)).unwrap_or_default();
    let body = Body { movement: &mut entity.movement, sight: &mut entity.sight, hearing: &mut entity.hearing };
    body_fields::show(form, body, &archetype, "its archetype", session);
    if entity.flies || entity.movement.is_some() || archetype.movement.is_some() {
        form.ui.separator();
        form.flag("Flies", "The entity moves in 3D, off the navmesh, as a drone or a fish does.", &mut entity.flies);
    }
    form.part(
        "Footsteps",
        "The entity makes noise when it walks.",
        &mut entity.footsteps,
        Footsteps::default,
        |form, steps| {
            form.number(
                "Reach",
                "How far the footsteps can be heard at full speed. Slower steps are quieter.",
                &mut steps.reach,
                "m",
                0.0..=1e6,
            );
            form.number("Stride", "The distance between footsteps.", &mut steps.stride, "m", 0.1..=1000.0);
        },
    );
    let usual_interval = session.docs.assets().settings().think_interval;
    let tip = "Gives the entity a blackboard, and lets it run a brain.";
    form.part("Thinking", tip, &mut entity.brain, Controller::default, |form, brain| {
        form.flag("Enabled", "The brain is running when the level starts.", &mut brain.enabled);
        let tip = "Overrides the project's time between brain updates. 0 means every tick.";
        form.number_or("Think every", tip, &mut brain.think_interval, usual_interval, "s", 0.0..=1000.0);
        form.assignments("Starts with", "The initial values on the blackboard.", &mut brain.blackboard, keys);
    });
    if !is_world_object {
        form.ui.separator();
        form.number(
            "Threat",
            "How much this entity adds to a tension director's threat score.",
            &mut entity.threat,
            "",
            0.0..=1e6,
        );
        let tip = "How quickly agents with a notice time detect this entity. Lower it for sneaking or shadow.";
        form.number("Visibility", tip, &mut entity.visibility, "×", 0.0..=10.0);
        form.number(
            "Scatter",
            "The entity starts at a random point within this radius of its position.",
            &mut entity.scatter,
            "m",
            0.0..=1e6,
        );
        world_object_fields(form, entity, session, true);
    }
    if entity.streaming_source || session.level().is_some_and(|(_, level)| level.streaming.is_some()) {
        let tip = "A streamed level loads the navmesh tiles around this entity, as it does around a player.";
        form.flag("Streaming source", tip, &mut entity.streaming_source);
    }
    world_object_fields(form, entity, session, false);
}

/// With `present`, shows the parts that the entity has. Otherwise shows the checkboxes for the parts that it lacks.
fn world_object_fields(form: &mut Form, entity: &mut Entity, session: &Session, present: bool) {
    if entity.spawner.is_some() == present {
        spawner_fields::spawner(form, &mut entity.spawner, session);
    }
    if entity.director.is_some() == present {
        spawner_fields::director(form, &mut entity.director);
    }
    if entity.smart_object.is_some() == present {
        place_fields::smart_object(form, &mut entity.smart_object, session);
    }
    if entity.cover.is_some() == present {
        place_fields::cover(form, &mut entity.cover);
    }
}

fn brain_fields(form: &mut Form, entity: &mut Entity, session: &Session) {
    let mut logic = entity.logic().cloned();
    let runnable = session.assets_of(&AssetKind::RUNNABLE);
    asset_field(form, "Brain", "The behavior tree, state machine or archetype to run.", &mut logic, runnable, "None");
    if logic.as_ref() != entity.logic() {
        entity.brain.get_or_insert_default().logic = logic;
    }
    script(form, &mut entity.script, session);
}

fn team_fields(form: &mut Form, entity: &mut Entity, session: &Session) {
    form.integer("Team", "Which side the entity is on. Each team has its own color.", &mut entity.team, "", 0..=999);
    let settings = session.docs.assets().settings();
    let squads = settings.squads.iter().map(|squad| Item::new(Some(squad.name.clone()), &squad.name));
    let missing = format!("{} (missing)", entity.squad.as_deref().unwrap_or_default());
    let tip = "Squad members share sightings, keys and attack tokens. Add squads in Project settings.";
    form.pick(
        "Squad",
        tip,
        &mut entity.squad,
        std::iter::once(Item::new(None, "None")).chain(squads).collect(),
        &missing,
    );
    form.row("Color", "The entity's color in the viewport. The default is its team's color.", |ui| {
        let [red, green, blue, _] = team_color(entity.team, entity.player).to_array();
        let mut color = entity.color.unwrap_or([red, green, blue]);
        let response = ui.color_edit_button_srgb(&mut color);
        let was_reset =
            entity.color.is_some() && icon_button(ui, icon::ARROW_COUNTER_CLOCKWISE, "Use its team's color").clicked();
        if response.changed() {
            entity.color = Some(color);
        } else if was_reset {
            entity.color = None;
        }
        FieldResponse { changed: response.changed() || was_reset, response }
    });
    form.flag(
        "Is the player",
        "While playing, you can control this entity with W, A, S and D, or by clicking.",
        &mut entity.player,
    );
}

/// The script, and a row for each of its fields. Changing a field overrides it for this entity.
fn script(form: &mut Form, script: &mut Option<ScriptUse>, session: &Session) {
    let mut file = script.as_ref().map(|used| used.file.clone());
    asset_field(
        form,
        "Script",
        "A Rhai script with this entity's functions, callbacks and fields.",
        &mut file,
        session.assets_of(&[AssetKind::Script]),
        "None",
    );
    if file.as_ref() != script.as_ref().map(|used| &used.file) {
        *script = file.map(|file| ScriptUse { file, ..ScriptUse::default() });
    }
    let Some(used) = script else { return };
    let mut shown = session.project.script(&used.file).unwrap_or_default().fields;
    shown.extend(used.fields.clone());
    for (name, mut value) in shown {
        form.row(&format!("    {name}"), "The initial value of this script field, for this entity.", |ui| {
            let is_own = used.fields.contains_key(&name);
            let mut was_reset = false;
            let reset = |ui: &mut eframe::egui::Ui| {
                was_reset = ui
                    .add_enabled_ui(is_own, |ui| {
                        icon_button(ui, icon::ARROW_COUNTER_CLOCKWISE, &format!("Reset {name}"))
                    })
                    .inner
                    .clicked()
            };
            let FieldResponse { response, changed } =
                crate::widgets::beside(ui, reset, |ui| Form::value_field(ui, &mut value));
            if was_reset {
                used.fields.remove(&name);
            } else if changed {
                used.fields.insert(name.clone(), value);
            }
            FieldResponse { response, changed: changed || was_reset }
        });
    }
}

impl AssetPart for Entity {
    fn summary(&self, file: &AssetPath, _: &Registry<Sim>) -> String {
        if self.name.is_empty() { file.name().to_owned() } else { self.name.clone() }
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        if let Some(brain) = &mut self.brain {
            in_map(&mut brain.blackboard, visit);
        }
        if let Some(squad) = &mut self.squad {
            visit(NameKind::Squad, squad);
        }
        if let Some(route) = &mut self.shared_route {
            visit(NameKind::Route, route);
        }
    }

    fn refers_to(&self, asset: &AssetPath) -> bool {
        let level = Level { entities: vec![self.clone()], ..Level::default() };
        references(&Asset::Level(level)).contains(asset)
    }
}
