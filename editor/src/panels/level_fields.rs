//! The inspector's fields for entities and their waypoints.

use prowl_runtime::logic::AssetKind;
use prowl_runtime::project::{Controller, Level, ScriptUse};
use prowl_runtime::sim::Waypoint;

use super::{Desk, Request, body_fields};
use crate::session::{Placeable, Session};
use crate::text::count;
use crate::theme::icon;
use crate::widgets::{Form, Keys, button, hint, icon_button, title};

pub fn waypoint(form: &mut Form, waypoint: &mut Waypoint, number: usize, owner: &str) {
    title(form.ui, icon::MAP_PIN, &format!("Waypoint {number} of {owner}"));
    form.vec3("Position", "Where it is.", &mut waypoint.position, "m");
    form.number("Wait", "How long a patrol stands here.", &mut waypoint.wait, "s", 0.0..=1e6);
}

pub fn entity(form: &mut Form, level: &mut Level, index: usize, session: &Session, desk: &mut Desk, keys: &Keys) {
    let name = level.entities[index].name.clone();
    title(form.ui, if level.entities[index].player { icon::GAME_CONTROLLER } else { icon::PERSON }, &name);
    form.text_with("Name", "What labels and the log call it. No two can be the same.", &name, |typed| {
        let is_free = !typed.is_empty() && level.entities.iter().all(|other| other.name != typed);
        if is_free {
            typed.clone_into(&mut level.entities[index].name);
        }
        is_free
    });

    let entity = &mut level.entities[index];
    let mut logic = entity.logic().cloned();
    let runnable = session.assets_of(&AssetKind::RUNNABLE);
    form.asset("Brain", "The tree, state machine or archetype that it runs.", &mut logic, runnable, "None");
    if logic.as_ref() != entity.logic() {
        entity.brain.get_or_insert_default().logic.clone_from(&logic);
    }
    script(form, &mut entity.script, session);
    form.vec3("Position", "Where its feet start.", &mut entity.position, "m");
    form.number("Facing", "Which way it starts out looking. 0° is along -Z.", &mut entity.yaw, "°", -360.0..=360.0);
    form.words("Tags", "What others' sight looks for.", &mut entity.tags);
    form.whole("Team", "Which side it is on. This picks its colour.", &mut entity.team, "", 0..=999);
    form.flag(
        "Is the player",
        "You can take it over while playing, with W, A, S and D or by clicking.",
        &mut entity.player,
    );

    form.heading(&format!("Route: {}", count(entity.route.len(), "waypoint")));
    let mut clear = false;
    form.ui.add_enabled_ui(session.play.is_none(), |ui| {
        ui.horizontal_wrapped(|ui| {
            if button(ui, icon::MAP_PIN, "Add waypoints")
                .on_hover_text("Click in the viewport to add the points that Patrol walks.")
                .clicked()
            {
                desk.request(Request::Place(Placeable::Waypoint));
            }
            clear = !entity.route.is_empty() && button(ui, icon::TRASH, "Clear route").clicked();
        });
    });
    if clear {
        entity.route.clear();
        form.did("Clear route");
    }

    let archetype = logic.as_ref().and_then(|logic| session.docs.assets().whole_archetype(logic));
    let inherited = archetype.map(|archetype| (archetype.movement, archetype.sight)).unwrap_or_default();
    body_fields::show(form, &mut entity.movement, &mut entity.sight, inherited, "its archetype", session);

    let usual_interval = session.docs.assets().settings().think_interval;
    form.part(
        "Thinking",
        "Gives it a blackboard, and lets it run a brain.",
        &mut entity.brain,
        Controller::default,
        |form, brain| {
            form.flag("Enabled", "It thinks from the start.", &mut brain.enabled);
            let tip = "The time between thinks, if not the project's. 0 is every tick.";
            form.number_or("Think every", tip, &mut brain.think_interval, usual_interval, "s", 0.0..=1000.0);
            form.assignments("Starts with", "Values that its blackboard starts with.", &mut brain.blackboard, keys);
        },
    );
    if session.play.is_some() {
        hint(form.ui, "Its brain, movement, sight and route change at once. The rest applies from the next Play.");
    }
}

/// The script, and a row for each of its fields. One that is changed here is overridden for this entity.
fn script(form: &mut Form, script: &mut Option<ScriptUse>, session: &Session) {
    let mut file = script.as_ref().map(|used| used.file.clone());
    form.asset(
        "Script",
        "Its own functions, callbacks and fields.",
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
        form.row(&format!("    {name}"), "What this field of the script starts as, for this entity.", |ui| {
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
            let (response, changed) = crate::widgets::beside(ui, reset, |ui| Form::value_field(ui, &mut value));
            if was_reset {
                used.fields.remove(&name);
            } else if changed {
                used.fields.insert(name.clone(), value);
            }
            (response, changed || was_reset)
        });
    }
}
