//! Nodes, scripts and scenarios respect walls, and measure along the ground.

use prowl_debug::scenario::ScenarioRunner;
use prowl_runtime::logic::AssetPath;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::{Input, NavOrder, Seed, Vec3};

use crate::levels::{at, volume};
use crate::sandbox::{Sandbox, project_with};

const KNOWS_B: &str = r#"fn on_start() { set("other", find("B")); }"#;

#[test]
fn damage_with_a_range_needs_a_clear_line_unless_the_node_says_otherwise() {
    for seed in 0..15 {
        let yaw = Random::new(seed, 0).between(0.0, 360.0);
        let Vec3 { x, z, .. } = Pose { position: Vec3::ZERO, yaw: yaw.to_radians() }.forward() * 0.8;
        let piece = |height: f32, more: &str| {
            format!(
                r#"(name: "Wall", shape: Box(6, {height}, 0.1), position: (0, {}, 0), rotation: (0, {yaw}, 0), {more})"#,
                height / 2.0
            )
        };
        let door = format!(
            r#"obstacles: [(name: "Door", volume: (shape: Box(6, 3, 0.1), position: (0, 0, 0), yaw: {yaw}))],"#
        );
        let (piece, obstacles, arguments, should_hit) = match seed % 5 {
            0 => (piece(3.0, ""), "", "within: 2", false),
            1 => (String::new(), door.as_str(), "within: 2", false),
            2 => (piece(1.0, ""), "", "within: 2", true),
            3 => (piece(3.0, ""), "", "within: 2, needs_clear_line: false", true),
            _ => (piece(3.0, ""), "", "", true),
        };
        let level = format!(
            r#"{obstacles} entities: [(name: "A", position: ({x}, 0, {z}), brain: (logic: "a.tree.ron"), script: (file: "a.rhai")),
                (name: "B", position: ({}, 0, {}), brain: ())]"#,
            -x, -z
        );
        let tree = format!(r#"(root: DealDamage(target: Key("other"), {arguments}))"#);
        let lines = Sandbox::with(&piece, &level, &[("a.tree.ron", &tree), ("a.rhai", KNOWS_B)]).run(30);
        assert_eq!(lines.contains(&"is hurt by A".to_owned()), should_hit, "seed {seed}: {lines:?}");
    }
}

#[test]
fn a_scenario_does_not_call_an_agent_near_through_a_wall() {
    let wall = r#"(name: "Wall", shape: Box(6, 3, 0.1), position: (0, 1.5, 0))"#;
    let failure = |z: f32| {
        let scenario = format!(
            r#"(seconds: 0.1, expect: [(rule: Eventually, that: [Near(who: "A", spot: Point((0, 0, {z})), metres: 3)])])"#
        );
        let project = project_with(
            wall,
            r#"entities: [(name: "A", position: (0, 0, 1), movement: ())]"#,
            &[("a.scenario.ron", &scenario)],
        );
        let outcome =
            ScenarioRunner::new(&project, &AssetPath::from("a.scenario.ron".to_owned())).unwrap().run(Seed(0));
        outcome.failure.map(|failure| failure.message)
    };
    assert_eq!(failure(3.0), None);
    assert!(failure(-1.0).unwrap().contains("with a wall between"));
}

#[test]
fn a_trapped_agent_tells_the_trace_and_its_script_once_and_is_free_when_the_obstacle_goes() {
    let script = r#"fn on_trapped() { print(`trapped ${is_trapped()}`); }"#;
    for is_driven in [false, true] {
        let mut run = Sandbox::of("Wait(seconds: 99)", "", script);
        run.run(5);
        if is_driven {
            run.send(Input::Drive(run.id("A"), Vec3::X));
        }
        run.send(Input::SetObstacle("Lid".to_owned(), Some(volume(Vec3::ZERO, at(50.0, 2.0, 50.0), 0.0))));
        assert_eq!(run.run(20), ["is trapped by an obstacle", "logs: trapped true"]);
        let saved = run.0.snapshot();
        run.0.restore(&saved).unwrap();
        assert!(run.run(20).is_empty() && run.entity("A").nav().unwrap().is_trapped());
        assert_eq!(run.entity("A").pose().position, Vec3::ZERO);

        run.send(Input::SetObstacle("Lid".to_owned(), None));
        run.send(Input::Order(run.id("A"), NavOrder::GoTo(Vec3::Z)));
        assert_eq!(run.run(60), ["arrives"]);
    }
}

#[test]
fn the_distance_left_includes_hills_after_a_game_is_loaded() {
    let hill = r#"(name: "Up", shape: Ramp(40, 4, 6), position: (0, 2, 3)),
        (name: "Down", shape: Ramp(40, 4, 6), position: (0, 2, -3), rotation: (0, 180, 0))"#;
    let new = || Sandbox::with(hill, r#"entities: [(name: "A", position: (0, 0, 8), movement: ())]"#, &[]);
    let left = |run: &Sandbox| run.entity("A").nav().unwrap().remaining_distance(run.entity("A").feet().position);
    let mut run = new();
    run.send(Input::Order(run.id("A"), NavOrder::GoTo(at(0.0, 0.0, -8.0)))).run(2);
    let mut loaded = new();
    loaded.0.restore(&run.0.snapshot()).unwrap();
    assert!((left(&run) - 18.4).abs() < 0.3, "{}", left(&run));
    assert_eq!(left(&loaded), left(&run));
}

#[test]
fn a_move_to_that_a_tree_repeats_follows_a_leader_without_stopping() {
    for seed in 0..9 {
        let speed = Random::new(seed, 3).between(0.5, 3.0);
        let (tree, script) = match seed % 3 {
            0 => (r#"MoveTo(target: Key("other"))"#, KNOWS_B),
            1 => (
                r#"MoveTo(target: Key("other"), within: 2, track: true)"#,
                r#"fn on_update(dt) { set("other", position(find("B"))); }"#,
            ),
            _ => ("Wait(seconds: 99)", r#"fn on_start() { follow(find("B")); }"#),
        };
        let level = format!(
            r#"entities: [(name: "A", position: (-19, 0, 0), movement: (), brain: (logic: "a.tree.ron"), script: (file: "a.rhai")),
                (name: "B", position: (-17, 0, 0), movement: (speed: {speed}))]"#
        );
        let mut run = Sandbox::new(&level, &[("a.tree.ron", &format!("(root: {tree})")), ("a.rhai", script)]);
        run.send(Input::Order(run.id("B"), NavOrder::GoTo(at(19.0, 0.0, 3.0)))).run(360);
        for tick in 0..300 {
            run.0.step();
            let own = run.entity("A").nav().unwrap().velocity().length();
            assert!((own / speed - 1.0).abs() < 0.2, "seed {seed}, tick {tick}: {own}, not {speed}");
        }
    }
}
