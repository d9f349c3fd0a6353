//! A utility behavior: its score preview, a card for each consideration, and its settings.

use eframe::egui::{CollapsingHeader, Label, RichText, Sides, Ui};
use prowl_core::brains::BehaviorReport;
use prowl_core::brains::utility::{Behavior, Category, Consideration};
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::Asset;

use super::UtilityState;
use super::considerations::{self, Preview, PreviewInputs};
use crate::commands::UiState;
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::task_fields;
use crate::session::Session;
use crate::text::number;
use crate::theme::palette;
use crate::widgets::{Form, Item, Keys, bar, card, chip, drag_number, padded, scrolling};

/// The archetype's settings for a behavior that is shown beside that archetype's ranking.
#[derive(Clone, Copy)]
pub struct ArchetypeEntry {
    pub scale: f32,
    pub has_no_target: bool,
}

pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    ui_state: &mut UiState,
    path: &AssetPath,
    behavior: &Behavior,
    entry: Option<ArchetypeEntry>,
) {
    let reports =
        session.live().into_iter().flat_map(|agent| &agent.brain.archetypes).flat_map(|archetype| &archetype.behaviors);
    let report = reports.into_iter().find(|report| report.asset == *path).cloned();
    let utility = ui_state.local::<UtilityState>();
    let preview = utility.previews.entry((path.clone(), None)).or_default();
    let agent = if report.is_some() { session.agent.clone() } else { None };
    let live = if preview.is_live { report } else { None };
    // A live agent with no target has no inputs at all.
    let needs_target =
        |it: &Consideration| session.registry().declaration(&it.input.kind).is_some_and(|kind| kind.needs_target);
    let inputs = match &live {
        Some(live) => live.inputs.clone(),
        None if entry.is_some_and(|it| it.has_no_target) && behavior.considerations.iter().any(needs_target) => {
            Vec::new()
        }
        None => utility.inputs.raw(&behavior.considerations),
    };

    let scale = entry.map(|entry| entry.scale);
    padded(ui, |ui| card(ui, |ui| score(ui, behavior, &inputs, preview, scale, live.as_ref(), agent.as_deref())));
    ui.add_space(-16.0);
    let mut edited = behavior.clone();
    let keys = Keys::of(session);
    let mut edit = None;
    scrolling(ui, |ui| {
        edit = Form::show(ui, |form| {
            let header =
                CollapsingHeader::new(format!("Settings: {}, weight {}", behavior.category, number(behavior.weight)));
            let header = header.id_salt("settings").default_open(behavior.logic.is_none() && behavior.task.is_none());
            form.nested(
                |ui, contents| {
                    header.show_unindented(ui, contents);
                },
                |form| settings(form, &mut edited, path, session, &keys),
            );
            let preview_inputs = PreviewInputs {
                preview,
                sliders: &mut utility.inputs,
                raw: &inputs,
                is_live: live.is_some() || inputs.is_empty(),
            };
            considerations::show(form, &mut edited.considerations, preview_inputs, session, &keys);
        });
    });
    if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Behavior(edited));
        keys.declare_created(session);
    }
}

