//! Whom an agent waits for, and the capacity of links, in the editor and on the command line.

use eframe::egui::{Key, Modifiers};

use crate::driver::{Driver, asset, project_of};
use crate::program::json;

/// Ann's script holds her in a lift for one, and Bob comes after her.
fn lift_project() -> tempfile::TempDir {
    let level = r#"(
        geometry: [
            (name: "Floor", shape: Box(20, 1, 20), position: (0, -0.5, 0)),
            (name: "Tower", shape: Box(8, 3, 6), position: (0, 1.5, -7)),
        ],
        links: [(name: "Lift", kind: Ladder, start: (0, 0, -3), end: (0, 3, -5), capacity: 1)],
        entities: [
            (name: "Bob", position: (0, 0, 4), movement: (), brain: (logic: "up.tree.ron", blackboard: {"goal": (2, 3, -8)})),
            (name: "Ann", movement: (), brain: (logic: "up.tree.ron", blackboard: {"goal": (-2, 3, -8)}), script: (file: "hold.rhai")),
        ],
    )"#;
    project_of(&[
        ("lift.level.ron", level),
        ("up.tree.ron", r#"(root: MoveTo(target: Key("goal")))"#),
        ("hold.rhai", "fn on_start() { hold_on_link(true); }"),
    ])
}

#[test]
fn the_agent_panel_and_why_say_whom_an_agent_waits_for() {
    let folder = lift_project();
    let mut editor = Driver::open(folder.path());
    editor.click("Play").play_for(0.0).play_for(10.0);
    editor.command("Agents panel").click_containing("Bob, 0").play_for(0.0);
    assert!(editor.shows("Waiting for Ann") && editor.shows("on a full link") && !editor.shows("stuck"));

    editor.press(Modifiers::NONE, Key::F1).play_for(0.0).play_for(0.0);
    assert!(editor.shows("Bob is waiting for Ann, which is on a link that has no room for more."));

    editor.command("Agent panel").click_containing("Waiting for Ann").play_for(0.0);
    assert!(editor.shows("Held on a link") && !editor.shows("Waiting for Ann"));
}

#[test]
fn the_inspector_sets_and_removes_a_links_capacity() {
    let folder = lift_project();
    let mut editor = Driver::open(folder.path());
    let capacity = |editor: &Driver| editor.assets().level(&asset("lift.level.ron")).unwrap().links[0].capacity;
    editor.click_containing("Lift").fill("Capacity", "4");
    assert_eq!(capacity(&editor), Some(4));
    editor.press(Modifiers::COMMAND, Key::S);
    assert!(std::fs::read_to_string(folder.path().join("lift.level.ron")).unwrap().contains("capacity: 4"));
    editor.click("Limit capacity");
    assert_eq!(capacity(&editor), None);
    editor.click("Limit capacity");
    assert_eq!(capacity(&editor), Some(1));
}

#[test]
fn prowl_why_says_whom_an_agent_waits_for() {
    let folder = lift_project();
    json(folder.path(), &["run", ".", "--seconds", "10", "--record", "lift.recording"], 0);
    let why = |name, about| json(folder.path(), &["why", "lift.recording", about, "--agent", name], 0);
    for about in ["--movement", "Move to"] {
        let output = why("Bob", about);
        assert_eq!(output["waiting_for"], serde_json::json!({ "agent": "Ann", "reason": "link_full" }));
        let answer = output["answers"][0]["answer"].as_str().unwrap();
        assert!(answer.contains("Bob is waiting for Ann") && answer.contains("Ann is held on the link “Lift”"));
    }
    assert!(why("Ann", "--movement")["waiting_for"].is_null());
}
