//! Loads system fonts on demand, for characters that the built-in font lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use eframe::egui::{Context, Event, FontData, FontFamily, ImeEvent};
use skrifa::MetadataProvider;

use crate::theme::TYPEFACE;
use crate::workers::background::Background;

pub struct Fonts {
    finder: Background<BTreeSet<char>, ()>,
    wanted: BTreeSet<char>,
}

/// The `letters` that the font has glyphs for.
fn covered(font: &[u8], index: u32, letters: &BTreeSet<char>) -> BTreeSet<char> {
    let map = skrifa::FontRef::from_index(font, index).map(|font| font.charmap());
    letters.iter().copied().filter(|&letter| map.as_ref().is_ok_and(|map| map.map(letter).is_some())).collect()
}

impl Fonts {
    pub fn new(ctx: &Context) -> Self {
        let ctx = ctx.clone();
        let mut system = None;
        let mut loaded = Vec::new();
        let find = move |mut missing: BTreeSet<char>, _: &dyn Fn(())| {
            missing = &missing - &covered(TYPEFACE, 0, &missing);
            if missing.is_empty() {
                return;
            }
            let system: &mut fontdb::Database = system.get_or_insert_with(|| {
                let mut system = fontdb::Database::new();
                system.load_system_fonts();
                system
            });
            let mut faces: Vec<_> = system.faces().filter(|face| face.style == fontdb::Style::Normal).collect();
            faces.sort_by_key(|face| {
                (
                    !loaded.contains(&face.id),
                    face.weight != fontdb::Weight::NORMAL,
                    face.monospaced,
                    !face.post_script_name.contains("Sans"),
                )
            });
            for face in faces {
                let found =
                    system.with_face_data(face.id, |font, index| covered(font, index, &missing)).unwrap_or_default();
                if !found.is_empty() && !loaded.contains(&face.id) {
                    loaded.push(face.id);
                    let fallback = |family| InsertFontFamily { family, priority: FontPriority::Lowest };
                    let families = Vec::from([FontFamily::Proportional, FontFamily::Monospace].map(fallback));
                    let data = system
                        .with_face_data(face.id, |font, index| FontData { index, ..FontData::from_owned(font.into()) });
                    if let Some(data) = data {
                        ctx.add_font(FontInsert::new(&face.post_script_name, data, families));
                    }
                    ctx.request_repaint();
                }
                missing = &missing - &found;
                if missing.is_empty() {
                    break;
                }
            }
        };
        Self { finder: Background::new(Arc::new(|| {}), find), wanted: BTreeSet::new() }
    }

    /// Finds fonts for the characters in the project, and for those that the user types.
    pub fn update(&mut self, ctx: &Context, in_project: &BTreeSet<char>) {
        let before = self.wanted.len();
        ctx.input(|input| {
            let typed = input.events.iter().flat_map(|event| match event {
                Event::Text(text)
                | Event::Paste(text)
                | Event::Ime(ImeEvent::Commit(text) | ImeEvent::Preedit { text, .. }) => text.chars(),
                _ => "".chars(),
            });
            self.wanted
                .extend(typed.chain(in_project.iter().copied()).filter(|it| !it.is_ascii() && it.is_alphanumeric()));
        });
        if self.wanted.len() > before {
            self.finder.start(self.wanted.clone());
        }
    }
}
