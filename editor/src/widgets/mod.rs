//! The widgets that panels are built from.

mod call_form;
mod curve;
mod form;
mod graph;
mod graph_card;
mod keys;
mod param_field;
mod picker;
mod row;

use eframe::egui::{
    self, Button, Color32, Frame, Margin, Response, RichText, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, vec2,
};

use crate::theme::{self, palette};
pub use call_form::beside;
pub use curve::{curve_editor, curve_thumbnail, has_curve_the_delete_key};
pub use form::{FieldResponse, Form, drag_number, select_all};
pub use graph::{GraphCamera, GraphCanvas, WireDrag};
pub use graph_card::{CARD, Card, Cards, Port};
pub use keys::{Keys, name_picker};
pub use param_field::{param_field, type_picker};
pub use picker::{Item, picker, search_list};
pub use row::{Row, drag_label, drop_marker};

/// Text that is truncated to fit a width.
pub fn one_line(
    painter: &egui::Painter,
    text: &str,
    (font, color): (egui::FontId, Color32),
    width: f32,
) -> std::sync::Arc<egui::Galley> {
    let mut job = egui::text::LayoutJob::simple_singleline(text.to_owned(), font, color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}

/// A button with an icon before its name. Its accessible name, which tests also use, leaves out the icon.
pub fn button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    named(ui.button(format!("{icon}  {name}")), name)
}

/// A button that is only an icon, with its name as the tooltip.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    named(ui.add(Button::new(icon).frame_when_inactive(false)), name).on_hover_text(name)
}

/// The header of a collapsible card. Returns whether it was clicked.
pub fn disclosure(ui: &mut Ui, words: &str, is_open: bool) -> bool {
    let caret = if is_open { theme::icon::CARET_DOWN } else { theme::icon::CARET_RIGHT };
    named(ui.add(Button::new(format!("{caret} {words}")).frame_when_inactive(false).wrap()), words).clicked()
}

/// Gives a button an accessible name that differs from its text.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, response.enabled(), name));
    response
}

/// Help text, such as that of an empty panel.
pub fn hint(ui: &mut Ui, text: &str) {
    Frame::NONE
        .inner_margin(Margin::symmetric(4, 6))
        .show(ui, |ui| ui.add(egui::Label::new(RichText::new(text).weak()).wrap()));
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text.to_uppercase()).font(theme::SMALL).weak().extra_letter_spacing(0.6));
}

/// A panel's title.
pub fn title(ui: &mut Ui, icon: &str, text: &str) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(icon).heading().color(palette(ui).accent));
        ui.add(egui::Label::new(RichText::new(text).heading()).truncate());
    });
}

/// The usual margin inside a panel.
pub fn padded<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    Frame::NONE.inner_margin(8).show(ui, contents).inner
}

/// The rest of a panel, padded and scrolling.
pub fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| padded(ui, contents));
}

pub fn card<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = Frame::NONE.fill(palette(ui).card).corner_radius(theme::RADIUS).inner_margin(8);
    frame
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            contents(ui)
        })
        .inner
}

/// A small colored label.
pub fn chip(ui: &mut Ui, text: &str, color: Color32) -> Response {
    let frame =
        Frame::NONE.fill(color.gamma_multiply(0.16)).corner_radius(theme::RADIUS).inner_margin(Margin::symmetric(5, 1));
    frame.show(ui, |ui| ui.label(RichText::new(text).font(theme::SMALL).color(color))).inner
}

/// A bar as wide as the panel for a value from 0 to 1, with a tick at `mark`.
pub fn bar(ui: &mut Ui, value: f32, mark: Option<f32>, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 8.0), Sense::hover());
    let x_at = |value: f32| egui::lerp(rect.x_range(), value.clamp(0.0, 1.0));
    ui.painter().rect_filled(rect, 3, palette(ui).control);
    ui.painter().rect_filled(rect.with_max_x(x_at(value)), 3, color);
    if let Some(mark) = mark {
        ui.painter().vline(x_at(mark), rect.y_range().expand(3.0), (2.0, palette(ui).text));
    }
    response
}

/// Whether key presses are available as shortcuts: no text field, popup or dialog is taking them.
pub fn are_keys_free(ctx: &egui::Context) -> bool {
    !ctx.text_edit_focused() && !ctx.any_popup_open() && ctx.memory(|memory| memory.top_modal_layer().is_none())
}

/// Whether no widget has the keyboard focus, so that a list can use the arrow keys, Enter and letters.
pub fn is_nothing_focused(ctx: &egui::Context) -> bool {
    are_keys_free(ctx) && ctx.memory(|memory| memory.focused().is_none())
}
