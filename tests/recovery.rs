//! A user's work outlives a crash, and whatever happens to its files. An editor that is dropped has crashed.

use std::fs;
use std::path::Path;

use eframe::egui::{Key, Modifiers};
use prowl_editor::Source;

use crate::driver::{Driver, empty_project, guard_project};

const CHASE: &str = "guard/chase.tree.ron";
const OFFER: &str = "Bring back your unsaved edits?";

fn open(folder: &Path, home: &Path) -> Driver {
    Driver::on(Source::at(folder).unwrap(), Some(home))
}

fn edit(mut editor: Driver) -> Driver {
    editor.click("chase tree").click("Wait 2 s").fill("Seconds", "4");
    editor
}

fn saved(editor: &mut Driver, folder: &Path) -> String {
    editor.press(Modifiers::COMMAND, Key::S);
    fs::read_to_string(folder.join(CHASE)).unwrap()
}

#[test]
fn edits_of_every_sort_come_back_after_a_crash_and_after_a_second_one() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    let mut editor = edit(open(folder.path(), home.path()));
    editor
        .right_click("sentry tree")
        .click("Rename…")
        .enter("lookout")
        .command("new script")
        .enter("notes")
        .write_script("fn (");
    let unsaved = editor.assets().clone();
    assert!(!open(folder.path(), home.path()).shows(OFFER), "they are not lost while their editor runs");
    drop(editor);

    assert!(!open(guard_project().path(), home.path()).shows(OFFER), "they are not that project's");
    assert!(open(folder.path(), home.path()).click("Not now").assets() != &unsaved);
    assert_eq!(open(folder.path(), home.path()).click("Bring them back").assets(), &unsaved);
    let mut editor = open(folder.path(), home.path());
    assert!(saved(editor.click("Bring them back"), folder.path()).contains("seconds: 4.0"));
    drop(editor);
    let editor = open(folder.path(), home.path());
    assert!(!editor.shows(OFFER) && editor.assets() == &unsaved);
}

#[test]
fn edits_to_a_sample_come_back_and_discarded_ones_do_not() {
    let home = tempfile::tempdir().unwrap();
    let open = || Driver::on(Source::sample(&prowl_samples::GUARD), Some(home.path()));
    drop(edit(open()));
    assert!(open().click("Bring them back").shows("Wait 4 s"));
    open().click("Discard them");
    edit(open()).press(Modifiers::COMMAND, Key::Q).click("Discard them");
    assert!(!open().shows(OFFER));
}

#[test]
fn a_file_that_changed_since_the_crash_is_not_overwritten_unasked() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    drop(edit(open(folder.path(), home.path())));
    let file = folder.path().join(CHASE);
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("seconds: 2.0", "seconds: 7.0")).unwrap();
    let mut editor = open(folder.path(), home.path());
    assert!(editor.click("Bring them back").click("Take the disk's version").shows("Wait 7 s"));
    assert!(editor.press(Modifiers::COMMAND, Key::Z).shows("Wait 4 s"));
}

#[test]
fn edits_that_could_not_be_saved_are_offered_back() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    let mut editor = edit(open(folder.path(), home.path()));
    let file = folder.path().join(CHASE);
    let mut locked = fs::metadata(&file).unwrap().permissions();
    locked.set_readonly(true);
    fs::set_permissions(&file, locked).unwrap();
    assert!(saved(&mut editor, folder.path()).contains("seconds: 2.0") && editor.shows("Your edits are kept"));
    drop(editor);
    assert!(open(folder.path(), home.path()).click("Bring them back").shows("Wait 4 s"));
}

#[test]
fn the_user_is_told_when_no_copy_can_be_kept() {
    let (folder, home) = (guard_project(), tempfile::NamedTempFile::new().unwrap());
    let mut editor = edit(open(folder.path(), home.path()));
    editor.wait_until(|editor| editor.shows("a crash would lose them"));
    assert!(saved(&mut editor, folder.path()).contains("seconds: 4.0"));
}

#[test]
fn a_file_in_conflict_or_from_a_newer_version_is_explained_and_never_written() {
    for (text, words) in [
        ("<<<<<<< HEAD\n()\n=======\n()\n>>>>>>> theirs\n", "merge conflict markers"),
        ("(version: 99, leaves: [])", "Update Prowl to open it"),
    ] {
        let folder = guard_project();
        let mut editor = edit(Driver::open(folder.path()));
        fs::write(folder.path().join(CHASE), text).unwrap();
        editor.wait_until(|editor| editor.shows(words));
        assert!(saved(&mut editor, folder.path()) == text && editor.shows("Wait 4 s") && editor.shows("was not saved"));
    }
}

