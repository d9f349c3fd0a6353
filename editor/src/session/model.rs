//! What the session needs to know about each kind of asset. The editors implement this, and the session gets their table
//! when it opens.

use prowl_core::logic::{AssetKind, AssetPath, Registry};
use prowl_core::project::{Asset, Finding};
use prowl_core::sim::Sim;
use prowl_debug::{Moment, Subject};

use super::names::VisitName;
use super::{Name, Selection, Session};

/// Gives the model of each kind of asset.
pub type ModelTable = fn(AssetKind) -> &'static dyn AssetModel;

/// Gets a part of an asset, with the selection that shows it.
pub type VisitPart<'a> = &'a mut dyn FnMut(Selection, &mut dyn AssetPart);

/// How the editor presents a kind of asset.
pub struct KindInfo {
    pub icon: &'static str,
    /// The word beside a file's name in the Assets panel.
    pub label: &'static str,
    /// `None` for a kind that the user cannot create.
    pub new_command: Option<NewCommand>,
}

/// A row of the "New asset" menu.
pub struct NewCommand {
    pub name: &'static str,
    pub description: &'static str,
}

pub enum PasteResult {
    /// The text is not a part of this kind of asset.
    NotRecognized,
    Handled,
    /// The text is such a part, but no asset of this kind is open. This names the kind: "a level".
    NeedsDocument(&'static str),
}

/// The part of an asset's editor that needs no window: search, selection, the clipboard and breakpoints.
///
/// Only the first two methods are required. The rest have defaults for an asset that is selected as a whole. A method
/// that takes a selection, or works on the session's, is called only if that selection is in an asset of this kind.
pub trait AssetModel {
    fn info(&self) -> KindInfo;

    /// Visits each part that a search can find, or that can mention a key, an event, a state or a squad.
    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart);

    /// The text of an asset that is searched line by line. A rename lists the lines, and does not change them.
    fn plain_text<'a>(&self, _asset: &'a Asset) -> Option<&'a str> {
        None
    }

    /// Whether the asset declares a state with this name.
    fn has_state(&self, _asset: &Asset, _name: &str) -> bool {
        false
    }

    /// Whether state names in and under such an asset are unrelated to a state machine that refers to it.
    fn starts_state_scope(&self) -> bool {
        false
    }

    /// Whether the tab shows a list, a graph or both, in which the arrow keys move the selection.
    fn has_list_and_graph(&self) -> bool {
        false
    }

    /// Whether typing a letter in the tab starts to add a part, so that the letter is not a shortcut.
    fn adds_parts_by_typing(&self) -> bool {
        false
    }

    /// Whether a selected part still exists.
    fn has_part(&self, _session: &Session, _part: &Selection) -> bool {
        false
    }

    /// The part that a finding is about.
    fn part_with_finding(&self, _session: &Session, _finding: &Finding) -> Option<Selection> {
        None
    }

    /// The asset that a part runs, such as a subtree.
    fn body_of(&self, _session: &Session, _part: &Selection) -> Option<AssetPath> {
        None
    }

    /// The name of a part that other assets refer to, for Rename and Find usages.
    fn name_of(&self, _session: &Session, _part: &Selection) -> Option<Name> {
        None
    }

    /// What the debugger calls a selection, for breakpoints, coverage and the Why panel.
    fn subject_at(&self, _session: &Session, _selection: &Selection) -> Option<Subject> {
        None
    }

    /// The reverse of [`subject_at`](Self::subject_at), for a subject that is less than a whole file.
    fn selection_of(&self, _session: &Session, _subject: &Subject) -> Option<Selection> {
        None
    }

    fn can_break_on(&self, _subject: &Subject, _moment: Moment) -> bool {
        true
    }

    /// `verb` begins the name of the undo step: "Cut" or "Delete".
    fn remove_selected(&self, _session: &mut Session, _verb: &str) {}

    fn duplicate_selected(&self, _session: &mut Session) {}

    /// Moves the selection one place among its siblings.
    fn nudge_selected(&self, _session: &mut Session, _later: bool) {}

    /// The selection as text for the clipboard.
    fn copy_selected(&self, _session: &Session) -> Option<String> {
        None
    }

    /// Every kind is offered the text. `document` is the one that the user works in, and may be of another kind.
    fn paste(&self, _session: &mut Session, _text: &str, _document: Option<&AssetPath>) -> PasteResult {
        PasteResult::NotRecognized
    }
}

/// Something in an asset that a search lists as one result.
pub trait AssetPart {
    /// The text of its row in the Search panel.
    fn summary(&self, file: &AssetPath, _registry: &Registry<Sim>) -> String {
        file.name().to_owned()
    }

    /// What a text search looks in, besides the summary.
    fn search_text(&self, registry: &Registry<Sim>) -> Result<String, ron::Error>;

    /// Visits each key, event, state and squad that it mentions.
    fn for_each_name(&mut self, registry: &Registry<Sim>, visit: VisitName);

    /// Whether this part uses an asset. If no part of a file says so, the search still checks the file as a whole.
    fn refers_to(&self, _asset: &AssetPath) -> bool {
        false
    }
}
