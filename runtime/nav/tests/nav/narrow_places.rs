//! Doors, passages and corridors that agents must share.

use prowl_nav::{BakeSettings, NavMesh, NavSettings, NavStatus, Random, Vec3, WaitReason};

use crate::houses::{Flight, Placement, STORY_HEIGHT, Solid, SolidKind, StairKind, geometry_of};
use crate::levels::at;
use crate::posed::Posed;
use crate::throng::Throng;

/// Two halls, and between them a wall with an opening along z.
pub fn halls(seed: u64, width: f32, length: f32) -> Posed {
    let mut posed = Posed::floor(44.0, seed);
    posed.slab(at(-22.0, 0.0, -length / 2.0), at(-width / 2.0, 3.0, length / 2.0));
    posed.slab(at(width / 2.0, 0.0, -length / 2.0), at(22.0, 3.0, length / 2.0));
    posed
}

/// A block of agents in the hall on one side, each with a goal at the far end of the other hall.
pub fn block(posed: &Posed, count: usize, side: f32, length: f32) -> Vec<(Vec3, Vec3)> {
    let trip = |index: usize| {
        let x = (index % 5) as f32 * 1.3 - 2.6;
        let row = (index / 5) as f32;
        (
            posed.world(at(x, 0.0, side * (length / 2.0 + 3.0 + 1.3 * row))),
            posed.world(at(2.0 * x, 0.0, -side * (20.0 - 1.5 * row))),
        )
    };
    (0..count).map(trip).collect()
}

#[test]
fn groups_that_meet_at_a_door_or_a_passage_all_get_by() {
    for seed in 0..24 {
        let mut sizes = Posed::floor(1.0, seed).random;
        let width = sizes.between(0.9, 2.2);
        let length = if seed % 2 == 0 { 0.2 } else { sizes.between(1.0, 9.0) };
        let posed = halls(seed, width, length);
        let mesh = posed.bake();
        let each = 1 + seed as usize % 4;
        let mut throng =
            Throng::new(&mesh, [block(&posed, each, 1.0, length), block(&posed, each, -1.0, length)].concat());
        if seed % 3 == 0 {
            throng.let_the_game_move();
        }
        let seconds = throng.run(40.0);
        assert!(seconds < 18.0, "seed {seed}: {seconds} s through {width} m");
    }
}

#[test]
fn opposed_crowds_take_at_most_half_as_long_again_as_one_crowd() {
    for (seed, width, length) in [(0, 0.9, 0.2), (1, 1.2, 0.3), (2, 1.5, 0.2), (3, 1.1, 4.0)] {
        let posed = halls(seed, width, length);
        let mesh = posed.bake();
        let one_way = Throng::new(&mesh, block(&posed, 40, 1.0, length)).run(60.0);
        let opposed =
            Throng::new(&mesh, [block(&posed, 20, 1.0, length), block(&posed, 20, -1.0, length)].concat()).run(60.0);
        assert!(one_way < 26.0 && opposed < 1.5 * one_way, "{width} m: {one_way} s one way, {opposed} s opposed");
    }
}

#[test]
fn a_passage_is_used_in_one_direction_and_those_who_wait_stand_clear() {
    for seed in 0..4 {
        let posed = halls(seed, 1.3, 5.0);
        let mesh = posed.bake();
        let mut throng = Throng::new(&mesh, [block(&posed, 8, 1.0, 5.0), block(&posed, 8, -1.0, 5.0)].concat());
        let mut ticks_of_waiting = 0;
        throng.run_watching(40.0, |throng| {
            let places: Vec<Vec3> = throng.positions().map(|position| posed.local(position)).collect();
            let has_inside = |group: &[Vec3]| group.iter().any(|place| place.z.abs() < 2.5);
            assert!(
                !(has_inside(&places[..8]) && has_inside(&places[8..])),
                "seed {seed}: both ways at {} s",
                throng.seconds
            );
            for (index, (agent, _)) in throng.members.iter().enumerate() {
                let Some(wait) = agent.waiting_for().filter(|wait| wait.reason == WaitReason::Oncoming) else {
                    continue;
                };
                assert_ne!(wait.agent < 8, index < 8, "it waits for one of its own side");
                if agent.velocity().length() < 0.05 {
                    ticks_of_waiting += 1;
                    let mouth = at(0.0, 0.0, 2.5f32.copysign(places[index].z));
                    assert!(places[index].distance(mouth) > 0.9, "seed {seed}: one waits at {}", places[index]);
                }
            }
        });
        assert!(ticks_of_waiting > 100);
    }
}

