//! A table of all agents.

use eframe::egui::{Color32, Rect, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, WidgetType, pos2, vec2};
use prowl_debug::AgentSummary;

use crate::commands::UiState;
use crate::session::Session;
use crate::text::{capitalized, count};
use crate::theme::{self, RADIUS, icon, palette};
use crate::widgets::{hint, one_line, padded};

const LINE_HEIGHT: f32 = 19.0;
/// Each column's title and relative width.
const COLUMNS: [(&str, f32); 6] =
    [("Agent", 1.0), ("Team", 0.62), ("State", 1.0), ("Behavior", 1.0), ("Task", 1.2), ("Symptom", 2.0)];

/// The text that the table is filtered by.
#[derive(Default)]
struct AgentFilter(String);

fn cells(agent: &AgentSummary) -> [String; 6] {
    let [state, behavior, task] = agent.doing.each_ref().map(|it| it.to_string());

    let symptom = agent.symptom.as_ref().map(|it| format!("{} {}", icon::WARNING, capitalized(it)));
    [agent.name.to_string(), agent.team.to_string(), state, behavior, task, symptom.unwrap_or_default()]
}

/// A column that is empty for all agents is left out.
fn paint_row(ui: &Ui, rect: Rect, texts: [&str; 6], is_used: [bool; 6], color_of: impl Fn(usize) -> Color32) {
    let shown = || (0..COLUMNS.len()).filter(|&column| is_used[column]);
    let whole = shown().map(|column| COLUMNS[column].1).sum::<f32>();
    let mut left = rect.left() + 5.0;
    for column in shown() {
        let width = (rect.width() - 5.0) * COLUMNS[column].1 / whole;
        let text = one_line(ui.painter(), texts[column], (theme::BODY, color_of(column)), width - 6.0);
        ui.painter().galley(pos2(left, rect.center().y - text.size().y / 2.0), text, color_of(column));
        left += width;
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    padded(ui, |ui| {
        let Some(frame) = session.play.as_ref().map(|play| play.frame.clone()) else {
            return hint(ui, "Press Play to list every agent and what it is doing.");
        };
        let palette = palette(ui);
        let words = ui_state.local::<AgentFilter>().0.to_lowercase();
        let fits = |agent: &&AgentSummary| {
            let text = std::cell::LazyCell::new(|| cells(agent).join(" ").to_lowercase());
            words.split_whitespace().all(|word| text.contains(word))
        };
        let all = frame.agents.iter().filter(|agent| agent.part.is_none());
        let rows = Vec::from_iter(all.clone().filter(fits));
        ui.horizontal(|ui| {
            let filter = ui.add(
                TextEdit::singleline(&mut ui_state.local::<AgentFilter>().0)
                    .hint_text("Filter by any column")
                    .desired_width(240.0),
            );
            filter.widget_info(|| WidgetInfo::labeled(WidgetType::TextEdit, true, "Filter agents"));
            let total = count(all.clone().count(), "agent");
            ui.weak(if words.trim().is_empty() { total } else { format!("{} of {total}", rows.len()) });
        });
        let has = |lane: usize| all.clone().any(|it| !it.doing[lane].is_empty());
        let is_used = [true, true, has(0), has(1), true, all.clone().any(|it| it.symptom.is_some())];
        ui.spacing_mut().item_spacing.y = 0.0;
        let width = ui.available_width();
        paint_row(
            ui,
            Rect::from_min_size(ui.cursor().min, vec2(width, LINE_HEIGHT)),
            COLUMNS.map(|it| it.0),
            is_used,
            |_| palette.weak,
        );
        ui.add_space(LINE_HEIGHT);
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
            ui,
            LINE_HEIGHT,
            rows.len(),
            |ui, range| {
                for agent in &rows[range] {
                    let (rect, response) = ui.allocate_exact_size(vec2(width, LINE_HEIGHT), Sense::CLICK);
                    let cells = cells(agent);
                    let is_watched = session.agent.as_deref() == Some(&agent.name);
                    let label =
                        || Vec::from_iter(cells.iter().map(String::as_str).filter(|it| !it.is_empty())).join(", ");
                    response
                        .widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, is_watched, label()));
                    if is_watched || response.hovered() {
                        ui.painter().rect_filled(
                            rect,
                            RADIUS,
                            if is_watched { palette.selected } else { palette.control },
                        );
                    }
                    paint_row(ui, rect, cells.each_ref().map(String::as_str), is_used, |column| {
                        if column == 5 { palette.caution } else { palette.text }
                    });
                    let response = if agent.symptom.is_some() { response.on_hover_text(&cells[5]) } else { response };
                    if response.clicked() {
                        session.switch_agent(&agent.name);
                    }
                }
            },
        );
    });
}
