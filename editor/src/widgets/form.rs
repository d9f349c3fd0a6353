//! Labelled fields that edit a copy of something, and remember which of them did.

use std::ops::RangeInclusive;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align, Checkbox, DragValue, Id, Label, Layout, Response, RichText, TextEdit, Ui, Widget, WidgetInfo, WidgetType,
    vec2,
};
use glam::Vec3;

use super::{Item, button, heading, picker};
use crate::theme::{icon, palette};

/// A number that can be dragged or typed. A value from a file is shown as it is, even if out of range.
pub fn drag_number<'a>(value: &'a mut f32, unit: &str, range: RangeInclusive<f32>) -> DragValue<'a> {
    let speed = if unit.starts_with('°') {
        0.5
    } else if *range.end() <= 10.0 {
        0.005
    } else {
        0.02
    };
    let suffix = if unit.is_empty() || unit.starts_with('°') { unit.to_owned() } else { format!(" {unit}") };
    let shortest = |number: f64, _| ((number * 1e4).round() / 1e4 + 0.0).to_string();
    let finite = |text: &str| text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(speed)
        .suffix(suffix)
        .custom_formatter(shortest)
        .custom_parser(finite)
}

/// So that what is typed next replaces a field's text.
pub fn select_all(ui: &Ui, field: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), field);
}

pub struct Form<'u> {
    pub ui: &'u mut Ui,
    /// The label of a field that was changed.
    edited: Option<String>,
    /// The next field takes the keyboard.
    pub gives_focus: bool,
    /// The most room that a label gets.
    pub widest_label: f32,
}

impl<'u> Form<'u> {
    /// Shows some fields. If one was changed, returns a name for that edit.
    pub fn show(ui: &'u mut Ui, fields: impl FnOnce(&mut Form)) -> Option<String> {
        let mut form = Self { ui, edited: None, gives_focus: false, widest_label: 130.0 };
        fields(&mut form);
        form.edited
    }

    /// Notes a change that no field made, such as a press of "Add".
    pub fn did(&mut self, edit: &str) {
        self.edited = Some(edit.to_owned());
    }

    /// Shows fields inside a container.
    pub fn nested(
        &mut self,
        container: impl FnOnce(&mut Ui, &mut dyn FnMut(&mut Ui)),
        mut fields: impl FnMut(&mut Form),
    ) {
        let edited = &mut self.edited;
        container(self.ui, &mut |ui| *edited = Form::show(ui, &mut fields).or(edited.take()));
    }

    /// Shows fields on a card of their own.
    pub fn card(&mut self, index: usize, fields: impl FnMut(&mut Form)) {
        self.nested(|ui, contents| ui.push_id(index, |ui| super::card(ui, contents)).inner, fields);
    }

    pub fn heading(&mut self, text: &str) {
        heading(self.ui, text);
    }

