//! Forms: labeled fields that edit a copy of a value, and report which field changed it.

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

/// Selects all the text in a field, so that typing replaces it.
pub fn select_all(ui: &Ui, field: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), field);
}

/// The result of showing one field.
pub struct FieldResponse {
    pub response: Response,
    /// Whether the field changed the edited value. The form then reports an edit.
    pub changed: bool,
}

impl FieldResponse {
    /// For a widget that edits the value directly.
    pub fn of(response: Response) -> Self {
        Self { changed: response.changed(), response }
    }

    /// For a widget that does not edit the document.
    pub fn unchanged(response: Response) -> Self {
        Self { response, changed: false }
    }

    /// For a picker: writes the chosen item, if there is one, to `value`.
    pub fn store_choice<T>(response: Response, chosen: Option<T>, value: &mut T) -> Self {
        let changed = chosen.is_some();
        if let Some(chosen) = chosen {
            *value = chosen;
        }
        Self { response, changed }
    }
}

/// What a name field remembers while the user types in it.
#[derive(Clone)]
struct NameEdit {
    /// The name before the user started typing.
    original: String,
    current: String,
    /// Whether the typed text is empty or already taken.
    is_refused: bool,
}

pub struct Form<'u> {
    pub ui: &'u mut Ui,
    /// The undo name of the edit that was made, if any.
    edited: Option<String>,
    /// Whether the next field takes the keyboard focus.
    pub focuses_next_field: bool,
    /// The maximum width of a label.
    pub max_label_width: f32,
}

impl<'u> Form<'u> {
    /// Shows some fields. If one was changed, returns a name for that edit.
    pub fn show(ui: &'u mut Ui, fields: impl FnOnce(&mut Form)) -> Option<String> {
        let mut form = Self { ui, edited: None, focuses_next_field: false, max_label_width: 130.0 };
        fields(&mut form);
        form.edited
    }

    /// Records an edit that was not made by a field, such as a click on "Add".
    pub fn record_edit(&mut self, edit: &str) {
        self.edited = Some(edit.to_owned());
    }

    /// Shows fields inside a container.
    pub fn nested(
        &mut self,
        container: impl FnOnce(&mut Ui, &mut dyn FnMut(&mut Ui)),
        mut fields: impl FnMut(&mut Form),
    ) {
        let edited = &mut self.edited;
        container(self.ui, &mut |ui| {
            if let Some(edit) = Form::show(ui, &mut fields) {
                *edited = Some(edit);
            }
        });
    }

    /// Shows fields on a card of their own.
    pub fn card(&mut self, index: usize, fields: impl FnMut(&mut Form)) {
        self.nested(|ui, contents| ui.push_id(index, |ui| super::card(ui, contents)).inner, fields);
    }

    pub fn heading(&mut self, text: &str) {
        heading(self.ui, text);
    }

