//! Steering in three dimensions, and entities that fly.

use glam::Quat;
use prowl_runtime::math::Random;
use prowl_runtime::nav::NavStatus;
use prowl_runtime::{Input, NavOrder, Vec3, steering};

use crate::sandbox::Sandbox;

const DT: f32 = 1.0 / 60.0;

fn point(random: &mut Random, size: f32) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| random.between(-size, size)))
}

fn drone(at: Vec3, more: &str) -> String {
    format!(r#"entities: [(name: "A", flies: true, position: ({}, {}, {}), {more})]"#, at.x, at.y, at.z)
}

#[test]
fn steering_in_space_is_steering_on_the_ground_turned_any_way() {
    let mut random = Random::new(1, 0);
    for _ in 0..100 {
        let turn = Quat::from_xyzw(random.unit(), random.unit(), random.unit(), random.unit()).normalize();
        let [own, other, motion, third] = [(); 4].map(|()| random.in_disc(5.0));
        let [a, b, v, c] = [own, other, motion, third].map(|vector| turn * vector);
        let wall = |at: Vec3, normal: Vec3| move |_, _| Some((at, normal));
        for (index, (flat, turned)) in [
            (steering::seek(own, other, 2.0), steering::seek_3d(a, b, 2.0)),
            (steering::flee(own, other, 2.0), steering::flee_3d(a, b, 2.0)),
            (steering::arrive(own, other, 2.0, 4.0), steering::arrive_3d(a, b, 2.0, 4.0)),
            (steering::pursue(own, other, motion, 2.0), steering::pursue_3d(a, b, v, 2.0)),
            (steering::evade(own, other, motion, 2.0), steering::evade_3d(a, b, v, 2.0)),
            (steering::separation(own, [other, third], 6.0, 2.0), steering::separation_3d(a, [b, c], 6.0, 2.0)),
            (steering::avoid(own, motion, 9.0, wall(other, third)), steering::avoid_3d(a, v, 9.0, wall(b, c))),
        ]
        .into_iter()
        .enumerate()
        {
            assert!((turn * flat).distance(turned) < 0.01, "behavior {index}");
        }
    }
}

#[test]
fn a_flyer_reaches_any_point_within_its_limits_and_stays_there() {
    let mut random = Random::new(2, 0);
    for round in 0..8 {
        let start = point(&mut random, 5.0) + Vec3::Y * 9.0;
        let goal = if round == 0 { start + Vec3::Y * 9.0 } else { point(&mut random, 5.0) + Vec3::Y * 6.0 };
        let (speed, acceleration) = (random.between(3.0, 8.0), random.between(4.0, 20.0));
        let mut world =
            Sandbox::new(&drone(start, &format!("movement: (speed: {speed}, acceleration: {acceleration})")), &[]);
        assert_eq!(world.entity("A").feet().position, start);
        let id = world.id("A");
        let (mut position, mut velocity) = (start, Vec3::ZERO);
        let seconds = start.distance(goal) / speed + speed / acceleration + 0.5;
        for _ in 0..(seconds / DT) as u32 {
            // A brain may repeat its order on every tick.
            world.send(Input::Order(id, NavOrder::GoTo(goal))).run(1);
            let now = (world.entity("A").feet().position - position) / DT;
            assert!(now.length() <= speed + 0.01 && now.distance(velocity) <= acceleration * DT + 0.01);
            position = world.entity("A").feet().position;
            velocity = now;
        }
        world.run(60);
        assert_eq!(world.entity("A").nav().unwrap().status(), NavStatus::Arrived, "round {round}");
        assert!(world.entity("A").feet().position.distance(goal) < 0.25, "round {round}");
    }
}

#[test]
fn a_flyer_never_leaves_a_closed_room() {
    let mut random = Random::new(3, 0);
    for _ in 0..4 {
        let (half, yaw) = (random.between(1.5, 4.0), random.between(0.0, 90.0));
        let turn = Quat::from_xyzw(0.0, libm::sinf(yaw.to_radians() / 2.0), 0.0, libm::cosf(yaw.to_radians() / 2.0));
        let center = Vec3::Y * 8.0;
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(|side| {
            let (size, at) =
                (Vec3::splat(2.0 * half + 0.1) - side.abs() * (2.0 * half + 0.08), center + turn * side * half);
            format!(
                "(name: \"{side}\", shape: Box({}, {}, {}), position: ({}, {}, {}), rotation: (0, {yaw}, 0))",
                size.x, size.y, size.z, at.x, at.y, at.z
            )
        });
        let mut world = Sandbox::with(
            &sides.join(", "),
            &drone(center, "movement: (speed: 60, acceleration: 900, radius: 0.3)"),
            &[],
        );
        let id = world.id("A");
        let mut traveled = 0.0;
        for _ in 0..20 {
            world.send(Input::Drive(id, point(&mut random, 60.0)));
            for _ in 0..20 {
                world.run(1);
                let local = turn.inverse() * (world.entity("A").feet().position + Vec3::Y * 0.3 - center);
                assert!(local.abs().max_element() < half - 0.25, "{local} in {half}");
                traveled += world.entity("A").velocity().length() * DT;
            }
        }
        assert!(traveled > 20.0 * half, "{traveled}");
    }
}

#[test]
fn a_flyer_goes_around_a_pillar_or_an_obstacle_and_over_a_wall() {
    let wall = r#"(name: "Wall", shape: Box(0.3, 3, 40), position: (0, 1.5, 0))"#;
    let pillar = r#"(name: "Pillar", shape: Box(2, 30, 2), position: (0, 15, 0))"#;
    let obstacle = r#"obstacles: [(name: "Tank", volume: (shape: Box(2, 30, 2), position: (0, 0, 0)))], "#;
    for (pieces, more) in [(wall, ""), (pillar, ""), ("", obstacle)] {
        let mut world = Sandbox::with(pieces, &format!("{more}{}", drone(Vec3::new(-6.0, 1.0, 0.0), "")), &[]);
        let (id, goal) = (world.id("A"), Vec3::new(6.0, 1.0, 0.0));
        world.send(Input::Order(id, NavOrder::GoTo(goal)));
        for _ in 0..480 {
            world.run(1);
            let at = world.entity("A").feet().position;
            assert!(at.x.abs() > 0.15 || at.z.abs() > 1.0 || at.y > 2.8, "{at}");
        }
        assert!(
            world.entity("A").feet().position.distance(goal) < 0.3,
            "{pieces}{more}: {}",
            world.entity("A").feet().position
        );
    }
}

#[test]
fn a_shut_door_stops_a_flyer_and_an_open_one_does_not() {
    for is_open in [false, true] {
        let door = format!(r#"doors: [(name: "D", position: (0, 0, 0), width: 2, open: {is_open})], "#);
        let mut world = Sandbox::new(&[door, drone(Vec3::new(0.0, 0.5, 2.0), "")].concat(), &[]);
        let id = world.id("A");
        world.send(Input::Drive(id, Vec3::NEG_Z * 3.0)).run(90);
        assert_eq!(world.entity("A").feet().position.z < 0.39, is_open);
    }
}

#[test]
fn an_order_into_a_wall_that_has_no_way_around_fails() {
    let mut world = Sandbox::new(&drone(Vec3::Y * 2.0, "movement: (speed: 1)"), &[]);
    let id = world.id("A");
    world.send(Input::Order(id, NavOrder::GoTo(Vec3::Y * -5.0))).run(900);
    assert_eq!(world.entity("A").nav().unwrap().status(), NavStatus::Failed);
    assert!(world.entity("A").feet().position.y > -0.01);
}

#[test]
fn a_drone_patrols_in_the_air_with_no_script_and_goes_on_exactly_after_a_restore() {
    let level = drone(
        Vec3::Y * 2.0,
        r#"brain: (logic: "a.tree.ron"), route: [(position: (4, 5, 0)), (position: (0, 1.5, 4))]"#,
    );
    let [mut world, mut restored] = [(); 2].map(|()| Sandbox::new(&level, &[("a.tree.ron", "(root: Patrol())")]));
    world.run(40);
    restored.0.restore(&world.0.snapshot()).unwrap();
    let (mut lowest, mut highest) = (f32::MAX, 0.0_f32);
    for _ in 0..400 {
        world.run(1);
        restored.run(1);
        lowest = lowest.min(world.entity("A").feet().position.y);
        highest = highest.max(world.entity("A").feet().position.y);
    }
    assert!((1.0..2.0).contains(&lowest) && highest > 4.5, "{lowest} to {highest}");
    assert_eq!(world.0.hash(), restored.0.hash());
}

#[test]
fn a_script_steers_a_fish_up_and_down() {
    let script =
        "fn on_update(dt) { drive(steer_avoid_3d(steer_wander_3d(2, 90, dt) + steer_seek_3d(vec3(0, 12, 0), 1), 2)); }";
    let mut world = Sandbox::new(&drone(Vec3::Y, r#"script: (file: "a.rhai")"#), &[("a.rhai", script)]);
    let (mut has_climbed, mut has_dived) = (false, false);
    for _ in 0..900 {
        world.log(1);
        has_climbed |= world.entity("A").velocity().y > 1.2;
        has_dived |= world.entity("A").velocity().y < -0.2;
    }
    assert!(has_climbed && has_dived && world.entity("A").feet().position.y > 2.0);
}
