//! Edits reach the running world.

use std::fs;

use bevy_asset::AssetPlugin;
use bevy_math::vec3;
use prowl_bevy::prelude::*;

use crate::game::*;

fn expect_mood(game: &mut Game, mood: i64) {
    game.wait(1, |game| game.mood() == Some(mood));
}

#[test]
fn a_file_saved_on_the_disk_reloads_the_running_world() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (path, text) in project(THINKER) {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    let assets = AssetPlugin { file_path: root.to_str().unwrap().to_owned(), ..AssetPlugin::default() };
    let mut game = Game::with(ProwlPlugin::default(), assets, "");
    game.play(ProwlLevel::new(game.load("prowl.ron")));
    let thinker = game.named("Thinker");
    assert_eq!(game.mood(), Some(1));

    fs::write(root.join(TREE), mood_tree(2)).unwrap();
    expect_mood(&mut game, 2);

    // As the editor saves.
    fs::write(root.join("trees/.draft"), mood_tree(3)).unwrap();
    fs::rename(root.join("trees/.draft"), root.join(TREE)).unwrap();
    expect_mood(&mut game, 3);
    assert_eq!((game.named("Thinker"), game.count(LevelEvent::Started)), (thinker, 1));
}

#[test]
fn an_edit_of_logic_leaves_agents_and_the_navmesh_alone() {
    let mut game = Game::playing(&format!("{WALKER}, {THINKER}"));
    let (walker, goal) = (game.named("Walker"), vec3(-5.0, 0.0, 5.0));
    game.walk(walker, goal);
    game.tick(30);
    game.edit(TREE, &mood_tree(2));
    game.wait_for(LevelEvent::Reloaded);
    game.tick(120);
    assert_eq!(game.mood(), Some(2));
    assert_near(game.position(walker), goal);
    assert_eq!(game.heard::<LevelEvent>(), [LevelEvent::Started, LevelEvent::Reloaded]);
}

#[test]
fn a_broken_edit_is_reported_and_the_last_good_version_runs_until_it_is_mended() {
    let mut game = Game::playing(THINKER);
    game.edit(TREE, "(\n    root: Wiat(),\n)");
    let ProwlError::Project(error) = game.expect_error("Wiat") else { panic!("not about the project") };
    assert_eq!((error.findings()[0].file.as_str(), error.findings()[0].line), (TREE, Some(2)));

    game.send(Input::SetKey(game.world().find("Thinker").unwrap().id(), "mood".to_owned(), None));
    game.tick(15);
    assert_eq!((game.mood(), game.count(LevelEvent::Reloaded)), (Some(1), 0));
    game.edit(TREE, &mood_tree(3));
    expect_mood(&mut game, 3);
}

#[test]
fn a_project_that_is_broken_from_the_start_plays_once_it_is_mended() {
    let mut game = Game::new(THINKER);
    game.put(TREE, "(root: ");
    game.choose(game.start_level());
    game.expect_error(TREE);
    assert!(!game.is_playing());
    game.edit(TREE, &mood_tree(4));
    game.wait_for(LevelEvent::Started);
    assert_eq!(game.mood(), Some(4));
}

#[test]
fn an_edit_of_the_levels_geometry_is_baked_unless_nothing_is_left_to_walk_on() {
    let (mut game, far) = (Game::playing(""), vec3(14.0, 0.0, 0.0));
    assert!(!game.is_walkable(far));
    game.edit(LEVEL, &level(&FLOOR.replace("Box(20.0", "Box(32.0"), ""));
    game.wait_for(LevelEvent::Rebaked);
    assert!(game.is_walkable(far));

    game.edit(LEVEL, &level(&FLOOR.replace("20.0", "0.2"), ""));
    game.expect_error("Nothing is walkable");
    game.tick(2);
    assert!(game.is_walkable(far));
}

#[test]
fn an_entity_that_was_refused_joins_when_its_prefab_arrives() {
    let mut game = Game::playing("");
    let ghost = game.spawn(ProwlEntity::prefab("ghost.prefab.ron"));
    game.expect_error("ghost");
    game.put("ghost.prefab.ron", "(parts: (team: 7))");
    game.touch("ai/prowl.ron");
    game.wait_for(LevelEvent::Reloaded);
    game.tick(1);
    assert_eq!(game.world().get(ghost).unwrap().team(), 7);
}

#[test]
fn a_reload_that_the_world_refuses_is_reported() {
    let mut game = Game::new("");
    game.spawn(ProwlEntity::prefab(GRUNT));
    game.start();
    game.delete(GRUNT);
    game.touch("ai/prowl.ron");
    game.expect_error("in use");
    assert_eq!(game.count(LevelEvent::Reloaded), 0);
}

#[test]
fn a_new_start_level_does_not_change_the_one_that_is_playing() {
    let mut game = Game::new(THINKER);
    game.put("cellar.level.ron", &level("", ""));
    game.start();
    game.edit("prowl.ron", r#"(start_level: "cellar.level.ron", keys: [(name: "mood", holds: Int)])"#);
    game.wait_for(LevelEvent::Reloaded);
    assert!(game.is_walkable(vec3(3.0, 0.0, 3.0)));
}
