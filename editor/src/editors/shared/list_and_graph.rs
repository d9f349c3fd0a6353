//! The layout that the tabs of trees and state machines share: a list, a graph, or both.

use eframe::egui::{Align, Layout, Rect, Ui, UiBuilder};

use crate::commands::{Command, UiState, ViewMode};
use crate::session::Session;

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
            for command in modes {
                ui_state.tool(ui, session, command, false);
            }
            if mode != ViewMode::List {
                ui_state.tool(ui, session, Command::FitGraph, false);
            }
            ui.spacing_mut().item_spacing.x = gap;
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| own(ui, ui_state));
        });
    });
}

/// Returns the areas for the list and for the graph. If both are shown, the longer side is split.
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
