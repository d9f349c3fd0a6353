//! Levels that load only the tiles near their streaming sources.

use std::sync::Arc;

use prowl_debug::Debugger;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{Registry, Value};
use prowl_runtime::math::Random;
use prowl_runtime::nav::{NavMeshFile, TilePosition, Volume};
use prowl_runtime::project::Entity;
use prowl_runtime::world::{NavOrder, Threads, TileTiming};
use prowl_runtime::{Input, Vec3, World};

use crate::open_field::*;

/// The player goes east at 30 m/s, while a crate comes and goes ahead of it.
fn send_journey(world: &mut World) {
    let tick = world.clock().tick;
    let position = START + Vec3::X * tick as f32 / 2.0;
    world.send(move_player(world, position)).unwrap();
    if tick % 50 == 10 {
        let volume = Volume { position: position + Vec3::X * 25.0, ..Volume::default() };
        world.send(Input::SetObstacle("Crate".to_owned(), Some(volume))).unwrap();
    }
}

fn hash_after_journey(mut world: World, ticks: u64) -> u64 {
    while world.clock().tick < ticks {
        send_journey(&mut world);
        world.step();
    }
    world.hash()
}

#[test]
fn only_the_tiles_near_a_source_are_loaded_and_they_are_those_of_a_whole_bake() {
    for project in [baked_project(STREAMED), project_with(&level(STREAMED), Vec::new())] {
        let mut world = start(&project);
        for x in [-90.0, -70.0, 30.0, 95.0] {
            let player = Vec3::X * x;
            if player != START {
                world.send(move_player(&world, player)).unwrap();
                settle(&mut world);
            }
            for step in 0..16 {
                let (sin, cos) = libm::sincosf(step as f32);
                for profile in [None, Some("large")] {
                    assert!(world.is_loaded_at(player + Vec3::new(sin, 0.0, cos) * 10.0, profile));
                }
            }
            let farthest = loaded(&world).iter().map(|tile| (tile.x as f32 * TILE_WIDTH - x).abs()).fold(0.0, f32::max);
            assert!(farthest < 18.0 + 3.0 * TILE_WIDTH, "{farthest}");
            assert_tiles_are_those_of_a_whole_bake(&world);
        }
    }
}

#[test]
fn walking_to_and_fro_over_a_border_loads_and_unloads_nothing() {
    let mut world = start(&baked_project("streaming: (radius: 10, margin: 0),"));
    let mut seen = Vec::new();
    for x in [-0.1, 0.1].repeat(3) {
        world.send(move_player(&world, Vec3::X * x)).unwrap();
        settle(&mut world);
        seen.push(loaded(&world));
    }
    assert!(seen[2..].iter().all(|tiles| *tiles == seen[1]));
}

#[test]
fn an_entity_is_a_source_by_its_definition_or_by_an_input() {
    let mut world = start(&baked_project(STREAMED));
    let [camp, tower] = [Vec3::ZERO, Vec3::X * 80.0];
    let marked = world.spawn_entity(Entity { position: camp, streaming_source: true, ..Entity::default() }).unwrap();
    let plain = world.spawn_entity(Entity { position: tower, ..Entity::default() }).unwrap();
    let places = |world: &mut World| {
        settle(world);
        [START, camp, tower].map(|place| world.is_loaded_at(place, None))
    };
    assert_eq!(places(&mut world), [true, true, false]);

    world.send(Input::SetStreamingSource(plain, true)).unwrap();
    world.send(Input::SetStreamingSource(world.find("Player").unwrap().id(), false)).unwrap();
    world.step();
    world.restore(&world.snapshot()).unwrap();
    assert_eq!(places(&mut world), [false, true, true]);
    assert!(world.entity(plain).unwrap().is_streaming_source());

    world.send(Input::Despawn(marked)).unwrap();
    assert_eq!(places(&mut world), [false, false, true]);
}

