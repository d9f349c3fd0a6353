//! Lengths and speeds along the ground, the pace of a follower, and the velocity of an agent that the game moves.

use prowl_nav::{
    Crowd, Filter, Mover, NavAgent, NavMesh, NavSettings, NavStatus, Pose, Random, Transform, TriangleMesh, Vec3,
};

use crate::levels::{at, path};
use crate::posed::Posed;

const DT: f32 = 1.0 / 60.0;

/// A ridge or a flight of stairs up and down, between x = -6 and x = 6, with the walk over it from x = -7 to x = 7.
struct Hill {
    posed: Posed,
    mesh: NavMesh,
    length: f32,
}

fn hill(seed: u64) -> Hill {
    let mut posed = Posed::floor(18.0, seed);
    let height = posed.random.between(1.5, 4.5);
    if seed.is_multiple_of(2) {
        let profile = [(-6.0, 0.0), (0.0, height), (6.0, 0.0)];
        let vertices = profile.iter().flat_map(|&(x, y)| [-9.0, 9.0].map(|z| posed.world(at(x, y, z)))).collect();
        let ridge = TriangleMesh::new(vertices, vec![[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]]).unwrap();
        posed.level.add_mesh("ridge", &ridge, &Transform::default());
    } else {
        for step in 0..20 {
            let half = 6.0 - 0.3 * step as f32 - 0.15;
            posed.slab(at(-half, 0.0, -9.0), at(half, height * (step + 1) as f32 / 20.0, 9.0));
        }
    }
    Hill { mesh: posed.bake(), posed, length: 2.0 + 2.0 * at(6.0, height, 0.0).length() }
}

fn assert_near(found: f32, expected: f32, fraction: f32, what: &str) {
    assert!((found / expected - 1.0).abs() < fraction, "{what}: {found}, not {expected}");
}

#[test]
fn lengths_include_hills_and_stairs() {
    for seed in 0..8 {
        let Hill { posed, mesh, length } = hill(seed);
        let [start, goal] = [-7.0, 7.0].map(|x| posed.world(at(x, 0.0, 0.0)));
        let found = path(&mesh, start, goal);
        let asked = mesh.query(&Filter::default()).path_length(start, goal).unwrap().unwrap();
        let mut agent = NavAgent::default();
        agent.go_to(goal, 0.0);
        agent.update(Some(&mesh), &mut Pose { position: start, yaw: 0.0 }, DT);
        // The path and the agent can still be measured after their navmesh is gone.
        drop(mesh);
        for measured in [found.length(), asked, agent.remaining_distance(start)] {
            assert_near(measured, length, 0.02, &format!("seed {seed}"));
        }
    }
}

#[test]
fn speed_is_along_the_ground_whoever_moves_the_agent() {
    for seed in 0..6 {
        let Hill { posed, mesh, length } = hill(seed);
        let [start, goal] = [-7.0, 7.0].map(|x| posed.world(at(x, 0.0, 0.0)));
        for how in ["walks", "is driven", "is moved by the game"] {
            let mut agent = NavAgent::new(NavSettings { speed: 2.0, acceleration: 1e3, ..NavSettings::default() });
            let mut pose = Pose { position: start, yaw: 0.0 };
            agent.mover = if how == "is moved by the game" { Mover::Game } else { Mover::Itself };
            agent.go_to(posed.world(at(8.0, 0.0, 0.0)), 0.0);
            let mut seconds = 0.0;
            while posed.local(pose.position).x < 7.0 && seconds < 20.0 {
                if how == "is driven" {
                    agent.drive(Some(&mesh), &mut pose, (goal - start).normalize() * 2.0, DT);
                } else {
                    agent.update(Some(&mesh), &mut pose, DT);
                }
                if agent.mover == Mover::Game {
                    let wanted = pose.position + agent.desired_velocity() * DT;
                    pose.position = mesh.raycast(pose.position, wanted).unwrap().unwrap().end.position;
                }
                seconds += DT;
            }
            assert_near(seconds * 2.0, length, 0.03, &format!("seed {seed}, it {how}"));
        }
    }
}

