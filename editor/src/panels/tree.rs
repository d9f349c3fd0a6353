//! A behaviour tree as an outline: a row a node, lit while an agent runs it.

use std::collections::BTreeMap;

use eframe::egui::{
    Align2, Color32, Id, Key, Popup, PopupCloseBehavior, Rect, Response, ScrollArea, Sense, Ui, pos2, vec2,
};
use prowl_runtime::debug::NodeMark;
use prowl_runtime::logic::{AssetPath, Ending, Role, Severity};
use prowl_runtime::project::Asset;
use prowl_runtime::tree::{Node, NodeId, Tree};

use super::task_fields::kinds;
use super::{Desk, Request, is_picked};
use crate::document::tree::{self as edit, Spot};
use crate::session::{Selection, Session};
use crate::text::count;
use crate::theme::{self, INDENT, ROW_HEIGHT, icon, named_icon, palette};
use crate::widgets::{Row, button, drop_marker, hint, named, padded, search_list};

/// Seconds for which a node's result stays at full strength.
const RECENT: f32 = 1.5;

/// The node that is being dragged.
struct Dragged(AssetPath, NodeId);

/// What the selected agent is doing in this tree.
#[derive(Default)]
struct Live {
    running: Vec<NodeId>,
    marks: BTreeMap<NodeId, NodeMark>,
}

struct Outline<'a> {
    session: &'a mut Session,
    desk: &'a mut Desk,
    path: &'a AssetPath,
    tree: &'a Tree,
    live: Live,
    problems: BTreeMap<NodeId, Severity>,
}

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk, path: &AssetPath, tree: &Tree) {
    let live = session.live().map_or_else(Live::default, |agent| Live {
        running: agent
            .brain
            .trees
            .iter()
            .filter(|report| report.asset == *path)
            .flat_map(|report| report.running.clone())
            .collect(),
        marks: agent.marks.get(path).cloned().unwrap_or_default(),
    });
    // Errors come first and must win, so they go in last.
    let findings = session.project.findings().iter().rev().filter(|finding| finding.file == *path);
    let problems = findings.filter_map(|finding| Some((tree.node_at(&finding.place)?.id, finding.severity))).collect();
    padded(ui, |ui| Outline { session, desk, path, tree, live, problems }.show(ui));
}

impl<'a> Outline<'a> {
    fn selected(&self) -> Option<NodeId> {
        if let Selection::Node(path, id) = &self.session.selection { (path == self.path).then_some(*id) } else { None }
    }

    fn select(&mut self, id: NodeId) {
        self.session.select(Selection::Node(self.path.clone(), id));
    }

    fn is_collapsed(&self, id: NodeId) -> bool {
        self.desk.collapsed.contains(&(self.path.clone(), id))
    }

    fn set_collapsed(&mut self, id: NodeId, collapsed: bool) {
        let key = (self.path.clone(), id);
        _ = if collapsed { self.desk.collapsed.insert(key) } else { self.desk.collapsed.remove(&key) };
    }

