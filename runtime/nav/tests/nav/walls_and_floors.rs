//! "Nearest" and "near enough" respect walls and floors.

use prowl_nav::{NavAgent, NavEvent, NavMesh, Pose, Vec3};

use crate::levels::{at, path};
use crate::posed::Posed;

const DT: f32 = 1.0 / 60.0;

struct Walk {
    /// Each position, from before the level was turned.
    trail: Vec<Vec3>,
    end: Vec3,
    has_arrived: bool,
}

fn walk(posed: &Posed, mesh: &NavMesh, start: Vec3, order: impl FnOnce(&mut NavAgent)) -> Walk {
    let mut agent = NavAgent::default();
    let mut pose = Pose { position: posed.world(start), yaw: 0.0 };
    let mut trail = Vec::new();
    order(&mut agent);
    for _ in 0..3000 {
        let event = agent.update(Some(mesh), &mut pose, DT);
        let end = posed.local(pose.position);
        trail.push(end);
        if let Some(event) = event {
            return Walk { trail, end, has_arrived: event == NavEvent::DestinationReached };
        }
    }
    panic!("the agent is stuck at {}", posed.local(pose.position));
}

fn go(posed: &Posed, mesh: &NavMesh, start: Vec3, goal: Vec3, within: f32) -> Walk {
    walk(posed, mesh, start, |agent| _ = agent.go_to(posed.world(goal), within))
}

#[test]
fn a_point_in_the_air_belongs_to_the_floor_beneath_it() {
    for seed in 0..10 {
        let mut posed = Posed::floor(14.0, seed);
        let top = posed.random.between(if seed % 2 == 0 { 0.8 } else { 2.3 }, 3.0);
        posed.slab(at(0.0, if seed % 2 == 0 { 0.0 } else { top - 0.2 }, -4.0), at(5.0, top, 4.0));
        for mesh in posed.bake_both() {
            for _ in 0..40 {
                let beside = at(posed.random.between(-1.5, -0.35), posed.random.between(0.0, 4.0), 0.0);
                let on_top = at(posed.random.between(0.1, 2.0), top, posed.random.between(-3.0, 3.0));
                for (point, floor) in [(beside, 0.0), (on_top, top)] {
                    let found = mesh.closest_point(posed.world(point), 5.0).unwrap().unwrap().position;
                    assert!((found.y - floor).abs() < 0.15, "seed {seed}: {point} gives {}", posed.local(found));
                }
                let end = path(&mesh, posed.world(at(-5.0, 0.0, 0.0)), posed.world(beside)).corners().last().unwrap();
                assert!(posed.local(end).distance(beside.with_y(0.0)) < 0.4, "seed {seed}: {beside}");
            }
            assert!(go(&posed, &mesh, at(-5.0, 0.0, 0.0), at(-1.0, 3.5, 0.0), 0.5).has_arrived);
        }
    }
}

#[test]
fn a_point_beside_a_wall_belongs_to_its_own_side() {
    for seed in 0..10 {
        let mut posed = Posed::floor(10.0, seed);
        posed.slab(at(-5.0, 0.0, -0.03), at(5.0, 3.0, 0.03));
        posed.slab(at(-0.03, 0.0, 0.0), at(0.03, 3.0, 5.0));
        // This leaves a niche that is too narrow for the agent.
        posed.slab(at(2.0, 0.0, 0.5), at(4.0, 3.0, 1.5));
        let [_, mesh] = posed.bake_both();
        for _ in 0..100 {
            let point = at(posed.random.between(0.04, 3.0), 0.0, posed.random.between(0.04, 0.4));
            let found = posed.local(mesh.closest_point(posed.world(point), 3.0).unwrap().unwrap().position);
            assert!(found.x > 0.0 && found.z > 0.0, "seed {seed}: {point} gives {found}");
        }
    }
}

