use prowl_nav::{Mover, NavAgent, NavEvent, NavMesh, NavSettings, NavStatus, Pose, Vec3};

use crate::levels::{add, at, bake, floor, path, scattered, two_stories, volume};

const DT: f32 = 1.0 / 60.0;

/// Every position on the way, and how the walk ended.
fn walk(agent: &mut NavAgent, mesh: Option<&NavMesh>, start: Vec3) -> (Vec<Vec3>, NavEvent) {
    let (mut pose, mut trail) = (Pose { position: start, yaw: 0.0 }, vec![start]);
    while trail.len() < 6000 {
        let ending = agent.update(mesh, &mut pose, DT);
        trail.push(pose.position);
        if let Some(ending) = ending {
            return (trail, ending);
        }
    }
    panic!("the agent is stuck at {}", pose.position);
}

fn sent_to(goal: Vec3, settings: NavSettings) -> NavAgent {
    let mut agent = NavAgent::new(settings);
    agent.go_to(goal, 0.0);
    agent
}

#[test]
fn an_agent_walks_its_path_with_its_feet_on_the_mesh() {
    for level in (0..8).map(scattered).chain([two_stories()]) {
        let (mesh, mut random) = (bake(&level, 32), prowl_nav::Random::new(5, 0));
        for _ in 0..8 {
            let [start, goal] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap());
            let (trail, ending) =
                walk(&mut sent_to(goal.position, NavSettings::default()), Some(&mesh), start.position);
            assert_eq!(ending == NavEvent::DestinationReached, mesh.are_connected(&start, &goal));
            assert!(
                trail[trail.len() - 1].distance(path(&mesh, start.position, goal.position).corners().last().unwrap())
                    < 0.15
            );
            assert!(trail.iter().all(|&feet| mesh.is_on_mesh(feet, 0.01).unwrap()));
            assert!(trail.windows(2).all(
                |step| (step[1] - step[0]).with_y(0.0).length() < 3.51 * DT && (step[1].y - step[0].y).abs() < 0.5
            ));
        }
    }
}

#[test]
fn a_goal_overhead_is_reached_only_on_its_story() {
    let (trail, ending) = walk(
        &mut sent_to(at(4.0, 3.0, 0.0), NavSettings::default()),
        Some(&bake(&two_stories(), 96)),
        at(4.0, 0.0, 0.0),
    );
    assert_eq!(ending, NavEvent::DestinationReached);
    assert!(trail[trail.len() - 1].distance(at(4.0, 3.0, 0.0)) < 0.15);
}

#[test]
fn a_step_longer_than_the_stopping_distance_does_not_overshoot() {
    let mut agent = sent_to(
        at(7.03, 0.0, 0.0),
        NavSettings { speed: 90.0, acceleration: 1e5, stopping_distance: 0.01, ..NavSettings::default() },
    );
    let (trail, ending) = walk(&mut agent, Some(&bake(&floor(20.0), 96)), Vec3::ZERO);
    assert_eq!((ending, agent.status()), (NavEvent::DestinationReached, NavStatus::Arrived));
    assert!(trail.is_sorted_by(|a, b| a.x <= b.x) && (trail[trail.len() - 1].x - 7.02).abs() < 0.002);
}

#[test]
fn a_new_mesh_makes_a_walking_agent_plan_again() {
    let mut level = floor(20.0);
    let (open, mut pose) = (bake(&level, 16), Pose { position: at(-8.0, 0.0, 0.0), yaw: 0.0 });
    add(&mut level, at(1.0, 6.0, 8.0), at(4.0, 0.0, 0.0), Vec3::ZERO);
    let mut agent = sent_to(at(8.0, 0.0, 0.0), NavSettings::default());
    (0..30).for_each(|_| assert_eq!(agent.update(Some(&open), &mut pose, DT), None));
    let (trail, ending) = walk(&mut agent, Some(&bake(&level, 16)), pose.position);
    assert_eq!(ending, NavEvent::DestinationReached);
    assert!(trail.iter().any(|feet| feet.z.abs() > 4.0));
}

