//! Shared routes, what agents do at waypoints, Look Around, and the warning about agents that cheat.

use prowl_runtime::project::FindingCode;
use prowl_runtime::sim::RequestKind;
use prowl_runtime::{EventKind, Input};

use crate::posed::Posed;
use crate::sandbox::Sandbox;

const GUARD: &str = r#"brain: (logic: "a.tree.ron"), movement: ()"#;

/// West runs along x = -5, and East along x = 5. A follows West.
fn two_routes(seed: u64, tree: &str) -> Posed {
    let mut level = Posed::new(seed).file("a.tree.ron", &format!("(root: {tree})"));
    for (name, x) in [("West", -5.0), ("East", 5.0)] {
        let [north, south] = [-4.0, 4.0].map(|z| level.text([x, 0.0, z]));
        level =
            level.with("routes", format!(r#"(name: "{name}", waypoints: [(position: {north}), (position: {south})])"#));
    }
    level.entity("A", [0.0; 3], &format!(r#"{GUARD}, shared_route: "West""#))
}

/// Whether A visits both ends of the route along this x, in eight seconds.
fn walks_along(x: f32, level: &Posed, world: &mut Sandbox, name: &str) -> bool {
    let mut nearest = [f32::MAX; 2];
    for _ in 0..96 {
        world.run(5);
        for (nearest, z) in nearest.iter_mut().zip([-4.0, 4.0]) {
            *nearest = nearest.min(world.entity(name).feet().position.distance(level.at([x, 0.0, z])));
        }
    }
    nearest.iter().all(|&distance| distance < 1.0)
}

#[test]
fn agents_share_a_route_and_an_input_switches_it_through_a_reload_and_a_saved_game() {
    for seed in 0..3 {
        let level =
            two_routes(seed, "Patrol()").entity("B", [1.0, 0.0, 3.0], &format!(r#"{GUARD}, shared_route: "West""#));
        let mut world = level.start();
        assert!(walks_along(-5.0, &level, &mut world, "A") && walks_along(-5.0, &level, &mut world, "B"));
        world.send(Input::SetRoute(world.id("A"), Some("East".into()))).run(1);
        world.send(Input::Reload(level.clone().entity("C", [9.0, 0.0, 9.0], "").project().assets().clone())).run(1);
        let mut restored = level.start();
        restored.0.restore(&world.0.snapshot()).unwrap();
        for world in [&mut world, &mut restored] {
            assert!(walks_along(5.0, &level, world, "A") && walks_along(-5.0, &level, world, "B"));
            assert_eq!(world.entity("A").route_name(), Some("East"));
        }
        let lines = world.send(Input::SetRoute(world.id("A"), Some("Est".into()))).run(1);
        assert!(lines.contains(&"warns: There is no route `Est`. Did you mean `East`?".to_owned()), "{lines:?}");
        assert!(walks_along(-5.0, &level, world.send(Input::SetRoute(world.id("A"), None)), "A"));
    }
}

#[test]
fn a_node_and_a_script_switch_routes() {
    let level = two_routes(0, r#"Sequence(children: [SetRoute(route: "East"), Patrol()])"#)
        .entity(
            "B",
            [1.0, 0.0, 3.0],
            r#"movement: (), brain: (logic: "b.tree.ron"), shared_route: "East", script: (file: "b.rhai")"#,
        )
        .file("b.tree.ron", "(root: Patrol())")
        .file("b.rhai", r#"fn on_start() { set_route("West") }"#);
    let mut world = level.start();
    assert!(walks_along(5.0, &level, &mut world, "A") && walks_along(-5.0, &level, &mut world, "B"));
}

/// A has one waypoint with these fields, and then one more.
fn one_stop(seed: u64, fields: &str) -> Posed {
    let level = Posed::new(seed);
    let [stop, end] = [-2.0, -6.0].map(|z| level.text([0.0, 0.0, z]));
    level.entity("A", [0.0; 3], &format!("{GUARD}, route: [(position: {stop}, {fields}), (position: {end})]")).file(
        "a.tree.ron",
        r#"(root: Sequence(children: [Patrol(mode: Forward), Log(text: "done"), Wait(seconds: 99)]))"#,
    )
}

/// The least and the greatest of A's yaws, as degrees from `center`, while it stands.
fn yaws_while_standing(world: &mut Sandbox, center: f32, ticks: u32) -> [f32; 2] {
    let (mut least, mut most) = (f32::MAX, f32::MIN);
    let mut has_faced = false;
    for _ in 0..ticks {
        world.run(1);
        let turn = (world.entity("A").pose().yaw.to_degrees() - center + 900.0).rem_euclid(360.0) - 180.0;
        has_faced |= turn.abs() < 1.0;
        if has_faced {
            (least, most) = (least.min(turn), most.max(turn));
        }
    }
    [least, most]
}

#[test]
fn at_a_waypoint_an_agent_faces_its_direction_and_sweeps_around_it() {
    for seed in 0..3 {
        let facing = Posed::new(seed).yaw + 120.0;
        let mut world = one_stop(seed, &format!("wait: 4, facing: {facing:?}, sweep: 100")).start();
        let [least, most] = yaws_while_standing(&mut world, facing, 290);
        assert!((least + 50.0).abs() < 2.0 && (most - 50.0).abs() < 2.0, "{least} to {most}");
        assert_eq!(world.log(200), ["done"]);
    }
}

#[test]
fn a_waypoint_plays_its_animation_and_then_runs_its_tree_and_a_saved_game_goes_on_exactly() {
    let level = one_stop(1, r#"wait: 1, sweep: 40, animation: "yawn", tree: "check.tree.ron""#)
        .file("check.tree.ron", r#"(root: Sequence(children: [Log(text: "in"), Wait(seconds: 1), Log(text: "out")]))"#);
    let mut world = level.start();
    let mut lines = Vec::new();
    for _ in 0..12 {
        let mut restored = level.start();
        restored.0.restore(&world.0.snapshot()).unwrap();
        lines.extend(world.run(30));
        restored.run(30);
        assert_eq!(restored.0.hash(), world.0.hash());
    }
    assert_eq!(lines, ["arrives", "plays yawn", "logs: in", "logs: out", "arrives", "logs: done"]);
}

#[test]
fn an_interrupted_stop_cancels_its_animation_and_frees_the_agents_facing() {
    let mut world = one_stop(0, r#"wait: 1, facing: 10, animation: "yawn""#).start();
    world.send(Input::ExpectAnswers(true));
    let request = (0..200).find_map(|_| {
        world.run(1);
        world.0.events().iter().find_map(|event| match event.kind {
            EventKind::Request(id, RequestKind::Animation, _) => Some(id),
            _ => None,
        })
    });
    assert!(world.run(300).is_empty(), "it waits for the game's answer");
    world.send(Input::EnableBrain(world.id("A"), false)).run(1);
    assert!(world.0.events().iter().any(|event| event.kind == EventKind::RequestCancelled(request.unwrap())));
    assert!(world.entity("A").data.body.turning_to.is_none());
}

#[test]
fn look_around_turns_to_both_sides_and_finds_who_is_there() {
    let level = Posed::new(3)
        .entity("A", [0.0; 3], &format!("{GUARD}, sight: (angle: 40)"))
        .entity("B", [5.0, 0.0, 0.0], r#"tags: ["player"]"#)
        .file(
            "a.tree.ron",
            r#"(root: Sequence(children: [LookAround(angle: 160), Log(text: "done"), Wait(seconds: 99)]))"#,
        );
    let [least, most] = yaws_while_standing(&mut level.start(), level.yaw, 200);
    assert!((least + 80.0).abs() < 2.0 && (most - 80.0).abs() < 2.0, "{least} to {most}");
    assert_eq!(level.start().run(200), ["notices B", "logs: done"]);
}

fn findings(level: &Posed) -> Vec<(FindingCode, String)> {
    level.project().findings().iter().map(|finding| (finding.code, finding.message.clone())).collect()
}

#[test]
fn the_checker_reports_routes_and_doors_that_do_not_exist() {
    let found = findings(&two_routes(0, r#"UseDoor(door: "Cellar")"#));
    assert!(matches!(&found[..], [(FindingCode::UnknownName, message)] if message.contains("no level has a door")));
    assert_eq!(findings(&two_routes(0, "Patrol()")), []);
    let found = findings(&two_routes(0, r#"SetRoute(route: "Wes")"#).entity("B", [1.0; 3], r#"shared_route: "Eest""#));
    assert!(found.iter().all(|(code, _)| *code == FindingCode::UnknownName) && found.len() == 2, "{found:?}");
    assert!(found[0].1.ends_with("Did you mean `East`?") && found[1].1.ends_with("Did you mean `West`?"), "{found:?}");
    let found = findings(&one_stop(0, r#"tree: "gone.tree.ron", sweep: 400"#));
    assert_eq!(
        Vec::from_iter(found.iter().map(|(code, _)| *code)),
        [FindingCode::OutOfRange, FindingCode::MissingAsset]
    );
}

#[test]
fn the_checker_warns_only_where_a_move_to_can_follow_a_target_that_is_out_of_sight() {
    let cheats = |senses: &str, logic: &str, tree: &str, when: &str| {
        let machine = format!(
            r#"(states: [(name: "Chase", body: "a.tree.ron"), (name: "Idle", tasks: [Wait()])],
            transitions: [(from: States(["Chase"]), to: "Idle", when: [(key: "{when}", test: IsNotSet)])])"#
        );
        let level = Posed::new(0)
            .entity("A", [0.0; 3], &format!(r#"brain: (logic: "{logic}"), movement: (), {senses}"#))
            .file("a.tree.ron", &format!("(root: {tree})"))
            .file("b.tree.ron", r#"(root: Subtree(tree: "a.tree.ron"))"#)
            .file("a.machine.ron", &machine);
        findings(&level).iter().any(|(code, _)| *code == FindingCode::FollowsUnseenTarget)
    };
    let under = |condition: &str| format!("Condition({condition}, children: [MoveTo()])");
    for (tree, is_cheat) in [
        ("MoveTo()".to_owned(), true),
        (under(r#"key: Key("has_target"), aborts: Both"#), true),
        (under(r#"key: Key("target_visible")"#), true),
        (under(r#"key: Key("target_visible"), test: IsNotSet, aborts: Own"#), true),
        (under(r#"key: Key("target_visible"), aborts: Own"#), false),
        (r#"MoveTo(target: Key("target_position"), track: true)"#.to_owned(), false),
        (r#"Sequence(reactive: true, children: [Condition(key: Key("target_visible")), MoveTo()])"#.to_owned(), false),
    ] {
        assert_eq!(cheats("sight: ()", "b.tree.ron", &tree, "has_target"), is_cheat, "{tree}");
    }
    assert!(!cheats("", "a.tree.ron", "MoveTo()", "has_target"));
    assert!(cheats("sight: ()", "a.machine.ron", "MoveTo()", "has_target"));
    assert!(!cheats("sight: ()", "a.machine.ron", "MoveTo()", "target_visible"));
}

#[test]
fn a_patrol_skips_a_waypoint_behind_a_locked_door() {
    for seed in 0..3 {
        let level = Posed::new(seed).wall_with_gap([-0.6, 0.6], 0.0).placed(
            "doors",
            "Vault",
            [0.0; 3],
            "width: 1.2, locked: true",
        );
        let route =
            [[-3.0, 0.0, 3.0], [0.0, 0.0, -3.0], [3.0, 0.0, 3.0]].map(|at| format!("(position: {})", level.text(at)));
        let guard = format!("{GUARD}, route: [{}]", route.join(", "));
        let lines =
            level.entity("A", [-3.0, 0.0, 3.0], &guard).file("a.tree.ron", "(root: Patrol())").start().run(1200);
        let count = |wanted: &str| lines.iter().filter(|line| *line == wanted).count();
        assert!(count("arrives") >= 6 && (2..6).contains(&count("finds no way to its goal")), "{lines:?}");
    }
}

#[test]
fn why_names_the_lock_that_use_door_fails_at() {
    let tree = r#"(root: Sequence(children: [UseDoor(door: "Vault"), Wait(seconds: 9)]))"#;
    let level =
        Posed::new(0).wall_with_gap([-0.6, 0.6], 0.0).placed("doors", "Vault", [0.0; 3], "width: 1.2, locked: true");
    let why = crate::posed::why_after(&level.entity("A", [0.0, 0.0, 1.0], GUARD).file("a.tree.ron", tree), 90, |_| {});
    assert!(why.contains("the door “Vault” is locked, and A lacks its key"), "{why}");
}

#[test]
fn why_says_what_an_agent_does_at_its_waypoint() {
    let level = Posed::new(0).file("a.tree.ron", "(root: Patrol())");
    let route =
        format!(r#"(name: "Rounds", waypoints: [(position: {}, wait: 9, sweep: 90)])"#, level.text([1.0, 0.0, 0.0]));
    let mut world =
        level.with("routes", route).entity("A", [0.0; 3], &format!(r#"{GUARD}, shared_route: "Rounds""#)).start();
    world.run(120);
    let why = prowl_runtime::debug::Recording::new(&world.0).why_not_moving(120, world.id("A")).unwrap();
    assert!(why.ends_with("waypoint 1 of the route “Rounds”, where a patrol waits 9 s and looks across 90°."), "{why}");
}

#[test]
fn the_checker_reports_a_cut_in_a_route_that_nobody_starts_on_and_accepts_one_in_the_air() {
    let findings = |height: f32, follower: &str| {
        let level =
            Posed::new(1).slab("Wall", [-12.0, 0.0, -0.15], [12.0, 3.0, 0.15]).entity("A", [0.0, 0.0, 3.0], follower);
        let [near, far] = [4.0, -4.0].map(|z| level.text([0.0, height, z]));
        let level =
            level.with("routes", format!(r#"(name: "Alert", waypoints: [(position: {near}), (position: {far})])"#));
        Vec::from_iter(level.project().check_stages().into_iter().map(|finding| finding.message))
    };
    assert_eq!(
        findings(0.0, ""),
        ["No path leads to waypoint 2 of the route `Alert`. Move that waypoint, or add a link."]
    );
    assert_eq!(findings(7.0, r#"flies: true, shared_route: "Alert""#), [""; 0]);
}