#[test]
fn one_against_an_endless_stream_gets_its_turn() {
    let posed = halls(5, 1.0, 2.0);
    let mesh = posed.bake();
    let stream = block(&posed, 30, 1.0, 2.0);
    let lone = (posed.world(at(0.0, 0.0, -14.0)), posed.world(at(9.0, 0.0, 3.0)));
    let mut throng = Throng::new(&mesh, [&[lone], &stream[..]].concat());
    while throng.members[0].0.status() != NavStatus::Arrived {
        throng.step();
        assert!(throng.seconds < 20.0, "it starves");
        for ((agent, pose), (_, goal)) in throng.members[1..].iter_mut().zip(&stream) {
            if posed.local(pose.position).z < -6.0 {
                let start = posed.world(at(posed.local(*goal).x, 0.0, 16.0 + (posed.local(*goal).z + 20.0) / 1.5));
                agent.warp(Some(&mesh), pose, start);
                agent.go_to(*goal, 0.0);
            }
        }
    }
    assert!(throng.seconds > 8.0, "the stream had the turn first");
}

#[test]
fn of_two_that_meet_inside_the_one_with_less_far_to_go_back_does_so_at_once() {
    for seed in 0..8 {
        let posed = halls(seed, 0.95 + 0.07 * seed as f32, 10.0);
        let mesh = posed.bake();
        let trips = [(3.5, -9.0), (2.0, 9.0)]
            .map(|(from, to)| (posed.world(at(0.0, 0.0, from)), posed.world(at(0.0, 0.0, to))));
        let mut throng = Throng::new(&mesh, trips);
        throng.run_for(0.3);
        assert_eq!(
            throng.members[0].0.waiting_for().map(|wait| (wait.agent, wait.reason)),
            Some((1, WaitReason::MakingWay))
        );
        assert!(throng.run(20.0) < 7.5, "seed {seed}");
    }
}

#[test]
fn one_that_leaves_a_dead_end_goes_before_one_that_enters_it() {
    for seed in 0..8 {
        let mut posed = halls(seed, 1.0 + 0.05 * seed as f32, 12.0);
        posed.slab(at(-1.0, 0.0, -6.0), at(1.0, 3.0, -5.0));
        let mesh = posed.bake();
        // The one that enters is nearer to its goal, and would have the turn.
        let trips = [(-1.0, -4.0), (-3.0, 12.0)]
            .map(|(from, to)| (posed.world(at(0.0, 0.0, from)), posed.world(at(0.0, 0.0, to))));
        let mut throng = Throng::new(&mesh, trips);
        assert!(throng.run(30.0) < 11.0 && throng.worst_miss < 0.15, "seed {seed}");
    }
}

#[test]
fn a_wider_passage_carries_both_directions_at_once() {
    for seed in 0..6 {
        let width = 1.9 + 0.4 * seed as f32;
        let posed = halls(seed, width, 8.0);
        let mesh = posed.bake();
        let mut throng = Throng::new(&mesh, [block(&posed, 20, 1.0, 8.0), block(&posed, 20, -1.0, 8.0)].concat());
        let mut most_each_way = 0;
        let seconds = throng.run_watching(60.0, |throng| {
            let inside = |group: &[(_, prowl_nav::Pose)]| {
                group.iter().filter(|(_, pose)| posed.local(pose.position).z.abs() < 4.0).count()
            };
            most_each_way = most_each_way.max(inside(&throng.members[..20]).min(inside(&throng.members[20..])));
        });
        assert!(most_each_way >= 4 && seconds < 28.0, "{width} m: {most_each_way} each way, {seconds} s");
    }
}

