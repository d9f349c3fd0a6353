//! Doors, routes, shadows and senses, edited and played in the editor.

use eframe::egui::{Key, Modifiers, Vec2, vec2};
use prowl_core::project::Level;

use crate::driver::{Driver, asset, project_of};

/// A floor of 20 m, split at z = 0 by a wall. The wall's doorway is 1.2 m wide, around x = 0, and has a lintel.
const ROOMS: &str = r#"geometry: [
    (name: "Floor", shape: Box(20, 1, 20), position: (0, -0.5, 0)),
    (name: "West", shape: Box(9.4, 3, 0.3), position: (-5.3, 1.5, 0)),
    (name: "East", shape: Box(9.4, 3, 0.3), position: (5.3, 1.5, 0)),
    (name: "Lintel", shape: Box(1.2, 0.8, 0.3), position: (0, 2.6, 0)),
]"#;

fn level(editor: &Driver) -> &Level {
    editor.assets().level(&asset("l.level.ron")).unwrap()
}

fn in_rooms(fields: &str, files: &[(&str, &str)]) -> (tempfile::TempDir, Driver) {
    let level = format!("({ROOMS}, {fields})");
    let folder = project_of(&[&[("l.level.ron", level.as_str())], files].concat());
    let mut editor = Driver::open(folder.path());
    editor.click("Top view");
    (folder, editor)
}

fn pull(editor: &mut Driver, handle: &str, way: Vec2) {
    let from = editor.rect_of(handle).center();
    editor.drag(from, from + way);
}

fn fill(editor: &mut Driver, fields: &[(&str, &str)]) {
    for (label, text) in fields {
        editor.reveal(label).fill(label, text);
    }
}

#[test]
fn every_field_of_a_door_is_edited_and_undone() {
    let (_folder, mut editor) = in_rooms("", &[]);
    let before = editor.assets().clone();
    editor.pick("Add to level", "Place door").click_in_view(vec2(0.0, 120.0));
    assert!(editor.shows("There is no doorway here"));
    fill(&mut editor, &[("Name", "Vault"), ("Width", "1.5"), ("Height", "2.4"), ("Turn", "30"), ("Open time", "2")]);
    fill(&mut editor, &[("Cost", "7"), ("Key teams", "3, 1"), ("Key tags", "boss"), ("Sight layers", "bars")]);
    for flag in ["Open at first", "Own shuts after", "Shut behind", "Locked at first", "Should be shut"] {
        editor.reveal(flag).click(flag);
    }
    editor.reveal("Leaf").pick("Leaf", "Lintel");
    let expected = r#"(name: "Vault", width: 1.5, height: 2.4, yaw: 30, open_time: 2, cost: 7, key_teams: [1, 3],
        key_tags: ["boss"], sight_layers: ["bars"], open: true, shut_after: Some(3), shut_behind: true, locked: true,
        should_be_shut: true, leaf: Some("Lintel"))"#;
    let mut door = level(&editor).doors[0].clone();
    assert!(std::mem::take(&mut door.position).z > 2.0);
    assert_eq!(door, ron::from_str(expected).unwrap());

    editor.click("Lintel").fill("Name", "Panel");
    assert_eq!(level(&editor).doors[0].leaf.as_deref(), Some("Panel"));
    while editor.assets() != &before {
        editor.click("Undo");
    }
}

#[test]
fn doors_shadows_and_routes_are_picked_copied_and_deleted() {
    let parts = r#"doors: [(name: "Gate", width: 1.2)], shadows: [(name: "Bush", volume: (position: (5, 0, 5), shape: Box(4, 2, 4)))],
        routes: [(name: "Round", waypoints: [(position: (-5, 0, -5))])]"#;
    let (_folder, mut editor) = in_rooms(parts, &[]);
    assert!(editor.click_in_view(Vec2::ZERO).shows("Fit to the doorway"));
    pull(editor.press(Modifiers::NONE, Key::R), "Scale along X", vec2(62.0, 0.0));
    assert!(level(&editor).doors[0].width > 2.0 && !editor.shows("Scale along Z"));
    let counts = |editor: &Driver| [level(editor).doors.len(), level(editor).shadows.len(), level(editor).routes.len()];
    for (kind, name) in ["Gate", "Bush", "Round"].into_iter().enumerate() {
        editor.click(name).press(Modifiers::COMMAND, Key::D).right_click(name).click("Copy");
        editor.paste(&editor.clipboard());
        assert_eq!(counts(&editor)[kind], 3);
        editor.press(Modifiers::NONE, Key::Delete);
    }
    assert_eq!(counts(&editor), [2; 3]);
    assert_eq!((level(&editor).doors[1].name.as_str(), level(&editor).routes[1].name.as_str()), ("Gate 2", "Round 2"));

    editor.pick("Add to level", "Place shadow").click_in_view(vec2(-150.0, 150.0)).fill("Visibility", "0.1");
    pull(editor.click("Gate").click_in_view(vec2(-150.0, 150.0)).click("Move tool"), "Move along X", vec2(150.0, 0.0));
    let shadow = &level(&editor).shadows[2];
    assert!(shadow.visibility == 0.1 && shadow.volume.position.x.abs() < 0.3, "{shadow:?}");
}

