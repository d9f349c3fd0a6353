//! The watched agent's utilities over the last seconds.

use eframe::egui::{Align2, Color32, Sense, Shape, Ui, WidgetInfo, WidgetType, pos2, remap_clamp, vec2};
use prowl_debug::AgentDetail;

use crate::theme::{self, RADIUS, SERIES, palette};

/// The time span of the plot, in seconds.
const SPAN: f32 = 20.0;

/// The color for the behavior at this index among all of an agent's behaviors.
pub fn color_of(place: usize) -> Color32 {
    SERIES[place % SERIES.len()]
}

pub fn show(ui: &mut Ui, agent: &AgentDetail, now: f32) {
    let behaviors = Vec::from_iter(agent.brain.archetypes.iter().flat_map(|archetype| &archetype.behaviors));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 58.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Scores over time"));
    let painter = ui.painter_at(rect);
    let palette = palette(ui);
    let area = rect.shrink(4.0);
    painter.rect_filled(rect, RADIUS, palette.card);
    let start = (now - SPAN).max(0.0);
    let at = |time: f32, score: f32| {
        pos2(remap_clamp(time, start..=start + SPAN, area.x_range()), area.bottom() - score * area.height())
    };
    painter.hline(area.x_range(), area.center().y, (1.0, palette.line));
    // Samples from before an edit may belong to a different list of behaviors.
    let samples = Vec::from_iter(agent.scores.iter().filter(|(_, scores)| scores.len() == behaviors.len()));
    for (place, behavior) in behaviors.iter().enumerate() {
        let mut points = Vec::new();
        let mut held = None;
        for (time, score) in
            samples.iter().map(|(time, scores)| (*time, scores[place])).chain([(now, behavior.utility)])
        {
            // No samples are stored while the scores stay the same, so keep the line flat across a gap.
            if let Some((last_time, last_score)) = held
                && time - last_time > 0.3
            {
                points.push(at(time - 0.25, last_score));
            }
            held = Some((time, score));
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
