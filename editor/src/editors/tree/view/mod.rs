//! A behavior tree: what its outline and its graph share.

mod graph;
mod outline;

use std::collections::BTreeMap;

use eframe::egui::{
    Color32, DragAndDrop, Event, Key, Label, Modifiers, PointerButton, Popup, Response, RichText, Ui, vec2,
};
use prowl_core::brains::tree::{Node, NodeId, Tree};
use prowl_core::logic::{AssetPath, Ending, Role, Severity};
use prowl_debug::NodeMark;

use super::commands::{ADD_NODE, CHANGE_KIND, DISABLE, EXTRACT, NEW_NODE_CHOOSER, UNWRAP, WRAP};
use super::edits::{is_node_selected, node_in, select_nodes, selected_branches, selected_nodes};
use super::structure;
use crate::commands::{Command, LogicView, Request, UiState};
use crate::editors::shared::commands::OPEN_BODY;
use crate::editors::shared::list_and_graph;
use crate::editors::shared::marks::{breakpoint_look, coverage_look};
use crate::session::{NodeIds, Selection, Session};
use crate::text::count;
use crate::theme::{icon, named_icon, palette};
use crate::widgets::{drag_label, hint, is_nothing_focused, padded};

/// How long a node's result stays highlighted, in seconds.
const RECENT: f32 = 1.5;

/// The selected nodes of this file are being dragged.
struct Dragged(AssetPath);

/// A node that is not folded away.
#[derive(Clone, Copy)]
struct VisibleNode<'a> {
    node: &'a Node,
    depth: usize,
    /// The index of its parent in the list of visible nodes.
    parent: Option<usize>,
    /// Its index among its siblings.
    order: usize,
    /// Whether the tree runs without this node.
    is_off: bool,
}

struct TreeView<'a> {
    session: &'a mut Session,
    ui_state: &'a mut UiState,
    view: &'a mut LogicView,
    path: &'a AssetPath,
    /// In depth-first order: each node comes before its children.
    shown: Vec<VisibleNode<'a>>,
    /// The nodes that the watched agent is running in this tree.
    running: Vec<NodeId>,
    marks: BTreeMap<NodeId, NodeMark>,
    problems: BTreeMap<NodeId, Severity>,
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, tree: &Tree) {
    let mut view = ui_state.views.remove(path).unwrap_or_default();
    let reports = session.live().into_iter().flat_map(|agent| &agent.brain.trees).filter(|it| it.asset == *path);
    let running: Vec<_> = reports.flat_map(|report| report.running.clone()).collect();
    let marks = session.live().and_then(|agent| agent.marks.get(path).cloned()).unwrap_or_default();
    // Errors come first in the list and must override warnings, so insert in reverse order.
    let findings = session.project.findings().iter().rev().filter(|finding| finding.file == *path);
    let problems = findings.filter_map(|finding| Some((tree.node_at(&finding.place)?.id, finding.severity))).collect();

    padded(ui, |ui| {
        list_and_graph::header(ui, session, ui_state, view.mode, |ui, ui_state| {
            ui_state.tool(ui, session, ADD_NODE.command(), true);
            if !running.is_empty()
                && let Some(agent) = &session.agent
            {
                let text = RichText::new(format!("{} {agent} is running this", icon::PLAY)).color(palette(ui).running);
                ui.add(Label::new(text).truncate());
            }
        });
        let is_newly_selected = view.last_selected.as_ref().is_none_or(|(last, _)| *last != session.selection);
        let mut shown = unfolded(tree, &view);
        let mut hidden = node_in(session, path).filter(|&id| shown.iter().all(|it| it.node.id != id));
        if hidden.is_some() {
            while let Some((parent, _)) = hidden.and_then(|id| structure::parent_of(tree, id)) {
                view.folded.remove(&parent.id);
                hidden = Some(parent.id);
            }
            shown = unfolded(tree, &view);
        }
        let mode = view.mode;
        let selection = session.selection.clone();
        let mut editor = TreeView { session, ui_state, view: &mut view, path, shown, running, marks, problems };
        let mut selected_at = None;
        if tree.root.is_none() {
            hint(
                ui,
                "This tree is empty. Type the name of a node, or use Add node. A Sequence runs its children in \
                 order, and a Selector chooses between them.",
            );
        } else {
            let [list, graph] = list_and_graph::split(ui, mode);
            if let Some(mut ui) = graph {
                selected_at = editor.graph(&mut ui, is_newly_selected);
            }
            if let Some(mut ui) = list {
                editor.outline(&mut ui);
            }
        }
        editor.read_keys(ui);
        if editor.is_dragging(ui) {
            drag_label(ui, &count(selected_branches(editor.session).len(), "node"));
        }
        view.last_selected = Some((selection, selected_at));
    });
    ui_state.views.insert(path.clone(), view);
}

