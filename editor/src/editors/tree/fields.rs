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

/// Only the node is copied, for its tree may be huge.
pub fn edit_node(
    ui: &mut Ui,
    session: &mut Session,
    ui_state: &mut UiState,
    path: &AssetPath,
    id: NodeId,
    has_findings: bool,
) -> Option<()> {
    let whole = session.docs.assets().tree(path)?;
    let (mut node, keys) = (structure::alone(whole.node(id)?), Keys::of(session));
    let parent = structure::parent_of(whole, id).map_or("", |(parent, _)| &parent.call.kind);
    if let Some(others @ 1..) = selected_nodes(session).map(|(_, ids)| ids.len() - 1) {
        hint(ui, &format!("Selected with {}. These fields are for this one alone.", count(others, "other node")));
    }
    let name = Form::show(ui, |form| {
        form.gives_focus = std::mem::take(&mut ui_state.wants_fields);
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
            hint(form.ui, "These are the sliders' values. For the agent's own, ask Why.");
        }
        form.quiet(&mut node.quiet, has_findings);
    })?;
    let mut edited = whole.clone();
    let slot = structure::find_mut(&mut edited, id)?;
    *slot = Node { children: std::mem::take(&mut slot.children), ..node };
    session.docs.set(&name, path, Asset::Tree(edited));
    keys.declare_created(session);
    Some(())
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
            form.ui.weak("Prowl does not know this kind of node. It is kept, and saved back as it is.");
        }
    }
    form.note(&mut node.note);
    if node.disabled {
        form.flag("Disabled", "The tree runs as if it were not there.", &mut node.disabled);
    }
}

/// What a node's parent chooses it by. A game's own composite may use either.
fn branch_fields(
    form: &mut Form,
    node: &mut Node,
    parent: &str,
    shown_at: PreviewInputs,
    session: &Session,
    keys: &Keys,
) {
    let is_of_game = parent.starts_with(GAME_NAMESPACE)
        && session.registry().declaration(parent).is_some_and(|kind| kind.role == Role::Composite);
    if parent == "RandomSelector" || is_of_game || node.odds.is_some() {
        let mut odds = node.odds.unwrap_or(1.0);
        form.number(
            "Odds",
            "How likely it is to be tried first, against its siblings' odds.",
            &mut odds,
            "",
            0.0..=1000.0,
        );
        node.odds = Some(odds).filter(|&odds| odds != 1.0);
    }
    if parent == "UtilitySelector" || is_of_game || !node.considerations.is_empty() {
        form.heading(&format!(
            "Score {:.3}",
            Score::of(&node.considerations, shown_at.raw.iter().copied(), 1.0, 1.0).utility
        ));
        considerations::show(form, &mut node.considerations, shown_at, session, keys);
    }
}
