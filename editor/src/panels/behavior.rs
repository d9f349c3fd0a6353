//! A utility behaviour: its score preview, a card for each consideration, and its settings.

use eframe::egui::{CollapsingHeader, Label, RichText, Sides, Slider, SliderClamping, Ui};
use prowl_runtime::brain::BehaviorReport;
use prowl_runtime::logic::{AssetKind, AssetPath, Call, Declaration, Role};
use prowl_runtime::project::Asset;
use prowl_runtime::utility::{Behavior, Category, Consideration};

use super::Desk;
use crate::session::Session;
use crate::text::{measure, number};
use crate::theme::{icon, named_icon, palette};
use crate::widgets::{
    Form, Item, Keys, bar, button, card, chip, curve_editor, curve_thumbnail, drag_number, hint, icon_button, named,
    padded, picker, scrolling,
};

/// The sliders and switches of one behaviour's preview.
#[derive(Clone)]
pub struct Preview {
    /// For each consideration, where its slider was put.
    inputs: Vec<Option<f32>>,
    scale: f32,
    is_running: bool,
    is_cooling_down: bool,
    /// While playing, it shows the selected agent's values in place of the sliders'.
    is_live: bool,
    /// The card whose curve is being edited.
    open: Option<usize>,
}

impl Default for Preview {
    fn default() -> Self {
        Self { inputs: Vec::new(), scale: 1.0, is_running: false, is_cooling_down: false, is_live: true, open: None }
    }
}

