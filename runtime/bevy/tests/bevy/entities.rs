//! Entities come and go from either side.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3, vec3};
use bevy_transform::prelude::*;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::project::Entity as Definition;

use crate::game::*;

#[test]
fn a_levels_entities_appear_with_their_names_places_and_prefabs() {
    let game = Game::playing(&format!(r#"{WALKER}, (name: "Bob", prefab: "{GRUNT}")"#));
    let (walker, bob) = (game.named("Walker"), game.named("Bob"));
    assert_eq!(game.get::<Name>(walker).unwrap().as_str(), "Walker");
    assert_near(game.position(walker), vec3(-5.0, 0.0, 0.0));
    assert_eq!(game.world().get(walker).unwrap().prefab(), None);
    assert_eq!(game.world().get(bob).unwrap().prefab().unwrap().as_str(), GRUNT);
}

#[test]
fn a_prefab_spawned_before_the_level_joins_it_where_its_transform_is() {
    let mut game = Game::new("");
    let transform = Transform::from_xyz(3.0, 0.0, 2.0).with_rotation(Quat::from_rotation_y(1.0));
    let grunt = game.spawn((ProwlEntity::prefab("grunt"), transform));
    game.start();
    let known = game.world().get(grunt).unwrap();
    assert_eq!((&**known.name(), known.id()), ("Grunt 1", **game.get::<ProwlId>(grunt).unwrap()));
    assert_near(known.pose().position, transform.translation);
    assert!((known.pose().yaw - 1.0).abs() < 1e-4);
    assert_eq!(game.ecs().query::<&ProwlEntity>().iter(game.app.world()).count(), 1);
}

#[test]
fn spawns_keep_their_identity_among_despawns_and_the_games_own_inputs() {
    let mut game = Game::playing("");
    let of_team = |team| {
        let twin = Definition { team, ..Definition::default() };
        (ProwlEntity::new(twin), Name::new("Twin"))
    };
    let mut living: Vec<(Entity, u32)> = Vec::new();
    for round in 1..6 {
        for place in [4, 0, 2].into_iter().take(living.len()) {
            game.ecs().despawn(living.remove(place).0);
        }
        game.send(Input::Spawn(Box::new(Definition::of_prefab(GRUNT, Vec3::ZERO))));
        living.extend((0..6).map(|number| round * 10 + number).map(|team| (game.spawn(of_team(team)), team)));
        game.tick(1);
        for &(entity, team) in &living {
            let known = game.world().get(entity).unwrap();
            assert_eq!((&**known.name(), known.team()), ("Twin", team));
        }
        assert_eq!(game.world().entities().count(), living.len() + round as usize);
        assert!(game.exists(game.named(&format!("Grunt {round}"))));
    }
}

#[test]
fn a_named_entity_takes_the_levels_and_replaces_its_stand_in() {
    let mut game = Game::new(&format!("{WALKER}, {THINKER}"));
    let early = game.spawn(ProwlEntity::named("Walker"));
    game.start();
    assert_eq!(game.named("Walker"), early);
    assert_near(game.position(early), vec3(-5.0, 0.0, 0.0));

    let (stand_in, late) = (game.named("Thinker"), game.spawn(ProwlEntity::named("Thinker")));
    game.tick(2);
    assert_eq!(game.named("Thinker"), late);
    assert!(!game.exists(stand_in));
}

#[test]
fn an_entity_that_cannot_join_is_reported_once() {
    let mut game = Game::new(WALKER);
    let holder = game.spawn(ProwlEntity::named("Walker"));
    game.start();
    let cases = [
        (ProwlEntity::named("Nobody"), 0.0, "no entity named `Nobody`"),
        (ProwlEntity::named("Walker"), 0.0, "already stands for `Walker`"),
        (ProwlEntity::prefab("ghost.prefab.ron"), 0.0, "ghost.prefab.ron"),
        (ProwlEntity::prefab(GRUNT), f32::NAN, "not finite"),
    ];
    for (component, x, words) in cases {
        let refused = game.spawn((component, Transform::from_xyz(x, 0.0, 0.0)));
        game.tick(5);
        assert!(matches!(game.expect_error(words), ProwlError::Entity { entity, .. } if entity == refused));
        assert!(game.heard::<ProwlError>().is_empty() && game.get::<ProwlId>(refused).is_none());
    }
    assert_eq!((game.named("Walker"), game.world().entities().count()), (holder, 1));
}

#[test]
fn despawning_in_bevy_removes_it_even_if_frames_pass_with_no_tick() {
    let mut game = Game::playing(WALKER);
    let walker = game.named("Walker");
    game.ecs().despawn(walker);
    (0..5).for_each(|_| game.frame(0));
    game.tick(2);
    assert_eq!(game.world().entities().count(), 0);
    assert_eq!(game.event(|kind| *kind == EventKind::Despawned).entity, walker);
}

#[test]
fn removing_or_replacing_the_component_keeps_the_bevy_entity() {
    let mut game = Game::playing(&format!("{WALKER}, {THINKER}"));
    let (walker, thinker) = (game.named("Walker"), game.named("Thinker"));
    game.ecs().entity_mut(walker).remove::<ProwlEntity>();
    game.ecs().entity_mut(thinker).insert(ProwlEntity::prefab(GRUNT));
    game.tick(2);
    assert!(game.exists(walker) && game.get::<ProwlId>(walker).is_none());
    assert_eq!(game.world().entities().count(), 1);
    assert_eq!(game.world().get(thinker).unwrap().prefab().unwrap().as_str(), GRUNT);
}

#[test]
fn despawning_in_the_world_despawns_it_unless_an_observer_keeps_it() {
    let mut game = Game::playing(&format!("{WALKER}, {THINKER}"));
    let (walker, corpse) = (game.named("Walker"), game.named("Thinker"));
    game.ecs().entity_mut(corpse).observe(|event: On<ProwlEvent>, mut commands: Commands| {
        if event.kind == EventKind::Despawned {
            commands.entity(event.entity).remove::<ProwlEntity>();
        }
    });
    for entity in [walker, corpse] {
        game.send(Input::Despawn(game.world().id_of(entity).unwrap()));
    }
    game.tick(1);
    assert_eq!((game.exists(walker), game.exists(corpse), game.world().id_of(walker)), (false, true, None));
}

#[test]
fn a_spawners_spawns_appear_and_can_be_dressed_as_they_do() {
    #[derive(Component)]
    struct Model(String);

    let mut game = Game::new(&format!(r#"(name: "Gate", spawner: (prefab: "{GRUNT}", wave: 3, total: 3))"#));
    game.app.add_observer(|add: On<Add, ProwlId>, world: Res<ProwlWorld>, mut commands: Commands| {
        if let Some(prefab) = world.get(add.entity).unwrap().prefab() {
            commands.entity(add.entity).insert(Model(prefab.name().to_owned()));
        }
    });
    game.start();
    game.tick(5);
    let events = game.heard::<ProwlEvent>().iter().filter(|event| matches!(event.kind, EventKind::SpawnerSpawned(_)));
    let spawns: Vec<_> = events.map(|it| (it.entity, &*game.get::<Model>(it.other.unwrap()).unwrap().0)).collect();
    assert_eq!(spawns, [(game.named("Gate"), "grunt"); 3]);
}

#[test]
fn restoring_a_snapshot_brings_bevys_entities_into_line() {
    let mut game = Game::playing(WALKER);
    let (saved, walker) = (game.world().snapshot(), game.named("Walker"));
    let grunt = game.spawn(ProwlEntity::prefab(GRUNT));
    game.tick(2);
    game.ecs().despawn(walker);
    game.ecs().resource_mut::<ProwlWorld>().restore(&saved).unwrap();
    // It is given the id that the grunt had.
    let later = game.spawn(ProwlEntity::prefab(GRUNT));
    game.tick(1);
    assert!(!game.exists(grunt) && game.world().get(later).is_some());
    assert_near(game.position(game.named("Walker")), vec3(-5.0, 0.0, 0.0));
}