#[test]
fn agents_that_avoid_each_other_on_a_slope_are_no_faster() {
    let Hill { posed, mesh, .. } = hill(2);
    let mut walkers = Vec::from_iter((0..12).map(|index| {
        let side = if index % 2 == 0 { 1.0 } else { -1.0 };
        let start = posed.world(at(3.0 + 2.5 * side, 9.0, (index / 2) as f32 - 3.0));
        let mut agent = NavAgent::default();
        agent.go_to(posed.world(at(3.0 - 2.5 * side, 9.0, 3.0 - (index / 2) as f32)), 0.0);
        (agent, Pose { position: mesh.closest_point(start, 20.0).unwrap().unwrap().position, yaw: 0.0 })
    }));
    let mut crowd = Crowd::default();
    for _ in 0..12 {
        let before = Vec::from_iter(walkers.iter().map(|(_, pose)| pose.position));
        for _ in 0..24 {
            crowd.gather(walkers.iter_mut().map(|(agent, pose)| (agent, &*pose)));
            for (agent, pose) in &mut walkers {
                crowd.advance(agent, Some(&mesh), pose, DT);
            }
        }
        for ((_, pose), before) in walkers.iter().zip(before) {
            assert!(pose.position.distance(before) / (24.0 * DT) < 3.5 * 1.05);
        }
    }
}

#[test]
fn a_follower_matches_the_pace_of_its_leader_and_stops_when_it_does() {
    for seed in 0..24 {
        let mut posed = Posed::floor(60.0, seed % 2);
        posed.random = Random::new(seed, 1);
        let mesh = posed.bake();
        let pace = posed.random.between(0.4, 3.1);
        let within = posed.random.between(1.0, 3.0);
        let think_every = [1, 6, 12][seed as usize / 3 % 3];
        let how = ["follow", "a goal that is moved", "a repeated order"][seed as usize % 3];
        let leader = |tick: u32| posed.world(at(-24.0 + pace * tick.min(840) as f32 * DT, 0.0, 0.0));
        let mut agent = NavAgent::default();
        let mut pose = Pose { position: posed.world(at(-24.5 - within, 0.0, 0.0)), yaw: 0.0 };
        let mut arrivals = 0;
        agent.follow(leader(0), within);
        for tick in 0..960 {
            if tick % think_every == 0 {
                let has_ended = agent.status() == NavStatus::Arrived || tick == 0;
                if how == "a repeated order" || (how == "a goal that is moved" && has_ended) {
                    agent.go_to(leader(tick), within);
                }
                agent.move_goal(leader(tick));
            }
            arrivals += agent.update(Some(&mesh), &mut pose, DT).iter().count();
            let what = format!("seed {seed}, {how}, tick {tick}");
            if (480..840).contains(&tick) {
                assert_near(agent.velocity().length(), pace, 0.2, &what);
                assert!(pose.position.distance(leader(tick)) < within + 0.3, "{what}");
            }
        }
        assert!(arrivals > 0 && agent.status() == NavStatus::Arrived && agent.velocity() == Vec3::ZERO, "seed {seed}");
        assert!((0.1..=within).contains(&pose.position.distance(leader(960))), "seed {seed}");
    }
}

#[test]
fn the_velocity_of_an_agent_that_the_game_moves_is_steady_at_any_frame_rate() {
    for (rate, jitter) in [(20.0, 0.0), (30.0, 0.0), (45.0, 0.0), (60.0, 0.3), (144.0, 0.0), (30.0, 0.3), (50.0, 0.1)] {
        let mut random = Random::new(rate as u64, 0);
        let velocity = Pose { position: Vec3::ZERO, yaw: random.between(0.0, 6.0) }.forward() * 3.0;
        let mut agent = NavAgent::default();
        agent.mover = Mover::Game;
        let mut pose = Pose::default();
        let mut game_time = 0.0;
        let mut tick_time = 0.0;
        while game_time < 5.0 {
            game_time += random.between(1.0 - jitter, 1.0 + jitter) / rate;
            pose.position = velocity * f32::min(game_time, 4.0);
            while tick_time + DT <= game_time {
                tick_time += DT;
                agent.update(None, &mut pose, DT);
                let what = format!("{rate} Hz, at {tick_time} s: {}", agent.velocity());
                if (0.6..3.9).contains(&tick_time) {
                    assert!(agent.velocity().distance(velocity) < 3.0 * (0.05 + jitter / 5.0), "{what}");
                } else if tick_time > 4.2 {
                    assert_eq!(agent.velocity(), Vec3::ZERO, "{what}");
                }
            }
        }
        pose.position += Vec3::X * 30.0;
        agent.update(None, &mut pose, DT);
        assert_eq!(agent.velocity(), Vec3::ZERO, "a teleport is not a movement");
    }
}
