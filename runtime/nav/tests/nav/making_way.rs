//! Agents without an order, which others must get past.

use prowl_nav::{NavStatus, Vec3};

use crate::levels::at;
use crate::narrow_places::{block, halls};
use crate::posed::Posed;
use crate::throng::Throng;

#[test]
fn idle_agents_leave_a_passage_and_go_back_to_their_places() {
    for seed in 0..12 {
        let posed = halls(seed, 0.95 + 0.05 * seed as f32, 6.0);
        let mesh = posed.bake();
        let posts: Vec<Vec3> =
            [1.0, -0.5, -2.0].into_iter().take(1 + seed as usize % 3).map(|z| posed.world(at(0.0, 0.0, z))).collect();
        let walker = (posed.world(at(1.0, 0.0, 9.0)), posed.world(at(-1.0, 0.0, -12.0)));
        let mut throng = Throng::new(&mesh, posts.iter().map(|&post| (post, post)).chain([walker]));
        if seed % 4 == 3 {
            throng.let_the_game_move();
        }
        assert!(throng.run(20.0) < 9.0, "seed {seed}");
        throng.run_for(12.0);
        for ((agent, pose), post) in throng.members.iter().zip(&posts) {
            assert!(pose.position.distance(*post) < 0.15, "seed {seed}: it stands at {}", posed.local(pose.position));
            assert!(pose.yaw.abs() < 0.01, "seed {seed}: it has turned");
            assert_eq!((agent.status(), agent.desired_velocity()), (NavStatus::Arrived, Vec3::ZERO));
        }
    }
}

#[test]
fn a_guard_whose_order_is_repeated_makes_way_too() {
    for seed in 0..6 {
        let posed = halls(seed, 1.0 + 0.1 * seed as f32, if seed % 2 == 0 { 0.2 } else { 4.0 });
        let mesh = posed.bake();
        let post = posed.world(Vec3::ZERO);
        let mut throng =
            Throng::new(&mesh, [(post, post), (posed.world(at(1.0, 0.0, 9.0)), posed.world(at(-1.0, 0.0, -12.0)))]);
        for _ in 0..140 {
            throng.members[0].0.go_to(post, 0.0);
            throng.run_for(0.1);
        }
        assert_eq!(throng.count(NavStatus::Arrived), 2, "seed {seed}");
        assert!(throng.members[0].1.position.distance(post) < 0.15, "seed {seed}");
    }
}

#[test]
fn idle_agents_come_out_of_a_passage_for_one_that_will_stay_behind_them() {
    for seed in 0..24 {
        let mut posed = halls(seed, 0.95 + 0.025 * seed as f32, 12.0);
        let is_dead_end = seed % 4 != 3;
        if is_dead_end {
            posed.slab(at(-1.0, 0.0, -6.0), at(1.0, 3.0, -5.0));
        }
        let mesh = posed.bake();
        let first = posed.random.between(-3.0, 1.0);
        let posts = (0..1 + seed % 3).map(|index| posed.world(at(0.0, 0.0, first + 1.5 * index as f32)));
        let walker = (posed.world(at(3.0, 0.0, 14.0)), posed.world(at(0.0, 0.0, -4.5)));
        let trips: Vec<_> = posts.map(|post| (post, post)).chain([walker]).collect();
        let mut throng = Throng::new(&mesh, trips.clone());
        if seed % 5 == 4 {
            throng.let_the_game_move();
        }
        throng.run_for(0.5);
        let is_repeated = seed % 2 == 1;
        for _ in 0..250 {
            for ((agent, _), (post, _)) in throng.members.iter_mut().zip(&trips).take(trips.len() - 1) {
                if is_repeated {
                    agent.go_to(*post, 0.0);
                } else {
                    assert_eq!((agent.status(), agent.destination()), (NavStatus::Arrived, None));
                }
            }
            throng.run_for(0.1);
        }
        assert_eq!(throng.count(NavStatus::Arrived), trips.len(), "seed {seed}");
        for (position, (_, goal)) in throng.positions().zip(&trips) {
            assert!(position.distance(*goal) < 0.2, "seed {seed}: one stands at {}", posed.local(position));
        }
    }
}

#[test]
fn an_agent_that_an_obstacle_pushes_into_another_parts_from_it() {
    for seed in 0..8 {
        let mut posed = Posed::floor(16.0, seed);
        let mesh = posed.bake();
        let beside = posed.random.between(-0.3, 0.3);
        let places = [at(0.8, 0.0, 0.0), at(1.7, 0.0, beside)].map(|place| posed.world(place));
        let with_crate = mesh.carve([posed.obstacle(Vec3::ZERO, at(2.0, 1.0, 4.0))]);
        let mut throng = Throng::new(&mesh, places.map(|place| (place, place)));
        throng.run(1.0);
        throng.mesh = &with_crate;
        throng.run_for(8.0);
        let [first, second] = [0, 1].map(|index| throng.members[index].1.position);
        assert!(first.distance(second) > 0.72 && second.distance(places[1]) < 1.0, "seed {seed}: {first}, {second}");
        assert!(throng.members.iter().all(|(agent, _)| agent.velocity() == Vec3::ZERO), "seed {seed}");
    }
}

#[test]
fn chasers_do_not_shove_their_target_down_a_passage() {
    for seed in 0..6 {
        let posed = halls(seed, 1.0 + 0.1 * seed as f32, 12.0);
        let mesh = posed.bake();
        let target = posed.world(Vec3::ZERO);
        let chasers = block(&posed, 5, 1.0, 12.0).into_iter().map(|(start, _)| (start, target));
        let mut throng = Throng::new(&mesh, [(target, target)].into_iter().chain(chasers));
        for _ in 0..100 {
            for (agent, _) in throng.members[1..]
                .iter_mut()
                .filter(|(agent, _)| agent.destination() != Some(target) || throng.seconds == 0.0)
            {
                agent.go_to(target, 1.5);
            }
            throng.run_for(0.15);
        }
        assert!(throng.members[0].1.position.distance(target) < 0.05, "seed {seed}");
        assert_eq!(throng.count(NavStatus::Arrived), 6, "seed {seed}");
    }
}
