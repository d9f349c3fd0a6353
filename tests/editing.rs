use eframe::egui::{Key, Modifiers, vec2};
use prowl_core::brains::utility::Curve;

use crate::driver::{Driver, asset, empty_project, guard_project};
use crate::program::json;

#[test]
fn from_an_empty_project_to_a_guard_that_chases() {
    let folder = empty_project();
    let mut editor = Driver::open(folder.path());

    editor
        .pick("New asset", "New behavior tree…")
        .enter("patrol")
        .click("Add node")
        .enter("wait")
        .fill("Seconds", "30");
    editor.click("Add node").enter("wander");
    editor.pick("New asset", "New behavior tree…").enter("chase").click("Add node").enter("move").fill("Within", "1.5");
    assert_eq!([editor.shape("patrol.tree.ron"), editor.shape("chase.tree.ron")], ["Sequence[Wait Wander]", "MoveTo"]);

    editor.pick("New asset", "New state machine…").enter("guard");
    editor.click("Add state").fill("Name", "Patrol").pick("Runs", "patrol behavior tree");
    editor.click("Add state").fill("Name", "Chase").pick("Runs", "chase behavior tree");
    editor
        .click("Add transition")
        .click("Add condition")
        .click("Key")
        .enter("target_visible")
        .pick("Test", "is not set");
    editor
        .click("Patrol runs patrol")
        .click("Add transition")
        .click("Add condition")
        .click("Key")
        .enter("target_visible");
    assert!(
        editor.shows("Patrol → Chase when target_visible is set")
            && editor.shows("Chase → Patrol when target_visible is not set")
    );

    editor.click("Empty level").enter("yard").pick("Add to level", "Add floor");
    editor.pick("Add to level", "Place player").click_in_view(vec2(0.0, 120.0));
    editor.pick("Add to level", "Place agent").click_in_view(vec2(0.0, 0.0)).pick("Brain", "guard state machine");
    editor.click("Bake");
    assert!(editor.shows("The navmesh is up to date") && folder.path().join("yard.navmesh").exists());

    editor.click("Play").play_for(1.0);
    assert!(editor.shows("State Patrol"), "the player is behind it");
    editor.click_in_view(vec2(0.0, -130.0)).play_for(2.5);
    assert!(editor.shows("State Chase") && editor.shows("Walking") && editor.shows("enters Chase"));
    assert!(editor.status_of("Move to target, within 1.5 m").contains("Running"), "its tree is lit");

    editor.click("Stop").press(Modifiers::COMMAND, Key::S);
    json(folder.path(), &["check", ".", "--deny-warnings"], 0);
    assert_eq!(Driver::open(folder.path()).assets(), editor.assets());
}

#[test]
fn nodes_are_dragged_deleted_and_brought_back_one_step_a_gesture() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    let (chase, original) = ("guard/chase.tree.ron", editor.assets().clone());
    let (wait, gate) = ("Wait 2 s", "If target_visible is set, aborts both");
    editor.click("chase tree");

    editor.drag(editor.rect_of(wait).center(), editor.rect_of(gate).center_top() + vec2(0.0, 2.0));
    assert_eq!(editor.shape(chase), "Selector[Wait Condition[Sequence[MoveTo Wait]] Sequence[MoveTo]]");
    editor.drag(editor.rect_of(wait).center(), editor.rect_of("Sequence").center());
    assert_eq!(editor.shape(chase), "Selector[Condition[Sequence[MoveTo Wait Wait]] Sequence[MoveTo]]");
    editor.drag(editor.rect_of(gate).center(), editor.rect_of("Sequence").center());
    assert_eq!(
        editor.shape(chase),
        "Selector[Condition[Sequence[MoveTo Wait Wait]] Sequence[MoveTo]]",
        "nothing goes under itself"
    );

    let field = editor.click(wait).rect_of("Seconds").center();
    editor.drag(field, field + vec2(50.0, 0.0));
    assert!(!editor.shows(wait));
    editor
        .click(gate)
        .press(Modifiers::ALT, Key::ArrowDown)
        .press(Modifiers::NONE, Key::ArrowUp)
        .press(Modifiers::NONE, Key::Delete);
    assert_eq!(editor.shape(chase), "Selector[Sequence Condition[Sequence[MoveTo Wait Wait]]]");

    let last = editor.assets().clone();
    (0..5).for_each(|_| _ = editor.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(editor.assets(), &original);
    (0..5).for_each(|_| _ = editor.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z));
    assert_eq!(editor.assets(), &last);
}

