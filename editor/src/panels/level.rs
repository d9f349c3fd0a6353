//! The outline of the level that is in the viewport.

use std::collections::BTreeSet;

use eframe::egui::{Id, Response, Sense, Ui};
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{FileGeometry, GeometryFile, Level, Piece, Shape};

use crate::commands::{Command, Placeable, Request, UiState};
use crate::editors::level::entities::{assign_to_entity, can_assign};
use crate::editors::level::piece_fields;
use crate::editors::shared::marks::{is_picked, worst_at};
use crate::session::{Hidden, RouteOwner, Selection, Session, ShownDoor};
use crate::theme::{INDENT, icon, palette};
use crate::viewport::{VisibleAgent, VisibleAgents, area_color};
use crate::widgets::{Row, button, drop_marker, heading, hint, named, scrolling};

/// The maximum number of rows for spawned agents. The user can select the others in the viewport.
const MAX_SPAWNS: usize = 100;
/// The maximum number of rows for the parts of a mesh file. The viewport's height cut-off can hide the others.
const MAX_PARTS: usize = 500;

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        let Some((path, level)) = session.level().map(|(path, level)| (path.clone(), level.clone())) else {
            hint(ui, "The project has no level yet. Import a level, or create an empty one.");
            return ui_state.run_on_click(button(ui, icon::PLUS, "Empty level"), Command::NewAsset(AssetKind::Level));
        };
        named(
            ui.menu_button(format!("{}  Add to level", icon::PLUS), |ui| add_menu(ui, session, ui_state)).response,
            "Add to level",
        );

        ui.spacing_mut().item_spacing.y = 0.0;
        let settings = Row {
            icon: icon::GEAR,
            text: "Level settings",
            is_selected: session.selection == Selection::Asset(path.clone()),
            ..Row::default()
        };
        if settings
            .show(ui, Id::new("level settings"))
            .on_hover_text("Settings for generated cover and for AI level of detail (LOD).")
            .clicked()
        {
            session.select(Selection::Asset(path.clone()));
        }
        entities(ui, &path, session, ui_state);
        door_rows(ui, &path, &level, session, ui_state);
        route_rows(ui, &path, &level, session, ui_state);
        navigation_rows(ui, &path, &level, session, ui_state);

        heading(ui, "Geometry");
        for (index, piece) in level.geometry.iter().enumerate() {
            piece_rows(ui, &path, index, piece, session, ui_state);
        }
        if level.geometry.is_empty() {
            hint(ui, "Add a floor, or import a mesh.");
        }
    });
}

/// The rows for placed agents, spawned agents, spawners and places.
fn entities(ui: &mut Ui, path: &AssetPath, session: &mut Session, ui_state: &mut UiState) {
    let agents = VisibleAgents::of(session).agents;
    let placed: Vec<_> = VisibleAgents::of_level(session).agents.into_iter().enumerate().collect();
    let row_of = |ui: &Ui, agent: &VisibleAgent, session: &Session| {
        let is_watched = session.play.is_some() && session.agent.as_deref() == Some(&agent.name);
        let live = agents.iter().find(|live| live.name == agent.name);
        let status = live.map_or(Some(("gone".to_owned(), palette(ui).weak)), |live| {
            Some((live.activity.clone()?, palette(ui).running))
        });
        Row {
            icon: if is_watched { icon::EYE } else { agent.icon },
            icon_color: Some(
                live.unwrap_or(agent)
                    .color
                    .lerp_to_gamma(palette(ui).text, if ui.visuals().dark_mode { 0.0 } else { 0.4 }),
            ),
            status,
            ..Row::default()
        }
    };
    let mut placed_rows = |ui: &mut Ui, session: &mut Session, are_agents: bool| {
        for (index, agent) in placed.iter().filter(|(_, agent)| agent.has_model == are_agents) {
            let is_selected = session.selection.entity() == Some(*index);
            let problem = worst_at(session, path, "entities", *index);
            let row = Row { text: &agent.name, is_selected, problem, ..row_of(ui, agent, session) };
            let response = row.show(ui, Id::new(("entity", index)));
            if response.clicked() && are_agents {
                ui_state.follows_agent = true;
            }
            respond(&response, Selection::Entity(*index), session, ui_state);
            if response.dnd_hover_payload::<AssetPath>().is_some_and(|asset| can_assign(&asset)) {
                drop_marker(ui, response.rect);
                if let Some(asset) = response.dnd_release_payload::<AssetPath>() {
                    assign_to_entity(session, *index, &asset);
                }
            }
        }
    };

    heading(ui, "Agents");
    placed_rows(ui, session, true);
    if placed.is_empty() {
        hint(ui, "Add an agent, and a player for it to see.");
    }
    let mut watched = None;
    let spawns = agents.iter().filter(|agent| placed.iter().all(|(_, other)| other.name != agent.name));
    for spawn in spawns.take(MAX_SPAWNS) {
        let row = Row { text: &spawn.name, is_selected: spawn.is_selected, ..row_of(ui, spawn, session) };
        if row.show(ui, Id::new(("spawn", &spawn.name))).clicked() {
            watched = Some(&spawn.name);
        }
    }
    if placed.iter().any(|(_, agent)| !agent.has_model) {
        heading(ui, "Spawners and places");
        placed_rows(ui, session, false);
    }
    if let Some(name) = watched {
        session.watch(name);
        ui_state.follows_agent = true;
    }
}

