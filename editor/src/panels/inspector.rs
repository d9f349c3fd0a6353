//! The details of whatever is selected.

use eframe::egui::Ui;
use prowl_core::brains::tree::{Node, NodeId};
use prowl_core::brains::utility::Score;
use prowl_core::logic::{AssetKind, AssetPath, GAME_NAMESPACE, Role};
use prowl_core::places::EnvQuery;
use prowl_core::project::{Asset, Level, Scenario};

use super::assets::display_name;
use crate::commands::{Command, UiState};
use crate::editors::level::{level_fields, navigation_fields, piece_fields};
use crate::editors::tree::structure;
use crate::editors::utility::archetype;
use crate::editors::utility::considerations::{self, PreviewInputs};
use crate::editors::{script, state_machine};
use crate::session::{Selection, Session};
use crate::text::{capitalized, count};
use crate::theme::{self, asset_icon, icon, named_icon};
use crate::widgets::{Form, Keys, hint, scrolling, title};

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    let selection = session.selection.clone();
    // Each selection gets fields of its own, so that half-typed text never lands in the next.
    ui.push_id(&selection, |ui| {
        if let Selection::Listed(archetype, behavior) = &selection
            && archetype::listed(ui, session, ui_state, archetype, behavior).is_some()
        {
            return;
        }
        scrolling(ui, |ui| {
            let Some(path) = session.selected_file().cloned() else {
                return hint(ui, "Select a node, a state or something in the level to see its details here.");
            };
            let has_findings =
                session.problems().into_iter().any(|f| f.file == path && session.subject_of(f) == selection);
            if let Selection::Node(_, id) = selection {
                edit_node(ui, session, ui_state, (&path, id), has_findings);
            } else if selection.is_part() {
                edit_part(ui, session, ui_state, &path, has_findings);
            } else {
                describe_asset(ui, session, ui_state, &path);
                if let Some(mut level) = session.docs.assets().level(&path).cloned()
                    && let Some(name) = Form::show(ui, |form| level_fields::settings(form, &mut level, session))
                {
                    session.docs.set(&name, &path, Asset::Level(level));
                }
            }
            for finding in
                session.problems().into_iter().filter(|f| f.file == path && session.subject_of(f) == selection)
            {
                let (icon, color) = theme::severity_look(ui, finding.severity);
                ui.colored_label(color, format!("{icon} {}", crate::text::with_quotes(&finding.message)));
            }
        });
    });
}

/// Only the node is copied, for its tree may be huge.
fn edit_node(
    ui: &mut Ui,
    session: &mut Session,
    ui_state: &mut UiState,
    (path, id): (&AssetPath, NodeId),
    has_findings: bool,
) -> Option<()> {
    let whole = session.docs.assets().tree(path)?;
    let (mut node, keys) = (structure::alone(whole.node(id)?), Keys::of(session));
    let parent = structure::parent_of(whole, id).map_or("", |(parent, _)| &parent.call.kind);
    if let Some(others @ 1..) = session.selected_nodes().map(|(_, ids)| ids.len() - 1) {
        hint(ui, &format!("Selected with {}. These fields are for this one alone.", count(others, "other node")));
    }
    let name = Form::show(ui, |form| {
        form.gives_focus = std::mem::take(&mut ui_state.wants_fields);
        node_fields(form, &mut node, session, &keys);
        let preview = ui_state.previews.entry((path.clone(), Some(id))).or_default();
        let raw = ui_state.inputs.raw(&node.considerations);
        branch_fields(
            form,
            &mut node,
            parent,
            PreviewInputs { preview, sliders: &mut ui_state.inputs, raw: &raw, is_live: false },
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

fn edit_part(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, has_findings: bool) {
    let Some(mut asset) = session.docs.assets().get(path).map(|asset| Asset::clone(asset)) else { return };
    let (keys, selection, mut new_name) = (Keys::of(session), &session.selection.clone(), None);
    let edit = Form::show(ui, |form| {
        form.gives_focus = std::mem::take(&mut ui_state.wants_fields);
        match (&mut asset, selection) {
            (Asset::Machine(machine), &Selection::State(_, index)) => {
                new_name = state_machine::fields::state(form, machine, index, path, session, &keys)
            }
            (Asset::Machine(machine), &Selection::Transition(_, index)) => {
                state_machine::fields::transition(form, machine, index, &keys)
            }
            (Asset::Level(level), &Selection::Piece(index)) => {
                piece_fields::show(form, &mut level.geometry[index], session)
            }
            (Asset::Level(level), &Selection::Area(index)) => {
                navigation_fields::area(form, &mut level.areas[index], &mut level.filter, session)
            }
            (Asset::Level(level), &Selection::Link(index)) => {
                navigation_fields::link(form, &mut level.links[index], session)
            }
            (Asset::Level(level), &Selection::Obstacle(index)) => {
                navigation_fields::obstacle(form, &mut level.obstacles[index], session)
            }
            (Asset::Level(level), &Selection::Entity(index)) => {
                level_fields::entity(form, level, index, session, ui_state, &keys)
            }
            (Asset::Level(level), &Selection::Waypoint(owner, index)) => {
                let owner = &mut level.entities[owner];
                level_fields::waypoint(form, &mut owner.route[index], index + 1, &owner.name);
            }
            _ => {}
        }
        quiet_of(&mut asset, selection).into_iter().for_each(|quiet| form.quiet(quiet, has_findings));
    });
    if let Some((new, old)) = new_name.zip(session.selected_name()) {
        session.rename(&old, &new).err().into_iter().for_each(|why| session.tell(why));
    } else if let Some(name) = edit {
        session.docs.set(&name, path, asset);
        keys.declare_created(session);
        // The agent that is watched goes by name, and that may just have changed.
        session.select(selection.clone());
    }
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

fn quiet_of<'a>(asset: &'a mut Asset, selection: &Selection) -> Option<&'a mut bool> {
    Some(match (asset, selection) {
        (Asset::Machine(machine), &Selection::State(_, index)) => &mut machine.states[index].quiet,
        (Asset::Machine(machine), &Selection::Transition(_, index)) => &mut machine.transitions[index].quiet,
        (Asset::Level(level), &Selection::Entity(index)) => &mut level.entities[index].quiet,
        _ => return None,
    })
}

fn describe_asset(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath) {
    title(ui, asset_icon(path.kind()), display_name(path));
    ui.weak(format!("{}, in {path}", path.kind().map(|kind| capitalized(&kind.to_string())).unwrap_or_default()));
    if path.kind() != Some(AssetKind::Settings) {
        ui.horizontal_wrapped(|ui| {
            [Command::Rename, Command::FindUsages].map(|it| ui_state.tool(ui, session, it, true))
        });
    }
    if path.kind() == Some(AssetKind::Script) {
        script::outline(ui, session, path);
    }
    let has_findings = session.worst_in(path).is_some();
    let Some(asset) = session.docs.assets().get(path).cloned() else { return };
    if let Asset::Level(Level { mut quiet, .. })
    | Asset::Scenario(Scenario { mut quiet, .. })
    | Asset::Query(EnvQuery { mut quiet, .. }) = *asset
        && let Some(edit) = Form::show(ui, |form| form.quiet(&mut quiet, has_findings))
    {
        let mut edited = Asset::clone(&asset);
        if let Asset::Level(Level { quiet: own, .. })
        | Asset::Scenario(Scenario { quiet: own, .. })
        | Asset::Query(EnvQuery { quiet: own, .. }) = &mut edited
        {
            *own = quiet;
        }
        session.docs.set(&edit, path, edited);
    }
}
