//! What users have saved must always open. The files under `formats/` are never changed.

use std::path::Path;

use prowl_runtime::{Project, Seed, World};

use crate::program::{json, number};

#[test]
fn version_1_opens_and_means_what_it_meant() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1");
    json(&project, &["check", ".", "--deny-warnings"], 0);
    assert_eq!(json(&project, &["run", ".", "--seconds", "2"], 0)["ticks"], 60);
    assert!((number(&json(&project, &["score", "every.behavior.ron"], 0)["utility"]) - 0.03230).abs() < 1e-5);
    let path = &json(&project, &["path", "yard.navmesh", "--from", "-4,0,0", "--to", "-4,0,5"], 0)["paths"][0];
    assert!(path["status"] == "complete" && number(&path["length"]) == 5.0);
}

#[test]
fn version_1_prefabs_queries_and_spawners_open_and_mean_what_they_meant() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-fights");
    json(&project, &["check", ".", "--deny-warnings"], 0);
    let agents_after = |seconds| json(&project, &["run", ".", "--seconds", seconds], 0)["agents"].clone();
    assert_eq!(["0.2", "0.5", "5"].map(agents_after), [2, 4, 5]);
}

#[test]
fn version_1_disabled_nodes_and_ramps_open_and_mean_what_they_meant() {
    let (project, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-editing"), tempfile::tempdir().unwrap());
    let navmesh = scratch.path().join("slope.navmesh").to_string_lossy().into_owned();
    json(&project, &["check", ".", "--deny-warnings"], 0);
    json(&project, &["bake", "slope.level.ron", "-o", &navmesh], 0);
    let corners =
        &json(&project, &["path", &navmesh, "--from", "0,-0.5,3", "--to", "0,0.5,-3"], 0)["paths"][0]["corners"];
    assert!((number(&corners[1][1]) - number(&corners[0][1]) - 1.2).abs() < 0.15, "{corners}");
}

#[test]
fn version_1_scenarios_and_recordings_open_and_mean_what_they_meant() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-runs");
    json(&project, &["check", ".", "--deny-warnings"], 0);
    assert_eq!(json(&project, &["test", "."], 0)["passed"], 2);
    let why = json(&project, &["why", "every.recording", "Awake"], 0);
    let expected = "All brains are frozen. Awake started at 0.8 s, from Asleep: the event `wake` was fired.";
    assert_eq!(
        (&why["agent"], &why["tick"], &why["answers"][0]["answer"]),
        (&"Cat".into(), &180.into(), &expected.into())
    );
}

#[test]
fn a_version_1_saved_game_opens_and_goes_on() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-runs");
    let mut world = World::new(&Project::load(&folder).unwrap(), "yard", Seed(0)).unwrap();
    world.restore(&std::fs::read(folder.join("awake.snapshot")).unwrap()).unwrap();
    world.step();
    let cat = world.find("Cat").unwrap();
    assert_eq!(
        (world.clock().tick, cat.key("health"), cat.key("state")),
        (181, Some(&8.0.into()), Some(&"Awake".into()))
    );
}
