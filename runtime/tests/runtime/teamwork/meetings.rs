//! Shared actions for two.

use prowl_runtime::logic::{AssetPath, EntityId};
use prowl_runtime::math::Random;
use prowl_runtime::sim::RequestKind;
use prowl_runtime::{EventKind, Input, Project, Vec3};

use super::house::{House, IDLE, agent, floor, project, start};
use crate::sandbox::Sandbox;

/// Runs a node once, and logs how it ended.
pub fn once(node: &str) -> String {
    format!(
        r#"Sequence(children: [Selector(children: [Sequence(children: [{node}, Log(text: "yes")]), Log(text: "no")]), {IDLE}])"#
    )
}

/// A, B and so on stand at these distances along x. A wall with no way around it is at x = 12.
pub fn scene(root: &str, places: &[f32], files: &[(&str, &str)]) -> Project {
    let agents = ["A", "B", "C"].iter().zip(places).map(|(name, &x)| agent(name, Vec3::X * x, ""));
    let wall = r#"(name: "Wall", shape: Box(0.2, 3, 30), position: (12, 1.5, 0))"#;
    project(&format!("{} entities: [{}]", floor(30.0, wall), String::from_iter(agents)), root, "", files)
}

fn agents_with(world: &Sandbox, is_it: impl Fn(&EventKind) -> bool) -> Vec<EntityId> {
    world.0.events().iter().filter(|event| is_it(&event.kind)).map(|event| event.agent).collect()
}

fn has_started(world: &Sandbox) -> bool {
    agents_with(world, |kind| matches!(kind, EventKind::MeetingStarted(_))).len() == 2
}

