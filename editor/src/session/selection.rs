//! What is selected.

use std::collections::BTreeSet;

use prowl_core::brains::tree::NodeId;
use prowl_core::logic::AssetPath;
use prowl_core::project::Finding;
use prowl_debug::Part;

use super::{AssetModel, RouteOwner, Session};

pub type NodeIds = BTreeSet<NodeId>;

/// A list in an asset, by the name of its field in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListName(pub &'static str);

/// What the inspector shows. Parts of a level are those of the one in the viewport.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Nothing,
    Asset(AssetPath),
    /// An archetype, and one of the behaviors that it lists.
    Listed(AssetPath, AssetPath),
    Node(AssetPath, NodeId),
    /// An item of one of the lists in a file, such as a state or a transition, by its index.
    Item(AssetPath, ListName, usize),
    Piece(usize),
    Area(usize),
    Link(usize),
    Obstacle(usize),
    Entity(usize),
    Door(usize),
    Shadow(usize),
    Route(usize),
    /// A route, and one of its points.
    Waypoint(RouteOwner, usize),
}

impl Selection {
    pub fn is_in_level(&self) -> bool {
        self.is_part() && self.file().is_none()
    }

    /// The file that it is in, unless it is a part of the open level.
    fn file(&self) -> Option<&AssetPath> {
        match self {
            Self::Asset(file) | Self::Listed(file, _) | Self::Node(file, _) | Self::Item(file, ..) => Some(file),
            Self::Nothing
            | Self::Piece(_)
            | Self::Area(_)
            | Self::Link(_)
            | Self::Obstacle(_)
            | Self::Entity(_)
            | Self::Door(_)
            | Self::Shadow(_)
            | Self::Route(_)
            | Self::Waypoint(..) => None,
        }
    }

    /// Whether it is a part of an asset, which can be deleted, copied and reordered.
    pub fn is_part(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Asset(_) | Self::Listed(..))
    }

    /// The entity that is selected, or whose waypoint is.
    pub fn entity(&self) -> Option<usize> {
        if let Self::Entity(index) | Self::Waypoint(RouteOwner::Entity(index), _) = self { Some(*index) } else { None }
    }

    /// The selection of another index in the same list.
    pub fn at(&self, new_index: usize) -> Self {
        let mut other = self.clone();
        if let Self::Item(_, _, index)
        | Self::Piece(index)
        | Self::Area(index)
        | Self::Link(index)
        | Self::Obstacle(index)
        | Self::Entity(index)
        | Self::Door(index)
        | Self::Shadow(index)
        | Self::Route(index)
        | Self::Waypoint(_, index) = &mut other
        {
            *index = new_index;
        }
        other
    }
}

impl Session {
    /// Selects something. An agent also becomes the one that panels show live.
    pub fn select(&mut self, selection: Selection) {
        if let Some(entity) = selection.entity().and_then(|index| self.entities().get(index))
            && Part::of(&self.docs.assets().resolve_with_archetype(entity)).is_none()
        {
            self.agent = Some(entity.name.clone());
        }
        self.selection = selection;
        self.other_nodes.clear();
    }

    /// Makes the agent with this name the one that panels show live, whether the level has it or it was spawned.
    pub fn watch(&mut self, name: &str) {
        let placed = self.entities().iter().position(|entity| entity.name == name);
        self.select(placed.map_or(Selection::Nothing, Selection::Entity));
        self.agent = Some(name.to_owned());
    }

    fn file_of<'a>(&'a self, selection: &'a Selection) -> Option<&'a AssetPath> {
        if selection.is_in_level() { self.open_level.path() } else { selection.file() }
    }

    /// The model of the asset that a selection is in.
    pub(super) fn model_for(&self, selection: &Selection) -> Option<&'static dyn AssetModel> {
        self.model_of(self.file_of(selection)?)
    }

    /// The model of the asset that holds what is selected, if that still exists.
    pub fn selected_model(&self) -> Option<&'static dyn AssetModel> {
        self.model_of(self.selected_file()?)
    }

    /// The asset that the selected node, state or agent runs.
    pub fn selected_body(&self) -> Option<AssetPath> {
        self.model_for(&self.selection)?.body_of(self, &self.selection)
    }

    /// The selection that shows what a finding is about, given that its level is the one in the viewport.
    pub fn selection_for_finding(&self, finding: &Finding) -> Selection {
        let part = self.model_of(&finding.file).and_then(|model| model.part_with_finding(self, finding));
        part.unwrap_or_else(|| Selection::Asset(finding.file.clone()))
    }

    /// The file that holds what is selected, if that still exists.
    pub fn selected_file(&self) -> Option<&AssetPath> {
        let file = self.file_of(&self.selection)?;
        let exists = match self.selection {
            Selection::Asset(_) => self.docs.assets().get(file).is_some(),
            _ => self.model_of(file)?.has_part(self, &self.selection),
        };
        if exists { Some(file) } else { None }
    }

    /// If what is selected has gone, selects the document that held it, or else nothing.
    pub(super) fn forget_stale_selection(&mut self) {
        if self.selected_file().is_some() {
            return;
        }
        let fallback = match &self.selection {
            Selection::Node(file, _) | Selection::Item(file, ..) if self.docs.assets().get(file).is_some() => {
                Selection::Asset(file.clone())
            }
            _ => Selection::Nothing,
        };
        self.select(fallback);
    }
}
