//! Queries, cover, smart objects, and how long claims last.

use prowl_core::sim::{CandidateStatus, QueryReport};
use prowl_runtime::logic::{AssetPath, Value};
use prowl_runtime::places::{CoverHeight, CoverId};
use prowl_runtime::{Input, Vec3};

use crate::sandbox::Sandbox;

/// A high wall 4 m long across z = -3, and a low one across x = 8.
const WALLS: &str = r#"(name: "High", shape: Box(4, 3, 0.5), position: (0, 1.5, -3)), (name: "Low", shape: Box(0.5, 1, 4), position: (8, 0.5, 0))"#;

/// A and B run one tree. The target T stands beyond the high wall, and has hurt them both.
fn scene(root: &str, level: &str, entities: &str, files: &[(&str, &str)]) -> Sandbox {
    let agent = |name, x| {
        format!(
            r#"(name: "{name}", position: ({x}, 0, 2), movement: (), sight: (memory: 999), brain: (logic: "a.tree.ron", think_interval: 0)),"#
        )
    };
    let level = format!(
        r#"{level} entities: [{}{} (name: "T", position: (0, 0, -12), tags: ["player"]), {entities}]"#,
        agent("A", 0),
        agent("B", 1)
    );
    let mut world = Sandbox::with(WALLS, &level, &[&[("a.tree.ron", &*format!("(root: {root})"))], files].concat());
    world.hurt("A", "T", 0.0).hurt("B", "T", 0.0);
    world
}

fn point(world: &Sandbox, agent: &str, key: &str) -> Option<Vec3> {
    if let &Value::Vec3(point) = world.entity(agent).key(key)? { Some(point) } else { None }
}

fn ask(query: &str, entities: &str) -> QueryReport {
    let mut world = scene("Wait()", "cover: (),", entities, &[("a.query.ron", query)]);
    world.run(1);
    world.0.try_query(world.id("A"), &AssetPath::new("a.query.ron"), None).unwrap()
}

/// Whether a segment meets the high wall, as seen from above, by walking along it.
fn is_behind_wall(from: Vec3, to: Vec3) -> bool {
    (0..=4000).map(|step| from.lerp(to, step as f32 / 4000.0)).any(|at| at.x.abs() < 2.0 && (at.z + 3.0).abs() < 0.25)
}

#[test]
fn a_query_filters_and_scores_as_the_obvious_sums_do() {
    let query = "(generator: Grid(radius: 5, spacing: 0.9), tests: [
        (measure: Distance, from: Target, rule: Score, min: 10, max: 20, weight: 3),
        (measure: LineOfSight, from: Target, rule: Forbid), (measure: Facing, rule: Require, min: 0, max: 170),
        (measure: AllyDistance, rule: Score, max: 8, curve: Formula(family: Linear, falling: true))])";
    let (report, target) = (ask(query, ""), Vec3::new(0.0, 0.0, -12.0));
    let mut best = 0.0_f32;
    for candidate in &report.candidates {
        let at = candidate.position;
        let score = (3.0 * ((at.distance(target) - 10.0) / 10.0).clamp(0.0, 1.0) + 1.0
            - at.distance(Vec3::new(1.0, 0.0, 2.0)) / 8.0)
            / 4.0;
        let is_behind_agent = at.z > 2.01 && at.x.abs() < (at.z - 2.0) * 0.1763;
        match candidate.status {
            CandidateStatus::Rejected(test) => assert_eq!(test, if is_behind_wall(target, at) { 2 } else { 1 }, "{at}"),
            CandidateStatus::Scored(given) => {
                assert!(is_behind_wall(target, at) && !is_behind_agent && (given - score).abs() < 0.01, "{at}");
                best = best.max(given);
            }
            other => panic!("{at} is {other:?}"),
        }
    }
    assert_eq!((report.candidates.len(), report.answer().unwrap().status), (97, CandidateStatus::Scored(best)));
}

