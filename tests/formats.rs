//! What users have saved must always open. The files under `formats/` are never changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use prowl_core::sim::RULES_VERSION;
use prowl_debug::Debugger;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{EntityId, Registry};
use prowl_runtime::nav::{BakeSettings, Geometry, NavMesh, Transform};
use prowl_runtime::{Project, Seed, Vec3, World};
use serde_json::Value;

use crate::game_view;
use crate::program::{json, number, run};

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
    world.restore(&fs::read(folder.join("awake.snapshot")).unwrap()).unwrap();
    world.step();
    let cat = world.find("Cat").unwrap();
    assert_eq!(
        (world.clock().tick, cat.key("health"), cat.key("state")),
        (181, Some(&8.0.into()), Some(&"Awake".into()))
    );
}

/// Its mesh has a double-sided canopy that faces down, which was no floor then.
#[test]
fn a_version_1_navmesh_of_a_double_sided_mesh_loads_and_the_checker_asks_for_a_new_bake() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-gltf");
    let world = World::new(&Project::load(&project).unwrap(), "hall", Seed(0)).unwrap();
    let saved = NavMesh::from_bytes(&fs::read(project.join("hall.navmesh")).unwrap()).unwrap();
    assert_eq!(world.stage().mesh(None).unwrap().to_bytes(), saved.to_bytes());
    let warnings = &json(&project, &["check", "."], 0)["warnings"];
    assert!(warnings[0]["message"].as_str().unwrap().contains("double-sided"), "{warnings}");
}

/// Each sample as it was released, with a saved game and a recording from the middle of its action. `seen.json` has
/// what a game could see at those moments.
fn version_1_samples() -> impl Iterator<Item = (PathBuf, Value)> {
    let names = ["guard", "hunters", "arena", "village", "crossings", "gatehouse", "starter"];
    names.into_iter().map(|name| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1-samples").join(name);
        let seen = serde_json::from_slice(&fs::read(folder.join("seen.json")).unwrap()).unwrap();
        (folder, seen)
    })
}

/// A stale navmesh would be baked again on load, and would then not be from an older bake.
#[test]
fn a_version_1_navmesh_of_each_sample_is_stale_only_if_its_level_changed() {
    for (folder, _) in version_1_samples() {
        let project = Project::load(&folder).unwrap();
        let world = World::new(&project, project.find_level(None).unwrap().as_str(), Seed(0)).unwrap();
        let mesh = world.stage().mesh(None).unwrap();
        assert!(mesh.is_from_older_bake(), "{}", folder.display());
        if folder.ends_with("starter") {
            let mut geometry = Geometry::clone(world.stage().geometry());
            let settings = BakeSettings::default();
            assert!(mesh.is_bake_of(&geometry, &settings));
            assert!(!mesh.is_bake_of(&geometry, &BakeSettings { max_step: 0.4, ..BakeSettings::default() }));
            geometry.add_box("crate", Vec3::ONE, &Transform::default());
            assert!(!mesh.is_bake_of(&geometry, &settings));
        }
    }
}

#[test]
fn a_version_1_saved_game_of_each_sample_shows_a_game_what_it_showed() {
    for (folder, seen) in version_1_samples() {
        let project = Project::load(&folder).unwrap();
        let mut world = World::new(&project, project.find_level(None).unwrap().as_str(), Seed(0)).unwrap();
        world.restore(&fs::read(folder.join("game.snapshot")).unwrap()).unwrap();
        assert_eq!(game_view::of(&world), seen["saved_game"], "{}", folder.display());

        (0..60).for_each(|_| world.step());
        assert_ne!(game_view::of(&world)["entities"], seen["saved_game"]["entities"], "{}", folder.display());
    }
}

