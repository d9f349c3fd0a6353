//! The one table of commands, from which menus, the toolbar and shortcuts are all made.

use eframe::egui::{Key, KeyboardShortcut, Modifiers};
use prowl_runtime::logic::AssetKind;
use prowl_samples::Sample;

use crate::session::Session;
use crate::theme::{asset_icon, icon};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    NewProject,
    OpenProject,
    /// By its name.
    OpenSample(&'static str),
    NewAsset(AssetKind),
    Import,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    Duplicate,
    MoveUp,
    MoveDown,
    Delete,
    FrameSelection,
    FrameLevel,
    TopView,
    SwitchTheme,
    ResetLayout,
    Bake,
    PlayOrPause,
    Step,
    Stop,
}

pub struct Entry {
    pub command: Command,
    pub menu: &'static str,
    pub name: &'static str,
    pub icon: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub description: &'static str,
}

pub const MENUS: [&str; 4] = ["File", "Edit", "View", "Run"];

/// In the order of the menus.
#[rustfmt::skip]
pub fn table() -> Vec<Entry> {
    use AssetKind as Kind;
    use Command::*;
    let keys = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
    let (plain, ctrl, shift, alt) = (Modifiers::NONE, Modifiers::COMMAND, Modifiers::SHIFT, Modifiers::ALT);
    let entry = |menu, command, name, icon, shortcut, description| Entry { command, menu, name, icon, shortcut, description };
    let new = |kind, name, description| entry("File", NewAsset(kind), name, asset_icon(Some(kind)), None, description);
    let sample = |sample: &Sample, name, icon| entry("File", OpenSample(sample.name), name, icon, None, sample.description);
    vec![
        entry("File", NewProject, "New project…", icon::FOLDER_PLUS, keys(ctrl, Key::N), "Start a project in a new folder."),
        entry("File", OpenProject, "Open project…", icon::FOLDER_OPEN, keys(ctrl, Key::O), "Open a folder with a prowl.ron."),
        sample(&prowl_samples::GUARD, "Open the guard sample", icon::SHIELD),
        sample(&prowl_samples::HUNTERS, "Open the hunters sample", icon::BINOCULARS),
        sample(&prowl_samples::ARENA, "Open the arena sample", icon::SWORD),
        sample(&prowl_samples::VILLAGE, "Open the village sample", icon::HOUSE),
        sample(&prowl_samples::CROSSINGS, "Open the crossings sample", icon::PATH),
        sample(&prowl_samples::GATEHOUSE, "Open the gatehouse sample", icon::CODE),
        new(Kind::Tree, "New behaviour tree…", "Tasks, run in order or by priority."),
        new(Kind::Machine, "New state machine…", "States that each run some logic, and transitions between them."),
        new(Kind::Behavior, "New utility behaviour…", "Something to do, with a score for how much it is worth doing."),
        new(Kind::Archetype, "New archetype…", "A set of utility behaviours, of which the best runs."),
        new(Kind::Query, "New environment query…", "Candidate places, and tests that pick the best."),
        new(Kind::Prefab, "New prefab…", "A saved set of parts, for levels to place and spawners to make."),
        new(Kind::Script, "New script…", "Rhai functions that trees call, and callbacks for what happens to an entity."),
        new(Kind::Kinds, "New list of game nodes…", "Declare nodes that the game will implement, and what stands in for them here."),
        new(Kind::Level, "New level…", "Geometry, bake settings and agents."),
        entry("File", Import, "Import level…", icon::DOWNLOAD_SIMPLE, keys(ctrl, Key::I), "Link an OBJ, glTF or GLB file."),
        entry("File", Save, "Save", icon::FLOPPY_DISK, keys(ctrl, Key::S), "Write every file that was edited."),
        entry("File", SaveAs, "Save as…", icon::COPY, keys(ctrl | shift, Key::S), "Write the whole project to a new folder."),
        entry("File", Quit, "Quit", icon::SIGN_OUT, keys(ctrl, Key::Q), "Close Prowl."),
        entry("Edit", Undo, "Undo", icon::ARROW_U_UP_LEFT, keys(ctrl, Key::Z), "Take back the last edit."),
        entry("Edit", Redo, "Redo", icon::ARROW_U_UP_RIGHT, keys(ctrl | shift, Key::Z), "Make the edit that was taken back."),
        entry("Edit", Duplicate, "Duplicate", icon::COPY_SIMPLE, keys(ctrl, Key::D), "Copy what is selected."),
        entry("Edit", MoveUp, "Move up", icon::ARROW_UP, keys(alt, Key::ArrowUp), "Put what is selected one place earlier."),
        entry("Edit", MoveDown, "Move down", icon::ARROW_DOWN, keys(alt, Key::ArrowDown), "Put what is selected one place later."),
        entry("Edit", Delete, "Delete", icon::TRASH, keys(plain, Key::Delete), "Remove what is selected."),
        entry("View", FrameSelection, "Frame selection", icon::CROSSHAIR, keys(plain, Key::F), "Bring the camera to what is selected."),
        entry("View", FrameLevel, "Frame level", icon::CORNERS_OUT, keys(plain, Key::Home), "Show the whole level."),
        entry("View", TopView, "Top view", icon::ARROW_LINE_DOWN, keys(plain, Key::T), "Look straight down."),
        entry("View", SwitchTheme, "Switch theme", icon::CIRCLE_HALF, None, "Change between dark and light."),
        entry("View", ResetLayout, "Reset layout", icon::LAYOUT, None, "Put the panels back where they started."),
        entry("Run", Bake, "Bake", icon::POLYGON, keys(ctrl, Key::B), "Bake the level's navmesh, and save it beside the level."),
        entry("Run", PlayOrPause, "Play", icon::PLAY, keys(plain, Key::F5), "Run the level, or pause it. A stale navmesh is baked first."),
        entry("Run", Step, "Step", icon::SKIP_FORWARD, keys(plain, Key::F10), "Pause, and run one tick."),
        entry("Run", Stop, "Stop", icon::STOP, keys(shift, Key::F5), "End the run, and put the level back as it was."),
    ]
}

