//! Events, requests, and the game's own nodes.

use bevy_asset::AssetPlugin;
use bevy_transform::prelude::*;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::logic::{Context, Declaration, Param, Registry, ValueType};
use prowl_bevy::runtime::sim::{RequestKind, Sim};

use crate::game::*;

const WAVES: &str = r#"(root: Sequence(children: [
    PlayAnimation(name: "wave", stand_in: 0.5), SetValue(key: Key("mood"), value: 2), Wait(seconds: 100.0),
]))"#;

fn thinking(plugin: ProwlPlugin, tree: &str) -> Game {
    let mut game = Game::with(plugin, AssetPlugin::default(), THINKER);
    game.put(TREE, tree);
    game.start();
    game
}

#[test]
fn events_name_both_bevy_entities_even_one_that_was_just_despawned() {
    let mut game = Game::playing(r#"(name: "Eye", brain: (), sight: (range: 10.0))"#);
    let (eye, grunt) =
        (game.named("Eye"), game.spawn((ProwlEntity::prefab(GRUNT), Transform::from_xyz(0.0, 0.0, -4.0))));
    game.tick(30);
    game.send(Input::Damage {
        victim: game.world().id_of(eye).unwrap(),
        attacker: game.world().id_of(grunt),
        amount: 3.0,
    });
    game.tick(1);
    game.ecs().despawn(grunt);
    game.tick(30);
    for event in [
        game.event(|kind| matches!(kind, EventKind::TargetPerceived(_))),
        game.event(|kind| matches!(kind, EventKind::Damaged { amount: 3.0, .. })),
        game.event(|kind| matches!(kind, EventKind::TargetLost(_))),
    ] {
        assert_eq!((event.entity, event.other), (eye, Some(grunt)), "{event:?}");
    }
}

#[test]
fn an_animation_waits_for_the_games_answer() {
    let mut game = thinking(ProwlPlugin::default().expect_answers(), WAVES);
    game.tick(120);
    assert_ne!(game.mood(), Some(2));
    let event = game.event(|kind| matches!(kind, EventKind::Request(..)));
    let EventKind::Request(request, RequestKind::Animation, name) = event.kind else { panic!("{event:?}") };
    assert_eq!((event.entity, &*name), (game.named("Thinker"), "wave"));
    game.send(Input::Answer(event.id, request, true));
    game.tick(15);
    assert_eq!(game.mood(), Some(2));
}

#[test]
fn an_animation_takes_its_nodes_time_in_a_game_that_does_not_answer() {
    let mut game = thinking(ProwlPlugin::default(), WAVES);
    game.tick(20);
    assert_ne!(game.mood(), Some(2));
    game.tick(30);
    assert_eq!(game.mood(), Some(2));
}

#[test]
fn the_games_own_node_runs_before_and_after_a_reload() {
    let mut registry = Registry::standard();
    let double = Declaration::new("Double", "Writes twice a number.")
        .param(Param::output("key", &[ValueType::Int], "Where."))
        .param(Param::number("of", 0.0, "", "The number."));
    registry.add_simple_task(double, |args| {
        let (key, of) = (args.key("key"), args.bound::<f32>("of"));
        move |cx: &mut Context<Sim>| {
            let twice = 2 * of.get(cx.blackboard) as i64;
            cx.blackboard.set(key, twice).into()
        }
    });
    let mut game = thinking(ProwlPlugin::new(registry), r#"(root: r#game.Double(key: Key("mood"), of: 21.0))"#);
    assert_eq!(game.mood(), Some(42));
    game.edit(TREE, r#"(root: r#game.Double(key: Key("mood"), of: 4.0))"#);
    game.wait_for(LevelEvent::Reloaded);
    game.tick(15);
    assert_eq!(game.mood(), Some(8));
}
