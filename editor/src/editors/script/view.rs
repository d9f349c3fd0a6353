//! A script's text, with highlighting, and with errors at their lines.

use std::sync::LazyLock;

use eframe::egui::cache::{ComputerMut, FrameCache};
use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::{
    Align, Align2, CollapsingHeader, Color32, Frame, Id, Margin, Rect, RichText, ScrollArea, TextBuffer, TextEdit,
    TextFormat, Ui, pos2,
};
use egui_code_editor::{Syntax, Token, TokenType};
use prowl_core::logic::{AssetPath, Severity};
use prowl_core::project::{Asset, script_functions};

use crate::session::Session;
use crate::text::with_quotes;
use crate::theme::{self, palette, palette_of};
use crate::widgets::{heading, hint, padded};

const GUTTER: i8 = 38;
const EXAMPLE: &str = "let greeting = \"Hello\";   // a field\n\nfn on_start() {\n    print(this.greeting);\n}";

static RHAI: LazyLock<Syntax> = LazyLock::new(|| {
    let keywords = "let const fn if else switch for in while loop do until break continue return throw try catch this";
    Syntax::new("Rhai")
        .with_comment("//")
        .with_comment_multiline(["/*", "*/"])
        .with_quotes(['"', '\'', '`'])
        .with_keywords(keywords.split(' ').collect::<std::collections::BTreeSet<_>>())
        .with_special(["true", "false", "Running", "Succeeded", "Failed"])
});

#[derive(Default)]
struct Highlighter;

/// The cache key is the text, and whether the theme is dark.
impl ComputerMut<(&str, bool), LayoutJob> for Highlighter {
    fn compute(&mut self, (text, is_dark): (&str, bool)) -> LayoutJob {
        let palette = palette_of(is_dark);
        let mut job = LayoutJob::default();
        for token in Token::default().tokens(&RHAI, text) {
            let color = match token.ty() {
                TokenType::Comment(_) => palette.weak,
                TokenType::Keyword => palette.keyword,
                TokenType::Function => palette.accent,
                TokenType::Str(_) => palette.good,
                TokenType::Numeric(_) | TokenType::Special => palette.caution,
                _ => palette.text,
            };
            job.append(token.buffer(), 0.0, TextFormat::simple(theme::CODE, color));
        }
        // The cursor is an index into the text, so use no highlighting if the tokenizer has changed the text.
        if job.text == text {
            job
        } else {
            LayoutJob::simple(text.to_owned(), theme::CODE, palette.text, f32::INFINITY)
        }
    }
}

/// An error or a warning in a script.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Problem {
    severity: Severity,
    /// The first line is 1.
    line: Option<usize>,
    message: String,
}

/// The problems that the checker and the current run have found, errors first.
fn problems(session: &Session, path: &AssetPath) -> Vec<Problem> {
    let checked = session.project.findings().iter().filter(|finding| finding.file == *path);
    let played = session.play.iter().flat_map(|play| &play.script_errors).filter_map(|error| {
        let (line, message) = error.strip_prefix(path.as_str())?.split_once(": ")?;
        let line = line.trim_start_matches(':').parse().ok();
        Some(Problem { severity: Severity::Error, line, message: message.to_owned() })
    });
    let checked = checked.map(|it| Problem { severity: it.severity, line: it.line, message: it.message.clone() });
    let mut problems: Vec<_> = checked.chain(played).collect();
    problems.sort();
    problems.dedup();
    problems
}

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, text: &str, wanted_line: Option<usize>) {
    let problems = problems(session, path);
    let mut edited = text.to_owned();
    // Errors are at the bottom, so that the text does not move when they appear.
    eframe::egui::Panel::bottom(Id::new((path, "errors"))).frame(Frame::NONE).show(ui, |ui| {
        padded(ui, |ui| {
            for Problem { severity, line, message } in problems.iter().take(3) {
                let (icon, color) = theme::severity_look(ui, *severity);
                let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
                ui.colored_label(color, format!("{icon} {place}{}", with_quotes(message)));
            }
            if problems.is_empty() {
                ui.weak("No errors. Edits apply while playing.");
            }
        });
    });
    let room = ui.available_size();
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let key = (text.as_str(), ui.visuals().dark_mode);
            let job =
                ui.memory_mut(|memory| memory.caches.cache::<FrameCache<LayoutJob, Highlighter>>().get(key).clone());
            ui.painter().layout_job(job)
        };
        let frame = Frame::NONE.inner_margin(Margin { left: GUTTER, right: 8, top: 6, bottom: 6 });
        let field = TextEdit::multiline(&mut edited)
            .id(Id::new((path, "code")))
            .code_editor()
            .font(theme::CODE)
            .frame(frame)
            .hint_text(EXAMPLE)
            .desired_width(room.x)
            .min_size(room)
            .layouter(&mut layouter)
            .show(ui);
        ui.ctx().accesskit_node_builder(field.response.id, |node| node.set_label("Script text"));
        for (row, number) in field.galley.rows.iter().zip(1..) {
            let band = Rect::from_x_y_ranges(
                ui.clip_rect().x_range(),
                row.rect().translate(field.galley_pos.to_vec2()).y_range(),
            );
            if wanted_line == Some(number) {
                let start = text.split_inclusive('\n').take(number - 1).map(|line| line.chars().count()).sum::<usize>();
                let mut state = field.state.clone();
                let end = start + row.char_count_excluding_newline().0;
                state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(start), CCursor::new(end))));
                state.store(ui.ctx(), field.response.id);
                field.response.request_focus();
                ui.scroll_to_rect(band, Some(Align::Center));
            }
            if ui.is_rect_visible(band) {
                let worst = problems.iter().find(|problem| problem.line == Some(number));
                let (color, tint) = worst.map_or((palette(ui).weak, Color32::TRANSPARENT), |problem| {
                    let (_, color) = theme::severity_look(ui, problem.severity);
                    (color, color.gamma_multiply(0.14))
                });
                ui.painter().rect_filled(band, 0, tint);
                ui.painter().text(
                    pos2(field.galley_pos.x - 10.0, band.top()),
                    Align2::RIGHT_TOP,
                    number,
                    theme::CODE,
                    color,
                );
            }
        }
    });
    if edited != text {
        session.docs.set("Edit script", path, Asset::Script(edited));
    }
}

/// For the inspector: a script's own functions, and the functions that it can call.
pub fn outline(ui: &mut Ui, session: &Session, path: &AssetPath) {
    if let Some(script) = session.project.script(path).filter(|script| !script.functions.is_empty()) {
        heading(ui, "Functions in this script");
        ui.label(script.functions.join(", "));
    } else {
        hint(
            ui,
            "A top-level let declares a field, which functions access as this.name. Assign the script to an entity.",
        );
    }
    heading(ui, "Functions you can call");
    let functions: Vec<_> = script_functions().collect();
    for group in functions.chunk_by(|a, b| a[0] == b[0]) {
        CollapsingHeader::new(group[0][0]).show_unindented(ui, |ui| {
            for [_, signature, description] in group {
                ui.label(RichText::new(*signature).font(theme::CODE)).on_hover_text(description.replace('`', ""));
            }
        });
    }
}