#[test]
fn a_route_is_drawn_by_clicks_and_shared() {
    let agents = r#"entities: [(name: "Ann", position: (8, 0, 8), movement: ()),
        (name: "Bob", position: (-8, 0, -8), movement: (), route: [(position: (-8, 0, -4), wait: 2)])]"#;
    let (_folder, mut editor) = in_rooms(agents, &[("idle.tree.ron", "(root: Wait())")]);
    editor.pick("Add to level", "Place route").click_in_view(vec2(-100.0, 100.0)).click_in_view(vec2(100.0, 100.0));
    editor.press(Modifiers::NONE, Key::Escape).click("Ann").pick("Shared route", "Route");
    editor.click("Add waypoints").click_in_view(vec2(100.0, 160.0)).press(Modifiers::NONE, Key::Escape);
    assert_eq!((level(&editor).routes[0].waypoints.len(), level(&editor).entities[0].route.len()), (3, 0));

    assert!(editor.click("Floor").click_in_view(vec2(100.0, 100.0)).shows("Waypoint 2 of Route"));
    fill(&mut editor, &[("Wait", "3"), ("Sweep", "120"), ("Animation", "yawn")]);
    pull(editor.click("Tree").click_containing("idle").click("Rotate tool"), "Rotate about Y", vec2(25.0, -30.0));
    let waypoint = &level(&editor).routes[0].waypoints[1];
    assert_eq!((waypoint.wait, waypoint.sweep, waypoint.animation.as_deref()), (3.0, 120.0, Some("yawn")));
    assert!(waypoint.tree == Some(asset("idle.tree.ron")) && waypoint.facing.is_some_and(|yaw| yaw > 10.0));

    editor.click("Bob").click("Share route");
    let (bob, route) = (&level(&editor).entities[1], &level(&editor).routes[1]);
    assert!(bob.route.is_empty() && bob.shared_route.as_ref() == Some(&route.name) && route.waypoints[0].wait == 2.0);
}

#[test]
fn sight_zones_hearing_glass_and_radios_are_edited() {
    let parts = r#"entities: [(name: "Ann", sight: (), hearing: ())], obstacles: [(name: "Pane", volume: (position: (5, 0, 5)))]"#;
    let (_folder, mut editor) = in_rooms(parts, &[("prowl.ron", r#"(squads: [(name: "watch")])"#)]);
    editor.click("Ann");
    fill(&mut editor, &[("Vertical angle", "60"), ("Central rate", "2"), ("Side range", "5"), ("Side angle", "190")]);
    fill(&mut editor, &[("Side rate", "0.3"), ("Near range", "1"), ("Near rate", "4"), ("Notices", "body")]);
    fill(editor.reveal("Notices doors").click("Notices doors"), &[("Through walls", "0.5")]);
    let sight = r#"(vertical_angle: 60, rate: 2, peripheral_range: 5, peripheral_angle: 190, peripheral_rate: 0.3,
        near_range: 1, near_rate: 4, notices: ["body"], notices_doors: false)"#;
    let ann = &level(&editor).entities[0];
    assert_eq!(ann.sight, Some(ron::from_str(sight).unwrap()));
    assert_eq!(ann.hearing.as_ref().unwrap().through_walls, 0.5);

    fill(editor.click("Pane"), &[("Sight layers", " ")]);
    assert!(level(&editor).obstacles[0].sight_layers.is_empty());
    editor.click("Project settings").fill("Radio delay", "2").click("Own shout reach");
    let squad = editor.assets().settings().squads[0].clone();
    assert_eq!((squad.radio_delay, squad.shout_reach), (2.0, Some(15.0)));
}