    /// A label with its tooltip, and a field that says whether it changed anything.
    pub fn row(&mut self, label: &str, tip: &str, field: impl FnOnce(&mut Ui) -> (Response, bool)) {
        let size = vec2(
            (self.ui.available_width() * self.widest_label / 325.0).clamp(80.0, self.widest_label),
            self.ui.spacing().interact_size.y,
        );
        let takes_focus = std::mem::take(&mut self.gives_focus);
        let changed = self.ui.push_id(label, |ui| {
            ui.horizontal(|ui| {
                let caption = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_size(size);
                    ui.add(Label::new(RichText::new(label).weak()).truncate()).on_hover_text(tip)
                });
                let (response, changed) = field(ui);
                if takes_focus {
                    response.request_focus();
                }
                response.labelled_by(caption.inner.id).on_hover_text(tip);
                changed
            })
            .inner
        });
        if changed.inner {
            self.did(&format!("Change {}", label.to_lowercase()));
        }
    }

    /// A widget that fills the rest of its row.
    pub fn fill(ui: &mut Ui, widget: impl Widget) -> (Response, bool) {
        let response = ui.add_sized(vec2(ui.available_width(), ui.spacing().interact_size.y), widget);
        let changed = response.changed();
        (response, changed)
    }

    pub fn number(&mut self, label: &str, tip: &str, value: &mut f32, unit: &str, range: RangeInclusive<f32>) {
        self.row(label, tip, |ui| Self::fill(ui, drag_number(value, unit, range)));
    }

    pub fn whole(&mut self, label: &str, tip: &str, value: &mut u32, unit: &str, range: RangeInclusive<u32>) {
        let field =
            DragValue::new(value).range(range).clamp_existing_to_range(false).speed(0.1).suffix(format!(" {unit}"));
        self.row(label, tip, |ui| Self::fill(ui, field));
    }

    /// A number that follows `usual` until its box is ticked.
    pub fn number_or(
        &mut self,
        label: &str,
        tip: &str,
        value: &mut Option<f32>,
        usual: f32,
        unit: &str,
        range: RangeInclusive<f32>,
    ) {
        self.row(label, tip, |ui| {
            let (mut is_set, mut number) = (value.is_some(), value.unwrap_or(usual));
            let toggled = Self::tick_box(ui, &mut is_set, &format!("Own {}", label.to_lowercase())).changed();
            let (response, changed) =
                ui.add_enabled_ui(is_set, |ui| Self::fill(ui, drag_number(&mut number, unit, range))).inner;
            *value = is_set.then_some(number);
            (response, toggled || changed)
        });
    }

    fn tick_box(ui: &mut Ui, value: &mut bool, name: &str) -> Response {
        let response = ui.add(Checkbox::without_text(value));
        response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, true, *value, name));
        response
    }

    pub fn flag(&mut self, label: &str, tip: &str, value: &mut bool) {
        self.row(label, tip, |ui| {
            let response = Self::tick_box(ui, value, label);
            (response.clone(), response.changed())
        });
    }

    /// Three numbers side by side.
    pub fn xyz(ui: &mut Ui, value: &mut Vec3, unit: &str) -> (Response, bool) {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 1.0);
        let size = vec2((ui.available_width() - 6.0) / 3.0, ui.spacing().interact_size.y);
        let [x, y, z] = value.as_mut().each_mut().map(|part| {
            let field = drag_number(part, "", -1e7..=1e7)
                .speed(if unit == "°" { 0.5 } else { 0.02 })
                .custom_formatter(|number, _| crate::text::number(number as f32));
            ui.add_sized(size, field)
        });
        (x.clone(), x.changed() || y.changed() || z.changed())
    }

    pub fn vec3(&mut self, label: &str, tip: &str, value: &mut Vec3, unit: &str) {
        let label = if unit.is_empty() { label.to_owned() } else { format!("{label} ({unit})") };
        self.row(&label, &format!("{tip} X, Y and Z; Y is up."), |ui| Self::xyz(ui, value, unit));
    }

    /// A line of text. While it is being typed it may hold what `accept` refuses, such as a name that is taken.
    pub fn text_with(&mut self, label: &str, tip: &str, value: &str, accept: impl FnOnce(&str) -> bool) {
        self.row(label, tip, |ui| {
            let id = ui.id().with("text");
            let typed =
                ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
            let mut typed = typed.unwrap_or_else(|| value.to_owned());
            let is_by_keys = ui.input(|input| !input.pointer.any_down() && !input.pointer.any_released());
            let (response, changed) =
                Self::fill(ui, TextEdit::singleline(&mut typed).id(id).vertical_align(Align::Center));
            let has_focus = response.has_focus();
            let had_focus = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), has_focus));
            if has_focus && !had_focus && is_by_keys && !changed {
                select_all(ui, id, &typed);
            }
            let accepted = changed && accept(typed.trim());
            ui.data_mut(|data| data.insert_temp(id, typed));
            (response, accepted)
        });
    }

    /// A name that must not be empty or taken. While what is typed will not do, it is what it was at first. Gives
    /// what it is to be now, if that has changed.
    pub fn name(&mut self, tip: &str, value: &str, is_taken: impl FnOnce(&str) -> bool) -> Option<String> {
        let (id, mut typed) = (self.ui.id().with("name at first"), None);
        let kept = self.ui.data(|data| data.get_temp::<(String, String, bool)>(id));
        // What it was at first, what it has been made since, and whether the last text was refused.
        let (first, mut latest, mut is_refused) = kept
            .filter(|(_, latest, _)| latest == value && self.ui.ctx().text_edit_focused())
            .unwrap_or_else(|| (value.to_owned(), value.to_owned(), false));
        self.text_with("Name", tip, value, |text| {
            typed = Some(text.to_owned());
            false
        });
        if let Some(typed) = typed {
            is_refused = typed != first && typed != value && (typed.is_empty() || is_taken(&typed));
            latest = if is_refused { first.clone() } else { typed };
        }
        if is_refused {
            self.ui.colored_label(palette(self.ui).bad, format!("It needs a name of its own, so it stays {first}."));
        }
        self.ui.data_mut(|data| data.insert_temp(id, (first, latest.clone(), is_refused)));
        (latest != value).then_some(latest)
    }

    pub fn text(&mut self, label: &str, tip: &str, value: &mut String) {
        self.text_with(label, tip, &value.clone(), |typed| {
            typed.clone_into(value);
            true
        });
    }

    /// Words separated by commas.
    pub fn words(&mut self, label: &str, tip: &str, value: &mut Vec<String>) {
        self.text_with(label, &format!("{tip} Separate them with commas."), &value.join(", "), |typed| {
            *value = typed.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect();
            true
        });
    }

    /// Text that runs on to further lines.
    pub fn paragraph(&mut self, label: &str, tip: &str, value: &mut String) {
        self.row(label, tip, |ui| {
            Self::fill(ui, TextEdit::multiline(value).desired_rows(1).return_key(None).margin(4))
        });
    }

    pub fn note(&mut self, value: &mut String) {
        let field = TextEdit::multiline(value).desired_rows(2).hint_text("Why it is this way");
        self.row("Note", "A remark for whoever reads this next. It is saved with the file.", |ui| {
            Self::fill(ui, field)
        });
    }

    /// The switch that silences warnings, which shows only where it matters.
    pub fn quiet(&mut self, value: &mut bool, has_findings: bool) {
        if *value || has_findings {
            self.flag(
                "No warnings",
                "It is meant to be this way, so the checker keeps quiet about it. Errors still show.",
                value,
            );
        }
    }

    /// A card for each item, and a button to add one.
    pub fn list<T>(
        &mut self,
        noun: &str,
        items: &mut Vec<T>,
        mut fields: impl FnMut(&mut Form, &mut T),
        new: impl FnOnce(&[T]) -> T,
    ) {
        let mut removed = None;
        self.nested(
            |ui, contents| ui.push_id(noun, contents).inner,
            |form| {
                for (index, item) in items.iter_mut().enumerate() {
                    form.card(index, |form| {
                        fields(form, item);
                        removed = removed
                            .or(button(form.ui, icon::TRASH, &format!("Remove {noun}")).clicked().then_some(index));
                    });
                }
            },
        );
        if let Some(index) = removed {
            items.remove(index);
            self.did(&format!("Remove {noun}"));
        }
        if button(self.ui, icon::PLUS, &format!("Add {noun}")).clicked() {
            items.push(new(items));
            self.did(&format!("Add {noun}"));
        }
    }

    /// One of a list.
    pub fn pick<T: PartialEq>(
        &mut self,
        label: &str,
        tip: &str,
        value: &mut T,
        items: Vec<Item<T>>,
        if_unlisted: &str,
    ) {
        let current = items.iter().find(|item| item.value == *value).map_or(if_unlisted, |item| &item.label).to_owned();
        self.row(label, tip, |ui| {
            let (response, chosen) = picker(ui, &current, || items, None);
            (response, chosen.map(|chosen| *value = chosen).is_some())
        });
    }

    /// A part that can be switched on, and then has fields of its own.
    pub fn part<T>(
        &mut self,
        label: &str,
        tip: &str,
        value: &mut Option<T>,
        start: impl FnOnce() -> T,
        mut fields: impl FnMut(&mut Form, &mut T),
    ) {
        self.ui.separator();
        let mut is_on = value.is_some();
        if self.ui.checkbox(&mut is_on, label).on_hover_text(tip).changed() {
            *value = is_on.then(start);
            self.did(&format!("{} {}", if is_on { "Add" } else { "Remove" }, label.to_lowercase()));
        }
        if let Some(value) = value {
            self.nested(|ui, contents| ui.push_id(label, contents).inner, |form| fields(form, value));
        }
    }
}