#[test]
fn transitions_are_dragged_into_order_and_follow_their_states() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    let order = |editor: &Driver| -> Vec<String> {
        editor
            .assets()
            .machine(&asset("guard/guard.machine.ron"))
            .unwrap()
            .transitions
            .iter()
            .map(|t| format!("{} → {}", t.from, t.to))
            .collect()
    };
    let below = editor.rect_of("Chase → Patrol when has_target is not set, after 1 s").center_bottom() - vec2(0.0, 2.0);
    editor.drag(editor.rect_of("Patrol → Chase when target_visible is set").center(), below);
    editor.click("Chase runs chase").fill("Name", "Patrol hard");
    assert_eq!(order(&editor), ["Patrol hard → Patrol", "Patrol → Patrol hard"]);
    editor.press(Modifiers::NONE, Key::Delete);
    assert_eq!(order(&editor), [""; 0]);
}

#[test]
fn tuning_a_curve_changes_the_preview_and_the_playing_dog() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    editor.click("Dog").click("Play").play_for(0.5).click("sniff behavior");
    assert!(editor.shows("Live: Dog") && editor.status_of("Dog") == "Sniff");

    let plot = editor.click("Edit curve of Time Since Deactivation").rect_of("Curve plot");
    editor.click_at(plot.center()).press(Modifiers::NONE, Key::Delete);
    assert!(!editor.shows("Curve point 3") && editor.shows("Live: Dog"), "Delete takes the point, and not the dog");
    editor.click_at(plot.center()).rest_pointer();
    editor.drag(editor.rect_of("Curve point 3").center(), plot.right_bottom());
    let behavior = editor.assets().behavior(&asset("dog/sniff.behavior.ron")).unwrap();
    let Some(Curve::Points(points)) = &behavior.considerations[1].curve else { panic!("it is still made of points") };
    assert!(points.len() == 3 && (points[2].x, points[2].y) == (1.0, 0.0));
    assert!(editor.shows("VETO") && editor.shows("Utility 0.000"));
    assert_eq!(editor.play_for(0.2).status_of("Dog"), "Rest");

    editor.click("Stop").pick("Preset", "Constant 1");
    assert!(editor.shows("Product 0.600, compensated 0.720") && editor.shows("Utility 0.432"));
}

#[test]
fn the_level_pauses_steps_and_stops_and_keys_take_over_the_player() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    let before = editor.assets().clone();
    editor.click("Play").play_for(1.0).click("Pause").play_for(5.0).click("Step");
    assert!(editor.shows("1.02 s"));

    editor.click("Play").hold(Key::W, 1.0).play_for(10.0);
    assert!(
        editor.shows("State Patrol") && !editor.shows("notices"),
        "left alone, the player would have been chased by now"
    );
    editor.click("Stop");
    assert!(!editor.shows("State Patrol") && editor.assets() == &before);
}

#[test]
fn a_problem_leads_to_its_node_and_a_key_can_be_made_on_the_spot() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    editor.click("patrol tree").click("Add node").enter("set v").click("sentry tree").click("Play");
    assert!(editor.shows("Cannot play"));
    editor
        .click("OK")
        .click_containing("“Key” is empty. Pick a key. guard/patrol.tree.ron")
        .click("Key")
        .enter("stamina");
    assert!(editor.shows("Set stamina to false") && !editor.shows("is empty"));
    assert_eq!(editor.assets().settings().keys.len(), 2);
    assert_eq!(editor.press(Modifiers::COMMAND, Key::Z).assets().settings().keys.len(), 1);
}

#[test]
fn an_agent_is_dragged_and_given_a_route_in_the_viewport() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["new", "."], 0);
    let mut editor = Driver::open(folder.path());
    let middle = editor.rect_of("3D view").center() - vec2(0.0, 12.0);
    editor
        .drag(middle, middle + vec2(90.0, 0.0))
        .click("Add waypoints")
        .click_in_view(vec2(-60.0, 0.0))
        .click_in_view(vec2(0.0, -60.0));
    let agent = &editor.assets().level(&asset("main.level.ron")).unwrap().entities[0];
    assert!(agent.position.x > 2.0 && agent.position.y == 0.0, "{}", agent.position);
    assert!(agent.route.len() == 2 && agent.route[0].position.x < -2.0 && agent.route[1].position.z < -2.0);
}
