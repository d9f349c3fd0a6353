//! The inspector's fields for a node.

use eframe::egui::Ui;
use prowl_core::brains::tree::{Node, NodeId};
use prowl_core::brains::utility::Score;
use prowl_core::logic::{AssetPath, GAME_NAMESPACE, Role};
use prowl_core::project::Asset;

use super::edits::selected_nodes;
use super::structure;
use crate::commands::UiState;
use crate::editors::utility::UtilityState;
use crate::editors::utility::considerations::{self, PreviewInputs};
use crate::session::Session;
use crate::text::count;
use crate::theme::{icon, named_icon};
use crate::widgets::{Form, Keys, hint, title};

/// Edits a copy of only the node, because the tree may be huge.
pub fn edit_node(
    ui: &mut Ui,
    session: &mut Session,
    ui_state: &mut UiState,
    path: &AssetPath,
    id: NodeId,
    has_findings: bool,
) {
    let Some(whole) = session.docs.assets().tree(path) else { return };
    let Some(mut node) = whole.node(id).map(structure::without_children) else { return };
    let keys = Keys::of(session);
    let parent = structure::parent_of(whole, id).map_or("", |(parent, _)| &parent.call.kind);
    if let Some(others @ 1..) = selected_nodes(session).map(|(_, ids)| ids.len() - 1) {
        hint(ui, &format!("Selected with {}. These fields edit only this node.", count(others, "other node")));
    }
    let name = Form::show(ui, |form| {
        form.focuses_next_field = std::mem::take(&mut ui_state.wants_fields);
        node_fields(form, &mut node, session, &keys);
        let utility = ui_state.local::<UtilityState>();
        let preview = utility.previews.entry((path.clone(), Some(id))).or_default();
        let raw = utility.inputs.raw(&node.considerations);
        branch_fields(
            form,
            &mut node,
            parent,
            PreviewInputs { preview, sliders: &mut utility.inputs, raw: &raw, is_live: false },
            session,
            &keys,
        );
        if session.play.is_some() && !node.considerations.is_empty() {
            hint(form.ui, "These scores use the sliders' values. For the agent's real values, see the Why panel.");
        }
        form.quiet(&mut node.quiet, has_findings);
    });
    let Some(name) = name else { return };
    let mut edited = whole.clone();
    let Some(slot) = structure::find_mut(&mut edited, id) else { return };
    *slot = Node { children: std::mem::take(&mut slot.children), ..node };
    session.docs.set(&name, path, Asset::Tree(edited));
    keys.declare_created(session);
}

fn node_fields(form: &mut Form, node: &mut Node, session: &Session, keys: &Keys) {
    match session.registry().declaration(&node.call.kind) {
        Some(kind) => {
            title(form.ui, named_icon(&kind.icon), &kind.title());
            form.ui.weak(&kind.description);
            form.call(kind, &mut node.call, keys);
        }
        None => {
            title(form.ui, icon::PUZZLE_PIECE, &node.call.kind);
            form.ui.weak("Prowl does not know this kind of node. It is saved unchanged.");
        }
    }
    form.note(&mut node.note);
    if node.disabled {
        form.flag("Disabled", "The tree runs as if this node were not there.", &mut node.disabled);
    }
}

/// The odds or considerations that a node's parent chooses it by. A game's own composite may use either.
fn branch_fields(
    form: &mut Form,
    node: &mut Node,
    parent: &str,
    preview_inputs: PreviewInputs,
    session: &Session,
    keys: &Keys,
) {
    let is_of_game = parent.starts_with(GAME_NAMESPACE)
        && session.registry().declaration(parent).is_some_and(|kind| kind.role == Role::Composite);
    if parent == "RandomSelector" || is_of_game || node.odds.is_some() {
        let mut odds = node.odds.unwrap_or(1.0);
        form.number(
            "Odds",
            "The weight for being tried first, relative to the odds of its siblings.",
            &mut odds,
            "",
            0.0..=1000.0,
        );
        node.odds = if odds == 1.0 { None } else { Some(odds) };
    }
    if parent == "UtilitySelector" || is_of_game || !node.considerations.is_empty() {
        form.heading(&format!(
            "Score {:.3}",
            Score::of(&node.considerations, preview_inputs.raw.iter().copied(), 1.0, 1.0).utility
        ));
        considerations::show(form, &mut node.considerations, preview_inputs, session, keys);
    }
}
