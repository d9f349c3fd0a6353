//! Everything that the user can ask for by name.

mod table;
mod ui_state;

use eframe::egui::{Key, KeyboardShortcut, Modifiers};
use prowl_core::logic::AssetKind;
use prowl_debug::Moment;

use crate::editors::level::edits::Placeable;
use crate::editors::shared::logic_view::ViewMode;
use crate::export::Format;
use crate::panels::Panel;
use crate::session::{NameKind, Selection, Session};
use crate::theme::icon;
use crate::viewport::{Gait, GizmoMode, Layer, ProbeKind, StimulusKind};
use crate::workers::overlay::OverlayView;
pub use table::{MENUS, table};
pub use ui_state::{Chooser, Pane, Request, UiState};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    StartPage,
    NewProject,
    OpenProject,
    /// By its name.
    OpenSample(&'static str),
    NewAsset(AssetKind),
    Import,
    ImportTrees,
    ExportTree(Format),
    Save,
    SaveAs,
    CloseDocument,
    Quit,

    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    MoveUp,
    MoveDown,
    EditFields,
    Rename,
    DeleteAsset,
    FindUsages,
    RenameAny(NameKind),
    FindAny(NameKind),
    Search,

    AddNode,
    Wrap,
    Unwrap,
    ChangeKind,
    Disable,
    MoveIn,
    MoveOut,
    Extract,
    OpenBody,
    FoldAll,
    UnfoldAll,
    AddState,
    AddTransition,

    Bake,
    CancelBake,
    RebakeOnEdit,
    MakePrefab,
    Place(Placeable),
    Gizmo(GizmoMode),
    Snap,
    Probe(ProbeKind),
    Hide,
    ShowAll,
    CutOff,

    Palette,
    ViewAs(ViewMode),
    FitGraph,
    FrameSelection,
    FrameLevel,
    TopView,
    FollowAgent,
    Layer(Layer),
    NavmeshView(OverlayView),
    ShowPanel(Panel),
    NextDocument,
    Maximize,
    SwitchTheme,
    ResetLayout,

    PlayOrPause,
    Step,
    StepBack,
    GoToEnd,
    Stop,
    Why,
    Break(Moment),
    BreakOnKey,
    Faster,
    Slower,
    FreezeBrains,
    KeepWhatIf,
    Attach,
    SendToGame,
    OpenRecording,
    SaveRecording,
    SaveAsScenario,
    RunScenarios,
    RunScenario,
    Gait(Gait),
    Stimulus(StimulusKind),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub command: Command,
    pub menu: &'static str,
    pub submenu: Option<&'static str>,
    /// A line goes above it in its menu.
    pub starts_group: bool,
    pub name: &'static str,
    pub icon: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub description: &'static str,
}

impl Entry {
    /// Whether its shortcut would type a letter, and so is not to be taken where letters are wanted.
    pub fn is_letter(&self) -> bool {
        self.shortcut
            .is_some_and(|keys| keys.logical_key.name().len() == 1 && !keys.modifiers.command && !keys.modifiers.alt)
    }

    pub fn matches(&self, modifiers: Modifiers, key: Key) -> bool {
        self.shortcut.is_some_and(|keys| keys.logical_key == key && modifiers.matches_exact(keys.modifiers))
    }
}

