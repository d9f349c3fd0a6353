//! Draws and edits a consideration's curve.

use eframe::egui::emath::RectTransform;
use eframe::egui::{
    Align2, Context, CursorIcon, Id, Key, Rect, Response, Sense, Shape, Slider, SliderClamping, StrokeKind, Ui, Vec2,
    pos2, vec2,
};
use prowl_core::brains::utility::{Consideration, Curve, CurvePoint, Family, Segment};
use prowl_core::logic::words;

use super::{FieldResponse, Form, Item, button, named, picker};
use crate::text::measure;
use crate::theme::{self, icon, palette};

const DELETE_KEY_PASS: &str = "the last pass in which a curve captured the Delete key";

/// Whether the Delete key goes to a curve's point, because the pointer is over a panel with an open curve.
pub fn has_curve_the_delete_key(ctx: &Context) -> bool {
    let pass = ctx.cumulative_pass_nr();
    ctx.data(|data| data.get_temp::<u64>(Id::new(DELETE_KEY_PASS))).is_some_and(|last| last + 1 >= pass)
}

/// Maps (input, output), each from 0 to 1, onto a rectangle.
fn plot_transform(rect: Rect) -> RectTransform {
    RectTransform::from_to(Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)), rect)
}

fn paint(ui: &Ui, rect: Rect, consideration: &Consideration, raw: Option<f32>) {
    let palette = palette(ui);
    let to_screen = plot_transform(rect);
    let at = |x: f32| to_screen * pos2(x, consideration.curve.as_ref().map_or(x, |curve| curve.at(x)));
    let steps = rect.width().max(2.0) as u32;
    ui.painter()
        .add(Shape::line((0..=steps).map(|step| at(step as f32 / steps as f32)).collect(), (1.8, palette.accent)));
    if let Some(marker) = raw.map(|raw| at(consideration.normalize(raw))) {
        ui.painter().vline(marker.x, rect.y_range(), (1.0, palette.running.gamma_multiply(0.6)));
        ui.painter().circle_filled(marker, 3.5, palette.running);
    }
}

/// A small picture of the curve, with a marker at the raw input. It can be clicked.
pub fn curve_thumbnail(ui: &mut Ui, consideration: &Consideration, raw: Option<f32>, is_open: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(78.0, 50.0), Sense::click());
    let outline = if is_open || response.hovered() { palette(ui).accent } else { palette(ui).line };
    ui.painter().rect(rect, theme::RADIUS, palette(ui).frame, (1.0, outline), StrokeKind::Inside);
    paint(ui, rect.shrink(6.0), consideration, raw);
    response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text("Click to edit the curve and its input range.")
}

/// The plot, its presets, and exact values for the selected point or the formula.
pub fn curve_editor(form: &mut Form, consideration: &mut Consideration, unit: &str, raw: Option<f32>) {
    let selection_id = form.ui.id().with("selected point");
    let mut selected = form.ui.data(|data| data.get_temp::<usize>(selection_id)).unwrap_or(0);
    if let Some(edit) = plot(form.ui, consideration, unit, raw, &mut selected) {
        form.record_edit(edit);
    }
    form.row("Preset", "Replaces the curve with a standard one.", |ui| {
        let presets = Curve::presets();
        let current =
            presets.iter().find(|(_, preset)| Some(preset) == consideration.curve.as_ref()).map(|(name, _)| *name);
        let current = current.unwrap_or(if consideration.curve.is_none() { "No curve" } else { "Custom" });
        let items = || {
            presets
                .into_iter()
                .map(|(name, curve)| Item::new(Some(curve), name))
                .chain([Item::new(None, "No curve")])
                .collect()
        };
        let (response, chosen) = picker(ui, current, items, None);
        FieldResponse::store_choice(response, chosen, &mut consideration.curve)
    });
    shape_field(form, consideration);
    let range = (consideration.min, consideration.max);
    match &mut consideration.curve {
        Some(Curve::Points(points)) => point_fields(form, points, selected, range, unit),
        Some(Curve::Formula { family, falling, floor }) => {
            for (name, value, range) in family.settings() {
                slider(
                    form,
                    &words(name),
                    "A parameter of the formula. It changes the shape of the curve.",
                    value,
                    range,
                );
            }
            slider(
                form,
                "Floor",
                "The minimum output. If it is above 0, this consideration never vetoes.",
                floor,
                0.0..=1.0,
            );
            form.flag("Falling", "Mirrors the curve horizontally.", falling);
        }
        None => {}
    }
    form.ui.data_mut(|data| data.insert_temp(selection_id, selected));
}

