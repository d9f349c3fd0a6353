//! A row of a list or an outline.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, Color32, Id, LayerId, Order, Rect, Response, Sense, StrokeKind, TextFormat, Ui, WidgetInfo, WidgetType,
    pos2, vec2,
};
use prowl_core::logic::Severity;

use crate::theme::{self, RADIUS, ROW_HEIGHT, palette};

/// An icon, a text, and a status at the right.
#[derive(Default)]
pub struct Row<'a> {
    /// The indent, in points.
    pub indent: f32,
    pub icon: &'a str,
    pub icon_color: Option<Color32>,
    pub text: &'a str,
    /// Dimmed text after the main text.
    pub detail: &'a str,
    pub is_selected: bool,
    /// Draws the text dimmed and struck through.
    pub is_off: bool,
    /// Tints the whole row.
    pub glow: Option<Color32>,
    /// An icon, a word or both, and their color.
    pub status: Option<(String, Color32)>,
    /// Only the icon of the status is drawn. A screen reader still gets the word.
    pub hides_status_word: bool,
    pub problem: Option<Severity>,
    /// Wraps the text onto more lines instead of truncating it.
    pub wraps: bool,
}

impl Row<'_> {
    pub fn is_next_in_view(ui: &Ui) -> bool {
        ui.is_rect_visible(Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT)))
    }

    pub fn show(self, ui: &mut Ui, id: Id) -> Response {
        let palette = palette(ui);
        let width = ui.available_width();
        if !self.wraps && !Self::is_next_in_view(ui) {
            return self.allocate(ui, id, ROW_HEIGHT);
        }
        let problem = self.problem.map(|severity| theme::severity_look(ui, severity));
        let status = self.status.as_ref().map(|(status, color)| match status.split_once(' ') {
            Some((icon, _)) if self.hides_status_word => (icon, *color),
            _ => (status.as_str(), *color),
        });
        let badges: Vec<_> = problem
            .into_iter()
            .chain(status)
            .map(|(text, color)| super::one_line(ui.painter(), text, (theme::SMALL, color), width * 0.55))
            .collect();
        let text_start = self.indent + 26.0;
        let room = width - text_start - badges.iter().map(|badge| badge.size().x + 6.0).sum::<f32>() - 4.0;

        let mut format = TextFormat::simple(theme::BODY, palette.text);
        if self.is_off {
            format.color = palette.weak;
            format.strikethrough = (1.0, palette.weak).into();
        }
        let mut job = LayoutJob::single_section(self.text.to_owned(), format);
        job.append(
            &if self.wraps { with_units_attached(self.detail) } else { self.detail.to_owned() },
            6.0,
            TextFormat::simple(theme::BODY, palette.weak),
        );
        job.wrap = if self.wraps { TextWrapping::wrap_at_width(room) } else { TextWrapping::truncate_at_width(room) };
        job.break_on_newline = self.wraps;
        let text = ui.painter().layout_job(job);

        let height = if self.wraps { (text.size().y + 8.0).max(ROW_HEIGHT) } else { ROW_HEIGHT };
        let response = self.allocate(ui, id, height);
        let rect = response.rect;

        let painter = ui.painter();
        if self.is_selected || response.hovered() {
            painter.rect_filled(rect, RADIUS, if self.is_selected { palette.selected } else { palette.control });
        }
        if let Some(glow) = self.glow {
            painter.rect_filled(rect.shrink2(vec2(0.0, 0.5)), RADIUS, glow.gamma_multiply(0.15));
            painter.rect_filled(rect.with_max_x(rect.left() + 3.0), 1, glow);
        }
        let first_line = rect.top() + ROW_HEIGHT / 2.0;
        let icon_color = if self.is_off { palette.weak } else { self.glow.or(self.icon_color).unwrap_or(palette.weak) };
        painter.text(
            pos2(rect.left() + text_start - 12.0, first_line),
            Align2::CENTER_CENTER,
            self.icon,
            theme::ICON,
            icon_color,
        );
        let was_truncated = text.elided;
        painter.galley(pos2(rect.left() + text_start, rect.center().y - text.size().y / 2.0), text, palette.text);
        let mut right = rect.right();
        for badge in badges {
            right -= badge.size().x + 6.0;
            painter.galley(pos2(right, first_line - badge.size().y / 2.0), badge, palette.text);
        }
        if was_truncated { response.on_hover_text(self.whole_text()) } else { response }
    }

    fn whole_text(&self) -> String {
        format!("{} {}", self.text, self.detail).trim_end().to_owned()
    }

    fn allocate(&self, ui: &mut Ui, id: Id, height: f32) -> Response {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo {
            current_text_value: self.status.as_ref().map(|(status, _)| status.clone()),
            ..WidgetInfo::selected(WidgetType::SelectableLabel, true, self.is_selected, self.whole_text())
        });
        if self.is_selected {
            // Scroll to a row that has just become selected, because it may have been selected in another panel.
            let pass = ui.ctx().cumulative_pass_nr();
            let last_selected = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<u64>(id), pass));
            if last_selected + 1 < pass {
                response.scroll_to_me(None);
            }
        }
        response
    }
}

/// Uses non-breaking spaces, so that a line never breaks between a number and its unit.
fn with_units_attached(text: &str) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    before
        .zip(text.chars())
        .map(|(before, letter)| if letter == ' ' && before.is_ascii_digit() { '\u{a0}' } else { letter })
        .collect()
}

/// Shows where a dragged row would land: on a line if `rect` has no height, and otherwise inside that row.
pub fn drop_marker(ui: &Ui, rect: Rect) {
    let accent = palette(ui).accent;
    if rect.height() == 0.0 {
        ui.painter().hline(rect.x_range(), rect.top(), (2.0, accent));
        ui.painter().circle_filled(rect.left_top(), 3.5, accent);
    } else {
        ui.painter().rect_stroke(rect, RADIUS, (2.0, accent), StrokeKind::Inside);
    }
}

/// Shows what is being dragged, next to the pointer.
pub fn drag_label(ui: &Ui, text: &str) {
    let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::new("dragged")));
    let palette = palette(ui);
    let text = painter.layout_no_wrap(text.to_owned(), theme::SMALL, palette.text);
    let rect = Rect::from_min_size(pointer + vec2(18.0, 14.0), text.size());
    painter.rect(rect.expand2(vec2(6.0, 3.0)), RADIUS, palette.selected, (1.0, palette.accent), StrokeKind::Inside);
    painter.galley(rect.min, text, palette.text);
}
