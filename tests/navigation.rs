//! Areas, links, obstacles and profiles, in the editor and on the command line.

use std::fs;

use eframe::egui::{Key, Modifiers, Vec2, vec2};
use prowl_core::project::Level;
use prowl_runtime::nav::{AreaRule, LinkKind, Motion};
use tempfile::TempDir;

use crate::driver::{Driver, asset};
use crate::program::{json, number, refusal};

/// A project whose only level has these fields, on a floor 24 m square.
fn project(more_geometry: &str, fields: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let floor = r#"(name: "Floor", shape: Box(24, 1, 24), position: (0, -0.5, 0))"#;
    fs::write(folder.path().join("prowl.ron"), "()").unwrap();
    fs::write(folder.path().join("patrol.tree.ron"), "(root: Patrol())").unwrap();
    fs::write(folder.path().join("yard.level.ron"), format!("(geometry: [{floor}, {more_geometry}], {fields})"))
        .unwrap();
    folder
}

/// It parts west from east.
const WALL: &str = r#"(name: "Wall", shape: Box(1, 3, 24), position: (0, 1.5, 0))"#;
const WEST: Vec2 = vec2(-120.0, 0.0);
const EAST: Vec2 = vec2(120.0, 0.0);

fn from_above(folder: &TempDir) -> Driver {
    let mut editor = Driver::open(folder.path());
    editor.click("Top view").click("Frame level");
    editor
}

fn level(editor: &Driver) -> &Level {
    editor.assets().level(&asset("yard.level.ron")).unwrap()
}

#[test]
fn a_placed_link_opens_a_way_that_the_probe_finds() {
    let folder = project(WALL, "");
    let mut editor = from_above(&folder);
    editor.click("Test a raycast").click_in_view(WEST).click_in_view(EAST);
    assert!(editor.shows("Blocked after"));
    editor.click("Test a path").click_in_view(WEST).click_in_view(EAST);
    assert!(editor.shows("The goal cannot be reached"));

    editor
        .pick("Add to level", "Place link")
        .click_in_view(WEST / 2.0)
        .click_in_view(EAST / 2.0)
        .pick("Kind", "Ladder");
    let (end, before) = (editor.rect_of("3D view").center() + EAST / 2.0, level(&editor).links[0].clone());
    editor.drag(end, end + vec2(0.0, 60.0));
    let link = &level(&editor).links[0];
    assert!(link.kind == LinkKind::Ladder && link.start == before.start && link.end.z > before.end.z + 1.0);

    assert!(editor.shows("has changed since it was baked"));
    editor.click("Bake").click("Test a path").click_in_view(WEST).click_in_view(EAST);
    assert!(editor.shows("4 corners, 1 link") && !editor.shows("has changed since it was baked"));
    editor.click("Navigation tab").reveal("Ladders").click("Ladders");
    assert!(editor.shows("The goal cannot be reached"));
}

#[test]
fn an_area_is_placed_resized_and_forbidden() {
    let folder = project("", "");
    let mut editor = from_above(&folder);
    editor.pick("Add to level", "Place area").click_in_view(Vec2::ZERO).click("Area type").enter("lava");
    let middle = editor.rect_of("3D view").center();
    editor.drag(middle + vec2(-20.0, -20.0), middle + vec2(-20.0, 0.0));
    assert!(level(&editor).areas[0].volume.position.z > 0.3);
    editor.press(Modifiers::COMMAND, Key::Z).pick("Shape", "Cylinder").fill("Radius", "3");
    assert_eq!(level(&editor).areas[0].volume.size().x, 6.0);

    editor.click("Bake").click("Test a path").click_in_view(WEST).click_in_view(EAST);
    assert!(editor.shows(" m, 2 corners"));
    editor.click("Inspector tab").pick("Area lava", "Forbidden");
    assert_eq!(level(&editor).filter.areas["lava"], AreaRule::Forbidden);
    assert!(editor.shows("Path: ") && !editor.shows(" m, 2 corners"));
}

#[test]
fn a_click_on_a_door_lets_an_agent_through_and_leaves_the_level_as_it_was() {
    let folder = project(
        "",
        r#"obstacles: [(name: "Door", volume: (shape: Box(1, 2, 30), position: (0, 0, 0)))],
        entities: [(name: "Walker", position: (-6, 0, 6), brain: (logic: "patrol.tree.ron"), movement: (),
            route: [(position: (6, 0, 6), wait: 60)])]"#,
    );
    let mut editor = from_above(&folder);
    editor.click("Walker").click("Play").play_for(6.0);
    assert!(editor.status_of("Door").is_empty() && editor.shows("finds no way") && !editor.shows("Walking, "));
    editor.click_in_view(Vec2::ZERO).play_for(0.1);
    assert!(editor.status_of("Door") == "off" && editor.play_for(0.5).shows("Walking, "));
    assert!(editor.click("Stop").status_of("Door").is_empty() && level(&editor).obstacles[0].enabled);
}

#[test]
fn a_floor_says_why_it_is_not_walkable() {
    let crates = r#"(name: "Roof", shape: Box(6, 0.2, 6), position: (0, 1.2, 0), rotation: (60, 0, 0))"#;
    let folder = project(crates, "");
    let mut editor = from_above(&folder);
    assert!(editor.click("Why is this not walkable?").click_in_view(Vec2::ZERO).shows("Too steep."));
    assert!(editor.click_in_view(WEST).shows("Walkable."));
    assert!(!editor.shows("Too near an edge") && editor.pick("Overlays", "Stage 2: floors").shows("Too near an edge"));
}