    /// A row with a label, a tooltip and a field.
    pub fn row(&mut self, label: &str, tip: &str, field: impl FnOnce(&mut Ui) -> FieldResponse) {
        let size = vec2(
            (self.ui.available_width() * self.max_label_width / 325.0).clamp(80.0, self.max_label_width),
            self.ui.spacing().interact_size.y,
        );
        let takes_focus = std::mem::take(&mut self.focuses_next_field);
        let changed = self.ui.push_id(label, |ui| {
            ui.horizontal(|ui| {
                let caption = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_size(size);
                    ui.add(Label::new(RichText::new(label).weak()).truncate()).on_hover_text(tip)
                });
                let FieldResponse { response, changed } = field(ui);
                if takes_focus {
                    response.request_focus();
                }
                response.labelled_by(caption.inner.id).on_hover_text(tip);
                changed
            })
            .inner
        });
        if changed.inner {
            self.record_edit(&format!("Change {}", label.to_lowercase()));
        }
    }

    /// A widget that fills the rest of its row.
    pub fn fill(ui: &mut Ui, widget: impl Widget) -> FieldResponse {
        FieldResponse::of(ui.add_sized(vec2(ui.available_width(), ui.spacing().interact_size.y), widget))
    }

    pub fn number(&mut self, label: &str, tip: &str, value: &mut f32, unit: &str, range: RangeInclusive<f32>) {
        self.row(label, tip, |ui| Self::fill(ui, drag_number(value, unit, range)));
    }

    pub fn integer(&mut self, label: &str, tip: &str, value: &mut u32, unit: &str, range: RangeInclusive<u32>) {
        let field =
            DragValue::new(value).range(range).clamp_existing_to_range(false).speed(0.1).suffix(format!(" {unit}"));
        self.row(label, tip, |ui| Self::fill(ui, field));
    }

    /// An optional number. It shows `usual` until the user checks its box to override that.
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
            let mut is_set = value.is_some();
            let mut number = value.unwrap_or(usual);
            let toggled = Self::checkbox(ui, &mut is_set, &format!("Own {}", label.to_lowercase())).changed();
            let FieldResponse { response, changed } =
                ui.add_enabled_ui(is_set, |ui| Self::fill(ui, drag_number(&mut number, unit, range))).inner;
            *value = is_set.then_some(number);
            FieldResponse { response, changed: toggled || changed }
        });
    }

    /// An optional limit. It reads "No limit" until the user checks its box.
    pub fn integer_or_unlimited(
        &mut self,
        label: &str,
        tip: &str,
        value: &mut Option<u32>,
        range: RangeInclusive<u32>,
    ) {
        self.row(label, tip, |ui| {
            let mut is_set = value.is_some();
            let toggle = Self::checkbox(ui, &mut is_set, &format!("Limit {}", label.to_lowercase()));
            let toggled = toggle.changed();
            if !is_set {
                *value = None;
                return FieldResponse { response: ui.weak("No limit"), changed: toggled };
            }
            let number = value.get_or_insert(*range.start());
            let field = DragValue::new(number).range(range).clamp_existing_to_range(false).speed(0.1);
            let FieldResponse { response, changed } = Self::fill(ui, field);
            FieldResponse { response, changed: toggled || changed }
        });
    }

    fn checkbox(ui: &mut Ui, value: &mut bool, name: &str) -> Response {
        let response = ui.add(Checkbox::without_text(value));
        response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, true, *value, name));
        response
    }

    pub fn flag(&mut self, label: &str, tip: &str, value: &mut bool) {
        self.row(label, tip, |ui| FieldResponse::of(Self::checkbox(ui, value, label)));
    }

    /// Three numbers side by side.
    pub fn xyz(ui: &mut Ui, value: &mut Vec3, unit: &str) -> FieldResponse {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 1.0;
        let size = vec2((ui.available_width() - 6.0) / 3.0, ui.spacing().interact_size.y);
        let [x, y, z] = value.as_mut().each_mut().map(|part| {
            let field = drag_number(part, "", -1e7..=1e7)
                .speed(if unit == "°" { 0.5 } else { 0.02 })
                .custom_formatter(|number, _| crate::text::number(number as f32));
            ui.add_sized(size, field)
        });
        FieldResponse { changed: x.changed() || y.changed() || z.changed(), response: x }
    }

    pub fn vec3(&mut self, label: &str, tip: &str, value: &mut Vec3, unit: &str) {
        let label = if unit.is_empty() { label.to_owned() } else { format!("{label} ({unit})") };
        self.row(&label, &format!("{tip} X, Y and Z; Y is up."), |ui| Self::xyz(ui, value, unit));
    }

    /// A line of text. While it has the focus, it can show text that `accept` refuses, such as a name that is taken.
    pub fn text_with(&mut self, label: &str, tip: &str, value: &str, accept: impl FnOnce(&str) -> bool) {
        self.row(label, tip, |ui| {
            let id = ui.id().with("text");
            let has_focus = ui.memory(|memory| memory.has_focus(id));
            let draft = if has_focus { ui.data(|data| data.get_temp::<String>(id)) } else { None };
            let mut typed = draft.unwrap_or_else(|| value.to_owned());
            let is_by_keys = ui.input(|input| !input.pointer.any_down() && !input.pointer.any_released());
            let FieldResponse { response, changed } =
                Self::fill(ui, TextEdit::singleline(&mut typed).id(id).vertical_align(Align::Center));
            let has_focus = response.has_focus();
            let had_focus = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), has_focus));
            if has_focus && !had_focus && is_by_keys && !changed {
                select_all(ui, id, &typed);
            }
            let accepted = changed && accept(typed.trim());
            ui.data_mut(|data| data.insert_temp(id, typed));
            FieldResponse { response, changed: accepted }
        });
    }

    /// A name that must not be empty or taken. While the typed text is invalid, the original name applies. Returns
    /// the new name, if it has changed.
    pub fn name(&mut self, tip: &str, value: &str, is_taken: impl FnOnce(&str) -> bool) -> Option<String> {
        let id = self.ui.id().with("name edit");
        let mut edit = match self.ui.data(|data| data.get_temp::<NameEdit>(id)) {
            Some(edit) if edit.current == value && self.ui.ctx().text_edit_focused() => edit,
            _ => NameEdit { original: value.to_owned(), current: value.to_owned(), is_refused: false },
        };
        let mut typed = None;
        self.text_with("Name", tip, value, |text| {
            typed = Some(text.to_owned());
            false
        });
        if let Some(typed) = typed {
            edit.is_refused = typed != edit.original && typed != value && (typed.is_empty() || is_taken(&typed));
            edit.current = if edit.is_refused { edit.original.clone() } else { typed };
        }
        if edit.is_refused {
            let message = format!("The name must be unique and not empty, so it stays {}.", edit.original);
            self.ui.colored_label(palette(self.ui).bad, message);
        }
        self.ui.data_mut(|data| data.insert_temp(id, edit.clone()));
        if edit.current == value { None } else { Some(edit.current) }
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
            let mut seen = std::collections::BTreeSet::new();
            let words = typed.split(',').map(str::trim).filter(|word| !word.is_empty() && seen.insert(*word));
            *value = words.map(str::to_owned).collect();
            true
        });
    }

    /// Text that wraps onto more lines.
    pub fn paragraph(&mut self, label: &str, tip: &str, value: &mut String) {
        self.row(label, tip, |ui| {
            Self::fill(ui, TextEdit::multiline(value).desired_rows(1).return_key(None).margin(4))
        });
    }

    pub fn note(&mut self, value: &mut String) {
        let field = TextEdit::multiline(value).desired_rows(2).hint_text("Explain your design here");
        self.row("Note", "A comment for other people. It is saved in the file.", |ui| Self::fill(ui, field));
    }

    /// The checkbox that suppresses warnings. It shows only if it is checked, or if there are findings.
    pub fn quiet(&mut self, value: &mut bool, has_findings: bool) {
        if *value || has_findings {
            self.flag(
                "No warnings",
                "Suppresses the checker's warnings for this item. Errors are still reported.",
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
                        if button(form.ui, icon::TRASH, &format!("Remove {noun}")).clicked() {
                            removed = Some(index);
                        }
                    });
                }
            },
        );
        if let Some(index) = removed {
            items.remove(index);
            self.record_edit(&format!("Remove {noun}"));
        }
        if button(self.ui, icon::PLUS, &format!("Add {noun}")).clicked() {
            items.push(new(items));
            self.record_edit(&format!("Add {noun}"));
        }
    }

    /// A drop-down list. It shows `if_unlisted` if the value is not one of the items.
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
            FieldResponse::store_choice(response, chosen, value)
        });
    }

    /// An optional component: a checkbox, and the component's fields while it is checked.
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
            *value = if is_on { Some(start()) } else { None };
            self.record_edit(&format!("{} {}", if is_on { "Add" } else { "Remove" }, label.to_lowercase()));
        }
        if let Some(value) = value {
            self.nested(|ui, contents| ui.push_id(label, contents).inner, |form| fields(form, value));
        }
    }
}
