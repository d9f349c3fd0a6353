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
use crate::widgets::{CARD, Card, GraphCanvas, Port, drop_marker, named};

/// From one column of cards to the next, and from one row.
const PITCH: Vec2 = vec2(CARD.x + 62.0, CARD.y + 14.0);
/// In a stack, cards all but touch.
const STACKED_ROW: f32 = (CARD.y + 5.0) / PITCH.y;
/// From a card's output to the line that its children hang on.
const TRUNK: f32 = 26.0;

const ADVICE: &str = "Drag from a dot to connect or add, or a card to move it.";

/// A node that can take only one child has it just below, so that a chain of decorators is a stack and not a long row.
/// A stack stands level with the middle of the children of its last node.
fn lay_out(shown: &[VisibleNode], is_stacked: &[bool]) -> Vec<Pos2> {
    // For each node: the cards from it to the end of its stack, and the rows that the children of that need.
    let (mut stack, mut beyond) = (vec![1.0_f32; shown.len()], vec![0.0_f32; shown.len()]);
    for (index, parent) in shown.iter().enumerate().rev().filter_map(|(index, it)| Some((index, it.parent?))) {
        if is_stacked[index] {
            (stack[parent], beyond[parent]) = (stack[index] + 1.0, beyond[index]);
        } else {
            beyond[parent] += stack[index].max(beyond[index]);
        }
    }
    // In columns and rows, with the row at which each node's next child begins.
    let (mut places, mut next_row) = (vec![Pos2::ZERO; shown.len()], vec![0.0; shown.len()]);
    for (index, it) in shown.iter().enumerate() {
        let rows = stack[index].max(beyond[index]);
        let (column, top) = match it.parent {
            Some(parent) if is_stacked[index] => {
                (places[index], next_row[index]) = (places[parent] + Vec2::Y * STACKED_ROW, next_row[parent]);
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
    /// Gives where the selected node is.
    pub(super) fn graph(&mut self, ui: &mut Ui, is_newly_selected: bool) -> Option<Pos2> {
        let places = lay_out(&self.shown, &Vec::from_iter((0..self.shown.len()).map(|index| self.is_stacked(index))));
        let bounds = places.iter().fold(Rect::NOTHING, |bounds, &at| bounds.union(Rect::from_min_size(at, CARD)));
        let mut camera = std::mem::take(&mut self.view.camera);
        let mut surface = GraphCanvas::begin(ui, &mut camera, bounds, places[0], ADVICE);
        let selected_at = self.selected_index().map(|index| places[index]);
        let is_edited = std::mem::replace(&mut self.view.last_revision, self.session.docs.revision())
            != self.session.docs.revision();
        match (selected_at, self.view.last_selected.as_ref().and_then(|(_, at)| *at)) {
            // A fold lays all out anew, and the node that was clicked must stay under the pointer.
            (Some(now), Some(before)) if !is_newly_selected && !is_edited => surface.shift(now - before),
            (Some(now), before) if is_newly_selected || before != Some(now) => surface.reveal(now),
            _ => {}
        }

        let rects: Vec<Rect> = places.iter().map(|&at| surface.place(at)).collect();
        self.wires(&surface, &rects);
        let in_view = surface.background.rect.expand(24.0);
        let visible: Vec<usize> = (0..rects.len()).filter(|&index| in_view.intersects(rects[index])).collect();
        let under = |at: Pos2| visible.iter().copied().find(|&index| rects[index].expand(5.0).contains(at));
        let clicked =
            surface.background.interact_pointer_pos().filter(|_| surface.background.clicked()).and_then(under);
        if surface.is_detailed() {
            visible.iter().for_each(|&index| _ = self.card(&mut surface, index, places[index]));
        } else {
            self.boxes(&surface, &visible, &rects);
        }
        match clicked {
            Some(index) => self.pick(index, ui.input(|input| input.modifiers)),
            None => self.respond_to_background(&surface.background),
        }
        if let Some((wire, pointer, is_dropped)) = surface.loose_wire() {
            self.connect(
                &surface.ui,
                (NodeId(wire.key), wire.port),
                under(pointer).map(|it| (it, rects[it])),
                is_dropped.then_some(pointer),
            );
        }
        drop(surface);
        self.view.camera = camera;
        selected_at
    }

    fn is_stacked(&self, index: usize) -> bool {
        let parent = self.shown[index].parent.map(|parent| self.shown[parent].node);
        parent.is_some_and(|parent| parent.children.len() == 1 && structure::room(parent, self.session.registry()) == 0)
    }

    fn wires(&self, surface: &GraphCanvas, rects: &[Rect]) {
        let (palette, room) = (palette(&surface.ui), surface.background.rect);
        let (mut mesh, mut lit) = (Mesh::default(), Mesh::default());
        let width = if surface.is_detailed() { 1.5 } else { 1.0 };
        let line = |mesh: &mut Mesh, from: Pos2, to: Pos2, width: f32, color| {
            let rect = Rect::from_two_pos(from, to).expand(width / 2.0).intersect(room);
            if rect.is_positive() {
                mesh.add_colored_rect(rect, color);
            }
        };
        for (index, shown) in self.shown.iter().enumerate() {
            let Some(parent) = shown.parent else { continue };
            let (from, to) = (surface.ports(rects[parent]).1, surface.ports(rects[index]).0);
            let trunk = lerp(from.x..=to.x, TRUNK / (PITCH.x - CARD.x));
            let (above, below) = (rects[parent].center_bottom(), rects[index].center_top());
            let is_stacked = rects[parent].left() == rects[index].left();
            let corners = if is_stacked {
                [above, above, above, below]
            } else {
                [from, pos2(trunk, from.y), pos2(trunk, to.y), to]
            };
            // The first and the last child draw the trunk for all between them.
            let is_outer = shown.order == 0 || shown.order + 1 == self.shown[parent].node.children.len();
            let own = &corners[if is_outer { 0 } else { 2 }..];
            own.windows(2).for_each(|ends| {
                line(&mut mesh, ends[0], ends[1], width, palette.weak.lerp_to_gamma(palette.frame, 0.4))
            });
            if self.running.contains(&shown.node.id) {
                corners.windows(2).for_each(|ends| line(&mut lit, ends[0], ends[1], 3.0, palette.running));
            }
        }
        surface.ui.painter().extend([mesh.into(), lit.into()]);
    }

    /// From afar, each node is a box in the colour of its role.
    fn boxes(&self, surface: &GraphCanvas, visible: &[usize], rects: &[Rect]) {
        let (palette, mut mesh, mut signs) = (palette(&surface.ui), Mesh::default(), Vec::new());
        for &index in visible {
            let VisibleNode { node, is_off, .. } = self.shown[index];
            let role = self.session.registry().declaration(&node.call.kind).map(|kind| kind.role);
            signs.extend(self.problems.contains_key(&node.id).then_some((index, icon::X_CIRCLE, palette.bad)));
            signs.extend(self.running.contains(&node.id).then_some((index, icon::PLAY, palette.running)));
            let color = match () {
                () if self.is_selected(index) => palette.text,
                () if self.running.contains(&node.id) => palette.running,
                () if self.problems.contains_key(&node.id) => palette.bad,
                () => palette.frame.lerp_to_gamma(tint_of(role, palette), if is_off { 0.2 } else { 0.6 }),
            };
            mesh.add_colored_rect(
                Rect::from_min_size(rects[index].min, rects[index].size().max(Vec2::splat(1.0))),
                color,
            );
        }
        surface.ui.painter().add(mesh);
        for (index, sign, color) in signs {
            surface.ui.painter().text(
                rects[index].left_center(),
                Align2::RIGHT_CENTER,
                sign,
                FontId::proportional(11.0),
                color,
            );
        }
    }

    fn card(&mut self, surface: &mut GraphCanvas, index: usize, at: Pos2) -> Option<()> {
        let VisibleNode { node, parent, order, is_off, .. } = self.shown[index];
        let (palette, kind) = (palette(&surface.ui), self.session.registry().declaration(&node.call.kind));
        let ((summary, detail), (glow, status)) = (self.words_for(index), self.status_of(&surface.ui, index));
        let title = kind.map_or(node.call.kind.clone(), |kind| kind.title());
        let summary = match kind.filter(|_| summary == title) {
            Some(kind) if kind.role == Role::Composite => format!("{} inside", count(node.children.len(), "node")),
            Some(_) => String::new(),
            None => summary,
        };
        let card = Card {
            icon: self.icon_of(&surface.ui, index).0,
            title,
            text: format!("{summary}{}{detail}", if summary.len() < 24 { "\n" } else { "  " }).trim().to_owned(),
            tint: tint_of(kind.map(|kind| kind.role), palette),
            is_selected: self.is_selected(index),
            is_off,
            glow,
            status,
            problem: self.problems.get(&node.id).copied(),
            has_input: parent.is_some() && !self.is_stacked(index),
            has_output: structure::room(node, self.session.registry()) > 0,
        };
        let (response, rect) = (surface.card(&mut self.ui_state.cards, node.id.0, at, card), surface.place(at));
        self.respond(&response, index);

        let (input, _) = surface.ports(rect);
        if parent.is_some_and(|parent| self.shown[parent].node.children.len() > 1) {
            surface.badge(input - Vec2::X * 19.0 * surface.zoom(), &(order + 1).to_string(), palette.text);
        }
        if !node.children.is_empty() {
            let (sign, name) = if self.is_folded(index) { ("+", "Unfold card") } else { ("−", "Fold card") };
            let button = surface.badge(rect.right_bottom() - vec2(0.0, 6.0) * surface.zoom(), sign, palette.weak);
            if named(surface.ui.interact(button, response.id.with("fold"), Sense::CLICK), name).clicked() {
                self.select(index);
                self.switch_fold(index);
            }
        }

        let is_over = response.contains_pointer() && self.is_dragging(&surface.ui) && !self.would_move(index);
        let part = (surface.ui.ctx().pointer_interact_pos().filter(|_| is_over)?.y - rect.top()) / rect.height();
        let line = |y: f32| Rect::from_x_y_ranges(rect.x_range(), y..=y);
        let (position, marker) = match () {
            () if structure::room(node, self.session.registry()) > 0
                && (parent.is_none() || (0.3..0.7).contains(&part)) =>
            {
                (InsertPosition::Inside(node.id), rect.expand(4.0))
            }
            () if part < 0.5 => (InsertPosition::Before(node.id), line(rect.top() - 5.0 * surface.zoom())),
            () => (InsertPosition::After(node.id), line(rect.bottom() + 5.0 * surface.zoom())),
        };
        drop_marker(&surface.ui, marker);
        response.dnd_release_payload::<Dragged>().map(|_| move_nodes(self.session, position))
    }

    /// A wire makes the node at its input a child of the one at its output. One that ends on nothing adds a child.
    fn connect(
        &mut self,
        ui: &Ui,
        (id, port): (NodeId, Port),
        over: Option<(usize, Rect)>,
        dropped_at: Option<Pos2>,
    ) -> Option<()> {
        let own = self.shown.iter().position(|shown| shown.node.id == id)?;
        let Some((other, rect)) = over else {
            (self.ui_state.anchor, self.ui_state.chooser) =
                (Some(dropped_at.filter(|_| port == Port::Output)?), Some(NEW_NODE_CHOOSER));
            self.select(own);
            return Some(());
        };
        let (parent, child) = if port == Port::Output { (own, other) } else { (other, own) };
        let parent_node = self.shown[parent].node;
        let takes_children = structure::room(parent_node, self.session.registry()) + parent_node.children.len() > 0;
        let is_loop =
            std::iter::successors(Some(parent), |&index| self.shown[index].parent).any(|index| index == child);
        let fits = takes_children && !is_loop;
        let color = if fits { palette(ui).accent } else { palette(ui).bad };
        ui.painter().rect_stroke(rect.expand(3.0), 6, Stroke::new(2.0, color), StrokeKind::Outside);
        dropped_at.filter(|_| own != other)?;
        if fits {
            self.select(child);
            move_nodes(self.session, InsertPosition::Inside(parent_node.id));
        } else {
            self.session.tell(
                if is_loop { "A node cannot go under itself." } else { "That node takes no children." }.to_owned(),
            );
        }
        Some(())
    }
}
