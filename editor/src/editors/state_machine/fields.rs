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
use crate::widgets::{Form, Item, Keys, button, hint, icon_button, picker, title};

pub fn inspect(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, has_findings: bool) {
    let Selection::Item(_, list, index) = session.selection else { return };
    let Some(mut machine) = session.docs.assets().machine(path).cloned() else { return };
    let keys = Keys::of(session);
    let mut new_name = None;
    let edit = Form::show(ui, |form| {
        form.gives_focus = std::mem::take(&mut ui_state.wants_fields);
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

/// Gives a new name that was typed, for that is an edit to more than this machine.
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
    let new_name = form.name("What the state is called. Whatever uses it follows a new name.", &name, is_taken);
    let mut is_start = index == structure::start_index(machine);
    let was_start = is_start;
    form.flag("Start state", "The machine begins here.", &mut is_start);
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
            "The tree, machine or archetype that runs while the state is active.",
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
    form.assignments("On entry", "Values that are written as the state is entered.", &mut state.on_enter, keys);
    form.assignments("On exit", "Values that are written as the state is left.", &mut state.on_exit, keys);
    form.key(
        "Result key",
        "An Int key for how the body stands: 0 running, 1 succeeded, 2 failed.",
        &mut state.result_key,
        &[ValueType::Int],
        keys,
    );
    form.flag(
        "Ends behaviour",
        "When the body finishes, the utility behaviour that runs this machine ends.",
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
        "The state that it leads to.",
        &mut transition.to,
        names.iter().map(|name| Item::new(name.clone(), name)).collect(),
        &missing,
    );

    form.heading("Fires when all of these hold");
    let mut removed = None;
    for (place, condition) in transition.when.iter_mut().enumerate() {
        form.card(place, |form| {
            let shown = eframe::egui::Sides::new().shrink_left().truncate().show(
                form.ui,
                |ui| ui.label(condition.to_string()),
                |ui| icon_button(ui, icon::X, "Remove condition"),
            );
            removed = removed.or(shown.1.clicked().then_some(place));
            let (mut call, before) = (condition.to_call(), condition.to_call());
            form.call(Condition::declaration(), &mut call, keys);
            if call != before {
                *condition = Condition::from_call(&call);
            }
        });
    }
    if let Some(place) = removed {
        transition.when.remove(place);
        form.did("Remove condition");
    }
    if button(form.ui, icon::PLUS, "Add condition").clicked() {
        transition.when.push(Condition { key: "has_target".to_owned(), ..Condition::default() });
        form.did("Add condition");
    }

    form.row("Event", "An event that must have been fired since the last think.", |ui| {
        let (response, chosen) = keys.event_picker(ui, transition.event.as_deref(), Some("None"));
        (response, chosen.map(|chosen| transition.event = chosen).is_some())
    });
    form.number("Minimum time", "How long the state must have lasted.", &mut transition.min_time, "s", 0.0..=1e6);
    let results = [BodyResult::Succeeded, BodyResult::Failed, BodyResult::Finished]
        .map(|result| Item::new(Some(result), capitalized(&result.to_string())));
    let results = std::iter::once(Item::new(None, "Does not matter")).chain(results).collect();
    form.pick(
        "Body",
        "How the state's body must have ended. Its last result holds until the state is left.",
        &mut transition.body,
        results,
        "",
    );
    form.flag("Only once", "It fires at most once, until the machine starts afresh.", &mut transition.once);
    if transition.trigger().starts_with("at once") {
        hint(form.ui, "It asks for nothing yet, so it fires at once.");
    }
}

/// One state, with a further field to add more, or Any State.
fn source_field(form: &mut Form, from: &mut Source, names: &[String]) {
    let only = |name: &String| Item::new(Source::States(vec![name.clone()]), name);
    let several = from.to_string();
    let items = names.iter().map(only).chain([Item::new(Source::Any, "Any State")]).collect();
    form.pick(
        "From",
        "The state that it leads from. Any State applies everywhere but where it leads.",
        from,
        items,
        &several,
    );
    if let Source::States(sources) = from
        && names.len() > sources.len() + 1
    {
        form.row("Also from", "Adds another state for it to lead from.", |ui| {
            let others = || {
                names.iter().filter(|name| !sources.contains(name)).map(|name| Item::new(name.clone(), name)).collect()
            };
            let (response, chosen) = picker(ui, "Add a state", others, None);
            (response, chosen.map(|name| sources.push(name)).is_some())
        });
    }
}
