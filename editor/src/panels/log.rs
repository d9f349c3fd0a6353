//! What the agents and the editor have done, oldest first.

use eframe::egui::{Label, RichText, ScrollArea, Ui, vec2};

use crate::session::Session;
use crate::theme::{icon, palette};
use crate::widgets::{hint, padded};

const LINE_HEIGHT: f32 = 19.0;

pub fn show(ui: &mut Ui, session: &Session) {
    padded(ui, |ui| {
        if session.log.lines().is_empty() {
            let is_playing = session.play.is_some();
            let text = if is_playing {
                "Nothing has been logged yet."
            } else {
                "Press Play to see a log of what the agents do."
            };
            return hint(ui, text);
        }
        ui.spacing_mut().item_spacing = vec2(8.0, 0.0);
        ui.spacing_mut().interact_size.y = LINE_HEIGHT;
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            LINE_HEIGHT,
            session.log.lines().len(),
            |ui, range| {
                for line in session.log.lines().range(range) {
                    ui.horizontal(|ui| {
                        if let Some((time, agent)) = &line.source {
                            ui.label(RichText::new(format!("{time:6.2} s")).monospace().weak());
                            ui.colored_label(palette(ui).accent, agent);
                        }
                        let text = if line.is_warning {
                            RichText::new(format!("{} {}", icon::WARNING, line.text)).color(palette(ui).caution)
                        } else {
                            RichText::new(&line.text)
                        };
                        ui.add(Label::new(text).truncate());
                    });
                }
            },
        );
    });
}
