//! A tree as an outline: one row for each node, highlighted while the watched agent runs it.

use eframe::egui::{Align2, Id, Rect, Response, ScrollArea, Sense, Ui, Vec2, pos2, vec2};
use prowl_core::brains::tree::Node;

use super::{Dragged, TreeView, VisibleNode};
use crate::editors::tree::edits::{is_node_selected, move_nodes};
use crate::editors::tree::structure::{self, InsertPosition};
use crate::theme::{self, INDENT, ROW_HEIGHT, icon, palette};
use crate::widgets::{Row, drop_marker, named};

/// The indent for each level of a tree. A deep tree in a narrow panel uses smaller steps, to leave room for text.
#[derive(Clone, Copy)]
struct Indents {
    step: f32,
    most: f32,
}

impl Indents {
    fn of(self, depth: usize) -> f32 {
        (depth as f32 * self.step).min(self.most)
    }
}

impl TreeView<'_> {
    pub(super) fn outline(&mut self, ui: &mut Ui) {
        let room = ui.max_rect();
        self.respond_to_background(&ui.interact(room, ui.id().with("background"), Sense::CLICK));
        let deepest = self.shown.iter().map(|shown| shown.depth).max().unwrap_or(0).max(1);
        let indents = Indents {
            step: (room.width() * 0.24 / deepest as f32).clamp(6.0, INDENT).round(),
            most: room.width() * 0.45,
        };
        let selected = self.selected_index();
        let mut revealed = None;
        if selected.is_some() && selected != self.view.last_row {
            self.view.last_row = selected;
            revealed = selected;
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.shown.len(),
            |ui, range| {
                if let Some(row) = revealed {
                    let top = ui.cursor().min + vec2(0.0, (row as f32 - range.start as f32) * ROW_HEIGHT);
                    ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
                }
                // Dragging near the top or the bottom scrolls the list.
                if let Some(pointer) =
                    ui.ctx().pointer_hover_pos().filter(|at| room.x_range().contains(at.x) && self.is_dragging(ui))
                {
                    let beyond = pointer.y - room.y_range().shrink(ROW_HEIGHT / 2.0).clamp(pointer.y);
                    if beyond != 0.0 && beyond.abs() < 2.0 * ROW_HEIGHT {
                        ui.scroll_with_delta(Vec2::Y * -beyond * 0.6);
                        ui.ctx().request_repaint();
                    }
                }
                for index in range {
                    self.row(ui, index, indents);
                }
            },
        );
    }

    fn row(&mut self, ui: &mut Ui, index: usize, indents: Indents) {
        let VisibleNode { node, depth, is_off, .. } = self.shown[index];
        let (icon, icon_color) = self.icon_of(ui, index);
        let (summary, detail) = self.words_for(index);
        let (glow, status) = self.status_of(ui, index);
        let row = Row {
            indent: indents.of(depth) + INDENT,
            icon,
            icon_color,
            text: &summary,
            detail: &detail,
            is_selected: self.is_selected(index),
            is_off,
            glow,
            status,
            // A parent runs only because its child does, so leave the room for its own text.
            hides_status_word: node.children.iter().any(|child| self.running.contains(&child.id)),
            problem: self.problems.get(&node.id).copied(),
            ..Row::default()
        };
        let mut response = row.show(ui, Id::new((self.path, node.id)));
        if !node.note.is_empty() {
            response = response.on_hover_text(&node.note);
        }
        self.respond(&response, index);
        self.guides_and_fold(ui, &response, index, indents);
        self.handle_drop(ui, &response, index, indents);
    }

    fn guides_and_fold(&mut self, ui: &Ui, row: &Response, index: usize, indents: Indents) {
        let VisibleNode { node, depth, .. } = self.shown[index];
        let x_at = |depth: usize| row.rect.left() + indents.of(depth) + 13.0;
        for ancestor in (0..depth).take_while(|&ancestor| x_at(ancestor) < x_at(depth)) {
            ui.painter().vline(x_at(ancestor), row.rect.y_range(), (1.0, palette(ui).line));
        }
        if !node.children.is_empty() {
            let center = pos2(x_at(depth), row.rect.center().y);
            let is_folded = self.is_folded(index);
            let caret = if is_folded { icon::CARET_RIGHT } else { icon::CARET_DOWN };
            ui.painter().text(center, Align2::CENTER_CENTER, caret, theme::SMALL, palette(ui).weak);
            let toggle = ui.interact(
                Rect::from_center_size(center, vec2(INDENT, ROW_HEIGHT)),
                row.id.with("fold"),
                Sense::CLICK,
            );
            if named(toggle, if is_folded { "Unfold" } else { "Fold" }).clicked() {
                self.toggle_fold(index);
            }
        }
    }

    fn handle_drop(&mut self, ui: &Ui, row: &Response, index: usize, indents: Indents) {
        if !row.contains_pointer() || !self.is_dragging(ui) || self.would_move(index) {
            return;
        }
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        let VisibleNode { node, depth, .. } = self.shown[index];
        let part = (pointer.y - row.rect.top()) / row.rect.height();
        let line = |y: f32, depth: usize| {
            let indent = indents.of(depth) + INDENT;
            Rect::from_x_y_ranges(row.rect.left() + indent + 6.0..=row.rect.right(), y..=y)
        };
        let stays = |child: &&Node| !is_node_selected(self.session, self.path, child.id);
        let first_shown = if self.is_folded(index) { None } else { node.children.iter().find(stays) };
        let (position, marker) = if structure::free_child_slots(node, self.session.registry()) > 0
            && (depth == 0 || (0.25..0.75).contains(&part))
        {
            (InsertPosition::Inside(node.id), row.rect)
        } else if part < 0.5 {
            (InsertPosition::Before(node.id), line(row.rect.top(), depth))
        } else if let Some(child) = first_shown {
            (InsertPosition::Before(child.id), line(row.rect.bottom(), depth + 1))
        } else {
            (InsertPosition::After(node.id), line(row.rect.bottom(), depth))
        };
        drop_marker(ui, marker);
        if row.dnd_release_payload::<Dragged>().is_some() {
            move_nodes(self.session, position);
        }
    }
}
