use prowl_runtime::Vec3;
use prowl_runtime::math::Pose;
use prowl_runtime::nav::{NavAgent, NavEvent, NavMesh, NavSettings, NavStatus};

use crate::levels::{add, at, bake, floor, path, scattered, two_storeys};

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
    for level in (0..8).map(scattered).chain([two_storeys()]) {
        let (mesh, mut random) = (bake(&level, 32), prowl_runtime::math::Random::new(5, 0));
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
fn a_goal_overhead_is_reached_only_on_its_storey() {
    let (trail, ending) = walk(
        &mut sent_to(at(4.0, 3.0, 0.0), NavSettings::default()),
        Some(&bake(&two_storeys(), 96)),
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
    assert!(pose.position.distance(at(9.4, 0.0, 4.0)) < 0.05, "{pose:?}");
}
