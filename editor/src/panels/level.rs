//! The outline of the level that is in the viewport.

use eframe::egui::{Id, Response, Ui};
use glam::Vec3;
use prowl_runtime::logic::{AssetKind, AssetPath};
use prowl_runtime::project::Level;

use super::{Desk, Request, is_picked, piece_fields, worst_at};
use crate::commands::Command;
use crate::session::{Placeable, Selection, Session};
use crate::theme::{icon, palette};
use crate::viewport::{Cast, Member, area_color};
use crate::widgets::{Row, button, heading, hint, named, scrolling};

/// More spawned agents than this get no row, and are picked in the viewport.
const MOST_SPAWNS: usize = 100;

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk) {
    scrolling(ui, |ui| {
        let Some((path, level)) = session.level().map(|(path, level)| (path.clone(), level.clone())) else {
            hint(ui, "The project has no level yet. Import one, or start an empty one.");
            return desk.run_on_click(button(ui, icon::PLUS, "Empty level"), Command::NewAsset(AssetKind::Level));
        };
        named(
            ui.menu_button(format!("{}  Add to level", icon::PLUS), |ui| add_menu(ui, session, desk)).response,
            "Add to level",
        );

        ui.spacing_mut().item_spacing.y = 0.0;
        let settings = Row {
            icon: icon::GEAR,
            text: "Level settings",
            is_selected: session.selection == Selection::Asset(path.clone()),
            ..Row::default()
        };
        if settings.show(ui, Id::new("level settings")).on_hover_text("Generated cover, and level of detail.").clicked()
        {
            session.select(Selection::Asset(path.clone()));
        }
        entities(ui, &path, session, desk);
        fixtures(ui, &path, &level, session, desk);

        heading(ui, "Geometry");
        for (index, piece) in level.geometry.iter().enumerate() {
            let row = Row {
                icon: piece_fields::icon_of(&piece.shape),
                text: &piece.name,
                is_selected: session.selection == Selection::Piece(index),
                problem: worst_at(session, &path, "geometry", index),
                ..Row::default()
            };
            respond(&row.show(ui, Id::new(("piece", index))), Selection::Piece(index), session, desk);
        }
        if level.geometry.is_empty() {
            hint(ui, "Add a floor, or import a mesh.");
        }
    });
}

/// The rows for agents, for those that were spawned, and for spawners and places.
fn entities(ui: &mut Ui, path: &AssetPath, session: &mut Session, desk: &mut Desk) {
    let members = Cast::of(session).members;
    let placed: Vec<_> = Cast::of_level(session).members.into_iter().enumerate().collect();
    let row_of = |ui: &Ui, member: &Member, session: &Session| {
        let is_watched = session.play.is_some() && session.agent.as_ref() == Some(&member.name);
        let live = members.iter().find(|live| live.name == member.name);
        let status = live.map_or(Some(("gone".to_owned(), palette(ui).weak)), |live| {
            Some((live.activity.clone()?, palette(ui).running))
        });
        Row {
            icon: if is_watched { icon::EYE } else { member.icon },
            icon_color: Some(live.unwrap_or(member).color).filter(|_| ui.visuals().dark_mode),
            status,
            ..Row::default()
        }
    };
    let mut placed_rows = |ui: &mut Ui, session: &mut Session, are_agents: bool| {
        for (index, member) in placed.iter().filter(|(_, member)| member.is_figure == are_agents) {
            let (is_selected, problem) =
                (session.selection.entity() == Some(*index), worst_at(session, path, "entities", *index));
            let row = Row { text: &member.name, is_selected, problem, ..row_of(ui, member, session) };
            let response = row.show(ui, Id::new(("entity", index)));
            desk.follows_agent |= response.clicked() && are_agents;
            respond(&response, Selection::Entity(*index), session, desk);
        }
    };

    heading(ui, "Agents");
    placed_rows(ui, session, true);
    if placed.is_empty() {
        hint(ui, "Add an agent, and a player for it to see.");
    }
    let mut watched = None;
    let spawns = members.iter().filter(|member| placed.iter().all(|(_, other)| other.name != member.name));
    for spawn in spawns.take(MOST_SPAWNS) {
        let row = Row { text: &spawn.name, is_selected: spawn.is_selected, ..row_of(ui, spawn, session) };
        watched = watched.or(row.show(ui, Id::new(("spawn", &spawn.name))).clicked().then_some(&spawn.name));
    }
    if placed.iter().any(|(_, member)| !member.is_figure) {
        heading(ui, "Spawners and places");
        placed_rows(ui, session, false);
    }
    if let Some(name) = watched {
        session.watch(name);
        desk.follows_agent = true;
    }
}

