//! Streamed levels, in the editor and on the command line.

use std::fs;

use tempfile::TempDir;

use crate::driver::{Driver, asset, project_of};
use crate::program::{json, number, run};

/// A scout walks east, away from a farmer.
fn project(streaming: &str) -> TempDir {
    let level = format!(
        r#"({streaming} geometry: [(name: "Floor", shape: Box(400, 1, 100), position: (0, -0.5, 0))], entities: [
        (name: "Scout", streaming_source: true, position: (-190, 0, 0), movement: (speed: 20), brain: (logic: "a.tree.ron"),
         route: [(position: (-100, 0, 0), wait: 100)])])"#
    );
    project_of(&[("prowl.ron", "()"), ("a.tree.ron", "(root: Patrol())"), ("a.level.ron", &level)])
}

#[test]
fn a_streamed_level_is_baked_checked_run_and_replayed() {
    let mut sizes = Vec::new();
    let mut hashes = Vec::new();
    for (tiles, threads) in [("File", "1"), ("Bake", "3")] {
        let folder = project(&format!("streaming: (radius: 30, tiles: {tiles}),"));
        let check = || String::from_utf8(run(folder.path(), &["check", "."], 0).stdout).unwrap();
        assert!(check().contains("Bake the level"));
        json(folder.path(), &["bake", "."], 0);
        assert!(!check().contains("Bake"), "{}", check());
        sizes.push(fs::metadata(folder.path().join("a.navmesh")).unwrap().len());

        let ran =
            json(folder.path(), &["run", ".", "--seconds", "6", "--threads", threads, "--record", "a.recording"], 0);
        assert_eq!(json(folder.path(), &["replay", "a.recording"], 0)["hash"], ran["hash"]);
        hashes.push(ran["hash"].clone());
    }
    assert!(sizes[1] < sizes[0] / 4, "{sizes:?}");
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_run_in_real_time_reports_the_spread_of_its_ticks_and_replays() {
    let folder = project("streaming: (radius: 30),");
    let ran = json(folder.path(), &["run", ".", "--seconds", "1", "--real-time", "--record", "a.recording"], 0);
    let [median, p99, worst] = ["median_tick_ms", "p99_tick_ms", "worst_tick_ms"].map(|field| number(&ran[field]));
    assert!(0.0 < median && median <= p99 && p99 <= worst);
    assert_eq!(json(folder.path(), &["replay", "a.recording"], 0)["hash"], ran["hash"]);
}

#[test]
fn the_editor_turns_streaming_on_shows_the_loaded_tiles_and_saves_the_file() {
    let folder = project("");
    let mut editor = Driver::open(folder.path());
    editor.click("Level settings").click("Stream tiles").fill("Load radius", "20");
    let streaming = editor.assets().level(&asset("a.level.ron")).unwrap().streaming.clone();
    assert_eq!(streaming.unwrap().radius, 20.0);
    editor.click("Navigation tab");
    assert!(editor.shows("tiles around the camera") && editor.shows("Loaded tile"));
    assert!(editor.shows("Bake, to update the paths"));

    editor.click("Bake now");
    assert!(editor.shows("The navmesh is streamed") && folder.path().join("a.navmesh").exists());
    editor.click("Play").play_for(0.5).click("Navigation tab");
    assert!(editor.shows("tiles loaded"));
}