fn unfolded<'a>(tree: &'a Tree, view: &LogicView) -> Vec<VisibleNode<'a>> {
    let top = |node: &'a Node| VisibleNode { node, depth: 0, parent: None, order: 0, is_off: node.is_left_out() };
    let mut shown = Vec::new();
    let mut pending = Vec::from_iter(tree.root.as_ref().map(top));
    while let Some(next) = pending.pop() {
        if !next.node.children.is_empty() && !view.folded.contains(&next.node.id) {
            let depth = next.depth + 1;
            let parent = Some(shown.len());
            let child = |(order, node): (_, &'a Node)| VisibleNode {
                node,
                depth,
                parent,
                order,
                is_off: next.is_off || node.is_left_out(),
            };
            pending.extend(next.node.children.iter().enumerate().rev().map(child));
        }
        shown.push(next);
    }
    shown
}

impl TreeView<'_> {
    fn is_selected(&self, index: usize) -> bool {
        is_node_selected(self.session, self.path, self.shown[index].node.id)
    }

    /// The index of the node that the inspector shows.
    fn selected_index(&self) -> Option<usize> {
        let id = node_in(self.session, self.path)?;
        self.shown.iter().position(|shown| shown.node.id == id)
    }

    fn selected_ids(&self) -> NodeIds {
        selected_nodes(self.session).filter(|(path, _)| path == self.path).map(|(_, ids)| ids).unwrap_or_default()
    }

    fn part(&self, index: usize) -> Selection {
        Selection::Node(self.path.clone(), self.shown[index].node.id)
    }

    fn select(&mut self, index: usize) {
        self.session.select(self.part(index));
    }

    /// The icon and color for a node's kind, or for its breakpoint.
    fn icon_of(&self, ui: &Ui, index: usize) -> (&'static str, Option<Color32>) {
        let kind = self.session.registry().declaration(&self.shown[index].node.call.kind);
        match breakpoint_look(ui, self.session, &self.part(index)) {
            Some((icon, color)) => (icon, Some(color)),
            None => (
                kind.map_or(icon::PUZZLE_PIECE, |kind| named_icon(&kind.icon)),
                kind.filter(|kind| kind.role != Role::Task).map(|_| palette(ui).accent),
            ),
        }
    }

    fn is_folded(&self, index: usize) -> bool {
        let node = self.shown[index].node;
        !node.children.is_empty() && self.view.folded.contains(&node.id)
    }

    /// Folds or unfolds a node. If folding hides a selected node, the folded node is selected instead.
    fn toggle_fold(&mut self, index: usize) {
        let node = self.shown[index].node;
        if !self.view.folded.remove(&node.id) {
            self.view.folded.insert(node.id);
            if node.descendants().skip(1).any(|under| is_node_selected(self.session, self.path, under.id)) {
                self.select(index);
            }
        }
    }

    fn is_dragging(&self, ui: &Ui) -> bool {
        DragAndDrop::payload::<Dragged>(ui.ctx()).is_some_and(|dragged| dragged.0 == *self.path)
    }

    /// Whether a node is selected or has a selected ancestor. The selection cannot be dropped on such a node.
    fn would_move(&self, index: usize) -> bool {
        std::iter::successors(Some(index), |&index| self.shown[index].parent).any(|index| self.is_selected(index))
    }

    /// Selects a node. Ctrl toggles it in the selection, and Shift extends the selection to it.
    fn pick(&mut self, index: usize, modifiers: Modifiers) {
        let mut ids = self.selected_ids();
        let id = self.shown[index].node.id;
        match self.selected_index() {
            Some(from) if modifiers.shift => {
                ids.extend(self.shown[from.min(index)..=from.max(index)].iter().map(|it| it.node.id))
            }
            _ if modifiers.command => {
                if ids.contains(&id) {
                    ids.remove(&id);
                } else {
                    ids.insert(id);
                }
            }
            _ => ids = NodeIds::from([id]),
        }
        select_nodes(self.session, self.path, ids, Some(id));
    }

    /// Handles clicks and drags on a row or a card.
    fn respond(&mut self, response: &Response, index: usize) {
        let node = self.shown[index].node;
        if response.clicked() {
            self.pick(index, response.ctx.input(|input| input.modifiers));
        } else if (response.secondary_clicked() || response.drag_started()) && !self.is_selected(index) {
            self.select(index);
        }
        if response.double_clicked() {
            match node.call.references().next() {
                Some(subtree) => self.ui_state.request(Request::Open(subtree)),
                None if !node.children.is_empty() => self.toggle_fold(index),
                None => {}
            }
        }
        if node_in(self.session, self.path) == Some(node.id) && self.ui_state.chooser.is_none() {
            self.ui_state.anchor = Some(response.rect.left_bottom() + vec2(24.0, 2.0));
        }
        if response.drag_started_by(PointerButton::Primary) {
            response.dnd_set_drag_payload(Dragged(self.path.clone()));
        }
        Popup::context_menu(response).show(|ui| {
            self.ui_state.debug_menu(ui, self.session);
            let changes = [&ADD_NODE, &WRAP, &UNWRAP, &CHANGE_KIND, &DISABLE].map(Command::Editor);
            let subtrees = [&EXTRACT, &OPEN_BODY].map(Command::Editor);
            self.ui_state.menu(ui, self.session, &[&changes, &subtrees, &[]]);
            self.ui_state.selection_menu(ui, self.session);
        });
    }

    /// A right click on the background adds a node, and a left click clears the selection.
    fn respond_to_background(&mut self, response: &Response) {
        if response.clicked() || response.secondary_clicked() {
            self.session.select(Selection::Asset(self.path.clone()));
        }
        if response.secondary_clicked() {
            self.ui_state.chooser = Some(NEW_NODE_CHOOSER);
            self.ui_state.anchor = response.interact_pointer_pos();
        }
    }

    fn read_keys(&mut self, ui: &Ui) {
        let document_takes_arrows =
            self.ui_state.document_takes_arrows(self.session) && self.session.selected_file() == Some(self.path);
        if !document_takes_arrows || !is_nothing_focused(ui.ctx()) {
            return;
        }
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Text(text)
                    if text.starts_with(char::is_alphabetic) && self.ui_state.document_takes_letters(self.session) =>
                {
                    if ui.input(|input| input.modifiers.alt) {
                        self.ui_state.chooser = None;
                    } else {
                        self.ui_state.chooser.get_or_insert(NEW_NODE_CHOOSER);
                    }
                }
                Event::Key { key, pressed: true, modifiers, .. } if !modifiers.alt && !modifiers.command => {
                    if let Some(index) = self.step(key) {
                        self.pick(index, modifiers);
                    }
                }
                _ => {}
            }
        }
    }

    /// The index that an arrow key moves the selection to. Left and Right first fold or unfold the node.
    fn step(&mut self, key: Key) -> Option<usize> {
        let last = self.shown.len().checked_sub(1)?;
        let Some(index) = self.selected_index() else {
            return matches!(key, Key::ArrowDown | Key::ArrowUp).then_some(0);
        };
        let is_open = !self.shown[index].node.children.is_empty() && !self.is_folded(index);
        match key {
            Key::ArrowUp => index.checked_sub(1),
            Key::ArrowDown => (index < last).then_some(index + 1),
            Key::PageUp => Some(index.saturating_sub(20)),
            Key::PageDown => Some((index + 20).min(last)),
            Key::ArrowLeft if !is_open => self.shown[index].parent,
            Key::ArrowRight if is_open => (index < last).then_some(index + 1),
            Key::ArrowLeft | Key::ArrowRight if !self.shown[index].node.children.is_empty() => {
                self.toggle_fold(index);
                None
            }
            _ => None,
        }
    }

    /// The look of a node that is running or has ended: its glow, and its status.
    fn status_of(&self, ui: &Ui, index: usize) -> (Option<Color32>, Option<(String, Color32)>) {
        let palette = palette(ui);
        let id = self.shown[index].node.id;
        if self.running.contains(&id) {
            return (Some(palette.running), Some((format!("{} Running", icon::PLAY), palette.running)));
        }
        if !self.shown[index].is_off
            && let Some((glow, status)) = coverage_look(ui, self.session, &self.part(index))
        {
            return (Some(glow), status);
        }
        let Some((mark, play)) = self.marks.get(&id).zip(self.session.play.as_ref()) else { return (None, None) };
        let (icon, word, color) = match mark.ending {
            Ending::Succeeded => (icon::CHECK, "Succeeded", palette.good),
            Ending::Failed => (icon::X, "Failed", palette.bad),
            Ending::Aborted => (icon::PROHIBIT, "Aborted", palette.caution),
        };
        let is_recent = play.frame.clock.seconds_since(mark.tick) < RECENT;
        let status =
            if is_recent { (format!("{icon} {word}"), color) } else { (icon.to_owned(), color.gamma_multiply(0.6)) };
        (None, Some(status))
    }

    /// A node's summary, and the details that follow it.
    fn words_for(&self, index: usize) -> (String, String) {
        let node = self.shown[index].node;
        let kind = self.session.registry().declaration(&node.call.kind);
        let details = [
            node.disabled.then(|| "disabled".to_owned()),
            node.odds.map(|odds| format!("odds {odds}")),
            (!node.considerations.is_empty()).then(|| count(node.considerations.len(), "consideration")),
            self.is_folded(index).then(|| format!("+{}", node.descendants().count() - 1)),
            (!node.note.is_empty()).then(|| icon::CHAT_TEXT.to_owned()),
        ];
        (
            kind.map_or_else(|| format!("{} (unknown kind)", node.call.kind), |kind| kind.summarize(&node.call)),
            Vec::from_iter(details.into_iter().flatten()).join("  "),
        )
    }
}
