//! The nodes that need a world, and the inputs that control a brain.

use prowl_runtime::logic::{AssetPath, Value};
use prowl_runtime::nav::{NavStatus, Volume, VolumeShape};
use prowl_runtime::sim::RequestKind;
use prowl_runtime::{EventKind, Input, NavOrder, Vec3};

use crate::levels::at;
use crate::sandbox::Sandbox;

const KNOWS_B: &str = r#"fn on_start() { set("other", find("B")); }"#;
const THEN_DONE: &str = r#"Log(text: "done"), Wait(seconds: 99)"#;

#[test]
fn flee_gets_its_distance_and_stop_stops() {
    let mut run = Sandbox::of(
        &format!(r#"Sequence(children: [Flee(threat: Key("other"), distance: 15), {THEN_DONE}])"#),
        "",
        KNOWS_B,
    );
    assert!(run.run(200).contains(&"logs: done".to_owned()) && run.entity("A").pose().position.x < -4.9);

    let mut run = Sandbox::of("Sequence(children: [Wait(), Stop(), Wait(seconds: 99)])", "", "");
    run.send(Input::Order(run.entity("A").id(), NavOrder::GoTo(at(0.0, 0.0, 15.0)))).run(90);
    assert!(run.entity("A").nav().unwrap().status() == NavStatus::Idle && run.entity("A").pose().position.z > 2.0);
}

#[test]
fn face_turns_at_the_turn_speed_and_a_kept_focus_holds_while_walking() {
    let mut run =
        Sandbox::of(&format!(r#"Sequence(children: [Face(target: Key("other")), {THEN_DONE}])"#), "", KNOWS_B);
    assert!(run.run(8).is_empty() && run.run(5) == ["logs: done"]);

    let walk = r#"Sequence(children: [SetValue(key: Key("goal"), value: (0, 0, 9)), KeepFocus(target: Key("other"), children: [MoveTo(target: Key("goal"))]), Wait(seconds: 99)])"#;
    let mut run = Sandbox::of(walk, "", KNOWS_B);
    run.run(100);
    assert!(run.entity("A").pose().position.z > 4.0 && run.entity("A").pose().degrees_to(at(10.0, 0.0, 0.0)) < 1.0);
    run.run(100);
    assert_eq!(run.entity("A").focus(), None);
}

#[test]
fn patrol_points_go_round_the_route_or_along_a_curve_through_it() {
    let points = |mode: &str| {
        let route = "route: [(position: (8, 0, 8)), (position: (1, 0, 0)), (position: (8, 0, -8))]";
        let mut run = Sandbox::of(&format!(r#"PickPatrolPoint(key: Key("next"), mode: {mode})"#), route, "");
        let mut next = || {
            run.run(1);
            let Some(Value::Vec3(point)) = run.key("next") else { panic!("no point") };
            point
        };
        [(); 20].map(|()| next())
    };
    assert_eq!(points("Waypoint")[..4], [at(1.0, 0.0, 0.0), at(8.0, 0.0, -8.0), at(8.0, 0.0, 8.0), at(1.0, 0.0, 0.0)]);
    let curve = points("Spline");
    assert!(
        curve.windows(2).all(|pair| (0.8..3.2).contains(&pair[0].distance(pair[1])))
            && curve.iter().any(|point| point.x > 8.3)
    );
    assert!(points("Random").iter().all(|point| point.length() <= 6.0));
}

#[test]
fn path_exists_is_tested_again_when_its_key_changes_and_not_when_the_world_does() {
    let tree = r#"Sequence(children: [Succeeder(children: [PathExists(target: Key("goal"), aborts: Own, children: [Wait(seconds: 99)])]), Log(text: "cut off"), Wait(seconds: 99)])"#;
    let mut run = Sandbox::of(tree, "", r#"fn on_start() { set("goal", vec3(0, 0, 9)); }"#);
    let wall =
        Volume { shape: VolumeShape::Box(50.0, 2.0, 1.0), position: Vec3::Z * 4.0, yaw: 0.0, ..Default::default() };
    run.run(2);
    assert!(run.send(Input::SetObstacle("Wall".into(), Some(wall))).run(5).is_empty());
    assert_eq!(
        run.send(Input::SetKey(run.entity("A").id(), "goal".into(), Some(at(0.0, 0.0, 10.0).into()))).run(2),
        ["logs: cut off"]
    );
}

#[test]
fn an_animation_waits_for_the_games_answer_and_is_cancelled_if_aborted() {
    let tree = format!(
        r#"Sequence(children: [AnimationTrigger(name: "t"), PlaySound(name: "s"), PlayAnimation(name: "wave"), {THEN_DONE}])"#
    );
    let mut alone = Sandbox::of(&tree, "", "");
    assert_eq!(
        (alone.run(60), alone.run(1)),
        (vec!["triggers t".into(), "makes the sound s".into(), "plays wave".into()], vec!["logs: done".into()])
    );

    let mut run = Sandbox::of(&tree, "", "");
    let agent = run.entity("A").id();
    let latest_request = |run: &Sandbox| {
        run.0
            .events()
            .iter()
            .rev()
            .find_map(|event| if let EventKind::Request(id, ..) = event.kind { Some(id) } else { None })
            .unwrap()
    };
    run.send(Input::ExpectAnswers(true)).run(1);
    let first = latest_request(&run);
    assert!(run.run(200).is_empty());
    run.send(Input::RestartBrain(agent)).run(1);
    assert!(run.0.events().iter().any(|event| event.kind == EventKind::RequestCancelled(first)));
    let second = latest_request(&run);
    assert!(run.send(Input::Answer(agent, first, true)).run(3).is_empty());
    assert_eq!(run.send(Input::Answer(agent, second, true)).run(1), ["logs: done"]);
}

#[test]
fn logic_is_swapped_and_states_are_forced_and_a_reload_keeps_that() {
    let files = [
        ("a.tree.ron", r#"(root: Wait())"#),
        ("b.machine.ron", r#"(states: [(name: "One"), (name: "Two", quiet: true)])"#),
    ];
    let level = r#"entities: [(name: "A", brain: (logic: "a.tree.ron"))]"#;
    let mut run = Sandbox::new(level, &files);
    let agent = run.entity("A").id();
    assert!(
        run.send(Input::SetLogic(agent, Some(AssetPath::new("c.tree.ron")))).run(1)[0]
            .contains("`c.tree.ron` is not a tree")
    );
    assert_eq!(run.send(Input::SetLogic(agent, Some(AssetPath::new("b.machine.ron")))).run(1), ["enters One"]);
    assert_eq!(run.send(Input::ForceState(agent, "Two".into())).run(12), ["enters Two"]);
    run.send(Input::Reload(crate::sandbox::project(level, &files).assets().clone())).run(1);
    assert_eq!(run.entity("A").report().activity(), "Two");
}

#[test]
fn a_task_of_the_games_own_ends_as_the_game_answers() {
    let tree = format!(r#"Sequence(children: [Inverter(children: [AskGame(name: "unlock")]), {THEN_DONE}])"#);
    let mut run = Sandbox::of(&tree, "", "");
    assert_eq!(run.send(Input::ExpectAnswers(true)).run(1), ["asks the game for unlock"]);
    let Some(EventKind::Request(request, RequestKind::Task, _)) = run.0.events().last().map(|it| it.kind.clone())
    else {
        panic!("{:?}", run.0.events())
    };
    assert!(run.run(100).is_empty());
    assert_eq!(run.send(Input::Answer(run.id("A"), request, false)).run(1), ["logs: done"]);
}

#[test]
fn an_earlier_branch_that_tries_and_fails_leaves_the_focus_alone() {
    let tries = r#"KeepFocus(target: Key("home"), children: [Condition(key: Key("has_target"))])"#;
    let runs = r#"KeepFocus(target: Key("other"), interval: 9, children: [Wait(seconds: 99)])"#;
    let mut run = Sandbox::of(&format!("Selector(reactive: true, children: [{tries}, {runs}])"), "", KNOWS_B);
    run.run(10);
    assert_eq!(run.entity("A").focus(), Some(&run.id("B").into()));
}

#[test]
fn a_stop_or_an_order_from_the_tree_ends_a_velocity_that_a_script_set() {
    for (task, rests_at) in [("Stop()", 2.0), (r#"MoveTo(target: Key("home"), within: 0)"#, 0.0)] {
        let tree = format!("Sequence(children: [Wait(), {task}, Wait(seconds: 99)])");
        let mut run = Sandbox::of(&tree, "", "fn on_start() { drive(vec3(0, 0, 2)); }");
        run.log(300);
        assert!((run.entity("A").pose().position.z - rests_at).abs() < 0.3, "{task}");
    }
}