fn score(
    ui: &mut Ui,
    behavior: &Behavior,
    inputs: &[f32],
    preview: &mut Preview,
    listed_scale: Option<f32>,
    live: Option<&BehaviorReport>,
    agent: Option<&str>,
) {
    let palette = palette(ui);
    let (scale, is_running, is_cooling_down) = live
        .map_or((listed_scale.unwrap_or(preview.scale), preview.is_running, preview.is_cooling_down), |live| {
            (live.scale, live.running, live.cooling_down)
        });
    let score = (inputs.len() == behavior.considerations.len()).then(|| behavior.score(inputs.iter().copied(), scale));
    let utility = score.map_or(0.0, |score| score.utility);
    let (verdict, color) = if score.is_none() {
        ("No target", palette.weak)
    } else if utility == 0.0 {
        ("Vetoed", palette.bad)
    } else if is_running {
        ("Running", palette.running)
    } else if is_cooling_down {
        ("On cooldown", palette.weak)
    } else {
        ("Eligible", palette.good)
    };
    let headline = |ui: &mut Ui| {
        ui.label(RichText::new(format!("Utility {utility:.3}")).heading());
        chip(ui, verdict, color);
    };
    let live_switch = |ui: &mut Ui| {
        if let Some(agent) = agent {
            ui.checkbox(&mut preview.is_live, format!("Live: {agent}"))
                .on_hover_text("Shows this agent's real inputs. Uncheck it to try your own.");
        }
    };
    Sides::new().show(ui, headline, live_switch);
    let threshold = is_running.then_some(utility + behavior.commit);
    bar(ui, utility, threshold, color);

    // Always show two lines, so that a curve below does not move when the agent switches behavior.
    let steps = score.map_or("This behavior needs a target, and there is none.".to_owned(), |score| {
        format!(
            "Product {:.3}, compensated {:.3}, × {}",
            score.product,
            score.compensated,
            number(behavior.weight * scale)
        )
    });
    let commit = threshold
        .map_or(format!("Once it runs, another must beat it by {}.", number(behavior.commit)), |threshold| {
            format!("Others in its category must beat {threshold:.3}.")
        });
    let line = |text: String| Label::new(RichText::new(text).small().weak()).truncate();
    ui.add(line(steps))
        .on_hover_text("The outputs are multiplied, compensated for the number of considerations, and then weighted.");
    ui.add(line(commit));
    if live.is_none() {
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut preview.is_running, "Running")
                .on_hover_text("Previews the score that another behavior needs to replace this one.");
            ui.checkbox(&mut preview.is_cooling_down, "On cooldown")
                .on_hover_text("Previews the cooldown, during which the behavior cannot be picked.");
            if listed_scale.is_none() {
                ui.add(drag_number(&mut preview.scale, "", 0.0..=10.0).prefix("Scale "))
                    .on_hover_text("Previews an archetype's scale for this behavior.");
            }
        });
    }
}

fn settings(form: &mut Form, behavior: &mut Behavior, path: &AssetPath, session: &Session, keys: &Keys) {
    form.text(
        "Name",
        &format!("The behavior's name in labels and in the log. The default is “{}”.", path.name()),
        &mut behavior.name,
    );
    let categories = Category::ALL.map(|category| Item::new(category, category)).into();
    form.pick(
        "Category",
        "The priority tier. An eligible behavior beats all those in lower categories, whatever the scores.",
        &mut behavior.category,
        categories,
        "",
    );
    asset_field(
        form,
        "Runs",
        "The behavior tree or state machine to run.",
        &mut behavior.logic,
        session
            .assets_of(&Vec::from_iter(AssetKind::RUNNABLE.into_iter().filter(|&kind| kind != AssetKind::Archetype))),
        "Nothing",
    );
    if behavior.logic.is_none() || behavior.task.is_some() {
        let mut tasks = Vec::from_iter(behavior.task.take());
        task_fields::show(form, &mut tasks, 1, session, keys);
        behavior.task = tasks.pop();
    }
    form.flag("Loops", "Restarts the tree when it finishes. Otherwise the behavior ends.", &mut behavior.looping);
    form.number("Weight", "Multiplies the behavior's score.", &mut behavior.weight, "×", 0.0..=10.0);
    form.number(
        "Commit",
        "While this behavior runs, another must beat its utility by more than this margin.",
        &mut behavior.commit,
        "",
        0.0..=10.0,
    );
    form.number(
        "Cooldown",
        "The time after the behavior ends before it can be picked again.",
        &mut behavior.cooldown,
        "s",
        0.0..=1e6,
    );
    form.note(&mut behavior.note);
    form.quiet(&mut behavior.quiet, session.worst_in(path).is_some());
}
