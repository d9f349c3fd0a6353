//! The state of the window that is not part of any document.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};

use eframe::egui::Pos2;
use prowl_core::logic::{AssetKind, AssetPath};

use super::{Chooser, Command, Entry, LogicView, Request};
use crate::session::Session;
use crate::widgets::Cards;

/// The area under the pointer, which decides where some keys go.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pane {
    Viewport,
    Document,
    #[default]
    Other,
}

#[derive(Default)]
pub struct UiState {
    /// The table of commands.
    pub commands: &'static [Entry],
    pub requests: Vec<Request>,
    /// The document in front follows what the selected agent is running.
    pub follows_agent: bool,
    /// The document that is in front, as of the last frame.
    pub front: Option<AssetPath>,
    pub hovered: Pane,
    /// The toggle commands that are currently on.
    pub switched_on: Vec<Command>,
    pub chooser: Option<Chooser>,
    /// Where the chooser opens: beside the selected node, or where the user clicked.
    pub anchor: Option<Pos2>,
    /// Gives keyboard focus to the inspector's first field.
    pub wants_fields: bool,
    /// The line to scroll to in the active script.
    pub wanted_line: Option<usize>,
    pub views: BTreeMap<AssetPath, LogicView>,
    pub cards: Cards,
    /// The state of single panels and editors, by its type.
    locals: HashMap<TypeId, Box<dyn Any>>,
}

impl UiState {
    pub fn new(commands: &'static [Entry]) -> Self {
        Self { commands, ..Self::default() }
    }

    /// The state that a panel or an editor keeps for itself, until another project opens. There is one for each type.
    pub fn local<T: Default + 'static>(&mut self) -> &mut T {
        let state = self.locals.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        state.downcast_mut().expect("each state is stored under its own type")
    }

    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    /// What commands work on: the tree or the machine that holds the selection, or else the document in front.
    pub fn document(&self, session: &Session) -> Option<AssetPath> {
        if is_selection_in_logic(session) { session.selected_file().cloned() } else { self.front.clone() }
    }

    pub fn document_is(&self, session: &Session, kind: AssetKind) -> bool {
        self.document(session).is_some_and(|path| path.kind() == Some(kind))
    }

    /// Whether the arrow keys move the selection in a document. During play they move the player instead, unless the
    /// pointer is over the document.
    pub fn document_takes_arrows(&self, session: &Session) -> bool {
        is_selection_in_logic(session) && (session.play.is_none() || self.hovered == Pane::Document)
    }

    /// Whether typing a letter starts to add a node, instead of running a shortcut.
    pub fn document_takes_letters(&self, session: &Session) -> bool {
        session.selected_model().is_some_and(|model| model.adds_parts_by_typing())
            && self.document_takes_arrows(session)
            && self.hovered != Pane::Viewport
    }
}

fn is_selection_in_logic(session: &Session) -> bool {
    session.selected_model().is_some_and(|model| model.has_list_and_graph())
}