#[test]
fn agents_of_other_sizes_speeds_and_frame_rates_take_turns_too() {
    for (seed, radius, speed, acceleration, rate) in [
        (0, 0.15, 1.0, 12.0, 60.0),
        (1, 0.6, 8.0, 30.0, 30.0),
        (2, 0.4, 1.4, 2.0, 20.0),
        (3, 0.3, 5.0, 12.0, 10.0),
        (4, 0.4, 3.5, 12.0, 144.0),
    ] {
        let posed = halls(seed, 2.0 * radius + 0.2, 1.0);
        let mesh =
            NavMesh::bake(&posed.level, &BakeSettings { agent_radius: radius, ..BakeSettings::default() }).unwrap();
        let settings = NavSettings { radius, speed, acceleration, ..NavSettings::default() };
        let mut throng = Throng::with_settings(
            &mesh,
            &settings,
            [block(&posed, 10, 1.0, 1.0), block(&posed, 10, -1.0, 1.0)].concat(),
        );
        throng.dt = 1.0 / rate;
        let seconds = throng.run(120.0);
        assert!(seconds < 26.0 / speed + 20.0 * 3.5 * radius / speed + 10.0, "seed {seed}: {seconds} s");
    }
}

#[test]
fn an_agent_gets_around_one_that_cannot_move_if_there_is_room_and_gives_up_if_there_is_none() {
    for seed in 0..12 {
        let has_room = seed % 4 != 0;
        let posed = halls(seed, if has_room { 1.9 } else { 1.2 }, 8.0);
        let mesh = posed.bake();
        let side = if seed % 2 == 0 { 1.0 } else { -1.0 };
        let statue = posed.world(at(if has_room { 0.3 * side } else { 0.0 }, 0.0, 0.0));
        let walker = [3.5, -3.5].map(|z| posed.world(at(if has_room { 0.45 * side } else { 0.0 }, 0.0, z)));
        let mut throng = Throng::new(&mesh, [(statue, statue), walker.into()]);
        throng.members[0].0.settings.avoidance = false;
        throng.may_fail = true;
        throng.run_for(if has_room { 5.0 } else { 4.0 });
        let agent = &throng.members[1].0;
        if has_room {
            assert_eq!(agent.status(), NavStatus::Arrived, "seed {seed}");
        } else {
            assert_eq!(agent.waiting_for().map(|wait| (wait.agent, wait.reason)), Some((0, WaitReason::Blocked)));
            throng.run_for(8.0);
            assert_eq!(throng.members[1].0.status(), NavStatus::Failed);
        }
    }
}

#[test]
fn a_file_of_followers_keeps_its_pace_through_a_door() {
    for seed in 0..6 {
        let posed = halls(seed, 0.9 + 0.1 * seed as f32, 0.2 + seed as f32);
        let mesh = posed.bake();
        let goal = posed.world(at(0.0, 0.0, -20.0));
        let mut throng =
            Throng::new(&mesh, (0..5).map(|index| (posed.world(at(0.0, 0.0, 10.0 + 1.5 * index as f32)), goal)));
        throng.members[0].0.set_pace(0.4);
        for index in 1..5 {
            let leader = throng.members[index - 1].1.position;
            throng.members[index].0.follow(leader, 1.5);
        }
        while throng.seconds < 17.0 {
            for index in 1..5 {
                let leader = throng.members[index - 1].1.position;
                throng.members[index].0.move_goal(leader);
            }
            throng.step();
            let slowest = throng.members.iter().map(|(agent, _)| agent.velocity().length()).fold(f32::MAX, f32::min);
            assert!(throng.seconds < 4.0 || slowest > 1.0, "seed {seed}: {slowest} m/s at {} s", throng.seconds);
        }
    }
}