fn slider(form: &mut Form, label: &str, tip: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) {
    form.row(label, tip, |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 64.0).max(30.0);
        let is_wide = *range.end() > 1.0;
        let response = ui.add(Slider::new(value, range).logarithmic(is_wide).clamping(SliderClamping::Edits));
        FieldResponse::of(response)
    });
}

fn shape_field(form: &mut Form, consideration: &mut Consideration) {
    let family_of = |curve: &Curve| {
        if let Curve::Formula { family, .. } = curve { Some(std::mem::discriminant(family)) } else { None }
    };
    let before = Family::ALL.iter().position(|(_, family)| {
        consideration.curve.as_ref().and_then(family_of) == Some(std::mem::discriminant(family))
    });
    let formulas =
        Family::ALL.iter().enumerate().map(|(index, (name, _))| Item::new(Some(index), format!("{name} formula")));
    let mut chosen = before;
    form.pick(
        "Shape",
        "Define the curve with control points, or with a formula.",
        &mut chosen,
        std::iter::once(Item::new(None, "Points")).chain(formulas).collect(),
        "",
    );
    if chosen != before {
        let at = |x: f32| consideration.curve.as_ref().map_or(x, |curve| curve.at(x));
        let sample = |x: f32| CurvePoint { x, y: rounded(at(x)), segment: Segment::Smooth, ..Default::default() };
        consideration.curve = Some(match chosen {
            Some(index) => Curve::Formula { family: Family::ALL[index].1, falling: at(0.0) > at(1.0), floor: 0.0 },
            None => Curve::Points([0.0, 0.25, 0.5, 0.75, 1.0].map(sample).into()),
        });
    }
}

/// Thousandths are finer than a pixel, and keep the files readable.
fn rounded(value: f32) -> f32 {
    (value.clamp(0.0, 1.0) * 1000.0).round() / 1000.0
}

/// Keeps a point's input between those of the two adjacent points, so that the points stay in order.
fn set_input(points: &mut [CurvePoint], index: usize, x: f32) {
    let low = index.checked_sub(1).map_or(0.0, |before| points[before].x);
    let high = points.get(index + 1).map_or(1.0, |after| after.x);
    points[index].x = x.min(high).max(low);
}

fn point_fields(form: &mut Form, points: &mut Vec<CurvePoint>, selected: usize, (min, max): (f32, f32), unit: &str) {
    let Some(point) = points.get(selected) else { return };
    let before = min + point.x * (max - min);
    let mut raw = before;
    form.number("Point input", "The raw input at the selected point.", &mut raw, unit, -1e9..=1e9);
    if raw != before {
        set_input(points, selected, (raw - min) / (max - min));
    }
    form.number(
        "Point output",
        "The output at the selected point, from 0 to 1.",
        &mut points[selected].y,
        "",
        0.0..=1.0,
    );
    let segments = [(Segment::Linear, "Linear"), (Segment::Smooth, "Smooth"), (Segment::Step, "Stepped")];
    let segments = segments.map(|(segment, name)| Item::new(segment, name)).into();
    form.pick(
        "Segment",
        "The interpolation from the selected point to the next point.",
        &mut points[selected].segment,
        segments,
        "",
    );
    if points.len() > 1 && button(form.ui, icon::TRASH, "Delete point").clicked() {
        points.remove(selected);
        form.record_edit("Delete curve point");
    }
}