#[test]
fn an_agent_does_not_arrive_with_a_wall_between() {
    for seed in 0..12 {
        let mut posed = Posed::floor(12.0, seed);
        let is_sealed = seed % 2 == 0;
        posed.slab(at(-6.0, 0.0, -0.1), at(if is_sealed { 6.0 } else { 1.0 }, 3.0, 0.1));
        let goal = at(posed.random.between(-1.0, 0.0), 0.0, posed.random.between(-1.0, -0.2));
        let within = posed.random.between(1.5, 5.0);
        for mesh in posed.bake_both() {
            let Walk { end, has_arrived, .. } = go(&posed, &mesh, at(0.0, 0.0, 3.0), goal, within);
            assert_eq!(has_arrived, !is_sealed, "seed {seed}");
            let crosses_at = end.lerp(goal, end.z / (end.z - goal.z)).x;
            assert!(is_sealed || end.z < 0.0 || crosses_at > 1.0, "seed {seed}: it stops at {end}");
        }
    }
}

#[test]
fn the_allowances_of_arriving_do_not_add_up() {
    for seed in 0..10 {
        let mut posed = Posed::floor(14.0, seed);
        let height = posed.random.between(0.8, 1.3);
        posed.slab(at(-0.7, 0.0, -0.7), at(0.7, height, 0.7));
        let start = at(6.0, 0.0, posed.random.between(-3.0, 3.0));
        let within = posed.random.between(2.0, 3.0);
        // Without the geometry, an agent may walk on until it is sure that the crate is no wall.
        for (mesh, least) in posed.bake_both().into_iter().zip([0.0, within - 0.4]) {
            // On the crate, in its margin, and inside it.
            for goal in [at(0.0, height, 0.0), at(0.8, 0.0, 0.0), Vec3::ZERO] {
                let Walk { end, has_arrived, .. } = go(&posed, &mesh, start, goal, within);
                assert!(has_arrived && (least..=within).contains(&end.distance(goal)), "seed {seed}, {goal}: {end}");
            }
            assert!(!go(&posed, &mesh, start, at(0.0, height, 0.0), 1.0).has_arrived, "seed {seed}");
            assert!(go(&posed, &mesh, start, at(0.8, 0.0, 0.0), 0.0).has_arrived, "seed {seed}");
        }
    }
}

#[test]
fn a_goal_on_a_crate_upstairs_is_not_sought_downstairs() {
    for seed in 0..6 {
        let mut posed = Posed::floor(14.0, seed);
        posed.slab(at(-5.0, 2.8, -5.0), at(5.0, 3.0, 5.0));
        posed.slab(at(-0.6, 3.0, -0.6), at(0.6, 4.0, 0.6));
        for mesh in posed.bake_both() {
            assert!(go(&posed, &mesh, at(4.0, 3.0, 0.0), at(0.0, 4.0, 0.0), 2.0).has_arrived, "seed {seed}");
            assert!(!go(&posed, &mesh, at(4.0, 0.0, 0.0), at(0.0, 4.0, 0.0), 2.0).has_arrived, "seed {seed}");
        }
    }
}

/// Lets an agent stand on one navmesh and then on another. Returns it with its events.
fn change_floor(pose: &mut Pose, meshes: [&NavMesh; 2]) -> (NavAgent, Vec<NavEvent>) {
    let mut agent = NavAgent::default();
    let ticks = meshes.into_iter().flat_map(|mesh| [mesh; 5]);
    let events = ticks.filter_map(|mesh| agent.update(Some(mesh), pose, DT)).collect();
    (agent, events)
}

