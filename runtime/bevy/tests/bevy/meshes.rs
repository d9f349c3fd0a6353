//! The scene's meshes are baked.

use std::sync::{Arc, OnceLock};

use bevy_asset::{AssetApp, AssetServer, Assets, Handle, RenderAssetUsages};
use bevy_ecs::prelude::*;
use bevy_math::primitives::{Cuboid, Plane3d};
use bevy_math::{Vec2, Vec3, vec3};
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};
use bevy_reflect::Reflect;
use bevy_tasks::futures_lite::future;
use bevy_transform::prelude::*;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::nav::Traits;

use crate::game::*;

/// Its level has no geometry of its own.
fn bare(entities: &str) -> Game {
    let mut game = Game::new("");
    game.put(LEVEL, &level("", entities));
    game.app.init_asset::<Mesh>();
    game
}

fn add(game: &mut Game, mesh: impl Into<Mesh>) -> Mesh3d {
    Mesh3d(game.ecs().resource_mut::<Assets<Mesh>>().add(mesh))
}

fn place(game: &mut Game, mesh: impl Into<Mesh>, transform: Transform) -> Entity {
    let mesh = add(game, mesh);
    game.spawn((NavGeometry::default(), mesh, transform))
}

fn square(size: f32) -> Mesh {
    Plane3d::new(Vec3::Y, Vec2::splat(size / 2.0)).into()
}

fn of_corners(topology: PrimitiveTopology) -> Mesh {
    let corners = vec![[-3.0, 0.0, -3.0], [-3.0, 0.0, 3.0], [3.0, 0.0, -3.0], [3.0, 0.0, 3.0_f32]];
    Mesh::new(topology, RenderAssetUsages::default()).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
}

#[test]
fn an_agent_walks_round_a_marked_wall_and_through_an_unmarked_one() {
    let mut game = bare(WALKER);
    place(&mut game, square(20.0), Transform::IDENTITY);
    place(&mut game, Cuboid::new(0.5, 3.0, 8.0), Transform::from_xyz(0.0, 1.5, 0.0));
    let curtain = add(&mut game, Cuboid::new(0.5, 3.0, 20.0));
    game.spawn((curtain, Transform::from_xyz(2.0, 1.5, 0.0)));
    game.start();

    let (walker, goal, mut widest) = (game.named("Walker"), vec3(5.0, 0.0, 0.0), 0.0_f32);
    game.walk(walker, goal);
    for _ in 0..300 {
        game.tick(1);
        widest = widest.max(game.position(walker).z.abs());
    }
    assert!(widest > 4.0, "{widest}");
    assert_near(game.position(walker), goal);
}

#[test]
fn lists_and_strips_are_baked_indexed_or_not_and_mirrored_or_not() {
    let strip = || of_corners(PrimitiveTopology::TriangleStrip);
    let shapes = [
        (square(6.0), 1.0),
        (square(6.0), -1.0),
        (square(6.0).with_duplicated_vertices(), 1.0),
        (strip(), 1.0),
        (strip().with_inserted_indices(Indices::U16(vec![0, 1, 2, u16::MAX, 2, 1, 3])), 1.0),
    ];
    let (mut game, centre) = (bare(""), |number| vec3(10.0 * number as f32, 2.0, 0.0));
    for (number, (mesh, x)) in shapes.iter().enumerate() {
        place(&mut game, mesh.clone(), Transform::from_translation(centre(number)).with_scale(vec3(*x, 1.0, 1.0)));
    }
    game.start();
    for number in 0..shapes.len() {
        for [x, z] in [[-2.0, -2.0], [2.0, 2.0], [-2.0, 2.0], [2.0, -2.0]] {
            assert!(game.is_walkable(centre(number) + vec3(x, 0.0, z)), "shape {number} at {x}, {z}");
        }
    }
}

#[test]
fn descendants_are_baked_in_world_space_with_the_nearest_marks_traits() {
    let mut game = bare("");
    let (floor, mut ignored) = (add(&mut game, square(4.0)), Traits::default());
    ignored.tags = Some(vec!["decor".into()]);
    game.put(LEVEL, r#"(bake: (ignore_tag: "decor"))"#);
    let root = game.spawn((NavGeometry::default(), Transform::from_xyz(20.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))));
    let node = game.spawn((Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(root)));
    game.spawn((floor.clone(), ChildOf(node)));
    game.spawn((floor, NavGeometry(ignored), Transform::from_xyz(10.0, 0.0, 0.0), ChildOf(node)));
    game.start();
    assert!(game.is_walkable(vec3(23.0, 2.0, 3.0)) && !game.is_walkable(vec3(40.0, 2.0, 0.0)));
}

