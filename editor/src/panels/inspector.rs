//! The details of whatever is selected.

use eframe::egui::{Id, Ui};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::project::Asset;
use prowl_runtime::tree::Node;

use super::assets::display_name;
use super::{Desk, Request, fixture_fields, level_fields, machine_fields, piece_fields};
use crate::document::tree;
use crate::session::{Selection, Session};
use crate::text::capitalized;
use crate::theme::{self, asset_icon, icon, named_icon};
use crate::widgets::{Form, Keys, Row, heading, hint, scrolling, title};

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk) {
    let selection = session.selection.clone();
    // Each selection gets fields of its own, so that half-typed text never lands in the next.
    ui.push_id(&selection, |ui| {
        scrolling(ui, |ui| {
            let Some(path) = session.selected_file().cloned() else {
                return hint(ui, "Select a node, a state or something in the level to see its details here.");
            };
            if selection.is_part() {
                edit_part(ui, session, desk, &path, &selection);
            } else {
                describe_asset(ui, session, desk, &path);
            }
            for finding in
                session.problems().into_iter().filter(|f| f.file == path && session.subject_of(f) == selection)
            {
                let (icon, color) = theme::severity_look(ui, finding.severity);
                ui.colored_label(color, format!("{icon} {}", finding.message));
            }
        });
    });
}

fn edit_part(ui: &mut Ui, session: &mut Session, desk: &mut Desk, path: &AssetPath, selection: &Selection) {
    let Some(mut asset) = session.docs.assets().get(path).map(|asset| Asset::clone(asset)) else { return };
    let keys = Keys::of(session);
    let edit = Form::show(ui, |form| match (&mut asset, selection) {
        (Asset::Tree(edited), &Selection::Node(_, id)) => {
            tree::find_mut(edited, id).into_iter().for_each(|node| node_fields(form, node, session, &keys))
        }
        (Asset::Machine(machine), &Selection::State(_, index)) => {
            machine_fields::state(form, machine, index, path, session, &keys)
        }
        (Asset::Machine(machine), &Selection::Transition(_, index)) => {
            machine_fields::transition(form, machine, index, session, &keys)
        }
        (Asset::Level(level), &Selection::Piece(index)) => {
            piece_fields::show(form, &mut level.geometry[index], session)
        }
        (Asset::Level(level), &Selection::Area(index)) => {
            fixture_fields::area(form, &mut level.areas[index], &mut level.filter, session)
        }
        (Asset::Level(level), &Selection::Link(index)) => fixture_fields::link(form, &mut level.links[index], session),
        (Asset::Level(level), &Selection::Obstacle(index)) => {
            fixture_fields::obstacle(form, &mut level.obstacles[index], session)
        }
        (Asset::Level(level), &Selection::Entity(index)) => {
            level_fields::entity(form, level, index, session, desk, &keys)
        }
        (Asset::Level(level), &Selection::Waypoint(owner, index)) => {
            let owner = &mut level.entities[owner];
            level_fields::waypoint(form, &mut owner.route[index], index + 1, &owner.name);
        }
        _ => {}
    });
    if let Some(name) = edit {
        session.docs.set(&name, path, asset);
        keys.declare_created(session);
        // The agent that is watched goes by name, and that may just have changed.
        session.select(selection.clone());
    }
}

fn node_fields(form: &mut Form, node: &mut Node, session: &Session, keys: &Keys) {
    match session.registry.declaration(&node.call.kind) {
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
}

fn describe_asset(ui: &mut Ui, session: &Session, desk: &mut Desk, path: &AssetPath) {
    title(ui, asset_icon(path.kind()), display_name(path));
    ui.weak(format!("{}, in {path}", path.kind().map(|kind| capitalized(&kind.to_string())).unwrap_or_default()));
    let users = session.docs.users_of(path);
    if !users.is_empty() {
        heading(ui, "Used by");
    }
    for user in users {
        let row = Row { icon: asset_icon(user.kind()), text: display_name(&user), ..Row::default() };
        if row.show(ui, Id::new(("user", &user))).clicked() {
            desk.request(Request::Open(user));
        }
    }
}