/// Returns the name of an edit, if one was made.
fn plot(
    ui: &mut Ui,
    consideration: &mut Consideration,
    unit: &str,
    raw: Option<f32>,
    selected: &mut usize,
) -> Option<&'static str> {
    let palette = palette(ui);
    let (outer, response) = ui.allocate_exact_size(vec2(ui.available_width(), 170.0), Sense::click());
    let rect = Rect::from_min_max(outer.min + vec2(30.0, 10.0), outer.max - vec2(12.0, 22.0));
    let to_screen = plot_transform(rect);
    ui.painter().rect_filled(outer, theme::RADIUS, palette.frame);
    for part in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let crossing = to_screen * pos2(part, part);
        ui.painter().hline(rect.x_range(), crossing.y, (1.0, palette.line));
        ui.painter().vline(crossing.x, rect.y_range(), (1.0, palette.line));
    }
    for (part, align) in [(0.0, Align2::LEFT_TOP), (0.5, Align2::CENTER_TOP), (1.0, Align2::RIGHT_TOP)] {
        let crossing = to_screen * pos2(part, part);
        let input = consideration.min + part * (consideration.max - consideration.min);
        ui.painter().text(
            pos2(crossing.x, rect.bottom() + 6.0),
            align,
            measure(input, unit),
            theme::SMALL,
            palette.weak,
        );
        ui.painter().text(pos2(rect.left() - 8.0, crossing.y), Align2::RIGHT_CENTER, part, theme::SMALL, palette.weak);
    }
    paint(ui, rect, consideration, raw);

    let mut points = match &consideration.curve {
        Some(Curve::Formula { .. }) => {
            response.on_hover_text(
                "Adjust the formula with the sliders below. To drag points instead, set Shape to Points.",
            );
            return None;
        }
        Some(Curve::Points(points)) => points.clone(),
        None => [0.0, 1.0].map(|x| CurvePoint { x, y: x, ..CurvePoint::default() }).into(),
    };
    let pointed = |response: &Response| {
        response.interact_pointer_pos().map(|at| to_screen.inverse() * at).map(|at| (rounded(at.x), rounded(at.y)))
    };
    let mut edit = None;
    let mut deleted = None;
    for index in 0..points.len() {
        let center = to_screen * pos2(points[index].x, points[index].y);
        let handle = ui.interact(
            Rect::from_center_size(center, Vec2::splat(16.0)),
            response.id.with(("point", index)),
            Sense::CLICK | Sense::DRAG,
        );
        let handle = named(handle, &format!("Curve point {}", index + 1)).on_hover_cursor(CursorIcon::Grab);
        if handle.is_pointer_button_down_on() || handle.clicked() {
            *selected = index;
        }
        if handle.dragged()
            && let Some((x, y)) = pointed(&handle)
        {
            points[index].y = y;
            set_input(&mut points, index, x);
            edit = Some("Move curve point");
        }
        if handle.secondary_clicked() && points.len() > 1 {
            deleted = Some(index);
        }
        let fill = if *selected == index { palette.text } else { palette.frame };
        ui.painter().circle(center, if handle.hovered() { 6.0 } else { 4.5 }, fill, (1.8, palette.accent));
    }
    if ui.rect_contains_pointer(ui.clip_rect()) && super::are_keys_free(ui.ctx()) {
        let pass = ui.ctx().cumulative_pass_nr();
        ui.data_mut(|data| data.insert_temp(Id::new(DELETE_KEY_PASS), pass));
        if points.len() > 1 && ui.input(|input| input.key_pressed(Key::Delete)) {
            deleted = Some((*selected).min(points.len() - 1));
        }
    }
    if let Some(index) = deleted {
        points.remove(index);
        edit = Some("Delete curve point");
    } else if response.clicked()
        && let Some((x, y)) = pointed(&response)
    {
        *selected = points.partition_point(|point| point.x <= x);
        let segment = selected.checked_sub(1).map_or(Segment::Linear, |before| points[before].segment);
        points.insert(*selected, CurvePoint { x, y, segment, ..Default::default() });
        edit = Some("Add curve point");
    }
    *selected = (*selected).min(points.len().saturating_sub(1));
    named(response, "Curve plot")
        .on_hover_text("Click to add a point. Drag a point to move it. Right-click a point to delete it.");
    if edit.is_some() {
        consideration.curve = Some(Curve::Points(points));
    }
    edit
}
