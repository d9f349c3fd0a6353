//! Sight, hearing, damage and memory, in a world.

use std::sync::Arc;

use prowl_runtime::logic::{Sense, Value};
use prowl_runtime::perception::Noise;
use prowl_runtime::world::InputError;
use prowl_runtime::{Input, Vec3};

use crate::sandbox::Sandbox;

/// A stands at the origin, facing -Z, with these parts. B is a target behind it, and C is nobody's.
fn scene(pieces: &str, parts: &str) -> Sandbox {
    let entities = format!(
        r#"entities: [(name: "A", brain: (blackboard: {{"health": 50.0}}), script: (file: "a.rhai"), {parts}),
        (name: "B", position: (0, 0, 19), tags: ["player"], movement: (), footsteps: (reach: 6, stride: 1)), (name: "C", position: (9, 0, 9))]"#
    );
    let script = r#"fn on_noise_heard(at, by, kind) { print(`noise ${by} ${kind}`) } fn on_damaged(amount, by) { print(`${amount} by ${by}`) }"#;
    Sandbox::with(pieces, &entities, &[("a.rhai", script)])
}

fn noise(world: &Sandbox, position: Vec3, reach: f32, by: &str, kind: &str) -> Input {
    let instigator = world.0.find(by).map(|by| by.id());
    Input::MakeNoise(Noise { position, reach, instigator, kind: (!kind.is_empty()).then(|| kind.into()) })
}

fn is_set(world: &Sandbox, key: &str) -> bool {
    world.key(key) == Some(true.into())
}

#[test]
fn a_target_stays_seen_out_to_the_lose_range_and_is_then_remembered_where_it_was() {
    let mut world = scene("", "sight: (range: 10, lose_range: 14, memory: 2, interval: 0)");
    assert!(world.put("B", 0.0, -10.1).run(5).is_empty());
    assert_eq!(world.put("B", 0.0, -10.0).run(1), ["notices B"]);
    assert!(world.put("B", 0.0, -14.0).run(1).is_empty() && is_set(&world, "target_visible"));

    assert!(world.put("B", 1.0, -14.1).run(60).is_empty() && !is_set(&world, "target_visible"));
    assert_eq!(world.key("target_position"), Some(Vec3::new(0.0, 0.0, -14.0).into()));
    assert_eq!((world.number("target_age"), world.number("target_confidence")), (1.0, 0.5));
    assert!(
        world.put("B", 0.0, -12.0).run(1).is_empty() && !is_set(&world, "target_visible"),
        "it must come within the range again"
    );
    assert!(
        world.put("B", 0.0, -9.0).run(1).is_empty() && is_set(&world, "target_visible"),
        "regaining sight is no event"
    );
    assert!(world.put("B", 0.0, 9.0).run(119).is_empty());
    assert_eq!((world.run(1), world.key("target")), (vec!["loses B".to_owned()], None));
}

