//! The inspector's fields for a state and a transition.

use eframe::egui::Ui;
use prowl_core::brains::state_machine::{BodyResult, Machine, Source};
use prowl_core::logic::{AssetKind, AssetPath, Condition, ValueType};
use prowl_core::project::Asset;

use super::{STATES, structure};
use crate::commands::UiState;
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::task_fields;
use crate::session::{Selection, Session};
use crate::text::capitalized;
use crate::theme::icon;
use crate::widgets::{FieldResponse, Form, Item, Keys, button, hint, icon_button, picker, title};

pub fn inspect(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, has_findings: bool) {
    let Selection::Item(_, list, index) = session.selection else { return };
    let Some(mut machine) = session.docs.assets().machine(path).cloned() else { return };
    let keys = Keys::of(session);
    let mut new_name = None;
    let edit = Form::show(ui, |form| {
        form.focuses_next_field = std::mem::take(&mut ui_state.wants_fields);
        if list == STATES {
            new_name = state(form, &mut machine, index, path, session, &keys);
            form.quiet(&mut machine.states[index].quiet, has_findings);
        } else {
            transition(form, &mut machine, index, &keys);
            form.quiet(&mut machine.transitions[index].quiet, has_findings);
        }
    });
    if let Some(new) = new_name
        && let Some(old) = session.selected_name()
    {
        if let Err(why) = session.rename(&old, &new) {
            session.tell(why);
        }
    } else if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Machine(machine));
        keys.declare_created(session);
    }
}

/// Returns the new name if the user typed one, because a rename also edits other files.
fn state(
    form: &mut Form,
    machine: &mut Machine,
    index: usize,
    path: &AssetPath,
    session: &Session,
    keys: &Keys,
) -> Option<String> {
    let name = machine.states[index].name.clone();
    title(form.ui, icon::CIRCLE, &name);
    let is_taken = |typed: &str| machine.states.iter().any(|other| other.name == typed);
    let new_name = form.name("The state's name. Renaming also updates everything that uses it.", &name, is_taken);
    let mut is_start = index == structure::start_index(machine);
    let was_start = is_start;
    form.flag("Start state", "The state machine starts in this state.", &mut is_start);
    if is_start && !was_start {
        machine.start = Some(name);
    }

    let state = &mut machine.states[index];
    let mut bodies = session.assets_of(&AssetKind::RUNNABLE);
    bodies.retain(|body| body != path);
    if state.tasks.is_empty() || state.body.is_some() {
        asset_field(
            form,
            "Runs",
            "The state's body: the tree, state machine or archetype that runs while it is active.",
            &mut state.body,
            bodies,
            "Nothing",
        );
    } else {
        form.heading("Runs these tasks in order");
    }
    if state.body.is_none() || !state.tasks.is_empty() {
        task_fields::show(form, &mut state.tasks, usize::MAX, session, keys);
    }
    form.note(&mut state.note);
    form.heading("Blackboard");
    form.assignments(
        "On entry",
        "Values to write to the blackboard when the state is entered.",
        &mut state.on_enter,
        keys,
    );
    form.assignments(
        "On exit",
        "Values to write to the blackboard when the state is exited.",
        &mut state.on_exit,
        keys,
    );
    form.key(
        "Result key",
        "An Int key that receives the body's status: 0 running, 1 succeeded, 2 failed.",
        &mut state.result_key,
        &[ValueType::Int],
        keys,
    );
    form.flag(
        "Ends behavior",
        "When the body finishes, also end the utility behavior that runs this state machine.",
        &mut state.ends_behavior,
    );
    new_name
}

fn transition(form: &mut Form, machine: &mut Machine, index: usize, keys: &Keys) {
    let names: Vec<String> = machine.states.iter().map(|state| state.name.clone()).collect();
    let transition = &mut machine.transitions[index];
    title(form.ui, icon::FLOW_ARROW, &format!("{} → {}", transition.from, transition.to));
    source_field(form, &mut transition.from, &names);
    let missing = format!("{} (missing)", transition.to);
    form.pick(
        "To",
        "The state to switch to.",
        &mut transition.to,
        names.iter().map(|name| Item::new(name.clone(), name)).collect(),
        &missing,
    );

    form.heading("Fires when all of these are true");
    let mut removed = None;
    for (place, condition) in transition.when.iter_mut().enumerate() {
        form.card(place, |form| {
            let shown = eframe::egui::Sides::new().shrink_left().truncate().show(
                form.ui,
                |ui| ui.label(condition.to_string()),
                |ui| icon_button(ui, icon::X, "Remove condition"),
            );
            if shown.1.clicked() {
                removed = Some(place);
            }
            let mut call = condition.to_call();
            let before = condition.to_call();
            form.call(Condition::declaration(), &mut call, keys);
            if call != before {
                *condition = Condition::from_call(&call);
            }
        });
    }
    if let Some(place) = removed {
        transition.when.remove(place);
        form.record_edit("Remove condition");
    }
    if button(form.ui, icon::PLUS, "Add condition").clicked() {
        transition.when.push(Condition { key: "has_target".to_owned(), ..Condition::default() });
        form.record_edit("Add condition");
    }

    form.row("Event", "An event that must have been fired since the last think.", |ui| {
        let (response, chosen) = keys.event_picker(ui, transition.event.as_deref(), Some("None"));
        FieldResponse::store_choice(response, chosen, &mut transition.event)
    });
    form.number(
        "Minimum time",
        "The minimum time in the state before this transition can fire.",
        &mut transition.min_time,
        "s",
        0.0..=1e6,
    );
    let results = [BodyResult::Succeeded, BodyResult::Failed, BodyResult::Finished]
        .map(|result| Item::new(Some(result), capitalized(&result.to_string())));
    let results = std::iter::once(Item::new(None, "Does not matter")).chain(results).collect();
    form.pick(
        "Body",
        "The result that the state's body must have. The last result counts until the state is exited.",
        &mut transition.body,
        results,
        "",
    );
    form.flag("Only once", "The transition fires only once, until the state machine restarts.", &mut transition.once);
    if transition.trigger().starts_with("at once") {
        hint(form.ui, "This transition has no requirements yet, so it fires immediately.");
    }
}

/// Picks one source state or Any State. A second field adds more source states.
fn source_field(form: &mut Form, from: &mut Source, names: &[String]) {
    let only = |name: &String| Item::new(Source::States(vec![name.clone()]), name);
    let several = from.to_string();
    let items = names.iter().map(only).chain([Item::new(Source::Any, "Any State")]).collect();
    form.pick("From", "The source state. Any State means every state except the destination.", from, items, &several);
    if let Source::States(sources) = from
        && names.len() > sources.len() + 1
    {
        form.row("Also from", "Adds another source state.", |ui| {
            let others = || {
                names.iter().filter(|name| !sources.contains(name)).map(|name| Item::new(name.clone(), name)).collect()
            };
            let (response, chosen) = picker(ui, "Add a state", others, None);
            let changed = chosen.is_some();
            sources.extend(chosen);
            FieldResponse { response, changed }
        });
    }
}
