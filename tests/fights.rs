//! Senses, places and spawners, from the command line and in the editor.

use eframe::egui::{Key, Modifiers, vec2};
use prowl_core::places::{Generator, Rule};
use prowl_editor::Source;

use crate::driver::{Driver, asset, project_of};
use crate::program::json;

#[test]
fn each_hunter_engages_searches_and_gives_up_in_the_trace() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["run", "--sample", "hunters", "--seconds", "60", "--trace", "trace.jsonl"], 0);
    let text = std::fs::read_to_string(folder.path().join("trace.jsonl")).unwrap();
    let lines: Vec<serde_json::Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for hunter in 1..=4 {
        let own = lines.iter().filter(|line| line["event"] == "tracker" && line["agent"] == format!("Hunter {hunter}"));
        assert_eq!(Vec::from_iter(own.map(|line| line["name"].as_str().unwrap())), ["Engaged", "Searching", "GaveUp"]);
    }
}

#[test]
fn each_sample_has_one_hash_at_1_2_and_8_threads() {
    let folder = tempfile::tempdir().unwrap();
    for sample in prowl_samples::ALL {
        let seconds = if sample.name == "crowd" { "0.5" } else { "60" };
        let run = |threads| ["run", "--sample", sample.name, "--seconds", seconds, "--threads", threads];
        let hash = |threads| json(folder.path(), &run(threads), 0)["hash"].clone();
        assert_eq!([hash("2"), hash("8")], [hash("1"), hash("1")], "{}", sample.name);
    }
}

fn starter() -> Driver {
    Driver::on(Source::sample(&prowl_samples::STARTER), None)
}

#[test]
fn an_agent_becomes_a_prefab_that_is_placed_overridden_and_spawned_under_a_director() {
    let mut editor = starter();
    let level = |editor: &Driver| editor.assets().level(&asset("main.level.ron")).unwrap().entities.clone();
    editor.click("Add to level").click("Place agent").click_in_view(vec2(60.0, 40.0)).fill("Name", "Imp");
    editor.reveal("Save as prefab").click("Save as prefab");
    let imp = level(&editor).pop().unwrap();
    assert!(imp.prefab == Some(asset("imp.prefab.ron")) && imp.movement.is_none());

    editor.click("Place in the level").click_in_view(vec2(-60.0, 40.0)).click("wander tab");
    editor.reveal("Team").fill("Team", "0");
    assert!(
        editor.shows("Overrides: team.") && editor.assets().resolve_entity(&level(&editor).pop().unwrap()).team == 0
    );
    editor.click("Revert");
    assert_eq!(editor.assets().resolve_entity(&level(&editor).pop().unwrap()).team, 1);

    editor.click("Add to level").click("Place tension director").click_in_view(vec2(0.0, -60.0));
    editor
        .click("Add to level")
        .click("Place spawner")
        .click_in_view(vec2(0.0, 70.0))
        .fill("Wave", "2")
        .pick("Paced by", "Director");
    editor.click("Play").play_for(1.0);
    assert!(editor.shows("Tension plot") && editor.shows("2 alive of 2") && editor.shows("spawns Imp 3"));
    editor.click("Spawn one at Spawner").play_for(0.5).click("Stop Spawner").play_for(20.0);
    assert!(editor.shows("3 alive of 3, stopped"));
    editor.reveal("Imp 3").click("Imp 3").click("Blackboard tab");
    assert!(editor.shows("home"), "a spawn can be watched");
}

#[test]
fn cover_and_smart_objects_are_placed_and_cover_is_generated() {
    let mut editor = Driver::on(Source::sample(&prowl_samples::GUARD), None);
    editor
        .click("Add to level")
        .click("Place smart object")
        .click_in_view(vec2(20.0, 60.0))
        .reveal("Add slot")
        .click("Add slot");
    editor
        .click("Add to level")
        .click("Place cover")
        .click_in_view(vec2(-20.0, 60.0))
        .pick("Height", "High: peek around it");
    editor.click("Level settings").click("Generate cover").play_for(0.0);
    let level = editor.assets().level(&asset("courtyard.level.ron")).unwrap();
    let [.., object, cover] = &level.entities[..] else { panic!() };
    assert!(object.smart_object.as_ref().unwrap().slots.len() == 2 && cover.cover.is_some() && level.cover.is_some());
    assert!(editor.shows(" cover points") && !editor.shows("0 cover points"));
}

#[test]
fn a_query_is_built_by_clicks_and_shows_how_its_points_fare() {
    let mut editor = starter();
    editor.click("New asset").click("New environment query…").enter("spot");
    editor.pick("Candidates", "A ring").fill("Radius", "3").play_for(0.0);
    assert!(editor.shows("16 of 16 points pass"));
    editor
        .click("Add test")
        .pick("Measure", "Angle off the facing")
        .pick("Rule", "Require it")
        .fill("Range to", "50")
        .play_for(0.0);
    assert!(editor.shows("5 of 16 points pass") && editor.shows("−11"));
    let query = editor.assets().query(&asset("spot.query.ron")).unwrap();
    assert_eq!((&query.generator, query.tests[0].rule), (&Generator::Ring { radius: 3.0, count: 16 }, Rule::Require));
}

#[test]
fn while_playing_the_user_makes_a_noise_and_deals_damage() {
    let level = r#"(geometry: [(name: "Floor", shape: Box(20, 1, 20), position: (0, -0.5, 0))], entities: [
        (name: "Ogre", movement: (radius: 0.6), hearing: (), brain: (logic: "a.tree.ron", blackboard: {"health": 100.0})),
        (name: "Player", position: (8, 0, 8), player: true, tags: ["player"])])"#;
    let files = [
        ("prowl.ron", "()"),
        ("a.level.ron", level),
        ("a.tree.ron", "(root: KeepAggro(decay: 0, children: [Wait(seconds: 99)]))"),
    ];
    let folder = project_of(&files);
    let mut editor = Driver::open(folder.path());
    editor.click("Play").click("Make a noise").click_in_view(vec2(60.0, 60.0)).play_for(0.3);
    assert!(editor.shows("hears a noise") && editor.shows("Player heard"));
    editor.click("Deal damage").click_in_view(vec2(0.0, -14.0)).play_for(0.3);
    assert!(editor.shows("is hurt by Player") && editor.shows("75") && editor.shows("Player its focus"));
    editor.press(Modifiers::NONE, Key::Escape);
    assert!(!editor.shows("By the player"));
}