#[test]
fn adding_moving_editing_and_removing_a_mesh_each_bake_it_again_over_the_levels_own() {
    let (mut game, east, west) = (Game::new(""), vec3(20.0, 0.0, 0.0), vec3(-20.0, 0.0, 0.0));
    game.app.init_asset::<Mesh>();
    game.start();
    let floors = |game: &mut Game| {
        game.wait_for(LevelEvent::Rebaked);
        [Vec3::ZERO, east, west, west + Vec3::Z * 5.0].map(|point| game.is_walkable(point))
    };
    let island = place(&mut game, square(6.0), Transform::from_translation(east));
    assert_eq!(floors(&mut game), [true, true, false, false]);
    game.ecs().entity_mut(island).insert(Transform::from_translation(west));
    assert_eq!(floors(&mut game), [true, false, true, false]);
    let id = game.get::<Mesh3d>(island).unwrap().id();
    game.ecs().resource_mut::<Assets<Mesh>>().insert(id, square(14.0)).unwrap();
    assert_eq!(floors(&mut game), [true, false, true, true]);
    game.ecs().despawn(island);
    assert_eq!(floors(&mut game), [true, false, false, false]);
}

#[test]
fn a_level_waits_for_a_mesh_that_is_still_loading() {
    let (mut game, gate) = (bare(""), Arc::new(OnceLock::new()));
    let opened = gate.clone();
    let slow: Handle<Mesh> = game.ecs().resource::<AssetServer>().add_async(async move {
        while opened.get().is_none() {
            future::yield_now().await;
        }
        Ok::<_, std::io::Error>(square(6.0))
    });
    game.spawn((NavGeometry::default(), Mesh3d(slow)));
    game.choose(game.start_level());
    game.wait(0, |game| !game.app.world().resource::<Assets<ProwlProject>>().is_empty());
    game.tick(5);
    gate.set(()).unwrap();
    game.wait_for(LevelEvent::Started);
    assert!(game.is_walkable(Vec3::ZERO) && game.heard::<ProwlError>().is_empty());
}

#[test]
fn a_mesh_that_cannot_be_baked_is_reported_and_the_rest_are_baked() {
    let out_of_range = of_corners(PrimitiveTopology::TriangleList).with_inserted_indices(Indices::U32(vec![0, 1, 9]));
    let mut on_gpu = square(1.0);
    on_gpu.take_gpu_data().unwrap();
    let cases = [
        (Some(of_corners(PrimitiveTopology::LineList)), "points or lines"),
        (Some(Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())), "no positions"),
        (Some(out_of_range), "a vertex that is not there"),
        (Some(on_gpu), "MAIN_WORLD"),
        (None, "not loaded"),
    ];
    for (mesh, words) in cases {
        let mut game = bare("");
        place(&mut game, square(6.0), Transform::IDENTITY);
        let mesh = mesh.map(|mesh| add(&mut game, mesh)).unwrap_or_default();
        let faulty = game.spawn((NavGeometry::default(), mesh));
        game.start();
        assert!(matches!(game.expect_error(words), ProwlError::Entity { entity, .. } if entity == faulty));
        assert!(game.is_walkable(Vec3::ZERO));
    }
}

/// These two have the names and the field of `bevy_gltf`'s components, and are registered as those are.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct GltfExtras {
    value: String,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct GltfMeshExtras {
    value: String,
}

#[test]
fn the_extras_of_a_gltf_scene_count_on_a_mesh_as_on_its_node() {
    let (ignored, dynamic, fixed) = (r#"{"tags":"nav_ignore"}"#, r#"{"motion":"dynamic"}"#, r#"{"motion":"static"}"#);
    let cases = [
        ("{}", "7", true),
        (ignored, "{}", false),
        ("{}", ignored, false),
        ("{}", dynamic, false),
        (fixed, dynamic, true),
    ];
    let mut game = bare("");
    game.app.register_type::<GltfExtras>().register_type::<GltfMeshExtras>();
    let scene = game.spawn(NavGeometry::default());
    let position = |number: usize| Vec3::X * 10.0 * number as f32;
    for (number, (on_node, on_mesh, _)) in cases.into_iter().enumerate() {
        let placement = Transform::from_translation(position(number));
        let node = game.spawn((ChildOf(scene), placement, GltfExtras { value: on_node.to_owned() }));
        let mesh = add(&mut game, square(6.0));
        game.spawn((ChildOf(node), mesh, GltfMeshExtras { value: on_mesh.to_owned() }));
    }
    game.start();
    for (number, (on_node, on_mesh, is_baked)) in cases.into_iter().enumerate() {
        assert_eq!(game.is_walkable(position(number)), is_baked, "{on_node} over {on_mesh}");
    }
}