#[test]
fn only_the_layers_in_its_mask_block_sight_and_a_game_can_cast_the_rays() {
    let glass = r#"(name: "Pane", shape: Box(9, 4, 0.2), position: (0, 2, -3), traits: (sight_layers: ["glass"]))"#;
    let mut world = scene(glass, r#"sight: (interval: 0, blocked_by: ["glass"])"#);
    assert!(world.put("B", 0.0, -6.0).run(2).is_empty() && !world.entity("A").has_line_of_sight(world.entity("B")));
    assert_eq!(scene(glass, "sight: (interval: 0)").put("B", 0.0, -6.0).run(2), ["notices B"]);

    world.0.set_ray_cast(Some(Arc::new(|from, to, layers| (from.y, to.y) == (1.6, 1.2) && layers == ["glass"])));
    assert_eq!(world.run(1), ["notices B"]);
}

#[test]
fn suspicion_fills_faster_for_the_near_the_central_and_the_visible() {
    let ticks_to_notice = |x: f32, z: f32, visibility: f32| {
        let mut world = scene("", "sight: (range: 10, angle: 180, notice_time: 2, interval: 0)");
        world.send(Input::SetVisibility(world.id("B"), visibility)).put("B", x, z);
        (1..600).find(|_| world.run(1) == ["notices B"]).map(|ticks| (ticks as f32 / 10.0).round() as u32)
    };
    // In sixths of a second.
    assert_eq!(ticks_to_notice(9.999, -0.001, 1.0), Some(12));
    assert_eq!(ticks_to_notice(5.0, -0.001, 1.0), Some(8));
    assert_eq!(ticks_to_notice(0.0, -10.0, 1.0), Some(6));
    assert_eq!(ticks_to_notice(0.0, -10.0, 0.5), Some(12));
    assert_eq!(ticks_to_notice(0.0, -1.0, 0.0), None);
}

#[test]
fn suspicion_shows_in_its_key_and_drains_out_of_sight() {
    let mut world = scene("", "sight: (range: 10, notice_time: 2, calm_time: 4, interval: 0.1)");
    world.put("B", 0.0, -10.0).run(30);
    assert!((world.number("target_awareness") - 0.5).abs() < 1e-3 && !is_set(&world, "has_target"));
    world.put("B", 0.0, 10.0).run(60);
    assert!((world.number("target_awareness") - 0.25).abs() < 1e-3);
    assert_eq!(world.entity("A").awareness().unwrap().suspect().unwrap().position.z, -10.0);
    assert!(world.run(70).is_empty() && world.number("target_awareness") == 0.0);
}

#[test]
fn a_noise_is_heard_within_its_reach_and_the_range_and_its_keys_linger() {
    let mut world = scene("", r#"hearing: (range: 10, linger: 1, ignores: ["wind"])"#);
    for (at, reach, by, kind) in [
        (Vec3::new(3.0, 4.0, 0.0), 4.9, "", ""),
        (Vec3::X * 10.1, 99.0, "", ""),
        (Vec3::X, 9.0, "A", ""),
        (Vec3::X, 9.0, "", "wind"),
    ] {
        assert!(world.send(noise(&world, at, reach, by, kind)).run(2).is_empty());
    }
    assert_eq!(
        world.send(noise(&world, Vec3::X * 10.0, 10.0, "C", "bang")).run(40),
        ["hears bang", "logs: noise C bang"]
    );
    assert!(is_set(&world, "heard_noise") && !is_set(&world, "has_target"), "C has no target tag");
    world.send(noise(&world, Vec3::Z, 5.0, "", "")).run(60);
    assert_eq!(world.key("noise_position"), Some(Vec3::Z.into()));
    world.run(1);
    assert_eq!((world.key("heard_noise"), world.key("noise_position")), (Some(false.into()), None));
    assert_eq!(world.0.send(noise(&world, Vec3::X, -1.0, "", "")), Err(InputError::Negative));
    assert_eq!(world.0.send(noise(&world, Vec3::NAN, 1.0, "", "")), Err(InputError::NotFinite));
}

#[test]
fn a_targets_noise_gives_it_away_at_the_noise_and_not_where_it_is() {
    let mut world = scene("", "hearing: (memory: 1)");
    assert_eq!(world.send(noise(&world, Vec3::X * 4.0, 9.0, "B", "")).run(1), ["hears a noise", "notices B"]);
    assert_eq!((world.key("target_position"), is_set(&world, "target_visible")), (Some((Vec3::X * 4.0).into()), false));
    assert_eq!(world.run(60).last().unwrap(), "loses B");
}

#[test]
fn footsteps_carry_further_the_faster_they_are() {
    let is_heard = |speed: f32| {
        let mut world = scene("", "hearing: ()");
        world.send(Input::Drive(world.id("B"), Vec3::X * speed)).put("B", -6.0, 4.0);
        world.run(600).contains(&"hears footsteps".to_owned())
    };
    assert!(is_heard(3.5) && !is_heard(2.0));
    let mut world = scene("", "hearing: ()");
    assert!(world.put("B", 0.0, 1.0).run(120).is_empty(), "one that stands is silent");
}

#[test]
fn damage_makes_even_the_senseless_aware_of_anyone_and_lowers_their_health() {
    let mut world = scene("", "");
    assert_eq!(world.hurt("A", "C", 20.0).run(2), ["is hurt by C", "notices C", "logs: 20.0 by C"]);
    let (victim, attacker) = (world.entity("A"), world.id("C"));
    assert_eq!(
        (world.key("target"), world.key("target_position")),
        (Some(attacker.into()), Some(Vec3::new(9.0, 0.0, 9.0).into()))
    );
    assert_eq!(victim.awareness().unwrap().current().unwrap().sense, Sense::Damage);
    assert_eq!(
        (victim.aggro().unwrap().value(attacker), victim.last_attacker(), world.number("health")),
        (20.0, Some(attacker), 30.0)
    );

    world.send(Input::Damage { victim: world.id("A"), attacker: None, amount: 99.0 }).run(360);
    assert_eq!((world.number("health"), world.entity("A").last_attacker()), (0.0, None));
    world.send(Input::SetKey(world.id("A"), "health".into(), Some(Value::Int(7)))).hurt("A", "A", 2.4).run(1);
    assert_eq!((world.key("health"), world.key("target")), (Some(Value::Int(5)), None));
}

#[test]
fn the_target_is_the_nearest_in_sight_and_else_the_last_sensed() {
    let mut world = scene("", "sight: (interval: 0)");
    world.put("B", 0.0, -11.0).put("C", 1.0, 1.0).hurt("A", "C", 1.0).run(2);
    assert_eq!(world.key("target"), Some(world.id("B").into()));
    world.put("B", 0.0, 11.0).run(2);
    assert_eq!(world.key("target"), Some(world.id("B").into()));
    world.hurt("A", "C", 1.0).run(1);
    assert_eq!(world.key("target"), Some(world.id("C").into()));
    assert!(world.send(Input::Despawn(world.id("C"))).run(1).contains(&"loses C".to_owned()));
    assert!(world.entity("A").aggro().is_none() && world.entity("A").last_attacker().is_none());
}