impl Command {
    /// Its row of the table, as it reads just now.
    pub fn entry(self, session: &Session) -> Entry {
        let entry = *table().iter().find(|entry| entry.command == self).expect("every command is in the table");
        match self {
            Self::PlayOrPause if session.play.as_ref().is_some_and(|play| !play.is_paused) => {
                Entry { name: "Pause", icon: icon::PAUSE, ..entry }
            }
            Self::Disable if session.are_nodes_disabled() => {
                Entry { name: "Enable", icon: icon::CHECK_CIRCLE, ..entry }
            }
            Self::Stop if session.play.as_ref().is_some_and(|play| play.game.is_some()) => Entry {
                name: "Detach",
                icon: icon::PLUGS,
                description: "Stop watching the game, which runs on.",
                ..entry
            },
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

    pub fn is_enabled(self, session: &Session, ui_state: &UiState) -> bool {
        let (selection, is_playing) = (&session.selection, session.play.is_some());
        let document_is = |kind| ui_state.document(session).is_some_and(|path| path.kind() == Some(kind));
        let machine = || session.docs.assets().machine(&ui_state.document(session)?);
        match self {
            Self::Undo | Self::Redo => self.subject(session).is_some(),
            Self::Duplicate | Self::MoveUp | Self::MoveDown | Self::Delete | Self::EditFields => selection.is_part(),
            Self::Cut | Self::Copy => selection.is_part() && !matches!(selection, Selection::Waypoint(..)),
            Self::Rename => session.selected_name().is_some() || selection.is_in_level(),
            Self::FindUsages => session.selected_name().is_some(),
            Self::DeleteAsset => matches!(selection, Selection::Asset(_)) && session.selected_name().is_some(),
            Self::CloseDocument | Self::NextDocument => ui_state.front.is_some(),
            Self::AddNode | Self::SelectAll | Self::FoldAll | Self::UnfoldAll => document_is(AssetKind::Tree),
            Self::Wrap | Self::ChangeKind | Self::Disable | Self::MoveIn | Self::MoveOut | Self::Extract => {
                matches!(selection, Selection::Node(..))
            }
            Self::ExportTree(_) => document_is(AssetKind::Tree),
            Self::Unwrap => matches!(session.selected_branches()[..], [only] if !only.children.is_empty()),
            Self::OpenBody => session.selected_body().is_some(),
            Self::AddState => machine().is_some(),
            Self::AddTransition => machine().is_some_and(|machine| !machine.states.is_empty()),
            Self::ViewAs(_) | Self::FitGraph => document_is(AssetKind::Tree) || document_is(AssetKind::Machine),
            Self::Place(Placeable::Waypoint) => !is_playing && selection.entity().is_some(),
            Self::Place(what) => session.level().is_some() && !(is_playing && what.waits_for_next_play()),
            Self::Gizmo(_) | Self::Snap => !is_playing,
            Self::CancelBake => session.baker.progress().is_some(),
            Self::MakePrefab => matches!(selection, Selection::Entity(_)),
            Self::RunScenario => document_is(AssetKind::Scenario),
            Self::FreezeBrains => is_playing,
            Self::Hide => matches!(selection, Selection::Piece(_)),
            Self::ShowAll => !session.hidden.is_empty(),
            Self::CutOff => session.baker.staged.bounds().is_some(),
            Self::Bake | Self::PlayOrPause | Self::Step | Self::Probe(_) => session.level().is_some(),
            Self::Stop => is_playing || session.is_about_to_play(),
            Self::Gait(_) | Self::Stimulus(_) | Self::SaveRecording | Self::SaveAsScenario => is_playing,
            Self::StepBack => {
                session.play.as_ref().is_some_and(|play| play.frame.clock.tick > play.frame.timeline.start)
            }
            Self::GoToEnd => session.play.as_ref().is_some_and(|play| play.is_in_past() && !play.is_live()),
            Self::SendToGame => session.play.as_ref().is_some_and(|play| !play.files_unlike_games().is_empty()),
            Self::KeepWhatIf => session.play.as_ref().is_some_and(|play| play.frame.timeline.what_if.is_some()),
            Self::Why => is_playing && session.selected_subject().is_some(),
            Self::Break(moment) => session.trigger_at_selection(moment).is_some(),
            Self::RunScenarios => {
                crate::workers::scenarios::suite::scenarios_in(session.docs.assets()).next().is_some()
            }
            _ => true,
        }
    }

    /// While text is being typed, other shortcuts belong to the text.
    pub fn works_while_typing(self) -> bool {
        use Command::*;
        matches!(
            self,
            Save | SaveAs
                | Quit
                | Bake
                | PlayOrPause
                | Step
                | StepBack
                | Stop
                | RunScenarios
                | Palette
                | Search
                | Maximize
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_name_or_a_shortcut() {
        for (index, entry) in table().iter().enumerate() {
            assert!(MENUS.contains(&entry.menu), "{} is in no menu", entry.name);
            for earlier in &table()[..index] {
                let (name, other) = (entry.name, earlier.name);
                assert!(name != other && entry.command != earlier.command, "{name} is listed twice");
                assert!(entry.shortcut.is_none() || entry.shortcut != earlier.shortcut, "{name} clashes with {other}");
            }
        }
    }

    #[test]
    fn every_kind_of_asset_can_be_made_and_every_panel_shown() {
        let wanted = AssetKind::CREATABLE.map(Command::NewAsset).into_iter().chain(Panel::ALL.map(Command::ShowPanel));
        for command in wanted {
            assert!(table().iter().any(|entry| entry.command == command), "{command:?} is not in the table");
        }
    }
}
