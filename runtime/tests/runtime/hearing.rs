//! How noises go around corners, and through walls, floors and doors.

use glam::Vec2;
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

/// A wall as seen from above: its least and its greatest x and z.
type Block = [Vec2; 2];

/// The shortest way among blocks, by Dijkstra's search over their corners.
fn shortest_way(blocks: &[Block], from: Vec2, to: Vec2) -> f32 {
    let is_free = |point: Vec2| {
        point.abs().max_element() < 12.0
            && !blocks.iter().any(|&[min, max]| point.cmpgt(min).all() && point.cmplt(max).all())
    };
    let sees = |a: Vec2, b: Vec2| (0..=500).all(|step| is_free(a.lerp(b, step as f32 / 500.0)));
    let corners = blocks.iter().flat_map(|&[min, max]| {
        let [min, max] = [min - 0.001, max + 0.001];
        [min, max, min.with_y(max.y), max.with_y(min.y)]
    });
    let mut open = Vec::from_iter(corners.filter(|&corner| is_free(corner)).chain([to]).map(|point| (f32::MAX, point)));
    let (mut length, mut here) = (0.0, from);
    while here != to {
        for (known, point) in open.iter_mut().filter(|(_, point)| sees(here, *point)) {
            *known = known.min(length + here.distance(*point));
        }
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        (length, here) = open.pop().unwrap();
    }
    length
}

#[test]
fn a_noise_takes_the_shortest_way_through_windows_and_doorways_in_any_order() {
    for seed in 0..35 {
        let random = &mut Random::new(seed, 2);
        let mut level = Posed::new(seed);
        let mut blocks = Vec::new();
        // The seed picks the walls that have a window. The others have a doorway.
        for (index, z) in [-5.0, 0.0, 5.0].into_iter().enumerate() {
            let left = random.between(-7.0, 6.0);
            let right = left + random.between(0.9, 1.5);
            let half = random.between(0.05, 0.25);
            for [from, to] in [[-12.5, left], [right, 12.5]] {
                level = level.slab("Wall", [from, 0.0, z - half], [to, 3.0, z + half]);
                blocks.push([Vec2::new(from, z - half), Vec2::new(to, z + half)]);
            }
            if (seed % 7 + 1) >> index & 1 == 1 {
                level = level.slab("Sill", [left, 0.0, z - half], [right, 1.0, z + half]);
            }
        }
        let [ear, source] =
            [1.0, -1.0].map(|side| Vec2::new(random.between(-8.0, 8.0), side * random.between(6.0, 9.0)));
        let shortest = shortest_way(&blocks, source, ear);
        let tree = r#"(root: Wait(seconds: 99))"#;
        let fields = r#"brain: (logic: "a.tree.ron"), hearing: (range: 99, linger: 0.1, through_walls: 0)"#;
        let mut world = level.clone().entity("A", [ear.x, 0.0, ear.y], fields).file("a.tree.ron", tree).start();
        let source = level.at([source.x, 0.0, source.y]);
        let heard = hear(&mut world, source, 1.05 * shortest + 1.0).unwrap_or_else(|| panic!("seed {seed}"));
        assert!(
            heard.noise.position.distance(level.at([(blocks[4][1].x + blocks[5][0].x) / 2.0, 0.0, 5.0])) < 1.5,
            "seed {seed}"
        );
        assert_eq!(hear(&mut world, source, shortest - 0.5), None, "seed {seed}");
    }
}

#[test]
fn a_noise_goes_around_a_house_and_in_at_a_window_on_its_far_side() {
    for seed in SEEDS {
        let house = Posed::new(seed)
            .slab("North", [-3.0, 0.0, -3.0], [3.0, 3.0, -2.8])
            .slab("West", [-3.0, 0.0, -3.0], [-2.8, 3.0, 3.0])
            .slab("East", [2.8, 0.0, -3.0], [3.0, 3.0, 3.0])
            .slab("South", [-3.0, 0.0, 2.8], [1.0, 3.0, 3.0])
            .slab("Corner", [2.0, 0.0, 2.8], [3.0, 3.0, 3.0])
            .slab("Sill", [1.0, 0.0, 2.8], [2.0, 1.0, 3.0]);
        let [inside, outside] = [[0.0, 0.0, 0.0], [0.0, 0.0, -5.0]];
        for (ear, source) in [(inside, outside), (outside, inside)] {
            // The way around is 14.3 m.
            let mut world = listening(house.clone(), ear).start();
            assert_eq!(hear(&mut world, house.at(source), 13.7), None, "seed {seed}");
            assert!(hear(&mut world, house.at(source), 15.5).is_some_and(|heard| !heard.is_muffled), "seed {seed}");
        }
    }
}

