//! The audit of near misses, in the editor and on the command line.

use std::fs;
use std::path::Path;

use eframe::egui::{Key, Modifiers, Vec2, vec2};
use prowl_runtime::nav::NavMesh;
use tempfile::TempDir;

use crate::driver::{Driver, asset, project_of};
use crate::program::{json, number, run};

/// A floor 24 m square. A wall at x = 4 has a door at z = 6, and the smaller room is in the east.
fn two_rooms(door: f32, more_geometry: &str, fields: &str) -> TempDir {
    let wall = |name: &str, from: f32, to: f32| {
        format!(r#"(name: "{name}", shape: Box(0.2, 3, {}), position: (4, 1.5, {}))"#, to - from, from.midpoint(to))
    };
    let north = wall("North wall", -12.0, 6.0 - door / 2.0);
    let south = wall("South wall", 6.0 + door / 2.0, 12.0);
    let floor = r#"(name: "Floor", shape: Box(24, 1, 24), position: (0, -0.5, 0))"#;
    project_of(&[("yard.level.ron", &format!("(geometry: [{floor}, {north}, {south}, {more_geometry}], {fields})"))])
}

const STAGE: &str = r#"(name: "Stage", shape: Box(5, 0.65, 5), position: (-7, 0.325, -7))"#;
const WEST: Vec2 = vec2(-120.0, 0.0);
const EAST: Vec2 = vec2(150.0, 0.0);

fn asking_why(folder: &TempDir) -> Driver {
    let mut editor = Driver::open(folder.path());
    editor.click("Top view").click("Frame level").click("Why is this not walkable?");
    editor
}

#[test]
fn bake_lists_near_misses_with_the_values_that_open_them() {
    let folder = two_rooms(0.7, STAGE, "");
    let baked = json(folder.path(), &["bake", "."], 0);
    assert_eq!(baked["near_misses"], baked["levels"][0]["near_misses"]);
    let [door, step] = &baked["near_misses"].as_array().unwrap()[..] else { panic!("{baked}") };
    assert!(door["kind"] == "narrow_gap" && door["setting"] == "agent_radius" && door["size"] == 0.7, "{door}");
    assert!((number(&door["position"][0]) - 4.0).abs() < 0.15 && (number(&door["position"][2]) - 6.0).abs() < 0.05);
    assert!(step["kind"] == "high_step" && step["setting"] == "max_step" && step["size"] == 0.65, "{step}");

    let text = String::from_utf8(run(folder.path(), &["bake", "."], 0).stdout).unwrap();
    assert!(text.contains("Gap 0.70 m wide at (4.0, 0.0, 6.0)") && text.contains("Max step 0.7 m"), "{text}");
    let flags = ["bake", ".", "--radius", &door["value"].to_string(), "--step", &step["value"].to_string()];
    let opened = json(folder.path(), &flags, 0);
    assert!(opened["islands"] == 1 && opened["near_misses"].as_array().unwrap().is_empty(), "{opened}");
    assert!(json(folder.path(), &["bake", ".", "--no-audit"], 0)["near_misses"].as_array().unwrap().is_empty());
}

#[test]
fn the_editor_goes_to_a_near_miss_and_opens_it() {
    let folder = two_rooms(0.7, STAGE, "");
    let mut editor = Driver::open(folder.path());
    assert!(editor.click("Navigation tab").shows("2 NEAR MISSES"));
    assert!(editor.click_containing("Step 0.65 m high").shows("Max step 0.7 m would open it."));

    // The near miss is now in the middle of the view.
    editor.click_containing("Gap 0.70 m wide").click("Why is this not walkable?").click_in_view(Vec2::ZERO);
    assert!(editor.shows("Gap 0.70 m wide. Agent radius"));
    editor.press(Modifiers::NONE, Key::Escape).click("Use this value");
    assert!(editor.shows("1 NEAR MISS") && editor.shows("is up to date") && !editor.shows("Gap 0.70"));
    assert!(editor.assets().level(&asset("yard.level.ron")).unwrap().bake.agent_radius < 0.36);

    // A list for a navmesh that is out of date would mislead.
    assert!(!editor.press(Modifiers::COMMAND, Key::Z).shows("NEAR MISS"));
    assert!(editor.click("Bake now").shows("2 NEAR MISSES"));
}

#[test]
fn a_floor_that_is_cut_off_says_by_what() {
    let answers = |door: f32, fields: &str, words: &str| {
        let folder = two_rooms(door, "", fields);
        let mut editor = asking_why(&folder);
        assert!(editor.click_in_view(WEST).shows("Walkable."), "{words}");
        assert!(editor.click_in_view(EAST).shows(words), "{words}");
    };
    answers(0.7, "", "Walkable, but cut off from the main floor by:\nGap 0.70 m wide.");
    answers(0.0, "", "cut off from the main floor by a wall of “North wall”.");
    answers(0.0, r#"links: [(name: "Hop", start: (2, 0, 0), end: (6, 0, 0))]"#, "Walkable.");
    answers(
        0.0,
        r#"links: [(name: "Hop", start: (6, 0, 0), end: (2, 0, 0), two_way: false)]"#,
        "a one-way link leads out",
    );
    let door = r#"obstacles: [(name: "Door", volume: (shape: Box(0.3, 2, 2), position: (4, 0, 6)))]"#;
    answers(2.0, door, "by an obstacle");
}

#[test]
fn the_main_floor_is_the_one_where_entities_start() {
    let folder = two_rooms(0.0, "", r#"entities: [(name: "Guard", position: (8, 0, 8), movement: ())]"#);
    let mut editor = asking_why(&folder);
    assert!(editor.click_in_view(EAST).shows("Walkable."));
    assert!(editor.click_in_view(WEST).shows("Walkable, but cut off"));
    assert!(editor.click("Navigation tab").shows("No near misses."));
}

#[test]
fn a_navmesh_from_an_older_bake_is_kept_until_the_user_bakes_again() {
    let old_project = || {
        let folder = tempfile::tempdir().unwrap();
        let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-samples/starter");
        for file in frozen.read_dir().unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
            fs::write(folder.path().join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
        }
        folder
    };
    let is_older = |folder: &TempDir| {
        NavMesh::from_bytes(&fs::read(folder.path().join("main.navmesh")).unwrap()).unwrap().is_from_older_bake()
    };

    let folder = old_project();
    let mut editor = Driver::open(folder.path());
    assert!(editor.click("Navigation tab").shows("An older version of Prowl") && editor.shows("is up to date"));
    assert!(is_older(&folder));
    assert!(!editor.click("Bake again").shows("An older version") && !is_older(&folder));

    let folder = old_project();
    json(folder.path(), &["bake", "."], 0);
    assert!(!is_older(&folder));
}