#[test]
fn two_that_come_at_a_slant_take_turns_in_a_thin_door_beside_a_wall() {
    for seed in 0..100 {
        let mut sizes = Posed::floor(1.0, seed).random;
        let width = sizes.between(0.9, 1.6);
        let mut posed = halls(seed, width, sizes.between(0.02, 0.3));
        posed.slab(at(width / 2.0 + sizes.between(0.1, 0.8), 0.0, -7.0), at(7.0, 3.0, 7.0));
        let mesh = posed.bake();
        let [first, second] = [1.0, -1.0].map(|side| {
            let angle = sizes.between(0.0, 1.3);
            posed.world(at(-libm::sinf(angle), 0.0, side * libm::cosf(angle)) * 3.0)
        });
        let mut throng = Throng::new(&mesh, [(first, second), (second, first)]);
        let mut has_waited = false;
        throng.run_watching(8.0, |throng| {
            let mut waits = throng.members.iter().filter_map(|(agent, _)| agent.waiting_for());
            has_waited |= throng.seconds < 1.0 && waits.any(|wait| wait.reason != WaitReason::Blocked);
        });
        assert!(has_waited, "seed {seed}");
    }
}

#[test]
fn a_crowd_walks_a_spiral_stair_without_stopping_on_it() {
    for seed in 0..12 {
        let mut random = Random::new(seed, 3);
        let placement = Placement::random(&mut random);
        let steps = 12 + random.below(8);
        let flight = Flight {
            kind: StairKind::Spiral { pole_radius: random.between(0.1, 0.5) },
            steps,
            rise: STORY_HEIGHT / steps as f32,
            width: random.between(1.0, 1.6),
            has_side_walls: seed % 2 == 0,
        };
        let mut solids = flight.solids(4.0);
        solids.push(Solid::slab(SolidKind::Floor, [-24.0, -4.0], [-0.2, 0.0], [-8.0, 10.0]));
        solids.push(Solid::slab(SolidKind::Floor, [4.0, 24.0], [STORY_HEIGHT - 0.2, STORY_HEIGHT], [-8.0, 10.0]));
        let solids: Vec<Solid> = solids.iter().map(|solid| placement.solid(solid)).collect();
        let mesh = NavMesh::bake(&geometry_of(&solids, false), &BakeSettings::default()).unwrap();
        let trip = |index: usize| {
            let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            let row = (index / 10) as f32;
            let z = (index / 2 % 5) as f32 * 1.5 - 2.0;
            let on_floor = |x: f32| placement.point(at(x, if x > 0.0 { STORY_HEIGHT } else { 0.0 }, z));
            (on_floor(side * (6.0 + 1.4 * row)), on_floor(-side * (21.0 - 1.4 * row)))
        };
        let mut throng = Throng::new(&mesh, (0..20).map(trip));
        let mut ticks_on_stair = 0;
        let mut slow_ticks = 0;
        let seconds = throng.run_watching(40.0, |throng| {
            for (agent, pose) in &throng.members {
                if (0.5..STORY_HEIGHT - 0.5).contains(&(pose.position.y - placement.offset.y)) {
                    ticks_on_stair += 1;
                    slow_ticks += u32::from(agent.velocity().length() < 0.5);
                }
            }
        });
        assert!(seconds < 23.0, "seed {seed}: {seconds} s");
        assert!(slow_ticks < ticks_on_stair / 20, "seed {seed}: slow for {slow_ticks} of {ticks_on_stair} ticks");
    }
}

#[test]
fn two_that_patrol_a_blind_corridor_pass_each_other_at_its_alcove() {
    for seed in 0..8 {
        let mut posed = Posed::floor(24.0, seed);
        let alcove = posed.random.between(-3.0, 2.0);
        posed.slab(at(-12.0, 0.0, -12.0), at(12.0, 3.0, -0.6));
        posed.slab(at(-12.0, 0.0, 2.0), at(12.0, 3.0, 12.0));
        posed.slab(at(-12.0, 0.0, 0.6), at(alcove, 3.0, 2.0));
        posed.slab(at(alcove + 1.2, 0.0, 0.6), at(12.0, 3.0, 2.0));
        let mesh = posed.bake();
        let [west, east] = [-9.0, 9.0].map(|x| posed.world(at(x, 0.0, 0.0)));
        let mut throng = Throng::new(&mesh, [(west, east), (east, west)]);
        let seconds = throng.run(40.0);
        assert!(seconds < 10.0, "seed {seed}: {seconds} s");
    }
}
