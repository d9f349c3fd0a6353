use std::fs;
use std::path::Path;

use eframe::egui::{Key, Modifiers};
use prowl_editor::Source;

use crate::driver::{Driver, asset, guard_project};
use crate::program::json;

const CHASE: &str = "guard/chase.tree.ron";

fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap()
}

/// Saves as many text editors do: by renaming a new file over the old.
fn replace_in(folder: &Path, file: &str, from: &str, to: &str) {
    fs::write(folder.join("draft"), read(folder, file).replace(from, to)).unwrap();
    fs::rename(folder.join("draft"), folder.join(file)).unwrap();
}

fn with_edited_wait(folder: &Path) -> Driver {
    let mut editor = Driver::open(folder);
    editor.click("chase tree").click("Wait 2 s").fill("Seconds", "4");
    editor
}

#[test]
fn saving_one_value_changes_one_line_and_no_other_file() {
    let folder = guard_project();
    replace_in(folder.path(), "sentry.tree.ron", "version: 1,", "version: 1, // left alone");
    let before = read(folder.path(), CHASE);
    with_edited_wait(folder.path()).press(Modifiers::COMMAND, Key::S);
    assert_eq!(read(folder.path(), CHASE), before.replace("seconds: 2.0", "seconds: 4.0"));
    assert!(read(folder.path(), "sentry.tree.ron").contains("left alone"));
}

#[test]
fn comments_survive_a_save_a_rename_and_a_delete_that_is_undone() {
    let folder = guard_project();
    replace_in(folder.path(), CHASE, "seconds: 2.0,", "/* long enough */ seconds: 2.0, // mine");
    let expected = read(folder.path(), CHASE).replace("seconds: 2.0", "seconds: 4.0");
    let mut editor = with_edited_wait(folder.path());
    rename(&mut editor, "chase tree", "hunt").press(Modifiers::COMMAND, Key::S);
    assert_eq!(read(folder.path(), "hunt.tree.ron"), expected);

    editor.right_click("hunt tree").click("Delete file…").click("Delete it").press(Modifiers::COMMAND, Key::S);
    assert!(!folder.path().join("hunt.tree.ron").exists());
    editor.press(Modifiers::COMMAND, Key::Z).press(Modifiers::COMMAND, Key::S);
    assert_eq!(read(folder.path(), "hunt.tree.ron"), expected);
}

fn rename<'a>(editor: &'a mut Driver, row: &str, name: &str) -> &'a mut Driver {
    editor.right_click(row).click("Rename…").press(Modifiers::COMMAND, Key::A).enter(name)
}

#[test]
fn a_rename_may_change_letter_case_alone_but_takes_no_name_that_windows_forbids() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    assert!(rename(&mut editor, "chase tree", "Aux").shows("Windows reserves the name Aux"));
    for (name, words) in [
        ("com1/a", "the name com1"),
        ("nul.old", "the name nul"),
        ("old./a", "end with a dot"),
        ("guard/Patrol", "already has"),
    ] {
        assert!(editor.press(Modifiers::COMMAND, Key::A).enter(name).shows(words), "{name}");
    }
    editor.press(Modifiers::COMMAND, Key::A).enter("guard/Chase").press(Modifiers::COMMAND, Key::S);
    let names = Vec::from_iter(fs::read_dir(folder.path().join("guard")).unwrap().map(|it| it.unwrap().file_name()));
    assert!(names.contains(&"Chase.tree.ron".into()) && !names.contains(&"chase.tree.ron".into()));
    json(folder.path(), &["check", ".", "--deny-warnings"], 0);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_saved_reloaded_and_renamed_as_a_link() {
    let (folder, common) = (guard_project(), tempfile::tempdir().unwrap());
    fs::write(common.path().join("shared.ron"), read(folder.path(), CHASE)).unwrap();
    fs::remove_file(folder.path().join(CHASE)).unwrap();
    let target = Path::new("../..").join(common.path().file_name().unwrap()).join("shared.ron");
    std::os::unix::fs::symlink(target, folder.path().join(CHASE)).unwrap();
    let mut editor = with_edited_wait(folder.path());
    editor.press(Modifiers::COMMAND, Key::S);
    assert!(folder.path().join(CHASE).is_symlink() && read(common.path(), "shared.ron").contains("seconds: 4.0"));

    replace_in(common.path(), "shared.ron", "seconds: 4.0", "seconds: 7.0");
    editor.wait_until(|editor| editor.shows("Wait 7 s"));
    rename(&mut editor, "chase tree", "guard/hunt").press(Modifiers::COMMAND, Key::S);
    assert!(folder.path().join("guard/hunt.tree.ron").is_symlink() && !folder.path().join(CHASE).exists());
    rename(&mut editor, "hunt tree", "hunt").press(Modifiers::COMMAND, Key::S);
    assert!(folder.path().join("hunt.tree.ron").is_symlink() && read(folder.path(), "hunt.tree.ron").contains("7.0"));
    editor.press(Modifiers::COMMAND, Key::Z).press(Modifiers::COMMAND, Key::S);
    assert!(folder.path().join("guard/hunt.tree.ron").is_symlink() && !folder.path().join("hunt.tree.ron").exists());
}

#[test]
fn undo_leads_back_through_a_reload_to_the_earlier_edits_of_that_file() {
    let folder = guard_project();
    let mut editor = with_edited_wait(folder.path());
    editor.press(Modifiers::COMMAND, Key::S);
    replace_in(folder.path(), CHASE, "seconds: 4.0", "seconds: 7.0");
    editor.wait_until(|editor| editor.shows("Wait 7 s"));
    for (button, row) in [("Undo", "Wait 4 s"), ("Undo", "Wait 2 s"), ("Redo", "Wait 4 s"), ("Redo", "Wait 7 s")] {
        assert!(editor.click(button).shows(row), "{button} to {row}");
    }
    assert!(!editor.shows("unsaved file"));
}

