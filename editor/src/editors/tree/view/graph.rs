//! A tree as a graph. It flows from left to right, and children run from top to bottom, as in the outline.

use eframe::egui::{Align2, Color32, FontId, Mesh, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, lerp, pos2, vec2};
use prowl_core::brains::tree::NodeId;
use prowl_core::logic::Role;

use super::{Dragged, TreeView, VisibleNode};
use crate::editors::tree::commands::NEW_NODE_CHOOSER;
use crate::editors::tree::edits::move_nodes;
use crate::editors::tree::structure::{self, InsertPosition};
use crate::text::count;
use crate::theme::{Palette, icon, palette};
use crate::widgets::{CARD, Card, GraphCanvas, Port, WireDrag, drop_marker, named};

/// The distance between columns of cards, and between rows.
const PITCH: Vec2 = vec2(CARD.x + 62.0, CARD.y + 14.0);
/// The distance between stacked cards, in rows. They almost touch.
const STACKED_ROW: f32 = (CARD.y + 5.0) / PITCH.y;
/// The distance from a card's output to the vertical line that connects its children.
const TRUNK: f32 = 26.0;

const HELP_TEXT: &str = "Drag from a port to connect or add a node. Drag a card to move it.";

/// A node that takes only one child has it directly below, so a chain of decorators is a stack, not a long row.
/// A stack is centered vertically on the children of its last node.
fn lay_out(shown: &[VisibleNode], is_stacked: &[bool]) -> Vec<Pos2> {
    // For each node: the number of cards from it to the end of its stack, and the rows that the stack's children need.
    let mut stack = vec![1.0_f32; shown.len()];
    let mut beyond = vec![0.0_f32; shown.len()];
    for (index, parent) in shown.iter().enumerate().rev().filter_map(|(index, it)| Some((index, it.parent?))) {
        if is_stacked[index] {
            stack[parent] = stack[index] + 1.0;
            beyond[parent] = beyond[index];
        } else {
            beyond[parent] += stack[index].max(beyond[index]);
        }
    }
    // Each node's position in columns and rows, and the row at which its next child begins.
    let mut places = vec![Pos2::ZERO; shown.len()];
    let mut next_row = vec![0.0; shown.len()];
    for (index, it) in shown.iter().enumerate() {
        let rows = stack[index].max(beyond[index]);
        let (column, top) = match it.parent {
            Some(parent) if is_stacked[index] => {
                places[index] = places[parent] + Vec2::Y * STACKED_ROW;
                next_row[index] = next_row[parent];
                continue;
            }
            Some(parent) => {
                next_row[parent] += rows;
                (places[parent].x + 1.0, next_row[parent] - rows)
            }
            None => (0.0, 0.0),
        };
        places[index] = pos2(column, top + (rows - stack[index]) / 2.0);
        next_row[index] = top + (rows - beyond[index]) / 2.0;
    }
    places.into_iter().map(|at| (at.to_vec2() * PITCH).to_pos2()).collect()
}

fn tint_of(role: Option<Role>, palette: &Palette) -> Color32 {
    match role {
        Some(Role::Composite) => palette.accent,
        Some(Role::Condition) => palette.good,
        Some(Role::Decorator | Role::Service) => palette.keyword,
        _ => palette.weak,
    }
}