#[test]
fn with_no_mesh_an_agent_walks_straight() {
    let (trail, ending) = walk(&mut sent_to(at(3.0, 0.0, 3.0), NavSettings::default()), None, Vec3::ZERO);
    assert_eq!(ending, NavEvent::DestinationReached);
    assert!(trail.iter().all(|feet| feet.x == feet.z) && trail[trail.len() - 1].x > 2.9);
}

#[test]
fn a_driven_agent_slides_along_a_wall() {
    let (mesh, mut agent, mut pose) = (bake(&floor(20.0), 16), NavAgent::default(), Pose::default());
    (0..240).for_each(|_| agent.drive(Some(&mesh), &mut pose, at(6.0, 0.0, 1.0), DT));
    assert!(pose.position.distance(at(9.6, 0.0, 4.0)) < 0.05, "{pose:?}");
}

/// The events of some seconds.
fn run(agent: &mut NavAgent, mesh: &NavMesh, pose: &mut Pose, seconds: f32) -> Vec<NavEvent> {
    (0..(seconds / DT) as u32).filter_map(|_| agent.update(Some(mesh), pose, DT)).collect()
}

#[test]
fn only_a_change_to_a_tile_on_its_path_makes_it_plan_again() {
    let mut level = floor(40.0);
    add(&mut level, at(1.0, 6.0, 20.0), Vec3::ZERO, Vec3::ZERO);
    let (base, mut pose) = (bake(&level, 16), Pose { position: at(-8.0, 0.0, 1.0), yaw: 0.0 });
    let (mut agent, mut crowd) = (sent_to(at(8.0, 0.0, 1.0), NavSettings::default()), prowl_nav::Crowd::default());
    run(&mut agent, &base, &mut pose, 0.5);
    // A plan shows by its picking up a goal that has moved too little to be planned for by itself.
    agent.move_goal(at(8.04, 0.0, 1.0));
    for (place, expected) in [(at(-15.0, 0.0, -15.0), 8.0), (at(4.0, 0.0, 6.0), 8.04)] {
        let carved = base.carve([volume(place, Vec3::ONE, 0.0)]);
        for _ in 0..3 {
            crowd.gather([(&mut agent, &pose)]);
            crowd.advance(&mut agent, Some(&carved), &mut pose, DT);
        }
        assert_eq!(agent.remaining_corners().last().unwrap().x, expected);
    }
}

#[test]
fn an_obstacle_put_on_a_walking_agent_moves_it_aside_and_it_goes_on() {
    let (base, mut pose) = (bake(&floor(30.0), 32), Pose { position: at(-8.0, 0.0, 0.0), yaw: 0.0 });
    let mut agent = sent_to(at(12.0, 0.0, 0.0), NavSettings::default());
    run(&mut agent, &base, &mut pose, 1.0);
    let carved = base.carve([volume(pose.position + Vec3::X, at(6.0, 2.0, 6.0), 10.0)]);
    let (trail, ending) = walk(&mut agent, Some(&carved), pose.position);
    assert_eq!(ending, NavEvent::DestinationReached);
    assert!(trail[1..].iter().all(|&feet| carved.is_on_mesh(feet, 0.01).unwrap()));
}

#[test]
fn a_game_can_move_it_by_its_desired_velocity() {
    let mesh = bake(&two_stories(), 40);
    let settings = NavSettings { capsule_height: Some(2.0), ..NavSettings::default() };
    let (mut agent, mut pose) = (sent_to(at(4.0, 3.0, 3.0), settings), Pose { position: at(4.0, 1.0, 0.0), yaw: 0.0 });
    agent.mover = Mover::Game;
    let mut velocity = Vec3::ZERO;
    let ending = (0..1200).find_map(|_| {
        // A controller that is slow to answer, and keeps to the floor.
        velocity = velocity.lerp(agent.desired_velocity(), 0.3);
        let feet = pose.position - Vec3::Y;
        pose.position = mesh.raycast(feet, feet + velocity * DT).unwrap().unwrap().end.position + Vec3::Y;
        let placed = pose.position;
        agent.update(Some(&mesh), &mut pose, DT).inspect(|_| assert_eq!(pose.position, placed))
    });
    assert_eq!((ending, agent.desired_velocity()), (Some(NavEvent::DestinationReached), Vec3::ZERO));
    assert!(pose.position.distance(at(4.0, 4.0, 3.0)) < 0.2, "{pose:?}");
}