#[test]
fn edits_outlive_their_file_and_their_whole_folder() {
    let folder = guard_project();
    let mut editor = edit(Driver::open(folder.path()));
    fs::remove_file(folder.path().join(CHASE)).unwrap();
    editor.wait_until(|editor| editor.shows("was deleted outside Prowl")).click("Keep my edits");
    assert!(saved(&mut editor, folder.path()).contains("seconds: 4.0"));

    editor.click("Wait 4 s").fill("Seconds", "5");
    fs::remove_dir_all(folder.path()).unwrap();
    assert!(saved(&mut editor, folder.path()).contains("seconds: 5.0"));
    assert_eq!(Driver::open(folder.path()).assets(), editor.assets());
}

#[test]
fn undo_takes_back_the_users_edit_and_nothing_that_came_from_the_disk() {
    let folder = guard_project();
    let (first, file) = (fs::read_to_string(folder.path().join(CHASE)).unwrap(), |name: &str| folder.path().join(name));
    let mut editor = edit(Driver::open(folder.path()));
    fs::write(file("sentry.tree.ron"), "(root: Wander())").unwrap();
    fs::write(file("fox.tree.ron"), "(root: Wait())").unwrap();
    editor.wait_until(|editor| editor.shows("fox tree") && editor.shape("sentry.tree.ron") == "Wander");
    (0..3).for_each(|_| _ = editor.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(saved(&mut editor, folder.path()), first);
    assert!(
        file("fox.tree.ron").exists() && fs::read_to_string(file("sentry.tree.ron")).unwrap() == "(root: Wander())"
    );
    assert!(editor.click("Redo").shows("Wait 4 s") && editor.shows("fox tree"));
}

#[test]
fn a_file_that_cannot_be_read_is_listed_after_a_rename_and_goes_along_to_a_new_folder() {
    let (folder, other) = (guard_project(), tempfile::tempdir().unwrap());
    let broken = "<<<<<<< HEAD\nbody: \"guard/patrol.tree.ron\",\n";
    fs::write(folder.path().join("half.machine.ron"), broken).unwrap();
    let mut editor = Driver::open(folder.path());
    editor.right_click("patrol tree").click("Rename…").enter("walk");
    assert_eq!(editor.status_of("body: \"guard/patrol.tree.ron\","), "half, line 2");
    editor.command("save as").enter(other.path().to_str().unwrap());
    assert_eq!(fs::read_to_string(other.path().join("half.machine.ron")).unwrap(), broken);
}

#[test]
fn edits_are_offered_back_where_their_project_has_moved_to() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    drop(edit(open(folder.path(), home.path())));
    let moved = home.path().join("moved");
    fs::rename(folder.path(), &moved).unwrap();
    assert!(!open(empty_project().path(), home.path()).shows(OFFER));
    assert!(open(&moved, home.path()).click("Bring them back").shows("Wait 4 s"));
}

#[test]
fn a_read_only_file_is_not_removed_by_a_rename_and_a_renamed_level_has_its_navmesh() {
    let folder = guard_project();
    let mut locked = fs::metadata(folder.path().join(CHASE)).unwrap().permissions();
    locked.set_readonly(true);
    fs::set_permissions(folder.path().join(CHASE), locked).unwrap();
    let mut editor = Driver::open(folder.path());
    editor.click("Bake").right_click("courtyard level").click("Rename…").enter("yard");
    editor.right_click("chase tree").click("Rename…").enter("hunt");
    assert!(saved(&mut editor, folder.path()).contains("MoveTo") && editor.shows("was not saved"));
    assert!(folder.path().join("yard.navmesh").exists());
}

#[test]
fn edits_that_an_earlier_release_left_are_offered_and_restored() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    let on_disk = fs::read_to_string(folder.path().join(CHASE)).unwrap();
    let edited = on_disk.replace("seconds: 2.0", "seconds: 4.0");
    let project = folder.path().canonicalize().unwrap();
    // Version 1 of the draft format, spelled out so that it does not follow the editor's types.
    let draft = format!(
        r#"(
    version: 1,
    origin: Folder({project:?}),
    files: {{
        "{CHASE}": (saved: Some({on_disk:?}), edited: Some({edited:?})),
        "notes.rhai": (saved: None, edited: Some("// To do\n")),
    }},
)"#
    );
    fs::create_dir(home.path().join("unsaved")).unwrap();
    fs::write(home.path().join("unsaved/0123456789abcdef.ron"), draft).unwrap();

    let mut editor = open(folder.path(), home.path());
    assert!(editor.shows(OFFER));
    assert!(saved(editor.click("Bring them back"), folder.path()).contains("seconds: 4.0"));
    assert_eq!(fs::read_to_string(folder.path().join("notes.rhai")).unwrap(), "// To do\n");
}
