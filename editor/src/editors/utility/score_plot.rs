//! The watched agent's utilities over the last seconds.

use eframe::egui::{Align2, Color32, Sense, Shape, Ui, WidgetInfo, WidgetType, pos2, remap_clamp, vec2};
use prowl_debug::AgentDetail;

use crate::theme::{self, RADIUS, SERIES, palette};

/// Seconds.
const SPAN: f32 = 20.0;

/// Of the behaviour at this place among all of an agent's.
pub fn color_of(place: usize) -> Color32 {
    SERIES[place % SERIES.len()]
}

pub fn show(ui: &mut Ui, agent: &AgentDetail, now: f32) {
    let behaviors = Vec::from_iter(agent.brain.archetypes.iter().flat_map(|archetype| &archetype.behaviors));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 58.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Scores over time"));
    let (painter, palette, area) = (ui.painter_at(rect), palette(ui), rect.shrink(4.0));
    painter.rect_filled(rect, RADIUS, palette.card);
    let start = (now - SPAN).max(0.0);
    let at = |time: f32, score: f32| {
        pos2(remap_clamp(time, start..=start + SPAN, area.x_range()), area.bottom() - score * area.height())
    };
    painter.hline(area.x_range(), area.center().y, (1.0, palette.line));
    // Those from before an edit may be of another list.
    let samples = Vec::from_iter(agent.scores.iter().filter(|(_, scores)| scores.len() == behaviors.len()));
    for (place, behavior) in behaviors.iter().enumerate() {
        let (mut points, mut held) = (Vec::new(), None);
        for (time, score) in
            samples.iter().map(|(time, scores)| (*time, scores[place])).chain([(now, behavior.utility)])
        {
            // A sample is left out while nothing changes.
            points.extend(
                held.replace((time, score))
                    .filter(|(before, _)| time - before > 0.3)
                    .map(|(_, score)| at(time - 0.25, score)),
            );
            points.push(at(time, score));
        }
        painter.add(Shape::line(points, (if behavior.running { 2.2 } else { 1.3 }, color_of(place))));
    }
    painter.text(area.left_top(), Align2::LEFT_TOP, "Last 20 s", theme::SMALL, palette.weak);
    if let Some(pointer) = response.hover_pos() {
        let time = remap_clamp(pointer.x, area.x_range(), start..=start + SPAN);
        if let Some((time, scores)) = samples.iter().rfind(|(sampled, _)| *sampled <= time) {
            painter.vline(pointer.x, area.y_range(), (1.0, palette.weak));
            let lines = behaviors.iter().zip(scores).map(|(behavior, score)| format!("\n{} {score:.2}", behavior.name));
            response.on_hover_text_at_pointer(String::from_iter([format!("At {time:.2} s")].into_iter().chain(lines)));
        }
    }
}