#[test]
fn a_version_1_recording_of_each_sample_shows_a_game_what_it_showed() {
    for (folder, seen) in version_1_samples() {
        let bytes = fs::read(folder.join("run.recording")).unwrap();
        let (recording, _) = Recording::from_bytes(&bytes, &Arc::new(Registry::standard())).unwrap();
        for moment in ["recording_start", "recording_end"] {
            let tick = seen[moment]["tick"].as_u64().unwrap();
            assert!(recording.is_exact_at(tick));
            assert_eq!(
                game_view::of(&recording.world_at(tick).unwrap()),
                seen[moment],
                "{moment} of {}",
                folder.display()
            );
        }
        let replay = json(&folder, &["replay", "run.recording"], 0);
        assert_eq!((&replay["hash"], &replay["verified"]), (&seen["recording_hash"], &false.into()));
    }
}

#[test]
fn a_version_1_recording_of_each_sample_has_its_timeline_and_why_answers_on_it() {
    for (folder, seen) in version_1_samples() {
        let bytes = fs::read(folder.join("run.recording")).unwrap();
        let (recording, _) = Recording::from_bytes(&bytes, &Arc::new(Registry::standard())).unwrap();
        let end = *recording.ticks().end();
        let mut debugger = Debugger::open(recording).unwrap();
        debugger.seek(end).unwrap();
        let agents = Vec::from_iter(
            debugger
                .world()
                .agents()
                .filter(|it| it.is_thinking() && !it.is_player())
                .map(|it| (it.id(), it.name().clone())),
        );
        let has_marks = |(id, _): &(EntityId, _)| {
            debugger.watch(Some(*id));
            debugger.frame().timeline.marks.len() > 3
        };
        let (_, agent) =
            agents.into_iter().find(has_marks).unwrap_or_else(|| panic!("{} has no timeline", folder.display()));

        let list = json(&folder, &["why", "run.recording", "--agent", &agent], 0);
        let subject = list["answers"][0]["name"].as_str().unwrap();
        let at_end = json(&folder, &["why", "run.recording", subject, "--agent", &agent], 0);
        assert_eq!((&at_end["tick"], &at_end["exact"]), (&seen["recording_end"]["tick"], &true.into()));
        assert!(at_end["answers"][0]["answer"].as_str().unwrap().ends_with('.'), "{at_end}");

        let seconds = ((end - 3) as f32 / debugger.world().clock().rate as f32).to_string();
        let between = run(&folder, &["why", "run.recording", subject, "--agent", &agent, "--at", &seconds], 0);
        let message = String::from_utf8(between.stderr).unwrap();
        assert!(
            message.contains("other rules") && message.contains("approximate") && !between.stdout.is_empty(),
            "{message}"
        );
    }
}

/// Saved games and recordings of format 2, each made on the project of that name in `v1-samples`.
fn version_2_samples() -> impl Iterator<Item = (PathBuf, Project)> {
    let formats = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats");
    ["arena", "village", "crossings", "gatehouse"].into_iter().map(move |name| {
        (formats.join("v2-samples").join(name), Project::load(formats.join("v1-samples").join(name)).unwrap())
    })
}

/// This holds with no migration after a live type has changed or a setting has gained a field. If `prowl replay` fails
/// here, agents now behave differently: raise `RULES_VERSION`.
#[test]
fn version_2_saved_games_and_recordings_show_a_game_what_they_showed() {
    for (folder, project) in version_2_samples() {
        let seen: Value = serde_json::from_slice(&fs::read(folder.join("seen.json")).unwrap()).unwrap();
        let mut world = World::new(&project, project.find_level(None).unwrap().as_str(), Seed(0)).unwrap();
        world.restore(&fs::read(folder.join("game.snapshot")).unwrap()).unwrap();
        assert_eq!(game_view::of(&world), seen["saved_game"], "{}", folder.display());

        // The game had sent this input when it saved.
        world.step();
        assert!(world.find("Sent before the save").is_some());

        let bytes = fs::read(folder.join("run.recording")).unwrap();
        let (recording, _) = Recording::from_bytes(&bytes, &Arc::new(Registry::standard())).unwrap();
        assert_eq!(game_view::of(&recording.world_at(u64::MAX).unwrap()), seen["recording_end"]);
        let replay = json(&folder, &["replay", "run.recording"], 0);
        assert_eq!(replay["hash"], seen["recording_hash"]);
        assert_eq!(replay["verified"], seen["rules"] == RULES_VERSION);
    }
}
