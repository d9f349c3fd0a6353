//! The viewport as a level editor, and as a place to play.

use eframe::egui::{Key, Modifiers, Vec2, vec2};
use prowl_core::project::{Level, Shape};

use crate::driver::{Driver, asset, empty_project, guard_project, project_of};

fn level(editor: &Driver) -> &Level {
    editor.assets().iter().find_map(|(path, _)| editor.assets().level(path)).unwrap()
}

fn pull(editor: &mut Driver, handle: &str, way: Vec2) {
    let from = editor.rect_of(handle).center();
    editor.drag(from, from + way);
}

fn with_floor(entities: &str, files: &[(&str, &str)]) -> (tempfile::TempDir, Driver) {
    let level = format!(
        r#"(geometry: [(name: "Floor", shape: Box(30, 1, 30), position: (0, -0.5, 0))], entities: [{entities}])"#
    );
    let folder = project_of(&[&[("l.level.ron", level.as_str())], files].concat());
    let mut editor = Driver::open(folder.path());
    editor.click("Top view");
    (folder, editor)
}

#[test]
fn from_an_empty_project_a_level_is_imported_baked_and_probed() {
    let (folder, meshes) = (empty_project(), tempfile::tempdir().unwrap());
    let quad = |name: &str, half: f32, y: f32| {
        format!(
            "o {name}\nv -{half} {y} -{half}\nv -{half} {y} {half}\nv {half} {y} {half}\nv {half} {y} -{half}\nf -4 -3 -2 -1\n"
        )
    };
    std::fs::write(meshes.path().join("my hall.obj"), quad("Ground", 10.0, 0.0) + quad("Shelf", 2.0, 1.0).as_str())
        .unwrap();
    let mut editor = Driver::open(folder.path());
    editor.drop_file(&meshes.path().join("my hall.obj")).click("Import file").click("Bake now").click("Top view");
    assert!(editor.shows("The navmesh is up to date") && folder.path().join("my hall.navmesh").exists());

    editor.click("Test a path").click_in_view(vec2(-160.0, 10.0)).click_in_view(vec2(160.0, 10.0));
    assert!(editor.shows("Path: ") && !editor.shows(" m, 2 corners"), "it goes round the shelf");
    editor.click("Test a raycast").click_in_view(vec2(-160.0, 10.0)).click_in_view(vec2(160.0, 10.0));
    assert!(editor.shows("Blocked after"));

    editor.click("my hall").click("Hide Shelf").click("Why is this not walkable?").click_in_view(Vec2::ZERO);
    assert!(editor.shows("Ceiling too low"), "the click goes through what is hidden");
    assert!(editor.command("show all geometry").click_in_view(Vec2::ZERO).shows("Walkable"));
}

