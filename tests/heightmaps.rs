//! Heightmaps in the editor and on the command line.

use std::fs;
use std::path::Path;

use eframe::egui::{Key, Modifiers};
use prowl_core::project::Shape;
use prowl_runtime::Vec3;

use crate::driver::{Driver, asset, empty_project, project_of};
use crate::program::{json, number, refusal};

/// Level ground of 21 × 11 samples. With a ridge, a wall of the full height parts west from east.
fn write_field(file: &Path, has_ridge: bool) {
    let samples = (0..21 * 11).map(|index| if has_ridge && index % 21 == 10 { u16::MAX } else { 0 });
    fs::write(file, Vec::from_iter(samples.flat_map(u16::to_le_bytes))).unwrap();
}

#[test]
fn a_heightmap_file_is_baked_at_the_size_that_is_given() {
    let folder = tempfile::tempdir().unwrap();
    write_field(&folder.path().join("field.r16"), true);
    let baked = json(folder.path(), &["bake", "field.r16", "--size", "40,9,20", "--raw-width", "21"], 0);
    assert_eq!(number(&baked["islands"]), 2.0);
    assert!((600.0..720.0).contains(&number(&baked["area"])), "{baked}");

    assert!(refusal(folder.path(), &["bake", "field.r16"], 2).contains("--size"));
    let not_square = refusal(folder.path(), &["bake", "field.r16", "--size", "40,9,20"], 1);
    assert!(not_square.contains("field.r16") && not_square.contains("give its width"), "{not_square}");
}

#[test]
fn a_levels_navmesh_goes_stale_when_its_heightmap_changes_and_its_recording_holds_the_heightmap() {
    let level = r#"(
        geometry: [(name: "Field", shape: Heightmap(file: "field.raw", size: (40, 9, 20), width: 21))],
        entities: [(name: "Walker", position: (-9, 0, 0), movement: ())],
    )"#;
    let folder = project_of(&[("prowl.ron", "()"), ("field.level.ron", level)]);
    let file = folder.path().join("field.raw");
    write_field(&file, false);
    assert_eq!(number(&json(folder.path(), &["bake", "."], 0)["islands"]), 1.0);
    json(folder.path(), &["check", ".", "--deny-warnings"], 0);
    write_field(&file, true);
    assert!(json(folder.path(), &["check", ".", "--deny-warnings"], 1).to_string().contains("has changed"));

    let run = json(folder.path(), &["run", ".", "--seconds", "1", "--record", "run.prowlrec"], 0);
    fs::remove_file(&file).unwrap();
    assert_eq!(json(folder.path(), &["replay", "run.prowlrec"], 0)["hash"], run["hash"]);
    assert!(json(folder.path(), &["check", "."], 1).to_string().contains("field.raw"));
}

/// Fills the three fields of the size, and any that follow. Enter would close a dialog.
fn fill_from_size(editor: &mut Driver, numbers: &[&str]) {
    editor.click("Size (m)");
    for number in numbers {
        editor.press(Modifiers::COMMAND, Key::A).write(number).press(Modifiers::NONE, Key::Tab);
    }
}

#[test]
fn a_dropped_heightmap_is_imported_and_can_be_picked_and_edited() {
    let folder = empty_project();
    let file = folder.path().join("field.raw");
    write_field(&file, true);
    let mut editor = Driver::open(folder.path());
    fill_from_size(editor.drop_file(&file), &["40", "9", "20", "21"]);
    editor.click("Import file");
    assert!(editor.click("Bake").shows("2 islands"));

    editor.click("Top view").click("Frame level").click_in_view([60.0, 0.0].into()).click("Inspector tab");
    assert!(editor.shows("21 × 11 samples, 2.00 m apart"));
    fill_from_size(&mut editor, &["40", "1"]);
    let shape = &editor.assets().level(&asset("field.level.ron")).unwrap().geometry[0].shape;
    assert_eq!(
        *shape,
        Shape::Heightmap { file: asset("field.raw"), size: Vec3::new(40.0, 1.0, 20.0), width: Some(21) }
    );
    assert!(editor.click("Bake").click("Navigation tab").shows("1 island,"));
}
