//! How the tab of a tree or a state machine is shown.

use std::collections::BTreeSet;

use eframe::egui::Pos2;
use prowl_core::brains::tree::NodeId;
use serde::{Deserialize, Serialize};

use crate::session::Selection;
use crate::widgets::GraphCamera;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ViewMode {
    #[default]
    List,
    Graph,
    Both,
}

/// How one document is shown. It is kept with the user's settings, and never in the project.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LogicView {
    pub mode: ViewMode,
    pub folded: BTreeSet<NodeId>,
    /// Where each state is in the graph, once the user has moved one.
    pub places: Vec<(String, Pos2)>,
    #[serde(skip)]
    pub camera: GraphCamera,
    /// The number of states when the camera was last fitted to the graph.
    #[serde(skip)]
    pub fitted: usize,
    /// The revision of the documents when the graph was last drawn.
    #[serde(skip)]
    pub last_revision: u64,
    /// The row of the outline that was last scrolled to.
    #[serde(skip)]
    pub last_row: Option<usize>,
    /// What was selected in the last frame, and where that was in the graph.
    #[serde(skip)]
    pub last_selected: Option<(Selection, Option<Pos2>)>,
}

impl LogicView {
    /// The fields to save in the preferences, or `None` if they all have their defaults.
    pub fn to_saved(&self) -> Option<Self> {
        let is_usual = self.mode == ViewMode::List && self.folded.is_empty() && self.places.is_empty();
        if is_usual {
            return None;
        }
        Some(Self { mode: self.mode, folded: self.folded.clone(), places: self.places.clone(), ..Self::default() })
    }
}
