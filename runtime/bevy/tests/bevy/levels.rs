//! Loading a project, and starting, stepping and ending a level.

use std::time::Duration;

use bevy_app::App;
use bevy_asset::{AssetServer, Assets};
use bevy_math::vec3;
use bevy_time::TimeUpdateStrategy;
use prowl_bevy::ProwlProjectSettings;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::logic::Registry;
use prowl_bevy::runtime::project::Storage;
use prowl_bevy::runtime::{Project, World};

use crate::game::*;

fn in_memory(entities: &str) -> Project {
    let files = project(entities).into_iter().map(|(path, text)| (path, text.into_bytes()));
    Project::from_storage(Storage::memory(files), Registry::standard()).unwrap()
}

#[test]
fn the_world_steps_at_the_projects_rate_whatever_the_frame_rate() {
    let mut game = Game::new("");
    game.put("prowl.ron", r#"(tick_rate: 25, keys: [(name: "mood", holds: Int)])"#);
    game.start();
    for (frames, milliseconds) in [(10, 200), (400, 5)] {
        let before = game.world().clock().tick;
        game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)));
        (0..frames).for_each(|_| game.app.update());
        assert_eq!(game.world().clock().tick - before, 50);
    }
    assert_eq!(game.heard::<LevelEvent>(), [LevelEvent::Started]);
}

#[test]
fn a_level_runs_bit_for_bit_as_it_does_without_bevy() {
    let entities = format!(r#"{THINKER}, (name: "Stray", scatter: 5.0, movement: ())"#);
    let (mut game, mut alone) = (Game::new(&entities), World::new(&in_memory(&entities), "yard", Seed(9)).unwrap());
    game.play(game.start_level().with_seed(Seed(9)));
    alone.step();
    let wander = Input::Order(alone.find("Stray").unwrap().id(), NavOrder::Wander { radius: 5.0, pause: 0.1 });
    game.send(wander.clone());
    alone.send(wander).unwrap();
    game.tick(120);
    (0..120).for_each(|_| alone.step());
    assert_eq!(game.world().hash(), alone.hash());
}

#[test]
fn another_level_takes_the_games_entities_and_none_of_the_old_levels() {
    let mut game = Game::new(WALKER);
    game.put("cellar.level.ron", &level(FLOOR, THINKER));
    let grunt = game.spawn(ProwlEntity::prefab(GRUNT));
    game.start();
    let walker = game.named("Walker");
    game.play(game.start_level().with_name("cellar"));
    assert_eq!((game.exists(walker), game.named("Grunt 1"), game.mood()), (false, grunt, Some(1)));

    let thinker = game.named("Thinker");
    game.ecs().remove_resource::<ProwlLevel>();
    game.tick(1);
    assert!(!game.is_playing() && !game.exists(thinker));
    assert!(game.exists(grunt) && game.get::<ProwlId>(grunt).is_none());
}

#[test]
fn a_project_that_the_game_loaded_itself_plays() {
    let mut game = Game::new("");
    let handle = game.ecs().resource_mut::<Assets<ProwlProject>>().add(in_memory(WALKER));
    game.play(ProwlLevel::new(handle));
    assert_near(game.position(game.named("Walker")), vec3(-5.0, 0.0, 0.0));
}

#[test]
fn hidden_files_other_projects_and_scenarios_are_passed_over() {
    let mut game = Game::new(THINKER);
    for path in [".old/a.tree.ron", "inner/prowl.ron", "inner/deep/a.tree.ron", "a.scenario.ron", "items.ron"] {
        game.put(path, "not RON (");
    }
    game.start();
    assert_eq!(game.mood(), Some(1));
}

#[test]
fn a_list_of_files_stands_in_for_listing_the_folder() {
    let mut game = Game::new(THINKER);
    game.put("unlisted.tree.ron", "not RON (");
    let list = |settings: &mut ProwlProjectSettings| settings.files = vec![LEVEL.into(), TREE.into()];
    let handle = game.ecs().resource::<AssetServer>().load_builder().with_settings(list).load("pack://ai/prowl.ron");
    game.play(ProwlLevel::new(handle));
    assert_eq!(game.mood(), Some(1));
}

#[test]
fn a_missing_project_or_level_is_reported_once() {
    let mut game = Game::new("");
    for (path, words) in
        [("pack://nowhere/prowl.ron", "nowhere"), ("pack://ai/yard.level.ron", "path of its prowl.ron")]
    {
        game.choose(ProwlLevel::new(game.load(path)));
        assert!(matches!(game.expect_error(words), ProwlError::Load(_)));
    }
    game.choose(game.start_level().with_name("yarn"));
    game.expect_error("no level named `yarn`");
    game.tick(10);
    assert!(!game.is_playing() && game.heard::<ProwlError>().is_empty());
}

#[test]
fn an_app_with_no_asset_server_runs_on_without_prowl() {
    let mut app = App::new();
    app.add_plugins(ProwlPlugin::default());
    let grunt = app.world_mut().spawn(ProwlEntity::prefab(GRUNT)).id();
    app.update();
    assert!(app.world().get::<ProwlId>(grunt).is_none());
}

#[test]
fn a_saved_navmesh_is_read_through_the_asset_server() {
    let mut game = Game::new("");
    game.put(LEVEL, &format!("(bake_on_load: false, geometry: [{FLOOR}])"));
    game.choose(game.start_level());
    game.expect_error("Bake the level");

    let baked = World::new(&in_memory(""), "yard", Seed(0)).unwrap().stage().mesh(None).unwrap().to_bytes().unwrap();
    game.put_asset("ai/yard.navmesh", &baked);
    game.touch("ai/prowl.ron");
    game.wait_for(LevelEvent::Started);
    assert!(game.is_walkable(vec3(8.0, 0.0, 8.0)));
}

#[test]
#[cfg(feature = "import")]
fn a_mesh_file_beside_the_project_is_read_and_watched() {
    let square = |size| format!("v 0 0 0\nv 0 0 {size}\nv {size} 0 {size}\nv {size} 0 0\nf 1 2 3 4\n");
    let mut game = Game::new("");
    game.put(LEVEL, &level(r#"(name: "Floor", shape: Mesh("../models/floor #1.obj"))"#, ""));
    game.put_asset("models/floor #1.obj", square(6).as_bytes());
    game.start();
    assert!(game.is_walkable(vec3(3.0, 0.0, 3.0)) && !game.is_walkable(vec3(9.0, 0.0, 9.0)));
    game.put_asset("models/floor #1.obj", square(12).as_bytes());
    game.touch("models/floor #1.obj");
    game.wait_for(LevelEvent::Rebaked);
    assert!(game.is_walkable(vec3(9.0, 0.0, 9.0)));
}

#[test]
fn a_mesh_file_outside_the_assets_is_refused() {
    let mut game = Game::new("");
    game.put(LEVEL, &level(r#"(name: "Floor", shape: Mesh("../../floor.obj"))"#, ""));
    game.choose(game.start_level());
    game.expect_error("outside the game's assets");
}
