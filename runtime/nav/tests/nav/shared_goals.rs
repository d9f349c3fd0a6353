//! Agents that are sent to the same point.

use std::f32::consts::TAU;

use prowl_nav::{NavStatus, Pose, Vec3};

use crate::levels::at;
use crate::narrow_places::{block, halls};
use crate::posed::Posed;
use crate::throng::Throng;

fn around(count: usize, index: usize, radius: f32) -> Vec3 {
    Pose { position: Vec3::ZERO, yaw: TAU * index as f32 / count as f32 }.forward() * radius
}

#[test]
fn a_few_that_come_from_all_sides_rest_around_their_goal_at_once() {
    for count in 2..=9 {
        let posed = Posed::floor(24.0, count as u64);
        let mesh = posed.bake();
        let goal = posed.world(Vec3::ZERO);
        let mut throng = Throng::new(&mesh, (0..count).map(|index| (posed.world(around(count, index, 8.0)), goal)));
        let seconds = throng.run(10.0);
        assert!(
            seconds < 4.0 && throng.worst_miss < 0.8 * (count as f32).sqrt(),
            "{count}: {seconds} s, {} m away",
            throng.worst_miss
        );
    }
}

#[test]
fn a_crowd_comes_to_rest_around_its_goal_and_stays_so_when_the_order_is_repeated() {
    for (seed, count, within) in [(0, 6, 0.0), (1, 20, 0.0), (2, 20, 1.0), (3, 60, 0.3), (4, 150, 0.0), (5, 30, 2.0)] {
        let posed = Posed::floor(50.0, seed);
        let mesh = posed.bake();
        let goal = posed.world(at(0.0, 0.0, -8.0));
        let start =
            |index: usize| posed.world(at((index % 10) as f32 * 1.3 - 6.0, 0.0, 2.0 + (index / 10) as f32 * 1.3));
        let mut throng = Throng::new(&mesh, (0..count).map(|index| (start(index), goal)));
        throng.crowd.path_budget = 0;
        let mut run_repeating = |seconds: u32| {
            for _ in 0..10 * seconds {
                for (agent, _) in throng.members.iter_mut().filter(|(agent, _)| agent.status() == NavStatus::Arrived) {
                    agent.go_to(goal, within);
                }
                throng.run_for(0.1);
            }
            throng.members.iter().map(|(_, pose)| *pose).collect::<Vec<Pose>>()
        };
        let at_rest = run_repeating(9 + count as u32 / 15);
        assert!(run_repeating(3) == at_rest, "{count} still move");
        assert_eq!(throng.count(NavStatus::Arrived), count);
        let farthest = throng.positions().map(|position| position.distance(goal)).fold(0.0, f32::max);
        assert!(farthest < within + (count as f32).sqrt(), "{count} reach {farthest} m from the goal");
    }
}

#[test]
fn those_around_a_goal_move_up_when_it_is_free_and_the_order_is_repeated() {
    let posed = Posed::floor(24.0, 0);
    let mesh = posed.bake();
    let goal = posed.world(Vec3::ZERO);
    let mut throng = Throng::new(&mesh, [(goal, goal), (posed.world(at(5.0, 0.0, 0.0)), goal)]);
    throng.run(5.0);
    assert_eq!(throng.members[0].1.position.with_y(0.0), goal, "the first keeps the goal");
    throng.members[0].0.go_to(posed.world(at(-5.0, 0.0, 0.0)), 0.0);
    throng.run(5.0);
    throng.members[1].0.go_to(goal, 0.0);
    throng.run(5.0);
    assert!(throng.members[1].1.position.distance(goal) < 0.15);
}

#[test]
fn one_that_rests_far_from_a_goal_or_beyond_a_wall_has_not_taken_it() {
    for seed in 0..6 {
        let mut posed = Posed::floor(30.0, seed);
        posed.slab(at(-4.0, 0.0, -0.02), at(4.0, 3.0, 0.02));
        let mesh = posed.bake();
        let goal = posed.world(at(0.0, 0.0, 0.45));
        let trips = [at(0.0, 0.0, 6.0), at(0.0, 0.0, 12.0), at(0.0, 0.0, -3.0)].map(|start| (posed.world(start), goal));
        let mut throng = Throng::new(&mesh, trips);
        throng.members[0].0.go_to(goal, 6.0);
        throng.members[2].0.go_to(posed.world(at(0.0, 0.0, -0.45)), 0.0);
        throng.run(10.0);
        assert!(throng.members[1].1.position.distance(goal) < 0.15, "seed {seed}");
    }
}

#[test]
fn routes_that_share_a_waypoint_do_not_fight_over_it() {
    for count in 2..=5 {
        let posed = Posed::floor(24.0, count as u64);
        let mesh = posed.bake();
        let middle = posed.world(Vec3::ZERO);
        let home = |index: usize| posed.world(around(count, index, 7.0));
        let mut throng = Throng::new(&mesh, (0..count).map(|index| (home(index), middle)));
        let legs = throng.run_legs(60.0, |index, legs| if legs.is_multiple_of(2) { middle } else { home(index) });
        // One agent alone walks 25 legs.
        assert!(legs.iter().all(|&legs| legs >= 22), "{legs:?}");
    }
}

#[test]
fn a_crowd_from_one_side_rests_all_around_its_goal() {
    for (seed, count) in [(0, 12), (1, 20), (2, 60), (3, 120)] {
        let posed = Posed::floor(60.0, seed);
        let mesh = posed.bake();
        let goal = posed.world(Vec3::ZERO);
        let start = |index: usize| at((index % 10) as f32 * 1.3 - 6.0, 0.0, 10.0 + (index / 10) as f32 * 1.3);
        let mut throng = Throng::new(&mesh, (0..count).map(|index| (posed.world(start(index)), goal)));
        throng.run(7.0 + count as f32 / 12.0);
        let off_center = (throng.positions().sum::<Vec3>() / count as f32).distance(goal);
        assert!(off_center < 0.25 * (count as f32).sqrt(), "{count}: {off_center} m");
    }
}

#[test]
fn a_group_goes_into_a_room_that_has_space_for_it_and_waits_outside_one_that_has_none() {
    for seed in 0..40 {
        let mut sizes = Posed::floor(1.0, seed).random;
        let mut posed = halls(seed, sizes.between(0.9, 2.5), 0.3);
        let is_closet = seed % 4 == 3;
        let [half_width, depth] = if is_closet { [1.0, 2.2] } else { [5.0, 6.0] };
        posed.slab(at(-22.0, 0.0, -22.0), at(22.0, 3.0, -depth));
        posed.slab(at(-22.0, 0.0, -depth), at(-half_width, 3.0, 0.0));
        posed.slab(at(half_width, 0.0, -depth), at(22.0, 3.0, 0.0));
        let mesh = posed.bake();
        let reach = if is_closet { 0.0 } else { 2.0 };
        let goal = posed.world(at(sizes.between(-reach, reach), 0.0, -1.5 - sizes.between(0.0, reach)));
        let count = 8 + seed as usize % 10;
        let mut throng = Throng::new(&mesh, block(&posed, count, 1.0, 0.3).into_iter().map(|(start, _)| (start, goal)));
        let seconds = throng.run(40.0);
        let inside = throng.positions().filter(|&position| posed.local(position).z < 0.0).count();
        assert!(inside >= if is_closet { 2 } else { count }, "seed {seed}: {inside} of {count} are inside");
        assert!(seconds < 8.0 + 0.8 * count as f32, "seed {seed}: {seconds} s for {count}");
    }
}