    /// Applies an edit, which returns whether it could be made, and selects a node.
    fn change(&mut self, name: &str, then_select: NodeId, change: impl FnOnce(&mut Tree, &Session) -> bool) {
        let mut tree = self.tree.clone();
        if change(&mut tree, self.session) {
            if let Some((parent, _)) = edit::parent_of(&tree, then_select) {
                self.set_collapsed(parent.id, false);
            }
            self.session.docs.set(name, self.path, Asset::Tree(tree));
            self.select(then_select);
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let add = button(ui, icon::PLUS, "Add node")
                .on_hover_text("Adds a node inside the selected one, or after it if it takes no more.");
            Popup::menu(&add)
                .width(240.0)
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| self.add_list(ui));
            if let Some(agent) = self.session.agent.as_ref().filter(|_| !self.live.running.is_empty()) {
                ui.colored_label(palette(ui).running, format!("{} {agent} is running this", icon::PLAY));
            }
        });
        if self.tree.root.is_none() {
            return hint(
                ui,
                "This tree is empty. Add a Sequence to do things in order, or a Selector to choose between them.",
            );
        }

        let rows = self.visible_rows();
        let moved_to = self.move_by_keys(ui, &rows);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            if let Some(row) = moved_to {
                let top = ui.cursor().min + vec2(0.0, (row as f32 - range.start as f32) * ROW_HEIGHT);
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
            }
            rows[range].iter().for_each(|&(depth, node)| self.row(ui, depth, node));
        });
    }

    fn visible_rows(&self) -> Vec<(usize, &'a Node)> {
        let (mut rows, mut pending) = (Vec::new(), Vec::from_iter(self.tree.root.as_ref().map(|root| (0, root))));
        while let Some((depth, node)) = pending.pop() {
            rows.push((depth, node));
            if !node.children.is_empty() && !self.is_collapsed(node.id) {
                pending.extend(node.children.iter().rev().map(|child| (depth + 1, child)));
            }
        }
        rows
    }

    /// Arrow keys walk and fold the outline. Returns the row that they moved to.
    fn move_by_keys(&mut self, ui: &Ui, rows: &[(usize, &Node)]) -> Option<usize> {
        let selected =
            self.selected().filter(|_| crate::widgets::are_keys_free(ui.ctx()) && self.session.play.is_none())?;
        let pressed = |key| ui.input(|input| input.key_pressed(key) && input.modifiers.is_none());
        if pressed(Key::ArrowLeft) || pressed(Key::ArrowRight) {
            self.set_collapsed(selected, pressed(Key::ArrowLeft));
        }
        let step = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let row =
            rows.iter().position(|(_, node)| node.id == selected)?.checked_add_signed(step).filter(|_| step != 0)?;
        self.select(rows.get(row)?.1.id);
        Some(row)
    }

    fn add_list(&mut self, ui: &mut Ui) {
        let Some(call) = search_list(ui, kinds(self.session, |role| role != Role::Input), None) else { return };
        let title = self.session.registry().declaration(&call.kind).map(|kind| kind.title()).unwrap_or_default();
        let (name, node, selected) = (format!("Add {title}"), edit::new_node(call), self.selected());
        self.change(&name, node.id, |tree, session| {
            edit::insert(tree, node, edit::spot_for_new(tree, selected, session.registry()), session.registry())
        });
    }

    /// The look of a node that is running or has ended: the row's glow, and its status.
    fn status_of(&self, ui: &Ui, id: NodeId) -> (Option<Color32>, Option<(String, Color32)>) {
        let palette = palette(ui);
        if self.live.running.contains(&id) {
            return (Some(palette.running), Some((format!("{} Running", icon::PLAY), palette.running)));
        }
        let Some((mark, play)) = self.live.marks.get(&id).zip(self.session.play.as_ref()) else { return (None, None) };
        let (icon, word, color) = match mark.ending {
            Ending::Succeeded => (icon::CHECK, "Succeeded", palette.good),
            Ending::Failed => (icon::X, "Failed", palette.bad),
            Ending::Aborted => (icon::PROHIBIT, "Aborted", palette.caution),
        };
        let is_recent = play.frame.clock.seconds_since(mark.tick) < RECENT;
        (
            None,
            Some(if is_recent {
                (format!("{icon} {word}"), color)
            } else {
                (icon.to_owned(), color.gamma_multiply(0.6))
            }),
        )
    }

    fn row(&mut self, ui: &mut Ui, depth: usize, node: &Node) {
        let registry = self.session.registry().clone();
        let kind = registry.declaration(&node.call.kind);
        let summary =
            kind.map_or_else(|| format!("{} (unknown kind)", node.call.kind), |kind| kind.summarize(&node.call));
        let odds = node.odds.map(|odds| format!("odds {odds}"));
        let scored = (!node.considerations.is_empty()).then(|| count(node.considerations.len(), "consideration"));
        let detail: Vec<_> =
            [odds, scored, (!node.note.is_empty()).then(|| icon::CHAT_TEXT.to_owned())].into_iter().flatten().collect();
        let (glow, status) = self.status_of(ui, node.id);
        let row = Row {
            depth: depth + 1,
            icon: kind.map_or(icon::PUZZLE_PIECE, |kind| named_icon(&kind.icon)),
            icon_color: kind.filter(|kind| kind.role != Role::Task).map(|_| palette(ui).accent),
            text: &summary,
            detail: &detail.join("  "),
            is_selected: self.selected() == Some(node.id),
            glow,
            status,
            problem: self.problems.get(&node.id).copied(),
            ..Row::default()
        };
        let mut response = row.show(ui, Id::new((self.path, node.id)));
        if !node.note.is_empty() {
            response = response.on_hover_text(&node.note);
        }
        if is_picked(&response) {
            self.select(node.id);
        }
        if let Some(subtree) = node.call.references().next().filter(|_| response.double_clicked()) {
            self.desk.request(Request::Open(subtree));
        }
        self.guides_and_fold(ui, &response, depth, node);
        self.drag_and_drop(ui, &response, depth, node);
        Popup::context_menu(&response).show(|ui| self.menu(ui, node.id));
    }

    fn guides_and_fold(&mut self, ui: &Ui, row: &Response, depth: usize, node: &Node) {
        let x_at = |depth: usize| row.rect.left() + (depth as f32 * INDENT).min(row.rect.width() / 2.0 - INDENT) + 13.0;
        for ancestor in 0..depth {
            ui.painter().vline(x_at(ancestor), row.rect.y_range(), (1.0, palette(ui).line));
        }
        if !node.children.is_empty() {
            let (centre, is_collapsed) = (pos2(x_at(depth), row.rect.center().y), self.is_collapsed(node.id));
            let caret = if is_collapsed { icon::CARET_RIGHT } else { icon::CARET_DOWN };
            ui.painter().text(centre, Align2::CENTER_CENTER, caret, theme::SMALL, palette(ui).weak);
            let toggle = ui.interact(
                Rect::from_center_size(centre, vec2(INDENT, ROW_HEIGHT)),
                row.id.with("fold"),
                Sense::CLICK,
            );
            if named(toggle, if is_collapsed { "Unfold" } else { "Fold" }).clicked() {
                self.set_collapsed(node.id, !is_collapsed);
            }
        }
    }

    fn drag_and_drop(&mut self, ui: &Ui, row: &Response, depth: usize, node: &Node) {
        row.dnd_set_drag_payload(Dragged(self.path.clone(), node.id));
        let Some((dragged, pointer)) = row.dnd_hover_payload::<Dragged>().zip(ui.ctx().pointer_interact_pos()) else {
            return;
        };
        let moved = edit::find(self.tree, dragged.1).filter(|_| dragged.0 == *self.path);
        let Some(moved) = moved.filter(|moved| moved.descendants().all(|under| under.id != node.id)) else { return };

        let part = (pointer.y - row.rect.top()) / row.rect.height();
        let line = |y: f32, depth: usize| {
            Rect::from_x_y_ranges(row.rect.left() + (depth + 1) as f32 * INDENT + 6.0..=row.rect.right(), y..=y)
        };
        let first_shown = node.children.first().filter(|_| !self.is_collapsed(node.id));
        let (spot, marker) =
            if edit::has_room(node, self.session.registry()) && (depth == 0 || (0.25..0.75).contains(&part)) {
                (Spot::Inside(node.id), row.rect)
            } else if part < 0.5 {
                (Spot::Before(node.id), line(row.rect.top(), depth))
            } else if let Some(child) = first_shown {
                (Spot::Before(child.id), line(row.rect.bottom(), depth + 1))
            } else {
                (Spot::After(node.id), line(row.rect.bottom(), depth))
            };
        drop_marker(ui, marker);
        if row.dnd_release_payload::<Dragged>().is_some() {
            self.change("Move node", moved.id, |tree, session| {
                edit::move_to(tree, moved.id, spot, session.registry());
                true
            });
        }
    }

    fn menu(&mut self, ui: &mut Ui, id: NodeId) {
        ui.menu_button(format!("{}  Add", icon::PLUS), |ui| {
            ui.set_width(240.0);
            self.add_list(ui);
        });
        ui.menu_button(format!("{}  Wrap in", icon::BRACKETS_SQUARE), |ui| {
            ui.set_width(220.0);
            if let Some(parent) =
                search_list(ui, kinds(self.session, |role| role.max_children() > 0), None).map(edit::new_node)
            {
                self.change("Wrap node", parent.id, |tree, _| edit::wrap(tree, id, parent));
            }
        });
        ui.separator();
        self.desk.selection_menu(ui, self.session);
    }
}