/// The rows for obstacles, links and areas.
fn fixtures(ui: &mut Ui, path: &AssetPath, level: &Level, session: &mut Session, desk: &mut Desk) {
    let off = |is_on: bool| (!is_on).then(|| ("off".to_owned(), palette(ui).weak));
    let kinds: Vec<_> = level.links.iter().map(|link| link.kind.to_string()).collect();
    let obstacles = level.obstacles.iter().enumerate().map(|(index, obstacle)| {
        let row = Row {
            icon: icon::DOOR,
            text: &obstacle.name,
            status: off(session.is_blocking(obstacle)),
            ..Row::default()
        };
        ("obstacles", index, Selection::Obstacle(index), row)
    });
    let links = level.links.iter().enumerate().map(|(index, link)| {
        let row = Row {
            icon: icon::ARROW_ARC_RIGHT,
            text: &link.name,
            detail: &kinds[index],
            status: off(session.is_open(link)),
            ..Row::default()
        };
        ("links", index, Selection::Link(index), row)
    });
    let areas = level.areas.iter().enumerate().map(|(index, area)| {
        let row =
            Row { icon: icon::WAVES, icon_color: Some(area_color(&area.area)), text: &area.area, ..Row::default() };
        ("areas", index, Selection::Area(index), row)
    });
    for (list, index, selection, row) in obstacles.chain(links).chain(areas).collect::<Vec<_>>() {
        if index == 0 {
            heading(ui, list);
        }
        let row =
            Row { is_selected: session.selection == selection, problem: worst_at(session, path, list, index), ..row };
        respond(&row.show(ui, Id::new((list, index))), selection, session, desk);
    }
}

fn respond(response: &Response, selection: Selection, session: &mut Session, desk: &mut Desk) {
    if is_picked(response) {
        session.select(selection);
    }
    if response.double_clicked() {
        desk.request(Request::Run(Command::FrameSelection));
    }
    response.context_menu(|ui| desk.selection_menu(ui, session));
}

fn add_menu(ui: &mut Ui, session: &mut Session, desk: &mut Desk) {
    for (what, icon, name, tip) in [
        (Placeable::Agent, icon::PERSON, "Place agent", "An agent that can move and see. Give it a brain afterwards."),
        (
            Placeable::Player,
            icon::GAME_CONTROLLER,
            "Place player",
            "A target for agents, which you move while playing.",
        ),
        (Placeable::Cover, icon::SHIELD, "Place cover", "A point to hide at. It turns to face the nearest wall."),
        (
            Placeable::SmartObject,
            icon::ARMCHAIR,
            "Place smart object",
            "A bench, a bed or a well, with slots that say how it is used.",
        ),
        (Placeable::Spawner, icon::SPARKLE, "Place spawner", "Makes a prefab, in waves."),
        (
            Placeable::Director,
            icon::WAVE_SINE,
            "Place tension director",
            "Paces spawners by how hard the player is pressed.",
        ),
        (Placeable::Box, icon::CUBE, "Place box", "A solid box: a wall, a crate, or when tilted a ramp."),
        (Placeable::Sphere, icon::SPHERE, "Place sphere", "A solid ball."),
        (Placeable::Capsule, icon::PILL, "Place capsule", "A solid pillar with round ends."),
        (
            Placeable::Obstacle,
            icon::DOOR,
            "Place obstacle",
            "A door or a crate, which can come, go and move while playing.",
        ),
        (
            Placeable::Link(None),
            icon::ARROW_ARC_RIGHT,
            "Place link",
            "A jump, a drop, a ladder or a teleport between two points.",
        ),
        (Placeable::Area, icon::WAVES, "Place area", "Mud, water or a road, which paths can avoid or prefer."),
    ] {
        let offered =
            ui.add_enabled_ui(session.play.is_none() || !what.waits_for_next_play(), |ui| button(ui, icon, name)).inner;
        if offered.on_hover_text(tip).on_disabled_hover_text("Stop playing to add this.").clicked() {
            desk.request(Request::Place(what));
        }
    }
    let prefabs = session.assets_of(&[AssetKind::Prefab]);
    ui.add_enabled_ui(session.play.is_none() && !prefabs.is_empty(), |ui| {
        let menu = ui.menu_button(format!("{}  Place prefab", icon::PACKAGE), |ui| {
            for (place, prefab) in prefabs.iter().enumerate() {
                if named(ui.button(prefab.stem()), &format!("Place {}", prefab.stem())).clicked() {
                    desk.request(Request::Place(Placeable::Prefab(place)));
                }
            }
        });
        named(menu.response, "Place prefab").on_disabled_hover_text("It needs a prefab, and the level to be stopped.");
    });
    if button(ui, icon::SQUARE, "Add floor").on_hover_text("A 24 m square to stand on.").clicked() {
        session.place(Placeable::Floor, Vec3::ZERO);
        desk.request(Request::Run(Command::FrameLevel));
    }
    desk.menu_item(ui, session, Command::Import);
}