#[test]
fn a_streamed_run_has_one_hash_on_any_threads_and_from_a_file_or_a_bake() {
    let project = baked_project(STREAMED);
    let expected = hash_after_journey(start(&project), 150);
    let all_threads = [
        Threads::default().with_background_threads(0).with_step_threads(1),
        Threads::default().with_background_threads(3).with_step_threads(3),
        ManualPool::default().threads(),
    ];
    let without_tiles = baked_project("streaming: (radius: 10, margin: 8, tiles: Bake),");
    for (threads, project) in all_threads.into_iter().zip([&project, &without_tiles, &project]) {
        let mut world = start(project);
        world.set_threads(threads);
        assert_eq!(hash_after_journey(world, 150), expected);
    }
}

#[test]
fn a_run_whose_tiles_come_when_they_are_ready_replays_rewinds_and_restores() {
    let project = baked_project(STREAMED);
    let pool = ManualPool::default();
    let mut random = Random::new(1, 0);
    let mut world = start(&project);
    world.set_threads(pool.threads());
    world.set_tile_timing(TileTiming::WhenReady);
    let mut recording = Recording::new(&world);
    let mut hashes = vec![world.hash()];
    let mut saved = Vec::new();
    for tick in 0..300 {
        if tick % 97 == 20 {
            saved.push((world.snapshot(), world.hash(), world.stage().mesh(None).unwrap().revision));
        }
        send_journey(&mut world);
        for _ in 0..random.below(8) {
            pool.run_one(&mut random);
        }
        recording.step(&mut world);
        hashes.push(world.hash());
    }
    assert!(world.is_loaded_at(Vec3::X * 50.0, None) && !world.is_loaded_at(START, None));

    let (from_file, _) =
        Recording::from_bytes(&recording.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap();
    assert_eq!(from_file.verify().unwrap().hash(), world.hash());
    for tick in [290, 33, 245] {
        assert_eq!(recording.world_at(tick).unwrap().hash(), hashes[tick as usize], "tick {tick}");
    }
    for (snapshot, hash, revision) in saved {
        world.restore(&snapshot).unwrap();
        assert_eq!((world.hash(), world.stage().mesh(None).unwrap().revision), (hash, revision));
    }
}

#[test]
fn a_saved_game_goes_on_bit_for_bit_while_tiles_are_on_their_way() {
    let project = baked_project(STREAMED);
    let mut world = start(&project);
    while world.clock().tick < 70 || world.pending_tiles(None).next().is_none() {
        send_journey(&mut world);
        world.step();
    }
    let mut restored = start(&project);
    restored.restore(&world.snapshot()).unwrap();
    assert!(restored.cover_points().eq(world.cover_points()));
    assert_eq!(hash_after_journey(restored, 200), hash_after_journey(world, 200));
}

#[test]
fn by_default_no_step_waits_for_a_tile() {
    let mut world = World::new(&baked_project(STREAMED), "a", Default::default()).unwrap();
    world.set_threads(ManualPool::default().threads());
    world.send(move_player(&world, Vec3::ZERO)).unwrap();
    (0..100).for_each(|_| world.step());
    assert!(world.pending_tiles(None).count() > 9 && !world.is_loaded_at(Vec3::ZERO, None));
}

#[test]
fn after_a_teleport_the_nearest_tiles_come_first_and_one_at_a_time() {
    let mut world = start(&baked_project(STREAMED));
    world.send(move_player(&world, Vec3::ONE)).unwrap();
    world.step();
    assert_eq!(world.pending_tiles(None).next(), Some(TilePosition::default()));
    for _ in 0..100 {
        let before = loaded(&world).len();
        world.step();
        assert!(loaded(&world).len().abs_diff(before) <= 1);
    }
    assert!(world.pending_tiles(None).next().is_none());
}

#[test]
fn a_what_if_keeps_the_arrivals_of_the_old_run() {
    let mut world = start(&baked_project(STREAMED));
    let pool = ManualPool::default();
    let mut random = Random::new(2, 0);
    world.set_threads(pool.threads());
    world.set_tile_timing(TileTiming::WhenReady);
    let mut recording = Recording::new(&world);
    for _ in 0..120 {
        send_journey(&mut world);
        pool.run_one(&mut random);
        recording.step(&mut world);
    }
    let (recording, _) =
        Recording::from_bytes(&recording.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap();
    let mut debugger = Debugger::open(recording).unwrap();
    debugger.seek(20).unwrap();
    debugger.send(Input::SetViewer(Some(Value::Vec3(Vec3::ONE)))).unwrap();
    debugger.send(Input::SetViewer(None)).unwrap();
    (20..120).for_each(|_| _ = debugger.step());
    assert_eq!(debugger.world().hash(), world.hash());
}

#[test]
fn a_damaged_tile_is_reported_once_by_its_place_and_the_world_goes_on() {
    for more in [STREAMED, "bake_on_load: false,"] {
        let mut files = baked_files(&level(more));
        let position = TilePosition { x: -8, z: 0 };
        let bytes = &mut files[0].1;
        let tile = NavMeshFile::open(std::io::Cursor::new(&bytes[..])).unwrap().read_tile(position).unwrap().unwrap();
        let tile = tile.to_bytes();
        let at = bytes.windows(tile.len()).position(|window| window == tile).unwrap();
        bytes[at + tile.len() / 2] ^= 1;

        let project = project_with(&level(more), files);
        let mut world = start(&project);
        let mut warnings = Vec::new();
        for x in [-50.0, 50.0, -50.0] {
            world.send(move_player(&world, Vec3::X * x)).unwrap();
            for _ in 0..120 {
                world.step();
                warnings.extend(tile_warnings(&world));
            }
        }
        let place = "Tile (-8, 0) of this navmesh, around x = -48 and z = 3";
        assert!(matches!(&warnings[..], [only] if only.contains("a.navmesh") && only.contains(place)), "{warnings:?}");
        assert!(loaded(&world).contains(&position));
        assert_tiles_are_those_of_a_whole_bake(&world);
        assert!(project.check_stages().iter().any(|finding| finding.message.contains(place)) || more == STREAMED);
    }
}

#[test]
fn a_stale_file_is_reported_and_its_tiles_are_not_used() {
    let files = baked_files(&level(STREAMED));
    let edited = |more: &str| level(more).replace("Box(200, 1, 40)", "Box(200, 1, 30)");
    let mut world = start(&project_with(&edited(STREAMED), files.clone()));
    world.step();
    assert!(tile_warnings(&world)[0].contains("The level has changed"));
    assert_tiles_are_those_of_a_whole_bake(&world);

    let strict = project_with(&edited(&format!("{STREAMED} bake_on_load: false,")), files);
    assert!(World::new(&strict, "a", Default::default()).is_err());
}

#[test]
fn a_level_too_large_to_bake_whole_starts_and_is_checked_at_once() {
    let project = project_with(&level(STREAMED).replace("Box(200, 1, 40)", "Box(40000, 1, 40000)"), Vec::new());
    assert!(project.check_stages().iter().all(|finding| finding.message.contains("Bake the level")));
    let mut world = start(&project);
    let far = Vec3::new(15_000.0, 0.0, -15_000.0);
    world.send(move_player(&world, far)).unwrap();
    settle(&mut world);
    assert!(world.stage().mesh(None).unwrap().is_on_mesh(far, 0.5).unwrap() && loaded(&world).len() < 40);
}

#[test]
fn a_reach_of_too_many_tiles_is_an_error() {
    let project = crate::sandbox::project("streaming: (radius: 5000)", &[]);
    assert!(project.findings()[0].message.contains("reach over 64 tiles"));
}

#[test]
fn agents_that_are_left_behind_keep_no_old_tiles_alive() {
    let standing = |index: i32| format!(r#"(name: "S{index}", position: ({}, 0, -2), movement: ()),"#, index * 6 - 90);
    let memory_after_journey = |agents: i32| {
        let entities = format!("entities: [{}", (0..agents).map(standing).collect::<String>());
        let level = level(STREAMED).replace("entities: [", &entities);
        let mut world = start(&project_with(&level, baked_files(&level)));
        world.set_threads(Threads::default().with_background_threads(0));
        let journey = allocation_counter::measure(|| {
            for _ in 0..360 {
                send_journey(&mut world);
                world.step();
            }
            (0..240).for_each(|_| world.step());
        });
        journey.bytes_current
    };
    let growth = memory_after_journey(30) - memory_after_journey(0);
    assert!(growth < 30 * 2000, "{growth}");
}

#[test]
fn a_navmesh_that_is_joined_in_the_background_is_the_one_that_a_replay_makes() {
    for changes_every_tick in [false, true] {
        let mut world = start(&baked_project(STREAMED));
        world.set_threads(Threads::default().with_background_pool(|job| job()));
        world.set_tile_timing(TileTiming::WhenReady);
        let mut recording = Recording::new(&world);
        for tick in 0..150 {
            send_journey(&mut world);
            if changes_every_tick {
                let volume = Volume { position: START + Vec3::X * tick as f32, ..Volume::default() };
                world.send(Input::SetObstacle("Cart".to_owned(), Some(volume))).unwrap();
            }
            recording.step(&mut world);
        }
        let replayed = recording.verify().unwrap();
        assert!(replayed.stage() == world.stage() && replayed.hash() == world.hash());
        assert!(world.is_loaded_at(START + Vec3::X * 75.0, None) && !world.is_loaded_at(START, None));
    }
}

#[test]
fn why_says_that_an_agent_is_waiting_for_its_tile() {
    let mut world = start(&baked_project(STREAMED));
    let far = Entity { name: "Far".to_owned(), movement: Some(Default::default()), ..Entity::default() };
    let far = world.spawn_entity(far).unwrap();
    let mut recording = Recording::new(&world);
    recording.step(&mut world);
    world.send(Input::SetStreamingSource(far, true)).unwrap();
    (0..60).for_each(|_| recording.step(&mut world));
    let [alone, waiting, loaded] = [1, 3, 61].map(|tick| recording.why_not_moving(tick, far).unwrap());
    assert!(alone.contains("No player or streaming source is near its tile (0, 0)"), "{alone}");
    assert!(waiting.contains("Far is waiting for its tile (0, 0)"), "{waiting}");
    assert!(!loaded.contains("tile"), "{loaded}");
}

#[test]
fn with_no_file_the_coarse_graph_is_baked_on_load_and_far_agents_walk() {
    let mut world = start(&project_with(&level(STREAMED), Vec::new()));
    let far = Entity { position: Vec3::X * 40.0, movement: Some(Default::default()), ..Entity::default() };
    let far = world.spawn_entity(far).unwrap();
    let goal = world.stage().mesh(None).unwrap().closest_point(Vec3::X * 80.0, 5.0).unwrap().unwrap().position;
    world.send(Input::Order(far, NavOrder::GoTo(goal))).unwrap();
    (0..1200).for_each(|_| world.step());
    assert!(!world.is_loaded_at(goal, None));
    assert!(world.entity(far).unwrap().feet().position.distance(goal) < 1.0);
}

#[test]
fn a_file_with_no_tiles_is_reported_if_the_level_reads_its_tiles_from_it() {
    let files = baked_files(&level("streaming: (radius: 10, margin: 8, tiles: Bake),"));
    let findings = project_with(&level(STREAMED), files).check_stages();
    assert!(findings.iter().any(|finding| finding.message.contains("has no tiles")), "{findings:?}");
}