fn door_rows(ui: &mut Ui, path: &AssetPath, level: &Level, session: &mut Session, ui_state: &mut UiState) {
    if !level.doors.is_empty() {
        heading(ui, "Doors");
    }
    let states = Vec::from_iter(session.navigation().shown_doors().iter().map(ShownDoor::state_in_words));
    for (index, door) in level.doors.iter().enumerate() {
        let row = Row {
            icon: icon::DOOR,
            text: &door.name,
            status: Some((states[index].to_owned(), palette(ui).weak)),
            is_selected: session.selection == Selection::Door(index),
            problem: worst_at(session, path, "doors", index),
            ..Row::default()
        };
        respond(&row.show(ui, Id::new(("door", index))), Selection::Door(index), session, ui_state);
    }
}

/// A row for each shared route. The selected one also gets a row for each of its waypoints.
fn route_rows(ui: &mut Ui, path: &AssetPath, level: &Level, session: &mut Session, ui_state: &mut UiState) {
    if !level.routes.is_empty() {
        heading(ui, "Routes");
    }
    for (index, route) in level.routes.iter().enumerate() {
        let row = Row {
            icon: icon::LINE_SEGMENTS,
            text: &route.name,
            is_selected: session.selection == Selection::Route(index),
            problem: worst_at(session, path, "routes", index),
            ..Row::default()
        };
        respond(&row.show(ui, Id::new(("route", index))), Selection::Route(index), session, ui_state);
        let owner = RouteOwner::Shared(index);
        if session.selected_route() != Some(owner) || session.selection.entity().is_some() {
            continue;
        }
        for number in 0..route.waypoints.len().min(MAX_PARTS) {
            let selection = Selection::Waypoint(owner, number);
            let row = Row {
                indent: INDENT,
                icon: icon::MAP_PIN,
                text: &format!("Waypoint {}", number + 1),
                is_selected: session.selection == selection,
                ..Row::default()
            };
            respond(&row.show(ui, Id::new(("waypoint", number))), selection, session, ui_state);
        }
    }
}

/// The rows for shadows, obstacles, links and areas.
fn navigation_rows(ui: &mut Ui, path: &AssetPath, level: &Level, session: &mut Session, ui_state: &mut UiState) {
    let off = |is_on: bool| (!is_on).then(|| ("off".to_owned(), palette(ui).weak));
    let kinds: Vec<_> = level.links.iter().map(|link| link.kind.to_string()).collect();
    let obstacles = level.obstacles.iter().enumerate().map(|(index, obstacle)| {
        let row = Row {
            icon: icon::BARRICADE,
            text: &obstacle.name,
            status: off(session.navigation().is_blocking(obstacle)),
            ..Row::default()
        };
        ("obstacles", index, Selection::Obstacle(index), row)
    });
    let links = level.links.iter().enumerate().map(|(index, link)| {
        let row = Row {
            icon: icon::ARROW_ARC_RIGHT,
            text: &link.name,
            detail: &kinds[index],
            status: off(session.navigation().is_open(link)),
            ..Row::default()
        };
        ("links", index, Selection::Link(index), row)
    });
    let areas = level.areas.iter().enumerate().map(|(index, area)| {
        let row =
            Row { icon: icon::WAVES, icon_color: Some(area_color(&area.area)), text: &area.area, ..Row::default() };
        ("areas", index, Selection::Area(index), row)
    });
    let shadows = level.shadows.iter().enumerate().map(|(index, shadow)| {
        ("shadows", index, Selection::Shadow(index), Row { icon: icon::MOON, text: &shadow.name, ..Row::default() })
    });
    for (list, index, selection, row) in shadows.chain(obstacles).chain(links).chain(areas).collect::<Vec<_>>() {
        if index == 0 {
            heading(ui, list);
        }
        let row =
            Row { is_selected: session.selection == selection, problem: worst_at(session, path, list, index), ..row };
        respond(&row.show(ui, Id::new((list, index))), selection, session, ui_state);
    }
}