#[test]
fn a_profile_is_added_renamed_used_and_saved() {
    let folder = project("", r#"entities: [(name: "Ogre", position: (0, 0, 0), movement: ())]"#);
    let mut editor = Driver::open(folder.path());
    editor.click("Navigation tab").click("Add profile").fill("Agent radius", "1.5");
    editor.click("Ogre").click("Inspector tab").reveal("Navmesh").pick("Navmesh", "large");
    editor.click("Navigation tab").fill("Profile name", "huge").click("Bake").press(Modifiers::COMMAND, Key::S);
    assert_eq!(level(&editor).entities[0].movement.as_ref().unwrap().profile.as_deref(), Some("huge"));
    assert!(folder.path().join("yard.huge.navmesh").exists());
    json(folder.path(), &["check", ".", "--deny-warnings"], 0);
    let area = |flags: &[&str]| number(&json(folder.path(), &[&["bake", "."], flags].concat(), 0)["levels"][0]["area"]);
    assert!(area(&["--profile", "huge"]) < area(&[]) - 50.0);
    assert!(refusal(folder.path(), &["bake", ".", "--profile", "hug"], 1).contains("The level has `huge`"));
}

#[test]
fn a_part_of_a_mesh_is_left_out_by_its_name() {
    let folder = project(r#"(name: "Props", shape: Mesh("props.obj"))"#, "");
    let screen = "o Screen\nv 0 0 -12\nv 0 0 12\nv 0 3 12\nv 0 3 -12\nf 1 2 3 4\n";
    fs::write(folder.path().join("props.obj"), screen).unwrap();
    let mut editor = Driver::open(folder.path());
    assert!(editor.click("Navigation tab").shows("2 islands"));
    editor.click("Props").click("Inspector tab").pick("Override a part", "Screen").pick("Motion", "Kinematic");
    assert_eq!(level(&editor).geometry[1].parts["Screen"].motion, Some(Motion::Kinematic));
    assert!(editor.click("Bake").click("Navigation tab").shows("1 island,"));
    assert!(editor.click("Kinematic too").click("Bake").shows("2 islands"));
}

#[test]
fn paths_on_the_command_line_heed_costs_and_list_their_links() {
    let folder = project(
        WALL,
        r#"areas: [(area: "mud", volume: (shape: Box(4, 1, 8), position: (-6, 0, 0)))],
        links: [(name: "Vault", kind: Jump, start: (-2, 0, 0), end: (2, 0, 0)),
            (name: "Loose", kind: Jump, start: (-2, 0, 0), end: (2, 9, 0))]"#,
    );
    assert!(json(folder.path(), &["check", "."], 0)["warnings"][0]["message"].as_str().unwrap().contains("`Loose`"));
    json(folder.path(), &["bake", "."], 0);
    let ask = ["path", "yard.navmesh", "--from", "-10,0,0", "--to", "6,0,0"];
    let path = |flags: &[&str]| json(folder.path(), &[&ask, flags].concat(), 0)["paths"][0].clone();
    assert!(number(&path(&[])["length"]) == 16.0 && path(&[])["links"][0]["kind"] == "jump");
    assert_eq!(number(&path(&["--cost", "mud=1.1"])["length"]), 16.0);
    [["--cost", "mud=9"], ["--forbid", "mud"]].iter().for_each(|flags| assert!(number(&path(flags)["length"]) > 19.0));
    assert!(refusal(folder.path(), &[&ask[..], &["--forbid", "mood"]].concat(), 1).contains("The navmesh has `mud`"));
}

#[test]
fn a_damaged_or_newer_navmesh_is_named_and_the_project_bakes_afresh() {
    let folder = project(WALL, "");
    json(folder.path(), &["bake", "."], 0);
    let file = folder.path().join("yard.navmesh");
    let whole = fs::read(&file).unwrap();
    let with_byte = |place: usize, byte: u8| [&whole[..place], &[byte], &whole[place + 1..]].concat();
    for (bytes, cause) in [
        (whole[..40].to_vec(), "cut short or corrupt"),
        (with_byte(60, !whole[60]), "cut short or corrupt"),
        (with_byte(8, 9), "Update Prowl"),
    ] {
        fs::write(&file, bytes).unwrap();
        let message = refusal(folder.path(), &["path", "yard.navmesh", "--from", "0,0,0", "--to", "1,0,1"], 1);
        assert!(message.contains("yard.navmesh") && message.contains(cause), "{message}");
        assert_eq!(json(folder.path(), &["check", "."], 0)["warnings"][0]["file"], "yard.navmesh");
        assert_eq!(json(folder.path(), &["run", ".", "--seconds", "1"], 0)["ticks"], 60);
    }
}

#[test]
fn in_the_crossings_sample_the_runner_takes_every_link_and_nobody_gives_up() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["run", "--sample", "crossings", "--trace", "trace.jsonl"], 0);
    let trace = fs::read_to_string(folder.path().join("trace.jsonl")).unwrap();
    for link in ["River jump", "Ladder", "Roof jump", "a drop", "Portal"] {
        assert!(trace.contains(&format!(r#""agent":"Runner","event":"link_left","name":"{link}""#)), "{link}");
    }
    assert!(trace.contains(r#""agent":"Ogre","event":"destination_reached""#) && !trace.contains("path_failed"));
}
