//! A card for each consideration, with its curve and a preview slider.

use eframe::egui::{Popup, Sides, Slider, SliderClamping, Ui, WidgetInfo};
use prowl_core::brains::utility::Consideration;
use prowl_core::logic::{Call, Declaration, Role};

use crate::session::Session;
use crate::text::measure;
use crate::theme::{icon, palette};
use crate::widgets::{
    FieldResponse, Form, Item, Keys, button, chip, curve_editor, curve_thumbnail, hint, icon_button, named, picker,
};

/// Where the user has put the slider of each input. Every behavior and archetype shares them.
#[derive(Default)]
pub struct Inputs(Vec<(Call, f32)>);

impl Inputs {
    pub fn get(&self, input: &Call) -> Option<f32> {
        self.0.iter().find(|(known, _)| known == input).map(|(_, value)| *value)
    }

    pub fn set(&mut self, input: &Call, value: f32) {
        self.0.retain(|(known, _)| known != input);
        self.0.push((input.clone(), value));
    }

    /// The input value for each consideration. A slider that was never moved is at the middle of its range.
    pub fn raw(&self, list: &[Consideration]) -> Vec<f32> {
        list.iter().map(|it| self.get(&it.input).unwrap_or(it.middle())).collect()
    }
}

/// The input values that the cards show.
pub struct PreviewInputs<'a> {
    pub preview: &'a mut Preview,
    pub sliders: &'a mut Inputs,
    /// The input value for each consideration.
    pub raw: &'a [f32],
    /// Whether the values come from an agent instead of the sliders.
    pub is_live: bool,
}

/// The settings of one behavior's preview.
pub struct Preview {
    pub scale: f32,
    pub is_running: bool,
    pub is_cooling_down: bool,
    /// While playing, it shows the selected agent's values in place of the sliders'.
    pub is_live: bool,
    /// The card whose curve is being edited.
    open: Option<usize>,
}

impl Default for Preview {
    fn default() -> Self {
        Self { scale: 1.0, is_running: false, is_cooling_down: false, is_live: true, open: None }
    }
}

fn input_items(session: &Session) -> Vec<Item<Consideration>> {
    let inputs = session.registry().declarations().filter(|kind| kind.role == Role::Input).map(|kind| {
        let (_, min, max) = kind.measure;
        Item::of_kind(Consideration { input: Call::new(&kind.name), min, max, curve: None, ..Default::default() }, kind)
    });
    inputs.collect()
}

pub fn show(
    form: &mut Form,
    list: &mut Vec<Consideration>,
    mut preview_inputs: PreviewInputs,
    session: &Session,
    keys: &Keys,
) {
    let mut removed = None;
    for (index, consideration) in list.iter_mut().enumerate() {
        let kind = session.registry().declaration(&consideration.input.kind);
        let raw = preview_inputs.raw.get(index).copied();
        form.card(index, |form| {
            if card_face(form.ui, consideration, kind, &mut preview_inputs, index) {
                removed = Some(index);
            }
            if preview_inputs.preview.open == Some(index) {
                let unit = kind.map_or("", |kind| &kind.measure.0);
                curve_editor(form, consideration, unit, raw);
                form.row("Input", "What this consideration reads.", |ui| {
                    let (response, chosen) = picker(
                        ui,
                        &kind.map_or(consideration.input.kind.clone(), Declaration::title),
                        || input_items(session),
                        None,
                    );
                    let changed = chosen.is_some();
                    if let Some(chosen) = chosen {
                        *consideration = Consideration { curve: consideration.curve.take(), ..chosen };
                    }
                    FieldResponse { response, changed }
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
        list.remove(index);
        preview_inputs.preview.open = None;
        form.record_edit("Remove consideration");
    }
    if list.is_empty() {
        hint(form.ui, "With no considerations, the score is constant. Add one to make it depend on the situation.");
    }
    let add = button(form.ui, icon::PLUS, "Add consideration");
    let menu = Popup::menu(&add).width(240.0).show(|ui| crate::widgets::search_list(ui, input_items(session), None));
    if let Some(added) = menu.and_then(|menu| menu.inner) {
        preview_inputs.preview.open = Some(list.len());
        list.push(added);
        form.record_edit("Add consideration");
    }
}

/// The part of a card that is always visible. Returns whether the user asked to remove it.
fn card_face(
    ui: &mut Ui,
    consideration: &Consideration,
    kind: Option<&Declaration>,
    PreviewInputs { preview, sliders, raw, is_live }: &mut PreviewInputs,
    index: usize,
) -> bool {
    let raw = raw.get(index).copied();
    let is_live = *is_live;
    let palette = palette(ui);
    let unit = kind.map_or("", |kind| &kind.measure.0);
    let name = kind.map_or(consideration.input.kind.clone(), |kind| kind.summarize(&consideration.input));
    let output = raw.map(|raw| consideration.output(raw));
    let mut remove = false;
    let mut title = |ui: &mut Ui| {
        let chips = |ui: &mut Ui| {
            remove = icon_button(ui, icon::X, "Remove consideration").clicked();
            let needs_target = kind.is_some_and(|kind| kind.needs_target);
            if output == Some(0.0) || (needs_target && raw.is_none()) {
                chip(ui, "VETO", palette.bad)
                    .on_hover_text("An output of 0, or a missing target, makes the whole behavior ineligible.");
            }
            if needs_target {
                chip(ui, "TARGET", palette.accent)
                    .on_hover_text("This input is scored for each perceived target, and needs at least one.");
            }
        };
        let label = |ui: &mut Ui| {
            ui.label(&name).on_hover_text(kind.map_or("", |kind| &kind.description));
            ui.weak(format!("{} to {}", measure(consideration.min, ""), measure(consideration.max, unit)));
        };
        Sides::new().shrink_left().truncate().show(ui, label, chips);
    };
    let reading = |ui: &mut Ui| match raw.zip(output) {
        Some((f32::MAX, output)) => ui.label(format!("max → {output:.2}")),
        Some((raw, output)) => ui.label(format!("{} → {output:.2}", measure(raw, unit))),
        None => ui.weak("no target"),
    };
    let mut slider = |ui: &mut Ui, spare: f32| {
        let min = consideration.min;
        let max = consideration.max;
        if min < max && (max - min).is_finite() {
            let mut value = raw.unwrap_or(min).clamp(min, max);
            ui.spacing_mut().slider_width = (ui.available_width() - spare).max(30.0);
            let slider = Slider::new(&mut value, min..=max).show_value(false).clamping(SliderClamping::Edits);
            let slider = ui.add_enabled(!is_live, slider);
            slider.widget_info(|| WidgetInfo::slider(!is_live, value.into(), format!("Preview {name}")));
            if slider.changed() {
                sliders.set(&consideration.input, value);
            }
        }
    };
    // In the inspector, the name needs a line of its own.
    let is_narrow = ui.available_width() < 310.0;
    if is_narrow {
        title(ui);
    }
    ui.horizontal_top(|ui| {
        let is_open = preview.open == Some(index);
        if named(curve_thumbnail(ui, consideration, raw, is_open), &format!("Edit curve of {name}")).clicked() {
            preview.open = (!is_open).then_some(index);
        }
        ui.vertical(|ui| {
            if is_narrow {
                slider(ui, 0.0);
                reading(ui);
            } else {
                title(ui);
                ui.horizontal(|ui| {
                    slider(ui, 112.0);
                    reading(ui);
                });
            }
        });
    });
    remove
}