fn respond(response: &Response, selection: Selection, session: &mut Session, ui_state: &mut UiState) {
    if is_picked(response) {
        session.select(selection);
    }
    if response.double_clicked() {
        ui_state.request(Request::Run(Command::FrameSelection));
    }
    response.context_menu(|ui| ui_state.selection_menu(ui, session));
}

/// The row for a piece of geometry. A selected mesh also gets a row for each of its named parts.
fn piece_rows(
    ui: &mut Ui,
    path: &AssetPath,
    index: usize,
    piece: &Piece,
    session: &mut Session,
    ui_state: &mut UiState,
) {
    let whole = Hidden { piece: piece.name.clone(), part: None };
    let is_selected = session.selection == Selection::Piece(index);
    let row = Row {
        icon: piece_fields::icon_of(&piece.shape),
        text: &piece.name,
        is_selected,
        problem: worst_at(session, path, "geometry", index),
        ..Row::default()
    };
    respond(
        &hideable(ui, row, Id::new(("piece", index)), whole.clone(), session),
        Selection::Piece(index),
        session,
        ui_state,
    );
    if is_selected
        && let Shape::Mesh(file) = &piece.shape
        && let Some(FileGeometry::Mesh(mesh)) =
            session.open_level.baker.staged.files.0.get(&GeometryFile::Mesh(file.clone())).cloned()
    {
        for part in BTreeSet::from_iter(mesh.parts().map(|(name, _)| name)).into_iter().take(MAX_PARTS) {
            let row = Row { indent: INDENT, icon: icon::POLYGON, text: part, ..Row::default() };
            hideable(
                ui,
                row,
                Id::new(("part", part)),
                Hidden { part: Some(part.to_owned()), ..whole.clone() },
                session,
            );
        }
    }
}

/// A row with a show/hide button at its right. The button is visible on hover, and while the item is hidden.
fn hideable(ui: &mut Ui, row: Row, id: Id, what: Hidden, session: &mut Session) -> Response {
    let is_hidden = session.open_level.hidden.contains(&what);
    let (eye, verb) = if is_hidden { (icon::EYE_SLASH, "Show") } else { (icon::EYE, "Hide") };
    let is_pointed_at = ui.ctx().read_response(id).is_some_and(|row| row.contains_pointer());
    let status = (is_hidden || is_pointed_at).then(|| (eye.to_owned(), palette(ui).text));
    let name = format!("{verb} {}", row.text);
    let has_problem = row.problem.is_some();
    let response = Row { status, is_off: is_hidden, ..row }.show(ui, id);
    let right = response.rect.right() - if has_problem { 18.0 } else { 0.0 };
    let button = ui.interact(response.rect.with_min_x(right - 24.0).with_max_x(right), id.with("eye"), Sense::CLICK);
    if named(button, &name).on_hover_text(name).clicked() {
        session.open_level.switch_hidden(what);
    }
    response
}

fn add_menu(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    ui_state.submenu(ui, session, "Add to level");
    let prefabs = session.assets_of(&[AssetKind::Prefab]);
    ui.add_enabled_ui(session.play.is_none() && !prefabs.is_empty(), |ui| {
        let menu = ui.menu_button(format!("{}  Place prefab", icon::PACKAGE), |ui| {
            for (place, prefab) in prefabs.iter().enumerate() {
                if named(ui.button(prefab.stem()), &format!("Place {}", prefab.stem())).clicked() {
                    ui_state.request(Request::Place(Placeable::Prefab(place)));
                }
            }
        });
        named(menu.response, "Place prefab").on_disabled_hover_text("Create a prefab first, and stop playing.");
    });
    ui_state.menu_item(ui, session, Command::Import);
}