impl Command {
    /// Its row of the table, as it reads just now.
    pub fn entry(self, session: &Session) -> Entry {
        let entry = table().into_iter().find(|entry| entry.command == self).expect("every command is in the table");
        match self {
            Self::PlayOrPause if session.play.as_ref().is_some_and(|play| !play.is_paused) => {
                Entry { name: "Pause", icon: icon::PAUSE, ..entry }
            }
            _ => entry,
        }
    }

    /// The edit that undoing or redoing would be about.
    pub fn subject(self, session: &Session) -> Option<&str> {
        match self {
            Self::Undo => session.docs.history().undo_name(),
            Self::Redo => session.docs.history().redo_name(),
            _ => None,
        }
    }

    pub fn is_enabled(self, session: &Session) -> bool {
        match self {
            Self::Undo | Self::Redo => self.subject(session).is_some(),
            Self::Duplicate | Self::MoveUp | Self::MoveDown | Self::Delete => session.selection.is_part(),
            Self::Bake | Self::PlayOrPause | Self::Step => session.level().is_some(),
            Self::Stop => session.play.is_some() || session.is_about_to_play(),
            _ => true,
        }
    }

    /// While text is being typed, other shortcuts belong to the text.
    pub fn works_while_typing(self) -> bool {
        matches!(
            self,
            Self::Save | Self::SaveAs | Self::Quit | Self::Bake | Self::PlayOrPause | Self::Step | Self::Stop
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_name_or_a_shortcut() {
        let table = table();
        for (index, entry) in table.iter().enumerate() {
            assert!(MENUS.contains(&entry.menu), "{} is in no menu", entry.name);
            for earlier in &table[..index] {
                assert!(
                    entry.name != earlier.name && entry.command != earlier.command,
                    "{} is listed twice",
                    entry.name
                );
                assert!(
                    entry.shortcut.is_none() || entry.shortcut != earlier.shortcut,
                    "{} clashes with {}",
                    entry.name,
                    earlier.name
                );
            }
        }
    }

    #[test]
    fn every_kind_of_asset_can_be_made() {
        assert!(
            AssetKind::CREATABLE
                .iter()
                .all(|&kind| table().iter().any(|entry| entry.command == Command::NewAsset(kind)))
        );
    }
}
