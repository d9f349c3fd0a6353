//! Everything that the user can ask for by name, and the state of the window that commands read and change.

mod editor_command;
mod logic_view;
mod menus;
mod requests;
mod table;
mod ui_state;
mod viewport_tools;

use eframe::egui::{Key, KeyboardShortcut, Modifiers};
use prowl_core::logic::AssetKind;
use prowl_debug::Moment;

use crate::export::Format;
use crate::session::{NameKind, Selection, Session};
use crate::theme::icon;
use crate::workers::overlay::OverlayView;
pub use editor_command::EditorCommand;
pub use logic_view::{LogicView, ViewMode};
pub use requests::{Chooser, NewAssetPrompt, Request};
pub use table::{MENUS, TableParts, TableRow, build_table};
pub use ui_state::{Pane, UiState};
pub use viewport_tools::{Gait, GizmoMode, Layer, Placeable, PlayerKey, ProbeKind, StimulusKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    StartPage,
    NewProject,
    OpenProject,
    /// The sample's name.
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

    Editor(&'static EditorCommand),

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
    ShowPanel(PanelIndex),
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
    Player(PlayerKey),
    Stimulus(StimulusKind),
}

/// A row of the table of panels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PanelIndex(pub usize);

#[derive(Clone, Copy)]
pub struct Entry {
    pub command: Command,
    pub menu: &'static str,
    pub submenu: Option<&'static str>,
    /// The menu has a separator above this entry.
    pub starts_group: bool,
    pub name: &'static str,
    pub icon: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    pub description: &'static str,
}

impl Entry {
    /// Whether the shortcut is a plain letter. Such a shortcut is ignored where the user can type.
    pub fn is_letter(&self) -> bool {
        self.shortcut
            .is_some_and(|keys| keys.logical_key.name().len() == 1 && !keys.modifiers.command && !keys.modifiers.alt)
    }

    pub fn matches(&self, modifiers: Modifiers, key: Key) -> bool {
        // Shift is held for sneaking.
        let modifiers = if matches!(self.command, Command::Player(_)) {
            Modifiers { shift: false, ..modifiers }
        } else {
            modifiers
        };
        self.shortcut.is_some_and(|keys| keys.logical_key == key && modifiers.matches_exact(keys.modifiers))
    }
}

impl Command {
    /// The command's entry in the table, with the label for the current state.
    pub fn entry(self, session: &Session, ui_state: &UiState) -> Entry {
        let mut entry =
            *ui_state.commands.iter().find(|entry| entry.command == self).expect("every command is in the table");
        match self {
            Self::PlayOrPause if session.play.as_ref().is_some_and(|play| !play.is_paused) => {
                Entry { name: "Pause", icon: icon::PAUSE, ..entry }
            }
            Self::Editor(EditorCommand { relabel: Some(relabel), .. }) => {
                relabel(session, &mut entry);
                entry
            }
            Self::Stop if session.play.as_ref().is_some_and(|play| play.game.is_some()) => Entry {
                name: "Detach",
                icon: icon::PLUGS,
                description: "Disconnect from the game. The game keeps running.",
                ..entry
            },
            _ => entry,
        }
    }

    /// The name of the edit that Undo or Redo would apply to.
    pub fn subject(self, session: &Session) -> Option<&str> {
        match self {
            Self::Undo => session.docs.history().undo_name(),
            Self::Redo => session.docs.history().redo_name(),
            _ => None,
        }
    }

    pub fn is_enabled(self, session: &Session, ui_state: &UiState) -> bool {
        let selection = &session.selection;
        let is_playing = session.play.is_some();
        let document_is = |kind| ui_state.document_is(session, kind);
        match self {
            Self::Undo | Self::Redo => self.subject(session).is_some(),
            Self::Duplicate | Self::MoveUp | Self::MoveDown | Self::Delete | Self::EditFields => selection.is_part(),
            Self::Cut | Self::Copy => selection.is_part() && !matches!(selection, Selection::Waypoint(..)),
            Self::Rename => session.selected_name().is_some() || selection.is_in_level(),
            Self::FindUsages => session.selected_name().is_some(),
            Self::DeleteAsset => matches!(selection, Selection::Asset(_)) && session.selected_name().is_some(),
            Self::CloseDocument | Self::NextDocument => ui_state.front.is_some(),
            Self::Editor(command) => (command.is_enabled)(session, ui_state),
            Self::SelectAll | Self::ExportTree(_) => document_is(AssetKind::Tree),
            Self::ViewAs(_) | Self::FitGraph => {
                let model = ui_state.document(session).and_then(|path| session.model_of(&path));
                model.is_some_and(|model| model.has_list_and_graph())
            }
            Self::Place(Placeable::Waypoint) => !is_playing && session.selected_route().is_some(),
            Self::Place(what) => session.level().is_some() && !(is_playing && what.needs_stopped_level()),
            Self::Gizmo(_) | Self::Snap => !is_playing,
            Self::CancelBake => session.open_level.baker.progress().is_some(),
            Self::MakePrefab => matches!(selection, Selection::Entity(_)),
            Self::RunScenario => document_is(AssetKind::Scenario),
            Self::FreezeBrains => is_playing,
            Self::Hide => matches!(selection, Selection::Piece(_)),
            Self::ShowAll => !session.open_level.hidden.is_empty(),
            Self::CutOff => session.open_level.baker.staged.bounds().is_some(),
            Self::Bake | Self::PlayOrPause | Self::Step | Self::Probe(_) => session.level().is_some(),
            Self::Stop => is_playing || session.playback.is_about_to_play(),
            Self::Stimulus(StimulusKind::Noise) => session.level().is_some(),
            Self::Gait(_) | Self::Stimulus(_) | Self::SaveRecording | Self::SaveAsScenario => is_playing,
            Self::Player(_) => session.play.as_ref().is_some_and(|play| !play.is_paused && play.player().is_some()),
            Self::StepBack => {
                session.play.as_ref().is_some_and(|play| play.frame.clock.tick > play.frame.timeline.start)
            }
            Self::GoToEnd => session.play.as_ref().is_some_and(|play| play.is_in_past() && !play.is_live()),
            Self::SendToGame => session.play.as_ref().is_some_and(|play| !play.files_differing_from_game().is_empty()),
            Self::KeepWhatIf => session.play.as_ref().is_some_and(|play| play.frame.timeline.what_if.is_some()),
            Self::Why => is_playing && (session.selected_subject().is_some() || session.live().is_some()),
            Self::Break(moment) => session.trigger_at_selection(moment).is_some(),
            Self::RunScenarios => {
                crate::workers::scenarios::suite::scenarios_in(session.docs.assets()).next().is_some()
            }
            _ => true,
        }
    }

    /// Whether the shortcut works while a text field has focus.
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