impl TreeView<'_> {
    /// Draws the graph, and returns the position of the selected node.
    pub(super) fn graph(&mut self, ui: &mut Ui, is_newly_selected: bool) -> Option<Pos2> {
        let places = lay_out(&self.shown, &Vec::from_iter((0..self.shown.len()).map(|index| self.is_stacked(index))));
        let bounds = places.iter().fold(Rect::NOTHING, |bounds, &at| bounds.union(Rect::from_min_size(at, CARD)));
        let mut camera = std::mem::take(&mut self.view.camera);
        let mut canvas = GraphCanvas::begin(ui, &mut camera, bounds, places[0], HELP_TEXT);
        let selected_at = self.selected_index().map(|index| places[index]);
        let is_edited = self.view.last_revision != self.session.docs.revision();
        self.view.last_revision = self.session.docs.revision();
        match (selected_at, self.view.last_selected.as_ref().and_then(|(_, at)| *at)) {
            // Folding changes the whole layout, and the node that was clicked must stay under the pointer.
            (Some(now), Some(before)) if !is_newly_selected && !is_edited => canvas.shift(now - before),
            (Some(now), before) if is_newly_selected || before != Some(now) => canvas.reveal(now),
            _ => {}
        }

        let rects: Vec<Rect> = places.iter().map(|&at| canvas.place(at)).collect();
        self.wires(&canvas, &rects);
        let in_view = canvas.background.rect.expand(24.0);
        let visible: Vec<usize> = (0..rects.len()).filter(|&index| in_view.intersects(rects[index])).collect();
        let under = |at: Pos2| visible.iter().copied().find(|&index| rects[index].expand(5.0).contains(at));
        let clicked =
            if canvas.background.clicked() { canvas.background.interact_pointer_pos().and_then(under) } else { None };
        if canvas.is_detailed() {
            for &index in &visible {
                self.card(&mut canvas, index, places[index]);
            }
        } else {
            self.boxes(&canvas, &visible, &rects);
        }
        match clicked {
            Some(index) => self.pick(index, ui.input(|input| input.modifiers)),
            None => self.respond_to_background(&canvas.background),
        }
        if let Some(drag) = canvas.dragged_wire() {
            let over = under(drag.pointer).map(|index| (index, rects[index]));
            self.connect(&canvas.ui, drag, over);
        }
        drop(canvas);
        self.view.camera = camera;
        selected_at
    }

    fn is_stacked(&self, index: usize) -> bool {
        let parent = self.shown[index].parent.map(|parent| self.shown[parent].node);
        parent.is_some_and(|parent| {
            parent.children.len() == 1 && structure::free_child_slots(parent, self.session.registry()) == 0
        })
    }

    fn wires(&self, canvas: &GraphCanvas, rects: &[Rect]) {
        let palette = palette(&canvas.ui);
        let room = canvas.background.rect;
        let mut mesh = Mesh::default();
        let mut lit = Mesh::default();
        let width = if canvas.is_detailed() { 1.5 } else { 1.0 };
        let line = |mesh: &mut Mesh, from: Pos2, to: Pos2, width: f32, color| {
            let rect = Rect::from_two_pos(from, to).expand(width / 2.0).intersect(room);
            if rect.is_positive() {
                mesh.add_colored_rect(rect, color);
            }
        };
        for (index, shown) in self.shown.iter().enumerate() {
            let Some(parent) = shown.parent else { continue };
            let from = canvas.ports(rects[parent]).1;
            let to = canvas.ports(rects[index]).0;
            let trunk = lerp(from.x..=to.x, TRUNK / (PITCH.x - CARD.x));
            let above = rects[parent].center_bottom();
            let below = rects[index].center_top();
            let is_stacked = rects[parent].left() == rects[index].left();
            let corners = if is_stacked {
                [above, above, above, below]
            } else {
                [from, pos2(trunk, from.y), pos2(trunk, to.y), to]
            };
            // The first and the last child draw the trunk for all between them.
            let is_outer = shown.order == 0 || shown.order + 1 == self.shown[parent].node.children.len();
            let own = &corners[if is_outer { 0 } else { 2 }..];
            for ends in own.windows(2) {
                line(&mut mesh, ends[0], ends[1], width, palette.weak.lerp_to_gamma(palette.frame, 0.4));
            }
            if self.running.contains(&shown.node.id) {
                for ends in corners.windows(2) {
                    line(&mut lit, ends[0], ends[1], 3.0, palette.running);
                }
            }
        }
        canvas.ui.painter().extend([mesh.into(), lit.into()]);
    }

    /// At low zoom, each node is a box in the color of its role.
    fn boxes(&self, canvas: &GraphCanvas, visible: &[usize], rects: &[Rect]) {
        let palette = palette(&canvas.ui);
        let mut mesh = Mesh::default();
        let mut signs = Vec::new();
        for &index in visible {
            let VisibleNode { node, is_off, .. } = self.shown[index];
            let role = self.session.registry().declaration(&node.call.kind).map(|kind| kind.role);
            let has_problem = self.problems.contains_key(&node.id);
            let is_running = self.running.contains(&node.id);
            if has_problem {
                signs.push((index, icon::X_CIRCLE, palette.bad));
            }
            if is_running {
                signs.push((index, icon::PLAY, palette.running));
            }
            let color = if self.is_selected(index) {
                palette.text
            } else if is_running {
                palette.running
            } else if has_problem {
                palette.bad
            } else {
                palette.frame.lerp_to_gamma(tint_of(role, palette), if is_off { 0.2 } else { 0.6 })
            };
            mesh.add_colored_rect(
                Rect::from_min_size(rects[index].min, rects[index].size().max(Vec2::splat(1.0))),
                color,
            );
        }
        canvas.ui.painter().add(mesh);
        for (index, sign, color) in signs {
            canvas.ui.painter().text(
                rects[index].left_center(),
                Align2::RIGHT_CENTER,
                sign,
                FontId::proportional(11.0),
                color,
            );
        }
    }

    fn card(&mut self, canvas: &mut GraphCanvas, index: usize, at: Pos2) {
        let VisibleNode { node, parent, order, is_off, .. } = self.shown[index];
        let palette = palette(&canvas.ui);
        let kind = self.session.registry().declaration(&node.call.kind);
        let (summary, detail) = self.words_for(index);
        let (glow, status) = self.status_of(&canvas.ui, index);
        let title = kind.map_or(node.call.kind.clone(), |kind| kind.title());
        let summary = match kind {
            Some(kind) if summary == title && kind.role == Role::Composite => {
                format!("{} inside", count(node.children.len(), "node"))
            }
            Some(_) if summary == title => String::new(),
            _ => summary,
        };
        let card = Card {
            icon: self.icon_of(&canvas.ui, index).0,
            title,
            text: format!("{summary}{}{detail}", if summary.len() < 24 { "\n" } else { "  " }).trim().to_owned(),
            tint: tint_of(kind.map(|kind| kind.role), palette),
            is_selected: self.is_selected(index),
            is_off,
            glow,
            status,
            problem: self.problems.get(&node.id).copied(),
            has_input: parent.is_some() && !self.is_stacked(index),
            has_output: structure::free_child_slots(node, self.session.registry()) > 0,
        };
        let response = canvas.card(&mut self.ui_state.cards, node.id.0, at, card);
        let rect = canvas.place(at);
        self.respond(&response, index);

        let (input, _) = canvas.ports(rect);
        if parent.is_some_and(|parent| self.shown[parent].node.children.len() > 1) {
            canvas.badge(input - Vec2::X * 19.0 * canvas.zoom(), &(order + 1).to_string(), palette.text);
        }
        if !node.children.is_empty() {
            let (sign, name) = if self.is_folded(index) { ("+", "Unfold card") } else { ("−", "Fold card") };
            let button = canvas.badge(rect.right_bottom() - vec2(0.0, 6.0) * canvas.zoom(), sign, palette.weak);
            if named(canvas.ui.interact(button, response.id.with("fold"), Sense::CLICK), name).clicked() {
                self.select(index);
                self.toggle_fold(index);
            }
        }

        if !response.contains_pointer() || !self.is_dragging(&canvas.ui) || self.would_move(index) {
            return;
        }
        let Some(pointer) = canvas.ui.ctx().pointer_interact_pos() else { return };
        let part = (pointer.y - rect.top()) / rect.height();
        let line = |y: f32| Rect::from_x_y_ranges(rect.x_range(), y..=y);
        let has_room = structure::free_child_slots(node, self.session.registry()) > 0;
        let (position, marker) = if has_room && (parent.is_none() || (0.3..0.7).contains(&part)) {
            (InsertPosition::Inside(node.id), rect.expand(4.0))
        } else if part < 0.5 {
            (InsertPosition::Before(node.id), line(rect.top() - 5.0 * canvas.zoom()))
        } else {
            (InsertPosition::After(node.id), line(rect.bottom() + 5.0 * canvas.zoom()))
        };
        drop_marker(&canvas.ui, marker);
        if response.dnd_release_payload::<Dragged>().is_some() {
            move_nodes(self.session, position);
        }
    }

    /// A wire makes the node at its input a child of the node at its output. Dropping it on empty space adds a child.
    fn connect(&mut self, ui: &Ui, drag: WireDrag, over: Option<(usize, Rect)>) {
        let port = drag.wire.port;
        let Some(own) = self.shown.iter().position(|shown| shown.node.id == NodeId(drag.wire.key)) else { return };
        let Some((other, rect)) = over else {
            if drag.is_dropped && port == Port::Output {
                self.ui_state.anchor = Some(drag.pointer);
                self.ui_state.chooser = Some(NEW_NODE_CHOOSER);
                self.select(own);
            }
            return;
        };
        let (parent, child) = if port == Port::Output { (own, other) } else { (other, own) };
        let parent_node = self.shown[parent].node;
        let takes_children =
            structure::free_child_slots(parent_node, self.session.registry()) + parent_node.children.len() > 0;
        let is_loop =
            std::iter::successors(Some(parent), |&index| self.shown[index].parent).any(|index| index == child);
        let fits = takes_children && !is_loop;
        let color = if fits { palette(ui).accent } else { palette(ui).bad };
        ui.painter().rect_stroke(rect.expand(3.0), 6, Stroke::new(2.0, color), StrokeKind::Outside);
        if !drag.is_dropped || own == other {
            return;
        }
        if fits {
            self.select(child);
            move_nodes(self.session, InsertPosition::Inside(parent_node.id));
        } else {
            self.session.tell(
                if is_loop { "A node cannot go under itself." } else { "That node takes no children." }.to_owned(),
            );
        }
    }
}