#[test]
fn each_generator_makes_its_own_candidates_and_paths_go_round_walls() {
    let others = r#"(name: "Bench", position: (-5, 0, 2), yaw: 90, tags: ["seat"], smart_object: (slots: [(position: (0, 0, -1), action: Wait(1))]))"#;
    let made = |generator: &str| Vec::from_iter(ask(&format!("(generator: {generator})"), others).candidates);
    assert!(made(r#"SmartObjects(tag: "seat", radius: 6.1)"#)[0].position.distance(Vec3::new(-6.0, 0.0, 2.0)) < 1e-4);
    assert!(
        made(r#"SmartObjects(tag: "seat", radius: 5.9)"#).is_empty()
            && made(r#"SmartObjects(tag: "bed", radius: 9)"#).is_empty()
    );
    assert!(
        matches!(&made(r#"Tagged(tag: "player", radius: 15)"#)[..], [only] if only.position.z == -12.0 && only.entity.is_some())
    );
    assert!(
        made("Cover(radius: 5)").iter().all(|near| (near.position.z + 3.0).abs() < 1.0)
            && !made("Cover(radius: 5)").is_empty()
    );
    let off_mesh =
        made("Ring(radius: 19, count: 4)").iter().filter(|point| point.status == CandidateStatus::Unusable).count();
    assert_eq!(off_mesh, 1, "only the one beyond the near edge");

    let walks = |rule| {
        ask(
            &format!(
                "(generator: Ring(radius: 7, count: 4), tests: [(measure: Reachable, rule: Require), (measure: PathLength, rule: {rule}, min: 7.5, max: 99)])"
            ),
            "",
        )
    };
    assert!(
        walks("Require").answer().unwrap().position.z < -4.0 && walks("Forbid").answer().unwrap().position.z > -4.0
    );
}

#[test]
fn queries_share_a_budget_oldest_first_and_best_of_varies_the_answer() {
    let root = r#"Sequence(children: [FindPlace(query: "a.query.ron", key: Key("spot")), Log(text: "found")])"#;
    let query = "(generator: Ring(radius: 3, count: 50), best_of: 3, tests: [(measure: Distance, from: Target, rule: Score, max: 99)])";
    let mut world = scene(root, "", "", &[("a.query.ron", query), ("prowl.ron", "(query_budget: 10)")]);
    let found: Vec<_> = (0..31).filter(|_| !world.log(1).is_empty()).collect();
    assert_eq!(found, [10, 20, 30], "each takes 50 points × 2 ÷ 10 ticks");

    let mut answers: Vec<_> =
        (0..40).map(|_| (world.run(20), (point(&world, "A", "spot").unwrap().x * 100.0).round() as i32).1).collect();
    answers.sort_unstable();
    answers.dedup();
    assert_eq!(answers, [-38, 0, 38]);
}

#[test]
fn the_run_query_service_holds_its_child_back_and_unsets_its_key_with_no_answer() {
    let root = r#"RunQuery(query: "a.query.ron", key: Key("spot"), entity: Key("who"), children: [Sequence(children: [Log(text: "{who}"), Wait(seconds: 99)])])"#;
    let mut world = scene(root, "", "", &[("a.query.ron", r#"(generator: Tagged(tag: "player", radius: 15))"#)]);
    assert_eq!(world.log(3), ["T", "T"]);
    world.put("T", 0.0, -19.0).run(40);
    assert_eq!((world.key("spot"), world.key("who")), (None, None));
}

#[test]
fn cover_is_generated_along_walls_by_their_height_and_not_along_drops() {
    let world = scene("Wait()", "cover: (spacing: 1),", "", &[]);
    let points: Vec<_> = world.0.cover_points().map(|(_, point)| point).collect();
    for point in &points {
        let (center, half) = match point.height {
            CoverHeight::High => (Vec3::new(0.0, 0.0, -3.0), Vec3::new(2.0, 1.0, 0.25)),
            CoverHeight::Low => (Vec3::new(8.0, 0.0, 0.0), Vec3::new(0.25, 1.0, 2.0)),
        };
        let gap = |at: Vec3| ((at - center).abs() - half).max(Vec3::ZERO).length();
        assert!(
            (0.3..0.9).contains(&gap(point.position)) && gap(point.position + point.facing * 0.3) < gap(point.position),
            "{point:?}"
        );
    }
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        assert!(points.iter().filter(|point| point.facing.dot(side) > 0.9).count() >= 3, "{side}");
    }
}

const HIDE: &str =
    r#"Sequence(children: [PickCover(key: Key("cover")), PickPeek(key: Key("peek")), Wait(seconds: 99)])"#;

#[test]
fn two_who_pick_cover_in_one_tick_get_two_points_that_hide_them_and_can_peek() {
    let mut world = scene(HIDE, "cover: (),", "", &[]);
    world.run(3);
    let target = world.entity("T").feet().position;
    let [a, b] = ["A", "B"].map(|name| (point(&world, name, "cover").unwrap(), point(&world, name, "peek").unwrap()));
    assert!(a.0 != b.0 && world.0.claims().count() == 2);
    for (cover, peek) in [a, b] {
        assert!(is_behind_wall(target, cover) && !is_behind_wall(target, peek) && cover.distance(peek) < 2.7);
    }
}

#[test]
fn placed_cover_has_one_holder_must_face_the_threat_and_low_cover_is_looked_over() {
    let placed = r#"(name: "Good", position: (0, 0, -2), cover: High), (name: "Turned", position: (1, 0, -2), yaw: 180, cover: High),
        (name: "Open", position: (-6, 0, 0), cover: High), (name: "Knee", position: (7.2, 0, 0), yaw: -90, cover: Low)"#;
    let mut world = scene(HIDE, "", placed, &[]);
    world.run(3);
    assert!(
        matches!(Vec::from_iter(world.0.claims())[..], [(claim, holder)] if claim.entity() == Some(world.id("Good")) && holder == world.id("A"))
    );
    world.put("T", 16.0, 0.0).hurt("B", "T", 0.0).run(3);
    assert_eq!([point(&world, "B", "cover"), point(&world, "B", "peek")], [Some(Vec3::new(7.2, 0.0, 0.0)); 2]);
    world.send(Input::Despawn(world.id("Good"))).run(1);
    assert!(
        world.entity("A").claims().next().is_none()
            && world.0.cover_points().all(|(id, _)| matches!(id, CoverId::Placed(_)))
    );
}

const BENCH: &str = r#"(name: "Bench", position: (-4, 0, 2), yaw: 90, tags: ["seat"], smart_object: (slots: [(position: (0, 0, -1), yaw: 90, action: ACTION)]))"#;

#[test]
fn a_smart_object_is_walked_to_faced_and_used_by_one_at_a_time() {
    let root = r#"Sequence(children: [Cooldown(seconds: 99, only_after_success: true, children: [PickSmartObject(tag: "seat")]), UseSmartObject(), Log(text: "done")])"#;
    let sit = ("sit.tree.ron", r#"(root: Sequence(children: [Log(text: "sits"), Wait()]))"#);
    for (action, first) in
        [("Wait(1)", "logs: done"), (r#"Animation("sit", 1)"#, "plays sit"), (r#"Tree("sit.tree.ron")"#, "logs: sits")]
    {
        let mut world = scene(root, "", &BENCH.replace("ACTION", action), &[sit]);
        world.run(1);
        let arrived = (1..300).find(|_| world.run(1).contains(&"arrives".to_owned()));
        let (lines, pose) = (world.run(62), world.entity("A").feet());
        assert!(arrived.is_some() && lines[0] == first && lines.last().unwrap() == "logs: done", "{lines:?}");
        assert!(pose.position.distance(Vec3::new(-5.0, 0.0, 2.0)) < 0.2 && pose.forward().z > 0.99);
        assert_eq!(world.entity("B").feet().position.x, 1.0, "B has had to wait");
        world.run(3);
        assert_eq!(world.0.claims().map(|(_, holder)| holder).next(), Some(world.id("B")));
    }
}

#[test]
fn a_use_fails_when_its_object_goes_and_its_tree_is_aborted_and_cannot_nest() {
    let root = r#"Selector(children: [Sequence(children: [PickSmartObject(), UseSmartObject()]), Wait(seconds: 99)])"#;
    let bench = BENCH.replace("ACTION", r#"Tree("sit.tree.ron")"#);
    let mut world = scene(root, "", &bench, &[("sit.tree.ron", r#"(root: KeepFocus(children: [Wait(seconds: 99)]))"#)]);
    world.run(200);
    assert!(
        world.entity("A").focus().is_some() && world.entity("A").report().involves(&AssetPath::new("sit.tree.ron"))
    );
    world.send(Input::Despawn(world.id("Bench"))).run(2);
    assert!(world.entity("A").focus().is_none() && world.0.claims().next().is_none());

    let lines = scene(root, "", &bench, &[("sit.tree.ron", "(root: UseSmartObject())")]).run(200);
    assert!(lines.iter().any(|line| line.contains("cannot use an object that has a tree of its own")));
}

#[test]
fn a_claim_ends_with_the_branch_the_state_or_the_behavior_that_took_it() {
    let (pick, wait) = ("PickSmartObject()", "Wait(seconds: 1)");
    let after = |body: String| format!("(root: Sequence(children: [{body}, Wait(seconds: 99)]))");
    let machine = |first: &str| {
        format!(
            r#"(states: [(name: "In", {first}), (name: "Out")], transitions: [(from: States(["In"]), to: "Out", min_time: 1)])"#
        )
    };
    let cases = [
        ("a.tree.ron", after(format!("Sequence(children: [Selector(children: [{pick}]), {wait}])"))),
        ("a.tree.ron", after(format!("Parallel(children: [{pick}, {wait}])"))),
        ("a.tree.ron", after(format!("{pick}, {wait}, Release(what: SmartObject)"))),
        (
            "a.tree.ron",
            after(format!(
                "Succeeder(children: [TimeLimit(seconds: 1, children: [Sequence(children: [{pick}, Wait(seconds: 9)])])])"
            )),
        ),
        ("a.tree.ron", after(format!(r#"Sequence(children: [ScriptTask(function: "pick"), {wait}])"#))),
        ("a.tree.ron", after(format!(r#"ScriptService(function: "pick", children: [{wait}])"#))),
        (
            "a.tree.ron",
            format!(
                r#"(root: Selector(children: [
                Condition(key: Key("home"), children: [Failer(children: [ScriptService(function: "pick", children: [{wait}])])]),
                Wait(seconds: 99)]))"#
            ),
        ),
        ("a.machine.ron", machine(&format!("tasks: [{pick}]"))),
        ("a.machine.ron", machine(r#"body: "a.archetype.ron""#)),
    ];
    let shared = [
        ("a.rhai", r#"fn pick() { pick_smart_object("seat") }"#),
        ("a.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron")])"#),
        ("a.behavior.ron", "(task: PickSmartObject(), looping: true)"),
    ];
    for (file, text) in cases {
        let agent = format!(r#"(name: "A", script: (file: "a.rhai"), brain: (logic: "{file}", think_interval: 0))"#);
        let level = format!("entities: [{agent}, {}]", BENCH.replace("ACTION", "Wait(1)"));
        let mut world = Sandbox::new(&level, &[&shared[..], &[(file, &*text)]].concat());
        let held: Vec<_> = (0..80).map(|_| (world.run(1), world.0.claims().count()).1).collect();
        assert!(held[..58] == [1; 58] && held[63..] == [0; 17], "{text}: {held:?}");
    }
}

#[test]
fn scripts_run_queries_and_take_cover() {
    let script = r#"fn find() { run_query("a.query.ron") } fn hide() { pick_cover(get("target")) }
        fn tell() { print(`${query_entity()} ${query_position().z} ${holds("Cover")} ${is_in_cover()} ${peek_position(get("target")) != ()}`) }"#;
    let calls = ["find", "hide", "tell"].map(|function| format!(r#"ScriptTask(function: "{function}"),"#)).concat();
    let level = r#"cover: (), entities: [(name: "A", movement: (), script: (file: "a.rhai"), brain: (logic: "a.tree.ron")), (name: "T", position: (0, 0, -12), tags: ["player"])]"#;
    let tree = format!("(root: Sequence(children: [{calls} Wait(seconds: 9)]))");
    let files = [
        ("a.rhai", script),
        ("a.tree.ron", &tree),
        ("a.query.ron", r#"(generator: Tagged(tag: "player", radius: 15))"#),
    ];
    assert_eq!(Sandbox::with(WALLS, level, &files).hurt("A", "T", 0.0).log(30), ["T -12.0 true false true"]);
}

#[test]
fn an_earlier_branch_that_tries_and_fails_takes_no_claim_from_the_running_one() {
    let root = r#"Selector(reactive: true, children: [
        Sequence(children: [Condition(key: Key("has_seat")), PickSmartObject(), Failer(children: [Log(text: "tried")])]),
        Sequence(children: [PickSmartObject(), SetValue(key: Key("has_seat"), value: true), Wait(seconds: 99)])])"#;
    let mut world = scene(root, "", &BENCH.replace("ACTION", "Wait(1)"), &[]);
    world.run(3);
    for _ in 0..10 {
        assert_eq!(world.log(1), ["tried"]);
        assert_eq!(world.0.claims().map(|(_, holder)| holder).next(), Some(world.id("A")));
    }
}

#[test]
fn a_script_reads_its_slot_its_last_task_and_its_trackers_goal_and_picks_its_target() {
    let script = r#"fn tell() {
        print(`${slot_facing().z > 0.99} ${slot_seconds()} ${slot_animation()}`);
        print(tracker_goal(vec3(1, 0, 0), vec3(2, 0, 0)).x + tracker_goal(vec3(10, 0, 0), vec3(20, 0, 0), "WanderThere").x);
        print(get("target")); prefer_target(find("Far")); print(get("target"));
    }
    fn on_update() { if last_task() == "Wait" { print("waits"); } }"#;
    let tree = r#"(root: Sequence(children: [PickSmartObject(), ScriptTask(function: "tell"), Wait(seconds: 9)]))"#;
    let level = format!(
        r#"entities: [(name: "A", sight: (), script: (file: "a.rhai"), brain: (logic: "a.tree.ron", think_interval: 0.5)),
        (name: "Near", position: (0, 0, -2), tags: ["player"]), (name: "Far", position: (0, 0, -6), tags: ["player"]), {}]"#,
        BENCH.replace("ACTION", r#"Animation("sit", 2)"#)
    );
    let log = Sandbox::new(&level, &[("a.rhai", script), ("a.tree.ron", tree)]).log(70);
    assert_eq!(log[..5], ["true 2.0 sit", "12.0", "Near", "Far", "waits"]);
}