#[test]
fn an_obstacle_moves_an_agent_out_by_the_shortest_walk() {
    for seed in 0..20 {
        let mut posed = Posed::floor(14.0, seed);
        posed.slab(at(-7.0, 0.0, -0.1), at(7.0, 3.0, 0.1));
        let side = posed.random.between(1.5, 4.0);
        let start = at(posed.random.between(-0.5, 0.5), 0.0, posed.random.between(0.7, 1.2));
        let mesh = posed.bake();
        let carved = mesh.carve([posed.obstacle(at(0.0, 0.0, 0.1 + side / 2.0), at(side, 1.5, side))]);
        let mut pose = Pose { position: posed.world(start), yaw: 0.0 };
        let (agent, events) = change_floor(&mut pose, [&mesh, &carved]);
        let end = posed.local(pose.position);
        let shortest = (side / 2.0 + 0.4 - start.x.abs()).min(side + 0.5 - start.z);
        assert!(end.z > 0.0 && (end.distance(start) - shortest).abs() < 0.05, "seed {seed}: {start} to {end}");
        assert!(events.is_empty() && !agent.is_trapped());
    }
}

#[test]
fn an_agent_with_no_way_out_stays_and_is_trapped_until_a_way_opens() {
    for seed in 0..8 {
        // A dead end on an upper story, with a door in its mouth.
        let mut posed = Posed::floor(14.0, seed);
        posed.slab(at(-1.2, 2.3, -3.0), at(1.2, 2.5, 6.0));
        let mesh = posed.bake();
        let door = posed.obstacle(at(0.0, 2.5, 0.2), at(3.0, 2.0, 0.2));
        let crate_ = posed.obstacle(at(0.0, 2.5, -1.5), at(2.4, 1.5, 3.0));
        let depth = posed.random.between(0.5, 2.0);
        let start = posed.world(at(0.0, 2.5, -depth));
        let mut pose = Pose { position: start, yaw: 0.0 };
        let both = mesh.carve([door, crate_]);
        let (mut agent, events) = change_floor(&mut pose, [&mesh.carve([door]), &both]);
        assert!(events == [NavEvent::Trapped] && agent.is_trapped(), "seed {seed}: {events:?}");
        agent.drive(Some(&both), &mut pose, Vec3::X, DT);
        agent.go_to(Vec3::ZERO, 0.0);
        assert_eq!(agent.update(Some(&both), &mut pose, DT), Some(NavEvent::PathFailed));
        assert!(pose.position.distance(start) < 0.11, "seed {seed}");

        agent.update(Some(&mesh.carve([if seed % 2 == 0 { door } else { crate_ }])), &mut pose, DT);
        let end = posed.local(pose.position);
        assert!(!agent.is_trapped() && end.y > 2.4 && (end.z > 0.0) == (seed % 2 == 1), "seed {seed}: {end}");
    }
}

#[test]
fn a_fleeing_agent_passes_the_threat_only_if_there_is_no_other_way() {
    for seed in 0..16 {
        // A passage that bends behind the agent, and is open beyond the threat.
        let mut posed = Posed::floor(36.0, seed);
        let bend = posed.random.between(-4.0, -2.5);
        let is_dead_end = seed % 4 == 0;
        posed.slab(at(-1.3, 0.0, bend - 2.4), at(-1.1, 3.0, 5.0));
        posed.slab(at(1.1, 0.0, bend), at(1.3, 3.0, 5.0));
        posed.slab(at(-1.3, 0.0, bend - 2.4), at(15.0, 3.0, bend - 2.2));
        posed.slab(at(1.1, 0.0, bend), at(15.0, 3.0, bend + 0.2));
        if is_dead_end {
            posed.slab(at(3.0, 0.0, bend - 2.4), at(3.2, 3.0, bend));
        }
        let threat = at(0.0, 0.0, posed.random.between(2.0, 4.0));
        let Walk { trail, end, has_arrived } =
            walk(&posed, &posed.bake(), Vec3::ZERO, |agent| _ = agent.flee(posed.world(threat), 12.0));
        let nearest = trail.iter().map(|point| point.distance(threat)).fold(f32::MAX, f32::min);
        assert!(has_arrived && end.distance(threat) >= 11.99, "seed {seed}: {end}");
        assert_eq!(nearest < threat.z - 0.3, is_dead_end, "seed {seed}: {nearest} m from the threat");
    }
}