#[test]
fn the_gizmo_moves_turns_and_resizes_by_steps_and_each_drag_is_one_edit() {
    let (_folder, mut editor) = with_floor("", &[]);
    editor.pick("Add to level", "Place box").click_in_view(Vec2::ZERO).click("Snap");
    let placed = editor.assets().clone();
    pull(&mut editor, "Move along X", vec2(47.0, 31.0));
    let moved = level(&editor).geometry[1].position;
    assert!(moved.x > 1.0 && moved.x % 0.5 == 0.0 && (moved.y, moved.z) == (1.0, 0.0), "{moved}");

    pull(editor.press(Modifiers::NONE, Key::R), "Scale along Z", vec2(0.0, 66.0));
    assert_eq!(level(&editor).geometry[1].shape, Shape::Box(2.0, 2.0, 4.0));
    pull(editor.press(Modifiers::NONE, Key::E), "Rotate about Y", vec2(25.0, -30.0));
    let turn = level(&editor).geometry[1].rotation;
    assert!(turn.y > 0.0 && turn.y % 15.0 == 0.0 && (turn.x, turn.z) == (0.0, 0.0), "{turn}");

    (0..3).for_each(|_| _ = editor.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(editor.assets(), &placed);
    editor.press(Modifiers::NONE, Key::W).holding(Modifiers::COMMAND, |editor| {
        pull(editor, "Move along X", vec2(47.0, 0.0));
        editor
    });
    assert!(level(&editor).geometry[1].position.x % 0.5 != 0.0, "Ctrl lifts the snapping");
}

#[test]
fn a_ramp_leads_up_onto_a_box() {
    let (_folder, mut editor) = with_floor("", &[]);
    editor.click("Snap").pick("Add to level", "Place box").click_in_view(Vec2::ZERO);
    editor.click("Bake").click("Test a path").click_in_view(vec2(0.0, 220.0)).click_in_view(Vec2::ZERO);
    assert!(!editor.shows("Path: "));
    editor.pick("Add to level", "Place ramp").click_in_view(vec2(0.0, 49.0));
    assert_eq!(level(&editor).geometry[2].position.z, 3.5);
    editor.click("Bake").click("Test a path").click_in_view(vec2(0.0, 220.0)).click_in_view(Vec2::ZERO);
    assert!(editor.shows("Path: "));
}

#[test]
fn a_brain_is_dropped_on_an_agent_and_a_prefab_on_the_floor() {
    let files = [("idle.tree.ron", "(root: Wait())"), ("wolf.prefab.ron", "(parts: (movement: ()))")];
    let (_folder, mut editor) = with_floor(r#"(name: "Ann", movement: ())"#, &files);
    let middle = editor.rect_of("3D view").center();
    editor.drag(editor.rect_of("idle tree").center(), middle + vec2(100.0, 0.0));
    assert!(editor.shows("Drop a tree") && level(&editor).entities[0].brain.is_none());
    editor.drag(editor.rect_of("idle tree").center(), middle);
    editor.drag(editor.rect_of("wolf prefab").center(), middle + vec2(100.0, 0.0));
    let entities = &level(&editor).entities;
    assert_eq!(
        (entities[0].logic(), &entities[1].prefab),
        (Some(&asset("idle.tree.ron")), &Some(asset("wolf.prefab.ron")))
    );
    assert!(entities[1].position.x > 3.0);
}

#[test]
fn the_camera_flies_and_follows() {
    let (_folder, mut editor) = with_floor(r#"(name: "Ann", position: (6, 0, 0), movement: ())"#, &[]);
    let handle = |editor: &Driver| editor.rect_of("Move along Z").center().x - editor.rect_of("3D view").center().x;
    let before = handle(editor.click("Ann"));
    assert!(before > 50.0 && handle(editor.fly(Key::D)) < before - 30.0);
    assert!(handle(editor.click("Follow the agent")).abs() < 1.0);
    assert!(editor.fly(Key::E).shows("Move along X"), "E rises, and does not pick the rotate tool");
}

#[test]
fn a_maximized_viewport_stays_in_front_while_playing() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    editor.click("Play").play_for(0.0).click_in_view(vec2(0.0, 0.0)).press(Modifiers::COMMAND, Key::M).play_for(5.0);
    assert!(editor.rect_of("3D view").width() > 900.0);
    editor.press(Modifiers::COMMAND, Key::M).play_for(0.0);
    assert!(editor.shows("Guard is running this"));
}

const WATCHED: &str = r#"(name: "Watcher", position: (0, 0, 12), brain: (), sight: (range: 99, angle: 360)),
    (name: "Me", player: true, tags: ["player"], movement: (speed: 2, acceleration: 99))"#;

/// As the watcher's panel tells it.
fn meters_away(editor: &Driver) -> f32 {
    editor.status_of("Me in sight").trim_end_matches(" m").parse().unwrap()
}

#[test]
fn the_player_sneaks_walks_and_runs_by_keys_and_by_clicks() {
    for (gait, meters) in [("Player sneaks", 1.6), ("Player walks", 4.0), ("Player runs", 6.4)] {
        let (_folder, mut editor) = with_floor(WATCHED, &[]);
        editor.click("Watcher").click("Play").click(gait).hold(Key::W, 1.0);
        editor.click_in_view(vec2(0.0, -190.0)).play_for(1.0).click("Pause").click("Step");
        assert!((meters_away(&editor) - 12.0 - meters).abs() < 0.45, "{gait}: {}", meters_away(&editor));
    }
}

#[test]
fn an_agent_is_dragged_while_playing_and_stop_puts_it_back() {
    let (_folder, mut editor) = with_floor(WATCHED, &[]);
    let (before, middle) = (editor.assets().clone(), editor.click("Watcher").click("Play").rect_of("3D view").center());
    editor.drag(middle, middle + vec2(0.0, 120.0)).play_for(0.5);
    assert!(meters_away(&editor) < 7.0);
    assert_eq!((meters_away(editor.click("Stop").click("Play").play_for(0.5)), editor.assets()), (12.0, &before));
}
