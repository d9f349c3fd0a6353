//! The editor's bake: when it runs, and where it writes.

use std::fs;
use std::path::Path;

use eframe::egui::{Key, Modifiers};
use tempfile::TempDir;

use crate::driver::{Driver, project_of};

const FLOOR: &str = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";

fn with_linked_mesh(mesh: &str) -> TempDir {
    let level = r#"(bake_on_load: false, geometry: [(name: "Hall", shape: Mesh("hall.obj"))])"#;
    project_of(&[("hall.level.ron", level), ("hall.obj", mesh)])
}

#[test]
fn pressing_bake_twice_on_a_linked_mesh_bakes_twice_however_slow_the_frames() {
    let folder = with_linked_mesh(FLOOR);
    let mut editor = Driver::open(folder.path());
    editor.click("Log tab");
    for presses in 1..=2 {
        editor.press_with_slow_frames(Modifiers::COMMAND, Key::B, 6);
        assert_eq!(editor.click("Log tab").count_of("Baked hall"), presses);
    }
    assert!(folder.path().join("hall.navmesh").is_file() && !editor.repaints_when_idle());
}

#[test]
fn the_editor_says_where_a_floor_faces_down_and_a_click_makes_it_double_sided() {
    let folder = with_linked_mesh(&format!("{FLOOR}v 19 0 9\nv 19 0 -9\nf 6 5 3 4\n"));
    let mut editor = Driver::open(folder.path());
    editor.press(Modifiers::COMMAND, Key::B).click_containing("A floor of");
    editor.click("Double-sided").press(Modifiers::COMMAND, Key::B).press(Modifiers::COMMAND, Key::S);
    assert!(editor.shows("up to date") && !editor.shows("faces down"));
    assert!(fs::read_to_string(folder.path().join("hall.level.ron")).unwrap().contains("double_sided: true"));
}

#[test]
fn a_bake_does_not_replace_another_kind_of_file() {
    let folder = with_linked_mesh(FLOOR);
    fs::write(folder.path().join("hall.navmesh"), "from another tool").unwrap();
    let mut editor = Driver::open(folder.path());
    assert!(editor.press(Modifiers::COMMAND, Key::B).shows("another kind of file"));
    assert_eq!(fs::read_to_string(folder.path().join("hall.navmesh")).unwrap(), "from another tool");
}

#[cfg(unix)]
#[test]
fn a_bake_that_starts_by_itself_follows_no_link_out_of_the_project() {
    let (folder, outside) = (with_linked_mesh(FLOOR), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(outside.path(), folder.path().join("lib")).unwrap();
    let is_empty = |folder: &Path| fs::read_dir(folder).unwrap().next().is_none();
    let mut editor = Driver::open(folder.path());
    editor.press(Modifiers::COMMAND, Key::B);
    editor.right_click("hall level").click("Rename…").press(Modifiers::COMMAND, Key::A).enter("lib/hall");
    assert!(editor.shows("a link leads out of the project") && is_empty(outside.path()));
    editor.press(Modifiers::COMMAND, Key::B);
    assert!(outside.path().join("hall.navmesh").is_file());
}
