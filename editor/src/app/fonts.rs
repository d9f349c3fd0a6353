//! Borrows the system's fonts for letters that the built-in one lacks, once a project or the user has need of them.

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

/// Those of some letters that a font has.
fn covered(font: &[u8], index: u32, letters: &BTreeSet<char>) -> BTreeSet<char> {
    let map = skrifa::FontRef::from_index(font, index).map(|font| font.charmap());
    letters.iter().copied().filter(|&letter| map.as_ref().is_ok_and(|map| map.map(letter).is_some())).collect()
}

impl Fonts {
    pub fn new(ctx: &Context) -> Self {
        let (ctx, mut system, mut borrowed) = (ctx.clone(), None, Vec::new());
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
                    !borrowed.contains(&face.id),
                    face.weight != fontdb::Weight::NORMAL,
                    face.monospaced,
                    !face.post_script_name.contains("Sans"),
                )
            });
            for face in faces {
                let found =
                    system.with_face_data(face.id, |font, index| covered(font, index, &missing)).unwrap_or_default();
                if !found.is_empty() && !borrowed.contains(&face.id) {
                    borrowed.push(face.id);
                    let last_resort = |family| InsertFontFamily { family, priority: FontPriority::Lowest };
                    let families = Vec::from([FontFamily::Proportional, FontFamily::Monospace].map(last_resort));
                    let data = system
                        .with_face_data(face.id, |font, index| FontData { index, ..FontData::from_owned(font.into()) });
                    data.into_iter()
                        .for_each(|data| ctx.add_font(FontInsert::new(&face.post_script_name, data, families.clone())));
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

    /// Looks after the letters of a project, and those that are being typed.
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
