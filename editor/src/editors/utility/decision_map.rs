//! Which behavior wins at each point, over two inputs.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Align2, Color32, Mesh, Pos2, Rect, Sense, Ui, Vec2, WidgetInfo, WidgetType, lerp, pos2, vec2};
use prowl_core::logic::Call;

use super::preview::{InputSlider, PreviewBehavior, winner};
use crate::text::measure;
use crate::theme::{self, SERIES, palette};
use crate::widgets::{Form, Item, hint};

/// The number of cells along each side of the map.
const CELLS: usize = 72;

/// A click or a drag sets the two sliders.
pub fn show(
    ui: &mut Ui,
    candidates: &[PreviewBehavior],
    input_sliders: &mut [InputSlider],
    chosen: &mut [Option<Call>; 2],
) {
    let usable: Vec<usize> = (0..input_sliders.len())
        .filter(|&it| {
            input_sliders[it].min < input_sliders[it].max && (input_sliders[it].max - input_sliders[it].min).is_finite()
        })
        .collect();
    if usable.is_empty() {
        return hint(ui, "Add considerations to the behaviors to see which one wins for each pair of input values.");
    }
    let mut axes = [0, 1].map(|axis| {
        let kept =
            usable.iter().find(|&&input_slider| Some(&input_sliders[input_slider].input) == chosen[axis].as_ref());
        *kept.unwrap_or(&usable[axis.min(usable.len() - 1)])
    });
    Form::show(ui, |form| {
        for (axis, (label, tip)) in
            [("Across", "The input on the horizontal axis."), ("Up", "The input on the vertical axis.")]
                .into_iter()
                .enumerate()
        {
            let before = axes[axis];
            form.pick(
                label,
                tip,
                &mut axes[axis],
                usable.iter().map(|&input_slider| Item::new(input_slider, &input_sliders[input_slider].name)).collect(),
                "",
            );
            if axes[axis] != before && axes[0] == axes[1] {
                axes[1 - axis] = before;
            }
        }
    });
    *chosen = axes.map(|input_slider| Some(input_sliders[input_slider].input.clone()));

    let height = (ui.available_width() * 0.75).clamp(120.0, (ui.clip_rect().height() * 0.55).max(120.0));
    let (outer, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
    let rect = Rect::from_min_max(outer.min + vec2(44.0, 2.0), outer.max - vec2(1.0, 18.0));
    let to_screen = RectTransform::from_to(Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)), rect);
    let raw = |input_slider: &InputSlider, share: f32| lerp(input_slider.min..=input_slider.max, share.clamp(0.0, 1.0));
    if let Some(at) = response.interact_pointer_pos().map(|pointer| to_screen.inverse() * pointer) {
        for (input_slider, share) in [(axes[1], at.y), (axes[0], at.x)] {
            input_sliders[input_slider].value = raw(&input_sliders[input_slider], share);
        }
    }
    let winner_at = |at: Pos2| {
        winner(candidates, |input_slider| match axes.iter().position(|&axis| axis == input_slider) {
            Some(axis) => raw(&input_sliders[input_slider], at[axis]),
            None => input_sliders[input_slider].value,
        })
    };
    let name_of = |winner: Option<usize>| winner.map_or("Nothing", |index| candidates[index].name);
    let middle =
        |cell: usize| (vec2((cell % CELLS) as f32, (cell / CELLS) as f32) + Vec2::splat(0.5)).to_pos2() / CELLS as f32;
    let winners: Vec<_> = (0..CELLS * CELLS).map(|cell| winner_at(middle(cell))).collect();

    let palette = palette(ui);
    let mut mesh = Mesh::default();
    let mut cell = 0;
    let color_of = |winner: Option<usize>| {
        winner.map_or(palette.frame, |index| palette.panel.lerp_to_gamma(SERIES[index % SERIES.len()], 0.72))
    };
    for run in winners.chunks(CELLS).flat_map(|row| row.chunk_by(|a, b| a == b)) {
        let corners = Rect::from_two_pos(middle(cell), middle(cell + run.len() - 1)).expand(0.5 / CELLS as f32);
        mesh.add_colored_rect(Rect::from_two_pos(to_screen * corners.min, to_screen * corners.max), color_of(run[0]));
        cell += run.len();
    }
    let painter = ui.painter_at(outer);
    painter.add(mesh);

    let [across, up] = axes.map(|input_slider| &input_sliders[input_slider]);
    let share = |input_slider: &InputSlider| {
        ((input_slider.value - input_slider.min) / (input_slider.max - input_slider.min)).clamp(0.0, 1.0)
    };
    let marker = to_screen * pos2(share(across), share(up));
    let mut shares = Vec::new();
    for region in (0..candidates.len()).map(Some).chain([None]) {
        let own: Vec<Pos2> = (0..winners.len()).filter(|&cell| winners[cell] == region).map(middle).collect();
        let center = (own.iter().fold(Vec2::ZERO, |sum, at| sum + at.to_vec2()) / own.len() as f32).to_pos2();
        // The middle of a region may lie outside it.
        let Some(&inside) = own.iter().min_by(|a, b| a.distance_sq(center).total_cmp(&b.distance_sq(center))) else {
            continue;
        };
        let text = painter.layout_no_wrap(name_of(region).to_owned(), theme::SMALL, palette.text);
        let label = Rect::from_center_size(
            rect.shrink2(text.size() / 2.0 + vec2(5.0, 3.0)).clamp(to_screen * inside),
            text.size(),
        );
        let label = if label.expand(8.0).contains(marker) {
            label.translate(Vec2::Y * (marker.y - 18.0 - label.center().y))
        } else {
            label
        };
        painter.rect_filled(label.expand2(vec2(4.0, 1.0)), theme::RADIUS, palette.panel.gamma_multiply(0.8));
        painter.galley(label.min, text, palette.text);
        shares.push(format!("{} {:.0}%", name_of(region), own.len() as f32 * 100.0 / winners.len() as f32));
    }
    for (share, along, beside) in [
        (0.0, Align2::LEFT_TOP, Align2::RIGHT_BOTTOM),
        (0.5, Align2::CENTER_TOP, Align2::RIGHT_CENTER),
        (1.0, Align2::RIGHT_TOP, Align2::RIGHT_TOP),
    ] {
        let at = to_screen * pos2(share, share);
        let tick = |input_slider: &InputSlider| measure(raw(input_slider, share), &input_slider.unit);
        painter.text(pos2(at.x, rect.bottom() + 3.0), along, tick(across), theme::SMALL, palette.weak);
        if axes[0] != axes[1] {
            painter.text(pos2(rect.left() - 5.0, at.y), beside, tick(up), theme::SMALL, palette.weak);
        }
    }
    painter.circle(marker, 4.5, Color32::WHITE, (1.5, Color32::BLACK));

    response.widget_info(|| WidgetInfo {
        current_text_value: Some(shares.join(", ")),
        ..WidgetInfo::labeled(WidgetType::Other, true, "Map of winners")
    });
    if let Some(at) = response.hover_pos().filter(|at| rect.contains(*at)).map(|pointer| to_screen.inverse() * pointer)
    {
        let x = measure(raw(across, at.x), &across.unit);
        let y = measure(raw(up, at.y), &up.unit);
        response.on_hover_text_at_pointer(format!("{} wins at {x} across and {y} up.", name_of(winner_at(at))));
    }
    let advice = if shares.len() == 1 { "Try other inputs to see it change." } else { "Click or drag to move it." };
    ui.weak(format!(
        "{} wins at the dot. {advice}",
        name_of(winner(candidates, |input_slider| input_sliders[input_slider].value))
    ));
}
