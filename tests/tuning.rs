//! Utility behaviors, tuned against each other.

use eframe::egui::{Key, Modifiers, vec2};

use crate::driver::{Driver, asset, empty_project, project_of};

#[test]
fn from_an_empty_project_a_curve_is_tuned_until_another_behavior_wins() {
    let folder = empty_project();
    let mut editor = Driver::open(folder.path());
    editor.pick("New asset", "New utility behavior…").enter("rest").fill("Weight", "0.3");
    editor
        .pick("New asset", "New utility behavior…")
        .enter("attack")
        .click("Add consideration")
        .enter("target distance");
    editor.pick("New asset", "New archetype…").enter("wolf").pick("Add", "rest").pick("Add", "attack");
    assert_eq!([editor.status_of("attack Idle"), editor.status_of("rest Idle")], ["Wins, 0.50", "0.30"]);

    let plot = editor.click("attack Idle").rect_of("Curve plot");
    editor.drag(editor.rect_of("Curve point 2").center(), plot.right_bottom() + vec2(0.0, -50.0));
    assert_eq!(editor.status_of("rest Idle"), "Wins, 0.30");
    assert!(editor.rect_of("rest Idle").top() < editor.rect_of("attack Idle").top(), "the ranking follows");
}

/// `near` wins while the distance is under 4 of its 10, and `hungry` above 0.5 whatever the distance.
fn rivals() -> tempfile::TempDir {
    project_of(&[
        ("prowl.ron", r#"(keys: [(name: "hunger", holds: Float, default: 0.0)])"#),
        (
            "near.behavior.ron",
            "(considerations: [(input: TargetDistance(), max: 10, curve: Points([(x: 0, y: 1), (x: 1, y: 0)]))])",
        ),
        ("far.behavior.ron", "(weight: 0.6)"),
        (
            "hungry.behavior.ron",
            r#"(category: Combat, considerations: [(input: BlackboardValue(key: Key("hunger")), curve: Points([(x: 0, y: 0), (x: 0.5, y: 0), (x: 1, y: 0.1)]))])"#,
        ),
        (
            "a.archetype.ron",
            r#"(behaviors: [(behavior: "near.behavior.ron"), (behavior: "far.behavior.ron"), (behavior: "hungry.behavior.ron")])"#,
        ),
    ])
}

#[test]
fn the_decision_map_shows_who_wins_where_and_sets_the_sliders() {
    let folder = rivals();
    let mut editor = Driver::open(folder.path());
    editor.click("a archetype").click("Decision map");
    assert_eq!(editor.status_of("Map of winners"), "near 20%, far 30%, hungry 50%");

    let map = editor.rect_of("Map of winners");
    assert!(editor.click_at(map.left_bottom() + vec2(60.0, -40.0)).shows("near wins at the dot"));
    assert!(editor.click_at(map.right_top() + vec2(-20.0, 20.0)).shows("hungry wins at the dot"));
    assert!(
        editor.click("Ranking").status_of("hungry Combat").starts_with("Wins"),
        "by its category, with the lowest score"
    );
    assert_eq!(editor.click("Decision map").click("No target").status_of("Map of winners"), "far 50%, hungry 50%");
    assert!(editor.click("Ranking").click("near Idle, has no target").shows("Utility 0.000") && editor.shows("VETO"));
}

#[test]
fn delete_on_a_curve_in_a_tree_takes_the_point_and_leaves_the_node() {
    let scored =
        "considerations: [(input: TargetDistance(), curve: Points([(x: 0, y: 1), (x: 0.5, y: 0.2), (x: 1, y: 0)]))]";
    let folder = project_of(&[("a.tree.ron", &format!("(root: UtilitySelector(children: [Wait({scored})]))"))]);
    let mut editor = Driver::open(folder.path());
    editor.click("a tree").click_containing("Wait 1 s").click("Edit curve of Target Distance");
    editor.click("Curve point 2").press(Modifiers::NONE, Key::Delete);
    let text = editor.assets().get(&asset("a.tree.ron")).unwrap().to_ron().unwrap();
    assert!(
        editor.shape("a.tree.ron") == "UtilitySelector[Wait]" && !text.contains("0.5") && editor.shows("Curve point 2")
    );
}
