//! Transforms follow agents, or agents follow transforms.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3, vec3};
use bevy_time::Time;
use bevy_transform::prelude::*;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::nav::NavEvent;

use crate::game::*;

const GOAL: Vec3 = vec3(5.0, 0.0, 0.0);

#[test]
fn a_transform_follows_its_agent_and_keeps_its_scale() {
    let mut game = Game::playing("");
    let grunt = game.spawn((ProwlEntity::prefab(GRUNT), Transform::from_scale(Vec3::splat(2.0))));
    game.tick(1);
    game.walk(grunt, GOAL);
    game.tick(180);
    let transform = game.get::<Transform>(grunt).unwrap();
    assert_near(transform.translation, GOAL);
    assert_near(*transform.forward(), Vec3::X);
    assert_eq!(transform.scale, Vec3::splat(2.0));
}

#[test]
fn a_child_is_placed_and_moved_in_world_space() {
    let mut game = Game::playing("");
    let frame =
        Transform::from_xyz(2.0, 0.0, 3.0).with_rotation(Quat::from_rotation_y(2.0)).with_scale(Vec3::splat(2.0));
    let parent = game.spawn(frame);
    let grunt = game.spawn((ProwlEntity::prefab(GRUNT), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(parent)));
    game.tick(1);
    assert_near(game.world().get(grunt).unwrap().pose().position, frame.transform_point(Vec3::X));
    game.walk(grunt, GOAL);
    game.tick(180);
    assert_near(game.position(grunt), GOAL);
    let facing = game.world().get(grunt).unwrap().pose().forward();
    assert_near(*game.get::<GlobalTransform>(grunt).unwrap().forward(), facing);
}

#[test]
fn a_character_controller_takes_an_agent_to_its_goal_by_its_desired_velocity() {
    let mut game = Game::playing("");
    let start = Transform::from_xyz(-5.0, 0.0, 0.0);
    let grunt = game.spawn((ProwlEntity::prefab(GRUNT), MovedByGame, start));
    game.tick(1);
    game.walk(grunt, GOAL);
    game.tick(60);
    assert_eq!(game.get::<Transform>(grunt), Some(&start));
    assert_eq!(game.world().get(grunt).unwrap().pose().position, start.translation);
    assert_near(game.get::<DesiredVelocity>(grunt).unwrap().0.normalize(), Vec3::X);

    let control = |mut body: Single<(&mut Transform, &DesiredVelocity)>, time: Res<Time>| {
        let step = body.1.0 * time.delta_secs();
        body.0.translation += step;
    };
    game.app.add_systems(FixedUpdate, control.after(ProwlSystems));
    game.tick(240);
    assert_near(game.position(grunt), GOAL);
    assert_eq!(game.event(|kind| *kind == EventKind::Nav(NavEvent::DestinationReached)).entity, grunt);
    assert_eq!(game.get::<DesiredVelocity>(grunt).unwrap().0, Vec3::ZERO);
}

#[test]
fn the_game_can_take_an_agent_over_and_hand_it_back() {
    let mut game = Game::playing(WALKER);
    let (walker, thrown) = (game.named("Walker"), vec3(0.0, 0.0, 6.0));
    game.walk(walker, GOAL);
    game.ecs().entity_mut(walker).insert((MovedByGame, Transform::from_translation(thrown)));
    game.tick(10);
    assert_eq!(game.world().get(walker).unwrap().pose().position, thrown);
    game.ecs().entity_mut(walker).remove::<MovedByGame>();
    game.tick(240);
    assert_near(game.position(walker), GOAL);
}

#[test]
fn a_transform_that_is_not_finite_is_reported_once_and_left_out() {
    let mut game = Game::playing(WALKER);
    let walker = game.named("Walker");
    game.ecs().entity_mut(walker).insert((MovedByGame, Transform::from_translation(Vec3::NAN)));
    game.tick(5);
    game.expect_error("not finite");
    assert!(game.heard::<ProwlError>().is_empty());
    assert_near(game.world().get(walker).unwrap().pose().position, vec3(-5.0, 0.0, 0.0));
}
