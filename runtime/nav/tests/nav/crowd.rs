use std::f32::consts::TAU;

use prowl_nav::{Geometry, NavMesh, NavSettings, NavStatus, Pose, Random, Vec3};

use crate::levels::{add, at, bake, floor, two_stories};
use crate::throng::Throng;

fn wall(level: &mut Geometry, from: [f32; 2], to: [f32; 2]) {
    let (from, to) = (at(from[0], -1.0, from[1]), at(to[0], 3.0, to[1]));
    add(level, (to - from).abs(), from.midpoint(to), Vec3::ZERO);
}

/// Rooms on both sides of a corridor 20 m long.
fn two_rooms(width: f32) -> NavMesh {
    let mut level = Geometry::default();
    add(&mut level, at(56.0, 1.0, 18.0), at(0.0, -0.5, 0.0), Vec3::ZERO);
    [-1.0, 1.0].into_iter().for_each(|side| wall(&mut level, [-10.0, side * width / 2.0], [10.0, side * 9.0]));
    bake(&level, 96)
}

/// Each starts on a grid in one room, and heads for someone's place in the other.
fn swap(each_side: usize, random: &mut Random) -> Vec<(Vec3, Vec3)> {
    let mut places = |side: f32| {
        let grid = (0..each_side)
            .map(|index| at(side * (14.0 + 1.3 * (index / 10) as f32), 0.0, 1.3 * (index % 10) as f32 - 5.85));
        let mut places: Vec<_> = grid
            .map(|place| (random.unit(), place + at(random.between(-0.2, 0.2), 0.0, random.between(-0.2, 0.2))))
            .collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        places.into_iter().map(|(_, place)| place)
    };
    let eastward = places(-1.0).zip(places(1.0));
    eastward.chain(places(1.0).zip(places(-1.0))).collect()
}

/// Those who come early may be nudged aside afterward by those who come late.
fn assert_arrived_within(throng: &Throng, meters: f32) {
    assert!(throng.worst_miss < meters, "one arrived {} m from its goal", throng.worst_miss);
}

#[test]
fn two_groups_of_fifty_swap_rooms_through_a_corridor() {
    let mesh = two_rooms(4.0);
    for seed in 0..10 {
        let trips = swap(50, &mut Random::new(seed, 0));
        let mut throng = Throng::new(&mesh, trips);
        println!("seed {seed}: {:.0} s", throng.run(180.0));
        assert_arrived_within(&throng, 0.15);
    }
}

#[test]
fn two_hundred_on_a_circle_cross_to_the_far_side() {
    let mesh = bake(&floor(80.0), 96);
    for seed in 0..10 {
        let mut random = Random::new(seed, 0);
        // The first seed is perfectly symmetric, which is the hardest case.
        let trips = (0..200).map(|index| {
            let start = Pose { position: Vec3::ZERO, yaw: TAU * index as f32 / 200.0 }.forward() * 32.0;
            (start * (1.0 + random.between(-0.002, 0.002) * seed as f32), -start)
        });
        let mut throng = Throng::new(&mesh, trips);
        println!("seed {seed}: {:.0} s", throng.run(180.0));
        assert_arrived_within(&throng, 0.15);
    }
}

#[test]
fn small_groups_pass_in_a_corridor_two_abreast() {
    let mesh = two_rooms(2.0);
    for seed in 0..10 {
        println!("seed {seed}: {:.0} s", Throng::new(&mesh, swap(10, &mut Random::new(seed, 0))).run(180.0));
    }
}

#[test]
fn two_pass_in_an_l_shaped_corridor_and_stay_on_the_mesh() {
    let mut level = floor(20.0);
    wall(&mut level, [-10.0, -10.0], [7.0, 7.0]);
    let (mesh, ends) = (bake(&level, 32), [at(-8.0, 0.0, 8.0), at(8.0, 0.0, -8.0)]);
    let trips = [(ends[0], ends[1]), (ends[1], ends[0])];
    let mut throng = Throng::new(&mesh, trips);
    assert!(throng.run(12.0) > 8.0);
    assert_arrived_within(&throng, 0.15);
}

#[test]
fn many_agents_sent_to_one_point_settle() {
    let (mesh, mut random) = (bake(&floor(60.0), 96), Random::new(1, 0));
    let trips: Vec<_> = swap(40, &mut random).into_iter().map(|(start, _)| (start, Vec3::ZERO)).collect();
    let mut throng = Throng::new(&mesh, trips);
    throng.run(20.0);
    assert_arrived_within(&throng, 7.0);
    throng.run_for(3.0);
    let settled: Vec<Vec3> = throng.positions().collect();
    throng.run_for(1.0);
    assert!(throng.positions().eq(settled), "they still shove");
}

