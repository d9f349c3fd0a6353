//! Cut, copy and paste. What is copied is text, so it can go to another project, or into a message.

use prowl_core::logic::{AssetKind, AssetPath};
use ron::extensions::Extensions;
use serde::Serialize;

use super::{PasteResult, Session};

pub fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// A value as text for the clipboard.
pub fn to_clipboard_text(value: &impl Serialize) -> Option<String> {
    ron_options().to_string_pretty(value, ron::ser::PrettyConfig::new().new_line("\n")).ok()
}

/// The selection as text.
pub fn copy(session: &Session) -> Option<String> {
    session.selected_model()?.copy_selected(session)
}

pub fn cut(session: &mut Session) -> Option<String> {
    let model = session.selected_model()?;
    let text = model.copy_selected(session)?;
    model.remove_selected(session, "Cut");
    Some(text)
}

/// Pastes into `document`, or into the level.
pub fn paste(session: &mut Session, text: &str, document: Option<&AssetPath>) {
    for model in AssetKind::CREATABLE.map(session.models) {
        match model.paste(session, text, document) {
            PasteResult::NotRecognized => {}
            PasteResult::Handled => return,
            PasteResult::NeedsDocument(kind) => return session.tell(format!("Open {kind} to paste that into.")),
        }
    }
    session.tell("The clipboard holds nothing that Prowl can paste.".to_owned());
}