#[test]
fn two_walk_together_face_each_other_and_both_succeed() {
    for seed in 0..4 {
        let mut random = Random::new(seed, 0);
        let house = House::new(2, 2, &mut random);
        let agents = [("A", 0), ("B", 3)].map(|(name, room)| agent(name, house.point_in(room, &mut random), ""));
        let root = once(r#"Meet(radius: 40, seconds: 2, animation: "talk")"#);
        let project = project(&format!("{} entities: [{}]", house.geometry, agents.concat()), &root, "", &[]);
        let mut world = start(&project);
        let before = [world.position("A"), world.position("B")];
        world.wait(0.3).assert_restores(&project, 0.2);
        world.seconds_until(15.0, has_started).unwrap();
        let [a, b] = ["A", "B"].map(|name| world.entity(name).feet());
        assert!((0.7..1.8).contains(&a.position.distance(b.position)), "seed {seed}");
        assert!(a.degrees_to(b.position) < 20.0 && b.degrees_to(a.position) < 20.0, "seed {seed}");
        assert!(a.position.distance(before[0]) > 0.5 && b.position.distance(before[1]) > 0.5);
        assert_eq!(world.entity("A").meeting_partner(), Some(world.id("B")));

        let mut kinds = Vec::new();
        world.seconds_until(1.9, |world| {
            kinds.extend(world.0.events().iter().map(|event| event.kind.clone()));
            false
        });
        assert_eq!(
            kinds.iter().filter(|kind| matches!(kind, EventKind::Request(_, RequestKind::Animation, _))).count(),
            2
        );
        assert!(!kinds.iter().any(|kind| matches!(kind, EventKind::MeetingEnded(_))));
        assert_eq!(world.log(10), ["yes", "yes"]);
        assert_eq!(world.0.claims().count(), 0);
    }
}

#[test]
fn a_meeting_ends_for_both_however_one_leaves() {
    let root = once("Meet(seconds: 60)");
    let idle = format!("(root: {IDLE})");
    let files = [("idle.tree.ron", idle.as_str())];
    let leavings: [fn(&mut Sandbox); 4] = [
        |world| _ = world.send(Input::Despawn(world.id("A"))),
        |world| _ = world.send(Input::EnableBrain(world.id("A"), false)),
        |world| _ = world.send(Input::SetLogic(world.id("A"), Some(AssetPath::new("idle.tree.ron")))),
        |world| _ = world.place("A", Vec3::X * 14.0),
    ];
    for (index, leave) in leavings.into_iter().enumerate() {
        for is_acting in [false, true] {
            let mut world = start(&scene(&root, &[0.0, 8.0], &files));
            if is_acting {
                world.seconds_until(9.0, has_started).unwrap();
            }
            leave(world.wait(0.3));
            let mut endings = 0;
            let has_failed = world.seconds_until(if is_acting { 0.3 } else { 35.0 }, |world| {
                endings += agents_with(world, |kind| matches!(kind, EventKind::MeetingEnded(_))).len();
                world.has_logged("B", "no")
            });
            assert!(has_failed.is_some() && endings == if is_acting { 2 } else { 0 }, "{index} {is_acting} {endings}");
            assert_eq!(world.wait(0.3).0.claims().count(), 0);
        }
    }
}

#[test]
fn a_meeting_survives_an_unrelated_reload_and_ends_with_its_node() {
    let root = once("Meet(seconds: 60)");
    let mut world = start(&scene(&root, &[0.0, 4.0], &[]));
    world.seconds_until(9.0, has_started).unwrap();
    let other = scene(&root, &[0.0, 4.0], &[("other.tree.ron", "(root: Wait())")]);
    assert!(world.send(Input::Reload(other.assets().clone())).log(20).is_empty());
    assert!(world.entity("A").meeting_partner().is_some());
    world.send(Input::Reload(scene(IDLE, &[0.0, 4.0], &[]).assets().clone())).wait(0.05);
    assert_eq!(agents_with(&world, |kind| matches!(kind, EventKind::MeetingEnded(_))).len(), 2);
    assert_eq!(world.0.claims().count(), 0);
}

#[test]
fn of_three_one_is_left_out_and_gets_its_turn_if_it_waits() {
    let mut world = start(&scene(&once("Meet(seconds: 3)"), &[0.0, 2.0, 6.0], &[]));
    assert_eq!(world.log(160), ["no", "yes", "yes"]);

    let mut world = start(&scene("Meet(seconds: 1, wait: 99)", &[0.0, 2.0, 6.0], &[]));
    let mut started = Vec::new();
    world.seconds_until(20.0, |world| {
        started.extend(agents_with(world, |kind| matches!(kind, EventKind::MeetingStarted(_))));
        false
    });
    assert!(["A", "B", "C"].iter().all(|name| started.iter().filter(|id| **id == world.id(name)).count() >= 3));
}

#[test]
fn nobody_meets_through_a_wall_or_beyond_the_radius() {
    for places in [[11.0, 13.0], [-8.0, 3.0]] {
        assert_eq!(start(&scene(&once("Meet()"), &places, &[])).log(60), ["no", "no"]);
    }
}

#[test]
fn the_child_runs_during_the_meeting_and_the_first_to_succeed_ends_it_for_both() {
    let node = r#"DuringMeeting(children: [Sequence(children: [Log(text: "hello"), Wait(seconds: 5, random: 4)])])"#;
    let mut world = start(&scene(&once(node), &[0.0, 6.0], &[]));
    world.seconds_until(9.0, has_started).unwrap();
    assert_eq!(world.log(3), ["hello", "hello"]);
    world.seconds_until(10.0, |world| world.has_logged("A", "yes") || world.has_logged("B", "yes")).unwrap();
    assert_eq!(world.log(3), ["yes"]);
}

#[test]
fn a_script_meets_someone_who_cannot_move_and_only_for_the_same_action() {
    let script = r#"fn trade() { if meet("trade") == "Acting" { end_meeting(); Succeeded } else { Running } }"#;
    let entities = [
        agent("A", Vec3::ZERO, r#"script: (file: "a.rhai")"#).replace("a.tree", "buyer.tree"),
        agent("B", Vec3::X * 6.0, "").replace("movement: (),", ""),
        agent("C", Vec3::X * -2.0, "").replace("a.tree", "chat.tree"),
    ];
    let trees = [once(r#"ScriptTask(function: "trade")"#), once("Meet(wait: 9)")].map(|root| format!("(root: {root})"));
    let files = [("a.rhai", script), ("buyer.tree.ron", &trees[0]), ("chat.tree.ron", &trees[1])];
    let level = format!("{} entities: [{}]", floor(30.0, ""), entities.concat());
    let mut world = start(&project(&level, &once(r#"Meet(action: "trade")"#), "", &files));
    assert_eq!(world.log(80), ["yes", "yes"]);
    assert!(world.position("A").distance(world.position("B")) < 1.6);
}

#[test]
fn two_who_come_from_both_sides_of_a_doorway_meet_beside_it_at_their_distance() {
    for seed in 0..24 {
        let mut random = Random::new(seed, 0);
        let mut level = crate::posed::Posed::new(seed).wall_with_gap([-0.55, 0.55], 0.0);
        if seed % 2 == 0 {
            level = level.placed("doors", "Door", [0.0; 3], "width: 1.1");
        }
        for (name, side) in [("A", 1.0), ("B", -1.0)] {
            let point = [random.between(-2.0, 2.0), 0.0, side * random.between(0.7, 3.5)];
            level = level.entity(name, point, r#"movement: (), brain: (logic: "a.tree.ron")"#);
        }
        let distance = random.between(1.2, 2.5);
        let meet = once(&format!("Meet(radius: 20, seconds: 5, distance: {distance})"));
        let level = level.file("a.tree.ron", &format!("(root: {meet})"));
        let mut world = level.start();
        world.seconds_until(60.0, has_started).unwrap();
        let [a, b] = ["A", "B"].map(|name| world.position(name));
        let to_doorway = [a, a.midpoint(b), b].map(|point| point.distance(level.at([0.0; 3])));
        assert!(to_doorway.iter().all(|&meters| meters > 1.0), "seed {seed}: {to_doorway:?}");
        assert!((a.distance(b) - distance).abs() < 0.4, "seed {seed}: {} for {distance}", a.distance(b));
    }
}