#[test]
fn a_changed_file_reloads_and_a_broken_one_keeps_its_last_good_version() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    editor.click("chase tree").click("Play");
    replace_in(folder.path(), CHASE, "seconds: 2.0", "seconds: 7.0");
    editor.wait_until(|editor| editor.shows("Wait 7 s"));

    replace_in(folder.path(), CHASE, "seconds: 7.0", "seconds 7.0");
    editor.wait_until(|editor| editor.shows("guard/chase.tree.ron:")).play_for(6.0);
    assert!(editor.shows("Wait 7 s") && editor.shows("State Chase"));
    editor.click("Wait 7 s").fill("Seconds", "1.5").press(Modifiers::COMMAND, Key::S);
    assert!(editor.shows("was not saved") && read(folder.path(), CHASE).contains("seconds 7.0"));
}

#[test]
fn a_file_that_changes_under_unsaved_edits_is_the_users_choice() {
    for (answer, seconds) in [("Keep my edits", "seconds: 4.0"), ("Take the disk's version", "seconds: 7.0")] {
        let folder = guard_project();
        let mut editor = with_edited_wait(folder.path());
        replace_in(folder.path(), CHASE, "seconds: 2.0", "seconds: 7.0");
        editor.wait_until(|editor| editor.shows(answer)).click(answer).press(Modifiers::COMMAND, Key::S);
        assert!(read(folder.path(), CHASE).contains(seconds));
    }
}

#[test]
fn a_save_that_fails_is_reported_and_can_be_tried_again() {
    let folder = guard_project();
    let mut editor = with_edited_wait(folder.path());
    let file = folder.path().join(CHASE);
    let (writable, mut locked) =
        (fs::metadata(&file).unwrap().permissions(), fs::metadata(&file).unwrap().permissions());
    locked.set_readonly(true);
    fs::set_permissions(&file, locked).unwrap();
    editor.press(Modifiers::COMMAND, Key::S);
    assert!(editor.shows("was not saved") && editor.shows("1 unsaved file"));
    fs::set_permissions(&file, writable).unwrap();
    editor.press(Modifiers::COMMAND, Key::S);
    assert!(!editor.shows("was not saved") && read(folder.path(), CHASE).contains("seconds: 4.0"));
}

#[test]
fn renaming_an_asset_updates_its_users_and_a_name_cannot_leave_the_project() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    editor.right_click("chase tree").click("Rename…").press(Modifiers::COMMAND, Key::A).enter("../hunt");
    assert!(editor.shows("It cannot start with a dot"));
    editor.press(Modifiers::COMMAND, Key::A).enter("hunt").press(Modifiers::COMMAND, Key::S);
    assert!(
        !folder.path().join(CHASE).exists()
            && read(folder.path(), "guard/guard.machine.ron").contains("\"hunt.tree.ron\"")
    );
    json(folder.path(), &["check", ".", "--deny-warnings"], 0);
}

#[test]
fn a_linked_mesh_is_imported_saved_with_a_sample_and_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let floor = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";
    fs::write(folder.path().join("hall.obj"), floor).unwrap();
    let mut editor = Driver::on(Source::sample(&prowl_samples::GUARD), None);
    editor.click("Import").enter(folder.path().join("hall.obj").to_str().unwrap());
    assert!(editor.shows("Not baked yet"));
    assert!(editor.fill("Agent radius", "0.5").click("Bake now").shows("289 m²"));

    editor.press(Modifiers::COMMAND, Key::O);
    assert!(editor.shows("Not saved yet: hall.level.ron"));
    editor.click("Save them").enter(folder.path().join("ai").to_str().unwrap()).click("Cancel");
    assert!(read(folder.path(), "ai/hall.level.ron").contains("Mesh(\"../hall.obj\")"));

    replace_in(folder.path(), "hall.obj", "9", "5");
    editor.wait_until(|editor| editor.shows("81 m²") && !editor.shows("289 m²"));
    replace_in(folder.path(), "hall.obj", "v 5 0 5", "v 5 0");
    editor.wait_until(|editor| editor.shows("../hall.obj:3"));
    assert!(editor.shows("The navmesh is up to date") && editor.assets().level(&asset("hall.level.ron")).is_some());
}

#[test]
fn a_gltf_whose_buffer_alone_is_exported_again_is_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let export = |half: f32| {
        let corners = [[-half, 0.0, -half], [-half, 0.0, half], [half, 0.0, half], [half, 0.0, -half]];
        let bytes = Vec::from_iter(corners.into_iter().flatten().flat_map(f32::to_le_bytes));
        fs::write(folder.path().join("hall.bin"), bytes).unwrap();
    };
    export(9.0);
    let scene = r#"{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":6}]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3","min":[-9,0,-9],"max":[9,0,9]}],
        "bufferViews":[{"buffer":0,"byteLength":48}],"buffers":[{"byteLength":48,"uri":"hall.bin"}]}"#;
    fs::write(folder.path().join("hall.gltf"), scene).unwrap();
    let mut editor = Driver::on(Source::sample(&prowl_samples::GUARD), None);
    editor.click("Import").enter(folder.path().join("hall.gltf").to_str().unwrap());
    assert!(editor.fill("Agent radius", "0.5").click("Bake now").shows("289 m²"));
    export(5.0);
    editor.wait_until(|editor| editor.shows("81 m²") && !editor.shows("289 m²"));
}
