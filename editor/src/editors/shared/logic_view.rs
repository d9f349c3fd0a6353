//! What a tree's tab and a machine's have in common: a list, a graph, or both.

use std::collections::BTreeSet;

use eframe::egui::{Align, Layout, Pos2, Rect, Ui, UiBuilder};
use prowl_core::brains::tree::NodeId;
use serde::{Deserialize, Serialize};

use crate::commands::{Command, UiState};
use crate::session::{Selection, Session};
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
    /// How many states it was last fitted to.
    #[serde(skip)]
    pub fitted: usize,
    /// Of the documents, when the graph was last drawn.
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
    /// What is worth keeping of it, if anything.
    pub fn lasting(&self) -> Option<Self> {
        let is_usual = self.mode == ViewMode::List && self.folded.is_empty() && self.places.is_empty();
        (!is_usual).then(|| Self {
            mode: self.mode,
            folded: self.folded.clone(),
            places: self.places.clone(),
            ..Self::default()
        })
    }
}

/// The buttons above the views: `own` at the left, and the choice of view at the right.
pub fn header(
    ui: &mut Ui,
    session: &Session,
    ui_state: &mut UiState,
    mode: ViewMode,
    own: impl FnOnce(&mut Ui, &mut UiState),
) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0);
            let modes = [ViewMode::Both, ViewMode::Graph, ViewMode::List].map(Command::ViewAs);
            let fit = (mode != ViewMode::List).then_some(Command::FitGraph);
            modes.into_iter().chain(fit).for_each(|command| _ = ui_state.tool(ui, session, command, false));
            ui.spacing_mut().item_spacing.x = gap;
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| own(ui, ui_state));
        });
    });
}

/// Where the list goes, and where the graph. With both, they share the longer side.
pub fn split(ui: &mut Ui, mode: ViewMode) -> [Option<Ui>; 2] {
    let room = ui.available_rect_before_wrap();
    let (list, graph) = match mode {
        ViewMode::List => (Some(room), None),
        ViewMode::Graph => (None, Some(room)),
        ViewMode::Both if room.width() > room.height() * 1.2 => {
            let (list, graph) = room.split_left_right_at_x(room.left() + (room.width() * 0.4).min(420.0));
            (Some(list.with_max_x(list.right() - 8.0)), Some(graph))
        }
        ViewMode::Both => {
            let (list, graph) = room.split_top_bottom_at_fraction(0.42);
            (Some(list.with_max_y(list.bottom() - 8.0)), Some(graph))
        }
    };
    let mut child = |rect: Rect, salt| ui.new_child(UiBuilder::new().max_rect(rect).id_salt(salt));
    [list.map(|rect| child(rect, "list")), graph.map(|rect| child(rect, "graph"))]
}