impl Preview {
    /// The raw input that each slider stands at.
    pub fn raw_inputs<'a>(&'a self, behavior: &'a Behavior) -> impl Iterator<Item = f32> + 'a {
        let slider = |index: usize| self.inputs.get(index).copied().flatten();
        behavior.considerations.iter().enumerate().map(move |(index, c)| slider(index).unwrap_or(c.middle()))
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk, path: &AssetPath, behavior: &Behavior) {
    let reports =
        session.live().into_iter().flat_map(|agent| &agent.brain.archetypes).flat_map(|archetype| &archetype.behaviors);
    let report = reports.into_iter().find(|report| report.asset == *path).cloned();
    let preview = desk.previews.entry(path.clone()).or_default();
    preview.inputs.resize(behavior.considerations.len(), None);
    let agent = session.agent.clone().filter(|_| report.is_some());
    let live = report.filter(|_| preview.is_live);
    // A live agent with no target has no inputs at all.
    let inputs: Vec<f32> =
        live.as_ref().map_or_else(|| preview.raw_inputs(behavior).collect(), |live| live.inputs.clone());

    padded(ui, |ui| card(ui, |ui| score(ui, behavior, &inputs, preview, live.as_ref(), agent.as_deref())));
    ui.add_space(-16.0);
    let (mut edited, keys, mut edit) = (behavior.clone(), Keys::of(session), None);
    scrolling(ui, |ui| {
        edit = Form::show(ui, |form| {
            let header =
                CollapsingHeader::new(format!("Settings: {}, weight {}", behavior.category, number(behavior.weight)));
            let header = header.id_salt("settings").default_open(behavior.logic.is_none());
            form.nested(
                |ui, contents| drop(header.show_unindented(ui, contents)),
                |form| settings(form, &mut edited, path, session),
            );
            considerations(form, &mut edited, &inputs, preview, live.is_some(), session, &keys);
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
    live: Option<&BehaviorReport>,
    agent: Option<&str>,
) {
    let palette = palette(ui);
    let (scale, is_running, is_cooling_down) = live
        .map_or((preview.scale, preview.is_running, preview.is_cooling_down), |live| {
            (live.scale, live.running, live.cooling_down)
        });
    let score = (inputs.len() == behavior.considerations.len()).then(|| behavior.score(inputs.iter().copied(), scale));
    let utility = score.map_or(0.0, |score| score.utility);
    let (verdict, color) = match () {
        () if score.is_none() => ("No target", palette.weak),
        () if utility == 0.0 => ("Vetoed", palette.bad),
        () if is_running => ("Running", palette.running),
        () if is_cooling_down => ("On cooldown", palette.weak),
        () => ("Eligible", palette.good),
    };
    let headline = |ui: &mut Ui| {
        ui.label(RichText::new(format!("Utility {utility:.3}")).heading());
        chip(ui, verdict, color);
    };
    let live_switch = |ui: &mut Ui| {
        agent.map(|agent| {
            ui.checkbox(&mut preview.is_live, format!("Live: {agent}"))
                .on_hover_text("Shows this agent's real inputs. Untick it to try your own.")
        })
    };
    Sides::new().show(ui, headline, live_switch);
    let threshold = is_running.then_some(utility + behavior.commit);
    bar(ui, utility, threshold, color);

    // Always two lines, so that a curve below stays under the pointer as the agent changes its mind.
    let steps = score.map_or("It needs a target, and has none.".to_owned(), |score| {
        format!(
            "Product {:.3}, compensated {:.3}, weighted × {}",
            score.product,
            score.compensated,
            number(behavior.weight * scale)
        )
    });
    let commit = threshold
        .map_or(format!("Once it runs, a rival must beat it by {}.", number(behavior.commit)), |threshold| {
            format!("A rival in its category must beat {threshold:.3}.")
        });
    let line = |text: String| Label::new(RichText::new(text).small().weak()).truncate();
    ui.add(line(steps))
        .on_hover_text("The outputs are multiplied, and then raised so that having many is no handicap.");
    ui.add(line(commit));
    if live.is_none() {
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut preview.is_running, "Running")
                .on_hover_text("Shows what a challenger must score, given the commit.");
            ui.checkbox(&mut preview.is_cooling_down, "On cooldown")
                .on_hover_text("It cannot be picked, whatever its score.");
            ui.add(drag_number(&mut preview.scale, "", 0.0..=10.0).prefix("Scale "))
                .on_hover_text("An archetype's scale for this behaviour.");
        });
    }
}

fn settings(form: &mut Form, behavior: &mut Behavior, path: &AssetPath, session: &Session) {
    form.text(
        "Name",
        &format!("What labels and the log call it. Left empty, it is “{}”.", path.name()),
        &mut behavior.name,
    );
    let categories = Category::ALL.map(|category| Item::new(category, category)).into();
    form.pick(
        "Category",
        "An eligible behaviour higher in this list beats any lower one, whatever their scores.",
        &mut behavior.category,
        categories,
        "",
    );
    form.asset(
        "Runs",
        "The tree or state machine that it runs.",
        &mut behavior.logic,
        session.assets_of(&[AssetKind::Tree, AssetKind::Machine]),
        "Nothing",
    );
    form.flag(
        "Loops",
        "Its tree starts again when it finishes. Otherwise that ends the behaviour.",
        &mut behavior.looping,
    );
    form.number("Weight", "Multiplies its score.", &mut behavior.weight, "×", 0.0..=10.0);
    form.number(
        "Commit",
        "While it runs, a challenger must beat its utility by more than this.",
        &mut behavior.commit,
        "",
        0.0..=10.0,
    );
    form.number(
        "Cooldown",
        "How long after it ends before it can be picked again.",
        &mut behavior.cooldown,
        "s",
        0.0..=1e6,
    );
    form.note(&mut behavior.note);
}

fn input_items(session: &Session) -> Vec<Item<Consideration>> {
    let inputs = session.registry.declarations().filter(|kind| kind.role == Role::Input).map(|kind| Item {
        icon: named_icon(&kind.icon),
        group: kind.group.clone(),
        description: kind.description.clone(),
        ..Item::new(
            Consideration { input: Call::new(&kind.name), min: kind.measure.1, max: kind.measure.2, curve: None },
            kind.title(),
        )
    });
    inputs.collect()
}

fn considerations(
    form: &mut Form,
    behavior: &mut Behavior,
    inputs: &[f32],
    preview: &mut Preview,
    is_live: bool,
    session: &Session,
    keys: &Keys,
) {
    let mut removed = None;
    for (index, consideration) in behavior.considerations.iter_mut().enumerate() {
        let (kind, raw) = (session.registry.declaration(&consideration.input.kind), inputs.get(index).copied());
        form.card(index, |form| {
            removed =
                removed.or(card_face(form.ui, consideration, kind, raw, is_live, preview, index).then_some(index));
            if preview.open == Some(index) {
                let unit = kind.map_or("", |kind| &kind.measure.0);
                curve_editor(form, consideration, unit, raw);
                form.row("Input", "What this consideration reads.", |ui| {
                    let (response, chosen) = picker(
                        ui,
                        &kind.map_or(consideration.input.kind.clone(), Declaration::title),
                        || input_items(session),
                        None,
                    );
                    (
                        response,
                        chosen
                            .map(|chosen| {
                                *consideration = Consideration { curve: consideration.curve.take(), ..chosen }
                            })
                            .is_some(),
                    )
                });
                if let Some(kind) = kind.filter(|kind| kind.name == consideration.input.kind) {
                    form.call(kind, &mut consideration.input, keys);
                }
                form.number(
                    "Range from",
                    "The raw input at the left of the curve.",
                    &mut consideration.min,
                    unit,
                    -1e9..=1e9,
                );
                form.number(
                    "Range to",
                    "The raw input at the right of the curve.",
                    &mut consideration.max,
                    unit,
                    -1e9..=1e9,
                );
            }
        });
    }
    if let Some(index) = removed {
        behavior.considerations.remove(index);
        preview.inputs.remove(index);
        preview.open = None;
        form.did("Remove consideration");
    }
    if behavior.considerations.is_empty() {
        hint(
            form.ui,
            "With nothing to consider, it always scores its weight. Add a consideration to make it depend on the moment.",
        );
    }
    let add = button(form.ui, icon::PLUS, "Add consideration");
    let list = eframe::egui::Popup::menu(&add)
        .width(240.0)
        .show(|ui| crate::widgets::search_list(ui, input_items(session), None));
    if let Some(added) = list.and_then(|list| list.inner) {
        preview.open = Some(behavior.considerations.len());
        behavior.considerations.push(added);
        form.did("Add consideration");
    }
}

/// The part of a card that always shows. Returns whether it is to be removed.
fn card_face(
    ui: &mut Ui,
    consideration: &Consideration,
    kind: Option<&Declaration>,
    raw: Option<f32>,
    is_live: bool,
    preview: &mut Preview,
    index: usize,
) -> bool {
    let (palette, unit) = (palette(ui), kind.map_or("", |kind| &kind.measure.0));
    let name = kind.map_or(consideration.input.kind.clone(), |kind| kind.summarize(&consideration.input));
    let output = raw.map(|raw| consideration.output(raw));
    let mut remove = false;
    ui.horizontal_top(|ui| {
        let is_open = preview.open == Some(index);
        if named(curve_thumbnail(ui, consideration, raw, is_open), &format!("Edit curve of {name}")).clicked() {
            preview.open = (!is_open).then_some(index);
        }
        ui.vertical(|ui| {
            let chips = |ui: &mut Ui| {
                remove = icon_button(ui, icon::X, "Remove consideration").clicked();
                if output == Some(0.0) {
                    chip(ui, "VETO", palette.bad).on_hover_text("An output of 0 rules the whole behaviour out.");
                }
                if kind.is_some_and(|kind| kind.needs_target) {
                    chip(ui, "TARGET", palette.accent)
                        .on_hover_text("It is scored for each perceived target, and cannot compete without one.");
                }
            };
            Sides::new().shrink_left().truncate().show(
                ui,
                |ui| ui.label(&name).on_hover_text(kind.map_or("", |kind| &kind.description)),
                chips,
            );
            ui.horizontal(|ui| {
                let (min, max) = (consideration.min, consideration.max);
                if min < max && (max - min).is_finite() {
                    let mut value = raw.unwrap_or(min).clamp(min, max);
                    ui.spacing_mut().slider_width = (ui.available_width() - 112.0).max(30.0);
                    let slider = ui.add_enabled(
                        !is_live,
                        Slider::new(&mut value, min..=max).show_value(false).clamping(SliderClamping::Edits),
                    );
                    slider.widget_info(|| {
                        eframe::egui::WidgetInfo::slider(!is_live, value.into(), format!("Preview {name}"))
                    });
                    if slider.changed() {
                        preview.inputs[index] = Some(value);
                    }
                }
                match raw.zip(output) {
                    Some((f32::MAX, output)) => ui.label(format!("max → {output:.2}")),
                    Some((raw, output)) => ui.label(format!("{} → {output:.2}", measure(raw, unit))),
                    None => ui.weak("no target"),
                };
            });
        });
    });
    remove
}
