//! The commands that belong to the editor of one kind of asset.

use eframe::egui::KeyboardShortcut;

use super::{Command, Entry, UiState};
use crate::session::Session;

/// A command that carries its own code, so that it can live in its editor's folder. Declare each as a `static`.
#[derive(Debug)]
pub struct EditorCommand {
    pub name: &'static str,
    pub icon: &'static str,
    pub description: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub is_enabled: fn(&Session, &UiState) -> bool,
    pub run: fn(&mut Session, &mut UiState),
    /// Changes the menu entry, for a command whose name depends on the selection.
    pub relabel: Option<fn(&Session, &mut Entry)>,
}

impl EditorCommand {
    pub fn command(&'static self) -> Command {
        Command::Editor(self)
    }
}

impl PartialEq for EditorCommand {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