#[test]
fn the_last_to_a_tight_formation_push_their_way_in() {
    let mesh = bake(&floor(60.0), 96);
    let place = |index: usize| at((index / 10) as f32, 0.0, (index % 10) as f32);
    for seed in 0..5 {
        let mut throng = Throng::new(
            &mesh,
            (0..60).map(|index| (place((index * 7 + seed) % 60) - Vec3::X * 25.0, place(59 - index))),
        );
        println!("formation {seed}: {:.0} s", throng.run(90.0));
        assert_arrived_within(&throng, 2.0);
    }
}

#[test]
fn agents_on_another_story_are_ignored() {
    let mesh = bake(&two_stories(), 96);
    let mut throng =
        Throng::new(&mesh, [(at(1.0, 0.0, 3.0), at(7.0, 0.0, 3.0)), (at(7.0, 3.0, 3.0), at(1.0, 3.0, 3.0))]);
    throng.run(3.0);
    assert!(throng.positions().all(|position| position.z == 3.0));
}

#[test]
fn the_lighter_gives_way_and_one_with_no_avoidance_does_not() {
    let (mesh, ends) = (bake(&floor(30.0), 96), [at(-6.0, 0.0, 0.0), at(6.0, 0.0, 0.0)]);
    let swerves = |change: fn(&mut NavSettings)| {
        let (mut throng, mut widest) = (Throng::new(&mesh, [(ends[0], ends[1]), (ends[1], ends[0])]), [0.0f32; 2]);
        change(&mut throng.members[0].0.settings);
        for _ in 0..300 {
            throng.step();
            throng.positions().zip(&mut widest).for_each(|(position, widest)| *widest = widest.max(position.z.abs()));
        }
        assert_eq!(throng.count(NavStatus::Arrived), 2);
        widest
    };
    let ([heavy, light], [blind, other]) =
        (swerves(|one| one.avoidance_weight = 10.0), swerves(|one| one.avoidance = false));
    assert!(light > 2.0 * heavy && blind == 0.0 && other > 0.7, "{heavy} {light} {blind} {other}");
}

#[test]
fn an_agent_that_stands_in_a_doorway_makes_way() {
    let mut level = floor(20.0);
    [-1.0, 1.0].into_iter().for_each(|side| wall(&mut level, [-0.2, side * 0.6], [0.2, side * 10.0]));
    let mesh = bake(&level, 96);
    Throng::new(&mesh, [(at(-5.0, 0.0, 0.0), at(5.0, 0.0, 0.0)), (Vec3::ZERO, Vec3::ZERO)]).run(10.0);
}

#[test]
fn agents_that_start_on_one_spot_come_apart() {
    let mesh = bake(&floor(40.0), 96);
    let mut throng = Throng::new(&mesh, (0..30).map(|index| (Vec3::ZERO, at(15.0, 0.0, index as f32 - 15.0))));
    // So many cannot be clear of each other within a second.
    for _ in 0..240 {
        throng.step();
        throng.overlaps.clear();
    }
    throng.run(20.0);
}

#[test]
fn searches_past_the_budget_wait_oldest_first() {
    let mesh = bake(&floor(60.0), 96);
    let mut throng = Throng::new(&mesh, swap(10, &mut Random::new(0, 0)));
    throng.step();
    assert_eq!((throng.count(NavStatus::Moving), throng.count(NavStatus::Pending)), (8, 12));
    // These come first in the list, but have now waited least.
    throng.members[..8].iter_mut().for_each(|(agent, _)| _ = agent.go_to(Vec3::ZERO, 0.0));
    throng.step();
    let moving = throng.members.iter().enumerate().filter(|(_, (agent, _))| agent.has_path()).map(|(index, _)| index);
    assert!(moving.eq(8..16));
    throng.crowd.path_budget = 0;
    throng.step();
    assert_eq!(throng.count(NavStatus::Pending), 0);
}

#[test]
fn an_agent_that_stands_below_a_goal_has_not_taken_it() {
    let mut level = two_stories();
    // The way to the ramp is a passage under the goal, too narrow to pass in.
    for z in [-0.9, 0.9] {
        add(&mut level, at(7.0, 2.0, 0.2), at(5.0, 1.0, z), Vec3::ZERO);
    }
    add(&mut level, at(0.2, 2.0, 2.0), at(8.4, 1.0, 0.0), Vec3::ZERO);
    let (mesh, below) = (bake(&level, 96), at(4.0, 0.0, 0.0));
    let mut throng = Throng::new(&mesh, [(below, below), (at(7.0, 0.0, 0.0), at(4.0, 3.0, 0.0))]);
    throng.run(40.0);
    assert!(throng.members[1].1.position.y > 2.5);
}