#[test]
fn a_stuck_agent_fails_after_a_few_tries() {
    let (mesh, mut agent, mut pose) =
        (bake(&floor(20.0), 96), sent_to(at(8.0, 0.0, 0.0), NavSettings::default()), Pose::default());
    agent.mover = Mover::Game;
    assert_eq!(run(&mut agent, &mesh, &mut pose, 5.0), []);
    assert!(agent.has_path() && agent.desired_velocity().x > 3.0);
    assert_eq!(run(&mut agent, &mesh, &mut pose, 5.0), [NavEvent::PathFailed]);
    assert_eq!((agent.status(), agent.has_path(), agent.desired_velocity()), (NavStatus::Failed, false, Vec3::ZERO));
}

#[test]
fn a_wanderer_keeps_to_its_circle_and_pauses() {
    let (mesh, mut agent, mut pose) = (bake(&floor(30.0), 96), NavAgent::default(), Pose::default());
    agent.wander(Vec3::ZERO, 4.0, 1.0, 7);
    let (mut arrivals, mut resting) = (0, 0);
    for _ in 0..3600 {
        arrivals += agent.update(Some(&mesh), &mut pose, DT).iter().count();
        resting += usize::from(agent.status() == NavStatus::Arrived);
        assert!(pose.position.length() <= 4.0);
    }
    assert!(arrivals > 15 && (45..75).contains(&(resting / arrivals)), "{arrivals} arrivals, {resting} ticks at rest");
}

#[test]
fn an_agent_flees_along_a_wall_and_fails_when_cornered() {
    let (mesh, mut agent) = (bake(&floor(20.0), 96), NavAgent::default());
    let (mut pose, threat) = (Pose { position: at(8.0, 0.0, 0.0), yaw: 0.0 }, at(6.0, 0.0, 0.0));
    agent.flee(threat, 8.0);
    assert_eq!(run(&mut agent, &mesh, &mut pose, 5.0), [NavEvent::DestinationReached]);
    assert!((8.0..8.2).contains(&pose.position.distance(threat)) && pose.position.x > 6.0);
    agent.flee(threat, 50.0);
    assert_eq!(run(&mut agent, &mesh, &mut pose, 20.0), [NavEvent::PathFailed]);
}

#[test]
fn a_warp_snaps_to_the_mesh_and_ends_the_order() {
    let (mesh, mut pose) = (bake(&two_stories(), 96), Pose::default());
    let mut agent = sent_to(Vec3::X, NavSettings { feet_offset: Some(0.5), ..NavSettings::default() });
    assert!(!agent.warp(Some(&mesh), &mut pose, at(99.0, 0.0, 0.0)) && agent.status() == NavStatus::Pending);
    assert!(agent.warp(Some(&mesh), &mut pose, at(4.0, 3.8, 0.0)));
    assert_eq!((pose.position, agent.status()), (at(4.0, 3.5, 0.0), NavStatus::Idle));
}

#[test]
fn a_chase_never_fails_while_the_chaser_makes_progress() {
    let mesh = bake(&floor(240.0), 96);
    for (mesh, repath_interval) in [(Some(&mesh), 0.0), (Some(&mesh), 0.1), (None, 0.25)] {
        let mut agent = sent_to(at(5.0, 0.0, 0.0), NavSettings { repath_interval, ..NavSettings::default() });
        let mut pose = Pose::default();
        for tick in 0..900 {
            agent.move_goal(at(5.0 + 6.0 * tick as f32 * DT, 0.0, 0.0));
            assert_eq!(agent.update(mesh, &mut pose, DT), None);
        }
        assert!(pose.position.x > 45.0);
    }
}
