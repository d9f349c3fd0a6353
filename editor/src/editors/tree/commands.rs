//! The commands that edit a tree, and the lists that choose a kind of node for them.

use eframe::egui::{Key, KeyboardShortcut, Modifiers, Ui};
use prowl_core::brains::tree::Node;
use prowl_core::logic::{AssetKind, Role};

use super::edits::{
    add_node, are_nodes_disabled, change_kind_of_nodes, extract_nodes, indent_nodes, selected_branches,
    toggle_nodes_disabled, unwrap_node, wrap_nodes,
};
use crate::commands::{Chooser, EditorCommand, Entry, NewAssetPrompt, Request, UiState};
use crate::editors::shared::task_fields::kinds;
use crate::session::{Selection, Session};
use crate::theme::icon;
use crate::widgets::{heading, search_list};

pub static ADD_NODE: EditorCommand = EditorCommand {
    name: "Add node",
    icon: icon::PLUS,
    description: "Add a node inside or after the selected node. You can also just start typing.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::NONE, Key::Insert)),
    is_enabled: is_tree_open,
    run: |_, ui_state| ui_state.chooser = Some(NEW_NODE_CHOOSER),
    relabel: None,
};

pub static WRAP: EditorCommand = EditorCommand {
    name: "Wrap in…",
    icon: icon::BRACKETS_SQUARE,
    description: "Put the selected nodes under a new parent node.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND, Key::G)),
    is_enabled: has_selected_node,
    run: |_, ui_state| ui_state.chooser = Some(Chooser::Editor { name: "wrapper", show: choose_wrapper }),
    relabel: None,
};

pub static UNWRAP: EditorCommand = EditorCommand {
    name: "Unwrap",
    icon: icon::BRACKETS_ROUND,
    description: "Remove the selected node, and keep its children.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::G)),
    is_enabled: |session, _| matches!(selected_branches(session)[..], [only] if !only.children.is_empty()),
    run: |session, _| unwrap_node(session),
    relabel: None,
};

pub static CHANGE_KIND: EditorCommand = EditorCommand {
    name: "Change kind…",
    icon: icon::SWAP,
    description: "Change the node to another kind. Parameters that both kinds have are kept.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND, Key::K)),
    is_enabled: has_selected_node,
    run: |_, ui_state| ui_state.chooser = Some(Chooser::Editor { name: "new kind", show: choose_new_kind }),
    relabel: None,
};

pub static DISABLE: EditorCommand = EditorCommand {
    name: "Disable",
    icon: icon::PROHIBIT,
    description: "The tree runs as if a disabled node were not there.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND, Key::E)),
    is_enabled: has_selected_node,
    run: |session, _| toggle_nodes_disabled(session),
    relabel: Some(offer_to_enable),
};

pub static MOVE_IN: EditorCommand = EditorCommand {
    name: "Move in",
    icon: icon::TEXT_INDENT,
    description: "Make the selected nodes children of their previous sibling.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::ALT, Key::ArrowRight)),
    is_enabled: has_selected_node,
    run: |session, _| indent_nodes(session, true),
    relabel: None,
};

pub static MOVE_OUT: EditorCommand = EditorCommand {
    name: "Move out",
    icon: icon::TEXT_OUTDENT,
    description: "Put the selected nodes after their parent.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::ALT, Key::ArrowLeft)),
    is_enabled: has_selected_node,
    run: |session, _| indent_nodes(session, false),
    relabel: None,
};

pub static EXTRACT: EditorCommand = EditorCommand {
    name: "Extract to a subtree…",
    icon: icon::EXPORT,
    description: "Move the selected nodes to a new tree, and replace them with a Subtree node.",
    shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::E)),
    is_enabled: has_selected_node,
    run: ask_for_subtree_name,
    relabel: None,
};

pub static FOLD_ALL: EditorCommand = EditorCommand {
    name: "Fold all",
    icon: icon::ARROWS_IN_LINE_VERTICAL,
    description: "Show only the tree's main branches.",
    shortcut: None,
    is_enabled: is_tree_open,
    run: fold_all,
    relabel: None,
};

pub static UNFOLD_ALL: EditorCommand = EditorCommand {
    name: "Unfold all",
    icon: icon::ARROWS_OUT_LINE_VERTICAL,
    description: "Show every node.",
    shortcut: None,
    is_enabled: is_tree_open,
    run: unfold_all,
    relabel: None,
};

pub const NEW_NODE_CHOOSER: Chooser = Chooser::Editor { name: "new node", show: choose_new_node };

fn is_tree_open(session: &Session, ui_state: &UiState) -> bool {
    ui_state.document_is(session, AssetKind::Tree)
}

fn has_selected_node(session: &Session, _: &UiState) -> bool {
    matches!(session.selection, Selection::Node(..))
}

fn offer_to_enable(session: &Session, entry: &mut Entry) {
    if are_nodes_disabled(session) {
        entry.name = "Enable";
        entry.icon = icon::CHECK_CIRCLE;
    }
}

fn ask_for_subtree_name(_: &mut Session, ui_state: &mut UiState) {
    let prompt =
        NewAssetPrompt { title: "Extract to a subtree", verb: "Extract", kind: AssetKind::Tree, create: extract_nodes };
    ui_state.request(Request::NameNewAsset(prompt));
}

fn fold_all(session: &mut Session, ui_state: &mut UiState) {
    let Some(path) = ui_state.document(session) else { return };
    let Some(root) = session.docs.assets().tree(&path).and_then(|tree| tree.root.as_ref()) else { return };
    let parents = root.children.iter().flat_map(Node::descendants).filter(|node| !node.children.is_empty());
    ui_state.views.entry(path.clone()).or_default().folded = parents.map(|node| node.id).collect();
    session.select(Selection::Asset(path));
}

fn unfold_all(session: &mut Session, ui_state: &mut UiState) {
    if let Some(path) = ui_state.document(session)
        && let Some(view) = ui_state.views.get_mut(&path)
    {
        view.folded.clear();
    }
}

fn choose_new_node(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    if let Some(call) = search_list(ui, kinds(session, |role| role != Role::Input), None)
        && let Some(path) = ui_state.document(session)
    {
        add_node(session, &path, call);
    }
}

fn choose_wrapper(ui: &mut Ui, session: &mut Session, _: &mut UiState) {
    heading(ui, "Wrap in");
    if let Some(call) = search_list(ui, kinds(session, |role| role.max_children() > 0), None) {
        wrap_nodes(session, call);
    }
}

fn choose_new_kind(ui: &mut Ui, session: &mut Session, _: &mut UiState) {
    heading(ui, "Change to");
    let Some(children) = selected_branches(session).iter().map(|node| node.children.len()).max() else { return };
    let fitting = kinds(session, |role| role != Role::Input && role.max_children() >= children);
    if let Some(call) = search_list(ui, fitting, None) {
        change_kind_of_nodes(session, &call.kind);
    }
}
