//! How noises go around corners, and through walls, floors and doors.

use prowl_runtime::doors::DoorOrder;
use prowl_runtime::logic::Value;
use prowl_runtime::math::Random;
use prowl_runtime::perception::{HeardNoise, Hearing, Noise};
use prowl_runtime::{Input, Vec3};

use crate::posed::{Posed, why_after};
use crate::sandbox::Sandbox;

const SEEDS: std::ops::Range<u64> = 0..5;

fn listening(level: Posed, point: [f32; 3]) -> Posed {
    let tree = r#"(root: Condition(key: Key("heard_noise"), aborts: Both, children: [Wait(seconds: 99)]))"#;
    level
        .entity("A", point, r#"brain: (logic: "a.tree.ron"), hearing: (range: 40, linger: 0.1)"#)
        .file("a.tree.ron", tree)
}

fn noise(position: Vec3, reach: f32) -> Noise {
    Noise { position, reach, instigator: None, kind: Some("clang".into()) }
}

fn hear(world: &mut Sandbox, position: Vec3, reach: f32) -> Option<HeardNoise> {
    world.run(8);
    world.send(Input::MakeNoise(noise(position, reach))).run(1);
    world.entity("A").awareness()?.last_noise().cloned()
}

#[test]
fn a_wall_a_floor_glass_or_an_obstacle_cuts_the_reach_to_a_quarter() {
    for seed in SEEDS {
        let wall = |more| Posed::new(seed).slab_with("Wall", [-12.0, 0.0, -0.15], [12.0, 3.0, 0.15], more);
        let gate = Posed::new(seed).wall_with_gap([-1.0, 1.0], 0.0).volume(
            "obstacles",
            "Gate",
            "Box(2, 3, 0.2)",
            [0.0; 3],
            "",
        );
        let floor = Posed::new(seed).slab("Upstairs", [-12.0, 3.8, -12.0], [12.0, 4.0, 12.0]);
        let beyond = [0.0, 0.0, -2.0];
        for (level, source) in
            [(wall(""), beyond), (wall("traits: (sight_layers: [])"), beyond), (gate, beyond), (floor, [0.0, 4.0, 2.0])]
        {
            let mut world = listening(level.clone(), [0.0, 0.0, 2.0]).start();
            assert_eq!(hear(&mut world, level.at(source), 15.9), None);
            let heard = hear(&mut world, level.at(source), 18.0).unwrap();
            assert!(
                heard.is_muffled && (heard.loudness - 0.5).abs() < 0.01 && heard.noise.position == level.at(source)
            );
        }
    }
}

#[test]
fn sound_passes_over_a_low_wall_and_up_to_a_balcony() {
    for seed in SEEDS {
        let level = Posed::new(seed).slab("Counter", [-12.0, 0.0, -0.3], [12.0, 1.1, 0.3]).slab(
            "Balcony",
            [-12.0, 2.8, 5.0],
            [12.0, 3.0, 12.0],
        );
        let mut world = listening(level.clone(), [0.0, 0.0, 2.0]).start();
        for source in [[0.0, 0.0, -0.8], [0.0, 3.0, 5.5]] {
            let heard = hear(&mut world, level.at(source), 5.0).unwrap();
            assert!(!heard.is_muffled && heard.noise.position == level.at(source));
        }
    }
}

#[test]
fn a_noise_goes_its_full_reach_through_a_doorway_or_a_window_and_seems_to_come_from_there() {
    for (seed, sill) in SEEDS.flat_map(|seed| [(seed, 0.0), (seed, 1.0)]) {
        let mut random = Random::new(seed, 1);
        let left = random.between(2.0, 4.0);
        let level = Posed::new(seed).wall_with_gap([left, left + random.between(0.9, 1.5)], sill);
        let [ear, source] = [1.0, -1.0].map(|side| [random.between(-3.0, 0.0), 0.0, side * random.between(2.0, 5.0)]);
        let jambs = [0.15, -0.15].map(|z| level.at([left, 0.0, z]));
        let shortest = level.at(ear).distance(jambs[0]) + 0.3 + jambs[1].distance(level.at(source));

        let mut world = listening(level.clone(), ear).start();
        assert_eq!(hear(&mut world, level.at(source), shortest - 0.1), None, "seed {seed}");
        let heard =
            hear(&mut world, level.at(source), shortest + 0.6).unwrap_or_else(|| panic!("seed {seed}, sill {sill}"));
        assert!(!heard.is_muffled && heard.noise.position.distance(jambs[0]) < 0.8, "seed {seed}: {heard:?}");
        assert_eq!(world.key("noise_position"), Some(heard.noise.position.into()));
    }
}

#[test]
fn a_noise_goes_around_several_corners_and_through_doors_only_while_they_are_open() {
    for seed in SEEDS {
        let level = Posed::new(seed)
            .wall_with_gap([3.0, 4.0], 0.0)
            .slab("Inner wall", [-1.0, 0.0, -3.15], [12.0, 3.0, -2.85])
            .placed("doors", "Front", [3.5, 0.0, 0.0], "width: 1.0");
        let source = level.at([2.0, 0.0, -5.0]);
        let mut world = listening(level.clone(), [0.0, 0.0, 2.0]).start();
        assert_eq!(hear(&mut world, source, 20.0), None);
        world.send(Input::OrderDoor("Front".into(), DoorOrder::Open)).run(40);
        // The way around the corners is 12.4 m.
        assert_eq!(hear(&mut world, source, 12.1), None);
        let heard = hear(&mut world, source, 20.0).unwrap();
        assert!(
            (7.0..7.9).contains(&heard.loudness) && heard.noise.position.distance(level.at([3.0, 0.0, 0.0])) < 0.8,
            "{heard:?}"
        );
    }
}

#[test]
fn keys_give_the_kind_the_loudness_and_the_maker_of_the_loudest_noise() {
    let level = listening(Posed::new(0), [0.0; 3]).entity("B", [9.0, 0.0, 9.0], "");
    let mut world = level.start();
    let shot =
        Noise { instigator: Some(world.id("B")), kind: Some("shot".into()), ..noise(level.at([3.0, 0.0, 4.0]), 30.0) };
    world.send(Input::MakeNoise(shot)).send(Input::MakeNoise(noise(level.at([1.0, 0.0, 0.0]), 3.0))).run(1);
    assert_eq!((world.key("noise_kind"), world.key("noise_maker")), (Some("shot".into()), Some(world.id("B").into())));
    assert!((world.number("noise_loudness") - 25.0).abs() < 0.01);
    world.run(9);
    assert_eq!(["noise_kind", "noise_loudness", "noise_maker"].map(|key| world.key(key)), [None, None, None]);
}

#[test]
fn a_project_that_declares_or_writes_a_noise_key_keeps_it() {
    let level = listening(Posed::new(0), [0.0; 3])
        .file("prowl.ron", r#"(keys: [(name: "noise_kind", holds: Int, default: 7)])"#)
        .file(
            "a.tree.ron",
            r#"(root: Sequence(children: [SetValue(key: Key("noise_loudness"), value: "faint"), Wait(seconds: 9)]))"#,
        );
    let mut world = level.start();
    assert!(hear(&mut world, level.at([1.0, 0.0, 0.0]), 5.0).is_some());
    assert_eq!((world.key("noise_kind"), world.key("noise_loudness")), (Some(Value::Int(7)), Some("faint".into())));
}

#[test]
fn why_names_the_wall_that_muffled_a_noise() {
    let level = listening(Posed::new(0).slab("Party wall", [-12.0, 0.0, -0.15], [12.0, 3.0, 0.15]), [0.0, 0.0, 2.0]);
    let why = why_after(&level, 62, |world| {
        if world.clock().tick == 1 {
            world.send(Input::MakeNoise(noise(level.at([0.0, 0.0, -2.0]), 8.0))).unwrap();
        }
    });
    assert!(why.contains("(clang) 1 s ago, 4 m away, was muffled by “Party wall”: its reach of 8 m is 2 m"), "{why}");
}

#[test]
fn the_drawn_carry_of_a_noise_fills_its_room_and_spills_through_the_doorway() {
    let level = Posed::new(2).wall_with_gap([2.0, 3.0], 0.0).slab("Upstairs", [-12.0, 2.9, -12.0], [12.0, 3.1, 12.0]);
    let world = level.start();
    let carry = world.0.view.surroundings().carry(&noise(level.at([0.0, 0.0, -2.0]), 7.0), &Hearing::default());
    let reaches = |point| carry.samples.iter().any(|sample| sample.position.distance(level.at(point)) < carry.spacing);
    assert!(reaches([-5.0, 0.0, -4.0]) && reaches([2.0, 0.0, 2.0]));
    assert!(!reaches([-4.0, 0.0, 2.0]) && !reaches([0.0, 3.1, -2.0]));
}

#[test]
fn a_noise_goes_over_the_edge_of_a_terrace_and_through_a_high_window_but_not_over_a_wall() {
    for seed in SEEDS {
        let wall = |height| Posed::new(seed).slab("Wall", [-12.0, 0.0, -0.15], [12.0, height, 0.15]);
        let terrace = Posed::new(seed).slab("Terrace", [-12.0, 0.0, -12.0], [12.0, 3.0, 0.0]);
        let window = wall(1.8).slab("Lintel", [-12.0, 2.6, -0.15], [12.0, 3.0, 0.15]);
        for (level, height, is_heard) in [(terrace, 3.0, true), (window, 0.0, true), (wall(1.8), 0.0, false)] {
            let mut world = listening(level.clone(), [0.0, 0.0, 1.0]).start();
            assert_eq!(hear(&mut world, level.at([0.0, height, -4.0]), 9.0).is_some(), is_heard, "seed {seed}");
        }
    }
}
