//! Geometry that is added and removed while a world runs.

use std::sync::Arc;

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::Registry;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{Geometry, Link, Transform, Volume};
use prowl_runtime::sim::{AddedGeometry, WarningCode};
use prowl_runtime::world::{InputError, SnapshotError};
use prowl_runtime::{Input, Vec3, World};

use crate::open_field::*;
use crate::sandbox::Sandbox;

fn block(center: Vec3, size: Vec3) -> Geometry {
    let mut geometry = Geometry::default();
    geometry.add_box("any name", size, &Transform::at(center));
    geometry
}

fn set(name: &str, geometry: impl Into<AddedGeometry>) -> Input {
    Input::SetGeometry(name.to_owned(), Some(geometry.into()))
}

fn wall() -> Geometry {
    block(START + Vec3::X * 4.0, Vec3::new(1.0, 6.0, 4.0))
}

/// Adds, moves and removes blocks and the level's own pieces, often before the last change has been baked.
fn send_random_changes(world: &mut World) {
    let random = &mut Random::new(9, world.clock().tick);
    let center = Vec3::new(random.between(-100.0, -60.0), 0.0, random.between(-22.0, 22.0));
    let name = [format!("Block {}", random.below(4)), format!("Piece {}", random.below(60))][random.below(2)].clone();
    let input = match random.below(24) {
        0..3 => set(&name, block(center, Vec3::new(random.between(1.0, 8.0), random.between(0.4, 4.0), 3.0))),
        3..5 if world.stage().geometry().contains(&name) => Input::SetGeometry(name, None),
        5 => move_player(world, center),
        _ => return,
    };
    world.send(input).unwrap();
}

#[test]
fn after_any_changes_the_tiles_links_and_cover_are_those_of_a_fresh_bake() {
    for more in ["", STREAMED] {
        let mut world = start(&baked_project(more));
        for _ in 0..3 {
            for _ in 0..60 {
                send_random_changes(&mut world);
                world.step();
            }
            settle(&mut world);
            assert_tiles_are_those_of_a_whole_bake(&world);
        }
    }
}

#[test]
fn a_run_with_half_baked_changes_restores_and_replays_bit_for_bit() {
    for more in ["", STREAMED] {
        let project = baked_project(more);
        let mut world = start(&project);
        let mut restored = start(&project);
        let mut recording = Recording::new(&world);
        for tick in 0..260 {
            if tick % 65 == 30 {
                restored.restore(&world.snapshot()).unwrap();
            }
            send_random_changes(&mut world);
            recording.step(&mut world);
            if tick >= 30 {
                send_random_changes(&mut restored);
                restored.step();
                assert!(
                    restored.stage() == world.stage() && restored.cover_points().eq(world.cover_points()),
                    "{tick}"
                );
            }
        }
        assert_eq!(restored.hash(), world.hash());
        let (from_file, _) =
            Recording::from_bytes(&recording.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap();
        assert_eq!(from_file.verify().unwrap().hash(), world.hash());
        assert!(from_file.world_at(260).unwrap().stage() == world.stage());

        restored.restore(&start(&project).snapshot()).unwrap();
        assert!(
            restored.stage() == start(&project).stage() && restored.cover_points().eq(start(&project).cover_points())
        );
    }
}

#[test]
fn sight_follows_at_once_and_only_the_tiles_near_a_change_are_baked() {
    let mut world = start(&baked_project(""));
    let layers = ["default".to_owned()];
    let sees =
        |world: &World| world.stage().rays().is_clear(START + Vec3::Y, START + Vec3::new(8.0, 1.0, 0.0), &layers);
    let far_floor = world.stage().mesh(None).unwrap().closest_point(Vec3::ZERO, 1.0).unwrap().unwrap();
    let far_cover = Vec::from_iter(world.cover_points().filter(|(_, point)| point.position.x > -75.0));
    assert!(sees(&world));

    world.send(set("Wall", wall())).unwrap();
    world.step();
    assert!(!sees(&world));
    assert!((1..=30).contains(&world.pending_tiles(None).count()));
    settle(&mut world);
    let mesh = world.stage().mesh(None).unwrap();
    assert!(!mesh.is_on_mesh(START + Vec3::X * 4.0, 0.3).unwrap() && mesh.is_valid(&far_floor));
    assert!(world.cover_points().filter(|(_, point)| point.position.x > -75.0).eq(far_cover));
    assert!(world.cover_points().any(|(_, point)| point.position.distance(START + Vec3::X * 3.0) < 1.5));
}

#[test]
fn by_default_only_a_bake_input_makes_a_step_wait_for_its_tiles() {
    let mut world = World::new(&baked_project(""), "a", Default::default()).unwrap();
    world.set_threads(ManualPool::default().threads());
    let has_floor = |world: &World, place| world.stage().mesh(None).unwrap().is_on_mesh(place, 0.3).unwrap();
    world.send(set("Wall", wall())).unwrap();
    let island = Vec3::Z * 60.0;
    let corners = [(-4.0, -4.0), (-4.0, 4.0), (4.0, 4.0), (4.0, -4.0)];
    let vertices = corners.map(|(x, z)| island + Vec3::new(x, 0.0, z)).to_vec();
    world.send(Input::Bake { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]] }).unwrap();
    (0..2).for_each(|_| world.step());
    assert!(has_floor(&world, island));
    // The pool never runs a job, so the wall's tiles are still the old ones.
    (0..60).for_each(|_| world.step());
    assert!(has_floor(&world, START + Vec3::X * 4.0));
}