#[test]
fn a_noise_passes_a_slit_and_reaches_one_who_stands_under_the_balcony() {
    for seed in SEEDS {
        let slit = Posed::new(seed).wall_with_gap([2.0, 2.4], 0.0);
        let balcony = Posed::new(seed).slab("Balcony", [-12.0, 2.8, -12.0], [12.0, 3.0, 0.0]);
        for (level, ear, source) in
            [(slit, [0.0, 0.0, 2.0], [0.0, 0.0, -2.0]), (balcony, [0.0, 0.0, -2.0], [0.0, 3.0, -2.0])]
        {
            for (ear, source) in [(ear, source), (source, ear)] {
                let mut world = listening(level.clone(), ear).start();
                assert!(
                    hear(&mut world, level.at(source), 8.0).is_some_and(|heard| !heard.is_muffled),
                    "seed {seed}: {ear:?}"
                );
            }
        }
    }
}

#[test]
fn a_shut_door_muffles_though_it_is_lower_or_narrower_than_its_doorway() {
    for seed in 0..12 {
        let random = &mut Random::new(seed, 3);
        let (width, height) = (random.between(0.95, 1.2), random.between(2.0, 2.15));
        let level =
            Posed::new(seed).wall_with_gap([-0.6, 0.6], 0.0).slab("Lintel", [-0.6, 2.5, -0.15], [0.6, 3.0, 0.15]);
        let level = level.placed("doors", "Door", [0.0; 3], &format!("width: {width}, height: {height}"));
        let [ear, source] = [2.0, -2.0].map(|z| [random.between(1.0, 3.0), 0.0, z]);
        let heard = hear(&mut listening(level.clone(), ear).start(), level.at(source), 30.0).unwrap();
        assert!(heard.is_muffled, "seed {seed}");
    }
}

#[test]
fn a_noise_passes_the_furniture_at_a_window_and_goes_from_one_window_to_the_next() {
    for seed in 0..10 {
        let random = &mut Random::new(seed, 4);
        let bed = Posed::new(seed).wall_with_gap([2.0, 3.2], 1.0).slab(
            "Bed",
            [1.5, 0.0, 0.15],
            [3.5, 0.6, random.between(1.5, 2.2)],
        );
        let bed = bed.slab("Hedge", [-12.0, 0.0, -1.1], [12.0, 1.0, -0.15]);
        let pier = random.between(0.5, 1.6);
        let mut two_rooms = Posed::new(seed).slab("Sill", [-12.0, 0.0, -0.15], [12.0, 1.0, 0.15]).slab(
            "Party wall",
            [-0.1, 0.0, 0.0],
            [0.1, 3.0, 12.0],
        );
        for [left, right] in [[-12.0, -pier - 1.2], [-pier, pier], [pier + 1.2, 12.0]] {
            two_rooms = two_rooms.slab("Wall", [left, 0.0, -0.15], [right, 3.0, 0.15]);
        }
        let gap = Posed::new(seed).wall_with_gap([2.0, 2.0 + random.between(0.35, 0.7)], 0.0);
        for (index, (level, far)) in
            [(bed, [-2.0, 0.0, -3.0]), (two_rooms, [3.0, 0.0, 4.0]), (gap, [-2.0, 0.0, -3.0])].into_iter().enumerate()
        {
            for (ear, source) in [([-2.0, 0.0, 4.0], far), (far, [-2.0, 0.0, 4.0])] {
                let heard = hear(&mut listening(level.clone(), ear).start(), level.at(source), 17.0);
                assert!(heard.is_some_and(|heard| !heard.is_muffled), "seed {seed}, level {index}: {ear:?}");
            }
        }
    }
}

#[test]
fn a_listener_close_under_the_ceiling_does_not_hear_the_story_above_in_full() {
    for (seed, height) in SEEDS.zip([1.0, 1.6, 2.0, 2.4, 2.65]) {
        let level = Posed::new(seed).slab("Upstairs", [-12.0, 2.8, -12.0], [12.0, 3.0, 12.0]);
        let mut world = listening(level.clone(), [0.0, height, 0.0]).start();
        assert!(hear(&mut world, level.at([3.0, 3.0, 0.0]), 20.0).unwrap().is_muffled, "{height}");
        assert!(!hear(&mut world, level.at([3.0, 0.0, 0.0]), 20.0).unwrap().is_muffled, "{height}");
    }
}

#[test]
fn a_noise_passes_a_narrow_gap_in_a_wall_that_is_square_with_the_level() {
    for width in [0.4, 0.5, 0.6, 0.7] {
        let x = 10.0 + width / 2.0;
        let walls = [-x, x].map(|x| format!(r#"(name: "Wall", shape: Box(20, 3, 0.2), position: ({x}, 1.5, 0)),"#));
        let listener = r#"entities: [(name: "A", position: (2, 0, 3), brain: (), hearing: (linger: 0.1))]"#;
        let heard = hear(&mut Sandbox::with(&walls.concat(), listener, &[]), Vec3::new(3.0, 0.0, -2.0), 10.0);
        assert!(heard.is_some_and(|heard| !heard.is_muffled), "{width}");
    }
}
