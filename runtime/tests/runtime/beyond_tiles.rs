//! Agents of a streamed level where no tile is loaded.

use prowl_runtime::debug::Recording;
use prowl_runtime::nav::{Geometry, NavEvent, Transform};
use prowl_runtime::{EventKind, Input, Project, Vec3, World};

use crate::open_field::{baked_files, project_with, start};

/// A river along Z with bridges at z = 0 and z = 15. The player, and so every loaded tile, is far from the agents.
fn project() -> Project {
    let level = r#"(bake: (tile_size: 32), streaming: (radius: 10, margin: 8),
        geometry: [
            (name: "West", shape: Box(96, 1, 40), position: (-52, -0.5, 0)),
            (name: "East", shape: Box(40, 1, 40), position: (24, -0.5, 0)),
            (name: "Near", shape: Box(10, 1, 2), position: (0, -0.5, 0)),
            (name: "Far", shape: Box(10, 1, 2), position: (0, -0.5, 15)),
        ],
        entities: [
            (name: "Player", player: true, position: (-90, 0, 0)),
            (name: "Wagon", position: (-30, 0, 0), movement: (speed: 8), brain: (logic: "b.tree.ron"),
                route: [(position: (30, 0, 0)), (position: (-30, 0, 0))]),
            (name: "Stroller", position: (20, 0, -10), movement: (), brain: (logic: "a.tree.ron")),
            (name: "Sleeper", position: (20, 0, 10), movement: ()),
        ])"#;
    // The project that bakes has only the one tree.
    let mut files = baked_files(&level.replace("b.tree", "a.tree"));
    files.push(("b.tree.ron".to_owned(), b"(root: Patrol())".to_vec()));
    project_with(level, files)
}

fn position_of(name: &str, world: &World) -> Vec3 {
    world.find(name).unwrap().pose().position
}

/// The z at which the wagon next crosses the river.
fn next_crossing(world: &mut World) -> f32 {
    let is_west = position_of("Wagon", world).x < 0.0;
    for _ in 0..1500 {
        world.step();
        let is_trouble =
            |kind: &EventKind| matches!(kind, EventKind::Nav(NavEvent::PathFailed) | EventKind::Warning(_));
        assert!(!world.events().iter().any(|event| is_trouble(&event.kind)), "{:?}", world.events());
        if (position_of("Wagon", world).x < 0.0) != is_west {
            return position_of("Wagon", world).z;
        }
    }
    panic!("the wagon is still at {}", position_of("Wagon", world));
}

#[test]
fn geometry_far_from_every_source_closes_a_bridge_and_its_tiles_go_with_it() {
    let mut world = start(&project());
    let mut wall = Geometry::default();
    wall.add_box("wall", Vec3::new(1.0, 6.0, 3.0), &Transform::at(Vec3::X * 2.0));
    assert!(next_crossing(&mut world).abs() < 1.0);
    for _ in 0..120 {
        world.step();
    }
    world.send(Input::SetGeometry("Wall".to_owned(), Some(wall.into()))).unwrap();
    assert!((next_crossing(&mut world) - 15.0).abs() < 1.0 && world.is_loaded_at(Vec3::X * 2.0, None));
    world.send(Input::SetGeometry("Wall".to_owned(), None)).unwrap();
    assert!(next_crossing(&mut world).abs() < 1.0 && !world.is_loaded_at(Vec3::X * 2.0, None));
}

#[test]
fn why_says_who_is_dormant_and_who_travels_and_a_saved_game_goes_on_alike() {
    let project = project();
    let mut world = start(&project);
    let mut recording = Recording::new(&world);
    let mut restored = start(&project);
    for tick in 0..240 {
        if tick % 60 == 0 {
            restored.restore(&world.snapshot()).unwrap();
        }
        recording.step(&mut world);
        restored.step();
        assert_eq!(restored.hash(), world.hash());
    }
    let why = |name: &str| recording.why_not_moving(world.clock().tick, world.find(name).unwrap().id()).unwrap();
    assert!(why("Wagon").contains("travels on the coarse graph") && why("Sleeper").contains("is dormant"));
    assert!(position_of("Stroller", &world).distance(Vec3::new(20.0, 0.0, -10.0)) > 0.1);
}