#[test]
fn tiles_still_arrive_under_geometry_that_moves_in_every_tick() {
    let mut world = start(&baked_project(""));
    for tick in 0..80 {
        world
            .send(set("Cart", block(START + Vec3::X * (4.0 + tick as f32 / 200.0), Vec3::new(3.0, 6.0, 3.0))))
            .unwrap();
        world.step();
    }
    assert!(!world.stage().mesh(None).unwrap().is_on_mesh(START + Vec3::X * 4.0, 0.3).unwrap());
}

#[test]
fn unsaved_geometry_is_given_back_at_restore_and_other_geometry_is_refused() {
    let project = baked_project("");
    let mut world = start(&project);
    let mut recording = Recording::new(&world);
    world.send(set("Wall", AddedGeometry::unsaved(wall()))).unwrap();
    (0..300).for_each(|_| recording.step(&mut world));
    let saved = world.snapshot();

    let mut restored = start(&project);
    let before = restored.hash();
    assert_eq!(restored.restore(&saved), Err(SnapshotError::MissingGeometry("Wall".to_owned())));
    let other = |_: &str, _| Some(block(START, Vec3::ONE));
    assert_eq!(restored.restore_with(&saved, other), Err(SnapshotError::WrongGeometry("Wall".to_owned())));
    assert_eq!(restored.hash(), before);
    restored.restore_with(&saved, |name, _| (name == "Wall").then(wall)).unwrap();
    assert!(restored.hash() == world.hash() && restored.stage() == world.stage());

    let (from_file, _) =
        Recording::from_bytes(&recording.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap();
    assert_eq!(from_file.world_at(290).unwrap().hash(), recording.world_at(290).unwrap().hash());
}

#[test]
fn added_geometry_and_obstacles_outlast_a_new_stage() {
    for more in ["", STREAMED] {
        let mut world = start(&baked_project(more));
        world.send(set("Wall", wall())).unwrap();
        world.step();
        let narrower = project_with(&level(more).replace("Box(200, 1, 40)", "Box(200, 1, 30)"), Vec::new());
        world.send(Input::SetStage(narrower.load_stage(&world.level).unwrap().0)).unwrap();
        settle(&mut world);
        assert!(world.stage().geometry().contains("Wall"));
        assert_tiles_are_those_of_a_whole_bake(&world);

        let volume = Volume { position: START, ..Volume::default() };
        world.send(Input::SetObstacle("Crate".to_owned(), Some(volume))).unwrap();
        world.step();
        let is_floor = |point| world.stage().mesh(None).unwrap().is_on_mesh(point, 0.2).unwrap();
        assert_eq!([0.0, 4.0, 7.0].map(|x| is_floor(START + Vec3::X * x)), [false, false, true]);
    }
}

#[test]
fn bad_geometry_is_refused_and_changes_nothing() {
    let mut world = start(&baked_project(""));
    let mut with_link = wall();
    with_link.add_link(Link::default());
    for geometry in [with_link, block(Vec3::NAN, Vec3::ONE), block(Vec3::X * 1e9, Vec3::ONE)] {
        assert_eq!(world.send(set("Bad", geometry)), Err(InputError::InvalidGeometry));
    }
    let mut untouched = world.clone();
    world.send(set("Huge", block(Vec3::ZERO, Vec3::splat(1e5)))).unwrap();
    world.send(Input::SetGeometry("Nothing".to_owned(), None)).unwrap();
    world.step();
    untouched.step();
    let codes = Vec::from_iter(world.events().iter().filter_map(|event| event.warning_code));
    assert_eq!(codes, [WarningCode::BakeFailed, WarningCode::UnknownGeometry]);
    assert_eq!(world.hash(), untouched.hash());
}

#[test]
fn a_script_builds_and_removes_a_bridge() {
    let script = r#"let ticks = 0;
        fn on_update(dt) {
            if this.ticks == 0 { set_geometry_box("Bridge", vec3(0, -0.5, 25), vec3(4, 1, 12)); }
            if this.ticks == 30 { remove_geometry("Bridge"); }
            if this.ticks == 60 { set_geometry_mesh("Bridge", [vec3(-5, 0, 19), vec3(0, 0, 40), vec3(5, 0, 19)], [0, 1, 2]); }
            if this.ticks % 30 == 29 { print(path_exists(me(), vec3(0, 0, 29))); }
            this.ticks += 1;
        }"#;
    assert_eq!(Sandbox::of("Wait()", "", script).log(90), ["true", "false", "true"]);
}
